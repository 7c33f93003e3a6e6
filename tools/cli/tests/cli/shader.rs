//! `rhi shader check`.

use crate::{complaint_of, output_of, rhi};
use std::{fs, process::Command};
use tempfile::TempDir;

const TRIANGLE: &str = "\u{feff}override scale: f32;\r
@group(0) @binding(0) var shadow: texture_depth_2d;\r
@vertex fn place() -> @builtin(position) vec4f { return vec4f(scale); }\r
@fragment fn shade() -> @location(0) vec4f { return vec4f(textureLoad(shadow, vec2(0), 0)); }\r
";

/// An empty compute shader called `main`.
const SPIRV: [u32; 35] = [
    0x0723_0203,
    0x1_0000,
    0,
    5,
    0,
    0x2_0011,
    1,
    0x3_000e,
    0,
    1,
    0x5_000f,
    5,
    1,
    0x6e69_616d,
    0,
    0x6_0010,
    1,
    17,
    1,
    1,
    1,
    0x2_0013,
    2,
    0x3_0021,
    3,
    2,
    0x5_0036,
    2,
    1,
    0,
    3,
    0x2_00f8,
    4,
    0x1_00fd,
    0x1_0038,
];

/// A check of these files, on a machine whose drivers cannot be found.
fn check(files: &[(&str, &[u8])]) -> (Command, TempDir) {
    let (mut command, folder) = (rhi(), tempfile::tempdir().unwrap());
    command.args(["shader", "check"]).current_dir(&folder);
    command
        .envs(["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"].map(|name| (name, "absent")));
    for (name, contents) in files {
        fs::write(folder.path().join(name), contents).unwrap();
        command.arg(name);
    }
    (command, folder)
}

#[test]
fn every_language_passes_with_no_gpu() {
    let (mut command, _folder) = check(&[
        ("a triangle ü.WGSL", TRIANGLE.as_bytes()),
        ("red.frag", b"#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(1, 0, 0, 1); }"),
        ("empty.spv", SPIRV.map(u32::to_le_bytes).as_flattened()),
        ("library.wgsl", b"fn twice(x: f32) -> f32 { return 2 * x; }"),
    ]);
    let expected = [
        "a triangle ü.WGSL: ok (place, shade)",
        "red.frag: ok (main)",
        "empty.spv: ok (main)",
        "library.wgsl: ok (no entry points)",
    ];
    assert_eq!(
        output_of(command.env("RHI_BACKEND", "vulkan").env("RHI_ADAPTER", "discrete")).lines().collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn a_mistake_is_shown_in_its_line_and_the_other_files_are_still_checked() {
    let wrong = b"// \x1b[2J\nfn f() -> f32 {\n    return missing; // \x1b[2J\n}";
    let (mut command, _folder) = check(&[("wrong.wgsl", wrong), ("right.wgsl", TRIANGLE.as_bytes())]);
    let output = command.output().unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b"right.wgsl: ok (place, shade)\n"[..]));
    assert!(complaint.contains("wrong.wgsl:3:12") && complaint.contains("return missing;"), "{complaint}");
    assert!(!complaint.contains('\x1b'));
}

#[test]
fn glslang_prints_nothing_of_its_own() {
    let (mut command, _folder) = check(&[("old.comp", b"#version 110\nvoid main() {}")]);
    let output = command.output().unwrap();
    assert!([output.stdout, output.stderr].concat() == b"old.comp: ok (main)\n");
}

