//! Pipelines, bind groups and buffers, as a pass sets them.

use super::Encoder;
use crate::{
    binding::{BindGroup, Dynamic},
    convert,
    pipeline::{Pipeline, RenderPipeline, VERTEX_SLOTS},
};
use rhi_abi::{
    command::{SetIndexBuffer, SetVertexBuffer},
    sdk::Result,
};
use rhi_shader::hlsl::MAX_GROUPS;
use windows::Win32::Graphics::{Direct3D::D3D_PRIMITIVE_TOPOLOGY, Direct3D12::*};

/// What is set in the current pass.
#[derive(Default)]
pub(super) struct Bound<'a> {
    pub compute: bool,
    pub pipeline: Option<&'a Pipeline>,
    /// The base constants, once they and the record beside them have been set under this root signature.
    pub base: Option<[u32; 3]>,
    tables: [Option<u32>; MAX_GROUPS],
    topology: D3D_PRIMITIVE_TOPOLOGY,
    vertices: [D3D12_VERTEX_BUFFER_VIEW; VERTEX_SLOTS],
    /// The slots whose views have changed since the list was given them.
    stale_slots: u32,
    used_slots: u32,
}

impl Bound<'_> {
    pub fn for_compute() -> Self {
        Self { compute: true, ..Self::default() }
    }
}

impl<'a> Encoder<'a> {
    pub(super) fn set_pipeline(&mut self, pipeline: &'a Pipeline) {
        let (bound, root) = (&mut self.bound, &pipeline.root);
        if bound.pipeline.is_none_or(|previous| previous.root.signature != root.signature) {
            self.out.set_signature(bound.compute, &root.signature);
            (bound.base, bound.tables) = (None, [None; MAX_GROUPS]);
            if let Some(parameter) = root.samplers {
                self.out.set_table(bound.compute, parameter, self.device.samplers.heap.gpu(0));
            }
        }
        bound.pipeline = Some(pipeline);
        // SAFETY: the pipeline outlives the list's execution.
        unsafe { self.out.raw.SetPipelineState(&pipeline.raw) }
    }

    pub(super) fn set_render_pipeline(&mut self, render: &'a RenderPipeline) {
        self.set_pipeline(&render.pipeline);
        let bound = &mut self.bound;
        if bound.topology != render.topology {
            bound.topology = render.topology;
            // SAFETY: the list is open.
            unsafe { self.out.raw.IASetPrimitiveTopology(render.topology) }
        }
        bound.used_slots = render.slots;
        for slot in slots(render.slots) {
            if bound.vertices[slot].StrideInBytes != render.strides[slot] {
                bound.vertices[slot].StrideInBytes = render.strides[slot];
                bound.stale_slots |= 1 << slot;
            }
        }
    }

    #[inline(always)]
    pub(super) fn set_bind_group(&mut self, index: u32, group: &BindGroup, offsets: &[u32]) {
        let Bound { compute, pipeline: Some(pipeline), .. } = self.bound else { return };
        let parameters = &pipeline.root.groups[index as usize];
        if let Some(table) = &group.table
            && self.bound.tables[index as usize].replace(table.range.start) != Some(table.range.start)
        {
            self.out.set_table(compute, parameters.table, self.views.gpu(table.range.start));
        }
        let (mut uniform, mut storage) = (parameters.first_uniform, 0);
        for (binding, &offset) in group.dynamic.iter().zip(offsets) {
            match *binding {
                Dynamic::Uniform { address } => {
                    self.out.set_uniform(compute, uniform, address + u64::from(offset));
                    uniform += 1;
                }
                Dynamic::Storage => {
                    self.out.set_constants(compute, parameters.storage_offsets, storage, &[offset]);
                    storage += 1;
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn set_immediates(&mut self, words: &[u32]) {
        if let Some(pipeline) = self.bound.pipeline.filter(|_| !words.is_empty()) {
            self.out.set_constants(self.bound.compute, pipeline.root.immediates, 0, words);
        }
    }

    #[inline(always)]
    pub(super) fn set_vertex_buffer(&mut self, set: &SetVertexBuffer) {
        let view = &mut self.bound.vertices[set.slot as usize];
        view.BufferLocation = self.list.buffer(set.buffer).address + set.offset;
        view.SizeInBytes = set.size as u32;
        self.bound.stale_slots |= 1 << set.slot;
    }

    /// A view holds its stride, which is known only once the pipeline is, so vertex buffers wait for the draw.
    #[inline(always)]
    pub(super) fn flush_vertex_buffers(&mut self) {
        let due = self.bound.stale_slots & self.bound.used_slots;
        self.bound.stale_slots ^= due;
        for slot in slots(due) {
            self.out.set_vertices(slot as u32, self.bound.vertices[slot]);
        }
    }

    #[inline(always)]
    pub(super) fn set_index_buffer(&mut self, set: &SetIndexBuffer) -> Result<()> {
        self.out.set_indices(D3D12_INDEX_BUFFER_VIEW {
            BufferLocation: self.list.buffer(set.buffer).address + set.offset,
            SizeInBytes: set.size as u32,
            Format: convert::index_format(set.format)?,
        });
        Ok(())
    }
}

/// The positions of the bits that are set.
#[inline(always)]
fn slots(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        slot
    })
}
