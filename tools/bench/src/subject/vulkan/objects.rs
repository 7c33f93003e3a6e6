//! A Vulkan device, and the making of its objects. They are left to the end of the process.

use crate::scene::{self, OBJECT_BYTES, VERTEX_BYTES};
use anyhow::{Context, Result};
use ash::vk;
use naga::{back::spv, valid};
use std::{ffi::CString, ptr};

pub const COLOR: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

pub struct Gpu {
    pub device: ash::Device,
    pub queue: vk::Queue,
    memory: vk::PhysicalDeviceMemoryProperties,
    sets: vk::DescriptorPool,
    _library: ash::Entry,
}

/// A buffer that stays mapped.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub raw: vk::Buffer,
    pub memory: *mut u8,
}

impl Buffer {
    /// # Safety
    /// `bytes` fit, and no frame is running.
    pub unsafe fn write(&self, bytes: &[u8]) {
        // SAFETY: the caller's promise.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.memory, bytes.len()) }
    }
}

#[derive(Clone, Copy)]
pub struct Image {
    pub raw: vk::Image,
    pub view: vk::ImageView,
    pub aspect: vk::ImageAspectFlags,
}

impl Image {
    pub fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
    }
}

pub enum Descriptor {
    Buffer(Buffer, u64),
    Image(Image),
    Sampler(vk::Sampler),
}

pub struct SetLayout {
    raw: vk::DescriptorSetLayout,
    types: Vec<vk::DescriptorType>,
}

#[derive(Clone, Copy)]
pub struct Pipeline {
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
}

