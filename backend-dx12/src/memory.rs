//! Resources with their memory, which is mostly a part of a shared heap.

use crate::gpu::{Gpu, set_name};
use gpu_allocator::{
    AllocationError, MemoryLocation,
    d3d12::{Allocation, AllocationCreateDesc},
};
use rhi_abi::{
    Status,
    sdk::{Error, Result},
};
use std::sync::{Arc, atomic::Ordering::Relaxed};
use windows::Win32::Graphics::Direct3D12::*;

pub(crate) struct Resource {
    pub raw: ID3D12Resource,
    /// Declared last, so that the memory is free only once the resource is gone.
    placement: Placement,
}

pub(crate) struct Placement {
    gpu: Arc<Gpu>,
    allocation: Option<Allocation>,
    committed_bytes: u64,
}

impl Placement {
    fn nowhere(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), allocation: None, committed_bytes: 0 }
    }

    fn new(gpu: &Arc<Gpu>, request: &AllocationCreateDesc) -> Result<Self> {
        let allocation = gpu.allocator.lock().allocate(request).map_err(|error| match error {
            AllocationError::OutOfMemory => {
                Error::new(Status::OutOfMemory, format_args!("no room for {} bytes of GPU memory", request.size))
            }
            other => gpu.failure(Status::Failed, other),
        })?;
        Ok(Self { gpu: gpu.clone(), allocation: Some(allocation), committed_bytes: 0 })
    }

    /// For render targets, which every tier lets into the same heap.
    pub fn for_any_of(gpu: &Arc<Gpu>, targets: &[D3D12_RESOURCE_DESC]) -> Result<Self> {
        let requests = targets.iter().map(|desc| request(gpu, "shared memory", desc, MemoryLocation::GpuOnly));
        let all = requests.collect::<Result<Vec<_>>>()?.into_iter().reduce(|all, one| AllocationCreateDesc {
            size: all.size.max(one.size),
            alignment: all.alignment.max(one.alignment),
            ..all
        });
        Self::new(gpu, &all.ok_or_else(|| Error::failed("the memory is for no texture"))?)
    }

    /// A resource that it was allocated for.
    fn place(&self, desc: &D3D12_RESOURCE_DESC, state: D3D12_RESOURCE_STATES) -> Result<Option<ID3D12Resource>> {
        let (Some(allocation), mut raw) = (&self.allocation, None) else { return Ok(None) };
        // SAFETY: the allocation has the size and alignment that Direct3D asked for, and outlives the resource.
        let made = unsafe {
            self.gpu.raw.CreatePlacedResource(allocation.heap(), allocation.offset(), desc, state, None, &mut raw)
        };
        self.gpu.outcome("CreatePlacedResource", made).map(|()| raw)
    }
}

fn request<'a>(
    gpu: &Gpu,
    label: &'a str,
    desc: &D3D12_RESOURCE_DESC,
    location: MemoryLocation,
) -> Result<AllocationCreateDesc<'a>> {
    let request = AllocationCreateDesc::from_d3d12_resource_desc(&gpu.raw, desc, label, location);
    // That size is how Direct3D refuses a description, and a valid one is refused only for being too large.
    if request.size == u64::MAX {
        return Err(gpu.failure(Status::OutOfMemory, "Direct3D cannot make a resource so large"));
    }
    Ok(request)
}

impl Resource {
    pub fn new(
        gpu: &Arc<Gpu>,
        label: &str,
        desc: &D3D12_RESOURCE_DESC,
        location: MemoryLocation,
        state: D3D12_RESOURCE_STATES,
    ) -> Result<Self> {
        let request = request(gpu, label, desc, location)?;
        if !(gpu.workarounds.committed_textures && desc.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE2D) {
            let placement = Placement::new(gpu, &request)?;
            return Self::named(placement.place(desc, state)?, placement, label, state);
        }
        let (heap, mut raw) = (D3D12_HEAP_PROPERTIES { Type: D3D12_HEAP_TYPE_DEFAULT, ..Default::default() }, None);
        // SAFETY: the pointers are to locals and to the description.
        let made = unsafe { gpu.raw.CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, desc, state, None, &mut raw) };
        gpu.outcome("CreateCommittedResource", made)?;
        gpu.committed_bytes.fetch_add(request.size, Relaxed);
        Self::named(raw, Placement { gpu: gpu.clone(), allocation: None, committed_bytes: request.size }, label, state)
    }

    /// One of those that take turns in `memory`, which outlives it.
    pub fn within(
        memory: &Placement,
        label: &str,
        desc: &D3D12_RESOURCE_DESC,
        state: D3D12_RESOURCE_STATES,
    ) -> Result<Self> {
        let resource = Self::named(memory.place(desc, state)?, Placement::nowhere(&memory.gpu), label, state)?;
        memory.gpu.check(|checker| checker.aliased(&resource.raw, std::ptr::from_ref(memory).addr()));
        Ok(resource)
    }

    fn named(
        raw: Option<ID3D12Resource>,
        placement: Placement,
        label: &str,
        state: D3D12_RESOURCE_STATES,
    ) -> Result<Self> {
        let raw = raw.ok_or_else(|| Error::failed("Direct3D returned no resource"))?;
        set_name(&raw, label);
        placement.gpu.check(|checker| checker.placed(&raw, label, state));
        Ok(Self { raw, placement })
    }

    /// A share of a resource whose memory is the program's.
    pub fn wrap(gpu: &Arc<Gpu>, label: &str, raw: &ID3D12Resource, state: D3D12_RESOURCE_STATES) -> Self {
        gpu.check(|checker| checker.wrapped(raw, label, state));
        Self { raw: raw.clone(), placement: Placement::nowhere(gpu) }
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        self.placement.gpu.check(|checker| checker.released(&self.raw));
    }
}

impl Drop for Placement {
    fn drop(&mut self) {
        self.gpu.committed_bytes.fetch_sub(self.committed_bytes, Relaxed);
        if let Some(allocation) = self.allocation.take() {
            // It fails only for an allocation that is not this allocator's.
            let _ = self.gpu.allocator.lock().free(allocation);
        }
    }
}
