//! Compute passes.

use super::List;
use crate::{convert, device::Device};
use rhi_abi::{
    command::{Command, Commands, Dispatch, INDIRECT_ARGUMENTS},
    sdk::{Error, Result},
};

/// Takes commands up to the end of the pass.
pub(super) fn encode(device: &Device, mut pass: wgpu::ComputePass, list: List, commands: &mut Commands) -> Result<()> {
    for command in commands {
        match command {
            Command::EndComputePass(_) => break,
            Command::Barriers(_) => {}
            Command::SetComputePipeline(set) => pass.set_pipeline(list.compute_pipeline(set.pipeline)),
            Command::SetBindGroup(set, offsets) => {
                pass.set_bind_group(set.index, list.bind_group(set.group).fixed(), offsets)
            }
            Command::SetArrays(set, hidden) => {
                pass.set_bind_group(
                    set.index,
                    list.bind_group(set.group).arrays()?.lock().group(&device.raw, hidden),
                    &[],
                );
            }
            Command::SetImmediates(_, words) => pass.set_immediates(0, bytemuck::cast_slice(words)),
            Command::Dispatch(&Dispatch { workgroups: [x, y, z] }) => pass.dispatch_workgroups(x, y, z),
            Command::DispatchIndirect(dispatch) => {
                let arguments = dispatch.offset + u64::from(INDIRECT_ARGUMENTS);
                pass.dispatch_workgroups_indirect(&list.buffer(dispatch.buffer).raw, arguments);
            }
            Command::WriteTimestamp(write) => pass.write_timestamp(&list.query_set(write.set).raw, write.query),
            Command::BeginStatisticsQuery(begin) => {
                pass.begin_pipeline_statistics_query(&list.query_set(begin.set).raw, begin.query);
            }
            Command::EndStatisticsQuery(_) => pass.end_pipeline_statistics_query(),
            Command::PushDebugGroup(_, name) => pass.push_debug_group(convert::name(name)),
            Command::PopDebugGroup(_) => pass.pop_debug_group(),
            Command::DebugMarker(_, name) => pass.insert_debug_marker(convert::name(name)),
            other => return Err(Error::unknown(other)),
        }
    }
    Ok(())
}
