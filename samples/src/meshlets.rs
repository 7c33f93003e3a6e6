//! A task stage culls small patches of triangles, and a mesh stage draws the rest. Where a driver has no such stages, the
//! same shaders run as compute.

use crate::{
    common::{ScreenTexture, Shape, Vertex, view_projection},
    harness::{Draw, Key, Setup},
};
use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use rhi::*;
use std::f32::consts::TAU;

const DEPTH: Format = Format::Depth24Plus;
const OBJECTS: u32 = 25;
/// Around the tube, and along it.
const PATCHES: [u32; 2] = [8, 40];
const MESHLETS: u32 = PATCHES[0] * PATCHES[1];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Scene {
    camera: Mat4,
    watcher: Vec3,
    time: f32,
    slopes: Vec2,
    padding: Vec2,
}

/// A point of a tube that is tied in a trefoil knot, and its normal.
fn knot(uv: Vec2) -> (Vec3, Vec3) {
    let curve = |t: f32| Quat::from_rotation_z(2.0 * t) * Vec3::new(2.0 + 0.9 * (3.0 * t).cos(), 0.0, (3.0 * t).sin());
    let (middle, ahead) = (curve(uv.y * TAU), (curve(uv.y * TAU + 0.01) - curve(uv.y * TAU - 0.01)).normalize());
    let normal = Quat::from_axis_angle(ahead, -uv.x * TAU) * ahead.cross(Vec3::Z).normalize();
    (middle + normal * 0.55, normal)
}

/// A sphere around a patch, and a cone around the normals of its triangles.
fn bounds(Shape { vertices, indices }: &Shape) -> [Vec4; 2] {
    let middle = vertices.iter().map(|vertex| vertex.position).sum::<Vec3>() / vertices.len() as f32;
    let radius = vertices.iter().map(|vertex| vertex.position.distance(middle)).fold(0.0, f32::max);
    let normals = indices.as_chunks().0.iter().map(|triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| vertices[index as usize].position);
        (b - a).cross(c - a).normalize()
    });
    let axis = normals.clone().sum::<Vec3>().normalize();
    let cosine = normals.map(|normal| normal.dot(axis)).fold(1.0, f32::min).max(0.0);
    [middle.extend(radius), axis.extend((1.0 - cosine * cosine).sqrt())]
}

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;
    let patch = |index: u32| {
        let (mut patch, corner) =
            (Shape::default(), Vec2::new((index % PATCHES[0]) as f32, (index / PATCHES[0]) as f32));
        patch.add_grid([5, 5], |uv| knot((corner + uv) / Vec2::from(PATCHES.map(|count| count as f32))));
        patch
    };
    let patches: Vec<_> = (0..MESHLETS).map(patch).collect();
    let vertices: Vec<Vertex> = patches.iter().flat_map(|patch| patch.vertices.clone()).collect();
    let meshlets =
        device.create_buffer_with("meshlets", BufferUsage::STORAGE, &Vec::from_iter(patches.iter().map(bounds)))?;
    let vertices = device.create_buffer_with("vertices", BufferUsage::STORAGE, &vertices)?;
    let indices = device.create_buffer_with("indices", BufferUsage::STORAGE, &patches[0].indices)?;

    let desc = RenderPipelineDesc::new(&device.create_shader(shaders::meshlets())?).cull(Cull::Back);
    let pipeline = device.create_render_pipeline(&desc.color(setup.format).depth(DEPTH, Compare::Less))?;
    let layout = pipeline.bind_group_layout(0)?;
    let group = device.create_bind_group(
        &BindGroupDesc::new(&layout).buffer(0, &meshlets).buffer(1, &vertices).buffer(2, &indices),
    )?;

    let (mut depth, mut frozen) = (ScreenTexture::new("depth", DEPTH), None);
    Ok(Box::new(move |frame| {
        let eye = Quat::from_rotation_y(0.2 * frame.time) * Vec3::new(0.0, 7.0, 13.0);
        if frame.input.pressed(Key::KeyF) {
            frozen = frozen.xor(Some(eye));
        }
        frame.controls.status = format!("{} the culling (F)", if frozen.is_some() { "release" } else { "freeze" });
        let (camera, slopes) =
            (view_projection(eye, frame.aspect()), Vec2::new(frame.aspect(), 1.0) * 22.5f32.to_radians().tan());
        let scene = Scene { camera, watcher: frozen.unwrap_or(eye), time: frame.time, slopes, padding: Vec2::ZERO };

        let mut list = frame.device.record("frame");
        let color = Target::clear(frame.target, Color::rgb(0.02, 0.03, 0.05));
        list.render(&[color, Target::clear_depth(depth.fit(frame)?, 1.0).discard()], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_immediates(&scene);
            pass.draw_mesh([MESHLETS / 32, OBJECTS, 1]);
        });
        Ok(frame.device.submit([list.finish()?])?)
    }))
}
