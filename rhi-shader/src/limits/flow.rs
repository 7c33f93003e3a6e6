//! The bounds on control flow that cannot be flattened.

use super::{MAX_BRANCHING_CALL_DEPTH, MAX_LOOP_DEPTH};
use crate::{
    Result,
    ir::{
        self,
        nesting::{self, Depth, Lockstep},
        walk,
    },
};
use naga::{Block, Function, Module, Statement};

/// For a valid module.
pub(crate) fn check_flow(module: &Module) -> Result<()> {
    let plain = Depth { loops: MAX_LOOP_DEPTH, levels: MAX_BRANCHING_CALL_DEPTH };
    if !nesting::is_deeper(module, plain) {
        return Ok(());
    }
    let (lockstep, mut flat) = (Lockstep::of(module), Vec::<Depth>::new());
    for function in ir::functions(module) {
        let mut below = 0;
        let own = nesting::depth(function, |callee, _| {
            below = below.max(flat[callee.index()].levels);
            Depth::default()
        });
        let loops = loops_left(&function.body, false, function, &lockstep, &flat);
        let levels = below + usize::from(own.levels > 0);
        ensure!(
            loops <= MAX_LOOP_DEPTH,
            Limit,
            "loops may nest {MAX_LOOP_DEPTH} deep; those of one function count as one, unless they hold a barrier, a \
             derivative or a subgroup operation"
        );
        ensure!(
            levels <= MAX_BRANCHING_CALL_DEPTH,
            Limit,
            "calls to functions with branches or loops may nest {MAX_BRANCHING_CALL_DEPTH} deep"
        );
        flat.push(Depth { loops, levels });
    }
    Ok(())
}

fn loops_left(block: &Block, is_merged: bool, function: &Function, lockstep: &Lockstep, callees: &[Depth]) -> usize {
    let of = |statement: &Statement| {
        if let Statement::Call { function, .. } = statement {
            return callees[function.index()].loops;
        }
        let stays = !is_merged && matches!(statement, Statement::Loop { .. });
        let merges = is_merged || stays && !lockstep.is_needed(function, statement);
        let inside = walk::blocks(statement).map(|it| loops_left(it, merges, function, lockstep, callees));
        inside.max().unwrap_or(0) + usize::from(stays)
    };
    block.iter().map(of).max().unwrap_or(0)
}
