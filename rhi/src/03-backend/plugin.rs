//! One plugin, from `dll_start_plugin` to `dll_stop_plugin`.

use super::{FileStamp, Logger, call};
use crate::{Error, ErrorKind, Result};
use rhi_abi::{ABI_VERSION, CreateFn, Factory, Growable, Handle, HostTable, Instance, InterfaceId, Plugin, Status};
use std::{
    ffi::c_void,
    path::{Path, PathBuf},
    ptr,
    sync::Arc,
};

/// A started plugin, which is stopped when this is dropped.
pub(crate) struct Running {
    plugin: Plugin,
    state: Handle,
    _logger: Arc<Logger>,
}

/// A plugin and what it registered.
pub(crate) struct Started {
    /// The canonical path of its file, even if it runs from a copy.
    pub path: Option<PathBuf>,
    pub providers: Vec<Arc<Provider>>,
    pub running: Arc<Running>,
}

/// A registered factory. It keeps its plugin running, so whoever holds an instance holds this too.
pub(crate) struct Provider {
    pub interface: InterfaceId,
    pub name: String,
    pub description: String,
    pub path: Option<PathBuf>,
    /// Of that file when the plugin started.
    pub stamp: Option<FileStamp>,
    context: Handle,
    create: CreateFn,
    _plugin: Arc<Running>,
}

/// A factory whose plugin is still starting.
struct Registration {
    interface: InterfaceId,
    name: String,
    description: String,
    context: Handle,
    create: CreateFn,
}

unsafe extern "C" fn register(context: Handle, factory: *const Factory<'_>) -> Status {
    // SAFETY: a plugin registers only during its start, when the context is the list below and nothing else uses it.
    let (registrations, factory) =
        unsafe { (&mut *context.0.cast::<Vec<Registration>>(), Factory::read_from(factory)) };
    let Some(create) = factory.create.filter(|_| !factory.name.get().is_empty()) else { return Status::Failed };
    let (name, description) = (factory.name.get().to_lowercase(), factory.description.get().to_owned());
    registrations.push(Registration {
        interface: factory.interface,
        name,
        description,
        context: factory.context,
        create,
    });
    Status::Ok
}

impl Started {
    pub fn new(plugin: Plugin, path: Option<&Path>) -> Result<Self> {
        let logger = Arc::new(Logger::new("plugin"));
        let mut registrations = Vec::<Registration>::new();
        let host = HostTable {
            version: ABI_VERSION,
            context: Handle(ptr::from_mut(&mut registrations).cast()),
            register: Some(register),
            log: logger.sink(),
            ..HostTable::default()
        };
        let mut state = Handle::NULL;
        // SAFETY: a `Plugin` keeps the contract, and the logger lives until it has stopped.
        call(|error| unsafe { plugin.start()(&host, &mut state, error) })
            .map_err(|error| Error::new(ErrorKind::Plugin, format_args!("it failed to start: {error}")))?;
        let running = Arc::new(Running { plugin, state, _logger: logger });
        let stamp = path.and_then(FileStamp::of);
        let provide = |Registration { interface, name, description, context, create }| {
            let path = path.map(Path::to_owned);
            Arc::new(Provider { interface, name, description, path, stamp, context, create, _plugin: running.clone() })
        };
        let providers = registrations.into_iter().map(provide).collect();
        Ok(Self { path: path.map(Path::to_owned), providers, running })
    }
}

impl Running {
    pub fn initialise(&self) {
        // SAFETY: the plugin is running, and this is its state.
        self.plugin.initialise().inspect(|initialise| unsafe { initialise(self.state) });
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // SAFETY: the start succeeded, and every instance's holder has let go of its provider.
        unsafe { self.plugin.stop()(self.state) }
    }
}

impl Provider {
    /// # Safety
    /// `arguments` is what this provider's interface calls for. The instance is destroyed before `self` is dropped.
    pub unsafe fn create(&self, arguments: *const c_void) -> Result<Instance> {
        let mut instance = Instance::default();
        // SAFETY: the plugin is running, and the caller vouches for the arguments.
        call(|error| unsafe { (self.create)(self.context, arguments, &mut instance, error) })?;
        if instance.table.is_null() {
            return Err(Error::new(ErrorKind::Plugin, "the plugin made an instance without a table"));
        }
        Ok(instance)
    }
}
