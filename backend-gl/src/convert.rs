//! The ABI's values as OpenGL's.

use glow::*;
use rhi_abi::{
    Access, BlendFactor, BlendOp, Compare, Encoding, Filter, Format, IndexFormat, StencilOp, TextureKind, Topology,
    VertexFormat, Wrap,
    sdk::{Error, Result},
};

macro_rules! tables {
    ($($function:ident($type:ident) { $($value:ident => $constant:expr),* $(,)? })*) => {$(
        pub(crate) fn $function(value: $type) -> Result<u32> {
            match value {
                $($type::$value => Ok($constant),)*
                _ => Err(Error::unknown(value)),
            }
        }
    )*};
}

tables! {
    access(Access) { Read => READ_ONLY, Write => WRITE_ONLY, ReadWrite => READ_WRITE, Atomic => READ_WRITE }
    blend_factor(BlendFactor) {
        Zero => ZERO, One => ONE, Src => SRC_COLOR, OneMinusSrc => ONE_MINUS_SRC_COLOR,
        SrcAlpha => SRC_ALPHA, OneMinusSrcAlpha => ONE_MINUS_SRC_ALPHA,
        Dst => DST_COLOR, OneMinusDst => ONE_MINUS_DST_COLOR,
        DstAlpha => DST_ALPHA, OneMinusDstAlpha => ONE_MINUS_DST_ALPHA, SrcAlphaSaturated => SRC_ALPHA_SATURATE,
        Constant => CONSTANT_COLOR, OneMinusConstant => ONE_MINUS_CONSTANT_COLOR,
        Src1 => SRC1_COLOR, OneMinusSrc1 => ONE_MINUS_SRC1_COLOR,
        Src1Alpha => SRC1_ALPHA, OneMinusSrc1Alpha => ONE_MINUS_SRC1_ALPHA,
    }
    blend_op(BlendOp) {
        Add => FUNC_ADD, Subtract => FUNC_SUBTRACT, ReverseSubtract => FUNC_REVERSE_SUBTRACT, Min => MIN, Max => MAX,
    }
    compare(Compare) {
        Always => ALWAYS, Never => NEVER, Less => LESS, Equal => EQUAL,
        LessEqual => LEQUAL, Greater => GREATER, NotEqual => NOTEQUAL, GreaterEqual => GEQUAL,
    }
    filter(Filter) { Nearest => NEAREST, Linear => LINEAR }
    index_type(IndexFormat) { Uint16 => UNSIGNED_SHORT, Uint32 => UNSIGNED_INT }
    stencil_op(StencilOp) {
        Keep => KEEP, Zero => ZERO, Replace => REPLACE, Invert => INVERT,
        IncrementClamp => INCR, DecrementClamp => DECR, IncrementWrap => INCR_WRAP, DecrementWrap => DECR_WRAP,
    }
    target(TextureKind) {
        D1 => TEXTURE_1D, D2 => TEXTURE_2D, D2Array => TEXTURE_2D_ARRAY, D3 => TEXTURE_3D,
        Cube => TEXTURE_CUBE_MAP, CubeArray => TEXTURE_CUBE_MAP_ARRAY,
    }
    topology(Topology) {
        Triangles => TRIANGLES, TriangleStrip => TRIANGLE_STRIP, Lines => LINES, LineStrip => LINE_STRIP, Points => POINTS,
    }
    wrap(Wrap) { Clamp => CLAMP_TO_EDGE, Repeat => REPEAT, Mirror => MIRRORED_REPEAT, Border => CLAMP_TO_BORDER }
}

pub(crate) fn min_filter(within: Filter, between: Filter) -> Result<u32> {
    Ok(match (filter(within)?, filter(between)?) {
        (NEAREST, NEAREST) => NEAREST_MIPMAP_NEAREST,
        (NEAREST, _) => NEAREST_MIPMAP_LINEAR,
        (_, NEAREST) => LINEAR_MIPMAP_NEAREST,
        _ => LINEAR_MIPMAP_LINEAR,
    })
}

fn component_type(encoding: Encoding, bytes: u32) -> Option<u32> {
    use Encoding::*;
    Some(match (encoding, bytes) {
        (Unorm | Srgb | Uint, 1) => UNSIGNED_BYTE,
        (Unorm | Uint, 2) => UNSIGNED_SHORT,
        (Uint, 4) => UNSIGNED_INT,
        (Snorm | Sint, 1) => BYTE,
        (Snorm | Sint, 2) => SHORT,
        (Sint, 4) => INT,
        (Float, 2) => HALF_FLOAT,
        (Float, 4) => FLOAT,
        _ => return None,
    })
}

/// The size and type that `glVertexAttribFormat` takes.
pub(crate) fn vertex_format(format: VertexFormat) -> Result<(i32, u32)> {
    match format {
        VertexFormat::Unorm10_10_10_2 => Some((4, UNSIGNED_INT_2_10_10_10_REV)),
        VertexFormat::Unorm8x4Bgra => Some((BGRA as i32, UNSIGNED_BYTE)),
        _ => component_type(format.encoding(), format.bytes() / format.components().max(1))
            .map(|component| (format.components() as i32, component)),
    }
    .ok_or_else(|| Error::unknown(format))
}

/// How a format is stored, and how its bytes are described in a transfer unless it is compressed.
#[derive(Clone, Copy)]
pub(crate) struct Texel {
    pub internal: u32,
    pub channels: u32,
    pub component: u32,
}

