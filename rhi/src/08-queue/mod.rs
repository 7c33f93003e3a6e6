//! The order in which writes, reads, lists and presents reach a backend, and what is kept alive until they have run.

mod decode;
mod fence;
mod loan;
mod native;
mod readback;
mod room;
mod staging;
mod submit;
mod upload;
mod zero;

pub use fence::Fence;
pub use readback::Readback;

pub(crate) use loan::Loan;

use crate::{
    ErrorKind, Result,
    backend::{Adapter, DeviceDesc, Driver, System},
    object::BufferObject,
    record::{Pool, Recording},
};
use parking_lot::{Mutex, MutexGuard};
use rhi_abi::Handle;
use std::{
    collections::VecDeque,
    sync::{Arc, atomic::AtomicU64},
    time::Duration,
};

/// How often a submission that lacks memory is tried again.
const RETRIES: usize = 2;
/// With more submissions than this under way, the next one waits, so that memory stays bounded.
const MOST_IN_FLIGHT: u64 = 64;

/// A driver with its queue.
pub(crate) struct Gpu {
    state: Mutex<State>,
    /// Of the buffers and textures made since `State::checkpoint`.
    bytes_made: AtomicU64,
    pool: Arc<Pool>,
    pub driver: Arc<Driver>,
}

#[derive(Default)]
struct State {
    /// Of the latest submission or present.
    serial: u64,
    /// Those after `serial` that failed presents have used up.
    skipped_serials: u64,
    completed: u64,
    /// What the making of more objects will wait for.
    checkpoint: u64,
    /// The host's own commands, which go before whatever is submitted next.
    uploads: Option<Box<Recording>>,
    /// Closed recordings that are still to be submitted.
    #[allow(clippy::vec_box, reason = "a recording is large, and moves between lists, the pool and here")]
    waiting: Vec<Box<Recording>>,
    /// Their native lists, kept here for the memory.
    handles: Vec<Handle>,
    /// Recordings with the serial after which they can go.
    in_flight: VecDeque<(u64, Box<Recording>)>,
    blanks_before: Vec<zero::BlankBefore>,
    reads: VecDeque<readback::Piece>,
    staging: staging::Staging,
    zeroes: Option<Arc<BufferObject>>,
}

/// The locked queue.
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
        Arc::new(Self { state: Mutex::default(), bytes_made: AtomicU64::new(0), pool: pool.clone(), driver })
    }

    pub fn queue(&self) -> Queue<'_> {
        Queue { gpu: self, state: self.state.lock() }
    }

    /// Waits for a serial that was submitted, while other threads go on submitting.
    pub fn wait(&self, serial: u64) -> Result<()> {
        let completed = self.driver.wait(serial, None)?;
        self.queue().retire(completed)?;
        self.driver.check_alive()
    }

    pub fn wait_idle(&self) -> Result<()> {
        let serial = self.queue().flush()?;
        self.wait(serial)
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
    pub fn driver(&self) -> &Driver {
        &self.gpu.driver
    }

    pub fn pool(&self) -> &Pool {
        &self.gpu.pool
    }

    /// The serial after which all that is waiting will have run.
    fn next_serial(&self) -> u64 {
        self.state.serial + self.state.skipped_serials + 1
    }

    /// Puts a closed list behind all that is waiting.
    pub fn enqueue(&mut self, list: Box<Recording>) {
        self.seal_uploads();
        self.state.waiting.push(list);
    }

    pub fn uploads(&mut self) -> &mut Recording {
        self.state.uploads.get_or_insert_with(|| self.gpu.pool.take("uploads"))
    }

    fn seal_uploads(&mut self) {
        if let Some(mut uploads) = self.state.uploads.take() {
            uploads.close();
            self.state.waiting.push(uploads);
        }
    }

    /// Submits all that is waiting, and gives the serial after which it has run. If memory is lacking, all of it goes
    /// on waiting.
    pub fn flush(&mut self) -> Result<u64> {
        self.gpu.driver.check_alive()?;
        self.seal_uploads();
        let mut retries = 0..RETRIES;
        while let Err(error) = self.hand_over() {
            if error.kind() != ErrorKind::OutOfMemory {
                // Writes that were accepted cannot be taken back.
                return Err(self.gpu.driver.lose(&error));
            }
            retries.next().ok_or(error)?;
            self.free_what_was_submitted()?;
        }
        let serial = self.state.serial;
        despite_memory(match serial.checked_sub(MOST_IN_FLIGHT).filter(|&oldest| oldest > self.state.completed) {
            Some(oldest) => self.catch_up(oldest, None),
            None => self.poll(),
        })?;
        Ok(serial)
    }

    fn hand_over(&mut self) -> Result<()> {
        let serial = self.next_serial();
        let (driver, state) = (&self.gpu.driver, &mut *self.state);
        if state.waiting.is_empty() {
            return Ok(());
        }
        state.staging.flush_written()?;
        state.handles.clear();
        for list in &mut state.waiting {
            state.handles.push(list.encode(driver)?);
        }
        // SAFETY: the queue is locked, and each list was encoded by this driver and has not been accepted before.
        unsafe { driver.submit(&state.handles, serial) }?;
        state.in_flight.extend(state.waiting.drain(..).map(|list| (serial, list)));
        (state.serial, state.skipped_serials, state.staging.unsubmitted_bytes) = (serial, 0, 0);
        Ok(())
    }

    fn poll(&mut self) -> Result<()> {
        if self.state.completed < self.state.serial {
            self.catch_up(self.state.serial, Some(Duration::ZERO))?;
        }
        self.gpu.driver.check_alive()
    }

    fn catch_up(&mut self, serial: u64, timeout: Option<Duration>) -> Result<()> {
        // A failed present leaves a gap.
        let submitted = self.state.in_flight.iter().map(|(serial, _)| *serial).find(|&later| later >= serial);
        let serial = submitted.unwrap_or(serial).min(self.state.serial);
        self.retire(self.gpu.driver.wait(serial, timeout)?)
    }

    fn retire(&mut self, completed: u64) -> Result<()> {
        let state = &mut *self.state;
        state.completed = completed.clamp(state.completed, state.serial);
        let completed = state.completed;
        while let Some((_, recording)) = state.in_flight.pop_front_if(|(serial, _)| *serial <= completed) {
            self.gpu.pool.give_back(recording);
        }
        state.staging.retire(completed);
        while let Some(piece) = state.reads.pop_front_if(|piece| piece.serial <= completed) {
            if let Err(error) = piece.deliver() {
                state.reads.push_front(piece);
                return Err(self.gpu.driver.lose_unless_out_of_memory(error));
            }
            state.staging.give_back(piece.chunk);
        }
        Ok(())
    }
}
