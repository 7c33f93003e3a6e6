//! Sampling, loading, storing and measuring textures.

use super::{
    binary::{Id, Instruction},
    constants::Constant,
    function::{Body, Pointer, Reference, Root},
    malformed,
    types::Image,
};
use crate::{Error, Result, ir::Expr};
use naga::{
    AtomicFunction, BinaryOperator as B, Expression, ImageClass, ImageDimension, ImageQuery, Literal, MathFunction,
    SampleLevel, Scalar, Statement, SwitchCase, SwitchValue, SwizzleComponent, TypeInner,
};
use spirv::{Dim, ImageOperands as Operands, Op};

/// One texture of an array, or the only one.
#[derive(Clone, Copy)]
struct Texture {
    value: Expr,
    element: u32,
    declared: Image,
    /// The coordinates before the layer.
    dimensions: u32,
    arrayed: bool,
    class: ImageClass,
}

/// The optional operands of an instruction.
#[derive(Clone, Copy, Default)]
struct Extras {
    bias: Option<Id>,
    level: Option<Id>,
    gradients: Option<[Id; 2]>,
    offset: Option<Id>,
    sample: Option<Id>,
}

impl Extras {
    fn at(it: Instruction, index: usize) -> Result<Self> {
        let mask = Operands::from_bits_retain(it.operands.get(index).copied().unwrap_or(0));
        if mask.intersects(Operands::CONST_OFFSETS | Operands::OFFSETS) {
            return Err(Error::not_portable("`textureGatherOffsets`"));
        }
        if mask.contains(Operands::MIN_LOD) {
            return Err(Error::not_portable("a clamp of the mip level in the shader"));
        }
        let mut ids = it.from(index + 1).iter().copied();
        let mut take = |flags| mask.intersects(flags).then(|| ids.next()).flatten();
        Ok(Self {
            bias: take(Operands::BIAS),
            level: take(Operands::LOD),
            gradients: take(Operands::GRAD).zip(take(Operands::GRAD)).map(Into::into),
            offset: take(Operands::CONST_OFFSET | Operands::OFFSET),
            sample: take(Operands::SAMPLE),
        })
    }
}

impl Body<'_, '_> {
    /// Tells whether it was such an instruction.
    pub fn image(&mut self, it: Instruction) -> Result<bool> {
        let is_sample =
            (Op::ImageSampleImplicitLod as u32..=Op::ImageSampleProjDrefExplicitLod as u32).contains(&(it.op as u32));
        let operation = match it.op {
            Op::SampledImage | Op::Image => {
                let ([image, _], [_, sampler]) =
                    (self.resource(it.at(2)?)?, self.resource(it.at(it.operands.len().min(4) - 1)?)?);
                self.refer(it.at(1)?, Reference::Resource([image, sampler]));
                return Ok(true);
            }
            Op::ImageWrite => {
                let [image, _] = self.resource(it.at(0)?)?;
                return self
                    .with_texture(&image, &mut |this, texture| this.write(it, texture).map(|()| None))
                    .map(|_| true);
            }
            Op::ImageFetch | Op::ImageRead => Self::fetch,
            Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQuerySamples => Self::measure,
            _ if is_sample || matches!(it.op, Op::ImageGather | Op::ImageDrefGather) => Self::sample_any,
            _ => return Ok(false),
        };
        let [image, _] = self.resource(it.at(2)?)?;
        let value = self.with_texture(&image, &mut |this, texture| operation(this, it, texture).map(Some))?;
        let (value, (scalar, count)) =
            (value.ok_or_else(|| malformed("a texture gives nothing"))?, self.reader.spirv.shape(it.at(0)?)?);
        let value = self.b.resize(value, count);
        let value = self.b.convert(value, scalar);
        self.define(it.at(1)?, value);
        Ok(true)
    }

    fn resource(&self, id: Id) -> Result<[Pointer; 2]> {
        match self.reference(id) {
            Some(Reference::Resource(pair)) => Ok(pair),
            _ => Err(Error::not_portable("a choice between textures or samplers")),
        }
    }

