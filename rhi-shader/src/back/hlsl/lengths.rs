//! `arrayLength` of a dynamic storage buffer measures a second view, of the bound range. The first reaches the end of
//! the buffer.

use super::{MAX_GROUPS, find, is_dynamic_storage};
use crate::{Result, ir};
use naga::{Expression, FastHashMap, Module, ResourceBinding};
use rhi_abi::LayoutEntry;

/// Where the second view is said to be, in a group that no layout has.
pub(super) fn bound_range(buffer: ResourceBinding) -> ResourceBinding {
    ResourceBinding { group: buffer.group + MAX_GROUPS as u32, ..buffer }
}

pub(super) fn measure_bound_ranges(module: &mut Module, groups: &[&[LayoutEntry]]) -> Result<()> {
    if !groups.iter().copied().flatten().any(is_dynamic_storage) {
        return Ok(());
    }
    let mut views = FastHashMap::default();
    ir::rewrite_expressions(module, |b, mut expression| {
        if let Expression::ArrayLength(array) = &mut expression
            && let Expression::GlobalVariable(buffer) = b.function.expressions[b.path(*array).0]
            && let naga::GlobalVariable { binding: Some(binding), space, ty, .. } = b.module.global_variables[buffer]
            && find(groups, &binding).is_some_and(is_dynamic_storage)
        {
            let at = Some([bound_range(binding).group, binding.binding]);
            let view = *views.entry(buffer).or_insert_with(|| ir::add_global(b.module, "bound", space, ty, at));
            let view = b.global(view);
            *array = if let Expression::AccessIndex { index, .. } = b.function.expressions[*array] {
                b.part(view, index)
            } else {
                view
            };
        }
        Ok(b.add(expression))
    })
}
