//! The memory through which bytes pass to and from the GPU: how much is in use, and how long the rest is kept.

use super::{
    Gpu, Queue,
    chunk::{Chunk, Written},
};
use crate::{Result, object::BufferObject};
use rhi_abi::Memory;
use std::{collections::VecDeque, ops::Range, sync::Arc, time::Duration};
use web_time::Instant;

/// A transfer takes effect all at once up to this size. A larger one is split, so that staging does not grow with it.
pub(super) const PIECE_BYTES: u64 = 32 << 20;
/// Up to this, a write shares a chunk and is copied under the queue's lock, which costs less than a chunk of its own.
const SMALL_WRITE_BYTES: u64 = 64 << 10;
const SMALLEST_CHUNK: u64 = 64 << 10;
/// Up to this, the sizes of chunks are powers of two. Above it they are its multiples.
pub(super) const COMMON_CHUNK: u64 = 4 << 20;
const MOST_UNSUBMITTED_BYTES: u64 = 32 << 20;
const MOST_BUSY_BYTES: u64 = 64 << 20;
/// Common chunks may take this much more, so that a frame does not wait behind another thread's large upload.
const BUSY_ALLOWANCE: u64 = 8 << 20;
const MOST_IDLE_BYTES: u64 = 64 << 20;
/// Idle memory above this is freed once it has been unused for both of the spans below. Either alone would take what
/// every frame needs from a program with slow frames, or with many submissions in each.
const KEPT_IDLE_BYTES: u64 = 4 << 20;
const UNUSED_TIME: Duration = Duration::from_secs(1);
const UNUSED_SUBMISSIONS: u64 = 16;

/// The upload chunk that small writes share.
struct Filling {
    chunk: Chunk,
    /// It is flushed in one piece, since a flush may cost a backend far more than a small write.
    unflushed: Range<u64>,
    /// Of its last use.
    serial: u64,
}

struct Idle {
    chunk: Chunk,
    since: Instant,
    since_submission: u64,
}

#[derive(Default)]
pub(super) struct Staging {
    filling: Option<Filling>,
    /// What was left unflushed in chunks that are full.
    written: Vec<Written>,
    /// Upload chunks with the serial of their last use.
    spent: VecDeque<(u64, Chunk)>,
    /// Oldest first. The newest that fits is used, so that the spare ones grow old.
    idle: VecDeque<Idle>,
    idle_bytes: u64,
    /// Of the chunks that wait for a submission to complete.
    busy_bytes: u64,
    unsubmitted_bytes: u64,
    submissions: u64,
}

impl Staging {
    pub fn mark_busy(&mut self, chunk: &Chunk) {
        self.busy_bytes += chunk.buffer.size;
        self.unsubmitted_bytes += chunk.buffer.size;
    }

    /// Hands over what must be flushed before the next submission, and gives the bytes for [`Self::note_submission`].
    pub fn take_written(&mut self, into: &mut Vec<Written>) -> u64 {
        self.close_range();
        into.append(&mut self.written);
        self.unsubmitted_bytes
    }

    fn close_range(&mut self) {
        if let Some(Filling { chunk, unflushed, .. }) = self.filling.as_mut().filter(|it| !it.unflushed.is_empty()) {
            self.written.push(chunk.written(unflushed.clone()));
            unflushed.start = unflushed.end;
        }
    }

    pub fn note_submission(&mut self, bytes: u64) {
        self.unsubmitted_bytes -= bytes;
        self.submissions += 1;
    }

    pub fn retire(&mut self, completed: u64) {
        if let Some(filling) = self.filling.as_mut().filter(|filling| filling.serial <= completed) {
            filling.unflushed = 0..0;
        }
        while let Some((_, chunk)) = self.spent.pop_front_if(|(serial, _)| *serial <= completed) {
            self.give_back(chunk);
        }
    }

    /// Takes back a chunk that was busy.
    pub fn give_back(&mut self, chunk: Chunk) {
        self.busy_bytes -= chunk.buffer.size;
        self.keep(chunk);
    }

    /// Keeps a chunk that no submission uses.
    pub fn keep(&mut self, chunk: Chunk) {
        self.idle_bytes += chunk.buffer.size;
        self.idle.push_back(Idle { chunk, since: Instant::now(), since_submission: self.submissions });
    }

    fn reuse(&mut self, memory: Memory, size: u64) -> Option<Chunk> {
        let fits = |Idle { chunk, .. }: &Idle| (chunk.buffer.memory, chunk.buffer.size) == (memory, size);
        let idle = self.idle.remove(self.idle.iter().rposition(fits)?)?;
        self.idle_bytes -= size;
        Some(idle.chunk)
    }

    fn pop_spare(&mut self) -> Option<Chunk> {
        let is_spare = |idle: &mut Idle| {
            self.idle_bytes > MOST_IDLE_BYTES
                || self.idle_bytes > KEPT_IDLE_BYTES
                    && self.submissions - idle.since_submission >= UNUSED_SUBMISSIONS
                    && idle.since.elapsed() >= UNUSED_TIME
        };
        let Idle { chunk, .. } = self.idle.pop_front_if(is_spare)?;
        self.idle_bytes -= chunk.buffer.size;
        Some(chunk)
    }

