//! The GPU decides what to draw: a compute shader culls objects, and writes the draws and their number to buffers.

use crate::{
    common::{ScreenTexture, Shape, Vertex, view_projection},
    harness::{Draw, Setup},
};
use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3};
use rhi::*;

const DEPTH: Format = Format::Depth24Plus;
const SIDE: u32 = 32;
/// An indexed draw is five words: indices, instances, first index, base vertex and first instance.
const DRAW_BYTES: u64 = 20;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Scene {
    camera: Mat4,
    /// Objects in a sector around this direction are culled.
    facing: Vec2,
    cube_indices: u32,
    sphere_indices: u32,
}

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;

    // Both shapes share one pair of buffers, so each draw can choose between them.
    let (mut shapes, sphere) = (Shape::cube(), Shape::sphere(8));
    let (cube_indices, sphere_indices) = (shapes.indices.len() as u32, sphere.indices.len() as u32);
    shapes.indices.extend(sphere.indices.iter().map(|index| index + shapes.vertices.len() as u32));
    shapes.vertices.extend(sphere.vertices);
    let shapes = shapes.upload(device)?;

    let usage = BufferUsage::STORAGE | BufferUsage::INDIRECT;
    let draws = device.create_buffer(&BufferDesc::new(u64::from(SIDE * SIDE) * DRAW_BYTES, usage).label("draws"))?;
    let count = device.create_buffer(&BufferDesc::new(4, usage).label("count"))?;

    let shader = device.create_shader(shaders::indirect())?;
    let cull = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader).constant("side", SIDE))?;
    let layout = cull.bind_group_layout(0)?;
    let group = device.create_bind_group(&BindGroupDesc::new(&layout).buffer(0, &draws).buffer(1, &count))?;
    let desc = RenderPipelineDesc::new(&shader).constant("side", SIDE).vertices(Vertex::layout()).cull(Cull::Back);
    let pipeline = device.create_render_pipeline(&desc.color(setup.format).depth(DEPTH, Compare::Less))?;

    let mut depth = ScreenTexture::new("depth", DEPTH);
    Ok(Box::new(move |frame| {
        let camera = view_projection(Vec3::new(0.0, 22.0, 28.0), frame.aspect());
        let scene = Scene { camera, facing: Vec2::from_angle(2.2 + 0.5 * frame.time), cube_indices, sphere_indices };

        let mut list = frame.device.record("frame");
        list.clear_buffer(&count);
        list.compute(|pass| {
            pass.set_pipeline(&cull);
            pass.set_bind_group(0, &group, &[]);
            pass.set_immediates(&scene);
            pass.dispatch([SIDE / 8, SIDE / 8, 1]);
        });

        let color = Target::clear(frame.target, Color::rgb(0.02, 0.03, 0.05));
        list.render(&[color, Target::clear_depth(depth.fit(frame)?, 1.0).discard()], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_immediates(&scene);
            shapes.bind(pass);
            // This works on every backend: a driver with no such call gets an emulation.
            pass.draw_indexed_indirect(Indirect::from(&draws).draws(SIDE * SIDE).count(&count, 0));
        });
        Ok(frame.device.submit([list.finish()?])?)
    }))
}
