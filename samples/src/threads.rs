//! Eight thousand draws, recorded on four threads. Lists know nothing of each other until they are submitted.

use crate::{
    common::{Random, ScreenTexture, Shape, Vertex, view_projection},
    harness::{Draw, Setup, on_threads},
};
use anyhow::Result;
use glam::{Mat4, Quat, Vec3};
use rhi::*;

const DEPTH: Format = Format::Depth24Plus;
const DRAWS_A_THREAD: u32 = 2000;
/// Each thread draws one ring, in its own colour.
const COLORS: [[u8; 4]; 4] = [[230, 70, 60, 255], [245, 200, 70, 255], [80, 190, 100, 255], [60, 120, 230, 255]];

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;
    let cube = Shape::cube().upload(device)?;
    let shader = device.create_shader(shaders::cube())?;
    let desc = RenderPipelineDesc::new(&shader).vertices(Vertex::layout()).cull(Cull::Back);
    let pipeline = device.create_render_pipeline(&desc.color(setup.format).depth(DEPTH, Compare::Less))?;

    let (layout, sampler) = (pipeline.bind_group_layout(0)?, device.create_sampler(&SamplerDesc::nearest())?);
    let mut materials = Vec::new();
    for color in COLORS {
        let texture = device.create_texture(&TextureDesc::d2([1, 1], Format::Rgba8UnormSrgb))?;
        device.write_texture(&texture, &color)?;
        let desc = BindGroupDesc::new(&layout).texture(0, &texture).sampler(1, &sampler);
        materials.push(device.create_bind_group(&desc)?);
    }

    let mut depth = ScreenTexture::new("depth", DEPTH);
    Ok(Box::new(move |frame| {
        let camera = view_projection(Vec3::new(0.0, 130.0, 245.0), frame.aspect());
        let (device, color, depth, time) = (frame.device, frame.target, depth.fit(frame)?, frame.time);

        let record_ring = |ring: u32| {
            let mut list = device.record("ring");
            list.render(&[Target::load(color), Target::load(depth)], |pass| {
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &materials[ring as usize], &[]);
                cube.bind(pass);
                let mut random = Random::new(ring);
                for _ in 0..DRAWS_A_THREAD {
                    pass.set_immediates(&[camera, place_in_ring(ring, time, &mut random)]);
                    pass.draw_indexed(0..cube.index_count, 0, 0..1);
                }
            });
            // The backend translates the list here, so that work is shared between the threads too.
            list.finish()
        };

        let mut clear = device.record("clear");
        clear.render(&[Target::clear(color, Color::rgb(0.02, 0.03, 0.05)), Target::clear_depth(depth, 1.0)], |_| {});
        let rings = on_threads(COLORS.len() as u32, record_ring);
        Ok(device.submit([clear.finish()].into_iter().chain(rings).collect::<rhi::Result<Vec<_>>>()?)?)
    }))
}

fn place_in_ring(ring: u32, time: f32, random: &mut Random) -> Mat4 {
    let radius = 30.0 + 26.0 * ring as f32 + random.within(0.0..16.0);
    let turn = Quat::from_rotation_y(random.within(0.0..std::f32::consts::TAU) + time * 15.0 / radius);
    Mat4::from_rotation_translation(turn, turn * Vec3::new(radius, random.within(-4.0..4.0), 0.0))
}
