//! Starting, initialising and stopping.

use crate::support::*;
use rhi::{BufferDesc, BufferUsage, Fault, Root};
use rhi_testing::{Journal, Mock};

#[test]
fn plugins_are_initialised_with_the_first_device_and_stopped_in_reverse() {
    let (folder, journal, root) = (folder(), Journal::default(), Root::new());
    let [a, b, late] = ["a", "b", "late"].map(|name| Mock::new(name).journal(&journal).build(&folder));
    [&a, &b, &a].into_iter().try_for_each(|file| load(&root, file)).unwrap();
    assert_eq!(journal.take(), ["map a", "start a", "map b", "start b"]);
    let devices = [open(&root, "b").unwrap(), open(&root, "b").unwrap()];
    assert_eq!(journal.take(), ["driver b", "open b", "initialise a", "initialise b", "open b"]);
    load(&root, late).unwrap();
    assert_eq!(journal.take(), ["map late", "start late", "initialise late"]);
    drop(root);
    assert_eq!(journal.take(), [""; 0]);
    drop(devices);
    assert_eq!(journal.take(), ["stop late", "stop b", "stop a"]);
}

#[test]
fn stopping_a_plugin_that_is_in_use_waits_for_its_last_user() {
    let (folder, journal) = (folder(), Journal::default());
    let [busy, _] = ["busy", "idle"].map(|name| Mock::new(name).journal(&journal).build(&folder));
    let root = root_of(&folder);
    let (device, plugins) = (open(&root, "busy").unwrap(), root.plugins());
    plugins.iter().for_each(|plugin| root.stop(plugin));
    assert_eq!(journal.take_only("stop"), ["idle"]);
    assert!(plugins[0].is_running() && !plugins[1].is_running());
    assert!(!root.rescan() && backends(&root).is_empty());
    assert_eq!(round_trip(&device).unwrap(), [1, 2, 3]);

    drop(device);
    assert!(!plugins[0].is_running());
    load(&root, busy).unwrap();
    assert_eq!(journal.take(), ["stop busy", "start busy", "initialise busy"]);
    assert_eq!(round_trip(&open(&root, "busy").unwrap()).unwrap(), [1, 2, 3]);
}

#[test]
fn two_roots_each_start_their_own() {
    let (folder, journal) = (folder(), Journal::default());
    Mock::new("a").journal(&journal).build(&folder);
    let (first, second) = (root_of(&folder), root_of(&folder));
    drop(first);
    assert_eq!(journal.take(), ["map a", "start a", "start a", "stop a"]);
    assert_eq!(round_trip(&open(&second, "a").unwrap()).unwrap(), [1, 2, 3]);
}

#[test]
fn a_plugin_on_demand_runs_nothing_until_it_is_asked_for_and_then_starts_once() {
    let (folder, journal) = (folder(), Journal::default());
    let file = Mock::new("lazy").define("ON_DEMAND", "RHI_RENDER_SYSTEM").journal(&journal).build(&folder);
    let root = root_of(&folder);
    assert!(root.components::<dyn rhi::ShaderLanguage>().is_empty());
    assert_eq!((root.waiting(), journal.take()), (vec![file], vec![]));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(backends(&root), ["lazy"]));
        }
    });
    assert_eq!(journal.take(), ["map lazy", "start lazy"]);
    assert!(root.waiting().is_empty());
}

#[test]
fn a_lost_device_is_closed_before_its_successor_opens() {
    let (folder, journal) = (folder(), Journal::default());
    Mock::new("a").journal(&journal).define("ON_CLOSE", r#"note("close")"#).build(&folder);
    let device = open(&root_of(&folder), "a").unwrap();
    let _kept = device.create_buffer_with("kept", BufferUsage::empty(), &[5u32]).unwrap();
    device.inject_fault(Fault::DeviceLost, 0);
    round_trip(&device).unwrap_err();
    journal.take();
    device.recover().unwrap();
    assert_eq!(journal.take(), ["close a", "open a"]);
    assert_eq!(round_trip(&device).unwrap(), [1, 2, 3]);
}

#[test]
fn nothing_that_the_program_holds_keeps_a_lost_device_open() -> rhi::Result<()> {
    let folder = folder();
    // As in Direct3D 12, there is no new device until the removed one is released.
    let refuse = r#"if (mock_open_devices) FAIL("the removed device is still held")"#;
    Mock::new("a").define("ON_OPEN", refuse).build(&folder);
    let device = open(&root_of(&folder), "a")?;
    let [source, target] = [(); 2].map(|()| device.create_buffer(&BufferDesc::new(4, BufferUsage::empty())).unwrap());
    let record = || {
        let mut list = device.record("copy");
        list.copy_buffer(&source, &target, 0);
        list
    };
    let (finished, unfinished, dropped) = (record().finish()?, record(), record().finish()?);
    let _held = (device.read_buffer(&source)?, device.fence()?);
    device.inject_fault(Fault::DeviceLost, 0);
    round_trip(&device).unwrap_err();

    device.recover()?;
    drop(dropped);
    for (value, list) in [(7u32, finished), (8, unfinished.finish()?)] {
        device.write_buffer(&source, 0, &[value])?;
        device.submit([list])?;
        assert_eq!(device.read_buffer(&target)?.wait_as::<u32>()?, [value]);
    }
    Ok(())
}
