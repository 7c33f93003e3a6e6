//! Textures: one GLSL sampler for each pairing with a WGSL sampler, and loads that stay inside the texture.
//!
//! A depth texture is a shadow sampler only where it is paired with a comparison sampler.

use super::{Slots, Unit, text};
use crate::{
    Result,
    ir::{self, Builder, Expr, Global, Rewrite},
};
use naga::{
    BinaryOperator, DerivativeAxis, DerivativeControl, Expression, FastHashMap, Function, ImageClass, ImageDimension,
    ImageQuery, Literal, Module, SampleLevel, Scalar, ScalarKind, Statement, StorageFormat, TypeInner, VectorSize,
};

/// No function may take a texture or sampler.
pub(super) fn combine(module: &mut Module, slots: &mut Slots, units: &mut Vec<Unit>, is_trusted: bool) -> Result<()> {
    if !module.types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::Image { .. })) {
        return Ok(());
    }
    let pairing = |function: &Function, expression: &Expression| match *expression {
        Expression::ImageSample { image, sampler, .. } => {
            Some((variable(function, image).ok()?, variable(function, sampler).ok()?))
        }
        _ => None,
    };
    let pairings = ir::functions(module)
        .flat_map(|function| function.expressions.iter().filter_map(move |(_, it)| pairing(function, it)));
    let mut pairings: Vec<_> = pairings.collect();
    pairings.sort();
    pairings.dedup();
    let is_es = slots.target.is_es();
    ir::rewrite(module, &mut Textures { slots, units, is_trusted, is_es, pairings, variables: FastHashMap::default() })
}

fn variable(function: &Function, resource: Expr) -> Result<Global> {
    let Expression::GlobalVariable(variable) = function.expressions[resource] else {
        return Err(error!(Unsupported, "a texture or sampler is not a variable"));
    };
    Ok(variable)
}

struct Textures<'a, 't> {
    slots: &'a mut Slots<'t>,
    units: &'a mut Vec<Unit>,
    is_trusted: bool,
    is_es: bool,
    pairings: Vec<(Global, Global)>,
    variables: FastHashMap<(Global, Option<Global>, bool), Global>,
}

#[derive(Clone, Copy)]
struct Texture {
    variable: Global,
    dim: ImageDimension,
    arrayed: bool,
    class: ImageClass,
}

impl Texture {
    fn of(b: &Builder, image: Expr) -> Result<Self> {
        let TypeInner::Image { dim, arrayed, class } = *b.type_of(image) else {
            return Err(error!(Invalid, "a texture is none"));
        };
        Ok(Self { variable: variable(&b.function, image)?, dim, arrayed, class })
    }
}

fn compares(b: &Builder, sampler: Global) -> bool {
    b.module.types[b.module.global_variables[sampler].ty].inner == TypeInner::Sampler { comparison: true }
}

fn query(b: &mut Builder, image: Expr, query: ImageQuery) -> Expr {
    b.add(Expression::ImageQuery { image, query })
}

fn split_halves(b: &mut Builder, texel: Expr) -> Expr {
    let bits = b.bitcast(texel, Scalar::U32);
    let halves = [0, 1].map(|channel| {
        let word = b.part(bits, channel);
        [b.with_uint(word, BinaryOperator::And, 0xffff), b.with_uint(word, BinaryOperator::ShiftRight, 16)]
    });
    b.vector(halves.concat())
}

fn join_halves(b: &mut Builder, halves: Expr, scalar: Scalar) -> Expr {
    let [red, green] = [0, 2].map(|first| {
        let [low, high] = [first, first + 1].map(|index| b.part(halves, index));
        let high = b.with_uint(high, BinaryOperator::ShiftLeft, 16);
        let word = b.binary(low, BinaryOperator::InclusiveOr, high);
        b.bitcast(word, scalar)
    });
    let [blue, alpha] = [0, 1].map(|value| {
        let value = b.uint(value);
        b.convert(value, scalar)
    });
    b.vector(vec![red, green, blue, alpha])
}

impl Textures<'_, '_> {
    /// OpenGL ES has a 1D texture as one row of a 2D one.
    fn is_flattened(&self, texture: Texture) -> bool {
        self.is_es && texture.dim == ImageDimension::D1
    }

    /// The type of the channels of a storage texture that has two. OpenGL ES has each as two of 16 bits.
    fn split_scalar(&self, texture: Texture) -> Option<Scalar> {
        use StorageFormat::{Rg32Float, Rg32Sint, Rg32Uint};
        match texture.class {
            ImageClass::Storage { format: format @ (Rg32Float | Rg32Sint | Rg32Uint), .. } if self.is_es => {
                Some(format.into())
            }
            _ => None,
        }
    }

