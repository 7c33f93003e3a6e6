//! What an adapter can do.

use crate::{Format, Str};

abi_flags! {
    /// Abilities that an adapter has natively, has by emulation, or lacks.
    ///
    /// Those in [`Features::OPT_IN`] change which calls are valid, so every backend refuses them unless the device
    /// asked for them. The others only report how an adapter works.
    Features: u64 {
        /// The BC1 to BC7 formats.
        const BC = 1 << 0;
        /// The ETC2 and EAC formats.
        const ETC2 = 1 << 1;
        /// The ASTC formats, low dynamic range.
        const ASTC = 1 << 2;
        /// The `Depth32FloatStencil8` format.
        const DEPTH32_STENCIL8 = 1 << 3;
        /// The 16-bit `Unorm` and `Snorm` formats, sampled with filtering.
        const NORM16 = 1 << 4;
        /// Filtering of the 32-bit float formats.
        const FLOAT32_FILTER = 1 << 5;
        /// Blending into the 32-bit float formats.
        const FLOAT32_BLEND = 1 << 6;
        /// `Rg11b10Ufloat` as a render target, with blending and 4 samples.
        const RG11B10_TARGET = 1 << 7;
        /// Timestamp queries.
        const TIMESTAMPS = 1 << 8;
        /// Pipelines that clamp depth instead of clipping it.
        const DEPTH_CLAMP = 1 << 9;
        /// Pipelines that draw the edges of triangles.
        const WIREFRAME = 1 << 10;
        /// Whatever this adapter can do with each format, beyond what is portable. The host provides it.
        const ADAPTER_FORMATS = 1 << 11;
        /// Timestamps between the draws of a render pass, which GPUs that draw in tiles lack.
        const PASS_TIMESTAMPS = 1 << 12;
        /// Queries that count the invocations of each stage.
        const PIPELINE_STATISTICS = 1 << 13;
        /// Occlusion queries that count samples.
        const EXACT_OCCLUSION = 1 << 14;
        /// Samplers that give a border colour outside the texture.
        const BORDER_COLORS = 1 << 15;
        /// Samplers that add a bias to the level of detail.
        const LOD_BIAS = 1 << 16;
        /// `f16` in shaders.
        const F16 = 1 << 17;
        /// Subgroup and quad operations in compute and fragment shaders.
        const SUBGROUPS = 1 << 18;
        /// `i64` and `u64` in shaders.
        const INT64 = 1 << 19;
        /// Atomic operations on those.
        const INT64_ATOMICS = 1 << 20;
        /// Atomic operations on `R32Uint` and `R32Sint` storage textures.
        const TEXTURE_ATOMICS = 1 << 21;
        /// Adding to, subtracting from and exchanging an `atomic<f32>` in a storage buffer.
        const FLOAT_ATOMICS = 1 << 22;
        /// The fragment stage's `primitive_index`.
        const PRIMITIVE_INDEX = 1 << 23;
        /// The vertex stage's `clip_distances`, up to 8.
        const CLIP_DISTANCES = 1 << 24;
        /// A second output of the fragment stage, and the blend factors that read it.
        const DUAL_SOURCE_BLENDING = 1 << 25;
        /// Tables of textures, samplers and storage buffers, which shaders index by any value.
        const BINDLESS = 1 << 26;
        /// Acceleration structures, and ray queries in shaders.
        const RAY_QUERY = 1 << 27;
        /// Render pipelines with mesh and task stages.
        const MESH_SHADERS = 1 << 28;
        /// Filtering of depth textures, by a sampler that does not compare.
        const DEPTH_FILTER = 1 << 29;
        /// Derivatives, and samples that choose their mip, that depend on a writable storage buffer or texture. The host
        /// provides it, unless the backend says `LACKS_STORAGE_DERIVATIVES`.
        const STORAGE_DERIVATIVES = 1 << 30;

        /// Render pipelines and draws.
        const DRAW = 1 << 32;
        /// Compute pipelines, on which indirect draws also rely.
        const COMPUTE = 1 << 33;
        /// Surfaces on the display that the render system was started with.
        const PRESENT = 1 << 34;
        /// Clip-space depth from 0 to 1. Emulation costs reversed Z its extra precision.
        const CLIP_CONTROL = 1 << 35;
        /// Upload and readback buffers that stay mapped. Emulation costs a copy.
        const PERSISTENT_MAPPING = 1 << 36;
        /// Many indirect draws in one call of the API.
        const MULTI_DRAW = 1 << 37;
        /// A number of indirect draws that is read from a buffer. Where a backend lacks it, the host emulates it.
        const MULTI_DRAW_COUNT = 1 << 38;
        /// Anisotropic filtering. Without it a sampler's anisotropy has no effect.
        const ANISOTROPY = 1 << 39;
        /// Compressed textures whose size is not a multiple of their block. Where a backend lacks it, the host
        /// decodes such a texture.
        const UNALIGNED_BLOCKS = 1 << 40;
        /// Not an ability but a warning: a window that this backend has presented to cannot be given to another API.
        const KEEPS_WINDOWS = 1 << 41;
        /// Render targets that share memory. Emulation shares it only between those that are alike.
        const ALIASING = 1 << 42;
        /// Not an ability but a warning: the API forbids `STORAGE_DERIVATIVES`.
        const LACKS_STORAGE_DERIVATIVES = 1 << 43;
    }
}

