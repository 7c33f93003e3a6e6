//! The bounds that are the same in every language, which the parsed module is held to.

use super::{
    MAX_ARRAY_BYTES, MAX_ORDERED_WORDS, check_call_depth, check_nesting, check_operations, check_type_depth,
    check_value_size, registers, writes,
};
use crate::{
    Result,
    ir::{function_infos, functions},
};
use naga::{AddressSpace, Block, Function, Module, Statement, TypeInner, valid::ModuleInfo};

/// What a function comes to with its calls inlined.
#[derive(Clone, Copy, Default)]
struct Inlined {
    calls_deep: usize,
    operations: usize,
}

/// For a module that may not be valid, in which a handle that points forwards counts as nothing.
pub(crate) fn check_structure(module: &Module) -> Result<()> {
    let mut depths = Vec::<usize>::new();
    for (_, ty) in module.types.iter() {
        let inside = |ty: naga::Handle<_>| depths.get(ty.index()).map_or(1, |depth| depth + 1);
        let depth = match &ty.inner {
            TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => inside(*base),
            TypeInner::Pointer { base, .. } => inside(*base),
            TypeInner::Struct { members, .. } => members.iter().map(|member| inside(member.ty)).max().unwrap_or(1),
            _ => 0,
        };
        check_type_depth(depth)?;
        depths.push(depth);
    }
    let mut earlier = Vec::new();
    for function in functions(module) {
        let mut inlined = Inlined { calls_deep: 0, operations: function.expressions.len() };
        add_block(&mut inlined, &function.body, 1, &earlier).map_err(|error| error.during(name(function)))?;
        earlier.push(inlined);
    }
    Ok(())
}

fn add_block(inlined: &mut Inlined, block: &Block, depth: usize, earlier: &[Inlined]) -> Result<()> {
    if !block.is_empty() {
        check_nesting(depth)?;
    }
    for statement in block {
        let mut add = |block, levels| add_block(inlined, block, depth + levels, earlier);
        match statement {
            Statement::Block(inner) => add(inner, 1)?,
            Statement::If { accept, reject, .. } => add(accept, 1).and_then(|()| add(reject, 1))?,
            Statement::Loop { body, continuing, .. } => add(body, 1).and_then(|()| add(continuing, 2))?,
            Statement::Switch { cases, .. } => cases.iter().try_for_each(|case| add(&case.body, 2))?,
            Statement::Call { function, .. } => {
                let callee = earlier.get(function.index()).copied().unwrap_or_default();
                inlined.calls_deep = inlined.calls_deep.max(callee.calls_deep + 1);
                inlined.operations += callee.operations;
            }
            _ => {}
        }
        inlined.operations += 1;
        check_call_depth(inlined.calls_deep)?;
        check_operations(inlined.operations)?;
    }
    Ok(())
}

/// Checks the sizes of what is not in a buffer or in workgroup memory.
pub(crate) fn check_values(module: &Module, info: &ModuleInfo) -> Result<()> {
    // All of them, each in whole registers, as if they were held at one time.
    let mut total = 0;
    let mut size = |inner: &TypeInner| {
        let bytes = u64::from(inner.try_size(module.to_ctx()).unwrap_or(u32::MAX));
        total += bytes.next_multiple_of(16);
        bytes
    };
    let private = module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private);
    check_value_size(private.map(|(_, global)| size(&module.types[global.ty].inner)).sum(), "the private variables")?;
    for (function, info) in functions(module).zip(function_infos(module, info)) {
        let locals = function.local_variables.iter().map(|(_, local)| size(&module.types[local.ty].inner)).sum();
        let arguments = function.arguments.iter().map(|argument| &module.types[argument.ty].inner);
        let values = function.expressions.iter().map(|(value, _)| info[value].ty.inner_with(&module.types));
        check_value_size(locals, "its variables")
            .and_then(|()| check_value_size(arguments.chain(values).map(&mut size).max().unwrap_or(0), "one value"))
            .map_err(|error| error.during(name(function)))?;
    }
    let written = writes::words(module, info);
    let writes_much = written.iter().any(|words| 4 * words + MAX_ARRAY_BYTES / 4 > MAX_ORDERED_WORDS);
    if total > MAX_ARRAY_BYTES || writes_much { registers::check(module, info, &written) } else { Ok(()) }
}

pub(super) fn name(function: &Function) -> String {
    function.name.as_ref().map_or_else(|| "a function".into(), |name| format!("function {name:?}"))
}
