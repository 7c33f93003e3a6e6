//! Draws a multisampled triangle into a texture, then shows that texture on a cube.

use crate::{
    common::{ScreenTexture, Shape, Vertex, view_projection},
    harness::{Draw, Setup},
};
use anyhow::Result;
use glam::{Mat4, Vec3};
use rhi::*;

const DEPTH: Format = Format::Depth24Plus;
const PICTURE: Format = Format::Rgba8UnormSrgb;

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;

    // The first pass draws into `samples` and resolves them into mip 0 of `picture`.
    let samples = device.create_texture(&TextureDesc::target([256; 2], PICTURE).samples(4).label("samples"))?;
    let picture = device.create_texture(&TextureDesc::target([256; 2], PICTURE).all_mips().label("picture"))?;
    let top_mip = device.create_view(&picture, &ViewDesc::new().mip(0))?;
    let shader = device.create_shader(shaders::triangle())?;
    let inner = device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(PICTURE).samples(4))?;

    // The second samples it. Row 0 is the top on every backend, so nothing is flipped.
    let cube = Shape::cube().upload(device)?;
    let shader = device.create_shader(shaders::cube())?;
    let outer = device.create_render_pipeline(
        &RenderPipelineDesc::new(&shader).vertices(Vertex::layout()).color(setup.format).depth(DEPTH, Compare::Less),
    )?;
    let (layout, sampler) = (outer.bind_group_layout(0)?, device.create_sampler(&SamplerDesc::linear())?);
    let material = device.create_bind_group(&BindGroupDesc::new(&layout).texture(0, &picture).sampler(1, &sampler))?;

    let mut depth = ScreenTexture::new("depth", DEPTH);
    Ok(Box::new(move |frame| {
        let mut list = frame.device.record("frame");
        let paper = Color::from([0.9, 0.85, 0.6 + 0.3 * frame.time.sin(), 1.0]);
        list.render(&[Target::clear(&samples, paper).resolve(&top_mip).discard()], |pass| {
            pass.set_pipeline(&inner);
            pass.draw(0..3, 0..1);
        });
        // The barriers between these three steps are worked out for you.
        list.generate_mips(&picture);

        let camera = view_projection(Vec3::new(0.0, 2.4, 4.4), frame.aspect());
        let color = Target::clear(frame.target, Color::rgb(0.02, 0.03, 0.05));
        list.render(&[color, Target::clear_depth(depth.fit(frame)?, 1.0).discard()], |pass| {
            pass.set_pipeline(&outer);
            pass.set_bind_group(0, &material, &[]);
            pass.set_immediates(&[camera, Mat4::from_rotation_y(0.6 + 0.7 * frame.time)]);
            cube.draw(pass, 0..1);
        });
        Ok(frame.device.submit([list.finish()?])?)
    }))
}
