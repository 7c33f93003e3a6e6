//! Copies, one image at a time. Those that Direct3D cannot do directly pass through a scratch buffer.

use super::{
    Encoder,
    recorder::{footprint, subresource},
};
use crate::{
    convert,
    resource::{Buffer, Shape, Texture},
};
use rhi_abi::{
    Memory,
    command::*,
    sdk::{Error, Result},
};
use windows::Win32::Graphics::Direct3D12::*;

/// Colour images pass through in bands of at most this, and a list keeps a buffer up to this size for its next use.
const SCRATCH_SIZE: u64 = 4 << 20;

/// The last buffer is in use. Earlier commands may refer to the others, which proved too small.
#[derive(Default)]
pub(super) struct Scratch {
    buffers: Vec<Buffer>,
    state: D3D12_RESOURCE_STATES,
}

impl Scratch {
    pub fn reset(&mut self) {
        let kept = self.buffers.pop().filter(|buffer| buffer.size <= SCRATCH_SIZE);
        self.buffers.clear();
        self.buffers.extend(kept);
        self.state = D3D12_RESOURCE_STATE_COMMON;
    }
}

/// A rectangle of whole blocks in one plane of a layer or slice.
#[derive(Clone, Copy)]
struct Image<'a> {
    texture: &'a Texture,
    subresource: u32,
    plane: u32,
    origin: [u32; 3],
    size: [u32; 2],
    /// The size of the mip in whole blocks, which for Direct3D is its real size.
    mip_size: [u32; 2],
    block_bytes: u32,
}

impl<'a> Image<'a> {
    fn new(texture: &'a Texture, region: &TextureRegion, extent: [u32; 3], index: u32, plane: u32) -> Self {
        let shape = &texture.shape;
        let [block_width, block_height] = shape.format.block_size();
        let in_blocks =
            |[width, height]: [u32; 2]| [width.next_multiple_of(block_width), height.next_multiple_of(block_height)];
        let [x, y, z] = region.origin;
        let (layer, slice) = if shape.is_3d() { (0, z + index) } else { (z + index, 0) };
        Self {
            texture,
            subresource: shape.subresource(region.mip, layer, plane),
            plane,
            origin: [x, y, slice],
            size: in_blocks([extent[0], extent[1]]),
            mip_size: in_blocks(shape.mip_size(region.mip)),
            block_bytes: match (shape.planes(), plane) {
                (1, _) => shape.format.block_bytes(),
                (_, 0) => 4,
                _ => 1,
            },
        }
    }

    fn rows(&self) -> u32 {
        self.size[1] / self.texture.shape.format.block_size()[1]
    }

    fn row_bytes(&self) -> u32 {
        self.size[0] / self.texture.shape.format.block_size()[0] * self.block_bytes
    }

    fn scratch_pitch(&self) -> u32 {
        self.row_bytes().next_multiple_of(D3D12_TEXTURE_DATA_PITCH_ALIGNMENT)
    }

    fn location(&self) -> D3D12_TEXTURE_COPY_LOCATION {
        subresource(self.texture.raw(), self.subresource)
    }

    /// `None` for a whole subresource, which is the only way to copy depth, stencil and samples.
    fn region(&self) -> Option<D3D12_BOX> {
        let ([left, top, front], [width, height]) = (self.origin, self.size);
        let region = D3D12_BOX { left, top, front, right: left + width, bottom: top + height, back: front + 1 };
        (self.size != self.mip_size || self.texture.shape.is_3d()).then_some(region)
    }

    fn in_buffer(&self, buffer: &ID3D12Resource, offset: u64, pitch: u32) -> D3D12_TEXTURE_COPY_LOCATION {
        let format = convert::footprint_format(self.texture.shape.resource_format, self.plane);
        let [width, height] = self.size;
        footprint(
            buffer,
            offset,
            D3D12_SUBRESOURCE_FOOTPRINT { Format: format, Width: width, Height: height, Depth: 1, RowPitch: pitch },
        )
    }

