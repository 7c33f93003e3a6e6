//! Where a shader's code comes from.

use super::{compiled::Uncompiled, refusal};
use crate::Result;
use rhi_abi::Stages;
use rhi_shader::{Includes, Source};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// The code of a [`Shader`](crate::Shader), of at most 4 MiB. In every language, clip space is WebGPU's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShaderDesc {
    /// A name for errors, such as that of its file.
    pub label: String,
    /// The file that holds the same code, which a [`Watcher`](crate::Watcher) follows.
    pub file: Option<PathBuf>,
    pub(super) source: Source,
    /// What stands in place of the source's code.
    pub(super) uncompiled: Option<Uncompiled>,
    pub(super) is_trusted: bool,
}

/// A [`ShaderDesc`] with the WGSL of a file that is read at compile time, as by [`include_str!`].
///
/// A [`Watcher`](crate::Watcher) finds the file if the program runs in the folder of its Cargo workspace.
#[macro_export]
macro_rules! include_wgsl {
    ($path:expr) => {
        $crate::ShaderDesc::wgsl(::core::include_str!($path))
            .label($path)
            .file(::std::path::Path::new(::core::file!()).with_file_name($path))
    };
}

impl ShaderDesc {
    pub(super) fn of(source: Source) -> Self {
        Self { label: source.name.clone(), file: None, source, uncompiled: None, is_trusted: false }
    }

    /// WGSL text, which may have WESL's imports and conditions.
    pub fn wgsl(text: impl AsRef<str>) -> Self {
        Self::of(Source::wgsl(text.as_ref()))
    }

    /// GLSL for one stage, in Vulkan's style or in OpenGL's. It needs the cargo feature `glsl`.
    pub fn glsl(text: impl AsRef<str>, stage: Stages) -> Self {
        Self::of(Source::glsl(text.as_ref(), stage))
    }

    /// A SPIR-V module.
    pub fn spirv(bytes: impl Into<Vec<u8>>) -> Self {
        Self::of(Source::spirv(bytes))
    }

    /// Reads a file, whose name tells the language: `.wgsl`, `.wesl`, `.spv`, or for GLSL `.vert`, `.frag`, `.comp`,
    /// `.vs`, `.fs` or `.cs`, which `.glsl` may follow. Its includes are looked for beside it.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::of(Source::from_file(&path, None).map_err(refusal)?).file(path.as_ref()))
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
    }

    /// Says which file holds the same code.
    #[must_use]
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    /// Defines a macro or, in WGSL, a constant that `@if` can also test. SPIR-V has none.
    #[must_use]
    pub fn define(self, name: impl Into<String>, value: impl ToString) -> Self {
        Self { source: self.source.define(name, value.to_string()), ..self }
    }

    /// Says what finds the files that it includes or imports, such as [`IncludeFolders`](crate::IncludeFolders) or a
    /// closure. A shader that was not read from a file can include nothing without one.
    #[must_use]
    pub fn includes(self, includes: impl Includes + 'static) -> Self {
        Self { source: self.source.includes(includes), ..self }
    }

    /// Leaves out the checks that keep its indices and texel coordinates in range, and the counters that end endless
    /// loops. A reload and a replay have them again.
    ///
    /// # Safety
    /// With whatever it is given, the shader stays inside its arrays, buffers and textures, and each of its loops ends.
    #[must_use]
    pub unsafe fn trusted(self) -> Self {
        Self { is_trusted: true, ..self }
    }

    /// Has `note` told the path of each file that is included.
    pub(super) fn noting_includes(self, note: impl Fn(&str) + Send + Sync + 'static) -> Self {
        let Some(includes) = self.source.includes.clone() else { return self };
        self.includes(move |name: &str, from: &str| includes.read(name, from).inspect(|file| note(&file.path)))
    }

    /// The source under its label, with includes that are still relative to its file.
    pub(super) fn labelled_source(&self) -> Source {
        let mut source = self.source.clone().name(&self.label);
        if let Some((includes, file)) = self.source.includes.clone().zip(self.file.as_ref()) {
            let (label, file) = (self.label.clone(), file.display().to_string());
            let read = move |name: &str, from: &str| includes.read(name, if from == label { &file } else { from });
            source.includes = Some(Arc::new(read));
        }
        source
    }
}
