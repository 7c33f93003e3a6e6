//! Builds, tests and packages the workspace.

mod cache;
mod capabilities;
mod conda;
mod cross;
mod dist;
mod drivers;
mod ecosystem;
mod gallery;
mod packages;
mod platform;
mod process;
mod run;
mod slang;
mod standard_library;
mod test;
mod unlinked;
mod web;
mod wine;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::dist::Dist;
use crate::platform::{Platform, Profile};
use crate::process::{Run, step};

/// Builds, tests and packages the workspace, and installs what that needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build and run the samples; with `--backend dx12` on Linux, under Wine
    #[command(disable_help_flag = true)]
    Run {
        /// Arguments for rhi-samples
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Run every check
    Test(test::Options),
    /// Build the programs and plugins into target/dist/, and archive them
    Dist {
        /// Build for Windows
        #[arg(long)]
        windows: bool,
        /// Use the dev profile, and target/dist/debug/
        #[arg(long)]
        debug: bool,
    },
    /// Measure the CPU cost of rhi beside wgpu and hand-written Vulkan and OpenGL
    #[command(disable_help_flag = true)]
    Bench {
        /// Measure Direct3D 12 instead; on Linux, under Wine
        #[arg(long)]
        windows: bool,
        /// Arguments for the benchmark
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Run generated shaders on every backend, print the least form of each that goes wrong, and test the limits
    Shaders {
        /// The seeds, of which each takes about three seconds
        #[arg(long, value_name = "FIRST..END", default_value = "0..1000")]
        seeds: String,
        /// Run the Windows backends instead; on Linux, under Wine
        #[arg(long)]
        windows: bool,
    },
    /// Run the conformance kit on every driver that installs here
    Drivers(drivers::Options),
    /// Run Bevy, CubeCL's tests and vello on the bridge over each backend, beside wgpu itself
    Ecosystem(ecosystem::Options),
    /// Draw the samples' pictures into docs/gallery/
    Gallery,
    /// Check that the programs and the wgpu plugin compile for macOS
    CheckMacos,
    /// Check that the library and its backends compile for Android and iOS
    CheckPhones,
    /// Build the samples into a site and serve it; or run the kit or the benchmark in Chromium
    Web(web::Options),
    /// Outside the checkout, embed, install and package the last commit as a user would
    CheckInstall,
    /// Write docs/capabilities.md from what `rhi info` prints here, with OpenGL held to 4.3, and under Wine
    Capabilities {
        /// Use these saved outputs of `rhi info --json` instead
        reports: Vec<PathBuf>,
    },
    /// Run a Windows program under Wine
    Wine {
        /// The program, then its arguments
        #[arg(value_name = "PROGRAM [ARGS]", required = true, trailing_var_arg = true)]
        words: Vec<OsString>,
    },
    /// Run a cargo command (build, check, clippy) for the browser
    CargoWeb {
        /// The command, then its arguments
        #[arg(value_name = "COMMAND [ARGS]", required = true, trailing_var_arg = true)]
        words: Vec<OsString>,
    },
    /// Run a cargo command (build, check, clippy, run, test) for Windows
    CargoWindows {
        /// The command, then its arguments
        #[arg(value_name = "COMMAND [ARGS]", required = true, trailing_var_arg = true)]
        words: Vec<OsString>,
    },
}

fn main() -> ExitCode {
    let outcome = match std::env::var_os(test::reuse::LIST) {
        Some(list) => test::reuse::wrap_compiler(list.as_ref()),
        None => perform(Task::parse()),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn perform(task: Task) -> Result<ExitCode> {
    match task {
        Task::Run { args } => run::samples(args),
        Task::Test(options) => test::run(&options),
        Task::Dist { windows, debug } => {
            let platform = if windows { Platform::windows()? } else { Platform::Host };
            let profile = if debug { Profile::Debug } else { Profile::Release };
            let dist = step("Building", || Dist::build(&platform, profile))?;
            let archive = step("Archiving", || dist.archive(&platform))?;
            println!("{}\n{}", dist.folder.display(), archive.display());
            Ok(ExitCode::SUCCESS)
        }
        Task::Bench { windows, args } => {
            packages::install(packages::RUN);
            let platform = if windows { Platform::windows()? } else { Platform::Host };
            // Only the parts that need it fail without it.
            let lavapipe = (wine::SUPPORTED && !windows).then(drivers::lavapipe_26);
            let lavapipe = lavapipe.and_then(|found| found.inspect_err(|error| eprintln!("note: {error:#}")).ok());
            platform
                .cargo("run")?
                .envs(lavapipe.map(|manifest| ("RHI_BENCH_LAVAPIPE_26", manifest)))
                .args(["--release", "--package=rhi-bench", "--features=peers", "--"])
                .args(args)
                .exit_code()
        }
        Task::Shaders { seeds, windows } => test::shaders(&seeds, windows),
        Task::Drivers(options) => drivers::run(&options),
        Task::Ecosystem(options) => ecosystem::run(&options),
        Task::Gallery => gallery::regenerate().map(|()| ExitCode::SUCCESS),
        Task::CheckMacos => unlinked::macos().map(|()| ExitCode::SUCCESS),
        Task::CheckPhones => unlinked::phones().map(|()| ExitCode::SUCCESS),
        Task::Web(options) => web::run(&options),
        Task::CargoWeb { words } => web::cargo(&words[0])?.args(&words[1..]).exit_code(),
        Task::CheckInstall => {
            packages::install(&[packages::RUN, packages::TEST].concat());
            workspace::cargo().args(["run", "--package=rhi-install-check"]).exit_code()
        }
        Task::Capabilities { reports } => capabilities::regenerate(&reports).map(|()| ExitCode::SUCCESS),
        Task::Wine { words } => wine::Wine::prepare()?.run(&words[0], &words[1..]),
        Task::CargoWindows { words } => cross::Toolchain::prepare()?.cargo(&words[0])?.args(&words[1..]).exit_code(),
    }
}
