//! Building for Windows on Linux.

use std::env;
use std::ffi::OsStr;
use std::process::Command;

use anyhow::Result;

use crate::standard_library::StandardLibrary;
use crate::workspace::Metadata;
use crate::{packages, workspace};

pub const TARGET: &str = "x86_64-pc-windows-gnu";
const POSIX_CXX: &str = "x86_64-w64-mingw32-g++-posix";

/// A linker and a standard library for Windows.
pub struct Toolchain(StandardLibrary);

impl Toolchain {
    /// Installs whatever is missing.
    pub fn prepare() -> Result<Self> {
        packages::install(packages::CROSS);
        packages::require("x86_64-w64-mingw32-gcc", "to link Windows programs (MinGW-w64)")?;
        StandardLibrary::prepare(TARGET).map(Self)
    }

    /// `cargo SUBCOMMAND` for Windows. Programs and tests that it runs go through `xtask wine`.
    pub fn cargo(&self, subcommand: impl AsRef<OsStr>) -> Result<Command> {
        let mut cargo = self.0.cargo(subcommand)?;
        // The compiler for the other threading model may be installed too, and be the default.
        if rhi_testing::on_path(POSIX_CXX) {
            cargo.env(format!("CXX_{TARGET}"), POSIX_CXX);
        }
        self.0.configure(&mut cargo, "runner", serde_json::to_value((env::current_exe()?, "wine"))?);
        // MinGW's dlltool, which rustc calls, fails on a path with a space. Finished programs still go to `target`.
        if Metadata::read()?.target_directory.to_string_lossy().contains(' ') {
            let folder = workspace::cache_folder()?.join("windows-build/{workspace-path-hash}");
            cargo.env("CARGO_BUILD_BUILD_DIR", folder);
        }
        Ok(cargo)
    }
}
