//! The render system, and what it tells the host about its adapters.

use crate::{
    device::Device,
    error::During,
    instance::Instance,
    physical::{self, Physical},
};
use ash::vk;
use rhi_abi::{
    AdapterKind, DeviceDesc, Features, Format, FormatSupport, Limits, LogKind,
    sdk::{Adapter, Cache, Error, RenderSystem, Result, Startup},
};
use std::sync::Arc;

pub(crate) struct System {
    adapters: Vec<Adapter>,
    physicals: Vec<Arc<Physical>>,
    instance: Arc<Instance>,
}

// SAFETY: only the instance keeps the log and the display, and its other owners are devices, which are dropped first.
unsafe impl RenderSystem for System {
    const NAME: &str = "vulkan";
    const DESCRIPTION: &str = "Vulkan 1.3, or 1.2 with dynamic rendering and synchronization2";

    type Device = Device;

    fn start(startup: &Startup) -> Result<Self> {
        let instance = Arc::new(Instance::new(startup)?);
        // SAFETY: the instance is live.
        let found = match unsafe { instance.raw.enumerate_physical_devices() } {
            // The loader's answer when none of the installed drivers finds its hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            other => other.during("vkEnumeratePhysicalDevices")?,
        };
        let (mut physicals, mut refusals) = (Vec::new(), Vec::new());
        for raw in found {
            match Physical::inspect(&instance, raw) {
                Ok(physical) => physicals.push(Arc::new(physical)),
                Err(refusal) => refusals.push(refusal.message),
            }
        }
        if physicals.is_empty() {
            let reasons = if refusals.is_empty() { "no driver finds a GPU".into() } else { refusals.join("; ") };
            return Err(Error::unsupported(format_args!("there is no usable Vulkan adapter: {reasons}")));
        }
        refusals.iter().for_each(|refusal| instance.log.write(LogKind::Info, refusal));
        Ok(Self {
            adapters: physicals.iter().map(|physical| describe(&instance, physical)).collect(),
            physicals,
            instance,
        })
    }

    fn adapters(&self) -> &[Adapter] {
        &self.adapters
    }

    fn format_support(&self, adapter: usize, format: Format) -> FormatSupport {
        self.physicals[adapter].formats.support(format)
    }

    fn open(&self, desc: &DeviceDesc) -> Result<Device> {
        // SAFETY: the description is the host's, and only the device's own calls use the cache.
        let cache = unsafe { Cache::of(desc) };
        Device::open(&self.instance, &self.physicals[desc.adapter as usize], desc.features, cache)
    }
}

fn version(packed: u32) -> String {
    [vk::api_version_major, vk::api_version_minor, vk::api_version_patch].map(|part| part(packed).to_string()).join(".")
}

fn describe(instance: &Instance, physical: &Physical) -> Adapter {
    let properties = &physical.properties;
    let layer = instance.layer_version.map(|layer| format!(" under validation layer {}", version(layer)));
    let mut adapter = Adapter::default();
    adapter.kind = match properties.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => AdapterKind::Discrete,
        vk::PhysicalDeviceType::INTEGRATED_GPU => AdapterKind::Integrated,
        vk::PhysicalDeviceType::CPU => AdapterKind::Software,
        _ => AdapterKind::Other,
    };
    adapter.name = physical::name(properties);
    adapter.driver = physical.driver.clone();
    adapter.api = format!("Vulkan {}{}", version(properties.api_version), layer.unwrap_or_default());
    adapter.vendor_id = properties.vendor_id;
    adapter.device_id = properties.device_id;
    [adapter.min_subgroup_size, adapter.max_subgroup_size] = physical.subgroup_sizes;
    adapter.native = features(physical);
    adapter.emulated = Features::MULTI_DRAW - adapter.native;
    adapter.limits = limits(physical);
    adapter
}

