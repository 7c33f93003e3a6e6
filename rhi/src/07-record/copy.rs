//! Copies and clears.

use super::{CommandList, Recording, tracker::WHOLE_BUFFER};
use crate::{
    Result,
    object::{Buffer, BufferObject, BufferSlice, Part, Pitches, Rows, TextureRegion, Use},
};
use rhi_abi::{Aspect, Memory, TextureKind, command as abi, command::ObjectId};
use std::{ops::Range, sync::Arc};

/// A header and the struct.
const COPY_WORDS: usize = 1 + size_of::<abi::CopyBuffer>() / 8;

/// Checked rows in a buffer.
#[derive(Clone, Copy)]
pub(crate) struct BufferRows<'a> {
    pub buffer: &'a Arc<BufferObject>,
    pub offset: u64,
    pub pitches: Pitches,
}

/// One side of a copy.
enum Side<'a> {
    Buffer(&'a Arc<BufferObject>, Range<u64>),
    Texture(&'a Part<'a>),
}

impl CommandList {
    /// Zeroes a buffer, or a slice of it whose ends are multiples of 4.
    pub fn clear_buffer<'a>(&mut self, slice: impl Into<BufferSlice<'a>>) {
        let slice = slice.into();
        note!(self, clear_buffer { slice });
        self.copy("clear_buffer", |recording| {
            let range = slice.resolve(&recording.registry)?;
            slice.buffer.0.check_words(range.start, range.end - range.start)?;
            recording.clear_buffer(&slice.buffer.0, range.start..range.end.next_multiple_of(4))
        });
    }

    /// Copies a buffer, or a slice of it, to `offset` in another. Offsets are multiples of 4, and so is the size unless
    /// the copy ends where the destination does.
    pub fn copy_buffer<'a>(&mut self, source: impl Into<BufferSlice<'a>>, destination: &Buffer, offset: u64) {
        let source = source.into();
        note!(self, copy_buffer { source, destination, offset });
        self.copy("copy_buffer", |recording| {
            let Range { start, end } = source.resolve(&recording.registry)?;
            destination.0.slot.check_owner(&recording.registry)?;
            destination.0.check_words(offset, end - start)?;
            ensure!(
                start.is_multiple_of(4),
                Alignment,
                "offset {start} in {:?} must be a multiple of 4",
                source.buffer
            );
            ensure!(source.buffer != destination, Hazard, "{destination:?} is both the source and the destination");
            recording.copy_buffer(&source.buffer.0, start..end.next_multiple_of(4), &destination.0, offset)
        });
    }

    /// Copies rows from a buffer, or from a slice that starts at a multiple of the block's bytes, into a texture.
    pub fn copy_buffer_to_texture<'a>(
        &mut self,
        source: impl Into<BufferSlice<'a>>,
        rows: Rows,
        destination: impl Into<TextureRegion<'a>>,
    ) {
        let (source, destination) = (source.into(), destination.into());
        note!(self, copy_buffer_to_texture { source, rows, destination });
        self.copy_or_draw("copy_buffer_to_texture", |list| {
            let part = destination.resolve(&list.recording.registry)?;
            let rows = list.recording.rows(&source, rows, &part, true)?;
            if !part.is_drawn() {
                return list.recording.copy_buffer_to_texture(rows, &part);
            }
            list.for_host("copy_buffer_to_texture", |list, maker| {
                let stand_in = part.stand_in(maker)?;
                let plain = stand_in.mip(0).resolve(maker.registry())?;
                list.recording.copy_buffer_to_texture(rows, &plain)?;
                list.draw_part(maker, &plain, &part)
            });
            Ok(())
        });
    }

    /// Copies rows from a texture into a buffer, or into a slice that starts at a multiple of the block's bytes. Each
    /// image of a depth or stencil texture starts at a multiple of 4.
    pub fn copy_texture_to_buffer<'a>(
        &mut self,
        source: impl Into<TextureRegion<'a>>,
        destination: impl Into<BufferSlice<'a>>,
        rows: Rows,
    ) {
        let (source, destination) = (source.into(), destination.into());
        note!(self, copy_texture_to_buffer { source, destination, rows });
        self.copy_or_draw("copy_texture_to_buffer", |list| {
            let part = source.resolve(&list.recording.registry)?;
            let rows = list.recording.rows(&destination, rows, &part, false)?;
            if !part.is_drawn() {
                return list.recording.copy_texture_to_buffer(&part, rows);
            }
            list.for_host("copy_texture_to_buffer", |list, maker| {
                let stand_in = part.stand_in(maker)?;
                let plain = stand_in.mip(0).resolve(maker.registry())?;
                list.draw_part(maker, &part, &plain)?;
                list.recording.copy_texture_to_buffer(&plain, rows)
            });
            Ok(())
        });
    }

    /// Copies between regions of the same size, whose formats differ at most in sRGB. They may be different mips or
    /// layers of one texture.
    pub fn copy_texture<'a>(
        &mut self,
        source: impl Into<TextureRegion<'a>>,
        destination: impl Into<TextureRegion<'a>>,
    ) {
        let (source, destination) = (source.into(), destination.into());
        note!(self, copy_texture { source, destination });
        self.copy_or_draw("copy_texture", |list| {
            let registry = &list.recording.registry;
            let (from, to) = (source.resolve(registry)?, destination.resolve(registry)?);
            let (a, b) = (&**from.texture, &**to.texture);
            ensure!(
                a.format.linear() == b.format.linear(),
                Format,
                "{} is {:?}, and {} is {:?}",
                a.slot,
                a.format,
                b.slot,
                b.format
            );
            ensure!(
                a.samples == b.samples,
                Descriptor,
                "{} has {} samples, and {} has {}",
                a.slot,
                a.samples,
                b.slot,
                b.samples
            );
            ensure!(
                (a.kind == TextureKind::D1) == (b.kind == TextureKind::D1),
                Descriptor,
                "a 1D texture is copied only to another"
            );
            ensure!(
                [from.aspect, to.aspect] == [Aspect::All; 2],
                Format,
                "between textures, depth and stencil are copied together"
            );
            ensure!(
                from.extent == to.extent,
                Range,
                "{:?} texels of {} do not fit {:?} of {}",
                from.extent,
                a.slot,
                to.extent,
                b.slot
            );
            if !from.is_drawn() && !to.is_drawn() {
                return list.recording.copy_texture(&from, &to);
            }
            list.for_host("copy_texture", |list, maker| list.draw_part(maker, &from, &to));
            Ok(())
        });
    }

    fn copy(&mut self, call: &'static str, record: impl FnOnce(&mut Recording) -> Result<()>) {
        self.copy_or_draw(call, |list| record(&mut list.recording));
    }

    fn copy_or_draw(&mut self, call: &'static str, record: impl FnOnce(&mut Self) -> Result<()>) {
        self.attempt(call, |list| list.resolve_queries().and_then(|()| record(list)));
    }
}

