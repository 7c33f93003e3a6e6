//! WGSL's operators and built-in functions, as its specification defines them.
//!
//! A float is only used further if it is *tame*: small, and with few enough bits that no order of evaluation rounds it.

use super::types::{
    Kind::{self, *},
    Type::{self, *},
    Value,
};
use fastrand::Rng;

pub struct Operation {
    /// `$` stands for each argument in turn, and `@` for the result's type.
    pub form: &'static str,
    /// The types of arguments that give this result, if any do.
    pub arguments: fn(&Type, &mut Rng) -> Option<Vec<Type>>,
    /// NaN where the specification allows more than one result.
    pub compute: fn(&Call) -> Value,
    /// What a shader must keep to if the arguments from this one on are constant.
    pub constants: Option<(usize, Condition)>,
    /// If not, the result is compared within a tolerance and is not used further.
    pub is_exact: bool,
}

type Condition = fn(&Call) -> bool;

pub struct Call<'a> {
    pub result: &'a Type,
    pub types: Vec<&'a Type>,
    pub values: Vec<Value>,
}

const UNKNOWN: f64 = f64::NAN;

fn tame(value: f64) -> f64 {
    if value.abs() <= 2048.0 && (value * 256.0).fract() == 0.0 { value } else { UNKNOWN }
}

fn known_if(is_known: bool, value: f64) -> f64 {
    if is_known { value } else { UNKNOWN }
}

fn kind(of: &Type) -> Kind {
    if let Vector(kind, _) = of { *kind } else { F32 }
}

impl Operation {
    /// `None` if drivers may differ.
    pub fn apply(&self, call: &Call) -> Option<Value> {
        let finish = |value: f64| match kind(call.result) {
            F32 if self.is_exact => tame(value),
            F32 => known_if(value.abs() < 1e4, value),
            kind => known_if(value.is_finite(), kind.of_bits(kind.bits(value))),
        };
        (self.compute)(call).into_iter().map(|value| Some(finish(value)).filter(|value| !value.is_nan())).collect()
    }

    const fn unless_constant(self, first: usize, is_allowed: fn(&Call) -> bool) -> Self {
        Self { constants: Some((first, is_allowed)), ..self }
    }
}

impl Call<'_> {
    /// The arguments' components, place by place. A scalar stands for each.
    fn rows<const N: usize>(&self) -> impl Iterator<Item = [f64; N]> {
        let count = self.values.iter().map(Vec::len).max().unwrap();
        (0..count).map(|place| std::array::from_fn(|index| self.values[index][place % self.values[index].len()]))
    }

    fn each<const N: usize, R: Into<f64>>(&self, compute: impl Fn([f64; N]) -> R) -> Value {
        self.rows().map(|row| compute(row).into()).collect()
    }

    fn each_bits<const N: usize>(&self, compute: impl Fn([u32; N]) -> u32) -> Value {
        self.each(|row: [f64; N]| compute(row.map(|value| U32.bits(value))))
    }

    fn is_signed(&self) -> bool {
        kind(self.types[0]) == I32
    }

    fn product(&self, a: f64, b: f64) -> f64 {
        if kind(self.result) == F32 { tame(a * b) } else { U32.bits(a).wrapping_mul(U32.bits(b)).into() }
    }

    fn dot(&self, a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(&a, &b)| self.product(a, b)).sum()
    }

    fn length(vector: impl IntoIterator<Item = f64>) -> f64 {
        vector.into_iter().map(|component| component * component).sum::<f64>().sqrt()
    }

    fn divides(&self) -> bool {
        self.rows().all(|[a, b]| b != 0.0 && [a, b] != [i32::MIN.into(), -1.0])
    }

    /// A vector is a row on the left, and a column on the right.
    fn matrix_product(&self) -> Value {
        let (left, right) = (&self.values[0], &self.values[1]);
        let inner = if let Matrix(columns, _) = self.types[0] { *columns } else { left.len() };
        let rows = left.len() / inner;
        let row = |row: usize| left[row..].iter().copied().step_by(rows).collect::<Vec<_>>();
        right.chunks(inner).flat_map(|column| (0..rows).map(move |index| self.dot(&row(index), column))).collect()
    }

    /// Joins the components' low bits, the first lowest.
    fn pack(&self, field: impl Fn(f64) -> f64) -> Value {
        let width = 32 / self.values[0].len() as i32;
        let place = |(&value, index)| field(value).rem_euclid(2f64.powi(width)) * 2f64.powi(width * index);
        vec![self.values[0].iter().zip(0..).map(place).sum()]
    }

    fn pack_normalised(&self, least: f64, scale: f64) -> Value {
        // Drivers round a tie either way.
        self.pack(|value| {
            let scaled = value.clamp(least, 1.0) * scale;
            known_if((scaled.abs().fract() - 0.5).abs() > 0.01, (scaled + 0.5).floor())
        })
    }

    fn unpack(&self, argument: usize, count: u32, is_signed: bool) -> Value {
        let (bits, width) = (U32.bits(self.values[argument][0]), 32 / count);
        (0..count).map(|index| extract(bits, index * width, width, is_signed)).collect()
    }

    fn unpack_normalised(&self, count: u32, is_signed: bool) -> Value {
        let scale = f64::from(u32::MAX >> (32 - 32 / count + u32::from(is_signed)));
        self.unpack(0, count, is_signed).into_iter().map(|field| (field / scale).max(-1.0)).collect()
    }
}

