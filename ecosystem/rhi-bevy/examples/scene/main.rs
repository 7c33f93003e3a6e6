//! A lit scene with shadows, a skinned glTF model, bloom, SSAO, TAA and text. Tab switches backend.

mod crowd;
mod effects;
mod headless;
mod model;
mod stage;

use bevy::{app::PluginGroupBuilder, prelude::*, render::RenderPlugin};
use clap::Parser;
use rhi_bevy::{Rhi, RhiPlugin, WithRhi};
use std::path::PathBuf;

const BACKENDS: &[&str] = if cfg!(windows) { &["vulkan", "gl", "dx12"] } else { &["vulkan", "gl"] };

#[derive(Parser)]
struct Options {
    /// Draw with wgpu itself, to compare
    #[arg(long, conflicts_with_all = ["backend", "switch"])]
    wgpu: bool,
    /// The backend to start on
    #[arg(long)]
    backend: Option<String>,
    /// Move to the next of these backends before each frame
    #[arg(long, value_name = "BACKEND", value_delimiter = ',')]
    switch: Vec<String>,
    /// Add more of Bevy's effects
    #[arg(long)]
    effects: Option<effects::Effects>,
    /// Show this .glb file, with its first animation, in place of the model. Its textures must be PNG
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Without a window, draw some frames at a fixed time step and save the last
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Without a window, print the CPU milliseconds of a frame of so many distinct meshes and materials
    #[arg(long, value_name = "COUNT", conflicts_with = "screenshot")]
    crowd: Option<u32>,
}

/// The backends that a switch goes through.
#[derive(Resource)]
struct Cycle(Vec<String>);

fn main() -> anyhow::Result<AppExit> {
    let options = Options::parse();
    let is_headless = options.screenshot.is_some() || options.crowd.is_some();
    let each_frame = !options.switch.is_empty();
    let cycle = if each_frame || is_headless {
        options.switch.clone()
    } else {
        BACKENDS.iter().map(|&name| name.into()).collect()
    };

    let mut app = App::new();
    let plugins = if is_headless { headless::plugins() } else { DefaultPlugins.build() };
    app.add_plugins(with_renderer(plugins, &options, &cycle, is_headless)?).insert_resource(Cycle(cycle));
    let is_due = move |keys: Res<ButtonInput<KeyCode>>| each_frame || keys.just_pressed(KeyCode::Tab);
    app.add_systems(Update, switch.run_if(resource_exists::<Rhi>).run_if(is_due));

    if let Some(count) = options.crowd {
        return crowd::measure(app, count);
    }
    app.add_plugins(stage::Stage { model: options.model.map(std::fs::read).transpose()?.unwrap_or_else(model::glb) });
    if let Some(effects) = options.effects {
        app.add_plugins(effects);
    }
    match options.screenshot {
        Some(path) => headless::screenshot(app, path),
        None => Ok(app.run()),
    }
}

fn with_renderer(
    plugins: PluginGroupBuilder,
    options: &Options,
    cycle: &[String],
    synchronous_pipeline_compilation: bool,
) -> rhi::Result<PluginGroupBuilder> {
    if options.wgpu {
        return Ok(plugins.set(RenderPlugin { synchronous_pipeline_compilation, ..default() }));
    }
    // SAFETY: the plugins beside the example are as trusted as the example.
    let mut rhi = RhiPlugin::new(unsafe { rhi_bundle::root(None) }?);
    (rhi.device.backend, rhi.switches_to) = (options.backend.clone(), cycle.into());
    rhi.synchronous_pipeline_compilation = synchronous_pipeline_compilation;
    Ok(plugins.with_rhi(rhi))
}

fn switch(rhi: Res<Rhi>, cycle: Res<Cycle>) -> Result {
    let current = rhi.adapter().backend;
    let later = cycle.0.iter().skip_while(|name| **name != current).skip(1);
    if let Some(next) = later.chain(&cycle.0).next() {
        rhi.switch_to(next)?;
        debug!("switched to {next}");
    }
    Ok(())
}