#[test]
fn what_no_backend_can_take_is_named() {
    let deep = format!("#version 450\nvoid main() {{ int x = {}; }}", "(".repeat(100_000));
    let groups = "@group(4) @binding(0) var<uniform> x: f32; @compute @workgroup_size(1) fn main() { _ = x; }";
    let outputs = "@fragment fn main() -> @location(8) vec4f { return vec4f(); }";
    for (name, contents, cause) in [
        ("wide.wgsl", &b"@compute @workgroup_size(32, 32) fn main() {}"[..], "max_workgroup_invocations"),
        ("groups.wgsl", groups.as_bytes(), "max_bind_groups"),
        ("outputs.wgsl", outputs.as_bytes(), "max_color_targets"),
        ("deep.comp", deep.as_bytes(), "a statement may chain or nest at most 2048"),
        ("large.wgsl", &vec![b' '; (4 << 20) + 1], "4 MiB"),
        ("utf16.wgsl", b"\xff\xfef\0n\0", "UTF-8"),
        ("short.spv", b"\x03\x02\x23\x07", "SPIR-V"),
        ("notes.txt", b"", ".wgsl"),
    ] {
        let complaint = complaint_of(&mut check(&[(name, contents)]).0);
        assert!(complaint.contains(name) && complaint.contains(cause), "{complaint}");
    }
    assert!(complaint_of(rhi().args(["shader", "check", "absent.wgsl"])).contains("cannot read absent.wgsl"));
    assert!(complaint_of(rhi().args(["shader", "check"])).contains("FILE"));
}

#[test]
fn defines_includes_stages_and_entry_points_are_as_in_other_compilers() {
    let glsl = b"#version 330\n#include <tint.h>\nout vec4 color;\nvoid main() { color = TINT * GAIN * ON; }";
    let wgsl = b"import package::tint::TINT;
        @if(ON) @fragment fn on() -> @location(0) vec4f { return TINT * GAIN; }
        @fragment fn always() {} @compute @workgroup_size(1) fn other() {}";
    let checked = |arguments: &[&str]| {
        let (mut command, folder) = check(&[("a.txt", glsl), ("b.wgsl", wgsl)]);
        fs::create_dir(folder.path().join("lib")).unwrap();
        fs::write(folder.path().join("lib/tint.h"), "#define TINT vec4(1)").unwrap();
        fs::write(folder.path().join("lib/tint.wesl"), "const TINT = vec4f(1);").unwrap();
        let output = command.args(arguments).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let given = ["--stage", "frag", "-DON", "-D", "GAIN=0.5", "-I", "lib"];
    assert_eq!(checked(&given), "a.txt: ok (main)\nb.wgsl: ok (on, always)\n");
    let chosen = checked(&[&given[..], &["--entry", "always"]].concat());
    assert!(chosen.starts_with("b.wgsl: ok (always)") && chosen.contains("only [\"main\"]"), "{chosen}");
    let unfound = checked(&given[..5]);
    assert!(unfound.contains("a.txt:2:1") && unfound.contains("b.wgsl:1:1"), "{unfound}");
}

#[test]
fn a_backend_that_never_has_a_feature_is_named_and_left_out() {
    let text =
        b"@group(0) @binding(0) var<storage, read_write> n: atomic<f32>; @compute @workgroup_size(1) fn main() { atomicAdd(&n, 1); }";
    let (mut command, _folder) = check(&[("a.wgsl", text)]);
    assert!(complaint_of(&mut command).contains("FLOAT_ATOMICS"));
    let expected = "a.wgsl: ok (main; dx12 has no FLOAT_ATOMICS; gl has no FLOAT_ATOMICS)\n";
    assert_eq!(output_of(command.arg("--features=float_atomics")), expected);
}

#[test]
fn features_allow_what_is_optional() {
    let wgsl = b"@group(7) @binding(0) var image: texture_storage_2d<r16unorm, write>;
        @compute @workgroup_size(32, 32) fn main() { textureStore(image, vec2(0), vec4f()); }";
    let (mut command, _folder) = check(&[("a.wgsl", wgsl)]);
    assert_eq!(output_of(command.args(["--features", "all"])), "a.wgsl: ok (main; too many bind groups for dx12)\n");
    for (features, cause) in [("max_workgroup_invocations=1024,norm16", "max_bind_groups"), ("norm17", "norm17")] {
        let (mut command, _folder) = check(&[("a.wgsl", wgsl)]);
        assert!(complaint_of(command.args(["--features", features])).contains(cause), "{features}");
    }
}
