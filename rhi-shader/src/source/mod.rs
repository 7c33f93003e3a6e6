//! A shader as its author gives it, and the way back from what is compiled to what was written.

mod compiler;
mod include;
pub(crate) mod scan;
mod spirv;
mod text;

pub(crate) use include::Files;
pub use include::{Folders, Included, Includes};
pub use spirv::Spirv;
pub(crate) use text::{Edit, File, Text};

use crate::Result;
use rhi_abi::Stages;
use std::{fmt, io::Read, path::Path, sync::Arc};

/// The most that a shader and the files that it includes may hold together.
pub const MAX_SOURCE_BYTES: usize = 4 << 20;

/// A shader in one of the languages that are built in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    /// WGSL.
    Wgsl(String),
    /// GLSL for one stage.
    Glsl(String, Stages),
    /// A SPIR-V module.
    Spirv(Spirv),
}

/// Code, with what it is compiled with.
#[derive(Clone)]
#[non_exhaustive]
pub struct Source {
    /// The code.
    pub code: Code,
    /// What messages call it, and what its includes are relative to: usually its file's path.
    pub name: String,
    /// Names with their values. The last of a name counts.
    pub defines: Vec<(String, String)>,
    /// What finds included files. With none, an include is an error.
    pub includes: Option<Arc<dyn Includes>>,
}

impl Source {
    /// Code with no defines and no includes. A byte-order mark is dropped.
    pub fn new(mut code: Code) -> Self {
        if let Code::Wgsl(text) | Code::Glsl(text, _) = &mut code {
            drop_mark(text);
        }
        let name = match code {
            Code::Wgsl(_) => "wgsl",
            Code::Glsl(..) => "glsl",
            Code::Spirv(_) => "spirv",
        };
        Self { code, name: name.into(), defines: Vec::new(), includes: None }
    }

    /// WGSL text.
    pub fn wgsl(text: impl Into<String>) -> Self {
        Self::new(Code::Wgsl(text.into()))
    }

    /// GLSL text for one stage.
    pub fn glsl(text: impl Into<String>, stage: Stages) -> Self {
        Self::new(Code::Glsl(text.into(), stage))
    }

    /// A SPIR-V module.
    pub fn spirv(bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(Code::Spirv(bytes.into().into()))
    }

    /// Reads a file, whose name tells the language, and whose includes are beside it. With a `stage`, any file that is
    /// not WGSL or SPIR-V is GLSL for that stage.
    ///
    /// # Errors
    /// If the file cannot be read, is too large, or has a name that tells nothing.
    pub fn from_file(path: impl AsRef<Path>, stage: Option<Stages>) -> Result<Self> {
        let path = path.as_ref();
        let unreadable = |cause: &dyn fmt::Display| error!(Invalid, "cannot read {}: {cause}", path.display());
        let text = || Self::read_text(path).map_err(|error| unreadable(&error));
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let code = match (name.trim_end_matches(".glsl").rsplit(['.', '_', '-']).next().unwrap_or_default(), stage) {
            ("wgsl" | "wesl", _) => Code::Wgsl(text()?),
            ("spv", _) => Code::Spirv(read_bytes(path).map_err(|error| unreadable(&error))?.into()),
            (_, Some(stage)) => Code::Glsl(text()?, stage),
            ("vert" | "vs" | "vsh" | "vertex", _) => Code::Glsl(text()?, Stages::VERTEX),
            ("frag" | "fs" | "fsh" | "fragment", _) => Code::Glsl(text()?, Stages::FRAGMENT),
            ("comp" | "cs" | "csh" | "compute", _) => Code::Glsl(text()?, Stages::COMPUTE),
            (other, _) => {
                let cause = match other {
                    "geom" | "gs" => "a geometry shader cannot run on every backend",
                    "tesc" | "tese" | "tcs" | "tes" => "a tessellation shader cannot run on every backend",
                    "mesh" | "task" => "a mesh or task shader can be written only in WGSL",
                    _ => "a shader's name ends in .wgsl, .spv, .vert, .frag or .comp, unless its stage is given",
                };
                return Err(unreadable(&cause));
            }
        };
        Ok(Self::new(code).name(path.display().to_string()).includes(Folders::default()))
    }

    /// The text of a shader's file, without a byte-order mark.
    ///
    /// # Errors
    /// If the file cannot be read, is too large or is not UTF-8.
    pub fn read_text(path: &Path) -> std::io::Result<String> {
        let text = String::from_utf8(read_bytes(path)?);
        let mut text = text.map_err(|error| std::io::Error::other(format!("save it as UTF-8 ({error})")))?;
        drop_mark(&mut text);
        Ok(text)
    }

    /// Names it.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Defines a macro in GLSL, and a constant or a condition in WGSL.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.defines.push((name.into(), value.into()));
        self
    }

    /// Says what finds included files.
    #[must_use]
    pub fn includes(self, includes: impl Includes + 'static) -> Self {
        Self { includes: Some(Arc::new(includes)), ..self }
    }

    /// A define is one name and one line, so that it cannot become other code.
    pub(crate) fn check(&self) -> Result<()> {
        let size = match &self.code {
            Code::Wgsl(text) | Code::Glsl(text, _) => text.len(),
            Code::Spirv(bytes) => bytes.len(),
        };
        ensure!(size <= MAX_SOURCE_BYTES, Limit, "it has {size} bytes, and a shader may have at most 4 MiB");
        for (name, value) in &self.defines {
            let is_name = scan::is_name(name) && name.chars().all(|letter| letter == '_' || letter.is_alphanumeric());
            ensure!(is_name, Invalid, "{name:?} cannot be defined, since it is not a name");
            ensure!(!value.contains(['\n', '\r']), Invalid, "the value of the define {name} has a line break");
        }
        Ok(())
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, name, defines, .. } = self;
        f.debug_struct("Source").field("name", name).field("defines", defines).field("code", code).finish()
    }
}

fn read_bytes(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(std::io::Error::other("a shader may have at most 4 MiB"));
    }
    Ok(bytes)
}

fn drop_mark(text: &mut String) {
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
}
