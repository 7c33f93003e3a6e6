//! The [`Device`]: it holds one backend for each call, and tells the log and any capture.

mod active;
mod calls;
mod capture;
mod clocks;
mod create;
pub mod interop;
mod loss;
mod opaque;
mod piece;
mod statistics;
mod surface;
mod table;
mod tracer;
mod transfer;
mod visited;

pub use capture::{CaptureDesc, Captured};
pub use clocks::Clocks;
pub use statistics::MemoryStatistics;
pub use surface::{DisplayInfo, Frame, Shown, Surface};

pub(crate) use calls::DeviceCall;
pub(crate) use capture::Recorder;
pub(crate) use opaque::{Band, BandPlace};
pub(crate) use piece::{Piece, Texels};

use crate::{
    Result,
    backend::{Adapter, DeviceDesc, Fault, Registry, System},
    object::{Store, SurfaceObject},
    queue::{Fence, Gpu},
    record::{CommandList, FinishedList, FrameStatistics, Pool},
    root::Root,
};
use loss::WhileLost;
use parking_lot::{Mutex, RwLock};
use rhi_abi::{Features, Format, FormatSupport, Limits};
use smallvec::SmallVec;
use std::{
    fmt,
    sync::{Arc, Weak},
};
use tracer::Tracer;
use visited::Visited;

/// A GPU, opened through one backend. It makes objects, records lists and runs them.
///
/// A clone is the same device, and any thread may use it. Dropping the last clone waits for the GPU.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Core>, Option<Arc<Gpu>>, WhileLost);

pub(crate) struct Core {
    pub active: RwLock<Arc<Gpu>>,
    pub visited: Mutex<Visited>,
    pub store: Arc<Store>,
    pub pool: Arc<Pool>,
    pub desc: DeviceDesc,
    surfaces: Mutex<Vec<Weak<SurfaceObject>>>,
    frame: Mutex<FrameStatistics>,
    tracer: Tracer,
    /// Last, so that plugins stop after the driver has closed.
    pub root: Root,
}

impl Device {
    pub(crate) fn open(root: &Root, system: &Arc<System>, adapter: &Adapter, desc: &DeviceDesc) -> Result<Self> {
        let store = Arc::new(Store::new(desc));
        let pool = Arc::new(Pool::new(&store));
        let mut visited = Visited::default();
        visited.add(system);
        let core = Core {
            active: RwLock::new(Gpu::open(system, adapter, desc, &pool)?),
            visited: Mutex::new(visited),
            store,
            pool,
            desc: desc.clone(),
            surfaces: Mutex::default(),
            frame: Mutex::default(),
            tracer: Tracer::default(),
            root: root.clone(),
        };
        Ok(Self(Arc::new(core), None, WhileLost::Fail))
    }

    pub(crate) fn registry(&self) -> &Arc<Registry> {
        &self.0.store.registry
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
        self.gpu().driver.enabled.all()
    }

    /// The limits that calls are checked against.
    pub fn limits(&self) -> &Limits {
        &self.0.desc.limits
    }

    /// What this device may do with a format: what WebGPU guarantees, plus what its features add.
    pub fn format_support(&self, format: Format) -> FormatSupport {
        self.with_maker(|maker| maker.format_support(format))
    }

    /// The nanoseconds in one tick of a timestamp query.
    pub fn timestamp_period(&self) -> f32 {
        self.gpu().driver.timestamp_period()
    }

    /// Begins a list.
    pub fn record(&self, label: &str) -> CommandList {
        CommandList::new(self.as_owner(), label, self.journal(label))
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
                list.check_owner(self.registry())?;
                work.add(&list.statistics);
            }
            if self.is_pinned() {
                return gpu.submit(lists);
            }
            lists.iter().flat_map(|list| list.written()).for_each(|(_, stored)| stored.note_list_write());
            gpu.submit(lists)?;
            self.0.frame.lock().add(&work);
            Ok(())
        })
    }

    /// Marks the end of the work so far.
    pub fn fence(&self) -> Result<Fence> {
        self.gpu().fence()
    }

    /// Waits until every write and submission so far is complete.
    pub fn wait_idle(&self) -> Result<()> {
        let gpu = self.gpu();
        let outcome = gpu.wait_idle().map_err(|error| error.or_else_await("device.fence()?.await"));
        let outcome = outcome.and_then(|()| gpu.tidy_tables());
        drop(gpu);
        self.logged(|| DeviceCall::wait_idle {}, outcome)
    }

    /// Takes the reports of the API's own debug layers, which are on if the device was opened with `debug`. They are
    /// logged too. Since the host validates every call, a report is a bug in this library, the backend or the driver.
    pub fn take_debug_reports(&self) -> Vec<String> {
        self.0.visited.lock().take_reports()
    }

    /// Lets `after_calls` more calls into plugins pass, on any backend of this device, and fails the next. It replaces
    /// a fault that has not struck yet.
    pub fn inject_fault(&self, fault: Fault, after_calls: u64) {
        self.registry().injector.plan(Some((fault, after_calls)));
    }

    /// Withdraws a fault that has not struck yet, and says whether there was one.
    pub fn cancel_fault(&self) -> bool {
        self.registry().injector.plan(None)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let adapter = self.adapter();
        write!(f, "{} device on {}", adapter.backend, adapter.name)
    }
}
