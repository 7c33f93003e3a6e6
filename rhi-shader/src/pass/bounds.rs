//! Keeping every index in range.
//!
//! A loop's counter is clamped even where it cannot leave the array. Without that Mesa 22 unrolls the loop, which may
//! compile much sooner, but then gets a sort of the array wrong.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite},
};
use naga::{ArraySize, BinaryOperator, Expression, Function, MathFunction, Module, Scalar, TypeInner};

pub(crate) fn clamp_indices(module: &mut Module) -> Result<()> {
    ir::rewrite(module, &mut Clamp)
}

struct Clamp;

impl Rewrite for Clamp {
    fn concerns(&self, module: &Module, function: &Function) -> bool {
        function.expressions.iter().any(|(_, expression)| match *expression {
            Expression::GlobalVariable(variable) => {
                module.types[module.global_variables[variable].ty].inner.is_dynamically_sized(&module.types)
            }
            ref other => matches!(other, Expression::Access { .. }),
        })
    }

    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        Ok(match expression {
            Expression::Access { base, index } => clamped(b, base, index),
            Expression::AccessIndex { base, index } if count(b, base).is_none() => {
                let index = b.uint(index);
                clamped(b, base, index)
            }
            other => b.add(other),
        })
    }
}

/// The number of parts, unless it ends with the buffer.
fn count(b: &mut Builder, base: Expr) -> Option<u32> {
    let ty = b.pointee(base);
    match b.module.types[ty].inner {
        TypeInner::Array { size: ArraySize::Dynamic, .. } => None,
        ref other => other.components(),
    }
}

fn clamped(b: &mut Builder, base: Expr, index: Expr) -> Expr {
    let last = match count(b, base) {
        Some(count) => b.uint(count.saturating_sub(1)),
        None => {
            let (length, one) = (b.add(Expression::ArrayLength(base)), b.uint(1));
            let count = b.math(MathFunction::Max, length, &[one]);
            b.binary(count, BinaryOperator::Subtract, one)
        }
    };
    let index = b.convert(index, Scalar::U32);
    let index = b.math(MathFunction::Min, index, &[last]);
    b.element(base, index)
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn fixed_and_open_arrays_are_clamped() {
        let wgsl = "@group(0) @binding(0) var<storage, read_write> open: array<vec2i>;
            @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) { open[7][i] = 1; }";
        let clamps = ["open[min(7u, (max(arrayLength((&open)), 1u) - 1u))]", "[min(i, 1u)] = 1i"];
        assert_has(&after(wgsl, super::clamp_indices), &clamps);
    }
}
