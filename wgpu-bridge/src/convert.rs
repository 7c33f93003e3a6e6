//! wgpu's values as `rhi`'s.

use crate::failure::{Result, outside_core};
use rhi::*;
use std::{num::NonZeroU32, ops::Range};

/// A function over one enum. A value with no `=>` has the same name in `rhi`. With `or refuse`, wgpu has more values.
macro_rules! conversion {
    ($function:ident: $from:ident -> $to:ident { $($value:ident $(=> $renamed:ident)?),* $(,)? }) => {
        pub(crate) fn $function(value: wgpu::$from) -> $to {
            match value {
                $(wgpu::$from::$value => conversion!(@value $to $value $($renamed)?),)*
            }
        }
    };
    ($function:ident: $from:ident -> $to:ident { $($value:ident $(=> $renamed:ident)?),* $(,)? } or refuse) => {
        pub(crate) fn $function(value: wgpu::$from) -> Result<$to> {
            match value {
                $(wgpu::$from::$value => Ok(conversion!(@value $to $value $($renamed)?)),)*
                _ => Err(outside_core(format_args!("{}::{value:?}", stringify!($from)))),
            }
        }
    };
    (@value $to:ident $value:ident) => { $to::$value };
    (@value $to:ident $value:ident $renamed:ident) => { $to::$renamed };
}

/// Both conversions of formats: those of one name, and then ASTC's blocks.
macro_rules! formats {
    ($($name:ident),*; $($block:ident => $unorm:ident),*) => {
        pub(crate) fn format(format: wgpu::TextureFormat) -> Result<Format> {
            use wgpu::{AstcBlock, AstcChannel, TextureFormat::Astc};
            match format {
                $(wgpu::TextureFormat::$name => Ok(Format::$name),)*
                $(Astc { block: AstcBlock::$block, channel: AstcChannel::Unorm } => Ok(Format::$unorm),)*
                $(Astc { block: AstcBlock::$block, channel: AstcChannel::UnormSrgb } => Ok(Format::$unorm.srgb()),)*
                _ => Err(outside_core(format_args!("TextureFormat::{format:?}"))),
            }
        }

        pub(crate) fn wgpu_format(format: Format) -> Option<wgpu::TextureFormat> {
            use wgpu::{AstcBlock, AstcChannel, TextureFormat::Astc};
            let channel = if format.is_srgb() { AstcChannel::UnormSrgb } else { AstcChannel::Unorm };
            match (format, format.linear()) {
                $((Format::$name, _) => Some(wgpu::TextureFormat::$name),)*
                $((_, Format::$unorm) => Some(Astc { block: AstcBlock::$block, channel }),)*
                _ => None,
            }
        }
    };
}

formats! {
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
    EacR11Unorm, EacR11Snorm, EacRg11Unorm, EacRg11Snorm;
    B4x4 => Astc4x4Unorm, B5x4 => Astc5x4Unorm, B5x5 => Astc5x5Unorm, B6x5 => Astc6x5Unorm, B6x6 => Astc6x6Unorm,
    B8x5 => Astc8x5Unorm, B8x6 => Astc8x6Unorm, B8x8 => Astc8x8Unorm,
    B10x5 => Astc10x5Unorm, B10x6 => Astc10x6Unorm, B10x8 => Astc10x8Unorm, B10x10 => Astc10x10Unorm,
    B12x10 => Astc12x10Unorm, B12x12 => Astc12x12Unorm
}

conversion!(vertex_format: VertexFormat -> VertexFormat {
    Uint8, Uint8x2, Uint8x4, Sint8, Sint8x2, Sint8x4, Unorm8, Unorm8x2, Unorm8x4, Snorm8, Snorm8x2, Snorm8x4,
    Uint16, Uint16x2, Uint16x4, Sint16, Sint16x2, Sint16x4,
    Unorm16, Unorm16x2, Unorm16x4, Snorm16, Snorm16x2, Snorm16x4, Float16, Float16x2, Float16x4,
    Float32, Float32x2, Float32x3, Float32x4,
    Uint32, Uint32x2, Uint32x3, Uint32x4, Sint32, Sint32x2, Sint32x3, Sint32x4,
    Unorm10_10_10_2, Unorm8x4Bgra,
} or refuse);