    /// Adds `each` for the element that a pointer stands for or, if its index is computed, a `switch` over them all.
    fn with_element(
        &mut self,
        pointer: &Pointer,
        each: &mut impl FnMut(&mut Self, Id, u32) -> Result<Option<Expr>>,
    ) -> Result<Option<Expr>> {
        let Root::Global(id) = pointer.root else {
            return Err(Error::not_portable("a texture or sampler in a variable"));
        };
        let count = self.reader.spirv.resource(self.reader.variable(id)?.ty).and_then(|it| it.count).unwrap_or(1);
        let index = match pointer.path.first().map(|&index| self.reader.spirv.number(index).map_err(|_| index)) {
            None => return each(self, id, 0),
            _ if self.reader.is_table(id) => return each(self, id, 0),
            Some(Ok(element)) => return each(self, id, element.min(count - 1)),
            Some(Err(index)) => self.value(index)?,
        };
        let (selector, mut result, mut cases) = (self.b.convert(index, Scalar::U32), None, Vec::new());
        for element in 0..count {
            self.reader.spend(16)?;
            let (body, ()) = self.scoped(|this| {
                match (each(this, id, element)?, result) {
                    (Some(value), Some(variable)) => this.b.store(variable, value),
                    (value, _) => result = value.map(|value| this.b.hold("texel", value)),
                }
                Ok(())
            })?;
            let value = if element + 1 == count { SwitchValue::Default } else { SwitchValue::U32(element) };
            cases.push(SwitchCase { value, body, fall_through: false });
        }
        self.b.push(Statement::Switch { selector, cases });
        Ok(result.map(|variable| self.b.load(variable)))
    }

    fn with_texture(
        &mut self,
        pointer: &Pointer,
        each: &mut impl FnMut(&mut Self, Texture) -> Result<Option<Expr>>,
    ) -> Result<Option<Expr>> {
        self.with_element(pointer, &mut |this, id, element| {
            let declared = this.reader.spirv.resource(this.reader.variable(id)?.ty).and_then(|it| it.image);
            let value = this.bound(id, element, &pointer.path, false)?;
            let (Some(declared), &TypeInner::Image { dim, arrayed, class }) = (declared, this.b.type_of(value)) else {
                return Err(malformed(format_args!("%{id} is no texture")));
            };
            let dimensions = [ImageDimension::D1, ImageDimension::D2]
                .iter()
                .position(|&known| known == dim)
                .map_or(3, |at| at as u32 + 1);
            each(this, Texture { value, element, declared, dimensions, arrayed, class })
        })
    }

    fn sample_any(&mut self, it: Instruction, texture: Texture) -> Result<Expr> {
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
        let all = self.operand(it, 3)?;
        let mut coordinate = self.b.slice(all, 0, texture.dimensions);
        let mut depth_ref = compares.then(|| self.operand(it, 4)).transpose()?;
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
        // A constant one is signed, whatever its type says.
        let offset = extras.offset.and_then(|id| self.reader.spirv.constant(id).ok()).map(|constant| {
            let part = |index| self.b.literal(None, Literal::I32(constant.part(index).bits().cast_signed()));
            let parts = (0..texture.dimensions).map(part).collect();
            self.b.vector(parts)
        });
        if let Some(texels) = extras.offset.filter(|_| offset.is_none()) {
            let texels = self.value(texels)?;
            ensure!(is_gather, Invalid, "the offset of a sample must be constant");
            let size =
                self.b.add(Expression::ImageQuery { image: texture.value, query: ImageQuery::Size { level: None } });
            let [texels, size] = [texels, size].map(|value| self.b.convert(value, Scalar::F32));
            let shift = self.b.binary(texels, B::Divide, size);
            coordinate = self.b.binary(coordinate, B::Add, shift);
        }
        let is_depth = texture.class.is_depth();
        let level = match extras {
            _ if is_gather => SampleLevel::Zero,
            Extras { level: Some(level), .. } if self.is_zero(level) => SampleLevel::Zero,
            Extras { gradients: Some(both), .. } if compares && both.iter().all(|&id| self.is_zero(id)) => {
                SampleLevel::Zero
            }
            Extras { level: None, gradients: None, bias, .. } if bias.is_none_or(|bias| self.is_zero(bias)) => {
                SampleLevel::Auto
            }
            _ if compares => {
                return Err(Error::not_portable("a comparison with a bias, with gradients or at a mip other than 0"));
            }
            Extras { level: Some(level), .. } => SampleLevel::Exact(
                self.value(level).map(|it| self.b.convert(it, if is_depth { Scalar::I32 } else { Scalar::F32 }))?,
            ),
            Extras { gradients: Some([x, y]), .. } => SampleLevel::Gradient { x: self.value(x)?, y: self.value(y)? },
            Extras { bias, .. } => SampleLevel::Bias(self.value(bias.unwrap_or_default())?),
        };
        let component =
            if it.op == Op::ImageGather && !is_depth { self.reader.spirv.number(it.at(4)?)?.min(3) } else { 0 };
        let (image, gather) = (texture.value, is_gather.then(|| SwizzleComponent::from_index(component)));
        let sample = Expression::ImageSample {
            image,
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge: false,
        };
        Ok(self.b.add(sample))
    }

