//! SPIR-V can index only a variable, so naga copies a constant array into a new one wherever it is indexed. A long one
//! becomes one private variable instead, and so do short ones that would be copied often.

use crate::{
    Result,
    ir::{self, Builder, Expr, frames::Sizes, walk},
};
use naga::{AddressSpace, Constant, Expression, FastHashMap, Function, Handle, Module};

const SHORT_WORDS: u32 = 64;
/// Of all copies, with calls inlined.
const FEW_WORDS: u64 = 1024;

/// For each computed index into a constant or a part of one, that constant.
fn constants(function: &Function) -> impl Iterator<Item = Handle<Constant>> {
    function.expressions.iter().filter_map(|(_, expression)| {
        let Expression::Access { base, .. } = *expression else { return None };
        let Expression::Constant(constant) = function.expressions[walk::path(function, base).0] else { return None };
        Some(constant)
    })
}

fn indexed(module: &Module) -> Vec<Handle<Constant>> {
    let functions = ir::functions(module).filter(|_| !module.constants.is_empty());
    let mut tables = Vec::from_iter(functions.flat_map(constants));
    if !tables.is_empty() {
        let sizes = Sizes::of(module);
        let words = |constant: Handle<Constant>| sizes.array(module.constants[constant].ty).unwrap_or(0);
        let copied = ir::count_inlined(module, |function| constants(function).map(words).map(u64::from).sum());
        tables.retain(|&table| words(table) > if copied > FEW_WORDS { 0 } else { SHORT_WORDS });
    }
    tables
}

pub(crate) fn are_needed(module: &Module) -> bool {
    !indexed(module).is_empty()
}

pub(crate) fn add(module: &mut Module) -> Result<()> {
    let (mut variables, others) = (FastHashMap::default(), module.global_variables.len());
    for constant in indexed(module) {
        variables.entry(constant).or_insert_with(|| {
            let Constant { ty, init, .. } = module.constants[constant];
            let variable = ir::add_global(module, "table", AddressSpace::Private, ty, None);
            module.global_variables[variable].init = Some(init);
            variable
        });
    }
    // A part of a part is reached from the variable too, and what was loaded on the way goes unused.
    let is_table = |root: &Expression| matches!(root, Expression::GlobalVariable(it) if it.index() >= others);
    let pointer_to = |b: &mut Builder, value: Expr| match b.function.expressions[value] {
        Expression::Constant(constant) => variables.get(&constant).map(|&variable| b.global(variable)),
        Expression::Load { pointer } if is_table(&b.function.expressions[b.path(pointer).0]) => Some(pointer),
        _ => None,
    };
    ir::rewrite_expressions(module, |b, mut expression| {
        if let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = &mut expression
            && let Some(pointer) = pointer_to(b, *base)
        {
            *base = pointer;
            let part = b.add(expression);
            return Ok(b.load(part));
        }
        Ok(b.add(expression))
    })?;
    ir::compact(module);
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn each_use_reads_just_its_element_of_one_variable() {
        let wgsl = "const long = array<array<vec2u, 20>, 2>(); const short = array(1u, 2);
            @fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) u32 {
                return long[i][i].x + long[i][1].y + short[i];
            }";
        let text = after(wgsl, super::add);
        assert_has(&text, &["= table[i][i].x;", "= table[i][1].y;", "short[i]"]);
        assert!(text.matches("var<private>").count() == 1 && !text.contains("table[i];"), "{text}");
    }

    #[test]
    fn a_short_one_is_shared_if_calls_copy_it_often() {
        for (calls, is_shared) in [(16, false), (17, true)] {
            let wgsl = format!(
                "const short = array<u32, 64>(); fn read(i: u32) -> u32 {{ return short[i]; }}
                @fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) u32 {{ return i{}; }}",
                " + read(i)".repeat(calls)
            );
            assert_eq!(after(&wgsl, super::add).contains("table[i"), is_shared, "{calls} calls");
        }
    }
}
