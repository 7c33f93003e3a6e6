//! Textures: one GLSL sampler for each pairing with a WGSL sampler, and loads that stay inside the texture.
//!
//! A depth texture is a shadow sampler only where it is paired with a comparison sampler. No function may take a texture
//! or sampler.

use super::{
    Item, Shape, Writer,
    declarations::qualifiers,
    lacking,
    value::{Value, call, operation},
};
use crate::{
    Result,
    back::glsl::{Unit, names::count_uniform},
    ir::{self, Expr, Global},
};
use naga::{
    Barrier, Expression, Function, ImageClass, ImageDimension, ImageQuery, Module, SampleLevel, Scalar, ScalarKind,
    StorageFormat, TypeInner, common::wgsl::ToWgsl,
};

pub(super) fn pairings(module: &Module) -> Vec<(Global, Global)> {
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
    pairings
}

fn variable(function: &Function, resource: Expr) -> Result<Global> {
    let Expression::GlobalVariable(variable) = function.expressions[resource] else {
        return Err(error!(Unsupported, "a texture or sampler is not a variable"));
    };
    Ok(variable)
}

fn format_name(format: StorageFormat) -> Result<String> {
    let endings = [("unorm", ""), ("snorm", "_snorm"), ("uint", "ui"), ("sint", "i"), ("float", "f")];
    let name = match format {
        StorageFormat::Rg11b10Ufloat => return Ok("r11f_g11f_b10f".into()),
        StorageFormat::Bgra8Unorm | StorageFormat::R64Uint => {
            return Err(lacking(format_args!("storage textures of {format:?}")));
        }
        _ => format.to_wgsl().replace("b10a2", "b10_a2"),
    };
    let renamed = endings.iter().find_map(|(wgsl, glsl)| Some([name.strip_suffix(wgsl)?, glsl].concat()));
    renamed.ok_or_else(|| lacking(format))
}

#[derive(Clone, Copy)]
struct Texture {
    variable: Global,
    dim: ImageDimension,
    arrayed: bool,
    class: ImageClass,
    /// OpenGL ES has a 1D texture as one row of a 2D one.
    is_flattened: bool,
    /// The type of the channels of a storage texture that has two. OpenGL ES has each as two of 16 bits.
    split: Option<Scalar>,
}

impl Texture {
    /// How many numbers its size has in GLSL, without the layers.
    fn sides(self) -> u32 {
        match self.dim {
            ImageDimension::D1 if !self.is_flattened => 1,
            ImageDimension::D3 => 3,
            _ => 2,
        }
    }

    fn is_storage(self) -> bool {
        matches!(self.class, ImageClass::Storage { .. })
    }

    /// The type of a texel's coordinates, and of the size.
    fn extent(self, scalar: Scalar) -> Shape {
        Shape::new(self.sides() + u32::from(self.arrayed), scalar)
    }

    fn size(self, name: &Value, level: Option<&Value>) -> Value {
        match level {
            _ if self.is_storage() => call!("imageSize({name})"),
            _ if self.class.is_multisampled() => call!("textureSize({name})"),
            Some(level) => call!("textureSize({name}, {})", level.text),
            None => call!("textureSize({name}, 0)"),
        }
    }

    fn type_name(self, compares: bool) -> String {
        let kind = match self.class {
            _ if self.split.is_some() => ScalarKind::Uint,
            ImageClass::Storage { format, .. } => Scalar::from(format).kind,
            ImageClass::Sampled { kind, .. } => kind,
            _ => ScalarKind::Float,
        };
        let dim = if self.dim == ImageDimension::Cube { "Cube" } else { ["1D", "2D", "3D"][self.sides() as usize - 1] };
        let words = [
            (kind == ScalarKind::Sint, "i"),
            (kind == ScalarKind::Uint, "u"),
            (true, if self.is_storage() { "image" } else { "sampler" }),
            (true, dim),
            (self.class.is_multisampled(), "MS"),
            (self.arrayed, "Array"),
            (compares, "Shadow"),
        ];
        words.into_iter().filter_map(|(applies, word)| applies.then_some(word)).collect()
    }
}

