//! naga's modules. They pass as SPIR-V, since naga's WGSL loses the offsets of members and renames entry points.

use crate::failure::Result;
use naga::{
    back::{pipeline_constants::process_overrides, spv},
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};
use rhi::{ShaderDesc, Stages};

pub(super) struct NagaModule {
    module: naga::Module,
    info: ModuleInfo,
}

fn stage_of(entry: &naga::EntryPoint) -> Stages {
    match entry.stage {
        naga::ShaderStage::Vertex => Stages::VERTEX,
        naga::ShaderStage::Fragment => Stages::FRAGMENT,
        naga::ShaderStage::Compute => Stages::COMPUTE,
        _ => Stages::empty(),
    }
}

impl NagaModule {
    pub fn new(module: &naga::Module) -> Result<Self> {
        let only_in_wgsl = Capabilities::RAY_QUERY | Capabilities::RAY_TRACING_PIPELINE | Capabilities::MESH_SHADER;
        let info = Validator::new(ValidationFlags::all(), Capabilities::all() - only_in_wgsl).validate(module);
        Ok(Self { module: module.clone(), info: info.map_err(|error| invalid!("{}", error.emit_to_string("")))? })
    }

    pub fn entry_points(&self, stage: Stages) -> Vec<String> {
        self.module.entry_points.iter().filter(|it| stage_of(it) == stage).map(|it| it.name.clone()).collect()
    }

    /// naga writes no overrides, so each pipeline gets a shader of its own.
    pub fn specialise(&self, stage: Stages, name: &str, constants: &[(&str, f64)]) -> Result<ShaderDesc> {
        let entry = self.module.entry_points.iter().find(|it| stage_of(it) == stage && it.name == name);
        let shader_stage = entry.ok_or_else(|| invalid!("the module has no entry point {name:?}"))?.stage;
        let constants = constants.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        let (module, info) = process_overrides(&self.module, &self.info, Some((shader_stage, name)), &constants)
            .map_err(|error| invalid!("{error}"))?;
        // `rhi` adds its own checks and conventions.
        let options = spv::Options {
            lang_version: (1, 3),
            flags: spv::WriterFlags::DEBUG,
            force_loop_bounding: false,
            ..Default::default()
        };
        let pipeline = spv::PipelineOptions { shader_stage, entry_point: name.to_owned() };
        let words = spv::write_vec(&module, &info, &options, Some(&pipeline)).map_err(|error| invalid!("{error}"))?;
        Ok(ShaderDesc::spirv(bytemuck::cast_slice(&words)))
    }
}
