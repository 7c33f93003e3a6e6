//! Stores that Direct3D's compiler takes for races.
//!
//! It refuses a compute shader in which all invocations store to one address what may be different values (X3694,
//! X3695), even when they are the same. It lets a store pass whose condition depends on the invocation.

use crate::{Result, ir};
use naga::{AddressSpace, BinaryOperator, BuiltIn, Module, Scalar, Statement, TypeInner};

/// Gives each store to shared memory a condition that is true in every invocation, though the compiler cannot tell.
pub(super) fn disguise(module: &mut Module) -> Result<()> {
    let boolean = ir::add_type(module, TypeInner::Scalar(Scalar::BOOL));
    let always = ir::add_global(module, "always", AddressSpace::Private, boolean, None);
    ir::rewrite_statements(module, |b, statement| {
        let is_shared = match statement {
            Statement::Store { pointer, .. } => {
                matches!(b.space(pointer), Some(AddressSpace::WorkGroup | AddressSpace::Storage { .. }))
            }
            _ => matches!(statement, Statement::ImageStore { .. }),
        };
        if !is_shared {
            return Ok(b.perform(statement));
        }
        let pointer = b.global(always);
        let condition = b.load(pointer);
        Ok(b.when(condition, |b| b.perform(statement)))
    })?;
    ir::rewrite_entry_point(module, |b, source| {
        let (arguments, index) =
            (b.keep_arguments(source), b.built_in(BuiltIn::LocalInvocationIndex, TypeInner::Scalar(Scalar::U32)));
        // No square has its second bit set. The compiler sees through a comparison with the workgroup's size.
        let square = b.binary(index, BinaryOperator::Multiply, index);
        let bit = b.with_uint(square, BinaryOperator::And, 2);
        let (pointer, value) = (b.global(always), b.with_uint(bit, BinaryOperator::Equal, 0));
        b.store(pointer, value);
        Ok(arguments)
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn a_shared_store_gets_a_condition() {
        let wgsl = "var<workgroup> x: u32; @compute @workgroup_size(2) fn main() { x = 1; }";
        assert_has(
            &after(wgsl, super::disguise),
            &["always = (((built_in * built_in) & 2u) == 0u);", "if _e { x = 1u; }"],
        );
    }
}
