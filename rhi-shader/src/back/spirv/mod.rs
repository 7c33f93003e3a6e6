//! Writing SPIR-V for Vulkan.

mod arrays;
pub(crate) mod choices;
mod initialisers;
mod patch;
mod plain_types;
pub(crate) mod stack;
mod words;

use super::{FOR_NAGA, Program, Remedy};
use crate::{Error, Result, Stage, guard::contain, ir, pass};
use naga::{
    Module, Scalar, TypeInner,
    back::spv::{self, Capability, WriterFlags},
    proc::{BoundsCheckPolicies, BoundsCheckPolicy},
    valid::ModuleInfo,
};
use rhi_abi::{Features, MAX_MESH_GRID, MAX_MESH_GRID_SIDE};
use std::sync::Mutex;

/// What every adapter has. Given no list, the writer uses optional instructions.
const CAPABILITIES: [Capability; 10] = [
    Capability::Shader,
    Capability::Matrix,
    Capability::Sampled1D,
    Capability::Image1D,
    Capability::ImageQuery,
    Capability::DerivativeControl,
    Capability::StorageImageExtendedFormats,
    Capability::SampledCubeArray,
    Capability::ImageCubeArray,
    Capability::SampleRateShading,
];

/// What a stage has only with a feature or an optional format, and only if it uses it.
const OPTIONAL: [Capability; 22] = [
    Capability::StorageImageWriteWithoutFormat,
    Capability::Float16,
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::GroupNonUniform,
    Capability::GroupNonUniformArithmetic,
    Capability::GroupNonUniformBallot,
    Capability::GroupNonUniformQuad,
    Capability::GroupNonUniformShuffle,
    Capability::GroupNonUniformShuffleRelative,
    Capability::GroupNonUniformVote,
    Capability::Int64,
    Capability::Int64Atomics,
    Capability::AtomicFloat32AddEXT,
    Capability::Geometry,
    Capability::ClipDistance,
    Capability::ShaderNonUniform,
    Capability::RuntimeDescriptorArray,
    Capability::SampledImageArrayNonUniformIndexing,
    Capability::StorageBufferArrayNonUniformIndexing,
    Capability::RayQueryKHR,
    Capability::MeshShadingEXT,
];

const LOOP_COUNTERS: Remedy = (pass::loop_counters::are_needed, pass::loop_counters::add);
/// wgpu zeroes workgroup memory itself, and is given WGSL whose vectors are flat.
const FOR_OURS: [Remedy; 5] = [
    (may_have_filled_arrays, |module| {
        pass::filled_arrays::make_constant(module).and_then(|()| pass::table_variables::add(module))
    }),
    (pass::table_variables::are_needed, pass::table_variables::add),
    (pass::texel_atomics::exist, |module| pass::texel_atomics::guard(module, true)),
    (pass::zero_workgroup::is_needed, pass::zero_workgroup::add),
    (pass::flat_vectors::is_needed, pass::flat_vectors::flatten),
];

impl Stage {
    /// It as SPIR-V 1.3 with one entry point, of the same name. With a table, ray queries or a mesh stage it is 1.4.
    ///
    /// # Errors
    /// If it cannot be translated.
    pub fn spirv(&self) -> Result<Vec<u32>> {
        let is_newer =
            self.reflection().features.intersects(Features::BINDLESS | Features::RAY_QUERY | Features::MESH_SHADERS);
        let choices = Choices { is_trusted: self.is_trusted, is_newer, draws_no_points: self.options.draws_no_points };
        let words = self.write(|| {
            let (module, remedies) = (&self.ir.module, remedies(&self.ir.module, self.is_trusted));
            let is_plain = remedies.is_empty() && self.ir.is_portable && !pass::zero_variables::is_needed(module);
            if is_plain && !pass::discard::needs_helper(module, self.index) {
                return write(module, &self.ir.info, self.index, choices);
            }
            self.isolated()?.write_with(&remedies, choices)
        })?;
        Ok(if self.is_lowered && is_newer { arrays::apply(&words) } else { words })
    }
}

