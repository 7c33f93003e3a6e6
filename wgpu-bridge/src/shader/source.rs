//! The languages of wgpu's shader modules. Each but WGSL has a cargo feature, as in wgpu.

use crate::failure::Result;
use rhi::ShaderDesc;
use wgpu::ShaderSource;

pub(super) fn describe(source: &ShaderSource) -> Result<ShaderDesc> {
    match source {
        ShaderSource::Wgsl(text) => Ok(ShaderDesc::wgsl(text)),
        #[cfg(feature = "spirv")]
        ShaderSource::SpirV(words) => Ok(ShaderDesc::spirv(bytemuck::cast_slice(words))),
        #[cfg(feature = "glsl")]
        ShaderSource::Glsl { shader, stage, defines } => {
            let stage = match stage {
                wgpu::naga::ShaderStage::Vertex => rhi::Stages::VERTEX,
                wgpu::naga::ShaderStage::Fragment => rhi::Stages::FRAGMENT,
                wgpu::naga::ShaderStage::Compute => rhi::Stages::COMPUTE,
                other => return Err(invalid!("GLSL is not read for the stage {other:?}")),
            };
            Ok(defines.iter().fold(ShaderDesc::glsl(shader, stage), |ours, &(name, value)| ours.define(name, value)))
        }
        _ => Err(invalid!(
            "a shader that is not WGSL needs rhi-wgpu-bridge's cargo feature `spirv`, `glsl` or `naga-ir`"
        )),
    }
}

/// What the places of errors are in.
pub(super) fn text<'a>(source: &'a ShaderSource) -> Option<&'a str> {
    match source {
        ShaderSource::Wgsl(text) => Some(text),
        #[cfg(feature = "glsl")]
        ShaderSource::Glsl { shader, .. } => Some(shader),
        _ => None,
    }
}
