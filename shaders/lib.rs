//! The samples' shaders. They are a crate because a package can hold only the files inside its own folder.
//!
//! A game with its shaders beside its code calls [`include_wgsl!`] itself.

use rhi::{ShaderDesc, include_wgsl};

macro_rules! wgsl_files {
    ($($name:ident $file:literal,)*) => {$(
        #[doc = concat!("`", $file, "`, which `--watch` follows.")]
        pub fn $name() -> ShaderDesc {
            include_wgsl!($file)
        }
    )*};
}

wgsl_files! {
    city_cull "city/cull.wgsl",
    city_post "city/post.wgsl",
    city_scene "city/scene.wgsl",
    cube "cube.wgsl",
    fullscreen "fullscreen.wgsl",
    gltf "gltf.wgsl",
    gltf_environment "gltf_environment.wgsl",
    indirect "indirect.wgsl",
    instancing "instancing.wgsl",
    life "life.wgsl",
    meshlets "meshlets.wgsl",
    particles "particles.wgsl",
    path_tracer "path_tracer.wgsl",
    rings "rings.wgsl",
    shadow_map "shadow_map.wgsl",
    showcase_map "showcase/map.wgsl",
    showcase_post "showcase/post.wgsl",
    showcase_scene "showcase/scene.wgsl",
    showcase_shadow "showcase/shadow.wgsl",
    showcase_sky "showcase/sky.wgsl",
    showcase_sparks "showcase/sparks.wgsl",
    sprites "sprites.wgsl",
    texture "texture.wgsl",
    triangle "triangle.wgsl",
    lit "languages/lit.wgsl",
}

/// The vertex stage of [`lit`] in OpenGL's GLSL.
pub const LIT_VERT: &str = include_str!("languages/lit.vert");
/// The fragment stage of [`lit`] in OpenGL's GLSL.
pub const LIT_FRAG: &str = include_str!("languages/lit.frag");
/// [`lit`] in HLSL.
pub const LIT_HLSL: &str = include_str!("languages/lit.hlsl");
/// [`lit`] in SPIR-V, compiled from `languages/lit.slang`.
pub const LIT_SPIRV: &[u8] = include_bytes!("languages/lit.spv");
