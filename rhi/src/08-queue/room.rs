//! Getting back the memory that only the queue still holds: objects that the program has dropped, and staging.

use super::{Gpu, despite_memory};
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
        self.patiently(|| self.driver.build(object)).map(drop)
    }

    fn fill_table(&self, table: &crate::object::TableObject) -> Result<()> {
        let _heap = self.heap()?;
        self.write_numbers(table)
    }

    fn make_room(&self) -> Result<()> {
        despite_memory(self.flush())?;
        self.free_what_was_submitted()
    }
}

impl Gpu {
    fn wait_for_earlier_objects(&self) -> Result<()> {
        let serial = self.flush()?;
        let mut state = self.state.lock();
        let earlier = std::mem::replace(&mut state.checkpoint, serial);
        let is_over = earlier <= state.completed;
        drop(state);
        if is_over { Ok(()) } else { self.wait_if_possible(earlier).map(drop) }
    }

    /// Runs a step that does nothing if it lacks memory, and then once more with all that waiting can free.
    pub(super) fn patiently<T>(&self, mut step: impl FnMut() -> Result<T>) -> Result<T> {
        match step() {
            Err(error) if error.waiting_may_help() => self.make_room().and_then(|()| step()),
            outcome => outcome,
        }
    }

    /// The object's native form. It may submit what is waiting, and wait for the GPU.
    pub(super) fn realize(&self, object: &dyn Object) -> Result<Handle> {
        self.patiently(|| self.driver.realize(object))
    }

    pub(super) fn free_what_was_submitted(&self) -> Result<()> {
        let serial = self.state.lock().serial;
        despite_memory(self.wait_if_possible(serial))?;
        let idle = self.state.lock().staging.take_idle();
        drop(idle);
        self.pool.release_idle_memory();
        Ok(())
    }
}
