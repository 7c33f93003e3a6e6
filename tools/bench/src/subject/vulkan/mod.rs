//! The scene in hand-written Vulkan 1.3: one command buffer, barriers placed by hand, uniforms in mapped memory.

mod engine;
mod objects;

use super::Renderer;
use crate::scene::{Item, OBJECT_BYTES, POST_PIPELINE, SHADOW_PIPELINE, Scene, Workload};
use anyhow::Result;
use ash::vk::{self, ImageLayout as Layout};
use engine::Extra;
use objects::{Buffer, COLOR, DEPTH, Descriptor, Gpu, Image, Pipeline};

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

pub struct Vulkan {
    gpu: Gpu,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    done: vk::Fence,
    side: u32,
    pipelines: Vec<Pipeline>,
    objects: Buffer,
    lights: Buffer,
    meshes: Vec<[vk::Buffer; 2]>,
    target: Image,
    shadow_map: Image,
    depth: Image,
    color: Image,
    object_set: vk::DescriptorSet,
    frame_set: vk::DescriptorSet,
    post_set: vk::DescriptorSet,
    materials: Vec<vk::DescriptorSet>,
    extra: Extra,
}

impl Vulkan {
    pub fn new(scene: &Scene) -> Result<Self> {
        use vk::{BufferUsageFlags as Usage, DescriptorType as Type, ShaderStageFlags as Stage};
        let gpu = Gpu::open((scene.materials.len() + scene.meshes.len()) as u32 + 9)?;
        let layouts = [
            gpu.set_layout(Stage::VERTEX, &[Type::UNIFORM_BUFFER_DYNAMIC])?,
            gpu.set_layout(Stage::FRAGMENT, &[Type::SAMPLED_IMAGE, Type::SAMPLER])?,
            gpu.set_layout(Stage::FRAGMENT, &[Type::UNIFORM_BUFFER, Type::SAMPLED_IMAGE, Type::SAMPLER])?,
        ];
        let [object_layout, material_layout, frame_layout] = &layouts;
        let sampler = gpu.sampler(false)?;
        let material = |image| gpu.set(material_layout, &[Descriptor::Image(image), Descriptor::Sampler(sampler)]);
        let textures = scene.materials.iter().map(|_| gpu.image(1, COLOR)).collect::<Result<Vec<_>>>()?;
        let mut meshes = Vec::new();
        for mesh in &scene.meshes {
            let vertices = gpu.buffer(bytemuck::cast_slice(&mesh.vertices), Usage::VERTEX_BUFFER)?;
            meshes.push([vertices.raw, gpu.buffer(bytemuck::cast_slice(&mesh.indices), Usage::INDEX_BUFFER)?.raw]);
        }
        let objects = gpu.buffer(bytemuck::cast_slice(&scene.first_objects()), Usage::UNIFORM_BUFFER)?;
        let lights = gpu.buffer(bytemuck::cast_slice(&scene.lights), Usage::UNIFORM_BUFFER)?;
        let (shadow_map, color) = (gpu.image(scene.side, DEPTH)?, gpu.image(scene.side, COLOR)?);
        let frame = [
            Descriptor::Buffer(lights, vk::WHOLE_SIZE),
            Descriptor::Image(shadow_map),
            Descriptor::Sampler(gpu.sampler(true)?),
        ];
        // SAFETY: the structs are valid, and one thread uses the pool.
        let (pool, commands, done) = unsafe {
            let info = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::TRANSIENT);
            let pool = gpu.device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            (pool, gpu.device.allocate_command_buffers(&info)?[0], gpu.device.create_fence(&Default::default(), None)?)
        };
        let this = Self {
            extra: Extra::Nothing,
            pipelines: scene.pipelines.iter().map(|desc| gpu.pipeline(scene, desc, &layouts)).collect::<Result<_>>()?,
            target: gpu.image(scene.side, COLOR)?,
            depth: gpu.image(scene.side, DEPTH)?,
            object_set: gpu.set(object_layout, &[Descriptor::Buffer(objects, OBJECT_BYTES.into())])?,
            frame_set: gpu.set(frame_layout, &frame)?,
            post_set: material(color)?,
            materials: textures.iter().map(|&image| material(image)).collect::<Result<_>>()?,
            side: scene.side,
            pool,
            commands,
            done,
            objects,
            lights,
            meshes,
            shadow_map,
            color,
            gpu,
        };
        this.run(|| textures.iter().zip(&scene.materials).for_each(|(&image, &texel)| this.fill(image, texel)))?;
        Ok(Self { extra: this.extra(scene, layouts, textures, sampler)?, ..this })
    }

    fn submit(&self, done: vk::Fence, record: impl FnOnce()) -> Result<()> {
        let (device, buffers) = (&self.gpu.device, [self.commands]);
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the buffer and the fence are idle and reset, since `run` leaves them so.
        unsafe {
            device.begin_command_buffer(self.commands, &begin)?;
            record();
            device.end_command_buffer(self.commands)?;
            Ok(device.queue_submit(self.gpu.queue, &[vk::SubmitInfo::default().command_buffers(&buffers)], done)?)
        }
    }

    /// Records, submits, waits and resets.
    fn run(&self, record: impl FnOnce()) -> Result<()> {
        let device = &self.gpu.device;
        self.submit(self.done, record)?;
        // SAFETY: the fence comes after all that the pool's buffers hold.
        unsafe {
            device.wait_for_fences(&[self.done], true, u64::MAX)?;
            device.reset_fences(&[self.done])?;
            Ok(device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?)
        }
    }

    fn transition(&self, image: Image, from: Layout, to: Layout) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(image.raw)
            .subresource_range(Image::whole(image.aspect))];
        let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        // SAFETY: the buffer is recording, outside a pass.
        unsafe { self.gpu.device.cmd_pipeline_barrier2(self.commands, &info) }
    }

    fn fill(&self, image: Image, texel: [u8; 4]) {
        let color = vk::ClearColorValue { float32: texel.map(|byte| f32::from(byte) / 255.0) };
        let (layout, whole) = (Layout::TRANSFER_DST_OPTIMAL, [Image::whole(image.aspect)]);
        self.transition(image, Layout::UNDEFINED, layout);
        // SAFETY: the buffer is recording, and the image is in that layout.
        unsafe { self.gpu.device.cmd_clear_color_image(self.commands, image.raw, layout, &color, &whole) };
        self.transition(image, layout, Layout::READ_ONLY_OPTIMAL);
    }

    /// Clears the targets, draws, and leaves the first of them ready to be read.
    fn pass(&self, color: Option<Image>, depth: Option<Image>, draw: impl FnOnce()) {
        let attach = |image: Image, clear_value, kept| {
            self.transition(image, Layout::UNDEFINED, Layout::ATTACHMENT_OPTIMAL);
            vk::RenderingAttachmentInfo::default()
                .image_view(image.view)
                .image_layout(Layout::ATTACHMENT_OPTIMAL)
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .store_op(if kept { vk::AttachmentStoreOp::STORE } else { vk::AttachmentStoreOp::DONT_CARE })
                .clear_value(clear_value)
        };
        let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let colors = color.map(|image| attach(image, vk::ClearValue::default(), true));
        let depths = depth.map(|image| attach(image, far, color.is_none())).unwrap_or_default();
        let info = vk::RenderingInfo::default()
            .render_area(vk::Extent2D { width: self.side, height: self.side }.into())
            .layer_count(1)
            .color_attachments(colors.as_slice())
            .depth_attachment(&depths);
        // SAFETY: the buffer is recording, and the targets are in their layout.
        unsafe {
            self.gpu.device.cmd_begin_rendering(self.commands, &info);
            draw();
            self.gpu.device.cmd_end_rendering(self.commands);
        }
        color.or(depth).inspect(|&image| self.transition(image, Layout::ATTACHMENT_OPTIMAL, Layout::READ_ONLY_OPTIMAL));
    }

    #[inline(always)]
    fn bind_pipeline(&self, index: usize) -> vk::PipelineLayout {
        // SAFETY: the buffer is recording.
        unsafe { self.gpu.device.cmd_bind_pipeline(self.commands, GRAPHICS, self.pipelines[index].raw) };
        self.pipelines[index].layout
    }

    #[inline(always)]
    fn bind_set(&self, layout: vk::PipelineLayout, index: u32, set: vk::DescriptorSet, offsets: &[u32]) {
        // SAFETY: the buffer is recording, and the callers give sets that fit the layout.
        unsafe { self.gpu.device.cmd_bind_descriptor_sets(self.commands, GRAPHICS, layout, index, &[set], offsets) }
    }

    #[inline(always)]
    fn draw(&self, first: u32) {
        // SAFETY: the callers are in a pass, and have bound all that the pipeline needs.
        unsafe { self.gpu.device.cmd_draw(self.commands, 3, 1, first, 0) }
    }

    #[inline(always)]
    fn draw_mesh(&self, layout: vk::PipelineLayout, index: u32, item: Item, last: Item) {
        let device = &self.gpu.device;
        // SAFETY: as for `draw`.
        unsafe {
            if item.mesh != last.mesh {
                let [vertices, indices] = self.meshes[usize::from(item.mesh)];
                device.cmd_bind_vertex_buffers(self.commands, 0, &[vertices], &[0]);
                device.cmd_bind_index_buffer(self.commands, indices, 0, vk::IndexType::UINT16);
            }
            self.bind_set(layout, 0, self.object_set, &[index * OBJECT_BYTES]);
            device.cmd_draw_indexed(self.commands, 3, 1, 0, 0, 0);
        }
    }

    fn record(&self, scene: &Scene, workload: Workload) {
        let layout = self.pipelines[0].layout;
        self.pass(Some(self.target), None, || match workload {
            Workload::DynamicOffset => {
                self.bind_pipeline(0);
                for index in 0..scene.objects.len() as u32 {
                    self.bind_set(layout, 0, self.object_set, &[index * OBJECT_BYTES]);
                    self.draw(0);
                }
            }
            Workload::Immediates => {
                self.bind_pipeline(0);
                for object in &scene.objects {
                    let (stage, bytes) = (vk::ShaderStageFlags::VERTEX, bytemuck::bytes_of(object));
                    // SAFETY: the layout has this range.
                    unsafe { self.gpu.device.cmd_push_constants(self.commands, layout, stage, 0, bytes) };
                    self.draw(0);
                }
            }
            _ => {
                let mut last = Item::NONE;
                for (index, &item) in (0..).zip(&scene.items) {
                    if item.pipeline != last.pipeline {
                        self.bind_pipeline(item.pipeline.into());
                    }
                    self.bind_set(layout, 0, self.materials[usize::from(item.material)], &[]);
                    self.draw(index * 3);
                    last = item;
                }
            }
        });
    }

    fn record_game(&self, scene: &Scene) {
        // SAFETY: the last frame has finished, and the buffers were made from this data.
        unsafe {
            self.objects.write(bytemuck::cast_slice(&scene.objects));
            self.lights.write(bytemuck::cast_slice(&scene.lights));
        }
        self.pass(None, Some(self.shadow_map), || {
            let (layout, mut last) = (self.bind_pipeline(SHADOW_PIPELINE), Item::NONE);
            for (index, &item) in (0..).zip(scene.shadow_casters()) {
                self.draw_mesh(layout, index, item, last);
                last = item;
            }
        });
        self.pass(Some(self.color), Some(self.depth), || {
            let (layout, mut last) = (self.pipelines[0].layout, Item::NONE);
            self.bind_set(layout, 2, self.frame_set, &[]);
            for (index, &item) in (0..).zip(&scene.items) {
                if item.pipeline != last.pipeline {
                    self.bind_pipeline(item.pipeline.into());
                }
                if item.material != last.material {
                    self.bind_set(layout, 1, self.materials[usize::from(item.material)], &[]);
                }
                self.draw_mesh(layout, index, item, last);
                last = item;
            }
        });
        self.pass(Some(self.target), None, || {
            self.bind_set(self.bind_pipeline(POST_PIPELINE), 0, self.post_set, &[]);
            self.draw(0);
        });
    }
}

