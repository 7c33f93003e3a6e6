//! A native command list. Every call that depends on a resource's state goes through here, so the checker sees it.
//!
//! The methods trust their callers, as those trust the host: the list is open, and each object outlives its execution.

use super::vkd3d;
use crate::{
    binding::Heap,
    check::{Call, Trace},
    gpu::{Gpu, lend},
};
use rhi_abi::{command::INDIRECT_STRIDE, sdk::Result};
use std::{mem::ManuallyDrop, ptr, sync::Arc};
use windows::Win32::Graphics::{Direct3D12::*, Dxgi::Common::DXGI_FORMAT};

const COLOR_SLOTS: u32 = D3D12_SIMULTANEOUS_RENDER_TARGET_COUNT;

pub(crate) struct Recorder {
    /// For the calls that involve no resource.
    pub raw: ID3D12GraphicsCommandList,
    allocator: ID3D12CommandAllocator,
    /// Attachment descriptors are read as they are recorded, so these few are written over for each pass.
    colors: Heap,
    depth: Heap,
    barriers: Vec<D3D12_RESOURCE_BARRIER>,
    /// A list that failed to close cannot be reset.
    broken: bool,
    pub is_vkd3d: bool,
    pub trace: Option<Trace>,
    gpu: Arc<Gpu>,
}

