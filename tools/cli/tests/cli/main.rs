//! The `rhi` command, run as users run it.
#![cfg(target_os = "linux")]

mod c_backend;
mod capture;
mod conform;
mod doctor;
mod info;
mod new_plugin;
mod scene;
mod shader;

use serde_json::Value;
use std::{path::Path, process::Command};

fn rhi() -> Command {
    Command::new(env!("CARGO_BIN_EXE_rhi"))
}

/// The standard output of a command that succeeds.
#[track_caller]
fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The standard error of a command that fails without a crash.
#[track_caller]
fn complaint_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{command:?}: {}", output.status);
    String::from_utf8(output.stderr).unwrap()
}

/// The names of the cases that pass, in a run of the whole kit with no failure.
#[track_caller]
fn conforming_cases(plugins: &Path, backend: &str) -> Vec<String> {
    let report = output_of(rhi().args(["conform", "--json", "--backend", backend, "--plugins"]).arg(plugins));
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["failed"], 0);
    let passed = report["cases"].as_array().unwrap().iter().filter(|case| case["status"] == "passed");
    passed.map(|case| case["name"].as_str().unwrap().into()).collect()
}

fn buffer_cases() -> Vec<String> {
    let names = output_of(rhi().args(["conform", "--list"]));
    let names: Vec<_> = names.lines().filter(|name| name.starts_with("buffers/")).map(Into::into).collect();
    assert!(names.len() > 10);
    names
}
