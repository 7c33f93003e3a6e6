//! A web page loads no library.

use super::refuse;
use crate::Result;
use rhi_abi::{InterfaceId, Plugin};
use std::path::{Path, PathBuf};

const REASON: &str = "a page has only the plugins that are linked into it";

pub(super) fn program() -> Result<Option<PathBuf>> {
    Ok(None)
}

pub(super) fn on_demand(_: &Path) -> Result<Vec<InterfaceId>> {
    Err(refuse(REASON))
}

pub(super) unsafe fn load(_: &Path, _: bool) -> Result<Plugin> {
    Err(refuse(REASON))
}
