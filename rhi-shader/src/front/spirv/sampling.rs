//! Reading a texture through a sampler.

use super::{
    binary::{Id, Instruction},
    constants::Constant,
    function::{Body, Root},
    image::{Extras, Texture},
    malformed,
};
use crate::{Error, Result, ir::Expr};
use naga::{
    BinaryOperator as B, Expression, Function, ImageQuery, Literal, MathFunction, SampleLevel, Scalar,
    SwizzleComponent, TypeInner, UnaryOperator,
};
use spirv::Op;

/// A number of texels: a value, or an element of one.
type Offset = (Id, Option<u32>);

impl Body<'_, '_> {
    pub fn sample_any(&mut self, it: Instruction, texture: Texture) -> Result<Expr> {
        let [image, sampler] = self.resource(it.at(2)?)?;
        let mut sample = |this: &mut Self, id, element| {
            let sampler = this.bound(id, element, &sampler.path, true)?;
            this.sample(it, texture, sampler).map(Some)
        };
        let value = match sampler.root {
            Root::Global(id) if sampler == image => sample(self, id, texture.element)?,
            _ => self.with_element(&sampler, &mut sample)?,
        };
        value.ok_or_else(|| malformed("a sampler gives nothing"))
    }

    fn is_zero(&self, id: Id) -> bool {
        let is_zero = |constant: &Constant| (0..4).all(|index| constant.part(index).bits() << 1 == 0);
        self.reader.spirv.constant(id).is_ok_and(is_zero)
    }

    fn sample(&mut self, it: Instruction, texture: Texture, sampler: Expr) -> Result<Expr> {
        // The eight sampling instructions are numbered by their three properties.
        let (is_gather, number) =
            (matches!(it.op, Op::ImageGather | Op::ImageDrefGather), it.op as u32 - Op::ImageSampleImplicitLod as u32);
        let (compares, projects) =
            if is_gather { (it.op == Op::ImageDrefGather, false) } else { (number & 2 != 0, number & 4 != 0) };
        let extras = Extras::at(it, if compares || is_gather { 5 } else { 4 })?;
        if texture.declared.scalar != Scalar::F32 && !is_gather {
            return Err(Error::not_portable("sampling a texture of integers, which `texelFetch` can read,"));
        }
        let all = self.float(it.at(3)?)?;
        let mut coordinate = self.b.slice(all, 0, texture.dimensions);
        let mut depth_ref = compares.then(|| self.float(it.at(4)?)).transpose()?;
        let mut array_index = None;
        if projects {
            let divisor = self.b.part(all, texture.dimensions);
            let divisors = self.b.vector(vec![divisor; texture.dimensions as usize]);
            coordinate = self.b.binary(coordinate, B::Divide, divisors);
            depth_ref = depth_ref.map(|depth| self.b.binary(depth, B::Divide, divisor));
        } else if texture.arrayed {
            let layer = self.b.part(all, texture.dimensions);
            let layer = self.b.math(MathFunction::Round, layer, &[]);
            array_index = Some(self.b.convert(layer, Scalar::U32));
        }
        let level = if is_gather { SampleLevel::Zero } else { self.level(extras, texture, compares)? };
        if *self.b.type_of(sampler) != (TypeInner::Sampler { comparison: compares }) {
            return Err(Error::not_portable("a sampler that is used both with a comparison and without"));
        }
        let has_channels = it.op == Op::ImageGather && !texture.class.is_depth();
        let component = if has_channels { self.reader.spirv.number(it.at(4)?)?.min(3) } else { 0 };
        let (image, gather) = (texture.value, is_gather.then(|| SwizzleComponent::from_index(component)));
        let sample = |this: &mut Self, texels: Option<Offset>| {
            let (coordinate, offset) =
                texels.map_or(Ok((coordinate, None)), |by| this.moved(coordinate, by, texture, level))?;
            Ok(this.b.add(Expression::ImageSample {
                image,
                sampler,
                gather,
                coordinate,
                array_index,
                offset,
                level,
                depth_ref,
                clamp_to_edge: false,
            }))
        };
        let Some(offsets) = extras.offsets else { return sample(self, extras.offset.map(|id| (id, None))) };
        // Each is the texel at which the square of its own gather starts.
        let texels =
            (0..4).map(|index| sample(self, Some((offsets, Some(index)))).map(|square| self.b.part(square, 3)));
        texels.collect::<Result<_>>().map(|texels| self.b.vector(texels))
    }

