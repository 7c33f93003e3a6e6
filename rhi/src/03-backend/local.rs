//! Objects that the host makes for one driver, to stand for those that have no native form there.

use super::{Declared, Driver, Kind, Object, Registry, Slot};
use crate::{
    Error, ErrorKind, Result,
    wire::{Mentioned, Writer},
};
use rhi_abi::{Handle, ObjectKind};
use std::{any::Any, fmt, sync::Arc};

/// It has no description, and so is never rebuilt: another driver gets one of its own.
pub(crate) struct Local {
    pub slot: Slot,
    _made_from: Vec<Arc<dyn Object>>,
}

impl Driver {
    /// Takes over a native object that has just been made.
    pub fn own(
        &self,
        registry: &Arc<Registry>,
        kind: ObjectKind,
        handle: Handle,
        bytes: u64,
        made_from: Vec<Arc<dyn Object>>,
    ) -> Arc<Local> {
        let kind = match kind {
            ObjectKind::BindGroup => &Kind { noun: "bind group", native: ObjectKind::BindGroup },
            ObjectKind::PipelineLayout => &Kind { noun: "pipeline layout", native: ObjectKind::PipelineLayout },
            ObjectKind::RenderPipeline => &Kind { noun: "render pipeline", native: ObjectKind::RenderPipeline },
            ObjectKind::ComputePipeline => &Kind { noun: "compute pipeline", native: ObjectKind::ComputePipeline },
            _ => Local::kind(),
        };
        let local = registry.add_as(kind, "", |slot| Local { slot, _made_from: made_from });
        self.natives.lock().insert(&*local, handle, bytes);
        local
    }

    /// What stands for an object here, if the host has made that.
    pub fn lowered<T: Any + Send + Sync>(&self, slot: &Slot) -> Option<Arc<T>> {
        let lowered = self.natives.lock().lowered.get(&slot.index).cloned();
        lowered?.downcast().ok()
    }

    /// It is kept until the object goes, or is given another.
    pub fn set_lowered(&self, slot: &Slot, lowered: Option<Arc<dyn Any + Send + Sync>>) {
        let mut natives = self.natives.lock();
        let _dropped_unlocked = match lowered {
            Some(lowered) => natives.lowered.insert(slot.index, lowered),
            None => natives.lowered.remove(&slot.index),
        };
        drop(natives);
    }
}

impl Declared for Local {
    fn kind() -> &'static Kind {
        &Kind { noun: "acceleration structure", native: ObjectKind::Structure }
    }

    fn slot(&self) -> &Slot {
        &self.slot
    }
}

impl Object for Local {
    fn build(&self, _: &Driver) -> Result<Handle> {
        Err(Error::new(ErrorKind::DeviceLost, "it was made for another backend"))
    }
}

impl Mentioned for Local {
    fn number(&self) -> u32 {
        self.slot.number()
    }

    fn show(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.slot.show(f)
    }

    fn define(self: Arc<Self>, _: &mut Writer) -> Result<()> {
        Ok(())
    }
}
