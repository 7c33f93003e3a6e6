//! Direct3D's compiler works out the range and the bits of an integer such as `select(1, 2, c)`, and then gets divisions,
//! shifts and masks wrong with what it knows. It also leaves out the `fract` of a float that may be 1 and no more, and does
//! not expect an integer to round up as it becomes a float. So each such value has a zero added that comes out of a loop.
//! The compiler simulates no loop, and a driver does.

use crate::{
    Result,
    ir::{self, Builder, Expr, Global, Rewrite, walk},
};
use naga::{
    AddressSpace, BinaryOperator as Op, Expression, Function, MathFunction as F, Module, Scalar, TypeInner,
    UnaryOperator,
};

pub(super) fn hide(module: &mut Module) -> Result<()> {
    let mut pass = Hide { zero: None };
    ir::rewrite(module, &mut pass)?;
    let Some(zero) = pass.zero else { return Ok(()) };
    ir::rewrite_entry_point(module, |b, source| {
        let (zero, first) = (b.global(zero), b.uint(0));
        // No bit of it is the same in each round.
        b.repeat(first, 1, 2, |b, _| {
            let old = b.load(zero);
            let reversed = b.math(F::ReverseBits, old, &[]);
            let new = b.with_uint(reversed, Op::ExclusiveOr, u32::MAX);
            b.store(zero, new);
            Ok(())
        })?;
        Ok(b.keep_arguments(source))
    })
}

/// Whether it is so, should its operands be integers.
fn is_at_risk(expression: &Expression) -> bool {
    match *expression {
        Expression::Binary { op, .. } => matches!(
            op,
            Op::Divide | Op::Modulo | Op::ShiftLeft | Op::ShiftRight | Op::And | Op::InclusiveOr | Op::ExclusiveOr
        ),
        Expression::Math { fun, .. } => !matches!(fun, F::Min | F::Max | F::Clamp),
        Expression::Unary { op, .. } => op == UnaryOperator::BitwiseNot,
        _ => false,
    }
}

struct Hide {
    zero: Option<Global>,
}

impl Hide {
    fn hide(&mut self, b: &mut Builder, value: &mut Expr) {
        let (size, scalar) = b.shape(*value);
        if !matches!(scalar, Scalar::U32 | Scalar::I32) || walk::is_plain_constant(b.module, &b.function, *value) {
            return;
        }
        let zero = *self.zero.get_or_insert_with(|| {
            let ty = b.ty(TypeInner::Scalar(Scalar::U32));
            ir::add_global(b.module, "zero", AddressSpace::Private, ty, None)
        });
        let zero = b.global(zero);
        let zero = b.load(zero);
        let zero = b.bitcast(zero, scalar);
        let zero = size.map_or(zero, |size| b.add(Expression::Splat { size, value: zero }));
        *value = b.binary(*value, Op::Add, zero);
    }

    fn hidden_float(&mut self, b: &mut Builder, value: Expr) -> Expr {
        let mut bits = b.bitcast(value, Scalar::U32);
        self.hide(b, &mut bits);
        b.bitcast(bits, Scalar::F32)
    }
}

impl Rewrite for Hide {
    fn concerns(&self, _: &Module, function: &Function) -> bool {
        let makes_float = |it: &Expression| matches!(it, Expression::As { target: Scalar::F32, .. });
        function.expressions.iter().any(|(_, expression)| is_at_risk(expression) || makes_float(expression))
    }

    fn expression(&mut self, b: &mut Builder, mut expression: Expression) -> Result<Expr> {
        match &mut expression {
            Expression::Math { fun: F::Fract, arg, .. } => *arg = self.hidden_float(b, *arg),
            Expression::As { expr, target: Scalar::F32 } if matches!(b.shape(*expr).1, Scalar::U32 | Scalar::I32) => {
                let float = b.add(expression);
                return Ok(self.hidden_float(b, float));
            }
            other if is_at_risk(other) => walk::operands_mut(other, |operand| self.hide(b, operand)),
            _ => {}
        }
        Ok(b.add(expression))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn only_integers_that_are_not_constants_get_the_zero() {
        let shader =
            |value| format!("@fragment fn main(@location(0) x: f32) -> @location(0) u32 {{ return {value}; }}");
        let text = after(&shader("(u32(x) - 5) / 8"), super::hide);
        assert_has(
            &text,
            &["zero = (reverseBits(_e) ^ 4294967295u);", "let _e = zero; return (((u32(x) - 5u) + _e) / 8u);"],
        );
        assert!(!after(&shader("u32(sin(x) / x) + 1"), super::hide).contains("zero"));
    }
}
