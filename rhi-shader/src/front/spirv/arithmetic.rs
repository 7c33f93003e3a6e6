//! Instructions that only compute a value. In SPIR-V the instruction says whether integers have a sign, and in the IR
//! their type does.

use super::{binary::Instruction, function::Body, malformed};
use crate::{
    Error, Result,
    ir::{Builder, Expr, Ty},
};
use naga::{
    BinaryOperator as B, DerivativeAxis, DerivativeControl, Expression, Literal, MathFunction as F, PredeclaredType,
    RelationalFunction, Scalar, SwizzleComponent, TypeInner, UnaryOperator,
};
use spirv::{GlslStd450Op as G, Op};

const SIGNED: Option<Scalar> = Some(Scalar::I32);
const UNSIGNED: Option<Scalar> = Some(Scalar::U32);

/// The operator, and the type that it takes its operands as if that matters.
fn operator(op: Op) -> Option<(B, Option<Scalar>)> {
    Some(match op {
        Op::IAdd | Op::FAdd => (B::Add, None),
        Op::ISub | Op::FSub => (B::Subtract, None),
        Op::IMul | Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => (B::Multiply, None),
        Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix => (B::Multiply, None),
        Op::FDiv => (B::Divide, None),
        Op::UDiv => (B::Divide, UNSIGNED),
        Op::SDiv => (B::Divide, SIGNED),
        Op::FRem => (B::Modulo, None),
        Op::UMod => (B::Modulo, UNSIGNED),
        Op::SRem | Op::SMod => (B::Modulo, SIGNED),
        Op::ShiftLeftLogical => (B::ShiftLeft, None),
        Op::ShiftRightLogical => (B::ShiftRight, UNSIGNED),
        Op::ShiftRightArithmetic => (B::ShiftRight, SIGNED),
        Op::BitwiseAnd | Op::LogicalAnd => (B::And, None),
        Op::BitwiseOr | Op::LogicalOr => (B::InclusiveOr, None),
        Op::BitwiseXor => (B::ExclusiveOr, None),
        Op::IEqual | Op::LogicalEqual | Op::FOrdEqual | Op::FUnordEqual => (B::Equal, None),
        Op::INotEqual | Op::LogicalNotEqual | Op::FOrdNotEqual | Op::FUnordNotEqual => (B::NotEqual, None),
        Op::FOrdLessThan | Op::FUnordLessThan => (B::Less, None),
        Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => (B::LessEqual, None),
        Op::FOrdGreaterThan | Op::FUnordGreaterThan => (B::Greater, None),
        Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => (B::GreaterEqual, None),
        Op::ULessThan => (B::Less, UNSIGNED),
        Op::ULessThanEqual => (B::LessEqual, UNSIGNED),
        Op::UGreaterThan => (B::Greater, UNSIGNED),
        Op::UGreaterThanEqual => (B::GreaterEqual, UNSIGNED),
        Op::SLessThan => (B::Less, SIGNED),
        Op::SLessThanEqual => (B::LessEqual, SIGNED),
        Op::SGreaterThan => (B::Greater, SIGNED),
        Op::SGreaterThanEqual => (B::GreaterEqual, SIGNED),
        _ => return None,
    })
}

