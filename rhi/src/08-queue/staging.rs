//! Mapped buffers, through which bytes pass to and from the GPU.

use super::{Gpu, Queue};
use crate::{Result, backend::Driver, object::BufferObject};
use rhi_abi::{BufferUsage, Handle, Memory};
use std::{collections::VecDeque, ops::Range, ptr::NonNull, slice, sync::Arc};

/// Larger transfers are split where they can be, so that staging memory is reused instead of growing with them.
pub(crate) const CHUNK_BYTES: u64 = 4 << 20;
const SMALLEST_CHUNK: u64 = 64 << 10;
const MOST_UNSUBMITTED_BYTES: u64 = 32 << 20;
const MOST_BUSY_BYTES: u64 = 64 << 20;
const MOST_IDLE_BYTES: u64 = 64 << 20;

pub(crate) struct Chunk {
    pub(super) buffer: Arc<BufferObject>,
    handle: Handle,
    memory: NonNull<u8>,
    pub(super) driver: Arc<Driver>,
}

// SAFETY: the mapping may be used from any thread, and only the chunk's one owner touches it.
unsafe impl Send for Chunk {}

impl Chunk {
    /// Lets `fill` write bytes that no submission reads yet.
    pub(super) fn write(&mut self, range: Range<u64>, fill: impl FnOnce(&mut [u8])) {
        let Range { start, end } = self.clip(range);
        // SAFETY: the range is inside the mapping, which is initialised and lives as long as the buffer and driver.
        fill(unsafe { slice::from_raw_parts_mut(self.memory.as_ptr().add(start as usize), (end - start) as usize) });
    }

    /// Shows what was written to later submissions.
    pub(super) fn flush(&self, range: Range<u64>) -> Result<()> {
        let Range { start, end } = self.clip(range);
        // SAFETY: the size of a chunk is a multiple of 4, so the widened range is inside it too.
        unsafe {
            self.driver.sync_mapped(self.driver.table.flush_mapped, self.handle, start & !3..end.next_multiple_of(4))
        }
    }

    /// The first bytes of a chunk that no submission is writing.
    pub(super) fn read(&self, size: u64) -> Result<&[u8]> {
        let size = self.clip(0..size).end;
        if self.buffer.memory == Memory::Readback {
            // SAFETY: as for the flush above.
            unsafe {
                self.driver.sync_mapped(self.driver.table.invalidate_mapped, self.handle, 0..size.next_multiple_of(4))
            }?;
        }
        // SAFETY: as for the write above.
        Ok(unsafe { slice::from_raw_parts(self.memory.as_ptr(), size as usize) })
    }

    fn clip(&self, range: Range<u64>) -> Range<u64> {
        let end = range.end.min(self.buffer.size);
        range.start.min(end)..end
    }
}

/// The upload chunk that is being filled.
struct Filling {
    chunk: Chunk,
    /// It is flushed in one piece, since a flush may cost a backend far more than a small write.
    unflushed: Range<u64>,
    /// Of its last use.
    serial: u64,
}

#[derive(Default)]
pub(super) struct Staging {
    filling: Option<Filling>,
    /// Upload chunks with the serial of their last use.
    spent: VecDeque<(u64, Chunk)>,
    idle: Vec<Chunk>,
    idle_bytes: u64,
    /// Of the chunks that wait for a submission to complete.
    busy_bytes: u64,
    pub unsubmitted_bytes: u64,
}

impl Staging {
    pub fn mark_busy(&mut self, chunk: &Chunk) {
        self.busy_bytes += chunk.buffer.size;
        self.unsubmitted_bytes += chunk.buffer.size;
    }

    pub fn spend(&mut self, serial: u64, chunk: Chunk) {
        self.mark_busy(&chunk);
        self.spent.push_back((serial, chunk));
    }

    pub fn flush_written(&mut self) -> Result<()> {
        if let Some(Filling { chunk, unflushed, .. }) = self.filling.as_mut().filter(|it| !it.unflushed.is_empty()) {
            chunk.flush(unflushed.clone())?;
            unflushed.start = unflushed.end;
        }
        Ok(())
    }

    pub fn release_idle(&mut self) {
        self.idle.clear();
        self.idle_bytes = 0;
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

    /// Keeps a chunk that no submission uses, if there is room.
    pub fn keep(&mut self, chunk: Chunk) {
        if self.idle_bytes + chunk.buffer.size <= MOST_IDLE_BYTES {
            self.idle_bytes += chunk.buffer.size;
            self.idle.push(chunk);
        }
    }
}

impl Gpu {
    fn create_chunk(&self, memory: Memory, size: u64) -> Result<Chunk> {
        let buffer = BufferObject::scratch(&self.pool.store.registry, "staging", size, BufferUsage::empty(), memory);
        let handle = self.driver.realize(&*buffer)?;
        // SAFETY: the buffer has just been made as a mapped one.
        let memory = unsafe { self.driver.mapped_memory(handle) }?;
        Ok(Chunk { buffer, handle, memory, driver: self.driver.clone() })
    }
}

impl Queue<'_> {
    /// A chunk of at least `size` bytes. It may submit what is waiting, and wait for the GPU.
    pub(super) fn take_chunk(&mut self, memory: Memory, size: u64) -> Result<Chunk> {
        if self.state.staging.unsubmitted_bytes >= MOST_UNSUBMITTED_BYTES {
            self.flush()?;
        }
        while self.state.staging.busy_bytes >= MOST_BUSY_BYTES && self.state.completed < self.state.serial {
            self.catch_up(self.state.completed + 1, None)?;
        }
        let size = if size <= CHUNK_BYTES {
            size.next_power_of_two().max(SMALLEST_CHUNK)
        } else {
            size.next_multiple_of(CHUNK_BYTES)
        };
        let staging = &mut self.state.staging;
        match staging.idle.iter().rposition(|chunk| (chunk.buffer.memory, chunk.buffer.size) == (memory, size)) {
            Some(index) => {
                staging.idle_bytes -= size;
                Ok(staging.idle.swap_remove(index))
            }
            None => self.patiently(|queue| queue.gpu.create_chunk(memory, size)),
        }
    }

    /// Lets `fill` write `size` bytes of upload memory, then has `copy` record their use from a buffer and offset.
    pub fn through_staging(
        &mut self,
        size: u64,
        alignment: u64,
        fill: impl FnOnce(&mut [u8]),
        copy: impl FnOnce(&mut Self, &Arc<BufferObject>, u64) -> Result<()>,
    ) -> Result<()> {
        let start = |filling: &Filling| filling.unflushed.end.next_multiple_of(alignment);
        let mut filling = match self.state.staging.filling.take_if(|it| start(it) + size <= it.chunk.buffer.size) {
            Some(filling) => filling,
            None => self.next_filling(size)?,
        };
        let start = start(&filling);
        filling.chunk.write(start..start + size, fill);
        let result = copy(self, &filling.chunk.buffer, start);
        (filling.unflushed.end, filling.serial) = (start + size, self.next_serial());
        self.state.staging.filling = Some(filling);
        result
    }

    fn next_filling(&mut self, mut size: u64) -> Result<Filling> {
        self.patiently(|queue| queue.state.staging.flush_written())?;
        if let Some(Filling { chunk, .. }) = self.state.staging.filling.take() {
            // A program that uploads little never needs a whole chunk.
            size = size.max((chunk.buffer.size * 4).min(CHUNK_BYTES));
            let serial = self.next_serial();
            self.state.staging.spend(serial, chunk);
        }
        Ok(Filling { chunk: self.take_chunk(Memory::Upload, size)?, unflushed: 0..0, serial: 0 })
    }
}
