//! Checking an entry point with no pipeline around it.

use super::{
    compute::check_workgroup,
    layout::{Bindings, ShaderOptions},
};
use crate::{
    Result,
    backend::LOWERED,
    object::Maker,
    shader::{EntryPoint, Shader, Stage, Varying, on_deep_stack},
};
use rhi_abi::{Features, SPIRV, Stages, WGSL};
use rhi_shader::Lowering;

/// An entry point as the backends that take WGSL are given it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckedEntryPoint {
    /// A module with no overrides.
    pub wgsl: String,
    /// Its name in that module.
    pub name: String,
    /// Its stage there. Tables, ray queries and mesh shaders are emulated, so a task or mesh stage is a compute stage.
    pub stage: Stages,
}

impl Maker<'_> {
    pub fn check_entry_point(&self, shader: &Shader, entry: &EntryPoint) -> Result<CheckedEntryPoint> {
        let stage = Stage::alone(shader, entry)?;
        let (limits, inputs, outputs) = (self.limits(), locations(&stage.inputs), locations(&stage.outputs));
        match entry.stage {
            Stages::VERTEX => {
                ensure_limit!(limits, max_vertex_attributes, inputs, "the number of attribute locations");
                ensure_limit!(limits, max_inter_stage_variables, outputs, "the number of vertex outputs");
            }
            Stages::FRAGMENT => {
                ensure_limit!(limits, max_inter_stage_variables, inputs, "the number of fragment inputs");
                ensure_limit!(limits, max_color_targets, outputs, "the number of colour outputs");
            }
            Stages::TASK | Stages::MESH => super::mesh::check_stage(&stage)?,
            _ => check_workgroup(limits, &stage)?,
        }
        let layout = Bindings::new(self, &[&stage], &ShaderOptions::default())?.layout;
        let lowered =
            |emulated| stage.lowered(&Lowering { emulated, ..layout.lowering(&self.backend.driver().adapter) });
        on_deep_stack(|| {
            let (native, emulated) = (lowered(Features::empty())?, lowered(LOWERED)?);
            native.as_ref().unwrap_or(&stage).code(SPIRV)?;
            let stage = emulated.as_ref().unwrap_or(&stage);
            let code = stage.code(WGSL)?;
            Ok(CheckedEntryPoint { wgsl: code.text.into(), name: code.entry_point.into(), stage: stage.stage })
        })
    }
}

/// The number of locations up to the last that is used.
pub(super) fn locations(varyings: &[Varying]) -> u64 {
    varyings.iter().map(|varying| u64::from(varying.location) + 1).max().unwrap_or(0)
}
