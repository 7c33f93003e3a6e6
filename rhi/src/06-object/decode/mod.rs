//! Compressed textures that a driver cannot hold.
//!
//! On such a driver the native texture is uncompressed, and the host keeps the blocks beside it: writes are decoded,
//! and reads come from the blocks. Nothing else in the host sees a difference, so a move to another driver carries the
//! blocks and chooses anew.

#[cfg(feature = "decode")]
mod codecs;
mod etc2;

use super::TextureObject;
use crate::backend::Adapter;
use rhi_abi::{Features, Format};

/// The decoder of one compressed format.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    /// The format of the native texture, less any sRGB curve. Every backend can sample and filter it.
    pub texels: Format,
    /// Writes the texels of one block, in rows without gaps.
    decode: fn(Format, &[u8], &mut [u8]),
}

#[cfg(not(feature = "decode"))]
impl Codec {
    fn of(_: Format) -> Option<Self> {
        None
    }
}

impl TextureObject {
    /// What a backend must have to hold it as it is.
    pub fn native_features(&self) -> Features {
        let [width, height] = self.format.block_size();
        let is_aligned = self.size[0].is_multiple_of(width) && self.size[1].is_multiple_of(height);
        self.format.required_features() | if is_aligned { Features::empty() } else { Features::UNALIGNED_BLOCKS }
    }

    /// The decoder that it needs on an adapter, if any.
    pub fn codec_on(&self, adapter: &Adapter) -> Option<Codec> {
        let is_lacking = self.format.is_compressed() && !adapter.offer.of_plugin().contains(self.native_features());
        (is_lacking || adapter.unpacks(self.format)).then(|| Codec::of(self.format)).flatten()
    }

    /// What the backend is told in place of `format`, which is the texture's or a view's.
    pub fn native_format(&self, adapter: &Adapter, format: Format) -> Format {
        match self.codec_on(adapter) {
            Some(codec) if format.is_srgb() => codec.texels.srgb(),
            Some(codec) => codec.texels,
            None => format,
        }
    }
}

impl Codec {
    /// Decodes one row of blocks into `band`, which holds that many rows of texels at any pitch.
    pub fn decode_row(self, format: Format, blocks: &[u8], band: &mut [u8]) {
        const LARGEST_BLOCK: usize = 12 * 12 * 4;
        let [width, height] = format.block_size().map(|side| side as usize);
        let (line_bytes, pitch) = (width * self.texels.block_bytes() as usize, band.len() / height);
        let (texels, mut previous) = (&mut [0; LARGEST_BLOCK][..line_bytes * height], None);
        for (column, block) in blocks.chunks(format.block_bytes() as usize).enumerate() {
            if previous.replace(block) != Some(block) {
                (self.decode)(format, block, texels);
            }
            for (line, row) in texels.chunks(line_bytes).zip(band.chunks_mut(pitch)) {
                row[column * line_bytes..][..line_bytes].copy_from_slice(line);
            }
        }
    }
}