    /// Gives up every idle chunk, to be dropped outside the lock.
    pub fn take_idle(&mut self) -> impl Sized + use<> {
        self.idle_bytes = 0;
        std::mem::take(&mut self.idle)
    }
}

fn chunk_size(bytes: u64) -> u64 {
    if bytes <= COMMON_CHUNK {
        bytes.next_power_of_two().max(SMALLEST_CHUNK)
    } else {
        bytes.next_multiple_of(COMMON_CHUNK)
    }
}

impl Gpu {
    /// A chunk of at least `size` bytes. It may submit what is waiting, and wait for the GPU.
    pub(super) fn take_chunk(&self, memory: Memory, size: u64) -> Result<Chunk> {
        let size = chunk_size(size);
        if self.state.lock().staging.unsubmitted_bytes >= MOST_UNSUBMITTED_BYTES {
            self.flush()?;
        }
        let most_busy = MOST_BUSY_BYTES + if size <= COMMON_CHUNK { BUSY_ALLOWANCE } else { 0 };
        loop {
            let mut state = self.state.lock();
            if let Some(chunk) = state.staging.reuse(memory, size) {
                return Ok(chunk);
            }
            let oldest = state.running.iter().copied().find(|&serial| serial > state.completed);
            let oldest = oldest.filter(|_| state.staging.busy_bytes + size > most_busy);
            drop(state);
            if !oldest.map_or(Ok(false), |serial| self.wait_if_possible(serial))? {
                return self.patiently(|| self.create_chunk(memory, size));
            }
        }
    }

    pub(super) fn release_spare_staging(&self) {
        std::iter::from_fn(|| self.state.lock().staging.pop_spare()).for_each(drop);
    }

    /// Lets `fill` write `size` bytes of upload memory. Then `copy` records their use from a buffer and offset, in the
    /// queue that `lock` gives. They may run again if `copy` lacks memory.
    pub(super) fn through_staging<'a>(
        &'a self,
        (size, alignment): (u64, u64),
        mut fill: impl FnMut(&mut [u8]),
        lock: impl Fn() -> Queue<'a>,
        mut copy: impl FnMut(&mut Queue, &Arc<BufferObject>, u64) -> Result<()>,
    ) -> Result<()> {
        if size > SMALL_WRITE_BYTES {
            let mut chunk = self.take_chunk(Memory::Upload, size)?;
            chunk.write(0..size, fill);
            self.patiently(|| chunk.flush(0..size))?;
            let mut queue = self.patiently(|| {
                let mut queue = lock();
                copy(&mut queue, &chunk.buffer, 0).map(|()| queue)
            })?;
            queue.spend(Some(chunk));
            return Ok(());
        }
        while !self.patiently(|| lock().try_small_write((size, alignment), &mut fill, &mut copy))? {
            // A program that uploads little never needs a large chunk.
            let last = self.state.lock().staging.filling.as_ref().map_or(0, |filling| filling.chunk.buffer.size);
            let chunk = self.take_chunk(Memory::Upload, (last * 4).min(COMMON_CHUNK))?;
            let mut queue = self.queue();
            queue.state.staging.close_range();
            let full = queue.state.staging.filling.replace(Filling { chunk, unflushed: 0..0, serial: 0 });
            queue.spend(full.map(|filling| filling.chunk));
        }
        Ok(())
    }
}

impl Queue<'_> {
    /// Says whether the shared chunk had room.
    fn try_small_write(
        &mut self,
        (size, alignment): (u64, u64),
        fill: impl FnOnce(&mut [u8]),
        copy: impl FnOnce(&mut Queue, &Arc<BufferObject>, u64) -> Result<()>,
    ) -> Result<bool> {
        let start = |filling: &Filling| filling.unflushed.end.next_multiple_of(alignment);
        let Some(mut filling) = self.state.staging.filling.take_if(|it| start(it) + size <= it.chunk.buffer.size)
        else {
            return Ok(false);
        };
        let start = start(&filling);
        filling.chunk.write(start..start + size, fill);
        let outcome = copy(self, &filling.chunk.buffer, start);
        if outcome.is_ok() {
            (filling.unflushed.end, filling.serial) = (start + size, self.next_serial());
        }
        self.state.staging.filling = Some(filling);
        outcome.map(|()| true)
    }

    /// An upload chunk that is had without waiting, for the rare work that needs one under the lock.
    pub(super) fn chunk_at_once(&mut self, size: u64) -> Result<Chunk> {
        let (memory, size) = (Memory::Upload, chunk_size(size));
        self.state.staging.reuse(memory, size).map_or_else(|| self.gpu.create_chunk(memory, size), Ok)
    }

    /// Takes back an upload chunk, for use again once all that is recorded so far has run.
    pub(super) fn spend(&mut self, chunk: Option<Chunk>) {
        if let Some(chunk) = chunk {
            let serial = self.next_serial();
            self.state.staging.mark_busy(&chunk);
            self.state.staging.spent.push_back((serial, chunk));
        }
    }
}
