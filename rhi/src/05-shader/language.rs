//! Shaders in the languages that plugins register.

use super::{Shader, ShaderDesc, Stage, refusal, shader_error};
use crate::{
    Error, ErrorKind, Result,
    backend::Adapter,
    root::{Component, Root},
};
use rhi_abi::{InterfaceId, ShaderLanguage, Stages};
use rhi_shader::{Folders, MAX_SOURCE_BYTES, Source};
use std::{path::Path, sync::Arc};

/// Code that one backend runs in place of the module that declares it.
pub(super) struct Native {
    pub name: String,
    backend: String,
    pub language: InterfaceId,
    pub code: String,
}

impl Root {
    /// Like [`ShaderDesc::from_file`], and also reads the portable languages of plugins, whose names are their files'
    /// extensions. [`Root::components`] of [`ShaderLanguage`] and of [`ShaderCompiler`](crate::ShaderCompiler) lists them.
    pub fn read_shader(&self, path: impl AsRef<Path>) -> Result<ShaderDesc> {
        self.read_shader_for(path, None)
    }

    /// As [`Self::read_shader`]. With a stage, a file in no other language is GLSL for that stage, whatever its name.
    pub fn read_shader_for(&self, path: impl AsRef<Path>, stage: Option<Stages>) -> Result<ShaderDesc> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if self.is_compiled(&extension) {
            let desc = self.shader_in(&extension, &read_text(path)?)?.label(path.display().to_string()).file(path);
            return Ok(stage
                .into_iter()
                .fold(desc.includes(Folders::default()), |desc, stage| desc.entry_point("", stage)));
        }
        if !self.components::<dyn ShaderLanguage>().iter().any(|language| language.name == extension) {
            return Ok(ShaderDesc::of(Source::from_file(path, stage).map_err(refusal)?).file(path));
        }
        Ok(self.translate_shader(&extension, &read_text(path)?, path)?.file(path))
    }

    /// Translates a plugin's portable language. `path` labels the shader, and is what its includes are relative to.
    pub fn translate_shader(&self, language: &str, source: &str, path: impl AsRef<Path>) -> Result<ShaderDesc> {
        let label = path.as_ref().display().to_string();
        let (translator, backend) = self.language(language)?;
        if !backend.is_empty() {
            return Err(shader_error(format_args!(
                "{label} is {language}, which only the {backend} backend runs; use `create_native_shader`"
            )));
        }
        let wgsl = translator.to_wgsl(&checked(source, &label)?, &label);
        Ok(ShaderDesc::wgsl(wgsl.map_err(|error| shader_error(format_args!("in shader {label:?}:\n{error}")))?)
            .label(label))
    }

    /// A language, and the backend that it is native to.
    fn language(&self, name: &str) -> Result<(Component<dyn ShaderLanguage>, String)> {
        let language = self.create_named::<dyn ShaderLanguage>(name)?;
        let backend = language.backend().map_err(|error| Error::new(ErrorKind::Plugin, error))?;
        Ok((language, backend))
    }
}

impl Shader {
    /// # Safety
    /// As for [`Device::create_native_shader`](crate::Device::create_native_shader).
    pub(crate) unsafe fn native(
        root: &Root,
        adapter: &Adapter,
        language: &str,
        code: &str,
        layout: ShaderDesc,
    ) -> Result<Self> {
        let (name, backend) = (language.trim().to_lowercase(), root.language(language)?.1);
        if backend.is_empty() {
            return Err(shader_error(format_args!("{name} is a portable language; use `Root::translate_shader`")));
        }
        let native =
            Native { language: InterfaceId::of_language(&name), code: checked(code, &layout.label)?, name, backend };
        native.check_on(adapter, &layout.label)?;
        let mut shader = Self::new(layout)?;
        ensure!(shader.overrides().is_empty(), Interface, "{shader:?} is native, so it can have no overrides");
        let parsed = Arc::get_mut(&mut shader.0).ok_or_else(|| shader_error("a native shader's layout is shared"))?;
        // A reload of the layout's file would replace the native code.
        (parsed.native, parsed.origin) = (Some(native), None);
        Ok(shader)
    }
}

impl Native {
    fn check_on(&self, adapter: &Adapter, label: &str) -> Result<()> {
        let Self { name, backend, .. } = self;
        if *backend == adapter.backend {
            return Ok(());
        }
        let other = &adapter.backend;
        let message = format_args!("shader {label:?} is {name}, which the {backend} backend runs and {other} does not");
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}

impl Stage {
    /// Refuses native code that is another backend's, and features that the adapter lacks.
    pub(crate) fn check_on(&self, adapter: &Adapter) -> Result<()> {
        adapter.require(self.features)?;
        self.shader.0.native.as_ref().map_or(Ok(()), |native| native.check_on(adapter, self.shader.label()))
    }
}

fn read_text(path: &Path) -> Result<String> {
    Source::read_text(path).map_err(|error| shader_error(format_args!("cannot read {}: {error}", path.display())))
}

fn checked(source: &str, label: &str) -> Result<String> {
    let size = source.len();
    ensure!(size <= MAX_SOURCE_BYTES, Limit, "shader {label:?} has {size} bytes, and a shader may have at most 4 MiB");
    ensure!(size > 0, Descriptor, "shader {label:?} has no code");
    Ok(source.trim_start_matches('\u{feff}').into())
}
