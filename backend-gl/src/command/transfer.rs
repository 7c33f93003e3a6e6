//! Moving texels between buffers and images.

use crate::{
    context::Context,
    convert::Texel,
    resource::{Image, Texture},
};
use glow::{CompressedPixelUnpackData, HasContext, PixelPackData, PixelUnpackData};
use rhi_abi::{
    Format,
    command::{BufferRegion, TextureRegion},
    sdk::Result,
};

/// A corner of a box in an image.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub mip: u32,
    pub origin: [u32; 3],
}

impl From<&TextureRegion> for Place {
    fn from(&TextureRegion { mip, origin, .. }: &TextureRegion) -> Self {
        Self { mip, origin }
    }
}

impl Place {
    pub fn deeper(mut self, layers: u32) -> Self {
        self.origin[2] += layers;
        self
    }

    /// The mip, X, Y and Z.
    fn signed(self) -> [i32; 4] {
        [self.mip, self.origin[0], self.origin[1], self.origin[2]].map(u32::cast_signed)
    }
}

/// A box of texels in a buffer.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub buffer: glow::Buffer,
    pub offset: u32,
    pub pitch: u32,
    rows_per_image: u32,
    pub format: Format,
    pub extent: [u32; 3],
    /// The extent in blocks.
    pub blocks: [u32; 3],
}

impl Rows {
    pub fn new(buffer: glow::Buffer, region: &BufferRegion, format: Format, extent: [u32; 3]) -> Self {
        let [block_width, block_height] = format.block_size();
        let blocks @ [width, height, depth] =
            [extent[0].div_ceil(block_width), extent[1].div_ceil(block_height), extent[2]];
        // A step that is never taken may be larger than OpenGL's numbers.
        let pitch = if height > 1 || depth > 1 { region.row_pitch } else { width * format.block_bytes() };
        let rows_per_image = if depth > 1 { region.rows_per_image } else { height };
        Self { buffer, offset: region.offset as u32, pitch, rows_per_image, format, extent, blocks }
    }

    /// The bytes from the first texel to the last.
    pub fn span(&self) -> u64 {
        let [width, height, depth] = self.blocks.map(u64::from);
        let rows = (depth - 1) * u64::from(self.rows_per_image) + height - 1;
        rows * u64::from(self.pitch) + width * u64::from(self.format.block_bytes())
    }

    pub fn image_offset(&self, layer: u32) -> u32 {
        self.offset + layer * self.rows_per_image * self.pitch
    }

    /// One slice or layer of them.
    pub fn layer(&self, layer: u32) -> Self {
        let (extent, blocks) = ([self.extent[0], self.extent[1], 1], [self.blocks[0], self.blocks[1], 1]);
        Self { offset: self.image_offset(layer), rows_per_image: blocks[1], extent, blocks, ..*self }
    }

    /// One row of blocks of a single layer, with how far down it lies.
    fn row(&self, row: u32) -> (Self, u32) {
        let (block_height, [width, height, _]) = (self.format.block_size()[1], self.extent);
        let (offset, top) = (self.offset + row * self.pitch, row * block_height);
        let (extent, blocks) = ([width, block_height.min(height - top), 1], [self.blocks[0], 1, 1]);
        (Self { offset, pitch: blocks[0] * self.format.block_bytes(), rows_per_image: 1, extent, blocks, ..*self }, top)
    }

    pub fn bind_for_packing(&self, context: &Context) {
        use glow::*;
        let blocks = [
            PACK_COMPRESSED_BLOCK_WIDTH,
            PACK_COMPRESSED_BLOCK_HEIGHT,
            PACK_COMPRESSED_BLOCK_DEPTH,
            PACK_COMPRESSED_BLOCK_SIZE,
        ];
        self.bind(context, PIXEL_PACK_BUFFER, [PACK_ROW_LENGTH, PACK_IMAGE_HEIGHT], blocks);
    }

    fn bind_for_unpacking(&self, context: &Context) {
        use glow::*;
        let blocks = [
            UNPACK_COMPRESSED_BLOCK_WIDTH,
            UNPACK_COMPRESSED_BLOCK_HEIGHT,
            UNPACK_COMPRESSED_BLOCK_DEPTH,
            UNPACK_COMPRESSED_BLOCK_SIZE,
        ];
        self.bind(context, PIXEL_UNPACK_BUFFER, [UNPACK_ROW_LENGTH, UNPACK_IMAGE_HEIGHT], blocks);
    }

    fn bind(&self, context: &Context, target: u32, steps: [u32; 2], blocks: [u32; 4]) {
        let ([width, height], bytes) = (self.format.block_size(), self.format.block_bytes());
        let steps = steps.into_iter().zip([self.pitch / bytes * width, self.rows_per_image * height]);
        let has_blocks = self.format.is_compressed() && !context.abilities.is_es();
        let blocks = blocks.into_iter().zip([width, height, 1, bytes]).filter(|_| has_blocks);
        // SAFETY: the context is current.
        unsafe {
            context.gl.bind_buffer(target, Some(self.buffer));
            steps.chain(blocks).for_each(|(name, value)| context.gl.pixel_store_i32(name, value as i32));
        }
    }
}

