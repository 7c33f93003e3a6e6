//! Changing backend, and losing the device, while a sample runs.

use crate::{
    expected,
    support::{assert_exits_after_each_switch, backends, every_backend, fail, render, samples, screenshot, succeed},
    windows::{await_triangle, quit, sized},
};
use image::RgbaImage;
use rhi_testing::{
    Running, Weston, Xvfb, eventually,
    picture::{self, check_same},
    plugin, plugin_file_name, plugin_folder,
};
use std::{
    io::Write,
    process::{Command, Stdio},
};

const LIFE: [&str; 2] = ["life", "--size=160x90"];

/// The backends that a run moved to, in order.
fn switches_in(output: &str) -> Vec<&str> {
    output.lines().filter_map(|line| line.strip_prefix("Switched to ")?.split(' ').next()).collect()
}

/// A cycle with a step from each backend to each other one. With a single backend it is empty.
fn tour() -> Vec<&'static str> {
    let backends = backends();
    let pairs = (0..backends.len()).flat_map(|from| (from + 1..backends.len()).map(move |to| [from, to]));
    pairs.flatten().map(|index| backends[index]).collect()
}

#[test]
fn life_with_a_switch_before_each_frame_is_exactly_life_on_one_backend() {
    let tour = tour();
    let Some(&last) = tour.last() else { return };
    let frames = 2 * tour.len() + 1;
    let count = format!("--frames={frames}");
    let steady = render(last, &[LIFE[0], LIFE[1], &count]);
    expected::life(&steady, frames as u32).unwrap();
    assert!(expected::life(&steady, frames as u32 - 1).is_err());

    for mode in [None, Some("--cold")] {
        let folder = tempfile::tempdir().unwrap();
        let mut command = samples(last);
        command.args(LIFE).args([&count, "--headless", "--switch", &tour.join(",")]).args(mode);
        assert_eq!(switches_in(&succeed(command.current_dir(&folder))), tour.repeat(2));
        check_same(&picture::load(folder.path().join("rhi-life.png")), &steady, 0, 0).unwrap();
    }
}

#[test]
fn a_script_that_begins_with_the_first_backend_switches_before_the_second_frame() {
    let [first, second, ..] = backends()[..] else { return };
    let folder = tempfile::tempdir().unwrap();
    let args = ["triangle", "--headless", "--size=8x8", "--switch", &format!("{}, {second}", first.to_uppercase())];
    assert_eq!(switches_in(&succeed(samples(first).args(args).current_dir(&folder))), [second, first]);
}

#[test]
fn the_program_exits_cleanly_after_a_switch_between_any_two_backends() {
    let (Some(x11), backends) = (Xvfb::start(), backends()) else { return };
    for from in &backends {
        assert_exits_after_each_switch(from, &backends, || {
            let mut command = samples(from);
            x11.attach(&mut command);
            command
        });
    }
}

#[test]
fn a_scripted_switch_that_fails_ends_the_run() {
    let message = fail(samples("null").args(["triangle", "--headless", "--switch=glide"]));
    assert!(message.contains("cannot switch to \"glide\"") && message.contains("null"), "{message}");
}

#[test]
fn tab_takes_an_x11_window_through_every_backend() {
    let (Some(x11), backends) = (Xvfb::start(), every_backend()) else { return };
    let Some(first) = backends.first() else { return };
    for mode in [None, Some("--cold")] {
        let program = Running::spawn(x11.attach(&mut samples(first)).args(["triangle", "--size=100x80"]).args(mode));
        let window = x11.window(r"^triangle \|");
        for (backend, width) in backends.iter().cycle().skip(1).take(2 * backends.len()).zip((110..).step_by(10)) {
            window.press("Tab");
            eventually(|| window.title().contains(&format!("| {backend} |")).then_some(()).ok_or(window.title()));
            // Only a frame of the new backend has the new size.
            window.resize(width, 80);
            await_triangle(&window, (width, 80));
        }
        quit(&window, program);
    }
}

#[test]
fn tab_finds_a_plugin_that_was_dropped_in() {
    let (Some(x11), &[first, second, ..]) = (Xvfb::start(), &backends()[..]) else { return };
    let folder = plugin_folder(&[first]);
    let mut command = samples(first);
    let program =
        Running::spawn(x11.attach(&mut command).args(["triangle", "--size=90x60", "--plugins"]).arg(folder.path()));
    let window = x11.window(r"^triangle \|");
    window.press("Tab");
    x11.window("there is no other backend");

    std::fs::copy(plugin(second), folder.path().join(plugin_file_name(second))).unwrap();
    window.press("Tab");
    x11.window(&format!(r"^triangle \| {second} \|.*vsync on$"));
    window.resize(100, 70);
    await_triangle(&window, (100, 70));
    quit(&window, program);
}

/// Runs `life` a frame at a time, and checks that the window shows each of `generations` in turn.
fn step_through(command: &mut Command, generations: &[u32], look: impl Fn() -> Option<RgbaImage>) {
    let mut program = Running::spawn(command.args(LIFE).args(["--step", "--borderless"]).stdin(Stdio::piped()));
    let mut keyboard = program.0.stdin.take().unwrap();
    for &generation in generations {
        eventually(|| {
            expected::life(&sized(look(), (160, 90))?, generation).map_err(|fault| format!("{generation}: {fault}"))
        });
        writeln!(keyboard).unwrap();
    }
    drop(keyboard);
    assert!(eventually(|| program.0.try_wait().unwrap().ok_or("the program is still running")).success());
}

fn step_through_both_displays(backend: &str, args: &[&str], generations: &[u32]) {
    let (Some(x11), Some(weston)) = (Xvfb::start(), Weston::start()) else { return };
    step_through(x11.attach(samples(backend).args(args)), generations, || Some(x11.window("^life").screenshot()));
    step_through(weston.attach(samples(backend).args(args)), generations, || weston.window_screenshot());
}

#[test]
fn a_window_shows_the_next_generation_after_each_switch() {
    let tour = tour();
    let Some(&last) = tour.last() else { return };
    let (script, generations) = (tour.join(","), Vec::from_iter(1..=tour.len() as u32 + 2));
    step_through_both_displays(last, &["--switch", &script], &generations);
    step_through_both_displays(last, &["--switch", &script, "--cold"], &generations);
}

#[test]
fn a_lost_device_is_recovered_and_the_sample_starts_again() {
    for backend in backends() {
        let picture = screenshot(samples(backend).args(LIFE).args(["--headless", "--frames=7", "--lose-device=4"]));
        expected::life(&picture, 3).expect(backend);
    }
}

#[test]
fn a_window_outlives_its_lost_device() {
    for backend in backends() {
        step_through_both_displays(backend, &["--lose-device=2"], &[1, 2, 1, 2, 3]);
    }
}
