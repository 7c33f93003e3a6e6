//! wgpu cannot place a texture, so only the targets that are alike share one.

use crate::device::Device;
use rhi_abi::{
    SharedMemoryDesc, TextureDesc,
    sdk::{self, Device as _, Error, Result, TextureLikeness},
};

impl sdk::Aliasing for Device {
    type SharedMemory = Vec<(TextureLikeness, wgpu::Texture)>;

    fn create_shared_memory(&self, desc: &SharedMemoryDesc) -> Result<Self::SharedMemory> {
        desc.distinct_textures().map(|texture| Ok((texture.likeness(), self.create_texture(&texture)?))).collect()
    }

    fn create_texture_in(&self, memory: &Self::SharedMemory, desc: &TextureDesc) -> Result<wgpu::Texture> {
        let alike = memory.iter().find(|(likeness, _)| *likeness == desc.likeness());
        alike.map(|(_, texture)| texture.clone()).ok_or_else(|| Error::failed("the memory is for other textures"))
    }
}
