//! The calls that the checker follows, read from the very structs that Direct3D is given.

use crate::binding::Descriptor;
use std::ops::Range;
use windows::{Win32::Graphics::Direct3D12::*, core::Interface};

/// A resource or root signature, by its address.
pub(crate) type Id = usize;

pub(super) fn id(object: &impl Interface) -> Id {
    object.as_raw() as Id
}

/// Which subresources of a resource.
#[derive(Clone, Debug)]
pub(crate) enum Part {
    All,
    Indices(Range<u32>),
    /// Some mips of some layers, in one plane or in all.
    View {
        mips: Range<u32>,
        layers: Range<u32>,
        plane: Option<u32>,
    },
}

impl Part {
    pub(super) fn index(index: u32) -> Self {
        if index == D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES { Self::All } else { Self::Indices(index..index + 1) }
    }

    fn view([mip, mips]: [u32; 2], [layer, layers]: [u32; 2], plane: Option<u32>) -> Self {
        Self::View { mips: mip..mip + mips, layers: layer..layer + layers, plane }
    }
}

/// A part of a resource, and the state that it must be in.
#[derive(Clone, Debug)]
pub(crate) struct Use {
    pub(super) resource: Id,
    pub(super) part: Part,
    pub(super) state: D3D12_RESOURCE_STATES,
}

/// One end of a `CopyTextureRegion`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Location {
    Subresource(Id, u32),
    Footprint(Id, D3D12_PLACED_SUBRESOURCE_FOOTPRINT),
}

#[derive(Clone, Debug)]
pub(crate) enum Call {
    Transition {
        resource: Id,
        part: Part,
        before: D3D12_RESOURCE_STATES,
        after: D3D12_RESOURCE_STATES,
    },
    /// A barrier between unordered accesses.
    Order(Id),
    /// An aliasing barrier.
    Activate(Id),
    Discard {
        resource: Id,
        part: Part,
    },
    Uses(&'static str, Vec<Use>),
    CopyBuffer {
        to: (Id, u64),
        from: (Id, u64),
        size: u64,
    },
    CopyTexture {
        to: Location,
        at: [u32; 3],
        from: Location,
        region: Option<D3D12_BOX>,
    },
    ColorView(u32, Option<Use>),
    DepthView(Use),
    Targets {
        colors: Range<u32>,
        has_depth: bool,
    },
    ClearColor(u32),
    ClearDepth,
    /// The first handle of the heap of views.
    Heap(u64),
    Signature {
        compute: bool,
        signature: Id,
    },
    /// A table's handle or a root descriptor's address.
    Argument {
        compute: bool,
        parameter: u32,
        value: u64,
    },
    /// A vertex or index buffer. No barrier comes between binding one and drawing with it.
    Input {
        address: u64,
        size: u32,
        state: D3D12_RESOURCE_STATES,
    },
    /// What an `ExecuteIndirect` may read.
    Arguments {
        buffer: (Id, u64),
        size: u64,
    },
    /// A draw or dispatch.
    Run {
        compute: bool,
    },
}

impl Call {
    pub fn barrier(barrier: &D3D12_RESOURCE_BARRIER) -> Option<Self> {
        if barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_UAV {
            // SAFETY: the union is read as what the barrier says it is.
            return Some(Self::Order(unsafe { &barrier.Anonymous.UAV }.pResource.as_ref().map_or(0, id)));
        }
        if barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_ALIASING {
            // SAFETY: the union is read as what the barrier says it is.
            return Some(Self::Activate(unsafe { &barrier.Anonymous.Aliasing }.pResourceAfter.as_ref().map_or(0, id)));
        }
        if barrier.Type != D3D12_RESOURCE_BARRIER_TYPE_TRANSITION {
            return None;
        }
        // SAFETY: the union is read as what the barrier says it is.
        let transition = unsafe { &barrier.Anonymous.Transition };
        Some(Self::Transition {
            resource: transition.pResource.as_ref().map_or(0, id),
            part: Part::index(transition.Subresource),
            before: transition.StateBefore,
            after: transition.StateAfter,
        })
    }

    pub fn discard(resource: &ID3D12Resource, subresources: Range<u32>) -> Self {
        Self::Discard { resource: id(resource), part: Part::Indices(subresources) }
    }

    pub fn uses(call: &'static str, resource: &ID3D12Resource, state: D3D12_RESOURCE_STATES) -> Self {
        Self::Uses(call, vec![Use { resource: id(resource), part: Part::All, state }])
    }

    pub fn arguments(buffer: &ID3D12Resource, offset: u64, size: u64) -> Self {
        Self::Arguments { buffer: (id(buffer), offset), size }
    }

    pub fn resolve(to: (&ID3D12Resource, u32), from: (&ID3D12Resource, u32)) -> Self {
        let ends = [(to, D3D12_RESOURCE_STATE_RESOLVE_DEST), (from, D3D12_RESOURCE_STATE_RESOLVE_SOURCE)];
        let uses =
            ends.map(|((resource, index), state)| Use { resource: id(resource), part: Part::index(index), state });
        Self::Uses("ResolveSubresource", uses.into())
    }

    pub fn copy_buffer(
        to: &ID3D12Resource,
        to_offset: u64,
        from: &ID3D12Resource,
        from_offset: u64,
        size: u64,
    ) -> Self {
        Self::CopyBuffer { to: (id(to), to_offset), from: (id(from), from_offset), size }
    }