    /// The coordinates and the layer of a texel.
    fn texel(&mut self, all: Id, texture: Texture) -> Result<(Expr, Option<Expr>)> {
        let all = self.value(all).map(|all| self.b.signed_as(all, Some(Scalar::I32)))?;
        Ok((self.b.slice(all, 0, texture.dimensions), texture.arrayed.then(|| self.b.part(all, texture.dimensions))))
    }

    fn fetch(&mut self, it: Instruction, texture: Texture) -> Result<Expr> {
        let ((mut coordinate, array_index), extras) = (self.texel(it.at(3)?, texture)?, Extras::at(it, 4)?);
        let mut offset = extras.offset.map(|id| self.value(id)).transpose()?;
        // An input attachment is a texture that is read at the fragment's own place.
        if texture.declared.dim == Dim::DimSubpassData {
            let position = self.reader.position(&mut self.b);
            let position = self.b.load(position);
            offset = Some(self.b.slice(position, 0, 2));
        }
        if let Some(offset) = offset {
            let offset = self.b.convert(offset, Scalar::I32);
            coordinate = self.b.binary(coordinate, B::Add, offset);
        }
        let level = match extras.level {
            _ if !texture.class.is_mipmapped() => None,
            Some(level) => Some(self.value(level)?),
            None => Some(self.b.literal(None, Literal::I32(0))),
        };
        let sample = extras.sample.map(|id| self.value(id)).transpose()?;
        Ok(self.b.add(Expression::ImageLoad { image: texture.value, coordinate, array_index, sample, level }))
    }

    fn write(&mut self, it: Instruction, texture: Texture) -> Result<()> {
        let ((coordinate, array_index), value) = (self.texel(it.at(1)?, texture)?, self.operand(it, 2)?);
        let value = self.b.resize(value, 4);
        let value = self.b.signed_as(value, Some(texture.declared.scalar));
        self.b.push(Statement::ImageStore { image: texture.value, coordinate, array_index, value });
        Ok(())
    }

    pub fn texel_atomic(&mut self, it: Instruction, [image, coordinates]: [Id; 2]) -> Result<()> {
        let fun = match it.op {
            Op::AtomicIAdd => AtomicFunction::Add,
            Op::AtomicSMin | Op::AtomicUMin => AtomicFunction::Min,
            Op::AtomicSMax | Op::AtomicUMax => AtomicFunction::Max,
            Op::AtomicAnd => AtomicFunction::And,
            Op::AtomicOr => AtomicFunction::InclusiveOr,
            Op::AtomicXor => AtomicFunction::ExclusiveOr,
            other => return Err(Error::not_portable(format_args!("Op{other:?} on an image"))),
        };
        let mut change = |this: &mut Self, texture: Texture| {
            let ((coordinate, array_index), value) = (this.texel(coordinates, texture)?, this.operand(it, 5)?);
            let value = this.b.signed_as(value, Some(texture.declared.scalar));
            this.b.push(Statement::ImageAtomic { image: texture.value, coordinate, array_index, fun, value });
            Ok(None)
        };
        self.with_texture(&self.pointer(image)?, &mut change).map(drop)
    }

    fn measure(&mut self, it: Instruction, texture: Texture) -> Result<Expr> {
        let query = match it.op {
            Op::ImageQueryLevels => ImageQuery::NumLevels,
            Op::ImageQuerySamples => ImageQuery::NumSamples,
            Op::ImageQuerySizeLod => ImageQuery::Size { level: Some(self.operand(it, 3)?) },
            _ => ImageQuery::Size { level: None },
        };
        let answer = self.b.add(Expression::ImageQuery { image: texture.value, query });
        if !(matches!(query, ImageQuery::Size { .. }) && texture.declared.arrayed) {
            return Ok(answer);
        }
        let mut layers = self.b.add(Expression::ImageQuery { image: texture.value, query: ImageQuery::NumLayers });
        if texture.declared.is_storage && texture.declared.dim == Dim::DimCube {
            layers = self.b.with_uint(layers, B::Divide, 6);
        }
        let mut sizes = self.b.components(answer);
        sizes.push(layers);
        Ok(self.b.vector(sizes))
    }
}
