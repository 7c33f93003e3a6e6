//! An entry point's built-in inputs, which may be its arguments or members of those.

use super::{Builder, Expr, Ty, rewrite_entry_point};
use crate::Result;
use naga::{Binding, BuiltIn, Function, FunctionArgument, Module, StructMember, TypeInner};

fn among(binding: &Option<Binding>, built_ins: &[BuiltIn]) -> Option<BuiltIn> {
    built_ins.iter().copied().find(|&built_in| *binding == Some(Binding::BuiltIn(built_in)))
}

fn members_with<'a>(module: &'a Module, ty: Ty, built_ins: &[BuiltIn]) -> Option<&'a [StructMember]> {
    let TypeInner::Struct { members, .. } = &module.types.get_handle(ty).ok()?.inner else { return None };
    members.iter().any(|member| among(&member.binding, built_ins).is_some()).then_some(members)
}

pub(crate) fn has_any(module: &Module, function: &Function, built_ins: &[BuiltIn]) -> bool {
    let has = |it: &FunctionArgument| {
        among(&it.binding, built_ins).is_some() || members_with(module, it.ty, built_ins).is_some()
    };
    function.arguments.iter().any(has)
}

/// For a module with one entry point, which then works these out by `make`. That may read other built-ins.
pub(crate) fn replace(
    module: &mut Module,
    built_ins: &[BuiltIn],
    mut make: impl FnMut(&mut Builder, BuiltIn) -> Expr,
) -> Result<()> {
    rewrite_entry_point(module, |b, source| {
        // All that stay are declared first, lest `make` declare one of them too.
        let declare = |b: &mut Builder, name: &Option<String>, ty, binding: &Option<Binding>| {
            let replaced = among(binding, built_ins);
            replaced.map_or_else(|| Ok(b.argument(name.as_deref().unwrap_or("input"), ty, binding.clone())), Err)
        };
        let mut arguments = Vec::new();
        for FunctionArgument { name, ty, binding } in &source.arguments {
            arguments.push(match members_with(b.module, *ty, built_ins).map(<[_]>::to_vec) {
                Some(members) => {
                    (Some(*ty), members.iter().map(|it| declare(b, &it.name, it.ty, &it.binding)).collect())
                }
                None => (None, vec![declare(b, name, *ty, binding)]),
            });
        }
        let values = arguments.into_iter().map(|(whole, parts)| {
            let parts = Vec::from_iter(parts.into_iter().map(|part| part.unwrap_or_else(|built_in| make(b, built_in))));
            match whole {
                Some(ty) => b.compose(ty, parts),
                None => parts[0],
            }
        });
        Ok(values.collect())
    })?;
    // A writer would still name the built-in in the struct.
    for (handle, mut ty) in module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        if let (Some(_), TypeInner::Struct { members, .. }) = (members_with(module, handle, built_ins), &mut ty.inner) {
            members.iter_mut().for_each(|member| member.binding = None);
            module.types.replace(handle, ty);
        }
    }
    Ok(())
}
