//! The indirect calls that one dispatch checks, and the recording of that check.

use crate::{
    Result,
    record::{CommandList, tracker::WHOLE_BUFFER},
};
use bytemuck::{Pod, Zeroable};
use rhi_abi::{
    ObjectKind, Stages,
    command::{self as abi, Barrier, INDIRECT_STRIDE, ObjectId, State},
};

/// Both fit the portable size of a storage binding.
const MAX_RECORDS: u32 = 4_000_000;
const MAX_INPUT_BYTES: u64 = 128 << 20;
/// Arguments that lie this close are copied together.
const MOST_GAP_BYTES: u64 = 64;

// As in `check.wgsl`.
const WORKGROUP_SIZE: u32 = 64;
const KIND_SHIFT: u32 = 28;
const IS_COUNTED: u32 = 1 << 31;
const DRAWS: u32 = (1 << KIND_SHIFT) - 1;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::record) enum Kind {
    Draw = 0,
    Indexed = 1,
    Dispatch = 2,
    Mesh = 3,
}

/// How far the arguments of a call may reach.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub(in crate::record) struct Reach {
    /// Vertices, indices or workgroups.
    pub elements: u32,
    /// Or all the workgroups of a mesh draw.
    pub instances: u32,
    /// What is added to each first index.
    pub index_offset: u32,
}

/// A valid call for at least one draw or dispatch.
#[derive(Clone, Copy)]
pub(in crate::record) struct Call {
    pub kind: Kind,
    pub arguments: (ObjectId, u64),
    pub count: Option<(ObjectId, u64)>,
    pub draws: u32,
    pub stride: u32,
    pub reach: Reach,
}

/// One or more calls, as `check.wgsl` reads them. Places in the input are in words.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Job {
    first_lane: u32,
    first_record: u32,
    /// The draws, the kind, and whether a count lies just before the arguments.
    shape: u32,
    arguments: u32,
    stride: u32,
    reach: Reach,
}

#[derive(Default)]
pub(in crate::record) struct Batch {
    jobs: Vec<Job>,
    /// Their destination is still to be filled in.
    copies: Vec<abi::CopyBuffer>,
    input_bytes: u64,
    records: u32,
    /// The draws with their places in the stream. Their buffer is still to be filled in.
    pub draws: Vec<(usize, abi::DrawIndirect)>,
}

impl Kind {
    #[inline]
    pub fn argument_bytes(self) -> u32 {
        match self {
            Self::Draw => 16,
            Self::Indexed => 20,
            Self::Dispatch | Self::Mesh => 12,
        }
    }
}

impl Job {
    /// The invocations that share its draws. With a count they are few, so that their cost follows the count.
    fn lanes(&self) -> u32 {
        let draws = self.shape & DRAWS;
        if self.shape & IS_COUNTED == 0 { draws } else { draws.min(256).max(draws / 256) }
    }

    /// Takes on the next job's draw, if that goes on where its own end.
    #[inline]
    fn absorb(&mut self, next: &Self) -> bool {
        let draws = self.shape & DRAWS;
        let stride = if draws == 1 { next.arguments - self.arguments } else { self.stride };
        let goes_on = next.shape == self.shape - draws + 1
            && self.shape & IS_COUNTED == 0
            && next.reach == self.reach
            && next.arguments == self.arguments + draws * stride;
        if goes_on {
            (self.shape, self.stride) = (self.shape + 1, stride);
        }
        goes_on
    }
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    pub fn clear(&mut self) {
        self.jobs.clear();
        self.copies.clear();
        self.draws.clear();
        (self.input_bytes, self.records) = (0, 0);
    }

