//! One frame's passes, and what has to be made again when the window or the settings change.

use super::{
    camera::Camera,
    game::Game,
    light::Light,
    movers::{self, Movers},
    post::{Bloom, Post},
    quality::Budget,
    scene::{Pipelines, Scene, World},
    scenery::Scenery,
    sparks::{Sources, Sparks},
};
use crate::harness::Frame;
use glam::{Vec3, Vec4};
use rhi::{CommandList, Device, Format, Result};

pub struct Renderer {
    pub world: World,
    pipelines: Pipelines,
    post: Post,
    /// For a window of this size.
    targets: Option<([u32; 2], Scene, Bloom)>,
    budget: Budget,
    reloads: u32,
}

impl Renderer {
    pub fn new(device: &Device, format: Format, budget: Budget) -> Result<Self> {
        let (scenery, sparks) = (Scenery::new(device)?, Sparks::new(device, movers::beacon())?);
        Ok(Self {
            pipelines: Pipelines::new(device, budget, &sparks)?,
            world: World {
                light: Light::new(device, budget, &scenery)?,
                movers: Movers::new(device)?,
                scenery,
                sparks,
            },
            post: Post::new(device, format)?,
            targets: None,
            budget,
            reloads: 0,
        })
    }

    /// A switch of backend needs nothing here: even the sky and the shadows, which were drawn once, move with it.
    pub fn adapt(&mut self, frame: &Frame, budget: Budget) -> Result<()> {
        let World { light, scenery, sparks, .. } = &mut self.world;
        if frame.controls.reloads != self.reloads {
            light.draw_once(frame.device, self.budget, scenery)?;
        }
        if budget != self.budget {
            if budget != (Budget { msaa: budget.msaa, ..self.budget }) {
                *light = Light::new(frame.device, budget, scenery)?;
            }
            (self.pipelines, self.targets) = (Pipelines::new(frame.device, budget, sparks)?, None);
        }
        (self.budget, self.reloads) = (budget, frame.controls.reloads);
        Ok(())
    }

    pub fn draw(
        &mut self,
        list: &mut CommandList,
        frame: &Frame,
        (game, camera): (&Game, &Camera),
        gathered: Option<Vec3>,
    ) -> Result<()> {
        let (device, world, size) = (frame.device, &mut self.world, frame.target.size());
        let targets = match self.targets.take().filter(|(made_for, ..)| *made_for == size) {
            Some(targets) => targets,
            None => {
                let scene = Scene::new(device, size, &self.pipelines, &world.light)?;
                self.post.bloom_for(device, &scene.color).map(|bloom| (size, scene, bloom))?
            }
        };
        let (_, scene, bloom) = self.targets.insert(targets);
        world.movers.place(game, frame.time);
        scene.update(device, game, &world.movers, frame.time)?;

        let sources = Sources {
            ball: game.ball.extend(game.velocity.length()),
            burst: gathered.map_or(Vec4::ZERO, |place| place.extend(1.0)),
            beacon: movers::beacon(),
            delta: frame.delta,
        };
        let shafts = self.budget.is_fine.then(|| camera.view_projection(frame.aspect()));
        let profiler = &frame.profiling.profiler;
        profiler.scope(list, "sparks", |list| world.sparks.step(list, sources));
        profiler
            .scope(list, "shadows", |list| world.light.cast_movers(list, game.ball, |pass| world.movers.draw(pass)));
        profiler.scope(list, "scene", |list| scene.draw(list, &self.pipelines, world, camera, profiler));
        profiler.scope(list, "post", |list| self.post.draw(list, bloom, shafts, frame.target));
        Ok(())
    }
}
