//! The render system, and what its adapters can do.

use crate::{convert, device::Device, error::ready, workarounds::passes_spirv};
use rhi_abi::{
    sdk::{Adapter, Cache, Error, Log, RenderSystem, Result, Startup},
    *,
};
use wgpu::Features as Wgpu;

/// What the contract cannot do without. wgpu offers all of it over Metal and over any desktop Vulkan driver.
const REQUIRED: Wgpu = Wgpu::IMMEDIATES
    .union(Wgpu::CLEAR_TEXTURE)
    .union(Wgpu::INDIRECT_FIRST_INSTANCE)
    .union(Wgpu::UNRESTRICTED_BYTES_PER_ROW)
    .union(Wgpu::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

const OPTIONAL: [(Features, Wgpu); 26] = [
    (Features::BC, Wgpu::TEXTURE_COMPRESSION_BC),
    (Features::ETC2, Wgpu::TEXTURE_COMPRESSION_ETC2),
    (Features::ASTC, Wgpu::TEXTURE_COMPRESSION_ASTC),
    (Features::DEPTH32_STENCIL8, Wgpu::DEPTH32FLOAT_STENCIL8),
    (Features::NORM16, Wgpu::TEXTURE_FORMAT_16BIT_NORM),
    (Features::FLOAT32_FILTER, Wgpu::FLOAT32_FILTERABLE),
    (Features::FLOAT32_BLEND, Wgpu::FLOAT32_BLENDABLE),
    (Features::RG11B10_TARGET, Wgpu::RG11B10UFLOAT_RENDERABLE),
    (Features::TIMESTAMPS, Wgpu::TIMESTAMP_QUERY.union(Wgpu::TIMESTAMP_QUERY_INSIDE_ENCODERS)),
    (Features::DEPTH_CLAMP, Wgpu::DEPTH_CLIP_CONTROL),
    (Features::WIREFRAME, Wgpu::POLYGON_MODE_LINE),
    (Features::PASS_TIMESTAMPS, Wgpu::TIMESTAMP_QUERY.union(Wgpu::TIMESTAMP_QUERY_INSIDE_PASSES)),
    (Features::PIPELINE_STATISTICS, Wgpu::PIPELINE_STATISTICS_QUERY),
    (Features::BORDER_COLORS, Wgpu::ADDRESS_MODE_CLAMP_TO_BORDER),
    (Features::F16, Wgpu::SHADER_F16),
    (Features::SUBGROUPS, Wgpu::SUBGROUP.union(Wgpu::SUBGROUP_BARRIER)),
    (Features::INT64, Wgpu::SHADER_INT64),
    (
        Features::INT64_ATOMICS,
        Wgpu::SHADER_INT64.union(Wgpu::SHADER_INT64_ATOMIC_ALL_OPS).union(Wgpu::SHADER_INT64_ATOMIC_MIN_MAX),
    ),
    (Features::TEXTURE_ATOMICS, Wgpu::TEXTURE_ATOMIC),
    (Features::FLOAT_ATOMICS, Wgpu::SHADER_FLOAT32_ATOMIC),
    (Features::PRIMITIVE_INDEX, Wgpu::PRIMITIVE_INDEX),
    (Features::CLIP_DISTANCES, Wgpu::CLIP_DISTANCES),
    (Features::DUAL_SOURCE_BLENDING, Wgpu::DUAL_SOURCE_BLENDING),
    (
        Features::BINDLESS,
        Wgpu::TEXTURE_BINDING_ARRAY
            .union(Wgpu::BUFFER_BINDING_ARRAY)
            .union(Wgpu::STORAGE_RESOURCE_BINDING_ARRAY)
            .union(Wgpu::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING)
            .union(Wgpu::PARTIALLY_BOUND_BINDING_ARRAY),
    ),
    (Features::RAY_QUERY, Wgpu::EXPERIMENTAL_RAY_QUERY),
    (Features::MESH_SHADERS, Wgpu::EXPERIMENTAL_MESH_SHADER.union(Wgpu::EXPERIMENTAL_MESH_SHADER_POINTS)),
];

pub(crate) struct System {
    described: Vec<Adapter>,
    adapters: Vec<wgpu::Adapter>,
    instance: wgpu::Instance,
    display: Display,
    log: Log,
    #[cfg(any(windows, target_os = "linux"))]
    _messenger: Option<crate::vulkan::Messenger>,
}

// SAFETY: the log and the display are used by the messenger, which is dropped with the system, and by devices, which
// are dropped before it.
unsafe impl RenderSystem for System {
    const NAME: &str = "wgpu";
    const DESCRIPTION: &str = "wgpu, over Metal on macOS and Vulkan elsewhere";

    type Device = Device;

    fn start(startup: &Startup) -> Result<Self> {
        let backends = wgpu::Backends::METAL | wgpu::Backends::VULKAN;
        // wgpu's check of indirect arguments stays off: the host has made its own.
        let flags = if startup.debug {
            wgpu::InstanceFlags::DEBUG | wgpu::InstanceFlags::VALIDATION
        } else {
            wgpu::InstanceFlags::empty()
        };
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            flags,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });

        let (mut adapters, unfit): (Vec<_>, Vec<_>) = ready(instance.enumerate_adapters(backends))?
            .into_iter()
            .partition(|adapter| adapter.features().contains(REQUIRED));
        if adapters.is_empty() {
            return Err(Error::unsupported(match unfit.first() {
                Some(adapter) => format!("{} lacks {}", adapter.get_info().name, REQUIRED - adapter.features()),
                None => "wgpu found no Metal or Vulkan driver".to_owned(),
            }));
        }
        adapters.sort_by_cached_key(|adapter| match kind(&adapter.get_info()) {
            AdapterKind::Discrete => 0,
            AdapterKind::Integrated => 1,
            AdapterKind::Software => 3,
            _ => 2,
        });

        let described = adapters.iter().map(|adapter| describe(adapter, startup.display));
        #[cfg(any(windows, target_os = "linux"))]
        let layer = startup.debug.then(|| crate::vulkan::layer_version(&instance)).flatten();
        #[cfg(any(windows, target_os = "linux"))]
        let described = described.map(|mut adapter| {
            adapter.api.extend(layer.iter().map(|version| format!(" under validation layer {version}")));
            adapter
        });

        Ok(Self {
            described: described.collect(),
            adapters,
            display: startup.display,
            log: startup.log,
            #[cfg(any(windows, target_os = "linux"))]
            _messenger: crate::vulkan::Messenger::new(&instance, startup.log),
            instance,
        })
    }

    fn adapters(&self) -> &[Adapter] {
        &self.described
    }

    fn format_support(&self, adapter: usize, format: Format) -> FormatSupport {
        self.adapters.get(adapter).and_then(|adapter| format_support(adapter, format)).unwrap_or_default()
    }

    fn open(&self, desc: &DeviceDesc) -> Result<Device> {
        let adapter = self.adapters.get(desc.adapter as usize).ok_or_else(|| Error::failed("no such adapter"))?;
        let helpful = Wgpu::BGRA8UNORM_STORAGE | Wgpu::PIPELINE_CACHE | Wgpu::MULTI_DRAW_INDIRECT_COUNT;
        let asked = OPTIONAL.iter().filter(|(ours, _)| desc.features.contains(*ours));
        let mut wanted = asked.fold(REQUIRED | helpful, |all, &(_, feature)| all | feature);
        wanted.set(Wgpu::PASSTHROUGH_SHADERS, passes_spirv(adapter));
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: wanted & adapter.features(),
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            // SAFETY: wgpu may not check all that is done with ray queries and mesh shaders, and the host has.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        });
        let (device, queue) = ready(request)?.map_err(Error::failed)?;
        // SAFETY: the description is the host's, and only the device's own calls use the cache.
        Device::new(&self.instance, adapter, device, queue, self.display, self.log, unsafe { Cache::of(desc) })
    }
}

