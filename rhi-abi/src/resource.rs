//! Buffers, textures, views, samplers and query sets.

use crate::{Features, Format, Padding, Str};

abi_flags! {
    /// How a buffer may be bound. Every buffer can also be written, read back and copied.
    BufferUsage: u32 {
        /// As vertices.
        const VERTEX = 1 << 0;
        /// As indices.
        const INDEX = 1 << 1;
        /// As a uniform buffer.
        const UNIFORM = 1 << 2;
        /// As a storage buffer.
        const STORAGE = 1 << 3;
        /// As the arguments of indirect draws and dispatches.
        const INDIRECT = 1 << 4;
    }
}

abi_enum! {
    /// Where a buffer lives.
    Memory {
        /// Where the GPU is fastest. Never mapped.
        Device = 0,
        /// Mapped, written by the host, and only ever the source of copies. It appears in no barrier.
        Upload = 1,
        /// Mapped, read by the host, and only ever the destination of copies. It appears in no barrier, so the backend
        /// itself makes those copies visible to the host by the time their submission is complete.
        Readback = 2,
    }
}

abi_struct! {
    /// A buffer. The host zeroes it before its first use. It starts in [`State::Read`](crate::command::State).
    BufferDesc<'a> {
        /// Empty unless the memory is `Device`.
        usage: BufferUsage,
        /// A name for debuggers.
        label: Str<'a>,
        /// In bytes: a multiple of 16, and not zero.
        size: u64,
        /// Where it lives.
        memory: Memory,
        /// Never read.
        padding: Padding<4>,
    }
}

abi_flags! {
    /// How a texture may be bound. Every texture can also be written, read back and copied.
    TextureUsage: u32 {
        /// Read by shaders as a `texture_*`.
        const SAMPLED = 1 << 0;
        /// Used by shaders as a `texture_storage_*`.
        const STORAGE = 1 << 1;
        /// Drawn or resolved into.
        const RENDER_TARGET = 1 << 2;
        /// Views may use the format's sRGB or linear twin.
        const REINTERPRET_SRGB = 1 << 3;
    }
}

abi_enum! {
    /// The shape of a texture or view. It is declared, never guessed from the number of layers.
    TextureKind {
        /// One image.
        D2 = 0,
        /// One row, with one mip.
        D1 = 1,
        /// Layers of images.
        D2Array = 2,
        /// Six square layers: +X, -X, +Y, -Y, +Z, -Z.
        Cube = 3,
        /// A multiple of six square layers.
        CubeArray = 4,
        /// A volume.
        D3 = 5,
    }
}

abi_enum! {
    /// A part of a depth-stencil texture.
    Aspect {
        /// Everything that the format has.
        All = 0,
        /// Only the depth.
        Depth = 1,
        /// Only the stencil.
        Stencil = 2,
    }
}

abi_struct! {
    /// A texture. The host zeroes it before its first use. It starts in [`State::Undefined`](crate::command::State).
    TextureDesc<'a> {
        /// Never empty. A multisampled or depth-stencil texture has `RENDER_TARGET`, and is a 2D kind.
        usage: TextureUsage,
        /// A name for debuggers.
        label: Str<'a>,
        /// Its shape. A compressed texture is a 2D kind.
        kind: TextureKind,
        /// Its format.
        format: Format,
        /// Width, height, and the depth of a 3D texture or else the number of layers.
        size: [u32; 3],
        /// The number of mips.
        mips: u32,
        /// Samples a texel. Above 1, the kind is `D2` with one mip.
        samples: u32,
        /// Never read.
        padding: Padding<4>,
    }
}

impl TextureDesc<'_> {
    /// The number of layers, which is 1 for a 3D texture.
    pub fn layers(&self) -> u32 {
        if self.kind == TextureKind::D3 { 1 } else { self.size[2] }
    }

    /// Whether cube views may be made of it, whatever its own kind.
    pub fn allows_cube_views(&self) -> bool {
        self.layers() >= 6 && self.size[0] == self.size[1]
    }
}

plain_struct! {
    /// Some mips of some layers. A 3D texture has one layer.
    #[derive(Eq, Hash)]
    Subresources {
        /// The first mip.
        first_mip: u32,
        /// The number of mips.
        mips: u32,
        /// The first layer.
        first_layer: u32,
        /// The number of layers.
        layers: u32,
    }
}

