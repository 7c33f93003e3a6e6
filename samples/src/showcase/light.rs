//! The sky and the shadows. The sun stands still, so only the shadows of what moves are drawn in every frame.

use super::{
    models,
    quality::Budget,
    scenery::{Rank, Scenery},
};
use glam::{Mat4, Vec3, vec3};
use rhi::*;

/// The direction to the sun.
pub const SUN: Vec3 = vec3(0.47, 0.225, -0.8535);
pub const HDR: Format = Format::Rgba16Float;
const DEPTH: Format = Format::Depth32Float;

pub struct Light {
    /// What is seen in each direction. Its smaller mips light rough surfaces.
    pub sky: Texture,
    /// A layer for the meadows, and a coarser one for the whole valley.
    pub scenery_shadows: Texture,
    pub mover_shadows: Texture,
    cast: RenderPipeline,
    paint_sky: RenderPipeline,
}

impl Light {
    pub fn new(device: &Device, budget: Budget, scenery: &Scenery) -> Result<Self> {
        let drawn = TextureUsage::RENDER_TARGET | TextureUsage::SAMPLED;
        let sky =
            device.create_texture(&TextureDesc::cube(budget.sky_side, HDR).all_mips().usage(drawn).label("sky"))?;
        let desc = TextureDesc::new(TextureKind::D2Array, [budget.shadow_side, budget.shadow_side, 2], DEPTH);
        let scenery_shadows = device.create_texture(&desc.usage(drawn).label("scenery's shadows"))?;
        let desc = TextureDesc::target([budget.shadow_side / 4; 2], DEPTH).contents(Contents::Transient);
        let mover_shadows = device.create_texture(&desc.label("movers' shadows"))?;

        let shader = device.create_shader(shaders::showcase_sky())?;
        let paint_sky = device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(HDR))?;
        let shader = device.create_shader(shaders::showcase_shadow())?;
        let [vertices, instances] = models::layouts();
        let desc = RenderPipelineDesc::new(&shader).vertices(vertices).vertices(instances).depth(DEPTH, Compare::Less);
        let cast =
            device.create_render_pipeline(&desc.depth_bias(DepthBias { constant: 0, slope: 2.5, clamp: 0.0 }))?;

        let this = Self { sky, scenery_shadows, mover_shadows, cast, paint_sky };
        this.draw_once(device, budget, scenery).map(|()| this)
    }

    pub fn draw_once(&self, device: &Device, budget: Budget, scenery: &Scenery) -> Result<()> {
        let Self { sky, scenery_shadows, cast, paint_sky, .. } = self;
        let mut list = device.record("sky and shadows");
        for face in 0..6 {
            let view = device.create_view(sky, &ViewDesc::new().layer(face).mip(0))?;
            list.render(&[Target::clear(&view, Color::BLACK)], |pass| {
                pass.set_pipeline(paint_sky);
                pass.set_immediates(&SUN.extend(face as f32));
                pass.draw(0..3, 0..1);
            });
        }
        list.generate_mips(sky);
        for (layer, projection) in (0..2).zip(projections(Vec3::ZERO)) {
            let view = device.create_view(scenery_shadows, &ViewDesc::new().layer(layer))?;
            list.render(&[Target::clear_depth(&view, 1.0)], |pass| {
                pass.set_pipeline(cast);
                pass.set_immediates(&projection);
                scenery.draw(pass, Rank::Backdrop, budget.density);
            });
        }
        device.submit([list.finish()?])
    }

    pub fn cast_movers(&self, list: &mut CommandList, ball: Vec3, draw: impl FnOnce(&mut RenderPass)) {
        list.render(&[Target::clear_depth(&self.mover_shadows, 1.0)], |pass| {
            pass.set_pipeline(&self.cast);
            pass.set_immediates(&projections(ball)[2]);
            draw(pass);
        });
    }
}

/// From the world to the shadow maps of the meadows, of the valley, and of what moves near the ball.
pub fn projections(ball: Vec3) -> [Mat4; 3] {
    let from_sun = |center: Vec3, width: f32, below: f32, above: f32| {
        Mat4::orthographic_rh(-width, width, -below, above, -450.0, 450.0) * Mat4::look_to_rh(center, -SUN, Vec3::Y)
    };
    [from_sun(Vec3::ZERO, 80.0, 20.0, 40.0), from_sun(Vec3::ZERO, 420.0, 90.0, 210.0), from_sun(ball, 12.0, 5.0, 5.0)]
}
