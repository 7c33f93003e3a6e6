//! Compute passes.

use super::{
    Slots,
    encoder::OpenPass,
    pass::Pass,
    script::{Compute, play},
};
use crate::{object::valid, pipeline::ComputePipeline};
use std::fmt;
use wgpu::{custom::*, wgt};

pub(super) struct ComputePass {
    open: OpenPass,
    pass: Pass<Compute>,
}

impl ComputePass {
    pub fn begin(open: OpenPass) -> Self {
        Self { open, pass: Pass::default() }
    }
}

impl Drop for ComputePass {
    fn drop(&mut self) {
        let script = self.pass.take_script();
        self.open.end(|recording| {
            let script = script.finish()?;
            recording.add(&script.uses, move |list| list.compute(|pass| play(pass, &script.steps)));
            Ok(())
        });
    }
}

impl ComputePassInterface for ComputePass {
    fn set_pipeline(&mut self, pipeline: &DispatchComputePipeline) {
        self.pass.attempt("set_pipeline", |pass| {
            let ComputePipeline { raw, needs } = valid(pipeline.as_custom())?;
            pass.state.needs = Some(*needs);
            let pipeline = raw.clone();
            pass.script.push(move |target| target.set_pipeline(&pipeline));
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
        self.pass.script.check("dispatch_workgroups", self.pass.check_ready(Slots::default()));
        self.pass.script.push(move |target| target.dispatch([x, y, z]));
    }

    fn dispatch_workgroups_indirect(&mut self, buffer: &DispatchBuffer, offset: u64) {
        self.pass.attempt("dispatch_workgroups_indirect", |pass| {
            pass.check_ready(Slots::default())?;
            let (buffer, _) = pass.use_buffer(buffer)?.bytes(wgpu::BufferUsages::INDIRECT, offset, None)?;
            pass.script.push(move |target| target.dispatch_indirect(&buffer, offset));
            Ok(())
        });
    }

    fn insert_debug_marker(&mut self, name: &str) {
        self.pass.script.marker(name);
    }

    fn push_debug_group(&mut self, name: &str) {
        self.pass.script.push_group(name);
    }

    fn pop_debug_group(&mut self) {
        self.pass.script.pop_group();
    }

    fn write_timestamp(&mut self, set: &DispatchQuerySet, query: u32) {
        self.pass.write_timestamp(set, query);
    }

    fn begin_pipeline_statistics_query(&mut self, set: &DispatchQuerySet, query: u32) {
        self.pass.begin_statistics(set, query);
    }

    fn end_pipeline_statistics_query(&mut self) {
        self.pass.end_statistics();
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
        write!(f, "a compute pass of {:?}", self.pass)
    }
}
