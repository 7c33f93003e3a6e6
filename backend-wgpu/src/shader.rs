//! Shader stages. wgpu takes the host's WGSL as it is, and adds the bounds checks.

use rhi_abi::{
    ShaderStage, WGSL,
    sdk::{Error, Result},
};
use std::borrow::Cow;

pub(crate) fn compile(
    device: &wgpu::Device,
    label: wgpu::Label,
    source: &str,
    is_trusted: bool,
) -> Result<wgpu::ShaderModule> {
    // Given text, a debug device marks its SPIR-V as from WGSL, which older validation layers reject.
    let module = rhi_shader::parse_for_naga(source).map_err(rhi_shader::Error::for_host)?;
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    let desc = wgpu::ShaderModuleDescriptor { label, source };
    if !is_trusted {
        return Ok(device.create_shader_module(desc));
    }
    let checks = wgpu::ShaderRuntimeChecks { bounds_checks: false, force_loop_bounding: false, ..Default::default() };
    // SAFETY: the host marks only a shader for which the program has promised this.
    Ok(unsafe { device.create_shader_module_trusted(desc, checks) })
}

pub(crate) fn source<'a>(stage: &ShaderStage<'a>) -> Result<&'a str> {
    if stage.language != WGSL {
        return Err(Error::unknown(stage.language));
    }
    str::from_utf8(stage.code.get()).map_err(Error::failed)
}
