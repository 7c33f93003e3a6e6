//! What GLSL ES lacks of the desktop's, said in another way.

use super::{Target, text::tokens};
use crate::{
    Result,
    ir::{self, Builder, Expr},
};
use naga::{
    BinaryOperator, Binding, Expression, Interpolation, Literal, MathFunction as F, Module, Sampling, Scalar,
    ShaderStage, TypeInner, VectorSize,
};
use std::collections::BTreeSet;

/// A `vec4`: what is added to the scale of X and Y in clip space, and then their offsets.
pub const VIEWPORT: &str = "_group_viewport";

pub(super) const FIRST_VERTEX: &str = "// Flat values come from the first vertex.\n";

/// Each word, with the extensions that may give it and the version that took them in.
const EXTENSIONS: [(&str, &[&str], u16); 10] = [
    ("CubeArray", &["EXT_texture_cube_map_array", "OES_texture_cube_map_array"], 320),
    ("gl_SampleID", &["OES_sample_variables"], 320),
    ("gl_SampleMask", &["OES_sample_variables"], 320),
    (" sample in ", &["OES_shader_multisample_interpolation"], 320),
    (" sample out ", &["OES_shader_multisample_interpolation"], 320),
    ("imageAtomic", &["OES_shader_image_atomic"], 320),
    ("gl_PrimitiveID", &["EXT_geometry_shader", "OES_geometry_shader"], 320),
    ("gl_ClipDistance", &["EXT_clip_cull_distance", "ANGLE_clip_cull_distance"], u16::MAX),
    (", index = 0) ", &["EXT_blend_func_extended"], u16::MAX),
    (", index = 1) ", &["EXT_blend_func_extended"], u16::MAX),
];

/// Whether this fragment stage for OpenGL ES has a flat input that must come from a primitive's first vertex.
pub fn needs_first_vertex(glsl: &str) -> bool {
    glsl.ends_with(FIRST_VERTEX)
}

pub(super) fn reads_first_vertex(module: &Module) -> bool {
    let naga::EntryPoint { stage, function, .. } = &module.entry_points[0];
    let is_first = |binding: &Option<Binding>| {
        matches!(binding, Some(Binding::Location { interpolation: Some(Interpolation::Flat), sampling, .. })
            if *sampling != Some(Sampling::Either))
    };
    *stage == ShaderStage::Fragment
        && function.arguments.iter().any(|argument| match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => members.iter().any(|member| is_first(&member.binding)),
            _ => is_first(&argument.binding),
        })
}

pub(super) fn simplify(module: &mut Module) -> Result<()> {
    ir::rewrite_expressions(module, |b, expression| {
        Ok(match expression {
            // GLSL ES 3.10 lacks it, and WGSL lets it round twice.
            Expression::Math { fun: F::Fma, arg, arg1: Some(factor), arg2: Some(addend), .. } => {
                let product = b.binary(arg, BinaryOperator::Multiply, factor);
                b.binary(product, BinaryOperator::Add, addend)
            }
            // These give a low precision, which would pass to what is computed from them.
            Expression::Math {
                fun:
                    F::CountLeadingZeros | F::CountOneBits | F::FirstLeadingBit | F::FirstTrailingBit | F::Unpack2x16float,
                ..
            } => {
                let value = b.add(expression);
                b.name(value, "precise_value")
            }
            // These have the precision of their value, and Mesa takes a constant's to be medium.
            Expression::Math { fun: fun @ (F::ExtractBits | F::InsertBits), arg, arg1, arg2, arg3 } => {
                let variable = b.hold("precise_bits", arg);
                let arg = b.load(variable);
                b.add(Expression::Math { fun, arg, arg1, arg2, arg3 })
            }
            // These work in medium precision.
            Expression::Math { fun: fun @ (F::Unpack4x8unorm | F::Unpack4x8snorm), arg, .. } => {
                let (unpack, least, most) =
                    if fun == F::Unpack4x8unorm { (F::Unpack4xU8, 0.0, 255.0) } else { (F::Unpack4xI8, -1.0, 127.0) };
                let bytes = b.math(unpack, arg, &[]);
                let bytes = b.convert(bytes, Scalar::F32);
                let (value, least) = (b.with(bytes, BinaryOperator::Divide, Literal::F32(most)), quad(b, least));
                b.math(F::Max, value, &[least])
            }
            Expression::Math { fun: fun @ (F::Pack4x8unorm | F::Pack4x8snorm), arg, .. } => {
                let (least, most) = if fun == F::Pack4x8unorm { (0.0, 255.0) } else { (-1.0, 127.0) };
                let bounds = [quad(b, least), quad(b, 1.0)];
                let value = b.math(F::Clamp, arg, &bounds);
                let value = b.with(value, BinaryOperator::Multiply, Literal::F32(most));
                let value = b.with(value, BinaryOperator::Add, Literal::F32(0.5));
                let value = b.math(F::Floor, value, &[]);
                let bytes = b.convert(value, Scalar::I32);
                let bytes = b.convert(bytes, Scalar::U32);
                let bytes = b.name(bytes, "bytes");
                b.math(F::Pack4xU8, bytes, &[])
            }
            _ => b.add(expression),
        })
    })
}

