//! Clip distances, which Direct3D takes as one or two vectors. naga's writer gives a stage's output one number for all.

use naga::{ArraySize, Binding, BuiltIn, Module, TypeInner};

const SEMANTIC: &str = " : SV_ClipDistance;";

fn count(module: &Module) -> Option<u32> {
    let result = module.entry_points[0].function.result.as_ref()?;
    let TypeInner::Struct { members, .. } = &module.types[result.ty].inner else { return None };
    let member = members.iter().find(|member| member.binding == Some(Binding::BuiltIn(BuiltIn::ClipDistances)))?;
    match module.types[member.ty].inner {
        TypeInner::Array { size: ArraySize::Constant(count), .. } => Some(count.get()),
        _ => None,
    }
}

/// The output is filled from a list in braces, which spreads the array over the vectors.
pub(super) fn declare_as_vectors(module: &Module, source: String) -> String {
    let Some(count) = count(module) else { return source };
    let vector =
        |index: u32| format!("    float{} __clip{index} : SV_ClipDistance{index};\n", (count - index * 4).min(4));
    let vectors: String = (0..count.div_ceil(4)).map(vector).collect();
    let is_lone_number = |line: &str| line.trim_end().strip_suffix(SEMANTIC).is_some_and(|rest| !rest.ends_with(']'));
    source.split_inclusive('\n').map(|line| if is_lone_number(line) { &vectors } else { line }).collect()
}
