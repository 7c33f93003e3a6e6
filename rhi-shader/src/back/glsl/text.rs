//! What naga's IR cannot say, added to the GLSL that it wrote.
//!
//! Only whole identifiers are replaced, and only those that no name in the WGSL can become: naga renames any that is a
//! keyword or starts with `gl_` or `_group`.

use super::{INDIRECT_SLOT, Target, es};
use crate::ir::{Builder, Expr, Global, Ty};
use naga::{Expression, FastHashMap, Module, ShaderStage, Span};
use rhi_abi::{DepthBias, Format};

/// The `uvec4` array that holds the immediates, for both stages.
pub const IMMEDIATES: &str = "_group_immediates";
/// Without `gl_BaseInstanceARB`, a `uvec2`: the first instance, and whether to read it from [`INDIRECT_SLOT`] instead.
pub const FIRST_INSTANCE: &str = "_group_first_instance";

const COUNT: &str = "_group_count_";

/// The `uint` that holds the samples of the texture in a unit if it has several, and otherwise its mips.
pub fn count_uniform(unit: usize) -> String {
    format!("{COUNT}{unit}")
}

/// The name that the writer gives a resource.
pub(super) fn resource_name(module: &Module, variable: Global) -> String {
    let binding = module.global_variables[variable].binding.map_or(0, |at| at.binding);
    let stage = match module.entry_points[0].stage {
        ShaderStage::Vertex => "vs",
        ShaderStage::Fragment => "fs",
        _ => "cs",
    };
    format!("_group_0_binding_{binding}_{stage}")
}

/// Starts the name of a constant that stands for the rest of its name. No name from a source can hold it.
const VERBATIM: char = '\0';

/// An expression that is written as the given GLSL.
pub(super) fn verbatim(b: &mut Builder, ty: Ty, glsl: &str) -> Expr {
    let name = Some(format!("{VERBATIM}{glsl}"));
    let known = b
        .module
        .constants
        .iter()
        .rev()
        .take_while(|(_, it)| it.name.as_ref().is_some_and(|name| name.starts_with(VERBATIM)));
    let known = known.filter(|(_, it)| it.name == name).map(|(handle, _)| handle).next();
    let constant = known.unwrap_or_else(|| {
        let init = b.module.global_expressions.append(Expression::ZeroValue(ty), Span::UNDEFINED);
        b.module.constants.append(naga::Constant { name, ty, init }, Span::UNDEFINED)
    });
    b.add(Expression::Constant(constant))
}

/// What to write in place of each of the module's last constants, which get plain names.
pub(super) fn take_verbatim(module: &mut Module) -> Vec<String> {
    let names = module.constants.iter_mut().filter_map(|(_, constant)| constant.name.as_mut());
    names
        .filter(|name| name.starts_with(VERBATIM))
        .map(|name| std::mem::replace(name, "verbatim".into())[1..].into())
        .collect()
}

/// Identifiers and numbers, and each character between them.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let word = rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        let end = word.max(rest.chars().next()?.len_utf8());
        let token;
        (token, rest) = rest.split_at(end);
        Some(token)
    })
}

