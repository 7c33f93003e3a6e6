//! Flags, messages and bad input.

use crate::{
    expected,
    support::{backends, fail, program, refusal, samples, screenshot, succeed, write},
};
use rhi_testing::{Xvfb, picture, plugin_folder};
use std::process::Command;

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in:\n{message}");
    }
}

#[test]
fn with_no_display_it_writes_a_picture_and_says_where() {
    for backend in backends() {
        let folder = tempfile::tempdir().unwrap();
        let message = succeed(samples(backend).args(["Triangle", "--size=64X48"]).current_dir(&folder));
        let path = folder.path().canonicalize().unwrap().join("rhi-triangle.png");
        assert_says(&message, &["no display", backend, path.to_str().unwrap()]);
        expected::triangle(&picture::load(path)).expect(backend);
    }
}

#[test]
fn on_a_bare_machine_it_says_what_runs_on_what_and_nothing_else() {
    let (Some(x11), folder) = (Xvfb::start(), tempfile::tempdir().unwrap()) else { return };
    for backend in backends() {
        let run = |command: &mut Command| {
            command.args(["triangle", "--size=8x8", "--frames=1", "--backend", backend]).env_remove("XDG_RUNTIME_DIR");
            let words = succeed(command.current_dir(&folder));
            assert_says(&words, &[&format!("triangle on {backend} (")]);
            words.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(run(&mut program()), ["Drew", "Wrote", "There"], "{backend}");
        assert_eq!(run(x11.attach(&mut program())), ["Running"], "{backend}");
    }
    let words =
        succeed(program().args(["triangle", "--size=8x8", "--frames=1", "--backend=auto"]).current_dir(&folder));
    assert!(!words.contains("dx12"), "{words}");
}

#[test]
fn a_plugin_folder_gives_its_backends_and_no_others() {
    for backend in backends() {
        let folder = plugin_folder(&[backend]);
        let mut automatic = program();
        automatic.args(["triangle", "--headless", "--size=64x48", "--plugins"]).arg(folder.path());
        expected::triangle(&screenshot(&mut automatic)).expect(backend);
        let message = fail(samples("null").args(["triangle", "--plugins"]).arg(folder.path()));
        assert_says(&message, &["null", backend]);
    }
}

#[test]
fn unknown_names_get_the_known_ones() {
    assert_says(&fail(program().args(["triangle", "--backend", "glide"])), &["glide", "null"]);
    assert_says(&refusal(&["teapot"]), &["teapot", "triangle", "cube"]);
    assert_says(&refusal(&["triangle", "--adapter", "Voodoo"]), &["Voodoo"]);
}

#[test]
#[cfg(all(target_os = "linux", feature = "vulkan"))]
fn a_backend_that_cannot_start_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let no_driver = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, folder.path().join("absent.json")));
    assert_says(&fail(samples("vulkan").arg("triangle").envs(no_driver)), &["vulkan"]);
}

#[test]
#[cfg(target_os = "linux")]
fn direct3d_on_linux_gives_the_command_for_wine() {
    let message = fail(program().args(["shader", "my file.wgsl", "--plugins", "here", "--backend", "D3D12"]));
    assert_says(&message, &["needs Windows", "cargo xtask run shader 'my file.wgsl' --backend D3D12\n"]);
}

#[test]
fn bad_values_are_named() {
    for (argument, cause) in [
        ("--size=0x5", "--size"),
        ("--size=wide", "800x600"),
        ("--size=100000x100000", "max_texture_size"),
        ("--frames=0", "--frames"),
        ("--time=NaN", "--time"),
        ("--screenshot=absent/picture.png", "absent/picture.png"),
        ("model.glb", "takes no file"),
    ] {
        assert_says(&refusal(&["triangle", argument]), &[cause]);
    }
    assert_says(&fail(program().args(["triangle", "--plugins", "absent"])), &["absent"]);
}

#[test]
fn a_bad_shader_is_shown_with_its_file_and_line() {
    const GOOD: &str = "@fragment fn main() -> @location(0) vec4f { return vec4f(); }\n";
    let folder = tempfile::tempdir().unwrap();
    let refuse = |source: &str| refusal(&["shader", &write(&folder, "bad one.wgsl", source)]);
    assert_says(&refuse(&format!("{GOOD}\nconst A = missing + 1;")), &["bad one.wgsl:3", "const A = missing + 1;"]);
    assert_says(&refuse(""), &["bad one.wgsl", "0 fragment entry points"]);
    assert_says(&refuse(&format!("{GOOD}{}", GOOD.replace("main", "other"))), &["2 fragment entry points"]);
    assert_says(&refusal(&["shader", "absent.wgsl"]), &["absent.wgsl"]);
}
