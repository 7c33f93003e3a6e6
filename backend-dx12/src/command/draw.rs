//! Draws and dispatches, with the base values that Direct3D's built-ins leave out.

use super::Encoder;
use crate::{gpu::Gpu, pipeline::root::Root, resource::Buffer};
use rhi_abi::{
    command::*,
    sdk::{Error, Result},
};
use windows::Win32::Graphics::Direct3D12::*;

/// How `ExecuteIndirect` reads the host's records.
pub(crate) struct IndirectSignatures {
    draw: ID3D12CommandSignature,
    draw_indexed: ID3D12CommandSignature,
    dispatch: ID3D12CommandSignature,
}

type Choice = fn(&IndirectSignatures) -> &ID3D12CommandSignature;

impl IndirectSignatures {
    /// With a root signature and the parameter of its base, they set that from each record too.
    pub fn new(gpu: &Gpu, base: Option<(&ID3D12RootSignature, u32)>) -> Result<Self> {
        let constants = base.map(|(_, parameter)| D3D12_INDIRECT_ARGUMENT_DESC {
            Type: D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT,
            Anonymous: D3D12_INDIRECT_ARGUMENT_DESC_0 {
                Constant: D3D12_INDIRECT_ARGUMENT_DESC_0_1 {
                    RootParameterIndex: parameter,
                    DestOffsetIn32BitValues: 0,
                    Num32BitValuesToSet: INDIRECT_ARGUMENTS / 4,
                },
            },
        });
        let signature = |kind| {
            let call = D3D12_INDIRECT_ARGUMENT_DESC { Type: kind, ..Default::default() };
            let arguments: Vec<_> = constants.into_iter().chain([call]).collect();
            let desc = D3D12_COMMAND_SIGNATURE_DESC {
                ByteStride: INDIRECT_STRIDE,
                NumArgumentDescs: arguments.len() as u32,
                pArgumentDescs: arguments.as_ptr(),
                NodeMask: 0,
            };
            let (root, mut signature) = (base.map(|(root, _)| root), None);
            // SAFETY: the pointers are to locals. It has a root signature exactly if it changes a root argument.
            gpu.outcome("CreateCommandSignature", unsafe {
                gpu.raw.CreateCommandSignature(&desc, root, &mut signature)
            })?;
            signature.ok_or_else(|| Error::failed("Direct3D returned no command signature"))
        };
        Ok(Self {
            draw: signature(D3D12_INDIRECT_ARGUMENT_TYPE_DRAW)?,
            draw_indexed: signature(D3D12_INDIRECT_ARGUMENT_TYPE_DRAW_INDEXED)?,
            dispatch: signature(D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH)?,
        })
    }
}

impl<'a> Encoder<'a> {
    #[inline(always)]
    pub(super) fn draw(&mut self, draw: &Draw) {
        self.flush_vertex_buffers();
        self.set_base([draw.first_vertex, draw.first_instance, 0]);
        self.out.draw(draw.vertices, draw.instances, draw.first_vertex, draw.first_instance);
    }

    #[inline(always)]
    pub(super) fn draw_indexed(&mut self, draw: &DrawIndexed) {
        self.flush_vertex_buffers();
        self.set_base([draw.base_vertex as u32, draw.first_instance, 0]);
        self.out.draw_indexed(draw.indices, draw.instances, draw.first_index, draw.base_vertex, draw.first_instance);
    }

    pub(super) fn dispatch(&mut self, dispatch: &Dispatch) {
        self.set_base(dispatch.workgroups);
        self.out.dispatch(dispatch.workgroups);
    }

    pub(super) fn draw_indirect(&mut self, draw: &DrawIndirect) {
        self.flush_vertex_buffers();
        let signature: Choice = if draw.indexed != 0 { |all| &all.draw_indexed } else { |all| &all.draw };
        let count_offset = (draw.count_offset != u64::MAX).then_some(draw.count_offset);
        self.run_records(signature, self.list.buffer(draw.buffer), draw.offset, draw.draws, count_offset);
    }

    pub(super) fn dispatch_indirect(&mut self, dispatch: &DispatchIndirect) {
        self.run_records(|all| &all.dispatch, self.list.buffer(dispatch.buffer), dispatch.offset, 1, None);
    }

    fn run_records(&mut self, choose: Choice, buffer: &Buffer, offset: u64, records: u32, count_offset: Option<u64>) {
        let (compute, signature) = (self.bound.compute, choose(&self.device.indirect));
        let arguments = |record| (buffer.raw(), record + u64::from(INDIRECT_ARGUMENTS));
        let Some(root) = self.root_with_base() else {
            return self.out.execute_indirect(compute, signature, arguments(offset), records, count_offset);
        };
        // Direct3D leaves at zero the constants that a signature has set.
        self.set_base([0; 3]);
        if let Some(signatures) = self.bound.pipeline.and_then(|pipeline| pipeline.indirect.as_deref()) {
            return self.out.execute_indirect(
                compute,
                choose(signatures),
                (buffer.raw(), offset),
                records,
                count_offset,
            );
        }
        for record in (offset..).step_by(INDIRECT_STRIDE as usize).take(records as usize) {
            self.out.set_readable(compute, root.record, buffer.address + record);
            self.out.execute_indirect(compute, signature, arguments(record), 1, None);
        }
        self.out.set_readable(compute, root.record, self.device.zeroes.address);
    }

    /// vkd3d binds a pipeline only at its first draw. If a query begins before that, lavapipe forgets all the
    /// constants unless one is set again.
    pub(super) fn repeat_constants(&mut self) {
        if let Some(pipeline) = self.bound.pipeline.filter(|_| self.out.is_vkd3d) {
            self.out.set_constants(self.bound.compute, pipeline.root.base, 0, &self.bound.base.unwrap_or_default());
        }
    }

    /// The pipeline's root signature, if its shaders read the base.
    #[inline(always)]
    fn root_with_base(&self) -> Option<&'a Root> {
        self.bound.pipeline.filter(|pipeline| pipeline.reads_base).map(|pipeline| &pipeline.root)
    }

    #[inline(always)]
    fn set_base(&mut self, base: [u32; 3]) {
        let Some(root) = self.root_with_base().filter(|_| self.bound.base != Some(base)) else { return };
        if self.bound.base.replace(base).is_none() {
            self.out.set_readable(self.bound.compute, root.record, self.device.zeroes.address);
        }
        self.out.set_constants(self.bound.compute, root.base, 0, &base);
    }
}
