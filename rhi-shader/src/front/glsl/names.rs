//! Names that mean one thing to OpenGL's drivers and another, or nothing, to glslang.

use super::{RENAMED, macros::Token, outline::Outline, preprocess::Version};
use crate::source::scan::is_name;
use naga::FastHashSet;
use rhi_abi::Stages;

/// Types of Vulkan's GLSL that are ordinary names in OpenGL's.
const VULKAN_TYPES: [&str; 6] = ["sampler", "samplerShadow", "texture1D", "texture2D", "texture3D", "textureCube"];

pub(super) fn adapt(tokens: &[Token], version: Version, stage: Stages) -> Vec<Token> {
    let code = Outline::of(tokens);
    let word = |at| code.word(at);
    let declares = |at: &usize| VULKAN_TYPES.contains(&word(*at)) && is_name(word(at + 1));
    let types: FastHashSet<_> = (0..tokens.len()).filter(declares).map(word).collect();
    let functions = code.declarations().into_iter().filter_map(|it| code.function_name(it.start));
    let functions = FastHashSet::from_iter(functions.map(|name| code.signature(name)));
    // glslang takes a member called `length` for the method, and `texture2D(texture, …)` needs both of that name.
    let clashes = |at: &usize| match word(at + 1) {
        "length" => word(*at) == "." && word(at + 2) != "(",
        "texture" => word(*at).contains("sampler"),
        _ => false,
    };
    let variables: FastHashSet<_> = (0..tokens.len()).filter(clashes).map(|at| word(at + 1)).collect();

    let new_name = |at: usize| {
        let (name, is_call) = (word(at), word(at + 1) == "(");
        let renamed = || format!("{name}{RENAMED}");
        Some(match name {
            _ if types.contains(name) => return None,
            _ if let Some(newer) = newer_name(name).filter(|_| is_call && !functions.contains(&code.signature(at))) => {
                newer
            }
            _ if VULKAN_TYPES.contains(&name) || !is_call && variables.contains(name) => renamed(),
            // glslang is given ES 3.10, where these are keywords.
            "buffer" | "shared" if version.is_es && version.number < 310 => renamed(),
            "gl_FragColor" | "gl_FragData" => renamed().replace("gl_", ""),
            "varying" if stage == Stages::VERTEX => "out".into(),
            "attribute" | "varying" => "in".into(),
            _ => return None,
        })
    };
    let renamed = |(at, token): (usize, &Token)| new_name(at).map_or_else(|| token.clone(), |name| token.with(name));
    tokens.iter().enumerate().map(renamed).collect()
}

/// Of a function such as `texture2DProjLod`.
fn newer_name(function: &str) -> Option<String> {
    let rest = function.strip_prefix("texture")?;
    let rest = ["1D", "2D", "3D", "Cube"].iter().find_map(|shape| rest.strip_prefix(shape))?;
    ["", "Proj", "Lod", "ProjLod"].contains(&rest).then(|| format!("texture{rest}"))
}
