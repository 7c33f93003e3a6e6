//! What a switch and a loss do to acceleration structures, beyond what they do to the buffers that are their sources.

use crate::{
    Result,
    backend::downcast,
    device::Device,
    object::{AccelerationStructure, Contents, StructureObject},
    queue::Gpu,
};
use std::sync::Arc;

impl Device {
    fn structures(&self) -> Vec<Arc<StructureObject>> {
        self.registry().live().iter().filter_map(downcast).collect()
    }

    pub(super) fn empty_transient_structures(&self) {
        let transient =
            self.structures().into_iter().filter(|structure| structure.desc.contents == Contents::Transient);
        transient.for_each(|structure| structure.set_built(None));
    }

    /// After a loss, puts back what the host has a shadow of. It gives the structures that are now empty, and should not be.
    pub(super) fn restore_structures(&self, gpu: &Arc<Gpu>) -> Result<Vec<AccelerationStructure>> {
        let (mut lost, structures) = (Vec::new(), self.structures());
        for structure in &structures {
            let Some(built) = structure.built() else { continue };
            match structure.copy_of(&built).filter(|_| structure.desc.contents == Contents::Shadow) {
                Some(bytes) => {
                    gpu.write_buffer(&structure.source.0, 0, &bytes)?;
                    structure.source.0.stored.note_list_write();
                }
                None => {
                    structure.set_built(None);
                    lost.push(AccelerationStructure(structure.clone()));
                }
            }
        }
        if !structures.is_empty() {
            self.trace_move(gpu, |_| true);
        }
        Ok(lost)
    }
}
