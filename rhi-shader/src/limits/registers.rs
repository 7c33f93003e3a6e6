//! The bounds on all that a stage holds together, which Direct3D keeps in registers.

use super::{MAX_ARRAY_BYTES, MAX_HELD_BYTES, MAX_ORDERED_WORDS, ROOMY_HELD_BYTES, live};
use crate::{
    Result,
    ir::{
        frames::{Sizes, frames, take},
        walk,
    },
};
use naga::{AddressSpace, Expression, FastHashSet, Function, Module, Statement, valid::ModuleInfo};

/// What an entry point holds, in words.
struct Held {
    arrays: u64,
    tables: u64,
    /// The arrays, and the variables and values that are none.
    all: u64,
}

/// For a valid module, and what [`super::writes`] counts in it.
pub(super) fn check(module: &Module, info: &ModuleInfo, written: &[u64]) -> Result<()> {
    for ((entry, held), &written) in module.entry_points.iter().zip(held(module, info)).zip(written) {
        let name = &entry.name;
        for (words, most, what) in [
            (held.arrays, MAX_ARRAY_BYTES, "the arrays that it holds at one time"),
            (held.tables, MAX_ARRAY_BYTES, "its constant arrays"),
            (held.all, MAX_HELD_BYTES, "the variables and values that it holds at one time"),
        ] {
            let bytes = words * 4;
            ensure!(
                bytes <= most,
                Limit,
                "entry point {name:?}: {what} may take {most} bytes, not {bytes}; use a buffer"
            );
        }
        let most = (MAX_ORDERED_WORDS - held.arrays) / if held.all * 4 > ROOMY_HELD_BYTES { 4 } else { 1 };
        ensure!(
            written <= most,
            Limit,
            "entry point {name:?}: with calls inlined, the code may write {most} numbers of its {} bytes of arrays by \
            computed indices or through pointers, not {written}; use a loop or a buffer",
            held.arrays * 4
        );
    }
    Ok(())
}

/// For a module with one entry point. It is a little more hopeful than the check, since the translation adds values.
#[cfg(feature = "hlsl-out")]
pub(crate) fn lacks_a_register_for_each_word(module: &Module, info: &ModuleInfo) -> bool {
    held(module, info).iter().any(|held| held.all * 4 > ROOMY_HELD_BYTES + (2 << 10))
}

fn held(module: &Module, info: &ModuleInfo) -> Vec<Held> {
    let sizes = Sizes::of(module);
    let (frames, live) = (frames(module, info, &sizes), live::words(module, info, &sizes));
    let has_tables = module.constants.iter().any(|(_, constant)| sizes.array(constant.ty).is_some());
    let entries = module.entry_points.iter().zip(frames.iter().zip(live).skip(module.functions.len()));
    let held = entries.enumerate().map(|(index, (entry, (frame, mut others)))| {
        let (mut arrays, uses) = (frame.end, info.get_entry_point(index));
        let mut tables = if has_tables { words_of_constants(module, &entry.function, &sizes) } else { 0 };
        for (handle, global) in module.global_variables.iter().filter(|(_, it)| it.space == AddressSpace::Private) {
            match sizes.array(global.ty) {
                _ if uses[handle].is_empty() => {}
                Some(words) => {
                    take(&mut arrays, words);
                    take(&mut tables, if global.init.is_some() { words } else { 0 });
                }
                None => others += u64::from(sizes.words(global.ty)),
            }
        }
        Held { arrays: arrays.into(), tables: tables.into(), all: others + u64::from(arrays) }
    });
    held.collect()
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
