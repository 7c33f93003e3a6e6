//! Render and compute pipelines.

use crate::{
    Array, Compare, Format, IndexFormat, InterfaceId, Padding, Slice, Stages, Str, VertexAttribute, VertexStream,
};

/// WGSL text, validated and without overrides. It may hold other entry points too. The plugin's translation must
/// keep WGSL's defined results, and must keep out-of-range accesses inside the resource.
pub const WGSL: InterfaceId = InterfaceId::new("rhi.shader.wgsl/1");

/// SPIR-V 1.3 for Vulkan, aligned to 4, with one entry point. Descriptor sets and bindings are the `@group` and
/// `@binding` numbers, immediates are push constants, indexing is bounds-checked, and Y is not flipped. With a
/// mesh or task stage, ray queries or arrays of resources, it is SPIR-V 1.5.
pub const SPIRV: InterfaceId = InterfaceId::new("rhi.shader.spirv/1");

/// The workgroups of a task or mesh stage in each dimension, for one draw or one workgroup of tasks.
pub const MAX_MESH_GRID_SIDE: u32 = 65535;
/// Those workgroups in all.
pub const MAX_MESH_GRID: u32 = 4194304;
/// The invocations in one of them.
pub const MAX_MESH_INVOCATIONS: u32 = 128;
/// The vertices that a workgroup of a mesh stage gives, and the primitives.
pub const MAX_MESH_OUTPUTS: u32 = 256;
/// The bytes that a workgroup of tasks passes to its mesh stage.
pub const MAX_MESH_PAYLOAD: u32 = 16384;
/// The bytes of a workgroup's variables and payload together, and of its outputs, where each output takes 16.
pub const MAX_MESH_MEMORY: u32 = 28672;

/// One stage of a pipeline. A stage that is left out has no code. Descriptors hold it by value, so it never grows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ShaderStage<'a> {
    /// The language that the device's table declares, or a native one that the plugin registered.
    pub language: InterfaceId,
    /// The module.
    pub code: Slice<'a, u8>,
    /// The name of the function to run.
    pub entry_point: Str<'a>,
}

impl ShaderStage<'_> {
    /// Whether the stage is there.
    pub fn is_present(&self) -> bool {
        !self.code.get().is_empty()
    }
}

abi_enum! {
    /// How vertices make primitives. A flat value comes from a primitive's first vertex.
    Topology {
        /// Every three make a triangle.
        Triangles = 0,
        /// Each makes a triangle with the two before it.
        TriangleStrip = 1,
        /// Every two make a line.
        Lines = 2,
        /// Each makes a line with the one before it.
        LineStrip = 3,
        /// Each is a point of one pixel.
        Points = 4,
    }
}

impl Topology {
    /// Whether the largest index restarts the primitive.
    pub const fn is_strip(self) -> bool {
        matches!(self, Self::TriangleStrip | Self::LineStrip)
    }
}

abi_enum! {
    /// Which winding faces the viewer, as the picture is seen.
    FrontFace {
        /// Counter-clockwise.
        CounterClockwise = 0,
        /// Clockwise.
        Clockwise = 1,
    }
}

abi_enum! {
    /// Which triangles are dropped.
    Cull {
        /// None.
        None = 0,
        /// Those that face the viewer.
        Front = 1,
        /// Those that face away.
        Back = 2,
    }
}

abi_enum! {
    /// What a side of the blend equation is multiplied by. `Src` is the shader's output and `Dst` the stored value.
    BlendFactor {
        /// 0.
        Zero = 0,
        /// 1.
        One = 1,
        /// The source.
        Src = 2,
        /// 1 minus the source.
        OneMinusSrc = 3,
        /// The source's alpha.
        SrcAlpha = 4,
        /// 1 minus the source's alpha.
        OneMinusSrcAlpha = 5,
        /// The destination.
        Dst = 6,
        /// 1 minus the destination.
        OneMinusDst = 7,
        /// The destination's alpha.
        DstAlpha = 8,
        /// 1 minus the destination's alpha.
        OneMinusDstAlpha = 9,
        /// The lesser of the source's alpha and 1 minus the destination's; 1 for alpha itself.
        SrcAlphaSaturated = 10,
        /// The pass's blend constant.
        Constant = 11,
        /// 1 minus the pass's blend constant.
        OneMinusConstant = 12,
        /// Since ABI 1.1. The shader's second output.
        Src1 = 13,
        /// Since ABI 1.1. 1 minus the second output.
        OneMinusSrc1 = 14,
        /// Since ABI 1.1. The second output's alpha.
        Src1Alpha = 15,
        /// Since ABI 1.1. 1 minus the second output's alpha.
        OneMinusSrc1Alpha = 16,
    }
}

impl BlendFactor {
    /// Whether it needs [`Features::DUAL_SOURCE_BLENDING`](crate::Features::DUAL_SOURCE_BLENDING).
    pub const fn reads_second_source(self) -> bool {
        matches!(self, Self::Src1 | Self::OneMinusSrc1 | Self::Src1Alpha | Self::OneMinusSrc1Alpha)
    }
}

abi_enum! {
    /// How the two sides of the blend equation are combined.
    BlendOp {
        /// Source plus destination.
        Add = 0,
        /// Source minus destination.
        Subtract = 1,
        /// Destination minus source.
        ReverseSubtract = 2,
        /// The lesser. Both factors must be `One`.
        Min = 3,
        /// The greater. Both factors must be `One`.
        Max = 4,
    }
}

plain_struct! {
    /// The blend equation for the colour channels or for alpha.
    #[derive(Eq, Hash)]
    BlendEquation {
        /// Multiplies the shader's output.
        src: BlendFactor,
        /// Multiplies the stored value.
        dst: BlendFactor,
        /// Combines the two.
        op: BlendOp,
    }
}

