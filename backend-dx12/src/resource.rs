//! Buffers, textures and query sets.

use crate::{
    convert,
    gpu::{Gpu, set_name},
    memory::{Placement, Resource},
};
use gpu_allocator::MemoryLocation;
use rhi_abi::{
    command::{INDIRECT_ARGUMENTS, State},
    sdk::{Error, Result},
    *,
};
use std::{ptr, sync::Arc};
use windows::Win32::Graphics::{Direct3D12::*, Dxgi::Common::*};

pub(crate) struct Buffer {
    resource: Resource,
    pub address: u64,
    pub size: u64,
    /// Null unless the memory is `Upload` or `Readback`.
    pub mapped: *mut u8,
}

// SAFETY: Direct3D's resources are free-threaded, and the mapping is only handed out as a pointer.
unsafe impl Send for Buffer {}
// SAFETY: as for `Send`.
unsafe impl Sync for Buffer {}

impl Buffer {
    pub fn new(gpu: &Arc<Gpu>, desc: &BufferDesc) -> Result<Self> {
        let location = match desc.memory {
            Memory::Device => MemoryLocation::GpuOnly,
            Memory::Upload => MemoryLocation::CpuToGpu,
            Memory::Readback => MemoryLocation::GpuToCpu,
            other => return Err(Error::unknown(other)),
        };
        let writable = desc.usage.contains(BufferUsage::STORAGE);
        // `ExecuteIndirect` wants a whole stride after the last record's arguments, which start inside the record.
        let slack = if desc.usage.contains(BufferUsage::INDIRECT) { INDIRECT_ARGUMENTS.into() } else { 0 };
        // A uniform view is a whole number of these.
        let is_uniform = desc.usage.contains(BufferUsage::UNIFORM);
        let unit = if is_uniform { D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT.into() } else { 1 };
        let native = D3D12_RESOURCE_DESC {
            Dimension: D3D12_RESOURCE_DIMENSION_BUFFER,
            Width: (desc.size + slack).next_multiple_of(unit),
            Height: 1,
            DepthOrArraySize: 1,
            MipLevels: 1,
            SampleDesc: DXGI_SAMPLE_DESC { Count: 1, Quality: 0 },
            Layout: D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
            Flags: if writable { D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS } else { D3D12_RESOURCE_FLAG_NONE },
            ..Default::default()
        };
        // Mapped buffers are in custom heaps, which unlike upload and readback heaps have no state of their own.
        let resource = Resource::new(gpu, desc.label.get(), &native, location, D3D12_RESOURCE_STATE_COMMON)?;
        let mut mapped = ptr::null_mut();
        if desc.memory != Memory::Device {
            // SAFETY: the heap is visible to the processor, and a buffer may stay mapped until it is released.
            gpu.outcome("Map", unsafe { resource.raw.Map(0, Some(&D3D12_RANGE::default()), Some(&mut mapped)) })?;
        }
        // SAFETY: the resource is a buffer.
        let address = unsafe { resource.raw.GetGPUVirtualAddress() };
        Ok(Self { resource, address, size: desc.size, mapped: mapped.cast() })
    }

    /// Makes what the GPU wrote visible to the processor. Direct3D does that only in `Map`, whose calls nest.
    pub fn invalidate(&self, gpu: &Gpu, offset: u64, size: u64) -> Result<()> {
        let read = D3D12_RANGE { Begin: offset as usize, End: (offset + size) as usize };
        // SAFETY: the range is inside the buffer, and the first mapping keeps the address valid.
        unsafe {
            gpu.outcome("Map", self.resource.raw.Map(0, Some(&read), Some(&mut ptr::null_mut())))?;
            self.resource.raw.Unmap(0, Some(&D3D12_RANGE::default()));
        }
        Ok(())
    }

