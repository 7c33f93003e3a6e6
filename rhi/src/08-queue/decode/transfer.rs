//! Writing and reading a texture that is decoded.

use crate::{
    Error, ErrorKind, Result,
    object::{Codec, Footprint, Part, Pitches, TextureObject},
    queue::{
        Gpu, Queue,
        staging::{COMMON_CHUNK, PIECE_BYTES},
    },
    record::BufferRows,
};

/// Decodes rows of blocks into upload memory.
struct Decoder {
    codec: Codec,
    /// Of the texels.
    pitch: u32,
    /// Upload memory may be slow to write out of order, so a row of blocks is put together here first.
    band: Vec<u8>,
}

impl Decoder {
    fn new(codec: Codec, part: &Part) -> Self {
        let [block_width, block_height] = part.texture.format.block_size();
        let pitch = (part.extent[0].next_multiple_of(block_width) * codec.texels.block_bytes()).next_multiple_of(256);
        Self { codec, pitch, band: vec![0; (pitch * block_height) as usize] }
    }

    fn pitches(&self, piece: &Part) -> Pitches {
        Pitches { row: self.pitch, rows: piece.extent[1] }
    }

    /// `blocks` gives those of an image's row.
    fn fill<'a>(&mut self, piece: &Part, memory: &mut [u8], blocks: impl Fn(u32, u32) -> &'a [u8]) {
        for (image, memory) in (0..).zip(memory.chunks_mut(self.pitches(piece).offset(1, 0) as usize)) {
            for (row, memory) in (0..).zip(memory.chunks_mut(self.band.len())) {
                self.codec.decode_row(piece.texture.format, blocks(image, row), &mut self.band);
                memory.copy_from_slice(&self.band[..memory.len()]);
            }
        }
    }
}

impl Queue<'_> {
    /// A block of zeroes does not decode to texels of zeroes, and a GPU would show what it does decode to. The first
    /// piece is the largest, and its texels serve them all.
    pub fn zero_decoded(&mut self, codec: Codec, part: &Part) -> Result<()> {
        let (footprint, mut decoder) = (part.footprint(true)?, Decoder::new(codec, part));
        let row = vec![0; footprint.row_bytes as usize];
        let mut pieces = part.pieces(&footprint, decoder.band.len() as u32, COMMON_CHUNK).peekable();
        let Some((first, ..)) = pieces.peek() else { return Ok(()) };
        let size = decoder.pitches(first).offset(first.extent[2], 0);
        let mut chunk = self.chunk_at_once(size)?;
        chunk.write(0..size, |memory| decoder.fill(first, memory, |_, _| &row));
        chunk.flush(0..size)?;
        self.gpu
            .with_blocks(part.texture, |blocks| part.mirror(&footprint, &row, Pitches { row: 0, rows: 0 }, blocks))?;
        let outcome = pieces.try_for_each(|(piece, ..)| {
            let rows = BufferRows { buffer: &chunk.buffer, offset: 0, pitches: decoder.pitches(&piece) };
            self.uploads().copy_buffer_to_texture(rows, &piece)
        });
        self.spend(Some(chunk));
        outcome
    }
}

impl Gpu {
    /// Keeps the blocks of a part that is not empty, and uploads their texels.
    pub fn write_decoded(&self, codec: Codec, part: &Part, bytes: &[u8], source: Pitches) -> Result<()> {
        let mut decoder = Decoder::new(codec, part);
        for (piece, image, row) in part.pieces(&part.footprint(true)?, decoder.band.len() as u32, PIECE_BYTES) {
            let (bytes, footprint) = (&bytes[source.offset(image, row) as usize..], piece.footprint(true)?);
            let blocks = |image, row| &bytes[source.offset(image, row) as usize..][..footprint.row_bytes as usize];
            let keep = || self.with_blocks(part.texture, |kept| piece.mirror(&footprint, bytes, source, kept));
            let pitches = decoder.pitches(&piece);
            self.write_piece(&piece, pitches, piece.extent[2], |memory| decoder.fill(&piece, memory, blocks), keep)?;
        }
        Ok(())
    }

    /// Appends the blocks of a part that is not empty, in rows without gaps.
    pub fn read_decoded(&self, part: &Part, into: &mut Vec<u8>) -> Result<()> {
        let (Footprint { row_bytes, rows, images, .. }, (start, pitches)) = (part.footprint(false)?, part.in_shadow());
        self.with_blocks(part.texture, |blocks| {
            for offset in (0..images).flat_map(|image| (0..rows).map(move |row| pitches.offset(image, row))) {
                into.extend_from_slice(&blocks[start + offset as usize..][..row_bytes as usize]);
            }
        })
    }

    /// The blocks lie as they would in a shadow.
    fn with_blocks(&self, texture: &TextureObject, visit: impl FnOnce(&mut [u8])) -> Result<()> {
        self.driver.with_blocks(&texture.slot, |blocks| {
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
