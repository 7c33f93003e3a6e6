//! Staying within Metal's command buffers.
//!
//! A Metal queue has 4096 of them, wgpu takes up to three for each pass, and it gives up the device when they run out.
//! The three shares below add up to less, and hold over Vulkan too, where they can be tested.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

/// For lists that are encoded and not yet submitted. Others are encoded as they are submitted.
const MOST_AHEAD: u32 = 1024;
/// For one submission to wgpu. A longer list takes several.
pub(crate) const MOST_IN_A_PART: u32 = 384;
/// For submissions that are not complete. The next one waits for the oldest.
pub(crate) const MOST_RUNNING: u32 = 1536;

/// Counts the command buffers of lists that are encoded ahead of their submission.
#[derive(Default)]
pub(crate) struct Budget(Arc<AtomicU32>);

/// Command buffers that go back to their [`Budget`] when this is dropped.
pub(crate) struct Share {
    pub command_buffers: u32,
    taken: Arc<AtomicU32>,
}

impl Budget {
    pub fn take(&self, command_buffers: u32) -> Option<Share> {
        let add = |taken: u32| Some(taken + command_buffers).filter(|&taken| taken <= MOST_AHEAD);
        self.0.fetch_update(Relaxed, Relaxed, add).ok().map(|_| Share { command_buffers, taken: self.0.clone() })
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.taken.fetch_sub(self.command_buffers, Relaxed);
    }
}
