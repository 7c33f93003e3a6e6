//! A device that keeps buffers in ordinary memory, and runs each list as it is submitted.

use rhi_abi::{
    BufferDesc, Command, CommandSet, InterfaceId, WGSL,
    command::{Barriers, ClearBuffer, CopyBuffer, DebugMarker, PopDebugGroup, PushDebugGroup},
    sdk::{self, Error, List, MappedMemory, Result},
};
use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

#[derive(Default)]
pub struct Device {
    completed: AtomicU64,
}

// SAFETY: a buffer owns memory of its whole size, and a list has run before its serial is reported.
unsafe impl sdk::Device for Device {
    const SHADER_LANGUAGE: InterfaceId = WGSL;
    // Remove this once `run` knows them all.
    const COMMANDS: CommandSet = CommandSet(0)
        .with::<Barriers>()
        .with::<ClearBuffer>()
        .with::<CopyBuffer>()
        .with::<PushDebugGroup>()
        .with::<PopDebugGroup>()
        .with::<DebugMarker>();

    type Buffer = MappedMemory;
    type List = Option<List<'static, Self>>;

    // Each of these has a `create_` method, which answers `Unsupported` until it is written.
    type Texture = ();
    type View = ();
    type Sampler = ();
    type QuerySet = ();
    type BindGroupLayout = ();
    type BindGroup = ();
    type PipelineLayout = ();
    type RenderPipeline = ();
    type ComputePipeline = ();
    type Surface = ();

    fn create_buffer(&self, desc: &BufferDesc) -> Result<MappedMemory> {
        MappedMemory::zeroed(desc.size)
    }

    fn mapped_memory(&self, buffer: &MappedMemory) -> *mut u8 {
        buffer.as_ptr()
    }

    fn flush_mapped(&self, _buffer: &MappedMemory, _offset: u64, _size: u64) -> Result<()> {
        Ok(())
    }

    fn invalidate_mapped(&self, _buffer: &MappedMemory, _offset: u64, _size: u64) -> Result<()> {
        Ok(())
    }

    fn create_list(&self) -> Result<Self::List> {
        Ok(None)
    }

    fn encode(&self, target: &mut Self::List, list: List<Self>) -> Result<()> {
        // SAFETY: only `submit` reads it.
        *target = Some(unsafe { list.keep() });
        Ok(())
    }

    fn submit(&self, lists: &mut [&mut Self::List], serial: u64) -> Result<()> {
        for list in lists.iter_mut().filter_map(|list| list.take()) {
            list.commands().try_for_each(|command| run(&list, command))?;
        }
        self.completed.store(serial, Ordering::Release);
        Ok(())
    }

    fn wait(&self, _serial: u64, _timeout: Option<Duration>) -> Result<u64> {
        Ok(self.completed.load(Ordering::Acquire))
    }
}

fn run(list: &List<Device>, command: Command) -> Result<()> {
    let at = |buffer, offset: u64| list.buffer(buffer).as_ptr().wrapping_add(offset as usize);
    match command {
        // SAFETY: the host has checked that the range is inside the buffer.
        Command::ClearBuffer(clear) => unsafe { at(clear.buffer, clear.offset).write_bytes(0, clear.size as usize) },
        Command::CopyBuffer(copy) => {
            let (from, to) = (at(copy.source, copy.source_offset), at(copy.destination, copy.destination_offset));
            // SAFETY: the host has checked both ranges, and that the buffers differ.
            unsafe { to.copy_from_nonoverlapping(from, copy.size as usize) }
        }
        // Work that runs in order needs no barriers, and there is no debugger to tell about groups.
        Command::Barriers(_) | Command::PushDebugGroup(..) | Command::PopDebugGroup(_) | Command::DebugMarker(..) => {}
        other => return Err(Error::unknown(other)),
    }
    Ok(())
}
