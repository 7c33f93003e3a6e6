//! Reflecting an entry point of a valid module.

use super::{InitialValues, Layouts, Reflection, Resource, Scalar, Type, Varying, mesh::Outputs};
use crate::{
    Result,
    ir::{Global, Ty, derivatives},
};
use naga::{
    AddressSpace, Binding, BuiltIn, FastHashMap, FastHashSet, ImageClass, ImageDimension, Interpolation, Module,
    Sampling, ScalarKind, StorageAccess, TypeInner, valid::FunctionInfo,
};
use rhi_abi::{Access, BindingKind, Features, Format, LayoutEntry, SampleType, SamplerKind, Stages, TextureKind};

/// What a source declares and its IR does not say.
#[derive(Clone, Default)]
pub(crate) struct Declared {
    /// The layouts of buffers, which the IR may hold as plain words.
    pub layouts: FastHashMap<Global, Type>,
    pub initial_values: InitialValues,
    /// Whether it is an output, and the location, of each varying whose location was not stated.
    pub unnumbered: FastHashSet<(bool, u32)>,
    pub sizes_points: bool,
    /// Whether its `discard` may end the invocation, which WGSL's does not.
    pub discard_ends: bool,
    pub features: Features,
    pub reads_view: bool,
    /// Where the IR has another.
    pub workgroup_size: Option<[u32; 3]>,
}

pub(crate) fn reflect(
    module: &Module,
    (entry, info): (&naga::EntryPoint, &FunctionInfo),
    stage: Stages,
    declared: &Declared,
) -> Result<Reflection> {
    let (name, workgroup_size) = (entry.name.clone(), declared.workgroup_size.unwrap_or(entry.workgroup_size));
    let Declared { sizes_points, features, reads_view, .. } = *declared;
    let mut this = Reflection { name, stage, workgroup_size, sizes_points, features, reads_view, ..Default::default() };
    for argument in &entry.function.arguments {
        this.add_varying(module, declared, false, (&argument.name, argument.ty, &argument.binding));
    }
    if let Some(result) = &entry.function.result {
        this.add_varying(module, declared, true, (&None, result.ty, &result.binding));
    }
    if let Some(outputs) = Outputs::of(module, entry) {
        outputs.lists.iter().for_each(|list| this.add_varying(module, declared, true, (&None, list.element, &None)));
        this.mesh = Some(outputs.describe(module));
        ensure!(this.outputs.iter().all(|it| it.scalar.bytes() == 4), Interface, "a mesh stage's outputs have 32 bits");
    }
    if let Some(wide) = this.inputs.iter().chain(&this.outputs).find(|varying| varying.scalar.bytes() > 4) {
        return Err(error!(Interface, "@location({}) has 64 bits; pass two numbers of 32", wide.location));
    }
    let mut layouts = Layouts::default();
    let named = [entry.task_payload, entry.mesh_info.as_ref().map(|mesh| mesh.output_variable)];
    let is_used = |handle: Global| !info[handle].is_empty() || named.contains(&Some(handle));
    for (handle, global) in module.global_variables.iter().filter(|(handle, _)| is_used(*handle)) {
        let size = module.types[global.ty].inner.try_size(module.to_ctx()).unwrap_or(u32::MAX);
        let mut layout = || declared.layouts.get(&handle).cloned().unwrap_or_else(|| layouts.of(module, global.ty));
        match (global.space, global.binding) {
            (AddressSpace::WorkGroup, _) => this.workgroup_bytes += u64::from(size).next_multiple_of(16),
            (AddressSpace::Immediate, _) => {
                // Vulkan has a feature of its own for them, which many drivers lack.
                let is_plain = all_numbers(module, global.ty, |scalar| scalar.width != 2);
                ensure!(is_plain, Interface, "immediates cannot hold an `f16`; pass a `u32` to `unpack2x16float`");
                (this.immediates, this.immediate_bytes) = (Some(layout()), size);
            }
            (AddressSpace::TaskPayload, _) => {
                ensure!(is_of_words(module, global.ty), Interface, "the numbers of a payload have 32 bits");
                this.payload_bytes = size;
            }
            (space, Some(naga::ResourceBinding { group, binding }))
                if let TypeInner::BindingArray { base, .. } = module.types[global.ty].inner =>
            {
                let name = global.name.clone().unwrap_or_default();
                let entry = describe_table(module, info, handle, base)
                    .map_err(|error| error.during(format_args!("`{name}`")))?;
                let layout = || declared.layouts.get(&handle).cloned().unwrap_or_else(|| layouts.of(module, base));
                let ty = (space != AddressSpace::Handle).then(layout);
                let entry = LayoutEntry { binding, stages: stage, count: 1, ..entry };
                this.resources.push(Resource { name, group, entry, ty, initial_bytes: None });
            }
            (space, Some(naga::ResourceBinding { group, binding })) => {
                let name = global.name.clone().unwrap_or_default();
                let entry = describe(module, info, handle).ok_or_else(|| {
                    error!(
                        Interface,
                        "`{name}`, at @group({group}) @binding({binding}), has a type that is not portable"
                    )
                })?;
                let ty = (space != AddressSpace::Handle).then(layout);
                let min_size = ty.as_ref().map_or(0, |ty| ty.size().max(size).into());
                let entry = LayoutEntry { binding, stages: stage, min_size, ..entry };
                this.resources.push(Resource { name, group, entry, ty, initial_bytes: None });
            }
            _ => {}
        }
    }
    declared.initial_values.give_to(&mut this);
    if stage == Stages::FRAGMENT && derivatives::depend_on_writable_memory(module, &entry.function, info) {
        this.features |= Features::STORAGE_DERIVATIVES;
    }
    this.resources.sort_by_key(|resource| (resource.group, resource.entry.binding));
    let place = |global: Global| module.global_variables[global].binding.map(|place| (place.group, place.binding));
    this.sampling =
        info.sampling_set.iter().filter_map(|pair| Some([place(pair.image)?, place(pair.sampler)?])).collect();
    this.sampling.sort_unstable();
    Ok(this)
}

