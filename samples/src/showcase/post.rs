//! From high dynamic range to the screen: bloom, shafts of sunlight and tone mapping.

use super::light::{HDR, SUN};
use glam::{Mat4, Vec4};
use rhi::*;

const LEVELS: u32 = 5;

pub struct Post {
    shrink: RenderPipeline,
    spread: RenderPipeline,
    shafts: RenderPipeline,
    develop: RenderPipeline,
    layout: BindGroupLayout,
    sampler: Sampler,
}

/// Ever smaller copies of one picture, each with the bind group that reads it.
pub struct Bloom {
    scene: BindGroup,
    levels: Vec<(Texture, BindGroup)>,
}

impl Post {
    pub fn new(device: &Device, format: Format) -> Result<Self> {
        let layout = device.create_bind_group_layout(&[
            Binding::texture(0, TextureKind::D2, SampleType::Float),
            Binding::sampler(1, SamplerKind::Filtering),
        ])?;
        let fullscreen = device.create_shader(shaders::fullscreen())?;
        let shader = device.create_shader(shaders::showcase_post())?;
        let desc = |entry: &str, output: ColorOutput| {
            let desc = RenderPipelineDesc::new(&fullscreen).fragment_shader(&shader).fragment_entry(entry);
            desc.label(entry).layout(0, &layout).color(output)
        };
        let added = ColorOutput::new(HDR).blend(Blend::ADD);
        Ok(Self {
            shrink: device.create_render_pipeline(&desc("shrink", HDR.into()))?,
            spread: device.create_render_pipeline(&desc("spread", added))?,
            shafts: device.create_render_pipeline(&desc("shafts", added))?,
            develop: device.create_render_pipeline(&desc("develop", format.into()).layout(1, &layout))?,
            sampler: device.create_sampler(&SamplerDesc::linear())?,
            layout,
        })
    }

    pub fn bloom_for(&self, device: &Device, scene: &Texture) -> Result<Bloom> {
        let read = |texture: &Texture| {
            device.create_bind_group(&BindGroupDesc::new(&self.layout).texture(0, texture).sampler(1, &self.sampler))
        };
        let level = |level: u32| {
            let desc = TextureDesc::target(scene.size().map(|side| side.div_ceil(4 << level)), HDR);
            let texture = device.create_texture(&desc.contents(Contents::Transient).label("bloom"))?;
            read(&texture).map(|group| (texture, group))
        };
        Ok(Bloom { scene: read(scene)?, levels: (0..LEVELS).map(level).collect::<Result<_>>()? })
    }

    /// Shafts are drawn if there is a camera to find the sun with.
    pub fn draw(&self, list: &mut CommandList, bloom: &Bloom, camera: Option<Mat4>, target: &Texture) {
        let sun = camera.map_or(Vec4::ZERO, |camera| camera * SUN.extend(0.0));
        let mut filter = |target: Target, pipeline, sources: &[&BindGroup]| {
            list.render(&[target], |pass| {
                pass.set_pipeline(pipeline);
                (0..).zip(sources).for_each(|(index, source)| pass.set_bind_group(index, source, &[]));
                pass.set_immediates(&sun);
                pass.draw(0..3, 0..1);
            });
        };
        let (levels, mut source) = (&bloom.levels, &bloom.scene);
        for (texture, group) in levels {
            filter(Target::clear(texture, Color::BLACK), &self.shrink, &[source]);
            source = group;
        }
        if sun.w > 0.0 {
            filter(Target::load(&levels[1].0), &self.shafts, &[&levels[0].1]);
        }
        for pair in levels.windows(2).rev() {
            filter(Target::load(&pair[0].0), &self.spread, &[&pair[1].1]);
        }
        filter(Target::clear(target, Color::BLACK), &self.develop, &[&bloom.scene, &levels[0].1]);
    }
}
