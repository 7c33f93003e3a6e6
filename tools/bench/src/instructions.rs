//! The guard on the instructions that a draw takes, which valgrind counts the same in every run.

use crate::{
    driver::Driver,
    scene::{Scene, SceneDesc, Workload},
    subject::{
        Renderer,
        ours::{self, Ours},
    },
    suite::name,
};
use anyhow::{Context, Result, ensure};
use std::{env, fs, process::Command};

const DRAWS: usize = 10_000;
/// On x86-64, 5 to 12% above the counts, which leaves room for other compilers and C libraries.
const BUDGETS: [(Workload, f64); 4] = [
    (Workload::DynamicOffset, 170.0),
    (Workload::Immediates, 135.0),
    (Workload::Textures, 210.0),
    (Workload::Game, 335.0),
];
/// A draw cannot take fewer, so a lower count means that valgrind did not see the frame.
const LEAST: f64 = 20.0;
const COUNTED: &str = "rhi_bench_counted_frame";

/// Counts the host, the Vulkan plugin and the recording loop, over the null driver.
pub fn guard() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let counts = scratch.path().join("counts");
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--tool=callgrind", "--collect-atstart=no"]);
    valgrind.args([format!("--toggle-collect={COUNTED}"), format!("--dump-after={COUNTED}")]);
    valgrind.arg(format!("--callgrind-out-file={}", counts.display())).arg(env::current_exe()?).arg("counted-frames");
    Driver::VulkanNull.select(&mut valgrind, scratch.path())?;
    let status = valgrind.status().context("cannot start valgrind")?;
    ensure!(status.success(), "valgrind ended with {status}");

    let mut within = true;
    for (dump, (workload, budget)) in (1..).zip(BUDGETS) {
        let text = fs::read_to_string(counts.with_extension(dump.to_string())).context("valgrind left no counts")?;
        let total = text.lines().find_map(|line| line.strip_prefix("totals:")).context("the counts have no total")?;
        let count = total.trim().parse::<f64>()? / DRAWS as f64;
        println!("{:<15}{count:>7.1} instructions a draw, of at most {budget}", name(&workload));
        within &= (LEAST..=budget).contains(&count);
    }
    ensure!(within, "a count is outside its budget; see docs/performance.md");
    Ok(())
}

/// What valgrind runs.
pub fn counted_frames() -> Result<()> {
    let device = ours::open(Driver::VulkanNull.backend())?;
    for (workload, _) in BUDGETS {
        let scene = Scene::new(SceneDesc::new(workload, DRAWS));
        let mut renderer = Ours::new(&device, &scene)?;
        (0..3).try_for_each(|_| renderer.frame(&scene))?;
        rhi_bench_counted_frame(&mut renderer, &scene)?;
    }
    Ok(())
}

// SAFETY: nothing else has this name.
#[unsafe(no_mangle)]
#[inline(never)]
fn rhi_bench_counted_frame(renderer: &mut Ours, scene: &Scene) -> Result<()> {
    // Not a tail call, after which valgrind would not see this function return.
    std::hint::black_box(renderer.frame(scene))
}
