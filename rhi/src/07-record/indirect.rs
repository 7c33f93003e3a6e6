//! Draws and dispatches whose arguments are in a buffer.
//!
//! No API checks those arguments, so the backend never sees them. They are copied aside, and a compute shader turns
//! them into records that are either in range or empty.

use super::{CommandList, ComputePass, RenderPass, tracker::WHOLE_BUFFER};
use crate::{Result, object::Buffer};
use bytemuck::{Pod, Zeroable};
use rhi_abi::{
    BufferUsage, ObjectKind, Stages,
    command::{self as abi, Barrier, INDIRECT_STRIDE, ObjectId, State},
};
use smallvec::SmallVec;

const MAX_RECORDS: u32 = 1 << 18;
const INPUT_BYTES: u64 = 8 << 20;
const WORKGROUP_SIZE: u32 = 64;
const NO_COUNT: u32 = u32::MAX;

/// The arguments of indirect draws, in buffers with [`BufferUsage::INDIRECT`]. A `&Buffer` is one draw at its start.
///
/// A draw is four `u32`: vertices, instances, first vertex, first instance. An indexed draw is five: indices,
/// instances, first index, base vertex (an `i32`), first instance. One that reaches past the bound buffers, or has
/// more than 2³⁰ vertices in all, draws nothing. A pass may have 262,144 such draws, in 8 MiB of arguments.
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

#[derive(Clone, Copy)]
enum Kind {
    Draw = 0,
    Indexed = 1,
    Dispatch = 2,
}

/// One call, as `indirect.wgsl` reads it. Places in the input are in words.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Job {
    first_record: u32,
    draws: u32,
    kind: u32,
    arguments: u32,
    stride: u32,
    count: u32,
    /// Of vertices, indices or workgroups.
    limit: u32,
    instance_limit: u32,
    index_offset: u32,
}

/// The indirect calls that one dispatch checks.
#[derive(Default)]
pub(super) struct Batch {
    jobs: SmallVec<[Job; 4]>,
    /// Their destination is still to be filled in.
    copies: SmallVec<[abi::CopyBuffer; 4]>,
    input_bytes: u64,
    records: u32,
    /// The draws with their places in the stream. Their buffer is still to be filled in.
    draws: SmallVec<[(usize, abi::DrawIndirect); 4]>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    /// Adds a call, unless it is for no draws, and gives the offset of its first record.
    fn add(&mut self, list: &mut CommandList, call: Indirect, kind: Kind, limits: Job) -> Result<Option<u64>> {
        let size = match kind {
            Kind::Draw => 16,
            Kind::Indexed => 20,
            Kind::Dispatch => 12,
        };
        let (draws, stride) = (call.draws, call.stride.unwrap_or(size));
        ensure!(
            stride >= size && stride.is_multiple_of(4),
            Alignment,
            "the stride, {stride}, must be a multiple of 4 from {size} up"
        );
        let bytes = draws.checked_sub(1).map_or(0, |steps| u64::from(steps) * u64::from(stride) + u64::from(size));
        let arguments = self.gather(list, call.buffer, call.offset, bytes)?;
        let count = call.count.map(|(buffer, offset)| self.gather(list, buffer, offset, 4)).transpose()?;
        // The count gets a record of its own, after the draws.
        let records = u64::from(self.records) + u64::from(draws) + u64::from(count.is_some());
        let input = self.input_bytes + (size_of::<Job>() * (self.jobs.len() + 1)) as u64;
        let fits = records <= MAX_RECORDS.into() && input <= INPUT_BYTES;
        ensure!(fits, Limit, "a pass has at most {MAX_RECORDS} indirect draws, in {INPUT_BYTES} bytes; split it");
        if draws == 0 {
            return Ok(None);
        }
        let first_record = std::mem::replace(&mut self.records, records as u32);
        let count = count.unwrap_or(NO_COUNT);
        self.jobs.push(Job { first_record, draws, kind: kind as u32, arguments, stride: stride / 4, count, ..limits });
        Ok(Some(u64::from(first_record) * u64::from(INDIRECT_STRIDE)))
    }

    /// Plans the copy of some bytes into the input, and gives the word at which they will be.
    fn gather(&mut self, list: &mut CommandList, Buffer(buffer): &Buffer, offset: u64, size: u64) -> Result<u32> {
        buffer.slot.check_owner(&list.recording.registry)?;
        buffer.check_usage(BufferUsage::INDIRECT)?;
        buffer.check_words(offset, size)?;
        let (source, start) = (list.recording.read_in_pass(buffer)?, self.input_bytes);
        self.input_bytes += size;
        match self.copies.last_mut() {
            Some(last) if last.source == source && last.source_offset + last.size == offset => last.size += size,
            _ if size == 0 => {}
            _ => self.copies.push(abi::CopyBuffer {
                source,
                source_offset: offset,
                destination_offset: start,
                size,
                ..Default::default()
            }),
        }
        Ok((start / 4) as u32)
    }
}

