//! Environments that make a driver stricter or weaker. Drivers read them once, so give them to a child process.

/// Whether the validation layer is installed. If not, this has called [`skip`](crate::skip).
///
/// Ask before trusting silence: a device that is opened with `debug` works without the layer too.
#[track_caller]
pub fn have_vulkan_validation() -> bool {
    let listed = ["VK_LAYER_PATH", "VK_ADD_LAYER_PATH"].into_iter().filter_map(std::env::var_os);
    let found = listed
        .flat_map(|list| std::env::split_paths(&list).collect::<Vec<_>>())
        .chain(["/usr/share", "/usr/local/share", "/etc"].map(|root| format!("{root}/vulkan/explicit_layer.d").into()))
        .any(|folder| folder.join("VkLayer_khronos_validation.json").is_file());
    if !found {
        crate::skip("Vulkan's validation layer is not installed");
    }
    found
}

/// The lines of a program's output in which the validation layer reports an error, a warning or a hazard.
pub fn vulkan_complaints(output: &str) -> Vec<&str> {
    const SIGNS: [&str; 4] = ["Validation Error", "Validation Warning", "VUID-", "SYNC-HAZARD"];
    output.lines().filter(|line| SIGNS.iter().any(|sign| line.contains(sign))).collect()
}

/// Holds Mesa to OpenGL ES 3.1, and hides the extensions that the `gles` backend emulates.
pub const GLES_3_1: [(&str, &str); 3] = [
    ("MESA_GLES_VERSION_OVERRIDE", "3.1"),
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    (
        "MESA_EXTENSION_OVERRIDE",
        "-GL_EXT_base_instance -GL_OES_texture_view -GL_EXT_texture_view -GL_OES_viewport_array -GL_EXT_buffer_storage \
         -GL_EXT_clip_control -GL_EXT_polygon_offset_clamp -GL_EXT_texture_shadow_lod -GL_EXT_robustness \
         -GL_KHR_robustness -GL_EXT_disjoint_timer_query",
    ),
];

/// Holds Mesa to OpenGL 4.3, and hides the extensions that became core in 4.4 to 4.6 along with their older twins.
/// Use it with `Command::envs`.
///
/// Mesa's hidden functions often still work, so this tests only a program that trusts the extension list.
/// Mesa warns on the standard error that four of them "cannot be disabled", yet leaves them off that list.
pub const GL_4_3: [(&str, &str); 4] = [
    ("MESA_GL_VERSION_OVERRIDE", "4.3"),
    ("MESA_GLSL_VERSION_OVERRIDE", "430"),
    // A cached shader would skip the compiler's version checks.
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    (
        "MESA_EXTENSION_OVERRIDE",
        "-GL_ARB_buffer_storage -GL_ARB_clear_texture -GL_ARB_enhanced_layouts -GL_ARB_query_buffer_object \
         -GL_ARB_texture_mirror_clamp_to_edge -GL_ARB_texture_stencil8 -GL_ARB_vertex_type_10f_11f_11f_rev \
         -GL_ARB_clip_control -GL_ARB_conditional_render_inverted -GL_ARB_cull_distance -GL_ARB_derivative_control \
         -GL_ARB_ES3_1_compatibility -GL_ARB_shader_texture_image_samples -GL_ARB_texture_barrier \
         -GL_ARB_gl_spirv -GL_ARB_spirv_extensions -GL_ARB_indirect_parameters -GL_ARB_pipeline_statistics_query \
         -GL_ARB_polygon_offset_clamp -GL_ARB_shader_atomic_counter_ops -GL_ARB_shader_draw_parameters \
         -GL_ARB_shader_group_vote -GL_ARB_texture_filter_anisotropic -GL_ARB_transform_feedback_overflow_query \
         -GL_ARB_direct_state_access -GL_EXT_direct_state_access -GL_ARB_get_texture_sub_image -GL_ARB_multi_bind",
    ),
];
