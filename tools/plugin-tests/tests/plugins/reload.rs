//! Rebuilding a backend's file while a device runs on it.

use crate::support::*;
use rhi::{Buffer, BufferUsage, Device, Format, Result, Root, Texture, TextureDesc, Watcher};
use rhi_testing::{Journal, Mock, eventually};
use std::{fs, path::PathBuf};
use tempfile::TempDir;

struct Scene {
    device: Device,
    buffer: Buffer,
    texture: Texture,
    root: Root,
    file: PathBuf,
    journal: Journal,
    folder: TempDir,
}

/// A build whose adapter has this name.
fn build(name: &str) -> Mock {
    Mock::new("hot").adapters(&[("software", name)])
}

fn code_of(mock: Mock) -> Vec<u8> {
    let folder = folder();
    fs::read(mock.build(&folder)).unwrap()
}

impl Scene {
    fn new() -> Self {
        Self::under(Root::new())
    }

    fn under(root: Root) -> Self {
        let (folder, journal) = (folder(), Journal::default());
        let file = build("first").journal(&journal).build(&folder);
        load(&root, &file).unwrap();
        let device = open(&root, "hot").unwrap();
        let buffer = device.create_buffer_with("kept", BufferUsage::empty(), &[1u32, 2, 3]).unwrap();
        let texture = device.create_texture(&TextureDesc::d2([2, 1], Format::R32Uint)).unwrap();
        device.write_texture(&texture, &[4u32, 5]).unwrap();
        journal.take();
        Self { device, buffer, texture, root, file, journal, folder }
    }

    fn reload(&self) -> Result<()> {
        // SAFETY: the file is one of this test's.
        unsafe { self.device.reload_plugin() }.map(drop)
    }

    #[track_caller]
    fn assert_runs_on(&self, name: &str) {
        assert_eq!(self.device.adapter().name, name);
        assert_eq!(self.root.adapters("hot").unwrap()[0].name, name);
        assert_eq!(self.device.read_buffer(&self.buffer).unwrap().wait_as::<u32>().unwrap(), [1, 2, 3]);
        assert_eq!(self.device.read_texture(&self.texture).unwrap().wait_as::<u32>().unwrap(), [4, 5]);
    }
}

#[test]
fn the_device_moves_to_the_new_code_and_then_the_old_is_stopped() {
    let scene = Scene::new();
    for name in ["second", "third"] {
        fs::write(&scene.file, code_of(build(name).journal(&scene.journal))).unwrap();
        scene.reload().unwrap();
        assert_eq!(
            scene.journal.take(),
            ["map hot", "start hot", "initialise hot", "driver hot", "open hot", "stop hot"]
        );
        scene.assert_runs_on(name);
    }
    scene.reload().unwrap();
    assert_eq!(scene.journal.take_only("map"), [""; 0], "the same code is not mapped twice");
    assert_eq!((scene.root.plugins().len(), scene.folder.path().read_dir().unwrap().count()), (1, 1));
}

#[test]
fn a_file_that_a_linker_replaces_needs_no_copy_to_start_from() {
    let root = Root::new();
    root.load_from_copies(false);
    let scene = Scene::under(root);
    build("second").build(&scene.folder);
    scene.reload().unwrap();
    scene.assert_runs_on("second");
}

#[test]
fn a_half_written_file_leaves_the_old_code_running() {
    let (scene, code) = (Scene::new(), code_of(build("second")));
    let cut_short = (0..code.len()).step_by(509).map(|length| code[..length].to_vec());
    // Some tools give the file its full size first. The last quarter holds no code.
    let sized = cut_short.clone().map(|start| [&start[..], &vec![0; code.len() - start.len()]].concat());
    for written in cut_short.chain(sized.take(code.len() * 3 / 4 / 509)) {
        fs::write(&scene.file, written).unwrap();
        assert_says(scene.reload().unwrap_err(), &["cannot reload the hot backend", "librhi_plugin_hot.so"]);
        scene.assert_runs_on("first");
    }
    assert_eq!(scene.journal.take(), [""; 0]);
    fs::write(&scene.file, code).unwrap();
    scene.reload().unwrap();
    scene.assert_runs_on("second");
}

#[test]
fn a_broken_file_leaves_the_old_code_running() {
    let (scene, journal) = (Scene::new(), Journal::default());
    let broken = |name, value| code_of(build("broken").define(name, value).journal(&journal));
    for (code, reason) in [
        (b"error: linking failed".to_vec(), "not a library"),
        (broken("VERSION", "99, 0"), "too new"),
        (broken("ON_OPEN", "void gone(void); gone()"), "missing"),
        (broken("ON_START", "FAIL(\"bad start\")"), "bad start"),
        (broken("ON_DRIVER", "FAIL(\"bad driver\")"), "bad driver"),
        (broken("ON_OPEN", "FAIL(\"bad device\")"), "bad device"),
        (broken("ON_START", "mock_device.known.create_texture = NULL"), "does not support"),
        (code_of(Mock::new("renamed")), "does not provide it"),
    ] {
        fs::write(&scene.file, code).unwrap();
        assert_says(scene.reload().unwrap_err(), &[reason]);
        scene.assert_runs_on("first");
    }
    fs::remove_file(&scene.file).unwrap();
    assert_says(scene.reload().unwrap_err(), &["No such file"]);
    scene.assert_runs_on("first");
    assert_eq!(journal.take_only("stop").len(), 3, "each build that started is stopped");
    assert_eq!(scene.journal.take(), [""; 0]);
}

#[test]
fn a_watcher_follows_the_file() {
    let (scene, code) = (Scene::new(), code_of(build("second")));
    // SAFETY: the file is one of this test's.
    let mut watcher = unsafe { Watcher::new(&scene.device).with_plugin() };
    assert!(watcher.poll().is_empty());
    let mut after_writing = |code: &[u8]| {
        fs::write(&scene.file, code).unwrap();
        eventually(|| watcher.poll().pop().ok_or("nothing was reloaded")).result
    };
    assert_says(after_writing(&code[..1000]).unwrap_err(), &["truncated"]);
    scene.assert_runs_on("first");
    after_writing(&code).unwrap();
    scene.assert_runs_on("second");
}

#[test]
fn a_linked_backend_cannot_be_reloaded() {
    let root = Root::new();
    root.link(rhi_backend_null::PLUGIN).unwrap();
    // SAFETY: there is no file to load.
    assert_says(unsafe { open(&root, "null").unwrap().reload_plugin() }.unwrap_err(), &["linked in"]);
}
