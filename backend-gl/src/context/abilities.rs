//! What a driver has beyond OpenGL 4.3.

use super::OLDEST;
use glow::HasContext;
use rhi_abi::sdk::{Error, Result};

// Of `KHR_shader_subgroup`.
const SUBGROUP_SIZE: u32 = 0x9532;
const SUBGROUP_SUPPORTED_STAGES: u32 = 0x9533;
const SUBGROUP_SUPPORTED_FEATURES: u32 = 0x9534;
const SUBGROUP_STAGES: u32 = glow::FRAGMENT_SHADER_BIT | glow::COMPUTE_SHADER_BIT;
/// All but the clustered operations.
const SUBGROUP_FEATURES: u32 = 0xbf;

/// Whether the driver has `GL_<extension>`, or the version that took it in. A function's address proves nothing.
pub(super) fn has(gl: &glow::Context, core: [u32; 2], extension: &str) -> bool {
    [gl.version().major, gl.version().minor] >= core || lists(gl, extension)
}

pub(super) fn lists(gl: &glow::Context, extension: &str) -> bool {
    gl.supported_extensions().contains(&format!("GL_{extension}"))
}

/// The default is a driver with nothing but OpenGL 4.3.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Abilities {
    pub glsl_4_5: bool,
    pub robust_access: bool,
    pub buffer_storage: bool,
    pub query_buffer: bool,
    pub clip_control: bool,
    pub direct_state_access: bool,
    pub draw_parameters: bool,
    pub bias_clamp: bool,
    pub shadow_lod: bool,
    pub program_binaries: bool,
    pub memory_info: bool,
    pub statistics: bool,
    /// Zero without subgroups.
    pub subgroup_size: u32,
    pub max_lod_bias: f32,
    pub bc: bool,
    pub astc: bool,
    pub max_anisotropy: Option<f32>,
    pub uniform_slots: u32,
    pub storage_slots: u32,
    pub image_slots: u32,
}

impl Abilities {
    /// # Safety
    /// `gl` is current.
    pub(super) unsafe fn probe(gl: &glow::Context) -> Result<Self> {
        let glow::Version { major, minor, is_embedded, .. } = *gl.version();
        if is_embedded || [major as i32, minor as i32] < OLDEST {
            return Err(Error::unsupported(format_args!("OpenGL 4.3 is needed, and the driver has {major}.{minor}")));
        }
        let anisotropy =
            has(gl, [4, 6], "ARB_texture_filter_anisotropic") || lists(gl, "EXT_texture_filter_anisotropic");
        // SAFETY: the caller's promise; each name is asked for only where the driver knows it.
        unsafe {
            let number = |name| gl.get_parameter_i32(name) as u32;
            let has_subgroups = lists(gl, "KHR_shader_subgroup")
                && number(SUBGROUP_SUPPORTED_STAGES) & SUBGROUP_STAGES == SUBGROUP_STAGES
                && number(SUBGROUP_SUPPORTED_FEATURES) & SUBGROUP_FEATURES == SUBGROUP_FEATURES;
            Ok(Self {
                glsl_4_5: [major, minor] >= [4, 5],
                robust_access: number(glow::CONTEXT_FLAGS) & glow::CONTEXT_FLAG_ROBUST_ACCESS_BIT != 0,
                buffer_storage: has(gl, [4, 4], "ARB_buffer_storage"),
                query_buffer: has(gl, [4, 4], "ARB_query_buffer_object"),
                clip_control: has(gl, [4, 5], "ARB_clip_control"),
                direct_state_access: has(gl, [4, 5], "ARB_direct_state_access"),
                draw_parameters: lists(gl, "ARB_shader_draw_parameters"),
                bias_clamp: has(gl, [4, 6], "ARB_polygon_offset_clamp"),
                shadow_lod: lists(gl, "EXT_texture_shadow_lod"),
                program_binaries: number(glow::NUM_PROGRAM_BINARY_FORMATS) > 0,
                memory_info: lists(gl, "NVX_gpu_memory_info"),
                statistics: has(gl, [4, 6], "ARB_pipeline_statistics_query"),
                subgroup_size: if has_subgroups { number(SUBGROUP_SIZE) } else { 0 },
                max_lod_bias: gl.get_parameter_f32(glow::MAX_TEXTURE_LOD_BIAS),
                bc: lists(gl, "EXT_texture_compression_s3tc") && lists(gl, "EXT_texture_sRGB"),
                astc: lists(gl, "KHR_texture_compression_astc_ldr"),
                max_anisotropy: anisotropy.then(|| gl.get_parameter_f32(glow::MAX_TEXTURE_MAX_ANISOTROPY)),
                uniform_slots: number(glow::MAX_UNIFORM_BUFFER_BINDINGS),
                storage_slots: number(glow::MAX_SHADER_STORAGE_BUFFER_BINDINGS),
                image_slots: number(glow::MAX_IMAGE_UNITS),
            })
        }
    }

    pub fn glsl_version(&self) -> u16 {
        if self.glsl_4_5 { 450 } else { 430 }
    }
}
