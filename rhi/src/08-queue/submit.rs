//! The program's submissions and presents, and taking back those for which there is no memory.

use super::{Queue, despite_memory};
use crate::{
    ErrorKind, Result,
    object::{SurfaceObject, TextureObject},
    record::Recording,
};
use rhi_abi::{PresentDesc, Vsync};
use std::sync::Arc;

/// How far a submission has come.
#[derive(Default)]
struct Progress {
    /// The latest serial, and how many recordings were waiting, just before its first list.
    start: Option<(u64, usize)>,
    queued_lists: usize,
    has_host_copies: bool,
}

impl Queue<'_> {
    /// If memory runs out, earlier writes stay queued and the lists are taken back, unless some have begun to run.
    pub fn submit(
        &mut self,
        mut lists: impl AsMut<[Box<Recording>]> + IntoIterator<Item = Box<Recording>>,
    ) -> Result<()> {
        let (driver, count) = (&self.gpu.driver, lists.as_mut().len());
        driver.check_alive()?;
        for list in lists.as_mut() {
            self.patiently(|_| list.prepare(driver))?;
        }
        if count > 0 {
            self.zero_fresh()?;
        }
        let mut progress = Progress::default();
        let queued = lists.into_iter().try_for_each(|list| self.add(list, &mut progress));
        let outcome = match (queued.and_then(|()| self.flush()), progress.start) {
            (Err(error), Some((serial, waiting))) if error.kind() == ErrorKind::OutOfMemory => {
                if serial == self.state.serial && !progress.has_host_copies {
                    self.take_back(waiting);
                    Err(error)
                } else if progress.queued_lists < count {
                    Err(error.during(format_args!("only {} of the {count} lists will run", progress.queued_lists)))
                } else {
                    // The rest goes with the next submission, as a write does.
                    Ok(())
                }
            }
            (outcome, _) => outcome.map(drop),
        };
        self.state.blanks_before.clear();
        outcome
    }

    fn add(&mut self, list: Box<Recording>, progress: &mut Progress) -> Result<()> {
        let gpu = self.gpu;
        self.zero_discarded(&list)?;
        if !list.transient.is_empty() {
            self.write_buffer(&gpu.pool.store.transient, 0, &list.transient)?;
        }
        self.seal_uploads();
        progress.start.get_or_insert((self.state.serial, self.state.waiting.len()));
        if list.needs_host_copies(&gpu.driver.adapter) {
            progress.has_host_copies = true;
            self.enqueue_with_host_copies(&list)?;
            self.note_discards(&list);
            gpu.pool.give_back(list);
        } else {
            self.note_discards(&list);
            self.enqueue(list);
        }
        progress.queued_lists += 1;
        Ok(())
    }

    /// Drops all that waits but the first `kept` recordings. The host's own among them only served the lists.
    fn take_back(&mut self, kept: usize) {
        self.seal_uploads();
        self.restore_blanks();
        self.state.waiting.truncate(kept);
    }

    /// Gives the serial of the present.
    pub fn present(&mut self, surface: &SurfaceObject, texture: &Arc<TextureObject>, vsync: Vsync) -> Result<u64> {
        let surface = self.realize(surface)?;
        self.zero_texture(texture, texture.whole())?;
        self.patiently(|queue| queue.show(PresentDesc { vsync, surface, ..Default::default() }, texture))
    }

    fn show(&mut self, desc: PresentDesc, texture: &Arc<TextureObject>) -> Result<u64> {
        self.flush()?;
        let (driver, serial) = (&self.gpu.driver, self.next_serial());
        let desc = PresentDesc { texture: driver.realize(&**texture)?, serial, ..desc };
        let mut keeper = self.gpu.pool.take("");
        keeper.retain(texture);
        // SAFETY: the queue is locked. The texture is a frame's, is at rest, and is kept below; a `Surface` waits for
        // its presents before it goes.
        if let Err(error) = unsafe { driver.present(&desc) } {
            // Its serial may have been signalled, so it can be neither used again nor waited for.
            self.state.skipped_serials += 1;
            self.enqueue(keeper);
            return despite_memory(self.flush()).and(Err(error));
        }
        self.state.in_flight.push_back((serial, keeper));
        (self.state.serial, self.state.skipped_serials) = (serial, 0);
        Ok(serial)
    }
}
