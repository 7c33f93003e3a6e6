//! WGSL's types, their layout in buffers, and their values.

use fastrand::Rng;
use std::{fmt, rc::Rc};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    I32,
    U32,
    F32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// One component is a scalar.
    Vector(Kind, usize),
    /// Columns and rows.
    Matrix(usize, usize),
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
}

#[derive(Debug, PartialEq)]
pub struct Struct {
    pub number: usize,
    pub members: Vec<Member>,
}

#[derive(Debug, PartialEq)]
pub struct Member {
    pub ty: Type,
    pub align: Option<usize>,
    pub size: Option<usize>,
}

/// One scalar inside a type.
pub struct Leaf {
    pub kind: Kind,
    /// Such as `.m1[2][0]`.
    pub path: String,
    pub offset: usize,
}

/// The scalars of a value in order. An `f64` holds any of them exactly.
pub type Value = Vec<f64>;

impl Kind {
    pub fn bits(self, value: f64) -> u32 {
        if self == Self::F32 { (value as f32).to_bits() } else { value as i64 as u32 }
    }

    pub fn of_bits(self, bits: u32) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits).into(),
            Self::I32 => bits.cast_signed().into(),
            Self::U32 | Self::Bool => bits.into(),
        }
    }

    pub fn random(self, rng: &mut Rng) -> f64 {
        const EDGES: [u32; 10] = [0, 1, 31, 32, 33, 0xff, 0x8000, i32::MAX as u32, 1 << 31, u32::MAX];
        match (self, rng.u8(..8)) {
            (Self::Bool, _) => rng.bool().into(),
            (Self::F32, 0..3) => f64::from(rng.i8(-8..=8)) / 8.0,
            (Self::F32, _) => f64::from(rng.i8(-16..=16)) / 2.0,
            (_, 0..2) => self.of_bits(EDGES[rng.usize(..EDGES.len())]),
            (_, 2) => self.of_bits(rng.u32(..)),
            (Self::I32, _) => rng.i8(-9..=9).into(),
            (Self::U32, _) => rng.u8(..20).into(),
        }
    }
}

impl Type {
    pub const fn scalar(kind: Kind) -> Self {
        Self::Vector(kind, 1)
    }

    /// The components, columns, elements or members.
    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::Vector(_, 1) => Vec::new(),
            Self::Vector(kind, count) => vec![Self::scalar(*kind); *count],
            Self::Matrix(columns, rows) => vec![Self::Vector(Kind::F32, *rows); *columns],
            Self::Array(element, count) => vec![(**element).clone(); *count],
            Self::Struct(of) => of.members.iter().map(|member| member.ty.clone()).collect(),
        }
    }

    pub fn scalars(&self) -> usize {
        match self {
            Self::Vector(_, count) => *count,
            _ => self.parts().iter().map(Self::scalars).sum(),
        }
    }

    pub fn contains(&self, wanted: &Self) -> bool {
        self == wanted || self.parts().iter().any(|part| part.contains(wanted))
    }

    pub fn align(&self) -> usize {
        match self {
            Self::Vector(_, count) | Self::Matrix(_, count) => 4 * count.next_power_of_two(),
            Self::Array(element, _) => element.align(),
            Self::Struct(of) => of.members.iter().map(|it| it.align.unwrap_or(it.ty.align())).max().unwrap(),
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Vector(_, count) => 4 * count,
            _ => self.offsets().1.next_multiple_of(self.align()),
        }
    }

    /// Where each part starts, and where the last ends.
    fn offsets(&self) -> (Vec<usize>, usize) {
        let (mut starts, mut end) = (Vec::new(), 0usize);
        for (index, part) in self.parts().iter().enumerate() {
            let member = if let Self::Struct(of) = self { Some(&of.members[index]) } else { None };
            starts.push(end.next_multiple_of(member.and_then(|member| member.align).unwrap_or(part.align())));
            end = starts[index] + member.and_then(|member| member.size).unwrap_or(part.size());
        }
        (starts, end)
    }

    pub fn step(&self, index: usize) -> String {
        match self {
            Self::Struct(_) => format!(".m{index}"),
            Self::Vector(..) => format!(".{}", &"xyzw"[index..=index]),
            _ => format!("[{index}]"),
        }
    }

    pub fn leaves(&self) -> Vec<Leaf> {
        if let Self::Vector(kind, 1) = *self {
            return vec![Leaf { kind, path: String::new(), offset: 0 }];
        }
        let parts = self.parts().into_iter().zip(self.offsets().0).enumerate();
        let leaves_of = |(index, (part, start)): (usize, (Self, usize))| {
            let within =
                move |leaf: Leaf| Leaf { path: self.step(index) + &leaf.path, offset: start + leaf.offset, ..leaf };
            part.leaves().into_iter().map(within)
        };
        parts.flat_map(leaves_of).collect()
    }

    pub fn random_value(&self, rng: &mut Rng) -> Value {
        self.leaves().iter().map(|leaf| leaf.kind.random(rng)).collect()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Vector(kind, 1) => write!(f, "{kind}"),
            Self::Vector(kind, count) => write!(f, "vec{count}<{kind}>"),
            Self::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}f"),
            Self::Array(element, count) => write!(f, "array<{element}, {count}>"),
            Self::Struct(of) => write!(f, "S{}", of.number),
        }
    }
}

impl fmt::Display for Struct {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "struct S{} {{", self.number)?;
        for (index, Member { ty, align, size }) in self.members.iter().enumerate() {
            align.iter().try_for_each(|align| write!(f, " @align({align})"))?;
            size.iter().try_for_each(|size| write!(f, " @size({size})"))?;
            write!(f, " m{index}: {ty},")?;
        }
        f.write_str(" }")
    }
}
