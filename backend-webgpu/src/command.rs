//! From a list's commands to a script.

use crate::{
    binding::BindGroup,
    clear, convert, copy,
    device::Device,
    immediates::{BLOCK_BYTES, Blocks, Carrier},
    pass,
    pipeline::Pipeline,
    script::{Op, Script},
};
use rhi_abi::{
    command::*,
    sdk::{self, Error, Result},
};
use serde_json::json;

pub(crate) type List<'a> = &'a sdk::List<'a, Device>;

pub(crate) struct Translation<'a> {
    device: &'a Device,
    blocks: &'a Blocks,
    script: &'a mut Script,
    /// Of the pipeline that is set.
    carrier: Option<&'a Carrier>,
    /// The group that carries the immediates, with the program's offsets for it.
    carried: Option<(&'a BindGroup, &'a [u32])>,
}

impl<'a> Translation<'a> {
    pub fn run(device: &'a Device, blocks: &'a Blocks, script: &'a mut Script, list: List<'a>) -> Result<()> {
        let (mut this, mut commands) = (Self { device, blocks, script, carrier: None, carried: None }, list.commands());
        loop {
            if let Some((set, offsets)) = commands.next_if::<SetBindGroup>() {
                this.set_group(set.index, list.bind_group(set.group), offsets)?;
            } else if let Some((draw, _)) = commands.next_if::<Draw>() {
                this.script.push_run(Op::Draws, draw, &mut commands);
            } else if let Some((draw, _)) = commands.next_if::<DrawIndexed>() {
                this.script.push_run(Op::IndexedDraws, draw, &mut commands);
            } else if let Some(command) = commands.next() {
                this.translate(list, command)?;
            } else {
                return Ok(());
            }
        }
    }

    fn translate(&mut self, list: List<'a>, command: Command<'a>) -> Result<()> {
        let (script, buffer) = (&mut *self.script, |id| list.buffer(id).raw.number);
        let text = String::from_utf8_lossy;
        match command {
            Command::Barriers(_) => {}
            Command::BeginRenderPass(begin, colors) => {
                for color in colors.iter().filter(|color| clear::is_drawn(list, color)) {
                    self.device.clearers.draw(&self.device.gpu, script, list, color, begin.samples)?;
                }
                pass::begin(script, list, begin, colors);
            }
            Command::BeginComputePass(_) => script.push(Op::BeginComputePass, []),
            Command::EndRenderPass(_) | Command::EndComputePass(_) => {
                script.push(Op::EndPass, []);
                (self.carrier, self.carried) = (None, None);
            }
            Command::SetRenderPipeline(set) => self.set_pipeline(list.render_pipeline(set.pipeline)),
            Command::SetComputePipeline(set) => self.set_pipeline(list.compute_pipeline(set.pipeline)),
            Command::SetImmediates(_, words) => self.set_immediates(words)?,
            Command::SetVertexBuffer(set) => {
                script.push(Op::SetVertexBuffer, [set.slot, buffer(set.buffer), set.offset as u32, set.size as u32]);
            }
            Command::SetIndexBuffer(set) => {
                script.push(
                    Op::SetIndexBuffer,
                    [buffer(set.buffer), set.format.bytes(), set.offset as u32, set.size as u32],
                );
            }
            Command::SetViewport(&SetViewport { origin: [x, y], size: [width, height], depth: [near, far] }) => {
                script.push(Op::SetViewport, [x, y, width, height, near, far].map(f32::to_bits));
            }
            Command::SetScissor(&SetScissor { origin: [x, y], size: [width, height] }) => {
                script.push(Op::SetScissor, [x, y, width, height]);
            }
            Command::SetBlendConstant(set) => script.call(json!(["setBlendConstant", set.color.map(convert::finite)])),
            Command::SetStencilReference(set) => script.push(Op::SetStencilReference, [set.reference]),
            // The records past the count draw nothing.
            Command::DrawIndirect(draw) => {
                let (op, records) =
                    (if draw.indexed == 0 { Op::DrawIndirect } else { Op::DrawIndexedIndirect }, buffer(draw.buffer));
                for record in 0..draw.draws {
                    script.push(op, [records, draw.offset as u32 + record * INDIRECT_STRIDE + INDIRECT_ARGUMENTS]);
                }
            }
            Command::Dispatch(dispatch) => script.push(Op::Dispatch, dispatch.workgroups),
            Command::DispatchIndirect(dispatch) => {
                script
                    .push(Op::DispatchIndirect, [buffer(dispatch.buffer), dispatch.offset as u32 + INDIRECT_ARGUMENTS]);
            }
            Command::ClearBuffer(clear) => {
                let cleared = script.writing(list.buffer(clear.buffer)).json();
                script.call(json!(["clearBuffer", cleared, clear.offset, clear.size]));
            }
            Command::CopyBuffer(copy) => {
                let [from, to, size] =
                    [copy.source_offset, copy.destination_offset, copy.size].map(|bytes| bytes as u32);
                let destination = script.writing(list.buffer(copy.destination)).number;
                script.push(Op::CopyBuffer, [buffer(copy.source), from, destination, to, size]);
            }
            Command::CopyBufferToTexture(copy) => copy::upload(&self.device.gpu, script, list, copy)?,
            Command::CopyTextureToBuffer(copy) => copy::download(&self.device.gpu, script, list, copy)?,
            Command::CopyTexture(copy) => copy::between_textures(script, list, copy),
            Command::BeginOcclusionQuery(begin) => script.call(json!(["beginOcclusionQuery", begin.query])),
            Command::EndOcclusionQuery(_) => script.call(json!(["endOcclusionQuery"])),
            Command::ResolveQueries(resolve) => {
                let (set, into) = (list.query_set(resolve.set), script.writing(list.buffer(resolve.buffer)).number);
                script.call(json!([
                    "resolveQuerySet",
                    set.raw.json(),
                    resolve.first,
                    resolve.count,
                    set.results.json(),
                    0
                ]));
                script.push(Op::CopyBuffer, [set.results.number, 0, into, resolve.offset as u32, resolve.count * 8]);
            }
            Command::PushDebugGroup(_, name) => script.call(json!(["pushDebugGroup", text(name)])),
            Command::PopDebugGroup(_) => script.call(json!(["popDebugGroup"])),
            Command::DebugMarker(_, name) => script.call(json!(["insertDebugMarker", text(name)])),
            other => return Err(Error::unknown(other)),
        }
        Ok(())
    }

