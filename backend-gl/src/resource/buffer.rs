//! Buffers and their mappings.

use crate::{context::Context, device::Device};
use glow::HasContext;
use rhi_abi::{
    BufferDesc, BufferUsage, Handle, Memory, Status,
    sdk::{Error, MappedMemory, Result},
};
use std::{ptr, slice};

/// The size, and whether it is for storage.
pub(crate) type BufferShape = (u64, bool);

pub(crate) struct Buffer {
    pub name: glow::Buffer,
    mapping: Mapping,
}

enum Mapping {
    None,
    Persistent(Handle),
    /// Without buffer storage, host memory stands in.
    Emulated(MappedMemory),
}

impl Buffer {
    pub fn new(device: &Device, desc: &BufferDesc) -> Result<Self> {
        let BufferDesc { size, usage, memory, .. } = *desc;
        let make = |context: &Context| Self::allocate(context, size, usage, memory);
        let buffer = match memory {
            Memory::Device => {
                device.buffers.take(&device.worker, (size, usage.contains(BufferUsage::STORAGE)), size, make)?
            }
            _ => device.worker.call(|gpu| make(&gpu.context))?,
        };
        device.worker.label(glow::BUFFER, buffer.name.0, desc.label.get());
        Ok(buffer)
    }

    /// For the backend's own use, on the context's thread.
    pub fn scratch(context: &Context, size: u64) -> Result<Self> {
        Self::allocate(context, size, BufferUsage::empty(), Memory::Device)
    }

    /// For the backend's own use, on the context's thread.
    pub fn holding(context: &Context, words: &[u32]) -> Result<glow::Buffer> {
        let (gl, target) = (&context.gl, glow::COPY_WRITE_BUFFER);
        // SAFETY: the context is current.
        unsafe {
            let buffer = gl.create_buffer().map_err(Error::failed)?;
            gl.bind_buffer(target, Some(buffer));
            let bytes = rhi_abi::bytemuck::cast_slice(words);
            let filled = context.allocating(|| gl.buffer_data_u8_slice(target, bytes, glow::STATIC_DRAW));
            filled.map(|()| buffer).inspect_err(|_| gl.delete_buffer(buffer))
        }
    }

    fn allocate(context: &Context, bytes: u64, usage: BufferUsage, memory: Memory) -> Result<Self> {
        const ACCESS: u32 =
            glow::MAP_READ_BIT | glow::MAP_WRITE_BIT | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
        let size = i32::try_from(bytes)
            .map_err(|_| Error::new(Status::OutOfMemory, "an OpenGL buffer must be smaller than 2 GiB"))?;
        let (flags, hint) = match memory {
            Memory::Device => (0, glow::DYNAMIC_DRAW),
            Memory::Upload => (ACCESS | glow::CLIENT_STORAGE_BIT, glow::STREAM_DRAW),
            Memory::Readback => (ACCESS | glow::CLIENT_STORAGE_BIT, glow::STREAM_READ),
            other => return Err(Error::unknown(other)),
        };
        // A driver may take the first target as a hint. Without it, llvmpipe lets a write overtake a draw that reads.
        let is_storage = usage.contains(BufferUsage::STORAGE);
        let target = if is_storage { glow::SHADER_STORAGE_BUFFER } else { glow::COPY_WRITE_BUFFER };
        let Context { gl, abilities, .. } = context;
        // Query results are written by the processor where the GPU cannot do it.
        let flags = if abilities.query_buffer { flags } else { flags | glow::DYNAMIC_STORAGE_BIT };
        // SAFETY: the context is current, and a mapping is `size` bytes long.
        unsafe {
            let name = gl.create_buffer().map_err(Error::failed)?;
            gl.bind_buffer(target, Some(name));
            let allocated = context.allocating(|| match abilities.buffer_storage {
                true => gl.buffer_storage(target, size, None, flags),
                false => gl.buffer_data_size(target, size, hint),
            });
            let mapping = allocated.and_then(|()| match memory {
                Memory::Device => Ok(Mapping::None),
                _ if !abilities.buffer_storage => MappedMemory::zeroed(bytes).map(Mapping::Emulated),
                _ => {
                    let mut start = ptr::null_mut();
                    context.allocating(|| start = gl.map_buffer_range(target, 0, size, ACCESS))?;
                    if start.is_null() {
                        return Err(Error::new(Status::OutOfMemory, "the driver cannot map the buffer"));
                    }
                    start.write_bytes(0, size as usize);
                    Ok(Mapping::Persistent(Handle(start.cast())))
                }
            });
            let mapping = mapping.inspect_err(|_| gl.delete_buffer(name))?;
            Ok(Self { name, mapping })
        }
    }

    pub fn mapped(&self) -> *mut u8 {
        match &self.mapping {
            Mapping::None => ptr::null_mut(),
            Mapping::Persistent(start) => start.0.cast(),
            Mapping::Emulated(memory) => memory.as_ptr(),
        }
    }

    /// The bytes that a copy must read in place of the buffer's own, if its mapping is emulated.
    ///
    /// # Safety
    /// The range is inside the buffer, and nothing writes it while the result lives.
    pub unsafe fn emulated(&self, offset: u64, size: u64) -> Option<&[u8]> {
        let Mapping::Emulated(memory) = &self.mapping else { return None };
        // SAFETY: the caller's promise.
        Some(unsafe { slice::from_raw_parts(memory.as_ptr().add(offset as usize), size as usize) })
    }

    /// Brings a range of the buffer into its emulated mapping.
    ///
    /// # Safety
    /// The range is inside the buffer, which is mappable, and nothing else uses that part of the mapping meanwhile.
    pub unsafe fn fetch(&self, context: &Context, offset: u64, size: u64) -> Result<()> {
        // SAFETY: the caller's promise.
        let bytes = unsafe { slice::from_raw_parts_mut(self.mapped().add(offset as usize), size as usize) };
        context.read_buffer(self.name, offset as u32, bytes)
    }
}
