//! The texture's side of a copy.

use super::Texture;
use crate::{convert, failure::Result, object::valid};
use std::sync::Arc;

pub(crate) struct Region {
    pub texture: Arc<Texture>,
    pub raw: rhi::Texture,
    mip: u32,
    origin: [u32; 3],
    /// WebGPU counts a partial block at the edge of a mip as whole, and `rhi` stops at the edge.
    pub extent: [u32; 3],
    aspect: rhi::Aspect,
}

impl Region {
    pub fn new(corner: wgpu::TexelCopyTextureInfo, size: wgpu::Extent3d, usage: wgpu::TextureUsages) -> Result<Self> {
        let texture = valid::<Arc<Texture>>(corner.texture.as_custom())?.clone();
        let (raw, mip, wgpu::Origin3d { x, y, z }) = (texture.raw.get()?.clone(), corner.mip_level, corner.origin);
        ensure!(texture.usage.contains(usage), "{raw:?} was not made with {usage:?}");
        let (origin, mut extent) = ([x, y, z], [size.width, size.height, size.depth_or_array_layers]);
        for (axis, block) in raw.format().block_size().into_iter().enumerate() {
            ensure!(extent[axis].is_multiple_of(block), "{size:?} is not whole blocks of {raw:?}");
            let edge = raw.mip_size(mip)[axis];
            if origin[axis].checked_add(extent[axis]) == Some(edge.next_multiple_of(block)) {
                extent[axis] = edge.saturating_sub(origin[axis]);
            }
        }
        Ok(Self { texture, raw, mip, origin, extent, aspect: convert::aspect(corner.aspect)? })
    }

    pub fn as_rhi(&self) -> rhi::TextureRegion<'_> {
        let ([x, y, z], [width, height, images]) = (self.origin, self.extent);
        self.raw.mip(self.mip).rect([x, y], [width, height]).layers(z..z.wrapping_add(images)).aspect(self.aspect)
    }

    /// Of its blocks, without gaps.
    pub fn bytes(&self) -> u64 {
        let (format, [width, height, images]) = (self.raw.format(), self.extent);
        let [across, down] = format.block_size();
        let factors = [width.div_ceil(across), height.div_ceil(down), images, format.block_bytes()];
        factors.into_iter().map(u64::from).fold(1, u64::saturating_mul)
    }

    pub fn rows(&self, layout: wgpu::TexelCopyBufferLayout) -> Result<rhi::Rows> {
        let (several_rows, several_images) = (self.extent[1] > self.raw.format().block_size()[1], self.extent[2] > 1);
        ensure!(layout.bytes_per_row.is_some() || !several_rows && !several_images, "`bytes_per_row` is needed");
        ensure!(layout.rows_per_image.is_some() || !several_images, "`rows_per_image` is needed");
        let mut rows = rhi::Rows::TIGHT;
        (rows.pitch, rows.per_image) = (layout.bytes_per_row, layout.rows_per_image);
        Ok(rows)
    }
}
