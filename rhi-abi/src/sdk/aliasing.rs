//! The [`AliasingTable`] of a [`Device`].

use super::{Device, Result, device_table, extension};
use crate::*;

/// A device whose render targets can take turns in the same memory, as [`ALIASING`] says.
pub trait Aliasing: Device {
    /// It outlives the textures in it.
    type SharedMemory: Send + Sync;

    /// As [`AliasingTable::create_shared_memory`].
    fn create_shared_memory(&self, desc: &SharedMemoryDesc) -> Result<Self::SharedMemory>;

    /// As [`AliasingTable::create_texture_in`].
    fn create_texture_in(&self, memory: &Self::SharedMemory, desc: &TextureDesc) -> Result<Self::Texture>;

    /// By default it is dropped.
    fn destroy_shared_memory(&self, _memory: Self::SharedMemory) {}

    /// The answer for [`Device::query`] to give.
    fn query_aliasing(&self, interface: InterfaceId) -> Instance {
        let table = const {
            &AliasingTable {
                struct_size: size_of::<AliasingTable>() as u32,
                destroy: None,
                query: None,
                create_shared_memory: Some(create_shared_memory::<Self>),
                create_texture_in: Some(create_texture_in::<Self>),
            }
        };
        if interface == ALIASING { extension::offer(self, table) } else { Instance::default() }
    }
}

/// What is equal in two render targets for which one texture can stand.
pub type TextureLikeness = (Format, [u32; 3], u32, TextureUsage);

impl TextureDesc<'_> {
    /// For a backend that cannot place textures, and lets those that are alike be the same one.
    pub fn likeness(&self) -> TextureLikeness {
        (self.format, self.size, self.samples, self.usage)
    }
}

impl<'a> SharedMemoryDesc<'a> {
    /// The first texture of each [likeness](TextureDesc::likeness).
    pub fn distinct_textures(&self) -> impl Iterator<Item = TextureDesc<'a>> + use<'a> {
        let mut seen = std::collections::HashSet::new();
        self.textures.iter().filter(move |texture| seen.insert(texture.likeness()))
    }
}

struct SharedMemory;

// SAFETY: `Device` has no type for this kind, and only `create_shared_memory` makes objects of it.
unsafe impl<D: Aliasing> extension::Kind<D> for SharedMemory {
    const KIND: ObjectKind = ObjectKind::SharedMemory;
    type Object = D::SharedMemory;

    fn destroy(device: &D, memory: D::SharedMemory) {
        device.destroy_shared_memory(memory);
    }
}

unsafe extern "C" fn create_shared_memory<D: Aliasing>(
    device: Handle,
    desc: *const SharedMemoryDesc<'static>,
    out: *mut Handle,
    error: &ErrorSink,
) -> Status {
    // SAFETY: the arguments are the host's for this call.
    unsafe {
        let make = |device: &D| device.create_shared_memory(&Growable::read_from(desc));
        extension::create::<D, SharedMemory>(device, out, error, make)
    }
}

unsafe extern "C" fn create_texture_in<D: Aliasing>(
    device: Handle,
    memory: Handle,
    desc: *const TextureDesc<'static>,
    out: *mut Handle,
    error: &ErrorSink,
) -> Status {
    // SAFETY: the arguments are the host's for this call, and the memory came from `create_shared_memory`.
    unsafe {
        let (device, memory) = (device_table::borrow::<D>(device), extension::borrow::<D, SharedMemory>(memory));
        device_table::create(out, error, || device.create_texture_in(memory, &Growable::read_from(desc)))
    }
}