/// The shader as it goes to the driver: declarations, then naga's text with `main` renamed, then a new `main`.
pub(super) fn finish(target: &Target, stage: ShaderStage, written: &str, verbatim: &[String]) -> String {
    let Target { multisampled, depth_bias, .. } = *target;
    let uses = |name: &str| written.contains(name) && tokens(written).any(|token| token == name);
    let first_instance = format!("({FIRST_INSTANCE}.y == 0u ? {FIRST_INSTANCE}.x : _group_indirect_instance)");
    let varyings = es::Varyings::of(target, stage, written);
    let written = varyings.text.as_deref().unwrap_or(written);
    let mut replacements = FastHashMap::from_iter([("main", "_group_main")]);
    let mut head = vec![format!("#version {} {}", target.version, if target.is_es() { "es" } else { "core" })];
    let mut main = vec![String::from("_group_main();")];

    head.extend(written.lines().filter(|line| line.starts_with("#extension GL_KHR_shader_subgroup")).map(String::from));
    if target.shadow_lod {
        head.push("#extension GL_EXT_texture_shadow_lod : enable".into());
    }
    if target.is_es() {
        head.extend(es::preamble(target, written));
    }
    if uses("gl_BaseInstanceARB") && target.draw_parameters {
        head.push("#extension GL_ARB_shader_draw_parameters : require".into());
    } else if uses("gl_BaseInstanceARB") {
        head.push(format!("uniform uvec2 {FIRST_INSTANCE};"));
        head.push(format!(
            "layout(std140, binding = {INDIRECT_SLOT}) uniform _group_indirect {{ uint _group_indirect_instance; }};"
        ));
        replacements.insert("gl_BaseInstanceARB", &first_instance);
    }
    if target.immediate_rows > 0 {
        head.push(format!("uniform uvec4 {IMMEDIATES}[{}];", target.immediate_rows));
    }
    head.extend(verbatim.iter().filter(|glsl| glsl.starts_with(COUNT)).map(|name| format!("uniform uint {name};")));

    if stage == ShaderStage::Vertex {
        main.extend(varyings.scaling.iter().cloned().chain(to_clip_space(target)));
        es::end_vertex(target, &mut head, &mut main);
    }
    // The writer leaves these to an implicit conversion, which GLSL ES lacks.
    replacements.extend([("gl_SampleID", "uint(gl_SampleID)"), ("gl_PrimitiveID", "uint(gl_PrimitiveID)")]);
    // OpenGL ignores sample masks unless the targets are multisampled.
    replacements.insert("gl_SampleMaskIn", if multisampled { "uint(gl_SampleMaskIn[0])" } else { "1u" });
    if uses("gl_SampleMask") {
        head.push("uint _group_mask;".into());
        replacements.insert("gl_SampleMask", "_group_mask");
        main.push(match multisampled {
            true => "gl_SampleMask[0] = int(_group_mask);".into(),
            false => "if ((_group_mask & 1u) == 0u) discard;".into(),
        });
    }
    let bias = depth_bias.filter(|_| stage == ShaderStage::Fragment && !uses("gl_FragDepth"));
    if let Some((bias, format)) = bias {
        main.insert(0, format!("gl_FragDepth = gl_FragCoord.z + {};", biased_depth(bias, format)));
    }
    if bias.is_some() || uses("gl_FragDepth") {
        main.push("gl_FragDepth = clamp(gl_FragDepth, gl_DepthRange.near, gl_DepthRange.far);".into());
    }

    let constants = written.lines().filter(|line| line.starts_with("const "));
    let stand_ins: Vec<_> = constants.rev().take(verbatim.len()).collect();
    for (line, glsl) in stand_ins.iter().zip(verbatim.iter().rev()) {
        // `const TYPE NAME`, with the spaces as tokens.
        replacements.extend(tokens(line).nth(4).map(|name| (name, glsl.as_str())));
    }
    let shares_images = uses("memoryBarrierImage");
    let mut text = head.join("\n") + "\n";
    for line in written.lines().filter(|line| !line.starts_with('#')) {
        if line.starts_with("const ") && tokens(line).nth(4).is_some_and(|name| replacements.contains_key(name)) {
            continue;
        }
        if shares_images && line.starts_with("layout(") && tokens(line).any(is_image_type) {
            text.push_str("coherent ");
        }
        let widened = widen_atomic_coordinate(line, written);
        let line = widened.as_deref().unwrap_or(line);
        text.extend(tokens(line).map(|token| replacements.get(token).copied().unwrap_or(token)));
        text.push('\n');
    }
    text + "void main() {\n    " + &main.join("\n    ") + "\n}\n"
}

/// The writer puts the three coordinates of an atomic operation on a texture array in an `ivec2`.
fn widen_atomic_coordinate(line: &str, written: &str) -> Option<String> {
    let (image, _) = line.trim_start().strip_prefix("imageAtomic")?.split_once('(')?.1.split_once(", ivec2(")?;
    written.contains(&format!("image2DArray {image};")).then(|| line.replacen(", ivec2(", ", ivec3(", 1))
}

/// What ends a vertex shader.
pub(super) fn to_clip_space(target: &Target) -> impl Iterator<Item = String> {
    // This puts the top row first in memory, so that textures, viewports and `position` need no flipping.
    let flip = "gl_Position.y = -gl_Position.y;";
    let depth = (!target.clip_control).then_some("gl_Position.z = gl_Position.z * 2.0 - gl_Position.w;");
    [flip].into_iter().chain(depth).map(String::from)
}

fn is_image_type(token: &str) -> bool {
    let shapes = ["mage1D", "mage2D", "mage2DArray", "mage3D"];
    shapes.iter().any(|shape| matches!(token.strip_suffix(shape), Some("i" | "ii" | "ui")))
}

/// The offset that `glPolygonOffsetClamp` would give.
fn biased_depth(DepthBias { constant, slope, clamp }: DepthBias, format: Format) -> String {
    let step = match format {
        Format::Depth16Unorm => "exp2(-16.0)",
        Format::Depth24Plus | Format::Depth24PlusStencil8 => "exp2(-24.0)",
        _ => "uintBitsToFloat(floatBitsToUint(gl_FragCoord.z) & 0x7f800000u) * exp2(-23.0)",
    };
    let exact = |value: f32| format!("uintBitsToFloat({}u)", value.to_bits());
    let bound = if clamp > 0.0 { "min" } else { "max" };
    let steepness = "max(abs(dFdx(gl_FragCoord.z)), abs(dFdy(gl_FragCoord.z)))";
    format!("{bound}({} * {step} + {} * {steepness}, {})", exact(constant as f32), exact(slope), exact(clamp))
}
