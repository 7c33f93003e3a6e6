//! Ten thousand cubes in one draw: a second vertex buffer steps once an instance.

use crate::{
    common::{ScreenTexture, Shape, Vertex, view_projection},
    harness::{Draw, Setup},
};
use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3};
use rhi::*;

const DEPTH: Format = Format::Depth24Plus;
const SIDE: u32 = 100;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    place: Vec2,
    color: [u8; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Scene {
    camera: Mat4,
    time: f32,
    _padding: [u32; 3],
}

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;
    let cube = Shape::cube().upload(device)?;

    let instance = |x: u32, z: u32| Instance {
        place: Vec2::new(x as f32, z as f32) - SIDE as f32 / 2.0,
        color: [(x * 255 / SIDE) as u8, 70, (z * 255 / SIDE) as u8, 255],
    };
    let instances: Vec<_> = (0..SIDE * SIDE).map(|index| instance(index % SIDE, index / SIDE)).collect();
    let instances = device.create_buffer_with("instances", BufferUsage::VERTEX, &instances)?;

    let shader = device.create_shader(shaders::instancing())?;
    let pipeline = device.create_render_pipeline(
        &RenderPipelineDesc::new(&shader)
            .vertices(Vertex::layout())
            .vertices(VertexLayout::packed(&[(3, VertexFormat::Float32x2), (4, VertexFormat::Unorm8x4)]).per_instance())
            .cull(Cull::Back)
            .color(setup.format)
            .depth(DEPTH, Compare::Less),
    )?;

    let mut depth = ScreenTexture::new("depth", DEPTH);
    Ok(Box::new(move |frame| {
        let camera = view_projection(Vec3::new(30.0, 32.0, 48.0), frame.aspect());

        let mut list = frame.device.record("frame");
        let color = Target::clear(frame.target, Color::rgb(0.02, 0.03, 0.05));
        list.render(&[color, Target::clear_depth(depth.fit(frame)?, 1.0).discard()], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_immediates(&Scene { camera, time: frame.time, _padding: [0; 3] });
            pass.set_vertex_buffer(1, &instances);
            cube.draw(pass, 0..SIDE * SIDE);
        });
        Ok(frame.device.submit([list.finish()?])?)
    }))
}
