//! A swapchain, and the semaphores that order its frames.

use super::{
    blit,
    choice::{self, Wish},
    window::Window,
};
use crate::{
    command::CommandBuffer,
    context::Owned,
    error::During,
    queue::{Handover, Queues, semaphore},
    resource::Texture,
};
use ash::vk;
use rhi_abi::{
    PresentDesc,
    sdk::{Error, Result},
};
use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

/// Far longer than a refresh, so that only a window that takes no frames runs into it.
const ACQUIRE_TIMEOUT: Duration = Duration::from_millis(250);
/// Vulkan promises that an acquired image is released in a finite time.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Swapchain {
    handle: Owned<vk::SwapchainKHR>,
    images: Vec<Image>,
    /// The next to be used comes first.
    slots: Vec<Slot>,
    /// The index of the image that the next frame goes to, once that has been acquired.
    held: Option<u32>,
    /// With present waits, the id and the number of each frame that has not been seen on the display.
    queued: VecDeque<(u64, u64)>,
    pub last_shown: Option<(u64, Instant)>,
    extent: vk::Extent2D,
    is_fifo: bool,
    wish: Wish,
    is_stale: bool,
    has_been_optimal: bool,
    queue: usize,
    queues: Arc<Queues>,
}

struct Image {
    raw: vk::Image,
    /// Only acquiring this image again shows that its last present is done with the semaphore.
    written: Owned<vk::Semaphore>,
}

/// What a frame needs before its image is known. It is free again once `serial` is complete.
struct Slot {
    acquired: Owned<vk::Semaphore>,
    /// Signalled with `acquired`, as the display lets go of the image.
    released: Owned<vk::Fence>,
    /// Whether an acquire has been given the fence since that was reset.
    is_fence_used: bool,
    commands: CommandBuffer,
    serial: u64,
}

pub(super) enum Outcome {
    Submitted,
    /// The window gave no image in time.
    Busy,
    OutOfDate,
}

