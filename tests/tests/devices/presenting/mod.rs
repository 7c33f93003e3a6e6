//! Colour modes, frames that shaders write, and what is known of the display, on real window systems.
#![cfg(target_os = "linux")]

pub mod color;

use crate::{
    alone::is_alone_with,
    game::{Game, SIZE},
    setup::{self, BACKENDS, assert_silent, open},
};
use color::{COLORS, converted};
use rhi::*;
use rhi_testing::{Weston, eventually};
use std::{
    process::Command,
    sync::Arc,
    time::{Duration, Instant},
};
use winit::{
    dpi::PhysicalSize,
    event_loop::EventLoop,
    platform::{pump_events::EventLoopExtPumpEvents, wayland::EventLoopBuilderExtWayland},
    window::Window,
};

#[test]
fn an_srgb_display_shows_every_mode_on_every_backend_and_across_switches() -> Result<()> {
    let Some(mut game) = Game::start(setup::desc("vulkan")) else { return Ok(()) };
    for white in [None, Some(300.0)] {
        white.map(|nits| game.surface.set_white_nits(nits)).transpose()?;
        for (mode, color) in COLORS {
            game.surface.set_color_mode(mode);
            for backend in BACKENDS {
                game.device.switch(&SwitchDesc::new(*backend).keep_warm(true))?;
                // Each backend must be seen to change the screen.
                for color in [[0.125; 3], color] {
                    game.show(color)?;
                    game.assert_shows(
                        converted(color, mode, ColorMode::Srgb, white.map(f64::from)),
                        (backend, mode, color),
                    );
                }
                assert_eq!(game.surface.acquire(SIZE)?.unwrap().format(), mode.format());
            }
        }
    }
    assert!(game.surface.set_white_nits(f32::NAN).is_err());
    assert_silent(&game.device);
    Ok(())
}

#[test]
fn a_compute_shader_writes_the_frame() -> Result<()> {
    let Some(mut game) = Game::start(setup::desc("vulkan")) else { return Ok(()) };
    game.surface.set_storage(true);
    for (mode, format) in [(ColorMode::Srgb, "rgba8unorm"), (ColorMode::ScRgb, "rgba16float")] {
        game.surface.set_color_mode(mode);
        let shader = game.device.create_shader(ShaderDesc::wgsl(format!(
            "@group(0) @binding(0) var frame: texture_storage_2d<{format}, write>;
             var<immediate> blue: f32;
             @compute @workgroup_size(1) fn paint(@builtin(workgroup_id) at: vec3u) {{
                 textureStore(frame, at.xy, vec4f(f32(at.x) / 32, f32(at.y) / 64, blue, 1));
             }}"
        )))?;
        let pipeline = game.device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
        for (backend, blue) in BACKENDS.iter().zip([0.125f32, 0.375, 0.75]) {
            game.device.switch_to(backend)?;
            let (frame, mut list) = (game.surface.acquire(SIZE)?.unwrap(), game.device.record("frame"));
            let group = game
                .device
                .create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(0)?).texture(0, &frame))?;
            list.compute(|pass| {
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.set_immediates(&blue);
                pass.dispatch([SIZE[0], SIZE[1], 1]);
            });
            game.device.submit([list.finish()?])?;
            frame.present()?;
            game.assert_shows(converted([0.5, 0.25, blue], mode, ColorMode::Srgb, None), (backend, mode));
        }
    }
    game.surface.set_color_mode(ColorMode::Srgb);
    game.surface.set_srgb(true);
    assert!(game.surface.acquire(SIZE).unwrap_err().to_string().contains("set_srgb(false)"));
    assert_silent(&game.device);
    Ok(())
}

