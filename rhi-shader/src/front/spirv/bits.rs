//! Fields of bits, integers that are packed into a word, and results of two words.

use super::{
    arithmetic::{SIGNED, UNSIGNED},
    binary::Instruction,
    function::Body,
};
use crate::{
    Error, Result,
    ir::{Builder, Expr},
};
use naga::{BinaryOperator as B, MathFunction as F, Scalar};
use spirv::Op;

impl Body<'_, '_> {
    /// None if it is not such an instruction.
    pub fn bits(&mut self, it: Instruction) -> Result<Option<Expr>> {
        let value = match it.op {
            Op::BitCount => self.math(it, F::CountOneBits, [None])?,
            Op::BitReverse => self.math(it, F::ReverseBits, [None])?,
            Op::BitFieldInsert => self.math(it, F::InsertBits, [UNSIGNED; 4])?,
            Op::BitFieldUExtract => self.math(it, F::ExtractBits, [UNSIGNED; 3])?,
            Op::BitFieldSExtract => self.math(it, F::ExtractBits, [SIGNED, UNSIGNED, UNSIGNED])?,
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => self.extended_integer(it)?,
            Op::SDot => self.dot(it, [SIGNED; 2])?,
            Op::UDot => self.dot(it, [UNSIGNED; 2])?,
            Op::SUDot => self.dot(it, [SIGNED, UNSIGNED])?,
            _ => return Ok(None),
        };
        self.check_is_word(it, 2).map(|()| Some(value))
    }

    /// Vulkan has these operations for no other integers.
    pub fn check_is_word(&mut self, it: Instruction, operand: usize) -> Result<()> {
        match self.operand(it, operand).map(|value| self.b.shape(value).1.width)? {
            4 => Ok(()),
            _ => Err(Error::not_portable("a function of the bits of a 64-bit integer")),
        }
    }

    /// Of two vectors, or of two words that hold four bytes each.
    fn dot(&mut self, it: Instruction, signs: [Option<Scalar>; 2]) -> Result<Expr> {
        let (result, _) = self.reader.spirv.shape(it.at(0)?)?;
        let [left, right] = self.operands(it, signs)?.map(|mut value| {
            if self.b.shape(value).0.is_none() {
                let bytes = [0, 8, 16, 24].map(|first| {
                    let field = [first, 8].map(|number| self.b.uint(number));
                    self.b.math(F::ExtractBits, value, &field)
                });
                value = self.b.vector(bytes.into());
            }
            self.b.convert(value, result)
        });
        Ok(self.b.math(F::Dot, left, &[right]))
    }

    /// Those that give a low and a high word.
    fn extended_integer(&mut self, it: Instruction) -> Result<Expr> {
        let ([left, right], ty) = (self.operands(it, [UNSIGNED; 2])?, self.ty(it.at(0)?)?);
        let b = &mut self.b;
        let op = [(Op::IAddCarry, B::Add), (Op::ISubBorrow, B::Subtract)].into_iter().find(|(op, _)| *op == it.op);
        let low = b.binary(left, op.map_or(B::Multiply, |(_, op)| op), right);
        let mut high = match it.op {
            Op::IAddCarry => b.binary(low, B::Less, left),
            Op::ISubBorrow => b.binary(left, B::Less, right),
            _ => b.high_product(left, right),
        };
        for (own, other) in [(left, right), (right, left)].into_iter().filter(|_| it.op == Op::SMulExtended) {
            let sign = b.with_uint(own, B::ShiftRight, 31);
            let excess = b.binary(sign, B::Multiply, other);
            high = b.binary(high, B::Subtract, excess);
        }
        let part = b.part_type(ty, 0);
        let scalar = b.module.types[part].inner.scalar().unwrap_or(Scalar::U32);
        let parts = [low, high].map(|word| b.convert(word, scalar));
        Ok(b.compose(ty, parts.into()))
    }
}

impl Builder<'_> {
    /// The high word of a product of unsigned integers, from those of their halves.
    fn high_product(&mut self, left: Expr, right: Expr) -> Expr {
        let mut halves = |value| [self.with_uint(value, B::And, 0xffff), self.with_uint(value, B::ShiftRight, 16)];
        let ([a, b], [c, d]) = (halves(left), halves(right));
        let [ac, ad, bc, bd] = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| self.binary(x, B::Multiply, y));
        let carried = self.with_uint(ac, B::ShiftRight, 16);
        let first = self.binary(bc, B::Add, carried);
        let low = self.with_uint(first, B::And, 0xffff);
        let second = self.binary(ad, B::Add, low);
        [first, second].into_iter().fold(bd, |sum, part| {
            let high = self.with_uint(part, B::ShiftRight, 16);
            self.binary(sum, B::Add, high)
        })
    }
}
