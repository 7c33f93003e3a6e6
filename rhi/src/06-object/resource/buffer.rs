//! Buffers.

use crate::{
    Result,
    backend::{Adapter, Blank, Declared, Driver, Object, Registry, Slot},
    object::{Contents, Creation, Maker, Stored},
};
use rhi_abi::{self as abi, BufferUsage, Handle, Memory};
use std::{
    ops::{Bound, Range, RangeBounds},
    sync::Arc,
};

/// How to make a [`Buffer`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BufferDesc {
    /// A name for errors and debuggers.
    pub label: String,
    /// In bytes.
    pub size: u64,
    /// How it may be bound.
    pub usage: BufferUsage,
    /// What a switch or a loss does to its contents.
    pub contents: Contents,
}

wire!(BufferDesc { label, size, usage, contents });

impl BufferDesc {
    /// A buffer of `size` bytes.
    pub fn new(size: u64, usage: BufferUsage) -> Self {
        Self { label: String::new(), size, usage, contents: Contents::Preserve }
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
        /// Sets what a switch or a loss does to its contents.
        contents: Contents,
    }
}

/// Bytes in GPU memory. A clone is the same buffer, and dropping one that the GPU still uses is fine.
#[derive(Clone)]
pub struct Buffer(pub(crate) Arc<BufferObject>);

/// What binding a buffer reads comes first, to share a cache line.
#[repr(C)]
pub(crate) struct BufferObject {
    pub size: u64,
    pub usage: BufferUsage,
    pub memory: Memory,
    pub slot: Slot,
    /// The host's own, and always written before it is read, so its contents never need zeroing or keeping.
    pub scratch: bool,
    pub stored: Stored,
}

impl Maker<'_> {
    pub fn create_buffer(&self, desc: &BufferDesc) -> Result<Buffer> {
        let name = BufferObject::named(&desc.label);
        ensure_limit!(self.limits(), max_buffer_size, desc.size, format_args!("the size of {name}"));
        ensure!(BufferUsage::all().contains(desc.usage), Descriptor, "{name} has unknown usage bits");
        let (size, usage) = (desc.size, desc.usage);
        let stored = self.patiently(|| Stored::new(desc.contents, size))?;
        let make = |slot| BufferObject { slot, size, usage, memory: Memory::Device, scratch: false, stored };
        self.create(&desc.label, make).map(Buffer)
    }
}

impl Buffer {
    /// In bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// How it may be bound.
    pub fn usage(&self) -> BufferUsage {
        self.0.usage
    }

    /// A range of its bytes, which is checked where it is used.
    #[inline]
    pub fn slice(&self, range: impl RangeBounds<u64>) -> BufferSlice<'_> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.0.size,
        };
        BufferSlice { buffer: self, start, end }
    }
}

/// A range of a buffer. A `&Buffer` converts into the whole of it.
#[derive(Clone, Copy, Debug)]
pub struct BufferSlice<'a> {
    pub(crate) buffer: &'a Buffer,
    pub(crate) start: u64,
    pub(crate) end: u64,
}

wire!(BufferSlice<'a> { buffer, start, end });

impl<'a> From<&'a Buffer> for BufferSlice<'a> {
    #[inline]
    fn from(buffer: &'a Buffer) -> Self {
        buffer.slice(..)
    }
}

impl BufferSlice<'_> {
    #[inline]
    pub(crate) fn resolve(&self, registry: &Arc<Registry>) -> Result<Range<u64>> {
        let (BufferObject { slot, size, .. }, start, end) = (&*self.buffer.0, self.start, self.end);
        slot.check_owner(registry)?;
        ensure!(start <= end && end <= *size, Range, "bytes {start}..{end} are not inside {slot}, which has {size}");
        Ok(start..end)
    }
}

impl BufferObject {
    /// A buffer of the host's own, with no native form yet.
    pub fn scratch(registry: &Arc<Registry>, label: &str, size: u64, usage: BufferUsage, memory: Memory) -> Arc<Self> {
        registry.add(label, |slot| Self { slot, size, usage, memory, scratch: true, stored: Stored::default() })
    }

    /// Whether a pass can write it. One that cannot needs no tracking in passes.
    #[inline]
    pub fn is_writable_in_passes(&self) -> bool {
        self.usage.contains(BufferUsage::STORAGE)
    }

    pub fn starts_zeroed(&self) -> bool {
        !self.scratch
    }

    /// Padded so that whole words, and whole uniform rows, can be read and written at the end.
    pub fn native_size(&self) -> u64 {
        self.size.max(1).next_multiple_of(16)
    }

    #[inline]
    pub fn check_usage(&self, usage: BufferUsage) -> Result<()> {
        ensure!(self.usage.contains(usage), Usage, "{} was not made with {usage:?}; add it to its usage", self.slot);
        Ok(())
    }

    #[inline]
    pub fn check_range(&self, offset: u64, size: u64) -> Result<()> {
        let Self { slot, size: length, .. } = self;
        let fits = offset.checked_add(size).is_some_and(|end| end <= *length);
        ensure!(fits, Range, "{size} bytes at offset {offset} are not inside {slot}, which has {length}");
        Ok(())
    }

    /// Checks a range that the GPU will write as whole words, the last of which may reach into the padding.
    #[inline]
    pub fn check_words(&self, offset: u64, size: u64) -> Result<()> {
        self.check_range(offset, size)?;
        let aligned = offset.is_multiple_of(4) && (size.is_multiple_of(4) || offset + size == self.size);
        ensure!(aligned, Alignment, "offset {offset} and size {size} in {} must be multiples of 4", self.slot);
        Ok(())
    }

    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        let desc = BufferDesc::new(self.size, self.usage).label(self.slot.label()).contents(self.stored.policy);
        visit(&Creation::create_buffer { desc: (&desc).into() });
        Ok(())
    }
}

impl Object for BufferObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        ensure_limit!(adapter.limits, max_buffer_size, if self.scratch { 0 } else { self.size }, "its size");
        Ok(())
    }

    fn native_bytes(&self, _: &Adapter) -> Option<u64> {
        Some(self.size)
    }

    fn blank(&self) -> Blank {
        Blank { undefined: false, parts: self.starts_zeroed().then_some(true).into_iter().collect() }
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        let (label, size) = (self.slot.label().into(), self.native_size());
        let desc = abi::BufferDesc { label, size, usage: self.usage, memory: self.memory, ..Default::default() };
        // SAFETY: the size is padded as the ABI asks, and mapped buffers are made with no usage.
        unsafe { driver.create(driver.table.create_buffer, &desc) }
    }
}