impl CommandList {
    /// Records the check of a batch, whose arguments must be readable by then. Gives the buffer of its records.
    pub(super) fn check_indirect(&mut self, batch: &Batch) -> Result<ObjectId> {
        let jobs = bytemuck::cast_slice(&batch.jobs);
        let (source_offset, size) = (self.push_to_ring(jobs)?, jobs.len() as u64);
        let (scratch, is_idle) =
            self.scratch((batch.input_bytes + size).max((batch.records * INDIRECT_STRIDE).into()))?;
        let recording = &mut *self.recording;
        let (input, output) = (recording.retain(&scratch.input.0), recording.retain(&scratch.output.0));
        for &(position, draw) in &batch.draws {
            recording.stream.replace(position, abi::DrawIndirect { buffer: output, ..draw });
        }
        let source = recording.retain(&self.owner.pool().store.transient);
        let table =
            abi::CopyBuffer { source, source_offset, destination_offset: batch.input_bytes, size, destination: input };
        let barrier = |object, before, after| Barrier {
            kind: ObjectKind::Buffer,
            object,
            before,
            after,
            range: WHOLE_BUFFER,
            stages: if before == State::Storage { Stages::COMPUTE } else { Stages::empty() },
            is_idle: is_idle && before == State::Read,
            ..Barrier::default()
        };
        recording.push_barriers([barrier(input, State::Read, State::CopyDestination)]);
        for copy in batch.copies.iter().chain([&table]) {
            recording.stream.push(abi::CopyBuffer { destination: input, ..*copy });
        }
        recording.push_barriers([
            barrier(input, State::CopyDestination, State::Read),
            barrier(output, State::Read, State::Storage),
        ]);
        let (pipeline, group) = (recording.retain(&scratch.pipeline.0), recording.retain(&scratch.group.0));
        let stream = &mut recording.stream;
        stream.push(abi::BeginComputePass {});
        stream.push(abi::SetComputePipeline { pipeline });
        stream.push(abi::SetBindGroup { index: 0, group });
        stream.push_with(
            abi::SetImmediates {},
            &[(batch.input_bytes / 4) as u32, batch.jobs.len() as u32, batch.records],
        );
        stream.push(abi::Dispatch { workgroups: [batch.records.div_ceil(WORKGROUP_SIZE), 1, 1] });
        stream.push(abi::EndComputePass {});
        recording.push_barriers([barrier(output, State::Storage, State::Read)]);
        Ok(output)
    }
}

impl RenderPass<'_> {
    /// Draws vertices, with arguments from a buffer.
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

    fn push_indirect(&mut self, call: Indirect, kind: Kind, limit: u32, index_offset: u32) -> Result<()> {
        let instance_limit = self.vertices.instance_limit;
        let offset = self.indirect.add(
            &mut self.list,
            call,
            kind,
            Job { limit, instance_limit, index_offset, ..Job::default() },
        )?;
        // An empty buffer is never sent to the backend, so neither is a draw that would use one.
        let Some(offset) = offset.filter(|_| limit.min(instance_limit).min(self.vertices.vertex_limit) > 0) else {
            return Ok(());
        };
        let draws = call.draws;
        let count_offset = call.count.map_or(u64::MAX, |_| offset + u64::from(draws * INDIRECT_STRIDE));
        self.list.recording.statistics.draws += u64::from(draws);
        let draw = abi::DrawIndirect { offset, count_offset, draws, indexed: kind as u32, ..Default::default() };
        self.indirect.draws.push((self.list.recording.stream.words().len(), draw));
        self.list.recording.stream.push(draw);
        Ok(())
    }
}

impl ComputePass<'_> {
    /// Runs the workgroups that three `u32` in a buffer count, at an offset that is a multiple of 4. It runs none if a
    /// count is above `max_workgroups`.
    pub fn dispatch_indirect(&mut self, buffer: &Buffer, offset: u64) {
        note!(self.list, dispatch_indirect { buffer, offset });
        let mut dispatch = || {
            self.suspend();
            let (mut batch, limit) =
                (Batch::default(), self.list.limits().max_workgroups.try_into().unwrap_or(u32::MAX));
            self.list.recording.begin_scope();
            batch.add(
                &mut self.list,
                Indirect::new(buffer, offset),
                Kind::Dispatch,
                Job { limit, ..Job::default() },
            )?;
            self.list.recording.emit_barriers();
            let buffer = self.list.check_indirect(&batch)?;
            self.run(Some(abi::DispatchIndirect { offset: 0, buffer, reserved: 0 }))
        };
        let result = dispatch();
        self.list.check("dispatch_indirect", result);
    }
}