abi_struct! {
    /// A part of a texture, as shaders and passes see it. The host destroys it before its texture.
    ViewDesc<'a> {
        /// The uses that this view must serve, each valid for it; it may be empty. `STORAGE` and `RENDER_TARGET` come
        /// with one mip, and `RENDER_TARGET` with one layer and every aspect. A 3D view is drawn into by slice.
        usage: TextureUsage,
        /// A name for debuggers.
        label: Str<'a>,
        /// Its shape. The four 2D kinds can view one another.
        kind: TextureKind,
        /// The texture's format, or its sRGB or linear twin.
        format: Format,
        /// What shaders read. With `All` they read the depth, if there is one. Stencil arrives in the red channel.
        aspect: Aspect,
        /// Which part.
        range: Subresources,
        /// Never read.
        padding: Padding<4>,
    }
}

abi_enum! {
    /// How texels are combined.
    Filter {
        /// The closest one is taken.
        Nearest = 0,
        /// The closest ones are interpolated.
        Linear = 1,
    }
}

abi_enum! {
    /// What lies outside the coordinates 0 to 1.
    Wrap {
        /// The edge texel.
        Clamp = 0,
        /// The texture again.
        Repeat = 1,
        /// The texture again, every other copy mirrored.
        Mirror = 2,
        /// Since ABI 1.1. The sampler's border colour.
        Border = 3,
    }
}

abi_enum! {
    /// Since ABI 1.1. What [`Wrap::Border`] gives. As a depth it is 0, 0 or 1.
    BorderColor {
        /// All zeroes.
        Transparent = 0,
        /// Zeroes, with an alpha of 1.
        Black = 1,
        /// All ones.
        White = 2,
    }
}

impl BorderColor {
    /// Red, green, blue and alpha.
    pub const fn channels(self) -> [f32; 4] {
        match self {
            Self::White => [1.0; 4],
            Self::Black => [0.0, 0.0, 0.0, 1.0],
            _ => [0.0; 4],
        }
    }
}

abi_enum! {
    /// When a new value passes against a stored one.
    Compare {
        /// Always.
        Always = 0,
        /// Never.
        Never = 1,
        /// When it is less.
        Less = 2,
        /// When it is equal.
        Equal = 3,
        /// When it is less or equal.
        LessEqual = 4,
        /// When it is greater.
        Greater = 5,
        /// When it differs.
        NotEqual = 6,
        /// When it is greater or equal.
        GreaterEqual = 7,
    }
}

abi_struct! {
    /// A sampler.
    SamplerDesc<'a> {
        /// From 1 to 16; above 1, every filter is linear. The backend clamps it to what it has.
        anisotropy: u32,
        /// A name for debuggers.
        label: Str<'a>,
        /// The filter when magnifying.
        mag_filter: Filter,
        /// The filter when minifying.
        min_filter: Filter,
        /// The filter between mips.
        mip_filter: Filter,
        /// For U, V and W.
        wrap: [Wrap; 3],
        /// The lowest and highest level of detail.
        lod: [f32; 2],
        /// The comparison, if `compares`.
        compare: Compare,
        /// Whether this is a comparison sampler.
        compares: bool,
        /// Never read.
        padding: Padding<3>,
        /// Since ABI 1.1. For an axis that wraps as `Border`.
        border: BorderColor,
        /// Since ABI 1.1. What is added to the level of detail before it is held to `lod`, from -15 to 15.
        lod_bias: f32,
    }
}

abi_enum! {
    /// What a query measures. Each result is a `u64`, but for that of `Statistics`.
    QueryKind {
        /// Zero when no sample passed the depth and stencil tests, and any other number when one did.
        Occlusion = 0,
        /// The GPU's clock, in ticks.
        Timestamp = 1,
        /// Since ABI 1.1. The number of samples that passed the depth and stencil tests.
        ExactOcclusion = 2,
        /// Since ABI 1.1. Five `u64`s: vertex invocations, primitives before clipping, primitives after clipping,
        /// fragment invocations, and compute invocations. GPUs differ in how much work they share or leave out.
        Statistics = 3,
    }
}

impl QueryKind {
    /// The size of one query's result.
    pub const fn result_bytes(self) -> u64 {
        if matches!(self, Self::Statistics) { 40 } else { 8 }
    }

    /// What a device needs for such queries.
    pub const fn required_features(self) -> Features {
        match self {
            Self::Timestamp => Features::TIMESTAMPS,
            Self::ExactOcclusion => Features::EXACT_OCCLUSION,
            Self::Statistics => Features::PIPELINE_STATISTICS,
            _ => Features::empty(),
        }
    }
}

abi_struct! {
    /// A set of queries. Each is ready to be written when the set is made, and again once it has been resolved.
    QuerySetDesc<'a> {
        /// What they measure.
        kind: QueryKind,
        /// A name for debuggers.
        label: Str<'a>,
        /// From 1 to 4096.
        count: u32,
        /// Never read.
        padding: Padding<4>,
    }
}
