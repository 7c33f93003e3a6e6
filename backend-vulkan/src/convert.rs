//! The contract's enums and flags as Vulkan's.

use ash::vk;
use rhi_abi::{
    command::{LoadOp, StoreOp},
    sdk::{Error, Result},
    *,
};

macro_rules! conversions {
    ($($function:ident: $from:ident -> $to:ident { $($value:ident => $native:ident,)* })*) => {$(
        #[inline]
        pub(crate) fn $function(value: $from) -> Result<vk::$to> {
            match value {
                $($from::$value => Ok(vk::$to::$native),)*
                _ => Err(Error::unknown(value)),
            }
        }
    )*};
}

conversions! {
    image_type: TextureKind -> ImageType {
        D1 => TYPE_1D,
        D2 => TYPE_2D,
        D2Array => TYPE_2D,
        Cube => TYPE_2D,
        CubeArray => TYPE_2D,
        D3 => TYPE_3D,
    }
    view_type: TextureKind -> ImageViewType {
        D1 => TYPE_1D,
        D2 => TYPE_2D,
        D2Array => TYPE_2D_ARRAY,
        Cube => CUBE,
        CubeArray => CUBE_ARRAY,
        D3 => TYPE_3D,
    }
    filter: Filter -> Filter {
        Nearest => NEAREST,
        Linear => LINEAR,
    }
    mip_filter: Filter -> SamplerMipmapMode {
        Nearest => NEAREST,
        Linear => LINEAR,
    }
    wrap: Wrap -> SamplerAddressMode {
        Clamp => CLAMP_TO_EDGE,
        Repeat => REPEAT,
        Mirror => MIRRORED_REPEAT,
        Border => CLAMP_TO_BORDER,
    }
    border: BorderColor -> BorderColor {
        Transparent => FLOAT_TRANSPARENT_BLACK,
        Black => FLOAT_OPAQUE_BLACK,
        White => FLOAT_OPAQUE_WHITE,
    }
    compare: Compare -> CompareOp {
        Always => ALWAYS,
        Never => NEVER,
        Less => LESS,
        Equal => EQUAL,
        LessEqual => LESS_OR_EQUAL,
        Greater => GREATER,
        NotEqual => NOT_EQUAL,
        GreaterEqual => GREATER_OR_EQUAL,
    }
    query_type: QueryKind -> QueryType {
        Occlusion => OCCLUSION,
        Timestamp => TIMESTAMP,
        ExactOcclusion => OCCLUSION,
        Statistics => PIPELINE_STATISTICS,
    }
    topology: Topology -> PrimitiveTopology {
        Triangles => TRIANGLE_LIST,
        TriangleStrip => TRIANGLE_STRIP,
        Lines => LINE_LIST,
        LineStrip => LINE_STRIP,
        Points => POINT_LIST,
    }
    front_face: FrontFace -> FrontFace {
        CounterClockwise => COUNTER_CLOCKWISE,
        Clockwise => CLOCKWISE,
    }
    cull: Cull -> CullModeFlags {
        None => NONE,
        Front => FRONT,
        Back => BACK,
    }
    blend_factor: BlendFactor -> BlendFactor {
        Zero => ZERO,
        One => ONE,
        Src => SRC_COLOR,
        OneMinusSrc => ONE_MINUS_SRC_COLOR,
        SrcAlpha => SRC_ALPHA,
        OneMinusSrcAlpha => ONE_MINUS_SRC_ALPHA,
        Dst => DST_COLOR,
        OneMinusDst => ONE_MINUS_DST_COLOR,
        DstAlpha => DST_ALPHA,
        OneMinusDstAlpha => ONE_MINUS_DST_ALPHA,
        SrcAlphaSaturated => SRC_ALPHA_SATURATE,
        Constant => CONSTANT_COLOR,
        OneMinusConstant => ONE_MINUS_CONSTANT_COLOR,
        Src1 => SRC1_COLOR,
        OneMinusSrc1 => ONE_MINUS_SRC1_COLOR,
        Src1Alpha => SRC1_ALPHA,
        OneMinusSrc1Alpha => ONE_MINUS_SRC1_ALPHA,
    }
    blend_op: BlendOp -> BlendOp {
        Add => ADD,
        Subtract => SUBTRACT,
        ReverseSubtract => REVERSE_SUBTRACT,
        Min => MIN,
        Max => MAX,
    }
    stencil_op: StencilOp -> StencilOp {
        Keep => KEEP,
        Zero => ZERO,
        Replace => REPLACE,
        Invert => INVERT,
        IncrementClamp => INCREMENT_AND_CLAMP,
        DecrementClamp => DECREMENT_AND_CLAMP,
        IncrementWrap => INCREMENT_AND_WRAP,
        DecrementWrap => DECREMENT_AND_WRAP,
    }
    load_op: LoadOp -> AttachmentLoadOp {
        Load => LOAD,
        Clear => CLEAR,
    }
    store_op: StoreOp -> AttachmentStoreOp {
        Store => STORE,
        Discard => DONT_CARE,
    }
    index_type: IndexFormat -> IndexType {
        Uint16 => UINT16,
        Uint32 => UINT32,
    }
    vertex_format: VertexFormat -> Format {
        Uint8 => R8_UINT,
        Uint8x2 => R8G8_UINT,
        Uint8x4 => R8G8B8A8_UINT,
        Sint8 => R8_SINT,
        Sint8x2 => R8G8_SINT,
        Sint8x4 => R8G8B8A8_SINT,
        Unorm8 => R8_UNORM,
        Unorm8x2 => R8G8_UNORM,
        Unorm8x4 => R8G8B8A8_UNORM,
        Snorm8 => R8_SNORM,
        Snorm8x2 => R8G8_SNORM,
        Snorm8x4 => R8G8B8A8_SNORM,
        Uint16 => R16_UINT,
        Uint16x2 => R16G16_UINT,
        Uint16x4 => R16G16B16A16_UINT,
        Sint16 => R16_SINT,
        Sint16x2 => R16G16_SINT,
        Sint16x4 => R16G16B16A16_SINT,
        Unorm16 => R16_UNORM,
        Unorm16x2 => R16G16_UNORM,
        Unorm16x4 => R16G16B16A16_UNORM,
        Snorm16 => R16_SNORM,
        Snorm16x2 => R16G16_SNORM,
        Snorm16x4 => R16G16B16A16_SNORM,
        Float16 => R16_SFLOAT,
        Float16x2 => R16G16_SFLOAT,
        Float16x4 => R16G16B16A16_SFLOAT,
        Float32 => R32_SFLOAT,
        Float32x2 => R32G32_SFLOAT,
        Float32x3 => R32G32B32_SFLOAT,
        Float32x4 => R32G32B32A32_SFLOAT,
        Uint32 => R32_UINT,
        Uint32x2 => R32G32_UINT,
        Uint32x3 => R32G32B32_UINT,
        Uint32x4 => R32G32B32A32_UINT,
        Sint32 => R32_SINT,
        Sint32x2 => R32G32_SINT,
        Sint32x3 => R32G32B32_SINT,
        Sint32x4 => R32G32B32A32_SINT,
        Unorm10_10_10_2 => A2B10G10R10_UNORM_PACK32,
        Unorm8x4Bgra => B8G8R8A8_UNORM,
    }
}

