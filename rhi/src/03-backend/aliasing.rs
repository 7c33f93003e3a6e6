//! A driver's extension for render targets that share memory.

use super::{Driver, Object};
use crate::Result;
use rhi_abi::{ALIASING, AliasingTable, Array, Growable, Handle, SharedMemoryDesc, TextureDesc};
use std::ptr;

impl Driver {
    fn aliasing(&self) -> Result<(Handle, AliasingTable)> {
        let extension = self.query(ALIASING).ok_or_else(|| self.lacks("shared memory"))?;
        // SAFETY: the extension's id says what its table is.
        Ok((extension.object, unsafe { AliasingTable::read_from(extension.table.cast()) }))
    }

    /// # Safety
    /// There is at least one texture, and each is a valid 2D render target with one mip.
    pub unsafe fn create_shared_memory(&self, textures: &[TextureDesc]) -> Result<Handle> {
        let ((device, table), mut out) = (self.aliasing()?, Handle::NULL);
        let desc = SharedMemoryDesc { textures: Array::new(textures), ..Default::default() };
        // SAFETY: the caller's promise.
        self.call(table.create_shared_memory, |create, error| unsafe {
            create(device, ptr::from_ref(&desc).cast(), &mut out, error)
        })?;
        Ok(out)
    }

    /// # Safety
    /// `memory` is shared memory that was described with `desc`, and outlives the result.
    pub unsafe fn create_texture_in(&self, memory: &dyn Object, desc: &TextureDesc) -> Result<Handle> {
        let ((device, table), memory, mut out) = (self.aliasing()?, self.realize(memory)?, Handle::NULL);
        // SAFETY: the caller's promise.
        self.call(table.create_texture_in, |create, error| unsafe {
            create(device, memory, ptr::from_ref(desc).cast(), &mut out, error)
        })?;
        Ok(out)
    }
}
