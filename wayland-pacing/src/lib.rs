//! Vsync on Wayland.
//!
//! A driver's FIFO mode waits for the compositor's frame callback, which a hidden window never gets. So a backend
//! presents without waiting, and this waits for the same callback with a limit.

#![cfg(unix)]

mod callback;

use callback::FrameCallback;
use rhi_abi::{
    Display, Platform, Status, SurfaceDesc, Vsync,
    sdk::{Error, Result},
};
use std::{
    io,
    time::{Duration, Instant},
};

/// Longer than any display's refresh. It is the frame time of a hidden window.
const PATIENCE: Duration = Duration::from_millis(50);

/// Paces the frames of one window.
pub struct Pacer(FrameCallback);

impl Pacer {
    /// `None` on other window systems.
    ///
    /// # Safety
    /// The window is on the display, and both outlive the result.
    pub unsafe fn new(display: Display, desc: &SurfaceDesc) -> Option<Self> {
        if desc.platform != Platform::Wayland {
            return None;
        }
        // SAFETY: by the caller's promise, these are a live `wl_display` and a `wl_surface` on it.
        unsafe { FrameCallback::new(display.connection.0.cast(), desc.object.0.cast()) }.map(Self)
    }

    /// Waits for the display if `vsync` asks for that, and gives the mode that the swapchain should have.
    pub fn pace(&mut self, vsync: Vsync) -> Result<Vsync> {
        if vsync != Vsync::On {
            return Ok(vsync);
        }
        self.wait()
            .map_err(|error| Error::new(Status::SurfaceLost, format_args!("the compositor is gone: {error}")))?;
        // The driver's present makes the commit.
        self.0.request();
        Ok(Vsync::Latest)
    }

    fn wait(&mut self) -> io::Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while self.0.is_awaited()?
            && let Some(left) = deadline.checked_duration_since(Instant::now())
        {
            self.0.read_events(left)?;
        }
        Ok(())
    }
}
