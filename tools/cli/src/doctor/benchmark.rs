//! A short benchmark: frames of many tiny draws.

use rhi::*;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

pub const DRAWS: u32 = 10_000;
const LENGTH: Duration = Duration::from_secs(2);
const LEAST_FRAMES: usize = 3;

const SHADER: &str = "
    var<immediate> draw: u32;
    @vertex fn place(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(vec2(draw % 100 + (corner & 1), draw / 100 + (corner >> 1))) / 50 - 1, 0, 1);
    }
    @fragment fn white() -> @location(0) vec4f { return vec4f(1); }";

/// Medians.
#[derive(Serialize, Deserialize)]
pub struct Timing {
    /// Of recording and submitting.
    pub nanoseconds_a_draw: f64,
    /// Until the GPU has finished.
    pub milliseconds_a_frame: f64,
}

pub fn run(root: &Root, backend: &str, adapter: &str) -> Result<Timing> {
    let device = root.open(&DeviceDesc::new().backend(backend).adapter(adapter))?;
    let shader = device.create_shader(ShaderDesc::wgsl(SHADER))?;
    let pipeline = device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(Format::Rgba8Unorm))?;
    let picture = device.create_texture(&TextureDesc::target([400, 400], Format::Rgba8Unorm))?;
    let (start, mut frames) = (Instant::now(), Vec::new());
    while frames.len() < LEAST_FRAMES || start.elapsed() < LENGTH {
        let (begun, mut list) = (Instant::now(), device.record("benchmark"));
        list.render(&[Target::clear(&picture, Color::BLACK)], |pass| {
            pass.set_pipeline(&pipeline);
            for draw in 0..DRAWS {
                pass.set_immediates(&draw);
                pass.draw(0..3, 0..1);
            }
        });
        device.submit([list.finish()?])?;
        let submitted = begun.elapsed();
        device.wait_idle()?;
        frames.push([submitted, begun.elapsed()]);
    }
    let [submitted, finished] = [0, 1].map(|column| {
        frames.sort_by_key(|times| times[column]);
        frames[frames.len() / 2][column].as_secs_f64()
    });
    Ok(Timing { nanoseconds_a_draw: submitted * 1e9 / f64::from(DRAWS), milliseconds_a_frame: finished * 1e3 })
}
