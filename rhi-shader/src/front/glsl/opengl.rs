//! What glslang needs changed in code that was written for OpenGL.

use super::{
    RENAMED,
    condition::integer,
    glslang::MAX_DRAW_BUFFERS,
    initialisers,
    macros::Token,
    names,
    outline::Outline,
    preprocess::{Unit, Version},
    subroutines,
};
use crate::{Result, source::scan::is_name};
use naga::FastHashMap;
use rhi_abi::Stages;
use std::ops::Range;

const NEVER_DECLARED: &str =
    "VertexID InstanceID FrontFacing PointCoord PrimitiveID SampleID SamplePosition SampleMask SampleMaskIn";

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

pub(super) fn adapt(unit: &Unit, stage: Stages) -> Result<Vec<Token>> {
    let tokens = subroutines::lower(unit)?;
    let (code, mut adapted) = (Outline::of(&tokens), Vec::with_capacity(tokens.len()));
    if let Some(first) = tokens.first().filter(|_| unit.version.is_es) {
        // Drivers take those without being asked.
        adapted.push(first.with("#extension GL_EXT_shader_non_constant_global_initializers : enable"));
    }
    let mut output = color_output(&code, unit.version);
    for declaration in code.declarations().into_iter().filter(|it| !restates_built_in(&code, it)) {
        let first = &tokens[declaration.start];
        adapted.extend(output.take_if(|_| !first.text.starts_with('#')).unwrap_or_default());
        if first.text.starts_with("#extension GL_ARB_") {
            // glslang does not know some that have become part of GLSL. What it lacks, it refuses where that is used.
            adapted.push(first.with(first.text.replace(": require", ": enable")));
        } else if code.word(code.after_qualifiers(declaration.start)) == "atomic_uint" {
            // Its binding only names the buffer that glslang makes.
            adapted.extend_from_slice(code.part(declaration));
        } else {
            adapt_layouts(&code, declaration, &mut adapted);
        }
    }
    Ok(initialisers::keep(&names::adapt(&adapted, unit.version, stage)))
}

fn adapt_layouts(code: &Outline, Range { start: mut done, end }: Range<usize>, out: &mut Vec<Token>) {
    while let Some(layout) = (done..end).find(|&at| code.word(at) == "layout" && code.word(at + 1) == "(") {
        out.extend_from_slice(code.part(done..layout + 1));
        done = layout + 1;
        for option in code.list(code.inside(layout + 1)) {
            out.extend_from_slice(code.part(done..option.start));
            done = option.end;
            let is = |token: &Token, name: &str| token.text.eq_ignore_ascii_case(name);
            match code.part(option) {
                // OpenGL leaves these layouts to the driver.
                [name] if is(name, "shared") || is(name, "packed") => out.push(name.with("std140")),
                // glslang gives 0 to a resource with no number, so the numbers that are stated move up by one.
                [name, equals, value @ ..] if is(name, "binding") => {
                    out.extend([name.clone(), equals.clone()]);
                    out.extend(match value {
                        // Before 4.40 it must be a literal.
                        [only] if let Some(it) = integer(&only.text) => {
                            vec![only.with(it.saturating_add(1).to_string())]
                        }
                        _ => [&name.with_words("1 + ("), value, &[name.with(")")]].concat(),
                    });
                }
                other => out.extend_from_slice(other),
            }
        }
    }
    out.extend_from_slice(code.part(done..end));
}

/// The declaration of what stands for `gl_FragColor` or `gl_FragData`.
fn color_output(code: &Outline, version: Version) -> Option<Vec<Token>> {
    let layout = if version.is_es || version.number >= 330 { "layout ( location = 0 )" } else { "" };
    let uses = |name| (0..code.tokens.len()).filter(move |&at| code.word(at) == name);
    if let Some(at) = uses("gl_FragColor").next() {
        return Some(code.tokens[at].with_words(&format!("{layout} out highp vec4 FragColor{RENAMED} ;")));
    }
    let literal = |at: usize| integer(code.word(at + 2)).filter(|_| code.word(at + 3) == "]");
    let last = i64::from(MAX_DRAW_BUFFERS) - 1;
    let size = uses("gl_FragData").map(|at| literal(at).unwrap_or(last).min(last)).max()? + 1;
    Some(
        code.tokens[uses("gl_FragData").next()?]
            .with_words(&format!("{layout} out highp vec4 FragData{RENAMED} [ {size} ] ;")),
    )
}

/// Drivers let a built-in be declared as the specification lists it.
fn restates_built_in(code: &Outline, declaration: &Range<usize>) -> bool {
    let start = declaration.start + usize::from(code.word(declaration.start) == "flat");
    let name = code.after_qualifiers(start) + 1;
    matches!(code.word(start), "in" | "out")
        && NEVER_DECLARED.split(' ').any(|known| Some(known) == code.word(name).strip_prefix("gl_"))
        && code.word(code.after_subscripts(name + 1)) == ";"
}
