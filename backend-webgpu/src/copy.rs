//! Copies of texels.

use crate::{
    command::List,
    convert,
    js::Gpu,
    resource::{Texture, create_buffer},
    script::Script,
};
use rhi_abi::{Aspect, Format, TextureDesc, TextureKind, command::*, sdk::Result};
use serde_json::{Value, json};

const PITCH_ALIGNMENT: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Up,
    Down,
}

impl Way {
    fn back(self) -> Self {
        if self == Self::Up { Self::Down } else { Self::Up }
    }
}

#[derive(Clone, Copy)]
struct Transfer<'a> {
    buffer: u32,
    rows: BufferRegion,
    texture: &'a Texture,
    corner: TextureRegion,
    extent: [u32; 3],
}

pub(crate) fn upload(gpu: &Gpu, script: &mut Script, list: List, copy: &CopyBufferToTexture) -> Result<()> {
    let (buffer, texture) = (list.buffer(copy.source.buffer).raw.number, list.texture(copy.destination.texture));
    Transfer { buffer, rows: copy.source, texture, corner: copy.destination, extent: copy.extent }.add(
        gpu,
        script,
        Way::Up,
    )
}

pub(crate) fn download(gpu: &Gpu, script: &mut Script, list: List, copy: &CopyTextureToBuffer) -> Result<()> {
    let buffer = script.writing(list.buffer(copy.destination.buffer)).number;
    let texture = list.texture(copy.source.texture);
    Transfer { buffer, rows: copy.destination, texture, corner: copy.source, extent: copy.extent }.add(
        gpu,
        script,
        Way::Down,
    )
}

pub(crate) fn between_textures(script: &mut Script, list: List, copy: &CopyTexture) {
    let [source, destination] = [&copy.source, &copy.destination].map(|at| corner(list.texture(at.texture), at));
    let extent = whole_blocks(list.texture(copy.source.texture).format, copy.extent);
    script.call(json!(["copyTextureToTexture", source, destination, extent]));
}

fn corner(texture: &Texture, &TextureRegion { mip, origin, aspect, .. }: &TextureRegion) -> Value {
    json!({ "texture": texture.raw.json(), "mipLevel": mip, "origin": origin, "aspect": convert::aspect(aspect) })
}

/// WebGPU counts a partial block at the edge of a mip as a whole one.
fn whole_blocks(format: Format, [width, height, depth]: [u32; 3]) -> [u32; 3] {
    let [block_width, block_height] = format.block_size();
    [width.next_multiple_of(block_width), height.next_multiple_of(block_height), depth]
}

impl Transfer<'_> {
    fn add(self, gpu: &Gpu, script: &mut Script, way: Way) -> Result<()> {
        if self.rows.row_pitch.is_multiple_of(PITCH_ALIGNMENT) {
            self.add_whole(script, way, Some(self.rows.row_pitch));
        } else if self.texture.format.is_depth_stencil() {
            self.add_repitched(gpu, script, way)?;
        } else {
            self.add_each_row(script, way);
        }
        Ok(())
    }

    /// A single row needs no pitch.
    fn add_whole(&self, script: &mut Script, way: Way, pitch: Option<u32>) {
        let (offset, rows_per_image) = (self.rows.offset, pitch.map(|_| self.rows.rows_per_image));
        let rows = json!({ "buffer": { "$": self.buffer }, "offset": offset, "bytesPerRow": pitch, "rowsPerImage": rows_per_image });
        let (corner, extent) = (corner(self.texture, &self.corner), whole_blocks(self.texture.format, self.extent));
        script.call(match way {
            Way::Up => json!(["copyBufferToTexture", rows, corner, extent]),
            Way::Down => json!(["copyTextureToBuffer", corner, rows, extent]),
        });
    }

    fn add_each_row(&self, script: &mut Script, way: Way) {
        let (block_height, [width, height, depth]) = (self.texture.format.block_size()[1], self.extent);
        for (layer, row) in (0..depth).flat_map(|layer| (0..height.div_ceil(block_height)).map(move |row| (layer, row)))
        {
            let mut one = Self { extent: [width, block_height, 1], ..*self };
            let rows_before = u64::from(layer) * u64::from(self.rows.rows_per_image) + u64::from(row);
            one.rows.offset += rows_before * u64::from(self.rows.row_pitch);
            one.corner.origin[1] += row * block_height;
            one.corner.origin[2] += layer;
            one.add_whole(script, way, None);
        }
    }

    /// Depth and stencil are copied only whole, so their rows change pitch on the way through a texture of integers.
    fn add_repitched(self, gpu: &Gpu, script: &mut Script, way: Way) -> Result<()> {
        let format = match (self.texture.format, self.corner.aspect) {
            (Format::Stencil8, _) | (_, Aspect::Stencil) => Format::R8Uint,
            (Format::Depth16Unorm, _) => Format::R16Uint,
            _ => Format::R32Uint,
        };
        let (size @ [width, height, depth], kind) = (self.extent, TextureKind::D2Array);
        let plain = Texture::new(gpu, &TextureDesc { kind, format, size, mips: 1, samples: 1, ..Default::default() })?;
        let row_pitch = (width * format.block_bytes()).next_multiple_of(PITCH_ALIGNMENT);
        let spaced = create_buffer(gpu, "rows", u64::from(row_pitch) * u64::from(height) * u64::from(depth), 0)?;
        let rows = BufferRegion { row_pitch, rows_per_image: height, ..Default::default() };
        let outer = Transfer { texture: &plain, corner: TextureRegion::default(), ..self };
        let middle = Transfer { buffer: spaced.number, rows, ..outer };
        let mut steps = [(outer, way), (middle, way.back()), (Transfer { buffer: spaced.number, rows, ..self }, way)];
        if way == Way::Down {
            steps.reverse();
        }
        steps.into_iter().try_for_each(|(step, way)| step.add(gpu, script, way))?;
        script.temporaries.extend([plain.raw, spaced]);
        Ok(())
    }
}
