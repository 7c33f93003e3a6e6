//! The render system and its one adapter, which the browser chooses.

use crate::{device::Device, immediates, js};
use rhi_abi::{
    AdapterKind, DeviceDesc, Features, Format, FormatSupport, Limits, Platform,
    sdk::{Adapter, Error, RenderSystem, Result, Startup},
};
use serde_json::{Value, json};
use std::sync::OnceLock;
use wasm_bindgen::JsCast;

const NEEDED: &str = "indirect-first-instance";

const FEATURES: [(Features, &str); 12] = [
    (Features::ASTC, "texture-compression-astc"),
    (Features::BC, "texture-compression-bc"),
    (Features::CLIP_DISTANCES, "clip-distances"),
    (Features::DEPTH32_STENCIL8, "depth32float-stencil8"),
    (Features::DEPTH_CLAMP, "depth-clip-control"),
    (Features::DUAL_SOURCE_BLENDING, "dual-source-blending"),
    (Features::ETC2, "texture-compression-etc2"),
    (Features::FLOAT32_BLEND, "float32-blendable"),
    (Features::FLOAT32_FILTER, "float32-filterable"),
    (Features::PRIMITIVE_INDEX, "primitive-index"),
    (Features::RG11B10_TARGET, "rg11b10ufloat-renderable"),
    (Features::SUBGROUPS, "subgroups"),
];

/// A render system that has no device yet is dropped while the browser makes one, so this outlasts it.
static DESCRIPTION: OnceLock<Value> = OnceLock::new();

pub(crate) struct System {
    adapter: [Adapter; 1],
    /// The bytes of immediates that the browser has itself.
    native_immediates: u32,
}

// SAFETY: it uses neither the log nor the display.
unsafe impl RenderSystem for System {
    const NAME: &str = "webgpu";
    const DESCRIPTION: &str = "The browser's WebGPU";

    type Device = Device;

    fn start(startup: &Startup) -> Result<Self> {
        let about = match DESCRIPTION.get() {
            Some(about) => about,
            None => {
                let about = serde_json::from_str(&js::request(None)?.as_string().unwrap_or_default());
                about.map(|about| DESCRIPTION.get_or_init(|| about)).map_err(Error::failed)?
            }
        };
        let mut adapter = describe(about)?;
        adapter.native.set(Features::PRESENT, startup.display.platform == Platform::Web);
        Ok(Self {
            adapter: [adapter],
            native_immediates: about["limits"]["maxImmediateSize"].as_u64().unwrap_or(0) as u32,
        })
    }

    fn adapters(&self) -> &[Adapter] {
        &self.adapter
    }

    fn format_support(&self, _: usize, format: Format) -> FormatSupport {
        FormatSupport::portable(format, self.adapter[0].native)
    }

    fn open(&self, desc: &DeviceDesc) -> Result<Device> {
        let wanted = FEATURES.iter().filter(|(feature, _)| desc.features.contains(*feature)).map(|(_, name)| *name);
        let gpu = js::request(Some(json!(Vec::from_iter(wanted.chain([NEEDED]))).to_string()))?;
        Device::new(gpu.unchecked_into(), &self.adapter[0].limits, desc.features, self.native_immediates)
    }
}

fn describe(about: &Value) -> Result<Adapter> {
    let text = |name: &str| about[name].as_str().unwrap_or_default();
    let has = |name: &str| about["features"].as_array().is_some_and(|features| features.iter().any(|it| it == name));
    if !has(NEEDED) {
        return Err(Error::unsupported(format_args!("this browser's WebGPU lacks {NEEDED}")));
    }
    let mut adapter = Adapter::default();
    adapter.kind = if about["isFallbackAdapter"] == true { AdapterKind::Software } else { AdapterKind::Other };
    let name = ["vendor", "architecture", "description"].map(text).join(" ");
    adapter.name = if name.trim().is_empty() { "the browser's adapter" } else { name.trim() }.into();
    (adapter.driver, adapter.api) = (text("browser").into(), "WebGPU".into());
    adapter.native = FEATURES.iter().filter(|(_, name)| has(name)).map(|(feature, _)| *feature).collect();
    adapter.native |= Features::DRAW | Features::COMPUTE | Features::CLIP_CONTROL | Features::ANISOTROPY;
    adapter.emulated = Features::PERSISTENT_MAPPING | Features::MULTI_DRAW | Features::F16 | Features::INT64;
    [adapter.min_subgroup_size, adapter.max_subgroup_size] =
        ["subgroupMinSize", "subgroupMaxSize"].map(|name| about[name].as_u64().unwrap_or(0) as u32);
    adapter.limits = limits(&about["limits"]);
    Ok(adapter)
}

fn limits(offered: &Value) -> Limits {
    let mut limits = Limits::PORTABLE;
    for (limit, name) in [
        (&mut limits.max_bind_groups, "maxBindGroups"),
        (&mut limits.max_buffer_size, "maxBufferSize"),
        (&mut limits.max_color_targets, "maxColorAttachments"),
        (&mut limits.max_dynamic_storage_buffers, "maxDynamicStorageBuffersPerPipelineLayout"),
        (&mut limits.max_dynamic_uniform_buffers, "maxDynamicUniformBuffersPerPipelineLayout"),
        (&mut limits.max_inter_stage_variables, "maxInterStageShaderVariables"),
        (&mut limits.max_sampled_textures, "maxSampledTexturesPerShaderStage"),
        (&mut limits.max_samplers, "maxSamplersPerShaderStage"),
        (&mut limits.max_storage_binding_size, "maxStorageBufferBindingSize"),
        (&mut limits.max_storage_buffers, "maxStorageBuffersPerShaderStage"),
        (&mut limits.max_storage_textures, "maxStorageTexturesPerShaderStage"),
        (&mut limits.max_texture_layers, "maxTextureArrayLayers"),
        (&mut limits.max_texture_size, "maxTextureDimension2D"),
        (&mut limits.max_texture_size_3d, "maxTextureDimension3D"),
        (&mut limits.max_uniform_binding_size, "maxUniformBufferBindingSize"),
        (&mut limits.max_uniform_buffers, "maxUniformBuffersPerShaderStage"),
        (&mut limits.max_vertex_attributes, "maxVertexAttributes"),
        (&mut limits.max_vertex_buffers, "maxVertexBuffers"),
        (&mut limits.max_vertex_stride, "maxVertexBufferArrayStride"),
        (&mut limits.max_workgroup_invocations, "maxComputeInvocationsPerWorkgroup"),
        (&mut limits.max_workgroup_size_x, "maxComputeWorkgroupSizeX"),
        (&mut limits.max_workgroup_size_y, "maxComputeWorkgroupSizeY"),
        (&mut limits.max_workgroup_size_z, "maxComputeWorkgroupSizeZ"),
        (&mut limits.max_workgroup_storage_size, "maxComputeWorkgroupStorageSize"),
        (&mut limits.max_workgroups, "maxComputeWorkgroupsPerDimension"),
        (&mut limits.min_storage_alignment, "minStorageBufferOffsetAlignment"),
        (&mut limits.min_uniform_alignment, "minUniformBufferOffsetAlignment"),
    ] {
        // A script's offsets have 32 bits.
        *limit = offered[name].as_u64().unwrap_or(*limit).min(1 << 31);
    }
    limits.max_immediate_size = immediates::BLOCK_BYTES.into();
    limits
}
