//! Each compressed format's decoder.

use super::Codec;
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
            Format::Etc2Rgb8Unorm | Format::Etc2Rgb8A1Unorm | Format::Etc2Rgba8Unorm => codec(Format::Rgba8Unorm, etc2),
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

fn etc2(format: Format, block: &[u8], texels: &mut [u8]) {
    let (format, mut colors) = (format.linear(), [0; 16]);
    match format {
        Format::Etc2Rgb8Unorm => texture2ddecoder::decode_etc2_rgb_block(block, &mut colors),
        Format::Etc2Rgb8A1Unorm => texture2ddecoder::decode_etc2_rgba1_block(block, &mut colors),
        _ => texture2ddecoder::decode_etc2_rgba8_block(block, &mut colors),
    }
    let colors = colors.map(u32::to_le_bytes).map(|[blue, green, red, alpha]| match (format, alpha) {
        // The specification has a hole black, and the crate leaves it a colour.
        (Format::Etc2Rgb8A1Unorm, 0) => [0; 4],
        _ => [red, green, blue, alpha],
    });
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
        let values =
            if format.required_features() == Features::BC { bc4(block, is_signed) } else { eac(block, is_signed) };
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

/// The crate's own decoder of EAC keeps 8 bits of the 11, and reads the indices in the wrong byte order. ETC2's alpha
/// has the same tables and indices, so a block of that with a known base and a multiplier of 1 gives the modifiers.
fn eac(block: [u8; 8], is_signed: bool) -> [f32; 16] {
    const MIDDLE: u8 = 128;
    let ([base, multiplier_and_table, ..], mut probe, mut alphas) = (block, block, [0; 16]);
    (probe[0], probe[1]) = (MIDDLE, 0x10 | (multiplier_and_table & 0x0f));
    texture2ddecoder::decode_etc2_a8_block(&probe, &mut alphas);

    let multiplier = (i32::from(multiplier_and_table >> 4) * 8).max(1);
    let (base, lowest, highest) = match is_signed {
        true => (i32::from(base.cast_signed().max(-127)) * 8, -1023, 1023),
        false => (i32::from(base) * 8 + 4, 0, 2047),
    };
    let modifiers = alphas.map(|color| (color >> 24).cast_signed() - i32::from(MIDDLE));
    modifiers.map(|modifier| (base + modifier * multiplier).clamp(lowest, highest) as f32 / highest as f32)
}