    pub fn copy_texture(
        to: &D3D12_TEXTURE_COPY_LOCATION,
        at: [u32; 3],
        from: &D3D12_TEXTURE_COPY_LOCATION,
        region: Option<D3D12_BOX>,
    ) -> Self {
        let [to, from] = [to, from].map(|location| {
            let resource = location.pResource.as_ref().map_or(0, id);
            // SAFETY: the union is read as what the location says it is.
            unsafe {
                match location.Type {
                    D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT => {
                        Location::Footprint(resource, location.Anonymous.PlacedFootprint)
                    }
                    _ => Location::Subresource(resource, location.Anonymous.SubresourceIndex),
                }
            }
        });
        Self::CopyTexture { to, at, from, region }
    }

    pub fn color_view(slot: u32, resource: Option<&ID3D12Resource>, desc: &D3D12_RENDER_TARGET_VIEW_DESC) -> Self {
        // SAFETY: the union is read as what the dimension says it is.
        let part = unsafe {
            match desc.ViewDimension {
                D3D12_RTV_DIMENSION_TEXTURE2DARRAY => {
                    let view = desc.Anonymous.Texture2DArray;
                    Part::view([view.MipSlice, 1], [view.FirstArraySlice, view.ArraySize], None)
                }
                D3D12_RTV_DIMENSION_TEXTURE3D => Part::index(desc.Anonymous.Texture3D.MipSlice),
                _ => Part::All,
            }
        };
        Self::ColorView(
            slot,
            resource.map(|resource| Use { resource: id(resource), part, state: D3D12_RESOURCE_STATE_RENDER_TARGET }),
        )
    }

    pub fn depth_view(resource: &ID3D12Resource, desc: &D3D12_DEPTH_STENCIL_VIEW_DESC) -> Self {
        let part = if desc.ViewDimension == D3D12_DSV_DIMENSION_TEXTURE2DARRAY {
            // SAFETY: the union is read as what the dimension says it is.
            let view = unsafe { desc.Anonymous.Texture2DArray };
            Part::view([view.MipSlice, 1], [view.FirstArraySlice, view.ArraySize], None)
        } else {
            Part::All
        };
        let is_writable = desc.Flags == D3D12_DSV_FLAG_NONE;
        let state = if is_writable { D3D12_RESOURCE_STATE_DEPTH_WRITE } else { D3D12_RESOURCE_STATE_DEPTH_READ };
        Self::DepthView(Use { resource: id(resource), part, state })
    }

    pub fn heap(heap: &ID3D12DescriptorHeap) -> Self {
        // SAFETY: a heap that is set on a list is visible to shaders.
        Self::Heap(unsafe { heap.GetGPUDescriptorHandleForHeapStart() }.ptr)
    }

    pub fn signature(compute: bool, signature: &ID3D12RootSignature) -> Self {
        Self::Signature { compute, signature: id(signature) }
    }
}

/// What a descriptor in the heap of views shows.
#[derive(Clone, Debug)]
pub(super) enum Shown {
    Uniform(D3D12_CONSTANT_BUFFER_VIEW_DESC),
    Read(Id, Part),
    Write(Id, Part),
}

impl Shown {
    pub fn new(descriptor: &Descriptor) -> Self {
        match descriptor {
            Descriptor::Uniform(desc) => Self::Uniform(*desc),
            Descriptor::Read(resource, desc) => Self::Read(id(*resource), readable_part(desc)),
            Descriptor::Write(resource, desc) => Self::Write(id(*resource), writable_part(desc)),
        }
    }
}

fn readable_part(desc: &D3D12_SHADER_RESOURCE_VIEW_DESC) -> Part {
    let view = &desc.Anonymous;
    // SAFETY: the union is read as what the dimension says it is.
    unsafe {
        match desc.ViewDimension {
            D3D12_SRV_DIMENSION_TEXTURE2DARRAY => {
                let view = view.Texture2DArray;
                Part::view(
                    [view.MostDetailedMip, view.MipLevels],
                    [view.FirstArraySlice, view.ArraySize],
                    Some(view.PlaneSlice),
                )
            }
            D3D12_SRV_DIMENSION_TEXTURECUBEARRAY => {
                let view = view.TextureCubeArray;
                Part::view([view.MostDetailedMip, view.MipLevels], [view.First2DArrayFace, 6 * view.NumCubes], None)
            }
            D3D12_SRV_DIMENSION_TEXTURE3D => {
                Part::view([view.Texture3D.MostDetailedMip, view.Texture3D.MipLevels], [0, 1], None)
            }
            _ => Part::All,
        }
    }
}

fn writable_part(desc: &D3D12_UNORDERED_ACCESS_VIEW_DESC) -> Part {
    let view = &desc.Anonymous;
    // SAFETY: the union is read as what the dimension says it is.
    unsafe {
        match desc.ViewDimension {
            D3D12_UAV_DIMENSION_TEXTURE2DARRAY => {
                let view = view.Texture2DArray;
                Part::view([view.MipSlice, 1], [view.FirstArraySlice, view.ArraySize], None)
            }
            D3D12_UAV_DIMENSION_TEXTURE3D => Part::index(view.Texture3D.MipSlice),
            _ => Part::All,
        }
    }
}
