//! Reading a shader's files again, with the defines and includes that it was made with.

use super::{Shader, ShaderDesc};
use crate::{Device, Result};
use parking_lot::Mutex;
use rhi_shader::{Code, Source};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

impl Shader {
    pub(crate) fn file(&self) -> Option<&Path> {
        self.0.origin.as_ref()?.file.as_deref()
    }

    /// The files that its code now comes from: its own, if it has one, and those that it includes.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let Some(own) = self.file() else { return Vec::new() };
        [own.into()].into_iter().chain(self.latest().0.module.included().iter().map(PathBuf::from)).collect()
    }
}

impl Device {
    /// Reloads a shader from its file. Gives the files that the new code includes, even if it is refused.
    pub(crate) fn reread_shader(&self, shader: &Shader) -> (Result<()>, Vec<PathBuf>) {
        let (Some(origin), Some(path)) = (&shader.0.origin, shader.file()) else { return (Ok(()), Vec::new()) };
        let included = Arc::new(Mutex::new(Vec::new()));
        let reload = |read: ShaderDesc| {
            let (mut source, included) = (read.source.clone(), included.clone());
            let Source { defines, includes, .. } = origin.source.clone();
            (source.defines, source.includes) = (defines, includes.or(source.includes));
            self.reload_shader(
                shader,
                ShaderDesc { source, ..read }.noting_includes(move |path| included.lock().push(path.into())),
            )
        };
        let stage = if let Code::Glsl(_, stage) = origin.source.code { Some(stage) } else { None };
        let result = self.0.root.read_shader_for(path, stage).and_then(reload);
        (result, std::mem::take(&mut included.lock()))
    }
}
