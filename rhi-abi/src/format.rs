//! Texture formats and the facts about them that hold on every API.

use crate::{Aspect, Features};

/// How a channel's bits become a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// An unsigned integer read as 0 to 1.
    Unorm,
    /// As `Unorm`, with the sRGB curve on the colour channels.
    Srgb,
    /// A signed integer read as -1 to 1.
    Snorm,
    /// A floating-point number.
    Float,
    /// An unsigned integer.
    Uint,
    /// A signed integer.
    Sint,
}

macro_rules! formats {
    ($($name:ident = $value:literal: $encoding:ident, $channels:literal, $bytes:literal, $w:literal x $h:literal;)*) => {
        abi_enum! {
            /// The format of a texture, named and laid out as in WebGPU.
            Format {
                /// No format: a target that is not used.
                None = 0,
                $(
                    #[doc = concat!($bytes, " bytes for ", $w, "×", $h, " texels.")]
                    $name = $value,
                )*
            }
        }

        impl Format {
            const fn facts(self) -> (Encoding, u32, u32, [u32; 2]) {
                match self {
                    $(Self::$name => (Encoding::$encoding, $channels, $bytes, [$w, $h]),)*
                    _ => (Encoding::Unorm, 0, 0, [1, 1]),
                }
            }
        }
    };
}

