//! Each compressed format's decoder.

use super::{Codec, etc2};
use half::f16;
use rhi_abi::{Encoding, Features, Format};

impl Codec {
    pub(super) fn of(format: Format) -> Option<Self> {
        let codec = |texels, decode: fn(Format, &[u8], &mut [u8])| Some(Self { texels, decode });
        // These formats have more than 8 bits a channel.
        let halves = if format.channels() == 1 { Format::R16Float } else { Format::Rg16Float };
        match format.linear() {
            Format::Bc1RgbaUnorm => codec(Format::Rgba8Unorm, |_, block, texels| bcdec_rs::bc1(block, texels, 16)),
            Format::Bc2RgbaUnorm => codec(Format::Rgba8Unorm, |_, block, texels| bcdec_rs::bc2(block, texels, 16)),
            Format::Bc3RgbaUnorm => codec(Format::Rgba8Unorm, |_, block, texels| bcdec_rs::bc3(block, texels, 16)),
            Format::Bc7RgbaUnorm => codec(Format::Rgba8Unorm, |_, block, texels| bcdec_rs::bc7(block, texels, 16)),
            Format::Bc6hRgbUfloat | Format::Bc6hRgbFloat => codec(Format::Rgba16Float, bc6h),
            Format::Rgb9e5Ufloat => codec(Format::Rgba16Float, shared_exponent),
            Format::Etc2Rgb8Unorm | Format::Etc2Rgb8A1Unorm | Format::Etc2Rgba8Unorm => {
                codec(Format::Rgba8Unorm, etc2_colors)
            }
            _ if format.required_features() == Features::ASTC => codec(Format::Rgba8Unorm, astc),
            _ if format.is_compressed() => codec(halves, separate_channels),
            _ => None,
        }
    }
}

fn bc6h(format: Format, block: &[u8], texels: &mut [u8]) {
    let mut colors = [[0; 3]; 16];
    bcdec_rs::bc6h_half(block, colors.as_flattened_mut(), 12, format == Format::Bc6hRgbFloat);
    let colors = colors.map(|[red, green, blue]| [red, green, blue, f16::ONE.to_bits()]);
    texels.copy_from_slice(bytemuck::bytes_of(&colors));
}

/// A half float holds each of its values exactly.
fn shared_exponent(_: Format, block: &[u8], texel: &mut [u8]) {
    let bits: u32 = bytemuck::pod_read_unaligned(block);
    let unit = (1u32 << (bits >> 27)) as f32 / (1 << 24) as f32;
    let [red, green, blue] = [0, 9, 18].map(|shift| ((bits >> shift) & 0x1ff) as f32 * unit);
    texel.copy_from_slice([red, green, blue, 1.0].map(|value| f16::from_f32(value).to_le_bytes()).as_flattened());
}

fn etc2_colors(format: Format, block: &[u8], texels: &mut [u8]) {
    let Some((&colors, alphas)) = block.as_chunks().0.split_last() else { return };
    let mut colors = etc2::colors(colors, format.linear() == Format::Etc2Rgb8A1Unorm);
    if let [alphas] = *alphas {
        colors.iter_mut().zip(etc2::alphas(alphas)).for_each(|(color, alpha)| color[3] = alpha);
    }
    texels.copy_from_slice(colors.as_flattened());
}

/// What is illegal, or of high dynamic range, is magenta.
fn astc(format: Format, block: &[u8], texels: &mut [u8]) {
    let ([width, height], texels) = (format.block_size(), texels.as_chunks_mut::<4>().0);
    let footprint = astc_decode::Footprint::new(width, height);
    astc_decode::astc_decode_block(&bytemuck::pod_read_unaligned(block), footprint, |x, y, color| {
        texels[(y * width + x) as usize] = color;
    });
}

/// BC4, BC5 and EAC, which give each channel eight bytes of its own.
fn separate_channels(format: Format, block: &[u8], texels: &mut [u8]) {
    let (is_signed, texels) = (format.encoding() == Encoding::Snorm, texels.as_chunks_mut::<2>().0);
    for (channel, &block) in block.as_chunks::<8>().0.iter().enumerate() {
        let values = if format.required_features() == Features::BC {
            bc4(block, is_signed)
        } else {
            etc2::eac(block, is_signed)
        };
        for (texel, value) in texels.chunks_mut(format.channels() as usize).zip(values) {
            texel[channel] = f16::from_f32(value).to_le_bytes();
        }
    }
}

fn bc4(block: [u8; 8], is_signed: bool) -> [f32; 16] {
    let mut values = [0.0; 16];
    bcdec_rs::bc4_float(&block, &mut values, 4, is_signed);
    values.map(|value| value.max(-1.0))
}
