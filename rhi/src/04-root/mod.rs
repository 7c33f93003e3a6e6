//! The [`Root`]: which plugins are running, and what they have registered.

mod adapter;
mod component;
mod config;
#[cfg(not(target_family = "wasm"))]
mod copy;
mod crash;
mod discovery;
#[cfg(windows)]
mod imports;
#[cfg(not(target_family = "wasm"))]
mod inspect;
#[cfg_attr(target_family = "wasm", path = "no_loader.rs")]
mod loader;
mod names;
mod order;
mod reload;
mod select;
#[cfg(any(test, target_vendor = "apple"))]
mod universal;

pub use component::{Component, ComponentInfo};
pub use order::BackendInfo;
pub use select::{Attempt, Probe};

pub(crate) use select::once_answered;

use crate::{
    Error, ErrorKind, Result,
    backend::{Provider, Running, Started, System},
};
use parking_lot::{Mutex, ReentrantMutex};
use rhi_abi::{InterfaceId, Plugin};
use std::{
    collections::HashMap,
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

/// Loads plugins, and opens devices on the backends that they register.
///
/// A clone is the same root. Plugins are stopped, last first, once every clone, device and component is gone. Each root
/// starts its plugins for itself, so a process may have several.
#[derive(Clone, Default)]
pub struct Root(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// Never held during a call into a plugin.
    state: Mutex<State>,
    /// Held while plugins are found, started or stopped, so that two threads do not start the same one.
    changing: ReentrantMutex<()>,
    systems: Mutex<Vec<Weak<System>>>,
}

#[derive(Default)]
struct State {
    /// In the order of starting.
    plugins: Vec<Started>,
    found: discovery::Found,
    config: config::Config,
    /// The program's own switches, by canonical name.
    allowed: HashMap<String, bool>,
    state_folder: Option<PathBuf>,
    in_place: bool,
    has_opened: bool,
}

impl Drop for State {
    fn drop(&mut self) {
        while self.plugins.pop().is_some() {}
    }
}

/// A running plugin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PluginInfo {
    /// Its file, or `None` if it is linked in.
    pub path: Option<PathBuf>,
    /// The names of what it registered.
    pub provides: Vec<String>,
    running: Weak<Running>,
}

impl PluginInfo {
    /// Whether it has yet to be stopped.
    pub fn is_running(&self) -> bool {
        self.running.strong_count() > 0
    }
}

/// A plugin file or folder that could not be used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SkippedPlugin {
    /// The file or folder.
    pub path: PathBuf,
    /// Why.
    pub error: Error,
}

impl Root {
    /// A root with no plugins.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a plugin that is linked into the program, such as a backend crate's `PLUGIN`.
    pub fn link(&self, plugin: Plugin) -> Result<()> {
        self.start(plugin, None)
    }

    /// Loads a plugin's library and starts it. Loading a file that is already running does nothing.
    ///
    /// # Safety
    /// A plugin is native code with all the rights of the program: it must keep the ABI's contract. Where it
    /// [does not run from a copy](Root::load_from_copies), its file must not be overwritten while the program runs.
    pub unsafe fn load(&self, path: impl AsRef<Path>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.load_file(path.as_ref(), false) }
    }

    /// # Safety
    /// As for [`Root::load`].
    unsafe fn load_file(&self, path: &Path, from_copy: bool) -> Result<()> {
        let _changing = self.0.changing.lock();
        let load = || {
            let path = dunce::canonicalize(path).map_err(refuse)?;
            if self.has_started(&path) {
                return Ok(());
            }
            let from_copy = from_copy || !self.0.state.lock().in_place;
            // SAFETY: the caller's promise.
            self.start(unsafe { loader::load(&path, from_copy) }?, Some(&path))?;
            self.0.state.lock().found.settle(&path);
            Ok(())
        };
        load().map_err(|error| cannot_load(path, error))
    }

    fn has_started(&self, path: &Path) -> bool {
        self.0.state.lock().plugins.iter().any(|plugin| plugin.path.as_deref() == Some(path))
    }

    fn start(&self, plugin: Plugin, path: Option<&Path>) -> Result<()> {
        let _changing = self.0.changing.lock();
        let started = self.admit(Started::new(plugin, path)?)?;
        self.0.state.lock().plugins.push(started);
        Ok(())
    }

    /// Refuses a plugin that takes another's name, and otherwise catches it up. An older form of it is no rival.
    fn admit(&self, new: Started) -> Result<Started> {
        let mut taken = self.providers(None);
        taken.retain(|other| other.path.is_none() || other.path != new.path);
        for provider in &new.providers {
            let same = |other: &&Arc<Provider>| other.interface == provider.interface && other.name == provider.name;
            if let Some(other) = taken.iter().find(same) {
                let owner = other.path.as_ref().map_or("a linked plugin".into(), |path| path.display().to_string());
                return Err(refuse(format_args!("{:?} is already provided by {owner}", provider.name)));
            }
            taken.push(provider.clone());
        }
        if self.0.state.lock().has_opened {
            new.running.initialise();
        }
        Ok(new)
    }

    /// Takes away all that a plugin registered, and stops it. If a device or a component still uses it, they go on
    /// working, and it stops when the last of them is dropped: [`PluginInfo::is_running`] tells.
    pub fn stop(&self, plugin: &PluginInfo) {
        let _changing = self.0.changing.lock();
        let is_it = |started: &mut Started| Arc::as_ptr(&started.running) == plugin.running.as_ptr();
        let removed: Vec<_> = self.0.state.lock().plugins.extract_if(.., is_it).collect();
        drop(removed);
    }

    /// The running plugins, in the order of starting.
    pub fn plugins(&self) -> Vec<PluginInfo> {
        let describe = |plugin: &Started| {
            let mut provides: Vec<_> = plugin.providers.iter().map(|provider| provider.name.clone()).collect();
            provides.dedup();
            PluginInfo { path: plugin.path.clone(), provides, running: Arc::downgrade(&plugin.running) }
        };
        self.0.state.lock().plugins.iter().map(describe).collect()
    }

    /// The factories of one interface or of all, in the order of registering.
    fn providers(&self, interface: Option<InterfaceId>) -> Vec<Arc<Provider>> {
        interface.inspect(|&interface| self.start_waiting(interface));
        let state = self.0.state.lock();
        let all = state.plugins.iter().flat_map(|plugin| &plugin.providers);
        all.filter(|provider| interface.is_none_or(|interface| provider.interface == interface)).cloned().collect()
    }

    pub(crate) fn device_opened(&self) {
        let _changing = self.0.changing.lock();
        let mut state = self.0.state.lock();
        if !std::mem::replace(&mut state.has_opened, true) {
            let running: Vec<_> = state.plugins.iter().map(|plugin| plugin.running.clone()).collect();
            drop(state);
            running.iter().for_each(|running| running.initialise());
        }
    }
}

impl fmt::Debug for Root {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Root").field("plugins", &self.plugins()).finish_non_exhaustive()
    }
}

fn refuse(reason: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Plugin, reason)
}

fn cannot_load(path: &Path, error: Error) -> Error {
    error.during(format_args!("cannot load {}", path.display()))
}
