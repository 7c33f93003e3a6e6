//! A path tracer for glTF models. Its sums are an ordinary buffer, so the picture goes on converging through a switch.

mod scene;
mod yard;

use super::{camera, document::Document};
use crate::{
    harness::{Draw, Setup},
    viewers::accept_drop,
};
use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};
use rhi::*;
use scene::Scene;
use std::path::Path;

pub const FEATURES: Features = Features::BINDLESS.union(Features::RAY_QUERY);

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
struct View {
    to_world: Mat4,
    size: [u32; 2],
    paths: u32,
    margin: f32,
}

/// The light that each pixel has gathered from one view.
struct Sums {
    view: View,
    reloads: u32,
    for_tracing: BindGroup,
    for_showing: BindGroup,
}

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let (device, options) = (setup.device, &setup.options.viewer);
    let shader = device.create_shader(shaders::path_tracer())?;
    let trace = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
    let show = device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(setup.format))?;
    let layouts = [trace.bind_group_layout(0)?, trace.bind_group_layout(1)?, show.bind_group_layout(0)?];
    let open = |device: &Device, layout: &BindGroupLayout, path: &Path, index| {
        let open = || Scene::load(device, layout, &Document::open(path)?, index);
        open().with_context(|| format!("cannot show {}", path.display()))
    };
    let angles = options.view;
    let mut shown = match &setup.options.file {
        Some(path) => (open(device, &layouts[0], path, options.scene)?, None, None::<Sums>),
        None => (
            Scene::load(device, &layouts[0], &yard::document()?, options.scene)?,
            Some(yard::ORBIT).filter(|_| angles.is_none()),
            None,
        ),
    };

    Ok(Box::new(move |frame| {
        let (device, aspect, size) = (frame.device, frame.aspect(), frame.target.size());
        accept_drop(frame, &mut shown, |path| Ok((open(device, &layouts[0], path, None)?, None, None)));
        let (scene, orbit, sums) = &mut shown;
        let orbit = orbit.get_or_insert_with(|| camera::frame(scene.bounds, aspect, angles));
        orbit.steer(frame.input);
        let slope = (camera::FIELD_OF_VIEW / 2.0).tan();
        let to_world = orbit.view().inverse() * Mat4::from_scale(Vec3::new(slope * aspect, slope, -1.0));
        let view = View { to_world, size, paths: 0, margin: orbit.eye().length().max(orbit.distance) * 2e-5 };

        let reloads = frame.controls.reloads;
        let sums = match sums {
            Some(sums) if View { paths: 0, ..sums.view } == view && sums.reloads == reloads => sums,
            _ => {
                let desc = BufferDesc::new(u64::from(size[0]) * u64::from(size[1]) * 16, BufferUsage::STORAGE);
                let buffer = device.create_buffer(&desc.label("sums"))?;
                let group =
                    |layout, binding| device.create_bind_group(&BindGroupDesc::new(layout).buffer(binding, &buffer));
                sums.insert(Sums {
                    view,
                    reloads,
                    for_tracing: group(&layouts[1], 0)?,
                    for_showing: group(&layouts[2], 5)?,
                })
            }
        };

        let mut list = device.record("frame");
        list.compute(|pass| {
            pass.set_pipeline(&trace);
            pass.set_bind_group(0, &scene.group, &[]);
            pass.set_bind_group(1, &sums.for_tracing, &[]);
            pass.set_immediates(&sums.view);
            pass.dispatch([size[0].div_ceil(8), size[1].div_ceil(8), 1]);
        });
        list.render(&[Target::clear(frame.target, Color::BLACK)], |pass| {
            pass.set_pipeline(&show);
            pass.set_bind_group(0, &sums.for_showing, &[]);
            pass.set_immediates(&view);
            pass.draw(0..3, 0..1);
        });
        sums.view.paths += 1;
        let how = if device.adapter().support(Features::RAY_QUERY) == Support::Native { "native" } else { "emulated" };
        frame.controls.status = format!("{} paths for each pixel, {how} rays", sums.view.paths);
        Ok(device.submit([list.finish()?])?)
    }))
}
