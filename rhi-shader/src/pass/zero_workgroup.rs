//! Zeroing workgroup memory in loops that the invocations share.
//!
//! naga has one invocation store each variable whole, which takes some drivers minutes to compile for a large array.

use crate::{
    Result,
    ir::{Builder, Expr, Ty},
};
use naga::{AddressSpace, ArraySize, Barrier, BinaryOperator, BuiltIn, Module, Scalar, Statement, TypeInner};

pub(crate) fn is_needed(module: &Module) -> bool {
    module.global_variables.iter().any(|(_, variable)| is_own(module, variable.space))
}

/// A task's payload is its own, and a mesh stage is given its payload.
fn is_own(module: &Module, space: AddressSpace) -> bool {
    let has_tasks = || module.entry_points.iter().any(|entry| entry.stage == naga::ShaderStage::Task);
    space == AddressSpace::WorkGroup || space == AddressSpace::TaskPayload && has_tasks()
}

/// For a module with one entry point, which uses all of its variables.
pub(crate) fn add(module: &mut Module) -> Result<()> {
    if !is_needed(module) {
        return Ok(());
    }
    let variables = module.global_variables.iter().filter(|(_, variable)| is_own(module, variable.space));
    let variables: Vec<_> = variables.map(|(handle, variable)| (handle, variable.ty)).collect();
    let lanes = module.entry_points[0].workgroup_size.iter().fold(1, |lanes, &size| size.saturating_mul(lanes));
    let mut function = std::mem::take(&mut module.entry_points[0].function);
    let body = std::mem::take(&mut function.body);
    let mut b = Builder::beside(module, function);
    let lane = b.built_in(BuiltIn::LocalInvocationIndex, TypeInner::Scalar(Scalar::U32));
    for (variable, ty) in variables {
        let pointer = b.global(variable);
        zero(&mut b, pointer, ty, Some((lane, lanes)))?;
    }
    b.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
    b.extend(body);
    module.entry_points[0].function = b.finish();
    Ok(())
}

/// Zeroes all of it, or the share of one invocation out of so many.
fn zero(b: &mut Builder, pointer: Expr, ty: Ty, share: Option<(Expr, u32)>) -> Result<()> {
    let ty = match b.module.types[ty].inner.clone() {
        TypeInner::Struct { members, .. } => {
            return (0..).zip(members).try_for_each(|(index, member)| {
                let part = b.part(pointer, index);
                zero(b, part, member.ty, share)
            });
        }
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            let (first, step) = share.unwrap_or_else(|| (b.uint(0), 1));
            let each = |b: &mut Builder, index| {
                let element = b.element(pointer, index);
                zero(b, element, base, None)
            };
            if count.get() > step {
                return b.repeat(first, step, count.get(), each);
            }
            let has_one = b.with_uint(first, BinaryOperator::Less, count.get());
            return b.when(has_one, |b| each(b, first));
        }
        TypeInner::Atomic(scalar) => b.ty(TypeInner::Scalar(scalar)),
        _ => ty,
    };
    let value = b.zero(ty);
    match share {
        Some((lane, _)) => {
            let is_first = b.with_uint(lane, BinaryOperator::Equal, 0);
            b.when(is_first, |b| b.store(pointer, value));
        }
        None => b.store(pointer, value),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn arrays_are_shared_out_and_the_rest_is_the_first_invocations() {
        let wgsl = "struct S { count: atomic<u32>, cells: array<f32, 100> } var<workgroup> s: S;
            @compute @workgroup_size(4, 2) fn main(@builtin(local_invocation_index) i: u32) { s.cells[i] = 1; }";
        let parts = [
            "if (i == 0u) { atomicStore((&s.count), 0u); }",
            "s.cells[_e] = 0f; index = (_e + 8u);",
            "workgroupBarrier();",
        ];
        assert_has(&after(wgsl, super::add), &parts);
    }
}
