//! Plugins of earlier and later releases.

use crate::support::*;
use rhi::{Device, ErrorKind};
use rhi_testing::Mock;

fn device_of(mock: Mock) -> Device {
    let folder = folder();
    mock.build(&folder);
    open(&root_of(&folder), "auto").unwrap()
}

fn ending_before(field: &str) -> Mock {
    Mock::new("old").define("DEVICE_TABLE_BYTES", &format!("offsetof(RhiDeviceTable, {field})"))
}

#[test]
fn nothing_past_the_end_of_a_shorter_table_is_called() {
    let device = device_of(ending_before("reserved_memory"));
    assert_eq!(round_trip(&device).unwrap(), [1, 2, 3]);
    assert_eq!(device.memory_statistics().reserved_bytes, 0);

    let error = round_trip(&device_of(ending_before("create_buffer"))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}

#[test]
fn a_later_minor_version_with_longer_tables_works() {
    let device = device_of(Mock::new("new").of_a_later_release());
    assert_eq!(round_trip(&device).unwrap(), [1, 2, 3]);
    assert_eq!(device.memory_statistics().reserved_bytes, 777);
}

#[test]
fn a_command_that_a_plugin_does_not_know_is_refused_by_name() {
    let forget = "mock_device.known.commands &= ~RHI_COMMAND(RHI_OP_DEBUG_MARKER)";
    let device = device_of(Mock::new("old").define("ON_START", forget));
    let mut list = device.record("marked");
    list.debug_marker("here");
    let error = list.finish().err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_says(error, &["old backend", "DebugMarker"]);
    assert_eq!(round_trip(&device).unwrap(), [1, 2, 3]);
}