/// Declarations.
impl Writer<'_> {
    fn texture(&self, image: Expr) -> Result<Texture> {
        use StorageFormat::{Rg32Float, Rg32Sint, Rg32Uint};
        let TypeInner::Image { dim, arrayed, class } = *self.type_of(image) else {
            return Err(error!(Invalid, "a texture is none"));
        };
        let (variable, is_es) = (variable(self.frame.function, image)?, self.target.is_es());
        let split = match class {
            ImageClass::Storage { format: it @ (Rg32Float | Rg32Sint | Rg32Uint), .. } if is_es => Some(it.into()),
            ImageClass::External => return Err(lacking(class)),
            _ => None,
        };
        Ok(Texture { variable, dim, arrayed, class, is_flattened: is_es && dim == ImageDimension::D1, split })
    }

    fn compares(&self, sampler: Global) -> bool {
        self.module.types[self.module.global_variables[sampler].ty].inner == TypeInner::Sampler { comparison: true }
    }

    /// A sampler that the texture is paired with anyway, so that a load or a query takes no unit of its own.
    fn usual_sampler(&self, texture: Texture, may_compare: bool) -> Option<Global> {
        let mut samplers =
            self.pairings.iter().filter(|(image, _)| *image == texture.variable).map(|(_, sampler)| *sampler);
        samplers.find(|&sampler| may_compare || !self.compares(sampler))
    }

    fn unit(&mut self, texture: Texture, sampler: Option<Global>, first_mip: bool) -> Result<u8> {
        let place = |resource| self.target.locate(self.module, resource).map(|(at, _)| at);
        let unit = Unit { texture: place(texture.variable)?, sampler: sampler.map(place).transpose()?, first_mip };
        u8::try_from(unit.number(self.units))
            .map_err(|_| error!(Limit, "there may be 256 pairings of a texture and a sampler"))
    }

    /// The variable for a texture with a sampler or without one.
    fn paired(&mut self, texture: Texture, sampler: Option<Global>, first_mip: bool) -> Result<Value> {
        let name = self.once(Item::Texture(texture.variable, sampler, first_mip), |this| {
            let (layout, qualifiers) = match texture.class {
                ImageClass::Storage { format, access } => {
                    let format = format_name(if texture.split.is_some() { StorageFormat::Rgba16Uint } else { format })?;
                    let slot = this.target.locate(this.module, texture.variable)?.1;
                    (format!("{slot}, {format}"), qualifiers(access, this.shared.contains(Barrier::TEXTURE)))
                }
                _ => (this.unit(texture, sampler, first_mip)?.to_string(), String::new()),
            };
            if texture.dim == ImageDimension::Cube && texture.arrayed {
                this.require_on_es(&["EXT_texture_cube_map_array", "OES_texture_cube_map_array"], 320);
            }
            let ty = texture.type_name(sampler.is_some_and(|sampler| this.compares(sampler)));
            let (name, precision) =
                (this.resource_name(texture.variable), if this.target.is_es() { "highp " } else { "" });
            this.declare(format_args!("layout(binding = {layout}) {qualifiers}uniform {precision}{ty} {name}"));
            Ok(name)
        });
        name.map(Value::variable)
    }

    /// Its samples if it has several, and otherwise its mips. GLSL 4.30 cannot ask for the first, nor GLSL ES for either.
    fn count(&mut self, texture: Texture, name: &Value) -> Result<Value> {
        if !self.target.is_es() && !texture.class.is_multisampled() {
            return Ok(call!("uint(textureQueryLevels({name}))"));
        }
        let unit = self.unit(texture, self.usual_sampler(texture, true), false)?.into();
        let name = self.once(Item::Count(unit), |this| {
            this.declare(format_args!("uniform uint {}", count_uniform(unit)));
            Ok(count_uniform(unit))
        });
        name.map(Value::variable)
    }
}

