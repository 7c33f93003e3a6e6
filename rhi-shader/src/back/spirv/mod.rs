//! Writing SPIR-V for Vulkan.

mod patch;
mod plain_types;
mod words;

use crate::{Error, Result, Stage, ir, pass};
use naga::{
    Module,
    back::spv::{self, Capability, WriterFlags},
    proc::{BoundsCheckPolicies, BoundsCheckPolicy},
    valid::ModuleInfo,
};

/// What every adapter has. Given no list, the writer uses optional instructions.
const CAPABILITIES: [Capability; 10] = [
    Capability::Shader,
    Capability::Matrix,
    Capability::Sampled1D,
    Capability::Image1D,
    Capability::ImageQuery,
    Capability::DerivativeControl,
    Capability::StorageImageExtendedFormats,
    Capability::SampledCubeArray,
    Capability::ImageCubeArray,
    Capability::SampleRateShading,
];

impl Stage {
    /// It as SPIR-V 1.3 with one entry point, of the same name.
    ///
    /// # Errors
    /// If it cannot be translated.
    pub fn spirv(&self) -> Result<Vec<u32>> {
        self.write(|| {
            let module = &self.ir.module;
            let is_nested = pass::flat_vectors::is_needed(module);
            if !(is_nested
                || pass::shifts::any_is_open(module)
                || pass::dead_branches::exist(module)
                || pass::transposed_products::may_exist(module)
                || pass::zero_workgroup::is_needed(module)
                || pass::discard::needs_helper(module, self.index))
            {
                return write(module, &self.ir.info, self.index, self.is_trusted);
            }
            let mut module = self.program()?.module;
            super::prepare_for_naga(&mut module)?;
            pass::zero_workgroup::add(&mut module)?;
            if is_nested {
                pass::flat_vectors::flatten(&mut module)?;
            }
            write(&module, &ir::analyse(&module)?, 0, self.is_trusted)
        })
    }
}

fn write(module: &Module, info: &ModuleInfo, index: usize, is_trusted: bool) -> Result<Vec<u32>> {
    let policy = if is_trusted { BoundsCheckPolicy::Unchecked } else { BoundsCheckPolicy::Restrict };
    let options = spv::Options {
        lang_version: (1, 3),
        flags: WriterFlags::FORCE_POINT_SIZE | WriterFlags::CLAMP_FRAG_DEPTH | WriterFlags::LABEL_VARYINGS,
        capabilities: Some(CAPABILITIES.into_iter().collect()),
        bounds_check_policies: BoundsCheckPolicies {
            index: policy,
            buffer: policy,
            image_load: policy,
            binding_array: policy,
        },
        force_loop_bounding: !is_trusted,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    let entry = &module.entry_points[index];
    let entry = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
    let words = spv::write_vec(module, info, &options, Some(&entry)).map_err(|error| Error::untranslatable(&error))?;
    plain_types::apply(&patch::apply(&words)).map_err(|error| Error::untranslatable(&error))
}
