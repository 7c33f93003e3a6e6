//! Running from a command line.

mod headless;
mod picture;
mod threads;
mod window;
mod wine;

pub use threads::{Worker, on_threads};

use super::{Options, Sample, find};
use anyhow::{Result, ensure};
use clap::Parser;
use rhi::Root;
use std::{io::Write, process::ExitCode};
use winit::{dpi::PhysicalSize, event_loop::EventLoop, window::WindowAttributes};

/// Runs the sample that the command line names.
pub fn main(samples: &[Sample]) -> ExitCode {
    // Mesa's layer for ordering GPUs prints an error without the first of these. The others ask it for an order.
    if ["XDG_RUNTIME_DIR", "DRI_PRIME", "MESA_VK_DEVICE_SELECT"].iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    // winit's title bar logs an error on every desktop that has no settings portal.
    let filter = env_logger::Env::new().default_filter_or("warn,sctk_adwaita=off");
    env_logger::Builder::from_env(filter).format_target(false).init();
    match run(samples) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

pub fn place(attributes: WindowAttributes, size: PhysicalSize<u32>, _: &Options) -> WindowAttributes {
    attributes.with_inner_size(size)
}

fn run(samples: &[Sample]) -> Result<()> {
    let options = Options::parse();
    if options.list {
        let lines: String = samples.iter().map(|sample| format!("{:<18} {}\n", sample.name, sample.summary)).collect();
        return Ok(std::io::stdout().write_all(lines.as_bytes())?);
    }
    let sample = find(samples, &options)?;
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
