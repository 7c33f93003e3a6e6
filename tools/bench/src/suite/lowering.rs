//! Ray queries and tables, native and emulated.

use super::{heading, name};
use crate::{
    driver::Driver,
    job::{Job, Task},
    rays::{self, Figure},
    runner::Runner,
    tables::{self, Way},
};
use anyhow::{Result, ensure};
use clap::ValueEnum;

pub fn rays(runner: &Runner, driver: Driver) -> Result<()> {
    heading(&["Figure", "Triangles", "Native", "Emulated", "Native ÷ emulated"]);
    for (figure, title, unit) in [
        (Figure::Distances, "", 1.0),
        (Figure::CameraRay, "A camera's ray, ns", 1.0),
        (Figure::ScatteredRay, "A scattered ray, ns", 1.0),
        (Figure::Build, "A build, ms", 1e6),
        (Figure::SubmitBuild, "Of that, in `submit`", 1e6),
        (Figure::Refit, "A refit, ms", 1e6),
        (Figure::Memory, "Memory, MB", 1e6),
    ] {
        for triangles in [100_000, 1_000_000] {
            let jobs = [false, true]
                .map(|is_emulated| Job { driver, task: Task::Rays(rays::Task { is_emulated, triangles, figure }) });
            if matches!(figure, Figure::Distances | Figure::Memory) {
                let [native, emulated] = [runner.once(jobs[0])? / unit, runner.once(jobs[1])? / unit];
                match figure {
                    Figure::Memory => {
                        println!("| {title} | {triangles} | {native:.1} | {emulated:.1} | {:.2} |", native / emulated)
                    }
                    _ => ensure!(
                        (native / emulated - 1.0).abs() < 1e-4,
                        "the distances add up to {native} and to {emulated}"
                    ),
                }
                continue;
            }
            let [native, emulated] = runner.compare(jobs, 2)?;
            let (ratio, [native, emulated]) = (native.over(&emulated), [native, emulated].map(|it| it.median() / unit));
            println!("| {title} | {triangles} | {native:.1} | {emulated:.1} | {ratio:.2} |");
        }
    }
    Ok(())
}

pub fn tables(runner: &Runner, driver: Driver) -> Result<()> {
    heading(&["A frame that", "Way", "100 textures, µs", "100,000 textures, µs", "Ratio"]);
    for (changes, title) in [(false, "binds a table"), (true, "changes a slot too")] {
        for &way in Way::value_variants() {
            let jobs =
                [100, 100_000].map(|slots| Job { driver, task: Task::Tables(tables::Task { way, slots, changes }) });
            let [few, many] = runner.compare(jobs, 3)?;
            let (ratio, [few, many]) = (many.over(&few), [few, many].map(|samples| samples.median() / 1e3));
            println!("| {title} | {} | {few:.0} | {many:.0} | {ratio:.2} |", name(&way));
        }
    }
    Ok(())
}
