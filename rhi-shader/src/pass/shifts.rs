//! WGSL takes a shift's count modulo its width. SPIR-V leaves a larger one undefined, and though hardware mostly does
//! as WGSL says, a compiler that knows the count does not.

use crate::{Result, ir};
use naga::{BinaryOperator as Op, Expression, Function, Literal, Module};

pub(crate) fn any_is_open(module: &Module) -> bool {
    ir::functions(module).any(|function| function.expressions.iter().any(|(_, it)| is_open(function, it)))
}

pub(crate) fn mask(module: &mut Module) -> Result<()> {
    if !any_is_open(module) {
        return Ok(());
    }
    ir::rewrite_expressions(module, |b, mut expression| {
        if is_open(&b.function, &expression)
            && let Expression::Binary { left, right, .. } = &mut expression
        {
            let bits = u32::from(b.shape(*left).1.width) * 8;
            *right = b.with_uint(*right, Op::And, bits - 1);
        }
        Ok(b.add(expression))
    })
}

fn is_open(function: &Function, expression: &Expression) -> bool {
    let Expression::Binary { op: Op::ShiftLeft | Op::ShiftRight, right, .. } = *expression else { return false };
    !matches!(function.expressions[right], Expression::Literal(Literal::U32(..32)))
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn only_a_count_that_may_be_large_is_masked() {
        let wgsl =
            "@fragment fn main(@location(0) @interpolate(flat) u: u32) -> @location(0) u32 { return (u << 3) >> u; }";
        assert_has(&after(wgsl, super::mask), &["((u << 3u) >> (u & 31u))"]);
    }
}
