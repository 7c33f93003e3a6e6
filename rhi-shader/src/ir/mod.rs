//! Working on naga's IR: one way to build a function, one way to rebuild one, and ways to look through them.

mod builder;
pub(crate) mod derivatives;
pub(crate) mod frames;
pub(crate) mod inputs;
pub(crate) mod nesting;
mod rewrite;
pub(crate) mod stand_in;
pub(crate) mod tables;
pub(crate) mod tight;
pub(crate) mod walk;
pub(crate) mod words;

pub(crate) use builder::{Builder, shaped};
pub(crate) use rewrite::{Rewrite, rebuild, rewrite, rewrite_entry_point, rewrite_expressions, rewrite_statements};

use crate::{Error, Result};
use naga::{
    AddressSpace, Expression, Function, GlobalVariable, Handle, Module, Span, Type, TypeInner,
    valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator},
};

pub(crate) type Expr = Handle<Expression>;
pub(crate) type Global = Handle<GlobalVariable>;
pub(crate) type Ty = Handle<Type>;

/// Every function, each after those that it calls.
pub(crate) fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.iter().map(|(_, function)| function).chain(module.entry_points.iter().map(|entry| &entry.function))
}

/// What validation found of each of [`functions`].
pub(crate) fn function_infos<'a>(module: &'a Module, info: &'a ModuleInfo) -> impl Iterator<Item = &'a FunctionInfo> {
    let entry_points = (0..module.entry_points.len()).map(|index| info.get_entry_point(index));
    module.functions.iter().map(|(handle, _)| &info[handle]).chain(entry_points)
}

pub(crate) fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    module.functions.iter_mut().map(|(_, function)| function).chain(entry_points)
}

/// The type of each local and each private variable.
pub(crate) fn variable_types(module: &Module) -> impl Iterator<Item = Ty> {
    let locals = functions(module).flat_map(|function| function.local_variables.iter().map(|(_, it)| it.ty));
    let private = module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private);
    locals.chain(private.map(|(_, global)| global.ty))
}

pub(crate) fn any_expression(module: &Module, test: impl Fn(&Expression) -> bool) -> bool {
    functions(module).any(|function| function.expressions.iter().any(|(_, expression)| test(expression)))
}

/// The sum of what `own` counts in the last entry point and, once for each call, in all that it calls.
pub(crate) fn count_inlined(module: &Module, own: impl Fn(&Function) -> u64) -> u64 {
    let mut all = Vec::<u64>::new();
    for function in functions(module) {
        let mut count = own(function);
        walk::statements(&function.body, &mut |statement| {
            if let naga::Statement::Call { function, .. } = *statement {
                count = count.saturating_add(all[function.index()]);
            }
        });
        all.push(count);
    }
    all.pop().unwrap_or(0)
}

pub(crate) fn add_type(module: &mut Module, inner: TypeInner) -> Ty {
    module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

pub(crate) fn add_global(module: &mut Module, name: &str, space: AddressSpace, ty: Ty, at: Option<[u32; 2]>) -> Global {
    let (name, binding) = (Some(name.into()), at.map(|[group, binding]| naga::ResourceBinding { group, binding }));
    let variable = GlobalVariable { name, space, binding, ty, init: None, memory_decorations: Default::default() };
    module.global_variables.append(variable, Span::UNDEFINED)
}

/// Drops what no entry point uses, which changes every handle.
pub(crate) fn compact(module: &mut Module) {
    naga::compact::compact(module, naga::compact::KeepUnused::No);
}

/// The types and reference counts of a module that was valid before passes made it fit for one writer only.
pub(crate) fn analyse(module: &Module) -> Result<ModuleInfo> {
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(module);
    info.map_err(|error| Error::untranslatable(error.as_inner()))
}