impl Reflection {
    fn add_varying(
        &mut self,
        module: &Module,
        declared: &Declared,
        is_output: bool,
        (name, ty, binding): (&Option<String>, Ty, &Option<Binding>),
    ) {
        match (binding, &module.types[ty].inner) {
            (Some(Binding::BuiltIn(BuiltIn::FragDepth)), _) => self.writes_depth = true,
            (Some(Binding::BuiltIn(BuiltIn::SampleMask)), _) => self.writes_sample_mask |= is_output,
            (Some(Binding::BuiltIn(BuiltIn::ClipDistances)), all) => {
                self.clip_distances = all.components().unwrap_or(0)
            }
            (Some(Binding::BuiltIn(BuiltIn::PrimitiveIndex)), _) => self.has_primitive_index = true,
            (Some(Binding::Location { blend_src: Some(1), .. }), _) => self.has_second_source = true,
            (&Some(Binding::Location { location, interpolation, sampling, per_primitive, .. }), inner) => {
                let interpolation = match interpolation.filter(|_| !per_primitive).unwrap_or(Interpolation::Flat) {
                    Interpolation::Flat => (Interpolation::Flat, Sampling::First),
                    other => (other, sampling.unwrap_or(Sampling::Center)),
                };
                let list = if is_output { &mut self.outputs } else { &mut self.inputs };
                list.push(Varying {
                    name: name.clone().unwrap_or_default(),
                    location,
                    is_unnumbered: declared.unnumbered.contains(&(is_output, location)),
                    scalar: inner.scalar().map_or(Scalar::Float, Scalar::of),
                    components: if let TypeInner::Vector { size, .. } = *inner { size.into() } else { 1 },
                    is_per_primitive: per_primitive,
                    interpolation,
                });
            }
            (None, TypeInner::Struct { members, .. }) => {
                for member in members {
                    self.add_varying(module, declared, is_output, (&member.name, member.ty, &member.binding));
                }
            }
            _ => {}
        }
    }
}

