//! Writing and reading a texture that is decoded.

use crate::{
    Error, ErrorKind, Result,
    object::{Codec, Footprint, Part, Pitches, TextureObject},
    queue::{Queue, staging::CHUNK_BYTES, upload::ROWS_ALIGNMENT},
    record::BufferRows,
};

impl Queue<'_> {
    /// Keeps the blocks of a part that is not empty, and uploads their texels.
    pub fn write_decoded(&mut self, codec: Codec, part: &Part, bytes: &[u8], source: Pitches) -> Result<()> {
        let (format, footprint) = (part.texture.format, part.footprint(true)?);
        self.with_blocks(part.texture, |blocks| part.mirror(&footprint, bytes, source, blocks))?;

        let [block_width, block_height] = format.block_size();
        let pitch = (part.extent[0].next_multiple_of(block_width) * codec.texels.block_bytes()).next_multiple_of(256);
        // Upload memory may be slow to write out of order, so a row of blocks is put together here first.
        let mut band = vec![0; (pitch * block_height) as usize];
        for (piece, first_image, first_row) in part.pieces(&footprint, pitch * block_height, CHUNK_BYTES) {
            let pitches = Pitches { row: pitch, rows: piece.extent[1] };
            let fill = |memory: &mut [u8]| {
                for (image, memory) in (first_image..).zip(memory.chunks_mut(pitches.offset(1, 0) as usize)) {
                    for (row, memory) in (first_row..).zip(memory.chunks_mut(band.len())) {
                        let blocks = &bytes[source.offset(image, row) as usize..][..footprint.row_bytes as usize];
                        codec.decode_row(format, blocks, &mut band);
                        memory.copy_from_slice(&band[..memory.len()]);
                    }
                }
            };
            self.through_staging(pitches.offset(piece.extent[2], 0), ROWS_ALIGNMENT, fill, |queue, buffer, offset| {
                queue.uploads().copy_buffer_to_texture(BufferRows { buffer, offset, pitches }, &piece)
            })?;
        }
        Ok(())
    }

    /// A block of zeroes does not decode to texels of zeroes, and a GPU would show what it does decode to.
    pub fn zero_decoded(&mut self, codec: Codec, part: &Part) -> Result<()> {
        let row = vec![0; part.footprint(true)?.row_bytes as usize];
        self.write_decoded(codec, part, &row, Pitches { row: 0, rows: 0 })
    }

    /// Appends the blocks of a part that is not empty, in rows without gaps.
    pub fn read_decoded(&mut self, part: &Part, into: &mut Vec<u8>) -> Result<()> {
        let (Footprint { row_bytes, rows, images, .. }, (start, pitches)) = (part.footprint(false)?, part.in_shadow());
        self.with_blocks(part.texture, |blocks| {
            for offset in (0..images).flat_map(|image| (0..rows).map(move |row| pitches.offset(image, row))) {
                into.extend_from_slice(&blocks[start + offset as usize..][..row_bytes as usize]);
            }
        })
    }

    /// The blocks lie as they would in a shadow.
    fn with_blocks(&self, texture: &TextureObject, visit: impl FnOnce(&mut [u8])) -> Result<()> {
        self.driver().with_blocks(&texture.slot, |blocks| {
            let size = usize::try_from(texture.bytes()).unwrap_or(usize::MAX);
            blocks.try_reserve_exact(size - blocks.len()).map_err(|_| {
                Error::new(
                    ErrorKind::OutOfMemory,
                    format_args!("there is no memory for the blocks of {}", texture.slot),
                )
            })?;
            blocks.resize(size, 0);
            visit(blocks);
            Ok(())
        })
    }
}
