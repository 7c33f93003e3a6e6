//! An array that has an `alias`, or holds one, is a type of its own to naga, and cannot be assigned to its like.

use crate::ir::{self, Ty};
use naga::{Expression, Module, Type, TypeInner};

pub(crate) fn exist(module: &Module) -> bool {
    let is_alias = |ty: &Type| ty.name.is_some() && !matches!(ty.inner, TypeInner::Struct { .. });
    module.types.iter().any(
        |(_, ty)| matches!(ty.inner, TypeInner::Array { base, .. } if is_alias(ty) || is_alias(&module.types[base])),
    )
}

/// Only structs keep their names, so that types which differ in no other way become one.
pub(crate) fn merge(module: &mut Module) {
    let (old, mut new) = (std::mem::take(&mut module.types), Vec::<Ty>::new());
    for (handle, ty) in old.iter() {
        let Type { mut name, mut inner } = ty.clone();
        match &mut inner {
            TypeInner::Struct { members, .. } => members.iter_mut().for_each(|it| it.ty = new[it.ty.index()]),
            TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } | TypeInner::BindingArray { base, .. } => {
                (*base, name) = (new[base.index()], None)
            }
            _ => name = None,
        }
        new.push(module.types.insert(Type { name, inner }, old.get_span(handle)));
    }
    let replace = |ty: &mut Ty| *ty = new[ty.index()];
    let replace_in = |(_, expression): (_, &mut Expression)| match expression {
        Expression::Compose { ty, .. }
        | Expression::ZeroValue(ty)
        | Expression::Bitcast { ty, .. }
        | Expression::AtomicResult { ty, .. }
        | Expression::WorkGroupUniformLoadResult { ty }
        | Expression::SubgroupOperationResult { ty } => replace(ty),
        _ => {}
    };
    let special = &mut module.special_types;
    special
        .predeclared_types
        .values_mut()
        .chain(&mut special.ray_desc)
        .chain(&mut special.ray_intersection)
        .for_each(replace);
    module.constants.iter_mut().for_each(|(_, constant)| replace(&mut constant.ty));
    module.overrides.iter_mut().for_each(|(_, constant)| replace(&mut constant.ty));
    module.global_variables.iter_mut().for_each(|(_, global)| replace(&mut global.ty));
    module.global_expressions.iter_mut().for_each(replace_in);
    for mesh in module.entry_points.iter_mut().filter_map(|entry| entry.mesh_info.as_mut()) {
        [&mut mesh.vertex_output_type, &mut mesh.primitive_output_type].into_iter().for_each(replace);
    }
    for function in ir::functions_mut(module) {
        function.arguments.iter_mut().for_each(|argument| replace(&mut argument.ty));
        function.result.iter_mut().for_each(|result| replace(&mut result.ty));
        function.local_variables.iter_mut().for_each(|(_, local)| replace(&mut local.ty));
        function.expressions.iter_mut().for_each(replace_in);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_array_is_left_once() {
        let wgsl = "alias N = u32; alias Row = array<N, 2>; alias Rows = array<Row, 3>;
            @compute @workgroup_size(1) fn main() { var rows: Rows; rows = array<array<u32, 2>, 3>(); }";
        let mut module = naga::front::wgsl::parse_str(wgsl).unwrap();
        super::merge(&mut module);
        assert_eq!((module.types.len(), super::exist(&module)), (3, false));
        crate::testing::written(module);
    }
}