impl Features {
    /// The features that a device must ask for.
    pub const OPT_IN: Self = Self::from_bits_truncate(u32::MAX as u64);
    /// The flags that say what a backend cannot do.
    pub const WARNINGS: Self = Self::KEEPS_WINDOWS.union(Self::LACKS_STORAGE_DERIVATIVES);
}

abi_flags! {
    /// What can be done with a format.
    FormatSupport: u32 {
        /// Textures of it can be made, copied and read by shaders.
        const SAMPLED = 1 << 0;
        /// It can be sampled with linear filtering.
        const FILTER = 1 << 1;
        /// It can be a colour or depth-stencil target.
        const RENDER_TARGET = 1 << 2;
        /// It can be blended into.
        const BLEND = 1 << 3;
        /// It can be a read-only or write-only storage texture.
        const STORAGE = 1 << 4;
        /// It can be a storage texture that one shader both reads and writes.
        const STORAGE_READ_WRITE = 1 << 5;
        /// A multisampled target of it can be resolved.
        const RESOLVE = 1 << 6;
        /// Targets of it can have 2 samples.
        const SAMPLES_2 = 1 << 9;
        /// Targets of it can have 4 samples.
        const SAMPLES_4 = 1 << 10;
        /// Targets of it can have 8 samples.
        const SAMPLES_8 = 1 << 11;
        /// Targets of it can have 16 samples.
        const SAMPLES_16 = 1 << 12;
    }
}

impl FormatSupport {
    /// What WebGPU guarantees for a format, on a device with these features and those that the format itself needs.
    pub fn portable(format: Format, features: Features) -> Self {
        use {Format as F, FormatSupport as S};
        let when = |feature, support| if features.contains(feature) { support } else { S::empty() };
        let multisampled = S::RENDER_TARGET | S::SAMPLES_4;
        let color = multisampled | S::FILTER | S::BLEND | S::RESOLVE;
        let storage_target = S::RENDER_TARGET | S::STORAGE;
        let float32 =
            storage_target | when(Features::FLOAT32_FILTER, S::FILTER) | when(Features::FLOAT32_BLEND, S::BLEND);
        S::SAMPLED
            | match format {
                F::R8Unorm | F::Rg8Unorm | F::Rgba8UnormSrgb | F::Bgra8Unorm | F::Bgra8UnormSrgb => color,
                F::R16Float | F::Rg16Float | F::Rgb10a2Unorm => color,
                F::Rgba8Unorm | F::Rgba16Float => color | S::STORAGE,
                F::Rgba8Snorm => S::FILTER | S::STORAGE,
                F::Rgba8Uint | F::Rgba8Sint | F::Rgba16Uint | F::Rgba16Sint => multisampled | S::STORAGE,
                F::R32Uint | F::R32Sint => storage_target | S::STORAGE_READ_WRITE,
                F::R32Float => float32 | S::SAMPLES_4 | S::STORAGE_READ_WRITE,
                F::Rg32Uint | F::Rg32Sint | F::Rgba32Uint | F::Rgba32Sint => storage_target,
                F::Rg32Float | F::Rgba32Float => float32,
                F::Rg11b10Ufloat => S::FILTER | when(Features::RG11B10_TARGET, color),
                _ if format.is_integer() || format.is_depth_stencil() => multisampled,
                _ => S::FILTER,
            }
    }

    /// The flag for a sample count above one.
    pub const fn samples(count: u32) -> Option<Self> {
        if matches!(count, 2 | 4 | 8 | 16) { Self::from_bits(count << 8) } else { None }
    }
}

abi_enum! {
    /// What an adapter is.
    AdapterKind {
        /// The driver does not say, or it is a virtual GPU.
        Other = 0,
        /// A GPU with its own memory.
        Discrete = 1,
        /// A GPU that shares the processor's memory.
        Integrated = 2,
        /// A driver that renders on the processor.
        Software = 3,
    }
}

