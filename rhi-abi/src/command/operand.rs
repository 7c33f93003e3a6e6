//! What commands refer to: objects, barriers, attachments and regions.

use crate::{Array, Aspect, Handle, ObjectKind, Slice, Str, Subresources};

/// The place of an object in its list's table. Zero is no object.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ObjectId(pub u32);

// SAFETY: a transparent `u32`.
unsafe impl bytemuck::Pod for ObjectId {}
// SAFETY: as for `Pod`.
unsafe impl bytemuck::Zeroable for ObjectId {}

impl ObjectId {
    /// No object.
    pub const NONE: Self = Self(0);

    /// This id, unless it is no object.
    pub fn present(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

/// An entry of a list's table. It never grows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ObjectRef {
    /// The backend's object.
    pub handle: Handle,
    /// What it is.
    pub kind: ObjectKind,
}

abi_struct! {
    /// A recorded list.
    ListDesc<'a> {
        /// A name for debuggers.
        label: Str<'a>,
        /// The commands.
        words: Slice<'a, u64>,
        /// What their [`ObjectId`]s index. The first entry is no object.
        objects: Slice<'a, ObjectRef>,
        /// What their [`Barriers`](super::Barriers) index.
        barriers: Array<'a, Barrier>,
        /// Since ABI 1.1. What their [`RunBundle`](super::RunBundle)s index.
        bundles: Slice<'a, BundleRef<'a>>,
    }
}

/// Commands that many lists share. It never grows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BundleRef<'a> {
    /// They set a pipeline before all that depends on one, and run no other bundle.
    pub words: Slice<'a, u64>,
}

abi_enum! {
    /// What a buffer, or a mip of a texture's layer, is ready for. Depth and stencil share one state.
    ///
    /// Between lists a buffer is in `Read`, and a texture is wholly in one state that follows from its usage.
    State {
        /// A new texture. Only ever the `before` of its first barrier.
        Undefined = 0,
        /// A buffer: every read that its usage allows, in any stage, and the source of copies.
        Read = 1,
        /// A texture: read by any stage. A depth-stencil texture can be a read-only attachment at the same time.
        Sampled = 2,
        /// A buffer in a read-write storage binding, or a texture in any storage binding.
        Storage = 3,
        /// A texture: the source of copies.
        CopySource = 4,
        /// The destination of copies, of `ClearBuffer` and of `ResolveQueries`.
        CopyDestination = 5,
        /// A colour attachment, which may also be resolved from as its pass ends.
        ColorTarget = 6,
        /// A depth-stencil attachment that may be written.
        DepthTarget = 7,
        /// What a colour attachment is resolved into.
        ResolveTarget = 8,
    }
}

impl State {
    /// Whether the GPU may write in this state.
    pub const fn writes(self) -> bool {
        !matches!(self, Self::Undefined | Self::Read | Self::Sampled | Self::CopySource)
    }
}

abi_element! {
    /// Orders all earlier use in one state before all later use in another, earlier lists included. Equal states order
    /// one write before the next use. One `Barriers` command names a subresource at most once.
    #[derive(PartialEq)]
    Barrier {
        /// `Buffer` or `Texture`.
        kind: ObjectKind,
        /// The buffer or texture.
        object: ObjectId,
        /// The state that it is in.
        before: State,
        /// The state that it is needed in.
        after: State,
        /// For a texture, which part.
        range: Subresources,
        /// Since ABI 1.1, and a hint. The only shader stages that used it in `before`, or none if any may have.
        stages: crate::Stages,
        /// Since ABI 1.1, and a hint. No incomplete work uses the bytes of this buffer that are used in `after`, so there
        /// is nothing to wait for.
        is_idle: bool,
        /// Since ABI 1.1. This texture is in [shared memory](crate::ALIASING), which another may have used since. It is at
        /// rest, and what it held is not needed.
        takes_memory: bool,
        /// Since ABI 1.1. This texture goes to rest, and is not used again before it takes its memory back.
        yields_memory: bool,
        /// Never read.
        padding_1_1: crate::Padding<1>,
    }
}

abi_enum! {
    /// What an attachment holds as its pass begins.
    LoadOp {
        /// What it held before.
        Load = 0,
        /// The clear value, over all of it.
        Clear = 1,
    }
}

