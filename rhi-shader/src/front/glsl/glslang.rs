//! Calling glslang. Its safe wrapper sets a shader's options only after parsing, too late for OpenGL's style.

use super::{LOOSE_UNIFORMS, RENAMED, preprocess::Version};
use crate::{Error, Result, source::Text};
use glslang_sys::*;
use rhi_abi::Stages;
use std::{
    ffi::{CStr, CString, c_char},
    sync::Once,
};

const NEWEST: Version = Version { number: 460, is_es: false };
pub(super) const MAX_DRAW_BUFFERS: i32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rules {
    Vulkan,
    /// Those, relaxed to take OpenGL's style too.
    OpenGl,
}

pub(super) fn compile(text: &Text, version: Version, stage: Stages, rules: Rules) -> Result<Vec<u32>> {
    // SPIR-V needs ES 3.10. Given a compute shader of before 1.50, glslang prints all of its built-ins.
    let least = match version.is_es {
        true => 310,
        false if stage == Stages::COMPUTE => 150,
        false => 140,
    };
    let stage = match stage {
        Stages::VERTEX => glslang_stage_t::Vertex,
        Stages::FRAGMENT => glslang_stage_t::Fragment,
        Stages::COMPUTE => glslang_stage_t::Compute,
        _ => return Err(error!(Invalid, "GLSL has exactly one stage")),
    };
    let body = text.string.split_once('\n').map_or("", |(_, body)| body);
    let attempt = |Version { number, is_es }| {
        let code = CString::new(format!("#version {number}{}\n{body}", if is_es { " es" } else { "" }));
        run(&code.map_err(|error| error.to_string())?, stage, rules)
    };
    // Drivers let a shader use more than its version has, but a later one has more keywords.
    let outcome = attempt(Version { number: version.number.max(least), ..version });
    let outcome = outcome.or_else(|log| match !version.is_es && version.number < NEWEST.number {
        true => attempt(NEWEST).map_err(|later| if first_line(&later) > first_line(&log) { later } else { log }),
        false => Err(log),
    });
    outcome.map_err(|log| explain(&log, text))
}

/// Each error of a log, with its line if it has one.
fn errors(log: &str) -> impl Iterator<Item = (Option<usize>, &str)> {
    log.lines().filter_map(|line| line.strip_prefix("ERROR: ")).map(|error| {
        let placed = error.strip_prefix("0:").and_then(|rest| rest.split_once(": "));
        placed.map_or((None, error), |(line, message)| (line.parse().ok(), message))
    })
}

fn first_line(log: &str) -> Option<usize> {
    errors(log).find_map(|(line, _)| line)
}

fn explain(log: &str, text: &Text) -> Error {
    let (line, message) = errors(log).next().unwrap_or((None, log));
    let message =
        message.replace(RENAMED, "").replace(" temp ", "").replace(" highp", "").replace(char::is_control, " ");
    let error = match message.trim_start_matches("'' : ").trim() {
        "memory exhausted" => error!(Limit, "this nests too deeply for the parser; use a `switch` or a function"),
        message => error!(Invalid, "{message}"),
    };
    let Some(line) = line.and_then(|line| text.line(line)) else { return error };
    // The message starts with the token at fault.
    let token = message.strip_prefix('\'').and_then(|rest| rest.split_once("' :")).map_or("", |(token, _)| token);
    let found = format!(" {} ", &text.string[line.clone()]).find(&format!(" {token} ")).filter(|_| !token.is_empty());
    text.explain(error.at(found.map_or(line.clone(), |at| line.start + at..line.start + at + token.len())))
}

