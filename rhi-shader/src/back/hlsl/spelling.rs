//! What the IR cannot say, and so is changed in the text.

use crate::ir::nesting;
use naga::{FastHashSet, Module};

pub(super) fn mend(module: &Module, source: &str, has_broken_down: bool) -> String {
    // Without `[loop]` the compiler unrolls a loop that takes derivatives, or fails (X3511). Without `[fastopt]` it takes a
    // float that starts whole to stay whole in nested loops, and drops its rounding. But either can break it down.
    let attributes = match has_broken_down {
        false => " [loop] [fastopt]",
        true if nesting::inlined_depths(module).iter().any(|depth| depth.loops > 1) => " [fastopt]",
        true => "",
    };
    let source = without_repeated_queries(source);
    // A function that has `discard` and is called in a loop is said not to return a value (X3507).
    source.replace(" discard;\n", " clip(-1);\n").replace(" while(true) {\n", &format!("{attributes} while(true) {{\n"))
}

/// naga writes a function that measures a storage texture for each format and access, though many are one type in HLSL (X3003).
fn without_repeated_queries(source: &str) -> String {
    let (mut seen, mut is_inside) = (FastHashSet::default(), false);
    let kept = source.split_inclusive('\n').filter(|line| {
        let is_query = line.starts_with("uint") && line.contains(" NagaRW") && line.ends_with("> tex)\n");
        let is_left_out = is_inside || is_query && !seen.insert(*line);
        is_inside = is_left_out && !line.starts_with('}');
        !is_left_out
    });
    kept.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn nested_loops_are_never_simulated() {
        let attributes = |body: &str| {
            let wgsl = format!("fn f() {{ loop {{ break; }} }} @compute @workgroup_size(1) fn main() {{ {body} }}");
            super::mend(&naga::front::wgsl::parse_str(&wgsl).unwrap(), " while(true) {\n", true)
        };
        assert_eq!(attributes("f(); loop { break; }"), " while(true) {\n");
        assert_eq!(attributes("loop { f(); }"), " [fastopt] while(true) {\n");
    }
}
