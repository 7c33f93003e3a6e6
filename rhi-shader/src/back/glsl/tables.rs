//! Mesa keeps a constant array among the uniforms if it holds no struct and there is room, at a register for each element.
//! Any other it copies in each invocation, and llvmpipe takes minutes to compile that. So those become rows of words.

use crate::{
    Result,
    ir::{
        self, Ty,
        frames::{Sizes, registers},
        tables::{self, Tables},
        tight::TightLayouts,
    },
    pass::zero_variables::is_large,
};
use naga::{Expression, Module, TypeInner};

/// Half of what llvmpipe has.
const ROOMY_REGISTERS: u32 = 2048;

/// For a module whose indices are in range.
pub(super) fn as_rows(module: &mut Module) -> Result<()> {
    if module.constants.is_empty() {
        return Ok(());
    }
    let sizes = Sizes::of(module);
    let mut chosen = tables::in_use(module, &sizes);
    chosen.retain(|&(ty, _)| is_large(&sizes, ty));
    if chosen.iter().map(|&(ty, _)| registers(module, ty)).sum::<u32>() <= ROOMY_REGISTERS {
        chosen.retain(|&(ty, _)| holds_struct(module, ty));
    }
    if chosen.is_empty() {
        return Ok(());
    }
    let (rows, mut layouts) = (Tables::new(module, &sizes, &chosen)?, TightLayouts::default());
    ir::rewrite_expressions(module, |b, expression| {
        let part = b.add(expression);
        let (root, steps) = b.path(part);
        let Expression::Constant(table) = b.function.expressions[root] else { return Ok(part) };
        let naga::Constant { ty, init, .. } = b.module.constants[table];
        if !rows.has(init) || sizes.plain(b.type_of(part)).is_none() {
            return Ok(part);
        }
        let (layout, part_type) = (layouts.of(b.module, ty), b.type_handle(part));
        let whole = rows.place(b, init, layout);
        steps.into_iter().try_fold(whole, |place, step| place.step(b, step))?.read(b, part_type)
    })?;
    ir::compact(module);
    Ok(())
}

fn holds_struct(module: &Module, ty: Ty) -> bool {
    match module.types[ty].inner {
        TypeInner::Array { base, .. } => holds_struct(module, base),
        ref other => matches!(other, TypeInner::Struct { .. }),
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::after;

    #[test]
    fn only_long_tables_of_structs_or_of_many_elements_become_rows() {
        for (element, count, is_changed) in
            [("S", 256, false), ("S", 257, true), ("f32", 2048, false), ("f32", 2049, true), ("vec4f", 2048, false)]
        {
            let wgsl = format!(
                "struct S {{ a: f32, b: bool }} const all = array<{element}, {count}>(); var<private> one: {element};
                @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {{ one = all[i]; }}"
            );
            let text = after(&wgsl, |module| super::as_rows(module).unwrap());
            assert_eq!([text.contains("tables["), !text.contains("= all")], [is_changed; 2], "{element} {count}");
        }
    }
}