fn kind(info: &wgpu::AdapterInfo) -> AdapterKind {
    match info.device_type {
        wgpu::DeviceType::DiscreteGpu => AdapterKind::Discrete,
        wgpu::DeviceType::IntegratedGpu => AdapterKind::Integrated,
        wgpu::DeviceType::Cpu => AdapterKind::Software,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => AdapterKind::Other,
    }
}

fn api(adapter: &wgpu::Adapter) -> String {
    #[cfg(any(windows, target_os = "linux"))]
    if let Some(api) = crate::vulkan::api(adapter) {
        return api;
    }
    format!("{:?}", adapter.get_info().backend)
}

fn describe(adapter: &wgpu::Adapter, display: Display) -> Adapter {
    let (info, features) = (adapter.get_info(), adapter.features());
    let downlevel = adapter.get_downlevel_capabilities().flags;
    let mut described = Adapter::default();
    described.kind = kind(&info);
    described.driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
    described.name = info.name;
    described.api = format!("{} through wgpu{}", api(adapter), if passes_spirv(adapter) { "" } else { " and naga" });
    described.vendor_id = info.vendor;
    described.device_id = info.device;
    (described.min_subgroup_size, described.max_subgroup_size) = (info.subgroup_min_size, info.subgroup_max_size);
    described.native = convert::flags(OPTIONAL.map(|(ours, theirs)| (features.contains(theirs), ours)))
        | convert::flags([
            (true, Features::DRAW | Features::CLIP_CONTROL | Features::DEPTH_FILTER),
            (downlevel.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS), Features::COMPUTE),
            (downlevel.contains(wgpu::DownlevelFlags::ANISOTROPIC_FILTERING), Features::ANISOTROPY),
            (info.backend == wgpu::Backend::Dx12, Features::LACKS_STORAGE_DERIVATIVES),
            (display.platform != Platform::None, Features::PRESENT),
        ]);
    // It crashes where a query begins after immediates, which wgpu sets for a compute stage that has no pipeline.
    if (22..26).any(|major| described.driver.starts_with(&format!("llvmpipe Mesa {major}."))) {
        described.native -= Features::PIPELINE_STATISTICS;
    }
    let most = adapter.limits();
    if most.max_binding_array_elements_per_shader_stage < BINDLESS_TEXTURES + BINDLESS_BUFFERS + BINDLESS_SAMPLERS
        || most.max_binding_array_sampler_elements_per_shader_stage < BINDLESS_SAMPLERS
    {
        described.native -= Features::BINDLESS;
    }
    #[cfg(any(windows, target_os = "linux"))]
    {
        described.native -= convert::flags([
            (crate::vulkan::forbids_robust_arrays(adapter), Features::BINDLESS),
            (crate::vulkan::has_unfiltered_depth(adapter), Features::DEPTH_FILTER),
        ]);
    }
    // Over Metal these have other limits and have never been run, so the host's emulations stand in.
    if info.backend == wgpu::Backend::Metal {
        described.native -= Features::BINDLESS | Features::RAY_QUERY | Features::MESH_SHADERS;
    }
    described.emulated = Features::PERSISTENT_MAPPING | Features::MULTI_DRAW | Features::ALIASING;
    described.limits = limits(&adapter.limits());
    described
}

