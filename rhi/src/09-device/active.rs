//! Access to the backend in use, which a switch takes away from every other thread.

use super::{
    Core, Device,
    loss::{Deferring, WhileLost},
};
use crate::{
    Result,
    object::Maker,
    queue::Gpu,
    record::{Owner, Pool},
};
use parking_lot::RwLockReadGuard;
use std::{cell::Cell, ops::Deref, sync::Arc};

thread_local! {
    static GUARDS_HELD: Cell<u32> = const { Cell::new(0) };
}

pub(crate) enum Active<'a> {
    Held(RwLockReadGuard<'a, Arc<Gpu>>),
    Pinned(&'a Arc<Gpu>),
}

impl Core {
    fn gpu(&self) -> Active<'_> {
        // A nested call must not wait behind a switch, and an outermost one must, or the switch might never start.
        let is_nested = GUARDS_HELD.replace(GUARDS_HELD.get() + 1) > 0;
        Active::Held(if is_nested { self.active.read_recursive() } else { self.active.read() })
    }
}

impl Device {
    /// The backend in use, which stays so while the result is held. Take it before any other lock of the device's.
    pub(crate) fn gpu(&self) -> Active<'_> {
        self.1.as_ref().map_or_else(|| self.0.gpu(), Active::Pinned)
    }

    /// Holds the backend in use while `make` runs.
    pub(crate) fn with_maker<R>(&self, make: impl FnOnce(&Maker) -> R) -> R {
        let gpu = self.gpu();
        let deferring = Deferring(&gpu);
        make(&Maker { store: &self.0.store, backend: if self.2 == WhileLost::Defer { &deferring } else { &**gpu } })
    }

    /// Only the lists of a pinned device pay for an allocation.
    pub(super) fn as_owner(&self) -> Arc<dyn Owner> {
        if self.is_pinned() { Arc::new(self.clone()) } else { self.0.clone() }
    }

    /// The same device, fixed to one backend, for the host's own work in a move. That work is not the program's: it
    /// counts in no statistics and changes no contents' version.
    pub(crate) fn pinned(&self, gpu: &Arc<Gpu>) -> Self {
        Self(self.0.clone(), Some(gpu.clone()), WhileLost::Fail)
    }

    pub(crate) fn is_pinned(&self) -> bool {
        self.1.is_some()
    }
}

impl Owner for Core {
    fn pool(&self) -> &Pool {
        &self.pool
    }

    fn hold(&self, visit: &mut dyn FnMut(&Maker) -> Result<()>) -> Result<()> {
        visit(&Maker { store: &self.store, backend: &**self.gpu() })
    }
}

impl Owner for Device {
    fn pool(&self) -> &Pool {
        &self.0.pool
    }

    fn hold(&self, visit: &mut dyn FnMut(&Maker) -> Result<()>) -> Result<()> {
        self.with_maker(visit)
    }
}

impl Deref for Active<'_> {
    type Target = Arc<Gpu>;

    fn deref(&self) -> &Arc<Gpu> {
        match self {
            Self::Held(guard) => guard,
            Self::Pinned(gpu) => gpu,
        }
    }
}

impl Drop for Active<'_> {
    fn drop(&mut self) {
        if let Self::Held(_) = self {
            GUARDS_HELD.set(GUARDS_HELD.get() - 1);
        }
    }
}