impl Gpu {
    /// Opens a discrete GPU, or else the first device. Drivers list the queue family that does everything first.
    pub fn open(most_sets: u32) -> Result<Self> {
        // SAFETY: the library is the system's loader, and is kept; the structs are valid for Vulkan 1.3.
        unsafe {
            let library = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance =
                library.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let kind = |&device: &_| instance.get_physical_device_properties(device).device_type;
            let devices = instance.enumerate_physical_devices()?.into_iter();
            let physical = devices.min_by_key(|device| kind(device) != vk::PhysicalDeviceType::DISCRETE_GPU);
            let physical = physical.context("Vulkan has no device")?;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let mut features =
                vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true).synchronization2(true);
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
            let device = instance.create_device(physical, &info, None)?;
            let mut this = Self {
                queue: device.get_device_queue(0, 0),
                memory: instance.get_physical_device_memory_properties(physical),
                sets: vk::DescriptorPool::null(),
                device,
                _library: library,
            };
            this.sets = this.set_pool(most_sets)?;
            Ok(this)
        }
    }

    pub fn set_pool(&self, most_sets: u32) -> Result<vk::DescriptorPool> {
        use vk::DescriptorType as Type;
        let sizes = [
            Type::UNIFORM_BUFFER,
            Type::UNIFORM_BUFFER_DYNAMIC,
            Type::STORAGE_BUFFER,
            Type::SAMPLED_IMAGE,
            Type::SAMPLER,
        ]
        .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: most_sets });
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(most_sets).pool_sizes(&sizes);
        // SAFETY: no count is zero.
        Ok(unsafe { self.device.create_descriptor_pool(&info, None) }?)
    }

    fn allocate(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let (index, _) = (0..)
            .zip(self.memory.memory_types_as_slice())
            .find(|(index, kind)| needs.memory_type_bits & 1 << index != 0 && kind.property_flags.contains(flags))
            .context("the device has no such memory")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the type is one of the device's.
        Ok(unsafe { self.device.allocate_memory(&info, None) }?)
    }

    pub fn buffer(&self, bytes: &[u8], usage: vk::BufferUsageFlags) -> Result<Buffer> {
        let (device, info) = (&self.device, vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage));
        // SAFETY: the memory is new, and meets the buffer's needs.
        unsafe {
            let raw = device.create_buffer(&info, None)?;
            let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = self.allocate(device.get_buffer_memory_requirements(raw), mappable)?;
            device.bind_buffer_memory(raw, memory, 0)?;
            let buffer =
                Buffer { raw, memory: device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast() };
            buffer.write(bytes);
            Ok(buffer)
        }
    }

    pub fn image(&self, side: u32, format: vk::Format) -> Result<Image> {
        use vk::{ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
        let (aspect, usage) = match format {
            DEPTH => (Aspect::DEPTH, Usage::DEPTH_STENCIL_ATTACHMENT),
            _ => (Aspect::COLOR, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST),
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: side, height: side, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::SAMPLED);
        let device = &self.device;
        // SAFETY: the memory is new, and meets the image's needs.
        unsafe {
            let raw = device.create_image(&info, None)?;
            let needs = device.get_image_memory_requirements(raw);
            device.bind_image_memory(raw, self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?, 0)?;
            let info =
                vk::ImageViewCreateInfo::default().image(raw).view_type(vk::ImageViewType::TYPE_2D).format(format);
            let view = device.create_image_view(&info.subresource_range(Image::whole(aspect)), None)?;
            Ok(Image { raw, view, aspect })
        }
    }

    pub fn sampler(&self, compares: bool) -> Result<vk::Sampler> {
        let info = vk::SamplerCreateInfo::default().compare_enable(compares).compare_op(vk::CompareOp::LESS_OR_EQUAL);
        // SAFETY: the defaults are valid.
        Ok(unsafe { self.device.create_sampler(&info, None) }?)
    }

    pub fn set_layout(&self, stages: vk::ShaderStageFlags, types: &[vk::DescriptorType]) -> Result<SetLayout> {
        let one = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stages);
        let bindings: Vec<_> =
            (0..).zip(types).map(|(binding, &ty)| one.binding(binding).descriptor_type(ty)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the bindings are distinct.
        Ok(SetLayout { raw: unsafe { self.device.create_descriptor_set_layout(&info, None) }?, types: types.to_vec() })
    }

    pub fn set(&self, layout: &SetLayout, descriptors: &[Descriptor]) -> Result<vk::DescriptorSet> {
        self.set_from(self.sets, layout, descriptors)
    }

    pub fn set_from(
        &self,
        pool: vk::DescriptorPool,
        layout: &SetLayout,
        descriptors: &[Descriptor],
    ) -> Result<vk::DescriptorSet> {
        let (layouts, mut set) = ([layout.raw], vk::DescriptorSet::null());
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: one thread uses the pool, and one set is asked for.
        unsafe { (self.device.fp_v1_0().allocate_descriptor_sets)(self.device.handle(), &info, &mut set) }.result()?;
        for (binding, (descriptor, &ty)) in (0..).zip(descriptors.iter().zip(&layout.types)) {
            let (mut buffers, mut images) =
                ([vk::DescriptorBufferInfo::default()], [vk::DescriptorImageInfo::default()]);
            match *descriptor {
                Descriptor::Buffer(buffer, range) => buffers[0] = buffers[0].buffer(buffer.raw).range(range),
                Descriptor::Image(image) => {
                    images[0] = images[0].image_view(image.view).image_layout(vk::ImageLayout::READ_ONLY_OPTIMAL)
                }
                Descriptor::Sampler(sampler) => images[0].sampler = sampler,
            }
            let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding).descriptor_type(ty);
            // SAFETY: the set is new, and the driver reads only the array that the type calls for.
            unsafe { self.device.update_descriptor_sets(&[write.buffer_info(&buffers).image_info(&images)], &[]) };
        }
        Ok(set)
    }

    /// Translates one entry point, with none of naga's added checks.
    fn shader(&self, wgsl: &str, entry: &str, shader_stage: naga::ShaderStage) -> Result<vk::ShaderModule> {
        let module = naga::front::wgsl::parse_str(wgsl)?;
        let info =
            valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all()).validate(&module)?;
        let entry = spv::PipelineOptions { shader_stage, entry_point: entry.into() };
        let code = spv::write_vec(&module, &info, &spv::Options::default(), Some(&entry))?;
        // SAFETY: naga writes valid SPIR-V.
        Ok(unsafe { self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None) }?)
    }

    pub fn compute_pipeline(&self, scene: &scene::Scene, sets: &SetLayout) -> Result<Pipeline> {
        let module = self.shader(&scene.wgsl(), "count", naga::ShaderStage::Compute)?;
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
        // SAFETY: the layout has the shader's two buffers.
        unsafe {
            let layout = self
                .device
                .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&[sets.raw]), None)?;
            let info =
                vk::ComputePipelineCreateInfo::default().stage(stage.module(module).name(c"count")).layout(layout);
            let made = self.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            Ok(Pipeline { raw: made.map_err(|(_, error)| error)?[0], layout })
        }
    }

    pub fn pipeline(&self, scene: &scene::Scene, desc: &scene::Pipeline, layouts: &[SetLayout]) -> Result<Pipeline> {
        let sets: Vec<_> = desc.groups.iter().map(|&group| layouts[group as usize].raw).collect();
        let range = vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::VERTEX).size(OBJECT_BYTES);
        let range = desc.has_immediates().then_some(range);
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(range.as_slice());
        // SAFETY: the layout is within Vulkan's least limits.
        let layout = unsafe { self.device.create_pipeline_layout(&info, None) }?;

        let mut modules = Vec::new();
        for (entry, ours, theirs) in [
            (Some(desc.vertex), naga::ShaderStage::Vertex, vk::ShaderStageFlags::VERTEX),
            (desc.fragment, naga::ShaderStage::Fragment, vk::ShaderStageFlags::FRAGMENT),
        ] {
            let Some(entry) = entry else { continue };
            modules.push((self.shader(&scene.wgsl(), entry, ours)?, theirs, CString::new(entry)?));
        }
        let stage = vk::PipelineShaderStageCreateInfo::default();
        let stages: Vec<_> =
            modules.iter().map(|(module, kind, name)| stage.module(*module).stage(*kind).name(name)).collect();
        let meshes = desc.draws_meshes();
        let stream = meshes.then(|| vk::VertexInputBindingDescription::default().stride(VERTEX_BYTES));
        let attribute =
            meshes.then(|| vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32B32_SFLOAT));
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(stream.as_slice())
            .vertex_attribute_descriptions(attribute.as_slice());
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewports = [vk::Viewport::default().width(scene.side as f32).height(scene.side as f32).max_depth(1.0)];
        let scissors = [vk::Extent2D { width: scene.side, height: scene.side }.into()];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(desc.tests_depth())
            .depth_write_enable(desc.tests_depth())
            .depth_compare_op(vk::CompareOp::LESS);
        let writes = vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        let (writes, color) = desc.fragment.map(|_| (writes, COLOR)).unzip();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(writes.as_slice());
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(color.as_slice())
            .depth_attachment_format(if desc.tests_depth() { DEPTH } else { vk::Format::UNDEFINED });
        let scissor = (scene.desc.workload == scene::Workload::Ui).then_some(vk::DynamicState::SCISSOR);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(scissor.as_slice());
        let info = vk::GraphicsPipelineCreateInfo::default()
            .dynamic_state(&dynamic)
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut formats);
        // SAFETY: the state matches the shaders.
        let made = unsafe { self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        Ok(Pipeline { raw: made.map_err(|(_, error)| error)?[0], layout })
    }
}
