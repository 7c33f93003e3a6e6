//! Tables, ray queries and mesh stages in the forms that the host gives to backends.
//!
//! Passes turn their uses into calls of [stand-ins](crate::ir::stand_in). The module is then written as WGSL, the
//! functions are appended as text, and the whole is read again as any shader is.

mod mesh;
mod mesh_guard;
mod rays;
mod tables;

pub use mesh::MESH_JOBS;

use crate::{Module, Result, Source, Stage, back::wgsl, ir::stand_in};
use rhi_abi::{Features, Stages};

/// The backend and the pipeline that a stage is lowered for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lowering {
    /// Those of `BINDLESS`, `RAY_QUERY` and `MESH_SHADERS` that the backend lacks.
    pub emulated: Features,
    /// The group of the resources that are in tables.
    pub residents_group: u32,
    /// The group of the buffers through which emulated task and mesh stages pass their results.
    pub mesh_group: u32,
    /// The location at which an emulated mesh stage gives its `primitive_index`.
    pub primitive_index: Option<u32>,
}

impl Stage {
    /// What a backend is given in its place, unless that can run it as it is.
    ///
    /// A table or an emulated acceleration structure becomes a storage buffer at the same binding, and an emulated task
    /// or mesh stage becomes a compute stage.
    ///
    /// # Errors
    /// If it cannot be translated.
    pub fn lowered(&self, to: &Lowering) -> Result<Option<Self>> {
        let (own, stage) = (self.reflection().features, self.reflection().stage);
        let follows_mesh = stage == Stages::FRAGMENT && to.primitive_index.is_some();
        let emulated = to.emulated & if follows_mesh { own | Features::MESH_SHADERS } else { own };
        if emulated.is_empty() && !own.contains(Features::BINDLESS) && Stages::CORE.contains(stage) {
            return Ok(None);
        }
        let text = self.write(|| {
            let (mut module, mut appended) = (self.isolated()?.module, String::new());
            stand_in::anonymise(&mut module);
            if own.contains(Features::BINDLESS) {
                appended += &tables::lower(&mut module, to)?;
            }
            if emulated.contains(Features::RAY_QUERY) {
                appended += &rays::emulate(&mut module)?;
            }
            if emulated.contains(Features::MESH_SHADERS) {
                appended += &mesh::emulate(&mut module, to)?;
            } else if stage == Stages::MESH {
                appended += &mesh_guard::add(&mut module)?;
            }
            Ok(wgsl::write_anonymous(module)? + &appended)
        })?;
        self.read_again(text).map(Some)
    }

    /// For a mesh stage, the vertex stage that draws what its emulation has written.
    ///
    /// # Errors
    /// If it is no mesh stage.
    pub fn mesh_reader(&self, to: &Lowering) -> Result<Self> {
        self.read_again(self.write(|| mesh::reader(&self.ir.module, self.index, to))?)
    }

    fn read_again(&self, text: String) -> Result<Self> {
        let read = || {
            let module = Module::new(&Source::wgsl(text).name("lowered"))?;
            let entry = module.entry_points().first().ok_or_else(|| error!(Invalid, "it has no entry point"))?;
            module.stage_alone(entry.stage, &entry.name)
        };
        let mut lowered = read().map_err(|error| error.during(self))?;
        (lowered.is_trusted, lowered.is_lowered) = (self.is_trusted, true);
        Ok(lowered)
    }
}
