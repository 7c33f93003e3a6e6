//! Two windows on one device. Each has a surface of its own, and everything else is shared.

use crate::harness::{Draw, Setup};
use anyhow::Result;
use rhi::*;

pub fn start(setup: &mut Setup) -> Result<Draw> {
    // Frames have the same format in every window, on every backend, so one pipeline serves both.
    let shader = setup.device.create_shader(shaders::triangle())?;
    let pipeline = setup.device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(setup.format))?;

    // This is `Device::create_surface` on a new window, and `show` is `Surface::acquire`, then `Frame::present`.
    let mut second = setup.open_screen("the second window")?;
    // If both windows waited for the display, each could halve the other's frame rate.
    second.set_vsync(Vsync::Latest);

    Ok(Box::new(move |frame| {
        let draw = |target: &Texture, background: Color| {
            let mut list = frame.device.record("frame");
            list.render(&[Target::clear(target, background)], |pass| {
                pass.set_pipeline(&pipeline);
                pass.draw(0..3, 0..1);
            });
            Ok(frame.device.submit([list.finish()?])?)
        };
        second.show(|target| draw(target, Color::WHITE))?;
        draw(frame.target, Color::BLACK)
    }))
}
