//! The contract's values as wgpu's.

use bitflags::Flags;
use rhi_abi::{
    sdk::{Error, Result},
    *,
};

/// A function over one enum. A value with no `=>` has the same name in wgpu.
macro_rules! conversion {
    ($function:ident: $from:ident -> $to:ident { $($value:ident $(=> $renamed:ident)?),* $(,)? }) => {
        pub(crate) fn $function(value: $from) -> Result<wgpu::$to> {
            match value {
                $($from::$value => Ok(conversion!(@value $to $value $($renamed)?)),)*
                _ => Err(Error::unknown(value)),
            }
        }
    };
    (@value $to:ident $value:ident) => { wgpu::$to::$value };
    (@value $to:ident $value:ident $renamed:ident) => { wgpu::$to::$renamed };
}

conversion!(named_format: Format -> TextureFormat {
    R8Unorm, R8Snorm, R8Uint, R8Sint, Rg8Unorm, Rg8Snorm, Rg8Uint, Rg8Sint,
    Rgba8Unorm, Rgba8UnormSrgb, Rgba8Snorm, Rgba8Uint, Rgba8Sint, Bgra8Unorm, Bgra8UnormSrgb,
    R16Unorm, R16Snorm, R16Uint, R16Sint, R16Float, Rg16Unorm, Rg16Snorm, Rg16Uint, Rg16Sint, Rg16Float,
    Rgba16Unorm, Rgba16Snorm, Rgba16Uint, Rgba16Sint, Rgba16Float,
    R32Uint, R32Sint, R32Float, Rg32Uint, Rg32Sint, Rg32Float, Rgba32Uint, Rgba32Sint, Rgba32Float,
    Rgb9e5Ufloat, Rgb10a2Uint, Rgb10a2Unorm, Rg11b10Ufloat,
    Stencil8, Depth16Unorm, Depth24Plus, Depth24PlusStencil8, Depth32Float, Depth32FloatStencil8,
    Bc1RgbaUnorm, Bc1RgbaUnormSrgb, Bc2RgbaUnorm, Bc2RgbaUnormSrgb, Bc3RgbaUnorm, Bc3RgbaUnormSrgb,
    Bc4RUnorm, Bc4RSnorm, Bc5RgUnorm, Bc5RgSnorm, Bc6hRgbUfloat, Bc6hRgbFloat, Bc7RgbaUnorm, Bc7RgbaUnormSrgb,
    Etc2Rgb8Unorm, Etc2Rgb8UnormSrgb, Etc2Rgb8A1Unorm, Etc2Rgb8A1UnormSrgb, Etc2Rgba8Unorm, Etc2Rgba8UnormSrgb,
    EacR11Unorm, EacR11Snorm, EacRg11Unorm, EacRg11Snorm,
});

pub(crate) fn format(format: Format) -> Result<wgpu::TextureFormat> {
    use wgpu::{AstcBlock::*, AstcChannel};
    if format.required_features() != Features::ASTC {
        return named_format(format);
    }
    let block = match format.block_size() {
        [4, 4] => B4x4,
        [5, 4] => B5x4,
        [5, 5] => B5x5,
        [6, 5] => B6x5,
        [6, 6] => B6x6,
        [8, 5] => B8x5,
        [8, 6] => B8x6,
        [8, 8] => B8x8,
        [10, 5] => B10x5,
        [10, 6] => B10x6,
        [10, 8] => B10x8,
        [10, 10] => B10x10,
        [12, 10] => B12x10,
        [12, 12] => B12x12,
        _ => return Err(Error::unknown(format)),
    };
    let channel = if format.is_srgb() { AstcChannel::UnormSrgb } else { AstcChannel::Unorm };
    Ok(wgpu::TextureFormat::Astc { block, channel })
}