    fn widen(&self, b: &mut Builder, texture: Texture, coordinate: &mut Expr) {
        if self.is_flattened(texture) {
            let ty = b.type_handle(*coordinate);
            let zero = b.zero(ty);
            *coordinate = b.vector(vec![*coordinate, zero]);
        }
    }

    /// A sampler that the texture is paired with anyway, so that a load or a query takes no unit of its own.
    fn usual_sampler(&self, b: &Builder, texture: Texture, may_compare: bool) -> Option<Global> {
        let mut samplers =
            self.pairings.iter().filter(|(image, _)| *image == texture.variable).map(|(_, sampler)| *sampler);
        samplers.find(|&sampler| may_compare || !compares(b, sampler))
    }

    fn unit(&mut self, b: &Builder, texture: Texture, sampler: Option<Global>, first_mip: bool) -> Result<u8> {
        let sampler = sampler.map(|sampler| self.slots.locate(b.module, sampler)).transpose()?.map(|(at, _)| at);
        let unit = Unit { texture: self.slots.locate(b.module, texture.variable)?.0, sampler, first_mip };
        u8::try_from(unit.number(self.units))
            .map_err(|_| error!(Limit, "there may be 256 pairings of a texture and a sampler"))
    }

    /// The variable for a texture with a sampler or without one.
    fn paired(&mut self, b: &mut Builder, texture: Texture, sampler: Option<Global>, first_mip: bool) -> Result<Expr> {
        let (Texture { variable, dim, arrayed, mut class }, key) = (texture, (texture.variable, sampler, first_mip));
        if !self.variables.contains_key(&key) {
            if let ImageClass::Depth { multi } = class
                && !sampler.is_some_and(|sampler| compares(b, sampler))
            {
                class = ImageClass::Sampled { kind: ScalarKind::Float, multi };
            }
            if let ImageClass::Storage { format, .. } = &mut class
                && self.split_scalar(texture).is_some()
            {
                *format = StorageFormat::Rgba16Uint;
            }
            let dim = if self.is_flattened(texture) { ImageDimension::D2 } else { dim };
            let slot = match class {
                ImageClass::Storage { .. } => self.slots.locate(b.module, variable)?.1,
                _ => self.unit(b, texture, sampler, first_mip)?,
            };
            let ty = b.ty(TypeInner::Image { dim, arrayed, class });
            self.variables.insert(key, self.slots.declare(b.module, variable, ty, slot));
        }
        Ok(b.global(self.variables[&key]))
    }

    /// GLSL 4.30 cannot ask for a texture's samples, nor GLSL ES for its mips, so they come in a uniform.
    fn count(&mut self, b: &mut Builder, texture: Texture) -> Result<Expr> {
        let unit = self.unit(b, texture, self.usual_sampler(b, texture, true), false)?;
        let uint = b.ty(TypeInner::Scalar(Scalar::U32));
        Ok(text::verbatim(b, uint, &text::count_uniform(unit.into())))
    }

    fn checked_level(
        &mut self,
        b: &mut Builder,
        texture: Texture,
        image: Expr,
        level: &mut Option<Expr>,
    ) -> Result<()> {
        if let Some(level) = level.as_mut().filter(|_| !self.is_trusted) {
            let count = if self.is_es { self.count(b, texture)? } else { query(b, image, ImageQuery::NumLevels) };
            *level = b.below(*level, count);
        }
        Ok(())
    }

    fn measure(&mut self, b: &mut Builder, texture: Texture, mut asked: ImageQuery) -> Result<Expr> {
        let image = self.paired(b, texture, self.usual_sampler(b, texture, true), false)?;
        match (&mut asked, texture.class) {
            (ImageQuery::NumSamples, _) => return self.count(b, texture),
            (ImageQuery::NumLevels, _) if self.is_es => return self.count(b, texture),
            (ImageQuery::Size { level }, _) => {
                self.checked_level(b, texture, image, level)?;
                let size = query(b, image, asked);
                return Ok(if self.is_flattened(texture) { b.part(size, 0) } else { size });
            }
            // The writer passes `imageSize` a level. The unused query makes it declare the variable.
            (ImageQuery::NumLayers, ImageClass::Storage { .. }) => {
                let (size, uint) =
                    (query(b, image, ImageQuery::Size { level: None }), b.ty(TypeInner::Scalar(Scalar::U32)));
                b.name(size, "size");
                let name = text::resource_name(b.module, variable(&b.function, image)?);
                return Ok(text::verbatim(b, uint, &format!("uint(imageSize({name}).z)")));
            }
            _ => {}
        }
        Ok(query(b, image, asked))
    }

