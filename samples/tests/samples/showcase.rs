//! The showcase: its picture of every backend, its settings, its optional plugin, and the game in a window.

use crate::{
    support::{backends, every_backend, program, render, samples, screenshot},
    windows::quit,
};
use image::imageops::crop_imm;
use rhi_testing::{Running, Xvfb, eventually, picture::check_same, plugin_folder};
use std::fs;

const SMALL: [&str; 2] = ["--size=160x90", "--quality=low"];

#[test]
fn with_no_arguments_and_no_display_each_backend_is_drawn_under_its_own_label() {
    let backends = every_backend();
    let Some(first) = backends.first() else { return };
    let (sheet, alone) = (screenshot(program().args(SMALL)), render(first, &SMALL));
    assert_eq!(sheet.dimensions(), (160 * backends.len() as u32, 16 + 90));

    let mut labels = Vec::new();
    for left in (0..sheet.width()).step_by(160) {
        check_same(&crop_imm(&sheet, left, 16, 160, 90).to_image(), &alone, 2, 14).unwrap();
        let label = crop_imm(&sheet, left, 0, 160, 16).to_image();
        assert!(!labels.contains(&label));
        labels.push(label);
    }
}

#[test]
fn each_quality_is_another_picture_of_the_same_scene() {
    let Some(&backend) = backends().first() else { return };
    let pictures = ["low", "Medium", "high"].map(|quality| render(backend, &["--size=160x90", "--quality", quality]));
    for pair in pictures.windows(2) {
        assert!(check_same(&pair[0], &pair[1], 2, 1000).is_err());
        check_same(&pair[0], &pair[1], 64, 1500).unwrap();
    }
}

#[test]
fn the_game_is_played_with_the_keys_and_goes_on_after_a_switch() {
    let (Some(x11), &[first, second, ..]) = (Xvfb::start(), &backends()[..]) else { return };
    let program = Running::spawn(x11.attach(&mut samples(first)).args(SMALL).arg("--panel=off"));
    let window = x11.window(r"^showcase \|.* 0 of 8 crystals, 0 s");
    // A crystal floats on the lake, straight ahead.
    window.hold("w");
    x11.window("[1-8] of 8 crystals");
    window.release("w");
    window.press("Tab");
    x11.window(&format!(r"^showcase \| {second} \|.* [1-8] of 8 crystals"));
    window.press("r");
    x11.window("0 of 8 crystals, 0 s");
    quit(&window, program);
}

#[test]
#[cfg(feature = "minimap")]
fn the_minimap_appears_when_its_plugin_is_dropped_in() {
    use rhi_testing::{picture::coverage, plugin, plugin_file_name};

    // The map's dark dial covers the sunset in this corner.
    let has_map = |picture: &image::RgbaImage| {
        coverage(&crop_imm(picture, 241, 20, 32, 32).to_image(), [0, 0, 0, 255], 140) > 0.5
    };
    let (Some(x11), Some(&backend)) = (Xvfb::start(), backends().first()) else { return };
    let folder = plugin_folder(&[backend]);
    let mut command = samples(backend);
    x11.attach(&mut command).args(["--size=288x216", "--quality=low", "--panel=off", "--plugins"]).arg(folder.path());
    let program = Running::spawn(&mut command);
    let window = x11.window(r"^showcase \|");
    eventually(|| (!has_map(&window.screenshot())).then_some(()).ok_or("there is a map, or no picture"));

    fs::copy(plugin("minimap"), folder.path().join(plugin_file_name("minimap"))).unwrap();
    eventually(|| has_map(&window.screenshot()).then_some(()).ok_or("there is no map"));
    quit(&window, program);
}

#[test]
fn the_panel_changes_the_backend_and_the_settings_and_captures_a_frame() {
    let (Some(x11), &[first, second, ..]) = (Xvfb::start(), &backends()[..]) else { return };
    let (plugins, folder) = (plugin_folder(&[first, second]), tempfile::tempdir().unwrap());
    let mut command = samples(first);
    command.args(["--size=280x320", "--log-calls=calls", "--plugins"]).arg(plugins.path()).current_dir(&folder);
    let program = Running::spawn(x11.attach(command.arg("--quality=low")));
    let window = x11.window(r"^showcase \|");
    let await_call = |words: &[&str]| {
        let is_wanted = |line: &str| words.iter().all(|word| line.contains(word));
        let log = || fs::read_to_string(folder.path().join("calls")).unwrap();
        eventually(|| log().lines().any(is_wanted).then_some(()).ok_or(format!("no call has {words:?}")));
    };
    await_call(&["write_timestamp"]);

    window.click(146, 59);
    x11.window(&format!(r"^showcase \| {second} \|"));
    window.click(135, 107);
    x11.window("vsync latest");
    window.click(79, 155);
    await_call(&["create_texture", "scene's samples"]);
    window.click(148, 131);
    await_call(&["create_texture", "\"sky\"", "512"]);
    window.click(110, 179);
    eventually(|| fs::metadata(folder.path().join("rhi-showcase-1.rhicap")));
    quit(&window, program);
}
