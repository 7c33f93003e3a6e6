//! The order in which writes, reads, lists and presents reach a backend, and what is kept alive until they have run.
//!
//! These locks keep threads from waiting for each other, and are taken in this order:
//!
//! - `heap`, which one thread holds while it changes a table or submits a list that reads one;
//! - the [`Turn`](turn::Turn), which one thread holds while it gives the backend a submission or a present;
//! - `retiring`, which one thread holds while it frees what has run and delivers what was read;
//! - the [`Queue`], for bookkeeping. Its methods never wait for the GPU, and only those of [`Gpu`] do.

mod chunk;
mod decode;
mod fence;
mod loan;
mod lower;
mod native;
mod readback;
mod retire;
mod room;
mod staging;
mod submit;
mod transient;
mod turn;
mod upload;
mod waking;
mod zero;

pub use fence::Fence;
pub use readback::Readback;

pub(crate) use loan::Loan;

use crate::{
    ErrorKind, Result,
    backend::{Adapter, DeviceDesc, Driver, System},
    object::{BufferObject, TextureObject},
    record::{Pool, Recording},
};
use parking_lot::{Mutex, MutexGuard, ReentrantMutex};
use std::{
    cell::RefCell,
    collections::VecDeque,
    sync::{Arc, OnceLock, atomic::AtomicU64},
    task::Waker,
};

/// A driver with its queue.
pub(crate) struct Gpu {
    /// Reentrant, since the copies that the host does for a list submit in the middle of its submission.
    outgoing: ReentrantMutex<RefCell<turn::Outgoing>>,
    retiring: Mutex<()>,
    /// The futures that a thread is watching the GPU for.
    sleepers: Mutex<Vec<Waker>>,
    state: Mutex<State>,
    /// Of the buffers and textures made since `State::checkpoint`.
    bytes_made: AtomicU64,
    heap: Mutex<Option<lower::Heap>>,
    written: lower::Written,
    structures: lower::Structures,
    mesh_buffers: OnceLock<lower::MeshBuffers>,
    pool: Arc<Pool>,
    pub driver: Arc<Driver>,
}

#[derive(Default)]
struct State {
    /// The highest serial that has been set aside for a submission or a present, whether or not one used it.
    reserved: u64,
    /// Of the latest submission or present that the backend accepted.
    serial: u64,
    completed: u64,
    /// The accepted serials that have not been retired. Only accepted ones may be waited for.
    running: VecDeque<u64>,
    /// What the making of more objects will wait for.
    checkpoint: u64,
    /// The host's own commands, which go before whatever is submitted next.
    uploads: Option<Box<Recording>>,
    /// Recordings with the serial after which they can go.
    in_flight: VecDeque<(u64, Box<Recording>)>,
    blanks_before: Vec<zero::BlankBefore>,
    reads: VecDeque<readback::Piece>,
    staging: staging::Staging,
    transient: transient::Pages,
    zeroes: Option<Arc<BufferObject>>,
}

/// The locked bookkeeping.
pub(crate) struct Queue<'a> {
    gpu: &'a Gpu,
    state: MutexGuard<'a, State>,
}

impl Gpu {
    pub fn open(system: &Arc<System>, adapter: &Adapter, desc: &DeviceDesc, pool: &Arc<Pool>) -> Result<Arc<Self>> {
        let driver = Driver::open(system, adapter, desc, &pool.store.registry)?;
        Ok(Self::new(driver, pool))
    }

    /// As [`Driver::ghost`].
    pub fn ghost(&self) -> Arc<Self> {
        Self::new(self.driver.ghost(&self.pool.store.registry), &self.pool)
    }

    fn new(driver: Arc<Driver>, pool: &Arc<Pool>) -> Arc<Self> {
        Arc::new(Self {
            outgoing: ReentrantMutex::default(),
            retiring: Mutex::default(),
            sleepers: Mutex::default(),
            state: Mutex::default(),
            bytes_made: AtomicU64::new(0),
            heap: Mutex::default(),
            written: lower::Written::default(),
            structures: lower::Structures::default(),
            mesh_buffers: OnceLock::new(),
            pool: pool.clone(),
            driver,
        })
    }

    pub fn queue(&self) -> Queue<'_> {
        Queue { gpu: self, state: self.state.lock() }
    }

    /// The queue, once no submission that could still be taken back has changed which parts of `texture` are blank.
    fn queue_for(&self, texture: &Arc<TextureObject>) -> Queue<'_> {
        let queue = self.queue();
        if !queue.may_restore(texture) {
            return queue;
        }
        drop(queue);
        let _turn = self.turn();
        self.queue()
    }

    /// Submits all that is waiting, and gives the serial after which it has run. If memory is lacking, all of it goes
    /// on waiting.
    pub fn flush(&self) -> Result<u64> {
        self.turn().hand_over()?;
        let serial = self.state.lock().serial;
        self.keep_pace().map(|()| serial)
    }

    pub fn wait_idle(&self) -> Result<()> {
        self.wait(self.flush()?)
    }

    /// Waits for what a device that may be lost still runs. One that cannot wait runs nothing more.
    pub fn drain(&self) {
        let serial = self.state.lock().serial;
        let _ = self.driver.wait(serial, None);
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.drain();
    }
}

/// For a step that can be left for later if it lacks memory.
fn despite_memory<T>(outcome: Result<T>) -> Result<()> {
    outcome.map(drop).or_else(|error| if error.kind() == ErrorKind::OutOfMemory { Ok(()) } else { Err(error) })
}

impl Queue<'_> {
    /// What is recorded now has run once this serial, or any later one, is complete.
    fn next_serial(&self) -> u64 {
        self.state.reserved + 1
    }

    fn uploads(&mut self) -> &mut Recording {
        self.state.uploads.get_or_insert_with(|| self.gpu.pool.take("uploads"))
    }
}
