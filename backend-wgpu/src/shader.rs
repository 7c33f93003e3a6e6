//! Shader stages. Over Metal, wgpu takes the host's WGSL as it is, and adds the bounds checks. Over Vulkan it is given
//! SPIR-V, since its own is not valid.

use crate::{binding::PipelineLayout, device::Device};
use rhi_abi::{
    ShaderStage, Stages, WGSL,
    sdk::{Error, Result},
};
use rhi_shader::HostReader;
use std::borrow::Cow;

/// Makes the modules of one pipeline.
pub(crate) struct Compiler<'a> {
    device: &'a Device,
    layout: &'a PipelineLayout,
    label: wgpu::Label<'a>,
    /// The `trusted` of the host's descriptor.
    trusted: Stages,
    reader: HostReader,
    /// By their source, and whether that is trusted.
    from_wgsl: Vec<((&'a str, bool), wgpu::ShaderModule)>,
}

impl<'a> Compiler<'a> {
    pub fn new(device: &'a Device, layout: &'a PipelineLayout, label: wgpu::Label<'a>, trusted: Stages) -> Self {
        Self { device, layout, label, trusted, reader: HostReader::default(), from_wgsl: Vec::new() }
    }

    pub fn module(&mut self, stage: &ShaderStage<'a>, which: Stages) -> Result<wgpu::ShaderModule> {
        let key = (source(stage)?, self.trusted.contains(which));
        if self.device.raw.features().contains(wgpu::Features::PASSTHROUGH_SHADERS) {
            return self.pass_spirv(key.0, which, stage.entry_point.get()).map_err(rhi_shader::Error::for_host);
        }
        let known = self.from_wgsl.iter().find(|(known, _)| *known == key).map(|(_, module)| module.clone());
        let module = known.map_or_else(|| compile(&self.device.raw, self.label, key.0, key.1), Ok)?;
        self.from_wgsl.push((key, module.clone()));
        Ok(module)
    }

    fn pass_spirv(&mut self, wgsl: &str, stage: Stages, name: &str) -> rhi_shader::Result<wgpu::ShaderModule> {
        // SAFETY: the stages are those of the host's descriptor.
        let program = unsafe { self.reader.read(wgsl, stage, name)?.trusted_in(self.trusted) };
        let words = program.spirv(|group, binding| self.layout.binding_in_vulkan(group, binding))?;
        if self.device.workarounds.refuse_large_stages {
            rhi_shader::check_for_swiftshader(&words)?;
        }
        let chosen = self.device.workarounds.tables_as_choices.then(|| rhi_shader::tables_as_choices(&words)).flatten();
        // Only Metal needs the size.
        let entry = wgpu::PassthroughShaderEntryPoint { name: name.into(), workgroup_size: (0, 0, 0) };
        let desc = wgpu::ShaderModuleDescriptorPassthrough {
            label: self.label,
            entry_points: vec![entry].into(),
            spirv: Some(chosen.unwrap_or(words).into()),
            ..Default::default()
        };
        // SAFETY: the host has checked the stage against the layout and the device's features, and the SPIR-V has the
        // bounds checks that the `vulkan` backend is given.
        Ok(unsafe { self.device.raw.create_shader_module_passthrough(desc) })
    }
}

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

fn source<'a>(stage: &ShaderStage<'a>) -> Result<&'a str> {
    if stage.language != WGSL {
        return Err(Error::unknown(stage.language));
    }
    str::from_utf8(stage.code.get()).map_err(Error::failed)
}
