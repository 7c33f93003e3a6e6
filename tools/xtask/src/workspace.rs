//! Where things are, and how cargo is called.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::process::Run;

/// Cargo, in the current folder.
pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // These describe xtask itself. Build scripts that watch them would rerun after every plain `cargo build`.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

/// What cargo knows of the workspace.
#[derive(Deserialize)]
pub struct Metadata {
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
}

impl Metadata {
    pub fn read() -> Result<Self> {
        Ok(serde_json::from_str(&cargo().args(["metadata", "--no-deps", "--format-version=1"]).read()?)?)
    }
}

/// The folder for downloads, which outlives `cargo clean` and serves every checkout.
pub fn cache_folder() -> Result<PathBuf> {
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = setting("RHI_CACHE_DIR")
        .or_else(|| Some(setting("XDG_CACHE_HOME")?.join("rhi")))
        .or_else(|| Some(env::home_dir()?.join(".cache/rhi")))
        .context("there is no home folder; set RHI_CACHE_DIR")?;
    Ok(std::path::absolute(folder)?)
}
