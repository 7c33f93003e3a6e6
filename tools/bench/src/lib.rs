//! Measures rhi's CPU cost beside wgpu and hand-written Vulkan and OpenGL, on software drivers or a GPU.

#![cfg(any(windows, target_os = "linux"))]
#![allow(missing_docs, reason = "it is a library only so that the guards can share its scenes")]

mod clock;
mod driver;
mod hitch;
mod instructions;
pub mod job;
mod level;
pub mod program;
mod rays;
mod runner;
pub mod scene;
pub mod subject;
mod suite;
mod tables;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Measures rhi's CPU cost beside wgpu and hand-written Vulkan and OpenGL.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(flatten)]
    options: suite::Options,
    #[command(subcommand)]
    mode: Option<Mode>,
}

#[derive(Subcommand)]
enum Mode {
    /// Count a draw's instructions under valgrind, and fail if they are over budget
    Instructions,
    #[command(hide = true)]
    CountedFrames,
    #[command(hide = true)]
    Work { job: String },
}

pub fn main() -> Result<()> {
    let Arguments { options, mode } = Arguments::parse();
    match mode {
        None => suite::run(&options),
        Some(Mode::Instructions) => instructions::guard(),
        Some(Mode::CountedFrames) => instructions::counted_frames(),
        Some(Mode::Work { job }) => serde_json::from_str::<job::Job>(&job)?.serve(),
    }
}
