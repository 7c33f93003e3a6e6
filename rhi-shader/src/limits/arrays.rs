//! The bounds on all the arrays of a stage together.

use super::MAX_ARRAY_BYTES;
use crate::{
    Result,
    ir::{
        frames::{Sizes, frames, take},
        walk,
    },
};
use naga::{AddressSpace, Expression, FastHashSet, Function, Module, Statement, TypeInner, valid::ModuleInfo};

/// For a valid module.
pub(crate) fn check_arrays(module: &Module, info: &ModuleInfo) -> Result<()> {
    if !module.types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::Array { .. })) {
        return Ok(());
    }
    let sizes = Sizes::of(module);
    let frames = frames(module, info, &sizes);
    let has_tables = module.constants.iter().any(|(_, constant)| sizes.array(constant.ty).is_some());
    for (index, (entry, frame)) in module.entry_points.iter().zip(&frames[module.functions.len()..]).enumerate() {
        let (mut variables, uses) = (frame.end, info.get_entry_point(index));
        let mut tables = if has_tables { words_of_constants(module, &entry.function, &sizes) } else { 0 };
        for (handle, global) in module.global_variables.iter().filter(|(_, it)| it.space == AddressSpace::Private) {
            if let Some(words) = sizes.array(global.ty).filter(|_| !uses[handle].is_empty()) {
                take(&mut variables, words);
                take(&mut tables, if global.init.is_some() { words } else { 0 });
            }
        }
        for (words, what) in [(variables, "the arrays that it holds at one time"), (tables, "its constant arrays")] {
            let (bytes, name) = (u64::from(words) * 4, &entry.name);
            ensure!(
                bytes <= MAX_ARRAY_BYTES,
                Limit,
                "entry point {name:?}: {what} may take {MAX_ARRAY_BYTES} bytes, not {bytes}; use a buffer"
            );
        }
    }
    Ok(())
}

/// Of the constant arrays that a function uses, with all that it calls.
fn words_of_constants(module: &Module, function: &Function, sizes: &Sizes) -> u32 {
    let (mut left, mut called, mut counted, mut words) =
        (vec![function], FastHashSet::default(), FastHashSet::default(), 0);
    while let Some(function) = left.pop() {
        for (_, expression) in function.expressions.iter() {
            if let Expression::Constant(constant) = *expression
                && let Some(own) = sizes.array(module.constants[constant].ty).filter(|_| counted.insert(constant))
            {
                take(&mut words, own);
            }
        }
        walk::statements(&function.body, &mut |statement| match *statement {
            Statement::Call { function, .. } if called.insert(function) => left.push(&module.functions[function]),
            _ => {}
        });
    }
    words
}
