//! The light around the model: a sky, blurred once into cube maps for every roughness.

use anyhow::Result;
use rhi::*;

const FORMAT: Format = Format::Rgba16Float;

pub struct Environment {
    /// Its mips run from a mirror's reflection to that of the roughest surface.
    pub reflections: Texture,
    /// What a matte white surface gives back.
    pub diffuse: Texture,
}

impl Environment {
    pub fn new(device: &Device) -> Result<Self> {
        let shader = device.create_shader(shaders::gltf_environment())?;
        let mut list = device.record("environment");
        let mut bake = |entry: &str, side, mips: u32| -> Result<Texture> {
            let pipeline = RenderPipelineDesc::new(&shader).fragment_entry(entry).color(FORMAT);
            let pipeline = device.create_render_pipeline(&pipeline)?;
            let usage = TextureUsage::RENDER_TARGET | TextureUsage::SAMPLED;
            let cube = device.create_texture(&TextureDesc::cube(side, FORMAT).mips(mips).usage(usage).label(entry))?;
            for (mip, face) in (0..mips).flat_map(|mip| (0..6).map(move |face| (mip, face))) {
                let view = device.create_view(&cube, &ViewDesc::new().mip(mip).layer(face))?;
                let roughness = mip as f32 / (mips - 1).max(1) as f32;
                list.render(&[Target::clear(&view, Color::BLACK)], |pass| {
                    pass.set_pipeline(&pipeline);
                    pass.set_immediates(&[face, roughness.to_bits()]);
                    pass.draw(0..3, 0..1);
                });
            }
            Ok(cube)
        };
        let environment = Self { reflections: bake("reflections", 128, 6)?, diffuse: bake("diffuse", 16, 1)? };
        device.submit([list.finish()?])?;
        Ok(environment)
    }
}
