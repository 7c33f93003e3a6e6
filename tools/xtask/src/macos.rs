//! `cargo xtask check-macos`: the samples and the wgpu plugin compile for a Mac. Nothing is linked or run.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::cache::Entry;
use crate::process::Run;
use crate::{conda, cross, packages, workspace};

const TARGET: &str = "aarch64-apple-darwin";
/// A release for which conda-forge has the compiler and both standard libraries.
const CONDA_RUST: &str = "1.96";

pub fn check() -> Result<()> {
    let fetched = Entry::new(&format!("macos-rust-{CONDA_RUST}"))?;
    let has_std = cross::has_official_std(TARGET)? || !fetched.is_installed() && cross::add_official_std(TARGET)?;
    let mut cargo = if has_std { workspace::cargo() } else { conda_cargo(&fetched)? };
    if !cfg!(target_os = "macos") {
        // There is no compiler for glslang's C++, and nothing needs its result.
        cargo.envs(["CXX", "AR"].map(|tool| (format!("{tool}_{}", TARGET.replace('-', "_")), "true")));
    }
    cargo.args(["check", "--target", TARGET]);
    cargo.args(["--package=rhi-samples", "--package=rhi-cli", "--package=rhi-plugin-wgpu"]).run()
}

fn conda_cargo(entry: &Entry) -> Result<Command> {
    entry.install("Fetching a Rust that has the macOS target", |folder| {
        packages::require(conda::CLIENT, "to fetch Rust, as rustup cannot add the macOS target")?;
        let names = ["rust", "rust-std-x86_64-unknown-linux-gnu", &format!("rust-std-{TARGET}")];
        conda::unpack(&names.map(|name| format!("{name}={CONDA_RUST}")), "linux-64", folder)?;
        Ok(fs::remove_dir_all(folder.join("mamba"))?)
    })?;
    let mut cargo = workspace::cargo();
    cargo.env("RUSTC", entry.folder.join("package/bin/rustc"));
    // Another compiler would make cargo rebuild all that the usual folder holds.
    cargo.env("CARGO_TARGET_DIR", workspace::Metadata::read()?.target_directory.join("macos"));
    Ok(cargo)
}
