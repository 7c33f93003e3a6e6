//! The city's budget, and its profile.

use crate::support::{backends, samples, succeed};
use serde_json::Value;
use std::fs;

#[test]
fn it_streams_within_its_budget_and_is_profiled_across_switches() {
    let (backends, folder) = (backends(), tempfile::tempdir().unwrap());
    let Some(first) = backends.first() else { return };
    let mut command = samples(first);
    command.args(["city", "--headless", "--size=96x54", "--budget=2", "--frames=3", "--profile=times.json"]);
    let words = succeed(command.arg("--log-calls=calls").arg("--switch").arg(backends.join(",")).current_dir(&folder));
    assert!(words.contains("6 districts in 2.0 of 2 MiB"), "{words}");
    let calls = fs::read_to_string(folder.path().join("calls")).unwrap();
    assert_eq!(calls.lines().filter(|line| line.contains("create_texture") && line.contains("facade")).count(), 6);

    let trace: Value = serde_json::from_slice(&fs::read(folder.path().join("times.json")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap().iter();
    let on_gpu: Vec<_> = events.filter(|event| event["name"] == "distant" && event["tid"] == 0).collect();
    assert_eq!(on_gpu.iter().map(|event| &event["args"]["frame"]).collect::<Vec<_>>(), [0, 1, 2]);
    // Twelve triangles an object: the culling leaves a few thousand of the 100,000.
    let objects = on_gpu[0]["args"]["primitives"].as_u64().unwrap() / 12;
    assert!((100..10_000).contains(&objects), "{objects}");
}
