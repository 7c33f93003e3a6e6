//! Valid WGSL that naga does not parse, said in a way that it does.

use super::declarations::{after_brackets, bytes, text};
use crate::source::{Edit, scan::Token};

/// Extensions that need no directive here, and that naga refuses by name.
const ALWAYS_ON: [&str; 3] = ["subgroups", "subgroup_id", "unrestricted_pointer_parameters"];

pub(super) fn edits(tokens: &[Token]) -> Vec<Edit> {
    let mut edits = without_known_extensions(tokens);
    let (mut open_blocks, mut has_tables, mut elects, mut declares_elect) = (0, false, false, false);
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "{" => open_blocks += 1,
            "}" => open_blocks -= 1,
            // naga reports nothing that these could filter.
            "@" if text(tokens, at + 1) == "diagnostic" => {
                let end = after_brackets(tokens, at + 2);
                if open_blocks > 0 || text(tokens, end) == "{" {
                    edits.push((bytes(tokens, at..end), " ".into()));
                }
            }
            // It is a decrement only where a statement ends.
            "--" if !matches!(text(tokens, at + 1), ";" | ")") && follows_a_value(tokens, at) => {
                edits.push((token.range(), "- - ".into()))
            }
            "binding_array" => has_tables = true,
            "subgroupElect" if at > 0 && text(tokens, at - 1) == "fn" => declares_elect = true,
            "subgroupElect" => elects |= text(tokens, at + 1) == "(",
            _ => {}
        }
    }
    // naga has them only with a directive of wgpu's, which may be repeated.
    edits.extend(has_tables.then(|| (0..0, "enable wgpu_binding_array; ".into())));
    let elect = " fn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0; }";
    edits
        .extend(tokens.last().filter(|_| elects && !declares_elect).map(|last| (last.end()..last.end(), elect.into())));
    edits
}

/// Otherwise it may be C's `--i`, which must stay an error.
fn follows_a_value(tokens: &[Token], at: usize) -> bool {
    let before = tokens[..at].iter().rfind(|token| !matches!(token.text, "-" | "--")).map_or("", |token| token.text);
    matches!(before, ")" | "]") || before != "return" && before.ends_with(|it: char| it.is_alphanumeric() || it == '_')
}

fn without_known_extensions(tokens: &[Token]) -> Vec<Edit> {
    let is_directive = |it: &&[Token]| matches!(it[0].text, "enable" | "requires" | "diagnostic");
    let directives = tokens.split_inclusive(|token| token.text == ";").take_while(is_directive);
    let edit = |directive: &[Token]| {
        let names = directive[1..].iter().map(|token| token.text).filter(|text| !matches!(*text, "," | ";"));
        let (known, others): (Vec<_>, Vec<_>) = names.partition(|name| ALWAYS_ON.contains(name));
        let rest =
            if others.is_empty() { String::new() } else { format!("{} {};", directive[0].text, others.join(", ")) };
        (!known.is_empty()).then(|| (bytes(directive, 0..directive.len()), rest))
    };
    directives.filter(|directive| directive[0].text != "diagnostic").filter_map(edit).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source};

    fn is_read(wgsl: &str) -> bool {
        Module::new(&Source::wgsl(wgsl)).is_ok()
    }

    #[test]
    fn a_statement_may_filter_diagnostics() {
        assert!(is_read(
            &"fn f(x: f32) $ { $ if x > 0 $ { } $ loop $ { break; } switch 1 $ { default $ { } } }"
                .replace('$', "@diagnostic(off, derivative_uniformity)")
        ));
    }

    #[test]
    fn two_minus_signs_subtract_only_after_a_value() {
        assert!(is_read(
            "const a = 2--1; const_assert a--a == 6 && (a)---1 == 2; fn f() { for (var i = 3; i > 0; i--) {} }"
        ));
        assert!(!is_read("fn f() -> i32 { var i = 1; return --i; }") && !is_read("fn f() { var i = 1; let j = --i; }"));
    }

    #[test]
    fn what_every_backend_has_may_be_required() {
        assert!(is_read("requires unrestricted_pointer_parameters, pointer_composite_access; requires subgroup_id;"));
        assert!(!is_read("requires subgroup_id, telepathy;"));
    }

    #[test]
    fn an_author_may_have_an_elect_of_their_own() {
        assert!(is_read("enable subgroups; fn f() -> bool { return subgroupElect(); } // the end"));
        assert!(is_read("fn subgroupElect() -> u32 { return 1; } fn f() -> u32 { return subgroupElect(); }"));
    }
}
