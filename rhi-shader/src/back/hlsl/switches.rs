//! Direct3D's compiler silently takes wrong ways in a `switch`, even in one with no jump. So each becomes a row of `if`s.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, walk},
};
use naga::{BinaryOperator as Op, Block, Function, Literal, Module, Statement, SwitchCase, SwitchValue};

pub(super) fn replace(module: &mut Module) -> Result<()> {
    ir::rewrite(module, &mut Replace)
}

struct Replace;

impl Rewrite for Replace {
    fn concerns(&self, _: &Module, function: &Function) -> bool {
        walk::any_statement(&function.body, &mut |it| matches!(it, Statement::Switch { .. } | Statement::Kill))
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        let Statement::Switch { selector, mut cases } = statement else { return Ok(b.perform(statement)) };
        cases.iter_mut().filter(|case| !case.fall_through).for_each(|case| drop_last_break(&mut case.body));
        branch(b, selector, cases);
        Ok(None)
    }

    /// The compiler can no longer tell that each way returns. Nor can it after `discard`, which is written as a call.
    fn end(&mut self, b: &mut Builder) {
        b.ensure_return();
    }
}

fn drop_last_break(block: &mut Block) {
    match block.last_mut() {
        Some(Statement::Break) => block.cull(block.len() - 1..),
        Some(last @ (Statement::Block(_) | Statement::If { .. })) => {
            walk::blocks_mut(last).into_iter().for_each(drop_last_break)
        }
        _ => {}
    }
}

/// The `if`s follow each other, since a chain of them would soon be nested too deeply.
fn branch(b: &mut Builder, selector: Expr, cases: Vec<SwitchCase>) {
    let matches = Vec::from_iter(cases.iter().map(|case| match case.value {
        SwitchValue::I32(value) => Some(b.with(selector, Op::Equal, Literal::I32(value))),
        SwitchValue::U32(value) => Some(b.with_uint(selector, Op::Equal, value)),
        SwitchValue::Default => None,
    }));
    let is_default = match matches.iter().flatten().copied().reduce(|one, other| b.binary(one, Op::InclusiveOr, other))
    {
        Some(is_named) => b.not(is_named),
        None => b.literal(None, Literal::Bool(true)),
    };
    let mut falls_in = None;
    for (case, own) in cases.into_iter().zip(matches) {
        let own = own.unwrap_or(is_default);
        let runs = falls_in.map_or(own, |earlier| b.binary(earlier, Op::InclusiveOr, own));
        let has_left = case.body.iter().any(walk::breaks).then(|| b.flag("has_left"));
        match has_left {
            Some(has_left) => b.when(runs, |b| flag_instead(b, case.body, has_left)),
            None if case.body.is_empty() => {}
            None => b.when(runs, |b| b.extend(case.body)),
        }
        falls_in = case.fall_through.then(|| {
            has_left.map_or(runs, |has_left| {
                let stays = is_clear(b, has_left);
                b.binary(runs, Op::And, stays)
            })
        });
    }
}

fn is_clear(b: &mut Builder, flag: Expr) -> Expr {
    let is_raised = b.load(flag);
    b.not(is_raised)
}

/// What follows a statement that may break runs only if it did not.
fn flag_instead(b: &mut Builder, block: Block, has_left: Expr) {
    let (mut guards, mut statements) = (Vec::new(), block.span_into_iter().peekable());
    while let Some((statement, _)) = statements.next() {
        let may_break = walk::breaks(&statement);
        match statement {
            Statement::Break => b.raise(has_left),
            other if may_break => b.push_with_blocks(other, |b, inner| flag_instead(b, inner, has_left)),
            other => b.push(other),
        }
        if may_break && statements.peek().is_some() {
            guards.push((is_clear(b, has_left), b.enter()));
        }
    }
    for (condition, outer) in guards.into_iter().rev() {
        let accept = b.leave(outer);
        b.push(Statement::If { condition, accept, reject: Block::new() });
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    fn replaced(cases: &str) -> String {
        let wgsl = format!(
            "@fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) u32 {{
                var a = i; switch i {{ {cases} }} return a;
            }}"
        );
        after(&wgsl, super::replace)
    }

    #[test]
    fn only_a_break_before_the_end_needs_a_flag() {
        let text = replaced("case 1, 2 { a = 5; break; } default { a = 6; }");
        assert_has(&text, &["{ a = 5u; } if !((_e | _e)) { a = 6u; }"]);
        let text = replaced("case 1, 2 { if a > 1 { break; } a = 5; } default { return 6; }");
        assert_has(&text, &["{ has_left = true; } let _e = has_left; if !(_e) { a = 5u; }", "{ return 6u; }"]);
    }
}
