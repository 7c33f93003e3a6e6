//! Shaders that a plugin compiles to SPIR-V, such as HLSL. That waits until their defines and includes are known.

use super::{ShaderDesc, refusal, shader_error};
use crate::{Result, root::Root};
use rhi_abi::{ShaderCompiler, Stages};
use rhi_shader::Source;
use std::fmt;

/// The languages that `rhi-language-slang` adds.
const OF_SLANG: [&str; 2] = ["hlsl", "slang"];

/// With the files that the compiler read.
type Compiled = (Source, Vec<String>);

#[derive(Clone)]
pub(super) struct Uncompiled {
    root: Root,
    language: String,
    text: String,
    pub entry_points: Vec<(String, Stages)>,
    /// Held here, so that a program with no such shader links no reader of SPIR-V.
    compile: fn(&Self, &Source) -> Result<Compiled>,
}

impl Uncompiled {
    fn compile(&self, source: &Source) -> Result<Compiled> {
        let compiler = self.root.create_named::<dyn ShaderCompiler>(&self.language)?;
        source.compile(&*compiler, &self.text, &self.entry_points).map_err(refusal)
    }
}

impl Root {
    /// Text in a language that a plugin compiles, such as `hlsl` or `slang`. [`Root::components`] of
    /// [`ShaderCompiler`] lists them. Mistakes in it are found as the shader is made.
    pub fn shader_in(&self, language: &str, text: &str) -> Result<ShaderDesc> {
        let language = language.trim().to_lowercase();
        if OF_SLANG.contains(&&*language) && !self.has_compiler(&language) {
            return Err(shader_error(format_args!(
                "{language} needs a plugin: turn on the feature `slang` of `rhi-bundle`, or ship `rhi_plugin_slang`"
            )));
        }
        self.create_named::<dyn ShaderCompiler>(&language)?;
        let source = Source::spirv([]).name(&language);
        let (root, text) = (self.clone(), text.trim_start_matches('\u{feff}').into());
        Ok(ShaderDesc {
            uncompiled: Some(Uncompiled {
                root,
                language,
                text,
                entry_points: Vec::new(),
                compile: Uncompiled::compile,
            }),
            ..ShaderDesc::of(source)
        })
    }

    /// Whether a file with this extension is for [`Self::shader_in`].
    pub(super) fn is_compiled(&self, extension: &str) -> bool {
        OF_SLANG.contains(&extension) || self.has_compiler(extension)
    }

    fn has_compiler(&self, language: &str) -> bool {
        self.components::<dyn ShaderCompiler>().iter().any(|compiler| compiler.name == language)
    }
}

impl ShaderDesc {
    /// Names an entry point of a shader that [a plugin compiles](Root::shader_in). Once one is named, only the named
    /// ones are compiled. It is needed only for those that the compiler cannot find by itself.
    #[must_use]
    pub fn entry_point(mut self, name: impl Into<String>, stage: Stages) -> Self {
        if let Some(uncompiled) = &mut self.uncompiled {
            uncompiled.entry_points.push((name.into(), stage));
        }
        self
    }

    /// Its source in a language that is built in, and the files that went into that.
    pub(super) fn compiled_source(&self) -> Result<Compiled> {
        let source = self.labelled_source();
        match &self.uncompiled {
            Some(uncompiled) => (uncompiled.compile)(uncompiled, &source),
            None => Ok((source, Vec::new())),
        }
    }
}

impl fmt::Debug for Uncompiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.language, self.text)
    }
}
