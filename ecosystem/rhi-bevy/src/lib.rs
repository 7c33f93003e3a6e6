//! Runs a game for Bevy 0.20 on [`rhi`].
//!
//! ```no_run
//! use bevy::prelude::*;
//! use rhi_bevy::{RhiPlugin, WithRhi};
//!
//! # fn main() -> rhi::Result<()> {
//! // SAFETY: the plugins beside the game are as trusted as the game.
//! let root = unsafe { rhi_bundle::root(None) }?;
//! App::new().add_plugins(DefaultPlugins.with_rhi(RhiPlugin::new(root))).run();
//! # Ok(())
//! # }
//! ```

mod device;
mod frame;

pub use rhi;
pub use rhi_wgpu_bridge;

use bevy::{
    app::PluginGroupBuilder,
    prelude::*,
    render::{
        Render, RenderApp, RenderDebugFlags, RenderPlugin, RenderSystems,
        renderer::{RenderAdapter, RenderAdapterInfo, RenderInstance, RenderQueue},
        settings::{RenderCreation, WgpuSettings},
    },
};
use rhi_wgpu_bridge::Bridge;

/// Stands in for Bevy's [`RenderPlugin`], through [`WithRhi::with_rhi`].
///
/// If no device opens, it logs why, and the app exits with an error.
#[non_exhaustive]
pub struct RhiPlugin {
    /// It has the backends.
    pub root: rhi::Root,
    /// What is opened, with the features and limits added that Bevy can use and the adapter has.
    pub device: rhi::DeviceDesc,
    /// Backends that the game may switch to. Nothing is added to `device` that one of them lacks, which takes starting
    /// their drivers once.
    pub switches_to: Vec<String>,
    /// As that of [`RenderPlugin`].
    pub synchronous_pipeline_compilation: bool,
    /// As those of [`RenderPlugin`].
    pub debug_flags: RenderDebugFlags,
}

/// The device that Bevy draws with, in the main and the render world. A system may call
/// [`switch_to`](rhi::Device::switch_to) on it at any time.
#[derive(Resource, Clone, Debug, Deref)]
pub struct Rhi(pub rhi::Device);

/// Puts [`RhiPlugin`] in the place of a group's [`RenderPlugin`].
pub trait WithRhi: PluginGroup {
    /// In a group without that, it comes last.
    fn with_rhi(self, plugin: RhiPlugin) -> PluginGroupBuilder {
        match self.build().try_add_before_overwrite::<RenderPlugin, _>(plugin) {
            Ok(group) => group.disable::<RenderPlugin>(),
            Err((group, plugin)) => group.add(plugin),
        }
    }
}

impl<Group: PluginGroup> WithRhi for Group {}

impl RhiPlugin {
    /// The backend and the adapter are those that `root` chooses.
    pub fn new(root: rhi::Root) -> Self {
        let (device, switches_to, debug_flags) = Default::default();
        Self { root, device, switches_to, synchronous_pipeline_compilation: false, debug_flags }
    }

    fn render_plugin(&self, render_creation: RenderCreation) -> RenderPlugin {
        let Self { synchronous_pipeline_compilation, debug_flags, .. } = *self;
        RenderPlugin { render_creation, synchronous_pipeline_compilation, debug_flags }
    }
}

impl Plugin for RhiPlugin {
    fn build(&self, app: &mut App) {
        let device = match device::open(self, app.world()) {
            Ok(device) => device,
            Err(error) => {
                error!("{error}");
                app.add_plugins(self.render_plugin(WgpuSettings { backends: None, ..default() }.into()));
                app.world_mut().write_message(AppExit::error());
                return;
            }
        };
        info!("drawing with the {device:?}");
        let bridge = Bridge::hiding(&device, device::HIDDEN);
        app.insert_resource(Rhi(device.clone())).add_plugins(self.render_plugin(RenderCreation::manual(
            bridge.device.into(),
            RenderQueue::new(bridge.queue),
            RenderAdapterInfo::new(bridge.adapter.get_info()),
            RenderAdapter::new(bridge.adapter),
            RenderInstance::new(bridge.instance),
        )));
        if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
            let end_frame = frame::end_without_window.after(RenderSystems::Render).before(RenderSystems::Cleanup);
            renderer.insert_resource(Rhi(device)).add_systems(Render, end_frame);
        }
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