fn function(op: G) -> Option<(F, Option<Scalar>)> {
    macro_rules! table {
        ($($same:ident)*; $($($ops:ident)|+ => $fun:ident $sign:expr,)*) => {
            match op {
                $(G::$same => Some((F::$same, None)),)*
                $($(G::$ops)|+ => Some((F::$fun, $sign)),)*
                _ => None,
            }
        };
    }
    table! {
        Trunc Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2 Pow Exp Log
        Exp2 Log2 Sqrt InverseSqrt Determinant Step SmoothStep Fma Length Distance Cross Normalize FaceForward Reflect Refract;
        Round | RoundEven => Round None,
        FAbs => Abs None,
        SAbs => Abs SIGNED,
        FSign => Sign None,
        SSign => Sign SIGNED,
        MatrixInverse => Inverse None,
        FMin | NMin => Min None,
        UMin => Min UNSIGNED,
        SMin => Min SIGNED,
        FMax | NMax => Max None,
        UMax => Max UNSIGNED,
        SMax => Max SIGNED,
        FClamp | NClamp => Clamp None,
        UClamp => Clamp UNSIGNED,
        SClamp => Clamp SIGNED,
        FMix => Mix None,
        Ldexp => Ldexp SIGNED,
        FindILsb => FirstTrailingBit None,
        FindSMsb => FirstLeadingBit SIGNED,
        FindUMsb => FirstLeadingBit UNSIGNED,
        PackSnorm4x8 => Pack4x8snorm None,
        PackUnorm4x8 => Pack4x8unorm None,
        PackSnorm2x16 => Pack2x16snorm None,
        PackUnorm2x16 => Pack2x16unorm None,
        PackHalf2x16 => Pack2x16float None,
        UnpackSnorm4x8 => Unpack4x8snorm UNSIGNED,
        UnpackUnorm4x8 => Unpack4x8unorm UNSIGNED,
        UnpackSnorm2x16 => Unpack2x16snorm UNSIGNED,
        UnpackUnorm2x16 => Unpack2x16unorm UNSIGNED,
        UnpackHalf2x16 => Unpack2x16float UNSIGNED,
    }
}

fn derivative(op: Op) -> Option<(DerivativeAxis, DerivativeControl)> {
    let index = (op as usize).checked_sub(Op::DPdx as usize)?;
    let control =
        [DerivativeControl::None, DerivativeControl::Fine, DerivativeControl::Coarse].get(index / 3).copied()?;
    Some(([DerivativeAxis::X, DerivativeAxis::Y, DerivativeAxis::Width][index % 3], control))
}

impl Builder<'_> {
    /// An integer with another sign. Anything else stays as it is.
    pub(super) fn signed_as(&mut self, value: Expr, scalar: Option<Scalar>) -> Expr {
        let is_integer = |scalar: &Scalar| [Scalar::I32, Scalar::U32].contains(scalar);
        let scalar = scalar.filter(is_integer).filter(|_| is_integer(&self.shape(value).1));
        scalar.map_or(value, |scalar| self.convert(value, scalar))
    }

    /// The same parts in another type.
    fn retyped(&mut self, value: Expr, ty: Ty) -> Expr {
        if self.type_handle(value) == ty {
            return value;
        }
        let parts = (0..self.module.types[ty].inner.components().unwrap_or(0)).map(|index| {
            let (part, ty) = (self.part(value, index), self.part_type(ty, index));
            self.retyped(part, ty)
        });
        let parts = parts.collect();
        self.compose(ty, parts)
    }

    /// The high word of a product of unsigned integers, from those of their halves.
    fn high_product(&mut self, left: Expr, right: Expr) -> Expr {
        let mut halves = |value| [self.with_uint(value, B::And, 0xffff), self.with_uint(value, B::ShiftRight, 16)];
        let ([a, b], [c, d]) = (halves(left), halves(right));
        let [ac, ad, bc, bd] = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| self.binary(x, B::Multiply, y));
        let carried = self.with_uint(ac, B::ShiftRight, 16);
        let first = self.binary(bc, B::Add, carried);
        let low = self.with_uint(first, B::And, 0xffff);
        let second = self.binary(ad, B::Add, low);
        [first, second].into_iter().fold(bd, |sum, part| {
            let high = self.with_uint(part, B::ShiftRight, 16);
            self.binary(sum, B::Add, high)
        })
    }
}

impl Body<'_, '_> {
    /// None if it is not such an instruction.
    pub fn arithmetic(&mut self, it: Instruction) -> Result<Option<Expr>> {
        let value = match it.op {
            Op::ExtInst => self.extended(it)?,
            op if let Some((operator, scalar)) = operator(op) => self.binary(it, operator, scalar)?,
            op if let Some((axis, ctrl)) = derivative(op) => {
                self.operand(it, 2).map(|expr| self.b.add(Expression::Derivative { axis, ctrl, expr }))?
            }
            _ => match self.composite(it)? {
                Some(value) => value,
                None => match self.other(it)? {
                    Some(value) => value,
                    None => return Ok(None),
                },
            },
        };
        let scalar = self.reader.spirv.data(it.at(0)?)?.layout.components().map(|(scalar, _)| scalar.in_ir());
        Ok(Some(self.b.signed_as(value, scalar)))
    }

