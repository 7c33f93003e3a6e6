//! Cutting long expressions into named steps.
//!
//! As text, each operator of an expression gets brackets of its own, and the compilers that read that text refuse
//! depths that SPIR-V has no trouble with.

use crate::ir::{self, walk};
use naga::Module;

const MOST_BRACKETS: usize = 24;

/// Tells whether there were any. Names change nothing that validation has found.
pub(crate) fn split(module: &mut Module) -> bool {
    let pointers: Vec<_> = ir::functions(module).map(|function| walk::pointers(module, function)).collect();
    let mut found = false;
    for (function, pointers) in ir::functions_mut(module).zip(pointers) {
        let (names, mut depths) = (&mut function.named_expressions, Vec::with_capacity(pointers.len()));
        for (handle, expression) in function.expressions.iter() {
            let mut depth = 0;
            walk::operands(expression, |operand| depth = depth.max(depths[operand.index()] + 1));
            if depth >= MOST_BRACKETS && !pointers[handle.index()] && !names.contains_key(&handle) {
                names.insert(handle, format!("part{}", handle.index()));
                found = true;
            }
            depths.push(if depth > 0 && !pointers[handle.index()] && names.contains_key(&handle) { 0 } else { depth });
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::testing::after;

    #[test]
    fn a_long_sum_gets_steps() {
        let sum = |terms| {
            format!("@fragment fn main(@location(0) x: f32) -> @location(0) f32 {{ return x{}; }}", "+x".repeat(terms))
        };
        assert_eq!([20, 100].map(|terms| after(&sum(terms), super::split).matches("let part").count()), [0, 4]);
    }
}
