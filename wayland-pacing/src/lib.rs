//! Vsync and present times on Wayland.
//!
//! A driver's FIFO mode waits for the compositor's frame callback, which a hidden window never gets. So a backend
//! presents without waiting, and this waits for the same callback with a limit.

#![cfg(unix)]

mod feedback;
mod protocol;
mod queue;

pub use feedback::Timing;

use feedback::Feedback;
use protocol::{CALLBACK, NEW, SURFACE_FRAME};
use queue::{Proxy, Queue};
use rhi_abi::{
    Display, Platform, PresentDesc, Status, SurfaceDesc, Vsync,
    sdk::{Error, Result},
};
use std::{
    io,
    time::{Duration, Instant},
};

/// Longer than any display's refresh. It is the frame time of a hidden window.
const PATIENCE: Duration = Duration::from_millis(50);

/// Paces the frames of one window.
pub struct Pacer {
    callback: Option<Proxy>,
    /// When the callback is no longer waited for.
    deadline: Instant,
    frames_in_flight: u32,
    feedback: Option<Feedback>,
    surface: Proxy,
    /// Last, since the rest is on it.
    queue: Queue,
}

fn gone(error: io::Error) -> Error {
    Error::new(Status::SurfaceLost, format_args!("the compositor is gone: {error}"))
}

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
        unsafe {
            let mut queue = Queue::new(display.connection.0.cast())?;
            let (surface, feedback) = (queue.stand_in(desc.object.0)?, Feedback::new(&mut queue, display.connection.0));
            Some(Self { callback: None, deadline: Instant::now(), frames_in_flight: 0, feedback, surface, queue })
        }
    }

    /// As `PresentingTable::await_room`.
    ///
    /// The compositor holds one frame, so a second one in flight is recorded meanwhile and waits in [`Self::pace`]. A
    /// program that will not wait here must not wait there either.
    pub fn await_room(&mut self, timeout: Duration) -> Result<bool> {
        if self.frames_in_flight > 1 && !timeout.is_zero() { Ok(true) } else { self.wait(timeout).map_err(gone) }
    }

    /// Comes before the driver's present, which makes the commit. It waits for the display if `vsync` asks for that, and
    /// gives the mode that the swapchain should have.
    pub fn pace(&mut self, desc: &PresentDesc) -> Result<Vsync> {
        let is_paced = desc.vsync == Vsync::On;
        self.wait(if is_paced { PATIENCE } else { Duration::ZERO }).map_err(gone)?;
        // SAFETY: it stands for a `wl_surface`, whose `frame` has one argument.
        unsafe {
            self.feedback.iter_mut().for_each(|feedback| feedback.request(&self.surface, desc.frame));
            if is_paced && self.callback.is_none() {
                self.callback = self.surface.make(SURFACE_FRAME, &mut [NEW], &CALLBACK);
            }
        }
        self.frames_in_flight = desc.frames_in_flight;
        self.deadline = Instant::now() + if is_paced { PATIENCE } else { Duration::ZERO };
        Ok(if is_paced { Vsync::Latest } else { desc.vsync })
    }

    /// It does not wait.
    pub fn timing(&mut self) -> Result<Timing> {
        self.queue.read(Duration::ZERO).map_err(gone)?;
        Ok(self.feedback.as_mut().map(Feedback::timing).unwrap_or_default())
    }

    /// Says whether there is no more to wait for.
    fn wait(&mut self, timeout: Duration) -> io::Result<bool> {
        let (end, mut left) = (self.deadline.min(Instant::now() + timeout.min(PATIENCE)), Duration::ZERO);
        loop {
            self.queue.read(left)?;
            self.callback.take_if(|callback| !callback.take_events().is_empty());
            left = end.saturating_duration_since(Instant::now());
            if self.callback.is_none() || left.is_zero() {
                return Ok(self.callback.is_none() || end == self.deadline);
            }
        }
    }
}
