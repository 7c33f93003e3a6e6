//! Direct3D's compiler silently loses some returns from inside a loop, and Mesa 22 some from inside two. So each comes
//! after its loop or `switch`.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, walk},
};
use naga::{Block, Function, Module, Statement};

/// It changes the functions that return from inside at least `levels` loops and switches, one of them a loop.
pub(crate) fn move_out(module: &mut Module, levels: usize) -> Result<()> {
    ir::rewrite(module, &mut MoveOut { levels })
}

pub(crate) fn any_is_inside(module: &Module, levels: usize) -> bool {
    ir::functions(module).any(|function| is_inside(&function.body, levels, false))
}

fn is_inside(block: &Block, levels: usize, is_in_loop: bool) -> bool {
    block.iter().any(|statement| {
        let inner = levels.saturating_sub(takes_break(statement).into());
        let is_in_loop = is_in_loop || matches!(statement, Statement::Loop { .. });
        matches!(statement, Statement::Return { .. } if levels == 0 && is_in_loop)
            || walk::blocks(statement).any(|block| is_inside(block, inner, is_in_loop))
    })
}

fn takes_break(statement: &Statement) -> bool {
    matches!(statement, Statement::Loop { .. } | Statement::Switch { .. })
}

struct MoveOut {
    levels: usize,
}

impl Rewrite for MoveOut {
    fn concerns(&self, _: &Module, function: &Function) -> bool {
        is_inside(&function.body, self.levels, false)
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        if !(takes_break(&statement) && returns(&statement)) {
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

/// The loops and switches inside have no `return` by now.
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
        assert_has(&after(wgsl, |module| super::move_out(module, 1)), &parts);
        assert!(!after(wgsl, |module| super::move_out(module, 2)).contains("has_returned"));
    }
}
