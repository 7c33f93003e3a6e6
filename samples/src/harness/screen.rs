//! Somewhere to draw: a window, or a texture when there is no display.

use anyhow::{Context, Result, ensure};
use rhi::{Device, Format, Surface, Texture, TextureDesc, Vsync};
use std::sync::Arc;
use winit::{
    dpi::PhysicalSize,
    event_loop::ActiveEventLoop,
    window::{Window, WindowAttributes},
};

pub enum Screen {
    Window(Arc<Window>, Box<Surface>),
    Texture(Texture),
}

impl Screen {
    pub(super) fn window(
        device: &Device,
        event_loop: &ActiveEventLoop,
        attributes: WindowAttributes,
        format: Format,
    ) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let mut surface = device.create_surface(window.clone())?;
        surface.set_srgb(format.is_srgb());
        Ok(Self::Window(window, surface.into()))
    }

    pub(super) fn texture(device: &Device, size: [u32; 2], format: Format) -> Result<Self> {
        let desc = TextureDesc::target(size, format).label("frame");
        // As a window's frames are.
        let usage = desc.usage | rhi::TextureUsage::REINTERPRET_SRGB;
        Ok(Self::Texture(device.create_texture(&desc.usage(usage))?))
    }

    /// Has `draw` fill the next picture, then shows and returns it. A minimised window has none.
    pub fn show(&mut self, draw: impl FnOnce(&Texture) -> Result<()>) -> Result<Option<Texture>> {
        match self {
            Self::Texture(texture) => draw(texture).map(|()| Some(texture.clone())),
            Self::Window(window, _) if window.is_minimized() == Some(true) => Ok(None),
            Self::Window(window, surface) => {
                let Some(frame) = surface.acquire(window.inner_size())? else { return Ok(None) };
                let texture = frame.texture().clone();
                draw(&texture)?;
                frame.present()?;
                Ok(Some(texture))
            }
        }
    }

    pub(super) fn resize(&mut self, device: &Device, size: [u32; 2]) -> Result<()> {
        match self {
            Self::Window(window, _) => _ = window.request_inner_size(window_size(device, size)?),
            Self::Texture(texture) => *self = Self::texture(device, size, texture.format())?,
        }
        Ok(())
    }

    pub fn set_vsync(&mut self, vsync: Vsync) {
        if let Self::Window(_, surface) = self {
            surface.set_vsync(vsync);
        }
    }

    pub(super) fn as_window(&self) -> Option<&Window> {
        if let Self::Window(window, _) = self { Some(window) } else { None }
    }
}

/// winit panics at a size that the display server cannot hold, so the limit is checked before it sees one.
pub(super) fn window_size(device: &Device, size: [u32; 2]) -> Result<PhysicalSize<u32>> {
    let most = device.limits().max_texture_size;
    ensure!(size.iter().all(|&side| u64::from(side) <= most), "a window's side is at most {most} pixels");
    Ok(size.into())
}
