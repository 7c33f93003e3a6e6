//! The pipelines of the buildings, their shadows, and a bundle for each list of draws.

use super::{
    culling::{Culling, Draws},
    screen::{COLOR, DEPTH, SAMPLES},
};
use crate::common::Vertex;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};
use rhi::*;

const SUN: Vec3 = Vec3::new(-0.72, 0.48, 0.5);
/// The radius of each shadow map.
pub const CASCADES: [f32; 2] = [130.0, 380.0];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniforms {
    camera: Mat4,
    cascades: [Mat4; 2],
    sun: Vec4,
}

pub struct Scene {
    pub culling: Culling,
    uniforms: Buffer,
    shadow_maps: Texture,
    cast: (RenderPipeline, BindGroup),
    lit: (RenderPipeline, BindGroup),
}

impl Scene {
    pub fn new(device: &Device) -> Result<Self> {
        let uniforms = device.create_buffer(&BufferDesc::new(size_of::<Uniforms>() as u64, BufferUsage::UNIFORM))?;
        let desc = TextureDesc::new(TextureKind::D2Array, [1024, 1024, 2], DEPTH).label("shadow maps");
        let desc = desc.usage(TextureUsage::RENDER_TARGET | TextureUsage::SAMPLED).contents(Contents::Transient);
        let shadow_maps = device.create_texture(&desc)?;
        let mut is_lit = SamplerDesc::linear().compare(Compare::LessEqual);
        if device.features().contains(Features::BORDER_COLORS) {
            is_lit = is_lit.border(BorderColor::White);
        }
        let (is_lit, tiled) =
            (device.create_sampler(&is_lit)?, device.create_sampler(&SamplerDesc::linear().wrap(Wrap::Repeat))?);

        let desc = RenderPipelineDesc::new(&device.create_shader(shaders::city_scene())?).cull(Cull::Back);
        let desc = desc.vertices(Vertex::layout()).vertices(Culling::instances()).depth(DEPTH, Compare::Less);
        let cast = device.create_render_pipeline(&desc.clone().vertex_entry("cast_shadow").no_fragment().views(2))?;
        let lit = device.create_render_pipeline(&desc.vertex_entry("show").color(COLOR).samples(SAMPLES))?;
        let (cast_layout, lit_layout) = (cast.bind_group_layout(0)?, lit.bind_group_layout(0)?);
        let desc = BindGroupDesc::new(&lit_layout).buffer(0, &uniforms).texture(1, &shadow_maps);
        let lit = (lit, device.create_bind_group(&desc.sampler(2, &is_lit).sampler(3, &tiled))?);
        let cast = (cast, device.create_bind_group(&BindGroupDesc::new(&cast_layout).buffer(0, &uniforms))?);
        Ok(Self { culling: Culling::new(device)?, uniforms, shadow_maps, cast, lit })
    }

    /// Recorded once. What it draws in each frame is up to the culling.
    pub fn bundle(&self, device: &Device, draws: Draws, facade: &Texture) -> Result<Bundle> {
        let (pipeline, group) = &self.lit;
        let walls =
            device.create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(1)?).texture(0, facade))?;
        device.create_bundle("buildings", |pass| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.set_bind_group(1, &walls, &[]);
            self.culling.draw(pass, draws);
        })
    }

    /// `middles` are those of the cascades.
    pub fn look(&self, device: &Device, camera: Mat4, middles: [Vec3; 2]) -> Result<()> {
        let cascades = [0, 1].map(|cascade| {
            let (radius, middle) = (CASCADES[cascade], middles[cascade]);
            Mat4::orthographic_rh(-radius, radius, -radius, radius, -800.0, 800.0)
                * Mat4::look_to_rh(middle, -SUN, Vec3::Y)
        });
        device.write_buffer(&self.uniforms, 0, &[Uniforms { camera, cascades, sun: SUN.extend(0.0) }])
    }

    /// One pass draws both cascades, as its two views.
    pub fn cast_shadows(&self, list: &mut CommandList) {
        list.render(&[Target::clear_depth(&self.shadow_maps, 1.0)], |pass| {
            pass.set_pipeline(&self.cast.0);
            pass.set_bind_group(0, &self.cast.1, &[]);
            self.culling.draw(pass, Draws::Shadows);
        });
    }
}