impl Program {
    /// It as SPIR-V 1.4, for a backend that is given WGSL. Each resource moves to the binding that `renumber` gives for
    /// its group and binding.
    ///
    /// # Errors
    /// If it cannot be translated, or `renumber` does not know a resource.
    pub fn spirv(mut self, renumber: impl Fn(u32, u32) -> Option<u32>) -> Result<Vec<u32>> {
        contain(|| {
            for place in self.module.global_variables.iter_mut().filter_map(|(_, variable)| variable.binding.as_mut()) {
                let unknown =
                    || error!(Interface, "the layout lacks binding {} of group {}", place.binding, place.group);
                place.binding = renumber(place.group, place.binding).ok_or_else(unknown)?;
            }
            let has_arrays = self.module.types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::BindingArray { .. }));
            let remedies = remedies(&self.module, self.is_trusted);
            let choices = Choices { is_trusted: self.is_trusted, is_newer: true, draws_no_points: false };
            let words = self.write_with(&remedies, choices)?;
            Ok(if has_arrays { arrays::apply(&words) } else { words })
        })
    }

    fn write_with(mut self, remedies: &[&Remedy], choices: Choices) -> Result<Vec<u32>> {
        remedies.iter().try_for_each(|(_, pass)| pass(&mut self.module))?;
        // A remedy may have added a large variable.
        let has_large = pass::zero_variables::is_needed(&self.module);
        pass::zero_variables::add(&mut self.module)?;
        let words = write(&self.module, &ir::analyse(&self.module)?, 0, choices)?;
        Ok(if has_large { initialisers::leave_out_large(&words) } else { words })
    }
}

/// The pass takes only numbers of 32 bits.
fn may_have_filled_arrays(module: &Module) -> bool {
    let mut scalars = module.types.iter().filter_map(|(_, ty)| ty.inner.scalar());
    pass::zero_variables::is_needed(module) && scalars.all(|scalar| scalar.width == 4 || scalar == Scalar::BOOL)
}

fn remedies(module: &Module, is_trusted: bool) -> Vec<&'static Remedy> {
    let all = FOR_NAGA.iter().chain((!is_trusted).then_some(&LOOP_COUNTERS)).chain(&FOR_OURS);
    all.filter(|(is_needed, _)| is_needed(module)).collect()
}

#[derive(Clone, Copy, Default)]
struct Choices {
    is_trusted: bool,
    /// Whether it is SPIR-V 1.4.
    is_newer: bool,
    draws_no_points: bool,
}

/// Growing a writer's tables is a good part of the work on a small shader, so one writer is kept while they are small.
fn with_naga(
    module: &Module,
    info: &ModuleInfo,
    options: &spv::Options,
    entry: &spv::PipelineOptions,
) -> Result<Vec<u32>, spv::Error> {
    const SMALL_WORDS: usize = 1 << 14;
    static SPARE: Mutex<Option<spv::Writer>> = Mutex::new(None);
    let mut writer = match SPARE.lock().ok().and_then(|mut spare| spare.take()) {
        Some(mut spare) => spare.set_options(options).map(|()| spare)?,
        None => spv::Writer::new(options)?,
    };
    let mut words = Vec::new();
    writer.write(module, info, Some(entry), &None, &mut words)?;
    if let Some(mut spare) = SPARE.lock().ok().filter(|_| words.len() < SMALL_WORDS) {
        *spare = Some(writer);
    }
    Ok(words)
}

fn write(module: &Module, info: &ModuleInfo, index: usize, choices: Choices) -> Result<Vec<u32>> {
    let Choices { is_trusted, is_newer, draws_no_points } = choices;
    let point_size = if draws_no_points { WriterFlags::empty() } else { WriterFlags::FORCE_POINT_SIZE };
    let policy = if is_trusted { BoundsCheckPolicy::Unchecked } else { BoundsCheckPolicy::Restrict };
    let options = spv::Options {
        lang_version: (1, if is_newer { 4 } else { 3 }),
        task_dispatch_limits: Some(naga::back::TaskDispatchLimits {
            max_mesh_workgroups_per_dim: MAX_MESH_GRID_SIDE,
            max_mesh_workgroups_total: MAX_MESH_GRID,
        }),
        flags: point_size | WriterFlags::CLAMP_FRAG_DEPTH | WriterFlags::LABEL_VARYINGS,
        capabilities: Some(CAPABILITIES.into_iter().chain(OPTIONAL).collect()),
        // NVIDIA lacks it, so such inputs and outputs are converted.
        use_storage_input_output_16: false,
        bounds_check_policies: BoundsCheckPolicies {
            index: policy,
            buffer: policy,
            image_load: policy,
            binding_array: policy,
        },
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    let entry = &module.entry_points[index];
    let entry = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
    let mut words = with_naga(module, info, &options, &entry).map_err(|error| Error::untranslatable(&error))?;
    if patch::may_be_needed(&words) {
        words = patch::apply(&words);
    }
    if plain_types::may_be_needed(&words) {
        words = plain_types::apply(&words).map_err(|error| Error::untranslatable(&error))?;
    }
    Ok(words)
}
