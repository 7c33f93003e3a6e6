//! Sprites whose vertices and indices are made anew each frame. Transient data needs no buffer to size or recycle.

use crate::{
    common::Random,
    harness::{Draw, Setup},
};
use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, vec2};
use rhi::*;

const COUNT: u16 = 400;
const PICTURES: [[u8; 8]; 4] = [
    [0x00, 0x66, 0xff, 0xff, 0xff, 0x7e, 0x3c, 0x18],
    [0x3c, 0x7e, 0xdb, 0xff, 0xbd, 0xc3, 0x7e, 0x3c],
    [0x18, 0x18, 0xff, 0x7e, 0x3c, 0x7e, 0x66, 0x42],
    [0x3c, 0x7e, 0xdb, 0xdb, 0xff, 0xff, 0xff, 0xa5],
];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Corner {
    position: Vec2,
    uv: Vec2,
    color: [u8; 4],
}

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;

    // The atlas has the pictures one above another, with a byte for each of their bits.
    let texels: Vec<u8> = PICTURES.iter().flatten().flat_map(|row| (0..8).map(move |x| (row >> x & 1) * 255)).collect();
    let atlas = device.create_texture(&TextureDesc::d2([8, 32], Format::R8Unorm).label("atlas"))?;
    device.write_texture(&atlas, &texels)?;

    let shader = device.create_shader(shaders::sprites())?;
    let corners = [(0, VertexFormat::Float32x2), (1, VertexFormat::Float32x2), (2, VertexFormat::Unorm8x4)];
    let pipeline = device.create_render_pipeline(
        &RenderPipelineDesc::new(&shader)
            .vertices(VertexLayout::packed(&corners))
            .color(ColorOutput::new(setup.format).blend(Blend::ALPHA)),
    )?;
    let (layout, sampler) = (pipeline.bind_group_layout(0)?, device.create_sampler(&SamplerDesc::nearest())?);
    let group = device.create_bind_group(&BindGroupDesc::new(&layout).texture(0, &atlas).sampler(1, &sampler))?;

    Ok(Box::new(move |frame| {
        let screen = Vec2::from(frame.target.size().map(|side| side as f32));
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for sprite in 0..COUNT {
            vertices.extend(corners_of(sprite, frame.time, screen));
            indices.extend([0, 1, 2, 2, 1, 3].map(|corner| 4 * sprite + corner));
        }

        let mut list = frame.device.record("frame");
        list.render(&[Target::clear(frame.target, Color::rgb(0.02, 0.03, 0.05))], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_immediates(&screen);
            // The list copies these, and keeps them until the GPU has drawn them.
            pass.set_vertex_data(0, &vertices);
            pass.set_index_data(&indices, IndexFormat::Uint16);
            pass.draw_indexed(0..indices.len() as u32, 0, 0..1);
        });
        Ok(frame.device.submit([list.finish()?])?)
    }))
}

/// In pixels from the top left. Later sprites are larger, brighter and faster, as if nearer.
fn corners_of(sprite: u16, time: f32, screen: Vec2) -> [Corner; 4] {
    let mut random = Random::new(sprite.into());
    let nearness = (f32::from(sprite) / f32::from(COUNT)).powi(4);
    let fall = (random.within(0.0..1.0) + time * (0.03 + 0.1 * nearness)).fract();
    let center = vec2(random.within(0.0..1.0), fall * 1.2 - 0.1) * screen;
    let sway = 0.4 * (time + random.within(0.0..7.0)).sin();
    let axis = Vec2::from_angle(sway) * screen.y * (0.025 + 0.07 * nearness);
    let [red, green, blue] = [(); 3].map(|()| (random.within(0.2..1.0).powi(2) * 255.0) as u8);
    [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0)].map(|corner| Corner {
        position: center + axis.rotate(corner - 0.5),
        uv: vec2(corner.x, (corner.y + f32::from(sprite % 4)) / 4.0),
        color: [red, green, blue, (50.0 + 205.0 * nearness) as u8],
    })
}