fn describe(module: &Module, info: &FunctionInfo, handle: Global) -> Option<LayoutEntry> {
    let inner = |global: Global| &module.types[module.global_variables[global].ty].inner;
    let pairs = || info.sampling_set.iter();
    let mut entry = LayoutEntry::default();
    match (module.global_variables[handle].space, inner(handle)) {
        (AddressSpace::Uniform, _) => entry.kind = BindingKind::UniformBuffer,
        (AddressSpace::Storage { access }, _) => {
            entry.kind = BindingKind::StorageBuffer;
            entry.access = if access.contains(StorageAccess::STORE) { Access::ReadWrite } else { Access::Read };
        }
        (_, TypeInner::AccelerationStructure { .. }) => entry.kind = BindingKind::AccelerationStructure,
        (_, &TypeInner::Sampler { comparison }) => {
            let filters = |image| match *inner(image) {
                TypeInner::Image { class: ImageClass::Sampled { kind, .. }, .. } => kind == ScalarKind::Float,
                ref other => !matches!(other, TypeInner::Image { class: ImageClass::Depth { .. }, .. }),
            };
            entry.kind = BindingKind::Sampler;
            entry.sampler_kind = match comparison {
                true => SamplerKind::Comparison,
                false if pairs().any(|pair| pair.sampler == handle && !filters(pair.image)) => {
                    SamplerKind::NonFiltering
                }
                false => SamplerKind::Filtering,
            };
        }
        (_, &TypeInner::Image { dim, arrayed, class }) => {
            entry.kind = BindingKind::Texture;
            entry.view_kind = view_kind(dim, arrayed)?;
            match class {
                ImageClass::Sampled { kind, multi } => {
                    entry.multisampled = multi;
                    entry.sample_type = match kind {
                        ScalarKind::Uint => SampleType::Uint,
                        ScalarKind::Sint => SampleType::Sint,
                        _ if pairs().any(|pair| pair.image == handle) => SampleType::Float,
                        _ => SampleType::UnfilterableFloat,
                    };
                }
                ImageClass::Depth { multi } => (entry.sample_type, entry.multisampled) = (SampleType::Depth, multi),
                ImageClass::Storage { format, access } => {
                    let name = format!("{format:?}");
                    entry.kind = BindingKind::StorageTexture;
                    entry.format = *Format::ALL.iter().find(|format| format.name() == name)?;
                    entry.access = match access {
                        StorageAccess::LOAD => Access::Read,
                        StorageAccess::STORE => Access::Write,
                        _ if access.contains(StorageAccess::ATOMIC) => Access::Atomic,
                        _ => Access::ReadWrite,
                    };
                }
                ImageClass::External => return None,
            }
        }
        _ => return None,
    }
    Some(entry)
}

fn all_numbers(module: &Module, ty: Ty, test: fn(naga::Scalar) -> bool) -> bool {
    match module.types[ty].inner {
        TypeInner::Struct { ref members, .. } => members.iter().all(|member| all_numbers(module, member.ty, test)),
        TypeInner::Array { base, .. } => all_numbers(module, base, test),
        TypeInner::Atomic(scalar) => test(scalar),
        ref other => other.scalar().is_some_and(test),
    }
}

/// Whether every number in it has 32 bits.
fn is_of_words(module: &Module, ty: Ty) -> bool {
    all_numbers(module, ty, |scalar| scalar.width == 4 || scalar.kind == ScalarKind::Bool)
}

fn describe_table(module: &Module, info: &FunctionInfo, table: Global, element: Ty) -> Result<LayoutEntry> {
    let is_plain_texture = |ty: Ty| {
        let ty = if let TypeInner::BindingArray { base, .. } = module.types[ty].inner { base } else { ty };
        let class = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
        module.types[ty].inner == TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class }
    };
    let kind = match (module.global_variables[table].space, &module.types[element].inner) {
        (AddressSpace::Storage { access: StorageAccess::LOAD }, _) => {
            ensure!(is_of_words(module, element), Interface, "the numbers in a table's buffers have 32 bits");
            BindingKind::StorageBuffer
        }
        (_, TypeInner::Sampler { comparison: false }) => {
            let mut sampled = info.sampling_set.iter().filter(|pair| pair.sampler == table);
            let fits = sampled.all(|pair| is_plain_texture(module.global_variables[pair.image].ty));
            ensure!(fits, Interface, "a table's samplers sample only 2D textures of floats");
            BindingKind::Sampler
        }
        _ if is_plain_texture(element) => BindingKind::Texture,
        _ => {
            return Err(error!(
                Interface,
                "a table holds 2D textures of floats, samplers that do not compare, or storage buffers that are only read"
            ));
        }
    };
    Ok(LayoutEntry { kind, ..Default::default() })
}

fn view_kind(dimension: ImageDimension, arrayed: bool) -> Option<TextureKind> {
    Some(match (dimension, arrayed) {
        (ImageDimension::D1, false) => TextureKind::D1,
        (ImageDimension::D2, false) => TextureKind::D2,
        (ImageDimension::D2, true) => TextureKind::D2Array,
        (ImageDimension::D3, false) => TextureKind::D3,
        (ImageDimension::Cube, false) => TextureKind::Cube,
        (ImageDimension::Cube, true) => TextureKind::CubeArray,
        _ => return None,
    })
}
