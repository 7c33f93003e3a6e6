//! The [`Device`]. Each kind of object adds its `create_` methods beside its own type.

mod active;
mod desc;
mod formats;
mod statistics;
mod transfer;

pub use desc::DeviceDesc;
pub use statistics::{FrameStatistics, MemoryStatistics};

use crate::{
    Adapter, FinishedList, Result, Root,
    backend::System,
    binding::BindGroupLayoutObject,
    object::{Object, Registry, Slot},
    pipeline::PipelineLayoutObject,
    queue::Gpu,
    rebuild::Visited,
    record::{Builtins, Pool},
    surface::SurfaceObject,
    trace::{Call, Tracer},
};
use parking_lot::{Mutex, RwLock};
use rhi_abi::{Features, LayoutEntry, Limits, ObjectKind, Stages};
use smallvec::SmallVec;
use std::{
    collections::HashMap,
    fmt,
    hash::Hash,
    sync::{Arc, Weak},
};

/// A GPU, opened through one backend. It makes objects, records lists and runs them.
///
/// A clone is the same device, and any thread may use it. Dropping the last clone waits for the GPU.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Core>, Option<Arc<Gpu>>);

pub(crate) struct Core {
    pub active: RwLock<Arc<Gpu>>,
    pub visited: Mutex<Visited>,
    pub registry: Arc<Registry>,
    pub pool: Arc<Pool>,
    pub desc: DeviceDesc,
    pub builtins: Builtins,
    pub bind_group_layouts: Interned<Vec<LayoutEntry>, BindGroupLayoutObject>,
    /// By the slots of the group layouts, the size of the immediates, and the stages.
    pub pipeline_layouts: Interned<(Vec<u32>, u32, Stages), PipelineLayoutObject>,
    pub surfaces: Mutex<Vec<Weak<SurfaceObject>>>,
    frame: Mutex<FrameStatistics>,
    pub tracer: Tracer,
    /// Last, so that plugins stop after the driver has closed.
    pub root: Root,
}

impl Device {
    pub(crate) fn open(root: &Root, system: &Arc<System>, adapter: &Adapter, desc: &DeviceDesc) -> Result<Self> {
        let registry = Arc::<Registry>::default();
        let pool = Arc::new(Pool::new(&registry, desc.transient_capacity));
        let mut visited = Visited::default();
        visited.add(system);
        let core = Core {
            active: RwLock::new(Gpu::open(system, adapter, desc, &pool)?),
            visited: Mutex::new(visited),
            registry,
            pool,
            desc: desc.clone(),
            builtins: Builtins::default(),
            bind_group_layouts: Interned::default(),
            pipeline_layouts: Interned::default(),
            surfaces: Mutex::default(),
            frame: Mutex::default(),
            tracer: Tracer::default(),
            root: root.clone(),
        };
        Ok(Self(Arc::new(core), None))
    }

    /// Registers an object and builds its native form, so that a driver's refusal is the creating call's error.
    pub(crate) fn create<T: Object>(
        &self,
        kind: ObjectKind,
        label: &str,
        make: impl FnOnce(Slot) -> T,
    ) -> Result<Arc<T>> {
        let gpu = self.gpu();
        let object = self.0.registry.add(kind, label, make);
        gpu.create(&*object)?;
        Ok(object)
    }

    pub(crate) fn require(&self, features: Features, purpose: impl fmt::Display) -> Result<()> {
        if let Some((name, _)) = (features - self.features()).iter_names().next() {
            return Err(invalid!(Feature, "{purpose} needs `Features::{name}`; ask for it when opening the device"));
        }
        Ok(())
    }

    /// The backend and adapter in use.
    pub fn adapter(&self) -> Adapter {
        self.gpu().driver.adapter.clone()
    }

    /// Every adapter of the backend in use, for a settings menu. Unlike [`Root::adapters`], it starts no driver.
    pub fn adapters(&self) -> Vec<Adapter> {
        self.gpu().driver.system.adapters.clone()
    }

    /// The opt-in features that are turned on. The optional ones among them may change with the adapter.
    pub fn features(&self) -> Features {
        self.gpu().driver.features
    }

    /// The limits that calls are checked against.
    pub fn limits(&self) -> &Limits {
        &self.0.desc.limits
    }

    /// The nanoseconds in one tick of a timestamp query.
    pub fn timestamp_period(&self) -> f32 {
        self.gpu().driver.timestamp_period()
    }

    /// Runs lists in order, after every earlier write and submission. It returns without waiting for them, unless the
    /// GPU has fallen far behind.
    ///
    /// After [`OutOfMemory`](crate::ErrorKind::OutOfMemory) the lists have not run, unless the error says that some
    /// will, and earlier writes still take effect.
    pub fn submit(&self, lists: impl IntoIterator<Item = FinishedList>) -> Result<()> {
        let lists: SmallVec<[_; 16]> = lists.into_iter().map(|list| list.0).collect();
        let gpu = self.gpu();
        self.traced_submit(&gpu, lists, |lists| {
            let mut work = FrameStatistics::default();
            for list in &lists {
                list.check_owner(&self.0.registry)?;
                work.add(&list.statistics);
            }
            let mut queue = gpu.queue();
            if self.is_pinned() {
                return queue.submit(lists);
            }
            lists.iter().flat_map(|list| list.written()).for_each(|(_, stored)| stored.note_list_write());
            queue.submit(lists)?;
            self.0.frame.lock().add(&work);
            Ok(())
        })
    }

    /// Waits until every write and submission so far is complete.
    pub fn wait_idle(&self) -> Result<()> {
        self.logged(|| Call::wait_idle {}, self.gpu().wait_idle())
    }

    /// Takes the reports of the API's own debug layers, which are on if the device was opened with `debug`. They are
    /// logged too. Since the host validates every call, a report is a bug in this library, the backend or the driver.
    pub fn take_debug_reports(&self) -> Vec<String> {
        self.0.visited.lock().take_reports()
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let adapter = self.adapter();
        write!(f, "{} device on {}", adapter.backend, adapter.name)
    }
}

/// One live object for each distinct key, so that comparing two is comparing pointers.
pub(crate) struct Interned<K, T>(Mutex<HashMap<K, Weak<T>>>);

impl<K, T> Default for Interned<K, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, T> Interned<K, T> {
    pub fn get_or_create(&self, key: K, create: impl FnOnce() -> Result<Arc<T>>) -> Result<Arc<T>> {
        let mut objects = self.0.lock();
        if let Some(object) = objects.get(&key).and_then(Weak::upgrade) {
            return Ok(object);
        }
        if objects.len() == objects.capacity() {
            objects.retain(|_, object| object.strong_count() > 0);
        }
        let object = create()?;
        objects.insert(key, Arc::downgrade(&object));
        Ok(object)
    }
}
