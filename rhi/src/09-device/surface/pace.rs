//! Holding a program back until the GPU and the display have room for its next frame.

use crate::{Result, device::Device, object::SurfaceObject, queue::Gpu};
use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
    time::Duration,
};
use web_time::Instant;

/// Longer than any display's refresh. A hidden window may never show a frame, and gets the next after this long.
const PATIENCE: Duration = Duration::from_millis(250);

pub(super) struct Pace {
    pub frames_in_flight: u32,
    /// The serials of the latest presents, oldest first.
    presents: VecDeque<(Weak<Gpu>, u64)>,
    presented: u64,
    last_present: Instant,
}

impl Pace {
    pub fn new() -> Self {
        Self { frames_in_flight: 2, presents: VecDeque::new(), presented: 0, last_present: Instant::now() }
    }

    pub fn next_frame(&self) -> u64 {
        self.presented + 1
    }

    pub fn note_present(&mut self, gpu: &Arc<Gpu>, serial: u64) {
        self.presents.push_back((Arc::downgrade(gpu), serial));
        (self.presented, self.last_present) = (self.next_frame(), Instant::now());
    }

    /// Says whether there is room, which there always is after waiting.
    pub fn make_room(&mut self, device: &Device, surface: &SurfaceObject, may_wait: bool) -> Result<bool> {
        while self.presents.len() >= self.frames_in_flight as usize
            && let Some((gpu, serial)) = self.presents.front()
        {
            match gpu.upgrade() {
                Some(gpu) if may_wait => _ = gpu.wait_if_possible(*serial)?,
                Some(gpu) if gpu.wait_for(*serial, Duration::ZERO)? < *serial => return Ok(false),
                _ => {}
            }
            self.presents.pop_front();
        }
        let (driver, patience) = (&device.gpu().driver, PATIENCE.saturating_sub(self.last_present.elapsed()));
        if !driver.has_built(&surface.slot) || !surface.is_usable() {
            return Ok(true);
        }
        let timeout = if may_wait { patience } else { Duration::ZERO };
        // SAFETY: the caller has the `Surface` to itself, so no frame is being presented.
        let has_room = unsafe { surface.ask(driver, |it| it.await_room(timeout)) }?;
        Ok(has_room || timeout == patience)
    }

    pub fn finish(&mut self) {
        for (gpu, serial) in self.presents.drain(..) {
            // A device that cannot wait runs nothing more.
            let _ = gpu.upgrade().map(|gpu| gpu.wait(serial));
        }
    }
}
