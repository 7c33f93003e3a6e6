//! The built-in functions that naga's HLSL, or HLSL itself, gets wrong.

use crate::{Result, ir};
use naga::{BinaryOperator as Op, Expression, Function, Literal, MathFunction as F, Module};

pub(super) fn mend(module: &mut Module) -> Result<()> {
    let is_amiss =
        |fun| matches!(fun, F::Unpack4x8snorm | F::Unpack2x16snorm | F::Asinh | F::Atan2 | F::Ldexp | F::Fma);
    if !ir::any_expression(module, |it| matches!(*it, Expression::Math { fun, .. } if is_amiss(fun))) {
        return Ok(());
    }
    ir::rewrite_expressions(module, |b, expression| {
        Ok(match expression {
            // naga lets the least integer become less than -1.
            Expression::Math { fun: F::Unpack4x8snorm | F::Unpack2x16snorm, .. } => {
                let value = b.add(expression);
                let least = b.literal(b.shape(value).0, Literal::F32(-1.0));
                b.math(F::Max, value, &[least])
            }
            // naga's formula cancels to nothing for a negative number.
            Expression::Math { fun: F::Asinh, arg, .. } => {
                let [sign, size] = [F::Sign, F::Abs].map(|fun| b.math(fun, arg, &[]));
                let angle = b.math(F::Asinh, size, &[]);
                b.binary(sign, Op::Multiply, angle)
            }
            // No language defines the angle of the origin, but people count on a number, and only HLSL's is NaN.
            Expression::Math { fun: F::Atan2, arg: y, arg1: Some(x), .. } => {
                let [is_on_x, is_on_y] = [y, x].map(|part| b.with(part, Op::Equal, Literal::F32(0.0)));
                let (is_origin, one) =
                    (b.binary(is_on_x, Op::And, is_on_y), b.literal(b.shape(x).0, Literal::F32(1.0)));
                let x = b.select(is_origin, one, x);
                b.math(F::Atan2, y, &[x])
            }
            // HLSL multiplies by the power of two, which may not be a float where the product is.
            Expression::Math { fun: F::Ldexp, arg, arg1: Some(power), .. } => {
                let half = b.with_uint(power, Op::ShiftRight, 1);
                let (rest, halfway) = (b.binary(power, Op::Subtract, half), b.math(F::Ldexp, arg, &[half]));
                b.math(F::Ldexp, halfway, &[rest])
            }
            // Wine mixes up the components of a vertex stage's strict `mad`. WGSL lets it round twice.
            Expression::Math { fun: F::Fma, arg, arg1: Some(factor), arg2: Some(addend), .. } => {
                let product = b.binary(arg, Op::Multiply, factor);
                b.binary(product, Op::Add, addend)
            }
            other => b.add(other),
        })
    })
}

/// naga writes these with operators and no brackets around them, so an operator beside one would take only a part of it.
pub(super) fn name_unbracketed(module: &mut Module) {
    for Function { expressions, named_expressions, .. } in ir::functions_mut(module) {
        for (handle, expression) in expressions.iter() {
            if matches!(expression, Expression::Math { fun: F::Atanh | F::Pack4xU8 | F::Pack4xU8Clamp, .. }) {
                named_expressions.entry(handle).or_insert_with(|| format!("whole{}", handle.index()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn what_has_no_brackets_is_no_operand() {
        let wgsl = "@fragment fn main(@location(0) x: f32) -> @location(0) f32 { return 1 / atanh(x); }";
        assert_has(&after(wgsl, super::name_unbracketed), &["= atanh(x); return (1f / whole"]);
    }

    #[test]
    fn only_a_positive_number_meets_the_formula_of_asinh() {
        let wgsl = "@fragment fn main(@location(0) x: f32) -> @location(0) f32 { return asinh(x); }";
        assert_has(&after(wgsl, super::mend), &["(sign(x) * asinh(abs(x)))"]);
    }

    #[test]
    fn an_unpacked_value_is_at_least_minus_one() {
        let wgsl = "@fragment fn main(@location(0) x: f32) -> @location(0) vec2f { return unpack2x16snorm(u32(x)); }";
        assert_has(&after(wgsl, super::mend), &["max(unpack2x16snorm(u32(x)), vec2(-1f))"]);
    }
}