fn extract(bits: u32, offset: u32, count: u32, is_signed: bool) -> f64 {
    let offset = offset.min(32);
    let count = count.min(32 - offset);
    let field = (u64::from(bits) >> offset) % (1 << count);
    let is_negative = is_signed && count > 0 && field >> (count - 1) == 1;
    field as f64 - if is_negative { (1u64 << count) as f64 } else { 0.0 }
}

fn determinant(matrix: &[f64], side: usize) -> f64 {
    let minor = |without: usize| {
        let kept = matrix[side..].iter().enumerate().filter(|(place, _)| place % side != without);
        kept.map(|(_, &value)| value).collect::<Vec<_>>()
    };
    let term = |row: usize| tame(matrix[row] * determinant(&minor(row), side - 1)) * [1.0, -1.0][row % 2];
    if side == 0 { 1.0 } else { (0..side).map(term).sum() }
}

fn exponent(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { value.abs().log2().floor() + 1.0 }
}

/// The bits of a value that a normal `f16` holds exactly. A zero's sign is not known.
fn half(value: f64) -> f64 {
    let mantissa = value.abs() / exponent(value).exp2() * 2048.0;
    let bits = f64::from(value < 0.0) * 32768.0 + (exponent(value) + 13.0) * 1024.0 + mantissa;
    known_if(value != 0.0 && mantissa.fract() == 0.0, bits)
}

fn of_half(bits: f64) -> f64 {
    let field = |offset, count| extract(bits as u32, offset, count, false);
    let value = (1.0 - 2.0 * field(15, 1)) * (1.0 + field(0, 10) / 1024.0) * (field(10, 5) - 15.0).exp2();
    known_if((1.0..31.0).contains(&field(10, 5)), value)
}

const NUMBERS: &[Kind] = &[I32, U32, F32];
const INTEGERS: &[Kind] = &[I32, U32];

/// `count` arguments of the result's own type, if that is a scalar or vector of one of `kinds`.
fn alike(result: &Type, kinds: &[Kind], count: usize) -> Option<Vec<Type>> {
    matches!(result, Vector(kind, _) if kinds.contains(kind)).then(|| vec![result.clone(); count])
}

/// Two such arguments, of which one may be a scalar.
fn mixed(result: &Type, kinds: &[Kind], rng: &mut Rng) -> Option<Vec<Type>> {
    let mut types = alike(result, kinds, 2)?;
    types.get_mut(rng.usize(..5)).into_iter().for_each(|one| *one = Type::scalar(kind(result)));
    Some(types)
}

/// `count` arguments with the shape of a result of the kinds `to`, and one of the kinds `from`.
fn shaped(result: &Type, to: &[Kind], from: &[Kind], count: usize, rng: &mut Rng) -> Option<Vec<Type>> {
    alike(result, to, 0).map(|_| vec![Vector(from[rng.usize(..from.len())], result.scalars()); count])
}

