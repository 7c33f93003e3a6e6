//! Sets of a subgroup's lanes, which have a bit for each in four words. WGSL only makes them.

use super::{binary::Instruction, function::Body};
use crate::{
    Result,
    ir::{Builder, Expr},
};
use naga::{BinaryOperator as B, BuiltIn, MathFunction as F, Scalar, TypeInner};
use spirv::{GroupOperation, Op};

impl Body<'_, '_> {
    /// None if it is not such an instruction.
    pub fn ballot(&mut self, it: Instruction) -> Result<Option<Expr>> {
        Ok(Some(match it.op {
            Op::GroupNonUniformInverseBallot | Op::GroupNonUniformBallotBitExtract => {
                let lane = match it.op {
                    Op::GroupNonUniformInverseBallot => self.reader.implied(&mut self.b, BuiltIn::SubgroupInvocationId),
                    _ => self.operand(it, 4).map(|lane| self.b.convert(lane, Scalar::U32))?,
                };
                let (set, b) = (self.operand(it, 3)?, &mut self.b);
                let (index, bit) = (b.with_uint(lane, B::ShiftRight, 5), b.with_uint(lane, B::And, 31));
                let word = b.element(set, index);
                let shifted = b.binary(word, B::ShiftRight, bit);
                let lowest = b.with_uint(shifted, B::And, 1);
                b.convert(lowest, Scalar::BOOL)
            }
            Op::GroupNonUniformBallotBitCount => {
                let operation = GroupOperation::from_u32(it.at(3)?);
                let is_scan = operation != Some(GroupOperation::Reduce);
                let end = if is_scan { BuiltIn::SubgroupInvocationId } else { BuiltIn::SubgroupSize };
                let end = self.reader.implied(&mut self.b, end);
                let end = self.b.with_uint(end, B::Add, (operation == Some(GroupOperation::InclusiveScan)).into());
                let (set, b) = (self.operand(it, 4)?, &mut self.b);
                let counts = b.before(set, end).map(|word| b.math(F::CountOneBits, word, &[]));
                counts[1..].iter().fold(counts[0], |sum, &count| b.binary(sum, B::Add, count))
            }
            Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB => {
                let size = self.reader.implied(&mut self.b, BuiltIn::SubgroupSize);
                let (set, b) = (self.operand(it, 3)?, &mut self.b);
                let (fun, order) = match it.op {
                    Op::GroupNonUniformBallotFindLSB => (F::FirstTrailingBit, [3, 2, 1, 0]),
                    _ => (F::FirstLeadingBit, [0, 1, 2, 3]),
                };
                let (words, none) = (b.before(set, size), b.uint(u32::MAX));
                order.into_iter().fold(none, |found, index| {
                    let (bit, has_any) = (b.math(fun, words[index], &[]), b.convert(words[index], Scalar::BOOL));
                    let lane = b.with_uint(bit, B::Add, 32 * index as u32);
                    b.select(has_any, lane, found)
                })
            }
            _ => return Ok(None),
        }))
    }
}

impl Builder<'_> {
    /// The words of the lanes below `end`.
    fn lanes_before(&mut self, end: Expr) -> [Expr; 4] {
        [0, 32, 64, 96].map(|first| {
            let [none, all, first] = [0, u32::MAX, first].map(|number| self.uint(number));
            let end = self.math(F::Max, end, &[first]);
            let count = self.binary(end, B::Subtract, first);
            self.math(F::InsertBits, none, &[all, none, count])
        })
    }

    /// The words of those of a set.
    fn before(&mut self, set: Expr, end: Expr) -> [Expr; 4] {
        let masks = self.lanes_before(end);
        std::array::from_fn(|index| {
            let word = self.part(set, index as u32);
            self.binary(word, B::And, masks[index])
        })
    }

    /// `gl_SubgroupLtMask` or one of its kind, in an entry point.
    pub(super) fn lane_mask(&mut self, mask: spirv::BuiltIn) -> Expr {
        let [lane, size] = [BuiltIn::SubgroupInvocationId, BuiltIn::SubgroupSize]
            .map(|built_in| self.built_in(built_in, TypeInner::Scalar(Scalar::U32)));
        let (zero, next) = (self.uint(0), self.with_uint(lane, B::Add, 1));
        let [start, end] = match mask {
            spirv::BuiltIn::SubgroupEqMask => [lane, next],
            spirv::BuiltIn::SubgroupGeMask => [lane, size],
            spirv::BuiltIn::SubgroupGtMask => [next, size],
            spirv::BuiltIn::SubgroupLeMask => [zero, next],
            _ => [zero, lane],
        }
        .map(|end| {
            let words = self.lanes_before(end);
            self.vector(words.into())
        });
        self.binary(start, B::ExclusiveOr, end)
    }
}
