//! The host draws each view of a pass by itself, with a pipeline in which `view_index` is a constant.

use crate::{
    Result,
    ir::{self, Ty},
};
use naga::{Binding, BuiltIn, FunctionArgument, Module, StructMember, TypeInner};

const VIEW: Option<Binding> = Some(Binding::BuiltIn(BuiltIn::ViewIndex));

/// For a module with one entry point. Tells whether that read the index.
pub(crate) fn fix(module: &mut Module, view: u32) -> Result<bool> {
    let reads = |it: &FunctionArgument| it.binding == VIEW || members_with_view(module, it.ty).is_some();
    if !module.entry_points[0].function.arguments.iter().any(reads) {
        return Ok(false);
    }
    ir::rewrite_entry_point(module, |b, source| {
        let input = |b: &mut ir::Builder, name: &Option<String>, ty, binding: &Option<Binding>| match *binding == VIEW {
            true => b.uint(view),
            false => b.argument(name.as_deref().unwrap_or("input"), ty, binding.clone()),
        };
        let mut values = Vec::new();
        for FunctionArgument { name, ty, binding } in &source.arguments {
            let Some(members) = members_with_view(b.module, *ty).map(<[_]>::to_vec) else {
                values.push(input(b, name, *ty, binding));
                continue;
            };
            let parts = members.iter().map(|member| input(b, &member.name, member.ty, &member.binding)).collect();
            values.push(b.compose(*ty, parts));
        }
        Ok(values)
    })?;
    // A writer would still name the built-in in the struct.
    for (handle, mut ty) in module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        if let (Some(_), TypeInner::Struct { members, .. }) = (members_with_view(module, handle), &mut ty.inner) {
            members.iter_mut().for_each(|member| member.binding = None);
            module.types.replace(handle, ty);
        }
    }
    Ok(true)
}

fn members_with_view(module: &Module, ty: Ty) -> Option<&[StructMember]> {
    let TypeInner::Struct { members, .. } = &module.types[ty].inner else { return None };
    members.iter().any(|member| member.binding == VIEW).then_some(members)
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, StageOptions, Stages, testing::assert_has};

    #[test]
    fn the_index_becomes_a_constant_in_a_struct_too() {
        let text = "struct In { @location(0) x: f32, @builtin(view_index) view: u32 }
            @fragment fn main(in: In) -> @location(0) f32 { return in.x + f32(in.view); }";
        let options = StageOptions { view: 5, ..Default::default() };
        let stage = Module::new(&Source::wgsl(text)).unwrap().stage(Stages::FRAGMENT, None, options).unwrap();
        let written = stage.wgsl().unwrap().text;
        assert_has(&written, &["(x, 5u)"]);
        assert!(stage.reflection().reads_view && !written.contains("view_index"), "{written}");
    }
}