fn quad(b: &mut Builder, value: f32) -> Expr {
    b.literal(Some(VectorSize::Quad), Literal::F32(value))
}

/// The extensions that the text uses, and full precision for each of its types.
pub(super) fn preamble(target: &Target, written: &str) -> Vec<String> {
    let used = EXTENSIONS.iter().filter(|(word, _, core)| target.version < *core && written.contains(word));
    let extensions: BTreeSet<_> = used.flat_map(|(_, extensions, _)| *extensions).collect();
    let is_opaque = |token: &&str| {
        let name = token.trim_start_matches(['i', 'u']);
        ["sampler2D", "sampler3D", "samplerCube", "mage2D", "mage3D"].iter().any(|kind| name.starts_with(kind))
    };
    let declarations = written.lines().filter(|line| line.starts_with("layout("));
    let types: BTreeSet<_> = declarations.flat_map(tokens).filter(is_opaque).chain(["float", "int"]).collect();
    let extensions = extensions.iter().map(|name| format!("#ifdef GL_{name}\n#extension GL_{name} : enable\n#endif"));
    extensions.chain(types.iter().map(|name| format!("precision highp {name};"))).collect()
}

pub(super) fn end_vertex(target: &Target, head: &mut Vec<String>, main: &mut Vec<String>) {
    if target.is_es() {
        main.push("gl_PointSize = 1.0;".into());
    }
    if target.corrects_viewport {
        head.push(format!("uniform vec4 {VIEWPORT};"));
        main.push(format!("gl_Position.xy += gl_Position.xy * {VIEWPORT}.xy + gl_Position.w * {VIEWPORT}.zw;"));
    }
}

/// Inputs in BGRA order, and values that are interpolated without perspective: those are multiplied by W as they leave
/// the vertex stage, and divided by it as they arrive.
#[derive(Default)]
pub(super) struct Varyings {
    /// The text that declares and reads them so, if it has any.
    pub text: Option<String>,
    /// What ends the vertex stage.
    pub scaling: Vec<String>,
}

impl Varyings {
    pub fn of(target: &Target, stage: ShaderStage, written: &str) -> Self {
        if !target.is_es() || target.swapped_inputs.is_empty() && !written.contains("noperspective") {
            return Self::default();
        }
        let (mut text, mut scaling, mut reads) = (String::new(), Vec::new(), Vec::<(&str, String)>::new());
        for line in written.split_inclusive('\n') {
            let words: Vec<_> =
                tokens(line).filter(|token| token.starts_with(|it: char| it.is_alphanumeric() || it == '_')).collect();
            match words[..] {
                ["layout", "location", _, "noperspective", .., name] => {
                    text += &line.replacen("noperspective", "smooth", 1);
                    match stage {
                        ShaderStage::Vertex => scaling.push(format!("{name} *= gl_Position.w;")),
                        _ => reads.push((name, format!("({name} * gl_FragCoord.w)"))),
                    }
                }
                ["layout", "location", at, "in", ty, name]
                    if stage == ShaderStage::Vertex
                        && at.parse().is_ok_and(|at| target.swapped_inputs.contains(&at)) =>
                {
                    text += &format!("layout(location = {at}) in vec4 {name};\n");
                    reads.push((name, format!("{ty}({name}.bgra)")));
                }
                _ => text.extend(
                    tokens(line)
                        .map(|token| reads.iter().find(|(name, _)| *name == token).map_or(token, |(_, read)| read)),
                ),
            }
        }
        Self { text: Some(text), scaling }
    }
}
