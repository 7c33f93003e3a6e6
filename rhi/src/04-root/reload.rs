//! Starting a plugin's new code beside its old code.

use super::{Root, cannot_load, loader, refuse};
use crate::{
    Result,
    backend::{Provider, Started},
};
use rhi_abi::RENDER_SYSTEM;
use std::{path::Path, sync::Arc};

/// New code that is running but not registered. Dropping it stops the code, once nothing uses it.
pub(crate) struct Staged {
    started: Started,
    root: Root,
}

impl Root {
    /// Whether later loads run from a private copy of the file, so that overwriting the file is harmless. It is on at
    /// first. Turn it off for a profiler or a backtrace to find a plugin's symbols.
    ///
    /// A plugin in a folder that cannot be written is copied to the temporary folder. If it does not load from there, as
    /// when it needs the libraries beside it, it runs from its own file.
    pub fn load_from_copies(&self, on: bool) {
        self.0.state.lock().in_place = !on;
    }

    /// Starts what the file of a running plugin holds now.
    ///
    /// # Safety
    /// As for [`Root::load`]. The file may be cut short, and may be overwritten.
    pub(crate) unsafe fn stage(&self, path: &Path) -> Result<Staged> {
        let _changing = self.0.changing.lock();
        let stage = || {
            let path = dunce::canonicalize(path).map_err(refuse)?;
            if !self.has_started(&path) {
                return Err(refuse("no running plugin came from this file"));
            }
            // SAFETY: the caller's promise.
            self.admit(Started::new(unsafe { loader::load(&path, true) }?, Some(&path))?)
        };
        Ok(Staged { started: stage().map_err(|error| cannot_load(path, error))?, root: self.clone() })
    }
}

impl Staged {
    /// The new form of a backend.
    pub fn provider(&self, name: &str) -> Option<Arc<Provider>> {
        let mut providers = self.started.providers.iter();
        providers.find(|provider| provider.interface == RENDER_SYSTEM && provider.name == name).cloned()
    }

    /// Takes the old code's place. That stops once nothing uses it.
    pub fn commit(self) {
        let Self { mut started, root } = self;
        let _changing = root.0.changing.lock();
        // If the plugin has been stopped meanwhile, it stays so.
        if let Some(old) = root.0.state.lock().plugins.iter_mut().find(|old| old.path == started.path) {
            std::mem::swap(old, &mut started);
        }
        drop(started);
    }
}
