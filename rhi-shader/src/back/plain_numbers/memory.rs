//! A buffer that holds such numbers is declared as words, since their replacements have other sizes.

use super::{holds, holds_scalar, is_replaced};
use crate::{
    Result, Type,
    ir::{
        self, Builder, Expr, Global, Rewrite, Ty, shaped,
        words::{Buffer, Place},
    },
};
use naga::{
    AddressSpace, ArraySize, AtomicFunction, BinaryOperator as Op, Expression, FastHashMap, GlobalVariable, Module,
    Scalar, Statement, StorageAccess, StructMember, TypeInner, VectorSize, proc::Alignment,
};

/// Longer arrays are copied by a loop.
const UNROLLED_ELEMENTS: u32 = 8;

pub(super) fn as_words(module: &mut Module) -> Result<()> {
    ir::rewrite(module, &mut Words::default())
}

/// The variable of words for each of the source's.
#[derive(Default)]
struct Words(FastHashMap<Global, Global>);

/// A value in a buffer.
#[derive(Clone, Copy)]
struct Bytes {
    buffer: Buffer,
    ty: Ty,
    fixed: u32,
    /// Added to `fixed`.
    varying: Option<Expr>,
}

impl Words {
    /// None unless it points into a buffer that holds such numbers.
    fn locate(&mut self, b: &mut Builder, pointer: Expr) -> Option<Bytes> {
        let (root, steps) = b.path(pointer);
        let Expression::GlobalVariable(global) = b.function.expressions[root] else { return None };
        let GlobalVariable { space, ty, .. } = b.module.global_variables[global];
        let is_shared = matches!(space, AddressSpace::Storage { .. } | AddressSpace::Uniform | AddressSpace::Immediate);
        if !is_shared || !holds_scalar(b.module, ty, is_replaced) {
            return None;
        }
        let size = b.module.types[ty].inner.size(b.module.to_ctx());
        let words = *self.0.entry(global).or_insert_with(|| {
            let variable =
                GlobalVariable { ty: words_type(b, space, ty, size), ..b.module.global_variables[global].clone() };
            b.module.global_variables.append(variable, Default::default())
        });
        let buffer = match (space, b.global(words)) {
            (AddressSpace::Uniform, all) => Buffer::Rows(all),
            (AddressSpace::Immediate, all) => Buffer::Fields(all, size.div_ceil(4)),
            (_, all) => Buffer::Words(all),
        };
        Some(steps.into_iter().fold(Bytes { buffer, ty, fixed: 0, varying: None }, |bytes, step| {
            match b.function.expressions[step] {
                Expression::Access { index, .. } => bytes.element(b, index),
                Expression::AccessIndex { index, .. } => bytes.part(b, index),
                _ => bytes,
            }
        }))
    }
}

fn words_type(b: &mut Builder, space: AddressSpace, ty: Ty, size: u32) -> Ty {
    match space {
        AddressSpace::Uniform => b.rows_type(size),
        AddressSpace::Immediate => {
            let (ty, span) = (b.ty(TypeInner::Scalar(Scalar::U32)), size.next_multiple_of(4));
            let field = |offset| StructMember { name: None, ty, binding: None, offset };
            b.ty(TypeInner::Struct { members: (0..span).step_by(4).map(field).collect(), span })
        }
        _ => {
            // Two invocations may each write one half of a word.
            let shares_words =
                |part: &TypeInner| matches!(part, TypeInner::Atomic(_)) || part.scalar() == Some(Scalar::F16);
            let is_atomic = space.access().contains(StorageAccess::STORE) && holds(b.module, ty, &shares_words);
            b.array_type(if is_atomic { TypeInner::Atomic(Scalar::U32) } else { TypeInner::Scalar(Scalar::U32) }, None)
        }
    }
}