conversion!(vertex_format: VertexFormat -> VertexFormat {
    Uint8, Uint8x2, Uint8x4, Sint8, Sint8x2, Sint8x4, Unorm8, Unorm8x2, Unorm8x4, Snorm8, Snorm8x2, Snorm8x4,
    Uint16, Uint16x2, Uint16x4, Sint16, Sint16x2, Sint16x4,
    Unorm16, Unorm16x2, Unorm16x4, Snorm16, Snorm16x2, Snorm16x4, Float16, Float16x2, Float16x4,
    Float32, Float32x2, Float32x3, Float32x4,
    Uint32, Uint32x2, Uint32x3, Uint32x4, Sint32, Sint32x2, Sint32x3, Sint32x4,
    Unorm10_10_10_2, Unorm8x4Bgra,
});

conversion!(index_format: IndexFormat -> IndexFormat { Uint16, Uint32 });
conversion!(view_dimension: TextureKind -> TextureViewDimension { D1, D2, D2Array, Cube, CubeArray, D3 });
conversion!(aspect: Aspect -> TextureAspect { All, Depth => DepthOnly, Stencil => StencilOnly });
conversion!(filter: Filter -> FilterMode { Nearest, Linear });
conversion!(mip_filter: Filter -> MipmapFilterMode { Nearest, Linear });
conversion!(wrap: Wrap -> AddressMode { Clamp => ClampToEdge, Repeat, Mirror => MirrorRepeat, Border => ClampToBorder });
conversion!(border: BorderColor -> SamplerBorderColor {
    Transparent => TransparentBlack, Black => OpaqueBlack, White => OpaqueWhite,
});
conversion!(sampler_kind: SamplerKind -> SamplerBindingType { Filtering, NonFiltering, Comparison });
conversion!(access: Access -> StorageTextureAccess { Read => ReadOnly, Write => WriteOnly, ReadWrite, Atomic });
conversion!(front_face: FrontFace -> FrontFace { CounterClockwise => Ccw, Clockwise => Cw });
conversion!(culled_face: Cull -> Face { Front, Back });
conversion!(blend_op: BlendOp -> BlendOperation { Add, Subtract, ReverseSubtract, Min, Max });

conversion!(compare: Compare -> CompareFunction {
    Always, Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual,
});

conversion!(topology: Topology -> PrimitiveTopology {
    Triangles => TriangleList, TriangleStrip, Lines => LineList, LineStrip, Points => PointList,
});

conversion!(blend_factor: BlendFactor -> BlendFactor {
    Zero, One, Src, OneMinusSrc, SrcAlpha, OneMinusSrcAlpha, Dst, OneMinusDst, DstAlpha, OneMinusDstAlpha,
    SrcAlphaSaturated, Constant, OneMinusConstant, Src1, OneMinusSrc1, Src1Alpha, OneMinusSrc1Alpha,
});

conversion!(stencil_op: StencilOp -> StencilOperation {
    Keep, Zero, Replace, Invert, IncrementClamp, DecrementClamp, IncrementWrap, DecrementWrap,
});

pub(crate) fn sample_type(value: SampleType) -> Result<wgpu::TextureSampleType> {
    Ok(match value {
        SampleType::Float => wgpu::TextureSampleType::Float { filterable: true },
        SampleType::UnfilterableFloat => wgpu::TextureSampleType::Float { filterable: false },
        SampleType::Depth => wgpu::TextureSampleType::Depth,
        SampleType::Uint => wgpu::TextureSampleType::Uint,
        SampleType::Sint => wgpu::TextureSampleType::Sint,
        _ => return Err(Error::unknown(value)),
    })
}

/// The union of the flags whose condition holds.
pub(crate) fn flags<T: Flags>(table: impl IntoIterator<Item = (bool, T)>) -> T {
    table.into_iter().fold(T::empty(), |all, (wanted, flag)| if wanted { all.union(flag) } else { all })
}