/// `count` vectors of any one size, for a scalar result.
fn reduced(result: &Type, kinds: &[Kind], count: usize, rng: &mut Rng) -> Option<Vec<Type>> {
    alike(result, kinds, 0)
        .filter(|_| result.scalars() == 1)
        .map(|_| vec![Vector(kind(result), rng.usize(2..=4)); count])
}

fn float_vectors(result: &Type, count: usize) -> Option<Vec<Type>> {
    alike(result, &[F32], count).filter(|_| result.scalars() > 1)
}

fn only(result: &Type, wanted: Type, arguments: &[Type]) -> Option<Vec<Type>> {
    (*result == wanted).then(|| arguments.into())
}

fn and(types: Option<Vec<Type>>, more: impl IntoIterator<Item = Type>) -> Option<Vec<Type>> {
    types.map(|types| types.into_iter().chain(more).collect())
}

const WORD: Type = Type::scalar(U32);
const FLOAT: Type = Type::scalar(F32);
const FLAG: Type = Type::scalar(Bool);

type Arguments = fn(&Type, &mut Rng) -> Option<Vec<Type>>;

const FLOAT_1: Arguments = |t, _| alike(t, &[F32], 1);
const FLOAT_2: Arguments = |t, _| alike(t, &[F32], 2);
const FLOAT_3: Arguments = |t, _| alike(t, &[F32], 3);
const INTEGER_1: Arguments = |t, _| alike(t, INTEGERS, 1);
const ORDERED: Arguments = |t, r| shaped(t, &[Bool], NUMBERS, 2, r);
const EQUATED: Arguments = |t, r| shaped(t, &[Bool], &[Bool, I32, U32, F32], 2, r);
const SHIFTED: Arguments = |t, _| and(alike(t, INTEGERS, 1), [Vector(U32, t.scalars())]);
const MATRICES: Arguments = |t, _| matches!(t, Matrix(..)).then(|| vec![t.clone(); 2]);

const fn exact(form: &'static str, arguments: Arguments, compute: fn(&Call) -> Value) -> Operation {
    Operation { form, arguments, compute, constants: None, is_exact: true }
}

const fn near(form: &'static str, arguments: Arguments, compute: fn(&Call) -> Value) -> Operation {
    Operation { is_exact: false, ..exact(form, arguments, compute) }
}

pub static SELECT: Operation = exact(
    "select($, $, $)",
    |t, r| and(alike(t, &[Bool, I32, U32, F32], 2), [Vector(Bool, if r.bool() { 1 } else { t.scalars() })]),
    |c| c.each(|[a, b, which]| if which == 0.0 { a } else { b }),
);
pub static REMAINDER: Operation =
    exact("($ % $)", |t, r| mixed(t, INTEGERS, r), |c| c.each(|[a, b]| if b == 0.0 { 0.0 } else { a % b }))
        .unless_constant(1, |c| c.divides());

