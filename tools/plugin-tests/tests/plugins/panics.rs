//! A panic inside a loaded plugin is an error, never a crash.

use crate::support::*;
use panicky::Traps;
use rhi::{BufferDesc, BufferUsage, Component, Contents, Device, ErrorKind, Root, interop::VulkanDevice};
use rhi_testing::Mock;
use std::{env, fs};
use tempfile::TempDir;

/// A copy of the plugin with traps of its own, beside a backend that works.
fn install() -> (TempDir, Root, Component<dyn Traps>) {
    let folder = folder();
    let built = env::current_exe().unwrap().with_file_name("libpanicky.so");
    fs::copy(built, folder.path().join("panicky.so")).unwrap();
    Mock::new("spare").build(&folder);
    let root = root_of(&folder);
    let traps = root.create().unwrap();
    (folder, root, traps)
}

#[test]
fn while_the_plugin_starts_it_is_skipped_with_nothing_registered() {
    let (folder, _root, traps) = install();
    traps.set("start").unwrap();
    let root = root_of(&folder);
    assert_eq!(backends(&root), ["spare"]);
    assert!(root.components::<dyn Traps>().is_empty());
    assert_says(&root.skipped()[0].error, &["panicky.so", "failed to start", "panicked: a bug in start"]);
}

#[test]
fn while_the_driver_starts_the_next_backend_is_taken() {
    let (_folder, root, traps) = install();
    for function in ["driver", "adapters", "format_support", "open"] {
        traps.set(function).unwrap();
        let (device, attempts) = root.open_with_attempts(&rhi::DeviceDesc::new().backend("panicky,spare")).unwrap();
        assert_eq!(device.adapter().backend, "spare");
        assert_says(&attempts[0].error, &[&format!("panicked: a bug in {function}")]);
    }
}

#[test]
fn in_a_frame_the_device_is_lost_and_recovers() {
    let (_folder, root, traps) = install();
    let functions = [
        "create_buffer",
        "mapped_memory",
        "flush_mapped",
        "create_list",
        "encode",
        "submit",
        "wait",
        "invalidate_mapped",
    ];
    for function in functions {
        let device = open(&root, "panicky").unwrap();
        traps.set(function).unwrap();
        let error = round_trip(&device).expect_err(function);
        assert_eq!((error.kind(), device.is_lost()), (ErrorKind::DeviceLost, true), "{error}");
        assert_says(error, &[&format!("panicked: a bug in {function}")]);
        device.recover().unwrap();
        assert_eq!(device.adapter().backend, "panicky");
        round_trip(&device).unwrap();
    }
}

#[test]
fn again_while_recovering_the_contents_move_to_the_next_backend() {
    let (_folder, root, traps) = install();
    let device = open(&root, "panicky").unwrap();
    let buffer = device.create_buffer(&BufferDesc::new(8, BufferUsage::empty()).contents(Contents::Shadow)).unwrap();
    device.write_buffer(&buffer, 0, &[5u32, 6]).unwrap();
    ["submit", "open"].into_iter().try_for_each(|function| traps.set(function)).unwrap();
    assert_eq!(device.wait_idle().unwrap_err().kind(), ErrorKind::DeviceLost);
    assert!(device.recover().unwrap().lost_buffers.is_empty());
    assert_eq!(device.adapter().backend, "spare");
    assert_eq!(device.read_buffer(&buffer).unwrap().wait_as::<u32>().unwrap(), [5, 6]);
}

#[test]
fn in_the_target_of_a_switch_the_device_stays_where_it_is() {
    let (_folder, root, traps) = install();
    let device = open(&root, "spare").unwrap();
    let buffer = device.create_buffer_with("kept", BufferUsage::empty(), &[5u32, 6]).unwrap();
    for function in ["driver", "open", "create_buffer", "mapped_memory", "encode", "submit"] {
        traps.set(function).unwrap();
        device.switch_to("panicky").expect_err(function);
        assert_eq!(device.read_buffer(&buffer).unwrap().wait_as::<u32>().unwrap(), [5, 6]);
    }
}

#[test]
fn in_a_function_without_a_result_the_device_is_lost_at_once_and_recovers() {
    let (_folder, root, traps) = install();
    type Call = fn(&Device);
    let calls: [(&str, Call); 4] = [
        ("destroy_buffer", |device| drop(device.create_buffer(&BufferDesc::new(4, BufferUsage::empty())).unwrap())),
        ("timestamp_period", |device| _ = device.timestamp_period()),
        ("reserved_memory", |device| _ = device.memory_statistics()),
        ("query", |device| _ = device.has_native::<VulkanDevice>()),
    ];
    for (function, call) in calls {
        let device = open(&root, "panicky").unwrap();
        traps.set(function).unwrap();
        call(&device);
        assert!(device.is_lost(), "{function}");
        assert_says(round_trip(&device).unwrap_err(), &["device is lost", &format!("panicked: a bug in {function}")]);
        device.recover().unwrap();
        call(&device);
        assert_eq!((&*device.adapter().backend, device.is_lost()), ("panicky", false));
        round_trip(&device).unwrap();
    }
}

#[test]
fn where_there_is_no_device_to_lose_the_program_goes_on() {
    let (folder, _root, traps) = install();
    let functions = ["initialise", "close", "stop"];
    functions.into_iter().try_for_each(|function| traps.set(function)).unwrap();
    round_trip(&open(&root_of(&folder), "panicky").unwrap()).unwrap();
    assert_eq!(traps.left().unwrap(), 0);
}

#[test]
fn in_a_component_only_that_call_fails() {
    let (_folder, root, traps) = install();
    ["create", "left"].into_iter().try_for_each(|function| traps.set(function)).unwrap();
    assert_says(root.create::<dyn Traps>().unwrap_err(), &["panicked: a bug in create"]);
    assert_eq!(traps.left().unwrap_err().status, rhi_abi::Status::Panicked);
    assert_eq!(traps.left().unwrap(), 0);
}
