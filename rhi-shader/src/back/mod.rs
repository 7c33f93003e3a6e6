//! From IR to the language of an API. Each writer lists the passes that it needs.

#[cfg(feature = "glsl-out")]
pub mod glsl;
#[cfg(feature = "hlsl-out")]
pub mod hlsl;
#[cfg(any(feature = "glsl-out", feature = "hlsl-out", feature = "webgpu-out"))]
mod plain_numbers;
#[cfg(feature = "spirv-out")]
pub(crate) mod spirv;
#[cfg(feature = "webgpu-out")]
pub mod webgpu;
#[cfg(feature = "wgsl-out")]
pub(crate) mod wgsl;

use crate::{
    Result, Stage,
    guard::contain,
    ir,
    module::{noun, stages},
    pass::{
        self,
        deep_flow::{self, FOR_DRIVERS},
    },
};
use naga::Module;
use rhi_abi::Stages;

/// Reads the host's WGSL for a backend that uses naga's writers itself. Unlike naga's own parser, it is quick on long
/// functions, keeps shifts defined, and avoids SPIR-V that drivers refuse.
///
/// # Errors
/// If the WGSL cannot be parsed.
pub fn parse_for_naga(wgsl: &str) -> Result<Module> {
    contain(|| {
        let mut module = parse(wgsl)?;
        for (is_needed, pass) in FOR_NAGA {
            if is_needed(&module) {
                pass(&mut module)?;
            }
        }
        // wgpu leaves a payload as it finds it, and lavapipe ignores the zeroes that it asks for in these stages.
        if matches!(&module.entry_points[..], [only] if stages(only.stage).intersects(Stages::TASK | Stages::MESH)) {
            pass::zero_workgroup::add(&mut module)?;
        }
        Ok(module)
    })
}

/// Whether a pass has anything to do, and the pass.
type Remedy = (fn(&Module) -> bool, fn(&mut Module) -> Result<()>);

/// What naga's SPIR-V needs, whether we write it or wgpu does.
const FOR_NAGA: [Remedy; 8] = [
    (pass::ray_queries::exist, pass::ray_queries::complete),
    (pass::shifts::any_is_open, pass::shifts::mask),
    (pass::dead_branches::exist, pass::dead_branches::remove),
    (pass::transposed_products::may_exist, pass::transposed_products::hide),
    (pass::widening::exists, pass::widening::keep_sign),
    (pass::packing::is_at_risk, pass::packing::separate),
    (|module| pass::returns::any_is_inside(module, 2), |module| pass::returns::move_out(module, 2)),
    (|module| ir::nesting::is_deeper(module, FOR_DRIVERS), |module| deep_flow::flatten(module, FOR_DRIVERS)),
];

fn parse(wgsl: &str) -> Result<Module> {
    crate::front::wgsl::parse(&crate::source::Text::of("wgsl".into(), wgsl.into(), false))
}

/// One entry point with only what it uses, ready for a writer.
#[derive(Clone)]
pub struct Program {
    pub(crate) module: Module,
    is_trusted: bool,
}

/// Reads the WGSL that the host gave to a backend, which is valid and has no overrides. One reader serves the stages of
/// one pipeline, whose text is mostly the same.
#[derive(Default)]
pub struct HostReader {
    first: Option<(String, Module)>,
}

impl HostReader {
    /// Call it, and the writer, on the thread on which the host called the backend.
    ///
    /// # Errors
    /// If it is not such WGSL, or lacks the entry point.
    pub fn read(&mut self, wgsl: &str, stage: Stages, name: &str) -> Result<Program> {
        contain(|| {
            let mut module = match self.first.take().filter(|(text, _)| text == wgsl) {
                Some((_, module)) => module,
                None if stage == Stages::COMPUTE => parse(wgsl)?,
                None => self.first.insert((wgsl.into(), parse(wgsl)?)).1.clone(),
            };
            module.entry_points.retain(|entry| stages(entry.stage) == stage && entry.name == name);
            ensure!(
                module.entry_points.len() == 1,
                Interface,
                "the shader has no {} entry point {name:?}",
                noun(stage)
            );
            ir::compact(&mut module);
            pass::ray_queries::forget_if_unused(&mut module);
            // An older host leaves these to its backends.
            pass::pointer_arguments::simplify(&mut module)?;
            pass::discard::demote(&mut module, false)?;
            Ok(Program { module, is_trusted: false })
        })
    }
}

impl Program {
    /// As [`Stage::trusted`], if its stage is among `stages`.
    ///
    /// # Safety
    /// `stages` is the `trusted` of the host's descriptor of the pipeline.
    #[must_use]
    pub unsafe fn trusted_in(self, stages: Stages) -> Self {
        Self { is_trusted: stages.contains(self.stage()), ..self }
    }

    fn stage(&self) -> Stages {
        stages(self.module.entry_points[0].stage)
    }
}

impl Stage {
    /// What the writers of GLSL and HLSL take.
    ///
    /// # Errors
    /// If it cannot be translated.
    pub fn program(&self) -> Result<Program> {
        // They know only what WGSL can say, since that is what a backend is given. GLSL has more, such as `inverse`.
        #[cfg(feature = "wgsl-out")]
        if self.ir.wgsl.is_none() {
            let (wgsl, reflection) = (self.wgsl()?, self.reflection());
            let mut program =
                self.write(|| HostReader::default().read(&wgsl.text, reflection.stage, wgsl.entry_point))?;
            program.module.entry_points[0].name.clone_from(&reflection.name);
            return Ok(Program { is_trusted: self.is_trusted, ..program });
        }
        self.isolated()
    }

    /// Its entry point, with only what that uses.
    pub(crate) fn isolated(&self) -> Result<Program> {
        self.write(|| {
            let mut module = self.ir.module.clone();
            module.entry_points = vec![module.entry_points.swap_remove(self.index)];
            ir::compact(&mut module);
            pass::ray_queries::forget_if_unused(&mut module);
            pass::discard::demote(&mut module, self.ir.declared.discard_ends)?;
            Ok(Program { module, is_trusted: self.is_trusted })
        })
    }

    pub(crate) fn write<T>(&self, write: impl FnOnce() -> Result<T>) -> Result<T> {
        crate::guard::guarded(write)
            .map_err(|error| if error.message.starts_with(&self.to_string()) { error } else { error.during(self) })
    }
}
