//! From the host's WGSL to GLSL, which `rhi-shader` writes.

mod native;
#[cfg(test)]
mod tests;

pub(crate) use native::DriverGlsl;
pub(crate) use rhi_shader::glsl::{FIRST_INSTANCE, IMMEDIATES, VIEWPORT, count_uniform, needs_first_vertex};

use crate::{
    binding::{Address, PipelineLayout},
    context::Abilities,
};
use rhi_abi::{
    ShaderStage, Stages,
    sdk::{CacheKey, Error, Result},
};
use rhi_shader::{HostReader, Module, Source, glsl};

/// A [`glsl::Unit`] by the places of its texture and sampler in their groups.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unit {
    pub texture: Address,
    pub sampler: Option<Address>,
    pub first_mip: bool,
}

/// The translation of one pipeline's stages.
pub(crate) struct Translator<'a> {
    pub layout: &'a PipelineLayout,
    pub target: glsl::Target,
    trusted: Stages,
    reader: HostReader,
    /// The texture units that the stages translated so far use, in order.
    pub units: Vec<glsl::Unit>,
}

fn target(abilities: &Abilities, bindings: glsl::Target) -> glsl::Target {
    let Abilities { draw_parameters, shadow_lod, clip_control, hides_readonly, .. } = *abilities;
    let (version, corrects_viewport) = (abilities.glsl_version(), abilities.lacks_fractional_viewports);
    glsl::Target { version, draw_parameters, shadow_lod, clip_control, corrects_viewport, hides_readonly, ..bindings }
}

impl<'a> Translator<'a> {
    pub fn new(abilities: &Abilities, layout: &'a PipelineLayout, trusted: Stages) -> Self {
        let slots = layout.entries().filter_map(|(group, entry)| {
            Some(((group, entry.binding), entry.kind, layout.locate(group, entry.binding)?.1))
        });
        let bindings =
            glsl::Target { slots: slots.collect(), immediate_rows: layout.immediate_rows, ..Default::default() };
        Self { layout, target: target(abilities, bindings), trusted, reader: HostReader::default(), units: Vec::new() }
    }

    /// Adds all that the next translation depends on, but for its shader, to the key of a cache.
    pub fn identify(&self, key: CacheKey) -> CacheKey {
        let Self { layout, target, trusted, reader: _, units } = self;
        key.value((layout, target, trusted, units))
    }

    /// The GLSL for one stage. A fragment stage that is left out becomes one that does nothing.
    pub fn translate(&mut self, stage: Stages, shader: &ShaderStage) -> Result<String> {
        let (code, name) = match shader.is_present() {
            true => (str::from_utf8(shader.code.get()).map_err(Error::failed)?, shader.entry_point.get()),
            false => ("@fragment fn main() {}", "main"),
        };
        if shader.language == native::LANGUAGE {
            return Ok(glsl::wrap(code, stage, name, &self.target, &mut self.units));
        }
        // SAFETY: the stages are those of the host's descriptor.
        let program = self.reader.read(code, stage, name).map(|program| unsafe { program.trusted_in(self.trusted) });
        program
            .and_then(|program| glsl::write(program, &self.target, &mut self.units))
            .map_err(rhi_shader::Error::for_host)
    }

    pub fn addressed_units(&self) -> Result<Vec<Unit>> {
        let address = |(group, binding)| {
            let place = self.layout.locate(group, binding).map(|(address, _)| address);
            place.ok_or_else(|| Error::failed(format_args!("the layout lacks @group({group}) @binding({binding})")))
        };
        let unit = |&glsl::Unit { texture, sampler, first_mip }: &glsl::Unit| {
            Ok(Unit { texture: address(texture)?, sampler: sampler.map(address).transpose()?, first_mip })
        };
        self.units.iter().map(unit).collect()
    }
}

/// The GLSL that a driver with nothing beyond OpenGL 4.3 is given for one entry point. No context is needed.
///
/// The layout is that of the bindings which the entry point uses. An override takes its default, or else 1.
///
/// ```
/// let wgsl = "@compute @workgroup_size(8) fn main() {}";
/// let glsl = rhi_backend_gl::to_glsl(wgsl, rhi_abi::Stages::COMPUTE, "main")?;
/// assert!(glsl.starts_with("#version 430 core"));
/// # Ok::<(), rhi_abi::sdk::Error>(())
/// ```
///
/// # Errors
/// If the WGSL is not valid, has no such entry point, or uses what GLSL cannot express.
pub fn to_glsl(wgsl: &str, stage: Stages, entry_point: &str) -> Result<String> {
    let stage = Module::new(&Source::wgsl(wgsl)).and_then(|module| module.stage_alone(stage, entry_point));
    stage.and_then(|stage| glsl::standalone(&stage)).map_err(rhi_shader::Error::for_host)
}
