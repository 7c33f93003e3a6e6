//! `cargo xtask ecosystem`: other people's programs for wgpu, on the bridge and on wgpu itself.

mod clients;
mod programs;
mod speed;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::Serialize;

use self::clients::Client;
use self::programs::Programs;
use crate::drivers::Driver;
use crate::process::{Run, step};
use crate::workspace::{Metadata, cargo};
use crate::{packages, wine};

/// The workspace of Bevy's plugin and of the clients.
pub const FOLDER: &str = "ecosystem";

#[derive(clap::Args)]
pub struct Options {
    /// Write the counts to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Only these parts
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    only: Vec<Part>,
    /// The drivers to run on
    #[arg(long, value_name = "DRIVER", value_delimiter = ',', default_value = "mesa26,wine")]
    drivers: Vec<Driver>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Bevy,
    Cubecl,
    Vello,
    /// The CPU time of a frame of Bevy
    Speed,
    /// Clippy, and the examples of the plugin's manual
    Lints,
}

#[derive(Serialize)]
struct Count {
    client: Client,
    backend: &'static str,
    passed: usize,
    /// Those that pass on wgpu itself, and not on the bridge.
    failed: usize,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    ensure!(wine::SUPPORTED, "the drivers that this needs install only on Linux for x86-64");
    // Before the hour of building, not after.
    let create = |path: &PathBuf| File::create(path).with_context(|| format!("cannot write {}", path.display()));
    let json = options.json.as_ref().map(create).transpose()?;
    let Metadata { workspace_root, target_directory } = Metadata::read()?;
    std::env::set_current_dir(workspace_root)?;
    packages::install(packages::RUN);
    let (target, wanted) =
        (target_directory.join(FOLDER), |part| options.only.is_empty() || options.only.contains(&part));
    let clients = [(Part::Bevy, Client::Bevy), (Part::Cubecl, Client::Cubecl), (Part::Vello, Client::Vello)];

    let (mut counts, mut summary) = (Vec::new(), String::new());
    for &driver in options.drivers.iter().filter(|_| clients.iter().any(|(part, _)| wanted(*part))) {
        let programs = step("Building", || Programs::build(driver, &target))?;
        let (driver_name, pictures) = (driver.name(), target.join("pictures").join(driver.name()));
        fs::create_dir_all(&pictures)?;
        for (_, client) in clients.into_iter().filter(|(part, _)| wanted(*part)) {
            for (backend, outcome) in client.run(&programs, &pictures)? {
                let (passed, failed) = (outcome.passed, outcome.failures.len());
                summary += &format!(
                    "{:<30}{passed} passed, {failed} failed",
                    format!("{client:?}, {backend} on {driver_name}")
                );
                summary.extend(outcome.remarks.iter().chain(&outcome.failures).map(|line| format!("\n    {line}")));
                summary.push('\n');
                counts.push(Count { client, backend, passed, failed });
            }
        }
    }
    json.map(|file| serde_json::to_writer_pretty(file, &counts)).transpose()?;
    print!("\n{summary}");
    if wanted(Part::Speed) {
        speed::measure(&step("Building", || Programs::build(Driver::Mesa, &target))?, &target_directory)?;
    }
    if wanted(Part::Lints) {
        programs::in_workspace(cargo().args(["test", "--release", "--doc"]), &target).run()?;
        programs::in_workspace(cargo().args(["clippy", "--all-targets"]), &target)
            .args(["--", "-D", "warnings"])
            .run()?;
    }
    Ok(if counts.iter().all(|count| count.failed == 0) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