abi_enum! {
    /// What an attachment holds after its pass.
    StoreOp {
        /// What was drawn.
        Store = 0,
        /// Anything: the host zeroes it before it is read again.
        Discard = 1,
    }
}

plain_struct! {
    /// A colour attachment. Its `@location` is its place in the tail.
    ColorAttachment {
        /// The view, or none to leave the location unused.
        view: ObjectId,
        /// The slice to draw into, if the view is 3D.
        slice: u32,
        /// The 2D view of the same format that the samples are averaged into, or none.
        resolve: ObjectId,
        /// What it starts with.
        load: LoadOp,
        /// Whether the result is kept.
        store: StoreOp,
        /// The bits of four `u32`, `i32` or `f32`, as the format's encoding says. Floats are linear, even for sRGB.
        clear: [u32; 4],
    }
}

plain_struct! {
    /// The depth-stencil attachment. The fields of an aspect that the format lacks are zero.
    DepthAttachment {
        /// The view, or none.
        view: ObjectId,
        /// If not zero, nothing is written, the operations are `Load` and `Store`, and the state is `Sampled`.
        read_only: u32,
        /// What the depth starts with.
        depth_load: LoadOp,
        /// Whether the depth is kept.
        depth_store: StoreOp,
        /// From 0 to 1.
        clear_depth: f32,
        /// What the stencil starts with.
        stencil_load: LoadOp,
        /// Whether the stencil is kept.
        stencil_store: StoreOp,
        /// Below 256.
        clear_stencil: u32,
    }
}

plain_struct! {
    /// A corner of a box in a texture.
    ///
    /// A copy's extent is in texels and lies within the mip's own size. For a compressed format it starts on a block,
    /// and ends on a block or at the edge of the mip. A depth-stencil copy covers the whole width and height.
    TextureRegion {
        /// The texture.
        texture: ObjectId,
        /// The mip.
        mip: u32,
        /// X, Y, and the slice of a 3D texture or else the layer.
        origin: [u32; 3],
        /// In a copy with a buffer, `All` only if the format has one aspect. Between textures, always `All`.
        aspect: Aspect,
    }
}

plain_struct! {
    /// Rows of texels in a buffer, top row first.
    ///
    /// The offset and the pitches are multiples of the block's bytes, and the offset also of 4 for depth and stencil.
    /// They need have no other alignment, though the host's own uploads and readbacks use offsets that are multiples of
    /// 512 and pitches that are multiples of 256. The buffer may end right after the last row, and the bytes between
    /// rows are never written.
    BufferRegion {
        /// Where the first row starts.
        offset: u64,
        /// The buffer.
        buffer: ObjectId,
        /// Bytes from one row of blocks to the next; at least one row's bytes.
        row_pitch: u32,
        /// Rows of blocks from one slice or layer to the next; at least one image's rows.
        rows_per_image: u32,
        /// Zero.
        reserved: u32,
    }
}

plain_struct! {
    /// An instance of a structure of triangles or boxes.
    PlacedStructure {
        /// Three rows of four, from the structure's space to the scene's. It can be inverted.
        transform: [f32; 12],
        /// What shaders are told, in 24 bits.
        custom_data: u32,
        /// The rays that see it, in 8 bits.
        mask: u32,
        /// The structure, which has been built.
        structure: ObjectId,
        /// The bits of its [`InstanceFlags`](crate::InstanceFlags).
        flags: u32,
    }
}

/// The bytes of an indirect record.
///
/// The host never passes on a game's own arguments. A compute pass checks them and writes records of eight words into
/// a buffer of the host's, with all zeroes for a call that is out of range or past the count:
///
/// | Words | Draw | Indexed draw | Dispatch |
/// | --- | --- | --- | --- |
/// | 0 to 2 | first vertex, first instance, 0 | base vertex, first instance, 0 | x, y, z |
/// | 3 on | vertices, instances, first vertex, first instance | indices, instances, first index, base vertex, first instance | x, y, z |
///
/// The first three words serve APIs whose built-ins leave out these values.
pub const INDIRECT_STRIDE: u32 = 32;

/// Where in an indirect record the usual arguments start.
pub const INDIRECT_ARGUMENTS: u32 = 12;
