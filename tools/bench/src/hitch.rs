//! What a worker that streams does to the frames of the drawing thread.

use crate::{
    clock::Clock,
    driver::Driver,
    program::Program,
    scene::{Scene, SceneDesc, Workload},
    subject::ours::{self, Ours},
};
use anyhow::{Result, anyhow};
use rhi::{Device, Format, RenderPipelineDesc, ShaderDesc, TextureDesc};
use serde::{Deserialize, Serialize};
use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Duration,
};

const FRAMES: usize = 400;
const PAUSE: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Chore {
    Idle,
    /// Makes pipelines of the large material.
    Pipelines,
    /// Writes a texture of 64 MiB.
    Uploads,
}

/// Which part of a frame is timed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Span {
    /// Recording 10,000 draws, and submitting them.
    Calls,
    /// That, and waiting until the driver has taken them all.
    Frame,
}

impl Chore {
    fn repeat(self, device: &Device, is_over: &AtomicBool) -> Result<()> {
        let texels = vec![1u32; if self == Self::Uploads { 4096 * 4096 } else { 0 }];
        let texture = device.create_texture(&TextureDesc::d2([4096; 2], Format::Rgba8Unorm))?;
        for number in (0..).take_while(|_| self != Self::Idle && !is_over.load(Relaxed)) {
            if self == Self::Uploads {
                device.write_texture(&texture, &texels)?;
            } else {
                let shader = device.create_shader(ShaderDesc::wgsl(Program::LargeMaterial.wgsl(number)))?;
                device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(Format::Rgba8Unorm))?;
            }
        }
        Ok(())
    }
}

/// The wall nanoseconds that 99 in 100 frames stay within.
pub fn measure(driver: Driver, chore: Chore, span: Span) -> Result<f64> {
    let (device, scene) = (ours::open(driver.backend())?, Scene::new(SceneDesc::new(Workload::Textures, 10_000)));
    let (renderer, is_over) = (Ours::new(&device, &scene)?, AtomicBool::new(false));
    let frame = || {
        thread::sleep(PAUSE);
        let mut fence = None;
        let calls = Clock::Wall.time(|| {
            device.submit([renderer.record(&scene, 0..scene.items.len())?])?;
            fence = Some(device.fence()?);
            Ok(())
        })?;
        let wait = Clock::Wall.time(|| Ok(fence.iter().try_for_each(rhi::Fence::wait)?))?;
        Ok(if span == Span::Calls { calls } else { calls + wait })
    };
    frame()?;
    thread::scope(|scope| {
        let worker = scope.spawn(|| chore.repeat(&device, &is_over));
        // The first ones fill the pools.
        let times: Result<Vec<_>> = (0..FRAMES + FRAMES / 4).map(|_| frame()).collect();
        is_over.store(true, Relaxed);
        worker.join().map_err(|_| anyhow!("the worker panicked"))??;
        let mut times = times?.split_off(FRAMES / 4);
        times.sort_by(f64::total_cmp);
        Ok(times[FRAMES * 99 / 100 - 1])
    })
}
