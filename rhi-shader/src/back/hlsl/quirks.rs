//! What Direct3D's compiler gets wrong in expressions, said in another way.

use crate::{
    Result,
    ir::{self, Builder, Expr, walk},
};
use naga::{
    AddressSpace, BinaryOperator as Op, Expression, Function, Literal, MathFunction as F, Module, Scalar, TypeInner,
    UnaryOperator,
};

/// The compiler picks a computed part of an integer vector, or of an array that is in no variable, by masks whose bits it then
/// mistakes.
pub(super) fn avoid_masks(module: &mut Module) -> Result<()> {
    if !ir::any_expression(module, |it| matches!(it, Expression::Access { .. })) {
        return Ok(());
    }
    let is_at_risk = |b: &mut Builder, vector| {
        let ty = b.pointee(vector);
        matches!(b.module.types[ty].inner, TypeInner::Vector { scalar, .. } if scalar != Scalar::F32)
            && !matches!(b.space(vector), Some(AddressSpace::Storage { .. } | AddressSpace::WorkGroup))
    };
    ir::rewrite_expressions(module, |b, expression| {
        let (vector, index) = match expression {
            Expression::Access { base, index } if b.space(base).is_none() && is_at_risk(b, base) => (base, index),
            Expression::Load { pointer }
                if let Expression::Access { base, index } = b.function.expressions[pointer]
                    && is_at_risk(b, base) =>
            {
                (b.load(base), index)
            }
            Expression::Access { base, .. }
                if let whole = b.path(base).0
                    && matches!(b.function.expressions[whole], Expression::Compose { .. })
                    && matches!(b.type_of(base), TypeInner::Array { .. }) =>
            {
                b.name(whole, "whole");
                return Ok(b.add(expression));
            }
            other => return Ok(b.add(other)),
        };
        let (index, mut components) = (b.convert(index, Scalar::U32), b.components(vector));
        let mut chosen = components.pop().unwrap_or(vector);
        for (component, place) in components.into_iter().zip(0..) {
            let is_it = b.with_uint(index, Op::Equal, place);
            chosen = b.select(is_it, component, chosen);
        }
        Ok(chosen)
    })
}

/// The compiler reasons about the order of integers that are not constants, with two faults.
///
/// - It orders `a + c` and `a` as if no unsigned sum wrapped, where it knows a bound of `a`. So unsigned values are ordered as
///   signed ones, with their highest bits flipped.
/// - Inside `if a < b` and `if b < a`, as in a loop's first round, it recurses until the process dies. It learns nothing from
///   a choice between two truth values, and still makes one instruction of that.
pub(super) fn hide_orders(module: &mut Module) -> Result<()> {
    let ordered = |module: &Module, function: &Function, it: &Expression| {
        let operands = match *it {
            Expression::Binary { op: Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual, left, right } => {
                [Some(left), Some(right), None]
            }
            Expression::Math { fun: F::Min | F::Max | F::Clamp, arg, arg1, arg2, .. } => [Some(arg), arg1, arg2],
            _ => return None,
        };
        operands.into_iter().flatten().filter(|&operand| !walk::is_plain_constant(module, function, operand)).nth(1)
    };
    let has_one =
        |function: &Function| function.expressions.iter().any(|(_, it)| ordered(module, function, it).is_some());
    if !ir::functions(module).any(has_one) {
        return Ok(());
    }
    let flipped = |b: &mut Builder, value: Expr| {
        let highest = b.literal(b.shape(value).0, Literal::U32(1 << 31));
        b.binary(value, Op::ExclusiveOr, highest)
    };
    let signed = |b: &mut Builder, value| {
        let value = flipped(b, value);
        b.bitcast(value, Scalar::I32)
    };
    ir::rewrite_expressions(module, |b, expression| {
        let scalar = ordered(b.module, &b.function, &expression).map(|operand| b.shape(operand).1);
        let is_unsigned = scalar == Some(Scalar::U32);
        Ok(match expression {
            Expression::Binary { op, left, right } if is_unsigned || scalar == Some(Scalar::I32) => {
                let [left, right] = [left, right].map(|side| if is_unsigned { signed(b, side) } else { side });
                let opposite = match op {
                    Op::Less => Op::GreaterEqual,
                    Op::LessEqual => Op::Greater,
                    Op::Greater => Op::LessEqual,
                    _ => Op::Less,
                };
                let fails = b.binary(left, opposite, right);
                let [no, yes] = [false, true].map(|truth| b.literal(b.shape(fails).0, Literal::Bool(truth)));
                b.select(fails, no, yes)
            }
            Expression::Math { fun, arg, arg1, arg2, .. } if is_unsigned => {
                let first = signed(b, arg);
                let rest: Vec<_> = [arg1, arg2].into_iter().flatten().map(|operand| signed(b, operand)).collect();
                let chosen = b.math(fun, first, &rest);
                let chosen = b.bitcast(chosen, Scalar::U32);
                flipped(b, chosen)
            }
            other => b.add(other),
        })
    })
}

/// The compiler indexes inputs where they lie, and then reads components that they lack (X8000).
pub(super) fn copy_inputs(module: &mut Module) -> Result<()> {
    fn copy(b: &mut Builder, value: Expr) -> Expr {
        let ty = b.type_handle(value);
        if let TypeInner::Struct { members, .. } = &b.module.types[ty].inner {
            let parts = (0..members.len() as u32).map(|index| {
                let part = b.part(value, index);
                copy(b, part)
            });
            let parts = parts.collect();
            return b.compose(ty, parts);
        }
        match b.shape(value).1 {
            Scalar::BOOL => value,
            scalar => {
                let bits = b.bitcast(value, Scalar::U32);
                let inverted = invert(b, bits);
                let bits = invert(b, inverted);
                b.bitcast(bits, scalar)
            }
        }
    }
    ir::rewrite_entry_point(module, |b, source| {
        Ok(b.keep_arguments(source).into_iter().map(|it| copy(b, it)).collect())
    })
}

fn invert(b: &mut Builder, expr: Expr) -> Expr {
    b.add(Expression::Unary { op: UnaryOperator::BitwiseNot, expr })
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn integers_are_chosen_and_arrays_get_a_variable() {
        let wgsl = "@fragment fn main(@location(0) @interpolate(flat) v: vec2u) -> @location(0) u32 { return v[v.x] + array(v.y, 2)[v.x]; }";
        let parts = ["select(v.y, v.x, (v.x == 0u))", "let whole = array<u32, 2>(v.y, 2u);", "whole[v.x]"];
        assert_has(&after(wgsl, super::avoid_masks), &parts);
    }

    #[test]
    fn only_a_constant_is_ordered_as_unsigned() {
        let wgsl = "@fragment fn main(@location(0) @interpolate(flat) v: vec2u) -> @location(0) u32 { return u32(v.x < 7) + u32(v.x < v.y); }";
        assert_has(
            &after(wgsl, super::hide_orders),
            &["(v.x < 7u)", "select(true, false, (", ">= bitcast<i32>((v.y ^ 2147483648u))"],
        );
    }
}
