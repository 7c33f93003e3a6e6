//! Shader modules, which live only while their pipeline is being made.

mod signs;

use crate::{
    context::{Context, Owned},
    error::During,
};
use ash::vk;
use rhi_abi::{
    SPIRV, ShaderStage, bytemuck,
    sdk::{Error, Result},
};
use std::{ffi::CString, sync::Arc};

pub(crate) struct Shader {
    module: Owned<vk::ShaderModule>,
    entry_point: CString,
    stage: vk::ShaderStageFlags,
}

impl Shader {
    pub fn new(context: &Arc<Context>, source: &ShaderStage, stage: vk::ShaderStageFlags) -> Result<Self> {
        if source.language != SPIRV {
            return Err(Error::unknown(source.language));
        }
        let code: &[u32] = bytemuck::try_cast_slice(source.code.get()).map_err(Error::failed)?;
        let workarounds = &context.physical.workarounds;
        if workarounds.refuse_large_stages {
            rhi_shader::check_for_swiftshader(code).map_err(rhi_shader::Error::for_host)?;
        }
        let chosen = workarounds.tables_as_choices.then(|| rhi_shader::tables_as_choices(code)).flatten();
        let code = chosen.as_deref().unwrap_or(code);
        let rewritten = workarounds.signs_as_bits.then(|| signs::as_bits(code));
        let info = vk::ShaderModuleCreateInfo::default().code(rewritten.as_deref().unwrap_or(code));
        // SAFETY: the host's SPIR-V is valid, and the GPU never uses a module.
        let module =
            unsafe { context.own(context.raw.create_shader_module(&info, None).during("vkCreateShaderModule")?) };
        Ok(Self { module, entry_point: CString::new(source.entry_point.get()).map_err(Error::failed)?, stage })
    }

    pub fn info(&self) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default().stage(self.stage).module(self.module.raw()).name(&self.entry_point)
    }
}
