//! How vertices and indices are laid out in buffers.

use crate::Encoding;

macro_rules! vertex_formats {
    ($($name:ident = $value:literal: $encoding:ident, $components:literal, $bytes:literal;)*) => {
        abi_enum! {
            /// The format of a vertex attribute, named and laid out as in WebGPU.
            VertexFormat {
                $(
                    #[doc = concat!($components, " components in ", $bytes, " bytes.")]
                    $name = $value,
                )*
            }
        }

        impl VertexFormat {
            const fn facts(self) -> (Encoding, u32, u32) {
                match self {
                    $(Self::$name => (Encoding::$encoding, $components, $bytes),)*
                    _ => (Encoding::Float, 0, 0),
                }
            }
        }
    };
}

// Name = number: encoding, components, bytes.
vertex_formats! {
    Uint8 = 0: Uint, 1, 1;
    Uint8x2 = 1: Uint, 2, 2;
    Uint8x4 = 2: Uint, 4, 4;
    Sint8 = 3: Sint, 1, 1;
    Sint8x2 = 4: Sint, 2, 2;
    Sint8x4 = 5: Sint, 4, 4;
    Unorm8 = 6: Unorm, 1, 1;
    Unorm8x2 = 7: Unorm, 2, 2;
    Unorm8x4 = 8: Unorm, 4, 4;
    Snorm8 = 9: Snorm, 1, 1;
    Snorm8x2 = 10: Snorm, 2, 2;
    Snorm8x4 = 11: Snorm, 4, 4;
    Uint16 = 12: Uint, 1, 2;
    Uint16x2 = 13: Uint, 2, 4;
    Uint16x4 = 14: Uint, 4, 8;
    Sint16 = 15: Sint, 1, 2;
    Sint16x2 = 16: Sint, 2, 4;
    Sint16x4 = 17: Sint, 4, 8;
    Unorm16 = 18: Unorm, 1, 2;
    Unorm16x2 = 19: Unorm, 2, 4;
    Unorm16x4 = 20: Unorm, 4, 8;
    Snorm16 = 21: Snorm, 1, 2;
    Snorm16x2 = 22: Snorm, 2, 4;
    Snorm16x4 = 23: Snorm, 4, 8;
    Float16 = 24: Float, 1, 2;
    Float16x2 = 25: Float, 2, 4;
    Float16x4 = 26: Float, 4, 8;
    Float32 = 27: Float, 1, 4;
    Float32x2 = 28: Float, 2, 8;
    Float32x3 = 29: Float, 3, 12;
    Float32x4 = 30: Float, 4, 16;
    Uint32 = 31: Uint, 1, 4;
    Uint32x2 = 32: Uint, 2, 8;
    Uint32x3 = 33: Uint, 3, 12;
    Uint32x4 = 34: Uint, 4, 16;
    Sint32 = 35: Sint, 1, 4;
    Sint32x2 = 36: Sint, 2, 8;
    Sint32x3 = 37: Sint, 3, 12;
    Sint32x4 = 38: Sint, 4, 16;
    Unorm10_10_10_2 = 39: Unorm, 4, 4;
    Unorm8x4Bgra = 40: Unorm, 4, 4;
}

impl VertexFormat {
    /// How the components are encoded.
    pub const fn encoding(self) -> Encoding {
        self.facts().0
    }

    /// The number of components.
    pub const fn components(self) -> u32 {
        self.facts().1
    }

    /// The size of the attribute.
    pub const fn bytes(self) -> u32 {
        self.facts().2
    }
}

abi_enum! {
    /// The width of an index. In a strip, the largest value starts a new strip.
    IndexFormat {
        /// 32 bits.
        Uint32 = 0,
        /// 16 bits.
        Uint16 = 1,
    }
}

impl IndexFormat {
    /// The size of one index.
    pub const fn bytes(self) -> u32 {
        if matches!(self, Self::Uint16) { 2 } else { 4 }
    }
}

abi_element! {
    /// One vertex buffer of a pipeline. Its slot is its place in the array; a slot with no attributes is not used.
    VertexStream {
        /// Bytes between elements, a multiple of 4. Zero gives every vertex the same element.
        stride: u32,
        /// Whether it steps once an instance instead of once a vertex.
        per_instance: bool,
        /// Never read.
        padding: crate::Padding<3>,
    }
}

abi_element! {
    /// One input of a vertex shader. The shader may ignore it, or take more or fewer components.
    VertexAttribute {
        /// The shader's `@location`.
        location: u32,
        /// The slot of its [`VertexStream`].
        stream: u32,
        /// Bytes from the start of the element.
        offset: u32,
        /// How it is stored.
        format: VertexFormat,
    }
}
