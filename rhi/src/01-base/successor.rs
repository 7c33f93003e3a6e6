//! What a reload leaves in the thing that it replaces.

use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// What stands in for a shader or pipeline since a reload. Lists that were recorded before keep the old one.
pub(crate) struct Successor<T> {
    /// Spares the lock where nothing was ever reloaded.
    exists: AtomicBool,
    latest: Mutex<Option<T>>,
}

impl<T> Default for Successor<T> {
    fn default() -> Self {
        Self { exists: AtomicBool::new(false), latest: Mutex::new(None) }
    }
}

impl<T: Clone> Successor<T> {
    #[inline(always)]
    pub fn get(&self) -> Option<T> {
        if self.exists.load(Ordering::Acquire) { self.latest.lock().clone() } else { None }
    }

    pub fn set(&self, successor: T) {
        let _replaced = self.latest.lock().replace(successor);
        self.exists.store(true, Ordering::Release);
    }
}
