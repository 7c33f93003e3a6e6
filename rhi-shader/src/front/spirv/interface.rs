//! The entry point: its inputs and outputs, each in a location of its own, and how they meet the other stage's.

use super::{Reader, binary::Id, declarations::Target, malformed, places::yields, uses::Use};
use crate::{
    Error, Reflection, Resource, Result, Type, Varying,
    ir::{self, Builder, Expr, shaped},
};
use naga::{
    AddressSpace, Binding, BuiltIn, Function, FunctionResult, Interpolation, Literal, Module, Sampling, Scalar,
    ShaderStage, Span, Statement, StructMember, TypeInner, VectorSize,
};
use rhi_abi::{Access, BindingKind, Stages};
use spirv::{BuiltIn as B, Decoration, ExecutionMode, StorageClass};

const MAX_LOCATIONS: usize = 128;
/// Room for any output, of which 8 clip distances are the largest.
const MEMBER_BYTES: u32 = 32;

/// What matters of the other stage of a pipeline.
#[derive(Clone, Debug)]
pub(crate) struct Neighbour {
    varyings: Vec<Varying>,
    pub(super) places: Vec<(u32, u32, BindingKind)>,
}

impl Neighbour {
    pub fn of(stage: &Reflection) -> Self {
        let varyings = if stage.stage == Stages::VERTEX { &stage.outputs } else { &stage.inputs };
        let places = stage.resources.iter().map(|it| (it.group, it.entry.binding, it.entry.kind));
        Self { varyings: varyings.clone(), places: places.collect() }
    }

    /// Whether reading a stage again beside it would change nothing.
    pub fn fits(&self, stage: &Reflection) -> bool {
        let is_vertex = stage.stage == Stages::VERTEX;
        let own = Self::of(stage);
        let meets = |varying: &Varying| {
            self.partner(varying, is_vertex).is_ok_and(|it| it.is_none_or(|it| it.matches(varying)))
        };
        let is_writable =
            |it: &&Resource| it.entry.kind == BindingKind::StorageBuffer && it.entry.access != Access::Read;
        let mut writable = stage.resources.iter().filter(is_writable);
        let shares = writable.any(|it| self.places.contains(&(it.group, it.entry.binding, it.entry.kind)));
        own.varyings.iter().all(meets)
            && !shares
            && !own.places.iter().any(|&own| self.places.iter().any(|&other| yields(own, other)))
    }

    /// The fragment stage is fitted first, so only it looks for names.
    fn partner(&self, own: &Varying, is_vertex: bool) -> Result<Option<&Varying>> {
        let by_name =
            |other: &&Varying| !is_vertex && (own.is_unnumbered || other.is_unnumbered) && other.name == own.name;
        let named = self.varyings.iter().find(by_name);
        let needs_name = !is_vertex && own.is_unnumbered && self.varyings.iter().any(|other| other.is_unnumbered);
        ensure!(named.is_some() || !needs_name, Interface, "the vertex stage has no output called `{}`", own.name);
        Ok(named.or_else(|| self.varyings.iter().find(|other| other.location == own.location)))
    }
}

/// A scalar or vector in a variable: the variable, and the indices into it.
type Part = (Id, Vec<u32>);

/// A location, and its parts by the component at which each starts.
struct Slot {
    varying: Varying,
    parts: Vec<(Part, u32, u32)>,
    is_second_source: bool,
}

#[derive(Default)]
struct Side {
    slots: Vec<Slot>,
    built_ins: Vec<(Part, B, bool)>,
}

/// What a part inherits from the variable and the members that it is in.
#[derive(Clone)]
struct Outer {
    part: Part,
    name: String,
    targets: Vec<Target>,
}

impl Outer {
    fn inner(&self, index: u32, name: String, target: Option<Target>) -> Self {
        let path = self.part.1.iter().copied().chain([index]).collect();
        Self { part: (self.part.0, path), name, targets: self.targets.iter().copied().chain(target).collect() }
    }
}