fn limits(from: &wgpu::Limits) -> Limits {
    let mut to = Limits::PORTABLE;
    to.max_texture_size = from.max_texture_dimension_1d.min(from.max_texture_dimension_2d).into();
    to.max_texture_size_3d = from.max_texture_dimension_3d.into();
    // Layers are rounded up to whole cubes, where the portable limit leaves room for that.
    let layers = u64::from(from.max_texture_array_layers);
    to.max_texture_layers = (layers - layers % 6).max(layers.min(Limits::PORTABLE.max_texture_layers));
    // The host rounds a buffer's size up to 16.
    to.max_buffer_size = from.max_buffer_size & !15;
    to.max_bind_groups = from.max_bind_groups.min(8).into();
    to.max_dynamic_uniform_buffers = from.max_dynamic_uniform_buffers_per_pipeline_layout.into();
    to.max_dynamic_storage_buffers = from.max_dynamic_storage_buffers_per_pipeline_layout.into();
    to.max_sampled_textures = from.max_sampled_textures_per_shader_stage.into();
    to.max_samplers = from.max_samplers_per_shader_stage.into();
    to.max_uniform_buffers = from.max_uniform_buffers_per_shader_stage.into();
    to.max_storage_buffers = from.max_storage_buffers_per_shader_stage.into();
    to.max_storage_textures = from.max_storage_textures_per_shader_stage.into();
    to.max_uniform_binding_size = from.max_uniform_buffer_binding_size;
    to.max_storage_binding_size = from.max_storage_buffer_binding_size;
    to.max_immediate_size = from.max_immediate_size.min(256).into();
    to.max_vertex_buffers = from.max_vertex_buffers.min(16).into();
    to.max_vertex_attributes = from.max_vertex_attributes.into();
    to.max_vertex_stride = from.max_vertex_buffer_array_stride.into();
    // wgpu counts a point's size against this limit.
    to.max_inter_stage_variables = from.max_inter_stage_shader_variables.saturating_sub(1).into();
    to.max_color_targets = from.max_color_attachments.min(8).into();
    to.max_workgroup_storage_size = from.max_compute_workgroup_storage_size.into();
    to.max_workgroup_invocations = from.max_compute_invocations_per_workgroup.into();
    to.max_workgroup_size_x = from.max_compute_workgroup_size_x.into();
    to.max_workgroup_size_y = from.max_compute_workgroup_size_y.into();
    to.max_workgroup_size_z = from.max_compute_workgroup_size_z.into();
    to.max_workgroups = from.max_compute_workgroups_per_dimension.into();
    to.min_uniform_alignment = from.min_uniform_buffer_offset_alignment.into();
    to.min_storage_alignment = from.min_storage_buffer_offset_alignment.into();
    // On Metal these share one table, and wgpu reports its whole size for each.
    let shared = u64::from(from.max_buffers_and_acceleration_structures_per_shader_stage);
    if to.max_uniform_buffers + to.max_storage_buffers + to.max_vertex_buffers > shared {
        to.max_uniform_buffers = to.max_uniform_buffers.min(Limits::PORTABLE.max_uniform_buffers);
        to.max_storage_buffers = to.max_storage_buffers.min(Limits::PORTABLE.max_storage_buffers);
        to.max_vertex_buffers = to.max_vertex_buffers.min(Limits::PORTABLE.max_vertex_buffers);
    }
    to
}

