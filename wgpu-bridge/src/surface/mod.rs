//! Surfaces.

mod bgra;
mod color;
mod window;

use crate::{
    context::Context,
    convert,
    device::Device,
    failure::{Failure, Result},
    object::Made,
    resource::Texture,
};
use bgra::Bgra;
use parking_lot::Mutex;
use std::{fmt, sync::Arc};
use wgpu::{CompositeAlphaMode, PresentMode, SurfaceStatus, TextureFormat, TextureUsages, custom::*};
use window::{Handles, Lease};

const USAGES: TextureUsages = TextureUsages::RENDER_ATTACHMENT
    .union(TextureUsages::TEXTURE_BINDING)
    .union(TextureUsages::COPY_SRC)
    .union(TextureUsages::COPY_DST);

/// `rhi`'s surface belongs to a device, so it is made by the first `configure`.
pub(crate) struct Surface {
    window: Option<Handles>,
    configured: Arc<Mutex<Option<Configured>>>,
}

struct Configured {
    raw: rhi::Surface,
    /// After `raw`, whose end it waits for.
    _lease: Lease,
    context: Arc<Context>,
    config: wgpu::SurfaceConfiguration,
    bgra: Option<Bgra>,
    acquired: Option<Arc<Texture>>,
}

/// One frame of a surface. It may outlive the surface.
pub(crate) struct Acquired {
    surface: Arc<Mutex<Option<Configured>>>,
    texture: Option<(Arc<Context>, Arc<Texture>)>,
}

impl Surface {
    /// # Safety
    /// The window and its display outlive the surface.
    pub unsafe fn new(target: wgpu::SurfaceTargetUnsafe) -> Self {
        Self { window: Handles::of(target), configured: Arc::default() }
    }

    fn reconfigure(&self, context: &Arc<Context>, config: &wgpu::SurfaceConfiguration) -> Result<()> {
        let mode = color::mode(config.format, config.color_space)?;
        check(config, context.rhi.limits())?;
        let mut configured = self.configured.lock();
        ensure!(
            configured.as_ref().is_none_or(|it| it.acquired.is_none()),
            "present or drop the current texture first"
        );
        let (mut raw, lease) = match configured.take().filter(|it| Arc::ptr_eq(&it.context, context)) {
            Some(Configured { raw, _lease: lease, .. }) => (raw, lease),
            None => {
                let handles = self.window.ok_or_else(|| invalid!("the surface needs a window and its display"))?;
                // SAFETY: the window outlives `self`, which ends the lease when it is dropped.
                let (window, lease) = unsafe { handles.lend() };
                (context.rhi.create_surface(window)?, lease)
            }
        };
        let is_bgra = config.format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm;
        raw.set_srgb(config.format.is_srgb() && !is_bgra);
        raw.set_color_mode(mode);
        raw.set_vsync(convert::vsync(config.present_mode));
        raw.set_frames_in_flight(config.desired_maximum_frame_latency);
        let (context, config) = (context.clone(), config.clone());
        *configured = Some(Configured { raw, _lease: lease, context, config, bgra: None, acquired: None });
        Ok(())
    }
}

fn check(config: &wgpu::SurfaceConfiguration, limits: &rhi::Limits) -> Result<()> {
    let wgpu::SurfaceConfiguration { format, usage, width, height, alpha_mode, .. } = *config;
    let is_twin = |other: &TextureFormat| other.remove_srgb_suffix() == format.remove_srgb_suffix();
    ensure!(config.view_formats.iter().all(is_twin), "{format:?} cannot be seen as {:?}", config.view_formats);
    ensure!(USAGES.contains(usage), "a surface has at most {USAGES:?}, not {usage:?}");
    let most = limits.max_texture_size;
    ensure!(
        width.min(height) > 0 && u64::from(width.max(height)) <= most,
        "{width}×{height} is empty, or above {most}"
    );
    ensure!(matches!(alpha_mode, CompositeAlphaMode::Auto | CompositeAlphaMode::Opaque), "a surface is opaque");
    Ok(())
}

