//! The two kinds of OpenGL, and the names under which OpenGL ES has its extensions' functions.

use glow::HasContext;
use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Api {
    #[default]
    Desktop,
    Es,
}

impl Api {
    /// What to ask for, in turn, since NVIDIA's and AMD's drivers give no more than that. The last is the oldest that will do.
    pub(super) fn versions(self) -> &'static [[i32; 2]] {
        match self {
            Self::Desktop => &[[4, 6], [4, 5], [4, 3]],
            Self::Es => &[[3, 2], [3, 1]],
        }
    }

    pub(super) fn oldest(self) -> &'static str {
        match self {
            Self::Desktop => "OpenGL 4.3 core",
            Self::Es => "OpenGL ES 3.1",
        }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Es { "OpenGL ES" } else { "OpenGL" })
    }
}

/// Extensions that OpenGL ES 3.2 took in.
const IN_ES_3_2: [&str; 11] = [
    "color_buffer_float",
    "copy_image",
    "debug",
    "draw_buffers_indexed",
    "draw_elements_base_vertex",
    "geometry_shader",
    "sample_variables",
    "shader_image_atomic",
    "shader_multisample_interpolation",
    "texture_border_clamp",
    "texture_cube_map_array",
];

const FUNCTIONS: [(&str, &[&str]); 15] = [
    ("base_instance", &["glDrawArraysInstancedBaseInstance", "glDrawElementsInstancedBaseVertexBaseInstance"]),
    ("buffer_storage", &["glBufferStorage"]),
    ("clip_control", &["glClipControl"]),
    ("copy_image", &["glCopyImageSubData"]),
    (
        "debug",
        &[
            "glDebugMessageCallback",
            "glDebugMessageControl",
            "glDebugMessageInsert",
            "glObjectLabel",
            "glPopDebugGroup",
            "glPushDebugGroup",
        ],
    ),
    ("disjoint_timer_query", &["glGetQueryObjectui64v", "glQueryCounter"]),
    (
        "draw_buffers_indexed",
        &["glBlendEquationSeparatei", "glBlendFuncSeparatei", "glColorMaski", "glDisablei", "glEnablei"],
    ),
    ("draw_elements_base_vertex", &["glDrawElementsInstancedBaseVertex"]),
    ("multi_draw_indirect", &["glMultiDrawArraysIndirect", "glMultiDrawElementsIndirect"]),
    ("polygon_mode", &["glPolygonMode"]),
    ("polygon_offset_clamp", &["glPolygonOffsetClamp"]),
    ("provoking_vertex", &["glProvokingVertex"]),
    ("robustness", &["glGetGraphicsResetStatus"]),
    ("texture_view", &["glTextureView"]),
    ("viewport_array", &["glViewportArrayv"]),
];

/// What the functions of an extension of OpenGL ES end in, if the driver has it from any vendor or in its core.
pub(super) fn es_suffix(gl: &glow::Context, extension: &str) -> Option<&'static str> {
    if [gl.version().major, gl.version().minor] >= [3, 2] && IN_ES_3_2.contains(&extension) {
        return Some("");
    }
    let lists = |vendor: &&str| gl.supported_extensions().contains(&format!("GL_{vendor}_{extension}"));
    ["KHR", "OES", "EXT", "NV", "ANGLE"].into_iter().find(lists)
}

/// The name under which OpenGL ES has one of the desktop's functions.
pub(super) fn es_name(gl: &glow::Context, function: &str) -> String {
    let extension = FUNCTIONS.iter().find(|(_, functions)| functions.contains(&function));
    format!("{function}{}", extension.and_then(|(extension, _)| es_suffix(gl, extension)).unwrap_or_default())
}
