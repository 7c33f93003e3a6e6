//! The sampler heap, which holds each distinct sampler once, and the lists through which shaders index it.

use super::{Descriptor, Heap};
use crate::{convert, gpu::Gpu, resource::Buffer};
use parking_lot::Mutex;
use rhi_abi::{
    BorderColor, Memory, SamplerDesc, Status,
    sdk::{Error, Result},
};
use smallvec::SmallVec;
use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};
use windows::Win32::Graphics::Direct3D12::*;

/// The samplers of one shader stage.
pub(crate) const MAX_SAMPLERS: u32 = 16;
pub(crate) const HEAP_SIZE: u32 = D3D12_MAX_SHADER_VISIBLE_SAMPLER_HEAP_SIZE;
/// Room for a group that gives each of the three stages samplers of its own.
const LIST_LENGTH: u32 = 3 * MAX_SAMPLERS;
const PAGE_BYTES: u32 = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT;

/// A sampler's state. It takes a place in the heap only while a bind group holds it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Sampler {
    filter: i32,
    wrap: [i32; 3],
    anisotropy: u32,
    compare: i32,
    /// The lowest level of detail, the highest, and the bias.
    lod_bits: [u32; 3],
    border: BorderColor,
}

impl Sampler {
    pub fn new(desc: &SamplerDesc) -> Result<Self> {
        let mut filter = convert::filter(desc.min_filter)?.0 << D3D12_MIN_FILTER_SHIFT
            | convert::filter(desc.mag_filter)?.0 << D3D12_MAG_FILTER_SHIFT
            | convert::filter(desc.mip_filter)?.0 << D3D12_MIP_FILTER_SHIFT;
        if desc.anisotropy > 1 {
            filter = D3D12_FILTER_ANISOTROPIC.0;
        }
        if desc.compares {
            filter |= D3D12_FILTER_REDUCTION_TYPE_COMPARISON.0 << D3D12_FILTER_REDUCTION_TYPE_SHIFT;
        }
        let [u, v, w] = desc.wrap.map(convert::wrap);
        Ok(Self {
            filter,
            wrap: [u?.0, v?.0, w?.0],
            anisotropy: desc.anisotropy.clamp(1, D3D12_MAX_MAXANISOTROPY),
            compare: if desc.compares { convert::compare(desc.compare)? } else { D3D12_COMPARISON_FUNC_NONE }.0,
            lod_bits: [desc.lod[0], desc.lod[1], desc.lod_bias].map(f32::to_bits),
            border: desc.border,
        })
    }

    fn native(&self) -> D3D12_SAMPLER_DESC {
        let [u, v, w] = self.wrap.map(D3D12_TEXTURE_ADDRESS_MODE);
        D3D12_SAMPLER_DESC {
            Filter: D3D12_FILTER(self.filter),
            AddressU: u,
            AddressV: v,
            AddressW: w,
            MaxAnisotropy: self.anisotropy,
            ComparisonFunc: D3D12_COMPARISON_FUNC(self.compare),
            MinLOD: f32::from_bits(self.lod_bits[0]),
            MaxLOD: f32::from_bits(self.lod_bits[1]),
            MipLODBias: f32::from_bits(self.lod_bits[2]),
            BorderColor: self.border.channels(),
        }
    }
}

pub(crate) struct SamplerHeap {
    pub heap: Heap,
    gpu: Arc<Gpu>,
    state: Mutex<State>,
}

struct State {
    places: HashMap<Sampler, Place>,
    free_places: Vec<u32>,
    /// Each is a page, and the element of it at which a list starts.
    free_lists: Vec<(Arc<Buffer>, u32)>,
}

struct Place {
    index: u32,
    users: usize,
}

/// The places of a bind group's samplers, in memory that shaders read.
pub(crate) struct SamplerList {
    page: Arc<Buffer>,
    first: u32,
    samplers: Mutex<SmallVec<[Sampler; 2]>>,
    heap: Arc<SamplerHeap>,
}

