//! Frames that are the same in every run, drawn into an image.

use anyhow::{anyhow, bail, ensure};
use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    app::PluginGroupBuilder,
    camera::RenderTarget,
    diagnostic::FrameCount,
    prelude::*,
    render::{
        RenderApp,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{CachedPipeline, CachedPipelineState, PipelineCache, PollType, TextureFormat},
        renderer::RenderDevice,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use std::{
    path::PathBuf,
    sync::mpsc,
    time::{Duration, Instant},
};

const SIZE: [u32; 2] = [640, 360];
/// Enough for TAA to have used each of its offsets.
const FRAMES: usize = 10;
const PATIENCE: Duration = Duration::from_secs(900);

pub fn plugins() -> PluginGroupBuilder {
    let no_window = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    DefaultPlugins.set(no_window).disable::<WinitPlugin>().disable::<PipelinedRenderingPlugin>()
}

pub fn frame(app: &mut App) -> anyhow::Result<()> {
    app.update();
    // Bevy lays out its clusters of lights by what it has read back, so that must arrive after the same frame.
    app.world().get_resource::<RenderDevice>().map(|device| device.poll(PollType::wait_indefinitely())).transpose()?;
    ensure!(app.should_exit().is_none(), "Bevy has stopped");
    Ok(())
}

/// Points the camera at an image, and draws until `is_loaded` holds and the pipelines have been ready for a while.
pub fn warm_up(app: &mut App, is_loaded: fn(&mut World) -> bool) -> anyhow::Result<Handle<Image>> {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 30));
    app.finish();
    app.cleanup();
    let image = Image::new_target_texture(SIZE[0], SIZE[1], TextureFormat::Rgba8UnormSrgb, None);
    let image = app.world_mut().resource_mut::<Assets<Image>>().add(image);
    let target = RenderTarget::from(image.clone());
    app.add_systems(PostStartup, move |mut camera: Single<&mut RenderTarget>| **camera = target.clone());
    let (start, mut calm_frames) = (Instant::now(), 0);
    while calm_frames < 4 {
        ensure!(start.elapsed() < PATIENCE, "the scene did not load");
        frame(app)?;
        let pipelines = app.sub_app(RenderApp).world().resource::<PipelineCache>();
        let has_failed = |it: &CachedPipeline| matches!(it.state, CachedPipelineState::Err(_));
        ensure!(
            pipelines.waiting_pipelines().next().is_some() || !pipelines.pipelines().any(has_failed),
            "a pipeline failed"
        );
        let is_calm = pipelines.waiting_pipelines().next().is_none() && is_loaded(app.world_mut());
        calm_frames = if is_calm { calm_frames + 1 } else { 0 };
    }
    Ok(image)
}

pub fn screenshot(mut app: App, path: PathBuf) -> anyhow::Result<AppExit> {
    let image = warm_up(&mut app, |world| world.query::<&AnimationGraphHandle>().iter(world).next().is_some())?;
    // Loading takes another number of frames each time, so all that depends on them starts again.
    let world = app.world_mut();
    world.insert_resource(FrameCount(0));
    world.query::<&mut TemporalAntiAliasing>().iter_mut(world).for_each(|mut taa| taa.reset = true);
    world.query::<&mut AnimationPlayer>().iter_mut(world).for_each(|mut player| _ = player.rewind_all());
    (1..FRAMES).try_for_each(|_| frame(&mut app))?;

    let (sender, pictures) = mpsc::channel();
    let keep = move |taken: On<ScreenshotCaptured>| _ = sender.send(taken.image.clone());
    app.world_mut().spawn(Screenshot::image(image)).observe(keep);
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        frame(&mut app)?;
        if let Ok(picture) = pictures.try_recv() {
            picture
                .try_into_dynamic()?
                .to_rgb8()
                .save(&path)
                .map_err(|error| anyhow!("cannot write {path:?}: {error}"))?;
            return Ok(AppExit::Success);
        }
    }
    bail!("the picture did not arrive")
}
