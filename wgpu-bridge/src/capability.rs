//! Features, limits and formats, as wgpu describes them.

use crate::convert;
use rhi::{Features, FormatSupport};
use wgpu::{Features as Wgpu, TextureFormatFeatureFlags as Flags, TextureUsages as Usages};

/// Beyond core WebGPU, and yet part of every `rhi` device.
const ALWAYS: Wgpu = Wgpu::IMMEDIATES
    .union(Wgpu::INDIRECT_FIRST_INSTANCE)
    .union(Wgpu::MULTI_DRAW_INDIRECT_COUNT)
    .union(Wgpu::MULTIVIEW)
    .union(Wgpu::CLEAR_TEXTURE);
const MAX_VIEWS: u32 = 16;

const OPT_IN: [(Features, Wgpu); 27] = [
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
    (Features::ADAPTER_FORMATS, Wgpu::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES),
    (Features::PASS_TIMESTAMPS, Wgpu::TIMESTAMP_QUERY_INSIDE_PASSES),
    (Features::PIPELINE_STATISTICS, Wgpu::PIPELINE_STATISTICS_QUERY),
    (Features::BORDER_COLORS, Wgpu::ADDRESS_MODE_CLAMP_TO_BORDER.union(Wgpu::ADDRESS_MODE_CLAMP_TO_ZERO)),
    (Features::F16, Wgpu::SHADER_F16),
    (Features::SUBGROUPS, Wgpu::SUBGROUP.union(Wgpu::SUBGROUP_BARRIER)),
    (Features::INT64, Wgpu::SHADER_INT64),
    (Features::INT64_ATOMICS, Wgpu::SHADER_INT64_ATOMIC_ALL_OPS.union(Wgpu::SHADER_INT64_ATOMIC_MIN_MAX)),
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

pub(crate) fn features(ours: Features) -> Wgpu {
    OPT_IN.iter().filter(|(feature, _)| ours.contains(*feature)).fold(ALWAYS, |all, &(_, theirs)| all | theirs)
}

pub(crate) fn needed_features(theirs: Wgpu) -> Features {
    convert::flags(OPT_IN.map(|(ours, feature)| (theirs.intersects(feature), ours)))
}

/// Those that no adapter changes. For rays and meshes they are the least that wgpu has, which is what programs ask for.
fn fixed_limits(features: Features) -> wgpu::Limits {
    let mut limits = wgpu::Limits { max_multiview_view_count: MAX_VIEWS, ..wgpu::Limits::defaults() };
    if features.contains(Features::BINDLESS) {
        limits.max_binding_array_elements_per_shader_stage = 500_000;
        limits.max_binding_array_sampler_elements_per_shader_stage = 500_000;
    }
    if features.contains(Features::RAY_QUERY) {
        limits = limits.using_minimum_supported_acceleration_structure_values();
        limits.max_acceleration_structures_per_shader_stage = 4;
    }
    if features.contains(Features::MESH_SHADERS) {
        limits = limits.using_recommended_minimum_mesh_shader_values();
        limits.max_mesh_workgroup_total_count = limits.max_task_workgroup_total_count;
        limits.max_mesh_workgroups_per_dimension = limits.max_task_workgroups_per_dimension;
    }
    limits
}

/// Both conversions of limits, from one table: the better of two values, `rhi`'s name, and wgpu's.
macro_rules! limits {
    ($($better:ident $ours:ident = $theirs:ident,)*) => {
        pub(crate) fn limits(ours: &rhi::Limits, features: Features) -> wgpu::Limits {
            let mut theirs = fixed_limits(features);
            $(theirs.$theirs = ours.$ours.try_into().unwrap_or(!0);)*
            theirs.max_bind_groups_plus_vertex_buffers =
                theirs.max_bind_groups_plus_vertex_buffers.max(theirs.max_bind_groups + theirs.max_vertex_buffers);
            theirs
        }

        /// As in WebGPU, asking for less than the device would have anyway changes nothing.
        pub(crate) fn raise_limits(mut ours: rhi::Limits, theirs: &wgpu::Limits) -> rhi::Limits {
            $(ours.$ours = ours.$ours.$better(theirs.$theirs.into());)*
            ours
        }
    };
}

limits! {
    max max_texture_size = max_texture_dimension_1d,
    max max_texture_size = max_texture_dimension_2d,
    max max_texture_size_3d = max_texture_dimension_3d,
    max max_texture_layers = max_texture_array_layers,
    max max_buffer_size = max_buffer_size,
    max max_bind_groups = max_bind_groups,
    max max_dynamic_uniform_buffers = max_dynamic_uniform_buffers_per_pipeline_layout,
    max max_dynamic_storage_buffers = max_dynamic_storage_buffers_per_pipeline_layout,
    max max_sampled_textures = max_sampled_textures_per_shader_stage,
    max max_samplers = max_samplers_per_shader_stage,
    max max_uniform_buffers = max_uniform_buffers_per_shader_stage,
    max max_storage_buffers = max_storage_buffers_per_shader_stage,
    max max_storage_textures = max_storage_textures_per_shader_stage,
    max max_uniform_binding_size = max_uniform_buffer_binding_size,
    max max_storage_binding_size = max_storage_buffer_binding_size,
    max max_immediate_size = max_immediate_size,
    max max_vertex_buffers = max_vertex_buffers,
    max max_vertex_attributes = max_vertex_attributes,
    max max_vertex_stride = max_vertex_buffer_array_stride,
    max max_inter_stage_variables = max_inter_stage_shader_variables,
    max max_color_targets = max_color_attachments,
    max max_workgroup_storage_size = max_compute_workgroup_storage_size,
    max max_workgroup_invocations = max_compute_invocations_per_workgroup,
    max max_workgroup_size_x = max_compute_workgroup_size_x,
    max max_workgroup_size_y = max_compute_workgroup_size_y,
    max max_workgroup_size_z = max_compute_workgroup_size_z,
    max max_workgroups = max_compute_workgroups_per_dimension,
    min min_uniform_alignment = min_uniform_buffer_offset_alignment,
    min min_storage_alignment = min_storage_buffer_offset_alignment,
}

pub(crate) fn takes_atomics(format: wgpu::TextureFormat) -> bool {
    matches!(format, wgpu::TextureFormat::R32Uint | wgpu::TextureFormat::R32Sint)
}

pub(crate) fn format_features(support: FormatSupport, has_atomics: bool) -> wgpu::TextureFormatFeatures {
    let has = |wanted| support.contains(wanted);
    wgpu::TextureFormatFeatures {
        allowed_usages: convert::flags([
            (has(FormatSupport::SAMPLED), Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST),
            (has(FormatSupport::STORAGE), Usages::STORAGE_BINDING),
            (has_atomics, Usages::STORAGE_ATOMIC),
            (has(FormatSupport::RENDER_TARGET), Usages::RENDER_ATTACHMENT | Usages::TRANSIENT_ATTACHMENT),
        ]),
        flags: convert::flags([
            (has(FormatSupport::FILTER), Flags::FILTERABLE),
            (has(FormatSupport::BLEND), Flags::BLENDABLE),
            (has(FormatSupport::RESOLVE), Flags::MULTISAMPLE_RESOLVE),
            (has(FormatSupport::STORAGE), Flags::STORAGE_READ_ONLY | Flags::STORAGE_WRITE_ONLY),
            (has(FormatSupport::STORAGE_READ_WRITE), Flags::STORAGE_READ_WRITE),
            (has_atomics, Flags::STORAGE_ATOMIC),
            (has(FormatSupport::SAMPLES_2), Flags::MULTISAMPLE_X2),
            (has(FormatSupport::SAMPLES_4), Flags::MULTISAMPLE_X4),
            (has(FormatSupport::SAMPLES_8), Flags::MULTISAMPLE_X8),
            (has(FormatSupport::SAMPLES_16), Flags::MULTISAMPLE_X16),
        ]),
    }
}

pub(crate) fn downlevel(adapter: &rhi::Adapter) -> wgpu::DownlevelCapabilities {
    use wgpu::DownlevelFlags as Flags;
    let mut capabilities = wgpu::DownlevelCapabilities::default();
    let (flags, has) = (&mut capabilities.flags, |feature| adapter.features().contains(feature));
    flags.set(Flags::ANISOTROPIC_FILTERING, has(Features::ANISOTROPY));
    flags.set(Flags::COMPUTE_SHADERS | Flags::INDIRECT_EXECUTION, has(Features::COMPUTE));
    flags.set(Flags::TEXTURE_COMPRESSION, has(Features::BC) || has(Features::ETC2 | Features::ASTC));
    capabilities
}

pub(crate) fn info(adapter: &rhi::Adapter) -> wgpu::AdapterInfo {
    let device_type = match adapter.kind {
        rhi::AdapterKind::Discrete => wgpu::DeviceType::DiscreteGpu,
        rhi::AdapterKind::Integrated => wgpu::DeviceType::IntegratedGpu,
        rhi::AdapterKind::Software => wgpu::DeviceType::Cpu,
        _ => wgpu::DeviceType::Other,
    };
    // Libraries read the backend to work around its API. Here the API may change at any time, and none shows through.
    wgpu::AdapterInfo {
        name: adapter.name.clone(),
        vendor: adapter.vendor_id,
        device: adapter.device_id,
        driver: format!("rhi {} ({})", adapter.backend, adapter.api),
        driver_info: adapter.driver.clone(),
        subgroup_min_size: *adapter.subgroup_sizes.start(),
        subgroup_max_size: *adapter.subgroup_sizes.end(),
        ..wgpu::AdapterInfo::new(device_type, wgpu::Backend::BrowserWebGpu)
    }
}
