//! Mesa 22 gets two instructions of SPIR-V wrong when it knows their operands: a negative byte of `pack4x8snorm` spills
//! into the higher ones, and `unpack2x16float` loses its second half. Inlining can make any operand known.
//!
//! SwiftShader's optimiser clamps the known operands of naga's `pack4xI8Clamp` as if they had no sign.

use crate::{Result, ir};
use naga::{BinaryOperator as Op, Expression, MathFunction as F, Module};

pub(crate) fn is_at_risk(module: &Module) -> bool {
    ir::any_expression(module, |it| {
        matches!(it, Expression::Math { fun: F::Pack4x8snorm | F::Unpack2x16float | F::Pack4xI8Clamp, .. })
    })
}

/// Does each part by itself.
pub(crate) fn separate(module: &mut Module) -> Result<()> {
    ir::rewrite_expressions(module, |b, expression| {
        Ok(match expression {
            Expression::Math { fun: fun @ F::Unpack2x16float, arg, .. } => {
                let halves = [arg, b.with_uint(arg, Op::ShiftRight, 16)].map(|word| {
                    let pair = b.math(fun, word, &[]);
                    b.part(pair, 0)
                });
                b.vector(halves.into())
            }
            Expression::Math { fun: fun @ F::Pack4x8snorm, arg, .. } => {
                let (zero, mut word) = (b.literal(None, naga::Literal::F32(0.0)), b.uint(0));
                for (place, value) in (0..).zip(b.components(arg)) {
                    // The highest byte has nothing to spill into.
                    let alone = b.vector(vec![zero, zero, zero, value]);
                    let packed = b.math(fun, alone, &[]);
                    let byte = b.with_uint(packed, Op::ShiftRight, 24 - 8 * place);
                    word = b.binary(word, Op::InclusiveOr, byte);
                }
                word
            }
            Expression::Math { fun: F::Pack4xI8Clamp, arg, .. } => {
                let bounds =
                    [-128, 127].map(|bound| b.literal(Some(naga::VectorSize::Quad), naga::Literal::I32(bound)));
                let clamped = b.math(F::Clamp, arg, &bounds);
                b.math(F::Pack4xI8, clamped, &[])
            }
            other => b.add(other),
        })
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn no_part_is_left_where_it_goes_wrong() {
        let wgsl = "@fragment fn main(@location(0) @interpolate(flat) u: u32) -> @location(0) u32 {
            return pack4x8snorm(unpack2x16float(u).xyxy);
        }";
        let text = after(wgsl, super::separate);
        assert_has(&text, &["unpack2x16float(u).x, unpack2x16float((u >> 16u)).x"]);
        assert_eq!(text.matches("pack4x8snorm(vec4<f32>(0f, 0f, 0f, ").count(), 4);
    }
}