impl Reader<'_> {
    pub fn entry_point(&mut self, module: &mut Module) -> Result<()> {
        let main = self.function(module, (self.entry.function, Vec::new()))?;
        let stage = match self.entry.stage {
            Stages::VERTEX => ShaderStage::Vertex,
            Stages::FRAGMENT => ShaderStage::Fragment,
            _ => ShaderStage::Compute,
        };
        let (inputs, outputs) = (self.side(StorageClass::Input)?, self.side(StorageClass::Output)?);
        let mut b = Builder::new(module, Function { name: Some(self.entry.name.clone()), ..Default::default() });
        self.initialise(&mut b)?;
        self.take_inputs(&mut b, inputs)?;
        b.call(main, Vec::new());
        self.give_outputs(&mut b, outputs)?;
        let function = b.finish();
        self.check_modes(module)?;
        module.entry_points.push(naga::EntryPoint {
            name: self.entry.name.clone(),
            stage,
            early_depth_test: None,
            workgroup_size: if stage == ShaderStage::Compute { self.workgroup_size()? } else { [0; 3] },
            workgroup_size_overrides: None,
            function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
        Ok(())
    }

    fn check_modes(&self, module: &Module) -> Result<()> {
        if self.entry.has_mode(ExecutionMode::PostDepthCoverage) {
            return Err(Error::not_portable("`post_depth_coverage`"));
        }
        let mut has_effects = |it: &Statement| {
            matches!(it, Statement::Kill | Statement::ImageStore { .. } | Statement::ImageAtomic { .. })
        };
        let writes = |(&id, it): (&Id, &super::declarations::Variable)| {
            matches!(it.class, StorageClass::Uniform | StorageClass::StorageBuffer) && self.uses.has(id, Use::Write)
        };
        // Early tests can be told from late ones only by a shader that discards or writes to memory.
        if self.entry.has_mode(ExecutionMode::EarlyFragmentTests)
            && (self.spirv.variables.iter().any(writes)
                || ir::functions(module).any(|it| ir::walk::any_statement(&it.body, &mut has_effects)))
        {
            return Err(Error::not_portable("`early_fragment_tests` in a shader that discards or writes to memory"));
        }
        Ok(())
    }

    fn workgroup_size(&self) -> Result<[u32; 3]> {
        let spirv = self.spirv;
        let is_size = |id: &&Id| spirv.decoration((**id, None), Decoration::BuiltIn) == Some(B::WorkgroupSize as u32);
        if let Some(&id) = spirv.constants.keys().filter(is_size).min() {
            return spirv.constant(id).map(|size| [0, 1, 2].map(|index| size.part(index).bits()));
        }
        for (mode, operands) in &self.entry.modes {
            match (mode, &operands[..]) {
                (ExecutionMode::LocalSize, &[x, y, z]) => return Ok([x, y, z]),
                (ExecutionMode::LocalSizeId, &[x, y, z]) => {
                    return Ok([spirv.number(x)?, spirv.number(y)?, spirv.number(z)?]);
                }
                _ => {}
            }
        }
        Err(malformed("a compute shader has no workgroup size"))
    }

    fn initialise(&mut self, b: &mut Builder) -> Result<()> {
        for (&id, variable) in &self.spirv.variables {
            let is_used = self.globals.contains_key(&(id, 0, false)) || variable.class == StorageClass::Output;
            if let Some(init) = variable.init.filter(|_| is_used && variable.class != StorageClass::Workgroup) {
                let (pointer, value) = (self.pointer_to(b, &(id, Vec::new()))?, self.constant(b, init)?);
                b.store(pointer, value);
            }
        }
        Ok(())
    }

    fn pointer_to(&mut self, b: &mut Builder, (id, path): &Part) -> Result<Expr> {
        let global = self.global(b, *id, 0, false)?;
        let root = b.global(global);
        Ok(path.iter().fold(root, |base, &index| b.part(base, index)))
    }

    /// An input that an instruction needs, which the module may not declare.
    pub fn implied(&mut self, b: &mut Builder, built_in: BuiltIn) -> Expr {
        let ty = b.ty(match built_in {
            BuiltIn::Position { .. } => shaped(Some(VectorSize::Quad), Scalar::F32),
            _ => TypeInner::Scalar(Scalar::U32),
        });
        let add = || ir::add_global(b.module, "built_in", AddressSpace::Private, ty, None);
        let global = *self.implied.entry(built_in).or_insert_with(add);
        let pointer = b.global(global);
        b.load(pointer)
    }

    fn side(&mut self, class: StorageClass) -> Result<Side> {
        let (spirv, mut side, is_output) = (self.spirv, Side::default(), class == StorageClass::Output);
        let interface: naga::FastHashSet<_> = self.entry.interface.iter().collect();
        // Those with no location take the lowest that are left, in the order of the source.
        let mut unnumbered = Vec::new();
        for (id, variable) in spirv.variables_in_order(|id, own| own == class && interface.contains(&id)) {
            let is_block = spirv.has((variable.ty, None), Decoration::Block);
            let name = spirv
                .name((variable.ty, None))
                .filter(|_| is_block)
                .map_or_else(|| spirv.variable_name(id), String::from);
            let (outer, mut own) = (Outer { part: (id, Vec::new()), name, targets: vec![(id, None)] }, Side::default());
            match self.flatten(variable.ty, &outer, &mut None, &mut own) {
                Err(_) if !is_output && !self.uses.has(id, Use::Any) => continue,
                outcome => outcome?,
            }
            side.built_ins.extend(own.built_ins);
            match own.slots.first().is_some_and(|slot| slot.varying.is_unnumbered) {
                true => unnumbered.push(own.slots),
                false => own.slots.into_iter().try_for_each(|slot| side.add(slot))?,
            }
            ensure!(
                side.slots.len() + unnumbered.len() <= MAX_LOCATIONS,
                Limit,
                "a stage may have {MAX_LOCATIONS} locations"
            );
        }
        for slots in unnumbered {
            let is_free = |first: &u32| {
                !side.slots.iter().any(|it| (*first..first + slots.len() as u32).contains(&it.varying.location))
            };
            let first = (0..).find(is_free).unwrap_or(0);
            side.slots.extend(
                (first..).zip(slots).map(|(location, it)| Slot { varying: Varying { location, ..it.varying }, ..it }),
            );
        }
        side.slots.retain(|slot| is_output || slot.parts.iter().any(|((id, _), ..)| self.uses.has(*id, Use::Any)));
        side.slots.sort_by_key(|slot| slot.varying.location);
        for Slot { varying, .. } in &mut side.slots {
            self.meet(varying, is_output)?;
        }
        Ok(side)
    }

    /// Fits a location to what is on its other side.
    fn meet(&mut self, varying: &mut Varying, is_output: bool) -> Result<()> {
        let is_vertex = self.entry.stage == Stages::VERTEX;
        if let Some(neighbour) = self.neighbour.filter(|_| is_output == is_vertex)
            && let Some(other) = neighbour.partner(varying, is_vertex)?
        {
            (varying.location, varying.components) = (other.location, other.components);
            if is_vertex && other.scalar == varying.scalar {
                varying.interpolation = other.interpolation;
            }
        }
        // The target may have more channels than the shader writes.
        if is_output && !is_vertex {
            varying.components = 4;
        }
        self.declared.unnumbered.extend(varying.is_unnumbered.then_some((is_output, varying.location)));
        Ok(())
    }

    /// `next` is the location of the next part, if one has been stated.
    fn flatten(&self, ty: Id, outer: &Outer, next: &mut Option<u32>, side: &mut Side) -> Result<()> {
        let (spirv, (id, path)) = (self.spirv, &outer.part);
        let find = |decoration| outer.targets.iter().rev().find_map(|&target| spirv.decoration(target, decoration));
        if let Some(number) = find(Decoration::BuiltIn) {
            let built_in =
                B::from_u32(number).ok_or_else(|| Error::not_portable(format_args!("the built-in {number}")))?;
            if self.uses.has(*id, Use::Any) && path.first().is_none_or(|&member| self.members.contains(&(*id, member)))
            {
                side.built_ins.push((outer.part.clone(), built_in, find(Decoration::Invariant).is_some()));
            }
            return Ok(());
        }
        if outer.targets.len() > path.len() {
            *next = outer.targets.last().and_then(|&target| spirv.decoration(target, Decoration::Location)).or(*next);
        }
        let is_second_source = find(Decoration::Index).unwrap_or(0) != 0;
        ensure!(
            find(Decoration::PerVertexKHR).is_none(),
            Unsupported,
            "an input for each vertex cannot run on every backend"
        );
        let data = spirv.data(ty)?;
        let element = |index| outer.inner(index, format!("{}[{index}]", outer.name), None);
        let mut add = |outer: &Outer, scalar: crate::Scalar, count: u32| {
            let scalar = scalar.widened();
            ensure!(side.slots.len() < MAX_LOCATIONS, Limit, "a stage may have {MAX_LOCATIONS} locations");
            let sampling = [(Decoration::Centroid, Sampling::Centroid), (Decoration::Sample, Sampling::Sample)];
            let sampling =
                sampling.into_iter().find(|(it, _)| find(*it).is_some()).map_or(Sampling::Center, |(_, it)| it);
            let interpolation = match scalar == crate::Scalar::Float && find(Decoration::Flat).is_none() {
                true if find(Decoration::NoPerspective).is_some() => (Interpolation::Linear, sampling),
                true => (Interpolation::Perspective, sampling),
                false => (Interpolation::Flat, Sampling::First),
            };
            let first = find(Decoration::Component).unwrap_or(0).min(4 - count);
            let (name, location, components) = (outer.name.clone(), next.unwrap_or(0), first + count);
            let varying = Varying {
                is_per_primitive: false,
                name,
                location,
                is_unnumbered: next.is_none(),
                scalar,
                components,
                interpolation,
            };
            side.slots.push(Slot { varying, parts: vec![(outer.part.clone(), first, count)], is_second_source });
            *next = next.map(|location| location.saturating_add(1));
            Ok(())
        };
        match data.layout {
            Type::Scalar(scalar) => add(outer, scalar, 1),
            Type::Vector { scalar, size } => add(outer, scalar, size),
            Type::Matrix { columns, rows, .. } => {
                (0..columns).try_for_each(|index| add(&element(index), crate::Scalar::Float, rows))
            }
            Type::Array { .. } => {
                (0..data.layout.parts()).try_for_each(|index| self.flatten(data.parts[0], &element(index), next, side))
            }
            Type::Struct(ref whole) => {
                (0..).zip(whole.members.iter().zip(&data.parts)).try_for_each(|(index, (member, &part))| {
                    let inner = outer.inner(index, format!("{}.{}", outer.name, member.name), Some((ty, Some(index))));
                    self.flatten(part, &inner, next, side)
                })
            }
        }
    }

    fn take_inputs(&mut self, b: &mut Builder, inputs: Side) -> Result<()> {
        for Slot { varying, parts, .. } in inputs.slots {
            let (ty, binding) = declare(b, &varying);
            let argument = b.argument(&varying.name, ty, Some(binding));
            let all = b.resize(argument, parts.iter().map(|(_, first, count)| first + count).max().unwrap_or(1));
            for (part, first, count) in parts {
                let (pointer, value) = (self.pointer_to(b, &part)?, b.slice(all, first, count));
                let ty = b.pointee(pointer);
                let value = b.module.types[ty].inner.scalar().map_or(value, |scalar| b.convert(value, scalar));
                b.store(pointer, value);
            }
        }
        for (&built_in, &global) in &self.implied {
            let ty = b.module.types[b.module.global_variables[global].ty].inner.clone();
            let (pointer, value) = (b.global(global), b.built_in(built_in, ty));
            b.store(pointer, value);
        }
        for (part, built_in, _) in inputs.built_ins {
            let (uint, triple) = (TypeInner::Scalar(Scalar::U32), shaped(Some(VectorSize::Tri), Scalar::U32));
            let value = match built_in {
                B::FragCoord => {
                    let quad = shaped(Some(VectorSize::Quad), Scalar::F32);
                    let place = b.built_in(BuiltIn::Position { invariant: false }, quad);
                    if self.entry.has_mode(ExecutionMode::PixelCenterInteger) {
                        let half = [0.5, 0.5, 0.0, 0.0].map(|part| b.literal(None, Literal::F32(part)));
                        let half = b.vector(half.into());
                        b.binary(place, naga::BinaryOperator::Subtract, half)
                    } else {
                        place
                    }
                }
                B::VertexIndex | B::VertexId => b.built_in(BuiltIn::VertexIndex, uint),
                B::InstanceIndex | B::InstanceId => b.built_in(BuiltIn::InstanceIndex, uint),
                B::FrontFacing => b.built_in(BuiltIn::FrontFacing, TypeInner::Scalar(Scalar::BOOL)),
                B::SampleId => b.built_in(BuiltIn::SampleIndex, uint),
                B::SampleMask => b.built_in(BuiltIn::SampleMask, uint),
                B::LocalInvocationIndex => b.built_in(BuiltIn::LocalInvocationIndex, uint),
                B::LocalInvocationId => b.built_in(BuiltIn::LocalInvocationId, triple),
                B::GlobalInvocationId => b.built_in(BuiltIn::GlobalInvocationId, triple),
                B::WorkgroupId => b.built_in(BuiltIn::WorkGroupId, triple),
                B::NumWorkgroups => b.built_in(BuiltIn::NumWorkGroups, triple),
                B::PrimitiveId => b.built_in(BuiltIn::PrimitiveIndex, uint),
                B::ViewIndex => b.built_in(BuiltIn::ViewIndex, uint),
                B::SubgroupSize => b.built_in(BuiltIn::SubgroupSize, uint),
                B::SubgroupLocalInvocationId => b.built_in(BuiltIn::SubgroupInvocationId, uint),
                B::SubgroupId => b.built_in(BuiltIn::SubgroupId, uint),
                B::NumSubgroups => b.built_in(BuiltIn::NumSubgroups, uint),
                B::SubgroupEqMask | B::SubgroupGeMask | B::SubgroupGtMask | B::SubgroupLeMask | B::SubgroupLtMask => {
                    b.lane_mask(built_in)
                }
                // A point is one pixel.
                B::PointCoord => b.literal(Some(VectorSize::Bi), Literal::F32(0.5)),
                // HLSL's compilers may subtract these from the indices, which here include them in every language.
                B::BaseVertex | B::BaseInstance
                    if self.spirv.is_from_hlsl && !self.uses.has(part.0, Use::NotSubtracted) =>
                {
                    continue;
                }
                other => return Err(refusal(other)),
            };
            let pointer = self.built_in_pointer(b, &part, built_in)?;
            let ty = b.pointee(pointer);
            let value = b.signed_as(value, b.module.types[ty].inner.scalar());
            b.store(pointer, value);
        }
        Ok(())
    }

    fn built_in_pointer(&mut self, b: &mut Builder, part: &Part, built_in: B) -> Result<Expr> {
        self.pointer_to(b, part).map(|pointer| if built_in == B::SampleMask { b.part(pointer, 0) } else { pointer })
    }

    fn give_outputs(&mut self, b: &mut Builder, outputs: Side) -> Result<()> {
        let mut members = Vec::new();
        for (part, built_in, invariant) in outputs.built_ins {
            let (name, ours) = match built_in {
                B::Position => ("position", BuiltIn::Position { invariant }),
                B::FragDepth => ("depth", BuiltIn::FragDepth),
                B::SampleMask => ("mask", BuiltIn::SampleMask),
                B::ClipDistance => ("distances", BuiltIn::ClipDistances),
                B::PointSize => continue,
                other => return Err(refusal(other)),
            };
            let value = self.built_in_pointer(b, &part, built_in).map(|pointer| b.load(pointer))?;
            let value = if built_in == B::SampleMask { b.signed_as(value, Some(Scalar::U32)) } else { value };
            members.push((name.to_owned(), Binding::BuiltIn(ours), value));
        }
        if self.entry.stage == Stages::VERTEX && members.iter().all(|(name, ..)| name != "position") {
            let nowhere = b.literal(Some(VectorSize::Quad), Literal::F32(0.0));
            members.push(("position".into(), Binding::BuiltIn(BuiltIn::Position { invariant: false }), nowhere));
        }
        let has_two_sources = outputs.slots.iter().any(|slot| slot.is_second_source);
        ensure!(
            !has_two_sources || outputs.slots.len() == 2 && outputs.slots.iter().all(|slot| slot.varying.location == 0),
            Invalid,
            "beside an output with `index = 1` there must be just one other, and both need `location = 0`"
        );
        for Slot { varying, mut parts, is_second_source } in outputs.slots {
            let mut components = Vec::new();
            parts.sort_by_key(|(_, first, _)| *first);
            for (part, first, _) in parts {
                let value = self.pointer_to(b, &part).map(|pointer| b.load(pointer))?;
                let value = b.convert(value, varying.scalar.in_ir());
                let zero = Literal::zero(varying.scalar.in_ir()).unwrap_or(Literal::U32(0));
                components.resize_with(first as usize, || b.literal(None, zero));
                components.extend(b.components(value));
            }
            let value = b.vector(components);
            let mut binding = declare(b, &varying).1;
            if let Binding::Location { blend_src, .. } = &mut binding {
                *blend_src = has_two_sources.then_some(is_second_source.into());
            }
            members.push((varying.name.clone(), binding, b.resize(value, varying.components)));
        }
        if members.is_empty() {
            b.return_zero();
            return Ok(());
        }
        let (values, span) = (members.iter().map(|member| member.2).collect(), MEMBER_BYTES * members.len() as u32);
        let members = (0..).zip(members).map(|(index, (name, binding, value))| StructMember {
            name: Some(name),
            ty: b.type_handle(value),
            binding: Some(binding),
            offset: MEMBER_BYTES * index,
        });
        let inner = TypeInner::Struct { members: members.collect(), span };
        let ty = b.module.types.insert(naga::Type { name: Some("Outputs".into()), inner }, Span::UNDEFINED);
        b.function.result = Some(FunctionResult { ty, binding: None });
        let value = Some(b.compose(ty, values));
        b.push(Statement::Return { value });
        Ok(())
    }
}

impl Side {
    fn add(&mut self, slot: Slot) -> Result<()> {
        let place = |it: &Slot| (it.varying.location, it.is_second_source);
        match self.slots.iter_mut().find(|it| place(it) == place(&slot)) {
            Some(shared) => {
                let (one, other) = (&shared.varying, &slot.varying);
                ensure!(
                    one.scalar == other.scalar,
                    Invalid,
                    "`{}` and `{}` have one location, and different kinds of number",
                    one.name,
                    other.name
                );
                shared.varying.components = shared.varying.components.max(slot.varying.components);
                shared.parts.extend(slot.parts);
            }
            None => self.slots.push(slot),
        }
        Ok(())
    }
}

fn declare(b: &mut Builder, varying: &Varying) -> (ir::Ty, Binding) {
    let (interpolation, sampling) = (Some(varying.interpolation.0), Some(varying.interpolation.1));
    let sampling = sampling.filter(|sampling| matches!(sampling, Sampling::Centroid | Sampling::Sample));
    let binding = Binding::Location {
        location: varying.location,
        interpolation,
        sampling,
        blend_src: None,
        per_primitive: false,
    };
    (b.ty(shaped(Builder::vector_size(varying.components), varying.scalar.in_ir())), binding)
}

fn refusal(built_in: B) -> Error {
    let hlsl = match built_in {
        B::ClipDistance => return Error::not_portable("reading `gl_ClipDistance` or `SV_ClipDistance`"),
        B::CullDistance => "SV_CullDistance",
        B::DrawIndex => return Error::not_portable("`gl_DrawID` or `SV_DrawIndex`"),
        B::Layer => "SV_RenderTargetArrayIndex",
        B::ViewportIndex => "SV_ViewportArrayIndex",
        B::BaseVertex => "SV_StartVertexLocation",
        B::BaseInstance => "SV_StartInstanceLocation",
        _ => return Error::not_portable(format_args!("`gl_{built_in:?}`")),
    };
    Error::not_portable(format_args!("`gl_{built_in:?}` or `{hlsl}`"))
}
