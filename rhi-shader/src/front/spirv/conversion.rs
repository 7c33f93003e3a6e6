//! From one kind of number to another.

use super::{
    arithmetic::{SIGNED, UNSIGNED},
    binary::Instruction,
    function::Body,
};
use crate::{
    Result,
    ir::{Builder, Expr, shaped},
};
use naga::{BinaryOperator as B, Expression, Scalar, ScalarKind, VectorSize};
use spirv::Op;

impl Body<'_, '_> {
    /// None if it is not such an instruction.
    pub fn conversion(&mut self, it: Instruction) -> Result<Option<Expr>> {
        let sign = match it.op {
            Op::ConvertFToU | Op::ConvertUToF | Op::UConvert => UNSIGNED,
            Op::ConvertFToS | Op::ConvertSToF | Op::SConvert => SIGNED,
            Op::FConvert | Op::Bitcast => None,
            _ => return Ok(None),
        };
        let ([value], (result, _)) = (self.operands(it, [sign])?, self.reader.spirv.shape(it.at(0)?)?);
        Ok(Some(match it.op {
            Op::Bitcast if self.b.shape(value).1.width != result.width => {
                let words = self.b.words_of(value);
                self.b.of_words(&words, result)
            }
            Op::Bitcast => self.b.bitcast(value, result),
            _ => self.b.convert(value, with_sign(result, sign)),
        }))
    }
}

/// An integer type with the sign of another. Anything else stays as it is.
fn with_sign(own: Scalar, other: Option<Scalar>) -> Scalar {
    let is_integer = |scalar: &Scalar| matches!(scalar.kind, ScalarKind::Sint | ScalarKind::Uint);
    other.filter(|other| is_integer(other) && is_integer(&own)).map_or(own, |other| Scalar { kind: other.kind, ..own })
}

impl Builder<'_> {
    /// See [`with_sign`].
    pub(super) fn signed_as(&mut self, value: Expr, scalar: Option<Scalar>) -> Expr {
        self.convert(value, with_sign(self.shape(value).1, scalar))
    }

    fn words_of(&mut self, value: Expr) -> Vec<Expr> {
        let (width, numbers) = (self.shape(value).1.width, self.components(value));
        let mut words = Vec::new();
        for numbers in numbers.chunks(if width == 2 { 2 } else { 1 }) {
            let expr = self.vector(numbers.into());
            if width == 8 {
                let (low, shift) = (self.convert(expr, Scalar::U64), self.uint(32));
                let high = self.binary(low, B::ShiftRight, shift);
                words.extend([low, high].map(|word| self.convert(word, Scalar::U32)));
            } else {
                words.push(self.bitcast_to(expr, None, Scalar::U32));
            }
        }
        words
    }

    fn of_words(&mut self, words: &[Expr], scalar: Scalar) -> Expr {
        let mut numbers = Vec::new();
        for words in words.chunks(if scalar.width == 8 { 2 } else { 1 }) {
            let part = if let [low, high] = *words {
                let ([low, high], shift) = ([low, high].map(|word| self.convert(word, Scalar::U64)), self.uint(32));
                let high = self.binary(high, B::ShiftLeft, shift);
                let both = self.binary(high, B::InclusiveOr, low);
                self.convert(both, scalar)
            } else {
                self.bitcast_to(words[0], (scalar.width == 2).then_some(VectorSize::Bi), scalar)
            };
            numbers.extend(self.components(part));
        }
        self.vector(numbers)
    }

    fn bitcast_to(&mut self, expr: Expr, size: Option<VectorSize>, scalar: Scalar) -> Expr {
        if self.shape(expr).0 == size {
            return self.bitcast(expr, scalar);
        }
        let ty = self.ty(shaped(size, scalar));
        self.add(Expression::Bitcast { expr, ty })
    }
}