    /// Adds a call, and gives the command that draws its records, but for their buffer.
    #[inline]
    pub fn add(&mut self, &Call { kind, arguments, count, draws, stride, reach }: &Call) -> Result<abi::DrawIndirect> {
        let bytes = u64::from(draws - 1) * u64::from(stride) + u64::from(kind.argument_bytes());
        // The count gets a record of its own, after the draws.
        let records = u64::from(self.records) + u64::from(draws) + u64::from(count.is_some());
        let input = self.input_bytes + MOST_GAP_BYTES + 4 + bytes + (size_of::<Job>() * (self.jobs.len() + 1)) as u64;
        ensure!(
            records <= MAX_RECORDS.into() && input <= MAX_INPUT_BYTES,
            Limit,
            "a pass has at most {MAX_RECORDS} indirect draws, in {MAX_INPUT_BYTES} bytes; split it"
        );
        let most_gap = count.map(|count| self.gather(count, 4, MOST_GAP_BYTES)).map_or(MOST_GAP_BYTES, |_| 0);
        let job = Job {
            first_lane: 0,
            first_record: std::mem::replace(&mut self.records, records as u32),
            shape: draws | (kind as u32) << KIND_SHIFT | if count.is_some() { IS_COUNTED } else { 0 },
            arguments: self.gather(arguments, bytes, most_gap),
            stride: stride / 4,
            reach,
        };
        if !self.jobs.last_mut().is_some_and(|last| last.absorb(&job)) {
            self.jobs.push(job);
        }
        let place = |record: u32| u64::from(record) * u64::from(INDIRECT_STRIDE);
        let (offset, count_offset) = (place(job.first_record), count.map_or(u64::MAX, |_| place(self.records - 1)));
        Ok(abi::DrawIndirect { offset, count_offset, draws, indexed: kind as u32, ..Default::default() })
    }

    /// Plans the copy of some bytes into the input, and gives the word at which they will be.
    #[inline]
    fn gather(&mut self, (source, source_offset): (ObjectId, u64), size: u64, most_gap: u64) -> u32 {
        let gap = |last: &abi::CopyBuffer| source_offset.wrapping_sub(last.source_offset + last.size);
        match self.copies.last_mut() {
            Some(last) if last.source == source && gap(last) <= most_gap => {
                let more = gap(last) + size;
                last.size += more;
                self.input_bytes += more;
            }
            _ => {
                let (destination, destination_offset) = (ObjectId::NONE, self.input_bytes);
                self.copies.push(abi::CopyBuffer { source, destination, source_offset, destination_offset, size });
                self.input_bytes += size;
            }
        }
        ((self.input_bytes - size) / 4) as u32
    }
}

impl CommandList {
    /// Records the check of the batch, whose arguments must be readable by then. Gives the buffer of its records.
    pub(in crate::record) fn check_indirect(&mut self) -> Result<ObjectId> {
        let mut batch = std::mem::take(&mut self.recording.batch);
        let outcome = self.check_batch(&mut batch);
        batch.clear();
        self.recording.batch = batch;
        outcome
    }

    fn check_batch(&mut self, batch: &mut Batch) -> Result<ObjectId> {
        let mut lanes = 0;
        for job in &mut batch.jobs {
            job.first_lane = lanes;
            lanes += job.lanes();
        }
        let jobs = bytemuck::cast_slice(&batch.jobs);
        let (source_offset, size) = (self.push_to_ring(jobs)?, jobs.len() as u64);
        let output_bytes = u64::from(batch.records) * u64::from(INDIRECT_STRIDE);
        let (scratch, is_idle) = self.scratch((batch.input_bytes + size).max(output_bytes))?;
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
        // The check writes no record past a count, and a backend may draw those all the same.
        let clears = batch.jobs.iter().any(|job| job.shape & IS_COUNTED != 0);
        let copied_into = [input].into_iter().chain(clears.then_some(output));
        recording.push_barriers(copied_into.map(|buffer| barrier(buffer, State::Read, State::CopyDestination)));
        for copy in batch.copies.iter().chain([&table]) {
            recording.stream.push(abi::CopyBuffer { destination: input, ..*copy });
        }
        if clears {
            recording.stream.push(abi::ClearBuffer { offset: 0, size: output_bytes, buffer: output, reserved: 0 });
        }
        recording.push_barriers([
            barrier(input, State::CopyDestination, State::Read),
            barrier(output, if clears { State::CopyDestination } else { State::Read }, State::Storage),
        ]);
        let (pipeline, group) = (recording.retain(&scratch.pipeline.0), recording.retain(&scratch.group.0));
        let stream = &mut recording.stream;
        stream.push(abi::BeginComputePass {});
        stream.push(abi::SetComputePipeline { pipeline });
        stream.push(abi::SetBindGroup { index: 0, group });
        stream.push_with(abi::SetImmediates {}, &[(batch.input_bytes / 4) as u32, batch.jobs.len() as u32, lanes]);
        stream.push(abi::Dispatch { workgroups: [lanes.div_ceil(WORKGROUP_SIZE), 1, 1] });
        stream.push(abi::EndComputePass {});
        recording.push_barriers([barrier(output, State::Storage, State::Read)]);
        Ok(output)
    }
}
