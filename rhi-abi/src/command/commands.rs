//! Every command, declared once.

use super::{
    BufferRegion, ColorAttachment, DepthAttachment, ObjectId, Payload, PlacedStructure, TextureRegion, stream::Body,
};
use crate::IndexFormat;

macro_rules! commands {
    ($($(#[$meta:meta])* $name:ident = $opcode:literal { $($fields:tt)* } $([$tail:ty])?)*) => {
        $(
            plain_struct! { $(#[$meta])* $name { $($fields)* } }

            impl Payload for $name {
                const OPCODE: u16 = $opcode;
                type Tail = commands!(@tail $($tail)?);
            }
        )*

        /// A decoded command, with its tail if it has one.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Command<'a> {
            $($(#[$meta])* $name(&'a $name $(, &'a [$tail])?),)*
            /// An opcode that this release does not know, or a command that is cut short.
            Unknown(u16),
        }

        impl<'a> Command<'a> {
            #[inline(always)]
            pub(super) fn decode(opcode: u16, body: Body<'a>) -> Option<Self> {
                Some(match opcode {
                    $($opcode => Self::$name(body.payload()? $(, commands!(@read body $name $tail))?),)*
                    _ => return None,
                })
            }

            /// Appends the command to a stream. An unknown command appends nothing.
            pub fn encode(&self, stream: &mut super::Stream) {
                match *self {
                    $(commands!(@pattern $name payload tail $($tail)?) => {
                        stream.push_with(*payload, commands!(@value tail $($tail)?))
                    })*
                    Self::Unknown(_) => {}
                }
            }
        }

        /// The name of the command with this opcode.
        pub const fn opcode_name(opcode: u16) -> &'static str {
            match opcode {
                $($opcode => stringify!($name),)*
                _ => "Unknown",
            }
        }
    };
    (@read $body:ident $name:ident $tail:ty) => { $body.tail::<$name>()? };
    (@tail) => { [u8; 0] };
    (@tail $tail:ty) => { $tail };
    (@pattern $name:ident $payload:ident $binding:ident) => { Self::$name($payload) };
    (@pattern $name:ident $payload:ident $binding:ident $tail:ty) => { Self::$name($payload, $binding) };
    (@value $binding:ident) => { &[] };
    (@value $binding:ident $tail:ty) => { $binding };
}

commands! {
    /// Runs some of the list's barriers together. The count may be zero.
    Barriers = 1 {
        /// The index of the first.
        first: u32,
        /// How many.
        count: u32,
    }
    /// Begins a render pass on the colour attachments in the tail. The viewport and scissor cover the targets, with
    /// depth from 0 to 1, and the blend constant and stencil reference are zero.
    BeginRenderPass = 2 {
        /// The width and height of every attachment.
        size: [u32; 2],
        /// The sample count of every attachment.
        samples: u32,
        /// The set that the pass's occlusion queries are in, or none.
        occlusion_queries: ObjectId,
        /// The depth-stencil attachment.
        depth: DepthAttachment,
    } [ColorAttachment]
    /// Ends a render pass, and resolves its attachments.
    EndRenderPass = 3 {}
    /// Begins a compute pass.
    BeginComputePass = 4 {}
    /// Ends a compute pass.
    EndComputePass = 5 {}
    /// Sets the pipeline of a render pass.
    SetRenderPipeline = 6 {
        /// The pipeline.
        pipeline: ObjectId,
    }
    /// Sets the pipeline of a compute pass.
    SetComputePipeline = 7 {
        /// The pipeline.
        pipeline: ObjectId,
    }
    /// Sets a bind group. The tail has an offset for each dynamic binding, in ascending order of binding.
    SetBindGroup = 8 {
        /// The shader's `@group`.
        index: u32,
        /// The bind group.
        group: ObjectId,
    } [u32]
    /// Sets all of the layout's immediates to the tail.
    SetImmediates = 9 {} [u32]
    /// Sets a vertex buffer.
    SetVertexBuffer = 10 {
        /// The slot of the pipeline's stream.
        slot: u32,
        /// The buffer.
        buffer: ObjectId,
        /// Where the range starts: a multiple of 4, inside the buffer.
        offset: u64,
        /// The bytes in the range, not zero.
        size: u64,
    }
    /// Sets the index buffer.
    SetIndexBuffer = 11 {
        /// The width of an index.
        format: IndexFormat,
        /// The buffer.
        buffer: ObjectId,
        /// Where the range starts: a multiple of an index's bytes, inside the buffer. An indirect draw always comes
        /// with an offset of zero, since the host adds it to the record's first index.
        offset: u64,
        /// The bytes in the range, not zero.
        size: u64,
    }
    /// Sets the viewport, in pixels from the top left. It is not empty, and may reach past the targets.
    SetViewport = 12 {
        /// Left and top.
        origin: [f32; 2],
        /// Width and height.
        size: [f32; 2],
        /// The least and greatest depth.
        depth: [f32; 2],
    }
    /// Sets the scissor, in pixels from the top left. It lies within the targets, and may be empty.
    SetScissor = 13 {
        /// Left and top.
        origin: [u32; 2],
        /// Width and height.
        size: [u32; 2],
    }
    /// Sets the blend constant.
    SetBlendConstant = 14 {
        /// Red, green, blue and alpha.
        color: [f32; 4],
    }
    /// Sets the stencil reference.
    SetStencilReference = 15 {
        /// Below 256.
        reference: u32,
    }
    /// Draws vertices.
    Draw = 16 {
        /// The number of vertices.
        vertices: u32,
        /// The number of instances.
        instances: u32,
        /// The first vertex.
        first_vertex: u32,
        /// The first instance.
        first_instance: u32,
    }
    /// Draws indexed vertices.
    DrawIndexed = 17 {
        /// The number of indices.
        indices: u32,
        /// The number of instances.
        instances: u32,
        /// The first index, from the start of the bound range.
        first_index: u32,
        /// What is added to each index.
        base_vertex: i32,
        /// The first instance.
        first_instance: u32,
    }
    /// Draws from records that are [`INDIRECT_STRIDE`](super::INDIRECT_STRIDE) apart.
    DrawIndirect = 18 {
        /// Where the first record starts.
        offset: u64,
        /// Where a `u32` of at most `draws` tells how many records are in use, or `u64::MAX`. The rest draw nothing,
        /// so a backend may ignore it.
        count_offset: u64,
        /// The buffer of both, with the usage `INDIRECT | STORAGE | VERTEX`, in the state `Read`.
        buffer: ObjectId,
        /// The number of records.
        draws: u32,
        /// Not zero if the draws are indexed.
        indexed: u32,
        /// Zero.
        reserved: u32,
    }
    /// Runs workgroups.
    Dispatch = 19 {
        /// Their number in X, Y and Z.
        workgroups: [u32; 3],
    }
    /// Runs the workgroups that one indirect record names.
    DispatchIndirect = 20 {
        /// Where the record starts.
        offset: u64,
        /// The buffer, as for `DrawIndirect`.
        buffer: ObjectId,
        /// Zero.
        reserved: u32,
    }
    /// Zeroes a range of a buffer.
    ClearBuffer = 21 {
        /// Where the range starts; a multiple of 4.
        offset: u64,
        /// Its bytes; a multiple of 4.
        size: u64,
        /// The buffer.
        buffer: ObjectId,
        /// Zero.
        reserved: u32,
    }
    /// Copies between two different buffers. The offsets and the size are multiples of 4.
    CopyBuffer = 22 {
        /// The buffer that is read.
        source: ObjectId,
        /// The buffer that is written.
        destination: ObjectId,
        /// Where reading starts.
        source_offset: u64,
        /// Where writing starts.
        destination_offset: u64,
        /// The number of bytes.
        size: u64,
    }
    /// Copies rows from a buffer into a texture with one sample. The only depth format so written is `Depth16Unorm`.
    CopyBufferToTexture = 23 {
        /// What is read.
        source: BufferRegion,
        /// What is written.
        destination: TextureRegion,
        /// Width, height, and slices or layers.
        extent: [u32; 3],
        /// Zero.
        reserved: u32,
    }
    /// Copies rows from a texture with one sample into a buffer.
    CopyTextureToBuffer = 24 {
        /// What is written.
        destination: BufferRegion,
        /// What is read.
        source: TextureRegion,
        /// Width, height, and slices or layers.
        extent: [u32; 3],
        /// Zero.
        reserved: u32,
    }
    /// Copies between different subresources whose formats differ at most in sRGB, and whose sample counts are equal.
    /// Multisampled ones are copied whole. One may be 3D and the other of a 2D kind; 1D goes only with 1D.
    CopyTexture = 25 {
        /// What is read.
        source: TextureRegion,
        /// What is written.
        destination: TextureRegion,
        /// Width, height, and slices or layers. A partial block is at the edge of both mips.
        extent: [u32; 3],
    }
    /// Begins an occlusion query in the pass's set.
    BeginOcclusionQuery = 26 {
        /// The index of the query.
        query: u32,
    }
    /// Ends the occlusion query.
    EndOcclusionQuery = 27 {
        /// The index of the query.
        query: u32,
    }
    /// Writes the time at which all earlier commands are done. In a pass only with the feature `PASS_TIMESTAMPS`.
    WriteTimestamp = 28 {
        /// The query set.
        set: ObjectId,
        /// The index of the query.
        query: u32,
    }
    /// Writes results without gaps, and makes those queries ready to be written again. Each was written exactly once
    /// since then, in this list, and a list resolves all that it writes. Only outside passes.
    ResolveQueries = 29 {
        /// Where the first result goes; a multiple of 8.
        offset: u64,
        /// The buffer.
        buffer: ObjectId,
        /// The query set.
        set: ObjectId,
        /// The first query.
        first: u32,
        /// The number of queries.
        count: u32,
    }
    /// Opens a group for debuggers, named by the UTF-8 in the tail.
    PushDebugGroup = 30 {} [u8]
    /// Closes the innermost group.
    PopDebugGroup = 31 {}
    /// Marks a place for debuggers with the UTF-8 in the tail.
    DebugMarker = 32 {} [u8]
    /// Since ABI 1.1. Runs the commands of one of the list's bundles, in a render pass, as if they stood here. The host
    /// puts them here itself for a backend that lacks this command.
    RunBundle = 33 {
        /// Its place among the list's bundles.
        bundle: u32,
        /// What is added to each of its `ObjectId`s.
        objects_before: u32,
    }
    /// Since ABI 1.1. Begins a query of the kind `Statistics`, in a pass that has none open.
    BeginStatisticsQuery = 34 {
        /// The query set.
        set: ObjectId,
        /// The index of the query.
        query: u32,
    }
    /// Since ABI 1.1. Ends that query, in the same pass.
    EndStatisticsQuery = 35 {
        /// The query set.
        set: ObjectId,
        /// The index of the query.
        query: u32,
    }
    /// Since ABI 1.1. Builds a [structure](crate::RAY_QUERY), outside passes.
    BuildStructure = 36 {
        /// The structure.
        structure: ObjectId,
        /// The buffer that starts with its elements, in the state `Read`.
        input: ObjectId,
        /// A buffer with the usage `STORAGE` to work in, which is in no barrier and holds nothing.
        scratch: ObjectId,
        /// For a structure of instances, how many there are.
        instances: u32,
        /// Not zero if it may keep the shape of the last build.
        is_refit: u32,
    }
    /// Since ABI 1.1. Builds a structure from the instances in the tail. A backend declares this only if it cannot read
    /// instances from a buffer, since the host must wait for those that the GPU wrote.
    BuildFromInstances = 37 {
        /// The structure.
        structure: ObjectId,
    } [PlacedStructure]
    /// Since ABI 1.1. Fills what `create_compacted` made, outside passes.
    CompactStructure = 38 {
        /// What that was made for.
        source: ObjectId,
        /// What it made.
        destination: ObjectId,
    }
    /// Since ABI 1.1. Runs the first stage of a pipeline that has a mesh stage, outside any query.
    DrawMesh = 39 {
        /// The workgroups in X, Y and Z.
        workgroups: [u32; 3],
    }
    /// Since ABI 1.1. As `DrawMesh`, from records like those of dispatches.
    DrawMeshIndirect = 40 {
        /// Where they are. Its `indexed` means nothing.
        records: DrawIndirect,
    }
    /// Since ABI 1.1. Sets the group of [arrays](crate::BINDLESS), for a backend that must know which of their elements the
    /// pass writes. The tail has the binding and index of each. Other backends are sent `SetBindGroup`.
    SetArrays = 41 {
        /// The shader's `@group`.
        index: u32,
        /// The bind group.
        group: ObjectId,
    } [[u32; 2]]
}