/// Loads, stores and queries.
impl Writer<'_> {
    /// A mip or a sample that the texture has, as an `int` whose text may be repeated.
    fn existing(&mut self, texture: Texture, name: &Value, index: Expr) -> Result<Value> {
        if self.integer(index) == Some(0) {
            return Ok(call!("0"));
        }
        let index = match self.get(index)?.text {
            index if self.is_trusted => call!("int({index})"),
            index => call!("int(min(uint({index}), {} - 1u))", self.count(texture, name)?),
        };
        Ok(self.step("int", &index))
    }

    fn address(&mut self, texture: Texture, scalar: Scalar, coordinate: Expr, layer: Option<Expr>) -> Result<Value> {
        let mut parts = vec![self.get(coordinate)?];
        parts.extend(texture.is_flattened.then(|| call!("0")));
        parts.extend(layer.map(|layer| self.get(layer)).transpose()?);
        Ok(Value::call(texture.extent(scalar), &Vec::from_iter(&parts)))
    }

    pub(super) fn measure(&mut self, image: Expr, query: ImageQuery) -> Result<Value> {
        let texture = self.texture(image)?;
        let name = self.paired(texture, self.usual_sampler(texture, true), false)?;
        Ok(match query {
            ImageQuery::NumLevels | ImageQuery::NumSamples => self.count(texture, &name)?,
            ImageQuery::NumLayers => call!("uint({})", texture.size(&name, None).component(texture.sides() as usize)),
            ImageQuery::Size { level } => {
                let level = level.map(|level| self.existing(texture, &name, level)).transpose()?;
                let sides = texture.sides() - u32::from(texture.is_flattened);
                Value::call(Shape::new(sides, Scalar::U32), &[&texture.size(&name, level.as_ref())])
            }
        })
    }

    /// A storage texture and a place in it, which OpenGL itself keeps in range.
    pub(super) fn stored_texel(&mut self, image: Expr, coordinate: Expr, layer: Option<Expr>) -> Result<[Value; 2]> {
        let texture = self.texture(image)?;
        Ok([self.paired(texture, None, false)?, self.address(texture, Scalar::I32, coordinate, layer)?])
    }

    pub(super) fn store_texel(
        &mut self,
        image: Expr,
        coordinate: Expr,
        layer: Option<Expr>,
        texel: Expr,
    ) -> Result<()> {
        let ([name, at], mut value) = (self.stored_texel(image, coordinate, layer)?, self.get(texel)?);
        if self.texture(image)?.split.is_some() {
            let bits = value.bitcast(self.shape(texel), Scalar::U32);
            value = operation!("({bits}.xxyy >> uvec4(0, 16, 0, 16)) & 0xffffu");
        }
        self.perform(Value::call("imageStore", &[&name, &at, &value]), None)
    }

    pub(super) fn texel(
        &mut self,
        image: Expr,
        coordinate: Expr,
        layer: Option<Expr>,
        sample: Option<Expr>,
        level: Option<Expr>,
    ) -> Result<Value> {
        let texture = self.texture(image)?;
        if texture.is_storage() {
            let [name, at] = self.stored_texel(image, coordinate, layer)?;
            let texel = Value::call("imageLoad", &[&name, &at]);
            let Some(scalar) = texture.split else { return Ok(texel) };
            let halves = self.step("uvec4", &texel);
            let channels = operation!("{halves}.xz | {halves}.yw << 16u").bitcast(Shape::new(2, Scalar::U32), scalar);
            return Ok(call!("{}({}, 0, 1)", Shape::new(4, scalar), channels.text));
        }
        let name = self.paired(texture, self.usual_sampler(texture, false), false)?;
        let index = sample.or(level).map_or(Ok(call!("0")), |index| self.existing(texture, &name, index))?;
        let at = match self.is_trusted {
            true => self.address(texture, Scalar::I32, coordinate, layer)?,
            false => {
                let (at, size) =
                    (self.address(texture, Scalar::U32, coordinate, layer)?, texture.size(&name, Some(&index)));
                call!("{}(min({at}, {}({size}) - 1u))", texture.extent(Scalar::I32), texture.extent(Scalar::U32))
            }
        };
        let texel = Value::call("texelFetch", &[&name, &at, &index]);
        Ok(if texture.class.is_depth() { texel.component(0) } else { texel })
    }
}

