//! Buffers, textures, views, samplers and query sets.

use crate::{
    convert,
    queue::{Queue, Upload},
};
use rhi_abi::{
    sdk::{Error, MappedMemory, Result},
    *,
};
use std::{
    slice,
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};
use wgpu::{BufferUsages, TextureUsages};

pub(crate) struct Buffer {
    pub raw: wgpu::Buffer,
    /// What the host takes for the mapping of an upload or readback buffer.
    pub shadow: Option<MappedMemory>,
}

impl Buffer {
    pub fn new(device: &wgpu::Device, desc: &BufferDesc) -> Result<Self> {
        let copies = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let is_for_builds = desc.usage.contains(BufferUsage::STORAGE)
            && device.features().contains(wgpu::Features::EXPERIMENTAL_RAY_QUERY);
        let usage = match desc.memory {
            Memory::Device if is_for_builds => copies | convert::buffer_usage(desc.usage) | BufferUsages::BLAS_INPUT,
            Memory::Device | Memory::Upload => copies | convert::buffer_usage(desc.usage),
            Memory::Readback => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            _ => return Err(Error::unknown(desc.memory)),
        };
        // Staging for a large texture is not bound by the limit that the host checks.
        let largest = device.limits().max_buffer_size;
        if desc.size > largest {
            return Err(Error::new(Status::OutOfMemory, format_args!("wgpu's largest buffer has {largest} bytes")));
        }
        let shadow = (desc.memory != Memory::Device).then(|| MappedMemory::zeroed(desc.size)).transpose()?;
        let label = convert::label(desc.label);
        let raw =
            create_buffer(device, &wgpu::BufferDescriptor { label, size: desc.size, usage, mapped_at_creation: false });
        Ok(Self { raw, shadow })
    }

    /// The start of a range of the shadow.
    fn shadow_at(&self, offset: u64, size: u64) -> Result<*mut u8> {
        let fits = offset.checked_add(size).is_some_and(|end| end <= self.raw.size());
        let shadow = self.shadow.as_ref().filter(|_| fits).ok_or_else(|| Error::failed("the range is not mapped"))?;
        Ok(shadow.as_ptr().wrapping_add(offset as usize))
    }

    /// Copies a range of the shadow aside. `Queue::write_buffer` would too, but it loses the device if memory runs out.
    pub fn snapshot(&self, device: &wgpu::Device, offset: u64, size: u64) -> Result<Upload> {
        // SAFETY: the range is inside the shadow, and the host has finished writing a range that it flushes.
        let bytes = unsafe { slice::from_raw_parts(self.shadow_at(offset, size)?, size as usize) };
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        let from =
            create_buffer(device, &wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: true });
        from.get_mapped_range_mut(..).map_err(Error::failed)?.copy_from_slice(bytes);
        from.unmap();
        Ok(Upload { from, to: self.raw.clone(), offset })
    }

    /// Maps a range for as long as it takes to copy it into the shadow.
    pub fn invalidate(&self, queue: &Queue, offset: u64, size: u64) -> Result<()> {
        let target = self.shadow_at(offset, size)?;
        if size == 0 {
            return Ok(());
        }
        let lead = offset % wgpu::MAP_ALIGNMENT;
        let range = self.raw.slice(offset - lead..offset + size);

        let _paused = queue.pause();
        let (sender, receiver) = mpsc::channel();
        range.map_async(wgpu::MapMode::Read, move |result| _ = sender.send(result));
        // One poll is enough, unless a later submission writes another part of this buffer.
        loop {
            queue.poll()?;
            match receiver.recv_timeout(Duration::from_micros(200)) {
                Err(RecvTimeoutError::Timeout) => {}
                outcome => break outcome.map_err(Error::failed)?.map_err(Error::failed)?,
            }
        }
        let copied = range.get_mapped_range().map_err(Error::failed).map(|mapped| {
            // SAFETY: the range is inside the shadow, and the host reads it only after this call.
            unsafe { slice::from_raw_parts_mut(target, size as usize) }.copy_from_slice(&mapped[lead as usize..]);
        });
        self.raw.unmap();
        copied
    }
}

/// Dropping a buffer makes wgpu go through all that the same `wgpu::Device` value has made, so each gets its own.
fn create_buffer(device: &wgpu::Device, desc: &wgpu::BufferDescriptor) -> wgpu::Buffer {
    device.as_core().map_or_else(|| device.clone(), wgpu::Device::from_core).create_buffer(desc)
}

pub(crate) fn create_texture(device: &wgpu::Device, desc: &TextureDesc) -> Result<wgpu::Texture> {
    let twin = if desc.format.is_srgb() { desc.format.linear() } else { desc.format.srgb() };
    let reinterpreted = desc.usage.contains(TextureUsage::REINTERPRET_SRGB) && twin != desc.format;
    let twin = reinterpreted.then_some(convert::format(twin)?);
    let mut size = convert::extent(desc.size);
    // Over Vulkan, wgpu makes a texture fit for cube views only if its layers are whole cubes.
    if desc.allows_cube_views() && desc.usage.contains(TextureUsage::SAMPLED) && !cfg!(target_vendor = "apple") {
        size.depth_or_array_layers = desc.layers().next_multiple_of(6).min(device.limits().max_texture_array_layers);
    }
    let mut usage = convert::texture_usage(desc.usage) | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    let may_be_atomic = matches!(desc.format, Format::R32Uint | Format::R32Sint)
        && desc.usage.contains(TextureUsage::STORAGE)
        && device.features().contains(wgpu::Features::TEXTURE_ATOMIC);
    usage.set(TextureUsages::STORAGE_ATOMIC, may_be_atomic);
    Ok(device.create_texture(&wgpu::TextureDescriptor {
        label: convert::label(desc.label),
        size,
        mip_level_count: desc.mips,
        sample_count: desc.samples,
        dimension: convert::view_dimension(desc.kind)?.compatible_texture_dimension(),
        format: convert::format(desc.format)?,
        usage,
        view_formats: twin.as_slice(),
        texture_binding_view_dimension: None,
    }))
}

