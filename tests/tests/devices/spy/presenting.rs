//! The Vulkan backend on a simulated display.

use super::{display::display, is_spied_on};
use crate::{
    game::{Game, SIZE},
    presenting::color::{COLORS, converted},
    setup::{self, assert_silent},
};
use ash::vk::{ColorSpaceKHR as Space, Format as Native};
use rhi::*;
use std::time::{Duration, Instant};

const EIGHT_BITS: (Native, Space) = (Native::B8G8R8A8_UNORM, Space::SRGB_NONLINEAR);
const TEN_BITS: (Native, Space) = (Native::A2R10G10B10_UNORM_PACK32, Space::SRGB_NONLINEAR);
const SC_RGB: (Native, Space) = (Native::R16G16B16A16_SFLOAT, Space::EXTENDED_SRGB_LINEAR_EXT);
const HDR_10: (Native, Space) = (Native::A2B10G10R10_UNORM_PACK32, Space::HDR10_ST2084_EXT);
/// Half floats and PQ, but not together as either mode needs.
const UNUSABLE: [(Native, Space); 2] =
    [(Native::R16G16B16A16_SFLOAT, Space::SRGB_NONLINEAR), (Native::B8G8R8A8_UNORM, Space::HDR10_ST2084_EXT)];

fn start(prepare: fn(&mut super::display::Display)) -> Option<Game> {
    is_spied_on().then(|| prepare(&mut display()))?;
    Game::start(setup::desc("vulkan"))
}

#[test]
fn each_mode_takes_the_best_swapchain_and_is_converted_to_it() -> Result<()> {
    let [srgb, ten, sc_rgb, hdr] = [ColorMode::Srgb, ColorMode::Srgb10, ColorMode::ScRgb, ColorMode::Hdr10];
    let Some(mut game) = start(|_| ()) else { return Ok(()) };
    let native = |mode| [EIGHT_BITS, TEN_BITS, SC_RGB, HDR_10][ColorMode::raw(mode) as usize];
    // What the display takes, and what each of the three modes is shown as.
    for (taken, shown_as) in [
        (&[srgb, ten, sc_rgb, hdr][..], [ten, sc_rgb, hdr]),
        (&[srgb, ten, hdr], [ten, hdr, hdr]),
        (&[srgb, sc_rgb], [srgb, sc_rgb, sc_rgb]),
        (&[srgb, ten], [ten; 3]),
        (&[srgb], [srgb; 3]),
    ] {
        display().more_formats = UNUSABLE.into_iter().chain(taken[1..].iter().map(|&mode| native(mode))).collect();
        assert_eq!(game.surface.display()?.color_modes, taken);
        for (mode, shown_as) in [ten, sc_rgb, hdr].into_iter().zip(shown_as) {
            game.surface.set_color_mode(mode);
            for color in COLORS.iter().filter(|it| it.0 == mode).map(|it| it.1) {
                game.show(color)?;
                assert_eq!(display().format, native(shown_as), "{mode:?} on {taken:?}");
                let expected = converted(color, mode, shown_as, None).map(|value| value.clamp(0.0, 1.0));
                game.assert_shows(expected, (mode, shown_as, color));
            }
        }
    }
    assert_silent(&game.device);
    Ok(())
}

#[test]
fn the_next_frame_is_shown_when_the_display_loses_its_mode() -> Result<()> {
    let Some(mut game) = start(|display| display.more_formats = vec![SC_RGB]) else { return Ok(()) };
    game.surface.set_color_mode(ColorMode::ScRgb);
    game.show([0.25; 3])?;
    display().more_formats.clear();
    // As a driver would, by calling the swapchain out of date.
    game.surface.set_vsync(Vsync::On);
    game.show([0.5; 3])?;
    game.assert_shows(converted([0.5; 3], ColorMode::ScRgb, ColorMode::Srgb, None), "sRGB");
    Ok(())
}

