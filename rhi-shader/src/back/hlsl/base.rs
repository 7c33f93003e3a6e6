//! Direct3D's shaders see no first vertex, first instance or workgroup count. Here each is the sum of a root constant,
//! which a direct call sets, and a word of the record of an indirect one.
//!
//! Where a command signature can set the constants, the record is left at zero. vkd3d ignores that kind of argument.

use crate::{
    Result,
    ir::{self, Builder, Expr, Ty, shaped},
};
use naga::{
    AddressSpace, BinaryOperator, Binding, BuiltIn, Module, ResourceBinding, Scalar, StorageAccess, TypeInner,
    VectorSize,
};

/// Where the two are said to be, in a group that no layout has.
pub(super) const DIRECT: ResourceBinding = ResourceBinding { group: u32::MAX, binding: 0 };
pub(super) const RECORD: ResourceBinding = ResourceBinding { group: u32::MAX, binding: 1 };

fn is_based(binding: &Option<Binding>) -> bool {
    matches!(binding, Some(Binding::BuiltIn(BuiltIn::VertexIndex | BuiltIn::InstanceIndex | BuiltIn::NumWorkGroups)))
}

/// Tells whether the entry point needs them.
pub(super) fn add(module: &mut Module) -> Result<bool> {
    let needs_base =
        module.entry_points[0].function.arguments.iter().any(|argument| match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => members.iter().any(|member| is_based(&member.binding)),
            _ => is_based(&argument.binding),
        });
    if !needs_base {
        return Ok(false);
    }
    ir::rewrite_entry_point(module, |b, source| {
        let ty = b.ty(shaped(Some(VectorSize::Tri), Scalar::U32));
        let parts = [
            ("direct", AddressSpace::Uniform, DIRECT),
            ("record", AddressSpace::Storage { access: StorageAccess::LOAD }, RECORD),
        ];
        let [direct, record] = parts.map(|(name, space, at)| {
            let variable = ir::add_global(b.module, name, space, ty, Some([at.group, at.binding]));
            let pointer = b.global(variable);
            b.load(pointer)
        });
        let base = b.binary(direct, BinaryOperator::Add, record);
        Ok(source.arguments.iter().map(|it| input(b, base, (&it.name, it.ty, &it.binding))).collect())
    })?;
    Ok(true)
}

/// Declares an input, or each member of one, and gives its value.
fn input(b: &mut Builder, base: Expr, (name, ty, binding): (&Option<String>, Ty, &Option<Binding>)) -> Expr {
    if let TypeInner::Struct { members, .. } = b.module.types[ty].inner.clone() {
        let members = members.iter().map(|it| input(b, base, (&it.name, it.ty, &it.binding))).collect();
        return b.compose(ty, members);
    }
    if *binding == Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)) {
        return base;
    }
    let value = b.argument(name.as_deref().unwrap_or("input"), ty, binding.clone());
    if !is_based(binding) {
        return value;
    }
    let first = b.part(base, (*binding == Some(Binding::BuiltIn(BuiltIn::InstanceIndex))).into());
    b.binary(value, BinaryOperator::Add, first)
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn an_index_in_a_struct_gets_its_base() {
        let wgsl = "struct In { @builtin(instance_index) i: u32, @location(0) x: f32 }
            @vertex fn main(v: In) -> @builtin(position) vec4f { return vec4(f32(v.i), v.x, 0, 1); }";
        assert_has(
            &after(wgsl, super::add),
            &["@builtin(instance_index) i: u32, @location(0) x: f32)", "In((i + (_e + _e).y), x)"],
        );
    }
}
