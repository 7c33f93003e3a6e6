//! Counts of work and memory.

use super::Device;
use crate::{
    Result,
    backend::{Heaps, downcast},
    object::{BufferObject, SharedMemoryObject, TextureObject},
    record::FrameStatistics,
};
use rhi_abi::{Features, Memory};

/// What a device holds now. Objects count until the GPU has finished with them, and the host's own count too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryStatistics {
    /// Objects of every kind.
    pub objects: u64,
    /// The bytes of buffers.
    pub buffer_bytes: u64,
    /// The bytes of textures, without the driver's padding.
    pub texture_bytes: u64,
    /// The bytes through which uploads and readbacks pass.
    pub staging_bytes: u64,
    /// The bytes that the backend has taken from the driver, used or not. Zero if its API does not tell.
    pub reserved_bytes: u64,
}

impl Device {
    /// The GPU memory of an acceleration structure as of the latest submission, with its copy of its input. The wgpu backend
    /// tells only that of the copy.
    pub fn structure_bytes(&self, structure: &crate::AccelerationStructure) -> u64 {
        let form = structure.0.slot.check_owner(self.registry()).map_or(0, |()| self.gpu().form_bytes(&structure.0));
        structure.0.source.size() + form
    }

    /// Takes the counts of submitted work and starts again from zero. Call it once a frame.
    pub fn take_frame_statistics(&self) -> FrameStatistics {
        std::mem::take(&mut self.0.frame.lock())
    }

    /// How much memory is in use, and how much may be. It is cheap enough for every frame. Together the heaps count at
    /// least this device's buffers and textures.
    pub fn memory_heaps(&self) -> Result<Heaps> {
        self.gpu().driver.heaps()
    }

    /// Adds up the live objects, in time that grows with their number.
    pub fn memory_statistics(&self) -> MemoryStatistics {
        let mut memory = MemoryStatistics { reserved_bytes: self.gpu().driver.reserved_memory(), ..Default::default() };
        let adapter = &self.gpu().driver.adapter;
        let shares = adapter.offer.of_plugin().contains(Features::ALIASING);
        for object in self.registry().live() {
            memory.objects += 1;
            if let Some(texture) = downcast::<TextureObject>(&object).filter(|it| it.memory.is_none() || !shares) {
                memory.texture_bytes += texture.bytes();
            }
            if shares && downcast::<SharedMemoryObject>(&object).is_some() {
                memory.texture_bytes += object.native_bytes(adapter).unwrap_or(0);
            }
            match downcast::<BufferObject>(&object) {
                Some(buffer) if buffer.memory == Memory::Device => memory.buffer_bytes += buffer.size,
                Some(buffer) => memory.staging_bytes += buffer.size,
                None => {}
            }
        }
        memory
    }

    pub(super) fn count_upload(&self, bytes: usize) {
        if !self.is_pinned() {
            self.0.frame.lock().uploaded_bytes += bytes as u64;
        }
    }
}
