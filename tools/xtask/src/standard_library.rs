//! Rust's standard library for another target: rustup's, or else one built from source.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::cache::Entry;
use crate::process::Run;
use crate::{conda, packages, workspace};

pub struct StandardLibrary {
    target: &'static str,
    /// Set when it is our own build rather than rustup's.
    sysroot: Option<PathBuf>,
}

impl StandardLibrary {
    pub fn prepare(target: &'static str) -> Result<Self> {
        if has_official_std(target)? {
            return Ok(Self { target, sysroot: None });
        }
        let version = Command::new("rustc").arg("--version").read()?;
        let version = version.split(' ').nth(1).context("rustc names no version")?;
        let built = Entry::new(&format!("std-{target}-{version}"))?;
        if !built.is_installed() && add_official_std(target)? {
            return Ok(Self { target, sysroot: None });
        }
        built
            .install(&format!("Building Rust's standard library for {target}"), |to| build_std(target, version, to))?;
        Ok(Self { target, sysroot: Some(built.folder) })
    }

    /// `cargo SUBCOMMAND` for the target.
    pub fn cargo(&self, subcommand: impl AsRef<OsStr>) -> Result<Command> {
        let mut cargo = workspace::cargo();
        cargo.arg(subcommand).args(["--target", self.target]);
        if let Some(sysroot) = &self.sysroot {
            for key in ["rustflags", "rustdocflags"] {
                self.configure(&mut cargo, key, serde_json::to_value(("--sysroot", sysroot))?);
            }
        }
        Ok(cargo)
    }

    pub fn configure(&self, cargo: &mut Command, key: &str, words: serde_json::Value) {
        // A JSON list of strings is also TOML, and unlike an environment variable it keeps spaces in paths.
        cargo.arg("--config").arg(format!("target.{}.{key}={words}", self.target));
    }
}

fn has_official_std(target: &str) -> Result<bool> {
    let folder = Command::new("rustc").args(["--print", "target-libdir", "--target", target]).read()?;
    Ok(Path::new(&folder).is_dir())
}

fn add_official_std(target: &str) -> Result<bool> {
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
fn build_std(target: &str, version: &str, sysroot: &Path) -> Result<()> {
    packages::require(conda::CLIENT, "to fetch Rust's sources, as rustup cannot add the target")?;
    // Not in the cache, whose path may have a space, which dlltool cannot handle.
    let scratch = tempfile::tempdir()?;
    let scratch = scratch.path();
    let sources = conda::unpack(&[format!("rust-src={version}")], "linux-64", scratch)?;
    let sources = sources.join("lib/rustlib/src/rust/library");

    let manifest = scratch.join("Cargo.toml");
    fs::write(scratch.join("empty.rs"), "")?;
    fs::write(&manifest, "package = { name = 'empty', edition = '2024' }\nlib.path = 'empty.rs'\n[workspace]\n")?;
    let is_windows = target.contains("windows");
    let crates = if is_windows { "std,panic_unwind,panic_abort,test" } else { "std,panic_unwind,panic_abort" };
    workspace::cargo()
        .args(["build", "--release", "--target", target, &format!("-Zbuild-std={crates}")])
        .arg("--manifest-path")
        .arg(&manifest)
        .arg("--target-dir")
        .arg(scratch.join("target"))
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", &sources)
        // With bitcode, a program can be optimised together with it.
        .env("RUSTFLAGS", "-Zforce-unstable-if-unmarked -Cembed-bitcode=yes")
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", if target.starts_with("wasm") { "s" } else { "1" })
        .run()?;

    let libraries = sysroot.join("lib/rustlib").join(target).join("lib");
    fs::create_dir_all(&libraries)?;
    for file in fs::read_dir(scratch.join("target").join(target).join("release/deps"))? {
        let file = file?;
        let name = file.file_name().to_string_lossy().into_owned();
        if (name.ends_with(".rlib") || name.ends_with(".rmeta")) && !name.starts_with("libempty") {
            fs::copy(file.path(), libraries.join(name))?;
        }
    }
    // MinGW's linker wraps every program in these two, which cargo does not build.
    for object in ["rsbegin", "rsend"].into_iter().filter(|_| is_windows) {
        Command::new("rustc")
            .args(["--target", target, "--emit=obj", "-O", "-o"])
            .arg(libraries.join(format!("{object}.o")))
            .arg(sources.join(format!("rtstartup/{object}.rs")))
            .env("RUSTC_BOOTSTRAP", "1")
            .run()?;
    }
    Ok(())
}
