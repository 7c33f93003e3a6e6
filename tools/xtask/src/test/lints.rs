//! The checks that do not depend on time, and so can run on whatever the builds and tests leave of the machine.

use std::process::Command;

use anyhow::Result;

use crate::packages;
use crate::platform::{Platform, TEST_FEATURES};
use crate::workspace::{Metadata, cargo};

const DENY_WARNINGS: [&str; 3] = ["--", "-D", "warnings"];

pub fn clippy() -> Result<Command> {
    let mut cargo = apart(cargo())?;
    cargo.args(["clippy", "--workspace", "--all-targets", "--features=rhi-bench/peers"]).args(DENY_WARNINGS);
    Ok(cargo)
}

pub fn windows_clippy() -> Result<Command> {
    let mut cargo = apart(Platform::windows()?.cargo("clippy")?)?;
    cargo.args(["--workspace", "--all-targets", "--no-default-features"]);
    cargo.args(packages_that_need_wgpu(&Metadata::read()?).iter().map(|name| format!("--exclude={name}")));
    cargo.args(DENY_WARNINGS);
    Ok(cargo)
}

pub fn docs() -> Result<Command> {
    let mut cargo = apart(cargo())?;
    cargo.args(["doc", "--workspace", "--no-deps", "--lib", TEST_FEATURES]).env("RUSTDOCFLAGS", "-D warnings");
    Ok(cargo)
}

pub fn instructions() -> Result<Command> {
    packages::require("valgrind", "to count a draw's instructions")?;
    let mut cargo = cargo();
    cargo.args(["run", "--profile=counted", "--package=rhi-bench", "instructions"]);
    Ok(cargo)
}

/// Cargo locks the folder that it works in, so a lint in the usual one would hold up the builds.
fn apart(mut cargo: Command) -> Result<Command> {
    cargo.env("CARGO_TARGET_DIR", Metadata::read()?.target_directory.join("lints"));
    Ok(cargo)
}

/// The packages that cannot be built without wgpu, which is too slow to check for a second target.
fn packages_that_need_wgpu(metadata: &Metadata) -> Vec<&str> {
    let mut found = vec!["wgpu"];
    while let Some(package) = metadata.packages.iter().find(|package| {
        let mut required = package.dependencies.iter().filter(|on| !on.optional && on.target.is_none());
        !found.contains(&&*package.name) && required.any(|on| found.contains(&&*on.name))
    }) {
        found.push(&package.name);
    }
    found.split_off(1)
}
