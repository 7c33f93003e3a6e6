//! Showing frames in a window: when to make a swapchain, and when to drop a frame.

mod blit;
mod choice;
mod support;
mod swapchain;
mod window;

pub(crate) use support::can_present;
pub(crate) use window::extension;

use crate::{device::Device, queue::Queues, resource::Texture};
use ash::vk;
use choice::Wish;
use rhi_abi::{
    ColorMode, DisplayInfo, PresentDesc, Status, SurfaceDesc, Vsync,
    sdk::{Error, Presenting, Result},
};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};
use swapchain::{Outcome, Swapchain};
use window::Window;

pub(crate) struct Surface {
    // Before `window`, which must outlive it.
    swapchain: Option<Swapchain>,
    window: Window,
    /// The index and the family of the queue that presents.
    queue: (usize, u32),
    queues: Arc<Queues>,
    #[cfg(target_os = "linux")]
    pacer: Option<rhi_wayland_pacing::Pacer>,
}

impl Surface {
    pub fn new(queues: &Arc<Queues>, desc: &SurfaceDesc) -> Result<Self> {
        let context = queues.context();
        let window = Window::new(&context.instance, context.physical.raw, desc)?;
        let queue = queues.iter().find(|&(_, family)| context.physical.can_present() && window.takes_queue(family));
        let queue = queue.ok_or_else(|| Error::unsupported("this adapter cannot present to the window"))?;
        if !window.capabilities()?.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST) {
            return Err(Error::unsupported("this adapter cannot copy to the window"));
        }
        // Some drivers refuse a window only now, and then the host can still try another adapter.
        let size = vk::Extent2D { width: 1, height: 1 };
        let size = choice::extent(&window.capabilities()?, size).unwrap_or(size);
        let usual = Wish { size, srgb: true, color_mode: ColorMode::Srgb, vsync: Vsync::On, frames_in_flight: 2 };
        let swapchain = Swapchain::new(queues, &window, queue, usual, None).map_err(|error| match error.status {
            Status::Failed => Error::unsupported(format_args!("this adapter cannot present to the window: {error}")),
            _ => error,
        })?;
        Ok(Self {
            #[cfg(target_os = "linux")]
            pacer: match window.present_modes()?.contains(&vk::PresentModeKHR::MAILBOX) {
                // SAFETY: the display outlives the render system, and the window its surface.
                true => unsafe { rhi_wayland_pacing::Pacer::new(context.instance.display, desc) },
                false => None,
            },
            swapchain,
            window,
            queue,
            queues: queues.clone(),
        })
    }

    pub fn present(&mut self, texture: &Texture, desc: &PresentDesc) -> Result<()> {
        // The host does not wait for a present that failed. Dropping the swapchain waits for whatever was submitted.
        let is_submitted = self.show(texture, desc).inspect_err(|_| self.swapchain = None)?;
        if is_submitted {
            return Ok(());
        }
        // SAFETY: it holds no commands, and the host's serials rise.
        unsafe { self.queues.submit([], desc.serial, None) }
    }

    /// Gives whether the serial was submitted.
    fn show(&mut self, texture: &Texture, desc: &PresentDesc) -> Result<bool> {
        let vk::Extent3D { width, height, .. } = texture.extent;
        let vsync = desc.vsync;
        #[cfg(target_os = "linux")]
        let vsync = self.pacer.as_mut().map_or(Ok(vsync), |pacer| pacer.pace(desc))?;
        let (size, srgb) = (vk::Extent2D { width, height }, texture.format.is_srgb());
        let frames_in_flight = if desc.frames_in_flight == 0 { 2 } else { desc.frames_in_flight };
        let wish = Wish { size, srgb, color_mode: desc.color_mode, vsync, frames_in_flight };
        // A window that changed since the last frame gets one more try, so that a lone frame is not lost.
        for _ in 0..2 {
            if self.swapchain.as_ref().is_none_or(|swapchain| !swapchain.serves(wish)) {
                self.swapchain = Swapchain::new(&self.queues, &self.window, self.queue, wish, self.swapchain.take())?;
            }
            let Some(swapchain) = &mut self.swapchain else { break };
            match swapchain.show(texture, desc)? {
                Outcome::Submitted => return Ok(true),
                Outcome::Busy => break,
                Outcome::OutOfDate => {}
            }
        }
        Ok(false)
    }
}

impl Presenting for Device {
    fn describe_display(&self, surface: &mut Surface) -> Result<DisplayInfo> {
        let offered = surface.window.formats()?;
        let modes = ColorMode::ALL.iter().copied().filter(|&mode| choice::format(&offered, mode, false).is_some());
        #[cfg(target_os = "linux")]
        if let Some(pacer) = &mut surface.pacer {
            return Ok(DisplayInfo { refresh_ns: pacer.timing()?.refresh_ns, ..DisplayInfo::taking(modes) });
        }
        Ok(DisplayInfo::taking(modes))
    }

    fn await_room(&self, surface: &mut Surface, timeout: Duration) -> Result<bool> {
        #[cfg(target_os = "linux")]
        if let Some(pacer) = &mut surface.pacer {
            return pacer.await_room(timeout);
        }
        let has_room = surface.swapchain.as_mut().map_or(Ok(true), |swapchain| swapchain.await_room(timeout));
        has_room.inspect_err(|_| surface.swapchain = None)
    }

    fn last_shown(&self, surface: &mut Surface) -> Result<Option<(u64, Instant)>> {
        #[cfg(target_os = "linux")]
        if let Some(pacer) = &mut surface.pacer {
            return Ok(pacer.timing()?.last_shown);
        }
        Ok(surface.swapchain.as_ref().and_then(|swapchain| swapchain.last_shown))
    }
}
