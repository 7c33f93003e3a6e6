//! Render targets that take turns in the same memory.

use super::Texture;
use crate::{
    device::Device,
    memory::{Allocation, ImageNeeds},
};
use ash::vk;
use rhi_abi::{
    SharedMemoryDesc, TextureDesc,
    sdk::{self, Result},
};

impl sdk::Aliasing for Device {
    /// None if no memory suits all of the images, which then each get their own.
    type SharedMemory = Option<Allocation>;

    fn create_shared_memory(&self, desc: &SharedMemoryDesc) -> Result<Option<Allocation>> {
        let mut all = vk::MemoryRequirements { size: 0, alignment: 1, memory_type_bits: u32::MAX };
        for texture in desc.textures.iter() {
            // Vulkan 1.2 tells the needs only of an image that exists.
            let image = Texture::create_image(&self.context, &texture)?;
            let ImageNeeds { requirements, must_be_alone, .. } = ImageNeeds::of(&self.context, image.raw());
            (all.size, all.alignment) = (all.size.max(requirements.size), all.alignment.max(requirements.alignment));
            all.memory_type_bits &= if must_be_alone { 0 } else { requirements.memory_type_bits };
        }
        (all.memory_type_bits != 0).then(|| Allocation::for_images(&self.context, all)).transpose()
    }

    fn create_texture_in(&self, memory: &Option<Allocation>, desc: &TextureDesc) -> Result<Texture> {
        Texture::new(&self.context, desc, memory.as_ref())
    }
}
