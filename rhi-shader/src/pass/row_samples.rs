//! GLSL and HLSL sample a 1D texture with an offset or with gradients. WGSL and Metal do not, and OpenGL ES has no such
//! texture. It has one mip, so the coordinate can take the offset, and gradients only choose between the two filters.

use crate::{
    Result,
    ir::{self, Builder},
};
use naga::{
    BinaryOperator as Op, Expression, ImageDimension, ImageQuery, Literal, MathFunction as F, Module, SampleLevel,
    Scalar, TypeInner,
};

/// Whether [`simplify`] may find any.
pub(crate) fn may_be_awkward(module: &Module) -> bool {
    module.types.iter().any(|(_, ty)| is_row(&ty.inner)) && ir::any_expression(module, has_extras)
}

/// For a valid module.
pub(crate) fn simplify(module: &mut Module) -> Result<()> {
    ir::rewrite_expressions(module, |b, mut expression| {
        if has_extras(&expression) {
            take_extras(b, &mut expression);
        }
        Ok(b.add(expression))
    })
}

fn is_row(ty: &TypeInner) -> bool {
    matches!(ty, TypeInner::Image { dim: ImageDimension::D1, .. })
}

fn has_extras(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::ImageSample { offset: Some(_), .. }
            | Expression::ImageSample { level: SampleLevel::Gradient { .. }, .. }
    )
}

fn take_extras(b: &mut Builder, sample: &mut Expression) {
    let Expression::ImageSample { image, coordinate, offset, level, .. } = sample else { return };
    if !is_row(b.type_of(*image)) {
        return;
    }
    let width = b.add(Expression::ImageQuery { image: *image, query: ImageQuery::Size { level: None } });
    let width = b.convert(width, Scalar::F32);
    if let Some(texels) = offset.take() {
        let texels = b.convert(texels, Scalar::F32);
        let shift = b.binary(texels, Op::Divide, width);
        *coordinate = b.binary(*coordinate, Op::Add, shift);
    }
    if let SampleLevel::Gradient { x, y } = *level {
        let [x, y] = [x, y].map(|gradient| b.math(F::Abs, gradient, &[]));
        let steepest = b.math(F::Max, x, &[y]);
        let texels = b.binary(steepest, Op::Multiply, width);
        // It has the sign of the logarithm, and is finite at 0.
        *level = SampleLevel::Exact(b.with(texels, Op::Subtract, Literal::F32(1.0)));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn only_a_row_loses_its_offset_and_gradients() {
        let wgsl = "@group(0) @binding(0) var row: texture_1d<f32>; @group(0) @binding(1) var flat: texture_2d<f32>;
            @group(0) @binding(2) var how: sampler;
            @fragment fn main(@location(0) at: vec2f) -> @location(0) vec4f {
                return textureSampleGrad(row, how, at.x, at.y, at.y, 3) + textureSample(flat, how, at, vec2(1, 2));
            }";
        let text = after(wgsl, super::simplify);
        assert_has(&text, &["textureSampleLevel(row, how, (at.x + ", " - 1f))", "(flat, how, at, vec2<i32>(1i, 2i))"]);
    }
}