/// The commands themselves, for arguments that have been checked.
impl Recording {
    fn rows<'a>(
        &self,
        slice: &BufferSlice<'a>,
        rows: Rows,
        part: &Part,
        writes_texture: bool,
    ) -> Result<BufferRows<'a>> {
        let (Range { start, end }, footprint) = (slice.resolve(&self.registry)?, part.footprint(writes_texture)?);
        let (pitches, block) = (rows.resolve(&footprint, end - start, part)?, footprint.block_bytes);
        let alignment = if part.texture.format.is_depth_stencil() { 4 } else { block };
        ensure!(
            start.is_multiple_of(alignment.into()),
            Alignment,
            "offset {start} in {:?} must be a multiple of {alignment}",
            slice.buffer
        );
        ensure!(
            pitches.row.is_multiple_of(block),
            Alignment,
            "the pitch, {}, must be a multiple of {block}",
            pitches.row
        );
        let image_bytes = pitches.offset(1, 0);
        ensure!(
            footprint.images <= 1 || image_bytes.is_multiple_of(alignment.into()),
            Alignment,
            "the images of {} are {image_bytes} bytes apart, which must be a multiple of {alignment}",
            part.texture.slot
        );
        // What is never stepped over is left tight, as APIs count these in texels and in signed integers.
        let image_rows = if footprint.images > 1 { pitches.rows } else { footprint.rows };
        let row = if footprint.images > 1 || footprint.rows > 1 || pitches.row < 1 << 24 {
            pitches.row
        } else {
            footprint.row_bytes
        };
        Ok(BufferRows { buffer: &slice.buffer.0, offset: start, pitches: Pitches { row, rows: image_rows } })
    }

    pub(crate) fn clear_buffer(&mut self, buffer: &Arc<BufferObject>, bytes: Range<u64>) -> Result<()> {
        if !bytes.is_empty() {
            let (_, buffer) = self.use_for_copy(None, Side::Buffer(buffer, bytes.clone()))?;
            self.stream.push(abi::ClearBuffer {
                offset: bytes.start,
                size: bytes.end - bytes.start,
                buffer,
                reserved: 0,
            });
        }
        Ok(())
    }

    pub(crate) fn copy_buffer(
        &mut self,
        from: &Arc<BufferObject>,
        bytes: Range<u64>,
        to: &Arc<BufferObject>,
        offset: u64,
    ) -> Result<()> {
        let (source_offset, size) = (bytes.start, bytes.end - bytes.start);
        if size > 0 {
            let (source, destination) =
                self.use_for_copy(Some(Side::Buffer(from, bytes)), Side::Buffer(to, offset..offset + size))?;
            let copy = abi::CopyBuffer { source, destination, source_offset, destination_offset: offset, size };
            self.last_copy = Some((self.stream.words().len(), copy));
            self.stream.push(copy);
        }
        Ok(())
    }

    /// Adds a copy to the last command, if it goes on in both buffers where that ends. It says whether it does.
    #[inline]
    pub(crate) fn lengthen_copy(
        &mut self,
        from: &BufferObject,
        bytes: Range<u64>,
        to: &BufferObject,
        offset: u64,
    ) -> bool {
        let (Some((position, mut copy)), size) = (self.last_copy, bytes.end - bytes.start) else { return false };
        let goes_on = position + COPY_WORDS == self.stream.words().len()
            && [bytes.start, offset] == [copy.source_offset + copy.size, copy.destination_offset + copy.size]
            && self.is_at(from, copy.source)
            && self.is_at(to, copy.destination)
            && self.write_on(to, offset..offset + size);
        if goes_on {
            copy.size += size;
            self.stream.replace(position, copy);
            self.last_copy = Some((position, copy));
        }
        goes_on
    }

    pub(crate) fn copy_buffer_to_texture(&mut self, rows: BufferRows, part: &Part) -> Result<()> {
        if !part.is_empty() {
            let (buffer, texture) = self.use_for_copy(Some(rows.side()), Side::Texture(part))?;
            let (source, destination) = (rows.region(buffer), region(part, texture));
            self.stream.push(abi::CopyBufferToTexture { source, destination, extent: part.extent, reserved: 0 });
        }
        Ok(())
    }

    pub(crate) fn copy_texture_to_buffer(&mut self, part: &Part, rows: BufferRows) -> Result<()> {
        if !part.is_empty() {
            let (texture, buffer) = self.use_for_copy(Some(Side::Texture(part)), rows.side())?;
            let (source, destination) = (region(part, texture), rows.region(buffer));
            self.stream.push(abi::CopyTextureToBuffer { source, destination, extent: part.extent, reserved: 0 });
        }
        Ok(())
    }

    pub(super) fn copy_texture(&mut self, from: &Part, to: &Part) -> Result<()> {
        if !from.is_empty() {
            let (source, destination) = self.use_for_copy(Some(Side::Texture(from)), Side::Texture(to))?;
            self.stream.push(abi::CopyTexture {
                source: region(from, source),
                destination: region(to, destination),
                extent: from.extent,
            });
        }
        Ok(())
    }

    fn use_for_copy(&mut self, source: Option<Side>, destination: Side) -> Result<(ObjectId, ObjectId)> {
        let clashes = |side: &Side, writes: bool| match side {
            Side::Buffer(buffer, bytes) => self.clashes(
                &buffer.slot,
                WHOLE_BUFFER,
                if writes { Use::CopyDestination } else { Use::Read },
                Some(bytes),
            ),
            // It may take its memory from a texture of the copies before.
            Side::Texture(part) if part.texture.memory.is_some() => true,
            Side::Texture(part) => self.clashes(&part.texture.slot, part.subresources(), texture_use(writes), None),
        };
        let clashes = source.as_ref().is_some_and(|source| clashes(source, false)) || clashes(&destination, true);
        self.in_copy_scope(clashes, |recording| {
            let source = source.map(|source| recording.use_side(source, false)).transpose()?;
            Ok((source.unwrap_or_default(), recording.use_side(destination, true)?))
        })
    }

    fn use_side(&mut self, side: Side, writes: bool) -> Result<ObjectId> {
        match side {
            Side::Buffer(buffer, _) if buffer.memory != Memory::Device => Ok(self.retain(buffer)),
            Side::Buffer(buffer, bytes) if writes => self.write_by_copy(buffer, bytes),
            Side::Buffer(buffer, _) => self.use_buffer(buffer, Use::Read),
            Side::Texture(part) => {
                self.use_texture(part.texture, part.subresources(), texture_use(writes), writes && part.overwrites())
            }
        }
    }
}

fn texture_use(writes: bool) -> Use {
    if writes { Use::CopyDestination } else { Use::CopySource }
}

fn region(part: &Part, texture: ObjectId) -> abi::TextureRegion {
    abi::TextureRegion { texture, mip: part.mip, origin: part.origin, aspect: part.aspect }
}

impl<'a> BufferRows<'a> {
    /// All of the buffer, since APIs differ in how far past the last row they count a copy as reaching.
    fn side(&self) -> Side<'a> {
        Side::Buffer(self.buffer, 0..u64::MAX)
    }

    fn region(&self, buffer: ObjectId) -> abi::BufferRegion {
        let Pitches { row: row_pitch, rows: rows_per_image } = self.pitches;
        abi::BufferRegion { offset: self.offset, buffer, row_pitch, rows_per_image, reserved: 0 }
    }
}