fn frames_are_as_old_as_the_frames_in_flight(game: &mut Game) -> Result<()> {
    game.surface.set_vsync(Vsync::On);
    for (asked, expected) in [(None, 2), (Some(1), 1), (Some(3), 3), (Some(4), 4)] {
        asked.inspect(|&frames| game.surface.set_frames_in_flight(frames));
        let mut ages = Vec::new();
        while ages.len() < 12 {
            let start = Instant::now();
            let frame = game.surface.acquire(SIZE)?.unwrap();
            let acquired = display().refreshes;
            frame.present()?;
            let shown = Some(display()).map(|it| (it.refreshes - acquired, it.queue.len())).unwrap();
            ages.push(shown);
            game.device.wait_idle()?;
            // On a machine this busy, the host may have taken the window for a hidden one.
            if start.elapsed() > Duration::from_millis(100) {
                display().queue.clear();
                ages.clear();
            }
        }
        assert_eq!(
            ages[6..],
            [(0, expected); 6],
            "no refresh passes in `present`, and the frame is so far back in the queue"
        );
    }
    assert_silent(&game.device);
    Ok(())
}

#[test]
fn without_present_waits_a_frame_is_shown_two_refreshes_after_it_was_acquired() -> Result<()> {
    let Some(mut game) = start(|_| ()) else { return Ok(()) };
    frames_are_as_old_as_the_frames_in_flight(&mut game)?;
    assert_eq!(game.surface.last_shown()?, None);
    Ok(())
}

#[test]
fn with_present_waits_it_is_too_and_its_time_is_known() -> Result<()> {
    let Some(mut game) = start(|display| display.has_present_wait = true) else { return Ok(()) };
    frames_are_as_old_as_the_frames_in_flight(&mut game)?;
    rhi_testing::eventually(|| {
        game.frame().unwrap();
        let (before, number) = (Instant::now(), game.surface.acquire(SIZE).unwrap().unwrap().number());
        let shown = game.surface.last_shown().unwrap();
        shown.filter(|it| it.frame == number - 4 && it.time >= before).ok_or(format!("{shown:?} before frame {number}"))
    });
    Ok(())
}

#[test]
fn try_acquire_gives_no_frame_until_a_refresh_makes_room_and_a_hidden_window_does_not_starve_it() -> Result<()> {
    let Some(mut game) = start(|_| ()) else { return Ok(()) };
    game.surface.set_vsync(Vsync::On);
    let fill_queue = |game: &mut Game| {
        rhi_testing::eventually(|| {
            (0..3).try_for_each(|_| game.frame()).and_then(|()| game.device.wait_idle()).unwrap();
            game.surface.try_acquire(SIZE).unwrap().map_or(Ok(display().refreshes), |_| Err("there is room"))
        })
    };
    for is_hidden in [false, true] {
        let refreshes = fill_queue(&mut game);
        display().queue.drain(..usize::from(!is_hidden));
        rhi_testing::eventually(|| game.surface.try_acquire(SIZE).unwrap().map(drop).ok_or("there is no room"));
        assert_eq!(display().refreshes, refreshes);
    }
    Ok(())
}

#[test]
fn an_adapter_that_cannot_present_is_passed_over_or_fails_the_switch() -> Result<()> {
    let Some(mut game) = start(|_| ()) else { return Ok(()) };
    game.device.switch_to("gl")?;
    display().refuses_swapchains = true;
    let refusal = game.device.switch_to("vulkan").unwrap_err().to_string();
    assert!(refusal.contains("cannot present to the window"), "{refusal}");
    game.assert_shows_a_frame();

    display().denies_support = true;
    let (device, attempts) =
        setup::root().open_with_attempts(&DeviceDesc::new().backend("vulkan,gl").window(&game.window))?;
    assert_eq!(device.adapter().backend, "gl");
    assert!(attempts[0].error.to_string().contains("lacks the feature PRESENT"), "{attempts:?}");
    Ok(())
}
