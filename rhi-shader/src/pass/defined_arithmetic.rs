//! Arithmetic that WGSL defines and GLSL does not: integer division, and conversions of floats to integers.

use crate::{
    Result,
    ir::{self, Builder, Expr},
};
use naga::{BinaryOperator as Op, Expression, Literal, MathFunction, Module, Scalar, ScalarKind};

pub(crate) fn guard(module: &mut Module) -> Result<()> {
    ir::rewrite_expressions(module, |b, mut expression| {
        match &mut expression {
            Expression::Binary { op: Op::Divide | Op::Modulo, left, right } => *right = divisor(b, *left, *right),

            Expression::As { expr, target } => *expr = saturated(b, *expr, *target),
            _ => {}
        }
        Ok(b.add(expression))
    })
}

/// Dividing by 1 gives WGSL's results for a divisor of 0 and for the one quotient that overflows.
fn divisor(b: &mut Builder, left: Expr, right: Expr) -> Expr {
    match (&b.function.expressions[right], b.shape(right)) {
        (Expression::Literal(Literal::U32(1..) | Literal::I32(1..)), _) => right,
        (_, (size, Scalar::U32)) => {
            let one = b.literal(size, Literal::U32(1));
            b.math(MathFunction::Max, right, &[one])
        }
        (_, (size, Scalar::I32)) => {
            let [by_zero, least, by_minus_one] = [(right, 0), (left, i32::MIN), (right, -1)]
                .map(|(side, value)| b.with(side, Op::Equal, Literal::I32(value)));
            let overflows = b.binary(least, Op::And, by_minus_one);
            let (condition, one) = (b.binary(by_zero, Op::InclusiveOr, overflows), b.literal(size, Literal::I32(1)));
            b.select(condition, one, right)
        }
        _ => right,
    }
}

/// A float saturates at the last value of the integer type that it can hold exactly.
fn saturated(b: &mut Builder, value: Expr, target: Scalar) -> Expr {
    let (size, range) = match (b.shape(value), target.kind) {
        ((size, Scalar::F32), ScalarKind::Sint) => (size, [i32::MIN as f32, (i32::MAX as f32).next_down()]),
        ((size, Scalar::F32), ScalarKind::Uint) => (size, [0.0, (u32::MAX as f32).next_down()]),
        _ => return value,
    };
    let bounds = range.map(|bound| b.literal(size, Literal::F32(bound)));
    b.math(MathFunction::Clamp, value, &bounds)
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn each_undefined_case_is_kept_out() {
        let wgsl =
            "@fragment fn main(@location(0) x: f32, @location(1) @interpolate(flat) u: u32) -> @location(0) u32 {
            return (u32(x) / u) << (u / 3);
        }";
        assert_has(&after(wgsl, super::guard), &["u32(clamp(x, 0f, 4294967000f)) / max(u, 1u)", "<< (u / 3u)"]);
    }
}