/// The values of `gl_MaxDrawBuffers` and its like. The host holds a shader to the device's limits, so those that glslang
/// enforces are no lower than any device's. The rest are the least that OpenGL 4.3 promises.
fn resources() -> glslang_resource_t {
    // SAFETY: it has only integers and truth values.
    let zero: glslang_resource_t = unsafe { std::mem::zeroed() };
    glslang_resource_t {
        max_vertex_attribs: 64,
        max_draw_buffers: MAX_DRAW_BUFFERS,
        max_vertex_uniform_components: 1024,
        max_vertex_uniform_vectors: 256,
        max_fragment_uniform_components: 1024,
        max_fragment_uniform_vectors: 256,
        max_varying_floats: 60,
        max_varying_components: 60,
        max_varying_vectors: 15,
        max_vertex_output_components: 64,
        max_vertex_output_vectors: 16,
        max_fragment_input_components: 128,
        max_fragment_input_vectors: 15,
        max_vertex_texture_image_units: 16,
        max_compute_work_group_count_x: 65_535,
        max_compute_work_group_count_y: 65_535,
        max_compute_work_group_count_z: 65_535,
        max_texture_coords: 32,
        max_texture_image_units: 32,
        max_combined_texture_image_units: 1024,
        max_atomic_counter_bindings: 64,
        max_clip_distances: 8,
        max_cull_distances: 8,
        max_combined_clip_and_cull_distances: 8,
        max_patch_vertices: 32,
        max_samples: 32,
        min_program_texel_offset: -8,
        max_program_texel_offset: 7,
        max_compute_work_group_size_x: 1 << 14,
        max_compute_work_group_size_y: 1 << 14,
        max_compute_work_group_size_z: 1 << 14,
        __bindgen_anon_1: glslang_resource_s__bindgen_ty_1 { max_dual_source_draw_buffers_ext: 1 },
        limits: glslang_limits_t::default(),
        ..zero
    }
}

/// The SPIR-V, or the log.
fn run(code: &CStr, stage: glslang_stage_t, rules: Rules) -> Result<Vec<u32>, String> {
    static STARTED: Once = Once::new();
    // SAFETY: it may be called at any time, and is never undone.
    STARTED.call_once(|| _ = unsafe { glslang_initialize_process() });
    let (resources, block) = (resources(), CString::new(LOOSE_UNIFORMS).unwrap_or_default());
    let messages =
        glslang_messages_t::SPV_RULES | glslang_messages_t::VULKAN_RULES | glslang_messages_t::SUPPRESS_WARNINGS;
    let input = glslang_input_t {
        language: glslang_source_t::GLSL,
        stage,
        client: glslang_client_t::Vulkan,
        client_version: glslang_target_client_version_t::Vulkan1_1,
        target_language: glslang_target_language_t::SPIRV,
        target_language_version: glslang_target_language_version_t::SPIRV1_3,
        code: code.as_ptr(),
        default_version: 100,
        default_profile: glslang_profile_t::None,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages,
        resource: &resources,
        callbacks: glsl_include_callbacks_t { include_system: None, include_local: None, free_include_result: None },
        callbacks_ctx: std::ptr::null_mut(),
    };
    let mut options = glslang_shader_options_t::AUTO_MAP_BINDINGS | glslang_shader_options_t::AUTO_MAP_LOCATIONS;
    if rules == Rules::OpenGl {
        options |= glslang_shader_options_t::VULKAN_RULES_RELAXED;
    }
    // SAFETY: the input and its texts outlive both objects, which only this thread uses. SPIR-V is asked for only once the
    // stage has linked, and what the objects own is copied before they are deleted, the program first. Zero is a valid
    // value of each option.
    unsafe {
        let log = |text: *const c_char| Err(CStr::from_ptr(text).to_string_lossy().into_owned());
        let (shader, program) = (glslang_shader_create(&input), glslang_program_create());
        glslang_shader_set_options(shader, options.0);
        glslang_shader_set_default_uniform_block_name(shader, block.as_ptr());
        glslang_shader_set_default_uniform_block_set_and_binding(shader, 0, 0);
        glslang_shader_set_preprocessed_code(shader, code.as_ptr());
        glslang_program_add_shader(program, shader);
        let outcome = if glslang_shader_parse(shader, &input) == 0 {
            log(glslang_shader_get_info_log(shader))
        } else if glslang_program_link(program, messages.0) == 0 {
            log(glslang_program_get_info_log(program))
        } else {
            let mut options =
                glslang_spv_options_t { generate_debug_info: true, disable_optimizer: true, ..std::mem::zeroed() };
            glslang_program_SPIRV_generate_with_options(program, stage, &mut options);
            let mut words = vec![0; glslang_program_SPIRV_get_size(program)];
            glslang_program_SPIRV_get(program, words.as_mut_ptr());
            Ok(words)
        };
        glslang_program_delete(program);
        glslang_shader_delete(shader);
        outcome
    }
}
