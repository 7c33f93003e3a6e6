//! The real drivers, behind a preloaded library that counts their calls and makes them lack things.
#![cfg(target_os = "linux")]

#[cfg(feature = "wgpu")]
mod command_buffers;
mod display;
mod no_memory;
mod no_robustness;
mod presenting;
mod slow_compiler;

use std::{ffi::CStr, process::Command, sync::atomic::AtomicI32};

/// Whether this is the test's own process, with the spy in it. If not, the test has now passed in one.
fn is_spied_on() -> bool {
    let folder = tempfile::tempdir().unwrap();
    crate::alone::is_alone_with(|test| {
        let (library, source) =
            (folder.path().join("spy.so"), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/devices/spy/spy.c"));
        let flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-O2", "-shared", "-fPIC", "-o"];
        assert!(Command::new("gcc").args(flags).arg(&library).arg(source).status().unwrap().success());
        test.env("LD_PRELOAD", library);
    })
}

/// One of the variables at the top of `spy.c`.
fn variable(name: &CStr) -> &'static AtomicI32 {
    // SAFETY: each of those is an `atomic_int` in a library that is never unloaded.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()).cast::<AtomicI32>().as_ref() }.expect("the spy is loaded")
}
