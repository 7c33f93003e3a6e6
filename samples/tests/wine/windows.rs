//! Real windows, checked by what the display server shows.

use crate::{expected, windows_samples};
use rhi_testing::{Running, Xvfb, eventually};
use std::{
    io::Write,
    process::{Command, Stdio},
};

/// From `gl`, this has a step from each backend to each other one.
const TOUR: [&str; 6] = ["vulkan", "dx12", "gl", "dx12", "vulkan", "gl"];

/// A sample that draws a frame whenever it is told to.
struct Stepped(Running);

impl Stepped {
    fn start(x11: &Xvfb, samples: &mut Command) -> Self {
        Self(Running::spawn(x11.attach(samples).arg("--step").stdin(Stdio::piped()).stdout(Stdio::piped())))
    }

    fn step(&mut self) {
        writeln!(self.0.0.stdin.as_mut().unwrap()).unwrap();
    }

    /// Gives what it printed. It fails if the checker or a debug layer has complained at any time.
    #[track_caller]
    fn finish(mut self) -> String {
        let program = &mut self.0.0;
        program.stdin = None;
        let status = eventually(|| program.try_wait().unwrap().ok_or("the program is still running"));
        assert!(status.success(), "{status}");
        std::io::read_to_string(program.stdout.take().unwrap()).unwrap()
    }
}

/// The program resizes its own window, since Wine heeds no other resize without a window manager.
fn resize_the_triangle(backend: &str, vsync: &str) {
    let (Some(mut samples), Some(x11)) = (windows_samples(backend), Xvfb::start()) else { return };
    let mut sample =
        Stepped::start(&x11, samples.args(["triangle", "--size=200x150", "--resize=333x201", "--vsync", vsync]));
    let window = x11.window("^triangle");
    // The swapchain is made for the first frame, which has the first size.
    eventually(|| {
        sample.step();
        match window.screenshot() {
            picture if picture.dimensions() == (333, 201) => expected::triangle(&picture),
            picture => Err(format!("the window's size is {:?}", picture.dimensions())),
        }
    });
    sample.finish();
}

#[test]
fn direct3d_shows_a_resized_window() {
    resize_the_triangle("dx12", "on");
    resize_the_triangle("dx12", "off");
}

#[test]
fn vulkan_shows_a_resized_window() {
    resize_the_triangle("vulkan", "on");
}

#[test]
fn gl_shows_a_resized_window() {
    resize_the_triangle("gl", "on");
}

/// The state of `life` is on the GPU, and only a frame of the new backend can show its next generation.
fn step_through_the_tour(mode: Option<&str>) {
    let (Some(mut samples), Some(x11)) = (windows_samples("gl"), Xvfb::start()) else { return };
    let mut sample =
        Stepped::start(&x11, samples.args(["life", "--size=160x90", "--switch", &TOUR.join(",")]).args(mode));
    let window = x11.window("^life");
    for generation in 1..=TOUR.len() as u32 + 1 {
        if generation > 1 {
            sample.step();
        }
        eventually(|| {
            expected::life(&window.screenshot(), generation).map_err(|fault| format!("{generation}: {fault}"))
        });
    }
    let output = sample.finish();
    let switches = output.lines().filter_map(|line| line.strip_prefix("Switched to ")?.split(' ').next());
    assert_eq!(switches.collect::<Vec<_>>(), TOUR);
}

#[test]
fn a_window_shows_the_next_generation_after_each_switch() {
    step_through_the_tour(None);
}

#[test]
fn a_window_shows_the_next_generation_after_each_cold_switch() {
    step_through_the_tour(Some("--cold"));
}
