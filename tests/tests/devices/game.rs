//! A device with a real window of X11's.
#![cfg(target_os = "linux")]

use crate::{
    alone::is_alone,
    setup::{self, open},
};
use rhi::*;
use rhi_testing::{Xvfb, eventually, picture::check_pixel};
use std::{env, sync::Arc};
use winit::{dpi::PhysicalSize, event_loop::EventLoop, platform::x11::EventLoopBuilderExtX11, window::Window};

pub const SIZE: [u32; 2] = [32, 32];

pub struct Game {
    pub surface: Surface,
    pub device: Device,
    frames: u8,
    pub window: Arc<Window>,
    events: EventLoop<()>,
    pub x11: Xvfb,
}

fn open_window(events: &EventLoop<()>) -> Arc<Window> {
    #[expect(deprecated, reason = "on X11 a window needs no running loop")]
    let window = events.create_window(Window::default_attributes().with_inner_size(PhysicalSize::<u32>::from(SIZE)));
    Arc::new(window.unwrap())
}

impl Game {
    /// `None` unless this is the test's own process.
    pub fn start(desc: DeviceDesc) -> Option<Self> {
        let x11 = open("vulkan").and_then(|_| Xvfb::start()).filter(|_| is_alone())?;
        // SAFETY: the test is alone in its process, and no driver is running.
        unsafe { env::set_var("DISPLAY", x11.display()) };
        let events = EventLoop::builder().with_x11().with_any_thread(true).build().unwrap();
        let window = open_window(&events);
        let device = setup::root().open(&desc.window(&events.owned_display_handle())).unwrap();
        let mut surface = device.create_surface(window.clone()).unwrap();
        surface.set_srgb(false);
        surface.set_vsync(Vsync::Off);
        Some(Self { surface, device, frames: 0, window, events, x11 })
    }

    /// Opens another window in place of its own, which nothing else may hold.
    #[track_caller]
    pub fn reopen_window(&mut self) {
        let old = std::mem::replace(&mut self.window, open_window(&self.events));
        drop(Arc::into_inner(old).expect("the old window is still held"));
    }

    /// Each frame has another shade of red.
    pub fn frame(&mut self) -> Result<()> {
        self.frames = self.frames.wrapping_add(1);
        self.show([f32::from(self.frames) / 255.0, 1.0, 0.0])
    }

    #[track_caller]
    pub fn assert_shows_a_frame(&mut self) {
        self.frame().unwrap();
        eventually(|| check_pixel(&self.x11.screenshot(), (16, 16), [self.frames, 255, 0, 255], 0));
    }

    /// Shows a frame of one colour, as a shader would write it.
    pub fn show(&mut self, [red, green, blue]: [f32; 3]) -> Result<()> {
        let (frame, mut list) = (self.surface.acquire(SIZE)?.unwrap(), self.device.record("frame"));
        list.render(&[Target::clear(&frame, [red, green, blue, 1.0])], |_| {});
        self.device.submit([list.finish()?])?;
        frame.present()
    }

    /// Waits for the screen to show values from 0 to 1, within a step of rounding.
    #[track_caller]
    pub fn assert_shows(&self, color: [f64; 3], what: impl std::fmt::Debug) {
        let [red, green, blue] = color.map(|value| (value * 255.0).round() as u8);
        let check = || check_pixel(&self.x11.screenshot(), (16, 16), [red, green, blue, 255], 1);
        eventually(|| check().map_err(|fault| format!("{what:?}: {fault}")));
    }
}
