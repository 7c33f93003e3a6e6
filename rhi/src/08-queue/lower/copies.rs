//! Copies of the residents in one storage buffer, for a backend that has no arrays. `rhi-shader` reads and filters them.

use super::{
    Lowering,
    tables::{ROW_BYTES, ROWS},
};
use crate::{
    Result,
    object::{Member, Residents, SamplerDesc, ViewObject},
    record::{KernelFile, Kernels, storage_layout},
};
use range_alloc::RangeAllocator;
use rhi_abi::{BindingKind, BorderColor, Encoding, Filter, Format, LayoutEntry, SampleType, Wrap};
use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

const COPY: KernelFile = KernelFile {
    shader: || crate::include_wgsl!("copies.wgsl"),
    layout: || {
        let mut entries = storage_layout(2, 1);
        entries[0] =
            LayoutEntry { kind: BindingKind::Texture, sample_type: SampleType::UnfilterableFloat, ..entries[0] };
        entries
    },
};

/// Each texture takes a bind group, and drivers have room for only so many. The host waits before it makes more.
const MOST_AT_ONCE: usize = 4096;

// As in `copies.wgsl`.
const UNORM: u32 = 1;
const SRGB: u32 = 2;
const HALF: u32 = 3;
const FLOAT: u32 = 4;

pub(super) struct Copies {
    /// Of the buffer's words.
    free: RangeAllocator<u64>,
    taken: HashMap<u32, Range<u64>>,
    /// The rows whose copy is missing or old.
    stale: BTreeSet<u32>,
}

impl Copies {
    pub fn new() -> Self {
        let first = u64::from(ROWS) * ROW_BYTES / 4;
        Self { free: RangeAllocator::new(first..1 << 30), taken: HashMap::new(), stale: BTreeSet::new() }
    }

    /// Gives what the row is until the next pass that reads a table.
    pub fn replace(&mut self, row: u32, member: Option<&Member>) -> [u32; 4] {
        self.taken.remove(&row).into_iter().for_each(|words| self.free.free_range(words));
        self.stale.remove(&row);
        match member {
            Some(Member::Sampler(sampler)) => return sampler_row(&sampler.desc),
            Some(_) => _ = self.stale.insert(row),
            None => {}
        }
        [0; 4]
    }

    fn words_for(&mut self, row: u32, count: u64) -> Result<Range<u64>> {
        if let Some(known) = self.taken.get(&row) {
            return Ok(known.clone());
        }
        let words = self
            .free
            .allocate_range(count)
            .map_err(|_| invalid!(Limit, "the copies of tables' resources have at most 4 GiB"))?;
        Ok(self.taken.entry(row).or_insert(words).clone())
    }
}

fn sampler_row(desc: &SamplerDesc) -> [u32; 4] {
    let wrap = |wrap| match (wrap, desc.border_color) {
        (Wrap::Border, BorderColor::White) => 5,
        (Wrap::Border, BorderColor::Black) => 4,
        (other, _) => other.raw(),
    };
    let [larger, smaller, between] =
        [desc.mag_filter, desc.min_filter, desc.mip_filter].map(|it| u32::from(it == Filter::Linear));
    let flags = larger | smaller << 1 | between << 2 | wrap(desc.wrap_axes[0]) << 4 | wrap(desc.wrap_axes[1]) << 8;
    [flags, desc.lod[0].to_bits(), desc.lod[1].min(32.0).to_bits(), desc.lod_bias.to_bits()]
}

/// The least that keeps what a shader reads of a format, and its words for a texel.
fn encoding(format: Format) -> (u32, u64) {
    let is_compressed = format.block_size() != [1, 1];
    let has_at_most = |bytes| is_compressed || format.block_bytes() <= bytes * format.channels();
    match format.encoding() {
        _ if format.is_srgb() => (SRGB, 1),
        Encoding::Unorm if is_compressed && format.channels() >= 3 => (UNORM, 1),
        Encoding::Unorm
            if !is_compressed && format.block_bytes() == format.channels() && format != Format::Rgb10a2Unorm =>
        {
            (UNORM, 1)
        }
        Encoding::Float if has_at_most(2) => (HALF, 2),
        _ => (FLOAT, 4),
    }
}

