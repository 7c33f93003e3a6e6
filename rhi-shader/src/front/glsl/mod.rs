//! Reading GLSL, in Vulkan's style and in OpenGL's. It is preprocessed here, and glslang makes SPIR-V of the rest.

#[cfg(feature = "glsl-in")]
mod condition;
#[cfg(feature = "glsl-in")]
mod glslang;
#[cfg(feature = "glsl-in")]
mod growth;
#[cfg(feature = "glsl-in")]
mod hiding;
#[cfg(feature = "glsl-in")]
mod initialisers;
#[cfg(feature = "glsl-in")]
mod joined;
#[cfg(feature = "glsl-in")]
mod macros;
#[cfg(feature = "glsl-in")]
mod names;
#[cfg(feature = "glsl-in")]
mod opengl;
#[cfg(feature = "glsl-in")]
mod outline;
#[cfg(feature = "glsl-in")]
mod preprocess;
#[cfg(feature = "glsl-in")]
mod subroutines;

use super::spirv::Compiled;
use crate::{Result, Source, source::Files};
use rhi_abi::Stages;

/// The name of the block that holds the uniforms outside blocks.
pub(crate) const LOOSE_UNIFORMS: &str = "rhi_uniforms";
/// Goes before the name of a uniform, on the variable that has its initialiser.
pub(super) const INITIAL: &str = "rhi_initial_";
/// Goes after a name that glslang keeps for itself.
pub(super) const RENAMED: &str = "_rhi";

/// Gives the preprocessed text too.
#[cfg(feature = "glsl-in")]
pub(crate) fn compile(
    code: &str,
    stage: Stages,
    source: &Source,
    files: &mut Files,
) -> Result<(String, Box<dyn Compiled>)> {
    to_spirv(code, stage, source, files).map(|(expanded, binary)| (expanded, Box::new(binary) as _))
}

#[cfg(feature = "glsl-in")]
pub(super) fn to_spirv(
    code: &str,
    stage: Stages,
    source: &Source,
    files: &mut Files,
) -> Result<(String, super::spirv::Binary)> {
    let mut unit = preprocess::run(code, source, files)?;
    growth::check(&unit)?;
    let (expanded, order) = (unit.text().string, opengl::order(&unit.tokens));
    unit.tokens = opengl::adapt(&unit, stage)?;
    let (mut text, version) = (unit.text(), unit.version);
    let compile = |text: &_, rules| glslang::compile(text, version, stage, rules);
    let mut words = compile(&text, glslang::Rules::OpenGl);
    if words.as_ref().is_err_and(hiding::may_explain) {
        unit.tokens = hiding::rename_functions(&unit.tokens);
        text = unit.text();
        words = compile(&text, glslang::Rules::OpenGl);
    }
    let mut binary = super::spirv::Binary { words: words?, glsl: None };
    // Under those rules glslang invents a uniform for each sampler that is neither a plain name nor part of a uniform.
    if binary.has_unbound_resource()
        && let Ok(words) = compile(&text, glslang::Rules::Vulkan)
    {
        binary.words = words;
    }
    binary.glsl = Some(super::spirv::Glsl { text, order });
    Ok((expanded, binary))
}

#[cfg(not(feature = "glsl-in"))]
pub(crate) fn compile(_: &str, _: Stages, _: &Source, _: &mut Files) -> Result<(String, Box<dyn Compiled>)> {
    Err(error!(Unsupported, "GLSL needs the cargo feature `glsl` of rhi, or `glsl-in` of rhi-shader"))
}

#[cfg(test)]
mod tests;
