//! Files dragged onto a viewer's window, as an X11 file manager does it.

use super::{
    model::{Model, unlit},
    png,
};
use crate::{
    support::{backends, samples, write},
    windows::quit,
};
use image::{Rgba, RgbaImage};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use rhi_testing::{Running, Window, Xvfb, eventually, picture::check_pixel};
use serde_json::json;
use std::fs::{self, File};
use x11rb::{
    CURRENT_TIME,
    connection::Connection,
    protocol::{Event, xproto::*},
    wrapper::ConnectionExt as _,
};

/// Plays the source's part in the XDND protocol.
fn drop_file(server: &Xvfb, window: &Window, path: &str) -> anyhow::Result<()> {
    const VERSION: u32 = 5;
    let (x11, screen) = x11rb::connect(Some(server.display()))?;
    let atom = |name: &str| anyhow::Ok(x11.intern_atom(false, name.as_bytes())?.reply()?.atom);
    let (source, root) = (x11.generate_id()?, x11.setup().roots[screen].root);
    x11.create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &CreateWindowAux::new())?;
    x11.set_selection_owner(source, atom("XdndSelection")?, CURRENT_TIME)?;
    let send = |name, data: [u32; 5]| {
        let message = ClientMessageEvent::new(32, window.id(), atom(name)?, data);
        anyhow::Ok(x11.send_event(false, window.id(), EventMask::NO_EVENT, message)?.check()?)
    };

    send("XdndEnter", [source, VERSION << 24, atom("text/uri-list")?, 0, 0])?;
    send("XdndPosition", [source, 0, 0, CURRENT_TIME, atom("XdndActionCopy")?])?;
    let SelectionRequestEvent { time, requestor, selection, target, property, .. } =
        eventually(|| match x11.poll_for_event() {
            Ok(Some(Event::SelectionRequest(request))) => Ok(request),
            _ => Err("the window has not asked what is being dragged"),
        });
    let uri = format!("file://{}\r\n", utf8_percent_encode(path, &const { CONTROLS.add(b' ') }));
    x11.change_property8(PropMode::REPLACE, requestor, property, target, uri.as_bytes())?;
    let response_type = SELECTION_NOTIFY_EVENT;
    let answer = SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
    x11.send_event(false, requestor, EventMask::NO_EVENT, answer)?;
    send("XdndDrop", [source, 0, CURRENT_TIME, 0, 0])?;
    let finished = atom("XdndFinished")?;
    eventually(|| match x11.poll_for_event() {
        Ok(Some(Event::ClientMessage(message))) if message.type_ == finished => Ok(()),
        _ => Err("the window has not taken the drop"),
    });
    Ok(())
}

#[test]
fn a_dropped_file_is_shown_and_a_bad_one_changes_nothing() {
    const RED: [u8; 4] = [255, 0, 0, 255];
    let (Some(x11), Some(&backend)) = (Xvfb::start(), backends().first()) else { return };
    let mut model = Model::new();
    let square = model.square(unlit([1.0, 0.0, 0.0, 1.0]));
    let node = model.node(square);
    model.add("scenes", json!({ "nodes": [node] }));

    for (sample, contents) in [("gltf", model.glb()), ("texture", png(&RgbaImage::from_pixel(64, 64, Rgba(RED))))] {
        let folder = tempfile::tempdir().unwrap();
        let (log, mut command) = (folder.path().join("log"), samples(backend));
        command.args([sample, "--size=100x100"]).stderr(File::create(&log).unwrap());
        let program = Running::spawn(x11.attach(&mut command));
        let window = x11.window(&format!(r"^{sample} \|.* ms"));
        let is_red = |size: u32| check_pixel(&window.screenshot(), (size / 2, size / 2), RED, 0);
        assert!(is_red(100).is_err(), "{sample} starts with the picture that the file should bring");

        drop_file(&x11, &window, &write(&folder, "rotes Stück", &contents)).unwrap();
        eventually(|| is_red(100));
        drop_file(&x11, &window, &write(&folder, "cut short", &contents[..30])).unwrap();
        eventually(|| fs::read_to_string(&log).unwrap().contains("cut short").then_some(()).ok_or("no error is shown"));
        // Only a frame drawn after the error has the new size.
        window.resize(300, 300);
        eventually(|| is_red(300));
        quit(&window, program);
    }
}
