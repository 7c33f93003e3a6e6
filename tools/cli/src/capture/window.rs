//! A window that shows a replay's frames.

use super::picture;
use crate::window::Events;
use anyhow::{Context, Result};
use rhi::{Format, Surface, Texture, TextureDesc, TextureKind, replay::Replay};
use std::time::Duration;
use winit::{
    event_loop::{EventLoop, OwnedDisplayHandle},
    platform::pump_events::EventLoopExtPumpEvents,
};

pub struct Viewer {
    surface: Option<Surface>,
    events: Events,
    event_loop: EventLoop<()>,
}

impl Viewer {
    pub fn new() -> Result<Self> {
        let event_loop = EventLoop::new().context("there is no display; leave out --window")?;
        Ok(Self { surface: None, events: Events::new("rhi replay", [0; 2]), event_loop })
    }

    pub fn display(&self) -> OwnedDisplayHandle {
        self.event_loop.owned_display_handle()
    }

    /// Says whether the window is still open.
    pub fn show(&mut self, replay: &Replay, picture: &Texture) -> Result<bool> {
        self.present(replay, &copyable(replay, picture)?, Some(Duration::ZERO))
    }

    /// Shows one picture until the window is closed.
    pub fn hold(mut self, replay: &Replay, picture: &Texture) -> Result<()> {
        let (picture, mut patience) = (copyable(replay, picture)?, Some(Duration::ZERO));
        while self.present(replay, &picture, patience.take())? {}
        Ok(())
    }

    fn present(&mut self, replay: &Replay, picture: &Texture, patience: Option<Duration>) -> Result<bool> {
        let (device, size) = (replay.device(), picture.size());
        self.events.resize(size);
        self.event_loop.pump_app_events(patience, &mut self.events);
        let Some(window) = self.events.window()?.filter(|_| !self.events.is_closed) else {
            return Ok(!self.events.is_closed);
        };
        let surface = match &mut self.surface {
            Some(surface) => surface,
            none => none.insert(device.create_surface(window.clone())?),
        };
        if let Some(frame) = surface.acquire(window.inner_size())? {
            let shared = [0, 1].map(|axis| size[axis].min(frame.size()[axis]));
            let mut list = device.record("showing a frame");
            list.copy_texture(picture.mip(0).rect([0; 2], shared), frame.mip(0).rect([0; 2], shared));
            device.submit([list.finish()?])?;
            frame.present()?;
        }
        Ok(true)
    }
}

/// The picture in a form that can be copied into a window's frame.
fn copyable(replay: &Replay, picture: &Texture) -> Result<Texture> {
    if (picture.format().linear(), picture.kind(), picture.samples()) == (Format::Rgba8Unorm, TextureKind::D2, 1) {
        return Ok(picture.clone());
    }
    let converted = replay.device().create_texture(&TextureDesc::d2(picture.size(), Format::Rgba8Unorm))?;
    replay.device().write_texture(&converted, picture::first(replay, picture)?.as_raw())?;
    Ok(converted)
}
