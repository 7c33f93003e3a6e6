//! Reading and writing values in a buffer that is declared as plain 32-bit words, so that any layout can be followed.

use super::{Builder, Expr, Ty, shaped};
use crate::{Result, Type};
use naga::{
    ArraySize, BinaryOperator as Op, Expression, Function, Handle, MathFunction, Scalar, TypeInner, VectorSize,
};
use std::num::NonZero;

/// Arrays of more words than this are copied by a loop.
const UNROLLED_WORDS: u32 = 64;

/// How the words are declared, with a pointer to them all.
#[derive(Clone, Copy)]
pub(crate) enum Buffer {
    /// An array of integers, which may be atomic.
    Words(Expr),
    /// An array of `vec4u`, since uniform data would pad single words. It may be a value.
    Rows(Expr),
    /// A struct of this many `u32`, since immediates can hold no array.
    Fields(Expr, u32),
    /// A function that takes this value and an index, and gives the word.
    Fetched(Handle<Function>, Expr),
}

/// A value in a buffer.
#[derive(Clone)]
pub(crate) struct Place {
    buffer: Buffer,
    pub layout: Type,
    /// Its first word.
    fixed: u32,
    /// Added to `fixed`.
    varying: Option<Expr>,
    /// Whether `varying` is a whole number of rows.
    whole_rows: bool,
    /// The words from one component to the next, which in a column of a row-major matrix is not 1.
    step: u32,
}

impl Builder<'_> {
    pub fn array_type(&mut self, element: TypeInner, count: Option<u32>) -> Ty {
        let stride = element.size(self.module.to_ctx());
        let size = count.map_or(ArraySize::Dynamic, |count| {
            ArraySize::Constant(NonZero::new(count).unwrap_or(NonZero::<u32>::MIN))
        });
        let base = self.ty(element);
        self.ty(TypeInner::Array { base, size, stride })
    }

    /// The type of [`Buffer::Rows`].
    pub fn rows_type(&mut self, bytes: u32) -> Ty {
        self.array_type(shaped(Some(VectorSize::Quad), Scalar::U32), Some(bytes.div_ceil(16)))
    }

    /// The type of the part with this index.
    pub fn part_type(&mut self, ty: Ty, index: u32) -> Ty {
        match self.module.types[ty].inner {
            TypeInner::Struct { ref members, .. } => members.get(index as usize).map_or(ty, |member| member.ty),
            TypeInner::Array { base, .. } => base,
            TypeInner::Matrix { rows, scalar, .. } => self.ty(shaped(Some(rows), scalar)),
            TypeInner::Vector { scalar, .. } => self.ty(shaped(None, scalar)),
            _ => ty,
        }
    }
}

impl Place {
    pub fn new(buffer: Buffer, layout: Type) -> Self {
        Self { buffer, layout, fixed: 0, varying: None, whole_rows: true, step: 1 }
    }

    /// The place so many words further on.
    pub fn after(self, words: u32) -> Self {
        Self { fixed: self.fixed.wrapping_add(words), ..self }
    }

    /// The same for a place that is not computed, and a number of words that is, and makes whole rows.
    #[cfg(feature = "hlsl-out")]
    pub fn after_rows(self, words: Expr) -> Self {
        Self { varying: Some(words), ..self }
    }

    /// Its first word, unless that is computed.
    pub fn fixed_offset(&self) -> Option<u32> {
        self.varying.is_none().then_some(self.fixed)
    }

    /// The whole buffer.
    pub fn all(&self) -> Expr {
        let (Buffer::Words(all) | Buffer::Rows(all) | Buffer::Fields(all, _) | Buffer::Fetched(_, all)) = self.buffer;
        all
    }

    /// The first element of an array, matrix or vector, and the words from one to the next.
    fn elements(&self) -> Result<(Self, u32)> {
        let (layout, stride, step) = match self.layout {
            Type::Array { ref element, stride, .. } => (Type::clone(element), stride / 4, 1),
            Type::Matrix { rows, stride, row_major, .. } => {
                let column = Type::Vector { scalar: crate::Scalar::Float, size: rows };
                if row_major { (column, 1, stride / 4) } else { (column, stride / 4, 1) }
            }
            Type::Vector { scalar, .. } => (Type::Scalar(scalar), self.step, 1),
            _ => return Err(error!(Invalid, "{} has no elements", self.layout)),
        };
        Ok((Self { layout, step, ..*self }, stride))
    }

