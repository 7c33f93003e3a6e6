//! Mesa 22 refuses the SPIR-V for a product of two transposed matrices that are not square, also where one has been
//! scaled. It does not see a transpose in a matrix that is put together from columns.

use crate::{Result, ir};
use naga::{Expression, MathFunction, Module};

pub(crate) fn may_exist(module: &Module) -> bool {
    ir::functions(module).any(|function| function.expressions.iter().filter(|(_, it)| is_transpose(it)).count() > 1)
}

pub(crate) fn hide(module: &mut Module) -> Result<()> {
    ir::rewrite_expressions(module, |b, expression| {
        if !is_transpose(&expression) {
            return Ok(b.add(expression));
        }
        let matrix = b.add(expression);
        let ty = b.type_handle(matrix);
        let count = b.module.types[ty].inner.components().unwrap_or(0);
        let columns = (0..count).map(|column| b.part(matrix, column)).collect();
        Ok(b.compose(ty, columns))
    })
}

fn is_transpose(expression: &Expression) -> bool {
    matches!(expression, Expression::Math { fun: MathFunction::Transpose, .. })
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn both_sides_are_rebuilt_from_columns() {
        let wgsl = "@fragment fn main(@location(0) x: f32) -> @location(0) vec2f {
            return (transpose(mat2x3f(vec3(x), vec3(x))) * transpose(mat3x2f(vec2(x), vec2(x), vec2(x))))[0];
        }";
        assert_has(&after(wgsl, super::hide), &["(mat3x2<f32>(", ") * mat2x3<f32>("]);
    }
}
