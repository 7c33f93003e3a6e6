//! Types, with the layout that their decorations give them.

use super::{
    Reader,
    binary::{Id, Instruction},
    declarations::{Declarations, Target},
    malformed,
    tables::UNSIZED,
};
use crate::{
    Error, Member, Result, Scalar, Struct, Type,
    ir::{Builder, Ty, shaped},
    limits,
};
use naga::{ArraySize, Span, StructMember, TypeInner};
use spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};
use std::num::NonZero;

const MAX_TYPE_BYTES: u32 = 1 << 30;

pub(super) enum Declaration {
    Void,
    Data(Data),
    Pointer(StorageClass, Id),
    Resource(Resource),
    /// It is an error only once it is used.
    Unusable(Error),
}

pub(super) struct Data {
    pub layout: Type,
    /// The types of its members, or that of its elements.
    pub parts: Vec<Id>,
    /// In WGSL.
    alignment: u32,
    /// The arrays and structs inside one another.
    pub depth: usize,
    /// Whether WGSL can state its layout.
    pub is_plain: bool,
    /// Whether it also keeps the rules for a uniform buffer.
    pub is_uniform: bool,
    pub has_array: bool,
    /// Whether all its numbers have 32 bits.
    pub is_of_words: bool,
}

/// A texture, a sampler or both, or an array of them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Resource {
    /// None for a sampler alone.
    pub image: Option<Image>,
    pub count: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Image {
    pub scalar: naga::Scalar,
    pub dim: Dim,
    pub is_depth: bool,
    pub arrayed: bool,
    pub multi: bool,
    pub is_storage: bool,
    pub format: ImageFormat,
}

impl Scalar {
    pub(super) fn in_ir(self) -> naga::Scalar {
        match self {
            Self::Float => naga::Scalar::F32,
            Self::Uint => naga::Scalar::U32,
            Self::Sint => naga::Scalar::I32,
            Self::Bool => naga::Scalar::BOOL,
            Self::Half => naga::Scalar::F16,
            Self::Uint64 => naga::Scalar::U64,
            Self::Sint64 => naga::Scalar::I64,
        }
    }
}

impl Type {
    /// The scalar and the number of components of a scalar or vector.
    pub(super) fn components(&self) -> Option<(Scalar, u32)> {
        match *self {
            Self::Scalar(scalar) => Some((scalar, 1)),
            Self::Vector { scalar, size } => Some((scalar, size)),
            _ => None,
        }
    }

    /// Whether it is a block whose last array ends with the buffer.
    pub(super) fn is_open(&self) -> bool {
        matches!(self, Self::Struct(it) if matches!(it.members.last().map(|it| &it.ty), Some(Self::Array { count: None, .. })))
    }

    /// With this layout for the matrices that it is made of, if they have another.
    fn with_matrices(&self, stride: u32, row_major: bool) -> Option<Self> {
        match *self {
            Self::Matrix { scalar, columns, rows, .. } => {
                Some(Self::Matrix { scalar, columns, rows, stride, row_major }).filter(|new| new != self)
            }
            Self::Array { ref element, count, stride: apart } => {
                Some(Self::Array { element: element.with_matrices(stride, row_major)?.into(), count, stride: apart })
            }
            _ => None,
        }
    }
}

impl Data {
    /// A scalar, or a vector or matrix with so many `rows`.
    fn leaf(layout: Type, scalar: Scalar, rows: u32) -> Self {
        Self {
            layout,
            parts: Vec::new(),
            alignment: scalar.bytes() * rows.next_power_of_two(),
            depth: 0,
            is_plain: true,
            is_uniform: true,
            has_array: false,
            is_of_words: scalar.bytes() == 4,
        }
    }
}

