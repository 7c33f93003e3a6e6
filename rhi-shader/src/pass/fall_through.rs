//! Cases that fall through, which WGSL and HLSL lack. Each run of them becomes one case with all their values, in which
//! a part runs only if the selector chose it or one before it.

use crate::{
    Result,
    ir::{self, Builder, Expr, walk},
};
use naga::{BinaryOperator as Op, Block, Literal, Module, Statement, SwitchCase, SwitchValue};

pub(crate) fn remove(module: &mut Module) -> Result<()> {
    let falls = |cases: &[SwitchCase]| cases.iter().any(|case| case.fall_through && !case.body.is_empty());
    let mut has_any = |statement: &Statement| matches!(statement, Statement::Switch { cases, .. } if falls(cases));
    if !ir::functions(module).any(|function| walk::any_statement(&function.body, &mut has_any)) {
        return Ok(());
    }
    ir::rewrite_statements(module, |b, mut statement| {
        if let Statement::Switch { selector, cases } = &mut statement {
            cases
                .split_inclusive_mut(|case| !case.fall_through)
                .filter(|run| falls(run))
                .for_each(|run| join(b, *selector, run));
        }
        Ok(b.perform(statement))
    })
}

fn join(b: &mut Builder, selector: Expr, run: &mut [SwitchCase]) {
    let outer = b.enter();
    let is_chosen = |b: &mut Builder, earlier: Expr, value| {
        let literal = match value {
            SwitchValue::I32(value) => Literal::I32(value),
            SwitchValue::U32(value) => Literal::U32(value),
            SwitchValue::Default => return earlier,
        };
        let is_equal = b.with(selector, Op::Equal, literal);
        b.binary(earlier, Op::LogicalOr, is_equal)
    };
    // For each case, whether a later one was chosen. That covers `default`, up to which it is found from the front.
    let never = b.literal(None, Literal::Bool(false));
    let default = run.iter().position(|case| case.value == SwitchValue::Default).unwrap_or(run.len());
    let (mut conditions, mut chosen) = (vec![never; run.len()], never);
    for index in (default..run.len()).rev() {
        conditions[index] = b.not(chosen);
        chosen = is_chosen(b, chosen, run[index].value);
    }
    chosen = never;
    for index in 0..default {
        chosen = is_chosen(b, chosen, run[index].value);
        conditions[index] = chosen;
    }
    let last = run.len() - 1;
    for (index, case) in run.iter_mut().enumerate() {
        match std::mem::take(&mut case.body) {
            body if index == last || body.is_empty() => b.extend(body),
            accept => b.push(Statement::If { condition: conditions[index], accept, reject: Block::new() }),
        }
    }
    run[last].body = b.leave(outer);
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn a_run_becomes_one_case() {
        let wgsl = "var<private> x: i32; @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
            switch i { case 1 { x = 1; } default { x = 2; } case 3 { x = 3; } }
        }";
        let text = after(wgsl, |module| {
            for statement in module.entry_points[0].function.body.iter_mut() {
                if let naga::Statement::Switch { cases, .. } = statement {
                    cases[..2].iter_mut().for_each(|case| case.fall_through = true);
                }
            }
            super::remove(module)
        });
        let parts =
            ["case 1u, default, 3u: {", "if (false || (i == 1u)) { x = 1i;", "if !((false || (i == 3u))) { x = 2i;"];
        assert_has(&text, &parts);
    }
}
