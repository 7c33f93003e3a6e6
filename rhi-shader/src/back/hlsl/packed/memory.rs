//! The one array of words, and copying between it and anywhere else.

use crate::{
    Result, Type,
    ir::{
        self, Builder, Expr, Global, Ty,
        frames::Sizes,
        tight::TightLayouts,
        words::{Buffer, Place},
    },
};
use naga::{AddressSpace, Function, MathFunction, Module, Scalar, TypeInner};
use std::{ops::Range, rc::Rc};

/// Where a value is.
#[derive(Clone)]
pub(super) enum Site {
    Words(Place),
    /// It is this value, or lies at this pointer.
    Plain(Expr),
    Zero,
    /// Its parts have not been put together.
    Parts(Rc<[Site]>),
}

#[derive(Clone, Copy)]
pub(super) enum Index {
    Fixed(u32),
    Computed(Expr),
}

impl Site {
    /// A part of a value of type `ty`, with its type.
    pub fn part(&self, b: &mut Builder, ty: Ty, index: Index) -> Result<(Self, Ty)> {
        let part = match (self, index) {
            (Self::Words(place), Index::Fixed(index)) => Self::Words(place.part(index)?),
            (Self::Words(place), Index::Computed(index)) => {
                let (index, last) = (b.convert(index, Scalar::U32), b.uint(place.layout.parts().saturating_sub(1)));
                let index = b.math(MathFunction::Min, index, &[last]);
                Self::Words(place.element(b, index)?)
            }
            (&Self::Plain(whole), Index::Fixed(index)) => Self::Plain(b.part(whole, index)),
            (&Self::Plain(whole), Index::Computed(index)) => Self::Plain(b.element(whole, index)),
            (Self::Zero, _) => Self::Zero,
            (Self::Parts(parts), Index::Fixed(index)) if let Some(part) = parts.get(index as usize) => part.clone(),
            (Self::Parts(_), _) => return Err(error!(Unsupported, "an array that has no place is indexed")),
        };
        Ok((part, b.part_type(ty, if let Index::Fixed(index) = index { index } else { 0 })))
    }

    pub fn read(&self, b: &mut Builder, ty: Ty) -> Result<Expr> {
        Ok(match *self {
            Self::Words(ref place) => place.read(b, ty)?,
            Self::Plain(pointer) if b.space(pointer).is_some() => b.load(pointer),
            Self::Plain(value) => value,
            Self::Zero => b.zero(ty),
            Self::Parts(ref parts) => {
                let parts = parts.iter().zip(0..).map(|(part, index)| {
                    let ty = b.part_type(ty, index);
                    part.read(b, ty)
                });
                let parts = parts.collect::<Result<_>>()?;
                b.compose(ty, parts)
            }
        })
    }
}

pub(super) struct Memory {
    pub array: Global,
    /// One, or four.
    element_words: u32,
    sizes: Sizes,
    pub layouts: TightLayouts,
}

impl Memory {
    pub fn new(module: &mut Module, sizes: Sizes, words: u32, element_words: u32) -> Self {
        let element = ir::shaped(Builder::vector_size(element_words), Scalar::U32);
        let ty = Builder::new(module, Function::default()).array_type(element, Some(words / element_words));
        let array = ir::add_global(module, "arrays", AddressSpace::Private, ty, None);
        Self { array, element_words, sizes, layouts: TightLayouts::default() }
    }

    fn start(&mut self, b: &mut Builder, ty: Ty) -> Place {
        let buffer = if self.element_words == 1 { Buffer::Words } else { Buffer::Rows };
        Place::new(buffer(b.global(self.array)), self.layouts.of(b.module, ty))
    }

    pub fn holds_array(&self, ty: Ty) -> bool {
        self.sizes.array(ty).is_some()
    }

    pub fn at(&mut self, b: &mut Builder, word: u32, ty: Ty) -> Site {
        Site::Words(self.start(b, ty).after(word))
    }

    /// The value whose first word is computed, and starts a row.
    pub fn from(&mut self, b: &mut Builder, word: Expr, ty: Ty) -> Site {
        Site::Words(self.start(b, ty).after_rows(word))
    }

    /// Zeroes whole rows.
    pub fn clear(&self, b: &mut Builder, words: Range<u32>) -> Result<()> {
        if words.is_empty() {
            return Ok(());
        }
        let first = b.uint(words.start / self.element_words);
        b.repeat(first, 1, words.end / self.element_words, |b, index| {
            let array = b.global(self.array);
            let element = b.element(array, index);
            let ty = b.pointee(element);
            let zero = b.zero(ty);
            b.store(element, zero);
            Ok(())
        })
    }

    pub fn copy(&self, b: &mut Builder, to: &Site, from: &Site, ty: Ty) -> Result<()> {
        let Some(words) = self.sizes.array(ty) else {
            let value = from.read(b, ty)?;
            return match *to {
                Site::Words(ref place) => place.write(b, value),
                Site::Plain(pointer) => {
                    b.store(pointer, value);
                    Ok(())
                }
                _ => Err(error!(Invalid, "a value is assigned to")),
            };
        };
        let copy_part = |b: &mut Builder, to: &Site, from: &Site, ty, index| {
            let ((to, part), (from, _)) = (to.part(b, ty, index)?, from.part(b, ty, index)?);
            self.copy(b, &to, &from, part)
        };
        let as_words = |site: &Site| {
            let layout =
                Type::Array { element: Type::Scalar(crate::Scalar::Uint).into(), count: Some(words), stride: 4 };
            match site {
                Site::Words(place) => {
                    let mut place = place.clone();
                    place.layout = layout;
                    Some(Site::Words(place))
                }
                Site::Zero => Some(Site::Zero),
                _ => None,
            }
        };
        let whole = &b.module.types[ty].inner;
        let (count, is_array) = (whole.components().unwrap_or(0), matches!(whole, TypeInner::Array { .. }));
        // The compiler's time grows with the number of stores in the code.
        if let (Some(to), Some(from)) = (as_words(to), as_words(from)) {
            let (ty, first) = (b.array_type(TypeInner::Scalar(Scalar::U32), Some(words)), b.uint(0));
            b.repeat(first, 1, words, |b, index| copy_part(b, &to, &from, ty, Index::Computed(index)))
        } else if is_array && !matches!(from, Site::Parts(_)) {
            let first = b.uint(0);
            b.repeat(first, 1, count, |b, index| copy_part(b, to, from, ty, Index::Computed(index)))
        } else {
            (0..count).try_for_each(|index| copy_part(b, to, from, ty, Index::Fixed(index)))
        }
    }
}
