//! A compute shader moves particles in a buffer, which a draw then reads as instances. The CPU never sees them.

use crate::harness::{Draw, Setup};
use anyhow::Result;
use glam::Vec2;
use rhi::*;
use std::f32::consts::TAU;

const COUNT: u32 = 20_000;

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;

    // Each is a position and a velocity. They start as a galaxy of two arms.
    let star = |index: u32| {
        let (radius, scatter) = (0.04 + 0.9 * index as f32 / COUNT as f32, (index as f32 * 0.618_034).fract() - 0.5);
        let outward = Vec2::from_angle((index % 2) as f32 * TAU / 2.0 - radius * 6.0 + scatter.powi(3) * 12.0);
        [outward * radius, outward.perp() * 0.2]
    };
    let particles: Vec<_> = (0..COUNT).map(star).collect();
    let particles = device.create_buffer_with("particles", BufferUsage::STORAGE | BufferUsage::VERTEX, &particles)?;

    let shader = device.create_shader(shaders::particles())?;
    let simulate = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
    let group = device.create_bind_group(&BindGroupDesc::new(&simulate.bind_group_layout(0)?).buffer(0, &particles))?;

    let instances = VertexLayout::packed(&[(0, VertexFormat::Float32x2), (1, VertexFormat::Float32x2)]).per_instance();
    let draw = device.create_render_pipeline(
        &RenderPipelineDesc::new(&shader)
            .vertices(instances)
            .topology(Topology::TriangleStrip)
            .color(ColorOutput::new(setup.format).blend(Blend::ADD)),
    )?;

    Ok(Box::new(move |frame| {
        let mut list = frame.device.record("frame");
        list.compute(|pass| {
            pass.set_pipeline(&simulate);
            pass.set_bind_group(0, &group, &[]);
            pass.set_immediates(&[frame.delta, frame.aspect()]);
            pass.dispatch([COUNT.div_ceil(simulate.workgroup_size()[0]), 1, 1]);
        });
        // The draw waits for the dispatch, with no barrier written here.
        list.render(&[Target::clear(frame.target, Color::rgb(0.0, 0.002, 0.01))], |pass| {
            pass.set_pipeline(&draw);
            pass.set_immediates(&[frame.delta, frame.aspect()]);
            pass.set_vertex_buffer(0, &particles);
            pass.draw(0..4, 0..COUNT);
        });
        Ok(frame.device.submit([list.finish()?])?)
    }))
}
