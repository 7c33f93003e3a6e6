//! The kit can fail: it catches each planted fault, and outlives a backend that crashes or hangs.

use super::{cases_with, conform, has_driver, report_of};
use rhi_testing::broken_plugin_folder;
use serde_json::Value;

/// Each backend with wrong results, and a case that must catch it.
const CATCHES: [(&str, &str); 15] = [
    ("flipped-y", "coordinates/clip-space"),
    ("ignored-base-instance", "draws/direct/plain/first-instance"),
    ("ignored-base-vertex", "draws/direct/16-bit/base-vertex"),
    ("dropped-scissor", "coordinates/scissor"),
    ("dropped-blend-constant", "blend/factor/Constant"),
    ("dropped-stencil-reference", "stencil/Equal"),
    ("ignored-dynamic-offsets", "bindings/dynamic-offsets"),
    ("one-workgroup", "compute/most-workgroups"),
    ("ignored-copy-origin", "copies/array-to-cube-array"),
    ("wrong-srgb", "formats/half-grey"),
    ("reversed-winding", "coordinates/front-Clockwise-cull-Back"),
    ("no-depth-write", "depth/test/Always"),
    ("no-depth-bias", "depth/bias/slope"),
    ("no-filtering", "samplers/filter/mag-Linear-min-Linear"),
    ("no-wrapping", "samplers/wrap/Repeat-Mirror-Clamp"),
];

/// Only the second sets a scissor.
const AROUND_A_SCISSOR: [&str; 3] = ["coordinates/position", "coordinates/scissor", "coordinates/top-left-fill-rule"];

fn run(backend: &str, arguments: &[&str]) -> Option<Value> {
    let plugins = broken_plugin_folder(&[]);
    has_driver(plugins.path(), "faithful").then(|| report_of(conform(plugins.path(), backend).args(arguments)))
}

#[test]
fn each_wrong_result_is_caught_by_a_case_that_passes_without_the_fault() {
    assert_eq!(CATCHES.map(|(backend, _)| backend), rhi_broken_backends::WRONG);
    let Some(faithful) = run("faithful", &CATCHES.map(|(_, case)| case)) else { return };
    assert_eq!(faithful["passed"], CATCHES.len(), "{faithful:#}");

    let plugins = broken_plugin_folder(&[]);
    for (backend, case) in CATCHES {
        let report = report_of(conform(plugins.path(), backend).arg(case));
        let [(_, message)] = cases_with(&report, "failed")[..] else { panic!("{backend} is not caught by {case}") };
        assert!(message.contains("are wrong") && !message.contains("debug layer"), "{backend}: {message}");
    }
}

#[test]
fn a_report_of_the_debug_layer_fails_a_case_whose_results_are_right() {
    if rhi_testing::have_vulkan_validation()
        && let Some(report) = run("no-barriers", &["copies/1d-to-1d"])
    {
        assert!(cases_with(&report, "failed")[0].1.contains("debug layer report"), "{report:#}");
    }
}

#[test]
fn the_layer_sees_a_missing_barrier_between_shaders() {
    if rhi_testing::have_vulkan_validation()
        && let Some(report) = run("no-barriers", &["compute/"])
    {
        let is_hazard =
            |(_, message): &(&str, &str)| message.contains("SYNC-HAZARD") && message.contains("vkCmdDispatch");
        assert!(cases_with(&report, "failed").iter().any(is_hazard), "{report:#}");
    }
}

#[test]
fn a_crash_a_hang_or_a_panic_fails_one_case_and_the_run_goes_on() {
    for (backend, timeout, sign) in
        [("crashing", "60", "crashed"), ("hanging", "10", "hung"), ("panicking", "60", "a planted <fault>")]
    {
        let Some(report) = run(backend, &[&AROUND_A_SCISSOR[..], &["--timeout", timeout]].concat()) else { return };
        let [(name, message)] = cases_with(&report, "failed")[..] else { panic!("{backend}: {report:#}") };
        assert!(name == AROUND_A_SCISSOR[1] && message.contains(sign), "{backend}: {name}: {message}");
        assert_eq!(report["passed"], 2, "{backend}");
    }
}

#[test]
fn what_a_driver_prints_does_not_spoil_the_json() {
    run("printing", &AROUND_A_SCISSOR).inspect(|report| assert_eq!(report["passed"], 3));
}
