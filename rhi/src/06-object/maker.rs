//! What the making of an object needs of its device.

use super::{BindGroupLayoutObject, BufferObject, PipelineLayoutObject, RecentGroups, Residents, TableObject};
use crate::{
    Result,
    backend::{DeviceDesc, Driver, Object, Registry, Slot},
};
use parking_lot::Mutex;
use rhi_abi::{BufferUsage, Features, LayoutEntry, Limits, Memory, Stages};
use std::{
    collections::HashMap,
    fmt,
    hash::Hash,
    sync::{Arc, OnceLock, Weak, atomic::AtomicU64},
};

/// What a device's objects and lists share, whichever backend it is on.
pub(crate) struct Store {
    pub registry: Arc<Registry>,
    pub limits: Limits,
    /// The ring that lists' transient data goes into. It has no native form until some list has any.
    pub transient: Arc<BufferObject>,
    /// The most that one list may put there. The rest of the ring lets lists start at different places.
    pub transient_capacity: u64,
    /// Whether the device may have tables. Any pass may then read whatever is at rest.
    pub has_tables: bool,
    pub residents: Mutex<Residents>,
    pub(super) residents_layout: OnceLock<Arc<BindGroupLayoutObject>>,
    /// It rises whenever a bottom-level acceleration structure changes.
    pub structure_changes: Arc<AtomicU64>,
    pub recent_groups: RecentGroups,
    pub(super) bind_group_layouts: Interned<Vec<LayoutEntry>, BindGroupLayoutObject>,
    /// By the slots of the group layouts, the size of the immediates, and the stages.
    pub(super) pipeline_layouts: Interned<(Vec<u32>, u32, Stages), PipelineLayoutObject>,
}

impl Store {
    pub fn new(desc: &DeviceDesc) -> Self {
        let registry = Arc::default();
        let usage = BufferUsage::VERTEX | BufferUsage::INDEX | BufferUsage::UNIFORM;
        let capacity = desc.transient_capacity & !15;
        // Dynamic offsets have 32 bits.
        let size = u64::from(capacity.saturating_add((capacity / 2).min(16 << 20)) & !15);
        Self {
            transient: BufferObject::scratch(&registry, "transient data", size, usage, Memory::Device),
            transient_capacity: capacity.into(),
            registry,
            limits: desc.limits,
            has_tables: (desc.features | desc.optional_features).contains(Features::BINDLESS),
            residents: Mutex::default(),
            residents_layout: OnceLock::new(),
            structure_changes: Arc::default(),
            recent_groups: RecentGroups::default(),
            bind_group_layouts: Interned::default(),
            pipeline_layouts: Interned::default(),
        }
    }
}

/// The backend in use. The queue implements this, since memory comes back only as submissions complete.
pub(crate) trait Builder {
    fn driver(&self) -> &Arc<Driver>;

    /// Builds the native form of a new object.
    fn build(&self, object: &dyn Object) -> Result<()>;

    /// Gives a new table its empty slots.
    fn fill_table(&self, table: &TableObject) -> Result<()>;

    /// Frees all the memory that waiting can.
    fn make_room(&self) -> Result<()>;
}

/// A device that is held on one backend. Each kind of object adds its `create_` method beside its own type. Those
/// validate, and neither log nor count, so the host makes its own objects with them too.
pub(crate) struct Maker<'a> {
    pub store: &'a Store,
    pub backend: &'a dyn Builder,
}

impl Maker<'_> {
    pub fn registry(&self) -> &Arc<Registry> {
        &self.store.registry
    }

    pub fn limits(&self) -> &Limits {
        &self.store.limits
    }

    pub fn require(&self, features: Features, purpose: impl fmt::Display) -> Result<()> {
        if let Some(name) = self.backend.driver().enabled.lacking(features) {
            return Err(invalid!(Feature, "{purpose} needs `Features::{name}`; ask for it when opening the device"));
        }
        Ok(())
    }

    /// Registers an object and builds its native form, so that a driver's refusal is the creating call's error.
    pub fn create<T: Object>(&self, label: &str, make: impl FnOnce(Slot) -> T) -> Result<Arc<T>> {
        let object = self.registry().add(label, make);
        match &self.backend.driver().adapter {
            adapter if object.is_lowered_on(adapter) => {
                object.check_on(adapter).map_err(|error| error.during(format_args!("creating {}", object.slot())))?;
            }
            _ => self.backend.build(&*object)?,
        }
        Ok(object)
    }

    /// Runs a step that does nothing if it lacks memory, and then once more with all that waiting can free.
    pub fn patiently<T>(&self, mut step: impl FnMut() -> Result<T>) -> Result<T> {
        match step() {
            Err(error) if error.waiting_may_help() => self.backend.make_room().and_then(|()| step()),
            outcome => outcome,
        }
    }
}

/// One live object for each distinct key, so that comparing two is comparing pointers.
pub(super) struct Interned<K, T>(Mutex<HashMap<K, Weak<T>>>);

impl<K, T> Default for Interned<K, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, T> Interned<K, T> {
    pub fn get_or_create(&self, key: K, create: impl FnOnce() -> Result<Arc<T>>) -> Result<Arc<T>> {
        if let Some(object) = self.0.lock().get(&key).and_then(Weak::upgrade) {
            return Ok(object);
        }
        // Making one may wait for the queue, which may itself want one. Of two that are made at once, the first is kept.
        let (made, mut objects) = (create()?, self.0.lock());
        if objects.len() == objects.capacity() {
            objects.retain(|_, object| object.strong_count() > 0);
        }
        let entry = objects.entry(key).or_default();
        let object = entry.upgrade().unwrap_or_else(|| made.clone());
        *entry = Arc::downgrade(&object);
        drop(objects);
        Ok(object)
    }
}
