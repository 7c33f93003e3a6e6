//! When frames were shown, as the compositor's `wp_presentation` tells it.

use crate::{
    protocol::*,
    queue::{Event, Proxy, Queue},
};
use std::{
    collections::VecDeque,
    ffi::c_void,
    time::{Duration, Instant},
};
use wayland_sys::common::wl_argument;

/// A frame that is never committed gets no answer, so older questions are forgotten.
const MOST_AWAITED: usize = 16;

/// What the compositor has said so far.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    /// The number of the latest frame that was shown, and when that was.
    pub last_shown: Option<(u64, Instant)>,
    /// Zero if it is unknown, or varies.
    pub refresh_ns: u64,
}

pub(crate) struct Feedback {
    awaited: VecDeque<(u64, Proxy)>,
    presentation: Proxy,
    clock: libc::clockid_t,
    timing: Timing,
}

impl Feedback {
    /// `None` if the compositor lacks the protocol.
    ///
    /// # Safety
    /// It is the queue's display.
    pub unsafe fn new(queue: &mut Queue, display: *mut c_void) -> Option<Self> {
        // SAFETY: the caller's promise, and each request has the arguments of its signature.
        let presentation = unsafe {
            let registry = queue.stand_in(display)?.make(DISPLAY_GET_REGISTRY, &mut [NEW], &REGISTRY)?;
            queue.round_trip().ok()?;
            let global = registry.take_events().into_iter().find(|it| it.text == PRESENTATION_NAME.to_bytes())?;
            let [name, version] = [global.numbers[0], 1].map(|u| wl_argument { u });
            let interface = wl_argument { s: PRESENTATION_NAME.as_ptr() };
            registry.make(REGISTRY_BIND, &mut [name, interface, version, NEW], &PRESENTATION)?
        };
        Some(Self { awaited: VecDeque::new(), presentation, clock: libc::CLOCK_MONOTONIC, timing: Timing::default() })
    }

    /// Asks about the surface's next commit.
    ///
    /// # Safety
    /// `surface` stands for a `wl_surface`.
    pub unsafe fn request(&mut self, surface: &Proxy, frame: u64) {
        self.timing();
        self.awaited.drain(..self.awaited.len().saturating_sub(MOST_AWAITED));
        // SAFETY: the caller's promise, and these are the arguments of its signature.
        let made =
            unsafe { self.presentation.make(PRESENTATION_FEEDBACK, &mut [surface.as_argument(), NEW], &FEEDBACK) };
        self.awaited.extend(made.map(|proxy| (frame, proxy)));
    }

    /// With the answers that have been dispatched.
    pub fn timing(&mut self) -> Timing {
        self.clock = self.presentation.take_events().last().map_or(self.clock, |it| it.numbers[0] as _);
        self.awaited.retain(|(frame, proxy)| {
            let answer = proxy.take_events().into_iter().find(|event| event.opcode != FEEDBACK_SYNC_OUTPUT);
            if let Some(Event { opcode: FEEDBACK_PRESENTED, numbers: [high, low, nanos, refresh, ..], .. }) = answer {
                let time = instant(self.clock, u64::from(high) << 32 | u64::from(low), nanos);
                self.timing = Timing { last_shown: time.map(|time| (*frame, time)), refresh_ns: refresh.into() };
            }
            answer.is_none()
        });
        self.timing
    }
}

impl Drop for Feedback {
    fn drop(&mut self) {
        // SAFETY: the request has no arguments, and the object is not used again.
        unsafe { self.presentation.send(PRESENTATION_DESTROY) }
    }
}

fn instant(clock: libc::clockid_t, seconds: u64, nanos: u32) -> Option<Instant> {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes a local, and refuses a clock that it does not know.
    (unsafe { libc::clock_gettime(clock, &mut now) } == 0).then_some(())?;
    let then = Duration::from_secs(seconds).checked_add(Duration::from_nanos(nanos.into()))?;
    Instant::now().checked_sub(Duration::new(now.tv_sec as u64, now.tv_nsec as u32).saturating_sub(then))
}
