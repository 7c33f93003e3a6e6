//! naga's SPIR-V for a branch that a loop never reaches breaks the rules of structured control flow.

use crate::{
    Result,
    ir::{self, walk},
};
use naga::{Block, Module, Statement};

pub(crate) fn exist(module: &Module) -> bool {
    let is_in = |block: &Block| block[reached(block)..].iter().any(has_blocks);
    let is_in_blocks = |statement: &Statement| walk::blocks(statement).any(is_in);
    ir::functions(module).any(|function| {
        walk::any_statement(&function.body, &mut |statement| match statement {
            Statement::Loop { body, .. } => is_in(body) || walk::any_statement(body, &mut |inner| is_in_blocks(inner)),
            _ => false,
        })
    })
}

pub(crate) fn remove(module: &mut Module) -> Result<()> {
    ir::functions_mut(module).for_each(|function| prune(&mut function.body, false));
    // This drops the results of the calls that went with them.
    ir::rewrite_expressions(module, |b, expression| Ok(b.add(expression)))
}

/// Other dead statements stay, since `continuing` may name their values.
fn prune(block: &mut Block, is_in_loop: bool) {
    let reached = reached(block);
    for (at, statement) in block.iter_mut().enumerate() {
        if is_in_loop && at >= reached && has_blocks(statement) {
            *statement = Statement::Block(Block::new());
        }
        let is_in_loop = is_in_loop || matches!(statement, Statement::Loop { .. });
        walk::blocks_mut(statement).into_iter().for_each(|inner| prune(inner, is_in_loop));
    }
}

fn has_blocks(statement: &Statement) -> bool {
    walk::blocks(statement).next().is_some()
}

/// How many of its statements can run.
fn reached(block: &Block) -> usize {
    block.iter().position(|statement| !goes_on(statement)).map_or(block.len(), |last| last + 1)
}

fn goes_on(statement: &Statement) -> bool {
    let ends = |block: &Block| block.iter().all(goes_on);
    match statement {
        Statement::Break | Statement::Continue | Statement::Return { .. } | Statement::Kill => false,
        Statement::Block(block) => ends(block),
        Statement::If { accept, reject, .. } => ends(accept) || ends(reject),
        Statement::Switch { cases, .. } => {
            cases.iter().any(|case| case.body.iter().any(walk::breaks) || !case.fall_through && ends(&case.body))
        }
        Statement::Loop { body, break_if, .. } => break_if.is_some() || body.iter().any(walk::breaks),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::after;

    #[test]
    fn only_a_branch_that_nothing_reaches_goes() {
        let has_switch = |otherwise| {
            let wgsl = format!(
                "fn one() -> u32 {{ return 1; }}
                 @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {{
                     loop {{ if i == 0 {{ break; }} else {{ {otherwise} }} switch i {{ default {{ _ = one(); }} }} }}
                 }}"
            );
            after(&wgsl, super::remove).contains("switch")
        };
        assert_eq!([has_switch("continue;"), has_switch("")], [false, true]);
    }
}
