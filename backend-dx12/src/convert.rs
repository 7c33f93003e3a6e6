//! The contract's values as Direct3D's.

use rhi_abi::{
    sdk::{Error, Result},
    *,
};
use windows::Win32::Graphics::{Direct3D::*, Direct3D12::*, Dxgi::Common::*};

/// Defines a function that maps each listed value, and refuses the others.
macro_rules! mapping {
    ($(#[$meta:meta])* $name:ident: $from:ident -> $to:ty { $($($value:ident)|+ => $native:expr,)* }) => {
        $(#[$meta])*
        pub(crate) fn $name(value: $from) -> Result<$to> {
            match value {
                $($($from::$value)|+ => Ok($native),)*
                _ => Err(Error::unknown(value)),
            }
        }
    };
}

mapping! {
    /// The format of a texture's views; for depth and stencil, of its attachments.
    format: Format -> DXGI_FORMAT {
        None => DXGI_FORMAT_UNKNOWN,
        R8Unorm => DXGI_FORMAT_R8_UNORM,
        R8Snorm => DXGI_FORMAT_R8_SNORM,
        R8Uint => DXGI_FORMAT_R8_UINT,
        R8Sint => DXGI_FORMAT_R8_SINT,
        Rg8Unorm => DXGI_FORMAT_R8G8_UNORM,
        Rg8Snorm => DXGI_FORMAT_R8G8_SNORM,
        Rg8Uint => DXGI_FORMAT_R8G8_UINT,
        Rg8Sint => DXGI_FORMAT_R8G8_SINT,
        Rgba8Unorm => DXGI_FORMAT_R8G8B8A8_UNORM,
        Rgba8UnormSrgb => DXGI_FORMAT_R8G8B8A8_UNORM_SRGB,
        Rgba8Snorm => DXGI_FORMAT_R8G8B8A8_SNORM,
        Rgba8Uint => DXGI_FORMAT_R8G8B8A8_UINT,
        Rgba8Sint => DXGI_FORMAT_R8G8B8A8_SINT,
        R16Unorm => DXGI_FORMAT_R16_UNORM,
        R16Snorm => DXGI_FORMAT_R16_SNORM,
        R16Uint => DXGI_FORMAT_R16_UINT,
        R16Sint => DXGI_FORMAT_R16_SINT,
        R16Float => DXGI_FORMAT_R16_FLOAT,
        Rg16Unorm => DXGI_FORMAT_R16G16_UNORM,
        Rg16Snorm => DXGI_FORMAT_R16G16_SNORM,
        Rg16Uint => DXGI_FORMAT_R16G16_UINT,
        Rg16Sint => DXGI_FORMAT_R16G16_SINT,
        Rg16Float => DXGI_FORMAT_R16G16_FLOAT,
        Rgba16Unorm => DXGI_FORMAT_R16G16B16A16_UNORM,
        Rgba16Snorm => DXGI_FORMAT_R16G16B16A16_SNORM,
        Rgba16Uint => DXGI_FORMAT_R16G16B16A16_UINT,
        Rgba16Sint => DXGI_FORMAT_R16G16B16A16_SINT,
        Rgba16Float => DXGI_FORMAT_R16G16B16A16_FLOAT,
        R32Uint => DXGI_FORMAT_R32_UINT,
        R32Sint => DXGI_FORMAT_R32_SINT,
        R32Float => DXGI_FORMAT_R32_FLOAT,
        Rg32Uint => DXGI_FORMAT_R32G32_UINT,
        Rg32Sint => DXGI_FORMAT_R32G32_SINT,
        Rg32Float => DXGI_FORMAT_R32G32_FLOAT,
        Rgba32Uint => DXGI_FORMAT_R32G32B32A32_UINT,
        Rgba32Sint => DXGI_FORMAT_R32G32B32A32_SINT,
        Rgba32Float => DXGI_FORMAT_R32G32B32A32_FLOAT,
        Bgra8Unorm => DXGI_FORMAT_B8G8R8A8_UNORM,
        Bgra8UnormSrgb => DXGI_FORMAT_B8G8R8A8_UNORM_SRGB,
        Rgb9e5Ufloat => DXGI_FORMAT_R9G9B9E5_SHAREDEXP,
        Rgb10a2Uint => DXGI_FORMAT_R10G10B10A2_UINT,
        Rgb10a2Unorm => DXGI_FORMAT_R10G10B10A2_UNORM,
        Rg11b10Ufloat => DXGI_FORMAT_R11G11B10_FLOAT,
        Depth16Unorm => DXGI_FORMAT_D16_UNORM,
        Depth24Plus | Depth32Float => DXGI_FORMAT_D32_FLOAT,
        Stencil8 | Depth24PlusStencil8 => DXGI_FORMAT_D24_UNORM_S8_UINT,
        Depth32FloatStencil8 => DXGI_FORMAT_D32_FLOAT_S8X24_UINT,
        Bc1RgbaUnorm => DXGI_FORMAT_BC1_UNORM,
        Bc1RgbaUnormSrgb => DXGI_FORMAT_BC1_UNORM_SRGB,
        Bc2RgbaUnorm => DXGI_FORMAT_BC2_UNORM,
        Bc2RgbaUnormSrgb => DXGI_FORMAT_BC2_UNORM_SRGB,
        Bc3RgbaUnorm => DXGI_FORMAT_BC3_UNORM,
        Bc3RgbaUnormSrgb => DXGI_FORMAT_BC3_UNORM_SRGB,
        Bc4RUnorm => DXGI_FORMAT_BC4_UNORM,
        Bc4RSnorm => DXGI_FORMAT_BC4_SNORM,
        Bc5RgUnorm => DXGI_FORMAT_BC5_UNORM,
        Bc5RgSnorm => DXGI_FORMAT_BC5_SNORM,
        Bc6hRgbUfloat => DXGI_FORMAT_BC6H_UF16,
        Bc6hRgbFloat => DXGI_FORMAT_BC6H_SF16,
        Bc7RgbaUnorm => DXGI_FORMAT_BC7_UNORM,
        Bc7RgbaUnormSrgb => DXGI_FORMAT_BC7_UNORM_SRGB,
    }
}

/// The format of the resource itself, which is typeless if its views will have more than one.
pub(crate) fn resource_format(desc: &TextureDesc) -> Result<DXGI_FORMAT> {
    let has_twin = desc.usage.contains(TextureUsage::REINTERPRET_SRGB);
    Ok(match format(desc.format.linear())? {
        DXGI_FORMAT_D16_UNORM => DXGI_FORMAT_R16_TYPELESS,
        DXGI_FORMAT_D32_FLOAT => DXGI_FORMAT_R32_TYPELESS,
        DXGI_FORMAT_D24_UNORM_S8_UINT => DXGI_FORMAT_R24G8_TYPELESS,
        DXGI_FORMAT_D32_FLOAT_S8X24_UINT => DXGI_FORMAT_R32G8X24_TYPELESS,
        DXGI_FORMAT_R8G8B8A8_UNORM if has_twin => DXGI_FORMAT_R8G8B8A8_TYPELESS,
        DXGI_FORMAT_B8G8R8A8_UNORM if has_twin => DXGI_FORMAT_B8G8R8A8_TYPELESS,
        DXGI_FORMAT_BC1_UNORM if has_twin => DXGI_FORMAT_BC1_TYPELESS,
        DXGI_FORMAT_BC2_UNORM if has_twin => DXGI_FORMAT_BC2_TYPELESS,
        DXGI_FORMAT_BC3_UNORM if has_twin => DXGI_FORMAT_BC3_TYPELESS,
        DXGI_FORMAT_BC7_UNORM if has_twin => DXGI_FORMAT_BC7_TYPELESS,
        _ => format(desc.format)?,
    })
}

/// The plane that holds an aspect: 1 for stencil, and else 0.
pub(crate) fn plane(format: Format, aspect: Aspect) -> u32 {
    u32::from(aspect == Aspect::Stencil || format == Format::Stencil8)
}

/// The format in which shaders read a plane of a texture whose attachments have `format`.
pub(crate) fn sampled_format(format: DXGI_FORMAT, plane: u32) -> DXGI_FORMAT {
    match (format, plane) {
        (DXGI_FORMAT_D16_UNORM, _) => DXGI_FORMAT_R16_UNORM,
        (DXGI_FORMAT_D32_FLOAT, _) => DXGI_FORMAT_R32_FLOAT,
        (DXGI_FORMAT_D24_UNORM_S8_UINT, 0) => DXGI_FORMAT_R24_UNORM_X8_TYPELESS,
        (DXGI_FORMAT_D24_UNORM_S8_UINT, _) => DXGI_FORMAT_X24_TYPELESS_G8_UINT,
        (DXGI_FORMAT_D32_FLOAT_S8X24_UINT, 0) => DXGI_FORMAT_R32_FLOAT_X8X24_TYPELESS,
        (DXGI_FORMAT_D32_FLOAT_S8X24_UINT, _) => DXGI_FORMAT_X32_TYPELESS_G8X24_UINT,
        _ => format,
    }
}

/// The format that a plane of a resource has in a buffer.
pub(crate) fn footprint_format(resource_format: DXGI_FORMAT, plane: u32) -> DXGI_FORMAT {
    match (resource_format, plane) {
        (_, 1) => DXGI_FORMAT_R8_TYPELESS,
        (DXGI_FORMAT_R24G8_TYPELESS | DXGI_FORMAT_R32G8X24_TYPELESS, _) => DXGI_FORMAT_R32_TYPELESS,
        _ => resource_format,
    }
}

mapping! {
    vertex_format: VertexFormat -> DXGI_FORMAT {
        Uint8 => DXGI_FORMAT_R8_UINT,
        Uint8x2 => DXGI_FORMAT_R8G8_UINT,
        Uint8x4 => DXGI_FORMAT_R8G8B8A8_UINT,
        Sint8 => DXGI_FORMAT_R8_SINT,
        Sint8x2 => DXGI_FORMAT_R8G8_SINT,
        Sint8x4 => DXGI_FORMAT_R8G8B8A8_SINT,
        Unorm8 => DXGI_FORMAT_R8_UNORM,
        Unorm8x2 => DXGI_FORMAT_R8G8_UNORM,
        Unorm8x4 => DXGI_FORMAT_R8G8B8A8_UNORM,
        Snorm8 => DXGI_FORMAT_R8_SNORM,
        Snorm8x2 => DXGI_FORMAT_R8G8_SNORM,
        Snorm8x4 => DXGI_FORMAT_R8G8B8A8_SNORM,
        Uint16 => DXGI_FORMAT_R16_UINT,
        Uint16x2 => DXGI_FORMAT_R16G16_UINT,
        Uint16x4 => DXGI_FORMAT_R16G16B16A16_UINT,
        Sint16 => DXGI_FORMAT_R16_SINT,
        Sint16x2 => DXGI_FORMAT_R16G16_SINT,
        Sint16x4 => DXGI_FORMAT_R16G16B16A16_SINT,
        Unorm16 => DXGI_FORMAT_R16_UNORM,
        Unorm16x2 => DXGI_FORMAT_R16G16_UNORM,
        Unorm16x4 => DXGI_FORMAT_R16G16B16A16_UNORM,
        Snorm16 => DXGI_FORMAT_R16_SNORM,
        Snorm16x2 => DXGI_FORMAT_R16G16_SNORM,
        Snorm16x4 => DXGI_FORMAT_R16G16B16A16_SNORM,
        Float16 => DXGI_FORMAT_R16_FLOAT,
        Float16x2 => DXGI_FORMAT_R16G16_FLOAT,
        Float16x4 => DXGI_FORMAT_R16G16B16A16_FLOAT,
        Float32 => DXGI_FORMAT_R32_FLOAT,
        Float32x2 => DXGI_FORMAT_R32G32_FLOAT,
        Float32x3 => DXGI_FORMAT_R32G32B32_FLOAT,
        Float32x4 => DXGI_FORMAT_R32G32B32A32_FLOAT,
        Uint32 => DXGI_FORMAT_R32_UINT,
        Uint32x2 => DXGI_FORMAT_R32G32_UINT,
        Uint32x3 => DXGI_FORMAT_R32G32B32_UINT,
        Uint32x4 => DXGI_FORMAT_R32G32B32A32_UINT,
        Sint32 => DXGI_FORMAT_R32_SINT,
        Sint32x2 => DXGI_FORMAT_R32G32_SINT,
        Sint32x3 => DXGI_FORMAT_R32G32B32_SINT,
        Sint32x4 => DXGI_FORMAT_R32G32B32A32_SINT,
        Unorm10_10_10_2 => DXGI_FORMAT_R10G10B10A2_UNORM,
        Unorm8x4Bgra => DXGI_FORMAT_B8G8R8A8_UNORM,
    }
}

mapping! {
    index_format: IndexFormat -> DXGI_FORMAT {
        Uint16 => DXGI_FORMAT_R16_UINT,
        Uint32 => DXGI_FORMAT_R32_UINT,
    }
}

mapping! {
    strip_cut: IndexFormat -> D3D12_INDEX_BUFFER_STRIP_CUT_VALUE {
        Uint16 => D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_0xFFFF,
        Uint32 => D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_0xFFFFFFFF,
    }
}

mapping! {
    dimension: TextureKind -> D3D12_RESOURCE_DIMENSION {
        D1 => D3D12_RESOURCE_DIMENSION_TEXTURE1D,
        D2 | D2Array | Cube | CubeArray => D3D12_RESOURCE_DIMENSION_TEXTURE2D,
        D3 => D3D12_RESOURCE_DIMENSION_TEXTURE3D,
    }
}

mapping! {
    topology: Topology -> (D3D12_PRIMITIVE_TOPOLOGY_TYPE, D3D_PRIMITIVE_TOPOLOGY) {
        Triangles => (D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST),
        TriangleStrip => (D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE, D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP),
        Lines => (D3D12_PRIMITIVE_TOPOLOGY_TYPE_LINE, D3D_PRIMITIVE_TOPOLOGY_LINELIST),
        LineStrip => (D3D12_PRIMITIVE_TOPOLOGY_TYPE_LINE, D3D_PRIMITIVE_TOPOLOGY_LINESTRIP),
        Points => (D3D12_PRIMITIVE_TOPOLOGY_TYPE_POINT, D3D_PRIMITIVE_TOPOLOGY_POINTLIST),
    }
}

mapping! {
    cull: Cull -> D3D12_CULL_MODE {
        None => D3D12_CULL_MODE_NONE,
        Front => D3D12_CULL_MODE_FRONT,
        Back => D3D12_CULL_MODE_BACK,
    }
}

mapping! {
    compare: Compare -> D3D12_COMPARISON_FUNC {
        Always => D3D12_COMPARISON_FUNC_ALWAYS,
        Never => D3D12_COMPARISON_FUNC_NEVER,
        Less => D3D12_COMPARISON_FUNC_LESS,
        Equal => D3D12_COMPARISON_FUNC_EQUAL,
        LessEqual => D3D12_COMPARISON_FUNC_LESS_EQUAL,
        Greater => D3D12_COMPARISON_FUNC_GREATER,
        NotEqual => D3D12_COMPARISON_FUNC_NOT_EQUAL,
        GreaterEqual => D3D12_COMPARISON_FUNC_GREATER_EQUAL,
    }
}

mapping! {
    stencil_op: StencilOp -> D3D12_STENCIL_OP {
        Keep => D3D12_STENCIL_OP_KEEP,
        Zero => D3D12_STENCIL_OP_ZERO,
        Replace => D3D12_STENCIL_OP_REPLACE,
        Invert => D3D12_STENCIL_OP_INVERT,
        IncrementClamp => D3D12_STENCIL_OP_INCR_SAT,
        DecrementClamp => D3D12_STENCIL_OP_DECR_SAT,
        IncrementWrap => D3D12_STENCIL_OP_INCR,
        DecrementWrap => D3D12_STENCIL_OP_DECR,
    }
}

mapping! {
    color_factor: BlendFactor -> D3D12_BLEND {
        Zero => D3D12_BLEND_ZERO,
        One => D3D12_BLEND_ONE,
        Src => D3D12_BLEND_SRC_COLOR,
        OneMinusSrc => D3D12_BLEND_INV_SRC_COLOR,
        SrcAlpha => D3D12_BLEND_SRC_ALPHA,
        OneMinusSrcAlpha => D3D12_BLEND_INV_SRC_ALPHA,
        Dst => D3D12_BLEND_DEST_COLOR,
        OneMinusDst => D3D12_BLEND_INV_DEST_COLOR,
        DstAlpha => D3D12_BLEND_DEST_ALPHA,
        OneMinusDstAlpha => D3D12_BLEND_INV_DEST_ALPHA,
        SrcAlphaSaturated => D3D12_BLEND_SRC_ALPHA_SAT,
        Constant => D3D12_BLEND_BLEND_FACTOR,
        OneMinusConstant => D3D12_BLEND_INV_BLEND_FACTOR,
        Src1 => D3D12_BLEND_SRC1_COLOR,
        OneMinusSrc1 => D3D12_BLEND_INV_SRC1_COLOR,
        Src1Alpha => D3D12_BLEND_SRC1_ALPHA,
        OneMinusSrc1Alpha => D3D12_BLEND_INV_SRC1_ALPHA,
    }
}

/// Direct3D refuses the `_COLOR` factors in the alpha equation.
pub(crate) fn alpha_factor(factor: BlendFactor) -> Result<D3D12_BLEND> {
    color_factor(match factor {
        BlendFactor::Src => BlendFactor::SrcAlpha,
        BlendFactor::OneMinusSrc => BlendFactor::OneMinusSrcAlpha,
        BlendFactor::Dst => BlendFactor::DstAlpha,
        BlendFactor::OneMinusDst => BlendFactor::OneMinusDstAlpha,
        BlendFactor::Src1 => BlendFactor::Src1Alpha,
        BlendFactor::OneMinusSrc1 => BlendFactor::OneMinusSrc1Alpha,
        other => other,
    })
}

mapping! {
    blend_op: BlendOp -> D3D12_BLEND_OP {
        Add => D3D12_BLEND_OP_ADD,
        Subtract => D3D12_BLEND_OP_SUBTRACT,
        ReverseSubtract => D3D12_BLEND_OP_REV_SUBTRACT,
        Min => D3D12_BLEND_OP_MIN,
        Max => D3D12_BLEND_OP_MAX,
    }
}

mapping! {
    filter: Filter -> D3D12_FILTER_TYPE {
        Nearest => D3D12_FILTER_TYPE_POINT,
        Linear => D3D12_FILTER_TYPE_LINEAR,
    }
}

mapping! {
    wrap: Wrap -> D3D12_TEXTURE_ADDRESS_MODE {
        Clamp => D3D12_TEXTURE_ADDRESS_MODE_CLAMP,
        Repeat => D3D12_TEXTURE_ADDRESS_MODE_WRAP,
        Mirror => D3D12_TEXTURE_ADDRESS_MODE_MIRROR,
        Border => D3D12_TEXTURE_ADDRESS_MODE_BORDER,
    }
}

mapping! {
    query: QueryKind -> (D3D12_QUERY_HEAP_TYPE, D3D12_QUERY_TYPE) {
        Occlusion => (D3D12_QUERY_HEAP_TYPE_OCCLUSION, D3D12_QUERY_TYPE_BINARY_OCCLUSION),
        Timestamp => (D3D12_QUERY_HEAP_TYPE_TIMESTAMP, D3D12_QUERY_TYPE_TIMESTAMP),
        ExactOcclusion => (D3D12_QUERY_HEAP_TYPE_OCCLUSION, D3D12_QUERY_TYPE_OCCLUSION),
        Statistics => (D3D12_QUERY_HEAP_TYPE_PIPELINE_STATISTICS, D3D12_QUERY_TYPE_PIPELINE_STATISTICS),
    }
}
