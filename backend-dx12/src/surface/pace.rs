//! A swapchain's queue of frames: waiting for room in it, and learning when they were shown.

use std::{
    collections::VecDeque,
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle},
    time::{Duration, Instant},
};
use windows::Win32::{
    Foundation::{HANDLE, WAIT_OBJECT_0},
    Graphics::Dxgi::{DXGI_FRAME_STATISTICS, IDXGISwapChain3},
    System::{
        Performance::{QueryPerformanceCounter, QueryPerformanceFrequency},
        Threading::WaitForSingleObject,
    },
};

/// More than DXGI's statistics lag behind.
const MOST_REMEMBERED: usize = 16;

pub(super) struct Pace {
    swapchain: IDXGISwapChain3,
    /// Each frame takes one signal from it.
    waitable: Option<OwnedHandle>,
    frames_in_flight: u32,
    has_room: bool,
    /// The frames that were presented without a signal. Those signals would let the queue grow for good.
    owed: u32,
    /// DXGI's count and the host's number of the latest frames.
    numbers: VecDeque<(u32, u64)>,
}

impl Pace {
    /// The swapchain is a waitable one.
    pub fn new(swapchain: &IDXGISwapChain3) -> Self {
        // SAFETY: it takes no pointers, and the handle is the caller's to close.
        let waitable = unsafe {
            Some(swapchain.GetFrameLatencyWaitableObject())
                .filter(|it| !it.is_invalid())
                .map(|it| OwnedHandle::from_raw_handle(it.0))
        };
        let (swapchain, numbers) = (swapchain.clone(), VecDeque::new());
        Self { swapchain, waitable, frames_in_flight: 1, has_room: false, owed: 0, numbers }
    }

    pub fn await_room(&mut self, timeout: Duration) -> bool {
        self.has_room = self.has_room || self.take_signal(timeout);
        while self.has_room && self.owed > 0 && self.take_signal(Duration::ZERO) {
            self.owed -= 1;
        }
        self.has_room
    }

    fn take_signal(&self, timeout: Duration) -> bool {
        let milliseconds = timeout.as_micros().div_ceil(1000).try_into().unwrap_or(u32::MAX);
        // SAFETY: the handle is open.
        let wait = |it: &OwnedHandle| unsafe { WaitForSingleObject(HANDLE(it.as_raw_handle()), milliseconds) };
        self.waitable.as_ref().is_none_or(|waitable| wait(waitable) == WAIT_OBJECT_0)
    }

    /// Comes before a present.
    pub fn take_room(&mut self, frames_in_flight: u32) -> windows::core::Result<()> {
        if frames_in_flight != self.frames_in_flight {
            // SAFETY: it takes no pointers.
            unsafe { self.swapchain.SetMaximumFrameLatency(frames_in_flight) }?;
            self.frames_in_flight = frames_in_flight;
        }
        self.owed = (self.owed + u32::from(!self.await_room(Duration::ZERO))).min(frames_in_flight);
        self.has_room = false;
        Ok(())
    }

    /// Follows a present.
    pub fn note_frame(&mut self, number: u64) {
        self.numbers.drain(..self.numbers.len().saturating_sub(MOST_REMEMBERED));
        // SAFETY: it takes no pointers.
        self.numbers.extend(unsafe { self.swapchain.GetLastPresentCount() }.map(|count| (count, number)));
    }

    /// There are no statistics before the first frame is shown, nor just after a change of mode.
    pub fn last_shown(&self) -> Option<(u64, Instant)> {
        let (mut shown, mut now, mut ticks_a_second) = (DXGI_FRAME_STATISTICS::default(), 0, 0);
        // SAFETY: each writes a local.
        unsafe {
            self.swapchain.GetFrameStatistics(&mut shown).ok()?;
            QueryPerformanceFrequency(&mut ticks_a_second).and(QueryPerformanceCounter(&mut now)).ok()?;
        }
        let &(_, number) = self.numbers.iter().find(|(count, _)| *count == shown.PresentCount)?;
        let since_sync = Duration::try_from_secs_f64((now - shown.SyncQPCTime) as f64 / ticks_a_second as f64).ok()?;
        // The time is that of a refresh, which may be a later one than the frame's.
        (shown.SyncRefreshCount == shown.PresentRefreshCount)
            .then_some((number, Instant::now().checked_sub(since_sync)?))
    }
}
