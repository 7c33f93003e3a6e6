//! Buffers.

use super::{
    life::{Destroyable, Held, Raw, Resource},
    mapping::Mapping,
};
use crate::{context::Context, convert, failure::Result};
use parking_lot::Mutex;
use rhi::BufferUsage;
use std::{
    ops::Range,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};
use wgpu::BufferUsages as Usages;

const BINDINGS: [(Usages, BufferUsage); 6] = [
    (Usages::BLAS_INPUT, BufferUsage::STORAGE),
    (Usages::VERTEX, BufferUsage::VERTEX),
    (Usages::INDEX, BufferUsage::INDEX),
    (Usages::UNIFORM, BufferUsage::UNIFORM),
    (Usages::STORAGE, BufferUsage::STORAGE),
    (Usages::INDIRECT, BufferUsage::INDIRECT),
];

#[repr(C)]
pub(crate) struct Buffer {
    pub usage: Usages,
    /// Whether it is mapped or waits to be. It changes with `mapping` locked, and is read without.
    pub(super) is_mapped: AtomicBool,
    pub size: u64,
    pub raw: Destroyable<rhi::Buffer>,
    pub(super) mapping: Mutex<Mapping>,
    /// Only for one that can be mapped.
    pub(super) last_submission: AtomicU64,
}

impl Buffer {
    pub fn new(context: &Context, desc: &wgpu::BufferDescriptor) -> Result<Self> {
        let wgpu::BufferDescriptor { label, size, usage, mapped_at_creation } = *desc;
        ensure!(!usage.is_empty() && Usages::all().contains(usage), "{usage:?} is not a usage");
        for (map, copy) in [(Usages::MAP_READ, Usages::COPY_DST), (Usages::MAP_WRITE, Usages::COPY_SRC)] {
            ensure!(!usage.contains(map) || (map | copy).contains(usage), "{map:?} goes only with {copy:?}");
        }
        ensure!(!mapped_at_creation || size.is_multiple_of(4), "a mapped size, {size}, must be a multiple of 4");
        let bindings = convert::flags(BINDINGS.map(|(theirs, ours)| (usage.contains(theirs), ours)));
        let mut ours = rhi::BufferDesc::new(size, bindings).label(label.unwrap_or_default());
        if (mapped_at_creation || usage.intersects(Usages::COPY_DST | Usages::MAP_WRITE))
            && !usage.contains(Usages::MAP_READ)
        {
            ours = ours.contents(context.contents());
        }
        let raw = context.rhi.create_buffer(&ours)?;
        let mapping = if mapped_at_creation { Mapping::at_creation(size)? } else { Mapping::default() };
        Ok(Self {
            usage,
            mapping: Mutex::new(mapping),
            is_mapped: mapped_at_creation.into(),
            ..Self::adopt(context, &raw)
        })
    }

    pub fn adopt(context: &Context, raw: &rhi::Buffer) -> Self {
        let bindings = convert::flags(BINDINGS.map(|(theirs, ours)| (raw.usage().contains(ours), theirs)));
        Self {
            raw: Destroyable::new(&context.offspring, raw.clone()),
            usage: Usages::COPY_SRC | Usages::COPY_DST | Usages::QUERY_RESOLVE | bindings,
            size: raw.size(),
            mapping: Mutex::default(),
            is_mapped: AtomicBool::new(false),
            last_submission: AtomicU64::new(0),
        }
    }

    /// Some bytes, or all from `offset` on, for a use that the buffer must have been made for.
    #[inline(always)]
    pub fn range(&self, usage: Usages, offset: u64, size: Option<u64>) -> Result<Range<u64>> {
        let Self { raw, size: whole, .. } = self;
        ensure!(self.usage.contains(usage), "{raw} was not made with {usage:?}");
        let end = size.map_or(*whole, |size| offset.saturating_add(size));
        ensure!(offset <= end && end <= *whole, "bytes {offset}..{end} are not inside {raw}, which has {whole}");
        Ok(offset..end)
    }

    /// As [`Self::range`], with the buffer.
    #[inline(always)]
    pub fn bytes(&self, usage: Usages, offset: u64, size: Option<u64>) -> Result<(Held<'_, rhi::Buffer>, Range<u64>)> {
        let bytes = self.range(usage, offset, size)?;
        Ok((self.raw.get()?, bytes))
    }

    /// As [`Self::bytes`], in whole words.
    pub fn words(&self, usage: Usages, offset: u64, size: Option<u64>) -> Result<(Held<'_, rhi::Buffer>, Range<u64>)> {
        let (buffer, bytes) = self.bytes(usage, offset, size)?;
        ensure!(
            (bytes.start | bytes.end).is_multiple_of(4),
            "the ends of {bytes:?} in {buffer:?} must be multiples of 4"
        );
        Ok((buffer, bytes))
    }

    pub fn check_unmapped(&self) -> Result<()> {
        ensure!(!self.is_mapped.load(Relaxed), "{} is still mapped, or is waiting to be", self.raw);
        Ok(())
    }
}

impl Resource for Buffer {
    #[inline(always)]
    fn raw(&self) -> &dyn Raw {
        &self.raw
    }

    fn enter_submission(&self, index: u64) -> Result<()> {
        if self.usage.intersects(Usages::MAP_READ | Usages::MAP_WRITE) {
            self.last_submission.fetch_max(index, Relaxed);
        }
        self.raw.ties.check().and_then(|()| self.check_unmapped())
    }
}
