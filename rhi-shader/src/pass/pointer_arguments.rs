//! Pointer arguments that naga cannot take: those to a part of a variable, and those into buffers or workgroup memory.

use super::specialise_calls;
use crate::{
    Result,
    ir::{self, walk},
};
use naga::{AddressSpace, Expression, Module, Statement};

pub(crate) fn are_awkward(module: &Module) -> bool {
    let arguments = module.functions.iter().flat_map(|(_, function)| &function.arguments);
    let mut spaces = arguments.filter_map(|argument| module.types[argument.ty].inner.pointer_space()).peekable();
    if spaces.peek().is_none() {
        return false;
    }
    spaces.any(|space| !matches!(space, AddressSpace::Function | AddressSpace::Private))
        || ir::functions(module).any(|function| {
            let pointers = walk::pointers(module, function);
            let is_part = |&argument: &ir::Expr| {
                pointers[argument.index()]
                    && matches!(
                        function.expressions[argument],
                        Expression::Access { .. } | Expression::AccessIndex { .. }
                    )
            };
            walk::any_statement(
                &function.body,
                &mut |it| matches!(it, Statement::Call { arguments, .. } if arguments.iter().any(is_part)),
            )
        })
}

/// Afterwards each pointer argument is to the whole of a function's variable.
pub(crate) fn simplify(module: &mut Module) -> Result<()> {
    if !are_awkward(module) {
        return Ok(());
    }
    specialise_calls::specialise(module, |ty| ty.pointer_space().is_some_and(|space| space != AddressSpace::Function))?;
    // No two arguments may alias if one is written to, so a copy cannot be told from the part itself.
    ir::rewrite_statements(module, |b, mut statement| {
        let mut copies = Vec::new();
        if let Statement::Call { arguments, .. } = &mut statement {
            for argument in arguments {
                if b.space(*argument).is_some() && b.path(*argument).0 != *argument {
                    let value = b.load(*argument);
                    let copy = b.hold("part", value);
                    copies.push((std::mem::replace(argument, copy), copy));
                }
            }
        }
        let result = b.perform(statement);
        for (part, copy) in copies {
            let value = b.load(copy);
            b.store(part, value);
        }
        Ok(result)
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn a_part_is_copied_in_and_out() {
        let wgsl = "fn fill(p: ptr<function, f32>) { *p = 1; }
            @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) { var a: array<f32, 2>; fill(&a[i]); }";
        assert_has(
            &after(wgsl, super::simplify),
            &["let _e = a[i]; part = _e; fill((&part)); let _e = part; a[i] = _e;"],
        );
    }
}
