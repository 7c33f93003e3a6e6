//! The commands inside a pass. This loop is all that a draw costs in this backend.

use super::Encoder;
use crate::{convert, resource::QuerySet};
use ash::vk;
use rhi_abi::{
    Command, QueryKind, bytemuck,
    command::{
        Commands, Dispatch, Draw, DrawIndexed, DrawMesh, INDIRECT_ARGUMENTS, SetBindGroup, SetImmediates,
        SetIndexBuffer, SetVertexBuffer,
    },
    sdk::Result,
};

/// What the commands of a pass depend on.
struct Pass<'a> {
    bind_point: vk::PipelineBindPoint,
    queries: Option<&'a QuerySet>,
    layout: vk::PipelineLayout,
    stages: vk::ShaderStageFlags,
}

impl<'a> Encoder<'a> {
    /// Translates up to the end of the pass, and gives the commands that follow it.
    pub(super) fn pass(
        &mut self,
        mut commands: Commands<'a>,
        bind_point: vk::PipelineBindPoint,
        queries: Option<&'a QuerySet>,
    ) -> Result<Commands<'a>> {
        let mut pass = Pass { bind_point, queries, layout: Default::default(), stages: Default::default() };
        loop {
            commands = match bind_point {
                vk::PipelineBindPoint::COMPUTE => self.dispatches(commands, &pass)?,
                _ => self.draws(commands, &pass)?,
            };
            match commands.next() {
                Some(Command::EndRenderPass(_) | Command::EndComputePass(_)) | None => return Ok(commands),
                Some(command) => self.rare(command, &mut pass)?,
            }
        }
    }

    /// Translates the commands that may come with every draw, up to any other.
    #[inline(never)]
    fn draws(&self, mut commands: Commands<'a>, pass: &Pass) -> Result<Commands<'a>> {
        let (device, raw, list) = (self.device, self.raw, self.list);
        loop {
            // SAFETY: the host validated each command, and sets a pipeline before its groups and immediates.
            unsafe {
                if let Some((set, offsets)) = commands.next_if::<SetBindGroup>() {
                    let group = std::slice::from_ref(&list.bind_group(set.group).raw);
                    device.cmd_bind_descriptor_sets(raw, pass.bind_point, pass.layout, set.index, group, offsets);
                } else if let Some((draw, _)) = commands.next_if::<Draw>() {
                    device.cmd_draw(raw, draw.vertices, draw.instances, draw.first_vertex, draw.first_instance);
                } else if let Some((draw, _)) = commands.next_if::<DrawIndexed>() {
                    let DrawIndexed { indices, instances, first_index, base_vertex, first_instance } = *draw;
                    device.cmd_draw_indexed(raw, indices, instances, first_index, base_vertex, first_instance);
                } else if let Some((_, words)) = commands.next_if::<SetImmediates>() {
                    let (size, words) = (size_of_val(words) as u32, words.as_ptr().cast());
                    (device.fp_v1_0().cmd_push_constants)(raw, pass.layout, pass.stages, 0, size, words);
                } else if let Some((set, _)) = commands.next_if::<SetVertexBuffer>() {
                    device.cmd_bind_vertex_buffers(raw, set.slot, &[list.buffer(set.buffer).raw()], &[set.offset]);
                } else if let Some((set, _)) = commands.next_if::<SetIndexBuffer>() {
                    let format = convert::index_type(set.format)?;
                    device.cmd_bind_index_buffer(raw, list.buffer(set.buffer).raw(), set.offset, format);
                } else if let Some((scissor, _)) = commands.next_if() {
                    self.set_scissor(scissor);
                } else if let Some((draw, _)) = commands.next_if() {
                    self.draw_indirect(draw);
                } else {
                    return Ok(commands);
                }
            }
        }
    }

    /// The same for every dispatch.
    #[inline(never)]
    fn dispatches(&mut self, mut commands: Commands<'a>, pass: &Pass) -> Result<Commands<'a>> {
        let (device, raw, list) = (self.device, self.raw, self.list);
        loop {
            // SAFETY: as for draws.
            unsafe {
                if let Some((set, offsets)) = commands.next_if::<SetBindGroup>() {
                    let group = std::slice::from_ref(&list.bind_group(set.group).raw);
                    device.cmd_bind_descriptor_sets(raw, pass.bind_point, pass.layout, set.index, group, offsets);
                } else if let Some((barriers, _)) = commands.next_if() {
                    self.barriers(barriers)?;
                } else if let Some((&Dispatch { workgroups: [x, y, z] }, _)) = commands.next_if() {
                    device.cmd_dispatch(raw, x, y, z);
                } else if let Some((_, words)) = commands.next_if::<SetImmediates>() {
                    device.cmd_push_constants(raw, pass.layout, pass.stages, 0, bytemuck::cast_slice(words));
                } else {
                    return Ok(commands);
                }
            }
        }
    }

    fn rare(&mut self, command: Command, pass: &mut Pass) -> Result<()> {
        let (device, raw, list) = (self.device, self.raw, self.list);
        // SAFETY: the host validated each command.
        unsafe {
            match command {
                Command::SetRenderPipeline(set) => {
                    let pipeline = list.render_pipeline(set.pipeline);
                    (pass.layout, pass.stages) = (pipeline.layout, pipeline.stages);
                    device.cmd_bind_pipeline(raw, pass.bind_point, pipeline.handle.raw());
                }
                Command::SetComputePipeline(set) => {
                    let pipeline = list.compute_pipeline(set.pipeline);
                    (pass.layout, pass.stages) = (pipeline.layout, pipeline.stages);
                    device.cmd_bind_pipeline(raw, pass.bind_point, pipeline.handle.raw());
                }
                Command::SetViewport(viewport) => self.set_viewport(viewport),
                Command::SetBlendConstant(set) => device.cmd_set_blend_constants(raw, &set.color),
                Command::SetStencilReference(set) => {
                    device.cmd_set_stencil_reference(raw, vk::StencilFaceFlags::FRONT_AND_BACK, set.reference);
                }
                Command::DrawMesh(&DrawMesh { workgroups: [x, y, z] }) => {
                    self.context.meshes.cmd_draw_mesh_tasks(raw, x, y, z)
                }
                Command::DrawMeshIndirect(draw) => self.draw_mesh_indirect(&draw.records),
                Command::RunBundle(run) => {
                    let (list, batch) = (&list.bundle(run), &mut *self.batch);
                    Encoder { list, batch, ..*self }.pass(list.commands(), pass.bind_point, pass.queries)?;
                }
                Command::DispatchIndirect(dispatch) => {
                    let offset = dispatch.offset + u64::from(INDIRECT_ARGUMENTS);
                    device.cmd_dispatch_indirect(raw, list.buffer(dispatch.buffer).raw(), offset);
                }
                Command::BeginOcclusionQuery(begin) if let Some(set) = pass.queries => {
                    let flags =
                        convert::flags([(set.kind == QueryKind::ExactOcclusion, vk::QueryControlFlags::PRECISE)]);
                    device.cmd_begin_query(raw, set.raw(), begin.query, flags);
                }
                Command::EndOcclusionQuery(end) if let Some(set) = pass.queries => {
                    device.cmd_end_query(raw, set.raw(), end.query);
                }
                Command::BeginStatisticsQuery(begin) => {
                    device.cmd_begin_query(raw, list.query_set(begin.set).raw(), begin.query, Default::default());
                }
                Command::EndStatisticsQuery(end) => device.cmd_end_query(raw, list.query_set(end.set).raw(), end.query),
                other => self.anywhere(other)?,
            }
        }
        Ok(())
    }
}
