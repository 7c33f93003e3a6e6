//! Translating a list.

mod barrier;
mod bind;
mod copy;
mod draw;
mod pass;
mod query;
pub(crate) mod recorder;
mod stencil;
pub(crate) mod vkd3d;

pub(crate) use draw::IndirectSignatures;
pub(crate) use recorder::Recorder;

use crate::{binding::Heap, device::Device, gpu::set_name};
use rhi_abi::{
    Command,
    command::{ColorAttachment, ObjectId},
    sdk::{self, Error, Result},
};
use windows::Win32::Graphics::Direct3D12::*;

/// PIX's code for an event that is named by UTF-16 text.
const PIX_UNICODE: u32 = 0;

pub(crate) struct List {
    pub recorder: Recorder,
    /// The heap that the commands refer to, which may since have been replaced.
    views: Heap,
    scratch: copy::Scratch,
    text: Vec<u16>,
    label: String,
}

impl List {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            recorder: Recorder::new(&device.gpu)?,
            views: device.views.current(),
            scratch: copy::Scratch::default(),
            text: Vec::new(),
            label: String::new(),
        })
    }

    pub fn encode(&mut self, device: &Device, list: sdk::List<Device>) -> Result<()> {
        if self.label != list.label() {
            list.label().clone_into(&mut self.label);
            set_name(&self.recorder.raw, &self.label);
        }
        self.views = device.views.current();
        self.scratch.reset();
        self.recorder.record(|out| {
            out.set_heaps(&self.views, &device.samplers.heap);
            let mut encoder = Encoder {
                device,
                list: &list,
                out,
                views: &self.views,
                scratch: &mut self.scratch,
                text: &mut self.text,
                colors: &[],
                occlusion_queries: ObjectId::NONE,
                bound: bind::Bound::default(),
            };
            list.commands().try_for_each(|command| encoder.translate(command))
        })
    }
}

struct Encoder<'a> {
    device: &'a Device,
    list: &'a sdk::List<'a, Device>,
    out: &'a mut Recorder,
    views: &'a Heap,
    scratch: &'a mut copy::Scratch,
    text: &'a mut Vec<u16>,
    /// The attachments of the render pass.
    colors: &'a [ColorAttachment],
    occlusion_queries: ObjectId,
    bound: bind::Bound<'a>,
}

impl<'a> Encoder<'a> {
    #[inline(always)]
    fn translate(&mut self, command: Command<'a>) -> Result<()> {
        let list = self.list;
        match command {
            Command::Barriers(barriers) => self.barriers(barriers)?,
            Command::BeginRenderPass(pass, colors) => self.begin_render_pass(pass, colors)?,
            Command::EndRenderPass(_) => self.end_render_pass()?,
            Command::BeginComputePass(_) => self.bound = bind::Bound::for_compute(),
            Command::EndComputePass(_) => {}
            Command::SetRenderPipeline(set) => self.set_render_pipeline(list.render_pipeline(set.pipeline)),
            Command::SetComputePipeline(set) => self.set_pipeline(list.compute_pipeline(set.pipeline)),
            Command::SetBindGroup(set, offsets) => self.set_bind_group(set.index, list.bind_group(set.group), offsets),
            Command::SetImmediates(_, words) => self.set_immediates(words),
            Command::SetVertexBuffer(set) => self.set_vertex_buffer(set),
            Command::SetIndexBuffer(set) => self.set_index_buffer(set)?,
            Command::SetViewport(viewport) => self.set_viewport(viewport),
            Command::SetScissor(scissor) => self.set_scissor(scissor),
            // SAFETY: the list is open.
            Command::SetBlendConstant(set) => unsafe { self.out.raw.OMSetBlendFactor(Some(&set.color)) },
            // SAFETY: the list is open.
            Command::SetStencilReference(set) => unsafe { self.out.raw.OMSetStencilRef(set.reference) },
            Command::Draw(draw) => self.draw(draw),
            Command::DrawIndexed(draw) => self.draw_indexed(draw),
            Command::DrawIndirect(draw) => self.draw_indirect(draw),
            Command::Dispatch(dispatch) => self.dispatch(dispatch),
            Command::DispatchIndirect(dispatch) => self.dispatch_indirect(dispatch),
            Command::ClearBuffer(clear) => self.clear_buffer(clear),
            Command::CopyBuffer(copy) => self.copy_buffer(copy),
            Command::CopyBufferToTexture(copy) => self.copy_buffer_to_texture(copy)?,
            Command::CopyTextureToBuffer(copy) => self.copy_texture_to_buffer(copy)?,
            Command::CopyTexture(copy) => self.copy_texture(copy)?,
            Command::BeginOcclusionQuery(begin) => self.begin_query(self.occlusion_queries, begin.query),
            Command::EndOcclusionQuery(end) => self.end_query(self.occlusion_queries, end.query),
            Command::BeginStatisticsQuery(begin) => self.begin_query(begin.set, begin.query),
            Command::EndStatisticsQuery(end) => self.end_query(end.set, end.query),
            Command::WriteTimestamp(write) => self.end_query(write.set, write.query),
            Command::ResolveQueries(resolve) => self.resolve_queries(resolve)?,
            Command::PushDebugGroup(_, name) => self.mark(name, ID3D12GraphicsCommandList::BeginEvent),
            // SAFETY: a group is open.
            Command::PopDebugGroup(_) => unsafe { self.out.raw.EndEvent() },
            Command::DebugMarker(_, name) => self.mark(name, ID3D12GraphicsCommandList::SetMarker),
            other => return Err(Error::unknown(other)),
        }
        Ok(())
    }

    fn mark(
        &mut self,
        name: &[u8],
        call: unsafe fn(&ID3D12GraphicsCommandList, u32, Option<*const std::ffi::c_void>, u32),
    ) {
        self.text.clear();
        self.text.extend(String::from_utf8_lossy(name).encode_utf16().chain([0]));
        let size = size_of_val(self.text.as_slice()) as u32;
        // SAFETY: the text is as long as stated, and ends in NUL.
        unsafe { call(&self.out.raw, PIX_UNICODE, Some(self.text.as_ptr().cast()), size) }
    }
}
