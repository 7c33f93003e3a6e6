//! Which declarations are worth evaluating. Without a call on constants alone there are only scalars, which naga gets right.

use crate::{
    front::wgsl::declarations::{Declarations, text},
    source::scan::{is_name, is_number},
};

/// For each declaration, whether it may hold an expression that must be replaced or refused.
pub(super) fn find(declarations: &Declarations) -> Vec<bool> {
    let is_constant = |name| declarations.by_name.get(name).is_some_and(|&at| declarations.list[at].keyword == "const");
    let has_own = |index: usize| {
        let (tokens, range) = (declarations.tokens, declarations.list[index].tokens.clone());
        // Whether there has been nothing but constants since a call's bracket.
        let mut is_in_call = false;
        range.skip(1).any(|at| {
            let before = |count| at.checked_sub(count).map_or("", |at| text(tokens, at));
            match tokens[at].text {
                "(" => is_in_call |= !matches!(before(2), "@" | "fn") && (before(1) == ">" || is_name(before(1))),
                ")" => return is_in_call,
                "const" | "f64" => return true,
                "true" | "false" => {}
                word if is_number(word) => return word.ends_with("lf"),
                word => is_in_call = is_in_call && (!is_name(word) || before(1) == "." || is_constant(word)),
            }
            false
        })
    };
    let mut found: Vec<_> = (0..declarations.list.len()).map(has_own).collect();
    if declarations.list.iter().zip(&found).any(|(declaration, &found)| found && declaration.keyword == "const") {
        for (declaration, found) in declarations.list.iter().zip(&mut found) {
            *found = *found || declarations.tokens[declaration.tokens.clone()].iter().any(|it| is_constant(it.text));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::{front::wgsl::declarations::Declarations, source::scan};

    fn is_found(constant: &str, value: &str) -> bool {
        let text = format!("const C = {constant}; @compute @workgroup_size(1) fn f() {{ var x = 1.0; {value}; }}");
        let tokens: Vec<_> = scan::tokens(&text, scan::Dialect::Wgsl).collect();
        super::find(&Declarations::of(&tokens))[1]
    }

    #[test]
    fn a_function_needs_a_constant_call_or_a_name_that_may_stand_for_one() {
        for value in [
            "x = max(x, sin(C))",
            "x = vec2<f32>().x",
            "x = cos((1 + C) * 2)",
            "x = f32(true)",
            "const y = 1",
            "x = 1lf",
        ] {
            assert!(is_found("1", value), "{value}");
        }
        for value in ["x = C * 2", "x = max(C, x)", "x = cos((1 + x) * C)", "x = vec2(x, 1).y"] {
            assert!(!is_found("1", value), "{value}");
        }
        assert!(is_found("vec2(1)", "x = C.x") && !is_found("vec2(1)", "x = 2"));
    }
}