    fn level(&mut self, extras: Extras, texture: Texture, compares: bool) -> Result<SampleLevel> {
        // A 1D texture has one mip.
        let is_unbiased = texture.dimensions == 1 || extras.bias.is_none_or(|bias| self.is_zero(bias));
        Ok(match extras {
            Extras { level: None, gradients: None, .. } if is_unbiased => SampleLevel::Auto,
            Extras { level: Some(level), .. } if texture.class.is_depth() && !compares => {
                let level = self.float(level).map(|level| self.b.math(MathFunction::Round, level, &[]))?;
                SampleLevel::Exact(self.b.convert(level, Scalar::I32))
            }
            Extras { level: Some(level), .. } if self.is_zero(level) => SampleLevel::Zero,
            Extras { gradients: Some(both), .. } if compares && both.iter().all(|&id| self.is_zero(id)) => {
                SampleLevel::Zero
            }
            _ if compares => {
                return Err(Error::not_portable("a comparison with a bias, with gradients or at a mip other than 0"));
            }
            Extras { level: Some(level), .. } => SampleLevel::Exact(self.float(level)?),
            Extras { gradients: Some([x, y]), .. } => SampleLevel::Gradient { x: self.float(x)?, y: self.float(y)? },
            Extras { bias, .. } => SampleLevel::Bias(self.float(bias.unwrap_or_default())?),
        })
    }

    /// The coordinates, and as much of the offset as WGSL takes beside them.
    fn moved(&mut self, at: Expr, by: Offset, texture: Texture, level: SampleLevel) -> Result<(Expr, Option<Expr>)> {
        let (id, index) = by;
        let texels = self.value(id).map(|whole| index.map_or(whole, |index| self.b.part(whole, index)))?;
        // It is signed, whatever its type says.
        let texels = self.b.signed_as(texels, Some(Scalar::I32));
        let known = match self.reader.spirv.constant(id) {
            Ok(whole) => {
                let constant = index.map_or_else(|| whole.clone(), |index| whole.part(index));
                Some(Vec::from_iter((0..texture.dimensions).map(|index| constant.part(index).bits().cast_signed())))
            }
            Err(_) => whole_numbers(&self.b.function, texels, 6),
        };
        if let Some(parts) = known.filter(|parts| parts.iter().all(|part| (-8..8).contains(part))) {
            let parts = parts.into_iter().map(|part| self.b.literal(None, Literal::I32(part))).collect();
            return Ok((at, Some(self.b.vector(parts))));
        }
        let is_first_mip = match level {
            _ if texture.dimensions == 1 => true,
            SampleLevel::Exact(level) => whole_numbers(&self.b.function, level, 6).is_some_and(|level| level == [0]),
            other => other == SampleLevel::Zero,
        };
        if !is_first_mip {
            return Err(Error::not_portable(
                "an offset that is computed or outside -8 to 7, unless the sample is at mip 0,",
            ));
        }
        let size = self.b.add(Expression::ImageQuery { image: texture.value, query: ImageQuery::Size { level: None } });
        let [texels, size] = [texels, size].map(|value| self.b.convert(value, Scalar::F32));
        let shift = self.b.binary(texels, B::Divide, size);
        Ok((self.b.binary(at, B::Add, shift), None))
    }

    fn float(&mut self, id: Id) -> Result<Expr> {
        self.value(id).map(|value| self.b.convert(value, Scalar::F32))
    }
}

/// The components of a value that Slang has left to work out from constants, in at most so many `steps`.
fn whole_numbers(function: &Function, value: Expr, steps: u32) -> Option<Vec<i32>> {
    let of = |operand| whole_numbers(function, operand, steps.checked_sub(1)?);
    Some(match function.expressions[value] {
        Expression::Literal(Literal::I32(number)) => vec![number],
        Expression::Literal(Literal::U32(number)) => vec![number.cast_signed()],
        Expression::Literal(Literal::F32(number)) if number.fract() == 0.0 => vec![number as i32],
        Expression::As { expr, target } if target != Scalar::BOOL => of(expr)?,
        Expression::Math { fun: MathFunction::Round, arg, .. } => of(arg)?,
        Expression::Compose { ref components, .. } if components.len() <= 3 => {
            components.iter().map(|&part| of(part)).collect::<Option<Vec<_>>>()?.concat()
        }
        Expression::Unary { op: UnaryOperator::Negate, expr } => of(expr)?.into_iter().map(i32::wrapping_neg).collect(),
        Expression::Binary { op, left, right } => {
            let operation = match op {
                B::Add => i32::checked_add,
                B::Subtract => i32::checked_sub,
                B::Multiply => i32::checked_mul,
                _ => return None,
            };
            of(left)?
                .into_iter()
                .zip(of(right)?.into_iter().cycle())
                .map(|(a, b)| operation(a, b))
                .collect::<Option<_>>()?
        }
        _ => return None,
    })
}