impl Renderer for Vulkan {
    fn frame(&mut self, scene: &Scene) -> Result<()> {
        match scene.desc.workload {
            Workload::Game => self.run(|| self.record_game(scene)),
            workload if Workload::DRAWS.contains(&workload) => self.run(|| self.record(scene, workload)),
            _ => self.engine_frame(scene),
        }
    }

    fn picture(&mut self, scene: &Scene) -> Result<Vec<u8>> {
        if let Extra::Chain(_, _, result) = self.extra {
            // SAFETY: the mapping has a word, and the frame has finished.
            return Ok(unsafe { result.memory.cast::<[u8; 4]>().read() }.into());
        }
        if scene.desc.workload == Workload::BufferWrite {
            self.run(|| self.record(scene, Workload::DynamicOffset))?;
        }
        let size = (self.side * self.side * 4) as usize;
        let buffer = self.gpu.buffer(&vec![0; size], vk::BufferUsageFlags::TRANSFER_DST)?;
        let region = vk::BufferImageCopy::default()
            .image_subresource(vk::ImageSubresourceLayers::default().aspect_mask(self.target.aspect).layer_count(1))
            .image_extent(vk::Extent3D { width: self.side, height: self.side, depth: 1 });
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        let (device, layout) = (&self.gpu.device, Layout::TRANSFER_SRC_OPTIMAL);
        self.run(|| {
            self.transition(self.target, Layout::READ_ONLY_OPTIMAL, layout);
            // SAFETY: the buffer holds the whole image.
            unsafe {
                device.cmd_copy_image_to_buffer(self.commands, self.target.raw, layout, buffer.raw, &[region]);
                device.cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&to_host));
            }
        })?;
        // SAFETY: the mapping has this size, and the copy has finished.
        Ok(unsafe { std::slice::from_raw_parts(buffer.memory, size) }.to_vec())
    }
}
