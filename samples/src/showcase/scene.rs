//! Draws the valley in high dynamic range: once mirrored in the lake, and once as it is seen.

use super::{
    camera::Camera,
    game::Game,
    light::{self, HDR, Light, SUN},
    models,
    movers::{Lamp, Movers},
    quality::Budget,
    scenery::{Rank, Scenery},
    sparks::Sparks,
};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};
use rhi::*;
use rhi_profiler::Profiler;

const DEPTH: Format = Format::Depth24Plus;

/// All that there is to draw.
pub struct World {
    pub scenery: Scenery,
    pub movers: Movers,
    pub sparks: Sparks,
    pub light: Light,
}

/// What differs between the passes.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct View {
    projection: Mat4,
    eye: Vec4,
    /// The target's size in pixels.
    size: Vec2,
    _padding: Vec2,
}

/// What the passes share.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Shared {
    shadows: [Mat4; 3],
    lamps: [Lamp; 3],
    ball: Vec4,
    sun: Vec3,
    time: f32,
}

/// The targets and pipelines for one size and one budget.
pub struct Scene {
    /// The finished picture.
    pub color: Texture,
    multisampled: Option<Texture>,
    depth: Texture,
    mirror: [Texture; 2],
    shared: Buffer,
    shared_group: BindGroup,
    mirror_group: BindGroup,
}

/// The pipelines for one budget.
pub struct Pipelines {
    seen: Pass,
    mirrored: Pass,
    water: RenderPipeline,
    layout: BindGroupLayout,
    budget: Budget,
}

struct Pass {
    solid: RenderPipeline,
    sky: RenderPipeline,
    sparks: RenderPipeline,
}

/// A pipeline that fits the scene's targets. What is blended leaves the depth alone.
pub fn pipeline_for(shader: &Shader, samples: u32, blend: Option<Blend>) -> RenderPipelineDesc {
    let output = blend.map_or(ColorOutput::new(HDR), |blend| ColorOutput::new(HDR).blend(blend));
    let desc = RenderPipelineDesc::new(shader).color(output).samples(samples);
    desc.depth(DEPTH, Compare::LessEqual).depth_write(blend.is_none())
}

impl Pipelines {
    pub fn new(device: &Device, budget: Budget, sparks: &Sparks) -> Result<Self> {
        let layout = device.create_bind_group_layout(&[
            Binding::uniform(0),
            Binding::texture(1, TextureKind::Cube, SampleType::Float),
            Binding::sampler(2, SamplerKind::Filtering),
            Binding::texture(3, TextureKind::D2Array, SampleType::Depth),
            Binding::texture(4, TextureKind::D2, SampleType::Depth),
            Binding::sampler(5, SamplerKind::Comparison),
        ])?;
        let shader = device.create_shader(shaders::showcase_scene())?;
        let desc = |name: &str, samples, blend| {
            let desc = pipeline_for(&shader, samples, blend).label(name).layout(0, &layout);
            desc.vertex_entry(format!("place_{name}")).fragment_entry(format!("shade_{name}"))
        };
        let pass = |samples, is_mirrored: bool| -> Result<_> {
            let [vertices, instances] = models::layouts();
            let solid = desc("solid", samples, None).vertices(vertices).vertices(instances);
            let solid = solid.constant("is_mirrored", is_mirrored).constant("is_fine", budget.is_fine && !is_mirrored);
            Ok(Pass {
                solid: device.create_render_pipeline(&solid.cull(if is_mirrored {
                    Cull::Front
                } else {
                    Cull::Back
                }))?,
                sky: device.create_render_pipeline(&desc("sky", samples, None).constant("is_mirrored", is_mirrored))?,
                sparks: sparks.pipeline(device, samples)?,
            })
        };
        let [vertices, _] = models::layouts();
        let water = desc("water", samples(budget), Some(Blend::PREMULTIPLIED)).vertices(vertices).depth_write(true);
        let water = device.create_render_pipeline(&water)?;
        Ok(Self { seen: pass(samples(budget), false)?, mirrored: pass(1, true)?, water, layout, budget })
    }
}

fn samples(budget: Budget) -> u32 {
    if budget.msaa { 4 } else { 1 }
}