    fn operands<const N: usize>(&mut self, it: Instruction, scalars: [Option<Scalar>; N]) -> Result<[Expr; N]> {
        let all = (2..)
            .zip(scalars)
            .map(|(index, scalar)| self.operand(it, index).map(|value| self.b.signed_as(value, scalar)));
        all.collect::<Result<Vec<_>>>()?.try_into().map_err(|_| malformed("an operand is missing"))
    }

    fn binary(&mut self, it: Instruction, op: B, scalar: Option<Scalar>) -> Result<Expr> {
        let [left, right] = self.operands(it, [scalar, None])?;
        let b = &mut self.b;
        let right = b.signed_as(
            right,
            if matches!(op, B::ShiftLeft | B::ShiftRight) { UNSIGNED } else { Some(b.shape(left).1) },
        );
        let result = b.binary(left, op, right);
        if it.op != Op::SMod {
            return Ok(result);
        }
        // It takes the divisor's sign.
        let signs = b.binary(result, B::ExclusiveOr, right);
        let (differs, is_left) =
            (b.with(signs, B::Less, Literal::I32(0)), b.with(result, B::NotEqual, Literal::I32(0)));
        let (moves, moved) = (b.binary(differs, B::And, is_left), b.binary(result, B::Add, right));
        Ok(b.select(moves, moved, result))
    }

    fn composite(&mut self, it: Instruction) -> Result<Option<Expr>> {
        Ok(Some(match it.op {
            Op::Undef => self.ty(it.at(0)?).map(|ty| self.b.zero(ty))?,
            Op::CopyObject | Op::UConvert | Op::SConvert | Op::FConvert => self.operand(it, 2)?,
            Op::CopyLogical => {
                let size = self.reader.spirv.data(it.at(0)?)?.layout.size();
                self.reader.spend(size as usize / 4)?;
                let (value, ty) = (self.operand(it, 2)?, self.ty(it.at(0)?)?);
                self.b.retyped(value, ty)
            }
            Op::CompositeConstruct => {
                let parts = it.from(2).iter().map(|&part| self.value(part)).collect::<Result<_>>()?;
                self.ty(it.at(0)?).map(|ty| self.b.compose(ty, parts))?
            }
            Op::CompositeExtract => {
                let whole = self.operand(it, 2)?;
                it.from(3).iter().fold(whole, |base, &index| self.b.part(base, index))
            }
            Op::VectorExtractDynamic => {
                self.operands(it, [None; 2]).map(|[vector, index]| self.b.element(vector, index))?
            }
            Op::CompositeInsert => {
                let [part, whole] = self.operands(it, [None; 2])?;
                if let (Some(_), &[index @ 0..4]) = (self.b.shape(whole).0, it.from(4)) {
                    let components =
                        (0..).zip(self.b.components(whole)).map(|(at, old)| if at == index { part } else { old });
                    return Ok(Some(self.b.vector(components.collect())));
                }
                let copy = self.b.hold("copy", whole);
                let pointer = it.from(4).iter().fold(copy, |base, &index| self.b.part(base, index));
                self.b.store(pointer, part);
                self.b.load(copy)
            }
            Op::VectorInsertDynamic => {
                let [whole, part, index] = self.operands(it, [None; 3])?;
                let copy = self.b.hold("copy", whole);
                let pointer = self.b.element(copy, index);
                self.b.store(pointer, part);
                self.b.load(copy)
            }
            Op::VectorShuffle => {
                let [vector, other] = self.operands(it, [None; 2])?;
                let count = self.b.shape(vector).0.map_or(1, u32::from);
                let picks: Vec<_> = it.from(4).iter().map(|&index| if index == u32::MAX { 0 } else { index }).collect();
                match Builder::vector_size(picks.len() as u32).filter(|_| picks.iter().all(|&index| index < count)) {
                    Some(size) => {
                        let pattern =
                            [0, 1, 2, 3].map(|at| SwizzleComponent::from_index(picks.get(at).copied().unwrap_or(0)));
                        self.b.add(Expression::Swizzle { size, vector, pattern })
                    }
                    None => {
                        let pick = |&index: &u32| {
                            if index < count { self.b.part(vector, index) } else { self.b.part(other, index - count) }
                        };
                        let components = picks.iter().map(pick).collect();
                        self.b.vector(components)
                    }
                }
            }
            Op::Select => {
                let [condition, accept, reject] = self.operands(it, [None; 3])?;
                if self.b.type_of(accept).vector_size_and_scalar().is_some() {
                    return Ok(Some(self.b.select(condition, accept, reject)));
                }
                let chosen = self.b.hold("chosen", reject);
                self.b.when(condition, |b| b.store(chosen, accept));
                self.b.load(chosen)
            }
            _ => return Ok(None),
        }))
    }

