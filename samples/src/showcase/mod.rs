//! A small game in a valley at sunset. Every mesh and texture is made in code.

mod camera;
mod game;
mod light;
mod map;
mod models;
mod movers;
mod panel;
mod post;
mod quality;
mod renderer;
mod scene;
mod scenery;
mod sparks;
mod terrain;

use crate::{
    common::Ui,
    harness::{Draw, Key, Quality, Setup},
};
use anyhow::Result;
use camera::Camera;
use game::Game;
use map::Map;
use panel::Panel;
use quality::Budget;
use renderer::Renderer;
use rhi::AdapterKind;

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let must_hurry = setup.device.adapter().kind == AdapterKind::Software && !setup.is_headless();
    let quality = setup.options.quality.unwrap_or(if must_hurry { Quality::Low } else { Quality::High });
    let mut budget = Budget::from(quality);
    let mut renderer = Renderer::new(setup.device, setup.format, budget)?;
    let mut map = Map::new(setup)?;
    let mut game = Game::new();
    let mut camera = Camera::new(game.ball);

    // The panel shows times, so a picture that must be repeatable goes without it.
    let mut ui = setup.options.panel.unwrap_or(!setup.is_headless()).then(|| Ui::new(setup.device));
    let root = setup.root.clone();

    Ok(Box::new(move |frame| {
        if frame.input.pressed(Key::KeyR) {
            game = Game::new();
            camera = Camera::new(game.ball);
        }
        if frame.input.pressed(Key::F1) {
            ui = ui.is_none().then(|| Ui::new(frame.device));
        }
        let intent = camera.steer(frame.input, !ui.as_ref().is_some_and(Ui::wants_pointer), frame.delta);
        let gathered = game.play(intent, frame.delta, &renderer.world.scenery.obstacles);
        camera.follow(game.ball, frame.delta);
        frame.controls.status = game.score();

        renderer.adapt(frame, budget)?;
        frame.controls.shows_times = ui.is_some();
        let (profiler, mut list) = (&frame.profiling.profiler, frame.device.record("frame"));
        renderer.draw(&mut list, frame, (&game, &camera), gathered)?;
        let obstacles = &renderer.world.scenery.obstacles;
        profiler.scope(&mut list, "map", |list| map.draw(list, frame, &game, camera.heading(), obstacles))?;
        profiler.cpu_scope("submit", || frame.device.submit([list.finish()?]))?;

        let Some(ui) = &mut ui else { return Ok(()) };
        let (work, objects) = (frame.device.take_frame_statistics(), renderer.world.scenery.instances(budget.density));
        let summary = format!("{objects} objects in {} draws and {} passes", work.draws, work.passes);
        ui.show(frame, |context, frame| {
            let (device, controls) = (frame.device, &mut *frame.controls);
            Panel {
                root: &root,
                device,
                frames: &frame.profiling.frames,
                summary: &summary,
                controls,
                budget: &mut budget,
            }
            .show(context);
        })
    }))
}
