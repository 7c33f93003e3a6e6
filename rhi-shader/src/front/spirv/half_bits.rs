//! Slang writes HLSL's `f32tof16` and `f16tof32` as casts through numbers of 16 bits. Here they need no feature.

use super::{
    binary::Instruction,
    function::{Body, Value},
};
use crate::{
    Result,
    ir::{Builder, Expr},
};
use naga::{BinaryOperator, Expression, Literal, MathFunction, Scalar};
use spirv::Op;

impl Body<'_, '_> {
    /// Tells whether it was a step of those.
    pub fn half_bits(&mut self, it: Instruction) -> Result<bool> {
        let (Op::Bitcast | Op::UConvert | Op::FConvert, &[ty, id, operand]) = (it.op, it.operands) else {
            return Ok(false);
        };
        let (spirv, given) = (self.reader.spirv, self.values.get(&operand).cloned());
        let value = match (it.op, given, spirv.short_integers.contains(&ty)) {
            (Op::UConvert, _, true) => {
                let word = self.value(operand).map(|value| self.b.convert(value, Scalar::U32))?;
                Value::Short(self.b.with_uint(word, BinaryOperator::And, 0xffff))
            }
            (Op::Bitcast, _, true) => {
                let half = self.value(operand)?;
                if self.b.shape(half).1 != Scalar::F16 {
                    return Ok(false);
                }
                let float = match self.b.function.expressions[half] {
                    Expression::As { expr, .. } if self.b.shape(expr).1 == Scalar::F32 => expr,
                    _ => self.b.convert(half, Scalar::F32),
                };
                Value::Short(self.b.each(float, |b, float| {
                    let pair = vec![float, b.literal(None, Literal::F32(0.0))];
                    let pair = b.vector(pair);
                    b.math(MathFunction::Pack2x16float, pair, &[])
                }))
            }
            (Op::Bitcast, Some(Value::Short(bits)), _) if spirv.shape(ty)?.0 == Scalar::F16 => {
                Value::Half(self.b.each(bits, |b, bits| {
                    let pair = b.math(MathFunction::Unpack2x16float, bits, &[]);
                    b.part(pair, 0)
                }))
            }
            (Op::UConvert, Some(Value::Short(wide)), _) | (Op::FConvert, Some(Value::Half(wide)), _) => {
                let value = self.b.convert(wide, spirv.shape(ty)?.0);
                self.define(id, value);
                return Ok(true);
            }
            _ => return Ok(false),
        };
        self.values.insert(id, value);
        Ok(true)
    }
}

impl Builder<'_> {
    fn each(&mut self, value: Expr, change: impl Fn(&mut Self, Expr) -> Expr) -> Expr {
        let components = self.components(value).into_iter().map(|component| change(self, component)).collect();
        self.vector(components)
    }
}
