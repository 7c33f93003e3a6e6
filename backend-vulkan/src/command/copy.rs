//! Copies, clears and query results.

use super::Encoder;
use crate::{convert, resource::Texture};
use ash::vk::{self, ImageLayout};
use rhi_abi::{
    Memory,
    command::{
        BufferRegion, ClearBuffer, CopyBuffer, CopyBufferToTexture, CopyTexture, CopyTextureToBuffer, ObjectId,
        ResolveQueries, TextureRegion,
    },
    sdk::{Error, Result},
};

impl Encoder<'_> {
    fn destination(&mut self, id: ObjectId) -> vk::Buffer {
        let buffer = self.list.buffer(id);
        self.reads_back |= buffer.memory == Memory::Readback;
        buffer.raw()
    }

    pub(super) fn clear_buffer(&mut self, clear: &ClearBuffer) {
        let buffer = self.destination(clear.buffer);
        let is_split = self.context.physical.workarounds.align_large_fills && clear.size >= 4096;
        let middle = if is_split { clear.offset.next_multiple_of(16) } else { clear.offset };
        for range in [clear.offset..middle, middle..clear.offset + clear.size].into_iter().filter(|it| !it.is_empty()) {
            // SAFETY: the range is of whole words inside the buffer.
            unsafe { self.device.cmd_fill_buffer(self.raw, buffer, range.start, range.end - range.start, 0) };
        }
    }

    pub(super) fn copy_buffer(&mut self, copy: &CopyBuffer) {
        let (source, destination) = (self.list.buffer(copy.source).raw(), self.destination(copy.destination));
        let region =
            vk::BufferCopy { src_offset: copy.source_offset, dst_offset: copy.destination_offset, size: copy.size };
        // SAFETY: the ranges are inside two different buffers.
        unsafe { self.device.cmd_copy_buffer(self.raw, source, destination, &[region]) };
    }

    pub(super) fn copy_buffer_to_texture(&self, copy: &CopyBufferToTexture) -> Result<()> {
        let (buffer, texture) =
            (self.list.buffer(copy.source.buffer).raw(), self.list.texture(copy.destination.texture));
        let region = buffer_image_copy(&copy.source, texture, &copy.destination, copy.extent)?;
        let layout = ImageLayout::TRANSFER_DST_OPTIMAL;
        // SAFETY: the regions are inside their resources, and a barrier has put the image in this layout.
        unsafe { self.device.cmd_copy_buffer_to_image(self.raw, buffer, texture.raw(), layout, &[region]) };
        Ok(())
    }

    pub(super) fn copy_texture_to_buffer(&mut self, copy: &CopyTextureToBuffer) -> Result<()> {
        let (texture, buffer) = (self.list.texture(copy.source.texture), self.destination(copy.destination.buffer));
        let region = buffer_image_copy(&copy.destination, texture, &copy.source, copy.extent)?;
        let layout = ImageLayout::TRANSFER_SRC_OPTIMAL;
        // SAFETY: the regions are inside their resources, and a barrier has put the image in this layout.
        unsafe { self.device.cmd_copy_image_to_buffer(self.raw, texture.raw(), layout, buffer, &[region]) };
        Ok(())
    }

    pub(super) fn copy_texture(&self, copy: &CopyTexture) {
        let (source, destination) =
            (self.list.texture(copy.source.texture), self.list.texture(copy.destination.texture));
        let [width, height, images] = copy.extent;
        let (src_subresource, src_offset) = corner(source, &copy.source, images);
        let (dst_subresource, dst_offset) = corner(destination, &copy.destination, images);
        let extent =
            vk::Extent3D { width, height, depth: if source.is_volume || destination.is_volume { images } else { 1 } };
        let region = vk::ImageCopy { src_subresource, src_offset, dst_subresource, dst_offset, extent };
        let (from, to) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
        // SAFETY: the regions are in different subresources, which barriers have put in these layouts.
        unsafe { self.device.cmd_copy_image(self.raw, source.raw(), from, destination.raw(), to, &[region]) };
    }

    pub(super) fn resolve_queries(&mut self, resolve: &ResolveQueries) {
        let ResolveQueries { offset, first, count, .. } = *resolve;
        let (set, buffer) = (self.list.query_set(resolve.set), self.destination(resolve.buffer));
        let (pool, stride) = (set.raw(), set.kind.result_bytes());
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        if self.context.physical.workarounds.clear_before_resolving_queries {
            self.clear_buffer(&ClearBuffer {
                buffer: resolve.buffer,
                offset,
                size: u64::from(count) * stride,
                ..Default::default()
            });
            let (stage, access) = (vk::PipelineStageFlags2::ALL_TRANSFER, vk::AccessFlags2::TRANSFER_WRITE);
            let order = [vk::MemoryBarrier2::default()
                .src_stage_mask(stage)
                .src_access_mask(access)
                .dst_stage_mask(stage)
                .dst_access_mask(access)];
            // SAFETY: the list is recording, outside any pass.
            unsafe {
                self.device.cmd_pipeline_barrier2(self.raw, &vk::DependencyInfo::default().memory_barriers(&order))
            };
        }
        // SAFETY: this list wrote each query, so the wait ends. Commands on one query run in order without a barrier.
        unsafe {
            self.device.cmd_copy_query_pool_results(self.raw, pool, first, count, buffer, offset, stride, flags);
            self.device.cmd_reset_query_pool(self.raw, pool, first, count);
        }
    }
}

/// Vulkan counts the slices of a 3D image as depth, and those of any other as layers.
fn corner(texture: &Texture, region: &TextureRegion, images: u32) -> (vk::ImageSubresourceLayers, vk::Offset3D) {
    let [x, y, z] = region.origin;
    let (z, base_array_layer, layer_count) = if texture.is_volume { (z, 0, 1) } else { (0, z, images) };
    let aspect_mask = convert::aspects(texture.format, region.aspect);
    let layers = vk::ImageSubresourceLayers { aspect_mask, mip_level: region.mip, base_array_layer, layer_count };
    (layers, vk::Offset3D { x: x as i32, y: y as i32, z: z as i32 })
}

fn buffer_image_copy(
    rows: &BufferRegion,
    texture: &Texture,
    region: &TextureRegion,
    [width, height, images]: [u32; 3],
) -> Result<vk::BufferImageCopy> {
    let block_bytes = texture.format.copy_bytes(region.aspect).ok_or_else(|| Error::unknown(region))?;
    let [block_width, block_height] = texture.format.block_size();
    let (image_subresource, image_offset) = corner(texture, region, images);
    // Vulkan takes pitches in texels. One that is never stepped over may be too large for that, so it is left out.
    let has_rows = height > block_height || images > 1;
    Ok(vk::BufferImageCopy {
        buffer_offset: rows.offset,
        buffer_row_length: if has_rows { rows.row_pitch / block_bytes * block_width } else { 0 },
        buffer_image_height: if images > 1 { rows.rows_per_image * block_height } else { 0 },
        image_subresource,
        image_offset,
        image_extent: vk::Extent3D { width, height, depth: if texture.is_volume { images } else { 1 } },
    })
}
