//! naga writes invalid SPIR-V for a constant vector that holds a vector, unless that one is written out in full.

use crate::{
    Result,
    ir::{self, Expr, walk},
};
use naga::{Expression, Function, Module, TypeInner};

pub(crate) fn is_needed(module: &Module) -> bool {
    ir::functions(module).any(|function| function.expressions.iter().any(|(_, it)| is_nested(module, function, it)))
}

pub(crate) fn flatten(module: &mut Module) -> Result<()> {
    ir::rewrite_expressions(module, |b, mut expression| {
        if is_nested(b.module, &b.function, &expression)
            && let Expression::Compose { components, .. } = &mut expression
        {
            *components = components.iter().flat_map(|&part| b.components(part)).collect();
        }
        Ok(b.add(expression))
    })
}

fn is_nested(module: &Module, function: &Function, expression: &Expression) -> bool {
    let Expression::Compose { ty, ref components } = *expression else { return false };
    let is_scalar = |part: Expr| match function.expressions[part] {
        Expression::Constant(constant) => {
            matches!(module.types[module.constants[constant].ty].inner, TypeInner::Scalar(_))
        }
        Expression::ZeroValue(ty) => matches!(module.types[ty].inner, TypeInner::Scalar(_)),
        ref other => matches!(other, Expression::Literal(_)),
    };
    let is_written_out = |part: Expr| match &function.expressions[part] {
        Expression::Compose { components, .. } => components.iter().all(|&part| is_scalar(part)),
        other => matches!(other, Expression::Splat { .. }) || is_scalar(part),
    };
    matches!(module.types[ty].inner, TypeInner::Vector { .. })
        && components.iter().all(|&part| walk::is_plain_constant(module, function, part))
        && !components.iter().all(|&part| is_written_out(part))
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn a_named_vector_is_taken_apart() {
        let wgsl = "const C = vec2f(1, 2); @fragment fn main() -> @location(0) vec4f { let c = C; return vec4(c, vec2f(3, 4)); }";
        assert_has(&after(wgsl, super::flatten), &["vec4<f32>(C.x, C.y,"]);
    }
}
