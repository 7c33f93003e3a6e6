//! Render passes.

use super::{
    List,
    counted::{Packed, is_packed},
    resolve::Detours,
};
use crate::{convert, device::Device};
use rhi_abi::{
    Encoding,
    command::*,
    sdk::{Error, Result},
};
use smallvec::SmallVec;
use std::ops::Range;

pub(super) fn begin<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    list: List,
    begin: &BeginRenderPass,
    colors: &[ColorAttachment],
    detours: &Detours,
) -> Result<wgpu::RenderPass<'e>> {
    // A pipeline drops its trailing holes too, since wgpu compares the two lists whole.
    let used = colors.iter().rposition(|color| color.view != ObjectId::NONE).map_or(0, |last| last + 1);
    let colors = colors[..used]
        .iter()
        .map(|color| color_attachment(list, color, detours))
        .collect::<Result<SmallVec<[_; 8]>>>()?;
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colors,
        depth_stencil_attachment: depth_attachment(list, &begin.depth)?,
        occlusion_query_set: begin.occlusion_queries.present().map(|set| &list.query_set(set).raw),
        ..Default::default()
    });
    // wgpu has no default for it, and refuses a draw that needs one.
    pass.set_blend_constant(wgpu::Color::TRANSPARENT);
    Ok(pass)
}

fn operations<T>(load: LoadOp, clear: T, discards: bool) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: if load == LoadOp::Clear { wgpu::LoadOp::Clear(clear) } else { wgpu::LoadOp::Load },
        store: if discards { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store },
    }
}

fn color_attachment<'a>(
    list: List<'a>,
    color: &ColorAttachment,
    detours: &'a Detours,
) -> Result<Option<wgpu::RenderPassColorAttachment<'a>>> {
    let Some(view) = color.view.present().map(|view| list.view(view)) else { return Ok(None) };
    let clear = convert::color(color.clear.map(|bits| match view.format.encoding() {
        Encoding::Uint => bits.into(),
        Encoding::Sint => bits.cast_signed().into(),
        _ => f32::from_bits(bits).into(),
    }));
    let view = view.attached()?;
    let is_volume = view.texture().dimension() == wgpu::TextureDimension::D3;
    Ok(Some(wgpu::RenderPassColorAttachment {
        view,
        depth_slice: is_volume.then_some(color.slice),
        resolve_target: color.resolve.present().map(|view| detours.target(list, view)).transpose()?,
        // wgpu tracks what is discarded by mip and layer, which would take a volume's other slices along.
        ops: operations(color.load, clear, color.store == StoreOp::Discard && !is_volume),
    }))
}

fn depth_attachment<'a>(
    list: List<'a>,
    depth: &DepthAttachment,
) -> Result<Option<wgpu::RenderPassDepthStencilAttachment<'a>>> {
    let Some(view) = depth.view.present().map(|view| list.view(view)) else { return Ok(None) };
    let writes = depth.read_only == 0;
    let depth_ops = operations(depth.depth_load, depth.clear_depth, depth.depth_store == StoreOp::Discard);
    let stencil_ops = operations(depth.stencil_load, depth.clear_stencil, depth.stencil_store == StoreOp::Discard);
    Ok(Some(wgpu::RenderPassDepthStencilAttachment {
        view: view.attached()?,
        depth_ops: (writes && view.format.has_depth()).then_some(depth_ops),
        stencil_ops: (writes && view.format.has_stencil()).then_some(stencil_ops),
    }))
}

fn range(first: u32, count: u32) -> Range<u32> {
    first..first.saturating_add(count)
}

