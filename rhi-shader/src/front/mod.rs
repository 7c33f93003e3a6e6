//! From source to valid IR. GLSL goes through SPIR-V.

mod features;
pub(crate) mod glsl;
mod message;
pub(crate) mod spirv;
pub(crate) mod wgsl;

use crate::{Declared, Result, limits, pass, source::Text};
use naga::{
    Module,
    valid::{ModuleInfo, ValidationFlags, Validator},
};

/// A valid module.
pub(crate) struct Ir {
    pub module: Module,
    pub info: ModuleInfo,
    pub declared: Declared,
    /// WGSL of which naga makes just this module.
    pub wgsl: Option<String>,
    /// Whether it is all core WGSL. Otherwise a writer is given only what its entry point uses.
    pub is_portable: bool,
}

impl Ir {
    /// The spans of the module point into `text`.
    fn validate(mut module: Module, text: Option<&Text>) -> Result<Self> {
        let (is_portable, info) = pass::flat_workgroups::hidden(&mut module, |module| {
            let validate = |capabilities| Validator::new(ValidationFlags::all(), capabilities).validate(module);
            let portable = validate(features::PORTABLE);
            (portable.is_ok(), portable.or_else(|_| validate(features::accepted())))
        });
        let mut info = info.map_err(|error| message::of_validation(&error, text))?;
        if pass::row_samples::may_be_awkward(&module) {
            pass::row_samples::simplify(&mut module)?;
            info = crate::ir::analyse(&module)?;
        }
        limits::check_values(&module, &info)?;
        limits::check_flow(&module)?;
        Ok(Self { module, info, declared: Declared::default(), wgsl: None, is_portable })
    }

    /// One entry point of a module that is not portable, for one view, with what it needs noted.
    pub fn settle(&self, entry: usize, view: u32) -> Result<Self> {
        let (mut module, mut declared) = (self.module.clone(), self.declared.clone());
        module.entry_points = vec![module.entry_points.swap_remove(entry)];
        declared.workgroup_size = pass::flat_workgroups::flatten(&mut module)?;
        declared.features = features::needed(&module);
        declared.reads_view = pass::fixed_view::fix(&mut module, view)?;
        Ok(Self { info: crate::ir::analyse(&module)?, module, declared, wgsl: None, is_portable: false })
    }
}
