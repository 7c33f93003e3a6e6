//! Shaders: read and checked by `rhi-shader`, and handed to a backend in the language that it asks for.

mod captured;
mod compiled;
mod desc;
mod language;
mod reread;
mod stage;

pub(crate) use captured::ShaderCode;
pub use desc::ShaderDesc;
pub use rhi_shader::{EntryPoint, Folders as IncludeFolders, Included, Includes};
pub(crate) use rhi_shader::{Reflection, Scalar, Varying};
pub(crate) use stage::Stage;

use crate::{Error, ErrorKind, Result, Rule, base::Successor};
use rhi_abi::Stages;
use rhi_shader::{Code, Module, Override};
use std::{
    fmt,
    sync::{Arc, OnceLock},
};

/// What a shader reads, writes and binds, from [`Shader::reflect`] or from a pipeline.
pub mod reflect {
    pub use rhi_shader::{Field, Member, MeshOutput, Override, Reflection, Resource, Scalar, Struct, Type, Varying};
}

/// A valid shader module. It belongs to no device, so any device can make pipelines from it.
#[derive(Clone)]
pub struct Shader(pub(crate) Arc<Parsed>);

pub(crate) struct Parsed {
    module: Module,
    is_trusted: bool,
    number: OnceLock<u32>,
    native: Option<language::Native>,
    /// How it was made, if that was from a file.
    origin: Option<ShaderDesc>,
    /// The files that a plugin's compiler was given.
    compiled_from: Vec<String>,
    successor: Successor<Shader>,
}

impl Shader {
    /// Parses and validates a shader. An error gives the label, the file, the line and an excerpt.
    ///
    /// It needs little of the caller's stack, and refuses a shader that is too large or too deep by [`Rule::Limit`].
    pub fn new(desc: ShaderDesc) -> Result<Self> {
        if let Code::Glsl(_, stage) = desc.source.code {
            ensure!(
                stage.iter().count() == 1,
                Descriptor,
                "shader {:?} is GLSL, which has exactly one stage",
                desc.label
            );
        }
        let (source, compiled_from) = desc.compiled_source()?;
        Ok(Self(Arc::new(Parsed {
            compiled_from,
            module: Module::new(&source).map_err(refusal)?,
            is_trusted: desc.is_trusted,
            number: OnceLock::new(),
            native: None,
            origin: desc.file.is_some().then_some(desc),
            successor: Successor::default(),
        })))
    }

    /// The name that it was given.
    pub fn label(&self) -> &str {
        self.0.module.name()
    }

    /// Its entry points, in the order of the source.
    pub fn entry_points(&self) -> Vec<EntryPoint> {
        self.0.module.entry_points().into()
    }

    /// The constants that a pipeline may set.
    pub fn overrides(&self) -> &[Override] {
        self.0.module.overrides()
    }

    /// What an entry point reads, writes and binds. An override has its default, or else is 1. A pipeline's reflection
    /// has its constants, and the places that were settled between its stages.
    pub fn reflect(&self, entry: &EntryPoint) -> Result<Reflection> {
        Stage::alone(self, entry).map(|stage| stage.clone())
    }

    /// Itself, or what it was last reloaded as.
    pub(crate) fn latest(&self) -> Self {
        self.0.successor.get().unwrap_or_else(|| self.clone())
    }

    pub(crate) fn succeed_with(&self, successor: Self) {
        self.0.successor.set(successor);
    }

    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn has_stage(&self, stage: Stages) -> bool {
        self.0.module.entry_points().iter().any(|entry| entry.stage == stage)
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Shader {}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.module.fmt(f)
    }
}

/// Runs a backend's compiler on a stack of its own, since the caller's stack may be small.
pub(crate) fn on_deep_stack<T>(compile: impl FnOnce() -> Result<T>) -> Result<T> {
    rhi_shader::on_deep_stack(compile).map_err(refusal)?
}

/// As a `From`, this would upset the inference of `?` in programs.
fn refusal(error: rhi_shader::Error) -> Error {
    let kind = match error.kind {
        rhi_shader::ErrorKind::Limit => ErrorKind::Invalid(Rule::Limit),
        rhi_shader::ErrorKind::Interface => ErrorKind::Invalid(Rule::Interface),
        rhi_shader::ErrorKind::OutOfMemory => ErrorKind::OutOfMemory,
        _ => ErrorKind::Shader,
    };
    Error::new(kind, error.message).at(error.span)
}

fn shader_error(message: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Shader, message)
}
