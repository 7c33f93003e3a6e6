//! The bounds on all that a stage holds together, which Direct3D keeps in registers.

use super::{MAX_ARRAY_BYTES, MAX_HELD_BYTES, live};
use crate::{
    Result,
    ir::{
        frames::{Sizes, frames, take},
        walk,
    },
};
use naga::{AddressSpace, Expression, FastHashSet, Function, Module, Statement, valid::ModuleInfo};

/// For a valid module.
pub(super) fn check(module: &Module, info: &ModuleInfo) -> Result<()> {
    let sizes = Sizes::of(module);
    let (frames, live) = (frames(module, info, &sizes), live::words(module, info, &sizes));
    let has_tables = module.constants.iter().any(|(_, constant)| sizes.array(constant.ty).is_some());
    for (index, (entry, frame)) in module.entry_points.iter().zip(&frames[module.functions.len()..]).enumerate() {
        let (mut variables, uses) = (frame.end, info.get_entry_point(index));
        let mut others = live[module.functions.len() + index];
        let mut tables = if has_tables { words_of_constants(module, &entry.function, &sizes) } else { 0 };
        for (handle, global) in module.global_variables.iter().filter(|(_, it)| it.space == AddressSpace::Private) {
            match sizes.array(global.ty) {
                _ if uses[handle].is_empty() => {}
                Some(words) => {
                    take(&mut variables, words);
                    take(&mut tables, if global.init.is_some() { words } else { 0 });
                }
                None => others += u64::from(sizes.words(global.ty)),
            }
        }
        for (words, most, what) in [
            (variables.into(), MAX_ARRAY_BYTES, "the arrays that it holds at one time"),
            (tables.into(), MAX_ARRAY_BYTES, "its constant arrays"),
            (others + u64::from(variables), MAX_HELD_BYTES, "the variables and values that it holds at one time"),
        ] {
            let (bytes, name) = (words * 4, &entry.name);
            ensure!(
                bytes <= most,
                Limit,
                "entry point {name:?}: {what} may take {most} bytes, not {bytes}; use a buffer"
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
