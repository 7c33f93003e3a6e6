//! A started render system.

use super::{Adapter, Logger, Provider, Shelf, call, features::Enabled};
use crate::{Error, ErrorKind, Result};
use parking_lot::Mutex;
use raw_window_handle::HasDisplayHandle;
use rhi_abi::{AdapterInfo, DeviceDesc, Display, Format, Growable, Handle, Instance, Limits, SystemDesc, SystemTable};
use std::{ptr, sync::Arc};

/// A display, and whatever keeps its connection open.
#[derive(Clone)]
pub(crate) struct DisplayOwner(pub Arc<dyn HasDisplayHandle + Send + Sync>);

impl DisplayOwner {
    pub fn display(&self) -> Result<Display> {
        let handle = self.0.display_handle().map_err(|error| Error::new(ErrorKind::SurfaceLost, error))?;
        Display::from_raw(handle.as_raw()).ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, format_args!("no backend knows the display {:?}", handle.as_raw()))
        })
    }
}

pub(crate) struct System {
    object: Handle,
    table: SystemTable,
    pub adapters: Vec<Adapter>,
    pub display: Display,
    pub debug: bool,
    pub logger: Arc<Logger>,
    /// The adapters that could not draw to a window of the display, by index.
    refusers: Mutex<Vec<u32>>,
    _display_owner: Option<DisplayOwner>,
    pub provider: Arc<Provider>,
}

impl System {
    pub fn start(provider: &Arc<Provider>, owner: Option<&DisplayOwner>, debug: bool) -> Result<Self> {
        let display = owner.map(DisplayOwner::display).transpose()?.unwrap_or_default();
        let logger = Arc::new(Logger::new(&provider.name));
        let desc = SystemDesc { debug, display, log: logger.sink(), ..SystemDesc::default() };
        // SAFETY: a render system's factory takes a `SystemDesc` and gives a `SystemTable`. The logger and the display
        // are fields of the result, and so outlive the instance.
        let (object, table) = unsafe {
            let instance = provider.create(ptr::from_ref(&desc).cast())?;
            (instance.object, SystemTable::read_from(instance.table.cast()))
        };
        let (_display_owner, provider) = (owner.cloned(), provider.clone());
        let mut system = Self {
            object,
            table,
            adapters: Vec::new(),
            display,
            debug,
            logger,
            refusers: Mutex::default(),
            _display_owner,
            provider,
        };
        // SAFETY: the instance is live.
        let count = table.adapter_count.map_or(0, |count| unsafe { count(object) });
        system.adapters = (0..count).map(|index| system.describe(index)).collect();
        // SAFETY: the instance is live.
        table.check.map_or(Ok(()), |check| call(|error| unsafe { check(object, error) }))?;
        Ok(system)
    }

    pub fn note_refused_window(&self, adapter: &Adapter) {
        let mut refusers = self.refusers.lock();
        refusers.retain(|&index| index != adapter.index);
        refusers.push(adapter.index);
    }

    pub fn has_refused_a_window(&self, adapter: &Adapter) -> bool {
        self.refusers.lock().contains(&adapter.index)
    }

    fn describe(&self, index: u32) -> Adapter {
        let (mut info, mut limits) = (AdapterInfo::default(), Limits::PORTABLE);
        // SAFETY: the instance is live, the index is below its count, and both structs state their sizes.
        let formats = unsafe {
            self.table.adapter_info.inspect(|fill| fill(self.object, index, &mut info));
            self.table.adapter_limits.inspect(|fill| fill(self.object, index, &mut limits));
            let support = |format| self.table.format_support.map(|support| support(self.object, index, format));
            Format::ALL.iter().map(|&format| support(format).unwrap_or_default()).collect()
        };
        Adapter::new(&self.provider.name, index, &info, limits, formats)
    }

    /// Opens a device on one of this system's adapters. The caller destroys it before it drops the system or the shelf.
    pub(super) fn open(&self, adapter: &Adapter, enabled: Enabled, shelf: Option<&Shelf>) -> Result<Instance> {
        let open = self.table.open.ok_or_else(|| Error::new(ErrorKind::Unsupported, "the backend opens no devices"))?;
        let table = shelf.map(Shelf::table);
        let cache = table.as_ref().map_or(ptr::null(), ptr::from_ref);
        let desc = DeviceDesc {
            adapter: adapter.index,
            features: enabled.for_backend() & adapter.offer.of_plugin(),
            cache,
            ..DeviceDesc::default()
        };
        let mut device = Instance::default();
        // SAFETY: the instance is live, and the adapter reported these features.
        call(|error| unsafe { open(self.object, &desc, &mut device, error) })?;
        Ok(device)
    }
}

impl Drop for System {
    fn drop(&mut self) {
        // SAFETY: every device owns its system, so none is left.
        self.table.destroy.inspect(|destroy| unsafe { destroy(self.object) });
    }
}