impl Configured {
    fn frame(raw: &mut rhi::Surface, size: [u32; 2]) -> Result<rhi::Frame<'_>> {
        raw.acquire(size)?.ok_or_else(|| invalid!("the surface is empty"))
    }

    fn acquire(&mut self) -> Result<Arc<Texture>> {
        ensure!(self.acquired.is_none(), "present or drop the current texture first");
        let wgpu::SurfaceConfiguration { format, usage, width, height, .. } = self.config;
        let (device, wanted) = (&self.context.rhi, convert::format(format)?);
        let mut texture = Self::frame(&mut self.raw, [width, height])?.texture().clone();
        if texture.format() != wanted {
            let bgra = self.bgra.take().map_or_else(|| Bgra::new(device, [width, height], wanted), Ok)?;
            texture = self.bgra.insert(bgra).texture.clone();
        }
        // WebGPU's frames start as zeroes, and `rhi`'s as the frame before.
        let mut list = device.record("get_current_texture");
        list.render(&[rhi::Target::clear(&texture, rhi::Color::TRANSPARENT)], |_| {});
        device.submit([list.finish()?])?;
        Ok(self.acquired.insert(Arc::new(Texture::wrap(&self.context, &texture, usage, format))).clone())
    }

    fn present(&mut self) -> Result<()> {
        // Acquiring again gives the same texture, as the size is the same.
        let frame = Self::frame(&mut self.raw, [self.config.width, self.config.height])?;
        self.bgra.iter().try_for_each(|bgra| bgra.copy_to(&self.context.rhi, &frame))?;
        Ok(frame.present()?)
    }
}

impl SurfaceInterface for Surface {
    fn get_capabilities(&self, _: &DispatchAdapter) -> wgpu::SurfaceCapabilities {
        wgpu::SurfaceCapabilities {
            formats: color::formats().map(|it| it.format).collect(),
            format_capabilities: color::formats().collect(),
            present_modes: vec![PresentMode::Fifo, PresentMode::Mailbox, PresentMode::Immediate],
            alpha_modes: vec![CompositeAlphaMode::Opaque],
            usages: USAGES,
        }
    }

    /// Nothing is known until the surface is configured.
    fn display_hdr_info(&self, _: &DispatchAdapter) -> wgpu::DisplayHdrInfo {
        let display = self.configured.lock().as_ref().and_then(|it| it.raw.display().ok());
        display.as_ref().map(color::hdr_info).unwrap_or_default()
    }

    fn configure(&self, device: &DispatchDevice, config: &wgpu::SurfaceConfiguration) {
        match device.as_custom() {
            Some(Device { context, .. }) => {
                _ = context.attempt("Surface::configure", || self.reconfigure(context, config))
            }
            None => log::error!("a surface of the rhi bridge cannot be configured with another backend's device"),
        }
    }

    fn get_current_texture(&self) -> (Option<DispatchTexture>, SurfaceStatus, DispatchSurfaceOutputDetail) {
        let detail =
            |texture| DispatchSurfaceOutputDetail::custom(Acquired { surface: self.configured.clone(), texture });
        let (context, acquired) = match &mut *self.configured.lock() {
            Some(it) if it.raw.needs_new_window() || it.context.is_lost() => {
                return (None, SurfaceStatus::Lost, detail(None));
            }
            Some(configured) => (configured.context.clone(), configured.acquire()),
            None => return (None, SurfaceStatus::Validation, detail(None)),
        };
        let Some(texture) = context.attempt("get_current_texture", || acquired) else {
            return (
                None,
                if context.is_lost() { SurfaceStatus::Lost } else { SurfaceStatus::Validation },
                detail(None),
            );
        };
        let made = Made::new(&context, texture.clone());
        (Some(DispatchTexture::custom(made)), SurfaceStatus::Good, detail(Some((context, texture))))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        self.configured.lock().take();
    }
}

impl Acquired {
    /// Ends the frame, if it is still the surface's current one.
    fn release<T>(&self, then: impl FnOnce(&mut Configured) -> T) -> Option<T> {
        let ((context, texture), mut surface) = (self.texture.as_ref()?, self.surface.lock());
        context.offspring.destroy(texture);
        let configured = surface.as_mut()?;
        configured.acquired.take_if(|current| Arc::ptr_eq(current, texture)).map(|_| then(configured))
    }

    pub fn present(&self) -> Result<()> {
        match self.release(Configured::present) {
            Some(Err(Failure::Rhi(error))) if error.kind() == rhi::ErrorKind::SurfaceLost => {
                log::warn!("a frame was not shown: {error}");
                Ok(())
            }
            Some(outcome) => outcome,
            None => Err(invalid!("the frame has been presented, or its surface is gone")),
        }
    }
}

impl SurfaceOutputDetailInterface for Acquired {
    fn texture_discard(&self) {
        self.release(|_| {});
    }

    fn texture_release(&self) {
        self.texture_discard();
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a surface of {:?}", self.window)
    }
}

impl fmt::Debug for Acquired {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a frame")
    }
}
