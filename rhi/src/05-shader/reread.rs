//! Reading a shader's files again, with the defines and includes that it was made with.

use super::{Shader, ShaderDesc};
use crate::{Result, root::Root};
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
        let latest = self.latest();
        let included = latest.0.module.included().iter().chain(&latest.0.compiled_from);
        [own.into()].into_iter().chain(included.map(PathBuf::from)).collect()
    }

    /// Gives `reload` what its file holds now. Gives the files that the new code includes, even if it is refused.
    pub(crate) fn reread(
        &self,
        root: &Root,
        reload: impl FnOnce(ShaderDesc) -> Result<()>,
    ) -> (Result<()>, Vec<PathBuf>) {
        let (Some(origin), Some(path)) = (&self.0.origin, self.file()) else { return (Ok(()), Vec::new()) };
        let included = Arc::new(Mutex::new(Vec::new()));
        let with_origin = |mut read: ShaderDesc| {
            if let Some((new, old)) = read.uncompiled.as_mut().zip(origin.uncompiled.as_ref()) {
                new.entry_points.clone_from(&old.entry_points);
            }
            let (mut source, included) = (read.source.clone(), included.clone());
            let Source { defines, includes, .. } = origin.source.clone();
            (source.defines, source.includes) = (defines, includes.or(source.includes));
            reload(ShaderDesc { source, ..read }.noting_includes(move |path| included.lock().push(path.into())))
        };
        let stage = if let Code::Glsl(_, stage) = origin.source.code { Some(stage) } else { None };
        let result = root.read_shader_for(path, stage).and_then(with_origin);
        (result, std::mem::take(&mut included.lock()))
    }
}
