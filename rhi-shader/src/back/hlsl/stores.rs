//! Stores to parts of variables that cannot be written as they are.
//!
//! Direct3D's compiler keeps vectors and matrices in registers, and refuses to store through a computed index
//! into those (X3500). And naga loses a store to a struct's `matCx2`, unless it names the column.

use crate::{
    Result,
    ir::{self, Builder, Expr},
};
use naga::{AddressSpace, BinaryOperator, Expression, Module, Scalar, Statement, TypeInner, VectorSize};

/// A pointer, as a variable and the steps into it.
struct Path {
    root: Expr,
    steps: Vec<Step>,
}

#[derive(Clone, Copy)]
enum Step {
    /// A constant index.
    Part(u32),
    /// A struct's member that is a `matCx2`.
    TwoRows { member: u32, columns: u32 },
    /// A computed index into a vector or matrix.
    Component { index: Expr, count: u32 },
    /// A computed index into an array.
    Element { index: Expr },
}

pub(super) fn simplify(module: &mut Module) -> Result<()> {
    ir::rewrite_statements(module, |b, statement| match statement {
        Statement::Store { pointer, value } if let Some(path) = awkward_path(b, pointer) => {
            store(b, path.root, &path.steps, value);
            Ok(None)
        }
        other => Ok(b.perform(other)),
    })
}

/// The path of a pointer, unless a store to it is fine as it is.
fn awkward_path(b: &mut Builder, pointer: Expr) -> Option<Path> {
    b.space(pointer).filter(|space| !matches!(space, AddressSpace::Storage { .. }))?;
    let (root, steps) = b.path(pointer);
    let steps = steps.into_iter().map(|pointer| step(b, pointer)).collect::<Option<Vec<_>>>()?;
    let is_awkward = steps.iter().any(|step| matches!(step, Step::TwoRows { .. } | Step::Component { .. }));
    is_awkward.then_some(Path { root, steps })
}

/// The last step of a pointer.
fn step(b: &mut Builder, pointer: Expr) -> Option<Step> {
    let access = b.function.expressions[pointer].clone();
    let (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) = access else { return None };
    let [whole, part] = [base, pointer].map(|pointer| b.pointee(pointer));
    Some(match (access, &b.module.types[whole].inner, &b.module.types[part].inner) {
        (
            Expression::AccessIndex { index, .. },
            TypeInner::Struct { .. },
            &TypeInner::Matrix { columns, rows: VectorSize::Bi, .. },
        ) => Step::TwoRows { member: index, columns: columns.into() },
        (Expression::AccessIndex { index, .. }, ..) => Step::Part(index),
        (Expression::Access { index, .. }, TypeInner::Array { .. }, _) => Step::Element { index },
        (Expression::Access { index, .. }, whole, _) => Step::Component { index, count: whole.components()? },
        _ => return None,
    })
}

fn store(b: &mut Builder, base: Expr, steps: &[Step], value: Expr) {
    let Some((&step, rest)) = steps.split_first() else { return b.store(base, value) };
    let store_in_part = |b: &mut Builder, index| {
        let part = b.part(base, index);
        store(b, part, rest, value);
    };
    match step {
        Step::TwoRows { member, columns } if rest.is_empty() => {
            let matrix = b.part(base, member);
            for index in 0..columns {
                let column = b.part(value, index);
                store(b, matrix, &[Step::Part(index)], column);
            }
        }
        Step::Part(index) | Step::TwoRows { member: index, .. } => store_in_part(b, index),
        Step::Component { index, count } => {
            let index = b.convert(index, Scalar::U32);
            for part in 0..count {
                let condition = b.with_uint(index, BinaryOperator::Equal, part);
                b.when(condition, |b| store_in_part(b, part));
            }
        }
        Step::Element { index } => {
            let element = b.element(base, index);
            store(b, element, rest, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn computed_components_branch() {
        let wgsl =
            "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) { var v: vec2u; v[i] = 1; }";
        assert_has(&after(wgsl, super::simplify), &["if (i == 1u) { v.y = 1u; }"]);
    }
}
