//! The cost of a draw for each subject.

use super::{Drivers, heading, name};
use crate::{
    driver::Driver,
    job::{Job, Task},
    runner::Runner,
    scene::{SceneDesc, Workload},
    subject::Subject,
};
use anyhow::Result;
use serde::Serialize;

pub const SIZES: [usize; 2] = [10_000, 100_000];

#[derive(Serialize)]
pub struct Cost {
    pub workload: Workload,
    pub driver: Driver,
    pub subject: Subject,
    pub draws: usize,
    pub ns_per_draw: f64,
}

/// Each workload with its number of draws or other items.
type Rows = Vec<(Workload, usize)>;

pub fn of_draws() -> Rows {
    Workload::DRAWS.into_iter().flat_map(|workload| SIZES.map(|draws| (workload, draws))).collect()
}

pub fn of_engine() -> Rows {
    Workload::ENGINE.map(|(workload, items, _)| (workload, items)).into()
}

/// The null and no-op drivers draw nothing, so the same code is checked on the drivers that they stand in for.
pub fn check_pixels(runner: &Runner, drivers: Drivers) -> Result<()> {
    for driver in drivers {
        let more = if driver == Driver::Lavapipe { of_engine() } else { Vec::new() };
        for (workload, draws) in Workload::DRAWS.map(|workload| (workload, SIZES[0])).into_iter().chain(more) {
            for subject in Subject::ALL {
                runner
                    .once(Job { driver, task: Task::Check(subject, SceneDesc::new(workload, draws.min(SIZES[0]))) })?;
            }
        }
        println!("On {}, every subject draws every workload exactly right.", name(&driver));
    }
    Ok(())
}

pub fn measure(runner: &Runner, driver: Driver, rows: Rows) -> Result<Vec<Cost>> {
    let (mut costs, mut leads) = (Vec::new(), Vec::new());
    heading(&[
        "Workload",
        "Items",
        "rhi, ns",
        "bridge, ns",
        "wgpu, ns",
        "raw, ns",
        "wgpu ÷ rhi",
        "wgpu ÷ bridge",
        "rhi ÷ raw",
    ]);
    for (workload, draws) in rows {
        let job = |subject| Job { driver, task: Task::Draws(subject, SceneDesc::new(workload, draws)) };
        let rounds = if driver == Driver::Lavapipe && draws > SIZES[0] { 3 } else { 7 };
        let samples @ [rhi, bridge, wgpu, raw] = &runner.compare(Subject::ALL.map(job), rounds)?;
        let (lead, bridged, excess) = (wgpu.over(rhi), wgpu.over(bridge), rhi.over(raw));
        let medians @ [rhi, bridge, wgpu, raw] = samples.each_ref().map(|samples| samples.median());
        let times = format!("{rhi:.1} | {bridge:.1} | {wgpu:.1} | {raw:.1}");
        println!("| {} | {draws} | {times} | {lead:.1} | {bridged:.1} | {excess:.2} |", name(&workload));
        let cost = |(subject, ns_per_draw)| Cost { workload, driver, subject, draws, ns_per_draw };
        costs.extend(Subject::ALL.into_iter().zip(medians).map(cost));
        leads.push([lead, bridged]);
    }
    let mean = |column: usize| leads.iter().map(|row| row[column]).product::<f64>().powf(1.0 / leads.len() as f64);
    println!("\nThe geometric mean of wgpu ÷ rhi is {:.1}, and that of wgpu ÷ bridge is {:.1}.", mean(0), mean(1));
    Ok(costs)
}

/// It has no hand-written subject.
pub fn measure_dx12(runner: &Runner) -> Result<()> {
    // Under Wine, each change of textures holds about a megabyte until the frame ends.
    const DRAWS: usize = 1000;
    heading(&["Workload", "rhi, ns", "bridge, ns", "wgpu, ns", "wgpu ÷ rhi", "wgpu ÷ bridge"]);
    for workload in Workload::DRAWS {
        let jobs = |task: fn(_, _) -> _| {
            let job = |subject| Job { driver: Driver::Dx12, task: task(subject, SceneDesc::new(workload, DRAWS)) };
            [Subject::Rhi, Subject::Bridge, Subject::Wgpu].map(job)
        };
        jobs(Task::Check).into_iter().try_for_each(|job| runner.once(job).map(drop))?;
        let samples @ [rhi, bridge, wgpu] = &runner.compare(jobs(Task::Draws), 1)?;
        let (lead, bridged, [rhi, bridge, wgpu]) =
            (wgpu.over(rhi), wgpu.over(bridge), samples.each_ref().map(|it| it.median()));
        println!("| {} | {rhi:.0} | {bridge:.0} | {wgpu:.0} | {lead:.1} | {bridged:.1} |", name(&workload));
    }
    Ok(())
}
