//! One entry point with its constants filled in, and its code for a backend.

use super::{Reflection, Shader, refusal};
use crate::{Error, ErrorKind, Result, backend::Driver};
use rhi_abi::{InterfaceId, SPIRV, ShaderStage, Stages, WGSL, sdk::CacheKey};
use rhi_shader::{Lowering, StageOptions, Wgsl};
use std::{borrow::Cow, fmt, ops::Deref};

/// It dereferences to its reflection.
pub(crate) struct Stage {
    pub(super) shader: Shader,
    compiled: rhi_shader::Stage,
}

/// A stage in a backend's language.
pub(crate) struct Code<'a> {
    language: InterfaceId,
    pub text: Cow<'a, str>,
    words: Vec<u32>,
    pub entry_point: &'a str,
}

impl Code<'_> {
    pub fn as_abi(&self) -> ShaderStage<'_> {
        let code = if self.language == SPIRV { bytemuck::cast_slice(&self.words) } else { self.text.as_bytes() };
        ShaderStage { language: self.language, code: code.into(), entry_point: self.entry_point.into() }
    }
}

impl<'a> From<Wgsl<'a>> for Code<'a> {
    fn from(Wgsl { text, entry_point, .. }: Wgsl<'a>) -> Self {
        Self { language: WGSL, text, words: Vec::new(), entry_point }
    }
}

impl Stage {
    pub fn new(shader: &Shader, stage: Stages, name: Option<&str>, options: StageOptions) -> Result<Self> {
        let mut compiled = shader.0.module.stage(stage, name, options).map_err(refusal)?;
        if shader.0.is_trusted {
            // SAFETY: promised to `ShaderDesc::trusted`.
            compiled = unsafe { compiled.trusted() };
        }
        Ok(Self { shader: shader.clone(), compiled })
    }

    /// With no pipeline around it.
    pub fn alone(shader: &Shader, entry: &super::EntryPoint) -> Result<Self> {
        Ok(Self {
            shader: shader.clone(),
            compiled: shader.0.module.stage_alone(entry.stage, &entry.name).map_err(refusal)?,
        })
    }

    pub fn link(vertex: Self, fragment: Self) -> Result<(Self, Self)> {
        let [first, second] = rhi_shader::Stage::link(vertex.compiled, fragment.compiled).map_err(refusal)?;
        Ok((Self { compiled: first, ..vertex }, Self { compiled: second, ..fragment }))
    }

    /// What a backend is given in its place, unless that runs it as it is.
    pub fn lowered(&self, to: &Lowering) -> Result<Option<Self>> {
        self.compiled.lowered(to).map_err(refusal)?.map(|compiled| self.standing_for(compiled)).transpose()
    }

    /// For a mesh stage, the vertex stage that draws what its emulation writes.
    pub fn mesh_reader(&self, to: &Lowering) -> Result<Self> {
        self.standing_for(self.compiled.mesh_reader(to).map_err(refusal)?)
    }

    fn standing_for(&self, compiled: rhi_shader::Stage) -> Result<Self> {
        ensure!(self.shader.0.native.is_none(), Interface, "{self} is native, so it has no tables, rays or mesh stage");
        Ok(Self { shader: self.shader.clone(), compiled })
    }

    /// Its own stage if it needs no checks, or else none.
    pub fn trusted(&self) -> Stages {
        if self.shader.0.is_trusted { self.stage } else { Stages::empty() }
    }

    /// As [`Self::code`] in the driver's language, through its cache.
    pub fn code_for(&self, driver: &Driver) -> Result<Code<'_>> {
        let language = driver.table.shader_language;
        let is_translated =
            || self.shader.0.native.is_none() && (language != WGSL || self.compiled.plain_wgsl().is_none());
        let Some(shelf) = driver.shelf.as_ref().filter(|_| is_translated()) else { return self.code(language) };
        let key =
            self.compiled.identify(CacheKey::new("host's translation", env!("CARGO_PKG_VERSION")).value(language));
        let restore = |bytes: Vec<u8>| match language {
            SPIRV => Some(self.spirv(bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect())),
            _ => Some(Wgsl::translated(String::from_utf8(bytes).ok()?.into()).into()),
        };
        match shelf.get(key.as_bytes()).and_then(restore) {
            Some(code) => Ok(code),
            None => self.code(language).inspect(|code| shelf.put(key.as_bytes(), code.as_abi().code.get())),
        }
    }

    pub fn code(&self, language: InterfaceId) -> Result<Code<'_>> {
        match (&self.shader.0.native, language) {
            (Some(native), _) => {
                Ok(Code { language: native.language, text: native.code.as_str().into(), ..self.spirv(Vec::new()) })
            }
            // No browser takes it, so a page need not download its writer.
            (None, SPIRV) if !crate::base::IS_PAGE => Ok(self.spirv(self.compiled.spirv().map_err(refusal)?)),
            (None, WGSL) => Ok(self.compiled.wgsl().map_err(refusal)?.into()),
            _ => Err(Error::new(ErrorKind::Unsupported, "the backend asks for an unknown shader language")),
        }
    }

    fn spirv(&self, words: Vec<u32>) -> Code<'_> {
        Code { language: SPIRV, text: "".into(), words, entry_point: &self.name }
    }
}

impl Deref for Stage {
    type Target = Reflection;

    fn deref(&self) -> &Reflection {
        self.compiled.reflection()
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.compiled.fmt(f)
    }
}
