//! Showing a texture in a window.

use crate::{
    command::copy_image,
    context::{Context, Window},
    framebuffer::Targets,
    gpu::{Garbage, Gpu},
    resource::{Image, Texture},
};
use glow::HasContext;
use parking_lot::Mutex;
use rhi_abi::{
    PresentDesc,
    sdk::{Error, Result},
};
use std::sync::{Arc, OnceLock};

pub(crate) struct Surface(Arc<Shared>);

struct Shared {
    /// Used only by the device's thread.
    window: Mutex<Option<Window>>,
    /// Why a frame could not be shown. Presenting does not wait for the thread, so later frames report it.
    loss: OnceLock<Error>,
    /// As it was when the window was last free.
    #[cfg(unix)]
    timing: Mutex<rhi_wayland_pacing::Timing>,
}

pub(crate) struct Frame {
    surface: Arc<Shared>,
    source: Image,
    size: [i32; 2],
    desc: PresentDesc,
}

impl Surface {
    pub fn new(window: Window) -> Self {
        Self(Arc::new(Shared {
            window: Mutex::new(Some(window)),
            loss: OnceLock::new(),
            #[cfg(unix)]
            timing: Mutex::default(),
        }))
    }

    pub fn frame(&self, texture: &Texture, &desc: &PresentDesc) -> Result<Frame> {
        self.0.loss.get().cloned().map_or(Ok(()), Err)?;
        let size = [texture.size[0] as i32, texture.size[1] as i32];
        Ok(Frame { surface: self.0.clone(), source: texture.image, size, desc })
    }

    #[cfg(unix)]
    fn timing(&self) -> Result<rhi_wayland_pacing::Timing> {
        if let Some(Some(window)) = self.0.window.try_lock().as_deref_mut() {
            *self.0.timing.lock() = window.timing()?;
        }
        Ok(*self.0.timing.lock())
    }

    pub fn close(self, context: &Context) -> Result<()> {
        if let Some(window) = self.0.window.lock().take() {
            context.native.close_window(window);
        }
        Ok(())
    }
}

impl Gpu {
    pub fn present(&mut self, frame: Frame) -> Result<()> {
        let mut window = frame.surface.window.lock();
        let Some(window) = window.as_mut().filter(|_| frame.surface.loss.get().is_none()) else { return Ok(()) };
        #[cfg(unix)]
        let _ = window.timing().map(|timing| *frame.surface.timing.lock() = timing);
        let shown = match self.context.native.begin_frame(window, frame.size, &frame.desc) {
            Ok([0, _] | [_, 0]) => Ok(()),
            Ok(size) => {
                self.blit(&frame, size, window.has_alpha)?;
                self.context.native.end_frame(window)
            }
            Err(error) => Err(error),
        };
        if let Err(error) = shown {
            frame.surface.loss.get_or_init(|| error);
        }
        Ok(())
    }

    fn linear_copy(&mut self, &Frame { source, size, .. }: &Frame) -> Result<Image> {
        let extent = [size[0] as u32, size[1] as u32, 1];
        if let Some((unfit, _)) = self.linear_frame.take_if(|(_, kept)| (0..2).any(|axis| kept[axis] < size[axis])) {
            self.delete(Garbage::Texture(unfit.name));
        }
        let make =
            || Image::new(&self.context, source.target, source.format.linear(), extent, 1, 1).map(|new| (new, size));
        let (copy, _) = *self.linear_frame.insert(self.linear_frame.map_or_else(make, Ok)?);
        copy_image(&self.context, &source, Default::default(), &copy, Default::default(), extent);
        Ok(copy)
    }

    fn blit(&mut self, frame: &Frame, [width, height]: [i32; 2], has_alpha: bool) -> Result<()> {
        let needs_copy = frame.source.format.is_srgb() && self.context.workarounds.present_from_linear_copy;
        let source = if needs_copy { self.linear_copy(frame)? } else { frame.source };
        let gl = &self.context.gl;
        self.state.reset(&self.context);
        self.framebuffers.bind(&self.context, &Targets::color(source.attachment(0, 0)))?;
        // SAFETY: the context is current, and the masks and sRGB encoding are put back as `state` knows them.
        unsafe {
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
            // A context that was first made current without a window may have chosen no buffer.
            if self.context.abilities.is_es() {
                gl.draw_buffers(&[glow::BACK]);
            } else {
                gl.draw_buffer(glow::BACK);
            }
            // Some drivers look at the window's size only here.
            gl.viewport(0, 0, width, height);
            self.context.encode_srgb(false);
            gl.blit_framebuffer(
                0,
                0,
                frame.size[0],
                frame.size[1],
                0,
                height,
                width,
                0,
                glow::COLOR_BUFFER_BIT,
                glow::NEAREST,
            );
            if has_alpha {
                gl.color_mask(false, false, false, true);
                gl.clear_buffer_f32_slice(glow::COLOR, 0, &[1.0; 4]);
                gl.color_mask(true, true, true, true);
            }
            self.context.encode_srgb(true);
        }
        Ok(())
    }
}

/// The windows have 8 bits a channel, and only Wayland tells of times.
#[cfg(unix)]
impl rhi_abi::sdk::Presenting for crate::device::Device {
    fn describe_display(&self, surface: &mut Surface) -> Result<rhi_abi::DisplayInfo> {
        Ok(rhi_abi::DisplayInfo { refresh_ns: surface.timing()?.refresh_ns, ..Default::default() })
    }

    /// A present's serial is complete only after its swap, so the host's wait for that paces frames.
    fn await_room(&self, _: &mut Surface, _: std::time::Duration) -> Result<bool> {
        Ok(true)
    }

    fn last_shown(&self, surface: &mut Surface) -> Result<Option<(u64, std::time::Instant)>> {
        Ok(surface.timing()?.last_shown)
    }
}
