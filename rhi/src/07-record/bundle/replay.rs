//! Making a bundle's calls again from its stream. That is how logs and captures see them, and how they are checked
//! against reloaded shaders.

use super::Bundled;
use crate::{
    backend::{Object, downcast},
    object::{BindGroup, Buffer},
    record::{Indirect, RenderPass, indirect::Kind},
};
use rhi_abi::command::{Command, Commands, ObjectId, SetIndexBuffer};
use smallvec::SmallVec;
use std::sync::Arc;

impl Bundled {
    pub(super) fn replay(&self, pass: &mut RenderPass) {
        let (mut indirect, mut indices, mut transient_start) = (self.draft.indirect.iter(), None, None);
        // Each id stands for an object of the kind that its command takes, so no step is ever left out.
        let mut step = |command| {
            match command {
                Command::SetRenderPipeline(set) => {
                    let place = self.draft.pipelines.binary_search_by_key(&set.pipeline.0, |(id, _)| id.0).ok()?;
                    pass.set_pipeline(&self.draft.pipelines[place].1);
                }
                Command::SetBindGroup(set, offsets) => {
                    let (group, mut offsets) =
                        (BindGroup::new(self.object(set.group)?), SmallVec::<[_; 8]>::from(offsets));
                    for (offset, _) in offsets.iter_mut().zip(&group.0.dynamic).filter(|(_, it)| it.available.is_none())
                    {
                        let start = transient_start.get_or_insert_with(|| pass.push_uniform_bytes(&self.transient));
                        *offset = start.wrapping_add(*offset);
                    }
                    pass.set_bind_group(set.index, &group, &offsets);
                }
                Command::SetImmediates(_, words) => pass.set_immediate_bytes(bytemuck::cast_slice(words)),
                Command::SetVertexBuffer(set) => match self.buffer(set.buffer)? {
                    ring if ring.0.scratch => pass.set_vertex_data(set.slot, self.data(set.offset, set.size)),
                    buffer => pass.set_vertex_buffer(set.slot, buffer.slice(set.offset..set.offset + set.size)),
                },
                Command::SetIndexBuffer(set) => self.set_indices(pass, indices.insert(*set))?,
                Command::Draw(draw) => pass.draw(
                    draw.first_vertex..draw.first_vertex + draw.vertices,
                    draw.first_instance..draw.first_instance + draw.instances,
                ),
                Command::DrawIndexed(draw) => pass.draw_indexed(
                    draw.first_index..draw.first_index + draw.indices,
                    draw.base_vertex,
                    draw.first_instance..draw.first_instance + draw.instances,
                ),
                Command::DrawMesh(draw) => pass.draw_mesh(draw.workgroups),
                Command::DrawIndirect(_) | Command::DrawMeshIndirect(_) => {
                    let (_, call) = indirect.next()?;
                    let buffer = self.buffer(call.arguments.0)?;
                    let count = call.count.and_then(|(id, offset)| Some((self.buffer(id)?, offset)));
                    let arguments = Indirect::new(&buffer, call.arguments.1).draws(call.draws).stride(call.stride);
                    let arguments = count.iter().fold(arguments, |all, (buffer, offset)| all.count(buffer, *offset));
                    if call.kind != Kind::Indexed {
                        let draw = if call.kind == Kind::Mesh {
                            RenderPass::draw_mesh_indirect
                        } else {
                            RenderPass::draw_indirect
                        };
                        draw(pass, arguments);
                        return Some(());
                    }
                    // The stream has bound the index buffer from its start.
                    if let Some(whole) = indices.filter(|_| call.reach.index_offset > 0) {
                        let offset = u64::from(call.reach.index_offset) * u64::from(whole.format.bytes());
                        self.set_indices(pass, &SetIndexBuffer { offset, size: whole.size - offset, ..whole })?;
                    }
                    pass.draw_indexed_indirect(arguments);
                }
                Command::PushDebugGroup(_, name) => pass.begin_debug_group(str::from_utf8(name).ok()?),
                Command::PopDebugGroup(_) => pass.end_debug_group(),
                Command::DebugMarker(_, name) => pass.debug_marker(str::from_utf8(name).ok()?),
                _ => return None,
            }
            Some(())
        };
        for command in Commands::new(self.stream.words()) {
            let is_made = step(command).is_some();
            debug_assert!(is_made, "a bundle holds {command:?}");
        }
    }

    fn set_indices(&self, pass: &mut RenderPass, set: &SetIndexBuffer) -> Option<()> {
        match self.buffer(set.buffer)? {
            ring if ring.0.scratch => pass.set_index_data(self.data(set.offset, set.size), set.format),
            buffer => pass.set_index_buffer(buffer.slice(set.offset..set.offset + set.size), set.format),
        }
        Some(())
    }

    fn data(&self, offset: u64, size: u64) -> &[u8] {
        &self.transient[offset as usize..][..size as usize]
    }

    fn buffer(&self, id: ObjectId) -> Option<Buffer> {
        self.object(id).map(Buffer)
    }

    fn object<T: Object>(&self, id: ObjectId) -> Option<Arc<T>> {
        downcast(&self.objects[id.0 as usize - 1].1)
    }
}
