//! Giving a test a process to itself, so that other tests do not count in what it measures or limits.
#![cfg(target_os = "linux")]

use std::{env, fs, process::Command, thread};

const ALONE: &str = "RHI_TEST_ALONE";

/// Whether this is the test's own process. If not, the test has now passed in one.
pub fn is_alone() -> bool {
    is_alone_with(|_| ())
}

/// As [`is_alone`], in a process that `prepare` has set up.
pub fn is_alone_with(prepare: impl FnOnce(&mut Command)) -> bool {
    if env::var_os(ALONE).is_some() {
        return true;
    }
    let mut command = Command::new(env::current_exe().unwrap());
    // A test's thread has its name.
    prepare(command.args(["--exact", thread::current().name().unwrap(), "--nocapture"]).env(ALONE, "1"));
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
    print!("{printed}");
    false
}

/// One of the process's sizes in bytes, such as `VmRSS`.
pub fn size(name: &str) -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let value = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.strip_suffix(" kB"));
    value.unwrap().trim().parse::<u64>().unwrap() << 10
}
