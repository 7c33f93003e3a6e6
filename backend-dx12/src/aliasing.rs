//! Render targets that take turns in the same part of a heap.

use crate::{
    device::Device,
    memory::Placement,
    resource::{Texture, plan},
};
use rhi_abi::{
    SharedMemoryDesc, TextureDesc,
    sdk::{self, Result},
};

impl sdk::Aliasing for Device {
    type SharedMemory = Placement;

    fn create_shared_memory(&self, desc: &SharedMemoryDesc) -> Result<Placement> {
        let natives = desc.textures.iter().map(|texture| Ok(plan(&texture)?.0)).collect::<Result<Vec<_>>>()?;
        Placement::for_any_of(&self.gpu, &natives)
    }

    fn create_texture_in(&self, memory: &Placement, desc: &TextureDesc) -> Result<Texture> {
        Texture::new(&self.gpu, desc, Some(memory))
    }
}
