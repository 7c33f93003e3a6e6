//! The comparisons, each printed as a Markdown table.

mod chart;
mod draws;
mod footprint;
mod lowering;

use crate::{
    driver::Driver,
    hitch,
    job::{Job, Task, Variation},
    level,
    program::Program,
    runner::Runner,
    scene::{SceneDesc, Workload},
    subject::{Chore, Subject, ours},
};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::{fs, path::PathBuf};

#[derive(clap::Args)]
pub struct Options {
    /// Write each subject's cost of a draw to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Draw those costs into this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Only these parts
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    only: Vec<Part>,
    /// Measure on this machine's GPU, through its Vulkan and OpenGL drivers
    #[arg(long)]
    gpu: bool,
    /// How many processes each figure is taken from
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    launches: u16,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Whether every subject draws the right picture
    Pixels,
    /// Draws on the null Vulkan driver
    VulkanNull,
    /// Passes, writes, bundles, dispatches and more, on the null Vulkan driver
    Engine,
    /// Draws on lavapipe
    Lavapipe,
    /// Draws on no-op OpenGL
    GlNoop,
    /// Draws on the GPU's Vulkan driver; the default with --gpu
    GpuVulkan,
    /// Draws on the GPU's OpenGL driver; the default with --gpu
    GpuGl,
    /// rhi against itself: more resources, larger groups, the call log, two threads
    Scaling,
    /// Making, dropping and uploading
    Resources,
    /// Frames beside a worker that compiles or uploads
    Hitches,
    /// From a shader's text to its pipeline
    Pipelines,
    /// From the start of a process to its first frame
    Start,
    /// Moving a level to another backend
    Switching,
    /// Ray queries, native and emulated
    Rays,
    /// Tables of 100 and of 100,000 textures
    Tables,
    /// The build time and size of a small game; only if it is named
    Footprint,
    /// Draws on Direct3D 12; the only part for Windows
    Dx12,
}

impl Part {
    fn is_default(self, on_gpu: bool) -> bool {
        match self {
            _ if cfg!(windows) => self == Self::Dx12,
            Self::Footprint | Self::Dx12 => false,
            Self::GpuVulkan | Self::GpuGl => on_gpu,
            Self::VulkanNull | Self::Engine | Self::Lavapipe | Self::GlNoop | Self::Scaling => !on_gpu,
            Self::Rays | Self::Tables => true,
            Self::Pixels | Self::Resources | Self::Hitches | Self::Pipelines | Self::Start | Self::Switching => true,
        }
    }
}

/// A Vulkan and an OpenGL driver.
type Drivers = [Driver; 2];

