//! The copy commands.

use super::{
    List,
    transfer::{Place, Rows, copy_image, download, upload},
};
use crate::{
    framebuffer::Targets,
    gpu::Gpu,
    resource::{Buffer, Image, Texture},
};
use glow::HasContext;
use rhi_abi::{Aspect, Format, command::*, sdk::Result};
use std::ptr;

/// The format whose bytes a copy of this aspect has.
fn aspect_format(format: Format, aspect: Aspect) -> Format {
    match (format, aspect) {
        (_, Aspect::Stencil) => Format::Stencil8,
        (Format::Depth32FloatStencil8, _) => Format::Depth32Float,
        _ => format,
    }
}

impl Gpu {
    pub(super) fn clear_buffer(&mut self, list: List, clear: &ClearBuffer) -> Result<()> {
        let (buffer, fill) = (list.buffer(clear.buffer).name, self.context.more.clear_buffer_sub_data);
        let Some(fill) = fill else { return self.copy_zeroes(buffer, clear.offset as u32, clear.size as u32) };
        let (target, offset, size) = (glow::COPY_WRITE_BUFFER, clear.offset as isize, clear.size as isize);
        // SAFETY: the context is current, and null stands for zeroes.
        unsafe {
            self.context.gl.bind_buffer(target, Some(buffer));
            fill(target, glow::R32UI, offset, size, glow::RED_INTEGER, glow::UNSIGNED_INT, ptr::null());
        }
        Ok(())
    }

    pub(super) fn copy_buffer(&self, list: List, copy: &CopyBuffer) {
        let (gl, source) = (&self.context.gl, list.buffer(copy.source));
        let [from, to, size] = [copy.source_offset, copy.destination_offset, copy.size].map(|bytes| bytes as i32);
        // SAFETY: the context is current, and the host has checked the ranges and leaves them alone while in flight.
        unsafe {
            gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(list.buffer(copy.destination).name));
            if let Some(bytes) = source.emulated(copy.source_offset, copy.size) {
                gl.buffer_sub_data_u8_slice(glow::COPY_WRITE_BUFFER, to, bytes);
            } else {
                gl.bind_buffer(glow::COPY_READ_BUFFER, Some(source.name));
                gl.copy_buffer_sub_data(glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER, from, to, size);
            }
        }
    }

    pub(super) fn copy_buffer_to_texture(&mut self, list: List, copy: &CopyBufferToTexture) -> Result<()> {
        let (buffer, texture) = (list.buffer(copy.source.buffer), list.texture(copy.destination.texture));
        let format = aspect_format(texture.image.format, copy.destination.aspect);
        let (rows, place) = (Rows::new(buffer.name, &copy.source, format, copy.extent), Place::from(&copy.destination));
        // SAFETY: the context is current, and the host has checked the range and leaves it alone while in flight.
        unsafe {
            if let Some(bytes) = buffer.emulated(copy.source.offset, rows.span()) {
                self.context.gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer.name));
                self.context.gl.buffer_sub_data_u8_slice(glow::COPY_WRITE_BUFFER, copy.source.offset as i32, bytes);
            }
        }
        if format == Format::Stencil8 {
            return self.write_stencil(&rows, &texture.image, place);
        }
        if self.context.abilities.is_es() && format.linear() == Format::Bgra8Unorm {
            return self.upload_swapped(&rows, &texture.image, place);
        }
        texture.images().for_each(|image| upload(&self.context, &rows, image, place));
        Ok(())
    }

    pub(super) fn copy_texture_to_buffer(&mut self, list: List, copy: &CopyTextureToBuffer) -> Result<()> {
        let (buffer, texture) = (list.buffer(copy.destination.buffer), list.texture(copy.source.texture));
        let format = aspect_format(texture.image.format, copy.source.aspect);
        let (rows, place) = (Rows::new(buffer.name, &copy.destination, format, copy.extent), Place::from(&copy.source));
        match format.is_depth_stencil() {
            true => self.download_aspect(&texture.image, place, &rows),
            false => self.download_color(texture, place, &rows),
        }
    }

    fn download_color(&mut self, texture: &Texture, place: Place, rows: &Rows) -> Result<()> {
        match self.context.abilities.is_es() {
            true => self.fetch_texels(&texture.image, place, rows),
            false => download(&self.context, texture, place, rows),
        }
    }

    /// Reads the depth or the stencil, as the format of the rows says.
    pub(super) fn download_aspect(&mut self, image: &Image, place: Place, rows: &Rows) -> Result<()> {
        if self.context.abilities.is_es() {
            return self.fetch_texels(image, place, rows);
        }
        // OpenGL 4.3 reads stencil only from a framebuffer.
        let (channels, component) = match rows.format {
            Format::Stencil8 => (glow::STENCIL_INDEX, glow::UNSIGNED_BYTE),
            Format::Depth16Unorm => (glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT),
            _ => (glow::DEPTH_COMPONENT, glow::FLOAT),
        };
        let [width, height, layers] = rows.extent;
        rows.bind_for_packing(&self.context);
        for layer in 0..layers {
            let source = Targets::depth(image.attachment(place.mip, place.origin[2] + layer));
            self.framebuffers.bind(&self.context, &source)?;
            let start = glow::PixelPackData::BufferOffset(rows.image_offset(layer));
            // SAFETY: the context is current, and the offset is into the bound buffer.
            unsafe { self.context.gl.read_pixels(0, 0, width as i32, height as i32, channels, component, start) }
        }
        Ok(())
    }

    pub(super) fn copy_texture(&mut self, list: List, copy: &CopyTexture) -> Result<()> {
        let (source, destination) = (list.texture(copy.source.texture), list.texture(copy.destination.texture));
        let (from, to, format) = (Place::from(&copy.source), Place::from(&copy.destination), source.image.format);
        if Image::reinterprets(format) || destination.images().all(|image| image.format == format) {
            destination
                .images()
                .for_each(|image| copy_image(&self.context, &source.image, from, image, to, copy.extent));
            return Ok(());
        }
        let [width, height] = [0, 1].map(|axis| copy.extent[axis].div_ceil(format.block_size()[axis]));
        let packed =
            BufferRegion { row_pitch: width * format.block_bytes(), rows_per_image: height, ..Default::default() };
        let size = u64::from(packed.row_pitch) * u64::from(height);
        let between = Buffer::scratch(&self.context, size)?;
        let rows = Rows::new(between.name, &packed, format, [copy.extent[0], copy.extent[1], 1]);
        let copied = (0..copy.extent[2]).try_for_each(|layer| {
            self.download_color(source, from.deeper(layer), &rows)?;
            destination.images().for_each(|image| upload(&self.context, &rows, image, to.deeper(layer)));
            Ok(())
        });
        // SAFETY: the context is current, and OpenGL keeps the storage until the GPU is done with it.
        unsafe { self.context.gl.delete_buffer(between.name) }
        copied
    }
}
