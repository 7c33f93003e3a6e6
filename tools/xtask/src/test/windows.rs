//! The tests of the Windows target that run on Linux.

use std::process::Command;

use anyhow::Result;

use crate::platform::{PROGRAMS, Platform, TESTED_UNDER_WINE};
use crate::wine::Wine;

/// The command that runs, under Wine, the Direct3D 12 backend's tests and the host's tests of real devices.
pub fn test_command() -> Result<Command> {
    Wine::prepare()?;
    let mut cargo = Platform::windows()?.cargo("test")?;
    // The programs have no such targets. With them, cargo chooses the same features as it did for their build.
    let packages = PROGRAMS.map(|(package, _)| package).into_iter().chain(TESTED_UNDER_WINE);
    cargo.args(packages.map(|package| format!("--package={package}")));
    cargo.args(["--no-default-features", "--no-fail-fast", "--lib", "--test=devices"]);
    // A program of the manual opens a linked backend.
    cargo.arg("--features=rhi-bundle/null");
    // Under Wine, threads that open and close their windows at once can deadlock in Xlib.
    cargo.args(["--", "--test-threads=1"]);
    Ok(cargo)
}
