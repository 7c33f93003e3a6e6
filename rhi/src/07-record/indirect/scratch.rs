//! The buffers in which indirect calls are checked. Each list under way has its own, so none waits for another's.

use crate::{
    Result,
    object::{BindGroup, BindGroupDesc, Buffer, BufferObject, ComputePipeline, ComputePipelineDesc, Maker},
    record::CommandList,
    shader::Shader,
};
use parking_lot::Mutex;
use rhi_abi::{BufferUsage, Memory};
use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};
use web_time::Instant;

const LEAST_BYTES: u64 = 32 << 10;
/// Idle memory above this is freed once it has been unused for a while.
const KEPT_IDLE_BYTES: u64 = 4 << 20;
const UNUSED_TIME: Duration = Duration::from_secs(1);

pub(in crate::record) struct Scratch {
    pub pipeline: ComputePipeline,
    pub group: BindGroup,
    pub input: Buffer,
    pub output: Buffer,
    /// Of each buffer.
    bytes: u64,
}

/// They go round from list to list.
#[derive(Default)]
pub(in crate::record) struct Scratches {
    pipeline: OnceLock<ComputePipeline>,
    /// Those that no list holds and no submission uses, oldest first.
    idle: Mutex<Vec<(Arc<Scratch>, Instant)>>,
}

impl Scratches {
    /// Takes back those of a list which has run, but for any that another part of that list still holds.
    pub fn give_back(&self, scratches: &mut Vec<Arc<Scratch>>) {
        let mut idle = self.idle.lock();
        idle.extend(scratches.drain(..).filter(|it| Arc::strong_count(it) == 1).map(|it| (it, Instant::now())));
        let bytes: u64 = idle.iter().map(|(scratch, _)| 2 * scratch.bytes).sum();
        let spare = (bytes > KEPT_IDLE_BYTES && idle[0].1.elapsed() >= UNUSED_TIME).then(|| idle.remove(0));
        drop(idle);
        drop(spare);
    }

    /// Frees all that are idle.
    pub fn release(&self) {
        let idle = std::mem::take(&mut *self.idle.lock());
        drop(idle);
    }

    fn reuse(&self, bytes: u64) -> Option<Arc<Scratch>> {
        let mut idle = self.idle.lock();
        let fitting = (0..idle.len()).rev().filter(|&index| idle[index].0.bytes >= bytes);
        let best = fitting.min_by_key(|&index| idle[index].0.bytes)?;
        Some(idle.remove(best).0)
    }

    fn create(&self, maker: &Maker, bytes: u64) -> Result<Scratch> {
        let pipeline = match self.pipeline.get() {
            Some(pipeline) => pipeline.clone(),
            None => {
                let shader = Shader::new(crate::include_wgsl!("check.wgsl"))?;
                let made = maker.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
                // Two threads may both make one, and the first is kept.
                self.pipeline.get_or_init(|| made).clone()
            }
        };
        let bytes = bytes.next_power_of_two().max(LEAST_BYTES);
        let buffer =
            |label, usage| Buffer(BufferObject::scratch(maker.registry(), label, bytes, usage, Memory::Device));
        let input = buffer("indirect arguments", BufferUsage::STORAGE);
        let output = buffer("indirect records", BufferUsage::INDIRECT | BufferUsage::STORAGE | BufferUsage::VERTEX);
        let group = maker.create_bind_group(
            &BindGroupDesc::new(&pipeline.bind_group_layout(0)?).buffer(0, &input).buffer(1, &output),
        )?;
        Ok(Scratch { pipeline, group, input, output, bytes })
    }
}

impl CommandList {
    /// Buffers of at least this size, and whether they are idle, as they are until the list's first use of them.
    pub(super) fn scratch(&mut self, bytes: u64) -> Result<(Arc<Scratch>, bool)> {
        let (own, shared) = (&mut self.recording.scratches, &self.owner.pool().scratches);
        let count = own.len();
        loop {
            if let Some(scratch) = own.last().filter(|scratch| scratch.bytes >= bytes) {
                return Ok((scratch.clone(), own.len() > count));
            }
            match shared.reuse(bytes) {
                Some(scratch) => own.push(scratch),
                None => self.owner.hold(&mut |maker| shared.create(maker, bytes).map(|made| own.push(made.into())))?,
            }
        }
    }
}
