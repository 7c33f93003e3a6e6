//! Compute passes.

use super::{List, bindings::Bindings};
use crate::gpu::Gpu;
use glow::HasContext;
use rhi_abi::{
    Command,
    command::{Commands, Dispatch, INDIRECT_ARGUMENTS},
    sdk::Result,
};

pub(super) fn run<'a>(gpu: &mut Gpu, list: List<'a>, commands: &mut Commands<'a>) -> Result<()> {
    let mut bindings = Bindings::new();
    for command in commands {
        let context = &gpu.context;
        match command {
            Command::SetComputePipeline(set) => bindings.set_program(context, list.compute_pipeline(set.pipeline)),
            Command::SetBindGroup(set, offsets) => {
                bindings.set_group(context, set.index, list.bind_group(set.group), offsets)
            }
            Command::SetImmediates(_, words) => bindings.set_immediates(words),
            Command::Dispatch(&Dispatch { workgroups: [x, y, z] }) => {
                // SAFETY: the context is current.
                bindings.dispatch(context, || unsafe { context.gl.dispatch_compute(x, y, z) });
            }
            // SAFETY: the context is current, and the host has checked the record.
            Command::DispatchIndirect(dispatch) => bindings.dispatch(context, || unsafe {
                context.gl.bind_buffer(glow::DISPATCH_INDIRECT_BUFFER, Some(list.buffer(dispatch.buffer).name));
                context.gl.dispatch_compute_indirect((dispatch.offset as u32 + INDIRECT_ARGUMENTS) as i32);
            }),
            Command::EndComputePass(_) => break,
            other => gpu.anywhere(list, other)?,
        }
    }
    Ok(())
}
