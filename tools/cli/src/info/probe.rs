//! Listing a backend's adapters from a child process.

use super::report::Adapter;
use crate::child;
use anyhow::{Error, Result, anyhow};
use std::path::Path;

/// The child's side.
pub fn answer(root: &rhi::Root, backend: &str) -> Result<()> {
    let adapters = root.adapters(backend).map_err(|error| error.to_string());
    child::answer(&adapters.map(|adapters| adapters.iter().map(Adapter::new).collect::<Vec<_>>()))
}

/// The parent's side.
pub fn ask(backend: &str, plugins: Option<&Path>) -> Result<Vec<Adapter>> {
    let answer = child::ask(child::command("info", plugins)?.arg(format!("--probe={backend}")), "starting");
    answer.map_err(|error| anyhow!("the {backend} backend {error:#}"))?.map_err(Error::msg)
}
