//! Immediates that the browser has no room for.
//!
//! Each value is a block of one uniform buffer, chosen by a dynamic offset. Its binding is in a group that the pipeline
//! leaves free or, if there is none, is added to the last group.

use crate::{
    binding::{BindGroup, BindGroupLayout, create_group},
    convert::UNIFORM,
    js::{Gpu, Object},
    resource::create_buffer,
};
use rhi_abi::{
    BindingKind, LayoutEntry, Limits, Stages,
    sdk::{Error, Result},
};
use serde_json::json;

/// The greatest alignment that WebGPU may ask for.
pub(crate) const BLOCK_BYTES: u32 = 256;

/// A list's blocks are written just before it is submitted, so all lists use the same memory.
pub(crate) struct Blocks {
    pub buffer: Object,
    pub size: u32,
}

impl Blocks {
    pub fn new(gpu: &Gpu, size: u32) -> Result<Self> {
        Ok(Self { buffer: create_buffer(gpu, "immediates", size.into(), UNIFORM)?, size })
    }
}

/// The group of a pipeline layout that holds the buffer.
pub(crate) struct Carrier {
    pub index: u32,
    pub binding: u32,
    /// The place of its offset among the group's.
    pub place: usize,
    /// Whether the group is also one of the program's.
    pub is_shared: bool,
    pub layout: BindGroupLayout,
}

impl Carrier {
    pub fn new(gpu: &Gpu, groups: &[&BindGroupLayout], stages: Stages, limits: &Limits) -> Result<Self> {
        let uniforms =
            groups.iter().flat_map(|group| &group.entries).filter(|it| it.kind == BindingKind::UniformBuffer);
        let in_stage = |stage| uniforms.clone().filter(|entry| entry.stages.contains(stage)).count() as u64;
        let dynamic = uniforms.clone().filter(|entry| entry.dynamic).count() as u64;
        if dynamic >= limits.max_dynamic_uniform_buffers
            || stages.iter().any(|it| in_stage(it) >= limits.max_uniform_buffers)
        {
            return Err(Error::unsupported("in this browser its immediates need a uniform buffer, and none is left"));
        }
        let free = groups.iter().position(|group| group.entries.is_empty()).unwrap_or(groups.len());
        let index = free.min(limits.max_bind_groups as usize - 1);
        let mut entries = groups.get(index).map(|group| group.entries.clone()).unwrap_or_default();
        let is_shared = !entries.is_empty();
        // The entries ascend, so the first gap is at its own number.
        let binding = (0..).zip(&entries).take_while(|(number, entry)| entry.binding == *number).count();
        let place = entries[..binding].iter().filter(|entry| entry.dynamic).count();
        // A group that is shared keeps its form for every layout that has it.
        entries.insert(
            binding,
            LayoutEntry { binding: binding as u32, stages: Stages::CORE, dynamic: true, ..Default::default() },
        );
        Ok(Self {
            index: index as u32,
            binding: binding as u32,
            place,
            is_shared,
            layout: BindGroupLayout::new(gpu, entries)?,
        })
    }

    /// The number of the form of `group` that has the buffer.
    pub fn carrying(&self, gpu: &Gpu, group: &BindGroup, blocks: &Blocks) -> Result<u32> {
        let mut carrying = group.carrying.lock();
        if let Some((raw, _)) = carrying.as_ref().filter(|(_, size)| *size == blocks.size) {
            return Ok(raw.number);
        }
        let entry =
            json!({ "binding": self.binding, "resource": { "buffer": blocks.buffer.json(), "size": BLOCK_BYTES } });
        let raw = create_group(gpu, &self.layout, &[&group.entries[..], &[entry]].concat(), "")?;
        Ok(carrying.insert((raw, blocks.size)).0.number)
    }
}
