//! A function may end in a loop that only `return` leaves, but naga puts an invalid `return;` after that loop.

use crate::ir::{self, walk};
use naga::{Block, Expression, Function, Module, Span, Statement};

/// Tells whether there was one.
pub(crate) fn finish(module: &mut Module) -> bool {
    let mut found = false;
    for Function { result, body, expressions, .. } in ir::functions_mut(module) {
        let Some(result) = result else { continue };
        visit_last(body, &mut |value| {
            *value = Some(expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED));
            found = true;
        });
    }
    found
}

fn visit_last(block: &mut Block, fill: &mut impl FnMut(&mut Option<ir::Expr>)) {
    match &mut block[..] {
        [.., Statement::Loop { body, break_if: None, .. }, Statement::Return { value: value @ None }]
            if !body.iter().any(walk::breaks) =>
        {
            fill(value)
        }
        [.., last] => walk::blocks_mut(last).into_iter().for_each(|block| visit_last(block, fill)),
        [] => {}
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn only_a_loop_that_cannot_end_gets_a_value() {
        let wgsl = |exit| {
            format!(
                "@fragment fn main(@location(0) x: f32) -> @location(0) f32 {{ loop {{ if x > 0 {{ {exit}; }} }} }}"
            )
        };
        assert_has(&after(&wgsl("return x"), super::finish), &["} return f32();"]);
        assert!(!super::finish(&mut naga::front::wgsl::parse_str(&wgsl("break")).unwrap()));
    }
}
