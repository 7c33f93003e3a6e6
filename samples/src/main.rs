//! Samples for `rhi`. Each is a function that makes its resources and returns the closure that draws a frame.

mod common;
#[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a page has no command line, and never ends a run"))]
mod harness;

mod city;
mod cube;
mod indirect;
mod instancing;
mod languages;
mod life;
mod meshlets;
mod particles;
mod render_to_texture;
mod shader;
mod shadow_map;
mod showcase;
mod sprites;
mod threads;
mod triangle;
mod two_windows;
mod ui;
mod viewers;

use harness::Sample;
use std::process::ExitCode;

/// The first is the default.
const SAMPLES: &[Sample] = &[
    Sample::new("showcase", "A small game: roll the ball and gather the crystals", showcase::start)
        .wants(harness::PROFILING)
        .compares_backends(),
    Sample::new("triangle", "One triangle: the least that draws", triangle::start),
    Sample::new("cube", "A textured cube with a depth buffer", cube::start),
    Sample::new("instancing", "Ten thousand cubes in one draw", instancing::start),
    Sample::new("render-to-texture", "A multisampled picture, resolved and shown on a cube", render_to_texture::start),
    Sample::new("shadow-map", "A depth-only pass and a comparison sampler", shadow_map::start),
    Sample::new("particles", "A compute shader that moves what a draw reads", particles::start),
    Sample::new("life", "The Game of Life, whose state lives only on the GPU", life::start),
    Sample::new("sprites", "Vertices and indices that last for one frame", sprites::start),
    Sample::new("indirect", "Draws that a compute shader culls and writes", indirect::start),
    Sample::new("threads", "Eight thousand draws, recorded on four threads", threads::start),
    Sample::new("city", "100,000 objects, culled on the GPU and streamed within a budget", city::start)
        .wants(city::FEATURES),
    Sample::new("meshlets", "Patches of triangles, culled by tasks and drawn by a mesh stage", meshlets::start)
        .wants(rhi::Features::MESH_SHADERS),
    Sample::new(
        "path-tracer",
        "FILE's glTF 2.0 model, by ray queries and bindless materials",
        viewers::gltf::traced::start,
    )
    .takes_file()
    .wants(viewers::gltf::traced::FEATURES),
    Sample::new("ui", "egui, unmodified, over a scene and showing one of its textures", ui::start),
    Sample::new("two-windows", "One device and one pipeline that draw to two windows", two_windows::start),
    Sample::new("languages", "One scene from WGSL, GLSL, HLSL and SPIR-V, bound by name", languages::start),
    Sample::new("shader", "FILE's fragment shader over the whole window", shader::start).takes_file(),
    Sample::new("gltf", "FILE's glTF 2.0 model, lit and animated", viewers::gltf::start).takes_file(),
    Sample::new("texture", "FILE's mips, layers, faces and slices", viewers::texture::start)
        .takes_file()
        .wants(viewers::texture::FEATURES),
];

fn main() -> ExitCode {
    harness::main(SAMPLES)
}