    fn other(&mut self, it: Instruction) -> Result<Option<Expr>> {
        let result = it.at(0).and_then(|ty| self.reader.spirv.shape(ty)).map(|(scalar, _)| scalar);
        let mut unary =
            |op, scalar| self.operands(it, [scalar]).map(|[expr]| Some(self.b.add(Expression::Unary { op, expr })));
        Ok(Some(match it.op {
            Op::FNegate | Op::SNegate => return unary(UnaryOperator::Negate, SIGNED),
            Op::Not => return unary(UnaryOperator::BitwiseNot, None),
            Op::LogicalNot => return unary(UnaryOperator::LogicalNot, None),
            Op::ConvertFToU | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertUToF => {
                let integer =
                    if matches!(it.op, Op::ConvertFToU | Op::ConvertUToF) { Scalar::U32 } else { Scalar::I32 };
                let [value] = self.operands(it, [Some(integer)])?;
                self.b.convert(value, if result? == Scalar::F32 { Scalar::F32 } else { integer })
            }
            Op::Bitcast => self.operand(it, 2).and_then(|value| Ok(self.b.bitcast(value, result?)))?,
            Op::Any | Op::All => {
                let fun = if it.op == Op::Any { RelationalFunction::Any } else { RelationalFunction::All };
                self.operand(it, 2).map(|argument| self.b.add(Expression::Relational { fun, argument }))?
            }
            Op::IsNan | Op::IsInf => {
                let bits = self.operand(it, 2).map(|value| self.b.bitcast(value, Scalar::U32))?;
                let magnitude = self.b.with_uint(bits, B::And, u32::MAX >> 1);
                self.b.with_uint(
                    magnitude,
                    if it.op == Op::IsNan { B::Greater } else { B::Equal },
                    f32::INFINITY.to_bits(),
                )
            }
            Op::FMod => {
                let ([x, y], b) = (self.operands(it, [None; 2])?, &mut self.b);
                let quotient = b.binary(x, B::Divide, y);
                let whole = b.math(F::Floor, quotient, &[]);
                let multiple = b.binary(y, B::Multiply, whole);
                b.binary(x, B::Subtract, multiple)
            }
            Op::OuterProduct => {
                let ([column, row], ty) = (self.operands(it, [None; 2])?, self.ty(it.at(0)?)?);
                let columns = self
                    .b
                    .components(row)
                    .into_iter()
                    .map(|factor| self.b.binary(column, B::Multiply, factor))
                    .collect();
                self.b.compose(ty, columns)
            }
            Op::Dot => self.math(it, F::Dot, [None; 2])?,
            Op::Transpose => self.math(it, F::Transpose, [None])?,
            Op::QuantizeToF16 => self.math(it, F::QuantizeToF16, [None])?,
            Op::BitCount => self.math(it, F::CountOneBits, [None])?,
            Op::BitReverse => self.math(it, F::ReverseBits, [None])?,
            Op::BitFieldInsert => self.math(it, F::InsertBits, [UNSIGNED; 4])?,
            Op::BitFieldUExtract => self.math(it, F::ExtractBits, [UNSIGNED; 3])?,
            Op::BitFieldSExtract => self.math(it, F::ExtractBits, [SIGNED, UNSIGNED, UNSIGNED])?,
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => self.extended_integer(it)?,
            _ => return Ok(None),
        }))
    }

