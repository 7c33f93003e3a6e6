//! Writing HLSL for Shader Model 5.1 and Microsoft's `d3dcompiler_47`.

mod base;
mod buffer_array;
mod built_ins;
mod clip;
mod fences;
mod huge_structs;
mod indexed_structs;
mod layers;
mod lengths;
mod native;
mod optimiser;
mod packed;
mod quirks;
mod races;
mod ranges;
mod registers;
mod runs;
mod spelling;
mod stores;
mod switches;

pub use native::wrap;
pub use packed::UNDERSTATED_LENGTH;
pub use registers::{MAX_GROUPS, Register, is_dynamic_storage};

use super::Program;
use crate::{
    Error, Result, Stage,
    guard::contain,
    ir::{self, nesting::Depth},
    pass,
};
use naga::{AddressSpace, Module, ResourceBinding, StorageAccess, back::hlsl};
use rhi_abi::{Access, BindingKind, LayoutEntry, Stages};

/// The compiler refuses 65 levels, of which naga adds a few. Its time doubles with each loop inside another.
const DEEPEST: Depth = Depth { loops: 10, levels: 48 };

/// One stage, ready for the compiler.
#[derive(Debug)]
#[non_exhaustive]
pub struct Hlsl {
    /// The text.
    pub source: String,
    /// What the function is called in that text.
    pub entry_point: String,
    /// Its stage.
    pub stage: Stages,
    /// Whether it reads `vertex_index`, `instance_index` or `num_workgroups`, and so [`Register::BASE`].
    pub reads_base: bool,
    /// The length that the bytecode must give the one array that the text declares with [`UNDERSTATED_LENGTH`].
    pub array_length: Option<u32>,
    /// Whether it is best compiled without the optimiser, which would take minutes.
    pub skips_optimiser: bool,
}

/// The pipeline that HLSL is written for.
#[derive(Clone, Copy, Default)]
pub struct Target<'a> {
    /// The entries of each group of its layout.
    pub groups: &'a [&'a [LayoutEntry]],
    /// Direct3D matches stages by position, so a vertex stage needs the fragment stage that it will run with.
    pub fragment: Option<&'a Program>,
    /// Whether each store to shared memory is followed by a fence, which keeps Microsoft's older compiler from
    /// reordering them. The host's WGSL gives no other, so the caller may take them all out of the bytecode.
    pub fences_stores: bool,
    /// Whether the caller honours [`Hlsl::array_length`], which saves the compiler minutes over long arrays.
    pub understates_array: bool,
    /// Whether the compiler has refused a compute stage for a race (X3694, X3695). Its stores then cost a little more.
    pub has_races: bool,
    /// Whether the compiler has broken down on this stage (X8000, or an internal error). It is then written in another way.
    pub has_broken_down: bool,
    /// Whether the compiler has found too few registers for the stage's arrays (X4505, X4600), or has given up on
    /// ordering their reads and writes. They then share fewer, and may take longer to reach.
    pub lacks_registers: bool,
}

/// The HLSL of a stage, for a layout of just the bindings that it uses.
///
/// # Errors
/// If it cannot be translated. Direct3D's compiler is not run, and may still refuse the text.
pub fn standalone(stage: &Stage) -> Result<String> {
    stage.write(|| {
        let mut groups = <[Vec<_>; MAX_GROUPS]>::default();
        for crate::Resource { group, entry, .. } in &stage.reflection().resources {
            let past = || error!(Limit, "@group({group}) is past the limit of {MAX_GROUPS} groups");
            groups.get_mut(*group as usize).ok_or_else(past)?.push(*entry);
        }
        write(stage.program()?, &Target { groups: &groups.each_ref().map(Vec::as_slice), ..Target::default() })
            .map(|hlsl| hlsl.source)
    })
}

/// The HLSL of one stage.
///
/// # Errors
/// If it cannot be translated, or the layout lacks one of its bindings.
pub fn write(program: Program, target: &Target) -> Result<Hlsl> {
    contain(|| {
        let (stage, Program { mut module, is_trusted }) = (program.stage(), program);
        let module = &mut module;
        let bindings = module.global_variables.iter().filter_map(|(_, variable)| variable.binding);
        if let Some(ResourceBinding { group, binding }) =
            { bindings }.find(|binding| find(target.groups, binding).is_none())
        {
            return Err(error!(Unsupported, "the layout lacks @group({group}) @binding({binding})"));
        }
        super::plain_numbers::replace(module)?;
        pass::filled_arrays::make_constant(module)?;
        let packs = target.lacks_registers || packed::are_needed(module);
        // The compiler knows an index that comes out of a loop which it may unroll.
        let may_understate = target.understates_array && !target.has_broken_down;
        let array_length = if packs { packed::pack(module, may_understate)? } else { None };
        let buffer_array = buffer_array::call_for_loads(module)?;
        widen_storage_access(module, target.groups);
        lengths::measure_bound_ranges(module, target.groups)?;
        let reads_base = base::add(module)?;
        if target.fences_stores {
            fences::add(module)?;
        }
        if target.has_races {
            races::disguise(module)?;
        }
        if target.has_broken_down {
            quirks::copy_inputs(module)?;
        }
        pass::shifts::mask(module)?;
        quirks::avoid_masks(module)?;
        quirks::hide_orders(module)?;
        built_ins::mend(module)?;
        ranges::hide(module)?;
        indexed_structs::wrap(module)?;
        stores::simplify(module)?;
        layers::add(module)?;
        pass::scopes::carry_values(module)?;
        switches::replace(module)?;
        pass::returns::move_out(module, 1)?;
        pass::deep_flow::flatten(module, DEEPEST)?;
        ir::compact(module);
        let has_huge_structs = huge_structs::mark(module);
        built_ins::name_unbracketed(module);
        pass::long_expressions::split(module);

        let paired =
            target.fragment.and_then(|it| hlsl::FragmentEntryPoint::new(&it.module, &it.module.entry_points[0].name));
        let mut source = String::new();
        let written =
            hlsl::Writer::new(&mut source, &options(target.groups, is_trusted), &hlsl::PipelineOptions::default())
                .write(module, &ir::analyse(module)?, paired.as_ref())
                .map_err(|error| Error::untranslatable(&error))?;
        let entry_point = written.entry_point_names[0].clone().map_err(|error| Error::untranslatable(&error))?;
        source = spelling::mend(module, &source, target.has_broken_down);
        if has_huge_structs {
            source = huge_structs::leave_out(&source);
        }
        if let Some(length) = array_length {
            source = packed::understate(&source, length);
        }
        if let Some(register) = buffer_array {
            source = buffer_array::define(&source, register);
        }
        let source = clip::declare_as_vectors(module, source);
        // A short array's first values would stay in the bytecode, and Mesa takes gigabytes over those once it is long.
        let skips_optimiser = array_length.is_none() && optimiser::is_too_slow(module);
        Ok(Hlsl { source, entry_point, stage, reads_base, array_length, skips_optimiser })
    })
}

