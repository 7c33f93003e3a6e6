//! Passing devices, textures and buffers between the two APIs.

use crate::{
    adapter::{Adapter, Source},
    context::Context,
    convert,
    device::Device,
    instance::Instance,
    object::{Made, valid},
    resource::{Buffer, Texture, View},
};
use std::sync::{Arc, atomic::Ordering::Relaxed};
use wgpu::custom::DispatchBuffer;

/// wgpu's four objects, over one [`rhi::Device`].
///
/// Work runs in the order in which it is submitted, whether through `queue` or through the `rhi` device.
#[derive(Clone, Debug)]
pub struct Bridge {
    /// Its one adapter is `adapter`.
    pub instance: wgpu::Instance,
    /// It offers the features and limits that the `rhi` device was opened with.
    pub adapter: wgpu::Adapter,
    /// It has all that `adapter` offers.
    pub device: wgpu::Device,
    /// The queue of `device`.
    pub queue: wgpu::Queue,
    context: Arc<Context>,
}

impl Bridge {
    /// Bridges a device that is already open.
    pub fn new(device: &rhi::Device) -> Self {
        Self::hiding(device, wgpu::Features::empty())
    }

    /// As [`Self::new`], but these features are not reported. It is for a library that uses all that it finds.
    pub fn hiding(device: &rhi::Device, hidden: wgpu::Features) -> Self {
        let adapter = Adapter::new(Source::Device(device.clone()), hidden);
        let (device, queue) = adapter.wrap(device.clone());
        Self {
            context: device.context.clone(),
            instance: wgpu::Instance::from_custom(Instance(Some(adapter.clone()))),
            adapter: wgpu::Adapter::from_custom(adapter),
            device: wgpu::Device::from_custom(device),
            queue: wgpu::Queue::from_custom(queue),
        }
    }

    /// The same texture, for wgpu. It can be copied, and used in all the ways that it was made for. Destroying the
    /// result leaves `texture` alone.
    pub fn texture(&self, texture: &rhi::Texture) -> wgpu::Texture {
        Texture::adopt(&self.context, texture)
    }

    /// The same buffer, for wgpu. It can be copied, and bound in all the ways that it was made for, but not mapped.
    /// Destroying the result leaves `buffer` alone.
    pub fn buffer(&self, buffer: &rhi::Buffer) -> wgpu::Buffer {
        let (label, adopted) = (Some(buffer.label()), Buffer::adopt(&self.context, buffer));
        let desc =
            wgpu::BufferDescriptor { label, size: buffer.size(), usage: adopted.usage, mapped_at_creation: false };
        let made = Made::new(&self.context, Arc::new(adopted));
        Device::wrap_buffer(&self.context, DispatchBuffer::custom(made), &desc)
    }
}

/// The device behind one of the bridge's, on which to switch backend or to draw directly.
pub fn rhi_device(device: &wgpu::Device) -> Option<rhi::Device> {
    device.as_custom::<Device>().map(|device| device.context.given.clone())
}

/// Sets whether the buffers and textures that are made from now on have [`rhi::Contents::Shadow`]. What the queue and
/// mappings write to those is still there after [`rhi::Device::recover`], at the cost of a copy in host memory.
///
/// It does nothing to a device that is not the bridge's.
pub fn keep_shadows(device: &wgpu::Device, keeps: bool) {
    device.as_custom::<Device>().inspect(|device| device.context.keeps_shadows.store(keeps, Relaxed));
}

/// The same texture, for `rhi`. `None` if it is invalid, destroyed, or not the bridge's.
pub fn rhi_texture(texture: &wgpu::Texture) -> Option<rhi::Texture> {
    valid::<Arc<Texture>>(texture.as_custom()).ok()?.raw.get().ok().as_deref().cloned()
}

/// The same view, for `rhi`. `None` if it is invalid, destroyed, or not the bridge's.
pub fn rhi_view(view: &wgpu::TextureView) -> Option<rhi::View> {
    valid::<View>(view.as_custom()).and_then(View::raw).ok().as_deref().cloned()
}

/// The same buffer, for `rhi`. `None` if it is invalid, destroyed, or not the bridge's. What the program writes to a
/// mapping arrives when it is unmapped.
pub fn rhi_buffer(buffer: &wgpu::Buffer) -> Option<rhi::Buffer> {
    valid::<Arc<Buffer>>(buffer.as_custom()).ok()?.raw.get().ok().as_deref().cloned()
}

/// wgpu's name for a format, unless that is `Format::None`.
pub fn texture_format(format: rhi::Format) -> Option<wgpu::TextureFormat> {
    convert::wgpu_format(format)
}
