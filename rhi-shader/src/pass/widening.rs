//! naga's SPIR-V widens an integer by the sign of the new type, so `i64(0xffffffffu)` would be -1.

use crate::{Result, ir};
use naga::{Expression, Module, Scalar, ScalarKind};

pub(crate) fn exists(module: &Module) -> bool {
    ir::any_expression(module, |it| matches!(it, Expression::As { target: Scalar::I64 | Scalar::U64, .. }))
}

/// Widens first, and changes the sign after that.
pub(crate) fn keep_sign(module: &mut Module) -> Result<()> {
    ir::rewrite_expressions(module, |b, mut expression| {
        if let Expression::As { expr, target: Scalar::I64 | Scalar::U64 } = &mut expression
            && let Scalar { kind: kind @ (ScalarKind::Sint | ScalarKind::Uint), width: 4 } = b.shape(*expr).1
        {
            *expr = b.convert(*expr, Scalar { kind, width: 8 });
        }
        Ok(b.add(expression))
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn the_width_and_the_sign_change_apart() {
        let wgsl =
            "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) { var wide = i64(i); }";
        assert_has(&after(wgsl, super::keep_sign), &["i64(u64(i))"]);
    }
}