impl Scene {
    pub fn new(device: &Device, window: [u32; 2], pipelines: &Pipelines, light: &Light) -> Result<Self> {
        let budget = pipelines.budget;
        let target = |label: &str, scale: f32, format, samples| {
            let size = window.map(|side| (side as f32 * budget.scale * scale).ceil() as u32);
            device.create_texture(
                &TextureDesc::target(size, format).samples(samples).contents(Contents::Transient).label(label),
            )
        };
        let mirror = [target("mirror", 0.5, HDR, 1)?, target("mirror's depth", 0.5, DEPTH, 1)?];
        let shared = BufferDesc::new(size_of::<Shared>() as u64, BufferUsage::UNIFORM).label("lights");
        let shared = device.create_buffer(&shared)?;
        let smooth = device.create_sampler(&SamplerDesc::linear().mip_filter(Filter::Nearest))?;
        let nearer = device.create_sampler(&SamplerDesc::linear().compare(Compare::LessEqual))?;
        let shared_group = device.create_bind_group(
            &BindGroupDesc::new(&pipelines.layout)
                .buffer(0, &shared)
                .texture(1, &light.sky)
                .sampler(2, &smooth)
                .texture(3, &light.scenery_shadows)
                .texture(4, &light.mover_shadows)
                .sampler(5, &nearer),
        )?;
        let layout = pipelines.water.bind_group_layout(1)?;
        let mirror_group = device.create_bind_group(&BindGroupDesc::new(&layout).texture(0, &mirror[0]))?;
        Ok(Self {
            color: target("scene", 1.0, HDR, 1)?,
            multisampled: budget.msaa.then(|| target("scene's samples", 1.0, HDR, samples(budget))).transpose()?,
            depth: target("scene's depth", 1.0, DEPTH, samples(budget))?,
            shared_group,
            mirror_group,
            mirror,
            shared,
        })
    }

    pub fn update(&self, device: &Device, game: &Game, movers: &Movers, time: f32) -> Result<()> {
        let (shadows, ball) = (light::projections(game.ball), game.ball.extend(game.velocity.length()));
        device.write_buffer(&self.shared, 0, &[Shared { shadows, lamps: movers.lamps, ball, sun: SUN, time }])
    }

    pub fn draw(
        &self,
        list: &mut CommandList,
        pipelines: &Pipelines,
        world: &World,
        camera: &Camera,
        profiler: &Profiler,
    ) {
        let Budget { density, is_fine, .. } = pipelines.budget;
        let size = |target: &Texture| Vec2::from(target.size().map(|side| side as f32));
        let view = |target: &Texture, flip: Vec3| View {
            projection: camera.view_projection(size(&self.color).x / size(&self.color).y) * Mat4::from_scale(flip),
            eye: (camera.eye() * flip).extend(1.0),
            size: size(target),
            _padding: Vec2::ZERO,
        };
        let draw_solids = |pass: &mut RenderPass, with: &Pass, view: &View, rank| {
            pass.set_pipeline(&with.solid);
            pass.set_bind_group(0, &self.shared_group, &[]);
            pass.set_immediates(view);
            world.movers.draw(pass);
            world.scenery.draw(pass, rank, density);
        };
        let draw_sky = |pass: &mut RenderPass, with: &Pass, view: &View| {
            pass.set_pipeline(&with.sky);
            pass.set_immediates(&View { projection: view.projection.inverse(), ..*view });
            pass.draw(0..3, 0..1);
            world.sparks.draw(pass, &with.sparks, view, density);
        };

        let [mirror, depth] = &self.mirror;
        list.render(&[Target::clear(mirror, Color::BLACK), Target::clear_depth(depth, 1.0).discard()], |pass| {
            let view = view(mirror, Vec3::new(1.0, -1.0, 1.0));
            profiler.counted_scope(pass, "mirror", |pass| {
                draw_solids(pass, &pipelines.mirrored, &view, if is_fine { Rank::Backdrop } else { Rank::Landmark });
                draw_sky(pass, &pipelines.mirrored, &view);
            });
        });

        let color = match &self.multisampled {
            Some(samples) => Target::clear(samples, Color::BLACK).resolve(&self.color).discard(),
            None => Target::clear(&self.color, Color::BLACK),
        };
        list.render(&[color, Target::clear_depth(&self.depth, 1.0).discard()], |pass| {
            let view = view(&self.color, Vec3::ONE);
            profiler.counted_scope(pass, "solids", |pass| draw_solids(pass, &pipelines.seen, &view, Rank::Undergrowth));
            profiler.counted_scope(pass, "water", |pass| {
                pass.set_pipeline(&pipelines.water);
                pass.set_bind_group(1, &self.mirror_group, &[]);
                world.scenery.lake.draw(pass, 0..1);
            });
            profiler.counted_scope(pass, "sky", |pass| draw_sky(pass, &pipelines.seen, &view));
        });
    }
}
