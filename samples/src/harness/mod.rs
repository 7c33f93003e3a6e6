//! What every sample runs in: the options, the device, and a window, a canvas or an off-screen picture.

mod input;
mod options;
#[cfg_attr(target_family = "wasm", path = "page.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "desktop/mod.rs")]
mod platform;
mod profiling;
mod sample;
mod screen;
mod session;
mod switching;
mod tracing;

pub use input::{Input, Key};
pub use options::{Options, Quality, VSYNC_MODES};
pub use platform::{Worker, main, on_threads};
pub use profiling::{PROFILING, Profiling};
pub use sample::{Controls, Draw, Frame, Sample, Setup};
pub use screen::Screen;
pub use switching::can_draw;

use anyhow::{Context, Result};

/// The time from one frame to the next in a run that must be repeatable.
const TIME_STEP: f32 = 1.0 / 60.0;
/// A frame that took longer, such as one that compiled shaders, moves the clock by only this much.
const LONGEST_STEP: f32 = 0.25;

fn find<'a>(samples: &'a [Sample], options: &Options) -> Result<&'a Sample> {
    let name = options.sample.as_deref().unwrap_or(samples[0].name);
    samples.iter().find(|sample| sample.name.eq_ignore_ascii_case(&name.replace('_', "-"))).with_context(|| {
        let names: Vec<_> = samples.iter().map(|sample| sample.name).collect();
        format!("there is no sample {name:?}; the samples are {}", names.join(", "))
    })
}
