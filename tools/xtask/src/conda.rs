//! Packages from conda-forge.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::Run;

/// The program that fetches them.
pub const CLIENT: &str = "micromamba";

/// Unpacks `packages`, without their dependencies, somewhere in `scratch`, and returns where.
pub fn unpack(packages: &[impl AsRef<OsStr>], platform: &str, scratch: &Path) -> Result<PathBuf> {
    create(packages, &["--no-deps", "--platform", platform], scratch)
}

/// As [`unpack`], for this machine and with their dependencies.
pub fn install(packages: &[impl AsRef<OsStr>], scratch: &Path) -> Result<PathBuf> {
    create(packages, &[], scratch)
}

fn create(packages: &[impl AsRef<OsStr>], options: &[&str], scratch: &Path) -> Result<PathBuf> {
    let prefix = scratch.join("package");
    Command::new(CLIENT)
        .args(["create", "--yes", "--quiet", "--channel", "conda-forge"])
        .args(options)
        .arg("--root-prefix")
        .arg(scratch.join("mamba"))
        .arg("--prefix")
        .arg(&prefix)
        .args(packages)
        .run()?;
    Ok(prefix)
}
