//! Each kind of bad file is skipped with its reason, while those around it load.

use crate::support::*;
use rhi::{ABI_VERSION, ErrorKind, Root};
use rhi_testing::{Journal, Mock};
use std::{fs, os::unix::fs::symlink, path::Path};

/// `spoil` is given the path of a good plugin, between two others.
#[track_caller]
fn assert_skipped(reason: &[&str], spoil: impl FnOnce(&Path)) {
    let folder = folder();
    let [_, file, _] = ["a", "bad", "c"].map(|name| Mock::new(name).build(&folder));
    spoil(&file);
    let root = root_of(&folder);
    assert_eq!(backends(&root), ["a", "c"]);
    assert_eq!(round_trip(&open(&root, "c").unwrap()).unwrap(), [1, 2, 3]);
    let [skipped] = &root.skipped()[..] else { panic!("{:?}", root.skipped()) };
    assert_eq!((&skipped.path, skipped.error.kind()), (&file, ErrorKind::Plugin));
    for error in [skipped.error.clone(), load(&root, &file).unwrap_err(), open(&root, "bad").unwrap_err()] {
        assert_says(&error, reason);
        assert_says(&error, &["librhi_plugin_bad.so"]);
    }
}

#[track_caller]
fn assert_mock_skipped(reason: &[&str], mock: Mock) {
    assert_skipped(reason, |file| drop(mock.build(file.parent().unwrap())));
}

fn edit(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

#[test]
fn missing() {
    assert_skipped(&["No such file"], |file| fs::remove_file(file).and_then(|()| symlink("gone", file)).unwrap());
}

#[test]
fn a_folder() {
    assert_skipped(&["not a file"], |file| fs::remove_file(file).and_then(|()| fs::create_dir(file)).unwrap());
}

#[test]
fn empty() {
    assert_skipped(&["it is empty"], |file| edit(file, Vec::clear));
}

#[test]
fn text() {
    assert_skipped(&["not a library"], |file| fs::write(file, "<html><h1>404 Not Found</h1></html>\n").unwrap());
}

#[test]
fn truncated_at_any_length() {
    assert_skipped(&["truncated"], |file| edit(file, |bytes| bytes.truncate(bytes.len() / 2)));
    let folder = folder();
    let file = Mock::new("cut").build(&folder);
    let code = fs::read(&file).unwrap();
    for length in (4..code.len()).step_by(97).chain([code.len() - 1]) {
        fs::write(&file, &code[..length]).unwrap();
        assert_says(load(&Root::new(), &file).unwrap_err(), &["truncated"]);
    }
}

#[test]
fn another_architecture() {
    // The ELF header's `e_machine`.
    let (machine, name) = if cfg!(target_arch = "aarch64") { (62, "x86_64") } else { (183, "aarch64") };
    assert_skipped(&[&format!("built for {name}"), std::env::consts::ARCH], |file| {
        edit(file, |bytes| bytes[18] = machine)
    });
}

#[test]
fn another_width() {
    // The ELF header's `EI_CLASS`.
    assert_skipped(&["not built for 64 bits"], |file| edit(file, |bytes| bytes[4] = 1));
}

#[test]
fn another_system() {
    // The header of a 64-bit Mach-O library with no load commands.
    let header = [0xfeed_facf_u32, 0x0100_0007, 3, 6, 0, 0, 0, 0].map(u32::to_le_bytes);
    assert_skipped(&["another system than linux"], |file| fs::write(file, header.as_flattened()).unwrap());
}

#[test]
fn an_ordinary_library() {
    assert_mock_skipped(&["not an rhi plugin"], Mock::new("bad").define("NO_VERSION", "").define("NO_ENTRY_POINT", ""));
}

#[test]
fn no_entry_point() {
    assert_mock_skipped(&["entry point `dll_start_plugin`"], Mock::new("bad").define("NO_ENTRY_POINT", ""));
}

#[test]
fn a_missing_dependency() {
    let elsewhere = folder();
    let helper = Mock::new("helper").flag("-Wl,-soname,libhelper.so.1").build(&elsewhere);
    assert_mock_skipped(&["missing", "libhelper.so.1"], Mock::new("bad").flag("-Wl,--no-as-needed").flag(helper));
}

#[test]
fn a_missing_symbol() {
    let mock = Mock::new("bad").define("ON_OPEN", "void newer_function(void); newer_function()");
    assert_mock_skipped(&["missing", "newer_function"], mock);
}

#[test]
fn a_start_that_fails_after_registering() {
    let journal = Journal::default();
    let mock = Mock::new("bad").define("ON_START", "FAIL(\"no licence\")").journal(&journal);
    assert_mock_skipped(&["failed to start: no licence"], mock);
    assert_eq!(journal.take(), ["map bad", "start bad", "start bad"]);
}

#[test]
fn a_duplicate_name() {
    let journal = Journal::default();
    let mock = Mock::new("bad").define("ON_START", "offer(host, \"A\")").journal(&journal);
    assert_mock_skipped(&["\"a\" is already provided by", "librhi_plugin_a.so"], mock);
    assert_eq!(journal.take(), ["map bad", "start bad", "stop bad", "start bad", "stop bad"]);
    assert_mock_skipped(&["\"bad\" is already provided"], Mock::new("bad").define("ON_START", "offer(host, NAME)"));
}

#[test]
fn an_abi_too_old_or_too_new_runs_no_code() {
    let journal = Journal::default();
    for (major, age, side) in [(ABI_VERSION.major - 1, "old", "plugin"), (ABI_VERSION.major + 1, "new", "program")] {
        let reason =
            format!("too {age}: it has ABI {major}.7 and this program has ABI {ABI_VERSION}; update the {side}");
        assert_mock_skipped(&[&reason], Mock::new("bad").define("VERSION", &format!("{major}, 7")).journal(&journal));
    }
    assert_eq!(journal.take(), [""; 0]);
}
