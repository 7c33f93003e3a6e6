//! What glslang needs changed in code that was written for OpenGL.

use super::{INITIAL, RENAMED, condition::integer, macros::Token};
use crate::source::scan::is_name;
use naga::{FastHashMap, FastHashSet};

/// Types of Vulkan's GLSL that are ordinary names in OpenGL's.
const VULKAN_TYPES: [&str; 6] = ["sampler", "samplerShadow", "texture1D", "texture2D", "texture3D", "textureCube"];

/// Where each name is first written outside brackets, or else anywhere.
pub(super) fn order(tokens: &[Token]) -> FastHashMap<String, usize> {
    let (mut order, mut depth) = (FastHashMap::<String, usize>::default(), 0);
    for (at, token) in tokens.iter().enumerate() {
        depth += i32::from(token.is("(") || token.is("{")) - i32::from(token.is(")") || token.is("}"));
        let place = if depth == 0 { at } else { tokens.len() + at };
        if is_name(&token.text) && order.get(&*token.text).is_none_or(|&known| place < known) {
            order.insert(token.text.to_string(), place);
        }
    }
    order
}

pub(super) fn adapt(tokens: &[Token]) -> Vec<Token> {
    let word = |at: usize| tokens.get(at).map_or("", |token| &*token.text);
    let declares = |at: &usize| VULKAN_TYPES.contains(&word(*at)) && is_name(word(at + 1));
    let types: FastHashSet<_> = (0..tokens.len()).filter(declares).map(word).collect();
    let (mut adapted, mut in_layout) = (Vec::with_capacity(tokens.len()), false);
    for (at, token) in tokens.iter().enumerate() {
        in_layout = word(at) == "layout" || in_layout && word(at) != ")";
        match word(at) {
            name if VULKAN_TYPES.contains(&name) && !types.contains(name) => {
                let is_old_function = name.starts_with("texture") && word(at + 1) == "(";
                adapted.push(if is_old_function {
                    token.with("texture")
                } else {
                    token.with(format!("{name}{RENAMED}"))
                });
            }
            // OpenGL leaves these layouts to the driver.
            "shared" | "packed" if in_layout => adapted.push(token.with("std140")),
            "gl_FragColor" => adapted.push(token.with(format!("FragColor{RENAMED}"))),
            // glslang gives 0 to a resource with no number, so the numbers that are stated move up by one.
            text if in_layout && at >= 2 && (word(at - 2), word(at - 1)) == ("binding", "=") => match integer(text) {
                Some(number) if matches!(word(at + 1), "," | ")") => {
                    adapted.push(token.with(number.saturating_add(1).to_string()))
                }
                _ => adapted.extend(["1", "+", text].map(|text| token.with(text))),
            },
            _ => adapted.push(token.clone()),
        }
    }
    if let Some(color) = tokens.iter().find(|token| token.is("gl_FragColor")) {
        let start = adapted.iter().position(|token| !token.text.starts_with('#')).unwrap_or(0);
        adapted.insert(start, color.with(format!("layout(location = 0) out highp vec4 FragColor{RENAMED};")));
    }
    adapted.split_inclusive(|token| token.is(";")).flat_map(keep_initialiser).collect()
}

/// glslang drops a uniform's initialiser, so that goes to a variable of the same type.
fn keep_initialiser(statement: &[Token]) -> Vec<Token> {
    let split = || {
        let start = statement.iter().position(|token| token.is("uniform"))? + 1;
        let equals =
            start + statement[start..].iter().position(|token| ["=", "{", "(", ","].contains(&&*token.text))?;
        let declarator = &statement[start..equals];
        let size_starts = declarator
            .iter()
            .rposition(|token| token.is("["))
            .filter(|_| declarator.last().is_some_and(|it| it.is("]")));
        let name = start + size_starts.unwrap_or(declarator.len()).checked_sub(1)?;
        statement[equals].is("=").then_some((start, name, equals))
    };
    let Some((start, name, equals)) = split() else { return statement.into() };
    let renamed = statement[name].with(format!("{INITIAL}{}", statement[name].text));
    [&statement[..equals], &[statement[equals].with(";")], &statement[start..name], &[renamed], &statement[name + 1..]]
        .concat()
}
