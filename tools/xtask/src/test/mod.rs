//! `cargo xtask test`: every check, in one run that goes on past failures and ends with a summary.

mod background;
mod dist_check;
mod failures;
mod javascript;
mod lints;
mod memcheck;
pub mod reuse;
mod validation;
mod windows;

use std::collections::HashMap;
use std::env;
use std::process::{Command, ExitCode};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use self::background::{Background, at_low_priority};
use self::failures::run_tests;
use self::reuse::Built;
pub use self::validation::Layer;
use crate::cache::Entry;
use crate::conda;
use crate::dist::{self, Dist};
use crate::drivers::{Driver, Kit};
use crate::ecosystem;
use crate::packages::{self, MissingTool};
use crate::platform::{Platform, Profile};
use crate::process::Run;
use crate::web;
use crate::wine::{self, Wine};
use crate::workspace::{Metadata, cargo};

const IS_LINUX_X64: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));

#[derive(clap::Args)]
pub struct Options {
    /// Only formatting, clippy and this machine's tests: nothing for Windows, no dist, no release build and no rustdoc
    #[arg(long)]
    quick: bool,
    /// Only these steps
    #[arg(long, value_name = "STEP", value_delimiter = ',', conflicts_with = "quick")]
    only: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
enum Step {
    Format,
    Scripts,
    WindowsBuild,
    Tests,
    Memcheck,
    WindowsTests,
    Dist,
    Drivers,
    Web,
    Clippy,
    WindowsClippy,
    WebClippy,
    Instructions,
    Docs,
}

impl Step {
    fn is_quick(self) -> bool {
        matches!(self, Self::Format | Self::Clippy | Self::Tests)
    }

    fn applies_here(self) -> bool {
        match self {
            Self::WindowsClippy | Self::WindowsBuild | Self::WindowsTests | Self::Drivers => wine::SUPPORTED,
            Self::Scripts | Self::Instructions | Self::Memcheck | Self::Web | Self::WebClippy => IS_LINUX_X64,
            _ => true,
        }
    }

