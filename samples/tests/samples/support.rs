//! Starting the program and collecting its pictures.

use image::RgbaImage;
use rhi::replay::{Capture, Replay};
use rhi_testing::picture;
use std::{
    path::Path,
    process::{Command, Output},
    sync::LazyLock,
};

/// The program, with no display and none of the caller's settings. It finds the plugins that cargo built.
pub fn program() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rhi-samples"));
    for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "RHI_BACKEND", "RHI_PLUGIN_PATH", "RUST_LOG"] {
        command.env_remove(name);
    }
    command
}

/// The program on one backend. It fails if the API's debug layers report anything.
pub fn samples(backend: &str) -> Command {
    let mut command = program();
    command.args(["--backend", backend, "--debug"]);
    command
}

/// As [`samples`], for the Windows program under Wine. Without that it announces a skip.
pub fn windows_samples(backend: &str) -> Option<Command> {
    let mut command = rhi_testing::under_wine("rhi-samples")?;
    command.args(["--backend", backend, "--debug"]);
    Some(command)
}

/// The backends that were built, draw, and have a driver here. It announces a skip for each that has none.
pub fn backends() -> Vec<&'static str> {
    const BUILT: [(&str, bool); 3] =
        [("vulkan", cfg!(feature = "vulkan")), ("gl", cfg!(feature = "gl")), ("wgpu", cfg!(feature = "wgpu"))];
    static PROBES: LazyLock<Vec<(&str, Result<(), String>)>> = LazyLock::new(|| {
        // SAFETY: the plugins are those built with this test.
        let root = unsafe { rhi_bundle::root(None) }.unwrap();
        let probe = |name| match root.open(&rhi::DeviceDesc::new().backend(name)) {
            Err(error) if error.kind() == rhi::ErrorKind::Unavailable => Err(error.to_string()),
            outcome => outcome.map(|_| Ok(())).unwrap(),
        };
        BUILT.into_iter().filter(|(_, is_built)| *is_built).map(|(name, _)| (name, probe(name))).collect()
    });
    // Without the layer, Vulkan's silence would prove nothing.
    rhi_testing::have_vulkan_validation();
    PROBES.iter().filter_map(|(name, probe)| probe.as_ref().map_err(rhi_testing::skip).ok().map(|()| *name)).collect()
}

/// As [`backends`], with `gles`, which most tests leave out because it is the same code as `gl`.
pub fn every_backend() -> Vec<&'static str> {
    let mut all = backends();
    all.extend(all.contains(&"gl").then_some("gles"));
    all
}

/// The last frame of a headless run.
#[track_caller]
pub fn render(backend: &str, args: &[&str]) -> RgbaImage {
    screenshot(samples(backend).arg("--headless").args(args))
}

/// The last frame of a capture of two.
pub fn replay(file: &Path, backend: &str) -> rhi::Result<RgbaImage> {
    // SAFETY: the plugins are those built with this test.
    let (root, capture) = (unsafe { rhi_bundle::root(None) }?, Capture::open(file)?);
    let device = capture.open_device(&root, &rhi::DeviceDesc::new().backend(backend))?;
    let mut replay = Replay::new(capture, &device);
    let frames = std::iter::from_fn(|| replay.next_frame().transpose()).collect::<rhi::Result<Vec<_>>>()?;
    let [_, last] = &frames[..] else { panic!("{file:?} has {} frames", frames.len()) };
    let [width, height] = last.size();
    Ok(RgbaImage::from_raw(width, height, device.read_texture(last)?.wait()?).unwrap())
}

/// Runs a command to its end, and gives the picture that it wrote for `--screenshot`.
#[track_caller]
pub fn screenshot(command: &mut Command) -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("the last frame.png");
    succeed(command.arg("--screenshot").arg(&path));
    picture::load(path)
}

/// The standard output and error of a command that must succeed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let words = words_of(&output);
    assert!(output.status.success(), "{command:?} ended with {}:\n{words}", output.status);
    assert_eq!(rhi_testing::vulkan_complaints(&words), [""; 0], "from {command:?}");
    words
}

/// Runs `start`, a program on the backend `from` that has a display, to its exit after switches to each other one.
#[track_caller]
pub fn assert_exits_after_each_switch(from: &str, backends: &[&str], start: impl Fn() -> Command) {
    let folder = tempfile::tempdir().unwrap();
    for to in backends.iter().filter(|to| **to != from) {
        // The backend that was left closes last, or while the other runs.
        for mode in [&["--headless"][..], &["--headless", "--cold"], &[]] {
            let mut command = start();
            command.args(["triangle", "--size=32x32", "--frames=4", "--switch", to]).args(mode);
            let words = succeed(command.current_dir(&folder));
            assert!(words.contains(&format!("Switched to {to} ")), "{command:?}: {words}");
            assert!(!words.contains("no display"), "{command:?} has no display: {words}");
        }
    }
}

/// The message of a headless run that must be refused, on the null backend.
#[track_caller]
pub fn refusal(args: &[&str]) -> String {
    fail(program().args(["--headless", "--backend", "null"]).args(args))
}

/// The message of a command that must fail cleanly: with no panic, crash or picture.
#[track_caller]
pub fn fail(command: &mut Command) -> String {
    let folder = tempfile::tempdir().unwrap();
    let output = command.current_dir(&folder).output().unwrap();
    let words = words_of(&output);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{command:?} ended with {}:\n{words}", output.status);
    assert!(!words.contains("panicked"), "{words}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "{command:?} failed, yet wrote a file");
    words
}

/// Writes a file, and gives its path as an argument.
pub fn write(folder: impl AsRef<Path>, name: &str, contents: impl AsRef<[u8]>) -> String {
    let path = folder.as_ref().join(name);
    std::fs::write(&path, contents).unwrap();
    path.into_os_string().into_string().unwrap()
}

/// What an sRGB target stores for an opaque linear colour.
pub fn srgb(color: [f32; 3]) -> [u8; 4] {
    let encode = |c: f32| if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    let [red, green, blue] = color.map(|channel| (encode(channel) * 255.0).round() as u8);
    [red, green, blue, 255]
}

fn words_of(output: &Output) -> String {
    format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr))
}
