//! The backend's own pipelines, which each cover a target: exact integer clears, and sRGB resolves.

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

/// Made on first use. Parameter 0 of each is its only one: a clear's four words, or a resolve's table.
#[derive(Default)]
pub(crate) struct Builtins(Mutex<HashMap<(Format, u32), Builtin>>);

impl Builtins {
    /// For an integer format the pipeline that clears, and for any other the one that resolves.
    pub fn get(&self, gpu: &Gpu, format: Format, samples: u32) -> Result<Builtin> {
        let mut made = self.0.lock();
        if let Some(builtin) = made.get(&(format, samples)) {
            return Ok(builtin.clone());
        }
        let first = Register { index: 0, space: 0 };
        let source = [range(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, first, 1, 0)];
        let mut parameters = Parameters::default();
        let (entry_point, _) = match format.encoding() {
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
        let builtin = Builtin {
            state: graphics_state(gpu, &signature, [&vertex, &fragment], &desc, Default::default())?,
            signature,
        };
        made.insert((format, samples), builtin.clone());
        Ok(builtin)
    }
}