pub(crate) fn texel(format: Format) -> Result<Texel> {
    let internal = match format.raw().checked_sub(Format::Astc4x4Unorm.raw()) {
        // Both sides list ASTC's fourteen block sizes in the same order.
        Some(index @ ..28) if format.is_srgb() => COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR + index / 2,
        Some(index @ ..28) => COMPRESSED_RGBA_ASTC_4x4_KHR + index / 2,
        _ => internal_format(format)?,
    };
    let channels = match format.is_integer() {
        _ if format.linear() == Format::Bgra8Unorm => BGRA,
        _ if format.has_depth() => DEPTH_COMPONENT,
        true => [RED_INTEGER, RG_INTEGER, RGB_INTEGER, RGBA_INTEGER][format.channels() as usize - 1],
        false => [RED, RG, RGB, RGBA][format.channels() as usize - 1],
    };
    let component = match format {
        Format::Rgb9e5Ufloat => UNSIGNED_INT_5_9_9_9_REV,
        Format::Rgb10a2Uint | Format::Rgb10a2Unorm => UNSIGNED_INT_2_10_10_10_REV,
        Format::Rg11b10Ufloat => UNSIGNED_INT_10F_11F_11F_REV,
        _ => component_type(format.encoding(), format.block_bytes() / format.channels()).unwrap_or(NONE),
    };
    Ok(Texel { internal, channels, component })
}

tables! {
    internal_format(Format) {
        R8Unorm => R8, R8Snorm => R8_SNORM, R8Uint => R8UI, R8Sint => R8I,
        Rg8Unorm => RG8, Rg8Snorm => RG8_SNORM, Rg8Uint => RG8UI, Rg8Sint => RG8I,
        Rgba8Unorm => RGBA8, Rgba8Snorm => RGBA8_SNORM, Rgba8Uint => RGBA8UI, Rgba8Sint => RGBA8I,
        Rgba8UnormSrgb => SRGB8_ALPHA8, Bgra8Unorm => RGBA8, Bgra8UnormSrgb => SRGB8_ALPHA8,
        R16Unorm => R16, R16Snorm => R16_SNORM, R16Uint => R16UI, R16Sint => R16I, R16Float => R16F,
        Rg16Unorm => RG16, Rg16Snorm => RG16_SNORM, Rg16Uint => RG16UI, Rg16Sint => RG16I, Rg16Float => RG16F,
        Rgba16Unorm => RGBA16, Rgba16Snorm => RGBA16_SNORM, Rgba16Uint => RGBA16UI, Rgba16Sint => RGBA16I,
        Rgba16Float => RGBA16F,
        R32Uint => R32UI, R32Sint => R32I, R32Float => R32F,
        Rg32Uint => RG32UI, Rg32Sint => RG32I, Rg32Float => RG32F,
        Rgba32Uint => RGBA32UI, Rgba32Sint => RGBA32I, Rgba32Float => RGBA32F,
        Rgb9e5Ufloat => RGB9_E5, Rgb10a2Uint => RGB10_A2UI, Rgb10a2Unorm => RGB10_A2, Rg11b10Ufloat => R11F_G11F_B10F,
        // OpenGL 4.3 has no textures of stencil alone.
        Stencil8 => DEPTH24_STENCIL8,
        Depth16Unorm => DEPTH_COMPONENT16, Depth24Plus => DEPTH_COMPONENT24, Depth32Float => DEPTH_COMPONENT32F,
        Depth24PlusStencil8 => DEPTH24_STENCIL8, Depth32FloatStencil8 => DEPTH32F_STENCIL8,
        Bc1RgbaUnorm => COMPRESSED_RGBA_S3TC_DXT1_EXT, Bc1RgbaUnormSrgb => COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT,
        Bc2RgbaUnorm => COMPRESSED_RGBA_S3TC_DXT3_EXT, Bc2RgbaUnormSrgb => COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT,
        Bc3RgbaUnorm => COMPRESSED_RGBA_S3TC_DXT5_EXT, Bc3RgbaUnormSrgb => COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT,
        Bc4RUnorm => COMPRESSED_RED_RGTC1, Bc4RSnorm => COMPRESSED_SIGNED_RED_RGTC1,
        Bc5RgUnorm => COMPRESSED_RG_RGTC2, Bc5RgSnorm => COMPRESSED_SIGNED_RG_RGTC2,
        Bc6hRgbUfloat => COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, Bc6hRgbFloat => COMPRESSED_RGB_BPTC_SIGNED_FLOAT,
        Bc7RgbaUnorm => COMPRESSED_RGBA_BPTC_UNORM, Bc7RgbaUnormSrgb => COMPRESSED_SRGB_ALPHA_BPTC_UNORM,
        Etc2Rgb8Unorm => COMPRESSED_RGB8_ETC2, Etc2Rgb8UnormSrgb => COMPRESSED_SRGB8_ETC2,
        Etc2Rgb8A1Unorm => COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2,
        Etc2Rgb8A1UnormSrgb => COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2,
        Etc2Rgba8Unorm => COMPRESSED_RGBA8_ETC2_EAC, Etc2Rgba8UnormSrgb => COMPRESSED_SRGB8_ALPHA8_ETC2_EAC,
        EacR11Unorm => COMPRESSED_R11_EAC, EacR11Snorm => COMPRESSED_SIGNED_R11_EAC,
        EacRg11Unorm => COMPRESSED_RG11_EAC, EacRg11Snorm => COMPRESSED_SIGNED_RG11_EAC,
    }
}
