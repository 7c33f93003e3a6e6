//! A log or capture that the environment asks for and that cannot start, in a program with no logger.

use crate::{game::*, support::*};

#[test]
fn a_file_that_cannot_be_written_ends_the_log_or_capture_and_not_the_game() {
    let game = Game::with([gpu("vulkan")]);
    for file in [game.path("no such folder/file"), game.path("plugins")] {
        for (variable, failed_captures) in [("RHI_CAPTURE", 1), ("RHI_LOG_CALLS", 0)] {
            let launch = Launch::of(game.command().env(variable, &file));
            assert_eq!((launch.backend(), launch.all("capture").len()), ("vulkan", failed_captures));
            assert_says(&launch.complaint, &[variable, "cannot write", file.file_name().unwrap().to_str().unwrap()]);
        }
    }
}

#[test]
fn a_log_that_fails_leaves_the_capture_on() {
    let game = Game::with([gpu("vulkan")]);
    let capture = game.path("run.rhicap");
    let launch = Launch::of(game.command().env("RHI_LOG_CALLS", game.path("plugins")).env("RHI_CAPTURE", &capture));
    assert_eq!((launch.backend(), launch.all("capture")), ("vulkan", vec![]));
    rhi::replay::Capture::open(capture).unwrap();
}

#[test]
fn frames_that_are_mistyped_end_the_capture_too() {
    let game = Game::with([gpu("vulkan")]);
    let launch =
        Launch::of(game.command().env("RHI_CAPTURE", game.path("run.rhicap")).env("RHI_CAPTURE_FRAMES", "5-8"));
    assert_eq!(launch.backend(), "vulkan");
    assert_says(launch.all("capture")[0], &["RHI_CAPTURE_FRAMES", "5..8"]);
}
