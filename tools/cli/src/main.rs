//! The rhi command. Each subcommand has a file, with its arguments and a `run`.

mod capture;
mod child;
mod conform;
mod doctor;
mod info;
mod new_plugin;
mod package;
mod shader;
mod window;

use clap::Parser;
use std::process::ExitCode;

/// Tools for rhi and its plugins.
#[derive(Parser)]
#[command(name = "rhi", version)]
enum Command {
    /// List plugins, backends, adapters and capabilities
    Info(info::Args),
    /// Check that a backend gives the results that the portable API promises
    Conform(conform::Args),
    /// Check every backend and adapter here, and write a page to attach to a bug report
    Doctor(doctor::Args),
    /// Run a capture on any backend
    Replay(capture::replay::Args),
    /// List a capture's frames, passes, draws and resources
    Inspect(capture::inspect::Args),
    /// Find the first draw, dispatch or copy of a capture on which two backends differ
    Diff(capture::diff::Args),
    /// Work with shaders
    #[command(subcommand)]
    Shader(shader::Command),
    /// Write the crate of a new backend
    NewPlugin(new_plugin::Args),
    /// Build the game in this folder, and gather it and its plugins into a folder to ship
    Package(package::Args),
}

fn main() -> ExitCode {
    // Mesa's layer for ordering GPUs prints an error without the first of these. The others ask it for an order.
    if ["XDG_RUNTIME_DIR", "DRI_PRIME", "MESA_VK_DEVICE_SELECT"].iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("off")).init();
    let outcome = match Command::parse() {
        Command::Info(args) => info::run(args).map(|()| ExitCode::SUCCESS),
        Command::Conform(args) => conform::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Replay(args) => capture::replay::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Inspect(args) => capture::inspect::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Diff(args) => capture::diff::run(&args),
        Command::Shader(command) => shader::run(command),
        Command::Package(args) => package::run(&args).map(|()| ExitCode::SUCCESS),
        Command::NewPlugin(args) => new_plugin::run(&args).map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| complain(&error))
}

fn complain(error: &anyhow::Error) -> ExitCode {
    eprintln!("error: {}", printable(&format!("{error:#}")));
    ExitCode::FAILURE
}

/// A message may quote a stranger's file, which must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}