abi_struct! {
    /// One GPU or software driver. Its text is valid until the render system is destroyed.
    AdapterInfo<'a> {
        /// What it is.
        kind: AdapterKind,
        /// The driver's name for it.
        name: Str<'a>,
        /// The driver's name and version.
        driver: Str<'a>,
        /// The API that is really called, with its version.
        api: Str<'a>,
        /// The PCI vendor id, or zero.
        vendor_id: u32,
        /// The PCI device id, or zero.
        device_id: u32,
        /// What the driver does itself.
        native: Features,
        /// What the plugin does in its place.
        emulated: Features,
        /// The fewest invocations that a subgroup has, or zero if that is not known.
        min_subgroup_size: u32,
        /// The most invocations that a subgroup has, or zero if that is not known.
        max_subgroup_size: u32,
    }
}

macro_rules! limits {
    ($($(#[$meta:meta])* $name:ident = $portable:expr,)*) => {
        /// Bounds on sizes and counts. `max_` limits are better when higher, and `min_` limits when lower.
        ///
        /// Start from [`Limits::PORTABLE`] and change fields.
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            struct_size: u32,
            reserved: u32,
            $($(#[$meta])* pub $name: u64,)*
        }

        impl Limits {
            /// What every backend offers, and what a device gets unless it asks for more.
            pub const PORTABLE: Self = Self { struct_size: size_of::<Self>() as u32, reserved: 0, $($name: $portable,)* };

            /// Every limit with its name.
            pub fn entries(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$((stringify!($name), self.$name)),*].into_iter()
            }

            /// Every limit with its name, to be changed.
            pub fn entries_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut u64)> {
                [$((stringify!($name), &mut self.$name)),*].into_iter()
            }
        }
    };
}

limits! {
    /// The width of a 1D texture, and the width and height of a 2D or cube texture.
    max_texture_size = 8192,
    /// Each side of a 3D texture.
    max_texture_size_3d = 2048,
    /// The layers of an array texture, counting each face of a cube.
    max_texture_layers = 256,
    /// The bytes of a buffer.
    max_buffer_size = 256 << 20,
    /// The bind groups of a pipeline; never above 8.
    max_bind_groups = 4,
    /// The uniform buffers with dynamic offsets in a pipeline.
    max_dynamic_uniform_buffers = 8,
    /// The storage buffers with dynamic offsets in a pipeline.
    max_dynamic_storage_buffers = 4,
    /// The sampled textures of one shader stage.
    max_sampled_textures = 16,
    /// The samplers of one shader stage.
    max_samplers = 16,
    /// The uniform buffers of one shader stage.
    max_uniform_buffers = 12,
    /// The storage buffers of one shader stage.
    max_storage_buffers = 8,
    /// The storage textures of one shader stage.
    max_storage_textures = 4,
    /// The bytes of a uniform buffer binding.
    max_uniform_binding_size = 64 << 10,
    /// The bytes of a storage buffer binding.
    max_storage_binding_size = 128 << 20,
    /// The bytes of a pipeline's immediates; never above 256.
    max_immediate_size = 128,
    /// The vertex buffers of a pipeline; never above 16.
    max_vertex_buffers = 8,
    /// The vertex attributes of a pipeline.
    max_vertex_attributes = 16,
    /// The stride of a vertex buffer.
    max_vertex_stride = 2048,
    /// The locations passed from the vertex to the fragment stage.
    max_inter_stage_variables = 16,
    /// The colour targets of a pass; never above 8.
    max_color_targets = 8,
    /// The bytes of a compute shader's workgroup variables.
    max_workgroup_storage_size = 16 << 10,
    /// The invocations in a workgroup.
    max_workgroup_invocations = 256,
    /// A workgroup's size in X.
    max_workgroup_size_x = 256,
    /// A workgroup's size in Y.
    max_workgroup_size_y = 256,
    /// A workgroup's size in Z.
    max_workgroup_size_z = 64,
    /// The workgroups of a dispatch, in each dimension.
    max_workgroups = 65535,
    /// What a uniform buffer binding's offset is a multiple of.
    min_uniform_alignment = 256,
    /// What a storage buffer binding's offset is a multiple of.
    min_storage_alignment = 256,
}

impl Default for Limits {
    fn default() -> Self {
        Self::PORTABLE
    }
}

// SAFETY: `repr(C)` with the size first, and only integers.
unsafe impl crate::Growable for Limits {}