impl Bytes {
    fn inner<'a>(&self, b: &'a Builder) -> &'a TypeInner {
        &b.module.types[self.ty].inner
    }

    /// The bytes from one element, column or component to the next.
    fn stride(&self, b: &Builder) -> u32 {
        match *self.inner(b) {
            TypeInner::Array { stride, .. } => stride,
            TypeInner::Matrix { rows, scalar, .. } => Alignment::from(rows) * u32::from(scalar.width),
            ref other => other.scalar_width().map_or(0, u32::from),
        }
    }

    fn part(self, b: &mut Builder, index: u32) -> Self {
        let offset = match self.inner(b) {
            TypeInner::Struct { members, .. } => members.get(index as usize).map_or(0, |member| member.offset),
            _ => index.wrapping_mul(self.stride(b)),
        };
        Self { ty: b.part_type(self.ty, index), fixed: self.fixed.wrapping_add(offset), ..self }
    }

    fn element(self, b: &mut Builder, index: Expr) -> Self {
        let (index, stride) = (b.convert(index, Scalar::U32), self.stride(b));
        let offset = b.with_uint(index, Op::Multiply, stride);
        let varying = Some(self.varying.map_or(offset, |outer| b.binary(outer, Op::Add, offset)));
        Self { ty: b.part_type(self.ty, 0), varying, ..self }
    }

    fn offset(&self, b: &mut Builder) -> Expr {
        let fixed = b.uint(self.fixed);
        self.varying.map_or(fixed, |varying| b.binary(varying, Op::Add, fixed))
    }

    /// The word that holds its first byte, or one of those after it.
    fn word(&self, b: &mut Builder, later: u32) -> Result<Place> {
        let element = Type::Scalar(crate::Scalar::Uint).into();
        let words = Place::new(self.buffer, Type::Array { element, count: None, stride: 4 });
        if self.varying.is_none() {
            return words.part(self.fixed / 4 + later);
        }
        let offset = Self { fixed: self.fixed.wrapping_add(4 * later), ..*self }.offset(b);
        let index = b.with_uint(offset, Op::ShiftRight, 2);
        words.element(b, index)
    }

    /// The place of an `f16` in its word, in bits.
    fn shift(&self, b: &mut Builder) -> Expr {
        let offset = self.offset(b);
        let byte = b.with_uint(offset, Op::And, 2);
        b.with_uint(byte, Op::Multiply, 8)
    }

    fn scalar(&self, b: &Builder) -> Option<Scalar> {
        if let TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) = *self.inner(b) { Some(scalar) } else { None }
    }

    fn long_array(&self, b: &Builder) -> Option<u32> {
        let TypeInner::Array { size: ArraySize::Constant(count), .. } = *self.inner(b) else { return None };
        Some(count.get()).filter(|&count| count > UNROLLED_ELEMENTS)
    }

    fn read(self, b: &mut Builder) -> Result<Expr> {
        if let Some(scalar) = self.scalar(b) {
            let uint = b.ty(TypeInner::Scalar(Scalar::U32));
            let words = (0..u32::from(scalar.width).div_ceil(4)).map(|later| self.word(b, later)?.read(b, uint));
            let words = words.collect::<Result<_>>()?;
            let words = b.vector(words);
            if scalar != Scalar::F16 {
                let ty = b.ty(TypeInner::Scalar(scalar));
                return Ok(b.add(Expression::Bitcast { expr: words, ty }));
            }
            let (shift, ty) = (self.shift(b), b.ty(shaped(Some(VectorSize::Bi), scalar)));
            let expr = b.binary(words, Op::ShiftRight, shift);
            let halves = b.add(Expression::Bitcast { expr, ty });
            return Ok(b.part(halves, 0));
        }
        if let Some(count) = self.long_array(b) {
            let (copy, first) = (b.local("copy", self.ty), b.uint(0));
            b.repeat(first, 1, count, |b, index| {
                let (value, pointer) = (self.element(b, index).read(b)?, b.element(copy, index));
                b.store(pointer, value);
                Ok(())
            })?;
            return Ok(b.load(copy));
        }
        let parts = (0..self.inner(b).components().unwrap_or(0)).map(|index| self.part(b, index).read(b));
        let parts = parts.collect::<Result<_>>()?;
        Ok(b.compose(self.ty, parts))
    }

    fn write(self, b: &mut Builder, value: Expr) -> Result<()> {
        match (self.scalar(b), self.long_array(b)) {
            (Some(Scalar::F16), _) => self.write_half(b, value),
            (Some(scalar), _) => {
                let ty = b.ty(shaped(Builder::vector_size(u32::from(scalar.width) / 4), Scalar::U32));
                let words = b.add(Expression::Bitcast { expr: value, ty });
                (0..).zip(b.components(words)).try_for_each(|(later, word)| self.word(b, later)?.write(b, word))
            }
            (_, Some(count)) => {
                let (copy, first) = (b.hold("stored", value), b.uint(0));
                b.repeat(first, 1, count, |b, index| {
                    let pointer = b.element(copy, index);
                    let part = b.load(pointer);
                    self.element(b, index).write(b, part)
                })
            }
            _ => (0..self.inner(b).components().unwrap_or(0)).try_for_each(|index| {
                let part = b.part(value, index);
                self.part(b, index).write(b, part)
            }),
        }
    }

    fn write_half(self, b: &mut Builder, value: Expr) -> Result<()> {
        let (zero, ty, all_ones) = (b.zero(self.ty), b.ty(TypeInner::Scalar(Scalar::U32)), b.uint(0xffff));
        let expr = b.vector(vec![value, zero]);
        let (bits, shift) = (b.add(Expression::Bitcast { expr, ty }), self.shift(b));
        let [own, bits] = [all_ones, bits].map(|it| b.binary(it, Op::ShiftLeft, shift));
        let others = b.with_uint(own, Op::ExclusiveOr, u32::MAX);
        for (fun, value) in [(AtomicFunction::And, others), (AtomicFunction::InclusiveOr, bits)] {
            let pointer = self.word(b, 0)?.pointer(b)?;
            b.atomic(pointer, fun, value);
        }
        Ok(())
    }

    /// For an array that ends with the buffer.
    fn length(self, b: &mut Builder) -> Result<Expr> {
        let (all, stride) = (self.word(b, 0)?.all(), self.stride(b));
        let words = b.add(Expression::ArrayLength(all));
        let bytes = b.with_uint(words, Op::Multiply, 4);
        let after = b.with_uint(bytes, Op::Subtract, self.fixed);
        Ok(b.with_uint(after, Op::Divide, stride))
    }
}

