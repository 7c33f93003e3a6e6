//! A list's commands as wgpu's command buffers.

mod compute;
mod copy;
mod counted;
mod render;
mod resolve;
mod zero;

use crate::{budget::MOST_IN_A_PART, convert, device::Device, structure};
use rhi_abi::{
    Command,
    command::Commands,
    sdk::{self, Error, Result},
};

type List<'a> = &'a sdk::List<'a, Device>;

/// Outside passes. wgpu holds several times their size for each until it has submitted them.
const MOST_COMMANDS_IN_A_PART: u32 = 2048;

/// What is left to encode of a list.
pub(crate) struct Parts<'a> {
    list: List<'a>,
    commands: Commands<'a>,
    /// The debug groups that are open. Each part opens and closes them for itself.
    groups: Vec<&'a str>,
}

/// The size of a part.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// Outside passes, where a pass is one.
    commands: u32,
    /// The most that wgpu makes of it.
    pub command_buffers: u32,
    pub is_last: bool,
}

impl<'a> Parts<'a> {
    pub fn of(list: List<'a>) -> Self {
        Self { list, commands: list.commands(), groups: Vec::new() }
    }

    /// Measures the next part.
    pub fn measure(&self, device: &Device) -> Extent {
        let packs = device.most_counted_draws > 0;
        // For the last copies, the uploads, and the barriers before and after.
        let (mut extent, mut is_in_pass) = (Extent { commands: 0, command_buffers: 4, is_last: true }, false);
        let mut commands = self.commands.clone();
        while let Some(command) = commands.next() {
            if is_in_pass {
                is_in_pass = !matches!(command, Command::EndRenderPass(_) | Command::EndComputePass(_));
                continue;
            }
            is_in_pass = matches!(command, Command::BeginRenderPass(..) | Command::BeginComputePass(_));
            // For the copies before it, its barriers, and itself.
            let is_own = is_in_pass && zero::only_target(self.list, command, commands.clone()).is_none();
            let more = if is_own || matches!(command, Command::ResolveQueries(_)) { 3 } else { 0 };
            // Indirect draws follow the host's compute pass, and may need another to pack them.
            let more = if matches!(command, Command::BeginComputePass(_)) && packs { 2 * more } else { more };
            if extent.command_buffers + more > MOST_IN_A_PART || extent.commands == MOST_COMMANDS_IN_A_PART {
                return Extent { is_last: false, ..extent };
            }
            (extent.commands, extent.command_buffers) = (extent.commands + 1, extent.command_buffers + more);
        }
        extent
    }

    /// Encodes the part that has just been measured.
    pub fn encode(&mut self, device: &Device, extent: Extent) -> Result<wgpu::CommandBuffer> {
        let label = convert::label(self.list.label().into());
        let mut encoder = device.raw.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        self.groups.iter().for_each(|name| encoder.push_debug_group(name));
        (0..extent.commands).try_for_each(|_| self.encode_next(device, &mut encoder))?;
        self.groups.iter().for_each(|_| encoder.pop_debug_group());
        Ok(encoder.finish())
    }

    fn encode_next(&mut self, device: &Device, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let Self { list, ref mut commands, ref mut groups } = *self;
        let Some(command) = commands.next() else { return Ok(()) };
        if let Some(view) = zero::only_target(list, command, commands.clone()) {
            commands.next();
            return zero::encode(encoder, view);
        }
        match command {
            Command::Barriers(_) => {}
            Command::BeginRenderPass(pass, colors) => {
                let detours = resolve::Detours::new(device, list, colors)?;
                let packed = counted::Packed::new(device, encoder, list, commands.clone())?;
                render::encode(device, render::begin(encoder, list, pass, colors, &detours)?, list, commands, packed)?;
                detours.finish(encoder);
            }
            Command::BeginComputePass(_) => {
                compute::encode(device, encoder.begin_compute_pass(&Default::default()), list, commands)?;
            }
            Command::ClearBuffer(clear) => {
                encoder.clear_buffer(&list.buffer(clear.buffer).raw, clear.offset, Some(clear.size));
            }
            Command::CopyBuffer(copy) => copy::buffer(encoder, list, copy),
            Command::CopyBufferToTexture(copy) => copy::buffer_to_texture(encoder, list, copy)?,
            Command::CopyTextureToBuffer(copy) => copy::texture_to_buffer(encoder, list, copy)?,
            Command::CopyTexture(copy) => copy::texture(encoder, list, copy)?,
            Command::BuildStructure(build) => structure::build(encoder, list, build)?,
            Command::BuildFromInstances(build, instances) => {
                structure::build_from_instances(encoder, list, build, instances)?
            }
            // The queue has it already.
            Command::CompactStructure(_) => {}
            Command::WriteTimestamp(write) => encoder.write_timestamp(&list.query_set(write.set).raw, write.query),
            Command::ResolveQueries(resolve) => {
                list.query_set(resolve.set).resolve(encoder, resolve, list.buffer(resolve.buffer));
            }
            // wgpu spreads a list over several command buffers, and Mesa 22 crashes on a group that spans them.
            Command::PushDebugGroup(_, name) if cfg!(target_os = "linux") => {
                encoder.insert_debug_marker(convert::name(name));
            }
            Command::PopDebugGroup(_) if cfg!(target_os = "linux") => {}
            Command::PushDebugGroup(_, name) => {
                encoder.push_debug_group(convert::name(name));
                groups.push(convert::name(name));
            }
            Command::PopDebugGroup(_) => {
                encoder.pop_debug_group();
                groups.pop();
            }
            Command::DebugMarker(_, name) => encoder.insert_debug_marker(convert::name(name)),
            other => return Err(Error::unknown(other)),
        }
        Ok(())
    }
}
