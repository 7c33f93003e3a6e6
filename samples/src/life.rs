//! Conway's Game of Life in two storage textures that take turns. The state lives only on the GPU, and is whole
//! numbers, so it is exactly the same on every backend and across a switch.

use crate::{
    common::hash,
    harness::{Draw, Setup},
};
use anyhow::Result;
use rhi::*;

const SIZE: [u32; 2] = [160, 90];

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;

    let desc = TextureDesc::d2(SIZE, Format::R32Uint).usage(TextureUsage::SAMPLED | TextureUsage::STORAGE);
    let (even, odd) = (device.create_texture(&desc.clone().label("even"))?, device.create_texture(&desc.label("odd"))?);
    let soup: Vec<u32> = (0..SIZE[0] * SIZE[1]).map(|cell| hash(cell).is_multiple_of(3).into()).collect();
    device.write_texture(&even, &soup)?;

    let shader = device.create_shader(shaders::life())?;
    let evolve = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
    let fullscreen = device.create_shader(shaders::fullscreen())?;
    let desc = RenderPipelineDesc::new(&fullscreen).fragment_shader(&shader).color(setup.format);
    let show = device.create_render_pipeline(&desc)?;

    // A dispatch may not read the texture that it writes, so there are groups for each direction.
    let (evolve_layout, show_layout) = (evolve.bind_group_layout(0)?, show.bind_group_layout(0)?);
    let groups = |from: &Texture, to: &Texture| -> Result<_> {
        let step = device.create_bind_group(&BindGroupDesc::new(&evolve_layout).texture(0, from).texture(1, to))?;
        Ok((step, device.create_bind_group(&BindGroupDesc::new(&show_layout).texture(0, to))?))
    };
    let mut turns = [groups(&even, &odd)?, groups(&odd, &even)?];

    Ok(Box::new(move |frame| {
        let (step, result) = &turns[0];
        let mut list = frame.device.record("frame");
        list.compute(|pass| {
            pass.set_pipeline(&evolve);
            pass.set_bind_group(0, step, &[]);
            pass.dispatch([SIZE[0].div_ceil(8), SIZE[1].div_ceil(8), 1]);
        });
        list.render(&[Target::clear(frame.target, Color::BLACK)], |pass| {
            pass.set_pipeline(&show);
            pass.set_bind_group(0, result, &[]);
            pass.draw(0..3, 0..1);
        });
        turns.reverse();
        Ok(frame.device.submit([list.finish()?])?)
    }))
}