pub(super) fn upload(context: &Context, rows: &Rows, image: &Image, place: Place) {
    // OpenGL ES takes blocks only without gaps, and a cube takes its faces one by one.
    let is_packed = context.abilities.is_es() && image.format.is_compressed();
    if rows.extent[2] > 1 && (is_packed || image.target == glow::TEXTURE_CUBE_MAP) {
        (0..rows.extent[2]).for_each(|layer| upload(context, &rows.layer(layer), image, place.deeper(layer)));
    } else if is_packed && rows.pitch != rows.blocks[0] * image.format.block_bytes() {
        for (row, top) in (0..rows.blocks[1]).map(|row| rows.row(row)) {
            let [x, y, z] = place.origin;
            upload_box(context, &row, image, Place { origin: [x, y + top, z], ..place });
        }
    } else {
        upload_box(context, rows, image, place);
    }
}

fn upload_box(context: &Context, rows: &Rows, image: &Image, place: Place) {
    let (gl, &Image { target, texel: Texel { internal, channels, component }, .. }) = (&context.gl, image);
    // On OpenGL ES such bytes have been swapped.
    let channels = if context.abilities.is_es() && channels == glow::BGRA { glow::RGBA } else { channels };
    let plane = match target {
        glow::TEXTURE_2D => Some(target),
        glow::TEXTURE_CUBE_MAP => Some(glow::TEXTURE_CUBE_MAP_POSITIVE_X + place.origin[2]),
        _ => None,
    };
    let ([mip, x, y, z], [width, height, depth]) = (place.signed(), rows.extent.map(u32::cast_signed));
    rows.bind_for_unpacking(context);
    // SAFETY: the context is current, and the offset is into the bound buffer.
    unsafe {
        gl.bind_texture(target, Some(image.name));
        if image.format.is_compressed() {
            // The size that OpenGL wants leaves out the gaps between rows.
            let size = rows.blocks.iter().product::<u32>() * image.format.block_bytes();
            let blocks = CompressedPixelUnpackData::BufferRange(rows.offset..rows.offset + size);
            match plane {
                Some(plane) => gl.compressed_tex_sub_image_2d(plane, mip, x, y, width, height, internal, blocks),
                _ => gl.compressed_tex_sub_image_3d(target, mip, x, y, z, width, height, depth, internal, blocks),
            }
        } else {
            let texels = PixelUnpackData::BufferOffset(rows.offset);
            match (plane, context.more.tex_sub_image_1d.filter(|_| target == glow::TEXTURE_1D)) {
                (_, Some(write)) => write(target, mip, x, width, channels, component, rows.offset as usize),
                (Some(plane), _) => gl.tex_sub_image_2d(plane, mip, x, y, width, height, channels, component, texels),
                _ => gl.tex_sub_image_3d(target, mip, x, y, z, width, height, depth, channels, component, texels),
            }
        }
    }
}

/// Reads a box of a colour texture, which OpenGL ES cannot.
pub(super) fn download(context: &Context, texture: &Texture, place: Place, rows: &Rows) -> Result<()> {
    let (Context { gl, more, .. }, image) = (context, &texture.image);
    let (Texel { channels, component, .. }, compressed) = (image.texel, image.format.is_compressed());
    let ([mip, x, y, z], [width, height, depth]) = (place.signed(), rows.extent.map(u32::cast_signed));
    let (name, start) = (image.name.0.get(), rows.offset as usize);
    rows.bind_for_packing(context);
    // SAFETY: the context is current, and the offset is into the bound buffer.
    unsafe {
        let read_whole = |image: &Image, mip| {
            gl.bind_texture(image.target, Some(image.name));
            match more.get_compressed_tex_image.filter(|_| compressed) {
                Some(read) => read(image.target, mip, start),
                None => {
                    gl.get_tex_image(image.target, mip, channels, component, PixelPackData::BufferOffset(rows.offset))
                }
            }
        };
        let is_misread = image.target == glow::TEXTURE_3D && z > 0 && context.workarounds.copy_slices_to_read;
        match more.get_texture_sub_image.zip(more.get_compressed_texture_sub_image).filter(|_| !is_misread) {
            Some((_, read)) if compressed => read(name, mip, x, y, z, width, height, depth, i32::MAX, start),
            Some((read, _)) => read(name, mip, x, y, z, width, height, depth, channels, component, i32::MAX, start),
            None if rows.extent == texture.mip_size(place.mip) => read_whole(image, mip),
            // OpenGL 4.3 reads only whole mips, so the box becomes one.
            None => {
                let part = Image::new(context, image.target, image.format, rows.extent, 1, 1)?;
                copy_image(context, image, place, &part, Place::default(), rows.extent);
                read_whole(&part, 0);
                gl.delete_texture(part.name);
            }
        }
    }
    Ok(())
}

pub(crate) fn copy_image(
    context: &Context,
    source: &Image,
    from: Place,
    destination: &Image,
    to: Place,
    extent: [u32; 3],
) {
    let ([mip, x, y, z], [to_mip, to_x, to_y, to_z]) = (from.signed(), to.signed());
    let [width, height, depth] = extent.map(u32::cast_signed);
    let (&Image { name, target, .. }, &Image { name: to_name, target: to_target, .. }) = (source, destination);
    // SAFETY: the context is current.
    unsafe {
        context.gl.copy_image_sub_data(
            name, target, mip, x, y, z, to_name, to_target, to_mip, to_x, to_y, to_z, width, height, depth,
        )
    }
}
