//! Translating a list into a command buffer.
//!
//! Every `unsafe` block in this module records into a buffer that is in the recording state and has one user, and
//! relies on the host having validated the command.

mod barrier;
mod buffer;
mod copy;
mod label;
mod pass;
mod render;
mod resolve;
mod structure;

pub(crate) use barrier::{Scope, image_barrier, sampled_layout};
pub(crate) use buffer::CommandBuffer;

use crate::{context::Context, device::Device};
use ash::vk;
use rhi_abi::{
    Command,
    sdk::{self, Error, Result},
};
use std::sync::Arc;

pub(crate) struct List {
    pub buffer: CommandBuffer,
    batch: barrier::Batch,
}

impl List {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        Ok(Self { buffer: CommandBuffer::new(context)?, batch: barrier::Batch::default() })
    }

    pub fn encode(&mut self, context: &Arc<Context>, list: sdk::List<Device>) -> Result<()> {
        let (list, batch) = (&list, &mut self.batch);
        let translate = |raw| Encoder { context, device: &context.raw, raw, list, batch, reads_back: false }.run();
        // SAFETY: the host encodes only lists that are not in flight.
        unsafe { self.buffer.record(translate) }
    }
}

struct Encoder<'a> {
    context: &'a Arc<Context>,
    device: &'a ash::Device,
    raw: vk::CommandBuffer,
    list: &'a sdk::List<'a, Device>,
    batch: &'a mut barrier::Batch,
    /// Whether a readback buffer has been written.
    reads_back: bool,
}

impl Encoder<'_> {
    fn run(mut self) -> Result<()> {
        let label = Some(self.list.label().as_bytes()).filter(|label| !label.is_empty());
        label.inspect(|label| self.push_label(label));
        let mut commands = self.list.commands();
        while let Some(command) = commands.next() {
            match command {
                Command::BeginRenderPass(pass, colors) => {
                    self.begin_rendering(pass, colors)?;
                    let queries = pass.occlusion_queries.present().map(|set| self.list.query_set(set));
                    commands = self.pass(commands, vk::PipelineBindPoint::GRAPHICS, queries)?;
                    // SAFETY: rendering was begun above.
                    unsafe { self.device.cmd_end_rendering(self.raw) };
                    self.resolve_late(pass, colors)?;
                }
                Command::BeginComputePass(_) => {
                    commands = self.pass(commands, vk::PipelineBindPoint::COMPUTE, None)?;
                }
                Command::ClearBuffer(clear) => self.clear_buffer(clear),
                Command::CopyBuffer(copy) => self.copy_buffer(copy),
                Command::CopyBufferToTexture(copy) => self.copy_buffer_to_texture(copy)?,
                Command::CopyTextureToBuffer(copy) => self.copy_texture_to_buffer(copy)?,
                Command::CopyTexture(copy) => self.copy_texture(copy),
                Command::ResolveQueries(resolve) => self.resolve_queries(resolve),
                Command::BuildStructure(build) => self.build_structure(build),
                Command::CompactStructure(compact) => self.compact_structure(compact),
                other => self.anywhere(other)?,
            }
        }
        if self.reads_back {
            self.show_copies_to_host();
        }
        label.inspect(|_| self.pop_label());
        Ok(())
    }

    /// The commands that may stand both inside and outside passes.
    #[inline(never)]
    fn anywhere(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Barriers(barriers) => self.barriers(barriers)?,
            Command::WriteTimestamp(write) => {
                let (stage, pool) = (vk::PipelineStageFlags2::ALL_COMMANDS, self.list.query_set(write.set).raw());
                // SAFETY: the query was reset when it was made or last resolved.
                unsafe { self.device.cmd_write_timestamp2(self.raw, stage, pool, write.query) };
            }
            Command::PushDebugGroup(_, text) => self.push_label(text),
            Command::PopDebugGroup(_) => self.pop_label(),
            Command::DebugMarker(_, text) => self.insert_label(text),
            other => return Err(Error::unknown(other)),
        }
        Ok(())
    }
}
