//! Building and compacting acceleration structures.

use super::Encoder;
use crate::resource::SCRATCH_ALIGNMENT;
use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use rhi_abi::{
    StructureKind,
    command::{BuildStructure, CompactStructure},
    sdk::Structure,
};

impl Encoder<'_> {
    pub(super) fn build_structure(&self, command: &BuildStructure) {
        let (structure, functions) = (self.list.object::<Structure>(command.structure), &self.context.structures);
        let (shape, scratch) = (&structure.shape, self.list.buffer(command.scratch).address());
        let inputs = shape.inputs(self.list.buffer(command.input).address());
        let scratch = vk::DeviceOrHostAddressKHR { device_address: scratch.next_multiple_of(SCRATCH_ALIGNMENT) };
        let mut build = shape.build(&inputs).dst_acceleration_structure(structure.raw()).scratch_data(scratch);
        if command.is_refit != 0 {
            build =
                build.mode(vk::BuildAccelerationStructureModeKHR::UPDATE).src_acceleration_structure(structure.raw());
        }
        let counts = shape.geometries.iter().map(|(_, geometry)| match shape.kind {
            StructureKind::Instances => command.instances,
            _ => geometry.count,
        });
        let ranges: Vec<_> =
            counts.map(|count| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count)).collect();
        // SAFETY: the host has checked the elements and the sizes of both buffers, and refits only what was built to be.
        self.alone(|| unsafe { functions.cmd_build_acceleration_structures(self.raw, &[build], &[&ranges]) });
        if let Some(pool) = &structure.size_query {
            let kind = vk::QueryType::ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;
            // SAFETY: such a structure is built once, so its query is still as it was reset.
            unsafe {
                functions.cmd_write_acceleration_structures_properties(
                    self.raw,
                    &[structure.raw()],
                    kind,
                    pool.raw(),
                    0,
                );
            }
        }
    }

    pub(super) fn compact_structure(&self, command: &CompactStructure) {
        let [source, destination] = [command.source, command.destination].map(|id| self.list.object::<Structure>(id));
        let copy = vk::CopyAccelerationStructureInfoKHR::default().src(source.raw()).dst(destination.raw());
        let copy = copy.mode(vk::CopyAccelerationStructureModeKHR::COMPACT);
        // SAFETY: the destination has the size that the source's build gave.
        self.alone(|| unsafe { self.context.structures.cmd_copy_acceleration_structure(self.raw, &copy) });
    }

    /// Orders a write to a structure after all earlier commands, and before all later ones.
    fn alone(&self, write: impl FnOnce()) {
        let barrier = |before, after| {
            let barrier = [vk::MemoryBarrier2::default()
                .src_stage_mask(before)
                .src_access_mask(Access::MEMORY_WRITE)
                .dst_stage_mask(after)
                .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)];
            let info = vk::DependencyInfo::default().memory_barriers(&barrier);
            // SAFETY: no render pass is open.
            unsafe { self.device.cmd_pipeline_barrier2(self.raw, &info) };
        };
        barrier(Stage::ALL_COMMANDS, Stage::ACCELERATION_STRUCTURE_BUILD_KHR);
        write();
        barrier(Stage::ACCELERATION_STRUCTURE_BUILD_KHR, Stage::ALL_COMMANDS);
    }
}
