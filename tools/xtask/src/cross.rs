//! Building for Windows on Linux.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::cache::Entry;
use crate::process::Run;
use crate::workspace::Metadata;
use crate::{conda, packages, workspace};

pub const TARGET: &str = "x86_64-pc-windows-gnu";
const POSIX_CXX: &str = "x86_64-w64-mingw32-g++-posix";

/// A linker and a standard library for Windows.
pub struct Toolchain {
    /// Set when the standard library is our own build rather than rustup's.
    sysroot: Option<PathBuf>,
}

impl Toolchain {
    /// Installs whatever is missing.
    pub fn prepare() -> Result<Self> {
        packages::install(packages::CROSS);
        packages::require("x86_64-w64-mingw32-gcc", "to link Windows programs (MinGW-w64)")?;
        if has_official_std(TARGET)? {
            return Ok(Self { sysroot: None });
        }
        let version = Command::new("rustc").arg("--version").read()?;
        let version = version.split(' ').nth(1).context("rustc names no version")?;
        let built = Entry::new(&format!("windows-std-{version}"))?;
        if !built.is_installed() && add_official_std(TARGET)? {
            return Ok(Self { sysroot: None });
        }
        built.install("Building Rust's standard library for Windows", |sysroot| build_std(version, sysroot))?;
        Ok(Self { sysroot: Some(built.folder) })
    }

    /// `cargo SUBCOMMAND` for Windows. Programs and tests that it runs go through `xtask wine`.
    pub fn cargo(&self, subcommand: impl AsRef<OsStr>) -> Result<Command> {
        let mut cargo = workspace::cargo();
        cargo.arg(subcommand).args(["--target", TARGET]);
        // The compiler for the other threading model may be installed too, and be the default.
        if rhi_testing::on_path(POSIX_CXX) {
            cargo.env(format!("CXX_{TARGET}"), POSIX_CXX);
        }
        let mut configure = |key: &str, words: serde_json::Value| {
            // A JSON list of strings is also TOML, and unlike an environment variable it keeps spaces in paths.
            cargo.arg("--config").arg(format!("target.{TARGET}.{key}={words}"));
        };
        configure("runner", serde_json::to_value((env::current_exe()?, "wine"))?);
        if let Some(sysroot) = &self.sysroot {
            for key in ["rustflags", "rustdocflags"] {
                configure(key, serde_json::to_value(("--sysroot", sysroot))?);
            }
        }
        // MinGW's dlltool, which rustc calls, fails on a path with a space. Finished programs still go to `target`.
        if Metadata::read()?.target_directory.to_string_lossy().contains(' ') {
            let folder = workspace::cache_folder()?.join("windows-build/{workspace-path-hash}");
            cargo.env("CARGO_BUILD_BUILD_DIR", folder);
        }
        Ok(cargo)
    }
}

pub fn has_official_std(target: &str) -> Result<bool> {
    let folder = Command::new("rustc").args(["--print", "target-libdir", "--target", target]).read()?;
    Ok(Path::new(&folder).is_dir())
}

pub fn add_official_std(target: &str) -> Result<bool> {
    eprintln!("==> Adding the {target} target with rustup");
    match Command::new("rustup").args(["target", "add", target]).stdout(Stdio::null()).run() {
        Ok(()) => has_official_std(target),
        Err(error) => {
            eprintln!("    {error:#}");
            Ok(false)
        }
    }
}

/// Has cargo build the standard library for an empty crate, and keeps the result as a sysroot.
fn build_std(version: &str, sysroot: &Path) -> Result<()> {
    packages::require(conda::CLIENT, "to fetch Rust's sources, as rustup cannot add the Windows target")?;
    // Not in the cache, whose path may have a space, which dlltool cannot handle.
    let scratch = tempfile::tempdir()?;
    let scratch = scratch.path();
    let sources = conda::unpack(&[format!("rust-src={version}")], "linux-64", scratch)?;
    let sources = sources.join("lib/rustlib/src/rust/library");

    let manifest = scratch.join("Cargo.toml");
    fs::write(scratch.join("empty.rs"), "")?;
    fs::write(&manifest, "package = { name = 'empty', edition = '2024' }\nlib.path = 'empty.rs'\n[workspace]\n")?;
    workspace::cargo()
        .args(["build", "--release", "--target", TARGET, "-Zbuild-std=std,panic_unwind,panic_abort,test"])
        .arg("--manifest-path")
        .arg(&manifest)
        .arg("--target-dir")
        .arg(scratch.join("target"))
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", &sources)
        .env("RUSTFLAGS", "-Zforce-unstable-if-unmarked")
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1")
        .run()?;

    let libraries = sysroot.join("lib/rustlib").join(TARGET).join("lib");
    fs::create_dir_all(&libraries)?;
    for file in fs::read_dir(scratch.join("target").join(TARGET).join("release/deps"))? {
        let file = file?;
        let name = file.file_name().to_string_lossy().into_owned();
        if (name.ends_with(".rlib") || name.ends_with(".rmeta")) && !name.starts_with("libempty") {
            fs::copy(file.path(), libraries.join(name))?;
        }
    }
    // The linker wraps every program in these two, which cargo does not build.
    for object in ["rsbegin", "rsend"] {
        Command::new("rustc")
            .args(["--target", TARGET, "--emit=obj", "-O", "-o"])
            .arg(libraries.join(format!("{object}.o")))
            .arg(sources.join(format!("rtstartup/{object}.rs")))
            .env("RUSTC_BOOTSTRAP", "1")
            .run()?;
    }
    Ok(())
}