pub fn run(options: &Options) -> Result<()> {
    let create = |path: &PathBuf| fs::File::create(path).with_context(|| format!("cannot write {}", path.display()));
    // Before the minutes of measuring, not after.
    let (json, chart) =
        (options.json.as_ref().map(create).transpose()?, options.chart.as_ref().map(create).transpose()?);
    let (runner, mut costs) = (Runner::new(options.launches.into())?, Vec::new());
    let wanted = |part: &Part| match options.only.is_empty() {
        true => part.is_default(options.gpu),
        false => options.only.contains(part),
    };
    let (mut drawing, mut emptied) = ([Driver::Lavapipe, Driver::Llvmpipe], [Driver::VulkanNull, Driver::GlNoop]);
    if options.gpu {
        [drawing, emptied] = [[Driver::GpuVulkan, Driver::GpuGl]; 2];
    }
    if options.gpu || [Part::GpuVulkan, Part::GpuGl].iter().any(wanted) {
        name_the_gpu()?;
    }
    let newest = if options.gpu { Driver::GpuVulkan } else { Driver::Lavapipe26 };
    for part in Part::value_variants().iter().filter(|part| wanted(part)) {
        println!("\n## {}\n", name(part));
        match part {
            Part::Pixels => draws::check_pixels(&runner, drawing)?,
            Part::VulkanNull => costs.extend(draws::measure(&runner, Driver::VulkanNull, draws::of_draws())?),
            Part::Engine => costs.extend(draws::measure(&runner, Driver::VulkanNull, draws::of_engine())?),
            Part::Lavapipe => costs.extend(draws::measure(&runner, Driver::Lavapipe, draws::of_draws())?),
            Part::GlNoop => costs.extend(draws::measure(&runner, Driver::GlNoop, draws::of_draws())?),
            Part::GpuVulkan => costs.extend(draws::measure(&runner, Driver::GpuVulkan, draws::of_draws())?),
            Part::GpuGl => costs.extend(draws::measure(&runner, Driver::GpuGl, draws::of_draws())?),
            Part::Scaling => scaling(&runner)?,
            Part::Resources => resources(&runner, emptied)?,
            Part::Hitches => hitches(&runner, emptied)?,
            Part::Pipelines => pipelines(&runner, drawing)?,
            Part::Start => start(&runner, drawing)?,
            Part::Switching => switching(&runner, drawing)?,
            Part::Rays => lowering::rays(&runner, newest)?,
            Part::Tables => lowering::tables(&runner, newest)?,
            Part::Footprint => footprint::measure()?,
            Part::Dx12 => draws::measure_dx12(&runner)?,
        }
    }
    json.map(|file| serde_json::to_writer_pretty(file, &costs)).transpose()?;
    chart.map(|file| chart::write(file, &costs)).transpose()?;
    Ok(())
}

/// Figures of a software driver must not pass for a GPU's.
fn name_the_gpu() -> Result<()> {
    for backend in ["vulkan", "gl"] {
        let adapter = ours::open(backend)?.adapter();
        ensure!(adapter.kind != rhi::AdapterKind::Software, "{backend} has no GPU, only {}", adapter.name);
        println!("{backend} runs on {}, with {}.", adapter.name, adapter.driver);
    }
    Ok(())
}

/// As it is typed on the command line.
pub fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