/// Up to two of wgpu's views: shaders take one aspect in the declared shape, and passes every aspect of a plain image.
pub(crate) struct View {
    bound: Option<wgpu::TextureView>,
    attached: Option<wgpu::TextureView>,
    pub format: Format,
    pub range: Subresources,
}

impl View {
    pub fn new(texture: &wgpu::Texture, desc: &ViewDesc) -> Result<Self> {
        let create = |usage: TextureUsage, kind, aspect| {
            if usage.is_empty() {
                return Ok(None);
            }
            let mut native_usage = convert::texture_usage(usage);
            if usage.contains(TextureUsage::STORAGE) {
                native_usage |= texture.usage() & TextureUsages::STORAGE_ATOMIC;
            }
            Ok(Some(texture.create_view(&wgpu::TextureViewDescriptor {
                label: convert::label(desc.label),
                // wgpu has a format for each aspect, and finds it by itself.
                format: (!desc.format.is_depth_stencil()).then_some(convert::format(desc.format)?),
                dimension: Some(convert::view_dimension(kind)?),
                usage: Some(native_usage),
                aspect: convert::aspect(aspect)?,
                base_mip_level: desc.range.first_mip,
                mip_level_count: Some(desc.range.mips),
                base_array_layer: desc.range.first_layer,
                array_layer_count: Some(desc.range.layers),
                ..Default::default()
            })))
        };
        let read = if desc.aspect == Aspect::All && desc.format.has_depth() { Aspect::Depth } else { desc.aspect };
        let drawn = if desc.kind == TextureKind::D3 { TextureKind::D3 } else { TextureKind::D2 };
        Ok(Self {
            bound: create(desc.usage & (TextureUsage::SAMPLED | TextureUsage::STORAGE), desc.kind, read)?,
            attached: create(desc.usage & TextureUsage::RENDER_TARGET, drawn, Aspect::All)?,
            format: desc.format,
            range: desc.range,
        })
    }

    pub fn bound(&self) -> Result<&wgpu::TextureView> {
        self.bound.as_ref().ok_or_else(|| Error::failed("the view was not made for shaders"))
    }

    pub fn attached(&self) -> Result<&wgpu::TextureView> {
        self.attached.as_ref().ok_or_else(|| Error::failed("the view was not made for passes"))
    }
}

pub(crate) fn create_sampler(device: &wgpu::Device, desc: &SamplerDesc) -> Result<wgpu::Sampler> {
    let [u, v, w] = desc.wrap.map(convert::wrap);
    Ok(device.create_sampler(&wgpu::SamplerDescriptor {
        label: convert::label(desc.label),
        address_mode_u: u?,
        address_mode_v: v?,
        address_mode_w: w?,
        mag_filter: convert::filter(desc.mag_filter)?,
        min_filter: convert::filter(desc.min_filter)?,
        mipmap_filter: convert::mip_filter(desc.mip_filter)?,
        lod_min_clamp: desc.lod[0],
        lod_max_clamp: desc.lod[1],
        compare: desc.compares.then_some(convert::compare(desc.compare)?),
        anisotropy_clamp: desc.anisotropy.clamp(1, 16) as u16,
        border_color: desc.wrap.contains(&Wrap::Border).then_some(convert::border(desc.border)?),
    }))
}

pub(crate) struct QuerySet {
    pub raw: wgpu::QuerySet,
    /// wgpu resolves only to multiples of 256, in buffers that cannot be mapped, so results stop here on their way.
    results: wgpu::Buffer,
    result_bytes: u64,
}

impl QuerySet {
    pub fn new(device: &wgpu::Device, desc: &QuerySetDesc) -> Result<Self> {
        let (label, ty) = (convert::label(desc.label), convert::query_type(desc.kind)?);
        let raw = device.create_query_set(&wgpu::wgt::QuerySetDescriptor { label, ty, count: desc.count });
        let results = create_buffer(
            device,
            &wgpu::BufferDescriptor {
                label,
                size: u64::from(desc.count) * desc.kind.result_bytes(),
                usage: BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            },
        );
        Ok(Self { raw, results, result_bytes: desc.kind.result_bytes() })
    }

    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder, command: &command::ResolveQueries, into: &Buffer) {
        let bytes = u64::from(command.count) * self.result_bytes;
        encoder.resolve_query_set(&self.raw, command.first..command.first + command.count, &self.results, 0);
        encoder.copy_buffer_to_buffer(&self.results, 0, &into.raw, command.offset, bytes);
    }
}
