//! `cargo xtask check-macos` and `check-phones`: code that compiles for systems that cannot be linked for or run here.

use anyhow::Result;

use crate::process::Run;
use crate::standard_library::StandardLibrary;

pub fn macos() -> Result<()> {
    check("aarch64-apple-darwin", &["rhi-samples", "rhi-cli", "rhi-plugin-wgpu"])
}

pub fn phones() -> Result<()> {
    check("aarch64-linux-android", &["rhi-root", "rhi-plugin-vulkan", "rhi-plugin-gl"])?;
    check("aarch64-apple-ios", &["rhi-root", "rhi-backend-wgpu"])
}

fn check(target: &'static str, packages: &[&str]) -> Result<()> {
    let mut cargo = StandardLibrary::prepare(target)?.cargo("check")?;
    if !cfg!(target_os = "macos") {
        // There is no compiler for glslang's C++, and nothing needs its result.
        cargo.envs(["CXX", "AR"].map(|tool| (format!("{tool}_{}", target.replace('-', "_")), "true")));
    }
    cargo.args(packages.iter().map(|package| format!("--package={package}"))).run()
}