    fn name(self) -> String {
        self.to_possible_value().expect("no step is hidden").get_name().to_owned()
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    env::set_current_dir(Metadata::read()?.workspace_root)?;
    packages::install(&[packages::RUN, packages::TEST].concat());
    crate::slang::provide()?;

    let all = Step::value_variants().iter().copied().filter(|step| step.applies_here());
    let wanted = |step: &Step| {
        if options.only.is_empty() { !options.quick || step.is_quick() } else { options.only.contains(step) }
    };
    let steps: Vec<_> = all.clone().filter(wanted).collect();
    let in_ci = env::var("CI").is_ok_and(|value| !matches!(value.to_ascii_lowercase().as_str(), "" | "0" | "false"));
    // A partial run may leave out what the Wine tests need, on purpose.
    let mut checks = Checks {
        forbid_skips: in_ci && steps.len() == all.count(),
        steps: &steps,
        windows_dist: None,
        under_way: HashMap::new(),
        lent: Vec::new(),
    };

    let (mut summary, mut failed, start) = (String::new(), false, Instant::now());
    if steps.contains(&Step::Tests) {
        checks.start_in_spare_time(Step::Instructions, lints::instructions, None);
    }
    for (index, step) in steps.iter().enumerate() {
        eprintln!("\n==> [{}/{}] {}", index + 1, steps.len(), step.name());
        let step_start = Instant::now();
        let verdict = match checks.perform(*step) {
            Ok(()) => "ok".to_owned(),
            Err(error) if error.is::<MissingTool>() && !in_ci => format!("SKIPPED: {}", error.root_cause()),
            Err(error) => {
                failed = true;
                format!("FAILED: {error:#}")
            }
        };
        let line = format!("{:<15}{:>5} s  {verdict}\n", step.name(), step_start.elapsed().as_secs());
        eprint!("{line}");
        summary += &line;
    }
    let verdict = if failed { "FAILED" } else { "ok" };
    eprintln!("\n==> Summary\n{summary}{:<15}{:>5} s  {verdict}", "all", start.elapsed().as_secs());
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

pub fn shaders(seeds: &str, windows: bool) -> Result<ExitCode> {
    packages::install(packages::RUN);
    let mut cargo = if windows { windows::test_command()? } else { cargo() };
    if windows {
        // The LLVM 19 of Wine's lavapipe crashes in its register allocator on one in a hundred, unless it is told this.
        cargo.env("GALLIVM_PERF", "nopt");
    } else {
        cargo.args(["test", "--workspace", "--test=devices", "--"]);
    }
    cargo.args(["generated::", "shader_limits::", "--include-ignored", "--nocapture"]);
    cargo.env("RHI_TEST_SEEDS", seeds).exit_code()
}

/// The kit on OpenGL ES, on a driver that is not Mesa's, with every workaround on and with wgpu's off, and on the latest Mesa.
fn other_drivers() -> Result<()> {
    let (native, windows) = (Kit::build(Driver::Mesa)?, Kit::build(Driver::Wine)?);
    // The emulations take half of the kit's time, and use no call that the other cases do not.
    let worked_around = |kit: &Kit, driver, backend| {
        let outcome = kit.run_some(driver, backend, "all", &["--without=/emulated/"]);
        outcome.with_context(|| format!("{backend} with every workaround"))
    };
    Layer::prepare()?;
    std::thread::scope(|scope| {
        let beside = scope.spawn(|| {
            worked_around(&windows, Driver::Wine, "dx12")?;
            worked_around(&native, Driver::Mesa, "vulkan")?;
            worked_around(&native, Driver::Mesa, "gl")?;
            native.run(Driver::Mesa, "gles", "").context("gles")?;
            native.run(Driver::Mesa, "wgpu", "-own_spirv").context("wgpu with the shaders that Metal gets")
        });
        on_swiftshader(&native).context("on SwiftShader")?;
        on_mesa_26(&native)?;
        native.run_some(Driver::LeastGles, "gles", "", &["--without=/emulated/"]).context("gles held to 3.1")?;
        beside.join().expect("running the kit does not panic").map(drop)
    })
}

/// It has a limit of its own on arrays, and is given tables as they are, where lavapipe 22 is not.
fn on_swiftshader(kit: &Kit) -> Result<()> {
    kit.run(Driver::Swiftshader, "vulkan", "")?;
    let mut cargo = cargo();
    cargo.envs(Driver::Swiftshader.install()?).args(["test", "--workspace", "--test=devices"]);
    run_tests(cargo.args(["--", "shader_limits::arrays::", "shader_limits::tables::"]))
}

/// Only its Vulkan has tables, ray queries and mesh shaders of its own.
fn on_mesa_26(kit: &Kit) -> Result<()> {
    for backend in ["vulkan", "wgpu"] {
        let counts = kit.run_some(Driver::Mesa26, backend, "", &["tables/native/", "rays/native/", "meshes/native/"]);
        let counts = counts.with_context(|| format!("{backend} on Mesa 26"))?;
        ensure!(counts.contains(" 0 skipped"), "{backend} on Mesa 26 lacks a feature: {counts}");
    }
    let mut cargo = cargo();
    Layer::prepare()?.attach(cargo.envs(Driver::Mesa26.install()?))?;
    cargo.args(["test", "--workspace", "--no-fail-fast", "--test=devices", "--test=samples", "--test=bridge"]);
    run_tests(cargo.args(["--", "lowering::"])).context("on Mesa 26")
}

fn actionlint() -> Result<()> {
    let entry = Entry::new("actionlint-1")?;
    entry.install("Fetching actionlint", |folder| {
        packages::require(conda::CLIENT, "to fetch actionlint")?;
        conda::unpack(&["actionlint"], "linux-64", folder).map(drop)
    })?;
    Command::new(entry.folder.join("package/bin/actionlint")).arg(".github/workflows/ci.yml").run()
}

/// What the steps share.
struct Checks<'a> {
    forbid_skips: bool,
    steps: &'a [Step],
    windows_dist: Option<Dist>,
    under_way: HashMap<Step, Background>,
    /// What the lints under way read.
    lent: Vec<Built>,
}

impl Checks<'_> {
    /// Builds and tests leave a core idle at times. A step that cannot start now says why in its turn.
    fn start_in_spare_time(&mut self, step: Step, command: fn() -> Result<Command>, built: Option<&Built>) {
        let start = || {
            let mut command = command()?;
            built.map(|built| built.lend_to(&mut command)).transpose()?;
            Background::start(&mut at_low_priority(command))
        };
        if self.steps.contains(&step)
            && let Ok(started) = start()
        {
            eprintln!("==> Started in the background: {}", step.name());
            self.under_way.insert(step, started);
        }
    }

