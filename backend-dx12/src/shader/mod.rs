//! From the host's WGSL to bytecode. `rhi-shader` writes the HLSL, which needs no device and no Windows.

#[cfg(windows)]
mod arrays;
#[cfg(windows)]
mod barriers;
#[cfg(windows)]
mod bytecode;
#[cfg(windows)]
pub(crate) mod compiler;
pub(crate) mod native;

use rhi_abi::{Stages, sdk::Result};
use rhi_shader::{Module, Source, hlsl};

/// The HLSL for Shader Model 5.1 of one entry point. It works on any system.
///
/// The layout is that of the bindings which the entry point uses. An override takes its default, or else 1.
///
/// ```
/// let wgsl = "override width: u32; @compute @workgroup_size(8 * width) fn main() {}";
/// let hlsl = rhi_backend_dx12::to_hlsl(wgsl, rhi_abi::Stages::COMPUTE, "main")?;
/// assert!(hlsl.contains("[numthreads(8, 1, 1)]"));
/// # Ok::<(), rhi_abi::sdk::Error>(())
/// ```
///
/// # Errors
/// If the WGSL is not valid, has no such entry point, or uses what HLSL cannot express. Direct3D's compiler is not run,
/// and may still refuse the text.
pub fn to_hlsl(wgsl: &str, stage: Stages, entry_point: &str) -> Result<String> {
    let stage = Module::new(&Source::wgsl(wgsl)).and_then(|module| module.stage_alone(stage, entry_point));
    stage.and_then(|stage| hlsl::standalone(&stage)).map_err(rhi_shader::Error::for_host)
}