fn features(physical: &Physical) -> Features {
    use {Format as F, FormatSupport as S};
    let all_have = |formats: &[Format], needed| formats.iter().all(|&f| physical.formats.support(f).contains(needed));
    let brings_formats = |feature: Features, needed| {
        let formats = Format::ALL.iter().filter(|format| format.required_features() == feature);
        (feature, all_have(&formats.copied().collect::<Vec<_>>(), S::SAMPLED | needed))
    };
    let float32 = [F::R32Float, F::Rg32Float, F::Rgba32Float];
    let core = &physical.features;
    let optional = [
        brings_formats(Features::BC, S::FILTER),
        brings_formats(Features::ETC2, S::FILTER),
        brings_formats(Features::ASTC, S::FILTER),
        brings_formats(Features::NORM16, S::FILTER),
        brings_formats(Features::DEPTH32_STENCIL8, S::RENDER_TARGET),
        (Features::FLOAT32_FILTER, all_have(&float32, S::FILTER)),
        (Features::DEPTH_FILTER, physical.formats.filters_depth),
        (Features::FLOAT32_BLEND, all_have(&float32, S::BLEND)),
        (Features::RG11B10_TARGET, all_have(&[F::Rg11b10Ufloat], S::BLEND | S::SAMPLES_4)),
        (
            Features::TIMESTAMPS | Features::PASS_TIMESTAMPS,
            physical.families[physical.family as usize].timestamp_valid_bits > 0,
        ),
        (Features::LOD_BIAS, physical.properties.limits.max_sampler_lod_bias >= 15.0),
        (Features::ALIASING, !physical.workarounds.dedicated_images),
        (Features::PRESENT, physical.can_present()),
        (Features::MULTI_DRAW, core.multi_draw_indirect == vk::TRUE),
        (Features::MULTI_DRAW_COUNT, physical.draw_indirect_count),
        (Features::ANISOTROPY, core.sampler_anisotropy == vk::TRUE),
    ];
    let always = Features::DRAW
        | Features::COMPUTE
        | Features::CLIP_CONTROL
        | Features::PERSISTENT_MAPPING
        | Features::UNALIGNED_BLOCKS
        | Features::BORDER_COLORS
        | Features::TEXTURE_ATOMICS
        | (physical.switchable - (Features::BC | Features::ETC2 | Features::ASTC));
    always | optional.into_iter().filter_map(|(feature, present)| present.then_some(feature)).collect()
}

fn limits(physical: &Physical) -> Limits {
    let native = &physical.properties.limits;
    let least = |values: &[u32]| values.iter().copied().min().map_or(0, u64::from);
    // Vulkan also bounds a whole layout, which mostly has two stages, and the sum of a stage's resources and targets.
    let share = native.max_per_stage_resources.saturating_sub(8) / 4;
    let per_stage = |stage, layout: u32| least(&[stage, layout / 2, share]);

    let mut limits = Limits::PORTABLE;
    limits.max_texture_size = least(&[
        native.max_image_dimension1_d,
        native.max_image_dimension2_d,
        native.max_image_dimension_cube,
        native.max_framebuffer_width,
        native.max_framebuffer_height,
    ]);
    limits.max_texture_size_3d = native.max_image_dimension3_d.into();
    limits.max_texture_layers = native.max_image_array_layers.into();
    // A copy's row pitch must stay below 2 GiB.
    limits.max_buffer_size = physical.max_allocation.min(1 << 31);
    limits.max_bind_groups = least(&[native.max_bound_descriptor_sets, 8]);
    limits.max_dynamic_uniform_buffers = native.max_descriptor_set_uniform_buffers_dynamic.into();
    limits.max_dynamic_storage_buffers = native.max_descriptor_set_storage_buffers_dynamic.into();
    limits.max_sampled_textures =
        per_stage(native.max_per_stage_descriptor_sampled_images, native.max_descriptor_set_sampled_images);
    limits.max_samplers = per_stage(native.max_per_stage_descriptor_samplers, native.max_descriptor_set_samplers);
    limits.max_uniform_buffers =
        per_stage(native.max_per_stage_descriptor_uniform_buffers, native.max_descriptor_set_uniform_buffers);
    limits.max_storage_buffers =
        per_stage(native.max_per_stage_descriptor_storage_buffers, native.max_descriptor_set_storage_buffers);
    limits.max_storage_textures =
        per_stage(native.max_per_stage_descriptor_storage_images, native.max_descriptor_set_storage_images);
    limits.max_uniform_binding_size = limits.max_buffer_size.min(native.max_uniform_buffer_range.into());
    limits.max_storage_binding_size = limits.max_buffer_size.min(native.max_storage_buffer_range.into());
    limits.max_immediate_size = least(&[native.max_push_constants_size, 256]);
    limits.max_vertex_buffers = least(&[native.max_vertex_input_bindings, 16]);
    limits.max_vertex_attributes = native.max_vertex_input_attributes.into();
    limits.max_vertex_stride =
        least(&[native.max_vertex_input_binding_stride, native.max_vertex_input_attribute_offset.saturating_add(1)]);
    // The position takes one location's components.
    limits.max_inter_stage_variables =
        (least(&[native.max_vertex_output_components, native.max_fragment_input_components]) / 4).saturating_sub(1);
    limits.max_color_targets = least(&[native.max_color_attachments, native.max_fragment_output_attachments, 8]);
    limits.max_workgroup_storage_size = native.max_compute_shared_memory_size.into();
    limits.max_workgroup_invocations = native.max_compute_work_group_invocations.into();
    [limits.max_workgroup_size_x, limits.max_workgroup_size_y, limits.max_workgroup_size_z] =
        native.max_compute_work_group_size.map(u64::from);
    limits.max_workgroups = least(&native.max_compute_work_group_count);
    // A binding must also be aligned for the widest type in it.
    limits.min_uniform_alignment = native.min_uniform_buffer_offset_alignment.max(16);
    limits.min_storage_alignment = native.min_storage_buffer_offset_alignment.max(16);
    limits
}
