//! The host's own compute shaders, run in a list.

use super::{Pool, Recording};
use crate::{
    Result,
    object::{BindGroup, ComputePipeline, ComputePipelineDesc, Maker},
    shader::{Shader, ShaderDesc},
};
use rhi_abi::{LayoutEntry, command as abi};
use std::collections::HashMap;

const WORKGROUP_SIZE: u32 = 64;
/// A kernel's index is `id.y * 65536 + id.x`.
const WORKGROUPS_IN_A_ROW: u32 = 65536 / WORKGROUP_SIZE;

/// By the names of their entry points, which differ from file to file too.
pub(super) type Pipelines = HashMap<&'static str, ComputePipeline>;

/// A file of kernels that share one bind group, and eight words of immediates.
pub(crate) struct KernelFile {
    pub shader: fn() -> ShaderDesc,
    pub layout: fn() -> Vec<LayoutEntry>,
}

impl Pool {
    fn kernel(&self, maker: &Maker, file: &KernelFile, name: &'static str) -> Result<ComputePipeline> {
        if let Some(known) = self.kernels.lock().get(name) {
            return Ok(known.clone());
        }
        let layout = crate::BindGroupLayout(maker.intern_layout((file.layout)())?);
        let desc = ComputePipelineDesc::new(&Shader::new((file.shader)())?).entry(name).layout(0, &layout);
        let made = maker.create_compute_pipeline(&desc)?;
        Ok(self.kernels.lock().entry(name).or_insert(made).clone())
    }
}

/// A compute pass, which ends as it is dropped. Each kernel sees what those before it wrote.
pub(crate) struct Kernels<'a> {
    recording: &'a mut Recording,
    pool: &'a Pool,
    maker: &'a Maker<'a>,
    file: &'static KernelFile,
}

impl<'a> Kernels<'a> {
    pub fn begin(recording: &'a mut Recording, pool: &'a Pool, maker: &'a Maker, file: &'static KernelFile) -> Self {
        recording.settle();
        recording.stream.push(abi::BeginComputePass {});
        Self { recording, pool, maker, file }
    }

    pub fn run(&mut self, name: &'static str, group: &BindGroup, invocations: u32, immediates: [u32; 8]) -> Result<()> {
        if invocations == 0 {
            return Ok(());
        }
        let (pipeline, recording) = (self.pool.kernel(self.maker, self.file, name)?, &mut *self.recording);
        let (pipeline, id) = (recording.retain(&pipeline.0), recording.retain(&group.0));
        recording.begin_scope();
        recording.use_group(&group.0)?;
        recording.emit_barriers();
        let count = invocations.div_ceil(WORKGROUP_SIZE);
        let stream = &mut recording.stream;
        stream.push(abi::SetComputePipeline { pipeline });
        stream.push(abi::SetBindGroup { index: 0, group: id });
        stream.push_with(abi::SetImmediates {}, &immediates);
        stream.push(abi::Dispatch {
            workgroups: [count.min(WORKGROUPS_IN_A_ROW), count.div_ceil(WORKGROUPS_IN_A_ROW), 1],
        });
        Ok(())
    }
}

impl Drop for Kernels<'_> {
    fn drop(&mut self) {
        self.recording.stream.push(abi::EndComputePass {});
    }
}

/// Storage buffers from binding 0 on, of which the first `read_only` are.
pub(crate) fn storage_layout(count: u32, read_only: u32) -> Vec<LayoutEntry> {
    let entry = |binding| LayoutEntry {
        binding,
        stages: rhi_abi::Stages::COMPUTE,
        kind: rhi_abi::BindingKind::StorageBuffer,
        access: if binding < read_only { rhi_abi::Access::Read } else { rhi_abi::Access::ReadWrite },
        ..Default::default()
    };
    (0..count).map(entry).collect()
}
