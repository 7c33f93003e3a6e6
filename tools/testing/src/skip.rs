//! Saying that a test did not run.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, thread};

use crate::on_path;

/// When this variable is set, [`skip`] fails the test. `cargo xtask test` sets it in CI.
pub const FORBID_SKIPS: &str = "RHI_TEST_FORBID_SKIPS";

/// Says that the calling test cannot run because a driver or tool is absent. The caller then returns.
///
/// # Panics
/// When [`FORBID_SKIPS`] is set, since every driver and tool should then be there.
#[track_caller]
pub fn skip(reason: impl Display) {
    assert!(env::var_os(FORBID_SKIPS).is_none(), "this test may not skip while {FORBID_SKIPS} is set: {reason}");
    announce(reason);
}

/// Whether all of `programs` are on `PATH`. If not, this has called [`skip`].
#[track_caller]
pub fn have_tools(programs: &[&str]) -> bool {
    let missing: Vec<_> = programs.iter().copied().filter(|program| !on_path(program)).collect();
    if !missing.is_empty() {
        skip(format_args!("not on PATH: {}", missing.join(", ")));
    }
    missing.is_empty()
}

/// The optional folder of public models and textures that `RHI_TEST_ASSETS` names.
pub fn assets() -> Option<PathBuf> {
    env::var_os("RHI_TEST_ASSETS").map(PathBuf::from).filter(|folder| folder.is_dir())
}

/// A file or folder in [`assets`]. If it is absent, this has called [`skip_without_assets`].
pub fn asset(relative_path: &str) -> Option<PathBuf> {
    let path = assets().map(|folder| folder.join(relative_path)).filter(|path| path.exists());
    if path.is_none() {
        skip_without_assets(relative_path);
    }
    path
}

/// Says that the calling test cannot run without a public asset. It never fails, as the assets are optional.
pub fn skip_without_assets(needed: impl Display) {
    announce(format_args!("{needed} is not in the optional folder of public assets (RHI_TEST_ASSETS)"));
}

fn announce(reason: impl Display) {
    let line = format!("SKIPPED {}: {reason}\n", thread::current().name().unwrap_or("a test"));
    // Unlike `eprintln!`, this gets past the test harness's capture.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Whether the Slang compiler is there, as `cargo xtask test` sees to. If not, this has called [`skip`].
#[track_caller]
pub fn have_slang() -> bool {
    std::env::var_os("RHI_SLANG_DIR").is_some() || have_tools(&["slangc"])
}
