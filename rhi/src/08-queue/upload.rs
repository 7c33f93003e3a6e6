//! Writes to buffers and textures.

use super::{Gpu, Queue, chunk::Chunk, staging::PIECE_BYTES};
use crate::{
    Result,
    object::{BufferObject, Footprint, Part, Pitches},
    record::BufferRows,
};
use rhi_abi::Memory;
use std::sync::Arc;

/// What Direct3D asks of the offset of rows in a buffer.
const ROWS_ALIGNMENT: u64 = 512;

/// Bytes that a program has written into upload memory.
pub(crate) struct Staged {
    chunk: Chunk,
    size: u64,
}

impl Staged {
    pub fn to_vec(&self) -> Result<Vec<u8>> {
        self.chunk.read(self.size).map(Vec::from)
    }
}

impl Gpu {
    /// The queue is not locked while `fill` runs, so that it may use the device.
    pub fn stage(&self, size: usize, fill: impl FnOnce(&mut [u8])) -> Result<Staged> {
        let padded = size.next_multiple_of(4) as u64;
        let mut chunk = self.take_chunk(Memory::Upload, padded)?;
        chunk.write(0..padded, |memory| {
            memory.fill(0);
            fill(&mut memory[..size]);
        });
        self.patiently(|| chunk.flush(0..padded))?;
        Ok(Staged { chunk, size: padded })
    }

    pub fn write_buffer(&self, buffer: &Arc<BufferObject>, offset: u64, bytes: &[u8]) -> Result<()> {
        self.realize(&**buffer)?;
        for (offset, bytes) in (offset..).step_by(PIECE_BYTES as usize).zip(bytes.chunks(PIECE_BYTES as usize)) {
            let size = bytes.len().next_multiple_of(4) as u64;
            let fill = |memory: &mut [u8]| {
                let (data, padding) = memory.split_at_mut(bytes.len());
                data.copy_from_slice(bytes);
                padding.fill(0);
            };
            let lock = || self.queue();
            self.through_staging((size, 16), fill, lock, |queue, staging, start| {
                queue.copy_in(staging, start, size, buffer, offset)
            })?;
        }
        Ok(())
    }

    pub fn write_staged(&self, buffer: &Arc<BufferObject>, offset: u64, Staged { chunk, size }: Staged) -> Result<()> {
        if size == 0 || !Arc::ptr_eq(&chunk.driver, &self.driver) {
            return self.write_buffer(buffer, offset, chunk.read(size)?);
        }
        self.realize(&**buffer)?;
        let mut queue = self.queue();
        let outcome = queue.copy_in(&chunk.buffer, 0, size, buffer, offset);
        queue.spend(Some(chunk));
        outcome
    }

    /// The rows are tightly packed.
    pub fn write_staged_rows(&self, part: &Part, footprint: &Footprint, Staged { chunk, size }: Staged) -> Result<()> {
        let pitches = Pitches { row: footprint.row_bytes, rows: footprint.rows };
        // Images of depth or stencil must start at whole words.
        let is_misplaced = part.texture.is_opaque() && !pitches.offset(1, 0).is_multiple_of(4);
        let is_decoded = part.texture.codec_on(&self.driver.adapter).is_some();
        if size == 0 || is_misplaced || is_decoded || !Arc::ptr_eq(&chunk.driver, &self.driver) {
            return self.write_texture(part, footprint, chunk.read(size)?, pitches);
        }
        self.realize(&**part.texture)?;
        let mut queue = self.patiently(|| {
            let mut queue = self.queue_for(part.texture);
            queue
                .copy_rows_in(BufferRows { buffer: &chunk.buffer, offset: 0, pitches }, part, &|| Ok(()))
                .map(|()| queue)
        })?;
        queue.spend(Some(chunk));
        Ok(())
    }

    pub fn write_texture(&self, part: &Part, footprint: &Footprint, bytes: &[u8], source: Pitches) -> Result<()> {
        self.driver.check_alive()?;
        if part.is_empty() {
            return Ok(());
        }
        self.realize(&**part.texture)?;
        if let Some(codec) = part.texture.codec_on(&self.driver.adapter) {
            return self.write_decoded(codec, part, bytes, source);
        }
        let (pitch, row_bytes) = (footprint.fast_pitch(), footprint.row_bytes as usize);
        for (piece, first_image, first_row) in part.pieces(footprint, pitch, PIECE_BYTES) {
            let Footprint { rows, images, .. } = piece.footprint(true)?;
            let fill = |memory: &mut [u8]| {
                for (index, row) in (0..).zip(memory.chunks_mut(pitch as usize)) {
                    let start = source.offset(first_image + index / rows, first_row + index % rows) as usize;
                    row[..row_bytes].copy_from_slice(&bytes[start..][..row_bytes]);
                }
            };
            self.write_piece(&piece, Pitches { row: pitch, rows }, images, fill, || Ok(()))?;
        }
        Ok(())
    }

    /// Each piece is a whole write, since other threads may use the texture between two. `in_order` runs with the copy.
    pub(super) fn write_piece(
        &self,
        piece: &Part,
        pitches: Pitches,
        images: u32,
        fill: impl FnMut(&mut [u8]),
        in_order: impl Fn() -> Result<()>,
    ) -> Result<()> {
        let lock = || self.queue_for(piece.texture);
        self.through_staging((pitches.offset(images, 0), ROWS_ALIGNMENT), fill, lock, |queue, buffer, offset| {
            queue.copy_rows_in(BufferRows { buffer, offset, pitches }, piece, &in_order)
        })
    }
}

impl Queue<'_> {
    fn copy_rows_in(&mut self, rows: BufferRows, part: &Part, in_order: &dyn Fn() -> Result<()>) -> Result<()> {
        if part.overwrites() {
            self.define(part.texture)?;
        } else {
            self.zero_texture(part.texture, part.subresources())?;
        }
        in_order()?;
        self.uploads().copy_buffer_to_texture(rows, part)?;
        self.mark_written(part.texture, part.subresources());
        Ok(())
    }

    fn copy_in(
        &mut self,
        staging: &Arc<BufferObject>,
        start: u64,
        size: u64,
        buffer: &Arc<BufferObject>,
        offset: u64,
    ) -> Result<()> {
        self.zero_buffer_around(buffer, offset..offset + size)?;
        // Programs write one object's uniforms after the other's, and a GPU takes about as long for any small copy.
        if self.uploads().lengthen_copy(staging, start..start + size, buffer, offset) {
            return Ok(());
        }
        self.uploads().copy_buffer(staging, start..start + size, buffer, offset)
    }
}
