//! The CPU time of a draw on the page's thread, through rhi and through wgpu's own web backend.

mod on_rhi;
mod on_wgpu;

use anyhow::{Result, ensure};
use std::time::Duration;
use wasm_bindgen::prelude::*;

/// The draws of a frame, and how many such frames are timed.
const SIZES: [(u32, usize); 2] = [(20_000, 41), (100_000, 15)];
/// The browser optimises code only once it has run often, as it has a few seconds into a game.
const UNTIMED_FRAMES: usize = 300;
/// Each is one block of the uniform buffer, and has a group of its own.
const MATERIALS: u32 = 64;
const BLOCK_BYTES: u32 = 256;
const SIDE: u32 = 8;

/// Each draw is one point, in the colour of its block.
const SHADER: &str = "
    @group(0) @binding(0) var<uniform> color: vec4f;
    @vertex fn corner(@location(0) place: vec2f) -> @builtin(position) vec4f { return vec4f(place, 0, 1); }
    @fragment fn paint() -> @location(0) vec4f { return color; }";

/// What is set before each draw.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Workload {
    Nothing,
    Offset,
    Group,
    GroupAndVertices,
}

fn main() {
    rhi_web_stage::attach();
}

fn blocks() -> Vec<f32> {
    (0..MATERIALS * BLOCK_BYTES / 4).map(|word| (word * 4 / BLOCK_BYTES + 1) as f32 / 255.0).collect()
}

fn places() -> Vec<f32> {
    let centre = |cell: u32| (cell * 2 + 1) as f32 / SIDE as f32 - 1.0;
    (0..SIDE * SIDE).flat_map(|point| [centre(point % SIDE), centre(point / SIDE)]).collect()
}

/// A row for each workload and size, with the median nanoseconds of a draw by rhi and by wgpu.
#[wasm_bindgen]
pub async fn measure() -> Result<Vec<String>, String> {
    rows().await.map_err(|error| format!("{error:#}"))
}

async fn rows() -> Result<Vec<String>> {
    let (ours, theirs, mut rows) = (on_rhi::Scene::new().await?, on_wgpu::Scene::new().await?, Vec::new());
    let workloads = [Workload::Nothing, Workload::Offset, Workload::Group, Workload::GroupAndVertices];
    for workload in workloads.into_iter().cycle().take(UNTIMED_FRAMES) {
        ours.frame(workload, SIZES[0].0).await?;
        theirs.frame(workload, SIZES[0].0).await?;
    }
    for (workload, (draws, rounds)) in workloads.into_iter().flat_map(|workload| SIZES.map(|size| (workload, size))) {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..rounds {
            let ((our_time, ours), (their_time, theirs)) =
                (ours.frame(workload, draws).await?, theirs.frame(workload, draws).await?);
            ensure!(ours == theirs && ours.iter().any(|&byte| byte > 0), "{workload:?} gives two pictures, or none");
            times[0].push(our_time);
            times[1].push(their_time);
        }
        let [ours, theirs] = times.map(|mut times: Vec<Duration>| {
            times.sort();
            times[rounds / 2].as_secs_f64() * 1e9 / f64::from(draws)
        });
        rows.push(format!("{:<18}{draws:>8}{ours:>8.1}{theirs:>8.1}{:>12.2}", format!("{workload:?}"), theirs / ours));
    }
    Ok(rows)
}