impl SamplerHeap {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let state =
            State { places: HashMap::new(), free_places: (0..HEAP_SIZE).rev().collect(), free_lists: Vec::new() };
        let heap = Heap::new(gpu, D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, HEAP_SIZE, true)?;
        Ok(Self { heap, gpu: gpu.clone(), state: Mutex::new(state) })
    }

    pub fn list(self: &Arc<Self>, samplers: &[Sampler]) -> Result<SamplerList> {
        let (page, first) = match samplers.len() as u32 {
            ..=LIST_LENGTH => self.empty_list()?,
            count if count * 4 <= PAGE_BYTES => (self.page()?, 0),
            count => return Err(Error::unsupported(format_args!("a bind group cannot hold {count} samplers"))),
        };
        let mut list = SamplerList { page, first, samplers: Mutex::default(), heap: self.clone() };
        for (element, sampler) in (first as usize..).zip(samplers) {
            let index = self.place(sampler)?;
            list.samplers.get_mut().push(*sampler);
            // SAFETY: the page is mapped, and this list's elements lie within it and are its own.
            unsafe { list.page.mapped.cast::<u32>().add(element).write(index) }
        }
        Ok(list)
    }

    fn page(&self) -> Result<Arc<Buffer>> {
        Buffer::internal(&self.gpu, "sampler lists", PAGE_BYTES.into(), Memory::Upload).map(Arc::new)
    }

    fn empty_list(&self) -> Result<(Arc<Buffer>, u32)> {
        let mut state = self.state.lock();
        if let Some(list) = state.free_lists.pop() {
            return Ok(list);
        }
        let page = self.page()?;
        state.free_lists.extend((1..PAGE_BYTES / 4 / LIST_LENGTH).map(|list| (page.clone(), list * LIST_LENGTH)));
        Ok((page, 0))
    }

    fn place(&self, sampler: &Sampler) -> Result<u32> {
        let State { places, free_places, .. } = &mut *self.state.lock();
        let place = match places.entry(*sampler) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let index = free_places.pop().ok_or_else(|| {
                    let cause =
                        format_args!("bind groups hold {HEAP_SIZE} different samplers, all that Direct3D allows");
                    Error::new(Status::OutOfMemory, cause)
                })?;
                // SAFETY: the place is in the heap, and no bind group refers to it.
                unsafe { self.gpu.raw.CreateSampler(&sampler.native(), self.heap.cpu(index)) };
                entry.insert(Place { index, users: 0 })
            }
        };
        place.users += 1;
        Ok(place.index)
    }
}

impl SamplerList {
    /// Replaces an element that no incomplete list reads.
    pub fn set(&self, element: u32, sampler: Sampler) -> Result<()> {
        let mut samplers = self.samplers.lock();
        let own = samplers.get_mut(element as usize).ok_or_else(|| Error::failed("the list is shorter"))?;
        let index = self.heap.place(&sampler)?;
        // SAFETY: the page is mapped, and the element is one of this list's.
        unsafe { self.page.mapped.cast::<u32>().add((self.first + element) as usize).write(index) };
        self.heap.state.lock().release(std::mem::replace(own, sampler));
        Ok(())
    }

    pub fn descriptor(&self) -> Descriptor<'_> {
        let mut desc = D3D12_SHADER_RESOURCE_VIEW_DESC {
            ViewDimension: D3D12_SRV_DIMENSION_BUFFER,
            Shader4ComponentMapping: D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
            ..Default::default()
        };
        desc.Anonymous.Buffer = D3D12_BUFFER_SRV {
            FirstElement: self.first.into(),
            NumElements: self.samplers.lock().len() as u32,
            StructureByteStride: 4,
            Flags: D3D12_BUFFER_SRV_FLAG_NONE,
        };
        Descriptor::Read(self.page.raw(), desc)
    }
}

impl Drop for SamplerList {
    fn drop(&mut self) {
        let mut state = self.heap.state.lock();
        state.free_lists.push((self.page.clone(), self.first));
        self.samplers.get_mut().iter().for_each(|&sampler| state.release(sampler));
    }
}

impl State {
    fn release(&mut self, sampler: Sampler) {
        if let Entry::Occupied(mut entry) = self.places.entry(sampler) {
            entry.get_mut().users -= 1;
            if entry.get().users == 0 {
                self.free_places.push(entry.remove().index);
            }
        }
    }
}