    /// A buffer for the backend's own use.
    pub fn internal(gpu: &Arc<Gpu>, label: &str, size: u64, memory: Memory) -> Result<Self> {
        Self::new(gpu, &BufferDesc { label: label.into(), size, memory, ..Default::default() })
    }

    pub fn raw(&self) -> &ID3D12Resource {
        &self.resource.raw
    }

    pub fn state(state: State) -> Result<D3D12_RESOURCE_STATES> {
        match state {
            State::Read => Ok(D3D12_RESOURCE_STATE_GENERIC_READ),
            State::Storage => Ok(D3D12_RESOURCE_STATE_UNORDERED_ACCESS),
            State::CopyDestination => Ok(D3D12_RESOURCE_STATE_COPY_DEST),
            other => Err(Error::unknown(other)),
        }
    }
}

pub(crate) struct Texture {
    resource: Resource,
    pub shape: Shape,
    /// The state that it was made in.
    pub initial: D3D12_RESOURCE_STATES,
    pub shares_memory: bool,
    /// The state in which shaders read it.
    sampled: D3D12_RESOURCE_STATES,
}

/// What is needed to address a texture's parts.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub format: Format,
    pub resource_format: DXGI_FORMAT,
    pub dimension: D3D12_RESOURCE_DIMENSION,
    pub size: [u32; 2],
    pub mips: u32,
    pub layers: u32,
    pub samples: u32,
}

impl Shape {
    pub fn is_3d(&self) -> bool {
        self.dimension == D3D12_RESOURCE_DIMENSION_TEXTURE3D
    }

    pub fn planes(&self) -> u32 {
        1 + u32::from(self.format.has_stencil())
    }

    pub fn subresource(&self, mip: u32, layer: u32, plane: u32) -> u32 {
        mip + self.mips * (layer + self.layers * plane)
    }

    pub fn mip_size(&self, mip: u32) -> [u32; 2] {
        self.size.map(|side| (side >> mip).max(1))
    }
}

/// How a texture is made, and the state that it is made in.
pub(crate) fn plan(desc: &TextureDesc) -> Result<(D3D12_RESOURCE_DESC, Shape, D3D12_RESOURCE_STATES)> {
    let [width, height, depth_or_layers] = desc.size;
    let (mut flags, initial) = match (desc.usage.contains(TextureUsage::RENDER_TARGET), desc.format.is_depth_stencil())
    {
        (true, true) => (D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL, D3D12_RESOURCE_STATE_DEPTH_WRITE),
        (true, false) => (D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET, D3D12_RESOURCE_STATE_RENDER_TARGET),
        (false, _) => (D3D12_RESOURCE_FLAG_NONE, D3D12_RESOURCE_STATE_COMMON),
    };
    if desc.usage.contains(TextureUsage::STORAGE) {
        flags |= D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    }
    let shape = Shape {
        format: desc.format,
        resource_format: convert::resource_format(desc)?,
        dimension: convert::dimension(desc.kind)?,
        size: [width, height],
        mips: desc.mips,
        layers: desc.layers(),
        samples: desc.samples,
    };
    let native = D3D12_RESOURCE_DESC {
        Dimension: shape.dimension,
        Width: width.into(),
        Height: height,
        DepthOrArraySize: depth_or_layers as u16,
        MipLevels: desc.mips as u16,
        Format: shape.resource_format,
        SampleDesc: DXGI_SAMPLE_DESC { Count: desc.samples, Quality: 0 },
        Flags: flags,
        ..Default::default()
    };
    Ok((native, shape, initial))
}

impl Texture {
    /// `shared` was allocated for this texture among others, and outlives it.
    pub fn new(gpu: &Arc<Gpu>, desc: &TextureDesc, shared: Option<&Placement>) -> Result<Self> {
        let ((native, shape, initial), label) = (plan(desc)?, desc.label.get());
        let resource = match shared {
            Some(memory) => Resource::within(memory, label, &native, initial)?,
            None => Resource::new(gpu, label, &native, MemoryLocation::GpuOnly, initial)?,
        };
        Ok(Self { resource, shape, initial, shares_memory: shared.is_some(), sampled: gpu.sampled_state() })
    }

