//! Which code is worth evaluating. Without a call on constants alone there are only scalars, which naga gets right.

use crate::{
    front::wgsl::declarations::{Declarations, text},
    source::scan::{Token, is_name, is_number},
};
use naga::FastHashSet;

pub(super) struct Candidates<'a> {
    /// Of every scope.
    constants: FastHashSet<&'a str>,
}

impl<'a> Candidates<'a> {
    pub fn new(tokens: &[Token<'a>]) -> Self {
        Self { constants: tokens.windows(2).filter(|pair| pair[0].text == "const").map(|pair| pair[1].text).collect() }
    }

    /// Whether whole declarations may hold an expression that must be replaced or refused, given only scalar constants.
    pub fn exist(&self, tokens: &[Token]) -> bool {
        // The second is whether there has been nothing but constants since a call's bracket.
        let (mut open_blocks, mut is_in_call) = (0, false);
        tokens.iter().enumerate().any(|(at, token)| {
            let before = |count| at.checked_sub(count).map_or("", |at| text(tokens, at));
            match token.text {
                "(" if matches!(before(2), "@" | "fn") || before(4) == "var" && is_plain_vector(&tokens[at - 1..]) => {}
                // A call that is a whole statement has no value.
                "(" if matches!(before(2), ";" | "{" | "}") && text(tokens, at + 1) == ")" => {}
                "(" => is_in_call |= before(1) == ">" || is_name(before(1)),
                ")" => return is_in_call,
                "{" => open_blocks += 1,
                "}" => open_blocks -= 1,
                "const" => return open_blocks > 0,
                "f64" => return true,
                word if is_number(word) => return word.ends_with("lf"),
                word if is_in_call && is_name(word) => {
                    is_in_call = matches!(word, "true" | "false") || before(1) == "." || self.constants.contains(word)
                }
                _ => {}
            }
            false
        })
    }

    /// The same for each declaration, whatever the constants are.
    pub fn each(&self, declarations: &Declarations) -> Vec<bool> {
        let all = declarations.list.iter().map(|declaration| &declarations.tokens[declaration.tokens.clone()]);
        let found: Vec<_> = all.clone().map(|tokens| self.exist(tokens)).collect();
        let has_composites = declarations.list.iter().zip(&found).any(|(it, &found)| found && it.keyword == "const");
        let may_use_one = |tokens: &[Token]| has_composites && tokens.iter().any(|it| self.constants.contains(it.text));
        all.zip(found).map(|(tokens, found)| found || may_use_one(tokens)).collect()
    }
}

/// As in `var sum = vec3f(0);`, where no constant is made from it.
fn is_plain_vector(tokens: &[Token]) -> bool {
    let end = 2 + tokens[2..].iter().take_while(|token| is_number(token.text) || token.text == ",").count();
    matches!(tokens[0].text.as_bytes(), [b'v', b'e', b'c', b'2'..=b'4', b'f' | b'i' | b'u'])
        && (text(tokens, end), text(tokens, end + 1)) == (")", ";")
}

#[cfg(test)]
mod tests {
    use crate::{front::wgsl::declarations::Declarations, source::scan};

    fn is_found(constant: &str, statement: &str) -> bool {
        let text = format!("const C = {constant}; @compute @workgroup_size(1) fn f() {{ var x = 1.0; {statement}; }}");
        let tokens: Vec<_> = scan::tokens(&text, scan::Dialect::Wgsl).collect();
        super::Candidates::new(&tokens).each(&Declarations::of(&tokens))[1]
    }

    #[test]
    fn a_function_needs_a_constant_call_or_a_name_that_may_stand_for_one() {
        for statement in [
            "x = max(x, sin(C))",
            "x = vec2<f32>().x",
            "x = cos((1 + C) * 2)",
            "x = f32(true)",
            "const y = 1",
            "x = 1lf",
            "let y = vec2f()",
            "var y = vec2f() + 1",
        ] {
            assert!(is_found("1", statement), "{statement}");
        }
        for statement in [
            "x = C * 2",
            "x = max(C, x)",
            "x = cos((1 + x) * C)",
            "x = vec2(x, 1).y",
            "var y = vec2f(1, 2)",
            "storageBarrier()",
        ] {
            assert!(!is_found("1", statement), "{statement}");
        }
        assert!(is_found("vec2(1)", "x = C.x") && !is_found("vec2(1)", "x = 2"));
    }
}
