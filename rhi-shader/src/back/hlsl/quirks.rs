//! What naga's writer or Direct3D's compiler gets wrong, said in another way.

use crate::{
    Result,
    ir::{self, Builder, Expr, walk},
};
use naga::{
    BinaryOperator as Op, Block, Expression, Function, Literal, MathFunction as F, Module, Scalar, Statement,
    UnaryOperator,
};

pub(super) fn avoid(module: &mut Module) -> Result<()> {
    break_after_discards(module)?;
    hide_masks(module)?;
    order_as_signed(module)?;
    clamp_unpacked(module)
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

/// Beside a shift, the compiler takes the bits of a mask that it knows to be set for the whole mask. So `a & b` becomes
/// `~(~a | ~b)`, unless one of them is a constant.
fn hide_masks(module: &mut Module) -> Result<()> {
    let is_open = |module: &Module, function: &Function, it: &Expression| match *it {
        Expression::Binary { op: Op::And, left, right } => {
            ![left, right].into_iter().any(|side| walk::is_plain_constant(module, function, side))
        }
        _ => false,
    };
    if !ir::functions(module).any(|function| function.expressions.iter().any(|(_, it)| is_open(module, function, it))) {
        return Ok(());
    }
    ir::rewrite_expressions(module, |b, expression| match expression {
        Expression::Binary { left, right, .. }
            if is_open(b.module, &b.function, &expression) && b.shape(left).1 != Scalar::BOOL =>
        {
            let invert = |b: &mut Builder, expr| b.add(Expression::Unary { op: UnaryOperator::BitwiseNot, expr });
            let [left, right] = [left, right].map(|side| invert(b, side));
            let either = b.binary(left, Op::InclusiveOr, right);
            Ok(invert(b, either))
        }
        other => Ok(b.add(other)),
    })
}

/// The compiler orders `a + c` and `a` as if no unsigned sum wrapped, where it knows a bound of `a`. So two unsigned
/// values that are not constants are ordered as signed ones, with their highest bits flipped.
fn order_as_signed(module: &mut Module) -> Result<()> {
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
        let is_unsigned = ordered(b.module, &b.function, &expression).is_some_and(|it| b.shape(it).1 == Scalar::U32);
        Ok(match expression {
            Expression::Binary { op, left, right } if is_unsigned => {
                let [left, right] = [left, right].map(|side| signed(b, side));
                b.binary(left, op, right)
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
    fn only_a_constant_mask_stays_one() {
        let wgsl = "@fragment fn main(@location(0) @interpolate(flat) v: vec2u) -> @location(0) u32 { return (v.x & 7) + (v.x & v.y); }";
        assert_has(&after(wgsl, super::avoid), &["(v.x & 7u)", "~((~(v.x) | ~(v.y)))"]);
    }

    #[test]
    fn only_a_constant_is_ordered_as_unsigned() {
        let wgsl = "@fragment fn main(@location(0) @interpolate(flat) v: vec2u) -> @location(0) u32 { return u32(v.x < 7) + u32(v.x < v.y); }";
        assert_has(&after(wgsl, super::avoid), &["(v.x < 7u)", "< bitcast<i32>((v.y ^ 2147483648u))"]);
    }

    #[test]
    fn an_unpacked_value_is_at_least_minus_one() {
        let wgsl = "@fragment fn main(@location(0) x: f32) -> @location(0) vec2f { return unpack2x16snorm(u32(x)); }";
        assert_has(&after(wgsl, super::avoid), &["max(unpack2x16snorm(u32(x)), vec2(-1f))"]);
    }
}
