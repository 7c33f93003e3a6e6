//! A textured cube: buffers, a texture with mips, a bind group, immediates and a depth buffer.

use crate::{
    common::{ScreenTexture, Shape, Vertex, view_projection},
    harness::{Draw, Setup},
};
use anyhow::Result;
use glam::{Mat4, Vec3};
use rhi::*;

const DEPTH: Format = Format::Depth24Plus;
const SIDE: u32 = 256;

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;

    let cube = Shape::cube();
    let vertices = device.create_buffer_with("cube vertices", BufferUsage::VERTEX, &cube.vertices)?;
    let indices = device.create_buffer_with("cube indices", BufferUsage::INDEX, &cube.indices)?;

    // Write the largest mip, and let the GPU make the others.
    let texture = device.create_texture(&TextureDesc::d2([SIDE; 2], Format::Rgba8UnormSrgb).all_mips())?;
    let texels: Vec<_> = (0..SIDE * SIDE).map(|index| tile_color(index % SIDE, index / SIDE)).collect();
    device.write_texture(&texture, &texels)?;
    let mut list = device.record("mips");
    list.generate_mips(&texture);
    device.submit([list.finish()?])?;

    let shader = device.create_shader(shaders::cube())?;
    let pipeline = device.create_render_pipeline(
        &RenderPipelineDesc::new(&shader).vertices(Vertex::layout()).color(setup.format).depth(DEPTH, Compare::Less),
    )?;

    // The group's layout is read from the shader. The group keeps its texture and sampler alive.
    let sampler = device.create_sampler(&SamplerDesc::linear())?;
    let layout = pipeline.bind_group_layout(0)?;
    let material = device.create_bind_group(&BindGroupDesc::new(&layout).texture(0, &texture).sampler(1, &sampler))?;

    let mut depth = ScreenTexture::new("depth", DEPTH);
    Ok(Box::new(move |frame| {
        let model = Mat4::from_rotation_y(0.6 + 0.7 * frame.time);
        let camera = view_projection(Vec3::new(0.0, 2.4, 4.4), frame.aspect());

        let mut list = frame.device.record("frame");
        let color = Target::clear(frame.target, Color::rgb(0.02, 0.03, 0.05));
        list.render(&[color, Target::clear_depth(depth.fit(frame)?, 1.0).discard()], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &material, &[]);
            // Up to 128 bytes travel with the draw and need no buffer.
            pass.set_immediates(&[camera, model]);
            pass.set_vertex_buffer(0, &vertices);
            pass.set_index_buffer(&indices, IndexFormat::Uint32);
            pass.draw_indexed(0..cube.indices.len() as u32, 0, 0..1);
        });
        Ok(frame.device.submit([list.finish()?])?)
    }))
}

/// Four tiles with white joints: red and green above, blue and yellow below.
fn tile_color(x: u32, y: u32) -> [u8; 4] {
    const TILES: [[[u8; 4]; 2]; 2] =
        [[[230, 70, 60, 255], [80, 190, 100, 255]], [[60, 120, 230, 255], [245, 200, 70, 255]]];
    let half = SIDE / 2;
    let is_joint = [x, y].iter().any(|along| !(5..half - 5).contains(&(along % half)));
    if is_joint { [240, 240, 240, 255] } else { TILES[(y / half) as usize][(x / half) as usize] }
}
