//! What invocations do together: atomics, barriers and subgroups.

use super::{
    Writer, lacking,
    value::{Life, Value, operation},
};
use crate::{Result, ir::Expr};
use naga::{
    AtomicFunction, BallotFindBitOrder, Barrier, CollectiveOperation, Direction, Expression, GatherMode, Statement,
    SubgroupOperation,
};

impl Writer<'_> {
    /// Whether the statement is one of these.
    pub(super) fn synchronise(&mut self, statement: &Statement) -> Result<bool> {
        match *statement {
            Statement::MemoryBarrier(scope) => self.memory_barrier(scope),
            Statement::ControlBarrier(scope) => self.barrier(scope),
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.barrier(Barrier::WORK_GROUP);
                self.get(pointer).and_then(|place| self.perform(place, Some(result)))?;
                self.barrier(Barrier::WORK_GROUP);
            }
            Statement::Atomic { pointer, fun: AtomicFunction::Exchange { compare: Some(compare) }, value, result } => {
                self.compare_and_swap(pointer, compare, value, result)?
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let (place, (name, value)) = (self.get(pointer)?, self.atomic(fun, value)?);
                self.perform(Value::call(format_args!("atomic{name}"), &[&place, &value]), result)?;
            }
            Statement::ImageAtomic { image, coordinate, array_index, fun, value } => {
                self.require_on_es(&["OES_shader_image_atomic"], 320);
                let ([image, at], (name, value)) =
                    (self.stored_texel(image, coordinate, array_index)?, self.atomic(fun, value)?);
                self.perform(Value::call(format_args!("imageAtomic{name}"), &[&image, &at, &value]), None)?;
            }
            Statement::SubgroupBallot { result, predicate } => {
                self.require("KHR_shader_subgroup_ballot");
                let predicate = predicate.map(|it| self.get(it)).transpose()?.unwrap_or_else(|| operation!("true"));
                self.perform(Value::call("subgroupBallot", &[&predicate]), Some(result))?;
            }
            Statement::SubgroupBallotFindBit { order, argument, result } => {
                let name = if order == BallotFindBitOrder::Lsb { "BallotFindLSB" } else { "BallotFindMSB" };
                self.in_subgroup("ballot", name, &[argument], result)?;
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let (extension, name) = collective(op, collective_op);
                self.in_subgroup(extension, &name, &[argument], result)?;
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let (extension, name, lane) = gather(mode);
                self.in_subgroup(extension, name, &Vec::from_iter([argument].into_iter().chain(lane)), result)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn memory_barrier(&mut self, scope: Barrier) {
        for (memory, call) in [
            (Barrier::STORAGE, "memoryBarrierBuffer();"),
            (Barrier::WORK_GROUP, "memoryBarrierShared();"),
            (Barrier::TEXTURE, "memoryBarrierImage();"),
            (Barrier::SUB_GROUP, "subgroupMemoryBarrier();"),
        ] {
            scope.contains(memory).then(|| self.line(call));
        }
        scope.contains(Barrier::SUB_GROUP).then(|| self.require("KHR_shader_subgroup_basic"));
    }

    fn barrier(&mut self, scope: Barrier) {
        self.memory_barrier(scope);
        self.line(if scope == Barrier::SUB_GROUP { "subgroupBarrier();" } else { "barrier();" });
    }

    /// The end of the function's name, and its operand.
    fn atomic(&mut self, fun: AtomicFunction, value: Expr) -> Result<(&'static str, Value)> {
        let value = self.get(value)?;
        let name = match fun {
            AtomicFunction::Subtract => return Ok(("Add", operation!("-{value}"))),
            AtomicFunction::Add => "Add",
            AtomicFunction::And => "And",
            AtomicFunction::ExclusiveOr => "Xor",
            AtomicFunction::InclusiveOr => "Or",
            AtomicFunction::Min => "Min",
            AtomicFunction::Max => "Max",
            AtomicFunction::Exchange { compare: None } => "Exchange",
            other => return Err(lacking(other)),
        };
        Ok((name, value))
    }

    fn compare_and_swap(&mut self, pointer: Expr, compare: Expr, value: Expr, result: Option<Expr>) -> Result<()> {
        let (shape, expected) = (self.shape(value), self.get(compare)?);
        let expected = self.step(shape, &expected);
        let call = Value::call("atomicCompSwap", &[&self.get(pointer)?, &expected, &self.get(value)?]);
        let old = self.step(shape, &call);
        let Some(result) = result else { return Ok(()) };
        let Expression::AtomicResult { ty, .. } = self.frame.function.expressions[result] else { return Ok(()) };
        let exchanged = operation!("{old} == {expected}").lasting(Life::Fixed);
        self.compose(ty, vec![old, exchanged]).and_then(|both| self.define(result, both))
    }

    fn in_subgroup(&mut self, extension: &str, name: &str, arguments: &[Expr], result: Expr) -> Result<()> {
        self.require(&format!("KHR_shader_subgroup_{extension}"));
        let values = arguments.iter().map(|&argument| self.get(argument)).collect::<Result<Vec<_>>>()?;
        self.perform(Value::call(format_args!("subgroup{name}"), &Vec::from_iter(&values)), Some(result))
    }
}

/// The ends of the names of its extension and its function.
fn collective(op: SubgroupOperation, over: CollectiveOperation) -> (&'static str, String) {
    let name = match op {
        SubgroupOperation::All => return ("vote", "All".into()),
        SubgroupOperation::Any => return ("vote", "Any".into()),
        SubgroupOperation::Add => "Add",
        SubgroupOperation::Mul => "Mul",
        SubgroupOperation::Min => "Min",
        SubgroupOperation::Max => "Max",
        SubgroupOperation::And => "And",
        SubgroupOperation::Or => "Or",
        SubgroupOperation::Xor => "Xor",
    };
    let scan = match over {
        CollectiveOperation::Reduce => "",
        CollectiveOperation::InclusiveScan => "Inclusive",
        CollectiveOperation::ExclusiveScan => "Exclusive",
    };
    ("arithmetic", [scan, name].concat())
}

/// As [`collective`], and the operand that chooses an invocation.
fn gather(mode: GatherMode) -> (&'static str, &'static str, Option<Expr>) {
    match mode {
        GatherMode::BroadcastFirst => ("ballot", "BroadcastFirst", None),
        GatherMode::Broadcast(lane) => ("ballot", "Broadcast", Some(lane)),
        GatherMode::Shuffle(lane) => ("shuffle", "Shuffle", Some(lane)),
        GatherMode::ShuffleXor(mask) => ("shuffle", "ShuffleXor", Some(mask)),
        GatherMode::ShuffleDown(distance) => ("shuffle_relative", "ShuffleDown", Some(distance)),
        GatherMode::ShuffleUp(distance) => ("shuffle_relative", "ShuffleUp", Some(distance)),
        GatherMode::QuadBroadcast(lane) => ("quad", "QuadBroadcast", Some(lane)),
        GatherMode::QuadSwap(Direction::X) => ("quad", "QuadSwapHorizontal", None),
        GatherMode::QuadSwap(Direction::Y) => ("quad", "QuadSwapVertical", None),
        GatherMode::QuadSwap(Direction::Diagonal) => ("quad", "QuadSwapDiagonal", None),
    }
}
