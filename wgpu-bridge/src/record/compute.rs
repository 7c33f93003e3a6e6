//! Compute passes.

use super::{
    Slots,
    encoder::{Encoder, OpenPass},
    pass::{Pass, pass_calls},
};
use crate::{object::valid, pipeline::ComputePipeline};
use std::fmt;
use wgpu::{custom::*, wgt};

pub(super) struct ComputePass {
    open: OpenPass,
    pass: Pass<rhi::ComputePass<'static>>,
}

impl ComputePass {
    pub fn begin(encoder: &Encoder, desc: &wgpu::ComputePassDescriptor) -> Self {
        let timestamps = desc.timestamp_writes.as_ref();
        let timestamps =
            timestamps.map(|it| (it.query_set, [it.beginning_of_pass_write_index, it.end_of_pass_write_index]));
        let (open, pass) = encoder.open_pass(desc.label, timestamps, |recording| Ok(recording.lend()?.begin_compute()));
        Self { open, pass }
    }
}

impl Drop for ComputePass {
    fn drop(&mut self) {
        self.open.end(&mut self.pass, rhi::ComputePass::end, |_| Ok(()));
    }
}

impl ComputePassInterface for ComputePass {
    pass_calls!();

    fn set_pipeline(&mut self, pipeline: &DispatchComputePipeline) {
        self.pass.attempt("set_pipeline", |pass, state| {
            let ComputePipeline { raw, needs } = valid(pipeline.as_custom())?;
            state.needs = Some(*needs);
            pass.set_pipeline(raw);
            Ok(())
        });
    }

    fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
        self.pass.set_bind_group(index, group, offsets);
    }

    fn set_immediates(&mut self, offset: u32, data: &[u8]) {
        self.pass.set_immediates(offset, data);
    }

    fn dispatch_workgroups(&mut self, x: u32, y: u32, z: u32) {
        self.pass.attempt("dispatch_workgroups", |raw, state| {
            state.check_ready(Slots::default()).map(|()| raw.dispatch([x, y, z]))
        });
    }

    fn dispatch_workgroups_indirect(&mut self, buffer: &DispatchBuffer, offset: u64) {
        self.pass.attempt("dispatch_workgroups_indirect", |raw, state| {
            state.check_ready(Slots::default())?;
            let (buffer, _) = state.use_buffer(buffer)?.bytes(wgpu::BufferUsages::INDIRECT, offset, None)?;
            raw.dispatch_indirect(&buffer, offset);
            Ok(())
        });
    }

    /// Only a hint, and `rhi` works out every barrier itself.
    fn transition_resources<'a>(
        &mut self,
        _: &mut dyn Iterator<Item = wgt::BufferTransition<&'a DispatchBuffer>>,
        _: &mut dyn Iterator<Item = wgt::TextureTransition<&'a DispatchTextureView>>,
    ) {
    }
}

impl fmt::Debug for ComputePass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a compute pass")
    }
}