impl Declarations<'_> {
    pub fn declaration(&self, id: Id) -> Result<&Declaration> {
        match self.types.get(&id) {
            Some(Declaration::Unusable(error)) => Err(error.clone()),
            Some(declaration) => Ok(declaration),
            None => Err(Error::not_portable(format_args!("the SPIR-V type %{id}, which is of an extension,"))),
        }
    }

    pub fn data(&self, id: Id) -> Result<&Data> {
        match self.declaration(id)? {
            Declaration::Data(data) => Ok(data),
            Declaration::Pointer(..) => Err(Error::not_portable("a buffer reference, or a pointer as a value,")),
            _ => Err(Error::not_portable("a texture or sampler in a variable, a struct or a result")),
        }
    }

    pub fn resource(&self, id: Id) -> Option<Resource> {
        if let Some(Declaration::Resource(resource)) = self.types.get(&id) { Some(*resource) } else { None }
    }

    pub fn pointee(&self, id: Id) -> Result<Id> {
        match self.types.get(&id) {
            Some(&Declaration::Pointer(_, pointee)) => Ok(pointee),
            _ => Err(malformed(format_args!("%{id} is no pointer type"))),
        }
    }

    /// The scalar and the number of components of a type that must be a scalar or vector.
    pub fn shape(&self, id: Id) -> Result<(naga::Scalar, u32)> {
        let shape = self
            .data(id)?
            .layout
            .components()
            .ok_or_else(|| malformed(format_args!("%{id} is no scalar or vector")))?;
        Ok((shape.0.in_ir(), shape.1))
    }

    pub(super) fn declare_type(&mut self, it: Instruction) -> Result<()> {
        match (it.op, it.operands) {
            (Op::TypeInt, &[id, 16, ..]) => _ = self.short_integers.insert(id),
            (Op::TypeVector, &[id, part, ..]) if self.short_integers.contains(&part) => {
                _ = self.short_integers.insert(id)
            }
            _ => {}
        }
        let declaration = match self.read_type(it) {
            Ok(None) => return Ok(()),
            Ok(Some(declaration)) => declaration,
            Err(error) if error.kind == crate::ErrorKind::Unsupported => Declaration::Unusable(error),
            Err(error) => return Err(error),
        };
        if let Declaration::Data(data) = &declaration {
            limits::check_type_depth(data.depth)?;
            ensure!(data.layout.size() <= MAX_TYPE_BYTES, Limit, "a type may take {MAX_TYPE_BYTES} bytes");
        }
        // A second type with one id could hold itself.
        match self.types.insert(it.at(0)?, declaration) {
            Some(Declaration::Unusable(_)) | None => Ok(()),
            Some(_) => Err(malformed("a type is declared twice")),
        }
    }

    fn read_type(&self, it: Instruction) -> Result<Option<Declaration>> {
        let scalar = |scalar| Data::leaf(Type::Scalar(scalar), scalar, 1);
        let resource = |image| Ok(Some(Declaration::Resource(Resource { image, count: None })));
        let count = || {
            it.at(2).ok().filter(|count| (2..=4).contains(count)).ok_or_else(|| Error::not_portable("a long vector"))
        };
        Ok(Some(Declaration::Data(match it.op {
            Op::TypeVoid => return Ok(Some(Declaration::Void)),
            Op::TypeBool => scalar(Scalar::Bool),
            Op::TypeInt => scalar(match (it.at(1)?, it.at(2)?) {
                (32, 0) => Scalar::Uint,
                (32, _) => Scalar::Sint,
                (64, 0) => Scalar::Uint64,
                (64, _) => Scalar::Sint64,
                (bits, _) => return Err(Error::not_portable(format_args!("an integer of {bits} bits"))),
            }),
            Op::TypeFloat => scalar(match (it.at(1)?, it.from(2)) {
                (32, []) => Scalar::Float,
                (16, []) => Scalar::Half,
                (16, _) => return Err(Error::not_portable("a `bfloat16_t`")),
                (bits, _) => return Err(Error::not_portable(format_args!("a float of {bits} bits"))),
            }),
            Op::TypeVector | Op::TypeMatrix => match (it.op, &self.data(it.at(1)?)?.layout, count()?) {
                (Op::TypeVector, &Type::Scalar(scalar), size) => {
                    Data::leaf(Type::Vector { scalar, size }, scalar, size)
                }
                (
                    Op::TypeMatrix,
                    &Type::Vector { scalar: scalar @ (Scalar::Float | Scalar::Half), size: rows },
                    columns,
                ) => {
                    let stride = scalar.bytes() * rows.next_power_of_two();
                    Data::leaf(Type::Matrix { scalar, columns, rows, stride, row_major: false }, scalar, rows)
                }
                _ => return Err(malformed("a vector or matrix has the wrong components")),
            },
            Op::TypeArray | Op::TypeRuntimeArray => {
                let count = if it.op == Op::TypeArray { Some(self.number(it.at(2)?)?) } else { None };
                ensure!(count != Some(0), Invalid, "an array has no elements");
                match self.resource(it.at(1)?) {
                    Some(one @ Resource { count: None, .. }) => {
                        return Ok(Some(Declaration::Resource(Resource { count: count.or(Some(UNSIZED)), ..one })));
                    }
                    Some(_) => return Err(Error::not_portable("an array of arrays of textures")),
                    None => self.array(it.at(0)?, it.at(1)?, count)?,
                }
            }
            Op::TypeStruct => self.structure(it.at(0)?, it.from(1))?,
            Op::TypePointer => {
                let class = StorageClass::from_u32(it.at(1)?).ok_or_else(|| malformed("a storage class is unknown"))?;
                return Ok(Some(Declaration::Pointer(class, it.at(2)?)));
            }
            Op::TypeSampler => return resource(None),
            Op::TypeSampledImage => {
                return self
                    .declaration(it.at(1)?)
                    .and_then(|_| resource(self.resource(it.at(1)?).and_then(|it| it.image)));
            }
            Op::TypeImage => return resource(Some(self.image(it)?)),
            Op::TypeForwardPointer => return Err(Error::not_portable("a buffer reference")),
            Op::TypeAccelerationStructureKHR | Op::TypeRayQueryKHR => return Err(Error::only_in_wgsl("a ray query")),
            _ => return Ok(None),
        })))
    }

    fn image(&self, it: Instruction) -> Result<Image> {
        let dim = match Dim::from_u32(it.at(2)?) {
            Some(dim @ (Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimCube | Dim::DimSubpassData)) => dim,
            Some(Dim::DimBuffer) => {
                return Err(Error::not_portable("a texel buffer, such as `samplerBuffer` or `Buffer<T>`,"));
            }
            _ => return Err(Error::not_portable("a rectangle or tile texture")),
        };
        let scalar = self.shape(it.at(1)?)?.0;
        if scalar.width == 8 {
            return Err(Error::not_portable("a texture of 64-bit integers"));
        }
        Ok(Image {
            scalar: naga::Scalar { width: 4, ..scalar },
            dim,
            is_depth: it.at(3)? == 1,
            arrayed: it.at(4)? != 0,
            multi: it.at(5)? != 0,
            is_storage: it.at(6)? == 2 && dim != Dim::DimSubpassData,
            format: ImageFormat::from_u32(it.at(7)?).unwrap_or(ImageFormat::Unknown),
        })
    }

    /// The offset or the stride of `inner`. One that is too fine for it is for a `bool`, which no buffer holds.
    fn bytes(&self, target: Target, decoration: Decoration, inner: &Data) -> Option<u32> {
        self.decoration(target, decoration).filter(|bytes| bytes.is_multiple_of(4) || !inner.is_of_words)
    }

    fn array(&self, id: Id, element: Id, count: Option<u32>) -> Result<Data> {
        let inner = self.data(element)?;
        let natural = inner.layout.size().next_multiple_of(inner.alignment);
        let stride =
            self.bytes((id, None), Decoration::ArrayStride, inner).filter(|&stride| stride > 0).unwrap_or(natural);

        Ok(Data {
            layout: Type::Array { element: inner.layout.clone().into(), count, stride },
            parts: vec![element],
            alignment: inner.alignment,
            depth: inner.depth + 1,
            is_plain: inner.is_plain && stride == natural,
            is_uniform: inner.is_uniform && stride.is_multiple_of(16),
            has_array: true,
            is_of_words: inner.is_of_words,
        })
    }

    fn structure(&self, id: Id, parts: &[Id]) -> Result<Data> {
        // WGSL has no empty struct, so a value of one has a word.
        let (is_plain, alignment) = if parts.is_empty() { (false, 4) } else { (true, 1) };
        let mut this = Data {
            parts: parts.into(),
            is_plain,
            alignment,
            depth: 1,
            ..Data::leaf(Type::Scalar(Scalar::Uint), Scalar::Uint, 1)
        };
        let (mut members, mut end, mut uniform_end, mut is_aligned) = (Vec::new(), 0u32, 0, true);
        for (index, &part) in (0..).zip(parts) {
            let (inner, member) = (self.data(part)?, (id, Some(index)));
            let offset = self.bytes(member, Decoration::Offset, inner).unwrap_or(end.next_multiple_of(inner.alignment));
            let stride = self.decoration(member, Decoration::MatrixStride);
            let changed =
                stride.and_then(|stride| inner.layout.with_matrices(stride, self.has(member, Decoration::RowMajor)));
            let (is_same, ty) = (changed.is_none(), changed.unwrap_or_else(|| inner.layout.clone()));
            ensure!(offset.max(ty.size()) <= MAX_TYPE_BYTES, Limit, "a type may take {MAX_TYPE_BYTES} bytes");

            let is_in_place = offset >= end && offset.is_multiple_of(inner.alignment) && (index > 0 || offset == 0);
            is_aligned &= offset.is_multiple_of(inner.alignment);
            this.is_plain &= inner.is_plain && is_same && is_in_place;
            this.is_uniform &=
                inner.is_uniform && offset >= uniform_end && (inner.depth == 0 || offset.is_multiple_of(16));
            this.has_array |= inner.has_array;
            this.is_of_words &= inner.is_of_words;
            (this.alignment, this.depth) = (this.alignment.max(inner.alignment), this.depth.max(inner.depth + 1));
            end = end.max(offset + ty.size());
            uniform_end = if inner.depth > 0 { end.next_multiple_of(16) } else { end };
            members.push(Member {
                name: self.name(member).map_or_else(|| format!("member{index}"), String::from),
                offset,
                ty,
            });
        }
        let name = self.name((id, None)).map_or_else(|| format!("Struct{id}"), String::from);
        let size = if is_aligned && members.first().is_some_and(|it| it.offset == 0) {
            end.next_multiple_of(this.alignment)
        } else {
            end
        };
        Ok(Data { layout: Type::Struct(Struct { name, members, size }.into()), ..this })
    }
}

