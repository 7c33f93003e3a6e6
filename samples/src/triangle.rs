//! The least that draws: a shader, a pipeline and one pass.

use crate::harness::{Draw, Setup};
use anyhow::Result;
use rhi::{Color, RenderPipelineDesc, Target};

pub fn start(setup: &mut Setup) -> Result<Draw> {
    // The same WGSL serves every backend.
    let shader = setup.device.create_shader(shaders::triangle())?;
    let pipeline = setup.device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(setup.format))?;

    Ok(Box::new(move |frame| {
        let mut list = frame.device.record("frame");
        list.render(&[Target::clear(frame.target, Color::BLACK)], |pass| {
            pass.set_pipeline(&pipeline);
            pass.draw(0..3, 0..1);
        });
        // A mistake anywhere in the list comes back from `finish`.
        Ok(frame.device.submit([list.finish()?])?)
    }))
}
