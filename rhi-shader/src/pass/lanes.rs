//! WGSL lets a lane of a subgroup be named by an `i32`, and naga takes only a `u32`.

use crate::{
    Result,
    ir::{self, walk},
};
use naga::{Expression, GatherMode, Literal, Module, Scalar, Statement};

pub(crate) fn may_be_signed(module: &Module) -> bool {
    ir::any_expression(module, |it| matches!(it, Expression::SubgroupOperationResult { .. }))
}

pub(crate) fn make_unsigned(module: &mut Module) -> Result<()> {
    ir::rewrite_statements(module, |b, mut statement| {
        if let Statement::SubgroupGather { mode, .. } = &mut statement
            && let GatherMode::Broadcast(lane) | GatherMode::Shuffle(lane) | GatherMode::QuadBroadcast(lane) = mode
            && b.shape(*lane) == (None, Scalar::I32)
        {
            *lane = match walk::integer(b.module, &b.function, *lane) {
                Some(constant) => b.literal(None, Literal::U32(constant as u32)),
                None => b.bitcast(*lane, Scalar::U32),
            };
        }
        Ok(b.perform(statement))
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn a_constant_lane_stays_one() {
        let wgsl = "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
            _ = subgroupBroadcast(i, 2) + subgroupShuffle(i, i32(i));
        }";
        assert_has(&after(wgsl, super::make_unsigned), &["subgroupBroadcast(i, 2u)", "(i, bitcast<u32>(i32(i)))"]);
    }
}