impl Recorder {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        const KIND: D3D12_COMMAND_LIST_TYPE = D3D12_COMMAND_LIST_TYPE_DIRECT;
        // SAFETY: the allocator is new, so no other list is open on it.
        let (allocator, raw) = unsafe {
            let allocator: ID3D12CommandAllocator =
                gpu.outcome("CreateCommandAllocator", gpu.raw.CreateCommandAllocator(KIND))?;
            let raw: ID3D12GraphicsCommandList =
                gpu.outcome("CreateCommandList", gpu.raw.CreateCommandList(0, KIND, &allocator, None))?;
            gpu.outcome("Close", raw.Close())?;
            (allocator, raw)
        };
        Ok(Self {
            raw,
            allocator,
            colors: Heap::new(gpu, D3D12_DESCRIPTOR_HEAP_TYPE_RTV, COLOR_SLOTS, false)?,
            depth: Heap::new(gpu, D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1, false)?,
            barriers: Vec::new(),
            broken: false,
            is_vkd3d: vkd3d::is_in_use(),
            trace: gpu.checker.is_some().then(Trace::default),
            gpu: gpu.clone(),
        })
    }

    /// Replaces the contents of a list that is not in flight.
    pub fn record(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.broken {
            *self = Self::new(&self.gpu)?;
        }
        if let (Some(checker), Some(trace)) = (&self.gpu.checker, &mut self.trace) {
            checker.reset(trace);
        }
        self.barriers.clear();
        // SAFETY: the list is closed, and the GPU has finished with what the allocator holds.
        let reset = unsafe { self.allocator.Reset().and_then(|()| self.raw.Reset(&self.allocator, None)) };
        self.gpu.outcome("resetting a command list", reset)?;
        let recorded = body(self);
        // SAFETY: the list is open.
        let closed = unsafe { self.raw.Close() };
        self.broken = closed.is_err();
        recorded.and(self.gpu.outcome("closing a command list", closed))
    }

    #[inline(always)]
    fn note(&mut self, call: impl FnOnce() -> Call) {
        if let Some(trace) = &mut self.trace {
            trace.push(call());
        }
    }

    /// Adds to the barriers that [`Self::flush_barriers`] records.
    pub fn transition(
        &mut self,
        resource: &ID3D12Resource,
        subresource: u32,
        [before, after]: [D3D12_RESOURCE_STATES; 2],
    ) {
        let transition = D3D12_RESOURCE_TRANSITION_BARRIER {
            pResource: lend(resource),
            Subresource: subresource,
            StateBefore: before,
            StateAfter: after,
        };
        self.barriers.push(D3D12_RESOURCE_BARRIER {
            Type: D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
            Flags: D3D12_RESOURCE_BARRIER_FLAG_NONE,
            Anonymous: D3D12_RESOURCE_BARRIER_0 { Transition: ManuallyDrop::new(transition) },
        });
    }

    /// Adds a barrier between two uses of a resource's unordered access views.
    pub fn order_writes(&mut self, resource: &ID3D12Resource) {
        self.barriers.push(D3D12_RESOURCE_BARRIER {
            Type: D3D12_RESOURCE_BARRIER_TYPE_UAV,
            Flags: D3D12_RESOURCE_BARRIER_FLAG_NONE,
            Anonymous: D3D12_RESOURCE_BARRIER_0 {
                UAV: ManuallyDrop::new(D3D12_RESOURCE_UAV_BARRIER { pResource: lend(resource) }),
            },
        });
    }

    /// Adds the barrier after which a placed resource has its memory, in place of any other.
    pub fn activate(&mut self, resource: &ID3D12Resource) {
        let aliasing = D3D12_RESOURCE_ALIASING_BARRIER {
            pResourceBefore: ManuallyDrop::new(None),
            pResourceAfter: lend(resource),
        };
        self.barriers.push(D3D12_RESOURCE_BARRIER {
            Type: D3D12_RESOURCE_BARRIER_TYPE_ALIASING,
            Flags: D3D12_RESOURCE_BARRIER_FLAG_NONE,
            Anonymous: D3D12_RESOURCE_BARRIER_0 { Aliasing: ManuallyDrop::new(aliasing) },
        });
    }

    pub fn flush_barriers(&mut self) {
        if let Some(trace) = &mut self.trace {
            self.barriers.iter().filter_map(Call::barrier).for_each(|call| trace.push(call));
        }
        if !self.barriers.is_empty() {
            // SAFETY: the resources that the barriers borrow are alive.
            unsafe { self.raw.ResourceBarrier(&self.barriers) }
            self.barriers.clear();
        }
    }

    pub fn discard(&mut self, resource: &ID3D12Resource, first: u32, count: u32) {
        self.note(|| Call::discard(resource, first..first + count));
        let region =
            D3D12_DISCARD_REGION { NumRects: 0, pRects: ptr::null(), FirstSubresource: first, NumSubresources: count };
        // SAFETY: the subresources exist.
        unsafe { self.raw.DiscardResource(resource, Some(&region)) }
    }

    pub fn copy_buffer(
        &mut self,
        to: &ID3D12Resource,
        to_offset: u64,
        from: &ID3D12Resource,
        from_offset: u64,
        size: u64,
    ) {
        self.note(|| Call::copy_buffer(to, to_offset, from, from_offset, size));
        // SAFETY: both ranges lie within their buffers.
        unsafe { self.raw.CopyBufferRegion(to, to_offset, from, from_offset, size) }
    }

    pub fn copy_texture(
        &mut self,
        mut to: D3D12_TEXTURE_COPY_LOCATION,
        at: [u32; 3],
        mut from: D3D12_TEXTURE_COPY_LOCATION,
        region: Option<D3D12_BOX>,
    ) {
        self.note(|| Call::copy_texture(&to, at, &from, region));
        if self.is_vkd3d && !vkd3d::fold_planes(&mut to, &mut from) {
            return;
        }
        // SAFETY: the region lies within both locations, whose resources are alive.
        unsafe { self.raw.CopyTextureRegion(&to, at[0], at[1], at[2], &from, region.as_ref().map(ptr::from_ref)) }
    }

    pub fn resolve(&mut self, to: (&ID3D12Resource, u32), from: (&ID3D12Resource, u32), format: DXGI_FORMAT) {
        self.note(|| Call::resolve(to, from));
        // SAFETY: the subresources have one size, and the format suits both.
        unsafe { self.raw.ResolveSubresource(to.0, to.1, from.0, from.1, format) }
    }

    pub fn resolve_queries(
        &mut self,
        heap: &ID3D12QueryHeap,
        kind: D3D12_QUERY_TYPE,
        [first, count]: [u32; 2],
        to: (&ID3D12Resource, u64),
    ) {
        self.note(|| Call::uses("ResolveQueryData", to.0, D3D12_RESOURCE_STATE_COPY_DEST));
        // SAFETY: the queries have ended, and their results fit the buffer.
        unsafe { self.raw.ResolveQueryData(heap, kind, first, count, to.0, to.1) }
    }

    /// Writes the descriptor of a colour slot. Without a resource, the slot is unused.
    pub fn describe_color(
        &mut self,
        slot: u32,
        resource: Option<&ID3D12Resource>,
        desc: &D3D12_RENDER_TARGET_VIEW_DESC,
    ) {
        self.note(|| Call::color_view(slot, resource, desc));
        // SAFETY: a pass has no more colours than the heap has slots, and the view lies within the resource.
        unsafe { self.gpu.raw.CreateRenderTargetView(resource, Some(desc), self.colors.cpu(slot)) }
    }

    pub fn describe_depth(&mut self, resource: &ID3D12Resource, desc: &D3D12_DEPTH_STENCIL_VIEW_DESC) {
        self.note(|| Call::depth_view(resource, desc));
        // SAFETY: the view lies within the resource.
        unsafe { self.gpu.raw.CreateDepthStencilView(resource, Some(desc), self.depth.cpu(0)) }
    }

    /// Binds described slots, from `first` on, to the outputs from 0 on.
    pub fn set_targets(&mut self, first: u32, count: u32, has_depth: bool) {
        self.note(|| Call::Targets { colors: first..first + count, has_depth });
        let (colors, depth) = (self.colors.cpu(first), self.depth.cpu(0));
        // SAFETY: the descriptors are neighbours, as the flag says.
        unsafe { self.raw.OMSetRenderTargets(count, (count > 0).then_some(&colors), true, has_depth.then_some(&depth)) }
    }

    pub fn clear_color(&mut self, slot: u32, color: [f32; 4]) {
        self.note(|| Call::ClearColor(slot));
        // SAFETY: the slot has been described.
        unsafe { self.raw.ClearRenderTargetView(self.colors.cpu(slot), &color, None) }
    }

    pub fn clear_depth(&mut self, aspects: D3D12_CLEAR_FLAGS, depth: f32, stencil: u8) {
        self.note(|| Call::ClearDepth);
        // SAFETY: the slot has been described.
        unsafe { self.raw.ClearDepthStencilView(self.depth.cpu(0), aspects, depth, stencil, None) }
    }

    pub fn set_heaps(&mut self, views: &Heap, samplers: &Heap) {
        self.note(|| Call::heap(&views.raw));
        // SAFETY: both heaps are visible to shaders.
        unsafe { self.raw.SetDescriptorHeaps(&[Some(views.raw.clone()), Some(samplers.raw.clone())]) }
    }

    pub fn set_signature(&mut self, compute: bool, signature: &ID3D12RootSignature) {
        self.note(|| Call::signature(compute, signature));
        // SAFETY: the signature is alive.
        unsafe {
            match compute {
                true => self.raw.SetComputeRootSignature(signature),
                false => self.raw.SetGraphicsRootSignature(signature),
            }
        }
    }

    #[inline(always)]
    pub fn set_constants(&mut self, compute: bool, parameter: u32, first: u32, words: &[u32]) {
        let (count, data) = (words.len() as u32, words.as_ptr().cast());
        // SAFETY: the parameter has room for these words.
        unsafe {
            match compute {
                true => self.raw.SetComputeRoot32BitConstants(parameter, count, data, first),
                false => self.raw.SetGraphicsRoot32BitConstants(parameter, count, data, first),
            }
        }
    }

    #[inline(always)]
    pub fn set_table(&mut self, compute: bool, parameter: u32, table: D3D12_GPU_DESCRIPTOR_HANDLE) {
        self.note(|| Call::Argument { compute, parameter, value: table.ptr });
        // SAFETY: the parameter is a table, and the handle is in a heap that is set.
        unsafe {
            match compute {
                true => self.raw.SetComputeRootDescriptorTable(parameter, table),
                false => self.raw.SetGraphicsRootDescriptorTable(parameter, table),
            }
        }
    }

    #[inline(always)]
    pub fn set_uniform(&mut self, compute: bool, parameter: u32, address: u64) {
        self.note(|| Call::Argument { compute, parameter, value: address });
        // SAFETY: the parameter is a constant buffer, and what shaders read from the address is in its buffer.
        unsafe {
            match compute {
                true => self.raw.SetComputeRootConstantBufferView(parameter, address),
                false => self.raw.SetGraphicsRootConstantBufferView(parameter, address),
            }
        }
    }

    pub fn set_readable(&mut self, compute: bool, parameter: u32, address: u64) {
        self.note(|| Call::Argument { compute, parameter, value: address });
        // SAFETY: the parameter is a shader resource, and what shaders read from the address is in its buffer.
        unsafe {
            match compute {
                true => self.raw.SetComputeRootShaderResourceView(parameter, address),
                false => self.raw.SetGraphicsRootShaderResourceView(parameter, address),
            }
        }
    }

    #[inline(always)]
    pub fn set_vertices(&mut self, slot: u32, view: D3D12_VERTEX_BUFFER_VIEW) {
        let state = D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER;
        self.note(|| Call::Input { address: view.BufferLocation, size: view.SizeInBytes, state });
        // SAFETY: the view lies within its buffer.
        unsafe { self.raw.IASetVertexBuffers(slot, Some(&[view])) }
    }

    #[inline(always)]
    pub fn set_indices(&mut self, view: D3D12_INDEX_BUFFER_VIEW) {
        let state = D3D12_RESOURCE_STATE_INDEX_BUFFER;
        self.note(|| Call::Input { address: view.BufferLocation, size: view.SizeInBytes, state });
        // SAFETY: the view lies within its buffer.
        unsafe { self.raw.IASetIndexBuffer(Some(&view)) }
    }

    #[inline(always)]
    pub fn draw(&mut self, vertices: u32, instances: u32, first_vertex: u32, first_instance: u32) {
        self.note(|| Call::Run { compute: false });
        // SAFETY: all that the pipeline needs is bound.
        unsafe { self.raw.DrawInstanced(vertices, instances, first_vertex, first_instance) }
    }

    #[inline(always)]
    pub fn draw_indexed(
        &mut self,
        indices: u32,
        instances: u32,
        first_index: u32,
        base_vertex: i32,
        first_instance: u32,
    ) {
        self.note(|| Call::Run { compute: false });
        // SAFETY: all that the pipeline needs is bound.
        unsafe { self.raw.DrawIndexedInstanced(indices, instances, first_index, base_vertex, first_instance) }
    }

    pub fn dispatch(&mut self, [x, y, z]: [u32; 3]) {
        self.note(|| Call::Run { compute: true });
        // SAFETY: all that the pipeline needs is bound.
        unsafe { self.raw.Dispatch(x, y, z) }
    }

    /// Runs `most` commands from `offset` on, or as many as the word at `count_offset` says.
    pub fn execute_indirect(
        &mut self,
        compute: bool,
        signature: &ID3D12CommandSignature,
        (buffer, offset): (&ID3D12Resource, u64),
        most: u32,
        count_offset: Option<u64>,
    ) {
        self.note(|| Call::arguments(buffer, offset, u64::from(most) * u64::from(INDIRECT_STRIDE)));
        self.note(|| Call::Run { compute });
        let count_buffer = count_offset.map(|_| buffer);
        // SAFETY: all that the pipeline needs is bound, and the host's own pass has checked the arguments.
        unsafe { self.raw.ExecuteIndirect(signature, most, buffer, offset, count_buffer, count_offset.unwrap_or(0)) }
    }
}

pub(crate) fn subresource(resource: &ID3D12Resource, index: u32) -> D3D12_TEXTURE_COPY_LOCATION {
    D3D12_TEXTURE_COPY_LOCATION {
        pResource: lend(resource),
        Type: D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX,
        Anonymous: D3D12_TEXTURE_COPY_LOCATION_0 { SubresourceIndex: index },
    }
}

pub(crate) fn footprint(
    buffer: &ID3D12Resource,
    offset: u64,
    rows: D3D12_SUBRESOURCE_FOOTPRINT,
) -> D3D12_TEXTURE_COPY_LOCATION {
    D3D12_TEXTURE_COPY_LOCATION {
        pResource: lend(buffer),
        Type: D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
        Anonymous: D3D12_TEXTURE_COPY_LOCATION_0 {
            PlacedFootprint: D3D12_PLACED_SUBRESOURCE_FOOTPRINT { Offset: offset, Footprint: rows },
        },
    }
}
