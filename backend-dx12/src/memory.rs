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

struct Placement {
    gpu: Arc<Gpu>,
    allocation: Option<Allocation>,
    committed_bytes: u64,
}

impl Resource {
    pub fn new(
        gpu: &Arc<Gpu>,
        label: &str,
        desc: &D3D12_RESOURCE_DESC,
        location: MemoryLocation,
        state: D3D12_RESOURCE_STATES,
    ) -> Result<Self> {
        let request = AllocationCreateDesc::from_d3d12_resource_desc(&gpu.raw, desc, label, location);
        // That size is how Direct3D refuses a description, and a valid one is refused only for being too large.
        if request.size == u64::MAX {
            return Err(gpu.failure(Status::OutOfMemory, "Direct3D cannot make a resource so large"));
        }
        let (mut raw, mut placement) = (None, Placement { gpu: gpu.clone(), allocation: None, committed_bytes: 0 });
        if gpu.workarounds.committed_textures && desc.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE2D {
            let heap = D3D12_HEAP_PROPERTIES { Type: D3D12_HEAP_TYPE_DEFAULT, ..Default::default() };
            // SAFETY: the pointers are to locals and to the description.
            let made =
                unsafe { gpu.raw.CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, desc, state, None, &mut raw) };
            gpu.outcome("CreateCommittedResource", made)?;
            placement.committed_bytes = request.size;
            gpu.committed_bytes.fetch_add(request.size, Relaxed);
        } else {
            let allocation = gpu.allocator.lock().allocate(&request).map_err(|error| match error {
                AllocationError::OutOfMemory => {
                    Error::new(Status::OutOfMemory, format_args!("no room for {} bytes of GPU memory", request.size))
                }
                other => gpu.failure(Status::Failed, other),
            })?;
            let allocation = placement.allocation.insert(allocation);
            // SAFETY: the allocation has the size and alignment that Direct3D asked for, and outlives the resource.
            let made = unsafe {
                gpu.raw.CreatePlacedResource(allocation.heap(), allocation.offset(), desc, state, None, &mut raw)
            };
            gpu.outcome("CreatePlacedResource", made)?;
        }
        let raw: ID3D12Resource = raw.ok_or_else(|| Error::failed("Direct3D returned no resource"))?;
        set_name(&raw, label);
        gpu.check(|checker| checker.placed(&raw, label, state));
        Ok(Self { raw, placement })
    }

    /// A share of a resource whose memory is the program's.
    pub fn wrap(gpu: &Arc<Gpu>, label: &str, raw: &ID3D12Resource, state: D3D12_RESOURCE_STATES) -> Self {
        gpu.check(|checker| checker.wrapped(raw, label, state));
        Self { raw: raw.clone(), placement: Placement { gpu: gpu.clone(), allocation: None, committed_bytes: 0 } }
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
