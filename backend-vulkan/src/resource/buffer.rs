//! Buffers.

use crate::{
    command::Scope,
    context::{Context, Owned},
    convert,
    error::During,
    memory::Allocation,
};
use ash::vk;
use rhi_abi::{BufferDesc, BufferUsage, Memory, sdk::Result};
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
        let BufferDesc { usage, size, memory, .. } = *desc;
        let info = vk::BufferCreateInfo::default().size(size).usage(convert::flags([
            (memory != Memory::Readback, V::TRANSFER_SRC),
            (memory != Memory::Upload, V::TRANSFER_DST),
            (usage.contains(BufferUsage::VERTEX), V::VERTEX_BUFFER),
            (usage.contains(BufferUsage::INDEX), V::INDEX_BUFFER),
            (usage.contains(BufferUsage::UNIFORM), V::UNIFORM_BUFFER),
            (usage.contains(BufferUsage::STORAGE), V::STORAGE_BUFFER),
            (usage.contains(BufferUsage::INDIRECT), V::INDIRECT_BUFFER),
        ]));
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
}