fn format_support(adapter: &wgpu::Adapter, format: Format) -> Option<FormatSupport> {
    use wgpu::{TextureFormatFeatureFlags as Flags, TextureUsages as Usages};
    let theirs =
        convert::format(format).ok().filter(|theirs| adapter.features().contains(theirs.required_features()))?;
    let wgpu::TextureFormatFeatures { allowed_usages, flags } = adapter.get_texture_format_features(theirs);
    let target = allowed_usages.contains(Usages::RENDER_ATTACHMENT);
    let averages = target && !format.is_integer() && !format.is_depth_stencil();
    let storage = allowed_usages.contains(Usages::STORAGE_BINDING)
        && (format != Format::Bgra8Unorm || adapter.features().contains(Wgpu::BGRA8UNORM_STORAGE));
    allowed_usages.contains(Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST).then(|| {
        convert::flags([
            (true, FormatSupport::SAMPLED),
            (!format.is_integer() && flags.contains(Flags::FILTERABLE), FormatSupport::FILTER),
            (target, FormatSupport::RENDER_TARGET),
            (averages && flags.contains(Flags::BLENDABLE), FormatSupport::BLEND),
            (averages && flags.contains(Flags::MULTISAMPLE_RESOLVE), FormatSupport::RESOLVE),
            (storage && flags.contains(Flags::STORAGE_READ_ONLY | Flags::STORAGE_WRITE_ONLY), FormatSupport::STORAGE),
            (storage && flags.contains(Flags::STORAGE_READ_WRITE), FormatSupport::STORAGE_READ_WRITE),
            (target && flags.contains(Flags::MULTISAMPLE_X2), FormatSupport::SAMPLES_2),
            (target && flags.contains(Flags::MULTISAMPLE_X4), FormatSupport::SAMPLES_4),
            (target && flags.contains(Flags::MULTISAMPLE_X8), FormatSupport::SAMPLES_8),
            (target && flags.contains(Flags::MULTISAMPLE_X16), FormatSupport::SAMPLES_16),
        ])
    })
}
