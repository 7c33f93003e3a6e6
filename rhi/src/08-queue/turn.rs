//! Giving the backend its submissions and presents, which must not overlap.

use super::{Gpu, Queue, chunk::Written, despite_memory};
use crate::{
    ErrorKind, Result,
    object::{SurfaceObject, TextureObject},
    record::Recording,
};
use parking_lot::ReentrantMutexGuard;
use rhi_abi::{Handle, PresentDesc};
use std::{cell::RefCell, ops::Range, sync::Arc};

/// How often a submission that lacks memory is tried again.
const RETRIES: usize = 2;

/// What goes to the backend next. It stays here if the backend has no memory for it.
#[derive(Default)]
pub(super) struct Outgoing {
    #[allow(clippy::vec_box, reason = "a recording is large, and moves between lists, the pool and here")]
    lists: Vec<Box<Recording>>,
    /// Their native lists, kept here for the memory.
    handles: Vec<Handle>,
    /// The upload memory that they read, and that the backend has not been shown.
    written: Vec<Written>,
}

/// The right to add lists, to submit and to present. Other threads go on writing, polling and waiting meanwhile.
pub(super) struct Turn<'a> {
    gpu: &'a Gpu,
    outgoing: ReentrantMutexGuard<'a, RefCell<Outgoing>>,
}

impl Gpu {
    pub(super) fn turn(&self) -> Turn<'_> {
        Turn { gpu: self, outgoing: self.outgoing.lock() }
    }

    /// Fills in the handles and the serial of `desc`, and gives that serial.
    pub fn present(&self, surface: &SurfaceObject, texture: &Arc<TextureObject>, desc: PresentDesc) -> Result<u64> {
        let surface = self.realize(surface)?;
        self.patiently(|| self.queue_for(texture).zero_texture(texture, texture.whole()))?;
        self.patiently(|| {
            self.flush()?;
            self.turn().present(PresentDesc { surface, ..desc }, texture)
        })
    }
}

impl Turn<'_> {
    /// Puts the host's own commands so far behind all that is waiting, and gives the number of lists that wait.
    pub fn seal(&self, queue: &mut Queue) -> usize {
        let lists = &mut self.outgoing.borrow_mut().lists;
        if let Some(mut uploads) = queue.state.uploads.take() {
            uploads.close();
            self.gpu.written.note(uploads.written().map(|(slot, _)| slot.index));
            lists.push(uploads);
        }
        lists.len()
    }

    /// Puts a closed list behind all that is waiting.
    pub fn enqueue(&self, queue: &mut Queue, list: Box<Recording>) {
        self.seal(queue);
        self.gpu.written.note(list.written().map(|(slot, _)| slot.index));
        self.outgoing.borrow_mut().lists.push(list);
    }

    /// Drops some of the lists that wait.
    pub fn take_back(&self, lists: Range<usize>) {
        self.outgoing.borrow_mut().lists.drain(lists);
    }

    /// Submits all that is waiting, and gives a serial for a present that follows at once. It waits for the GPU only if
    /// memory is lacking.
    pub fn hand_over(&self) -> Result<u64> {
        self.gpu.driver.check_alive()?;
        let mut retries = 0..RETRIES;
        loop {
            match self.try_hand_over() {
                Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                    retries.next().ok_or(error)?;
                    self.gpu.free_what_was_submitted()?;
                }
                // Writes that were accepted cannot be taken back.
                outcome => return outcome.map_err(|error| self.gpu.driver.lose(&error)),
            }
        }
    }

    fn try_hand_over(&self) -> Result<u64> {
        let (driver, mut queue) = (&self.gpu.driver, self.gpu.queue());
        self.seal(&mut queue);
        let Outgoing { lists, handles, written } = &mut *self.outgoing.borrow_mut();
        let (serial, staged_bytes) = (queue.next_serial(), queue.state.staging.take_written(written));
        // What other threads record from now on runs after the present too, so it must count on a later serial.
        queue.state.reserved += 2;
        drop(queue);
        if !lists.is_empty() {
            while let Some(range) = written.last() {
                range.flush(driver)?;
                written.pop();
            }
            handles.clear();
            for list in &mut *lists {
                handles.push(list.encode(driver)?);
            }
            // SAFETY: this is the turn, and each list was encoded by this driver and has not been accepted before.
            unsafe { driver.submit(handles, serial) }?;
            self.gpu.queue().note_accepted(serial, lists.drain(..), staged_bytes);
        }
        Ok(serial + 1)
    }

    fn present(&self, desc: PresentDesc, texture: &Arc<TextureObject>) -> Result<u64> {
        let (driver, serial) = (&self.gpu.driver, self.hand_over()?);
        let desc = PresentDesc { texture: driver.realize(&**texture)?, serial, ..desc };
        let mut keeper = self.gpu.pool.take("");
        keeper.retain(texture);
        // SAFETY: this is the turn. The texture is a frame's, is at rest, and is kept below; a `Surface` waits for its
        // presents before it goes.
        if let Err(error) = unsafe { driver.present(&desc) } {
            // Its serial may have been signalled, so it can be neither used again nor waited for.
            self.enqueue(&mut self.gpu.queue(), keeper);
            return despite_memory(self.hand_over()).and(Err(error));
        }
        self.gpu.queue().note_accepted(serial, [keeper], 0);
        Ok(serial)
    }
}

impl Queue<'_> {
    fn note_accepted(&mut self, serial: u64, lists: impl IntoIterator<Item = Box<Recording>>, staged_bytes: u64) {
        self.state.serial = serial;
        self.state.running.push_back(serial);
        self.state.in_flight.extend(lists.into_iter().map(|list| (serial, list)));
        self.state.staging.note_submission(staged_bytes);
    }
}
