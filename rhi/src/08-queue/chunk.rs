//! One mapped buffer of staging memory.

use super::Gpu;
use crate::{Result, backend::Driver, object::BufferObject};
use rhi_abi::{BufferUsage, Handle, Memory};
use std::{ops::Range, ptr::NonNull, slice, sync::Arc};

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
        self.written(range).flush(&self.driver)
    }

    /// For a flush that comes later.
    pub(super) fn written(&self, range: Range<u64>) -> Written {
        Written { _buffer: self.buffer.clone(), handle: self.handle, range: self.clip(range) }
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

/// A part of an upload chunk that has been written and not flushed.
pub(super) struct Written {
    _buffer: Arc<BufferObject>,
    handle: Handle,
    range: Range<u64>,
}

impl Written {
    /// `driver` is the chunk's.
    pub fn flush(&self, driver: &Driver) -> Result<()> {
        let Range { start, end } = self.range;
        // SAFETY: the size of a chunk is a multiple of 4, so the widened range is inside it too.
        unsafe { driver.sync_mapped(driver.table.flush_mapped, self.handle, start & !3..end.next_multiple_of(4)) }
    }
}

impl Gpu {
    pub(super) fn create_chunk(&self, memory: Memory, size: u64) -> Result<Chunk> {
        let buffer = BufferObject::scratch(&self.pool.store.registry, "staging", size, BufferUsage::empty(), memory);
        let handle = self.driver.realize(&*buffer)?;
        // SAFETY: the buffer has just been made as a mapped one.
        let memory = unsafe { self.driver.mapped_memory(handle) }?;
        Ok(Chunk { buffer, handle, memory, driver: self.driver.clone() })
    }
}
