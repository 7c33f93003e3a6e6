//! Plugins run from private copies of their files.

use crate::support::*;
use rhi::Root;
use rhi_testing::Mock;
use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

/// The file that this process maps for a library whose name starts with `name`.
fn mapped(name: &str) -> String {
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let line = maps.lines().find(|line| line.contains(&format!("/{name}"))).unwrap();
    line[line.find('/').unwrap()..].to_owned()
}

/// A plugin that needs the library `neighbour` beside it.
fn with_neighbour(name: &str, neighbour: &str, folder: &Path) -> PathBuf {
    let helper = Mock::new("helper").flag(format!("-Wl,-soname,{neighbour}")).build(folder);
    let plugin = Mock::new(name).flag("-Wl,-rpath,$ORIGIN,--no-as-needed").flag(&helper).build(folder);
    fs::rename(helper, folder.join(neighbour)).unwrap();
    plugin
}

/// Moves the file to a path too long to add to. Unlike permissions, that keeps root too from making a copy beside it.
fn with_no_room_beside(file: &Path, name: &str) -> PathBuf {
    // A path has at most 4,095 bytes.
    let mut folder = file.with_file_name("");
    while folder.as_os_str().len() < 3850 {
        folder.push("f".repeat(200));
    }
    folder.push("f".repeat(4080 - folder.as_os_str().len() - name.len()));
    fs::create_dir_all(&folder).unwrap();
    fs::rename(file, folder.join(name)).unwrap();
    folder.join(name)
}

#[test]
fn a_device_goes_on_when_its_file_is_overwritten_however_that_was_loaded() {
    type Load = fn(&Path) -> Root;
    let one_file: Load = |file| {
        let root = Root::new();
        load(&root, file).map(|()| root).unwrap()
    };
    let on_demand = || Mock::new("hot").define("ON_DEMAND", "RHI_RENDER_SYSTEM");
    let whole_folder: Load = |file| root_of(file.parent().unwrap());
    for (mock, load) in [(Mock::new("hot"), one_file), (Mock::new("hot"), whole_folder), (on_demand(), whole_folder)] {
        let (folder, elsewhere) = (folder(), folder());
        let file = mock.build(&folder);
        let device = open(&load(&file), "hot").unwrap();
        fs::copy(Mock::new("hot").flag("-O2").build(&elsewhere), &file).unwrap();
        assert_eq!(round_trip(&device).unwrap(), [1, 2, 3]);
        fs::write(&file, "").unwrap();
        assert_eq!(round_trip(&device).unwrap(), [1, 2, 3]);
        assert_eq!(folder.path().read_dir().unwrap().count(), 1, "the copy is gone");
    }
}

#[test]
fn a_copy_finds_the_libraries_beside_its_original() {
    let (folder, root) = (folder(), Root::new());
    let file = with_neighbour("sociable", "friend.so", folder.path());
    load(&root, &file).unwrap();
    fs::write(file, "").unwrap();
    assert_eq!(round_trip(&open(&root, "sociable").unwrap()).unwrap(), [1, 2, 3]);
}

#[test]
fn with_no_room_beside_the_file_the_copy_is_in_a_temporary_folder_of_its_own() {
    let (folder, root) = (folder(), Root::new());
    let file = with_no_room_beside(&Mock::new("cramped").build(&folder), "cramped.so");
    load(&root, &file).unwrap();
    fs::write(file, "").unwrap();
    assert_eq!(round_trip(&open(&root, "cramped").unwrap()).unwrap(), [1, 2, 3]);
    let copy = PathBuf::from(mapped("cramped.so"));
    assert_eq!(copy.ancestors().nth(2).unwrap(), std::env::temp_dir().canonicalize().unwrap());
    assert!(!copy.parent().unwrap().exists());
}

#[test]
fn a_plugin_that_loads_only_from_its_own_folder_still_loads() {
    let (folder, root) = (folder(), Root::new());
    let file = with_no_room_beside(&with_neighbour("anchored", "anchor.so", folder.path()), "anchored.so");
    fs::rename(folder.path().join("anchor.so"), file.with_file_name("anchor.so")).unwrap();
    load(&root, &file).unwrap();
    assert_eq!(round_trip(&open(&root, "anchored").unwrap()).unwrap(), [1, 2, 3]);
}

#[test]
fn old_copies_are_removed_and_one_that_may_be_loading_is_not() {
    let folder = folder();
    let [old, new] = ["a.so.1.rhi-copy", "a.so.2.rhi-copy"].map(|name| folder.path().join(name));
    File::create(&old).unwrap().set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    File::create(&new).unwrap();
    load(&Root::new(), Mock::new("a").build(&folder)).unwrap();
    assert_eq!([old.exists(), new.exists()], [false, true]);
}

#[test]
fn with_copies_off_a_profiler_finds_the_file() {
    let (folder, root) = (folder(), Root::new());
    root.load_from_copies(false);
    let file = Mock::new("profiled").build(&folder);
    load(&root, &file).unwrap();
    assert_eq!(Path::new(&mapped("librhi_plugin_profiled")), file.canonicalize().unwrap());
}
