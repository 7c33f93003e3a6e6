//! Getting back the memory that only the queue still holds: objects that the program has dropped, and staging.

use super::{Gpu, Queue, despite_memory};
use crate::{
    Result,
    backend::{Driver, Object},
    object::Builder,
};
use rhi_abi::Handle;
use std::sync::{Arc, atomic::Ordering::Relaxed};

/// Each time this much has been made, the work from before the last such time is waited for. So what the program has
/// dropped and the queue still holds grows by at most twice as much.
const BYTES_BETWEEN_WAITS: u64 = 32 << 20;
/// About what the least buffer or texture costs a driver.
const LEAST_BYTES: u64 = 4 << 10;

/// The queue must not be locked.
impl Builder for Gpu {
    fn driver(&self) -> &Arc<Driver> {
        &self.driver
    }

    fn build(&self, object: &dyn Object) -> Result<()> {
        if let Some(bytes) = object.native_bytes(&self.driver.adapter).map(|bytes| bytes.max(LEAST_BYTES))
            && self.bytes_made.fetch_add(bytes, Relaxed) >= BYTES_BETWEEN_WAITS
        {
            self.bytes_made.store(bytes, Relaxed);
            despite_memory(self.wait_for_earlier_objects())?;
        }
        self.patiently(|| self.driver.realize(object)).map(drop)
    }

    fn make_room(&self) -> Result<()> {
        self.queue().make_room()
    }
}

impl Gpu {
    fn wait_for_earlier_objects(&self) -> Result<()> {
        let mut queue = self.queue();
        let serial = queue.flush()?;
        let earlier = std::mem::replace(&mut queue.state.checkpoint, serial);
        let is_over = earlier <= queue.state.completed;
        drop(queue);
        if is_over { Ok(()) } else { self.wait(earlier) }
    }

    /// As [`Queue::patiently`], for a step that runs while the queue is not locked.
    pub fn patiently<T>(&self, mut step: impl FnMut() -> Result<T>) -> Result<T> {
        match step() {
            Err(error) if error.waiting_may_help() => self.queue().make_room().and_then(|()| step()),
            outcome => outcome,
        }
    }
}

impl Queue<'_> {
    /// Runs a step that does nothing if it lacks memory, and then once more with all that waiting can free.
    pub fn patiently<T>(&mut self, mut step: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        match step(self) {
            Err(error) if error.waiting_may_help() => self.make_room().and_then(|()| step(self)),
            outcome => outcome,
        }
    }

    /// The object's native form. It may submit what is waiting, and wait for the GPU.
    pub fn realize(&mut self, object: &dyn Object) -> Result<Handle> {
        self.patiently(|queue| queue.gpu.driver.realize(object))
    }

    fn make_room(&mut self) -> Result<()> {
        despite_memory(self.flush())?;
        self.free_what_was_submitted()
    }

    pub(super) fn free_what_was_submitted(&mut self) -> Result<()> {
        if self.state.completed < self.state.serial {
            despite_memory(self.catch_up(self.state.serial, None))?;
        }
        self.state.staging.release_idle();
        Ok(())
    }
}
