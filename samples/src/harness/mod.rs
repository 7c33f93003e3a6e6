//! What every sample runs in: the command line, the device, and a window or an off-screen picture.

mod headless;
mod input;
mod options;
mod picture;
mod profiling;
mod sample;
mod screen;
mod session;
mod switching;
mod tracing;
mod window;
mod wine;

pub use input::{Input, Key};
pub use options::{Options, Quality, VSYNC_MODES};
pub use profiling::{PROFILING, Profiling};
pub use sample::{Controls, Draw, Frame, Sample, Setup};
pub use screen::Screen;
pub use switching::can_draw;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rhi::Root;
use std::io::Write;
use winit::event_loop::EventLoop;

/// Runs the sample that the command line names.
pub fn main(samples: &[Sample]) -> Result<()> {
    let options = Options::parse();
    if options.list {
        let lines: String = samples.iter().map(|sample| format!("{:<18} {}\n", sample.name, sample.summary)).collect();
        return Ok(std::io::stdout().write_all(lines.as_bytes())?);
    }
    let sample = options.sample.as_deref().map_or(Ok(&samples[0]), |name| find(samples, name))?;
    ensure!(sample.takes_file || options.file.is_none(), "the {} sample takes no file", sample.name);
    wine::check(&options)?;

    let root = Root::new();
    // SAFETY: plugins are those installed with this program, or in the folder that the user named.
    unsafe { rhi_bundle::load(&root, options.plugins.as_deref()) }?;
    if options.headless {
        return headless::run(&root, sample, &options);
    }
    match EventLoop::new() {
        Ok(event_loop) => window::run(event_loop, &root, sample, &options),
        Err(error) => {
            log::info!("cannot open the display: {error}");
            eprintln!("There is no display, so the sample runs headless.");
            headless::run(&root, sample, &options)
        }
    }
}

fn find<'a>(samples: &'a [Sample], name: &str) -> Result<&'a Sample> {
    samples.iter().find(|sample| sample.name.eq_ignore_ascii_case(&name.replace('_', "-"))).with_context(|| {
        let names: Vec<_> = samples.iter().map(|sample| sample.name).collect();
        format!("there is no sample {name:?}; the samples are {}", names.join(", "))
    })
}
