//! What naga's writer or Direct3D's compiler gets wrong, said in another way.

use crate::{
    Result,
    ir::{self, walk},
};
use naga::{Block, Expression, Literal, MathFunction as F, Module, Statement};

pub(super) fn avoid(module: &mut Module) -> Result<()> {
    break_after_discards(module)?;
    clamp_unpacked(module)
}

/// naga writes no `break` after a case that ends in `discard`, unless that is in a block. HLSL needs one (X3533).
fn break_after_discards(module: &mut Module) -> Result<()> {
    if !ir::functions(module)
        .any(|function| walk::any_statement(&function.body, &mut |it| matches!(it, Statement::Kill)))
    {
        return Ok(());
    }
    ir::rewrite_statements(module, |b, statement| match statement {
        Statement::Kill => Ok(b.perform(Statement::Block(Block::from_vec(vec![statement])))),
        other => Ok(b.perform(other)),
    })
}

/// naga lets the least integer of a signed normalised format become less than -1.
fn clamp_unpacked(module: &mut Module) -> Result<()> {
    let unpacks = |it: &Expression| matches!(it, Expression::Math { fun: F::Unpack4x8snorm | F::Unpack2x16snorm, .. });
    if !ir::any_expression(module, unpacks) {
        return Ok(());
    }
    ir::rewrite_expressions(module, |b, expression| {
        let (is_unpacked, value) = (unpacks(&expression), b.add(expression));
        let least = is_unpacked.then(|| b.literal(b.shape(value).0, Literal::F32(-1.0)));
        Ok(least.map_or(value, |least| b.math(F::Max, value, &[least])))
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn an_unpacked_value_is_at_least_minus_one() {
        let wgsl = "@fragment fn main(@location(0) x: f32) -> @location(0) vec2f { return unpack2x16snorm(u32(x)); }";
        assert_has(&after(wgsl, super::avoid), &["max(unpack2x16snorm(u32(x)), vec2(-1f))"]);
    }
}