    fn set_pipeline(&mut self, pipeline: &'a Pipeline) {
        self.script.push(Op::SetPipeline, [pipeline.raw.number]);
        let carrier = pipeline.carrier.as_deref();
        if carrier.map(std::ptr::from_ref) != self.carrier.map(std::ptr::from_ref) {
            self.carried = carrier.filter(|carrier| !carrier.is_shared).map(|_| (&self.device.empty_group, &[][..]));
            self.carrier = carrier;
        }
    }

    #[inline(always)]
    fn set_group(&mut self, index: u32, group: &'a BindGroup, offsets: &'a [u32]) -> Result<()> {
        if self.carrier.is_some_and(|carrier| carrier.index == index) {
            self.carried = Some((group, offsets));
            return self.set_carried();
        }
        if offsets.is_empty() {
            self.script.push(Op::SetBindGroup, [index, group.raw.number]);
        } else {
            self.script.push(Op::SetDynamicBindGroup, [index, group.raw.number, offsets.len() as u32]);
            self.script.words.extend(offsets);
        }
        Ok(())
    }

    fn set_immediates(&mut self, words: &[u32]) -> Result<()> {
        if self.carrier.is_none() {
            self.script.push(Op::SetImmediates, [words.len() as u32]);
            self.script.words.extend(words);
            return Ok(());
        }
        let blocks = &mut self.script.immediates;
        blocks.extend(words);
        blocks.resize(blocks.len().next_multiple_of(BLOCK_BYTES as usize / 4), 0);
        self.set_carried()
    }

    fn set_carried(&mut self) -> Result<()> {
        let Some((carrier, (group, offsets))) = self.carrier.zip(self.carried) else { return Ok(()) };
        let group = carrier.carrying(&self.device.gpu, group, self.blocks)?;
        let latest = (self.script.immediates.len() as u32 * 4).saturating_sub(BLOCK_BYTES);
        let (before, after) = offsets.split_at(carrier.place);
        self.script.push(Op::SetDynamicBindGroup, [carrier.index, group, offsets.len() as u32 + 1]);
        self.script.words.extend(before.iter().chain([&latest]).chain(after));
        Ok(())
    }
}