impl Swapchain {
    /// `None` while the window has no area.
    pub fn new(
        queues: &Arc<Queues>,
        window: &Window,
        (queue, family): (usize, u32),
        wish: Wish,
        old: Option<Self>,
    ) -> Result<Option<Self>> {
        let context = queues.context();
        let format = choice::format(&window.formats()?, wish.color_mode, wish.srgb)
            .ok_or_else(|| Error::unsupported(format_args!("the window takes no {:?} frames", wish.color_mode)))?;
        let present_mode = choice::present_mode(&window.present_modes()?, wish.vsync);
        let offered = window.capabilities()?;
        let Some(extent) = choice::extent(&offered, wish.size) else { return Ok(None) };
        let mut info = vk::SwapchainCreateInfoKHR::default()
            .surface(window.raw)
            .min_image_count(choice::image_count(&offered, present_mode, wish.frames_in_flight))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(choice::transform(&offered))
            .composite_alpha(choice::composite_alpha(&offered))
            .present_mode(present_mode)
            .clipped(true)
            .old_swapchain(old.as_ref().map(|old| old.handle.raw()).unwrap_or_default());
        let families = [context.physical.family, family];
        if families[0] != families[1] {
            info = info.image_sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&families);
        }
        // SAFETY: the window offers these settings, and the swapchain drains the queues before it is destroyed.
        let handle = match unsafe { context.swapchains.create_swapchain(&info, None).map(|raw| context.own(raw)) } {
            // Some drivers answer so to a resize since the query above.
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(None),
            other => other.during("vkCreateSwapchainKHR")?,
        };
        // SAFETY: the swapchain is this device's.
        let images =
            unsafe { context.swapchains.get_swapchain_images(handle.raw()) }.during("vkGetSwapchainImagesKHR")?;
        let binary = || semaphore(context, vk::SemaphoreType::BINARY);
        let fence = || {
            // SAFETY: the swapchain waits for its fences before they are destroyed.
            unsafe { context.raw.create_fence(&Default::default(), None).map(|raw| context.own(raw)) }
                .during("vkCreateFence")
        };
        let slot = |_| {
            Ok(Slot {
                acquired: binary()?,
                released: fence()?,
                is_fence_used: false,
                commands: CommandBuffer::new(context)?,
                serial: 0,
            })
        };
        Ok(Some(Self {
            handle,
            slots: images.iter().map(slot).collect::<Result<_>>()?,
            images: images.iter().map(|&raw| Ok(Image { raw, written: binary()? })).collect::<Result<_>>()?,
            held: None,
            queued: VecDeque::new(),
            last_shown: None,
            extent,
            is_fifo: present_mode == vk::PresentModeKHR::FIFO,
            wish,
            is_stale: false,
            has_been_optimal: false,
            queue,
            queues: queues.clone(),
        }))
    }

    pub fn serves(&self, wish: Wish) -> bool {
        !self.is_stale && self.wish == wish
    }

    /// As `PresentingTable::await_room`. Without present waits, the sign is that the display gives an image back.
    pub fn await_room(&mut self, timeout: Duration) -> Result<bool> {
        if !self.is_fifo || self.is_stale {
            return Ok(true);
        }
        if self.queues.context().present_wait.is_some() {
            return self.await_shown(timeout);
        }
        let start = Instant::now();
        match self.acquire(timeout)? {
            Some(_) => self.slots[0].await_release(timeout.saturating_sub(start.elapsed())),
            None => Ok(self.is_stale),
        }
    }

    fn await_shown(&mut self, timeout: Duration) -> Result<bool> {
        let ahead = self.queued.len().checked_sub(self.wish.frames_in_flight as usize);
        let Some((functions, ahead)) = self.queues.context().present_wait.as_ref().zip(ahead) else { return Ok(true) };
        let (id, frame) = self.queued[ahead];
        // SAFETY: the swapchain is not retired, and no other call has it.
        let wait =
            |timeout: Duration| unsafe { functions.wait_for_present(self.handle.raw(), id, timeout.as_nanos() as u64) };
        // Only a wait that blocks tells when the frame was shown.
        let outcome = match wait(Duration::ZERO) {
            Err(vk::Result::TIMEOUT) => wait(timeout).inspect(|()| self.last_shown = Some((frame, Instant::now()))),
            other => other,
        };
        match outcome {
            Err(vk::Result::TIMEOUT) => return Ok(false),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.is_stale = true,
            Err(vk::Result::SUBOPTIMAL_KHR) => {}
            other => other.during("vkWaitForPresentKHR")?,
        }
        self.queued.drain(..=ahead);
        Ok(true)
    }

    /// Gives the image that is held, unless none comes in time or the swapchain turns out to be stale.
    fn acquire(&mut self, timeout: Duration) -> Result<Option<u32>> {
        let slot = &mut self.slots[0];
        if self.held.is_some() || self.queues.wait(slot.serial, Some(timeout))? < slot.serial {
            return Ok(self.held);
        }
        let (context, timeout) = (self.queues.context(), timeout.as_nanos() as u64);
        if slot.is_fence_used {
            slot.await_release(Duration::MAX)?;
            // SAFETY: it is signalled.
            unsafe { context.raw.reset_fences(&[slot.released.raw()]) }.during("vkResetFences")?;
            slot.is_fence_used = false;
        }
        // SAFETY: the submission that last waited for the semaphore is complete, and the fence has been reset.
        let next = unsafe {
            context.swapchains.acquire_next_image(self.handle.raw(), timeout, slot.acquired.raw(), slot.released.raw())
        };
        match next {
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => {}
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.is_stale = true,
            other => (self.held, slot.is_fence_used) = (Some(other.during("vkAcquireNextImageKHR")?.0), true),
        }
        Ok(self.held)
    }

    /// After an error the swapchain must be dropped, since it may hold an image that was never presented.
    pub fn show(
        &mut self,
        frame: &Texture,
        &PresentDesc { serial, frame: number, .. }: &PresentDesc,
    ) -> Result<Outcome> {
        self.queues.wait(self.slots[0].serial, None)?;
        let Some(index) = self.acquire(ACQUIRE_TIMEOUT)? else {
            return Ok(if self.is_stale { Outcome::OutOfDate } else { Outcome::Busy });
        };
        let (context, slot) = (self.queues.context(), &mut self.slots[0]);
        let acquired = slot.acquired.raw();
        let image = &self.images[index as usize];
        let written = image.written.raw();
        // SAFETY: the slot's last submission is complete, and the host keeps the frame until this serial is.
        unsafe {
            slot.commands.record(|commands| blit::record(&context.raw, commands, frame, image.raw, self.extent))?;
            self.queues.submit([slot.commands.raw()], serial, Some(&Handover { acquired, written }))?;
        }
        (slot.serial, self.held) = (serial, None);
        self.slots.rotate_left(1);

        let (waits, swapchains, indices) = ([written], [self.handle.raw()], [index]);
        let mut info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        let ids = [serial];
        let mut id = vk::PresentIdKHR::default().present_ids(&ids);
        if self.is_fifo && self.queues.context().present_wait.is_some() {
            info = info.push_next(&mut id);
            self.queued.drain(..self.queued.len().saturating_sub(self.images.len()));
            self.queued.push_back((serial, number));
        }
        // SAFETY: the image is acquired, its semaphore's signal is submitted, and the queue was chosen for the window.
        match unsafe { self.queues.present(self.queue, &info) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.is_stale = true,
            other => self.note_fit(other.during("vkQueuePresentKHR")?),
        }
        Ok(Outcome::Submitted)
    }

    /// A swapchain that was suboptimal from the start is kept, since a new one would be no better.
    fn note_fit(&mut self, is_suboptimal: bool) {
        self.is_stale = is_suboptimal && self.has_been_optimal;
        self.has_been_optimal |= !is_suboptimal;
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.queues.drain();
        // An image that was acquired and not used has no submission to wait for.
        for slot in self.slots.iter().filter(|slot| slot.is_fence_used) {
            let _ = slot.await_release(RELEASE_TIMEOUT);
        }
    }
}

impl Slot {
    fn await_release(&self, timeout: Duration) -> Result<bool> {
        let (device, timeout) = (&self.released.context().raw, timeout.as_nanos().try_into().unwrap_or(u64::MAX));
        // SAFETY: the fence is this device's.
        match unsafe { device.wait_for_fences(&[self.released.raw()], true, timeout) } {
            Err(vk::Result::TIMEOUT) => Ok(false),
            other => other.during("vkWaitForFences").map(|()| true),
        }
    }
}
