//! When a list is encoded: on the thread that finishes it if the [budget](crate::budget) allows, or else in parts as it
//! is submitted.

use crate::{
    budget::{MOST_IN_A_PART, Share},
    command::Parts,
    device::Device,
};
use rhi_abi::{
    Status,
    sdk::{Error, List, Result},
};

pub(crate) enum Encoded {
    Whole(wgpu::CommandBuffer, Share),
    Later(List<'static, Device>),
}

impl Encoded {
    pub fn new(device: &Device, list: List<Device>) -> Result<Self> {
        let mut parts = Parts::of(&list);
        let extent = parts.measure(device);
        match extent.is_last.then(|| device.budget.take(extent.command_buffers)).flatten() {
            Some(share) => Ok(Self::Whole(device.errors.capture(|| parts.encode(device, extent))?, share)),
            // SAFETY: only `submit_lists` reads it.
            None => Ok(Self::Later(unsafe { list.keep() })),
        }
    }
}

/// What is encoded and goes to wgpu together.
#[derive(Default)]
struct Batch {
    buffers: Vec<wgpu::CommandBuffer>,
    command_buffers: u32,
    shares: Vec<Share>,
}

impl Batch {
    fn submit(&mut self, device: &Device) -> Result<()> {
        let Self { buffers, command_buffers, shares: _until_submitted } = std::mem::take(self);
        device.submit_buffers(buffers, command_buffers)
    }
}

impl Device {
    pub fn submit_lists(&self, lists: impl Iterator<Item = Encoded>) -> Result<()> {
        let mut batch = Batch::default();
        for list in lists {
            match list {
                Encoded::Whole(buffer, share) => {
                    batch.buffers.push(buffer);
                    batch.command_buffers += share.command_buffers;
                    batch.shares.push(share);
                }
                Encoded::Later(list) => self.add_parts(&mut batch, Parts::of(&list))?,
            }
        }
        batch.submit(self)
    }

    fn add_parts(&self, batch: &mut Batch, mut parts: Parts) -> Result<()> {
        loop {
            let extent = parts.measure(self);
            if batch.command_buffers + extent.command_buffers > MOST_IN_A_PART {
                batch.submit(self)?;
            }
            let buffer = self.errors.capture(|| parts.encode(self, extent));
            // Earlier parts may have run, so it cannot be tried again.
            batch.buffers.push(buffer.map_err(|error| Error::new(Status::DeviceLost, error))?);
            batch.command_buffers += extent.command_buffers;
            if extent.is_last {
                return Ok(());
            }
            batch.submit(self)?;
        }
    }
}
