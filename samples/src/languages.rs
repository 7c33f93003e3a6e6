//! One lit, textured cube, drawn from WGSL, OpenGL's GLSL, HLSL and SPIR-V, in that order from the top left.
//!
//! Each language puts its uniforms somewhere else, so the sample finds them by name, as a material system would.

use crate::{
    common::{ScreenTexture, Shape, Vertex, view_projection},
    harness::{Draw, Setup},
};
use anyhow::{Context, Result};
use bytemuck::bytes_of;
use glam::{Mat4, Vec3};
use rhi::{reflect::Reflection, *};
use std::collections::BTreeMap;

const DEPTH: Format = Format::Depth24Plus;

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let device = setup.device;
    let cube = Shape::cube();
    let vertices = device.create_buffer_with("cube vertices", BufferUsage::VERTEX, &cube.vertices)?;
    let indices = device.create_buffer_with("cube indices", BufferUsage::INDEX, &cube.indices)?;
    let tiles = device.create_texture(&TextureDesc::d2([2, 2], Format::Rgba8UnormSrgb))?;
    device.write_texture(
        &tiles,
        &[[230u8, 70, 60, 255], [80, 190, 100, 255], [60, 120, 230, 255], [245, 200, 70, 255]],
    )?;
    let sampler = device.create_sampler(&SamplerDesc::linear())?;

    // GLSL has a file for each stage, and the others have both in one.
    let material = |vertex: ShaderDesc, fragment: Option<ShaderDesc>| {
        let mut desc = RenderPipelineDesc::new(&device.create_shader(vertex)?);
        if let Some(fragment) = fragment {
            desc = desc.fragment_shader(&device.create_shader(fragment)?);
        }
        let desc = desc.vertices(Vertex::layout()).color(setup.format).depth(DEPTH, Compare::Less);
        Material::new(device, device.create_render_pipeline(&desc)?, &tiles, &sampler)
    };
    let wgsl = material(shaders::lit(), None)?;
    let glsl = material(
        ShaderDesc::glsl(shaders::LIT_VERT, Stages::VERTEX),
        Some(ShaderDesc::glsl(shaders::LIT_FRAG, Stages::FRAGMENT)),
    )?;
    let hlsl = setup.root.shader_in("hlsl", shaders::LIT_HLSL).map_err(Into::into);
    let hlsl =
        hlsl.and_then(|desc| material(desc, None)).inspect_err(|error| log::warn!("HLSL is left out: {error:#}"));
    let spirv = material(ShaderDesc::spirv(shaders::LIT_SPIRV), None)?;
    let materials = [Some(wgsl), Some(glsl), hlsl.ok(), Some(spirv)];

    let mut depth = ScreenTexture::new("depth", DEPTH);
    Ok(Box::new(move |frame| {
        for material in materials.iter().flatten() {
            let set = |name, bytes: &[u8]| material.set(frame.device, name, bytes);
            set("camera", bytes_of(&view_projection(Vec3::new(0.0, 2.4, 4.4), frame.aspect())))?;
            set("model", bytes_of(&Mat4::from_rotation_y(0.6 + 0.7 * frame.time)))?;
            set("sun", bytes_of(&Vec3::new(0.36, 0.8, 0.48)))?;
            set("ambient", bytes_of(&0.25f32))?;
        }

        let [width, height] = frame.target.size().map(|side| (side / 2) as f32);
        let mut list = frame.device.record("frame");
        let color = Target::clear(frame.target, Color::rgb(0.02, 0.03, 0.05));
        list.render(&[color, Target::clear_depth(depth.fit(frame)?, 1.0).discard()], |pass| {
            pass.set_vertex_buffer(0, &vertices);
            pass.set_index_buffer(&indices, IndexFormat::Uint32);
            for (material, origin) in materials.iter().zip([[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]]) {
                let Some(Material { pipeline, group, .. }) = material else { continue };
                pass.set_viewport(origin, [width, height], 0.0..1.0);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                pass.draw_indexed(0..cube.indices.len() as u32, 0, 0..1);
            }
        });
        Ok(frame.device.submit([list.finish()?])?)
    }))
}

struct Material {
    pipeline: RenderPipeline,
    stages: Vec<Reflection>,
    /// By binding.
    uniforms: BTreeMap<u32, Buffer>,
    group: BindGroup,
}

impl Material {
    fn new(device: &Device, pipeline: RenderPipeline, texture: &Texture, sampler: &Sampler) -> Result<Self> {
        let (stages, layout, mut uniforms) = (pipeline.reflection(), pipeline.bind_group_layout(0)?, BTreeMap::new());
        for resource in stages.iter().flat_map(|stage| &stage.resources) {
            if let Some(block) = &resource.ty {
                let desc = BufferDesc::new(block.size().into(), BufferUsage::UNIFORM).label(&resource.name);
                uniforms.insert(resource.entry.binding, device.create_buffer(&desc)?);
            }
        }
        let group = device.create_bind_group(&layout.bindings().iter().fold(
            BindGroupDesc::new(&layout),
            |group, binding| match binding.kind() {
                BindingKind::Texture => group.texture(binding.number(), texture),
                BindingKind::Sampler => group.sampler(binding.number(), sampler),
                _ => group.buffer(binding.number(), &uniforms[&binding.number()]),
            },
        ))?;
        Ok(Self { pipeline, stages, uniforms, group })
    }

    fn set(&self, device: &Device, name: &str, bytes: &[u8]) -> Result<()> {
        let mut fields = self.stages.iter().filter_map(|stage| stage.field(name));
        let found = fields.find_map(|field| Some((field.resource?.entry.binding, field.offset)));
        let (binding, offset) = found.with_context(|| format!("the shader has no uniform {name}"))?;
        Ok(device.write_buffer(&self.uniforms[&binding], offset.into(), bytes)?)
    }
}