/// The union of the flags that are paired with `true`.
pub(crate) fn flags<F: Default + std::ops::BitOr<Output = F>, const N: usize>(choices: [(bool, F); N]) -> F {
    choices.into_iter().fold(F::default(), |all, (chosen, flag)| if chosen { all | flag } else { all })
}

pub(crate) fn stages(stages: Stages) -> vk::ShaderStageFlags {
    flags([
        (stages.contains(Stages::VERTEX), vk::ShaderStageFlags::VERTEX),
        (stages.contains(Stages::FRAGMENT), vk::ShaderStageFlags::FRAGMENT),
        (stages.contains(Stages::COMPUTE), vk::ShaderStageFlags::COMPUTE),
        (stages.contains(Stages::TASK), vk::ShaderStageFlags::TASK_EXT),
        (stages.contains(Stages::MESH), vk::ShaderStageFlags::MESH_EXT),
    ])
}

pub(crate) fn color_writes(writes: ColorWrites) -> vk::ColorComponentFlags {
    flags([
        (writes.contains(ColorWrites::RED), vk::ColorComponentFlags::R),
        (writes.contains(ColorWrites::GREEN), vk::ColorComponentFlags::G),
        (writes.contains(ColorWrites::BLUE), vk::ColorComponentFlags::B),
        (writes.contains(ColorWrites::ALPHA), vk::ColorComponentFlags::A),
    ])
}

pub(crate) fn aspects(format: Format, aspect: Aspect) -> vk::ImageAspectFlags {
    flags([
        (!format.is_depth_stencil(), vk::ImageAspectFlags::COLOR),
        (format.has_depth() && aspect != Aspect::Stencil, vk::ImageAspectFlags::DEPTH),
        (format.has_stencil() && aspect != Aspect::Depth, vk::ImageAspectFlags::STENCIL),
    ])
}

pub(crate) fn subresources(range: Subresources, aspect_mask: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange {
        aspect_mask,
        base_mip_level: range.first_mip,
        level_count: range.mips,
        base_array_layer: range.first_layer,
        layer_count: range.layers,
    }
}
