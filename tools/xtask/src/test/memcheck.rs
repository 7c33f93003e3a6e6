//! The tests of the host and the ABI that need no driver, under valgrind's memcheck.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::packages;
use crate::process::Run;
use crate::workspace::cargo;

/// Each test program, and parts of the names of the tests to run. They use the null backend and the plugins in C.
const TESTS: [(&str, &[&str]); 4] = [
    ("rhi_abi", &[""]),
    ("rhi", &[""]),
    ("plugins", &["compatibility::", "components::", "languages::", "lifecycle::", "panics::", "reload::"]),
    (
        "devices",
        &[
            "bad_use::",
            "call_log::each_call",
            "capture::a_capture_that_cannot_be_made",
            "damaged_captures::a_file_that_is_cut_short",
            "recovery::a_device_that_could_not_recover",
        ],
    ),
];

pub fn check() -> Result<()> {
    packages::require("valgrind", "to check memory")?;
    let built = cargo().args(["test", "--workspace", "--no-run", "--message-format=json-render-diagnostics"]).read()?;
    for (name, filters) in TESTS {
        let (program, folder) = find(&built, name).with_context(|| format!("there is no test program `{name}`"))?;
        let listed = Command::new(&program).arg("--list").read()?;
        for filter in filters {
            ensure!(listed.lines().any(|test| test.contains(filter)), "`{name}` has no test {filter}");
        }
        let mut valgrind = Command::new("valgrind");
        valgrind.args(rhi_testing::MEMCHECK).arg(program).arg("--quiet").args(filters);
        valgrind.env(rhi_testing::NULL_ONLY, "1").current_dir(folder).run()?;
    }
    Ok(())
}

/// A test program among cargo's messages, and the folder that it runs in.
fn find(messages: &str, name: &str) -> Option<(PathBuf, PathBuf)> {
    let mut messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    // The `rhi` command has the name of the library.
    let built = messages.find(|message| {
        message["profile"]["test"] == true && message["target"]["name"] == name && message["target"]["kind"][0] != "bin"
    })?;
    Some((built["executable"].as_str()?.into(), PathBuf::from(built["manifest_path"].as_str()?).with_file_name("")))
}
