//! What has the size of the window: the scene's targets, the passes after it, and picking.

use rhi::*;

pub const COLOR: Format = Format::Rgba16Float;
pub const DEPTH: Format = Format::Depth32Float;
pub const SAMPLES: u32 = 4;
pub const NEAR: f32 = 4.0;
pub const FAR: f32 = 900.0;

pub struct Post {
    gather_glow: RenderPipeline,
    develop: RenderPipeline,
    sampler: Sampler,
}

pub struct Screen {
    /// These two are never alive together, so they share their memory.
    color_samples: Texture,
    glow: Texture,
    depth_samples: Texture,
    color: Texture,
    depth: Texture,
    /// For each of the two passes.
    groups: [BindGroup; 2],
}

impl Post {
    pub fn new(device: &Device, format: Format) -> Result<Self> {
        let desc = RenderPipelineDesc::new(&device.create_shader(shaders::fullscreen())?)
            .fragment_shader(&device.create_shader(shaders::city_post())?);
        let develop = desc.clone().fragment_entry("develop").constant("near", NEAR).constant("far", FAR).color(format);
        Ok(Self {
            gather_glow: device.create_render_pipeline(&desc.fragment_entry("gather_glow").color(COLOR))?,
            develop: device.create_render_pipeline(&develop)?,
            sampler: device.create_sampler(&SamplerDesc::linear())?,
        })
    }

    pub fn draw(&self, list: &mut CommandList, screen: &Screen, target: &Texture) {
        let passes = [(&self.gather_glow, &screen.glow), (&self.develop, target)];
        for ((pipeline, target), group) in passes.into_iter().zip(&screen.groups) {
            list.render(&[Target::clear(target, Color::BLACK)], |pass| {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                pass.draw(0..3, 0..1);
            });
        }
    }
}

impl Screen {
    pub fn new(device: &Device, post: &Post, size: [u32; 2]) -> Result<Self> {
        let desc = |label, size, format| TextureDesc::target(size, format).label(label).contents(Contents::Transient);
        let sharing =
            [desc("samples", size, COLOR).samples(SAMPLES), desc("glow", size.map(|side| side.div_ceil(2)), COLOR)];
        let mut shared = device.create_aliased_targets(&sharing)?;
        let (color_samples, glow) = (shared.remove(0), shared.remove(0));
        let depth_samples = device.create_texture(&desc("depth samples", size, DEPTH).samples(SAMPLES))?;
        let (color, depth) =
            (device.create_texture(&desc("colour", size, COLOR))?, device.create_texture(&desc("depth", size, DEPTH))?);

        let layouts = [post.gather_glow.bind_group_layout(0)?, post.develop.bind_group_layout(0)?];
        let reading = |pass: usize| BindGroupDesc::new(&layouts[pass]).texture(0, &color).sampler(1, &post.sampler);
        let groups = [
            device.create_bind_group(&reading(0))?,
            device.create_bind_group(&reading(1).texture(2, &depth).texture(3, &glow))?,
        ];
        Ok(Self { color_samples, glow, depth_samples, color, depth, groups })
    }

    pub fn size(&self) -> [u32; 2] {
        self.color.size()
    }

    pub fn targets(&self) -> [Target<'_>; 2] {
        let depth = Target::clear_depth(&self.depth_samples, 1.0).resolve(&self.depth).depth_resolve(DepthResolve::Min);
        [Target::clear(&self.color_samples, Color::BLACK).resolve(&self.color).discard(), depth.discard()]
    }

    /// Starts to read the depth in the middle of the picture.
    pub fn pick(&self, device: &Device) -> Result<Readback> {
        device.read_texture(TextureRegion::from(&self.depth).rect(self.size().map(|side| side / 2), [1, 1]))
    }
}

/// The distance along the camera's axis.
pub fn distance_of(depth: f32) -> f32 {
    NEAR * FAR / (FAR + (NEAR - FAR) * depth)
}