// Name = number: encoding, channels, bytes a block, block size.
formats! {
    R8Unorm = 1: Unorm, 1, 1, 1 x 1;
    R8Snorm = 2: Snorm, 1, 1, 1 x 1;
    R8Uint = 3: Uint, 1, 1, 1 x 1;
    R8Sint = 4: Sint, 1, 1, 1 x 1;
    Rg8Unorm = 5: Unorm, 2, 2, 1 x 1;
    Rg8Snorm = 6: Snorm, 2, 2, 1 x 1;
    Rg8Uint = 7: Uint, 2, 2, 1 x 1;
    Rg8Sint = 8: Sint, 2, 2, 1 x 1;
    Rgba8Unorm = 9: Unorm, 4, 4, 1 x 1;
    Rgba8UnormSrgb = 10: Srgb, 4, 4, 1 x 1;
    Rgba8Snorm = 11: Snorm, 4, 4, 1 x 1;
    Rgba8Uint = 12: Uint, 4, 4, 1 x 1;
    Rgba8Sint = 13: Sint, 4, 4, 1 x 1;
    R16Unorm = 14: Unorm, 1, 2, 1 x 1;
    R16Snorm = 15: Snorm, 1, 2, 1 x 1;
    R16Uint = 16: Uint, 1, 2, 1 x 1;
    R16Sint = 17: Sint, 1, 2, 1 x 1;
    R16Float = 18: Float, 1, 2, 1 x 1;
    Rg16Unorm = 19: Unorm, 2, 4, 1 x 1;
    Rg16Snorm = 20: Snorm, 2, 4, 1 x 1;
    Rg16Uint = 21: Uint, 2, 4, 1 x 1;
    Rg16Sint = 22: Sint, 2, 4, 1 x 1;
    Rg16Float = 23: Float, 2, 4, 1 x 1;
    Rgba16Unorm = 24: Unorm, 4, 8, 1 x 1;
    Rgba16Snorm = 25: Snorm, 4, 8, 1 x 1;
    Rgba16Uint = 26: Uint, 4, 8, 1 x 1;
    Rgba16Sint = 27: Sint, 4, 8, 1 x 1;
    Rgba16Float = 28: Float, 4, 8, 1 x 1;
    R32Uint = 29: Uint, 1, 4, 1 x 1;
    R32Sint = 30: Sint, 1, 4, 1 x 1;
    R32Float = 31: Float, 1, 4, 1 x 1;
    Rg32Uint = 32: Uint, 2, 8, 1 x 1;
    Rg32Sint = 33: Sint, 2, 8, 1 x 1;
    Rg32Float = 34: Float, 2, 8, 1 x 1;
    Rgba32Uint = 35: Uint, 4, 16, 1 x 1;
    Rgba32Sint = 36: Sint, 4, 16, 1 x 1;
    Rgba32Float = 37: Float, 4, 16, 1 x 1;
    Bgra8Unorm = 38: Unorm, 4, 4, 1 x 1;
    Bgra8UnormSrgb = 39: Srgb, 4, 4, 1 x 1;
    Rgb9e5Ufloat = 40: Float, 3, 4, 1 x 1;
    Rgb10a2Uint = 41: Uint, 4, 4, 1 x 1;
    Rgb10a2Unorm = 42: Unorm, 4, 4, 1 x 1;
    Rg11b10Ufloat = 43: Float, 3, 4, 1 x 1;
    Stencil8 = 44: Uint, 1, 1, 1 x 1;
    Depth16Unorm = 45: Unorm, 1, 2, 1 x 1;
    Depth24Plus = 46: Unorm, 1, 4, 1 x 1;
    Depth24PlusStencil8 = 47: Unorm, 2, 4, 1 x 1;
    Depth32Float = 48: Float, 1, 4, 1 x 1;
    Depth32FloatStencil8 = 49: Float, 2, 8, 1 x 1;
    Bc1RgbaUnorm = 50: Unorm, 4, 8, 4 x 4;
    Bc1RgbaUnormSrgb = 51: Srgb, 4, 8, 4 x 4;
    Bc2RgbaUnorm = 52: Unorm, 4, 16, 4 x 4;
    Bc2RgbaUnormSrgb = 53: Srgb, 4, 16, 4 x 4;
    Bc3RgbaUnorm = 54: Unorm, 4, 16, 4 x 4;
    Bc3RgbaUnormSrgb = 55: Srgb, 4, 16, 4 x 4;
    Bc4RUnorm = 56: Unorm, 1, 8, 4 x 4;
    Bc4RSnorm = 57: Snorm, 1, 8, 4 x 4;
    Bc5RgUnorm = 58: Unorm, 2, 16, 4 x 4;
    Bc5RgSnorm = 59: Snorm, 2, 16, 4 x 4;
    Bc6hRgbUfloat = 60: Float, 3, 16, 4 x 4;
    Bc6hRgbFloat = 61: Float, 3, 16, 4 x 4;
    Bc7RgbaUnorm = 62: Unorm, 4, 16, 4 x 4;
    Bc7RgbaUnormSrgb = 63: Srgb, 4, 16, 4 x 4;
    Etc2Rgb8Unorm = 64: Unorm, 3, 8, 4 x 4;
    Etc2Rgb8UnormSrgb = 65: Srgb, 3, 8, 4 x 4;
    Etc2Rgb8A1Unorm = 66: Unorm, 4, 8, 4 x 4;
    Etc2Rgb8A1UnormSrgb = 67: Srgb, 4, 8, 4 x 4;
    Etc2Rgba8Unorm = 68: Unorm, 4, 16, 4 x 4;
    Etc2Rgba8UnormSrgb = 69: Srgb, 4, 16, 4 x 4;
    EacR11Unorm = 70: Unorm, 1, 8, 4 x 4;
    EacR11Snorm = 71: Snorm, 1, 8, 4 x 4;
    EacRg11Unorm = 72: Unorm, 2, 16, 4 x 4;
    EacRg11Snorm = 73: Snorm, 2, 16, 4 x 4;
    Astc4x4Unorm = 74: Unorm, 4, 16, 4 x 4;
    Astc4x4UnormSrgb = 75: Srgb, 4, 16, 4 x 4;
    Astc5x4Unorm = 76: Unorm, 4, 16, 5 x 4;
    Astc5x4UnormSrgb = 77: Srgb, 4, 16, 5 x 4;
    Astc5x5Unorm = 78: Unorm, 4, 16, 5 x 5;
    Astc5x5UnormSrgb = 79: Srgb, 4, 16, 5 x 5;
    Astc6x5Unorm = 80: Unorm, 4, 16, 6 x 5;
    Astc6x5UnormSrgb = 81: Srgb, 4, 16, 6 x 5;
    Astc6x6Unorm = 82: Unorm, 4, 16, 6 x 6;
    Astc6x6UnormSrgb = 83: Srgb, 4, 16, 6 x 6;
    Astc8x5Unorm = 84: Unorm, 4, 16, 8 x 5;
    Astc8x5UnormSrgb = 85: Srgb, 4, 16, 8 x 5;
    Astc8x6Unorm = 86: Unorm, 4, 16, 8 x 6;
    Astc8x6UnormSrgb = 87: Srgb, 4, 16, 8 x 6;
    Astc8x8Unorm = 88: Unorm, 4, 16, 8 x 8;
    Astc8x8UnormSrgb = 89: Srgb, 4, 16, 8 x 8;
    Astc10x5Unorm = 90: Unorm, 4, 16, 10 x 5;
    Astc10x5UnormSrgb = 91: Srgb, 4, 16, 10 x 5;
    Astc10x6Unorm = 92: Unorm, 4, 16, 10 x 6;
    Astc10x6UnormSrgb = 93: Srgb, 4, 16, 10 x 6;
    Astc10x8Unorm = 94: Unorm, 4, 16, 10 x 8;
    Astc10x8UnormSrgb = 95: Srgb, 4, 16, 10 x 8;
    Astc10x10Unorm = 96: Unorm, 4, 16, 10 x 10;
    Astc10x10UnormSrgb = 97: Srgb, 4, 16, 10 x 10;
    Astc12x10Unorm = 98: Unorm, 4, 16, 12 x 10;
    Astc12x10UnormSrgb = 99: Srgb, 4, 16, 12 x 10;
    Astc12x12Unorm = 100: Unorm, 4, 16, 12 x 12;
    Astc12x12UnormSrgb = 101: Srgb, 4, 16, 12 x 12;
}