    /// Its place in a buffer, if that is aligned as Direct3D demands.
    fn in_aligned_buffer(&self, rows: Rows) -> Option<D3D12_TEXTURE_COPY_LOCATION> {
        let pitch = if self.rows() == 1 { self.scratch_pitch() } else { rows.pitch };
        let is_aligned = rows.offset.is_multiple_of(D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT.into())
            && pitch.is_multiple_of(D3D12_TEXTURE_DATA_PITCH_ALIGNMENT);
        is_aligned.then(|| self.in_buffer(rows.buffer, rows.offset, pitch))
    }

    /// Its parts that fit the scratch buffer, each with its first row.
    fn bands(self) -> impl Iterator<Item = (u32, Self)> {
        let format = self.texture.shape.format;
        let most = if format.is_depth_stencil() { self.rows() } else { SCRATCH_SIZE as u32 / self.scratch_pitch() };
        let block_height = format.block_size()[1];
        (0..self.rows()).step_by(most as usize).map(move |first| {
            let mut band = self;
            band.origin[1] += first * block_height;
            band.size[1] = most.min(self.rows() - first) * block_height;
            (first, band)
        })
    }
}

/// Where an image's rows lie in a buffer.
#[derive(Clone, Copy)]
struct Rows<'a> {
    buffer: &'a ID3D12Resource,
    offset: u64,
    pitch: u32,
}

impl Rows<'_> {
    fn skip(self, rows: u64) -> Self {
        Self { offset: self.offset + rows * u64::from(self.pitch), ..self }
    }
}

impl<'a> Encoder<'a> {
    pub(super) fn clear_buffer(&mut self, clear: &ClearBuffer) {
        let (buffer, zeroes) = (self.list.buffer(clear.buffer), &self.device.zeroes);
        for done in (0..clear.size).step_by(zeroes.size as usize) {
            self.out.copy_buffer(
                buffer.raw(),
                clear.offset + done,
                zeroes.raw(),
                0,
                zeroes.size.min(clear.size - done),
            );
        }
    }

    pub(super) fn copy_buffer(&mut self, copy: &CopyBuffer) {
        let (from, to) = (self.list.buffer(copy.source), self.list.buffer(copy.destination));
        self.out.copy_buffer(to.raw(), copy.destination_offset, from.raw(), copy.source_offset, copy.size);
    }

    pub(super) fn copy_buffer_to_texture(&mut self, copy: &CopyBufferToTexture) -> Result<()> {
        let format = self.list.texture(copy.destination.texture).shape.format;
        if self.device.gpu.workarounds.draw_stencil_uploads && convert::plane(format, copy.destination.aspect) == 1 {
            return self.draw_stencil(copy);
        }
        for (image, rows) in self.images(&copy.destination, &copy.source, copy.extent) {
            if let Some(from) = image.in_aligned_buffer(rows) {
                self.out.copy_texture(image.location(), image.origin, from, None);
                continue;
            }
            for (first, band) in image.bands() {
                let scratch = self.scratch_for(&band, D3D12_RESOURCE_STATE_COPY_DEST)?;
                let staged = Rows { buffer: &scratch, offset: 0, pitch: band.scratch_pitch() };
                self.copy_rows(&band, staged, rows.skip(first.into()), true);
                self.upload_scratch(&band)?;
            }
        }
        Ok(())
    }

    pub(super) fn copy_texture_to_buffer(&mut self, copy: &CopyTextureToBuffer) -> Result<()> {
        for (image, rows) in self.images(&copy.source, &copy.destination, copy.extent) {
            if let Some(to) = image.in_aligned_buffer(rows) {
                self.out.copy_texture(to, [0; 3], image.location(), image.region());
                continue;
            }
            for (first, band) in image.bands() {
                self.download_scratch(&band)?;
                let scratch = self.scratch_for(&band, D3D12_RESOURCE_STATE_COPY_SOURCE)?;
                let staged = Rows { buffer: &scratch, offset: 0, pitch: band.scratch_pitch() };
                self.copy_rows(&band, rows.skip(first.into()), staged, false);
            }
        }
        Ok(())
    }

