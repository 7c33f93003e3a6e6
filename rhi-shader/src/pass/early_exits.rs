//! What follows `if … { continue; }` or `if … { return; }` moves into the other branch. A driver does the same with more
//! effort, since it first makes each jump a flag.

use crate::ir::{self, walk};
use naga::{Block, Module, Statement};

/// How much deeper a statement may get, for each loop or function around it.
const MOST_LEVELS: usize = 4;
/// Of loops inside each other, only this many are changed.
const MOST_LOOPS: usize = 3;

/// No `continuing` block may take a value from its loop's body.
pub(crate) fn nest(module: &mut Module) {
    for function in ir::functions_mut(module) {
        in_loops(&mut function.body, MOST_LOOPS);
        at_end(&mut function.body, |it| matches!(it, Statement::Return { .. }), MOST_LEVELS);
    }
}

fn in_loops(block: &mut Block, loops_left: usize) {
    for statement in block.iter_mut() {
        let loops_left = loops_left - usize::from(matches!(statement, Statement::Loop { .. }));
        if loops_left > 0 {
            walk::blocks_mut(statement).into_iter().for_each(|inner| in_loops(inner, loops_left));
        }
        if let Statement::Loop { body, .. } = statement {
            at_end(body, |it| matches!(it, Statement::Continue), MOST_LEVELS);
        }
    }
}

/// For a block whose end leads where the jump does.
fn at_end(block: &mut Block, is_jump: fn(&Statement) -> bool, mut levels_left: usize) {
    let jumps = |branch: &Block| branch.last().is_some_and(is_jump);
    let exits = |it: &Statement| matches!(it, Statement::If { accept, reject, .. } if jumps(accept) != jumps(reject));
    if let Some(at) = block.iter().position(exits).filter(|at| at + 1 < block.len() && levels_left > 0) {
        let (mut rest, all) = (Block::new(), std::mem::take(block).span_into_iter());
        for (place, (statement, span)) in all.enumerate() {
            if place <= at { &mut *block } else { &mut rest }.push(statement, span);
        }
        if let Some(Statement::If { accept, reject, .. }) = block.last_mut() {
            if jumps(accept) { reject } else { accept }.extend_block(rest);
        }
        levels_left -= 1;
    }
    match block.last_mut() {
        Some(last @ (Statement::Block(_) | Statement::If { .. })) => {
            walk::blocks_mut(last).into_iter().for_each(|inner| at_end(inner, is_jump, levels_left))
        }
        Some(last @ Statement::Continue) if is_jump(last) => block.cull(block.len() - 1..),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    fn nested(body: &str) -> String {
        after(
            &format!("@fragment fn main(@location(0) x: f32) -> @location(0) f32 {{ var a = x; {body} }}"),
            super::nest,
        )
    }

    #[test]
    fn the_rest_goes_into_the_branch_that_does_not_leave() {
        let text =
            nested("for (var i = 0; i < 4; i++) { if x > 0 { continue; } a = 1; } if x < 0 { return 2; } return 3;");
        assert_has(&text, &["if (x > 0f) { } else { a = 1f; }", "{ return 2f; } else { return 3f; }"]);
    }

    #[test]
    fn a_jump_that_skips_something_stays() {
        let text =
            nested("for (var i = 0; i < 4; i++) { if x > 0 { if x > 1 { continue; } a = 1; } a = 2; } return a;");
        assert_has(&text, &["if (x > 1f) { continue; } a = 1f; } a = 2f;"]);
    }

    #[test]
    fn many_exits_add_few_levels() {
        assert_eq!(
            nested(&("if x < 0 { return 2; } ".repeat(200) + "return 3;")).matches("else").count(),
            super::MOST_LEVELS
        );
    }
}