#[rustfmt::skip]
pub static OPERATIONS: &[&Operation] = &[
    &exact("($ + $)", |t, r| mixed(t, NUMBERS, r), |c| c.each(|[a, b]| a + b)),
    &exact("($ - $)", |t, r| mixed(t, NUMBERS, r), |c| c.each(|[a, b]| a - b)),
    &exact("($ * $)", |t, r| mixed(t, NUMBERS, r), |c| c.each(|[a, b]| c.product(a, b))),
    &exact("($ / $)", |t, r| mixed(t, INTEGERS, r), |c| c.each(|[a, b]| if b == 0.0 { a } else { (a / b).trunc() }))
        .unless_constant(1, |c| c.divides()),
    &REMAINDER,
    &exact("(-$)", |t, _| alike(t, &[I32, F32], 1), |c| c.each(|[a]| -a)),
    &exact("(~$)", INTEGER_1, |c| c.each_bits(|[a]| !a)),
    &exact("(!$)", |t, _| alike(t, &[Bool], 1), |c| c.each(|[a]| a == 0.0)),
    &exact("($ & $)", |t, _| alike(t, &[Bool, I32, U32], 2), |c| c.each_bits(|[a, b]| a & b)),
    &exact("($ | $)", |t, _| alike(t, &[Bool, I32, U32], 2), |c| c.each_bits(|[a, b]| a | b)),
    &exact("($ ^ $)", |t, _| alike(t, INTEGERS, 2), |c| c.each_bits(|[a, b]| a ^ b)),
    &exact("($ << $)", SHIFTED, |c| c.each_bits(|[a, b]| a << (b % 32))).unless_constant(1, |c| {
        let kind = kind(c.result);
        c.rows().all(|[a, b]| b < 32.0 && kind.of_bits(kind.bits(a) << b as u32) == a * b.exp2())
    }),
    &exact("($ >> $)", SHIFTED, |c| c.each(|[a, b]| (a / (b % 32.0).exp2()).floor()))
        .unless_constant(1, |c| c.rows().all(|[_, b]| b < 32.0)),
    &exact("($ && $)", |t, _| only(t, FLAG, &[FLAG, FLAG]), |c| c.each_bits(|[a, b]| a & b)),
    &exact("($ || $)", |t, _| only(t, FLAG, &[FLAG, FLAG]), |c| c.each_bits(|[a, b]| a | b)),
    &exact("($ == $)", EQUATED, |c| c.each(|[a, b]| a == b)),
    &exact("($ != $)", EQUATED, |c| c.each(|[a, b]| a != b)),
    &exact("($ < $)", ORDERED, |c| c.each(|[a, b]| a < b)),
    &exact("($ <= $)", ORDERED, |c| c.each(|[a, b]| a <= b)),
    &exact("($ > $)", ORDERED, |c| c.each(|[a, b]| a > b)),
    &exact("($ >= $)", ORDERED, |c| c.each(|[a, b]| a >= b)),

    &exact("($ + $)", MATRICES, |c| c.each(|[a, b]| a + b)),
    &exact("($ - $)", MATRICES, |c| c.each(|[a, b]| a - b)),
    &exact("($ * $)", |t, r| matches!(t, Matrix(..)).then(|| if r.bool() { vec![t.clone(), FLOAT] } else { vec![FLOAT, t.clone()] }),
        |c| c.each(|[a, b]| a * b)),
    &exact("($ * $)", |t, r| match (t, r.usize(2..=4)) {
        (&Matrix(columns, rows), inner) => Some(vec![Matrix(inner, rows), Matrix(columns, inner)]),
        (&Vector(F32, rows @ 2..), inner) if r.bool() => Some(vec![Matrix(inner, rows), Vector(F32, inner)]),
        (&Vector(F32, columns @ 2..), inner) => Some(vec![Vector(F32, inner), Matrix(columns, inner)]),
        _ => None,
    }, |c| c.matrix_product()),
    &exact("transpose($)", |t, _| if let Matrix(columns, rows) = *t { Some(vec![Matrix(rows, columns)]) } else { None }, |c| {
        let columns = c.result.parts().len();
        (0..columns).flat_map(|column| c.values[0][column..].iter().copied().step_by(columns)).collect()
    }),
    &exact("determinant($)", |t, r| { let side = r.usize(2..=4); only(t, FLOAT, &[Matrix(side, side)]) },
        |c| vec![determinant(&c.values[0], c.values[0].len().isqrt())]),

    &exact("@($)", |t, r| shaped(t, &[Bool, I32, U32, F32], &[Bool, I32, U32, F32], 1, r), |c| {
        c.each(|[a]| match (kind(c.types[0]), kind(c.result)) {
            (_, Bool) => f64::from(a != 0.0),
            (F32, U32) => a.trunc().max(0.0),
            (F32, I32) => a.trunc(),
            _ => a,
        })
    }),
    &exact("bitcast<@>($)", |t, r| shaped(t, NUMBERS, NUMBERS, 1, r), |c| {
        let from = kind(c.types[0]);
        c.each(|[a]| known_if(from != F32 || a != 0.0, kind(c.result).of_bits(from.bits(a))))
    }),
    &SELECT,
    &exact("all($)", |t, r| only(t, FLAG, &[Vector(Bool, r.usize(1..=4))]), |c| vec![(!c.values[0].contains(&0.0)).into()]),
    &exact("any($)", |t, r| only(t, FLAG, &[Vector(Bool, r.usize(1..=4))]), |c| vec![c.values[0].contains(&1.0).into()]),

    &exact("abs($)", |t, _| alike(t, NUMBERS, 1), |c| c.each(|[a]| a.abs())),
    &exact("sign($)", |t, _| alike(t, &[I32, F32], 1), |c| c.each(|[a]| if a == 0.0 { a } else { a.signum() })),
    &exact("min($, $)", |t, _| alike(t, NUMBERS, 2), |c| c.each(|[a, b]| a.min(b))),
    &exact("max($, $)", |t, _| alike(t, NUMBERS, 2), |c| c.each(|[a, b]| a.max(b))),
    &exact("clamp($, $, $)", |t, _| alike(t, NUMBERS, 3),
        |c| c.each(|[a, low, high]| known_if(low <= high || kind(c.result) != F32, a.max(low).min(high))))
        .unless_constant(1, |c| c.rows().all(|[_, low, high]| low <= high)),
    &exact("dot($, $)", |t, r| reduced(t, NUMBERS, 2, r), |c| vec![c.dot(&c.values[0], &c.values[1])]),
    &exact("floor($)", FLOAT_1, |c| c.each(|[a]| a.floor())),
    &exact("ceil($)", FLOAT_1, |c| c.each(|[a]| a.ceil())),
    &exact("round($)", FLOAT_1, |c| c.each(|[a]| a.round_ties_even())),
    &exact("trunc($)", FLOAT_1, |c| c.each(|[a]| a.trunc())),
    &exact("fract($)", FLOAT_1, |c| c.each(|[a]| a - a.floor())),
    &exact("saturate($)", FLOAT_1, |c| c.each(|[a]| a.clamp(0.0, 1.0))),
    &exact("step($, $)", FLOAT_2, |c| c.each(|[edge, a]| edge <= a)),
    &exact("fma($, $, $)", FLOAT_3, |c| c.each(|[a, b, d]| tame(a * b) + d)),
    &exact("mix($, $, $)", |t, r| and(FLOAT_2(t, r), [if r.bool() { FLOAT } else { t.clone() }]),
        |c| c.each(|[a, b, share]| tame(a * (1.0 - share)) + tame(b * share))),
    &exact("cross($, $)", |t, r| FLOAT_2(t, r).filter(|_| t.scalars() == 3), |c| {
        let product = |i: usize, j: usize| tame(c.values[0][i % 3] * c.values[1][j % 3]);
        (0..3).map(|i| product(i + 1, i + 2) - product(i + 2, i + 1)).collect()
    }),
    &exact("reflect($, $)", |t, _| float_vectors(t, 2),
        |c| c.each(|[a, normal]| a - tame(2.0 * c.dot(&c.values[0], &c.values[1]) * normal))),
    &exact("faceForward($, $, $)", |t, _| float_vectors(t, 3), |c| {
        let side = c.dot(&c.values[1], &c.values[2]);
        c.each(|[a]| known_if(!side.is_nan(), if side < 0.0 { a } else { -a }))
    }),
    &exact("modf($).fract", FLOAT_1, |c| c.each(|[a]| a.fract())),
    &exact("modf($).whole", FLOAT_1, |c| c.each(|[a]| a.trunc())),
    &exact("frexp($).fract", FLOAT_1, |c| c.each(|[a]| a / exponent(a).exp2())),
    &exact("@(frexp($).exp)", |t, r| shaped(t, &[I32], &[F32], 1, r), |c| c.each(|[a]| exponent(a))),
    &exact("ldexp($, $)", |t, r| and(FLOAT_1(t, r), [Vector(I32, t.scalars())]),
        |c| c.each(|[a, power]| known_if(power.abs() < 32.0, a * power.exp2())))
        .unless_constant(1, |c| c.rows().all(|[_, power]| power <= 128.0)),
    &exact("quantizeToF16($)", FLOAT_1, |c| c.each(|[a]| of_half(half(a)))),

    &exact("countOneBits($)", INTEGER_1, |c| c.each_bits(|[a]| a.count_ones())),
    &exact("countLeadingZeros($)", INTEGER_1, |c| c.each_bits(|[a]| a.leading_zeros())),
    &exact("countTrailingZeros($)", INTEGER_1, |c| c.each_bits(|[a]| a.trailing_zeros())),
    &exact("reverseBits($)", INTEGER_1, |c| c.each_bits(|[a]| a.reverse_bits())),
    &exact("firstTrailingBit($)", INTEGER_1, |c| c.each_bits(|[a]| if a == 0 { u32::MAX } else { a.trailing_zeros() })),
    &exact("firstLeadingBit($)", INTEGER_1,
        |c| c.each_bits(|[a]| 31u32.wrapping_sub(if c.is_signed() && a >> 31 == 1 { !a } else { a }.leading_zeros()))),
    &exact("extractBits($, $, $)", |t, r| and(INTEGER_1(t, r), [WORD, WORD]),
        |c| c.each(|[a, offset, count]| extract(U32.bits(a), offset as u32, count as u32, c.is_signed())))
        .unless_constant(1, |c| c.rows().all(|[_, offset, count]| offset + count <= 32.0)),
    &exact("insertBits($, $, $, $)", |t, _| and(alike(t, INTEGERS, 2), [WORD, WORD]), |c| {
        c.each_bits(|[a, new, offset, count]| {
            let mask = ((1u64 << count.min(32)) - 1) << offset.min(32);
            (u64::from(a) & !mask | u64::from(new) << offset.min(32) & mask) as u32
        })
    }).unless_constant(2, |c| c.rows().all(|[_, _, offset, count]| offset + count <= 32.0)),

    &exact("pack4x8unorm($)", |t, _| only(t, WORD, &[Vector(F32, 4)]), |c| c.pack_normalised(0.0, 255.0)),
    &exact("pack4x8snorm($)", |t, _| only(t, WORD, &[Vector(F32, 4)]), |c| c.pack_normalised(-1.0, 127.0)),
    &exact("pack2x16unorm($)", |t, _| only(t, WORD, &[Vector(F32, 2)]), |c| c.pack_normalised(0.0, 65535.0)),
    &exact("pack2x16snorm($)", |t, _| only(t, WORD, &[Vector(F32, 2)]), |c| c.pack_normalised(-1.0, 32767.0)),
    &exact("pack2x16float($)", |t, _| only(t, WORD, &[Vector(F32, 2)]), |c| c.pack(half)),
    &exact("pack4xI8($)", |t, _| only(t, WORD, &[Vector(I32, 4)]), |c| c.pack(|a| a)),
    &exact("pack4xU8($)", |t, _| only(t, WORD, &[Vector(U32, 4)]), |c| c.pack(|a| a)),
    &exact("pack4xI8Clamp($)", |t, _| only(t, WORD, &[Vector(I32, 4)]), |c| c.pack(|a| a.clamp(-128.0, 127.0))),
    &exact("pack4xU8Clamp($)", |t, _| only(t, WORD, &[Vector(U32, 4)]), |c| c.pack(|a| a.min(255.0))),
    &exact("unpack4xI8($)", |t, _| only(t, Vector(I32, 4), &[WORD]), |c| c.unpack(0, 4, true)),
    &exact("unpack4xU8($)", |t, _| only(t, Vector(U32, 4), &[WORD]), |c| c.unpack(0, 4, false)),
    &exact("dot4I8Packed($, $)", |t, _| only(t, Type::scalar(I32), &[WORD, WORD]),
        |c| vec![c.dot(&c.unpack(0, 4, true), &c.unpack(1, 4, true))]),
    &exact("dot4U8Packed($, $)", |t, _| only(t, WORD, &[WORD, WORD]),
        |c| vec![c.dot(&c.unpack(0, 4, false), &c.unpack(1, 4, false))]),

    &near("unpack2x16float($)", |t, _| only(t, Vector(F32, 2), &[WORD]), |c| c.unpack(0, 2, false).into_iter().map(of_half).collect()),
    &near("unpack4x8unorm($)", |t, _| only(t, Vector(F32, 4), &[WORD]), |c| c.unpack_normalised(4, false)),
    &near("unpack4x8snorm($)", |t, _| only(t, Vector(F32, 4), &[WORD]), |c| c.unpack_normalised(4, true)),
    &near("unpack2x16unorm($)", |t, _| only(t, Vector(F32, 2), &[WORD]), |c| c.unpack_normalised(2, false)),
    &near("unpack2x16snorm($)", |t, _| only(t, Vector(F32, 2), &[WORD]), |c| c.unpack_normalised(2, true)),
    &near("($ / $)", |t, r| mixed(t, &[F32], r), |c| c.each(|[a, b]| a / b)),
    // A quotient that is whole may be rounded down.
    &near("($ % $)", |t, r| mixed(t, &[F32], r), |c| c.each(|[a, b]| known_if((0.01..0.99).contains(&(a / b).abs().fract()), a % b))),
    // The specification bounds the error of these three only within half a turn.
    &near("sin($)", FLOAT_1, |c| c.each(|[a]| known_if(a.abs() < 3.2, a.sin()))),
    &near("cos($)", FLOAT_1, |c| c.each(|[a]| known_if(a.abs() < 3.2, a.cos()))),
    &near("tan($)", FLOAT_1, |c| c.each(|[a]| known_if(a.abs() <= 1.0, a.tan()))),
    &near("asin($)", FLOAT_1, |c| c.each(|[a]| a.asin())),
    &near("acos($)", FLOAT_1, |c| c.each(|[a]| a.acos())),
    &near("atan($)", FLOAT_1, |c| c.each(|[a]| a.atan())),
    &near("atan2($, $)", FLOAT_2, |c| c.each(|[y, x]| known_if(x * y != 0.0, y.atan2(x)))),
    &near("sinh($)", FLOAT_1, |c| c.each(|[a]| a.sinh())),
    &near("cosh($)", FLOAT_1, |c| c.each(|[a]| a.cosh())),
    &near("tanh($)", FLOAT_1, |c| c.each(|[a]| known_if(a.abs() < 40.0, a.tanh()))),
    &near("asinh($)", FLOAT_1, |c| c.each(|[a]| known_if(a > -20.0, a.asinh()))),
    &near("acosh($)", FLOAT_1, |c| c.each(|[a]| a.acosh())),
    &near("atanh($)", FLOAT_1, |c| c.each(|[a]| a.atanh())),
    &near("exp($)", FLOAT_1, |c| c.each(|[a]| a.exp())),
    &near("exp2($)", FLOAT_1, |c| c.each(|[a]| a.exp2())),
    &near("log($)", FLOAT_1, |c| c.each(|[a]| a.ln())),
    &near("log2($)", FLOAT_1, |c| c.each(|[a]| a.log2())),
    &near("pow($, $)", FLOAT_2, |c| c.each(|[a, b]| known_if(a > 0.0, a.powf(b)))),
    &near("sqrt($)", FLOAT_1, |c| c.each(|[a]| a.sqrt())),
    &near("inverseSqrt($)", FLOAT_1, |c| c.each(|[a]| a.sqrt().recip())),
    &near("degrees($)", FLOAT_1, |c| c.each(|[a]| a.to_degrees())),
    &near("radians($)", FLOAT_1, |c| c.each(|[a]| a.to_radians())),
    &near("smoothstep($, $, $)", FLOAT_3, |c| {
        c.each(|[low, high, a]| {
            let share = known_if(low != high, (a - low) / (high - low)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        })
    }),
    &near("length($)", |t, r| only(t, FLOAT, &[Vector(F32, r.usize(1..=4))]), |c| vec![Call::length(c.each(|[a]| a))]),
    &near("distance($, $)", |t, r| only(t, FLOAT, &vec![Vector(F32, r.usize(1..=4)); 2]), |c| vec![Call::length(c.each(|[a, b]| a - b))]),
    &near("normalize($)", |t, _| float_vectors(t, 1), |c| c.each(|[a]| a / Call::length(c.each(|[a]| a)))),
    &near("refract($, $, $)", |t, _| and(float_vectors(t, 2), [FLOAT]), |c| {
        let along = c.dot(&c.values[0], &c.values[1]);
        c.each(|[a, normal, ratio]| match 1.0 - tame(ratio * ratio * (1.0 - along * along)) {
            ..0.0 => 0.0,
            square => tame(ratio * a) - (tame(ratio * along) + known_if(square < 100.0, square.sqrt())) * normal,
        })
    }),
];
