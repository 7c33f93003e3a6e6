//! Descriptor heaps, and the one that holds every bind group's views.

use crate::gpu::Gpu;
use parking_lot::Mutex;
use range_alloc::RangeAllocator;
use rhi_abi::{
    Status,
    sdk::{Error, Result},
};
use std::{ops::Range, sync::Arc};
use windows::Win32::Graphics::Direct3D12::*;

const FIRST_CAPACITY: u32 = 4096;
const VIEWS: D3D12_DESCRIPTOR_HEAP_TYPE = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;

#[derive(Clone)]
pub(crate) struct Heap {
    pub raw: ID3D12DescriptorHeap,
    cpu_start: usize,
    gpu_start: u64,
    stride: u32,
}

impl Heap {
    pub fn new(gpu: &Gpu, kind: D3D12_DESCRIPTOR_HEAP_TYPE, count: u32, for_shaders: bool) -> Result<Self> {
        let flags =
            if for_shaders { D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE } else { D3D12_DESCRIPTOR_HEAP_FLAG_NONE };
        let desc = D3D12_DESCRIPTOR_HEAP_DESC { Type: kind, NumDescriptors: count, Flags: flags, NodeMask: 0 };
        // SAFETY: the description is a local, and only a heap for shaders is asked for its GPU address.
        unsafe {
            let raw: ID3D12DescriptorHeap = gpu.outcome("CreateDescriptorHeap", gpu.raw.CreateDescriptorHeap(&desc))?;
            Ok(Self {
                cpu_start: raw.GetCPUDescriptorHandleForHeapStart().ptr,
                gpu_start: if for_shaders { raw.GetGPUDescriptorHandleForHeapStart().ptr } else { 0 },
                stride: gpu.raw.GetDescriptorHandleIncrementSize(kind),
                raw,
            })
        }
    }

    pub fn cpu(&self, index: u32) -> D3D12_CPU_DESCRIPTOR_HANDLE {
        D3D12_CPU_DESCRIPTOR_HANDLE { ptr: self.cpu_start + index as usize * self.stride as usize }
    }

    #[inline]
    pub fn gpu(&self, index: u32) -> D3D12_GPU_DESCRIPTOR_HANDLE {
        D3D12_GPU_DESCRIPTOR_HANDLE { ptr: self.gpu_start + u64::from(index) * u64::from(self.stride) }
    }
}

/// What an entry of a table shows.
pub(crate) enum Descriptor<'a> {
    Uniform(D3D12_CONSTANT_BUFFER_VIEW_DESC),
    Read(&'a ID3D12Resource, D3D12_SHADER_RESOURCE_VIEW_DESC),
    Write(&'a ID3D12Resource, D3D12_UNORDERED_ACCESS_VIEW_DESC),
}

/// A heap that grows by being replaced. Tables keep their indices, and a list keeps the heap that it was encoded with.
pub(crate) struct ViewHeap {
    gpu: Arc<Gpu>,
    state: Mutex<State>,
}

struct State {
    visible: Heap,
    /// The same descriptors, since a heap for shaders cannot be copied from.
    readable: Heap,
    ranges: RangeAllocator<u32>,
}

/// Neighbouring descriptors in the [`ViewHeap`].
pub(crate) struct Table {
    pub range: Range<u32>,
    heap: Arc<ViewHeap>,
}

impl ViewHeap {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let state = State {
            visible: Heap::new(gpu, VIEWS, FIRST_CAPACITY, true)?,
            readable: Heap::new(gpu, VIEWS, FIRST_CAPACITY, false)?,
            ranges: RangeAllocator::new(0..FIRST_CAPACITY),
        };
        Ok(Self { gpu: gpu.clone(), state: Mutex::new(state) })
    }

    /// A heap that holds every table made so far.
    pub fn current(&self) -> Heap {
        self.state.lock().visible.clone()
    }

    /// What follows the descriptors in its `length` is the caller's to fill.
    pub fn table(self: &Arc<Self>, descriptors: &[Descriptor], length: u32) -> Result<Table> {
        let mut state = self.state.lock();
        let range = loop {
            match state.ranges.allocate_range(length) {
                Ok(range) => break range,
                Err(_) => self.grow(&mut state)?,
            }
        };
        for (index, descriptor) in range.clone().zip(descriptors) {
            self.write(&state.readable, index, descriptor);
            self.gpu.check(|checker| checker.described(index, descriptor));
        }
        self.copy(&state.readable, &state.visible, range.start..range.start + descriptors.len() as u32);
        Ok(Table { range, heap: self.clone() })
    }

    fn write(&self, heap: &Heap, index: u32, descriptor: &Descriptor) {
        let (device, slot) = (&self.gpu.raw, heap.cpu(index));
        // SAFETY: the slot is in the heap, no list reads it, and each view lies within its resource.
        unsafe {
            match descriptor {
                Descriptor::Uniform(desc) => device.CreateConstantBufferView(Some(desc), slot),
                Descriptor::Read(resource, desc) => device.CreateShaderResourceView(*resource, Some(desc), slot),
                Descriptor::Write(resource, desc) => {
                    device.CreateUnorderedAccessView(*resource, None, Some(desc), slot)
                }
            }
        }
    }

    fn grow(&self, state: &mut State) -> Result<()> {
        const MOST: u32 = D3D12_MAX_SHADER_VISIBLE_DESCRIPTOR_HEAP_SIZE_TIER_2;
        let capacity = state.ranges.initial_range().end;
        if capacity == MOST {
            return Err(Error::new(
                Status::OutOfMemory,
                format_args!("bind groups hold all of Direct3D's {MOST} views"),
            ));
        }
        let capacity = (4 * capacity).min(MOST);
        let visible = Heap::new(&self.gpu, VIEWS, capacity, true)?;
        let readable = Heap::new(&self.gpu, VIEWS, capacity, false)?;
        for range in state.ranges.allocated_ranges() {
            self.copy(&state.readable, &visible, range.clone());
            self.copy(&state.readable, &readable, range);
        }
        state.ranges.grow_to(capacity);
        (state.visible, state.readable) = (visible, readable);
        Ok(())
    }

    fn copy(&self, source: &Heap, destination: &Heap, Range { start, end }: Range<u32>) {
        // SAFETY: the range is in both heaps, and no list reads that part of the destination.
        unsafe { self.gpu.raw.CopyDescriptorsSimple(end - start, destination.cpu(start), source.cpu(start), VIEWS) }
    }
}

impl Table {
    /// Replaces a descriptor that no incomplete list reads.
    pub fn set(&self, place: u32, descriptor: &Descriptor) {
        self.fill(place..place + 1, descriptor);
    }

    /// As [`Self::set`], for one or more places.
    pub fn fill(&self, places: Range<u32>, descriptor: &Descriptor) {
        let (heap, start, count) = (&self.heap, self.range.start + places.start, places.end - places.start);
        let (State { visible, readable, .. }, mut done) = (&*heap.state.lock(), 1);
        heap.write(readable, start, descriptor);
        while done < count {
            let (more, to) = (done.min(count - done), readable.cpu(start + done));
            // SAFETY: both runs are in the table, and they do not overlap.
            unsafe { heap.gpu.raw.CopyDescriptorsSimple(more, to, readable.cpu(start), VIEWS) };
            done += more;
        }
        heap.copy(readable, visible, start..start + count);
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        self.heap.state.lock().ranges.free_range(self.range.clone());
    }
}
