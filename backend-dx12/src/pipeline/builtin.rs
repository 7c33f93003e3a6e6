//! The backend's own pipelines, which each cover a target: exact integer clears, sRGB resolves and stencil uploads.

use super::{
    graphics_state,
    root::{Parameters, range},
};
use crate::{gpu::Gpu, shader::compiler::compile};
use parking_lot::Mutex;
use rhi_abi::{sdk::Result, *};
use rhi_shader::hlsl::Register;
use std::collections::HashMap;
use windows::Win32::Graphics::Direct3D12::*;

const SOURCE: &str = include_str!("builtin.hlsl");

#[derive(Clone)]
pub(crate) struct Builtin {
    pub signature: ID3D12RootSignature,
    pub state: ID3D12PipelineState,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Job {
    /// Clears an integer format from four words, or resolves any other from a table. That is its only parameter.
    Cover,
    /// Sets this bit of stencil where a buffer's byte has it. Its parameters are three words and the buffer.
    StencilBit(u8),
}

/// Made on first use.
#[derive(Default)]
pub(crate) struct Builtins(Mutex<HashMap<(Job, Format, u32), Builtin>>);

impl Builtins {
    pub fn get(&self, gpu: &Gpu, job: Job, format: Format, samples: u32) -> Result<Builtin> {
        let mut made = self.0.lock();
        if let Some(builtin) = made.get(&(job, format, samples)) {
            return Ok(builtin.clone());
        }
        let first = Register { index: 0, space: 0 };
        let source = [range(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, first, 1, 0)];
        let mut parameters = Parameters::default();
        let (entry_point, _) = match format.encoding() {
            _ if job != Job::Cover => {
                parameters.constants(first, 4);
                ("stencil_bit", parameters.descriptor(D3D12_ROOT_PARAMETER_TYPE_SRV, Register { index: 1, ..first }))
            }
            Encoding::Uint => ("clear_uint", parameters.constants(first, 4)),
            Encoding::Sint => ("clear_sint", parameters.constants(first, 4)),
            _ => ("resolve", parameters.table(&source)),
        };
        let signature = parameters.finish(gpu, false)?;
        let (vertex, fragment) =
            (compile(SOURCE, "cover", Stages::VERTEX)?, compile(SOURCE, entry_point, Stages::FRAGMENT)?);
        let colors = [ColorTarget { format, writes: ColorWrites::all(), ..Default::default() }];
        let desc = RenderPipelineDesc {
            label: entry_point.into(),
            colors: Array::new(&colors),
            samples,
            sample_mask: u32::MAX,
            ..Default::default()
        };
        let desc = match job {
            Job::Cover => desc,
            Job::StencilBit(bit) => {
                let face = StencilFace { pass: StencilOp::Replace, ..Default::default() };
                RenderPipelineDesc {
                    colors: Array::default(),
                    depth_format: format,
                    stencil_front: face,
                    stencil_back: face,
                    stencil_write_mask: bit.into(),
                    ..desc
                }
            }
        };
        let builtin = Builtin {
            state: graphics_state(gpu, &signature, [&vertex, &fragment], &desc, Default::default())?,
            signature,
        };
        made.insert((job, format, samples), builtin.clone());
        Ok(builtin)
    }
}
