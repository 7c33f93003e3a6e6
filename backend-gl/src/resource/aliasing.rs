//! OpenGL cannot place a texture, so only the targets that are alike share one.

use super::Texture;
use crate::device::Device;
use rhi_abi::{
    SharedMemoryDesc, TextureDesc,
    sdk::{self, Error, Result, TextureLikeness},
};

impl sdk::Aliasing for Device {
    type SharedMemory = Vec<(TextureLikeness, Texture)>;

    fn create_shared_memory(&self, desc: &SharedMemoryDesc) -> Result<Self::SharedMemory> {
        let mut made = Vec::new();
        for texture in desc.distinct_textures() {
            match Texture::new(self, &texture) {
                Ok(native) => made.push((texture.likeness(), native)),
                Err(error) => {
                    self.destroy_shared_memory(made);
                    return Err(error);
                }
            }
        }
        Ok(made)
    }

    fn create_texture_in(&self, memory: &Self::SharedMemory, desc: &TextureDesc) -> Result<Texture> {
        let alike = memory.iter().find(|(likeness, _)| *likeness == desc.likeness());
        alike.map(|(_, texture)| texture.lend()).ok_or_else(|| Error::failed("the memory is for other textures"))
    }

    fn destroy_shared_memory(&self, memory: Self::SharedMemory) {
        memory.iter().for_each(|(_, texture)| texture.delete(&self.worker));
    }
}