fn find<'a>(groups: &[&'a [LayoutEntry]], at: &ResourceBinding) -> Option<&'a LayoutEntry> {
    groups.get(at.group as usize)?.iter().find(|entry| entry.binding == at.binding)
}

/// A writable binding is an unordered access view, even for a shader that only reads it.
fn widen_storage_access(module: &mut Module, groups: &[&[LayoutEntry]]) {
    for (_, variable) in module.global_variables.iter_mut() {
        let entry = variable.binding.and_then(|binding| find(groups, &binding));
        if let AddressSpace::Storage { access } = &mut variable.space
            && entry.is_some_and(|entry| entry.access != Access::Read)
        {
            *access |= StorageAccess::STORE;
        }
    }
}

fn target(Register { index, space }: Register, is_trusted: bool) -> hlsl::BindTarget {
    // Root descriptors are not bounds-checked, and other uniform views are rounded up to 256 bytes.
    hlsl::BindTarget { register: index, space, restrict_indexing: !is_trusted, ..Default::default() }
}

fn options(groups: &[&[LayoutEntry]], is_trusted: bool) -> hlsl::Options {
    let target = |register| target(register, is_trusted);
    let mut options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V5_1,
        fake_missing_bindings: false,
        restrict_indexing: !is_trusted,
        force_loop_bounding: !is_trusted,
        immediates_target: Some(target(Register::IMMEDIATES)),
        sampler_heap_target: hlsl::SamplerHeapBindTargets {
            standard_samplers: target(Register::SAMPLERS),
            comparison_samplers: target(Register::COMPARISON_SAMPLERS),
        },
        ..Default::default()
    };
    for (binding, register) in [(base::DIRECT, Register::BASE), (base::RECORD, Register::RECORD)] {
        options.binding_map.insert(binding, target(register));
    }
    for (index, entries) in groups.iter().enumerate() {
        let group = index as u32;
        let (mut samplers, mut offsets) = (0, 0);
        for entry in *entries {
            let mut target = target(Register::of(index, entry));
            if entry.kind == BindingKind::Sampler {
                target.register = samplers;
                samplers += entry.count.max(1);
            } else if is_dynamic_storage(entry) {
                target.dynamic_storage_buffer_offsets_index = Some(offsets);
                offsets += 1;
                let range = self::target(Register::bound_range(index, entry.binding), is_trusted);
                options
                    .binding_map
                    .insert(lengths::bound_range(ResourceBinding { group, binding: entry.binding }), range);
            }
            options.binding_map.insert(ResourceBinding { group, binding: entry.binding }, target);
        }
        let indices = target(Register::sampler_indices(index));
        options.sampler_buffer_binding_map.insert(hlsl::SamplerIndexBufferKey { group }, indices);
        if offsets > 0 {
            let Register { index: register, space } = Register::storage_offsets(index);
            let target = hlsl::OffsetsBindTarget { space, register, size: offsets };
            options.dynamic_storage_buffer_offsets_targets.insert(group, target);
        }
    }
    options
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_has;

    const COUNT: &str = "@group(0) @binding(3) var<storage> items: array<u32>;
        @group(0) @binding(4) var<storage, read_write> total: u32;
        @compute @workgroup_size(1) fn count(@builtin(num_workgroups) n: vec3u) { total = arrayLength(&items) + items[0] + n.x; }";

    fn written(entries: &[(u32, bool)]) -> Result<Hlsl> {
        let (kind, access) = (BindingKind::StorageBuffer, Access::ReadWrite);
        let entries: Vec<_> = entries
            .iter()
            .map(|&(binding, dynamic)| LayoutEntry { binding, dynamic, kind, access, ..Default::default() })
            .collect();
        write(
            crate::HostReader::default().read(COUNT, Stages::COMPUTE, "count")?,
            &Target { groups: &[&entries], ..Target::default() },
        )
    }

    #[test]
    fn the_layout_decides_views_and_lengths() {
        let hlsl = written(&[(3, true), (4, false)]).unwrap();
        assert!(hlsl.reads_base);
        let parts = ["RWByteAddressBuffer items : register(u3)", "bound : register(u3, space8)", "RW(bound)", "Load3"];
        assert_has(&hlsl.source, &parts);
    }

    #[test]
    fn a_binding_outside_the_layout_is_named() {
        assert_has(&written(&[(3, false)]).unwrap_err().message, &["@group(0) @binding(4)"]);
    }
}
