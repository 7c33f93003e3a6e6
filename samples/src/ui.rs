//! egui over a scene, with one of the scene's textures inside it. `common/ui` has the calls to the wgpu bridge.

use crate::{
    common::{ScreenTexture, Shape, Ui, Vertex, view_projection},
    harness::{Draw, Setup, can_draw},
};
use anyhow::Result;
use glam::{Mat4, Vec3};
use rhi::*;

const DEPTH: Format = Format::Depth24Plus;
const PICTURE: Format = Format::Rgba8UnormSrgb;

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;

    // `rhi` draws a triangle into this texture. The cube and egui both show it.
    let usage = TextureUsage::RENDER_TARGET | TextureUsage::SAMPLED | TextureUsage::REINTERPRET_SRGB;
    let picture = device.create_texture(&TextureDesc::d2([256; 2], PICTURE).usage(usage).label("picture"))?;
    let shader = device.create_shader(shaders::triangle())?;
    let triangle = device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(PICTURE))?;
    let mut ui = Ui::new(device);
    let picture_in_egui = ui.register(&picture);

    let cube = Shape::cube().upload(device)?;
    let shader = device.create_shader(shaders::cube())?;
    let textured = device.create_render_pipeline(
        &RenderPipelineDesc::new(&shader).vertices(Vertex::layout()).color(setup.format).depth(DEPTH, Compare::Less),
    )?;
    let (layout, sampler) = (textured.bind_group_layout(0)?, device.create_sampler(&SamplerDesc::linear())?);
    let material = device.create_bind_group(&BindGroupDesc::new(&layout).texture(0, &picture).sampler(1, &sampler))?;

    // A headless picture names no backend, so that those of all backends are the same.
    let backends = if setup.is_headless() { Vec::new() } else { setup.root.backends() };
    let mut depth = ScreenTexture::new("depth", DEPTH);
    let (mut paper, mut speed, mut turn) = ([0.9, 0.85, 0.6], 0.7, 0.6);
    Ok(Box::new(move |frame| {
        turn += speed * frame.delta;
        let mut list = frame.device.record("scene");
        list.render(&[Target::clear(&picture, [paper[0], paper[1], paper[2], 1.0])], |pass| {
            pass.set_pipeline(&triangle);
            pass.draw(0..3, 0..1);
        });
        let camera = view_projection(Vec3::new(0.0, 2.4, 4.4), frame.aspect());
        let color = Target::clear(frame.target, Color::rgb(0.02, 0.03, 0.05));
        list.render(&[color, Target::clear_depth(depth.fit(frame)?, 1.0).discard()], |pass| {
            pass.set_pipeline(&textured);
            pass.set_bind_group(0, &material, &[]);
            pass.set_immediates(&[camera, Mat4::from_rotation_y(turn)]);
            cube.draw(pass, 0..1);
        });
        frame.device.submit([list.finish()?])?;

        // Submitted after the scene, so drawn over it.
        ui.show(frame, |context, frame| {
            egui::Window::new("egui on rhi").resizable(false).default_width(200.0).show(context, |ui| {
                ui.label("The cube's texture, drawn by rhi:");
                ui.image((picture_in_egui, egui::vec2(192.0, 192.0)));
                ui.add(egui::Slider::new(&mut speed, -3.0..=3.0).text("speed"));
                ui.horizontal(|ui| {
                    ui.color_edit_button_rgb(&mut paper);
                    ui.label("paper");
                });
                ui.horizontal(|ui| {
                    let present = frame.device.adapter().backend;
                    for backend in backends.iter().filter(|backend| can_draw(backend)) {
                        if ui.selectable_label(backend.name == present, &backend.name).clicked() {
                            frame.controls.switch_to = Some(SwitchDesc::new(&backend.name));
                        }
                    }
                });
            });
        })
    }))
}
