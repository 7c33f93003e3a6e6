//! Loading, storing and measuring textures.

use super::{
    binary::{Id, Instruction},
    function::{Body, Pointer, Reference},
    malformed,
    types::Image,
};
use crate::{Error, Result, ir::Expr};
use naga::{
    AtomicFunction, BinaryOperator as B, BuiltIn, Expression, ImageClass, ImageDimension, ImageQuery, Literal, Scalar,
    Statement, TypeInner,
};
use spirv::{Dim, ImageOperands as Operands, Op};

/// One texture of an array, or the only one.
#[derive(Clone, Copy)]
pub(super) struct Texture {
    pub value: Expr,
    pub element: u32,
    pub declared: Image,
    /// The coordinates before the layer.
    pub dimensions: u32,
    pub arrayed: bool,
    pub class: ImageClass,
}

/// The optional operands of an instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct Extras {
    pub bias: Option<Id>,
    pub level: Option<Id>,
    pub gradients: Option<[Id; 2]>,
    pub offset: Option<Id>,
    /// An array, with one for each texel of a gather.
    pub offsets: Option<Id>,
    sample: Option<Id>,
}

impl Extras {
    pub fn at(it: Instruction, index: usize) -> Result<Self> {
        let mask = Operands::from_bits_retain(it.operands.get(index).copied().unwrap_or(0));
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
            offsets: take(Operands::CONST_OFFSETS | Operands::OFFSETS),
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

    pub fn resource(&self, id: Id) -> Result<[Pointer; 2]> {
        match self.reference(id) {
            Some(Reference::Resource(pair)) => Ok(pair),
            _ => Err(Error::not_portable("a choice between textures or samplers")),
        }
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
            let position = self.reader.implied(&mut self.b, BuiltIn::Position { invariant: false });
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
        let value = self.b.convert(value, texture.declared.scalar);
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
            Op::AtomicExchange => {
                return Err(Error::not_portable("`imageAtomicExchange` or `InterlockedExchange` on an image"));
            }
            Op::AtomicCompareExchange => {
                return Err(Error::not_portable("`imageAtomicCompSwap` or `InterlockedCompareExchange` on an image"));
            }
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
