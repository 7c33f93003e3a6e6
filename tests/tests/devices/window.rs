//! Faults and switches on a device that has a real window.
#![cfg(target_os = "linux")]

use crate::{
    alone::is_alone,
    setup::{self, BACKENDS, assert_silent, open},
    soak::{Footprint, assert_flat},
};
use rhi::*;
use rhi_testing::{Xvfb, eventually, picture::check_pixel};
use std::{env, sync::Arc};
use winit::{dpi::PhysicalSize, event_loop::EventLoop, platform::x11::EventLoopBuilderExtX11, window::Window};

const SIZE: [u32; 2] = [32, 32];

struct Game {
    surface: Surface,
    device: Device,
    frames: u8,
    _events: EventLoop<()>,
    x11: Xvfb,
}

impl Game {
    /// `None` unless this is the test's own process.
    fn start(desc: DeviceDesc) -> Option<Self> {
        let x11 = open("vulkan").and_then(|_| Xvfb::start()).filter(|_| is_alone())?;
        // SAFETY: the test is alone in its process, and no driver is running.
        unsafe { env::set_var("DISPLAY", x11.display()) };
        let events = EventLoop::builder().with_x11().with_any_thread(true).build().unwrap();
        #[expect(deprecated, reason = "on X11 a window needs no running loop")]
        let window =
            events.create_window(Window::default_attributes().with_inner_size(PhysicalSize::<u32>::from(SIZE)));
        let window = Arc::new(window.unwrap());
        let device = setup::root().open(&desc.window(&window)).unwrap();
        let mut surface = device.create_surface(window).unwrap();
        surface.set_srgb(false);
        surface.set_vsync(Vsync::Off);
        Some(Self { surface, device, frames: 0, _events: events, x11 })
    }

    /// Each frame has another shade of red.
    fn frame(&mut self) -> Result<()> {
        self.frames = self.frames.wrapping_add(1);
        let (frame, mut list) = (self.surface.acquire(SIZE)?.unwrap(), self.device.record("frame"));
        list.render(&[Target::clear(&frame, [f32::from(self.frames) / 255.0, 1.0, 0.0, 1.0])], |_| {});
        self.device.submit([list.finish()?])?;
        frame.present()
    }

    #[track_caller]
    fn assert_shows_a_frame(&mut self) {
        self.frame().unwrap();
        eventually(|| check_pixel(&self.x11.screenshot(), (16, 16), [self.frames, 255, 0, 255], 0));
    }

    /// Fails each plugin call of `work` in turn, and gives their number.
    fn sweep(&mut self, fault: Fault, home: &str, work: impl Fn(&mut Self) -> Result<()>) -> u64 {
        for call in 0.. {
            self.device.switch_to(home).unwrap();
            self.frame().unwrap();
            self.device.inject_fault(fault, call);
            let outcome = work(self);
            if self.device.cancel_fault() {
                return outcome.map(|()| call).unwrap();
            }
            assert!(fault == Fault::DeviceLost || !self.device.is_lost(), "call {call} gave {outcome:?}");
            assert_eq!(self.device.recover().unwrap().lost_textures, [], "the game has no texture of its own");
            self.assert_shows_a_frame();
        }
        unreachable!("work has an end")
    }
}

#[test]
fn it_shows_frames_after_a_fault_at_each_call_of_a_frame_or_a_switch() {
    let Some(mut game) = Game::start(setup::desc("vulkan")) else { return };
    for (from, to) in BACKENDS.iter().zip(BACKENDS.iter().cycle().skip(1)) {
        for fault in [Fault::OutOfMemory, Fault::DeviceLost] {
            assert!(game.sweep(fault, from, Game::frame) >= 3);
        }
        assert!(game.sweep(Fault::OutOfMemory, from, |game| game.device.switch_to(to).map(drop)) >= 10);
    }
    assert_silent(&game.device);
}

#[test]
fn warm_and_cold_switches_leave_memory_threads_and_descriptors_flat() {
    let Some(mut game) = Game::start(DeviceDesc::new().backend("vulkan")) else { return };
    let mut run = |rounds| {
        for keep_warm in [true, false].repeat(rounds) {
            for backend in BACKENDS {
                game.device.switch(&SwitchDesc::new(*backend).keep_warm(keep_warm)).unwrap();
                game.frame().unwrap();
            }
        }
        game.assert_shows_a_frame();
        game.device.wait_idle().map(|()| Footprint::now()).unwrap()
    };
    assert_flat([run(5), run(30)]);
}
