//! The time of Direct3D's optimiser grows with the cube of the operations between two branches, and a driver has an
//! optimiser of its own. Code with many branches keeps it: that is quick enough, and lavapipe 25 crashes on some without.

use crate::ir::{self, walk};
use naga::{Module, Statement};

/// With calls inlined. So many in a row take it seconds.
const LEAST_OPERATIONS: u64 = 8192;
const OPERATIONS_PER_BRANCH: u64 = 512;

/// For a module with one entry point.
pub(super) fn is_too_slow(module: &Module) -> bool {
    let operations = ir::count_inlined(module, |function| {
        function.expressions.iter().filter(|(_, expression)| !expression.needs_pre_emit()).count() as u64
    });
    let branches = || {
        ir::count_inlined(module, |function| {
            let mut count = 0;
            walk::statements(&function.body, &mut |statement| {
                count += u64::from(matches!(statement, Statement::If { .. } | Statement::Loop { .. }));
            });
            count
        })
    };
    operations > LEAST_OPERATIONS && operations / OPERATIONS_PER_BRANCH > branches()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_long_code_with_few_branches_is_too_slow() {
        for (calls, branches, is_too_slow) in [(80, 0, false), (82, 0, true), (82, 15, true), (82, 16, false)] {
            let wgsl = format!(
                "fn hundred(x: f32) -> f32 {{ return {} x; }}
                @fragment fn main(@location(0) x: f32, @builtin(front_facing) is: bool) {{ var y = x; {} {} }}",
                "sin(x) + ".repeat(50),
                "y = hundred(y);".repeat(calls),
                "if is { y = x; }".repeat(branches)
            );
            let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
            assert_eq!(super::is_too_slow(&module), is_too_slow, "{calls} calls, {branches} branches");
        }
    }
}
