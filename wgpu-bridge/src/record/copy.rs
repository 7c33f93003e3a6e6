//! Copies, clears and queries: what an encoder records outside passes.

use super::recording::Recording;
use crate::{
    failure::Result,
    object::valid,
    resource::{Buffer, Held, QuerySet, Region, Uses},
};
use std::{ops::Range, sync::Arc};
use wgpu::{BufferUsages, Extent3d, TexelCopyBufferInfo, TexelCopyTextureInfo, TextureUsages, custom::DispatchBuffer};

fn words<'a>(
    buffer: &'a DispatchBuffer,
    usage: BufferUsages,
    offset: u64,
    size: Option<u64>,
    uses: &mut Uses,
) -> Result<(Held<'a, rhi::Buffer>, Range<u64>)> {
    let buffer = valid::<Arc<Buffer>>(buffer.as_custom())?;
    uses.add(buffer);
    buffer.words(usage, offset, size)
}

fn region(corner: TexelCopyTextureInfo, size: Extent3d, usage: TextureUsages, uses: &mut Uses) -> Result<Region> {
    Region::new(corner, size, usage).inspect(|region| uses.add(&region.texture))
}

fn rows<'a>(
    info: TexelCopyBufferInfo<'a>,
    usage: BufferUsages,
    region: &Region,
    uses: &mut Uses,
) -> Result<(Held<'a, rhi::Buffer>, rhi::Rows)> {
    let (buffer, pitch) = (valid::<Arc<Buffer>>(info.buffer.as_custom())?, info.layout.bytes_per_row.unwrap_or(0));
    ensure!(pitch.is_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT), "`bytes_per_row` must be a multiple of 256");
    uses.add(buffer);
    Ok((buffer.bytes(usage, info.layout.offset, None)?.0, region.rows(info.layout)?))
}

impl Recording {
    pub fn clear_buffer(&mut self, buffer: &DispatchBuffer, offset: u64, size: Option<u64>) -> Result<()> {
        let (buffer, bytes) = words(buffer, BufferUsages::COPY_DST, offset, size, &mut self.uses)?;
        self.list()?.clear_buffer(buffer.slice(bytes));
        Ok(())
    }

    pub fn copy_buffer(
        &mut self,
        from: (&DispatchBuffer, u64),
        to: (&DispatchBuffer, u64),
        size: Option<u64>,
    ) -> Result<()> {
        let uses = &mut self.uses;
        let (from, bytes) = words(from.0, BufferUsages::COPY_SRC, from.1, size, uses)?;
        let (to, place) = words(to.0, BufferUsages::COPY_DST, to.1, Some(bytes.end - bytes.start), uses)?;
        self.list()?.copy_buffer(from.slice(bytes), &to, place.start);
        Ok(())
    }

    pub fn copy_buffer_to_texture(
        &mut self,
        from: TexelCopyBufferInfo,
        to: TexelCopyTextureInfo,
        size: Extent3d,
    ) -> Result<()> {
        let (uses, offset) = (&mut self.uses, from.layout.offset);
        let to = region(to, size, TextureUsages::COPY_DST, uses)?;
        let (from, rows) = rows(from, BufferUsages::COPY_SRC, &to, uses)?;
        self.list_for_textures()?.copy_buffer_to_texture(from.slice(offset..), rows, to.as_rhi());
        Ok(())
    }

    pub fn copy_texture_to_buffer(
        &mut self,
        from: TexelCopyTextureInfo,
        to: TexelCopyBufferInfo,
        size: Extent3d,
    ) -> Result<()> {
        let (uses, offset) = (&mut self.uses, to.layout.offset);
        let from = region(from, size, TextureUsages::COPY_SRC, uses)?;
        let (to, rows) = rows(to, BufferUsages::COPY_DST, &from, uses)?;
        self.list_for_textures()?.copy_texture_to_buffer(from.as_rhi(), to.slice(offset..), rows);
        Ok(())
    }

    pub fn copy_texture(&mut self, from: TexelCopyTextureInfo, to: TexelCopyTextureInfo, size: Extent3d) -> Result<()> {
        let uses = &mut self.uses;
        let from = region(from, size, TextureUsages::COPY_SRC, uses)?;
        let to = region(to, size, TextureUsages::COPY_DST, uses)?;
        let [is_from_row, is_to_row] = [&from, &to].map(|side| side.raw.kind() == rhi::TextureKind::D1);
        let is_direct = from.extent == to.extent && is_from_row == is_to_row;
        if is_direct || from.raw.format().linear() != to.raw.format().linear() {
            self.list_for_textures()?.copy_texture(from.as_rhi(), to.as_rhi());
            return Ok(());
        }
        // `rhi` copies neither between partial and whole blocks, nor between 1D and other textures.
        let desc = rhi::BufferDesc::new(from.bytes(), rhi::BufferUsage::empty()).label("copy_texture_to_texture");
        let between = self.device.create_buffer(&desc)?;
        let list = self.list_for_textures()?;
        list.copy_texture_to_buffer(from.as_rhi(), &between, rhi::Rows::TIGHT);
        list.copy_buffer_to_texture(&between, rhi::Rows::TIGHT, to.as_rhi());
        Ok(())
    }

    pub fn write_timestamp(&mut self, set: &Arc<QuerySet>, query: u32) -> Result<()> {
        self.uses.add(set);
        let set = set.queries(query, 1)?;
        self.list()?.write_timestamp(&set, query);
        Ok(())
    }

    pub fn resolve_queries(
        &mut self,
        set: &Arc<QuerySet>,
        first: u32,
        count: u32,
        to: &DispatchBuffer,
        offset: u64,
    ) -> Result<()> {
        ensure!(
            offset.is_multiple_of(wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT),
            "offset {offset} must be a multiple of 256"
        );
        self.uses.add(set);
        let (set, ranges) = (set.queries(first, count)?, set.result_ranges(first, count));
        let size = ranges.iter().map(|bytes| bytes.end - bytes.start).sum();
        let (to, _) = words(to, BufferUsages::QUERY_RESOLVE, offset, Some(size), &mut self.uses)?;
        let (list, mut at) = (self.list()?, offset);
        for bytes in ranges {
            list.copy_buffer(set.results().slice(bytes.clone()), &to, at);
            at += bytes.end - bytes.start;
        }
        Ok(())
    }
}