impl Format {
    /// How the channels are encoded; for a depth-stencil format, how the depth is.
    pub const fn encoding(self) -> Encoding {
        self.facts().0
    }

    /// The number of channels.
    pub const fn channels(self) -> u32 {
        self.facts().1
    }

    /// The bytes of one block, which is one texel unless the format is compressed.
    pub const fn block_bytes(self) -> u32 {
        self.facts().2
    }

    /// The width and height of a block, in texels.
    pub const fn block_size(self) -> [u32; 2] {
        self.facts().3
    }

    /// The bytes of one block in a copy between `aspect` and a buffer. `None` where that has no defined layout: the
    /// depth of the `Depth24Plus` formats, and both aspects at once.
    pub const fn copy_bytes(self, aspect: Aspect) -> Option<u32> {
        match (self, aspect) {
            (Self::Stencil8, Aspect::All) => Some(1),
            (_, Aspect::Stencil) if self.has_stencil() => Some(1),
            (Self::Depth32FloatStencil8, Aspect::Depth) => Some(4),
            (Self::None | Self::Depth24Plus | Self::Depth24PlusStencil8 | Self::Depth32FloatStencil8, _) => None,
            (_, Aspect::Depth) if self.has_depth() => Some(self.block_bytes()),
            (_, Aspect::All) => Some(self.block_bytes()),
            _ => None,
        }
    }

    /// Whether texels are stored in blocks.
    pub const fn is_compressed(self) -> bool {
        self.block_size()[0] > 1
    }

    /// Whether the colour channels are stored with the sRGB curve.
    pub const fn is_srgb(self) -> bool {
        matches!(self.encoding(), Encoding::Srgb)
    }

    /// Whether shaders see integers.
    pub const fn is_integer(self) -> bool {
        matches!(self.encoding(), Encoding::Uint | Encoding::Sint)
    }

    /// Whether there is a depth aspect.
    pub const fn has_depth(self) -> bool {
        self.0 >= Self::Depth16Unorm.0 && self.0 <= Self::Depth32FloatStencil8.0
    }

    /// Whether there is a stencil aspect.
    pub const fn has_stencil(self) -> bool {
        matches!(self, Self::Stencil8 | Self::Depth24PlusStencil8 | Self::Depth32FloatStencil8)
    }

    /// Whether there is a depth or a stencil aspect.
    pub const fn is_depth_stencil(self) -> bool {
        self.has_depth() || self.has_stencil()
    }

    /// The same format without the sRGB curve.
    pub const fn linear(self) -> Self {
        // The table puts each sRGB format right after its linear twin.
        if self.is_srgb() { Self(self.0 - 1) } else { self }
    }

    /// The same format with the sRGB curve, where there is one, and else this format.
    pub const fn srgb(self) -> Self {
        let next = Self(self.0.wrapping_add(1));
        if next.is_srgb() { next } else { self }
    }

    /// What a device must ask for to use this format.
    #[inline]
    pub fn required_features(self) -> Features {
        match self {
            Self::Depth32FloatStencil8 => Features::DEPTH32_STENCIL8,
            Self::R16Unorm | Self::Rg16Unorm | Self::Rgba16Unorm => Features::NORM16,
            Self::R16Snorm | Self::Rg16Snorm | Self::Rgba16Snorm => Features::NORM16,
            _ if (Self::Bc1RgbaUnorm..=Self::Bc7RgbaUnormSrgb).contains(&self) => Features::BC,
            _ if (Self::Etc2Rgb8Unorm..=Self::EacRg11Snorm).contains(&self) => Features::ETC2,
            _ if (Self::Astc4x4Unorm..=Self::Astc12x12UnormSrgb).contains(&self) => Features::ASTC,
            _ => Features::empty(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn srgb_twins_differ_only_in_their_suffix() {
        for &format in Format::ALL.iter().filter(|format| format.is_srgb()) {
            assert_eq!(format!("{}Srgb", format.linear().name()), format.name());
            assert_eq!(format.linear().srgb(), format);
        }
    }
}
