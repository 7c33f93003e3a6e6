//! Parsing long functions in pieces, since naga's time grows with the square of a function's length.
//!
//! A function is cut before a statement, at any depth. A piece is parsed as a function of its own, which first opens
//! blocks like those that were open, with stand-ins for the earlier names that it uses. The pieces' IR is then joined. An
//! empty `if name {}` marks each such name at both ends, so that its expression can be found. Whatever goes wrong here,
//! the text is parsed whole instead.

mod cut;
mod join;

use super::declarations::Declarations;
use crate::{
    ir,
    source::{Text, scan::Token},
};
use cut::Cutter;
use naga::{Function, Module};

/// A function with more tokens than this is cut.
const LONG: usize = 8 * cut::PIECE;

/// Parses a whole text.
type Parse<'a> = &'a dyn Fn(&str) -> Option<Module>;

/// It is quicker than finding the tokens. A token has a byte at least, and a function ends before the next line that
/// starts with `fn`, unless that is in a comment.
pub(super) fn may_exist(text: &str) -> bool {
    text.len() > LONG && (text.contains("/*") || text.split("\nfn ").any(|part| part.len() > LONG))
}

/// The module, and the text that its spans point into. None if no function is long.
pub(super) fn parse(whole: &Text, tokens: &[Token], parse: Parse) -> Option<(Module, Text)> {
    let (declarations, mut edits, mut functions) = (Declarations::of(tokens), Vec::new(), Vec::new());
    for (index, declaration) in declarations.list.iter().enumerate() {
        if declaration.keyword == "fn" && declaration.tokens.len() > LONG {
            let Some((pieces, more)) = Cutter::cut(&whole.string, &declarations, index, parse) else { continue };
            functions.push(pieces);
            edits.extend(more);
        }
    }
    let text = (!functions.is_empty()).then(|| whole.edited(edits))?;
    let mut module = parse(&text.string)?;
    functions.iter().try_for_each(|pieces| join::join(&mut module, pieces))?;
    Some((module, text))
}

fn named<'m>(module: &'m mut Module, name: &str) -> Option<&'m mut Function> {
    ir::functions_mut(module).find(|function| function.name.as_deref() == Some(name))
}

#[cfg(test)]
mod tests {
    use crate::{
        Module, Source,
        source::{Text, scan},
        testing::written,
    };

    fn long(last: &str) -> String {
        let step = |i| {
            format!(
                "let a{i} = s.v * K + p.xy; var b{i} = twice(a{i}.x); if b{i} > 3 && p.x > 0 {{ return p; }} s.v.x += b{i};\n"
            )
        };
        format!(
            "struct S {{ v: vec2f }} @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
                const K = 2; var s: S; var one = 1.0; let same = p;\n{}{last} }}
            fn twice(x: f32) -> f32 {{ return 2 * x; }} fn late() -> f32 {{ return 1; }}",
            (0..150).map(step).collect::<String>()
        )
    }

    #[track_caller]
    fn assert_same_in_pieces(text: &str) {
        let tokens: Vec<_> = scan::tokens(text, scan::Dialect::Wgsl).collect();
        let parse = |text: &str| naga::front::wgsl::parse_str(text).ok();
        let (joined, cut) = super::parse(&Text::of("".into(), text.into(), false), &tokens, &parse).unwrap();
        assert!(cut.string.matches("fn rhi_piece_").count() > 8);
        assert_eq!(written(joined), written(parse(text).unwrap()));
    }

    #[test]
    fn the_pieces_make_the_module_that_the_whole_does() {
        assert_same_in_pieces(&long(
            "loop { one += late(); continuing { break if one > b7; } } return vec4(a0, one, same.w);",
        ));
    }

    #[test]
    fn a_function_is_cut_inside_every_kind_of_block() {
        let steps: String = (0..200)
            .map(|i| {
                format!(
                    "var w{i} = x + K; *sum += w{i} + textureLoad(image, vec2(n), 0).x; if w{i} > 9 {{ x = w0; }}\n"
                )
            })
            .collect();
        let cases: String = (1..400).map(|i| format!("case {i}, 1000 + {i}: {{ x += {i}; break; }} ")).collect();
        for shape in [
            "{ let x2 = x; var x = x2; const K = 3; STEPS } x += K;",
            "if n > 0 { STEPS } else { x = 1; }",
            "if n > 0 { x = 1; } else if n > 1 { STEPS } else if n > 2 { return 2; } else { STEPS }",
            "for (var i = 0u; i < n; i++) { let n = i; STEPS if x > 1 { continue; } }",
            "while x < 9 { loop { STEPS continuing { x += w199; { STEPS } break if x > w0; } } }",
            "switch n { case 0: { STEPS } CASES default: { if n > 5 { STEPS } } }",
        ] {
            assert_same_in_pieces(&format!(
                "@group(0) @binding(0) var picture: texture_2d<f32>; @group(0) @binding(1) var<storage, read_write> out: f32;
                fn f(image: texture_2d<f32>, n: u32) -> f32 {{ const K = 2; var x = 1.0; let sum = &out; {} return x; }}
                @compute @workgroup_size(1) fn main() {{ out = f(picture, 3); }}",
                shape.replace("STEPS", &steps).replace("CASES", &cases)
            ));
        }
    }

    #[test]
    fn a_mistake_is_still_found_in_its_line() {
        for mistake in ["let a0 = 1; return p;", "return absent;", "return a0;", "break;"] {
            let error = Module::new(&Source::wgsl(long(mistake))).unwrap_err();
            assert!(error.message.contains("wgsl:153:"), "{error}");
        }
    }
}
