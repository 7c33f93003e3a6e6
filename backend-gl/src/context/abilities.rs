//! What a driver has beyond OpenGL 4.3, and what OpenGL ES lacks of that.

use super::api::{Api, es_suffix};
use glow::HasContext;
use rhi_abi::{
    Features,
    sdk::{Error, Result},
};

// Of `KHR_shader_subgroup`.
const SUBGROUP_SIZE: u32 = 0x9532;
const SUBGROUP_SUPPORTED_STAGES: u32 = 0x9533;
const SUBGROUP_SUPPORTED_FEATURES: u32 = 0x9534;
const SUBGROUP_STAGES: u32 = glow::FRAGMENT_SHADER_BIT | glow::COMPUTE_SHADER_BIT;
/// All but the clustered operations.
const SUBGROUP_FEATURES: u32 = 0xbf;
const CONTEXT_ROBUST_ACCESS: u32 = 0x90F3;

/// What OpenGL ES 3.1 must have besides. All of it is in 3.2.
const NEEDED_ON_ES: [&str; 8] = [
    "color_buffer_float",
    "copy_image",
    "debug",
    "draw_buffers_indexed",
    "draw_elements_base_vertex",
    "sample_variables",
    "shader_multisample_interpolation",
    "texture_cube_map_array",
];

/// The features that OpenGL ES has if it has all of these extensions.
const FEATURES_ON_ES: [(Features, &[&str]); 13] = [
    (Features::BC, &["texture_compression_s3tc_srgb", "texture_compression_rgtc", "texture_compression_bptc"]),
    (Features::BORDER_COLORS, &["texture_border_clamp"]),
    (Features::CLIP_DISTANCES, &["clip_cull_distance"]),
    (Features::DEPTH_CLAMP, &["depth_clamp"]),
    (Features::DUAL_SOURCE_BLENDING, &["blend_func_extended"]),
    (Features::FLOAT32_BLEND, &["float_blend"]),
    (Features::FLOAT32_FILTER, &["texture_float_linear"]),
    (Features::NORM16, &["texture_norm16"]),
    (Features::PASS_TIMESTAMPS, &["disjoint_timer_query"]),
    (Features::PRIMITIVE_INDEX, &["geometry_shader"]),
    (Features::TEXTURE_ATOMICS, &["shader_image_atomic"]),
    (Features::TIMESTAMPS, &["disjoint_timer_query"]),
    (Features::WIREFRAME, &["polygon_mode"]),
];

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
    pub api: Api,
    /// GLSL 4.50, or GLSL ES 3.20.
    pub newer_glsl: bool,
    /// The optional ones that the driver has itself.
    pub features: Features,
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
    pub lacks_base_instance: bool,
    /// Flat values come from a primitive's last vertex.
    pub lacks_first_vertex: bool,
    pub lacks_fractional_viewports: bool,
    pub lacks_multi_draw: bool,
    pub lacks_views: bool,
    /// The workaround `hide_readonly`, which translation depends on.
    pub hides_readonly: bool,
    /// Zero without subgroups.
    pub subgroup_size: u32,
    pub max_anisotropy: Option<f32>,
    /// OpenGL ES may have fewer than the portable 8.
    pub color_targets: usize,
    pub uniform_slots: u32,
    pub storage_slots: u32,
    pub image_slots: u32,
}

impl Abilities {
    /// # Safety
    /// `gl` is current.
    pub(super) unsafe fn probe(gl: &glow::Context, api: Api) -> Result<Self> {
        let glow::Version { major, minor, is_embedded, .. } = *gl.version();
        if is_embedded != (api == Api::Es) || api.versions().iter().all(|&it| [major as i32, minor as i32] < it) {
            let needed = api.oldest();
            return Err(Error::unsupported(format_args!("{needed} is needed, and the driver has {major}.{minor}")));
        }
        let anisotropy =
            has(gl, [4, 6], "ARB_texture_filter_anisotropic") || lists(gl, "EXT_texture_filter_anisotropic");
        // SAFETY: the caller's promise; each name is asked for only where the driver knows it.
        unsafe {
            let number = |name| gl.get_parameter_i32(name) as u32;
            let has_subgroups = lists(gl, "KHR_shader_subgroup")
                && number(SUBGROUP_SUPPORTED_STAGES) & SUBGROUP_STAGES == SUBGROUP_STAGES
                && number(SUBGROUP_SUPPORTED_FEATURES) & SUBGROUP_FEATURES == SUBGROUP_FEATURES;
            let mut abilities = Self {
                api,
                shadow_lod: lists(gl, "EXT_texture_shadow_lod"),
                program_binaries: number(glow::NUM_PROGRAM_BINARY_FORMATS) > 0,
                memory_info: lists(gl, "NVX_gpu_memory_info"),
                subgroup_size: if has_subgroups { number(SUBGROUP_SIZE) } else { 0 },
                max_anisotropy: anisotropy.then(|| gl.get_parameter_f32(glow::MAX_TEXTURE_MAX_ANISOTROPY)),
                color_targets: number(glow::MAX_DRAW_BUFFERS).min(number(glow::MAX_COLOR_ATTACHMENTS)) as usize,
                uniform_slots: number(glow::MAX_UNIFORM_BUFFER_BINDINGS),
                storage_slots: number(glow::MAX_SHADER_STORAGE_BUFFER_BINDINGS),
                image_slots: number(glow::MAX_IMAGE_UNITS),
                ..if api == Api::Es { Self::of_es(gl)? } else { Self::of_desktop(gl) }
            };
            abilities.features.set(Features::ASTC, lists(gl, "KHR_texture_compression_astc_ldr"));
            abilities.features.set(Features::SUBGROUPS, has_subgroups);
            abilities.features.set(Features::ANISOTROPY, anisotropy);
            Ok(abilities)
        }
    }