    pub fn part(&self, index: u32) -> Result<Self> {
        if let Type::Struct(whole) = &self.layout {
            let member = whole.members.get(index as usize);
            let member = member.ok_or_else(|| error!(Invalid, "{} has no member {index}", whole.name))?;
            return Ok(Self { layout: member.ty.clone(), fixed: self.fixed.wrapping_add(member.offset / 4), ..*self });
        }
        let (first, stride) = self.elements()?;
        Ok(Self { fixed: first.fixed.wrapping_add(index.wrapping_mul(stride)), ..first })
    }

    pub fn element(&self, b: &mut Builder, index: Expr) -> Result<Self> {
        let ((first, stride), index) = (self.elements()?, b.convert(index, Scalar::U32));
        let offset = if stride == 1 { index } else { b.with_uint(index, Op::Multiply, stride) };
        let varying = Some(self.varying.map_or(offset, |outer| b.binary(outer, Op::Add, offset)));
        Ok(Self { varying, whole_rows: self.whole_rows && stride.is_multiple_of(4), ..first })
    }

    /// The part that one of [`Builder::path`]'s steps takes.
    pub fn step(self, b: &mut Builder, step: Expr) -> Result<Self> {
        match b.function.expressions[step] {
            Expression::Access { index, .. } => self.element(b, index),
            Expression::AccessIndex { index, .. } => self.part(index),
            _ => Ok(self),
        }
    }

    /// The length of an array that ends with the buffer, which has `total` words.
    pub fn length(&self, b: &mut Builder, mut total: Expr) -> Result<Expr> {
        // A table's buffer may be shorter than what comes before the array.
        if self.fixed > 0 {
            let least = b.uint(self.fixed);
            total = b.math(MathFunction::Max, total, &[least]);
        }
        let after = b.with_uint(total, Op::Subtract, self.fixed);
        Ok(b.with_uint(after, Op::Divide, self.elements()?.1.max(1)))
    }

    /// Its first word.
    pub fn offset(&self, b: &mut Builder) -> Expr {
        match (self.varying, self.fixed) {
            (Some(varying), 0) => varying,
            (Some(varying), fixed) => b.with_uint(varying, Op::Add, fixed),
            (None, fixed) => b.uint(fixed),
        }
    }

    /// A pointer to its first word.
    pub fn pointer(&self, b: &mut Builder) -> Result<Expr> {
        let Buffer::Words(words) = self.buffer else { return Err(error!(Invalid, "uniform data is written to")) };
        let index = self.offset(b);
        Ok(b.element(words, index))
    }

    fn row_pointer(&self, b: &mut Builder, rows: Expr) -> Expr {
        let index = match self.varying {
            Some(_) => {
                let offset = self.offset(b);
                b.with_uint(offset, Op::ShiftRight, 2)
            }
            None => b.uint(self.fixed / 4),
        };
        b.element(rows, index)
    }

    fn row(&self, b: &mut Builder, rows: Expr) -> Expr {
        let row = self.row_pointer(b, rows);
        if b.space(row).is_some() { b.load(row) } else { row }
    }

    /// Writes a scalar. Direct3D cannot store to a computed component.
    fn write_in_row(&self, b: &mut Builder, rows: Expr, value: Expr) {
        let is_truth = b.shape(value).1 == Scalar::BOOL;
        let bits = if is_truth { b.convert(value, Scalar::U32) } else { b.bitcast(value, Scalar::U32) };
        let pointer = self.row_pointer(b, rows);
        if self.whole_rows {
            let component = b.part(pointer, self.fixed % 4);
            return b.store(component, bits);
        }
        let offset = self.offset(b);
        let [index, new] = [b.with_uint(offset, Op::And, 3), bits]
            .map(|value| b.add(Expression::Splat { size: VectorSize::Quad, value }));
        let indices = (0..4).map(|index| b.uint(index)).collect();
        let (indices, old) = (b.vector(indices), b.load(pointer));
        let is_written = b.binary(index, Op::Equal, indices);
        let row = b.select(is_written, new, old);
        b.store(pointer, row);
    }