/// A change of size or a switch finds an image that was acquired for a frame that never came.
#[test]
fn with_vsync_and_every_workaround_srgb_frames_are_shown_and_dropped_ones_do_no_harm() -> Result<()> {
    if !is_alone_with(|test| _ = test.env("RHI_WORKAROUNDS", "all")) {
        return Ok(());
    }
    let Some(mut game) = Game::start(setup::desc("vulkan")) else { return Ok(()) };
    game.surface.set_vsync(Vsync::On);
    for backend in BACKENDS {
        game.device.switch_to(backend)?;
        for (srgb, shown) in [(true, 0.7354), (false, 0.5)] {
            game.surface.set_srgb(srgb);
            (0..4).try_for_each(|_| game.show([0.5; 3]))?;
            game.assert_shows([shown; 3], (backend, srgb));
            game.surface.acquire([8, 8])?.unwrap().present()?;
            game.surface.acquire(SIZE)?;
        }
    }
    assert_silent(&game.device);
    Ok(())
}

#[test]
fn x11_gives_the_refresh_interval_of_the_monitor_s_mode() -> Result<()> {
    let Some(game) = Game::start(setup::desc("vulkan")).filter(|_| rhi_testing::have_tools(&["xrandr"])) else {
        return Ok(());
    };
    // A dot clock of 50 MHz, and 1000 by 800 dots with the blanking.
    let mode = "--newmode test 50 800 840 900 1000 600 610 620 800";
    for words in [mode, "--addmode screen test", "--output screen --mode test"] {
        assert!(game.x11.attach(Command::new("xrandr").args(words.split(' '))).status().unwrap().success(), "{words}");
    }
    for backend in BACKENDS {
        game.device.switch_to(backend)?;
        let display = game.surface.display()?;
        assert_eq!((display.refresh_interval, display.max_nits), (Some(Duration::from_millis(16)), None));
    }
    Ok(())
}

#[test]
fn wayland_gives_the_refresh_interval_and_the_times_of_frames() -> Result<()> {
    let mut weston = None;
    let is_alone = open("vulkan").is_some()
        && rhi_testing::have_tools(&["weston", "weston-screenshooter"])
        && is_alone_with(|test| _ = weston.insert(Weston::start().unwrap()).attach(test));
    if !is_alone {
        return Ok(());
    }
    struct Idle;
    impl winit::application::ApplicationHandler for Idle {
        fn resumed(&mut self, _: &winit::event_loop::ActiveEventLoop) {}
        fn window_event(
            &mut self,
            _: &winit::event_loop::ActiveEventLoop,
            _: winit::window::WindowId,
            _: winit::event::WindowEvent,
        ) {
        }
    }
    let mut events = EventLoop::builder().with_wayland().with_any_thread(true).build().unwrap();
    #[expect(deprecated, reason = "the window is configured as it is made")]
    let window = events.create_window(Window::default_attributes().with_inner_size(PhysicalSize::<u32>::from(SIZE)));
    let window = Arc::new(window.unwrap());
    let device = setup::root().open(&setup::desc("vulkan").window(&window))?;
    let mut surface = device.create_surface(window)?;
    for backend in BACKENDS {
        device.switch_to(backend)?;
        let mut presented = Vec::new();
        let shown = eventually(|| {
            events.pump_app_events(Some(Duration::ZERO), &mut Idle);
            if let Some(frame) = surface.try_acquire(SIZE).unwrap() {
                presented.push((frame.number(), Instant::now()));
                frame.present().unwrap();
            }
            surface.last_shown().unwrap().filter(|_| presented.len() > 5).ok_or("no frame was shown")
        });
        let (_, began) =
            presented.iter().find(|(number, _)| *number == shown.frame).expect("it is this backend's frame");
        assert!((*began..Instant::now()).contains(&shown.time), "{backend}: {shown:?} for a frame of {began:?}");
        // Weston's headless output has 60 Hz.
        assert_eq!(surface.display()?.refresh_interval.map(|it| it.as_micros()), Some(16_666), "{backend}");
    }
    assert_silent(&device);
    Ok(())
}