pub(crate) fn stages(stages: Stages) -> wgpu::ShaderStages {
    flags([
        (stages.contains(Stages::VERTEX), wgpu::ShaderStages::VERTEX),
        (stages.contains(Stages::FRAGMENT), wgpu::ShaderStages::FRAGMENT),
        (stages.contains(Stages::COMPUTE), wgpu::ShaderStages::COMPUTE),
        (stages.contains(Stages::TASK), wgpu::ShaderStages::TASK),
        (stages.contains(Stages::MESH), wgpu::ShaderStages::MESH),
    ])
}

pub(crate) fn buffer_usage(usage: BufferUsage) -> wgpu::BufferUsages {
    flags([
        (usage.contains(BufferUsage::VERTEX), wgpu::BufferUsages::VERTEX),
        (usage.contains(BufferUsage::INDEX), wgpu::BufferUsages::INDEX),
        (usage.contains(BufferUsage::UNIFORM), wgpu::BufferUsages::UNIFORM),
        (usage.contains(BufferUsage::STORAGE), wgpu::BufferUsages::STORAGE),
        (usage.contains(BufferUsage::INDIRECT), wgpu::BufferUsages::INDIRECT),
    ])
}

pub(crate) fn query_type(kind: QueryKind) -> Result<wgpu::QueryType> {
    match kind {
        QueryKind::Occlusion => Ok(wgpu::QueryType::Occlusion),
        QueryKind::Timestamp => Ok(wgpu::QueryType::Timestamp),
        QueryKind::Statistics => Ok(wgpu::QueryType::PipelineStatistics(wgpu::PipelineStatisticsTypes::all())),
        other => Err(Error::unknown(other)),
    }
}

pub(crate) fn texture_usage(usage: TextureUsage) -> wgpu::TextureUsages {
    flags([
        (usage.contains(TextureUsage::SAMPLED), wgpu::TextureUsages::TEXTURE_BINDING),
        (usage.contains(TextureUsage::STORAGE), wgpu::TextureUsages::STORAGE_BINDING),
        (usage.contains(TextureUsage::RENDER_TARGET), wgpu::TextureUsages::RENDER_ATTACHMENT),
    ])
}

pub(crate) fn color_writes(writes: ColorWrites) -> wgpu::ColorWrites {
    flags([
        (writes.contains(ColorWrites::RED), wgpu::ColorWrites::RED),
        (writes.contains(ColorWrites::GREEN), wgpu::ColorWrites::GREEN),
        (writes.contains(ColorWrites::BLUE), wgpu::ColorWrites::BLUE),
        (writes.contains(ColorWrites::ALPHA), wgpu::ColorWrites::ALPHA),
    ])
}

pub(crate) fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

pub(crate) fn color([r, g, b, a]: [f64; 4]) -> wgpu::Color {
    wgpu::Color { r, g, b, a }
}

/// A name up to its first NUL, since wgpu hands names to C functions as they are.
pub(crate) fn name(text: &[u8]) -> &str {
    let text = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    text.split_once('\0').map_or(text, |(name, _)| name)
}

pub(crate) fn label(text: Str<'_>) -> wgpu::Label<'_> {
    Some(name(text.get().as_bytes())).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_texture_format_has_the_layout_of_its_wgpu_twin() {
        for &ours in Format::ALL.iter().filter(|&&ours| ours != Format::None) {
            let theirs = format(ours).unwrap();
            assert_eq!(<[u32; 2]>::from(theirs.block_dimensions()), ours.block_size(), "{ours:?}");
            assert_eq!(theirs.block_copy_size(None), ours.copy_bytes(Aspect::All), "{ours:?}");
            assert_eq!(theirs.has_srgb_suffix(), ours.is_srgb(), "{ours:?}");
        }
    }

    #[test]
    fn every_vertex_format_has_the_size_of_its_wgpu_twin() {
        for &ours in VertexFormat::ALL {
            assert_eq!(vertex_format(ours).unwrap().size(), u64::from(ours.bytes()), "{ours:?}");
        }
    }
}
