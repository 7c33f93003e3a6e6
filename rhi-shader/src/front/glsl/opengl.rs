//! What glslang needs changed in code that was written for OpenGL.

use super::{
    RENAMED, condition::integer, glslang::MAX_DRAW_BUFFERS, macros::Token, outline::Outline, preprocess::Unit,
};
use crate::source::scan::is_name;
use naga::{FastHashMap, FastHashSet};
use rhi_abi::Stages;
use std::ops::Range;

/// Types of Vulkan's GLSL that are ordinary names in OpenGL's.
const VULKAN_TYPES: [&str; 6] = ["sampler", "samplerShadow", "texture1D", "texture2D", "texture3D", "textureCube"];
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

pub(super) fn adapt(unit: &Unit, stage: Stages) -> Vec<Token> {
    let (tokens, code) = (&unit.tokens, Outline::of(&unit.tokens));
    let word = |at| code.word(at);
    let declares = |at: &usize| VULKAN_TYPES.contains(&word(*at)) && is_name(word(at + 1));
    let types: FastHashSet<_> = (0..tokens.len()).filter(declares).map(word).collect();
    let mut declarations = code.declarations();
    declarations.retain(|declaration| !restates_built_in(&code, declaration));
    let functions: FastHashSet<_> =
        declarations.iter().filter_map(|it| code.function_name(it.start)).map(word).collect();
    let (mut adapted, mut layout_end, mut binding_end) = (Vec::with_capacity(tokens.len()), 0, None);
    for (at, token) in declarations.into_iter().flatten().map(|at| (at, &tokens[at])) {
        if word(at) == "layout" && word(at + 1) == "(" {
            layout_end = code.inside(at + 1).end;
        }
        adapted.extend(binding_end.take_if(|end| *end == at).map(|_| token.with(")")));
        let text = match word(at) {
            name if word(at + 1) == "("
                && let Some(newer) =
                    newer_name(name).filter(|_| !functions.contains(name) && !types.contains(name)) =>
            {
                newer
            }
            name if VULKAN_TYPES.contains(&name) && !types.contains(name) => format!("{name}{RENAMED}"),
            // OpenGL leaves these layouts to the driver.
            "shared" | "packed" if at < layout_end => "std140".into(),
            name @ ("gl_FragColor" | "gl_FragData") => format!("{}{RENAMED}", &name[3..]),
            "varying" if stage == Stages::VERTEX => "out".into(),
            "attribute" | "varying" => "in".into(),
            // glslang is given ES 3.10, where these are keywords.
            name @ ("buffer" | "shared") if unit.version.is_es && unit.version.number < 310 => {
                format!("{name}{RENAMED}")
            }
            // glslang does not know some that have become part of GLSL. What it lacks, it refuses where that is used.
            text if text.starts_with("#extension GL_ARB_") => text.replace(": require", ": enable"),
            // glslang gives 0 to a resource with no number, so the numbers that are stated move up by one.
            text if at < layout_end
                && at >= 2
                && word(at - 1) == "="
                && word(at - 2).eq_ignore_ascii_case("binding") =>
            {
                let end = code.find(at..layout_end, ",").unwrap_or(layout_end);
                match integer(text).filter(|_| end == at + 1) {
                    Some(number) => number.saturating_add(1).to_string(),
                    None => {
                        adapted.extend(token.with_words("1 + ("));
                        binding_end = Some(end);
                        text.into()
                    }
                }
            }
            _ => {
                adapted.push(token.clone());
                continue;
            }
        };
        adapted.push(token.with(text));
    }
    let start = adapted.iter().position(|token| !token.text.starts_with('#')).unwrap_or(0);
    adapted.splice(start..start, color_output(&code).unwrap_or_default());
    adapted
}

/// Of a function such as `texture2DProjLod`.
fn newer_name(function: &str) -> Option<String> {
    let rest = function.strip_prefix("texture")?;
    let rest = ["1D", "2D", "3D", "Cube"].iter().find_map(|shape| rest.strip_prefix(shape))?;
    ["", "Proj", "Lod", "ProjLod"].contains(&rest).then(|| format!("texture{rest}"))
}

/// The declaration of what stands for `gl_FragColor` or `gl_FragData`.
fn color_output(code: &Outline) -> Option<Vec<Token>> {
    let uses = |name| (0..code.tokens.len()).filter(move |&at| code.word(at) == name);
    if let Some(at) = uses("gl_FragColor").next() {
        return Some(code.tokens[at].with_words(&format!("out highp vec4 FragColor{RENAMED} ;")));
    }
    let literal = |at: usize| integer(code.word(at + 2)).filter(|_| code.word(at + 3) == "]");
    let last = i64::from(MAX_DRAW_BUFFERS) - 1;
    let size = uses("gl_FragData").map(|at| literal(at).unwrap_or(last).min(last)).max()? + 1;
    Some(code.tokens[uses("gl_FragData").next()?].with_words(&format!("out highp vec4 FragData{RENAMED} [ {size} ] ;")))
}

/// Drivers let a built-in be declared as the specification lists it.
fn restates_built_in(code: &Outline, declaration: &Range<usize>) -> bool {
    let start = declaration.start + usize::from(code.word(declaration.start) == "flat");
    let name = code.after_qualifiers(start) + 1;
    matches!(code.word(start), "in" | "out")
        && NEVER_DECLARED.split(' ').any(|known| Some(known) == code.word(name).strip_prefix("gl_"))
        && code.word(code.after_subscripts(name + 1)) == ";"
}
