//! A phone's life cycle: the window goes when the app is suspended, and another comes when it resumes.
#![cfg(target_os = "linux")]

use crate::{
    game::{Game, SIZE},
    setup::{self, BACKENDS, assert_silent},
};
use rhi::*;

#[test]
fn every_resource_and_setting_outlives_the_window_on_every_backend() -> Result<()> {
    let Some(mut game) = Game::start(setup::desc("gles")) else { return Ok(()) };
    let texture = game.device.create_texture(&TextureDesc::target([2, 2], Format::Rgba8Unorm))?;
    let backends = [&["gles"], BACKENDS].concat();
    for (round, (from, to)) in (1u8..).zip(backends.iter().zip(backends.iter().cycle().skip(1))) {
        game.device.write_texture(&texture, &[round; 16])?;
        for resume_on in [from, to] {
            game.assert_shows_a_frame();
            game.surface.release_window();
            game.reopen_window();
            assert!(game.surface.needs_new_window() && game.surface.acquire(SIZE)?.is_none());
            assert_eq!(game.surface.display().unwrap_err().rule(), Some(Rule::Usage));

            game.device.switch(&SwitchDesc::new(*resume_on).keep_warm(true))?;
            assert_eq!(game.device.adapter().backend, *resume_on);
            game.surface.replace_window(game.window.clone())?;
            assert_eq!((game.surface.format(), game.surface.vsync()), (Format::Rgba8Unorm, Vsync::Off));
            game.assert_shows_a_frame();
            assert_eq!(game.device.read_texture(&texture)?.wait()?, [round; 16]);
        }
    }
    assert_silent(&game.device);
    Ok(())
}
