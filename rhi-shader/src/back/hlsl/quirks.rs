//! What naga's writer or Direct3D's compiler gets wrong, said in another way.

use crate::{
    Result,
    ir::{self, Builder, walk},
};
use naga::{
    BinaryOperator as Op, Block, Expression, Function, Literal, MathFunction as F, Module, Scalar, Statement,
    UnaryOperator,
};

pub(super) fn avoid(module: &mut Module) -> Result<()> {
    break_after_discards(module)?;
    hide_masks(module)?;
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
    fn an_unpacked_value_is_at_least_minus_one() {
        let wgsl = "@fragment fn main(@location(0) x: f32) -> @location(0) vec2f { return unpack2x16snorm(u32(x)); }";
        assert_has(&after(wgsl, super::avoid), &["max(unpack2x16snorm(u32(x)), vec2(-1f))"]);
    }
}