conversion!(aspect: TextureAspect -> Aspect { All, DepthOnly => Depth, StencilOnly => Stencil } or refuse);
conversion!(wrap: AddressMode -> Wrap { ClampToEdge => Clamp, Repeat, MirrorRepeat => Mirror, ClampToBorder => Border });
conversion!(access: StorageTextureAccess -> Access { ReadOnly => Read, WriteOnly => Write, ReadWrite, Atomic });
conversion!(index_format: IndexFormat -> IndexFormat { Uint16, Uint32 });
conversion!(view_kind: TextureViewDimension -> TextureKind { D1, D2, D2Array, Cube, CubeArray, D3 });
conversion!(filter: FilterMode -> Filter { Nearest, Linear });
conversion!(mip_filter: MipmapFilterMode -> Filter { Nearest, Linear });
conversion!(sampler_kind: SamplerBindingType -> SamplerKind { Filtering, NonFiltering, Comparison });
conversion!(front_face: FrontFace -> FrontFace { Ccw => CounterClockwise, Cw => Clockwise });
conversion!(cull: Face -> Cull { Front, Back });
conversion!(blend_op: BlendOperation -> BlendOp { Add, Subtract, ReverseSubtract, Min, Max });

conversion!(compare: CompareFunction -> Compare {
    Always, Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual,
});

conversion!(topology: PrimitiveTopology -> Topology {
    TriangleList => Triangles, TriangleStrip, LineList => Lines, LineStrip, PointList => Points,
});

conversion!(blend_factor: BlendFactor -> BlendFactor {
    Zero, One, Src, OneMinusSrc, SrcAlpha, OneMinusSrcAlpha, Dst, OneMinusDst, DstAlpha, OneMinusDstAlpha,
    SrcAlphaSaturated, Constant, OneMinusConstant, Src1, OneMinusSrc1, Src1Alpha, OneMinusSrc1Alpha,
});

conversion!(border_color: SamplerBorderColor -> BorderColor {
    TransparentBlack => Transparent, Zero => Transparent, OpaqueBlack => Black, OpaqueWhite => White,
});

conversion!(stencil_op: StencilOperation -> StencilOp {
    Keep, Zero, Replace, Invert, IncrementClamp, DecrementClamp, IncrementWrap, DecrementWrap,
});

conversion!(vsync: PresentMode -> Vsync {
    AutoVsync => On, Fifo => On, FifoRelaxed => On, Mailbox => Latest, AutoNoVsync => Off, Immediate => Off,
});

pub(crate) fn color(wgpu::Color { r, g, b, a }: wgpu::Color) -> Color {
    Color::new(r, g, b, a)
}

/// How many views a mask selects.
pub(crate) fn views(mask: Option<NonZeroU32>) -> Result<u32> {
    let mask = mask.map_or(1, NonZeroU32::get);
    let is_whole = mask.trailing_ones() == mask.count_ones();
    is_whole.then_some(mask.count_ones()).ok_or_else(|| outside_core("Features::SELECTIVE_MULTIVIEW"))
}

/// Some mips or layers from `first` on, or else the rest of `all`.
pub(crate) fn span(first: u32, count: Option<u32>, all: u32) -> Range<u32> {
    first..count.map_or(all, |count| first.saturating_add(count))
}

/// The union of the flags whose condition holds.
pub(crate) fn flags<T: FromIterator<T>>(table: impl IntoIterator<Item = (bool, T)>) -> T {
    table.into_iter().filter_map(|(holds, flag)| holds.then_some(flag)).collect()
}

/// For a value that `rhi` holds in 32 bits. One that does not fit is beyond every limit, and stays so.
pub(crate) fn narrow(value: u64) -> u32 {
    value.try_into().unwrap_or(u32::MAX)
}
