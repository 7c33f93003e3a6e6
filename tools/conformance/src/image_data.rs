//! Textures full of noise, with a copy of what they should hold.

use crate::{
    case::Outcome,
    check::{Texel, noise, same, texel},
    gpu::Gpu,
    waiting,
};
use rhi::{Format, Texture, TextureDesc, TextureKind, TextureRegion};

/// A name, a kind and a size for each shape of texture. The arrays of 1 and 6 could be taken for other kinds.
pub const SHAPES: [(&str, TextureKind, [u32; 3]); 9] = [
    ("1d", TextureKind::D1, [13, 1, 1]),
    ("2d", TextureKind::D2, [13, 7, 1]),
    ("array-of-1", TextureKind::D2Array, [8, 4, 1]),
    ("array-of-3", TextureKind::D2Array, [5, 6, 3]),
    ("array-of-6", TextureKind::D2Array, [4, 4, 6]),
    ("cube", TextureKind::Cube, [4, 4, 6]),
    ("cube-array-of-1", TextureKind::CubeArray, [4, 4, 6]),
    ("cube-array-of-2", TextureKind::CubeArray, [4, 4, 12]),
    ("3d", TextureKind::D3, [6, 5, 4]),
];

/// A box of texels in one mip.
#[derive(Clone, Copy)]
pub struct Area {
    pub mip: u32,
    pub origin: [u32; 3],
    pub extent: [u32; 3],
}

impl Area {
    pub fn new(mip: u32, origin: [u32; 3], extent: [u32; 3]) -> Self {
        Self { mip, origin, extent }
    }
}

pub struct Image {
    pub texture: Texture,
    mips: Vec<Vec<u8>>,
}

impl Image {
    /// A new texture, which holds zeroes.
    pub fn blank(gpu: &Gpu, desc: &TextureDesc) -> Outcome<Self> {
        let texture = gpu.texture(desc)?;
        let bytes = |mip| blocks(desc.format, texture.mip_size(mip)) * desc.format.block_bytes();
        Ok(Self { mips: (0..desc.mips).map(|mip| vec![0; bytes(mip) as usize]).collect(), texture })
    }

    pub fn noise(gpu: &Gpu, desc: &TextureDesc, seed: u32) -> Outcome<Self> {
        let mut image = Self::blank(gpu, desc)?;
        for mip in 0..desc.mips {
            image.write_noise(gpu, image.whole(mip), seed * 16 + mip)?;
        }
        Ok(image)
    }

    pub fn whole(&self, mip: u32) -> Area {
        Area::new(mip, [0; 3], self.texture.mip_size(mip))
    }

    pub fn region(&self, Area { mip, origin: [x, y, z], extent: [width, height, depth] }: Area) -> TextureRegion<'_> {
        self.texture.mip(mip).rect([x, y], [width, height]).layers(z..z + depth)
    }

    pub fn write_noise(&mut self, gpu: &Gpu, area: Area, seed: u32) -> Outcome {
        let format = self.texture.format();
        let data = noise::blocks(format, blocks(format, area.extent), seed);
        self.set(area, &data);
        Ok(gpu.write_texture(self.region(area), &data)?)
    }

    /// As [`Self::write_noise`], straight into staging memory.
    pub fn fill_with_noise(&mut self, gpu: &Gpu, area: Area, seed: u32) -> Outcome {
        let format = self.texture.format();
        let data = noise::blocks(format, blocks(format, area.extent), seed);
        self.set(area, &data);
        Ok(gpu.write_texture_with(self.region(area), |memory| memory.copy_from_slice(&data))?)
    }

    /// What an area should hold, tightly packed.
    pub fn get(&self, area: Area) -> Vec<u8> {
        self.offsets(area).into_iter().map(|at| self.mips[area.mip as usize][at]).collect()
    }

    /// Notes what an area should hold from now on.
    pub fn set(&mut self, area: Area, bytes: &[u8]) {
        self.offsets(area).into_iter().zip(bytes).for_each(|(at, byte)| self.mips[area.mip as usize][at] = *byte);
    }

    /// What a shader should read from a texel.
    pub fn texel(&self, mip: u32, at: [u32; 3]) -> Texel {
        let format = self.texture.format();
        texel::shader_value(format, texel::decode(format, &self.get(Area::new(mip, at, [1; 3]))))
    }

    /// Fails unless every mip holds what it should.
    pub fn check(&self, gpu: &Gpu) -> Outcome {
        (0..self.texture.mips()).try_for_each(|mip| self.check_area(gpu, self.whole(mip)))
    }

    pub fn check_area(&self, gpu: &Gpu, area: Area) -> Outcome {
        let what = format_args!("the bytes of {:?} texels at {:?} in mip {}", area.extent, area.origin, area.mip);
        same(what, &waiting::bytes(gpu.read_texture(self.region(area))?)?, &self.get(area))
    }

    fn offsets(&self, Area { mip, origin, extent }: Area) -> Vec<usize> {
        let format = self.texture.format();
        let [size, origin, extent] = [self.texture.mip_size(mip), origin, extent].map(|at| in_blocks(format, at));
        let bytes = format.block_bytes();
        let rows = (0..extent[2]).flat_map(|z| (0..extent[1]).map(move |y| (origin[2] + z) * size[1] + origin[1] + y));
        let starts = rows.map(|row| (row * size[0] + origin[0]) * bytes);
        starts.flat_map(|start| start as usize..(start + extent[0] * bytes) as usize).collect()
    }
}

pub fn in_blocks(format: Format, [width, height, depth]: [u32; 3]) -> [u32; 3] {
    let [block_width, block_height] = format.block_size();
    [width.div_ceil(block_width), height.div_ceil(block_height), depth]
}

fn blocks(format: Format, extent: [u32; 3]) -> u32 {
    in_blocks(format, extent).iter().product()
}
