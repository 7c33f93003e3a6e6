//! The clean build time and stripped size of the least game: a triangle on Vulkan, with no window.

#[cfg(feature = "peers")]
#[expect(dead_code, reason = "it is a program of its own, and is here to be linted")]
mod on_rhi;
#[cfg(feature = "peers")]
#[expect(dead_code, reason = "it is a program of its own, and is here to be linted")]
mod on_wgpu;

use super::heading;
use anyhow::{Result, ensure};
use std::{env, fs, path::Path, process::Command, time::Instant};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Cargo would build rhi incrementally because it is a path here, and never does so for a published crate.
const MANIFEST: &str = "package = { name = 'game', edition = '2024' }
profile.dev.package.'*'.incremental = false
profile.release.strip = true
[dependencies]
";

pub fn measure() -> Result<()> {
    let path = |folder| format!("{{ path = {:?}", Path::new(CHECKOUT).join(folder));
    let rhi = format!("rhi-root = {} }}\nrhi-backend-vulkan = {} }}", path("rhi"), path("backend-vulkan"));
    let wgpu = r#"wgpu = { version = "31", default-features = false, features = ["std", "wgsl", "vulkan"] }
        pollster = "1""#;
    heading(&["Library", "Debug build, s", "Release build, s", "Stripped release, MB"]);
    for (name, dependencies, code) in
        [("rhi", &*rhi, include_str!("on_rhi.rs")), ("wgpu", wgpu, include_str!("on_wgpu.rs"))]
    {
        let game = tempfile::tempdir()?;
        let game = game.path();
        fs::write(game.join("Cargo.toml"), format!("{MANIFEST}{dependencies}"))?;
        fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), game.join("Cargo.lock"))?;
        fs::create_dir(game.join("src"))?;
        fs::write(game.join("src/main.rs"), code)?;
        fs::write(game.join("src/triangle.wgsl"), include_str!("triangle.wgsl"))?;
        let cargo = |args: &[&str]| -> Result<_> {
            let (mut cargo, start) = (Command::new("cargo"), Instant::now());
            cargo.args(args).arg("--quiet").current_dir(game).env("CARGO_TARGET_DIR", game.join("target"));
            ensure!(cargo.status()?.success(), "{cargo:?} failed");
            Ok(start.elapsed().as_secs())
        };
        cargo(&["fetch"])?;
        let (debug, release) = (cargo(&["build"])?, cargo(&["build", "--release"])?);
        cargo(&["run", "--release"])?;
        let size = game.join(format!("target/release/game{}", env::consts::EXE_SUFFIX)).metadata()?.len();
        println!("| {name} | {debug} | {release} | {:.1} |", size as f64 / 1e6);
    }
    Ok(())
}
