//! One window, for a command that pumps its events.

use anyhow::{Context, Result};
use std::sync::Arc;
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::{KeyEvent, WindowEvent},
    event_loop::ActiveEventLoop,
    keyboard::{Key, NamedKey},
    window::{Window, WindowId},
};

pub struct Events {
    title: &'static str,
    size: [u32; 2],
    window: Option<Arc<Window>>,
    failure: Option<winit::error::OsError>,
    pub is_closed: bool,
}

impl Events {
    pub fn new(title: &'static str, size: [u32; 2]) -> Self {
        Self { title, size, window: None, failure: None, is_closed: false }
    }

    /// `None` until the system lets it be opened.
    pub fn window(&mut self) -> Result<Option<Arc<Window>>> {
        self.failure.take().map_or(Ok(self.window.clone()), Err).context("cannot open a window")
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        if let Some(window) = self.window.as_ref().filter(|_| self.size != size) {
            // The answer comes with `inner_size`.
            let _ = window.request_inner_size(PhysicalSize::<u32>::from(size));
        }
        self.size = size;
    }
}

impl ApplicationHandler for Events {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let size = PhysicalSize::<u32>::from(self.size);
        match event_loop.create_window(Window::default_attributes().with_title(self.title).with_inner_size(size)) {
            Ok(window) => self.window = Some(Arc::new(window)),
            Err(error) => self.failure = Some(error),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.is_closed |= matches!(
            event,
            WindowEvent::CloseRequested
                | WindowEvent::KeyboardInput { event: KeyEvent { logical_key: Key::Named(NamedKey::Escape), .. }, .. }
        );
    }
}