fn heading(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

fn scaling(runner: &Runner) -> Result<()> {
    let scene = SceneDesc::new(Workload::Textures, 100_000);
    let (plain, varied) = (Task::Draws(Subject::Rhi, scene), |variation| Task::Varied(scene, variation));
    let row = |change: &str, tasks: [Task; 2]| -> Result<_> {
        let [before, after] = runner.compare(tasks.map(|task| Job { driver: Driver::VulkanNull, task }), 9)?;
        println!("| {change} | {:.1} | {:.1} | {:.2} |", before.median(), after.median(), after.over(&before));
        Ok(())
    };
    heading(&["Change", "Before, ns", "After, ns", "After ÷ before"]);
    row("18,000 more live resources", [plain, varied(Variation::IdleResources(9000))])?;
    let many = Task::Draws(Subject::Rhi, SceneDesc { materials: 10_000, ..scene });
    row("10,000 textures drawn with, not 1,000", [plain, many])?;
    row("16 textures in each group, not 1", [plain, varied(Variation::TexturesInGroup(16))])?;
    row("The call log turned on and off again", [plain, varied(Variation::LogOnThenOff)])?;
    let few = SceneDesc { draws: 10_000, ..scene };
    row("The call log on", [Task::Draws(Subject::Rhi, few), Task::Varied(few, Variation::LogOn)])?;
    row("Recording on two threads (wall time)", [Task::Threads(scene, 1), Task::Threads(scene, 2)])
}

fn resources(runner: &Runner, drivers: Drivers) -> Result<()> {
    heading(&["Driver", "Work", "rhi, µs", "wgpu, µs", "wgpu ÷ rhi"]);
    for driver in drivers {
        for &chore in Chore::value_variants() {
            let jobs = [Subject::Rhi, Subject::Wgpu].map(|subject| Job { driver, task: Task::Chore(subject, chore) });
            let [rhi, wgpu] = runner.compare(jobs, 7)?;
            let (ratio, [rhi, wgpu]) = (wgpu.over(&rhi), [rhi, wgpu].map(|samples| samples.median() / 1e3));
            println!("| {} | {} | {rhi:.2} | {wgpu:.2} | {ratio:.2} |", name(&driver), name(&chore));
        }
    }
    Ok(())
}

fn hitches(runner: &Runner, drivers: Drivers) -> Result<()> {
    use hitch::Chore::{Idle, Pipelines, Uploads};
    heading(&["Driver", "Timed", "Idle, ms", "With pipelines, ms", "÷ idle", "With uploads, ms", "÷ idle"]);
    for driver in drivers {
        for &span in hitch::Span::value_variants() {
            let jobs = [Idle, Pipelines, Uploads].map(|chore| Job { driver, task: Task::Hitch(chore, span) });
            let [idle, pipelines, uploads] = runner.compare_launches(jobs, 1)?.map(|samples| samples.median() / 1e6);
            let beside = |time: f64| format!("{time:.2} | {:.1}", time / idle);
            println!(
                "| {} | {} | {idle:.2} | {} | {} |",
                name(&driver),
                name(&span),
                beside(pipelines),
                beside(uploads)
            );
        }
    }
    Ok(())
}

fn pipelines(runner: &Runner, drivers: Drivers) -> Result<()> {
    heading(&["Driver", "Shader", "Lines", "rhi, ms", "wgpu, ms", "wgpu ÷ rhi"]);
    for driver in drivers {
        for &program in Program::value_variants() {
            let job = |subject| Job { driver, task: Task::Pipeline(subject, program) };
            let [rhi, wgpu] = runner.compare([Subject::Rhi, Subject::Wgpu].map(job), 3)?;
            let (ratio, [rhi, wgpu]) = (wgpu.over(&rhi), [rhi, wgpu].map(|samples| samples.median() / 1e6));
            let (shader, lines) = (name(&program), program.wgsl(0).lines().count());
            println!("| {} | {shader} | {lines} | {rhi:.2} | {wgpu:.2} | {ratio:.2} |", name(&driver));
        }
    }
    Ok(())
}

fn start(runner: &Runner, drivers: Drivers) -> Result<()> {
    heading(&["Driver", "rhi, ms", "wgpu, ms", "wgpu ÷ rhi"]);
    for driver in drivers {
        let jobs = [Subject::Rhi, Subject::Wgpu].map(|subject| Job { driver, task: Task::FirstFrame(subject) });
        let [rhi, wgpu] = runner.compare_launches(jobs, 7)?;
        let (ratio, [rhi, wgpu]) = (wgpu.over(&rhi), [rhi, wgpu].map(|samples| samples.median() / 1e6));
        println!("| {} | {rhi:.1} | {wgpu:.1} | {ratio:.2} |", name(&driver));
    }
    Ok(())
}

fn switching(runner: &Runner, drivers: Drivers) -> Result<()> {
    use level::Task::{Memory, Open, Return, Switch};
    heading(&["To", "Open, ms", "Switch, ms", "÷ open", "Warm return, ms", "÷ open", "Extra memory for 1 GiB, MiB"]);
    for driver in drivers {
        let job = |task| Job { driver, task: Task::Level(task) };
        let [open, switch, back] = runner.compare_launches([Open, Switch, Return].map(job), 2)?;
        let extra = runner.once(job(Memory))? / f64::from(1 << 20);
        let (switch_ratio, back_ratio) = (switch.over(&open), back.over(&open));
        let [open, switch, back] = [open, switch, back].map(|samples| samples.median() / 1e6);
        println!(
            "| {} | {open:.0} | {switch:.0} | {switch_ratio:.2} | {back:.0} | {back_ratio:.2} | {extra:.0} |",
            driver.backend()
        );
    }
    Ok(())
}
