//! The host memory that stands in for a buffer's mapping.

use crate::failure::{Failure, Result};
use parking_lot::Mutex;
use std::{cell::UnsafeCell, fmt, ops::Range, ptr::NonNull, sync::Arc};
use wgpu::{WriteOnly, custom::BufferMappedRangeInterface};

/// Programs cast mapped bytes, so each has the alignment of its offset, up to this.
const ALIGNMENT: usize = 16;

pub(crate) fn zeroed(bytes: u64) -> Result<Vec<u8>> {
    let count = usize::try_from(bytes).ok();
    count.and_then(|count| bytemuck::try_zeroed_vec(count).ok()).ok_or(Failure::NoHostMemory(bytes))
}

/// A copy of some of a buffer's bytes.
#[derive(Default)]
pub(super) struct Memory {
    cells: Box<[UnsafeCell<u8>]>,
    /// The offset in the buffer of the first of them, and its place among the cells.
    first: (u64, usize),
    /// The ranges of the views that the program has asked to write through.
    written: Mutex<Vec<Range<u64>>>,
}

// SAFETY: shared access is only through `Window`s, and wgpu lets no mutable view overlap another view.
unsafe impl Sync for Memory {}

/// How far past `address` the byte at `offset` belongs.
fn padding(address: *const u8, offset: u64) -> usize {
    (offset as usize).wrapping_sub(address.addr()) % ALIGNMENT
}

impl Memory {
    fn new(bytes: Box<[u8]>, offset: u64) -> Self {
        let first = (offset, padding(bytes.as_ptr(), offset));
        // SAFETY: a cell has the layout of its value, and the box is given up.
        let cells = unsafe { Box::from_raw(Box::into_raw(bytes) as *mut [UnsafeCell<u8>]) };
        Self { cells, first, written: Mutex::default() }
    }

    /// The system gives it pages only as they are written.
    pub fn zeroed(bytes: &Range<u64>) -> Result<Self> {
        Ok(Self::new(zeroed((bytes.end - bytes.start).saturating_add(ALIGNMENT as u64))?.into(), bytes.start))
    }

    /// It copies the bytes only if they are not aligned as they lie.
    pub fn adopt(read: Vec<u8>, offset: u64) -> Result<Self> {
        let (range, read) = (offset..offset + read.len() as u64, read.into_boxed_slice());
        if padding(read.as_ptr(), offset) == 0 {
            return Ok(Self::new(read, offset));
        }
        let mut memory = Self::zeroed(&range)?;
        memory.bytes_mut(&range).copy_from_slice(&read);
        Ok(memory)
    }

    /// # Panics
    /// If the range is not among those that it was made for.
    fn locate(&self, bytes: &Range<u64>) -> NonNull<[u8]> {
        let place = |offset: u64| (offset - self.first.0) as usize + self.first.1;
        let cells = &self.cells[place(bytes.start)..place(bytes.end)];
        NonNull::slice_from_raw_parts(NonNull::from(cells).cast(), cells.len())
    }

    pub fn bytes_mut(&mut self, bytes: &Range<u64>) -> &mut [u8] {
        // SAFETY: the bytes are initialised, may be written through their cells, and are borrowed exclusively.
        unsafe { self.locate(bytes).as_mut() }
    }

    /// In order. Those that nearly touch are joined, since an upload of its own costs more than the bytes between.
    pub fn take_written(&mut self) -> Vec<Range<u64>> {
        const NEAR: u64 = 1024;
        let mut ranges = std::mem::take(self.written.get_mut());
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, last| {
            let is_near = next.start <= last.end + NEAR;
            if is_near {
                last.end = last.end.max(next.end);
            }
            is_near
        });
        ranges
    }
}

/// What a view of a mapping reads or writes. It keeps the memory alive, even if the buffer is destroyed.
pub(super) struct Window {
    memory: Arc<Memory>,
    bytes: Range<u64>,
    is_written: bool,
}

impl Window {
    pub fn new(memory: Arc<Memory>, bytes: Range<u64>) -> Self {
        Self { memory, bytes, is_written: false }
    }
}

impl BufferMappedRangeInterface for Window {
    fn len(&self) -> usize {
        self.memory.locate(&self.bytes).len()
    }

    unsafe fn read_slice(&self) -> &[u8] {
        // SAFETY: wgpu calls this only for a view that overlaps no mutable one.
        unsafe { self.memory.locate(&self.bytes).as_ref() }
    }

    unsafe fn write_slice(&mut self) -> WriteOnly<'_, [u8]> {
        if !std::mem::replace(&mut self.is_written, true) {
            self.memory.written.lock().push(self.bytes.clone());
        }
        // SAFETY: wgpu calls this only for a view that overlaps no other.
        unsafe { WriteOnly::new(self.memory.locate(&self.bytes)) }
    }
}

impl fmt::Debug for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "mapped bytes {:?}", self.bytes)
    }
}