    /// Shares the program's resource, which is in `state`. Its format may be the typeless form of that of `desc`.
    pub fn around(gpu: &Arc<Gpu>, desc: &TextureDesc, raw: &ID3D12Resource, state: State) -> Result<Self> {
        // SAFETY: it takes no pointers.
        let ((wanted, shape, _), real) = (plan(desc)?, unsafe { raw.GetDesc() });
        let size = |it: &D3D12_RESOURCE_DESC| [it.Width, it.Height.into(), it.DepthOrArraySize.into()];
        let form = |it: &D3D12_RESOURCE_DESC| (it.Dimension, size(it), it.MipLevels, it.SampleDesc.Count);
        if form(&real) != form(&wanted) {
            let (_, size, mips, samples) = form(&real);
            return Err(Error::failed(format_args!(
                "its real size is {size:?}, with {mips} mips and {samples} samples"
            )));
        }
        let is_hidden = real.Flags.contains(D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE);
        if !real.Flags.contains(wanted.Flags) || is_hidden && desc.usage.contains(TextureUsage::SAMPLED) {
            return Err(Error::failed(format_args!("its flags {:#x} do not allow {:?}", real.Flags.0, desc.usage)));
        }
        // The manual tells the program which states to keep its texture in.
        let sampled = D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE;
        let initial = texture_state(desc.format, sampled, state)?;
        let resource = Resource::wrap(gpu, desc.label.get(), raw, initial);
        Ok(Self {
            resource,
            shape: Shape { resource_format: real.Format, ..shape },
            initial,
            shares_memory: false,
            sampled,
        })
    }

    pub fn raw(&self) -> &ID3D12Resource {
        &self.resource.raw
    }

    pub fn state(&self, state: State) -> Result<D3D12_RESOURCE_STATES> {
        if state == State::Undefined { Ok(self.initial) } else { texture_state(self.shape.format, self.sampled, state) }
    }
}

fn texture_state(format: Format, sampled: D3D12_RESOURCE_STATES, state: State) -> Result<D3D12_RESOURCE_STATES> {
    Ok(match state {
        State::Sampled if format.is_depth_stencil() => sampled | D3D12_RESOURCE_STATE_DEPTH_READ,
        State::Sampled => sampled,
        State::Storage => D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
        State::CopySource => D3D12_RESOURCE_STATE_COPY_SOURCE,
        State::CopyDestination => D3D12_RESOURCE_STATE_COPY_DEST,
        State::ColorTarget => D3D12_RESOURCE_STATE_RENDER_TARGET,
        State::DepthTarget => D3D12_RESOURCE_STATE_DEPTH_WRITE,
        State::ResolveTarget => D3D12_RESOURCE_STATE_RESOLVE_DEST,
        other => return Err(Error::unknown(other)),
    })
}

pub(crate) struct QuerySet {
    pub raw: ID3D12QueryHeap,
    pub kind: D3D12_QUERY_TYPE,
}

impl QuerySet {
    pub fn new(gpu: &Gpu, desc: &QuerySetDesc) -> Result<Self> {
        let (heap_kind, kind) = convert::query(desc.kind)?;
        let native = D3D12_QUERY_HEAP_DESC { Type: heap_kind, Count: desc.count, NodeMask: 0 };
        let mut raw = None::<ID3D12QueryHeap>;
        // SAFETY: both pointers are to locals.
        gpu.outcome("CreateQueryHeap", unsafe { gpu.raw.CreateQueryHeap(&native, &mut raw) })?;
        let raw = raw.ok_or_else(|| Error::failed("Direct3D returned no query heap"))?;
        set_name(&raw, desc.label.get());
        Ok(Self { raw, kind })
    }
}
