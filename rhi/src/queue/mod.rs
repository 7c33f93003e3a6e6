//! The order in which writes, reads, lists and presents reach a backend, and what is kept alive until they have run.

mod fence;
mod loan;
mod native;
mod readback;
mod staging;
mod upload;
mod zero;

pub use fence::Fence;
pub use readback::Readback;

pub(crate) use loan::Loan;
pub(crate) use staging::CHUNK_BYTES;
pub(crate) use upload::ROWS_ALIGNMENT;

use crate::{
    Adapter, DeviceDesc, Result,
    backend::{Driver, System, insist},
    record::{Pool, Recording},
    resource::{BufferObject, TextureObject},
    surface::SurfaceObject,
};
use parking_lot::{Mutex, MutexGuard};
use rhi_abi::{Handle, PresentDesc, Vsync};
use std::{collections::VecDeque, sync::Arc, time::Duration};

/// With more submissions than this under way, the next one waits, so that memory stays bounded.
const MOST_IN_FLIGHT: u64 = 64;

/// A driver with its queue.
pub(crate) struct Gpu {
    state: Mutex<State>,
    pool: Arc<Pool>,
    pub driver: Arc<Driver>,
}

#[derive(Default)]
struct State {
    /// Of the latest submission or present.
    serial: u64,
    completed: u64,
    /// The host's own commands, which go before whatever is submitted next.
    uploads: Option<Box<Recording>>,
    /// Recordings with the serial after which they can go. Those past `serial` are still to be submitted.
    in_flight: VecDeque<(u64, Box<Recording>)>,
    unsubmitted: Vec<Handle>,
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
        let driver = Driver::open(system, adapter, desc, &pool.registry)?;
        Ok(Arc::new(Self { state: Mutex::default(), pool: pool.clone(), driver }))
    }

    /// As [`Driver::ghost`].
    pub fn ghost(&self) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::default(),
            pool: self.pool.clone(),
            driver: self.driver.ghost(&self.pool.registry),
        })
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

impl Queue<'_> {
    pub fn submit(
        &mut self,
        mut lists: impl AsMut<[Box<Recording>]> + IntoIterator<Item = Box<Recording>>,
    ) -> Result<()> {
        let gpu = self.gpu;
        gpu.driver.check_alive()?;
        for list in lists.as_mut() {
            list.prepare(&gpu.driver)?;
        }
        for list in lists {
            self.zero_before(&list)?;
            if !list.transient.is_empty() {
                self.write_buffer(&gpu.pool.transient, 0, &list.transient)?;
            }
            if list.needs_host_copies(&gpu.driver.adapter) {
                self.enqueue_with_host_copies(&list)?;
                self.note_discards(&list);
                gpu.pool.give_back(list);
            } else {
                self.note_discards(&list);
                self.enqueue_after_uploads(list)?;
            }
        }
        self.flush().map(drop)
    }

    /// Gives the serial of the present.
    pub fn present(&mut self, surface: &SurfaceObject, texture: &Arc<TextureObject>, vsync: Vsync) -> Result<u64> {
        let driver = &self.gpu.driver;
        let surface = driver.realize(surface)?;
        self.zero_texture(texture, texture.whole())?;
        let mut serial = self.flush()? + 1;
        let desc = PresentDesc { vsync, surface, texture: driver.realize(&**texture)?, serial, ..Default::default() };
        // SAFETY: the queue is locked. The texture is a frame's, is at rest, and is kept below; a `Surface` waits for
        // its presents before it goes.
        let shown = unsafe { driver.present(&desc) };
        if shown.is_err() {
            // Its serial may have been signalled, so it can be neither used again nor waited for.
            serial += 1;
            // SAFETY: the queue is locked.
            insist(|| unsafe { driver.submit(&[], serial) }).map_err(|error| driver.lose(&error))?;
        }
        let mut keeper = self.gpu.pool.take("");
        keeper.retain(texture);
        self.state.in_flight.push_back((serial, keeper));
        self.state.serial = serial;
        shown.map(|()| serial)
    }

    pub fn driver(&self) -> &Driver {
        &self.gpu.driver
    }

    pub fn pool(&self) -> &Pool {
        &self.gpu.pool
    }

    pub fn enqueue_after_uploads(&mut self, list: Box<Recording>) -> Result<()> {
        self.seal_uploads()?;
        self.enqueue(list)
    }

    pub fn uploads(&mut self) -> &mut Recording {
        self.state.uploads.get_or_insert_with(|| self.gpu.pool.take("uploads"))
    }

    fn seal_uploads(&mut self) -> Result<()> {
        let Some(mut uploads) = self.state.uploads.take() else { return Ok(()) };
        uploads.close();
        self.enqueue(uploads)
    }

    /// Writes that were accepted cannot be taken back, so a failure from here on loses the device.
    fn enqueue(&mut self, mut list: Box<Recording>) -> Result<()> {
        let (driver, state) = (&self.gpu.driver, &mut *self.state);
        state.unsubmitted.push(insist(|| list.encode(driver)).map_err(|error| driver.lose(&error))?);
        state.in_flight.push_back((state.serial + 1, list));
        Ok(())
    }

    /// Submits all that is waiting, and gives the serial after which it has run.
    pub fn flush(&mut self) -> Result<u64> {
        self.gpu.driver.check_alive()?;
        self.seal_uploads()?;
        let (driver, state) = (&self.gpu.driver, &mut *self.state);
        if !state.unsubmitted.is_empty() {
            // SAFETY: the queue is locked, and each list was encoded by this driver and is submitted only here.
            let submitted = insist(|| unsafe { driver.submit(&state.unsubmitted, state.serial + 1) });
            state.unsubmitted.clear();
            submitted.map_err(|error| driver.lose(&error))?;
            state.serial += 1;
            state.staging.unsubmitted_bytes = 0;
        }
        let serial = state.serial;
        match serial.checked_sub(MOST_IN_FLIGHT).filter(|&oldest| oldest > state.completed) {
            Some(oldest) => self.catch_up(oldest, None)?,
            None => self.poll()?,
        }
        Ok(serial)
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
        while let Some(piece) = state.reads.pop_front_if(|piece| piece.serial <= completed) {
            let chunk = piece.deliver().map_err(|error| self.gpu.driver.lose(&error))?;
            state.staging.give_back(chunk);
        }
        state.staging.retire(completed);
        Ok(())
    }
}