/// The size of its first mip, and the texels of them all.
fn measure(view: &ViewObject) -> ([u32; 2], u64) {
    let size = |mip| view.texture.mip_size(view.range.first_mip + mip);
    let texels = (0..view.range.mips).map(|mip| u64::from(size(mip)[0]) * u64::from(size(mip)[1])).sum();
    ([size(0)[0], size(0)[1]], texels)
}

impl Lowering<'_> {
    /// Those that are `hidden` stay old.
    pub(super) fn refresh_copies(&mut self, residents: &Residents, hidden: &[u32]) -> Result<()> {
        let (gpu, maker) = (self.gpu, &self.maker);
        let Some((heap, mut copies)) =
            self.heap.as_deref_mut().and_then(|heap| heap.copies.take().map(|it| (heap, it)))
        else {
            return Ok(());
        };
        self.runs.seal();
        let written = std::mem::take(&mut *gpu.written.slots.lock());
        copies.stale.extend(written.iter().flat_map(|&slot| residents.rows_of(slot)));
        let due: Vec<_> = copies
            .stale
            .iter()
            .filter(|row| !hidden.contains(row))
            .filter_map(|row| residents.by_row.get_key_value(row))
            .collect();
        let mut refresh = || {
            let mut places = Vec::new();
            for &(&row, member) in &due {
                let words = match member {
                    Member::View(view) => measure(view).1 * encoding(view.format).1,
                    other => other.range().1 / 4,
                };
                places.push(copies.words_for(row, words)?);
            }
            let Some(needed) = places.iter().map(|words| words.end * 4).max() else { return Ok(()) };
            if needed > heap.buffer.size {
                let roomy = (heap.buffer.size * 2).min(gpu.driver.adapter.limits.max_storage_binding_size & !15);
                let larger = gpu.storage("the copies of tables' resources", needed.max(roomy))?;
                let group = gpu.residents_group(&larger, &heap.firsts)?;
                self.runs.insert(|own| own.copy_buffer(&heap.buffer, 0..heap.buffer.size, &larger, 0))?;
                (heap.buffer, heap.group) = (larger, group);
            }
            self.runs.cut();
            let layout = maker.intern_layout((COPY.layout)())?;
            for (index, (due, places)) in due.chunks(MOST_AT_ONCE).zip(places.chunks(MOST_AT_ONCE)).enumerate() {
                if index > 0 {
                    self.runs.let_run()?;
                }
                let mut textures = Vec::new();
                for (&(&row, member), words) in due.iter().zip(places) {
                    let first = words.start as u32;
                    let Member::View(view) = member else {
                        heap.set_row(gpu, row, [first, (words.end - words.start) as u32, 0, 0])?;
                        continue;
                    };
                    let (([width, height], texels), (encoding, _)) = (measure(view), encoding(view.format));
                    heap.set_row(gpu, row, [first, (width - 1) | (height - 1) << 16, view.range.mips, encoding])?;
                    let group = maker.create_host_group(&layout, vec![member.clone(), Member::whole(&heap.buffer)])?;
                    textures.push((group, [texels as u32, first, width, height, encoding, 0, 0, 0]));
                }
                self.runs.insert(|own| {
                    for ((_, member), words) in due.iter().zip(places) {
                        if let Member::Buffer { buffer, offset, size } = member {
                            own.copy_buffer(buffer, *offset..offset + size, &heap.buffer, words.start * 4)?;
                        }
                    }
                    let mut kernels = Kernels::begin(own, &gpu.pool, maker, &COPY);
                    textures.iter().try_for_each(|(group, job)| kernels.run("copy_texels", group, job[0], *job))
                })?;
            }
            Ok(())
        };
        let outcome = refresh().map(|()| copies.stale.retain(|row| hidden.contains(row)));
        heap.copies = Some(copies);
        outcome
    }
}