/// Sampling.
impl Writer<'_> {
    /// The end of the function's name, and its arguments for the level.
    fn level(&mut self, level: SampleLevel) -> Result<(&'static str, Vec<Value>)> {
        Ok(match level {
            SampleLevel::Auto | SampleLevel::Bias(_) => ("", Vec::new()),
            SampleLevel::Zero => ("Lod", vec![call!("0.0")]),
            // The level of a depth texture is an integer.
            SampleLevel::Exact(level) => ("Lod", vec![self.convert(level, Scalar::F32)?]),
            SampleLevel::Gradient { x, y } => ("Grad", vec![self.get(x)?, self.get(y)?]),
        })
    }

    /// As [`Self::level`], to compare with mip 0. Core GLSL takes a level only for a single 2D image, and no gradients for
    /// a cube array, whose mip is left to its sampler.
    fn first_shadow_level(&mut self, texture: Texture) -> Result<(&'static str, Vec<Value>)> {
        let size = match (texture.dim, texture.arrayed) {
            (ImageDimension::D2, false) => return self.level(SampleLevel::Zero),
            _ if self.target.shadow_lod => {
                self.require("EXT_texture_shadow_lod");
                return self.level(SampleLevel::Zero);
            }
            (ImageDimension::Cube, true) => return self.level(SampleLevel::Auto),
            (ImageDimension::Cube, false) => 3,
            _ => 2,
        };
        Ok(("Grad", vec![call!("vec{size}(0.0)"); 2]))
    }

    pub(super) fn sample(&mut self, expression: &Expression) -> Result<Value> {
        let Expression::ImageSample {
            image,
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge,
        } = *expression
        else {
            return Err(lacking(expression));
        };
        let (texture, mut at) = (self.texture(image)?, self.get(coordinate)?);
        let (way, levels) = match level {
            _ if gather.is_some() => ("Gather", Vec::new()),
            SampleLevel::Zero if depth_ref.is_some() => self.first_shadow_level(texture)?,
            // GLSL ES has an offset for an array of shadows only with gradients.
            SampleLevel::Auto if self.target.is_es() && texture.arrayed && depth_ref.and(offset).is_some() => {
                at = self.share(coordinate)?;
                ("Grad", vec![call!("dFdx({at})"), call!("dFdy({at})")])
            }
            other => self.level(other)?,
        };
        let first_mip = level == SampleLevel::Zero && way.is_empty();
        let name = self.paired(texture, Some(variable(self.frame.function, sampler)?), first_mip)?;
        if clamp_to_edge {
            let edge = self.step("vec2", &operation!("0.5 / vec2({})", texture.size(&name, None)));
            at = call!("clamp({}, {edge}, 1.0 - {edge})", at.text);
        }

        let (mut parts, mut reference) = (vec![at], depth_ref.map(|value| self.get(value)).transpose()?);
        parts.extend(texture.is_flattened.then(|| call!("0.0")));
        parts.extend(array_index.map(|layer| self.get(layer)).transpose()?);
        let count = |parts: &[Value]| self.shape(coordinate).count() + parts.len() - 1;
        parts.extend(reference.take_if(|_| gather.is_none() && count(&parts) < 4));
        let at = match parts.len() {
            1 => parts.remove(0),
            _ => Value::call(format_args!("vec{}", count(&parts)), &Vec::from_iter(&parts)),
        };

        let mut arguments = Vec::from_iter([name, at].into_iter().chain(reference).chain(levels));
        arguments.extend(offset.map(|offset| self.get(offset)).transpose()?);
        if let SampleLevel::Bias(bias) = level {
            arguments.push(self.get(bias)?);
        }
        arguments.extend(gather.filter(|_| depth_ref.is_none()).map(|channel| call!("{}", channel as u8)));
        let function = format_args!("texture{way}{}", if offset.is_some() { "Offset" } else { "" });
        let value = Value::call(function, &Vec::from_iter(&arguments));
        Ok(if texture.class.is_depth() && depth_ref.is_none() && gather.is_none() { value.component(0) } else { value })
    }
}
