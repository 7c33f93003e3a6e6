//! From source to valid IR. GLSL goes through SPIR-V.

pub(crate) mod glsl;
mod message;
pub(crate) mod spirv;
pub(crate) mod wgsl;

use crate::{Declared, Result, limits, pass, source::Text};
use naga::{
    Module,
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

/// Core WGSL, and immediates.
const PORTABLE: Capabilities = Capabilities::IMMEDIATES
    .union(Capabilities::MULTISAMPLED_SHADING)
    .union(Capabilities::CUBE_ARRAY_TEXTURES)
    .union(Capabilities::LINEAR_INTERPOLATION)
    .union(Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS);

/// A valid module.
pub(crate) struct Ir {
    pub module: Module,
    pub info: ModuleInfo,
    pub declared: Declared,
    /// WGSL of which naga makes just this module.
    pub wgsl: Option<String>,
}

impl Ir {
    /// The spans of the module point into `text`.
    fn validate(mut module: Module, text: Option<&Text>) -> Result<Self> {
        let info = Validator::new(ValidationFlags::all(), PORTABLE).validate(&module);
        let info = info.map_err(|error| message::of_validation(&error, text))?;
        limits::check_values(&module, &info)?;
        pass::long_expressions::split(&mut module);
        Ok(Self { module, info, declared: Declared::default(), wgsl: None })
    }
}
