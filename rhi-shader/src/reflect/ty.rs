//! Types, with their layout in memory.

use crate::ir::Ty;
use naga::{ArraySize, FastHashMap, Module, ScalarKind, TypeInner};
use std::{fmt, sync::Arc};

/// What kind of number a shader sees. It has 32 bits, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scalar {
    /// A float.
    Float,
    /// An unsigned integer.
    Uint,
    /// A signed integer.
    Sint,
    /// A truth value. In a buffer, GLSL's is a `Uint`.
    Bool,
    /// A float of 16 bits.
    Half,
    /// An unsigned integer of 64 bits.
    Uint64,
    /// A signed integer of 64 bits.
    Sint64,
}

/// A type, with its layout in a buffer. It prints as in WGSL.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Type {
    /// One number, which may be atomic.
    Scalar(Scalar),
    /// Numbers side by side.
    Vector {
        /// Their type.
        scalar: Scalar,
        /// From 2 to 4.
        size: u32,
    },
    /// A matrix of floats. HLSL's names have rows and columns the other way round.
    Matrix {
        /// `Float` or `Half`.
        scalar: Scalar,
        /// From 2 to 4.
        columns: u32,
        /// From 2 to 4.
        rows: u32,
        /// The bytes from one column to the next or, if it is row-major, from one row.
        stride: u32,
        /// Whether a row's numbers are side by side.
        row_major: bool,
    },
    /// An array.
    Array {
        /// The type of its elements.
        element: Arc<Type>,
        /// Its length, or none if it ends with the buffer.
        count: Option<u32>,
        /// The bytes from one element to the next.
        stride: u32,
    },
    /// A struct or block.
    Struct(Arc<Struct>),
}

/// A struct or block.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Struct {
    /// The type's name.
    pub name: String,
    /// In the order of the source.
    pub members: Vec<Member>,
    /// Its bytes.
    pub size: u32,
}

/// A member of a [`Struct`].
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its first byte in the struct.
    pub offset: u32,
    /// Its type.
    pub ty: Type,
}

impl Type {
    /// Its bytes. An array that ends with the buffer counts as one element.
    pub fn size(&self) -> u32 {
        match *self {
            Self::Scalar(scalar) => scalar.bytes(),
            Self::Vector { scalar, size } => scalar.bytes() * size,
            Self::Matrix { columns, rows, stride, row_major, .. } => {
                stride.saturating_mul(if row_major { rows } else { columns })
            }
            Self::Array { count, stride, .. } => count.unwrap_or(1).saturating_mul(stride),
            Self::Struct(ref whole) => whole.size,
        }
    }

    /// The offset and type of the part at a path such as `lights[2].color`.
    pub fn find(&self, path: &str) -> Option<(u32, &Self)> {
        let mut steps = path.split(['.', '[']).map(str::trim).filter(|step| !step.is_empty());
        steps.try_fold((0u32, self), |(offset, ty), step| match ty {
            Self::Struct(whole) => {
                let member = whole.members.iter().find(|member| member.name == step)?;
                Some((offset.checked_add(member.offset)?, &member.ty))
            }
            Self::Array { element, count, stride } => {
                let index: u32 = step.strip_suffix(']')?.trim().parse().ok()?;
                let offset = offset.checked_add(index.checked_mul(*stride)?)?;
                count.is_none_or(|count| index < count).then_some((offset, &**element))
            }
            _ => None,
        })
    }

    /// The number of its members, elements, columns or components.
    pub(crate) fn parts(&self) -> u32 {
        match *self {
            Self::Scalar(_) => 0,
            Self::Vector { size: count, .. } | Self::Matrix { columns: count, .. } => count,
            Self::Array { count, .. } => count.unwrap_or(0),
            Self::Struct(ref whole) => whole.members.len() as u32,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Float => "f32",
            Self::Uint => "u32",
            Self::Sint => "i32",
            Self::Bool => "bool",
            Self::Half => "f16",
            Self::Uint64 => "u64",
            Self::Sint64 => "i64",
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Vector { scalar, size } => write!(f, "vec{size}<{scalar}>"),
            Self::Matrix { scalar, columns, rows, .. } => write!(f, "mat{columns}x{rows}<{scalar}>"),
            Self::Array { element, count: Some(count), .. } => write!(f, "array<{element}, {count}>"),
            Self::Array { element, count: None, .. } => write!(f, "array<{element}>"),
            Self::Struct(whole) => f.write_str(&whole.name),
        }
    }
}

impl From<rhi_abi::Encoding> for Scalar {
    fn from(encoding: rhi_abi::Encoding) -> Self {
        match encoding {
            rhi_abi::Encoding::Uint => Self::Uint,
            rhi_abi::Encoding::Sint => Self::Sint,
            _ => Self::Float,
        }
    }
}

impl Scalar {
    /// Its size in a buffer.
    pub fn bytes(self) -> u32 {
        match self {
            Self::Half => 2,
            Self::Uint64 | Self::Sint64 => 8,
            _ => 4,
        }
    }

    /// What a vertex format or a target's format must hold for it.
    #[must_use]
    pub fn widened(self) -> Self {
        if self == Self::Half { Self::Float } else { self }
    }

    pub(crate) fn of(scalar: naga::Scalar) -> Self {
        match scalar.kind {
            ScalarKind::Float if scalar.width == 2 => Self::Half,
            ScalarKind::Uint if scalar.width == 8 => Self::Uint64,
            ScalarKind::Sint if scalar.width == 8 => Self::Sint64,
            ScalarKind::Uint => Self::Uint,
            ScalarKind::Sint | ScalarKind::AbstractInt => Self::Sint,
            ScalarKind::Bool => Self::Bool,
            ScalarKind::Float | ScalarKind::AbstractFloat => Self::Float,
        }
    }
}

/// The [`Type`] of each of naga's types that has been asked for.
#[derive(Default)]
pub(crate) struct Layouts(FastHashMap<Ty, Type>);

impl Layouts {
    pub fn of(&mut self, module: &Module, ty: Ty) -> Type {
        if let Some(known) = self.0.get(&ty) {
            return known.clone();
        }
        let naga::Type { name, inner } = &module.types[ty];
        let layout = match *inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Type::Scalar(Scalar::of(scalar)),
            TypeInner::Vector { size, scalar } => Type::Vector { scalar: Scalar::of(scalar), size: size.into() },
            TypeInner::Matrix { columns, rows, scalar } => {
                let stride = u32::from(scalar.width) * u32::from(rows).next_power_of_two();
                Type::Matrix {
                    scalar: Scalar::of(scalar),
                    columns: columns.into(),
                    rows: rows.into(),
                    stride,
                    row_major: false,
                }
            }
            TypeInner::Array { base, size, stride } => {
                let count = if let ArraySize::Constant(count) = size { Some(count.get()) } else { None };
                Type::Array { element: self.of(module, base).into(), count, stride }
            }
            TypeInner::Struct { ref members, span } => {
                let members = members.iter().map(|member| Member {
                    name: member.name.clone().unwrap_or_default(),
                    offset: member.offset,
                    ty: self.of(module, member.ty),
                });
                Type::Struct(
                    Struct { name: name.clone().unwrap_or_default(), members: members.collect(), size: span }.into(),
                )
            }
            // No buffer holds the others.
            _ => Type::Scalar(Scalar::Uint),
        };
        self.0.insert(ty, layout.clone());
        layout
    }
}
