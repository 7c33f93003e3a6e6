//! naga, and so wgpu, tells an invocation its subgroup and its lane only in a workgroup of one dimension. No language has that
//! rule. So such a workgroup becomes one row, in which each invocation works out its place from its index.

use crate::{
    Result,
    ir::{self, inputs},
};
use naga::{BinaryOperator as Op, BuiltIn, EntryPoint, Module, Scalar, ShaderStage, VectorSize};

fn is_needed(module: &Module, entry: &EntryPoint) -> bool {
    entry.stage == ShaderStage::Compute
        && entry.workgroup_size[1..].iter().any(|&side| side > 1)
        && inputs::has_any(module, &entry.function, &[BuiltIn::SubgroupId, BuiltIn::SubgroupInvocationId])
}

/// Has `validate` see the module with no such workgroup.
pub(crate) fn hidden<T>(module: &mut Module, validate: impl FnOnce(&Module) -> T) -> T {
    let entries = module.entry_points.iter().enumerate().filter(|(_, entry)| is_needed(module, entry));
    let sizes = Vec::from_iter(entries.map(|(index, entry)| (index, entry.workgroup_size)));
    sizes.iter().for_each(|&(index, [x, y, z])| module.entry_points[index].workgroup_size = [x, y.min(1), z.min(1)]);
    let outcome = validate(module);
    sizes.iter().for_each(|&(index, size)| module.entry_points[index].workgroup_size = size);
    outcome
}

/// For a module with one entry point. Gives the size that it had, if that changes.
pub(crate) fn flatten(module: &mut Module) -> Result<Option<[u32; 3]>> {
    if !is_needed(module, &module.entry_points[0]) {
        return Ok(None);
    }
    let size @ [x, y, z] = module.entry_points[0].workgroup_size;
    module.entry_points[0].workgroup_size = [x.saturating_mul(y).saturating_mul(z), 1, 1];
    inputs::replace(module, &[BuiltIn::LocalInvocationId, BuiltIn::GlobalInvocationId], |b, built_in| {
        let index = b.built_in(BuiltIn::LocalInvocationIndex, ir::shaped(None, Scalar::U32));
        let row = b.with_uint(index, Op::Divide, x);
        let parts =
            vec![b.with_uint(index, Op::Modulo, x), b.with_uint(row, Op::Modulo, y), b.with_uint(row, Op::Divide, y)];
        let local = b.vector(parts);
        if built_in == BuiltIn::LocalInvocationId {
            return local;
        }
        let group = b.built_in(BuiltIn::WorkGroupId, ir::shaped(Some(VectorSize::Tri), Scalar::U32));
        let sides = size.map(|side| b.uint(side)).to_vec();
        let sides = b.vector(sides);
        let corner = b.binary(group, Op::Multiply, sides);
        b.binary(corner, Op::Add, local)
    })?;
    Ok(Some(size))
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, StageOptions, Stages, testing::assert_has};

    #[test]
    fn only_a_workgroup_that_asks_for_lanes_becomes_a_row_and_it_reflects_its_own_size() {
        for (built_in, written) in [("subgroup_id", "(64, 1, 1)"), ("subgroup_size", "(8, 4, 2)")] {
            let text = format!(
                "enable subgroups; override depth = 2; @compute @workgroup_size(8, 4, depth)
                fn main(@builtin({built_in}) lane: u32, @builtin(local_invocation_id) at: vec3u) {{}}"
            );
            let stage = Module::new(&Source::wgsl(text)).unwrap();
            let stage = stage.stage(Stages::COMPUTE, None, StageOptions::default()).unwrap();
            assert_eq!(stage.reflection().workgroup_size, [8, 4, 2]);
            assert_eq!(stage.reflection().features, rhi_abi::Features::SUBGROUPS);
            assert_has(&stage.wgsl().unwrap().text, &[written]);
        }
    }
}
