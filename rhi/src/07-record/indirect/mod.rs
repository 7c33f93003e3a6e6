//! Draws and dispatches whose arguments are in a buffer.
//!
//! No API checks those arguments, so the backend never sees them. They are copied aside, and a compute shader turns
//! them into records that are either in range or empty.

mod batch;
mod scratch;

pub(super) use batch::{Batch, Call, Kind};
pub(super) use scratch::{Scratch, Scratches};

use super::{ComputePass, Recording, RenderPass, query::Counting};
use crate::{Result, object::Buffer};
use batch::Reach;
use rhi_abi::{
    BufferUsage, MAX_MESH_GRID, MAX_MESH_GRID_SIDE,
    command::{self as abi, ObjectId},
};

/// A header and the struct.
const COMMAND_WORDS: usize = 1 + size_of::<abi::DrawIndirect>() / 8;

/// The arguments of indirect draws, in buffers with [`BufferUsage::INDIRECT`]. A `&Buffer` is one draw at its start.
///
/// A draw is four `u32`: vertices, instances, first vertex, first instance. An indexed draw is five: indices,
/// instances, first index, base vertex (an `i32`), first instance. One that reaches past the bound buffers, or has
/// more than 2³⁰ vertices in all, draws nothing. A pass may have four million such draws, in 128 MiB of arguments.
#[derive(Clone, Copy, Debug)]
pub struct Indirect<'a> {
    buffer: &'a Buffer,
    offset: u64,
    draws: u32,
    stride: Option<u32>,
    count: Option<(&'a Buffer, u64)>,
}

wire!(Indirect<'a> { buffer, offset, draws, stride, count });

impl<'a> From<&'a Buffer> for Indirect<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self::new(buffer, 0)
    }
}

impl<'a> Indirect<'a> {
    /// One draw, at an offset that is a multiple of 4.
    #[inline]
    pub fn new(buffer: &'a Buffer, offset: u64) -> Self {
        Self { buffer, offset, draws: 1, stride: None, count: None }
    }

    setters! {
        /// Sets the number of draws.
        draws: u32,
        /// Sets the bytes from one draw to the next, a multiple of 4, if there are gaps.
        stride: u32,
    }

    /// Draws only as many as the `u32` at this place says, and at most [`Self::draws`].
    #[must_use]
    pub fn count(self, buffer: &'a Buffer, offset: u64) -> Self {
        Self { count: Some((buffer, offset)), ..self }
    }
}

impl Recording {
    /// Checks a call, and gives it unless it is for no draws.
    #[inline(always)]
    fn indirect_call(&mut self, call: Indirect, kind: Kind, reach: Reach) -> Result<Option<Call>> {
        let size = kind.argument_bytes();
        let (draws, stride) = (call.draws, call.stride.unwrap_or(size));
        ensure!(
            stride >= size && stride.is_multiple_of(4),
            Alignment,
            "the stride, {stride}, must be a multiple of 4 from {size} up"
        );
        let bytes = draws.checked_sub(1).map_or(0, |steps| u64::from(steps) * u64::from(stride) + u64::from(size));
        let arguments = self.read_arguments(call.buffer, call.offset, bytes)?;
        let count = call.count.map(|(buffer, offset)| self.read_arguments(buffer, offset, 4)).transpose()?;
        Ok((draws > 0).then_some(Call { kind, arguments, count, draws, stride, reach }))
    }

    #[inline(always)]
    fn read_arguments(&mut self, Buffer(buffer): &Buffer, offset: u64, size: u64) -> Result<(ObjectId, u64)> {
        buffer.slot.check_owner(&self.registry)?;
        buffer.check_usage(BufferUsage::INDIRECT)?;
        buffer.check_words(offset, size)?;
        Ok((self.read_in_pass(buffer)?, offset))
    }
}

