//! Going on after a device is lost.

use super::transaction::Left;
use crate::{
    Error, ErrorKind, Result,
    backend::downcast,
    device::{Device, DeviceCall},
    object::{Buffer, BufferObject, Stored, Texture, TextureObject},
    queue::Gpu,
};
use rhi_abi::ObjectKind;
use std::sync::Arc;

/// What a program must put back after [`Device::recover`]. The handles equal its own.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Recovery {
    /// The buffers that lost contents.
    pub lost_buffers: Vec<Buffer>,
    /// The textures that lost contents. A surface's frame is never among them.
    pub lost_textures: Vec<Texture>,
    /// The acceleration structures that are now empty, and must be built again.
    pub lost_structures: Vec<crate::AccelerationStructure>,
    /// The surfaces that show nothing until they are given a [new window](crate::Surface::needs_new_window).
    pub new_windows_needed: usize,
}

impl Device {
    /// Whether calls fail with [`ErrorKind::DeviceLost`], as they do until [`Device::recover`].
    pub fn is_lost(&self) -> bool {
        self.gpu().driver.check_alive().is_err()
    }

    /// Rebuilds a lost device on its backend or, failing that, on the first other one that works. Every handle stays
    /// valid; readbacks that had not arrived fail. It does nothing to a device that is not lost, and after an error
    /// it may be called again.
    pub fn recover(&self) -> Result<Recovery> {
        self.logged(|| DeviceCall::recover {}, self.rebuild_if_lost())
    }

    fn rebuild_if_lost(&self) -> Result<Recovery> {
        let mut active = self.0.active.write();
        if active.driver.check_alive().is_ok() {
            return Ok(Recovery::default());
        }
        // They hold contents that are about to be declared lost, and most likely share the failed GPU.
        self.0.visited.lock().warm.clear();
        self.close_lost(&mut active);
        let (system, adapter) = (active.driver.system.clone(), active.driver.adapter.clone());
        let mut order = self.0.root.fallback_order(&self.0.desc);
        order.retain(|provider| !Arc::ptr_eq(provider, &system.provider));
        let others = order.iter().map(|provider| self.choose(provider, None));
        let mut failures = String::new();
        for choice in [Ok((system, adapter))].into_iter().chain(others) {
            match choice.and_then(|(system, adapter)| self.move_to(&mut active, &system, &adapter, Left::Lost)) {
                Ok(moved) => return self.report_losses(moved.new_windows_needed, &active),
                Err(error) => failures += &format!("\n  {error}"),
            }
        }
        Err(Error::new(ErrorKind::DeviceLost, format_args!("no backend can take over the lost device:{failures}")))
    }

    /// Direct3D 12 gives no new device while the removed one is held.
    fn close_lost(&self, active: &mut Arc<Gpu>) {
        active.drain();
        // Another thread may hold the driver for a moment, and its windows must be free all the same.
        let surfaces =
            self.registry().live().into_iter().filter(|object| object.slot().kind.native == ObjectKind::Surface);
        surfaces.for_each(|surface| active.driver.release(surface.slot().index));
        *active = active.ghost();
    }

    fn report_losses(&self, new_windows_needed: usize, gpu: &Arc<Gpu>) -> Result<Recovery> {
        let mut recovery = Recovery { new_windows_needed, ..Recovery::default() };
        for object in self.registry().live() {
            let Some(stored) = Stored::of(&*object) else { continue };
            if stored.note_loss() {
                recovery.lost_buffers.extend(downcast::<BufferObject>(&object).map(Buffer));
                let texture = downcast::<TextureObject>(&object).map(|texture| Texture::new(self.registry(), &texture));
                recovery.lost_textures.extend(texture.transpose()?);
            }
            gpu.driver.set_version(object.slot(), stored.version());
        }
        Ok(Recovery { lost_structures: self.restore_structures(gpu)?, ..recovery })
    }
}
