//! Writes to buffers and textures.

use super::{
    Gpu, Queue,
    staging::{CHUNK_BYTES, Chunk},
};
use crate::{
    Result,
    object::{BufferObject, Footprint, Part, Pitches},
    record::BufferRows,
};
use rhi_abi::Memory;
use std::sync::Arc;

/// What Direct3D asks of the offset of rows in a buffer.
pub(crate) const ROWS_ALIGNMENT: u64 = 512;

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
        let mut chunk = self.queue().take_chunk(Memory::Upload, padded)?;
        chunk.write(0..padded, |memory| {
            memory.fill(0);
            fill(&mut memory[..size]);
        });
        self.patiently(|| chunk.flush(0..padded))?;
        Ok(Staged { chunk, size: padded })
    }
}

impl Queue<'_> {
    pub fn write_buffer(&mut self, buffer: &Arc<BufferObject>, offset: u64, bytes: &[u8]) -> Result<()> {
        self.gpu.driver.check_alive()?;
        self.realize(&**buffer)?;
        for (offset, bytes) in (offset..).step_by(CHUNK_BYTES as usize).zip(bytes.chunks(CHUNK_BYTES as usize)) {
            let size = bytes.len().next_multiple_of(4) as u64;
            let fill = |memory: &mut [u8]| {
                let (data, padding) = memory.split_at_mut(bytes.len());
                data.copy_from_slice(bytes);
                padding.fill(0);
            };
            self.through_staging(size, 16, fill, |queue, staging, start| {
                queue.copy_in(staging, start, size, buffer, offset)
            })?;
        }
        Ok(())
    }

    pub fn write_staged(
        &mut self,
        buffer: &Arc<BufferObject>,
        offset: u64,
        Staged { chunk, size }: Staged,
    ) -> Result<()> {
        if size == 0 || !Arc::ptr_eq(&chunk.driver, &self.gpu.driver) {
            return self.write_buffer(buffer, offset, chunk.read(size)?);
        }
        self.gpu.driver.check_alive()?;
        self.realize(&**buffer)?;
        let result = self.copy_in(&chunk.buffer, 0, size, buffer, offset);
        let serial = self.next_serial();
        self.state.staging.spend(serial, chunk);
        result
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
        self.uploads().copy_buffer(staging, start..start + size, buffer, offset)
    }

    pub fn write_texture(&mut self, part: &Part, footprint: &Footprint, bytes: &[u8], source: Pitches) -> Result<()> {
        self.gpu.driver.check_alive()?;
        if part.is_empty() {
            return Ok(());
        }
        if part.overwrites() {
            self.define(part.texture)?;
        } else {
            self.zero_texture(part.texture, part.subresources())?;
        }
        match part.texture.codec_on(&self.gpu.driver.adapter) {
            Some(codec) => self.write_decoded(codec, part, bytes, source)?,
            None => self.write_rows(part, footprint, bytes, source)?,
        }
        self.mark_written(part.texture, part.subresources());
        Ok(())
    }

    fn write_rows(&mut self, part: &Part, footprint: &Footprint, bytes: &[u8], source: Pitches) -> Result<()> {
        let (pitch, row_bytes) = (footprint.fast_pitch(), footprint.row_bytes as usize);
        for (piece, first_image, first_row) in part.pieces(footprint, pitch, CHUNK_BYTES) {
            let Footprint { rows, images, .. } = piece.footprint(true)?;
            let pitches = Pitches { row: pitch, rows };
            let fill = |memory: &mut [u8]| {
                for (index, row) in (0..).zip(memory.chunks_mut(pitch as usize)) {
                    let start = source.offset(first_image + index / rows, first_row + index % rows) as usize;
                    row[..row_bytes].copy_from_slice(&bytes[start..][..row_bytes]);
                }
            };
            self.through_staging(pitches.offset(images, 0), ROWS_ALIGNMENT, fill, |queue, buffer, offset| {
                queue.uploads().copy_buffer_to_texture(BufferRows { buffer, offset, pitches }, &piece)
            })?;
        }
        Ok(())
    }
}