    /// The bits of a scalar or vector.
    fn read_bits(&self, b: &mut Builder, count: u32) -> Result<Expr> {
        let first = self.fixed % 4;
        let pointer = match self.buffer {
            Buffer::Rows(rows) if self.whole_rows && (count == 1 || self.step == 1 && first + count <= 4) => {
                let row = self.row(b, rows);
                return Ok(b.slice(row, first, count));
            }
            _ if count > 1 => {
                let components = (0..count).map(|index| self.part(index)?.read_bits(b, 1)).collect::<Result<_>>()?;
                return Ok(b.vector(components));
            }
            Buffer::Rows(rows) => {
                let (row, offset) = (self.row(b, rows), self.offset(b));
                let index = b.with_uint(offset, Op::And, 3);
                return Ok(b.element(row, index));
            }
            Buffer::Fields(fields, count) if self.varying.is_some() => {
                let (all, ty) = (b.load(fields), b.array_type(TypeInner::Scalar(Scalar::U32), Some(count)));
                let words = (0..count).map(|index| b.part(all, index)).collect();
                let (words, index) = (b.compose(ty, words), self.offset(b));
                return Ok(b.element(words, index));
            }
            Buffer::Fields(fields, count) => b.part(fields, self.fixed.min(count - 1)),
            Buffer::Words(_) => self.pointer(b)?,
            Buffer::Fetched(fetch, buffer) => {
                let index = self.offset(b);
                return Ok(b.call(fetch, vec![buffer, index]).unwrap_or(index));
            }
        };
        Ok(b.load(pointer))
    }

    /// The value, as `ty`, which has the parts of its layout.
    pub fn read(&self, b: &mut Builder, ty: Ty) -> Result<Expr> {
        if let Some((size, scalar)) = b.module.types[ty].inner.vector_size_and_scalar() {
            let bits = self.read_bits(b, size.map_or(1, u32::from))?;
            return Ok(if scalar == Scalar::BOOL { b.convert(bits, scalar) } else { b.bitcast(bits, scalar) });
        }
        if let Type::Matrix { scalar, columns, rows, stride, row_major: true } = self.layout
            && let Some((new_rows, new_columns)) = Builder::vector_size(columns).zip(Builder::vector_size(rows))
        {
            let layout = Type::Matrix { scalar, columns: rows, rows: columns, stride, row_major: false };
            let ty = b.ty(TypeInner::Matrix { columns: new_columns, rows: new_rows, scalar: Scalar::F32 });
            let transposed = Self { layout, ..*self }.read(b, ty)?;
            return Ok(b.math(MathFunction::Transpose, transposed, &[]));
        }
        if let Some(count) = self.long_array() {
            let (copy, element_type, first) = (b.local("copy", ty), b.part_type(ty, 0), b.uint(0));
            b.repeat(first, 1, count, |b, index| {
                let value = self.element(b, index)?.read(b, element_type)?;
                let pointer = b.element(copy, index);
                b.store(pointer, value);
                Ok(())
            })?;
            return Ok(b.load(copy));
        }
        if matches!(&self.layout, Type::Struct(whole) if whole.members.is_empty()) {
            return Ok(b.zero(ty));
        }
        let parts = (0..self.layout.parts()).map(|index| {
            let ty = b.part_type(ty, index);
            self.part(index)?.read(b, ty)
        });
        let components = parts.collect::<Result<_>>()?;
        Ok(b.compose(ty, components))
    }

    /// Writes a value part by part, which leaves the padding alone.
    pub fn write(&self, b: &mut Builder, mut value: Expr) -> Result<()> {
        if let (Buffer::Rows(rows), Type::Scalar(_)) = (self.buffer, &self.layout) {
            self.write_in_row(b, rows, value);
            return Ok(());
        }
        if let Type::Scalar(_) = self.layout {
            let pointer = self.pointer(b)?;
            let word = b.pointee(pointer);
            let word = match b.module.types[word].inner {
                TypeInner::Scalar(word) | TypeInner::Atomic(word) => word,
                _ => Scalar::U32,
            };
            value = if b.shape(value).1 == Scalar::BOOL { b.convert(value, word) } else { b.bitcast(value, word) };
            b.store(pointer, value);
            return Ok(());
        }
        if let Some(count) = self.long_array() {
            let (copy, first) = (b.hold("stored", value), b.uint(0));
            return b.repeat(first, 1, count, |b, index| {
                let pointer = b.element(copy, index);
                let part = b.load(pointer);
                self.element(b, index)?.write(b, part)
            });
        }
        (0..self.layout.parts()).try_for_each(|index| {
            let part = b.part(value, index);
            self.part(index)?.write(b, part)
        })
    }

    fn long_array(&self) -> Option<u32> {
        let Type::Array { count, .. } = self.layout else { return None };
        count.filter(|_| self.layout.size() / 4 > UNROLLED_WORDS)
    }
}