    fn perform(&mut self, step: Step) -> Result<()> {
        if let Some(started) = self.under_way.remove(&step) {
            return started.finish();
        }
        match step {
            Step::Format => [".", ecosystem::FOLDER]
                .into_iter()
                .try_for_each(|folder| cargo().current_dir(folder).args(["fmt", "--all", "--check"]).run()),
            Step::Scripts => {
                packages::require("shellcheck", "to lint .ci/run")?;
                Command::new("shellcheck").arg(".ci/run").run()?;
                actionlint()?;
                javascript::check()
            }
            Step::WindowsBuild => {
                Wine::prepare()?;
                self.windows_dist = Some(Dist::build(&Platform::windows()?, Profile::Debug)?);
                Ok(())
            }
            Step::Tests => self.tests(),
            Step::Memcheck => memcheck::check(),
            Step::WindowsTests => self.strict(&mut windows::test_command()?).run(),
            Step::Dist => dist_check::check(),
            Step::Drivers => other_drivers(),
            Step::Web => web::short_check(),
            Step::WebClippy => lints::web_clippy()?.run(),
            Step::Clippy => lints::clippy()?.run(),
            Step::WindowsClippy => lints::windows_clippy()?.run(),
            Step::Instructions => lints::instructions()?.run(),
            Step::Docs => lints::docs()?.run(),
        }
    }

    fn tests(&mut self) -> Result<()> {
        if self.windows_dist.is_some() {
            let built = Built::by(&mut dist::build_command(&Platform::windows()?, Profile::Debug)?)?;
            self.start_in_spare_time(Step::WindowsClippy, lints::windows_clippy, Some(&built));
            self.lent.push(built);
            // They run one at a time, and would leave a core idle.
            if self.steps.contains(&Step::WindowsTests) {
                let started = Background::start(self.strict(&mut windows::test_command()?))?;
                self.under_way.insert(Step::WindowsTests, started);
            }
        }

        let built = Built::by(cargo().args(["test", "--workspace", "--no-run"]))?;
        self.start_in_spare_time(Step::Clippy, lints::clippy, Some(&built));
        self.start_in_spare_time(Step::Docs, lints::docs, Some(&built));
        self.lent.push(built);
        self.start_in_spare_time(Step::WebClippy, lints::web_clippy, None);

        let mut cargo = cargo();
        match IS_LINUX_X64.then(Layer::prepare) {
            Some(Err(error)) if error.is::<MissingTool>() && !self.forbid_skips => {
                eprintln!("note: the tests use the system's validation layer: {}", error.root_cause());
            }
            Some(layer) => layer?.attach(&mut cargo)?,
            None => {}
        }
        if let Some(dist) = &self.windows_dist {
            cargo.env(rhi_testing::XTASK, env::current_exe()?).env(rhi_testing::WINDOWS_DIST, &dist.folder);
        }
        run_tests(self.strict(cargo.args(["test", "--workspace", "--no-fail-fast"])))
    }

    fn strict<'a>(&self, cargo: &'a mut Command) -> &'a mut Command {
        if self.forbid_skips {
            cargo.env(rhi_testing::FORBID_SKIPS, "1");
        }
        cargo
    }
}
