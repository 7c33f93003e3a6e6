//! `--watch`: shaders and plugins that change under a running sample.

use crate::{
    support::{backends, samples, write},
    windows::{await_triangle, quit},
};
use image::{Rgba, RgbaImage};
use rhi_testing::{Running, Window, Xvfb, eventually, picture::check_same, plugin, plugin_file_name, plugin_folder};
use std::{fs, path::Path, process::Command};

fn flat_shader([red, green, blue]: [u8; 3]) -> String {
    format!("@fragment fn main() -> @location(0) vec4f {{\n    return vec4f({red}, {green}, {blue}, 255) / 255;\n}}\n")
}

/// Resizes the window too, so that only a new frame can pass.
#[track_caller]
fn await_color(window: &Window, width: u32, [red, green, blue]: [u8; 3]) {
    window.resize(width, 40);
    let expected = RgbaImage::from_pixel(width, 40, Rgba([red, green, blue, 255]));
    eventually(|| check_same(&window.screenshot(), &expected, 0, 0));
}

fn watch(command: &mut Command, log: &Path) -> Running {
    let log = fs::File::create(log).unwrap();
    Running::spawn(command.args(["--watch", "--size=40x40"]).stdout(log.try_clone().unwrap()).stderr(log))
}

#[track_caller]
fn await_words(log: &Path, words: &str) {
    eventually(|| fs::read_to_string(log).map(|text| text.contains(words).then_some(()).ok_or(text)).unwrap());
}

#[test]
fn a_shader_follows_its_file_and_outlasts_an_error_and_a_switch() {
    let Some(x11) = Xvfb::start() else { return };
    for backend in backends() {
        let folder = tempfile::tempdir().unwrap();
        let (log, save) = (folder.path().join("log"), |text: &str| write(&folder, "my shader.wgsl", text));
        let program = watch(x11.attach(&mut samples(backend)).args(["shader", &save(&flat_shader([200, 0, 0]))]), &log);
        let window = x11.window(r"^shader \|");
        await_color(&window, 50, [200, 0, 0]);

        save(&flat_shader([0, 99, 0]));
        await_color(&window, 60, [0, 99, 0]);

        save(&flat_shader([0, 0, 1]).replace("vec4f(0", "vec4f(oops"));
        await_words(&log, "my shader.wgsl:2");
        await_words(&log, "return vec4f(oops");
        x11.window(r"^shader \|.*my shader.wgsl");
        await_color(&window, 70, [0, 99, 0]);

        save(&flat_shader([10, 20, 230]));
        await_color(&window, 80, [10, 20, 230]);
        x11.window("vsync on$");

        if backends().len() > 1 {
            window.press("Tab");
            await_words(&log, "Switched to");
            await_color(&window, 90, [10, 20, 230]);
        }
        quit(&window, program);
    }
}

#[test]
fn a_plugin_follows_its_file_and_outlasts_a_broken_one() {
    let Some(x11) = Xvfb::start() else { return };
    for backend in backends() {
        let (plugins, folder) = (plugin_folder(&[backend]), tempfile::tempdir().unwrap());
        let (file, log) = (plugins.path().join(plugin_file_name(backend)), folder.path().join("log"));
        let program =
            watch(x11.attach(&mut samples(backend)).args(["triangle", "--plugins"]).arg(plugins.path()), &log);
        let window = x11.window(r"^triangle \|");
        let draws_at = |width| {
            window.resize(width, 60);
            await_triangle(&window, (width, 60));
        };
        draws_at(70);

        // Written in place, which would crash a program that had mapped the file itself.
        let code = fs::read(plugin(backend)).unwrap();
        fs::write(&file, &code[..code.len() / 100]).unwrap();
        await_words(&log, &format!("cannot reload the {backend} backend"));
        draws_at(80);

        // The loader ignores what follows a library, so this is a new build to it.
        fs::write(&file, [&code[..], b"rebuilt"].concat()).unwrap();
        await_words(&log, "Reloaded");
        draws_at(90);
        quit(&window, program);
    }
}

#[test]
fn the_samples_shaders_name_their_files_from_the_top_of_the_checkout() {
    let files = [shaders::triangle(), shaders::showcase_sky()].map(|desc| desc.file.unwrap());
    assert_eq!(files, ["shaders/triangle.wgsl", "shaders/showcase/sky.wgsl"].map(Path::new));
}
