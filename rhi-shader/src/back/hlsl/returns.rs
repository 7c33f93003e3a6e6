//! Direct3D's compiler silently loses some returns from inside loops. So each comes after its loop.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, walk},
};
use naga::{Block, Function, Module, Statement};

/// For a module with no `switch`.
pub(super) fn move_out(module: &mut Module) -> Result<()> {
    ir::rewrite(module, &mut MoveOut)
}

struct MoveOut;

impl Rewrite for MoveOut {
    fn concerns(&self, _: &Module, function: &Function) -> bool {
        walk::any_statement(&function.body, &mut |it| matches!(it, Statement::Loop { .. }) && returns(it))
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        if !(matches!(statement, Statement::Loop { .. }) && returns(&statement)) {
            return Ok(b.perform(statement));
        }
        let has_returned = b.flag("has_returned");
        let result = b.function.result.as_ref().map(|result| result.ty).map(|ty| b.local("result", ty));
        b.push_with_blocks(statement, |b, block| break_instead(b, block, has_returned, result));
        let has_returned = b.load(has_returned);
        b.when(has_returned, |b| {
            let value = result.map(|result| b.load(result));
            b.push(Statement::Return { value });
        });
        Ok(None)
    }

    /// The compiler can no longer tell that each way returns.
    fn end(&mut self, b: &mut Builder) {
        b.ensure_return();
    }
}

fn returns(statement: &Statement) -> bool {
    matches!(statement, Statement::Return { .. }) || walk::blocks(statement).flatten().any(returns)
}

/// The loops inside have no `return` by now.
fn break_instead(b: &mut Builder, block: Block, has_returned: Expr, result: Option<Expr>) {
    for (statement, _) in block.span_into_iter() {
        match statement {
            Statement::Return { value } => {
                result.zip(value).inspect(|&(result, value)| b.store(result, value));
                b.raise(has_returned);
                b.push(Statement::Break);
            }
            other if returns(&other) => {
                b.push_with_blocks(other, |b, inner| break_instead(b, inner, has_returned, result))
            }
            other => b.push(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn the_value_waits_for_the_end_of_the_loop() {
        let wgsl = "@fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) u32 {
            for (var a = i; a < 9; a++) { if a == 3 { return 7; } }
            return 1;
        }";
        let parts = ["result = 7u; has_returned = true; break;", "{ let _e = result; return _e; }"];
        assert_has(&after(wgsl, super::move_out), &parts);
    }
}
