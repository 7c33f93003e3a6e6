//! Failures on demand, for testing how a program meets them.

use crate::{Error, ErrorKind, Result};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// A failure that [`Device::inject_fault`](crate::Device::inject_fault) can cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The device is lost, until [`Device::recover`](crate::Device::recover).
    DeviceLost,
    /// One call finds no memory.
    OutOfMemory,
}

#[derive(Default)]
pub(crate) struct Injector {
    /// Spares every call the lock.
    armed: AtomicBool,
    planned: Mutex<Option<(Fault, u64)>>,
}

impl Injector {
    pub fn plan(&self, fault: Option<(Fault, u64)>) -> bool {
        let mut planned = self.planned.lock();
        self.armed.store(fault.is_some(), Ordering::Relaxed);
        std::mem::replace(&mut *planned, fault).is_some()
    }

    /// Counts one call into a plugin, and fails if its turn has come.
    #[inline]
    pub fn pass(&self) -> Result<()> {
        if self.armed.load(Ordering::Relaxed) { self.count_down() } else { Ok(()) }
    }

    #[cold]
    fn count_down(&self) -> Result<()> {
        let mut planned = self.planned.lock();
        let Some((fault, _)) = planned.take_if(|(_, calls)| calls.checked_sub(1).map(|left| *calls = left).is_none())
        else {
            return Ok(());
        };
        self.armed.store(false, Ordering::Relaxed);
        Err(match fault {
            Fault::DeviceLost => Error::new(ErrorKind::DeviceLost, "a loss was injected"),
            Fault::OutOfMemory => Error::new(ErrorKind::OutOfMemory, "a lack of memory was injected").injected(),
        })
    }
}
