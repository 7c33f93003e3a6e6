//! The contract's states as stages, accesses and layouts.

use super::Encoder;
use crate::{convert, resource::Buffer};
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use rhi_abi::{
    BufferUsage, Format, ObjectKind, Stages,
    command::{Barrier, Barriers, State},
    sdk::{Error, Result},
};

/// Kept with a list, so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct Batch {
    buffers: Vec<vk::BufferMemoryBarrier2<'static>>,
    images: Vec<vk::ImageMemoryBarrier2<'static>>,
}

/// One side of a barrier.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope {
    pub stages: Stage,
    pub reads: Access,
    pub writes: Access,
    pub layout: Layout,
}

impl Scope {
    #[inline]
    pub fn of_texture(format: Format, state: State) -> Result<Self> {
        let tests = Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
        let (none, depth_reads) = (Access::NONE, Access::DEPTH_STENCIL_ATTACHMENT_READ);
        let (stages, reads, writes, layout) = match state {
            State::Undefined => return Ok(Self::default()),
            State::Sampled if format.is_depth_stencil() => {
                (shaders() | tests, Access::SHADER_READ | depth_reads, none, sampled_layout(format))
            }
            State::Sampled => (shaders(), Access::SHADER_READ, none, sampled_layout(format)),
            State::Storage => (shaders(), Access::SHADER_READ, Access::SHADER_WRITE, Layout::GENERAL),
            State::CopySource => (Stage::ALL_TRANSFER, Access::TRANSFER_READ, none, Layout::TRANSFER_SRC_OPTIMAL),
            State::CopyDestination => (Stage::ALL_TRANSFER, none, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
            State::ColorTarget | State::ResolveTarget => (
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_READ,
                Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            State::DepthTarget => {
                (tests, depth_reads, Access::DEPTH_STENCIL_ATTACHMENT_WRITE, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)
            }
            _ => return Err(Error::unknown(state)),
        };
        Ok(Self { stages, reads, writes, layout })
    }

    #[inline(always)]
    fn of_buffer(buffer: &Buffer, state: State) -> Result<Self> {
        // The states that write are the same as a texture's, without the layout.
        match state {
            State::Read => Ok(buffer.reading),
            State::Storage => Self::of_texture(Format::None, State::Storage),
            _ => Self::of_texture(Format::None, state),
        }
    }

    /// A buffer's state `Read`.
    pub fn of_reading(usage: BufferUsage) -> Self {
        let mut scope = Self { stages: Stage::ALL_TRANSFER, reads: Access::TRANSFER_READ, ..Self::default() };
        for (reader, stages, reads) in [
            (BufferUsage::VERTEX, Stage::VERTEX_ATTRIBUTE_INPUT, Access::VERTEX_ATTRIBUTE_READ),
            (BufferUsage::INDEX, Stage::INDEX_INPUT, Access::INDEX_READ),
            (BufferUsage::UNIFORM, shaders(), Access::UNIFORM_READ),
            (BufferUsage::STORAGE, shaders(), Access::SHADER_READ),
            (BufferUsage::INDIRECT, Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ),
        ] {
            if usage.contains(reader) {
                scope.stages |= stages;
                scope.reads |= reads;
            }
        }
        scope
    }
}

fn shaders() -> Stage {
    Stage::PRE_RASTERIZATION_SHADERS | Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER
}

/// The layout of the state `Sampled`.
pub(crate) fn sampled_layout(format: Format) -> Layout {
    if format.is_depth_stencil() { Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL } else { Layout::SHADER_READ_ONLY_OPTIMAL }
}

pub(crate) fn image_barrier(
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    before: Scope,
    after: Scope,
) -> vk::ImageMemoryBarrier2<'static> {
    vk::ImageMemoryBarrier2::default()
        .src_stage_mask(before.stages)
        .src_access_mask(before.writes)
        .dst_stage_mask(after.stages)
        .dst_access_mask(after.reads | after.writes)
        .old_layout(before.layout)
        .new_layout(after.layout)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image)
        .subresource_range(range)
}

impl Encoder<'_> {
    pub(super) fn barriers(&mut self, command: &Barriers) -> Result<()> {
        self.batch.buffers.clear();
        self.batch.images.clear();
        for barrier in self.list.barriers(command) {
            match barrier.kind {
                ObjectKind::Buffer => self.add_buffer_barrier(&barrier)?,
                ObjectKind::Texture => self.add_image_barrier(&barrier)?,
                other => return Err(Error::unknown(other)),
            }
        }
        let Batch { buffers, images } = &*self.batch;
        if buffers.is_empty() && images.is_empty() {
            return Ok(());
        }
        let info = vk::DependencyInfo::default().buffer_memory_barriers(buffers).image_memory_barriers(images);
        // SAFETY: no render pass is open, and the host tracks each subresource's state.
        unsafe { self.device.cmd_pipeline_barrier2(self.raw, &info) };
        Ok(())
    }

    #[inline(always)]
    fn add_buffer_barrier(&mut self, barrier: &Barrier) -> Result<()> {
        // A barrier waits for all earlier work in its stages, whichever buffer it names.
        if barrier.is_idle {
            return Ok(());
        }
        let buffer = self.list.buffer(barrier.object);
        let (mut before, after) = (Scope::of_buffer(buffer, barrier.before)?, Scope::of_buffer(buffer, barrier.after)?);
        if barrier.stages == Stages::COMPUTE {
            before.stages &= !(Stage::PRE_RASTERIZATION_SHADERS | Stage::FRAGMENT_SHADER);
        }
        let native = vk::BufferMemoryBarrier2::default()
            .src_stage_mask(before.stages)
            .src_access_mask(before.writes)
            .dst_stage_mask(after.stages)
            .dst_access_mask(after.reads | after.writes)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .buffer(buffer.raw())
            .size(vk::WHOLE_SIZE);
        self.batch.buffers.push(native);
        Ok(())
    }

    fn add_image_barrier(&mut self, barrier: &Barrier) -> Result<()> {
        let texture = self.list.texture(barrier.object);
        let mut range = convert::subresources(barrier.range, texture.aspects);
        if texture.is_volume {
            // With maintenance9, one layer would mean only the first slice.
            range.layer_count = vk::REMAINING_ARRAY_LAYERS;
        }
        let [before, after] = [barrier.before, barrier.after].map(|state| Scope::of_texture(texture.format, state));
        let before = match texture.shares_memory {
            // What was last done to the memory, and through which image, is not known.
            true if barrier.takes_memory => {
                Scope { stages: Stage::ALL_COMMANDS, writes: Access::MEMORY_WRITE, ..Scope::default() }
            }
            // A change of layout may write to the memory, which is another image's.
            true if barrier.yields_memory || barrier.before == State::Undefined => return Ok(()),
            _ => before?,
        };
        self.batch.images.push(image_barrier(texture.raw(), range, before, after?));
        Ok(())
    }

    /// Waiting for a semaphore does not make the GPU's writes visible to the host. Readback buffers appear in no other
    /// barrier, so this one also orders the next copy into them.
    pub(super) fn show_copies_to_host(&self) {
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_TRANSFER)
            .src_access_mask(Access::TRANSFER_WRITE)
            .dst_stage_mask(Stage::HOST | Stage::ALL_TRANSFER)
            .dst_access_mask(Access::HOST_READ | Access::TRANSFER_WRITE)];
        // SAFETY: no render pass is open.
        unsafe {
            self.device.cmd_pipeline_barrier2(self.raw, &vk::DependencyInfo::default().memory_barriers(&barrier))
        };
    }
}