/// Takes commands up to the end of the pass.
pub(super) fn encode(
    device: &Device,
    mut pass: wgpu::RenderPass,
    list: List,
    commands: &mut Commands,
    mut packed: Option<Packed>,
) -> Result<()> {
    let slice = |buffer, offset: u64, size: u64| list.buffer(buffer).raw.slice(offset..offset + size);
    for command in commands {
        match command {
            Command::EndRenderPass(_) => break,
            Command::SetRenderPipeline(set) => pass.set_pipeline(list.render_pipeline(set.pipeline)),
            Command::SetBindGroup(set, offsets) => {
                pass.set_bind_group(set.index, list.bind_group(set.group).fixed(), offsets)
            }
            Command::SetArrays(set, hidden) => {
                pass.set_bind_group(
                    set.index,
                    list.bind_group(set.group).arrays()?.lock().group(&device.raw, hidden),
                    &[],
                );
            }
            Command::SetImmediates(_, words) => pass.set_immediates(0, bytemuck::cast_slice(words)),
            Command::SetVertexBuffer(set) => pass.set_vertex_buffer(set.slot, slice(set.buffer, set.offset, set.size)),
            Command::SetIndexBuffer(set) => {
                pass.set_index_buffer(slice(set.buffer, set.offset, set.size), convert::index_format(set.format)?);
            }
            Command::SetViewport(&SetViewport { origin: [x, y], size: [width, height], depth: [near, far] }) => {
                pass.set_viewport(x, y, width, height, near, far);
            }
            Command::SetScissor(&SetScissor { origin: [x, y], size: [width, height] }) => {
                pass.set_scissor_rect(x, y, width, height);
            }
            Command::SetBlendConstant(set) => pass.set_blend_constant(convert::color(set.color.map(f64::from))),
            Command::SetStencilReference(set) => pass.set_stencil_reference(set.reference),
            Command::Draw(draw) => {
                pass.draw(range(draw.first_vertex, draw.vertices), range(draw.first_instance, draw.instances));
            }
            Command::DrawIndexed(draw) => {
                let instances = range(draw.first_instance, draw.instances);
                pass.draw_indexed(range(draw.first_index, draw.indices), draw.base_vertex, instances);
            }
            Command::DrawIndirect(draw) => match packed.as_mut().filter(|_| is_packed(device, draw)) {
                Some(packed) => packed.draw(&mut pass, draw),
                None => draw_indirect(&mut pass, &list.buffer(draw.buffer).raw, draw),
            },
            Command::DrawMesh(&DrawMesh { workgroups: [x, y, z] }) => pass.draw_mesh_tasks(x, y, z),
            Command::DrawMeshIndirect(DrawMeshIndirect { records }) => {
                arguments(records).for_each(|at| pass.draw_mesh_tasks_indirect(&list.buffer(records.buffer).raw, at));
            }
            Command::BeginOcclusionQuery(begin) => pass.begin_occlusion_query(begin.query),
            Command::EndOcclusionQuery(_) => pass.end_occlusion_query(),
            Command::WriteTimestamp(write) => pass.write_timestamp(&list.query_set(write.set).raw, write.query),
            Command::BeginStatisticsQuery(begin) => {
                pass.begin_pipeline_statistics_query(&list.query_set(begin.set).raw, begin.query);
            }
            Command::EndStatisticsQuery(_) => pass.end_pipeline_statistics_query(),
            Command::PushDebugGroup(_, name) => pass.push_debug_group(convert::name(name)),
            Command::PopDebugGroup(_) => pass.pop_debug_group(),
            Command::DebugMarker(_, name) => pass.insert_debug_marker(convert::name(name)),
            other => return Err(Error::unknown(other)),
        }
    }
    Ok(())
}

/// Where each call's arguments are. It is one call a record, because wgpu's multi-draw takes no stride. The records past
/// the count draw nothing.
fn arguments(draw: &DrawIndirect) -> impl Iterator<Item = u64> {
    (0..u64::from(draw.draws))
        .map(|record| draw.offset + record * u64::from(INDIRECT_STRIDE) + u64::from(INDIRECT_ARGUMENTS))
}

fn draw_indirect(pass: &mut wgpu::RenderPass, records: &wgpu::Buffer, draw: &DrawIndirect) {
    for arguments in arguments(draw) {
        if draw.indexed == 0 {
            pass.draw_indirect(records, arguments);
        } else {
            pass.draw_indexed_indirect(records, arguments);
        }
    }
}