impl Reader<'_> {
    /// The type of a value, which has its declared layout only if WGSL can state that.
    pub fn value_type(&mut self, b: &mut Builder, id: Id) -> Result<Ty> {
        if let Some(&ty) = self.types.get(&id) {
            return Ok(ty);
        }
        let (spirv, mut name) = (self.spirv, None);
        let data = spirv.data(id)?;
        let parts = data.parts.iter().map(|&part| Ok((self.value_type(b, part)?, spirv.data(part)?.alignment)));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let size =
            |ty: Ty| b.module.types[ty].inner.try_size(b.module.to_ctx()).unwrap_or(u32::MAX).min(MAX_TYPE_BYTES);
        let inner = match data.layout {
            Type::Scalar(scalar) => TypeInner::Scalar(scalar.in_ir()),
            Type::Vector { scalar, size } => shaped(Builder::vector_size(size), scalar.in_ir()),
            Type::Matrix { scalar, columns, rows, .. } => {
                let [columns, rows] =
                    [columns, rows].map(|count| Builder::vector_size(count).unwrap_or(naga::VectorSize::Quad));
                TypeInner::Matrix { columns, rows, scalar: scalar.in_ir() }
            }
            Type::Array { count, .. } => TypeInner::Array {
                base: parts[0].0,
                size: count.and_then(NonZero::new).map_or(ArraySize::Dynamic, ArraySize::Constant),
                stride: size(parts[0].0).next_multiple_of(data.alignment),
            },
            Type::Struct(ref whole) => {
                let mut end = 0u32;
                let members = whole.members.iter().zip(parts).map(|(member, (ty, alignment))| {
                    let offset = if data.is_plain { member.offset } else { end.next_multiple_of(alignment) };
                    end = (offset + size(ty)).min(MAX_TYPE_BYTES);
                    StructMember { name: Some(member.name.clone()), ty, binding: None, offset }
                });
                let mut members = Vec::from_iter(members);
                if members.is_empty() {
                    let ty = b.ty(TypeInner::Scalar(naga::Scalar::U32));
                    (members, end) =
                        (vec![StructMember { name: Some("unused".into()), ty, binding: None, offset: 0 }], 4);
                }
                name = Some(whole.name.clone());
                TypeInner::Struct { members, span: end.next_multiple_of(data.alignment) }
            }
        };
        let ty = b.module.types.insert(naga::Type { name, inner }, Span::UNDEFINED);
        self.types.insert(id, ty);
        Ok(ty)
    }
}