    pub(super) fn copy_texture(&mut self, copy: &CopyTexture) -> Result<()> {
        let (source, destination) =
            (self.list.texture(copy.source.texture), self.list.texture(copy.destination.texture));
        for index in 0..copy.extent[2] {
            for plane in 0..source.shape.planes() {
                let from = Image::new(source, &copy.source, copy.extent, index, plane);
                let to = Image::new(destination, &copy.destination, copy.extent, index, plane);
                let Shape { format, samples, .. } = source.shape;
                let is_at_risk = match format.is_depth_stencil() {
                    // vkd3d copies both planes at once, and only directly.
                    true if self.out.is_vkd3d && source.shape.planes() > 1 => false,
                    true => plane == 0 && samples == 1 && to.subresource > 0,
                    false => format.block_bytes() < 4 && copy.source.mip > copy.destination.mip,
                };
                let is_misdone = is_at_risk && self.device.gpu.workarounds.copy_through_buffer;
                if source.shape.dimension == destination.shape.dimension && !is_misdone {
                    self.out.copy_texture(to.location(), to.origin, from.location(), from.region());
                    continue;
                }
                // Direct copies between dimensions are an optional feature.
                for ((_, from), (_, to)) in from.bands().zip(to.bands()) {
                    self.download_scratch(&from)?;
                    self.upload_scratch(&to)?;
                }
            }
        }
        Ok(())
    }

    fn images(
        &self,
        region: &TextureRegion,
        layout: &BufferRegion,
        extent: [u32; 3],
    ) -> impl Iterator<Item = (Image<'a>, Rows<'a>)> + use<'a> {
        let (region, rows_per_image) = (*region, u64::from(layout.rows_per_image));
        let texture = self.list.texture(region.texture);
        let plane = convert::plane(texture.shape.format, region.aspect);
        let rows =
            Rows { buffer: self.list.buffer(layout.buffer).raw(), offset: layout.offset, pitch: layout.row_pitch };
        (0..extent[2]).map(move |index| {
            (Image::new(texture, &region, extent, index, plane), rows.skip(u64::from(index) * rows_per_image))
        })
    }

    fn copy_rows(&mut self, image: &Image, to: Rows, from: Rows, may_write_gaps: bool) {
        let (rows, row_bytes) = (u64::from(image.rows()), image.row_bytes());
        if to.pitch == from.pitch && (may_write_gaps || to.pitch == row_bytes) {
            let size = (rows - 1) * u64::from(to.pitch) + u64::from(row_bytes);
            return self.out.copy_buffer(to.buffer, to.offset, from.buffer, from.offset, size);
        }
        for row in 0..rows {
            self.out.copy_buffer(to.buffer, to.skip(row).offset, from.buffer, from.skip(row).offset, row_bytes.into());
        }
    }

    fn download_scratch(&mut self, image: &Image) -> Result<()> {
        let scratch = self.scratch_for(image, D3D12_RESOURCE_STATE_COPY_DEST)?;
        self.out.copy_texture(
            image.in_buffer(&scratch, 0, image.scratch_pitch()),
            [0; 3],
            image.location(),
            image.region(),
        );
        Ok(())
    }

    fn upload_scratch(&mut self, image: &Image) -> Result<()> {
        let scratch = self.scratch_for(image, D3D12_RESOURCE_STATE_COPY_SOURCE)?;
        self.out.copy_texture(
            image.location(),
            image.origin,
            image.in_buffer(&scratch, 0, image.scratch_pitch()),
            None,
        );
        Ok(())
    }

    /// The scratch buffer, in `state` and large enough for `image`.
    fn scratch_for(&mut self, image: &Image, state: D3D12_RESOURCE_STATES) -> Result<ID3D12Resource> {
        self.scratch_of(u64::from(image.scratch_pitch()) * u64::from(image.rows()), state)
    }

    pub(super) fn scratch_of(&mut self, size: u64, state: D3D12_RESOURCE_STATES) -> Result<ID3D12Resource> {
        let scratch = &mut *self.scratch;
        if scratch.buffers.last().is_none_or(|buffer| buffer.size < size) {
            let size = size.next_power_of_two().max(D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT.into());
            scratch.buffers.push(Buffer::internal(&self.device.gpu, "copy scratch", size, Memory::Device)?);
            scratch.state = D3D12_RESOURCE_STATE_COMMON;
        }
        let buffer = scratch.buffers.last().ok_or_else(|| Error::failed("there is no scratch buffer"))?.raw();
        if scratch.state != state {
            self.out.transition(buffer, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, [scratch.state, state]);
            self.out.flush_barriers();
            scratch.state = state;
        }
        Ok(buffer.clone())
    }
}
