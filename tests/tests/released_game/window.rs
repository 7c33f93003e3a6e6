//! Starting those programs on a private display, and looking at the game.

use rhi_testing::{Running, Xvfb, eventually, picture::check_pixel};
use std::{env, process::Command};

pub fn run_each() {
    let Some(display) = Xvfb::start() else { return };
    let program = |name: &str, backend: &str| {
        let mut command = Command::new(env::current_exe().unwrap());
        display.attach(&mut command).env("RHI_TEST_PROGRAM", name).env("RHI_BACKEND", backend);
        command
    };
    for backend in ["vulkan", "gl"] {
        let _game = Running::spawn(&mut program("readme", backend));
        let window = display.window("My game");
        eventually(|| {
            let picture = window.screenshot();
            let (width, height) = picture.dimensions();
            check_pixel(&picture, (width / 2, height / 2), [255, 255, 0, 255], 0)?;
            // The triangle points up, so it is wide below the middle and narrow above it.
            check_pixel(&picture, (width * 2 / 5, height * 7 / 10), [255, 255, 0, 255], 0)?;
            check_pixel(&picture, (width * 2 / 5, height * 3 / 10), [0, 0, 0, 255], 0)
        });
    }
    for name in ["discovery", "bridge"] {
        assert!(program(name, "vulkan").status().unwrap().success(), "{name}");
    }
}
