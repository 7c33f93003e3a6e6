//! What naga's writer or Direct3D's compiler gets wrong, said in another way.

use crate::{
    Result,
    ir::{self, Ty, walk},
};
use naga::{AddressSpace, Block, Expression, Literal, MathFunction as F, Module, Statement, TypeInner};

/// The compiler has 4096 registers, and gives one to each element of an array.
const MOST_PRIVATE_BYTES: u32 = 4096;

pub(super) fn avoid(module: &mut Module) -> Result<()> {
    make_lone_workgroup_private(module);
    break_after_discards(module)?;
    clamp_unpacked(module)
}

/// In a workgroup of one invocation, the compiler loses a store to workgroup memory that is inside a `switch`.
fn make_lone_workgroup_private(module: &mut Module) {
    if module.entry_points[0].workgroup_size != [1; 3] {
        return;
    }
    let is_small =
        |ty: Ty| module.types[ty].inner.try_size(module.to_ctx()).is_some_and(|size| size <= MOST_PRIVATE_BYTES);
    let shared = module.global_variables.iter().filter(|(_, it)| it.space == AddressSpace::WorkGroup);
    let movable = shared.filter(|(_, it)| is_small(it.ty) && !has_atomics(module, it.ty)).map(|(handle, _)| handle);
    for variable in movable.collect::<Vec<_>>() {
        module.global_variables[variable].space = AddressSpace::Private;
    }
}

fn has_atomics(module: &Module, ty: Ty) -> bool {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => has_atomics(module, *base),
        TypeInner::Struct { members, .. } => members.iter().any(|member| has_atomics(module, member.ty)),
        other => matches!(other, TypeInner::Atomic(_)),
    }
}

/// naga writes no `break` after a case that ends in `discard`, unless that is in a block. HLSL needs one (X3533).
fn break_after_discards(module: &mut Module) -> Result<()> {
    if !ir::functions(module)
        .any(|function| walk::any_statement(&function.body, &mut |it| matches!(it, Statement::Kill)))
    {
        return Ok(());
    }
    ir::rewrite_statements(module, |b, statement| match statement {
        Statement::Kill => Ok(b.perform(Statement::Block(Block::from_vec(vec![statement])))),
        other => Ok(b.perform(other)),
    })
}

/// naga lets the least integer of a signed normalised format become less than -1.
fn clamp_unpacked(module: &mut Module) -> Result<()> {
    let unpacks = |it: &Expression| matches!(it, Expression::Math { fun: F::Unpack4x8snorm | F::Unpack2x16snorm, .. });
    if !ir::any_expression(module, unpacks) {
        return Ok(());
    }
    ir::rewrite_expressions(module, |b, expression| {
        let (is_unpacked, value) = (unpacks(&expression), b.add(expression));
        let least = is_unpacked.then(|| b.literal(b.shape(value).0, Literal::F32(-1.0)));
        Ok(least.map_or(value, |least| b.math(F::Max, value, &[least])))
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn only_a_lone_invocation_has_its_workgroup_memory_to_itself() {
        let wgsl = |size| {
            format!(
                "var<workgroup> w: vec2f; @compute @workgroup_size({size}) fn main() {{ w = unpack2x16snorm(u32(w.x)); }}"
            )
        };
        assert_has(&after(&wgsl(1), super::avoid), &["var<private> w", "max(unpack2x16snorm(u32(_e)), vec2(-1f))"]);
        assert_has(&after(&wgsl(2), super::avoid), &["var<workgroup> w"]);
    }
}
