//! Whether GLSL lays a buffer's type out as WGSL does.

use crate::ir::Ty;
use naga::{AddressSpace, ArraySize, GlobalVariable, Module, TypeInner, VectorSize};

/// A driver lists each part of a block as it links, which for long arrays takes longer than all else.
const MOST_PARTS: u32 = 256;

#[derive(Clone, Copy)]
struct Layout {
    size: u32,
    alignment: u32,
    parts: u32,
}

/// Whether a uniform or storage buffer can be declared with its own type, in `std140` or `std430`.
pub(super) fn is_kept(module: &Module, buffer: &GlobalVariable) -> bool {
    of(module, buffer.ty, buffer.space == AddressSpace::Uniform).is_some()
}

fn of(module: &Module, ty: Ty, is_uniform: bool) -> Option<Layout> {
    let least_alignment = if is_uniform { 16 } else { 4 };
    let vector_alignment = |size| if size == VectorSize::Bi { 8 } else { 16 };
    let layout = match module.types[ty].inner {
        TypeInner::Scalar(_) => Layout { size: 4, alignment: 4, parts: 1 },
        TypeInner::Vector { size, .. } => Layout { size: size as u32 * 4, alignment: vector_alignment(size), parts: 1 },
        TypeInner::Matrix { columns, rows, .. } if vector_alignment(rows) >= least_alignment => {
            Layout { size: columns as u32 * vector_alignment(rows), alignment: vector_alignment(rows), parts: 1 }
        }
        TypeInner::Array { base, size, stride } => {
            let element = of(module, base, is_uniform)?;
            let alignment = element.alignment.max(least_alignment);
            let count = if let ArraySize::Constant(count) = size { count.get() } else { 1 };
            let is_one_part = is_uniform && module.types[base].inner.scalar().is_some();
            let parts = if is_one_part { 1 } else { element.parts.checked_mul(count)? };
            let layout = Layout { size: stride.checked_mul(count)?, alignment, parts };
            (element.size.checked_next_multiple_of(alignment)? == stride).then_some(layout)?
        }
        TypeInner::Struct { ref members, .. } => {
            let mut whole = Layout { size: 0, alignment: least_alignment, parts: 0 };
            for member in members {
                let Layout { size, alignment, parts } = of(module, member.ty, is_uniform)?;
                if whole.size.checked_next_multiple_of(alignment)? != member.offset || whole.parts > MOST_PARTS {
                    return None;
                }
                let (size, alignment) = (member.offset.checked_add(size)?, whole.alignment.max(alignment));
                whole = Layout { size, alignment, parts: whole.parts + parts };
            }
            Layout { size: whole.size.checked_next_multiple_of(whole.alignment)?, ..whole }
        }
        _ => return None,
    };
    (layout.parts <= MOST_PARTS).then_some(layout)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_layout_that_glsl_has_is_kept() {
        for (members, in_uniform, in_storage) in [
            ("a: vec3f, b: f32, c: mat3x3f, d: array<Four, 8>", true, true),
            ("a: mat2x2f", false, true),
            ("a: array<f32, 4>", false, true),
            ("a: One, b: f32", false, true),
            ("a: f32, b: One", false, true),
            ("a: One, @align(16) b: f32", true, false),
            ("@size(8) a: f32, b: f32", false, false),
            ("a: array<Padded, 2>", false, false),
            ("a: array<mat4x4f, 1000>", true, false),
            ("a: array<Four, 1000>", false, false),
            ("a: atomic<u32>", false, false),
        ] {
            let wgsl = format!(
                "struct One {{ a: f32 }} struct Four {{ a: vec4f }} struct Padded {{ @size(32) a: vec4f }}
                struct S {{ {members} }} var<uniform> u: S; var<storage> s: S;"
            );
            let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
            let kept: Vec<_> = module.global_variables.iter().map(|(_, it)| super::is_kept(&module, it)).collect();
            assert_eq!(kept, [in_uniform, in_storage], "{members}");
        }
    }
}
