//! Which stages are packed before the compiler has refused them.

use crate::{
    ir::{
        self,
        frames::{Sizes, registers},
        walk,
    },
    limits::MAX_ORDERED_WORDS,
    pass::zero_variables::is_large,
};
use naga::{Expression, Function, Module, Statement};

const REGISTERS: u32 = 4096;
/// A hundred computed indices into a variable of this size take the compiler seconds, unless it is declared short.
const SLOW_WORDS: u32 = 2048;
const SLOW_COPIED_WORDS: u64 = 4096;

/// Whether one variable is sure not to fit, which the compiler takes long to find, or is slow to compile as it is.
pub(in super::super) fn are_needed(module: &Module) -> bool {
    let sizes = Sizes::of(module);
    let is_long = |ty| sizes.words(ty) >= SLOW_WORDS;
    let is_slow = |function: &Function| {
        // The compiler makes a table of one that is only given a whole value, which runs faster than a copy of it would.
        walk::any_statement(&function.body, &mut |statement| {
            let Statement::Store { pointer, .. } = *statement else { return false };
            let (root, steps) = walk::path(function, pointer);
            !steps.is_empty() && walk::variable_type(module, function, root).is_some_and(is_long)
        })
    };
    ir::variable_types(module).any(|ty| is_large(&sizes, ty))
        && (ir::variable_types(module).any(|ty| registers(module, ty) >= REGISTERS)
            || ir::functions(module).any(is_slow)
            || copies_much(module, &sizes))
}

/// The compiler copies an array number by number, and a driver may take minutes over that. A packed one takes a loop.
/// With more than it can order the compiler gives up, and the stage is packed then.
fn copies_much(module: &Module, sizes: &Sizes) -> bool {
    let copied_words = |function: &Function| {
        let copied = function.expressions.iter().filter_map(|(_, expression)| match *expression {
            Expression::Load { pointer } => walk::variable_type(module, function, pointer),
            _ => None,
        });
        copied.filter(|&ty| is_large(sizes, ty)).map(|ty| u64::from(sizes.words(ty))).sum()
    };
    (SLOW_COPIED_WORDS + 1..=MAX_ORDERED_WORDS).contains(&ir::count_inlined(module, copied_words))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_variable_that_does_not_fit_or_is_long_and_written_in_parts_is_packed() {
        for (length, body, is_packed) in [
            (4096, "common_ones[0] = a[i];", true),
            (2048, "a = array<i32, 2048>(); common_ones[i] = a[i];", false),
            (2048, "a[0] = 1;", true),
            (2047, "a[i] = 1;", false),
        ] {
            let wgsl = format!(
                "var<private> a: array<i32, {length}>; var<workgroup> common_ones: array<i32, 3000>; fn f(i: i32) {{ {body} }}"
            );
            assert_eq!(super::are_needed(&naga::front::wgsl::parse_str(&wgsl).unwrap()), is_packed, "{length}: {body}");
        }
    }

    #[test]
    fn only_copies_of_large_arrays_count() {
        for (length, calls, is_much) in [(1024, 4, false), (1025, 4, true), (512, 9, false), (1025, 16, false)] {
            let wgsl = format!(
                "var<private> a: array<i32, {length}>; fn f() {{ var b = a; a[0] = b[a[1]]; }}
                @compute @workgroup_size(1) fn main() {{ {} }}",
                "f();".repeat(calls)
            );
            assert_eq!(super::are_needed(&naga::front::wgsl::parse_str(&wgsl).unwrap()), is_much, "{length}");
        }
    }
}
