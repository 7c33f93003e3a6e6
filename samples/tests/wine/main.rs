//! Runs the Windows programs under Wine. Direct3D 12 always has its state checker on, which fails a run that it faults.

#![cfg(all(target_os = "linux", feature = "vulkan"))]

#[path = "../samples/expected.rs"]
#[allow(dead_code, reason = "shared with the other tests")]
mod expected;
#[path = "../samples/support.rs"]
#[allow(dead_code, reason = "shared with the other tests")]
mod support;

mod exits;
mod pictures;
mod plugins;
mod windows;

use rhi_testing::under_wine;
use serde_json::Value;
use support::windows_samples;

#[test]
fn direct3d_passes_the_conformance_kit() {
    let Some(mut rhi) = under_wine("rhi") else { return };
    let output = rhi.args(["conform", "--backend", "dx12", "--json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["adapter"]["api"].as_str().unwrap().starts_with("Direct3D 12"), "{}", report["adapter"]);
    assert_eq!(report["failed"], 0);
    assert!(report["passed"].as_u64().unwrap() > 0);
    // A feature that the backend stopped reporting would otherwise turn its failures into skips.
    let absent = ["SUBGROUPS", "INT64_ATOMICS", "FLOAT_ATOMICS", "STORAGE_DERIVATIVES"];
    for case in report["cases"].as_array().unwrap().iter().filter(|case| case["status"] == "skipped") {
        let [name, message] = ["name", "message"].map(|key| case[key].as_str().unwrap());
        let is_emulated_here = ["rays/native/", "meshes/native/"].iter().any(|group| name.starts_with(group));
        assert!(is_emulated_here || absent.iter().any(|feature| message.contains(feature)), "{case:#}");
    }
}

#[test]
fn every_windows_backend_lists_its_adapters() {
    let Some(mut rhi) = under_wine("rhi") else { return };
    let output = rhi.args(["info", "--json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    for name in ["dx12", "vulkan", "gl"] {
        let backend = report["backends"].as_array().unwrap().iter().find(|backend| backend["name"] == name).unwrap();
        assert!(backend["adapters"].as_array().is_some_and(|adapters| !adapters.is_empty()), "{backend:#}");
    }
}
