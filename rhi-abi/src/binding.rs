//! Bind groups and their layouts.

use crate::{Array, Format, Handle, Padding, Slice, Str, TextureKind};

abi_flags! {
    /// Shader stages.
    Stages: u32 {
        /// The vertex stage.
        const VERTEX = 1 << 0;
        /// The fragment stage.
        const FRAGMENT = 1 << 1;
        /// The compute stage.
        const COMPUTE = 1 << 2;
        /// Since ABI 1.1. The task stage, which says how many workgroups the mesh stage runs.
        const TASK = 1 << 3;
        /// Since ABI 1.1. The mesh stage, which makes primitives in the vertex stage's place.
        const MESH = 1 << 4;
    }
}

impl Stages {
    /// The vertex, fragment and compute stages. Unlike [`Stages::all`], it stays the same when a stage is added.
    pub const CORE: Self = Self::VERTEX.union(Self::FRAGMENT).union(Self::COMPUTE);
}

abi_enum! {
    /// What a binding holds.
    BindingKind {
        /// A range of a buffer, as `var<uniform>`.
        UniformBuffer = 0,
        /// A range of a buffer, as `var<storage>`.
        StorageBuffer = 1,
        /// A view that is sampled or loaded from.
        Texture = 2,
        /// A view, as `texture_storage_*`.
        StorageTexture = 3,
        /// A sampler.
        Sampler = 4,
        /// Since ABI 1.1. An acceleration structure of instances.
        AccelerationStructure = 5,
    }
}

abi_enum! {
    /// What a shader may do with a storage binding.
    Access {
        /// Only read it.
        Read = 0,
        /// Only write it; for textures.
        Write = 1,
        /// Both.
        ReadWrite = 2,
        /// Since ABI 1.1. Both, and atomic operations; for textures.
        Atomic = 3,
    }
}

abi_enum! {
    /// What a shader gets from a texture.
    SampleType {
        /// Floats that may be filtered.
        Float = 0,
        /// Floats that are never filtered. The view may be a depth view.
        UnfilterableFloat = 1,
        /// Depth, as `texture_depth_*`.
        Depth = 2,
        /// Unsigned integers.
        Uint = 3,
        /// Signed integers.
        Sint = 4,
    }
}

abi_enum! {
    /// Which samplers a binding takes.
    SamplerKind {
        /// Any that does not compare.
        Filtering = 0,
        /// Those whose filters are all `Nearest` and that do not compare.
        NonFiltering = 1,
        /// Those that compare.
        Comparison = 2,
    }
}

abi_element! {
    /// One binding of a layout. Fields that do not apply to its kind are zero.
    #[derive(PartialEq, Eq, Hash)]
    LayoutEntry {
        /// The shader's `@binding`, below 1000. The numbers may have gaps.
        binding: u32,
        /// The stages that may use it.
        stages: Stages,
        /// What it holds.
        kind: BindingKind,
        /// For storage buffers and storage textures.
        access: Access,
        /// For buffers: the least size of a bound range, or zero if the layout does not say.
        min_size: u64,
        /// For textures and storage textures.
        view_kind: TextureKind,
        /// For textures.
        sample_type: SampleType,
        /// For storage textures.
        format: Format,
        /// For samplers.
        sampler_kind: SamplerKind,
        /// For textures.
        multisampled: bool,
        /// For buffers: whether `SetBindGroup` adds an offset to the bound range.
        dynamic: bool,
        /// Never read.
        padding: Padding<6>,
        /// Since ABI 1.1. If it is not zero, the binding is an [array](crate::BINDLESS) of this length.
        count: u32,
        /// Never read.
        padding_1_1: Padding<4>,
    }
}

abi_struct! {
    /// The shape of a bind group. It outlives its groups and pipeline layouts. The host makes one object for each
    /// distinct shape, so a group is only ever used with the very layout that it was made for.
    BindGroupLayoutDesc<'a> {
        /// In ascending order of `binding`. It may be empty.
        entries: Array<'a, LayoutEntry>,
    }
}

abi_element! {
    /// What one binding is bound to.
    BindGroupEntry {
        /// The shader's `@binding`.
        binding: u32,
        /// The kind of the layout's entry.
        kind: BindingKind,
        /// A buffer, view, sampler or structure. It outlives the group.
        object: Handle,
        /// For buffers: where the range starts.
        offset: u64,
        /// For buffers: the bytes in the range, never zero. A storage range is a multiple of 4.
        size: u64,
    }
}

abi_struct! {
    /// A set of resources for shaders.
    BindGroupDesc<'a> {
        /// A name for debuggers.
        label: Str<'a>,
        /// Its layout.
        layout: Handle,
        /// One for each entry of the layout, in the same order.
        entries: Array<'a, BindGroupEntry>,
    }
}

abi_struct! {
    /// Everything that a pipeline binds. It outlives its pipelines, and is either for rendering or for compute.
    PipelineLayoutDesc<'a> {
        /// The bytes of immediates, a multiple of 4, which every stage may read.
        immediate_size: u32,
        /// A bind group layout for each `@group`. A group with an empty layout is never set.
        groups: Slice<'a, Handle>,
        /// `COMPUTE`, `VERTEX | FRAGMENT`, or `TASK | MESH | FRAGMENT`.
        stages: Stages,
        /// Never read.
        padding: Padding<4>,
    }
}