    /// How to compare with mip 0. Core GLSL takes a level only for a single 2D image, and no gradients for a cube array,
    /// whose mip is left to its sampler.
    fn first_shadow_level(&self, b: &mut Builder, texture: Texture) -> SampleLevel {
        let size = match (texture.dim, texture.arrayed) {
            _ if self.slots.target.shadow_lod => return SampleLevel::Zero,
            (ImageDimension::Cube, true) => return SampleLevel::Auto,
            (ImageDimension::Cube, false) => VectorSize::Tri,
            (_, true) => VectorSize::Bi,
            (_, false) => return SampleLevel::Zero,
        };
        let zero = b.literal(Some(size), Literal::F32(0.0));
        SampleLevel::Gradient { x: zero, y: zero }
    }
}

impl Rewrite for Textures<'_, '_> {
    fn expression(&mut self, b: &mut Builder, mut expression: Expression) -> Result<Expr> {
        let is_plain_depth = match &mut expression {
            &mut Expression::ImageQuery { image, query } => return self.measure(b, Texture::of(b, image)?, query),
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                let texture = Texture::of(b, *image)?;
                *image = self.paired(b, texture, self.usual_sampler(b, texture, false), false)?;
                self.checked_level(b, texture, *image, level)?;
                self.widen(b, texture, coordinate);
                // OpenGL itself keeps storage textures in range.
                if !self.is_trusted && !matches!(texture.class, ImageClass::Storage { .. }) {
                    let size = query(b, *image, ImageQuery::Size { level: *level });
                    *coordinate = b.below(*coordinate, size);
                    if let Some(layer) = array_index {
                        let count = query(b, *image, ImageQuery::NumLayers);
                        *layer = b.below(*layer, count);
                    }
                    if let Some(sample) = sample {
                        let count = self.count(b, texture)?;
                        *sample = b.below(*sample, count);
                    }
                }
                if let Some(scalar) = self.split_scalar(texture) {
                    let halves = b.add(expression);
                    return Ok(join_halves(b, halves, scalar));
                }
                texture.class.is_depth()
            }
            Expression::ImageSample {
                image,
                sampler,
                gather,
                coordinate,
                offset,
                level,
                depth_ref,
                clamp_to_edge,
                ..
            } => {
                let (texture, asked) = (Texture::of(b, *image)?, *level);
                self.widen(b, texture, coordinate);
                // GLSL ES has an offset for an array of shadows only with gradients.
                let needs_gradients = self.is_es && texture.arrayed && depth_ref.and(*offset).is_some();
                *level = match asked {
                    SampleLevel::Zero if depth_ref.is_some() && gather.is_none() => self.first_shadow_level(b, texture),
                    SampleLevel::Auto if needs_gradients => {
                        let [x, y] = [DerivativeAxis::X, DerivativeAxis::Y].map(|axis| {
                            b.add(Expression::Derivative { axis, ctrl: DerivativeControl::None, expr: *coordinate })
                        });
                        SampleLevel::Gradient { x, y }
                    }
                    // The level of a depth texture is an integer.
                    SampleLevel::Exact(level) => SampleLevel::Exact(b.convert(level, Scalar::F32)),
                    other => other,
                };
                let first_mip = asked == SampleLevel::Zero && *level == SampleLevel::Auto;
                *image = self.paired(b, texture, Some(variable(&b.function, *sampler)?), first_mip)?;
                if std::mem::take(clamp_to_edge) {
                    *coordinate = b.inside_edge_texels(*image, *coordinate);
                }
                texture.class.is_depth() && depth_ref.is_none() && gather.is_none()
            }
            _ => false,
        };
        let value = b.add(expression);
        Ok(if is_plain_depth { b.part(value, 0) } else { value })
    }

    fn statement(&mut self, b: &mut Builder, mut statement: Statement) -> Result<Option<Expr>> {
        if let Statement::ImageStore { image, coordinate, value, .. }
        | Statement::ImageAtomic { image, coordinate, value, .. } = &mut statement
        {
            let texture = Texture::of(b, *image)?;
            *image = self.paired(b, texture, None, false)?;
            self.widen(b, texture, coordinate);
            if self.split_scalar(texture).is_some() {
                *value = split_halves(b, *value);
            }
        }
        Ok(b.perform(statement))
    }
}
