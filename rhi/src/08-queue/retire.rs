//! Waiting for the GPU, and freeing what it has finished with.

use super::{Gpu, despite_memory};
use crate::{Error, ErrorKind, Result, base::IS_PAGE};
use parking_lot::MutexGuard;
use std::time::Duration;

/// With more submissions than this not yet retired, the next one waits, so that memory stays bounded.
const MOST_IN_FLIGHT: usize = 64;
/// Asking a browser about new work is dear. Until this many submissions are out, a page takes what frames and readbacks tell.
const UNASKED_ON_A_PAGE: usize = 16;

impl Gpu {
    /// Waits for work that was submitted, while other threads go on. On return it has been retired.
    pub fn wait(&self, serial: u64) -> Result<()> {
        match self.wait_if_possible(serial)? {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::WouldBlock, "a page cannot wait for the GPU")),
        }
    }

    /// As [`Self::wait`], for a wait that only holds the program back, which a page does without. It says whether the work
    /// is complete.
    pub fn wait_if_possible(&self, serial: u64) -> Result<bool> {
        let accepted = self.accepted(serial);
        let completed = self.driver.wait(accepted, None)?;
        self.note_completed(completed);
        self.retire(self.retiring.lock())?;
        self.driver.check_alive().map(|()| !IS_PAGE || completed >= accepted)
    }

    /// The serial that the backend has been given for work which counts on this one.
    pub(super) fn accepted(&self, serial: u64) -> u64 {
        let state = self.state.lock();
        let later = state.running.iter().find(|&&later| later >= serial && serial > state.completed);
        later.map_or(serial.min(state.serial), |&later| later)
    }

    /// Waits at most this long for an accepted serial, and for no other thread. It gives the highest complete serial.
    pub fn wait_for(&self, serial: u64, timeout: Duration) -> Result<u64> {
        let completed = self.driver.wait(serial, Some(timeout))?;
        self.note_completed(completed);
        self.try_retire().map(|()| completed)
    }

    pub(super) fn poll(&self) -> Result<()> {
        let latest = self.state.lock().running.back().copied();
        latest.map_or_else(|| self.try_retire(), |latest| self.wait_for(latest, Duration::ZERO).map(drop))
    }

    /// Follows a submission, outside the turn.
    pub(super) fn keep_pace(&self) -> Result<()> {
        let state = self.state.lock();
        // Waiting for a quarter of them spares the next submissions a sleep each.
        let overdue = state.running.get(MOST_IN_FLIGHT / 4).copied().filter(|_| state.running.len() > MOST_IN_FLIGHT);
        let is_worth_asking = !IS_PAGE || state.running.len() > UNASKED_ON_A_PAGE;
        let completed = state.completed;
        drop(state);
        despite_memory(match overdue {
            Some(serial) => self.wait_if_possible(serial).map(drop),
            None if is_worth_asking => self.poll(),
            None => self.wait_for(completed, Duration::ZERO).map(drop),
        })
    }

    fn note_completed(&self, completed: u64) {
        let state = &mut *self.state.lock();
        state.completed = completed.clamp(state.completed, state.serial);
        state.staging.retire(state.completed);
    }

    /// Leaves the work to another thread that is already at it, or to a later call.
    fn try_retire(&self) -> Result<()> {
        self.retiring.try_lock().map_or(Ok(()), |retiring| self.retire(retiring))?;
        self.driver.check_alive()
    }

    /// Destroying objects and copying bytes may be slow, so the queue is locked only to take each.
    fn retire(&self, _retiring: MutexGuard<()>) -> Result<()> {
        let completed = self.state.lock().completed;
        let next_list = || self.state.lock().in_flight.pop_front_if(|(serial, _)| *serial <= completed);
        while let Some((_, list)) = next_list() {
            self.pool.give_back(list);
        }
        while self.state.lock().running.pop_front_if(|serial| *serial <= completed).is_some() {}
        let next_read = || self.state.lock().reads.pop_front_if(|piece| piece.serial <= completed);
        while let Some(piece) = next_read() {
            if let Err(error) = piece.deliver() {
                self.state.lock().reads.push_front(piece);
                return Err(self.driver.lose_unless_out_of_memory(error));
            }
            self.state.lock().staging.give_back(piece.chunk);
        }
        self.release_spare_staging();
        Ok(())
    }
}