    fn math<const N: usize>(&mut self, it: Instruction, fun: F, scalars: [Option<Scalar>; N]) -> Result<Expr> {
        let arguments = self.operands(it, scalars)?;
        Ok(self.b.math(fun, arguments[0], &arguments[1..]))
    }

    /// Those that give a low and a high word.
    fn extended_integer(&mut self, it: Instruction) -> Result<Expr> {
        let ([left, right], ty) = (self.operands(it, [UNSIGNED; 2])?, self.ty(it.at(0)?)?);
        let b = &mut self.b;
        let op = [(Op::IAddCarry, B::Add), (Op::ISubBorrow, B::Subtract)].into_iter().find(|(op, _)| *op == it.op);
        let low = b.binary(left, op.map_or(B::Multiply, |(_, op)| op), right);
        let mut high = match it.op {
            Op::IAddCarry => b.binary(low, B::Less, left),
            Op::ISubBorrow => b.binary(left, B::Less, right),
            _ => b.high_product(left, right),
        };
        for (own, other) in [(left, right), (right, left)].into_iter().filter(|_| it.op == Op::SMulExtended) {
            let sign = b.with_uint(own, B::ShiftRight, 31);
            let excess = b.binary(sign, B::Multiply, other);
            high = b.binary(high, B::Subtract, excess);
        }
        let part = b.part_type(ty, 0);
        let scalar = b.module.types[part].inner.scalar().unwrap_or(Scalar::U32);
        let parts = [low, high].map(|word| b.convert(word, scalar));
        Ok(b.compose(ty, parts.into()))
    }

    fn extended(&mut self, it: Instruction) -> Result<Expr> {
        let set = self.reader.spirv.imports.get(&it.at(2)?).map_or("", String::as_str);
        let op = G::from_u32(it.at(3)?).filter(|_| set == "GLSL.std.450");
        let op = op.ok_or_else(|| Error::not_portable(format_args!("an instruction of {set}")))?;
        if matches!(op, G::Modf | G::ModfStruct | G::Frexp | G::FrexpStruct) {
            return self.split(it, op);
        }
        let (fun, scalar) = function(op).ok_or_else(|| Error::not_portable(format_args!("`{op:?}`")))?;
        let arguments = (4..4 + fun.argument_count())
            .map(|index| self.operand(it, index).map(|value| self.b.signed_as(value, scalar)));
        let (mut arguments, b) = (arguments.collect::<Result<Vec<_>>>()?, &mut self.b);
        // WGSL has these only for vectors.
        if matches!(b.type_of(arguments[0]), TypeInner::Scalar(_))
            && matches!(fun, F::Normalize | F::FaceForward | F::Reflect | F::Refract)
        {
            let (count, zero) = (if fun == F::Refract { 2 } else { 3 }, b.literal(None, Literal::F32(0.0)));
            arguments.iter_mut().take(count).for_each(|argument| *argument = b.vector(vec![*argument, zero]));
            let vector = b.math(fun, arguments[0], &arguments[1..]);
            return Ok(b.part(vector, 0));
        }
        Ok(b.math(fun, arguments[0], &arguments[1..]))
    }

    /// `modf` and `frexp`, which give their second part in a struct or through a pointer.
    fn split(&mut self, it: Instruction, op: G) -> Result<Expr> {
        let value = self.operand(it, 4)?;
        let (size, scalar) = self.b.shape(value);
        let (fun, ty) = match op {
            G::Modf | G::ModfStruct => (F::Modf, PredeclaredType::ModfResult { size, scalar }),
            _ => (F::Frexp, PredeclaredType::FrexpResult { size, scalar }),
        };
        self.b.module.generate_predeclared_type(ty);
        let both = self.b.math(fun, value, &[]);
        let parts = [0, 1].map(|index| self.b.part(both, index));
        if matches!(op, G::Modf | G::Frexp) {
            return self.store(it.at(5)?, parts[1]).map(|()| parts[0]);
        }
        self.ty(it.at(0)?).map(|ty| self.b.compose(ty, parts.into()))
    }
}