    /// # Safety
    /// `gl` is current.
    unsafe fn of_desktop(gl: &glow::Context) -> Self {
        // SAFETY: the caller's promise.
        let (flags, max_lod_bias) =
            unsafe { (gl.get_parameter_i32(glow::CONTEXT_FLAGS), gl.get_parameter_f32(glow::MAX_TEXTURE_LOD_BIAS)) };
        let mut features: Features = FEATURES_ON_ES.iter().map(|(feature, _)| *feature).collect();
        features |= Features::EXACT_OCCLUSION | Features::DEPTH_FILTER;
        features.set(Features::BC, lists(gl, "EXT_texture_compression_s3tc") && lists(gl, "EXT_texture_sRGB"));
        features.set(Features::LOD_BIAS, max_lod_bias >= 15.0);
        features.set(Features::PIPELINE_STATISTICS, has(gl, [4, 6], "ARB_pipeline_statistics_query"));
        Self {
            newer_glsl: [gl.version().major, gl.version().minor] >= [4, 5],
            features,
            robust_access: flags as u32 & glow::CONTEXT_FLAG_ROBUST_ACCESS_BIT != 0,
            buffer_storage: has(gl, [4, 4], "ARB_buffer_storage"),
            query_buffer: has(gl, [4, 4], "ARB_query_buffer_object"),
            clip_control: has(gl, [4, 5], "ARB_clip_control"),
            direct_state_access: has(gl, [4, 5], "ARB_direct_state_access"),
            draw_parameters: lists(gl, "ARB_shader_draw_parameters"),
            bias_clamp: has(gl, [4, 6], "ARB_polygon_offset_clamp"),
            ..Self::default()
        }
    }

    /// # Safety
    /// `gl` is current.
    unsafe fn of_es(gl: &glow::Context) -> Result<Self> {
        let has = |extension: &str| es_suffix(gl, extension).is_some();
        let lacking: Vec<_> = NEEDED_ON_ES.into_iter().filter(|extension| !has(extension)).collect();
        if !lacking.is_empty() {
            let message = format_args!("this OpenGL ES 3.1 lacks the extensions {}", lacking.join(", "));
            return Err(Error::unsupported(message));
        }
        let offered = FEATURES_ON_ES.iter().filter(|(_, extensions)| extensions.iter().all(|it| has(it)));
        let mut features: Features = offered.map(|(feature, _)| *feature).collect();
        if !has("texture_compression_s3tc")
            && !["dxt1", "dxt3", "dxt5"].iter().all(|it| has(&format!("texture_compression_{it}")))
        {
            features -= Features::BC;
        }
        let is_3_2 = gl.version().minor >= 2;
        // SAFETY: the caller's promise, and the extension has this name.
        let robust_access = has("robustness") && unsafe { gl.get_parameter_i32(CONTEXT_ROBUST_ACCESS) } != 0;
        Ok(Self {
            newer_glsl: is_3_2,
            features,
            robust_access,
            buffer_storage: has("buffer_storage"),
            clip_control: has("clip_control"),
            bias_clamp: has("polygon_offset_clamp"),
            lacks_base_instance: !has("base_instance"),
            lacks_first_vertex: !has("provoking_vertex"),
            lacks_fractional_viewports: !has("viewport_array"),
            lacks_multi_draw: !has("multi_draw_indirect"),
            lacks_views: !has("texture_view"),
            ..Self::default()
        })
    }

    pub fn is_es(&self) -> bool {
        self.api == Api::Es
    }

    pub fn check_color_targets(&self, count: usize) -> Result<()> {
        let message = format_args!("it has {count} colour targets, and the driver draws into {}", self.color_targets);
        if count <= self.color_targets { Ok(()) } else { Err(Error::unsupported(message)) }
    }

    pub fn glsl_version(&self) -> u16 {
        match (self.api, self.newer_glsl) {
            (Api::Desktop, true) => 450,
            (Api::Desktop, false) => 430,
            (Api::Es, true) => 320,
            (Api::Es, false) => 310,
        }
    }

    /// One of the backend's own shaders, for this driver.
    pub fn glsl(&self, body: &str) -> String {
        let head = if self.is_es() { "310 es\nprecision highp float;\nprecision highp int;" } else { "430 core" };
        format!("#version {head}\n{body}")
    }
}
