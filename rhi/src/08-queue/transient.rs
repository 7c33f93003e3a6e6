//! Uploading lists' transient data to their places in the device's ring.
//!
//! A list chooses its place as it begins, so two may overlap. That costs only a barrier, since each list's data is
//! uploaded after every earlier list with which it shares a page.

use super::{Gpu, Queue, chunk::Chunk};
use crate::{Result, record::Recording};
use rhi_abi::Memory;

/// The last use of each page of the ring.
#[derive(Default)]
pub(super) struct Pages {
    pages: Vec<Page>,
    /// How many times lists have been uploaded together.
    rounds: u64,
}

#[derive(Clone, Copy, Default)]
struct Page {
    serial: u64,
    round: u64,
}

/// The transient data of some lists, back to back in upload memory.
pub(super) struct StagedLists {
    pub chunk: Option<Chunk>,
    /// Where that of the next list to be uploaded starts.
    position: u64,
}

impl Gpu {
    pub(super) fn stage_transient(&self, lists: &[Box<Recording>]) -> Result<StagedLists> {
        let size = lists.iter().map(|list| list.transient.len() as u64).sum();
        if size == 0 {
            return Ok(StagedLists { chunk: None, position: 0 });
        }
        self.realize(&*self.pool.store.transient)?;
        let mut chunk = self.take_chunk(Memory::Upload, size)?;
        chunk.write(0..size, |mut memory| {
            for list in lists {
                let (own, rest) = memory.split_at_mut(list.transient.len());
                own.copy_from_slice(&list.transient);
                memory = rest;
            }
        });
        self.patiently(|| chunk.flush(0..size))?;
        Ok(StagedLists { chunk: Some(chunk), position: 0 })
    }
}

impl Queue<'_> {
    /// Uploads the data of as many of the first lists as do not overlap, and says how many that is. The uploads must be
    /// sealed next.
    pub(super) fn upload_transient(&mut self, lists: &[Box<Recording>], staged: &mut StagedLists) -> Result<usize> {
        let Some(chunk) = &staged.chunk else { return Ok(lists.len()) };
        let ring = &self.gpu.pool.store.transient;
        self.state.transient.rounds += 1;
        let (round, completed) = (self.state.transient.rounds, self.state.completed);
        let (mut count, mut is_idle) = (0, true);
        for list in lists {
            if self.pages_of(list).iter().any(|page| page.round == round) {
                break;
            }
            is_idle &= self.pages_of(list).iter().all(|page| page.serial <= completed);
            self.note_transient_use(list);
            let bytes = staged.position..staged.position + list.transient.len() as u64;
            (staged.position, count) = (bytes.end, count + 1);
            if !bytes.is_empty() {
                self.uploads().copy_buffer(&chunk.buffer, bytes, ring, list.transient_place.start.into())?;
            }
        }
        if let Some(uploads) = self.state.uploads.as_mut().filter(|_| is_idle) {
            uploads.note_idle(ring);
        }
        Ok(count)
    }

    /// Notes that the list's part of the ring is in use until all that is recorded so far has run.
    pub(super) fn note_transient_use(&mut self, list: &Recording) {
        let page = Page { serial: self.next_serial(), round: self.state.transient.rounds };
        self.pages_of(list).fill(page);
    }

    fn pages_of(&mut self, list: &Recording) -> &mut [Page] {
        let (pool, pages) = (&self.gpu.pool, &mut self.state.transient.pages);
        let count = |bytes: u64| bytes.div_ceil(pool.ring.page_bytes) as usize;
        if list.transient.is_empty() {
            return &mut [];
        }
        pages.resize(count(pool.store.transient.size), Page::default());
        &mut pages[count(list.transient_place.start.into())..][..count(list.transient.len() as u64)]
    }
}
