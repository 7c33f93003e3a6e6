//! Direct3D's compiler takes wrong ways, and says nothing, in a `switch` and where a `return` leaves a loop. So a `switch`
//! becomes a row of `if`s, and a `return` comes after its loop.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, walk},
};
use naga::{BinaryOperator as Op, Block, Function, Literal, Module, Statement, SwitchCase, SwitchValue};

pub(super) fn simplify(module: &mut Module) -> Result<()> {
    ir::rewrite(module, &mut Jumps)
}

struct Jumps;

impl Rewrite for Jumps {
    fn concerns(&self, _: &Module, function: &Function) -> bool {
        let may_jump =
            |it: &Statement| matches!(it, Statement::Switch { .. } | Statement::Loop { .. } | Statement::Kill);
        walk::any_statement(&function.body, &mut { may_jump })
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        match statement {
            Statement::Switch { selector, mut cases } => {
                cases.iter_mut().filter(|case| !case.fall_through).for_each(|case| drop_last_break(&mut case.body));
                branch(b, selector, cases);
            }
            Statement::Loop { body, continuing, break_if } if has(&body, is_return) => {
                let (has_returned, outer) = (flag(b, "has_returned"), b.enter());
                let result = b.function.result.as_ref().map(|result| result.ty).map(|ty| b.local("result", ty));
                break_for_returns(b, body, has_returned, result);
                let body = b.leave(outer);
                b.push(Statement::Loop { body, continuing, break_if });
                let has_returned = b.load(has_returned);
                b.when(has_returned, |b| {
                    let value = result.map(|result| b.load(result));
                    b.push(Statement::Return { value });
                });
            }
            other => return Ok(b.perform(other)),
        }
        Ok(None)
    }

    /// The compiler can no longer tell that each way returns, and `discard` is written as a call.
    fn end(&mut self, b: &mut Builder) {
        if !b.has_returned() {
            b.return_zero();
        }
    }
}

fn is_return(statement: &Statement) -> bool {
    matches!(statement, Statement::Return { .. })
}

fn is_break(statement: &Statement) -> bool {
    matches!(statement, Statement::Break)
}

/// By now a loop inside keeps its jumps to itself.
fn has(block: &Block, is_jump: fn(&Statement) -> bool) -> bool {
    block.iter().any(|statement| is_or_has(statement, is_jump))
}

fn is_or_has(statement: &Statement, is_jump: fn(&Statement) -> bool) -> bool {
    match statement {
        Statement::Block(_) | Statement::If { .. } => walk::blocks(statement).into_iter().any(|it| has(it, is_jump)),
        other => is_jump(other),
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

fn flag(b: &mut Builder, name: &str) -> Expr {
    let no = b.literal(None, Literal::Bool(false));
    b.hold(name, no)
}

fn set(b: &mut Builder, flag: Expr) {
    let yes = b.literal(None, Literal::Bool(true));
    b.store(flag, yes);
}

/// Adds a statement, whose blocks are as `change` adds them if it is an `if` or a block.
fn push_changed(b: &mut Builder, mut statement: Statement, mut change: impl FnMut(&mut Builder, Block)) {
    if matches!(statement, Statement::Block(_) | Statement::If { .. }) {
        for block in walk::blocks_mut(&mut statement) {
            let outer = b.enter();
            change(b, std::mem::take(block));
            *block = b.leave(outer);
        }
    }
    b.push(statement);
}

fn break_for_returns(b: &mut Builder, block: Block, has_returned: Expr, result: Option<Expr>) {
    for (statement, _) in block.span_into_iter() {
        if let Statement::Return { value } = statement {
            result.zip(value).inspect(|&(result, value)| b.store(result, value));
            set(b, has_returned);
            b.push(Statement::Break);
        } else {
            push_changed(b, statement, |b, inner| break_for_returns(b, inner, has_returned, result));
        }
    }
}

/// The `if`s follow each other, since a chain of them would soon be nested too deeply.
fn branch(b: &mut Builder, selector: Expr, cases: Vec<SwitchCase>) {
    let matches = Vec::from_iter(cases.iter().map(|case| match case.value {
        SwitchValue::I32(value) => Some(b.with(selector, Op::Equal, Literal::I32(value))),
        SwitchValue::U32(value) => Some(b.with_uint(selector, Op::Equal, value)),
        SwitchValue::Default => None,
    }));
    let is_named = Vec::from_iter(matches.iter().flatten().copied()).into_iter().reduce(|a, c| either(b, a, c));
    let is_default = match is_named {
        Some(is_named) => b.not(is_named),
        None => b.literal(None, Literal::Bool(true)),
    };
    let has_left = cases.iter().any(|case| has(&case.body, is_break)).then(|| flag(b, "has_left"));
    let mut falls_in = None;
    for (case, own) in cases.into_iter().zip(matches) {
        let own = own.unwrap_or(is_default);
        let runs = falls_in.map_or(own, |earlier| either(b, earlier, own));
        let may_leave = has_left.filter(|_| has(&case.body, is_break));
        match may_leave {
            Some(has_left) => b.when(runs, |b| flag_for_breaks(b, case.body, has_left)),
            None if case.body.is_empty() => {}
            None => b.when(runs, |b| b.extend(case.body)),
        }
        falls_in = case.fall_through.then(|| {
            may_leave.map_or(runs, |has_left| {
                let stays = is_clear(b, has_left);
                b.binary(runs, Op::And, stays)
            })
        });
    }
}

fn either(b: &mut Builder, first: Expr, second: Expr) -> Expr {
    b.binary(first, Op::InclusiveOr, second)
}

fn is_clear(b: &mut Builder, flag: Expr) -> Expr {
    let is_set = b.load(flag);
    b.not(is_set)
}

/// What follows a statement that may break runs only if it did not.
fn flag_for_breaks(b: &mut Builder, block: Block, has_left: Expr) {
    let mut guards = Vec::new();
    let mut statements = block.span_into_iter().peekable();
    while let Some((statement, _)) = statements.next() {
        let may_break = is_or_has(&statement, is_break);
        match statement {
            Statement::Break => set(b, has_left),
            other if may_break => push_changed(b, other, |b, inner| flag_for_breaks(b, inner, has_left)),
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

    fn simplified(body: &str) -> String {
        let wgsl = format!(
            "@fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) u32 {{ var a = i; {body} return a; }}"
        );
        after(&wgsl, super::simplify)
    }

    #[test]
    fn a_switch_becomes_branches() {
        let text = simplified("switch i { case 1, 2 { a = 5; break; } default { a = 6; } }");
        assert_has(&text, &["{ a = 5u; } if !((_e | _e)) { a = 6u; }"]);
        let text = simplified("switch i { case 1, 2 { if a > 1 { break; } a = 5; } default { return 6; } }");
        assert_has(&text, &["{ has_left = true; } let _e = has_left; if !(_e) { a = 5u; }", "{ return 6u; }"]);
        assert!(!text.contains("switch"), "{text}");
    }

    #[test]
    fn a_return_comes_after_its_loop() {
        let text = simplified("loop { a++; if a > 9 { return 7; } }");
        assert_has(&text, &["result = 7u; has_returned = true; break;", "if _e { let _e = result; return _e; }"]);
    }
}
