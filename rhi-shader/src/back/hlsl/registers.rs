//! Where everything that a shader reads is bound. The HLSL and the root signature both follow this.

use rhi_abi::{BindingKind, LayoutEntry};

/// A register number and its space.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    /// The number.
    pub index: u32,
    /// The space.
    pub space: u8,
}

/// As many as leave room in a root signature for all else that the limits allow.
pub const MAX_GROUPS: usize = 6;

const BOUND_RANGE_SPACES: u8 = 8;
const OWN_SPACE: u8 = 16;
const ARRAY_SPACES: u8 = 32;

impl Register {
    /// `b`: the first vertex and instance, or the workgroup count, of a direct call.
    pub const BASE: Self = Self { index: 0, space: OWN_SPACE };
    /// `t`: the same for an indirect call.
    pub const RECORD: Self = Self { index: 0, space: OWN_SPACE };
    /// `b`.
    pub const IMMEDIATES: Self = Self { index: 1, space: OWN_SPACE };
    /// `s`: the whole sampler heap.
    pub const SAMPLERS: Self = Self { index: 0, space: OWN_SPACE };
    /// `s`: the same heap, for comparisons.
    pub const COMPARISON_SAMPLERS: Self = Self { index: 0, space: OWN_SPACE + 1 };

    /// A binding other than a sampler.
    pub fn binding(group: usize, binding: u32) -> Self {
        Self { index: binding, space: group as u8 }
    }

    /// `t`: the first element of an array. Only one group has any.
    pub fn array(binding: u32) -> Self {
        Self { index: 0, space: ARRAY_SPACES.saturating_add(binding as u8) }
    }

    /// [`Self::binding`] or [`Self::array`], whichever the entry is.
    pub fn of(group: usize, entry: &LayoutEntry) -> Self {
        if entry.count > 0 { Self::array(entry.binding) } else { Self::binding(group, entry.binding) }
    }

    /// A second view of a dynamic storage buffer, which has the size of the bound range and is only measured.
    pub fn bound_range(group: usize, binding: u32) -> Self {
        Self { index: binding, space: BOUND_RANGE_SPACES + group as u8 }
    }

    /// `b`: the offsets of a group's dynamic storage buffers.
    pub fn storage_offsets(group: usize) -> Self {
        Self { index: 2 + group as u32, space: OWN_SPACE }
    }

    /// `t`: the places of a group's samplers in the heap.
    pub fn sampler_indices(group: usize) -> Self {
        Self { index: 1 + group as u32, space: OWN_SPACE }
    }
}

/// Whether a binding is a view to its buffer's end, with an offset that the shader adds.
pub fn is_dynamic_storage(entry: &LayoutEntry) -> bool {
    entry.kind == BindingKind::StorageBuffer && entry.dynamic
}
