//! glslang drops the initialisers of uniforms, so those go to variables of the same types.

use super::{INITIAL, RENAMED, macros::Token, outline::Outline};
use crate::limits::MAX_TYPE_DEPTH;
use std::ops::Range;

pub(super) fn keep(tokens: &[Token]) -> Vec<Token> {
    let (code, mut kept) = (Outline::of(tokens), Vec::with_capacity(tokens.len()));
    for declaration in code.declarations() {
        let has = |word| code.find(declaration.clone(), word).is_some();
        if has("uniform") && has("=") && has(";") {
            split(&code, declaration, &mut kept);
        } else {
            kept.extend_from_slice(code.part(declaration));
        }
    }
    kept
}

fn split(code: &Outline, declaration: Range<usize>, out: &mut Vec<Token>) {
    let (start, end) = (code.after_qualifiers(declaration.start), declaration.end - 1);
    let word = |text: &str| code.tokens[start].with(text);
    let (mut ty, mut sizes) = (word(code.word(start)), start + 1);
    if let Some(body) = code.find(start..end, "{").filter(|_| ty.is("struct")) {
        sizes = code.after(body);
        ty = if body > start + 1 { code.tokens[start + 1].clone() } else { word(&format!("S{start}{RENAMED}")) };
        out.extend([word("struct"), ty.clone()].iter().chain(code.part(body..sizes)).cloned().chain([word(";")]));
    }
    let names = code.after_subscripts(sizes);
    let declarators = code.list(names..end);
    let initial = |at: usize| code.tokens[at].with(format!("{INITIAL}{}", code.word(at)));
    let is_initialised = |declarator: &&Range<usize>| code.find((*declarator).clone(), "=").is_some();

    let precision =
        code.part(declaration.start..start).iter().filter(|token| matches!(&*token.text, "highp" | "mediump" | "lowp"));
    out.extend(precision.chain([&ty]).chain(code.part(sizes..names)).cloned());
    for (index, declarator) in declarators.iter().filter(is_initialised).enumerate() {
        out.extend((index > 0).then(|| word(",")).into_iter().chain([initial(declarator.start)]));
        out.extend_from_slice(code.part(declarator.start + 1..declarator.end));
    }
    out.push(word(";"));

    // A size that is left out is the initialiser's. Those of the type are the inner ones.
    let add_sizes = |out: &mut Vec<Token>, from: usize, name: Option<usize>, outer: usize| {
        for (depth, at) in (outer..).zip(code.subscripts(from)) {
            match name.filter(|_| code.inside(at).is_empty() && depth < MAX_TYPE_DEPTH) {
                Some(name) => out.push(word(&format!("[{}{}.length()]", initial(name).text, "[0]".repeat(depth)))),
                None => out.extend_from_slice(code.part(at..code.after(at))),
            }
        }
    };
    out.extend(code.part(declaration.start..start).iter().cloned().chain([ty]));
    add_sizes(out, sizes, (declarators.len() == 1).then_some(names), code.subscripts(names + 1).count());
    for (index, declarator) in declarators.iter().enumerate() {
        let name = declarator.start;
        out.extend((index > 0).then(|| word(",")).into_iter().chain([code.tokens[name].clone()]));
        add_sizes(out, name + 1, is_initialised(&declarator).then_some(name), 0);
    }
    out.push(word(";"));
}
