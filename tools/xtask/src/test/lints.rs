//! The checks that do not depend on time, and so can run on whatever the builds and tests leave of the machine.

use std::process::Command;

use anyhow::Result;

use crate::platform::{Platform, TEST_FEATURES};
use crate::process::Run;
use crate::workspace::{Metadata, cargo};
use crate::{cross, packages};

const DENY_WARNINGS: [&str; 3] = ["--", "-D", "warnings"];
/// They or their tests need wgpu's own backends, which are too slow to check for a second target.
const WITH_WGPU_BACKENDS: [&str; 3] = ["rhi-backend-wgpu", "rhi-plugin-wgpu", "rhi-wgpu-bridge"];

pub fn clippy() -> Result<Command> {
    let mut cargo = apart(Platform::Host.cargo("clippy")?, "host")?;
    cargo.args(["--workspace", "--all-targets", "--features=rhi-bench/peers"]).args(DENY_WARNINGS);
    Ok(cargo)
}

pub fn windows_clippy() -> Result<Command> {
    let mut cargo = apart(Platform::windows()?.cargo("clippy")?, "windows")?;
    cargo.args(["--workspace", "--all-targets", "--no-default-features"]);
    cargo.args(WITH_WGPU_BACKENDS.map(|name| format!("--exclude={name}")));
    cargo.args(DENY_WARNINGS);
    Ok(cargo)
}

pub fn web_clippy() -> Result<Command> {
    let mut cargo = apart(crate::web::clippy()?, "web")?;
    cargo.args(DENY_WARNINGS);
    Ok(cargo)
}

pub fn docs() -> Result<Command> {
    let mut cargo = apart(Platform::Host.cargo("doc")?, "host")?;
    cargo.args(["--workspace", "--no-deps", "--lib", TEST_FEATURES]).env("RUSTDOCFLAGS", "-D warnings");
    Ok(cargo)
}

pub fn instructions() -> Result<Command> {
    packages::require("valgrind", "to count a draw's instructions")?;
    let mut cargo = cargo();
    cargo.args(["run", "--profile=counted", "--package=rhi-bench", "instructions"]);
    Ok(cargo)
}

/// Cargo locks the folder that it works in, so a lint in the usual one would hold up the builds.
fn apart(mut cargo: Command, folder: &str) -> Result<Command> {
    cargo.env("CARGO_TARGET_DIR", Metadata::read()?.target_directory.join("lints").join(folder));
    // This takes the place of the build script that compiles glslang, which no lint links.
    for target in [&Command::new("rustc").args(["--print", "host-tuple"]).read()?, cross::TARGET] {
        cargo.arg("--config").arg(format!("target.{target}.glslang.rustc-link-lib=[]"));
    }
    Ok(cargo)
}
