//! The workloads beyond plain draws.
//!
//! Every `unsafe` block here records into the buffer that `run` has begun, with objects that fit each other.

use super::{
    Vulkan,
    objects::{Buffer, Descriptor, Image, Pipeline, SetLayout},
};
use crate::scene::{OBJECT_BYTES, Object, Scene, Workload};
use anyhow::Result;
use ash::vk::{self, AttachmentLoadOp as Load, ImageLayout as Layout};

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

/// What only one workload needs.
#[derive(Default)]
pub(super) enum Extra {
    #[default]
    Nothing,
    Arguments(vk::Buffer),
    Own(Vec<vk::DescriptorSet>),
    /// A command buffer for each submission but the last.
    Submits(Vec<vk::CommandBuffer>),
    /// The pool of a frame's sets, and what goes into them.
    Sets(vk::DescriptorPool, SetLayout, Vec<Image>, vk::Sampler),
    Chain(Pipeline, [vk::DescriptorSet; 3], Buffer),
}

impl Vulkan {
    pub(super) fn extra(
        &self,
        scene: &Scene,
        layouts: [SetLayout; 3],
        textures: Vec<Image>,
        sampler: vk::Sampler,
    ) -> Result<Extra> {
        use vk::BufferUsageFlags as Usage;
        let (gpu, [object_layout, material_layout, _], count) = (&self.gpu, layouts, scene.items.len() as u32);
        Ok(match scene.desc.workload {
            Workload::Indirect => {
                Extra::Arguments(gpu.buffer(bytemuck::cast_slice(&scene.arguments()), Usage::INDIRECT_BUFFER)?.raw)
            }
            Workload::OwnResources => {
                let own = |object| {
                    let uniforms = gpu.buffer(bytemuck::bytes_of(object), Usage::UNIFORM_BUFFER)?;
                    gpu.set(&object_layout, &[Descriptor::Buffer(uniforms, OBJECT_BYTES.into())])
                };
                Extra::Own(scene.objects.iter().map(own).collect::<Result<_>>()?)
            }
            Workload::Submit => {
                let info =
                    vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(count - 1);
                // SAFETY: one thread uses the pool.
                Extra::Submits(unsafe { gpu.device.allocate_command_buffers(&info) }?)
            }
            Workload::BindGroup | Workload::NewBindGroup => {
                Extra::Sets(gpu.set_pool(count)?, material_layout, textures, sampler)
            }
            Workload::Dispatch => {
                let layout = gpu.set_layout(vk::ShaderStageFlags::COMPUTE, &[vk::DescriptorType::STORAGE_BUFFER; 2])?;
                let word = || gpu.buffer(&[0; 4], Usage::STORAGE_BUFFER);
                let (zero, one, other) = (word()?, word()?, word()?);
                let set = |from, to| gpu.set(&layout, &[Descriptor::Buffer(from, 4), Descriptor::Buffer(to, 4)]);
                Extra::Chain(
                    gpu.compute_pipeline(scene, &layout)?,
                    [set(zero, one)?, set(one, other)?, set(other, one)?],
                    other,
                )
            }
            _ => Extra::Nothing,
        })
    }

    pub(super) fn engine_frame(&mut self, scene: &Scene) -> Result<()> {
        let last = self.commands;
        if let Extra::Submits(buffers) = &self.extra {
            for (index, &buffer) in buffers.iter().enumerate() {
                self.commands = buffer;
                self.submit(vk::Fence::null(), || self.small_pass(scene, index))?;
            }
        }
        self.commands = last;
        let mut outcome = Ok(());
        self.run(|| match (&self.extra, scene.desc.workload) {
            (Extra::Submits(buffers), _) => self.small_pass(scene, buffers.len()),
            (_, Workload::SmallPass) => (0..scene.objects.len()).for_each(|index| self.small_pass(scene, index)),
            (_, Workload::BufferWrite) => {
                for (index, object) in scene.objects.iter().enumerate() {
                    // SAFETY: the last frame has finished, and the buffer has room for all the objects.
                    unsafe { self.objects.memory.cast::<Object>().add(index).write(*std::hint::black_box(object)) }
                }
            }
            (Extra::Chain(pipeline, sets, _), _) => self.chain(scene, pipeline, sets),
            (_, Workload::Bundle) => self.record(scene, Workload::Textures),
            _ => self.pass(Some(self.target), None, || outcome = self.draw_items(scene)),
        })?;
        if let Extra::Sets(pool, ..) = self.extra {
            // SAFETY: the frame has finished.
            unsafe { self.gpu.device.reset_descriptor_pool(pool, Default::default()) }?;
        }
        outcome
    }