impl RenderPass<'_> {
    /// Draws vertices, with arguments from a buffer.
    #[inline]
    pub fn draw_indirect<'a>(&mut self, arguments: impl Into<Indirect<'a>>) {
        let arguments = arguments.into();
        note!(self.list, draw_indirect { arguments });
        let result =
            self.prepare().and_then(|()| self.push_indirect(arguments, Kind::Draw, self.vertices.vertex_limit, 0));
        self.list.check("draw_indirect", result);
    }

    /// Draws indices, with arguments from a buffer.
    pub fn draw_indexed_indirect<'a>(&mut self, arguments: impl Into<Indirect<'a>>) {
        let arguments = arguments.into();
        note!(self.list, draw_indexed_indirect { arguments });
        let result = self.prepare_indexed().and_then(|indices| {
            let index_offset = u32::try_from(indices.offset / u64::from(indices.format.bytes())).unwrap_or(u32::MAX);
            let limit = self.vertices.index_limit.min(u32::MAX - index_offset);
            let rebinds = indices.offset > 0 && indices.size > 0;
            if let Some(draft) = &mut self.draft {
                draft.is_fixed_in_place |= self.list.recording.is_ring(indices.buffer);
            }
            if rebinds {
                self.list.recording.stream.push(abi::SetIndexBuffer {
                    offset: 0,
                    size: indices.offset + indices.size,
                    ..indices
                });
            }
            self.push_indirect(arguments, Kind::Indexed, limit, index_offset)?;
            if rebinds {
                self.list.recording.stream.push(indices);
            }
            Ok(())
        });
        self.list.check("draw_indexed_indirect", result);
    }

    pub(super) fn push_mesh_indirect(&mut self, call: Indirect) -> Result<()> {
        let reach = Reach { elements: MAX_MESH_GRID_SIDE, instances: MAX_MESH_GRID, index_offset: 0 };
        self.list.recording.indirect_call(call, Kind::Mesh, reach)?.map_or(Ok(()), |call| self.push_call(call))
    }

    #[inline(always)]
    fn push_indirect(&mut self, call: Indirect, kind: Kind, elements: u32, index_offset: u32) -> Result<()> {
        let (recording, instances) = (&mut *self.list.recording, self.vertices.instance_limit);
        let call = recording.indirect_call(call, kind, Reach { elements, instances, index_offset })?;
        // An empty buffer is never sent to the backend, so neither is a draw that would use one.
        let call = call.filter(|_| elements.min(instances).min(self.vertices.vertex_limit) > 0);
        call.map_or(Ok(()), |call| self.push_call(call))
    }

    #[inline(always)]
    fn push_call(&mut self, call: Call) -> Result<()> {
        let recording = &mut *self.list.recording;
        let (draw, position) = (recording.batch.add(&call)?, recording.stream.words().len());
        recording.statistics.draws += u64::from(call.draws);
        // Draws with nothing between them become one call of the backend's.
        let goes_on = |(start, last): &&mut (usize, abi::DrawIndirect)| {
            start + COMMAND_WORDS == position
                && last.indexed == draw.indexed
                && last.count_offset & draw.count_offset == u64::MAX
        };
        if let Some(draft) = &mut self.draft {
            draft.indirect.push((position, call));
        } else if let Some((_, last)) = recording.batch.draws.last_mut().filter(goes_on) {
            last.draws += draw.draws;
            return Ok(());
        } else {
            recording.batch.draws.push((position, draw));
        }
        match call.kind {
            Kind::Mesh => recording.stream.push(abi::DrawMeshIndirect { records: draw }),
            _ => recording.stream.push(draw),
        }
        Ok(())
    }
}

impl ComputePass<'_> {
    /// Runs the workgroups that three `u32` in a buffer count, at an offset that is a multiple of 4. It runs none if a
    /// count is above `max_workgroups`.
    pub fn dispatch_indirect(&mut self, buffer: &Buffer, offset: u64) {
        note!(self.list, dispatch_indirect { buffer, offset });
        let mut dispatch = || {
            let is_late = matches!(self.counting, Counting::Open(_));
            ensure!(!is_late, Query, "in a statistics query, an indirect dispatch comes first; give it one of its own");
            self.suspend();
            let elements = self.list.limits().max_workgroups.try_into().unwrap_or(u32::MAX);
            let (recording, reach) = (&mut *self.list.recording, Reach { elements, ..Reach::default() });
            recording.begin_scope();
            if let Some(call) = recording.indirect_call(Indirect::new(buffer, offset), Kind::Dispatch, reach)? {
                recording.batch.add(&call)?;
            }
            recording.emit_barriers();
            let buffer = self.list.check_indirect()?;
            self.run(Some(abi::DispatchIndirect { offset: 0, buffer, reserved: 0 }))
        };
        let result = dispatch();
        self.list.check("dispatch_indirect", result);
    }
}