abi_flags! {
    /// The channels that a pipeline writes.
    ColorWrites: u32 {
        /// Red.
        const RED = 1 << 0;
        /// Green.
        const GREEN = 1 << 1;
        /// Blue.
        const BLUE = 1 << 2;
        /// Alpha.
        const ALPHA = 1 << 3;
    }
}

abi_element! {
    /// One colour output of a pipeline. Its `@location` is its place in the array.
    ColorTarget {
        /// `None` leaves the location unused.
        format: Format,
        /// The channels that are written. Empty if the shader has no such output.
        writes: ColorWrites,
        /// For red, green and blue, if `blends`.
        color: BlendEquation,
        /// For alpha, if `blends`.
        alpha: BlendEquation,
        /// Whether to blend.
        blends: bool,
        /// Never read.
        padding: Padding<3>,
    }
}

impl ColorTarget {
    /// Whether it blends with the shader's second output. It is then the pipeline's only one.
    pub fn reads_second_source(&self) -> bool {
        [self.color.src, self.color.dst, self.alpha.src, self.alpha.dst]
            .into_iter()
            .any(BlendFactor::reads_second_source)
    }
}

abi_enum! {
    /// What happens to a stored stencil value.
    StencilOp {
        /// It stays.
        Keep = 0,
        /// It becomes 0.
        Zero = 1,
        /// It becomes the pass's stencil reference.
        Replace = 2,
        /// Its bits are inverted.
        Invert = 3,
        /// It goes up by 1, stopping at 255.
        IncrementClamp = 4,
        /// It goes down by 1, stopping at 0.
        DecrementClamp = 5,
        /// It goes up by 1, wrapping.
        IncrementWrap = 6,
        /// It goes down by 1, wrapping.
        DecrementWrap = 7,
    }
}

plain_struct! {
    /// The stencil test for one side of a triangle. The default passes always and changes nothing.
    #[derive(Eq, Hash)]
    StencilFace {
        /// Compares the reference with the stored value.
        compare: Compare,
        /// When the stencil test fails.
        fail: StencilOp,
        /// When the stencil test passes and the depth test fails.
        depth_fail: StencilOp,
        /// When both pass.
        pass: StencilOp,
    }
}

plain_struct! {
    /// An offset added to the depth of triangles.
    DepthBias {
        /// In units of the format's smallest step.
        constant: i32,
        /// Times the triangle's greatest depth slope.
        slope: f32,
        /// The greatest offset, or zero for no bound.
        clamp: f32,
    }
}

abi_struct! {
    /// A render pipeline. State for an aspect that `depth_format` lacks is zero.
    RenderPipelineDesc<'a> {
        /// How vertices make primitives.
        topology: Topology,
        /// A name for debuggers.
        label: Str<'a>,
        /// The vertex stage.
        vertex: ShaderStage<'a>,
        /// The fragment stage, if any. Its inputs are some of the vertex outputs, matched by location.
        fragment: ShaderStage<'a>,
        /// The vertex buffers.
        streams: Array<'a, VertexStream>,
        /// The vertex inputs.
        attributes: Array<'a, VertexAttribute>,
        /// The colour outputs. The shader may have more, which are dropped.
        colors: Array<'a, ColorTarget>,
        /// The format of every indexed draw, if the topology is a strip.
        strip_index_format: IndexFormat,
        /// Which winding faces the viewer.
        front_face: FrontFace,
        /// Which triangles are dropped.
        cull: Cull,
        /// `None` when there is no depth-stencil target.
        depth_format: Format,
        /// The depth test.
        depth_compare: Compare,
        /// The depth offset.
        depth_bias: DepthBias,
        /// The stencil test of front faces, points and lines.
        stencil_front: StencilFace,
        /// The stencil test of back faces.
        stencil_back: StencilFace,
        /// The stencil bits that are compared.
        stencil_read_mask: u32,
        /// The stencil bits that are written.
        stencil_write_mask: u32,
        /// The targets' sample count.
        samples: u32,
        /// The samples that are written.
        sample_mask: u32,
        /// Whether depth is written.
        depth_write: bool,
        /// Whether depth is clamped instead of clipped.
        depth_clamp: bool,
        /// Whether the first output's alpha masks samples.
        alpha_to_coverage: bool,
        /// Whether only the edges of triangles are drawn.
        wireframe: bool,
        /// Never read.
        padding: Padding<4>,
        /// Since ABI 1.1. The stages that the program promises stay in range and end their loops. A plugin may leave out
        /// its checks of those.
        trusted: Stages,
        /// Since ABI 1.1. How many clip distances the vertex stage gives.
        clip_distances: u32,
        /// Since ABI 1.1. The task stage, if any.
        task: ShaderStage<'a>,
        /// Since ABI 1.1. The mesh stage. With one there is no vertex stage and no vertex input, and the topology is that
        /// of its primitives.
        mesh: ShaderStage<'a>,
    }
}

impl RenderPipelineDesc<'_> {
    /// Whether the stencil test can have any effect.
    pub fn uses_stencil(&self) -> bool {
        [self.stencil_front, self.stencil_back] != [StencilFace::default(); 2]
    }
}

abi_struct! {
    /// A compute pipeline.
    ComputePipelineDesc<'a> {
        /// A name for debuggers.
        label: Str<'a>,
        /// The compute stage.
        compute: ShaderStage<'a>,
        /// Since ABI 1.1. The stages that the program promises stay in range and end their loops. A plugin may leave out
        /// its checks of those.
        trusted: Stages,
        /// Never read.
        padding_1_1: Padding<4>,
    }
}