    /// Each waits for the one before, and the target is left ready to be read only after the last.
    fn small_pass(&self, scene: &Scene, index: usize) {
        let (device, drawn) = (&self.gpu.device, Layout::ATTACHMENT_OPTIMAL);
        let (before, load) = if index == 0 { (Layout::UNDEFINED, Load::CLEAR) } else { (drawn, Load::LOAD) };
        self.transition(self.target, before, drawn);
        let colors =
            [vk::RenderingAttachmentInfo::default().image_view(self.target.view).image_layout(drawn).load_op(load)];
        let area = vk::Extent2D { width: self.side, height: self.side }.into();
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&colors);
        // SAFETY: as for the module.
        unsafe {
            device.cmd_begin_rendering(self.commands, &info);
            let (layout, bytes) = (self.bind_pipeline(0), bytemuck::bytes_of(&scene.objects[index]));
            device.cmd_push_constants(self.commands, layout, vk::ShaderStageFlags::VERTEX, 0, bytes);
            self.draw(0);
            device.cmd_end_rendering(self.commands);
        }
        if index + 1 == scene.objects.len() {
            self.transition(self.target, drawn, Layout::READ_ONLY_OPTIMAL);
        }
    }

    fn chain(&self, scene: &Scene, pipeline: &Pipeline, sets: &[vk::DescriptorSet; 3]) {
        let (device, stage) = (&self.gpu.device, vk::PipelineStageFlags2::COMPUTE_SHADER);
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(stage)
            .src_access_mask(vk::AccessFlags2::SHADER_WRITE)
            .dst_stage_mask(stage | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::SHADER_READ | vk::AccessFlags2::HOST_READ)];
        // SAFETY: as for the module.
        unsafe {
            device.cmd_bind_pipeline(self.commands, COMPUTE, pipeline.raw);
            for link in scene.chain() {
                device.cmd_bind_descriptor_sets(self.commands, COMPUTE, pipeline.layout, 0, &[sets[link]], &[]);
                device.cmd_dispatch(self.commands, 1, 1, 1);
                device.cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&barriers));
            }
        }
    }

    fn draw_items(&self, scene: &Scene) -> Result<()> {
        let items = (0..).zip(&scene.items).map(|(index, item)| (index, usize::from(item.material)));
        let (device, layout) = (&self.gpu.device, self.bind_pipeline(0));
        // SAFETY: as for the module.
        unsafe {
            match &self.extra {
                Extra::Own(sets) => {
                    for (&set, &[vertices, indices]) in sets.iter().zip(&self.meshes) {
                        device.cmd_bind_vertex_buffers(self.commands, 0, &[vertices], &[0]);
                        device.cmd_bind_index_buffer(self.commands, indices, 0, vk::IndexType::UINT16);
                        self.bind_set(layout, 0, set, &[0]);
                        device.cmd_draw_indexed(self.commands, 3, 1, 0, 0, 0);
                    }
                }
                &Extra::Arguments(arguments) => {
                    for (index, material) in items {
                        self.bind_set(layout, 0, self.materials[material], &[]);
                        device.cmd_draw_indirect(self.commands, arguments, u64::from(index) * 16, 1, 16);
                    }
                }
                Extra::Sets(pool, set_layout, textures, sampler) => {
                    for (index, material) in items {
                        let descriptors = [Descriptor::Image(textures[material]), Descriptor::Sampler(*sampler)];
                        self.bind_set(layout, 0, self.gpu.set_from(*pool, set_layout, &descriptors)?, &[]);
                        self.draw(index * 3);
                    }
                }
                _ => {
                    for (index, material) in items {
                        let ([x, y], extent) =
                            (scene.pixel(index).map(u32::cast_signed), vk::Extent2D { width: 1, height: 1 });
                        device.cmd_set_scissor(
                            self.commands,
                            0,
                            &[vk::Rect2D { offset: vk::Offset2D { x, y }, extent }],
                        );
                        self.bind_set(layout, 0, self.materials[material], &[]);
                        self.draw(index * 3);
                    }
                }
            }
        }
        Ok(())
    }
}
