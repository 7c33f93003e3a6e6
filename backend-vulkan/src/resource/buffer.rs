//! Buffers.

use crate::{
    command::Scope,
    context::{Context, Owned},
    convert,
    error::During,
    memory::Allocation,
};
use ash::vk;
use rhi_abi::{BufferDesc, BufferUsage, Features, Memory, sdk::Result};
use std::sync::Arc;

pub(crate) struct Buffer {
    handle: Owned<vk::Buffer>,
    pub reading: Scope,
    pub memory: Memory,
    pub allocation: Allocation,
}

impl Buffer {
    pub fn new(context: &Arc<Context>, desc: &BufferDesc) -> Result<Self> {
        use vk::BufferUsageFlags as V;
        let BufferDesc { usage, memory, .. } = *desc;
        let is_for_builds = usage.contains(BufferUsage::STORAGE) && context.features.contains(Features::RAY_QUERY);
        let native_usage = convert::flags([
            (is_for_builds, V::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR | V::SHADER_DEVICE_ADDRESS),
            (memory != Memory::Readback, V::TRANSFER_SRC),
            (memory != Memory::Upload, V::TRANSFER_DST),
            (usage.contains(BufferUsage::VERTEX), V::VERTEX_BUFFER),
            (usage.contains(BufferUsage::INDEX), V::INDEX_BUFFER),
            (usage.contains(BufferUsage::UNIFORM), V::UNIFORM_BUFFER),
            (usage.contains(BufferUsage::STORAGE), V::STORAGE_BUFFER),
            (usage.contains(BufferUsage::INDIRECT), V::INDIRECT_BUFFER),
        ]);
        Self::with_usage(context, desc, native_usage)
    }

    /// What an acceleration structure lives in.
    pub fn for_structure(context: &Arc<Context>, size: u64) -> Result<Self> {
        let usage =
            vk::BufferUsageFlags::ACCELERATION_STRUCTURE_STORAGE_KHR | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        Self::with_usage(context, &BufferDesc { size, ..Default::default() }, usage)
    }

    fn with_usage(context: &Arc<Context>, desc: &BufferDesc, native_usage: vk::BufferUsageFlags) -> Result<Self> {
        let BufferDesc { usage, size, memory, .. } = *desc;
        let info = vk::BufferCreateInfo::default().size(size).usage(native_usage);
        // SAFETY: the size is not zero, and the host destroys a buffer only when no submission uses it.
        let handle = unsafe { context.own(context.raw.create_buffer(&info, None).during("vkCreateBuffer")?) };
        let allocation = Allocation::for_buffer(context, handle.raw(), memory)?;
        if memory != Memory::Device {
            // SAFETY: such memory is mapped, is at least this long, and has no other user yet.
            unsafe { allocation.mapped().write_bytes(0, size as usize) };
            allocation.flush(0, size)?;
        }
        Ok(Self { handle: handle.named(desc.label), reading: Scope::of_reading(usage), memory, allocation })
    }

    #[inline(always)]
    pub fn raw(&self) -> vk::Buffer {
        self.handle.raw()
    }

    /// Of a storage buffer on a device with ray queries.
    pub fn address(&self) -> vk::DeviceAddress {
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.raw());
        // SAFETY: such a buffer has the usage, and its memory the flag, for an address.
        unsafe { self.handle.context().raw.get_buffer_device_address(&info) }
    }
}
