//! The CPU time of a frame of Bevy, over the benchmark's Vulkan driver that draws nothing.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::programs::{Programs, REFERENCE};
use crate::drivers::Driver;
use crate::process::Run;
use crate::workspace::cargo;

/// The driver beneath, the cubes, and the paired runs. Only on the later driver are Bevy's materials bindless. The largest
/// frame is nearly all Bevy's own work, so it takes more runs to tell the two apart.
const SCENES: [(Driver, &str, usize); 3] =
    [(Driver::Mesa26, "500", 5), (Driver::Mesa26, "5000", 41), (Driver::Mesa, "250", 5)];
/// As in the benchmark.
const STEADY_MALLOC: &str = "glibc.malloc.trim_threshold=4000000000:glibc.malloc.mmap_max=0:glibc.malloc.mxfast=0";

pub fn measure(programs: &Programs, target: &Path) -> Result<()> {
    cargo().args(["build", "--release", "--package=rhi-null-vulkan-driver"]).run()?;
    let driver = json!({ "library_path": target.join("release/libnull_vulkan_driver.so"), "api_version": "1.3.0" });
    let manifest = target.join(super::FOLDER).join("null-driver.json");
    fs::write(&manifest, json!({ "file_format_version": "1.0.0", "ICD": driver }).to_string())?;

    println!("\n| Driver | Meshes and materials | On rhi, ms | On wgpu, ms | wgpu ÷ rhi | Pairs that rhi won |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for (beneath, count, rounds) in SCENES {
        let time = |subject| -> Result<f64> {
            let mut scene = programs.scene(subject)?;
            scene.envs(beneath.install()?);
            scene.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, &manifest)));
            scene.envs([
                ("GLIBC_TUNABLES", STEADY_MALLOC),
                ("RUST_LOG", "error"),
                ("WGPU_VALIDATION_INDIRECT_CALL", "0"),
            ]);
            Ok(scene.args(["--crowd", count]).read()?.parse()?)
        };
        let pairs = (0..rounds).map(|_| Ok([time("vulkan")?, time(REFERENCE)?])).collect::<Result<Vec<_>>>()?;
        let median = |figure: fn(&[f64; 2]) -> f64| {
            let mut figures: Vec<_> = pairs.iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            figures[rounds / 2]
        };
        let (ours, theirs, ratio) = (median(|it| it[0]), median(|it| it[1]), median(|it| it[1] / it[0]));
        let won = pairs.iter().filter(|[ours, theirs]| ours < theirs).count();
        println!("| {} | {count} | {ours:.1} | {theirs:.1} | {ratio:.2} | {won} of {rounds} |", beneath.name());
    }
    Ok(())
}
