//! Shadows: a depth-only pass from the light, then a comparison sampler. Each draw's uniforms are transient data.

use crate::{
    common::{ScreenTexture, Shape, Vertex, view_projection},
    harness::{Draw, Setup},
};
use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec3, Vec4, vec3, vec4};
use rhi::*;

const DEPTH: Format = Format::Depth32Float;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Object {
    model: Mat4,
    color: Vec4,
}

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;
    let (cube, sphere) = (Shape::cube().upload(device)?, Shape::sphere(24).upload(device)?);

    // Both pipelines are given one layout for group 0, so that one bind group serves both.
    let layout = device.create_bind_group_layout(&[Binding::uniform(0).dynamic()])?;
    let object_group = device.create_bind_group(&BindGroupDesc::new(&layout).transient(0, size_of::<Object>()))?;
    let shader = device.create_shader(shaders::shadow_map())?;
    let desc = RenderPipelineDesc::new(&shader).layout(0, &layout).vertices(Vertex::layout()).cull(Cull::Back);
    let desc = desc.depth(DEPTH, Compare::Less);
    let lit = device.create_render_pipeline(&desc.clone().color(setup.format))?;
    // The bias keeps a surface from shadowing itself.
    let bias = DepthBias { constant: 2, slope: 3.0, clamp: 0.0 };
    let cast = device.create_render_pipeline(&desc.no_fragment().depth_bias(bias))?;

    let desc = TextureDesc::target([1024; 2], DEPTH).label("shadow map");
    let map = device.create_texture(&desc.contents(Contents::Transient))?;
    let sampler = device.create_sampler(&SamplerDesc::linear().compare(Compare::LessEqual))?;
    let layout = lit.bind_group_layout(1)?;
    let map_group = device.create_bind_group(&BindGroupDesc::new(&layout).texture(0, &map).sampler(1, &sampler))?;

    let mut depth = ScreenTexture::new("depth", DEPTH);
    Ok(Box::new(move |frame| {
        let mut list = frame.device.record("frame");

        // Pushed once, and used by both passes.
        let mut push = |size, turn, place, color| {
            list.push_uniform(&Object { model: Mat4::from_scale_rotation_translation(size, turn, place), color })
        };
        let (still, turn) = (Quat::IDENTITY, Quat::from_rotation_y(0.5 + frame.time));
        let objects = [
            (&cube, push(vec3(5.0, 0.1, 5.0), still, vec3(0.0, -0.1, 0.0), vec4(0.7, 0.7, 0.65, 1.0))),
            (&cube, push(vec3(0.6, 1.4, 0.6), turn, vec3(-3.0, 1.4, 1.0), vec4(0.8, 0.15, 0.1, 1.0))),
            (&sphere, push(Vec3::ONE, still, vec3(1.8, 1.6 + 0.5 * frame.time.sin(), 1.0), vec4(0.1, 0.3, 0.8, 1.0))),
        ];
        let draw_objects = |pass: &mut RenderPass| {
            for (mesh, offset) in objects {
                pass.set_bind_group(0, &object_group, &[offset]);
                mesh.draw(pass, 0..1);
            }
        };

        let light = Mat4::orthographic_rh(-7.5, 7.5, -7.5, 7.5, 0.0, 20.0)
            * Mat4::look_at_rh(vec3(-4.8, 8.0, 3.6), Vec3::ZERO, Vec3::Y);
        list.render(&[Target::clear_depth(&map, 1.0)], |pass| {
            pass.set_pipeline(&cast);
            pass.set_immediates(&[light, light]);
            draw_objects(pass);
        });

        let color = Target::clear(frame.target, Color::rgb(0.02, 0.03, 0.05));
        list.render(&[color, Target::clear_depth(depth.fit(frame)?, 1.0).discard()], |pass| {
            pass.set_pipeline(&lit);
            pass.set_bind_group(1, &map_group, &[]);
            pass.set_immediates(&[view_projection(vec3(4.0, 6.5, 9.0), frame.aspect()), light]);
            draw_objects(pass);
        });
        Ok(frame.device.submit([list.finish()?])?)
    }))
}
