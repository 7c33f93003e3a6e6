//! Backends that share a process close in any order.

use crate::{support::assert_exits_after_each_switch, windows_samples};

const BACKENDS: [&str; 3] = ["dx12", "vulkan", "gl"];

fn from(backend: &str) {
    if windows_samples(backend).is_some() {
        assert_exits_after_each_switch(backend, &BACKENDS, || windows_samples(backend).unwrap());
    }
}

#[test]
fn after_a_switch_from_direct3d() {
    from("dx12");
}

#[test]
fn after_a_switch_from_vulkan() {
    from("vulkan");
}

#[test]
fn after_a_switch_from_gl() {
    from("gl");
}