impl Rewrite for Words {
    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        let (Expression::Load { pointer } | Expression::ArrayLength(pointer)) = expression else {
            return Ok(b.add(expression));
        };
        match (self.locate(b, pointer), expression) {
            (None, other) => Ok(b.add(other)),
            (Some(bytes), Expression::ArrayLength(_)) => bytes.length(b),
            (Some(bytes), _) => bytes.read(b),
        }
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        let (Statement::Store { pointer, value } | Statement::Atomic { pointer, value, .. }) = statement else {
            return Ok(b.perform(statement));
        };
        let Some(bytes) = self.locate(b, pointer) else { return Ok(b.perform(statement)) };
        let Statement::Atomic { fun, .. } = statement else { return bytes.write(b, value).map(|()| None) };
        let scalar = b.shape(value).1;
        let needs_sign =
            matches!(fun, AtomicFunction::Min | AtomicFunction::Max | AtomicFunction::Exchange { compare: Some(_) });
        ensure!(
            scalar == Scalar::U32 || !needs_sign,
            Unsupported,
            "where `f16` and 64-bit integers are emulated, an `atomic<i32>` that is compared needs a buffer without them"
        );
        let (pointer, value) = (bytes.word(b, 0)?.pointer(b)?, b.bitcast(value, Scalar::U32));
        let before = b.atomic(pointer, fun, value);
        Ok(Some(if scalar == Scalar::U32 { before } else { b.bitcast(before, scalar) }))
    }
}
