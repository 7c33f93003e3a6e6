//! The host under memcheck, with the null and C plugins.

use crate::support::assert_says;
use rhi_testing::{MEMCHECK, Mock, c_backend, have_tools, plugin_folder};
use std::{path::Path, process::Command};

/// What valgrind or the workout complains of.
fn memcheck(plugins: &Path, backend: &str) -> Result<(), String> {
    let output = Command::new("valgrind")
        .args(MEMCHECK)
        .arg(env!("CARGO_BIN_EXE_workout"))
        .args([plugins, backend.as_ref()])
        .output()
        .unwrap();
    let complaints = format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    if output.status.success() { Ok(()) } else { Err(complaints) }
}

#[test]
fn there_is_no_bad_access_and_no_leak() {
    if have_tools(&["valgrind"]) {
        let folder = plugin_folder(&["null"]);
        c_backend(folder.path());
        memcheck(folder.path(), "c").unwrap_or_else(|complaints| panic!("{complaints}"));
    }
}

#[test]
fn planted_ones_are_caught() {
    if have_tools(&["valgrind"]) {
        let folder = plugin_folder(&["null"]);
        Mock::new("sloppy").define("ON_OPEN", "((volatile char *)malloc(8))[8] = 1; FAIL(\"done\")").build(&folder);
        assert_says(memcheck(folder.path(), "sloppy").unwrap_err(), &["status: 9", "Invalid write", "definitely lost"]);
    }
}
