//! Draws a fragment shader over the whole window. `shaders/rings.wgsl`, the default, shows the inputs that it may take.

use crate::harness::{Draw, Setup};
use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use rhi::*;
use winit::event::MouseButton;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Inputs {
    resolution: [f32; 2],
    time: f32,
    delta: f32,
    mouse: [f32; 2],
    buttons: [f32; 2],
}

impl Inputs {
    /// A block has them in this order. GLSL's loose uniforms take them by name.
    fn laid_out_for(&self, fragment: &reflect::Reflection) -> Vec<u8> {
        let Some(loose) = fragment.resources_named("rhi_uniforms").next() else {
            return bytemuck::bytes_of(self).into();
        };
        let mut bytes = loose.initial_bytes.clone().unwrap_or_else(|| vec![0; loose.entry.min_size as usize]);
        let Self { resolution, time, delta, mouse: [x, y], buttons: [left, right] } = *self;
        let named: [(_, &[f32]); 4] =
            [("resolution", &resolution), ("time", &[time]), ("delta", &[delta]), ("mouse", &[x, y, left, right])];
        for (name, value) in named {
            for field in [name.into(), format!("u_{name}")].iter().filter_map(|name| fragment.field(name)) {
                let place = bytes[field.offset as usize..].iter_mut().take(field.ty.size() as usize);
                place.zip(bytemuck::cast_slice(value)).for_each(|(byte, value)| *byte = *value);
            }
        }
        bytes
    }
}

pub fn start(setup: &mut Setup) -> Result<Draw> {
    // Without the sRGB curve, the picture holds just what the shader returns.
    setup.format = Format::Rgba8Unorm;

    let source = match &setup.options.file {
        Some(path) => setup.root.read_shader(path)?,
        None => shaders::rings(),
    };
    let inputs = BufferDesc::new(setup.device.limits().max_uniform_binding_size, BufferUsage::UNIFORM)
        .label("resolution, time and mouse");
    let inputs = setup.device.create_buffer(&inputs)?;
    let (pipeline, group) = build(setup.device, source, &inputs)?;

    Ok(Box::new(move |frame| {
        let values = Inputs {
            resolution: frame.target.size().map(|side| side as f32),
            time: frame.time,
            delta: frame.delta,
            mouse: frame.input.cursor.into(),
            buttons: [MouseButton::Left, MouseButton::Right].map(|button| frame.input.button(button).into()),
        };
        frame.device.write_buffer(&inputs, 0, &values.laid_out_for(&pipeline.reflection()[1]))?;

        let mut list = frame.device.record("frame");
        list.render(&[Target::clear(frame.target, Color::TRANSPARENT)], |pass| {
            pass.set_pipeline(&pipeline);
            if let Some(group) = &group {
                pass.set_bind_group(0, group, &[]);
            }
            pass.draw(0..3, 0..1);
        });
        Ok(frame.device.submit([list.finish()?])?)
    }))
}

/// The pipeline and, if the shader uses the inputs, their bind group.
fn build(device: &Device, source: ShaderDesc, inputs: &Buffer) -> Result<(RenderPipeline, Option<BindGroup>)> {
    let fragment = device.create_shader(source)?;
    let label = fragment.label();
    let entries = fragment.entry_points().iter().filter(|entry| entry.stage == Stages::FRAGMENT).count();
    ensure!(entries == 1, "{label} has {entries} fragment entry points, and must have one");

    let vertex = device.create_shader(shaders::fullscreen())?;
    let desc = RenderPipelineDesc::new(&vertex).fragment_shader(&fragment).color(Format::Rgba8Unorm).label(label);
    let pipeline = device.create_render_pipeline(&desc)?;

    // Reflection tells whether the shader wants the inputs.
    let Ok(layout) = pipeline.bind_group_layout(0) else { return Ok((pipeline, None)) };
    let group = match layout.bindings()[..] {
        [only] if only.kind() == BindingKind::UniformBuffer => {
            BindGroupDesc::new(&layout).buffer(only.number(), inputs)
        }
        _ => anyhow::bail!(
            "{label} may bind one thing only: a `var<uniform>` in @group(0), for resolution, time and mouse"
        ),
    };
    Ok((pipeline, Some(device.create_bind_group(&group)?)))
}
