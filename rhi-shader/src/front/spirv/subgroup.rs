//! Operations across a subgroup, which HLSL calls a wave.

use super::{binary::Instruction, function::Body};
use crate::{Error, Result, ir::Expr};
use naga::{
    BinaryOperator, CollectiveOperation as Collective, Direction, Expression, GatherMode, RelationalFunction, Scalar,
    Statement, SubgroupOperation as S,
};
use spirv::{GroupOperation, Op};

impl Body<'_, '_> {
    /// Tells whether it was such an instruction.
    pub fn subgroup(&mut self, it: Instruction) -> Result<bool> {
        let (op, signedness) = match it.op {
            Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => (S::Add, None),
            Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => (S::Mul, None),
            Op::GroupNonUniformSMin | Op::GroupNonUniformFMin => (S::Min, Some(Scalar::I32)),
            Op::GroupNonUniformSMax | Op::GroupNonUniformFMax => (S::Max, Some(Scalar::I32)),
            Op::GroupNonUniformUMin => (S::Min, Some(Scalar::U32)),
            Op::GroupNonUniformUMax => (S::Max, Some(Scalar::U32)),
            Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => (S::And, None),
            Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => (S::Or, None),
            Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => (S::Xor, None),
            _ => {
                return Ok(self
                    .vote_or_gather(it)?
                    .map(|value| it.at(1).map(|id| self.define(id, value)))
                    .transpose()?
                    .is_some());
            }
        };
        let collective = match GroupOperation::from_u32(it.at(3)?) {
            Some(GroupOperation::Reduce) => Collective::Reduce,
            Some(GroupOperation::InclusiveScan) if matches!(op, S::Add | S::Mul) => Collective::InclusiveScan,
            Some(GroupOperation::ExclusiveScan) if matches!(op, S::Add | S::Mul) => Collective::ExclusiveScan,
            _ => {
                return Err(Error::not_portable(
                    "a clustered subgroup operation, or a scan that is no sum or product,",
                ));
            }
        };
        let argument = self.operand(it, 4)?;
        let (own, argument) = (self.reader.spirv.shape(it.at(0)?)?.0, self.b.signed_as(argument, signedness));
        let argument = if own == Scalar::BOOL { self.b.convert(argument, Scalar::U32) } else { argument };
        let value = self.collect(op, collective, argument);
        let value = self.b.convert(value, own);
        self.define(it.at(1)?, value);
        Ok(true)
    }

    fn vote_or_gather(&mut self, it: Instruction) -> Result<Option<Expr>> {
        let lane = |this: &mut Self| this.operand(it, 4).map(|lane| this.b.bitcast(lane, Scalar::U32));
        let mode = match it.op {
            Op::GroupNonUniformBroadcastFirst => GatherMode::BroadcastFirst,
            // WGSL's broadcast takes only a constant.
            Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => GatherMode::Shuffle(lane(self)?),
            Op::GroupNonUniformShuffleXor => GatherMode::ShuffleXor(lane(self)?),
            Op::GroupNonUniformShuffleUp => GatherMode::ShuffleUp(lane(self)?),
            Op::GroupNonUniformShuffleDown => GatherMode::ShuffleDown(lane(self)?),
            Op::GroupNonUniformQuadBroadcast => {
                GatherMode::QuadBroadcast(self.b.uint(self.reader.spirv.number(it.at(4)?)?))
            }
            Op::GroupNonUniformQuadSwap => GatherMode::QuadSwap(match self.reader.spirv.number(it.at(4)?)? {
                0 => Direction::X,
                1 => Direction::Y,
                _ => Direction::Diagonal,
            }),
            _ => return self.vote(it),
        };
        let argument = self.operand(it, 3)?;
        Ok(Some(self.gather(mode, argument)))
    }

    fn vote(&mut self, it: Instruction) -> Result<Option<Expr>> {
        Ok(Some(match it.op {
            Op::GroupNonUniformElect => {
                let one = self.b.uint(1);
                let before = self.collect(S::Add, Collective::ExclusiveScan, one);
                self.b.with_uint(before, BinaryOperator::Equal, 0)
            }
            Op::GroupNonUniformAll | Op::GroupNonUniformAny => {
                let (op, argument) =
                    (if it.op == Op::GroupNonUniformAll { S::All } else { S::Any }, self.operand(it, 3)?);
                self.collect(op, Collective::Reduce, argument)
            }
            Op::GroupNonUniformAllEqual => {
                let own = self.operand(it, 3)?;
                let first = self.gather(GatherMode::BroadcastFirst, own);
                let mut argument = self.b.binary(own, BinaryOperator::Equal, first);
                if self.b.shape(argument).0.is_some() {
                    argument = self.b.add(Expression::Relational { fun: RelationalFunction::All, argument });
                }
                self.collect(S::All, Collective::Reduce, argument)
            }
            Op::GroupNonUniformBallot => {
                let result = self.operand(it, 3)?;
                self.b.perform(Statement::SubgroupBallot { result, predicate: Some(result) }).unwrap_or(result)
            }
            _ => return self.ballot(it),
        }))
    }

    fn collect(&mut self, op: S, collective_op: Collective, argument: Expr) -> Expr {
        let statement = Statement::SubgroupCollectiveOperation { op, collective_op, argument, result: argument };
        self.b.perform(statement).unwrap_or(argument)
    }

    /// WGSL passes no truth values between invocations.
    fn gather(&mut self, mode: GatherMode, value: Expr) -> Expr {
        let own = self.b.shape(value).1;
        let argument = if own == Scalar::BOOL { self.b.convert(value, Scalar::U32) } else { value };
        let gathered = self.b.perform(Statement::SubgroupGather { mode, argument, result: argument });
        self.b.convert(gathered.unwrap_or(argument), own)
    }
}
