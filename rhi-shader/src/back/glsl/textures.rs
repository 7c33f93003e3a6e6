//! Textures: one GLSL sampler for each pairing with a WGSL sampler, and loads that stay inside the texture.
//!
//! A depth texture is a shadow sampler only where it is paired with a comparison sampler.

use super::{Slots, Unit, text};
use crate::{
    Result,
    ir::{self, Builder, Expr, Global, Rewrite},
};
use naga::{
    Expression, FastHashMap, Function, ImageClass, ImageDimension, ImageQuery, Literal, Module, SampleLevel, Scalar,
    ScalarKind, Statement, TypeInner, VectorSize,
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
    ir::rewrite(module, &mut Textures { slots, units, is_trusted, pairings, variables: FastHashMap::default() })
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

impl Textures<'_, '_> {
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
            let slot = match class {
                ImageClass::Storage { .. } => self.slots.locate(b.module, variable)?.1,
                _ => self.unit(b, texture, sampler, first_mip)?,
            };
            let ty = b.ty(TypeInner::Image { dim, arrayed, class });
            self.variables.insert(key, self.slots.declare(b.module, variable, ty, slot));
        }
        Ok(b.global(self.variables[&key]))
    }

    /// GLSL 4.30 cannot ask for a texture's sample count, so it comes in a uniform.
    fn sample_count(&mut self, b: &mut Builder, texture: Texture) -> Result<Expr> {
        let (unit, uint) = (self.unit(b, texture, None, false)?, b.ty(TypeInner::Scalar(Scalar::U32)));
        Ok(text::verbatim(b, uint, &text::samples_uniform(unit.into())))
    }

    fn checked_level(&self, b: &mut Builder, image: Expr, level: &mut Option<Expr>) {
        if let Some(level) = level.as_mut().filter(|_| !self.is_trusted) {
            let count = query(b, image, ImageQuery::NumLevels);
            *level = b.below(*level, count);
        }
    }

    fn measure(&mut self, b: &mut Builder, texture: Texture, mut asked: ImageQuery) -> Result<Expr> {
        let image = self.paired(b, texture, self.usual_sampler(b, texture, true), false)?;
        match (&mut asked, texture.class) {
            (ImageQuery::NumSamples, _) => return self.sample_count(b, texture),
            (ImageQuery::Size { level }, _) => self.checked_level(b, image, level),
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
                self.checked_level(b, *image, level);
                // OpenGL itself keeps storage textures in range.
                if !self.is_trusted && !matches!(texture.class, ImageClass::Storage { .. }) {
                    let size = query(b, *image, ImageQuery::Size { level: *level });
                    *coordinate = b.below(*coordinate, size);
                    if let Some(layer) = array_index {
                        let count = query(b, *image, ImageQuery::NumLayers);
                        *layer = b.below(*layer, count);
                    }
                    if let Some(sample) = sample {
                        let count = self.sample_count(b, texture)?;
                        *sample = b.below(*sample, count);
                    }
                }
                texture.class.is_depth()
            }
            Expression::ImageSample { image, sampler, gather, coordinate, level, depth_ref, clamp_to_edge, .. } => {
                let (texture, asked) = (Texture::of(b, *image)?, *level);
                *level = match asked {
                    SampleLevel::Zero if depth_ref.is_some() && gather.is_none() => self.first_shadow_level(b, texture),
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
        if let Statement::ImageStore { image, .. } | Statement::ImageAtomic { image, .. } = &mut statement {
            *image = self.paired(b, Texture::of(b, *image)?, None, false)?;
        }
        Ok(b.perform(statement))
    }
}
