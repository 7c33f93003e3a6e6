//! The vertex and index buffers of a render pass.

use super::RenderPass;
use crate::{
    Result,
    base::MAX_VERTEX_BUFFERS,
    object::{Buffer, BufferSlice, RenderPipelineObject},
    wire::Bytes,
};
use bytemuck::NoUninit;
use rhi_abi::{
    BufferUsage, IndexFormat,
    command::{ObjectId, SetIndexBuffer, SetVertexBuffer},
};
use std::{ops::Range, sync::Arc};

/// OpenGL counts vertices, indices and instances in signed integers.
const MAX_ELEMENTS: u32 = i32::MAX as u32;

/// What is bound, and how far draws may reach.
#[derive(Default)]
pub(super) struct Vertices {
    sizes: [Option<u64>; MAX_VERTEX_BUFFERS],
    /// The limits below are out of date.
    pub stale: bool,
    pub vertex_limit: u32,
    pub instance_limit: u32,
    pub indices: Option<SetIndexBuffer>,
    pub index_limit: u32,
}

impl Vertices {
    #[inline]
    pub fn update_limits(&mut self, pipeline: &RenderPipelineObject) -> Result<()> {
        (self.vertex_limit, self.instance_limit) = (MAX_ELEMENTS, MAX_ELEMENTS);
        for read in &pipeline.input.reads {
            let missing =
                || invalid!(MissingState, "{} needs vertex buffer {}, which is not set", pipeline.slot, read.slot);
            let limit = if read.per_instance { &mut self.instance_limit } else { &mut self.vertex_limit };
            *limit = read.elements(self.sizes[read.slot].ok_or_else(missing)?).min(*limit);
        }
        self.stale = false;
        Ok(())
    }
}

impl RenderPass<'_> {
    /// Sets a vertex buffer, or a slice of one that starts at a multiple of 4.
    #[inline]
    pub fn set_vertex_buffer<'a>(&mut self, slot: u32, slice: impl Into<BufferSlice<'a>>) {
        let slice = slice.into();
        // A slot that has a buffer is within the limit.
        if let Some(&Some(before)) = self.vertices.sizes.get(slot as usize)
            && let Some(buffer) = self.retain_plain(slice, BufferUsage::VERTEX, 4)
            && let (offset, size) = (slice.start, slice.end - slice.start)
            && self.list.recording.stream.try_push(SetVertexBuffer { slot, buffer, offset, size }, &[])
        {
            self.vertices.stale |= size != before;
            self.vertices.sizes[slot as usize] = Some(size);
        } else {
            self.set_any_vertex_buffer(slot, slice);
        }
    }

    #[inline(never)]
    fn set_any_vertex_buffer(&mut self, slot: u32, slice: BufferSlice) {
        note!(self.list, set_vertex_buffer { slot, slice });
        let result = self
            .read_slice(slice, BufferUsage::VERTEX, 4)
            .and_then(|(buffer, bytes)| self.bind_vertices(slot, buffer, bytes));
        self.list.check("set_vertex_buffer", result);
    }

    /// Sets the index buffer, or a slice of one that starts at a whole index.
    #[inline]
    pub fn set_index_buffer<'a>(&mut self, slice: impl Into<BufferSlice<'a>>, format: IndexFormat) {
        let slice = slice.into();
        match self.retain_plain(slice, BufferUsage::INDEX, format.bytes()) {
            Some(buffer) => self.bind_indices(format, buffer, slice.start..slice.end),
            None => self.set_any_index_buffer(slice, format),
        }
    }

    #[inline(never)]
    fn set_any_index_buffer(&mut self, slice: BufferSlice, format: IndexFormat) {
        note!(self.list, set_index_buffer { slice, format });
        let result = self.read_slice(slice, BufferUsage::INDEX, format.bytes());
        let result = result.map(|(buffer, bytes)| self.bind_indices(format, buffer, bytes));
        self.list.check("set_index_buffer", result);
    }

    /// Sets vertices that are copied into the list's transient data.
    pub fn set_vertex_data<T: NoUninit>(&mut self, slot: u32, vertices: &[T]) {
        note!(self.list, set_vertex_data { slot, data: Bytes(bytemuck::cast_slice(vertices)) });
        let result = self
            .push_data(bytemuck::cast_slice(vertices))
            .and_then(|(buffer, bytes)| self.bind_vertices(slot, buffer, bytes));
        self.list.check("set_vertex_data", result);
    }

    /// Sets indices that are copied into the list's transient data.
    pub fn set_index_data<T: NoUninit>(&mut self, indices: &[T], format: IndexFormat) {
        note!(self.list, set_index_data { data: Bytes(bytemuck::cast_slice(indices)), format });
        let result = self
            .push_data(bytemuck::cast_slice(indices))
            .map(|(buffer, bytes)| self.bind_indices(format, buffer, bytes));
        self.list.check("set_index_data", result);
    }

    /// The common case of [`Self::read_slice`], with the same checks but no calls: some bytes that no pass can write.
    #[inline(always)]
    fn retain_plain(&mut self, slice: BufferSlice, usage: BufferUsage, alignment: u32) -> Option<ObjectId> {
        let (recording, BufferSlice { buffer: Buffer(buffer), start, end }) = (&mut *self.list.recording, slice);
        let is_plain = recording.journal.is_none()
            && Arc::ptr_eq(&buffer.slot.registry, &recording.registry)
            && buffer.usage.contains(usage)
            && !buffer.is_writable_in_passes()
            && start < end
            && end <= buffer.size
            && start & u64::from(alignment - 1) == 0;
        is_plain.then(|| recording.retain(buffer))
    }

    fn read_slice(&mut self, slice: BufferSlice, usage: BufferUsage, alignment: u32) -> Result<(ObjectId, Range<u64>)> {
        let (bytes, buffer) = (slice.resolve(&self.list.recording.registry)?, &slice.buffer.0);
        buffer.check_usage(usage)?;
        let aligned = bytes.start & u64::from(alignment - 1) == 0;
        ensure!(aligned, Alignment, "offset {} in {} must be a multiple of {alignment}", bytes.start, buffer.slot);
        Ok((self.list.recording.read_in_pass(buffer)?, bytes))
    }

    fn push_data(&mut self, bytes: &[u8]) -> Result<(ObjectId, Range<u64>)> {
        let start = self.list.push_to_ring(bytes)?;
        Ok((self.list.recording.retain(&self.list.owner.pool().store.transient), start..start + bytes.len() as u64))
    }

    fn bind_vertices(&mut self, slot: u32, buffer: ObjectId, bytes: Range<u64>) -> Result<()> {
        ensure_limit!(self.list.limits(), max_vertex_buffers, u64::from(slot) + 1, "the number of vertex buffers");
        let size = bytes.end - bytes.start;
        self.vertices.stale |= self.vertices.sizes[slot as usize].replace(size) != Some(size);
        if size > 0 {
            self.list.recording.stream.push(SetVertexBuffer { slot, buffer, offset: bytes.start, size });
        }
        Ok(())
    }

    #[inline(always)]
    fn bind_indices(&mut self, format: IndexFormat, buffer: ObjectId, bytes: Range<u64>) {
        let shift = format.bytes().trailing_zeros();
        let count = (bytes.end - bytes.start) >> shift;
        let command = SetIndexBuffer { format, buffer, offset: bytes.start, size: count << shift };
        self.vertices.index_limit = count.min(MAX_ELEMENTS.into()) as u32;
        if self.vertices.indices.replace(command) != Some(command) && count > 0 {
            self.list.recording.stream.push(command);
        }
    }
}
