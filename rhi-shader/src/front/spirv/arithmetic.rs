//! Operators and built-in functions. In SPIR-V the instruction says whether integers have a sign, and in the IR
//! their type does.

use super::{binary::Instruction, function::Body, malformed};
use crate::{Error, Result, ir::Expr};
use naga::{
    BinaryOperator as B, DerivativeAxis, DerivativeControl, Expression, Literal, MathFunction as F, PredeclaredType,
    RelationalFunction, Scalar, TypeInner, UnaryOperator,
};
use spirv::{GlslStd450Op as G, Op};

pub(super) const SIGNED: Option<Scalar> = Some(Scalar::I32);
pub(super) const UNSIGNED: Option<Scalar> = Some(Scalar::U32);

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
        Op::FOrdLessThan => (B::Less, None),
        Op::FOrdLessThanEqual => (B::LessEqual, None),
        Op::FOrdGreaterThan => (B::Greater, None),
        Op::FOrdGreaterThanEqual => (B::GreaterEqual, None),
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

/// What a comparison denies that holds for a NaN too. Optimisers write `!(a < b)` as one of these.
fn denied(op: Op) -> Option<B> {
    Some(match op {
        Op::FUnordLessThan => B::GreaterEqual,
        Op::FUnordLessThanEqual => B::Greater,
        Op::FUnordGreaterThan => B::LessEqual,
        Op::FUnordGreaterThanEqual => B::Less,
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

impl Body<'_, '_> {
    /// None if it is not such an instruction.
    pub fn arithmetic(&mut self, it: Instruction) -> Result<Option<Expr>> {
        let value = match it.op {
            Op::ExtInst => self.extended(it)?,
            op if let Some((operator, scalar)) = operator(op) => self.binary(it, operator, scalar)?,
            op if let Some((axis, ctrl)) = derivative(op) => {
                let value = self.operand(it, 2)?;
                let expr = self.b.convert(value, Scalar::F32);
                let slope = self.b.add(Expression::Derivative { axis, ctrl, expr });
                self.b.convert(slope, self.b.shape(value).1)
            }
            op if let Some(operator) = denied(op) => self.binary(it, operator, None).map(|it| self.b.not(it))?,
            _ if let Some(value) = self.composite(it)? => value,
            _ if let Some(value) = self.conversion(it)? => value,
            _ if let Some(value) = self.bits(it)? => value,
            _ if let Some(value) = self.other(it)? => value,
            _ => return Ok(None),
        };
        let scalar = self.reader.spirv.data(it.at(0)?)?.layout.components().map(|(scalar, _)| scalar.in_ir());
        Ok(Some(self.b.signed_as(value, scalar)))
    }

    pub(super) fn operands<const N: usize>(
        &mut self,
        it: Instruction,
        scalars: [Option<Scalar>; N],
    ) -> Result<[Expr; N]> {
        let all = (2..)
            .zip(scalars)
            .map(|(index, scalar)| self.operand(it, index).map(|value| self.b.signed_as(value, scalar)));
        all.collect::<Result<Vec<_>>>()?.try_into().map_err(|_| malformed("an operand is missing"))
    }

    fn binary(&mut self, it: Instruction, op: B, scalar: Option<Scalar>) -> Result<Expr> {
        let [left, right] = self.operands(it, [scalar, None])?;
        let b = &mut self.b;
        let own = b.shape(left).1;
        let right = match op {
            B::ShiftLeft | B::ShiftRight => b.convert(right, Scalar::U32),
            _ => b.signed_as(right, Some(own)),
        };
        let result = b.binary(left, op, right);
        if it.op != Op::SMod {
            return Ok(result);
        }
        // It takes the divisor's sign.
        let signs = b.binary(result, B::ExclusiveOr, right);
        let zero = Literal::zero(own).unwrap_or(Literal::I32(0));
        let (differs, is_left) = (b.with(signs, B::Less, zero), b.with(result, B::NotEqual, zero));
        let (moves, moved) = (b.binary(differs, B::And, is_left), b.binary(result, B::Add, right));
        Ok(b.select(moves, moved, result))
    }

    fn other(&mut self, it: Instruction) -> Result<Option<Expr>> {
        let mut unary =
            |op, scalar| self.operands(it, [scalar]).map(|[expr]| Some(self.b.add(Expression::Unary { op, expr })));
        Ok(Some(match it.op {
            Op::FNegate | Op::SNegate => return unary(UnaryOperator::Negate, SIGNED),
            Op::Not => return unary(UnaryOperator::BitwiseNot, None),
            Op::LogicalNot => return unary(UnaryOperator::LogicalNot, None),
            Op::Any | Op::All => {
                let fun = if it.op == Op::Any { RelationalFunction::Any } else { RelationalFunction::All };
                self.operand(it, 2).map(|argument| self.b.add(Expression::Relational { fun, argument }))?
            }
            Op::IsNan | Op::IsInf => {
                let float = self.operand(it, 2).map(|value| self.b.convert(value, Scalar::F32))?;
                let bits = self.b.bitcast(float, Scalar::U32);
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
            _ => return Ok(None),
        }))
    }

    pub(super) fn math<const N: usize>(
        &mut self,
        it: Instruction,
        fun: F,
        scalars: [Option<Scalar>; N],
    ) -> Result<Expr> {
        let arguments = self.operands(it, scalars)?;
        Ok(self.b.math(fun, arguments[0], &arguments[1..]))
    }

    fn extended(&mut self, it: Instruction) -> Result<Expr> {
        let set = self.reader.spirv.imports.get(&it.at(2)?).map_or("", String::as_str);
        let op = G::from_u32(it.at(3)?).filter(|_| set == "GLSL.std.450");
        let op = op.ok_or_else(|| Error::not_portable(format_args!("an instruction of {set}")))?;
        if matches!(op, G::Modf | G::ModfStruct | G::Frexp | G::FrexpStruct) {
            return self.split(it, op);
        }
        if matches!(op, G::FindILsb | G::FindSMsb | G::FindUMsb) {
            self.check_is_word(it, 4)?;
        }
        let (fun, scalar) = function(op).ok_or_else(|| Error::not_portable(format_args!("`{op:?}`")))?;
        let arguments = (4..4 + fun.argument_count())
            .map(|index| self.operand(it, index).map(|value| self.b.signed_as(value, scalar)));
        let (mut arguments, b) = (arguments.collect::<Result<Vec<_>>>()?, &mut self.b);
        // WGSL has these only for vectors.
        if matches!(b.type_of(arguments[0]), TypeInner::Scalar(_))
            && matches!(fun, F::Normalize | F::FaceForward | F::Reflect | F::Refract)
        {
            let ty = b.type_handle(arguments[0]);
            let (count, zero) = (if fun == F::Refract { 2 } else { 3 }, b.zero(ty));
            arguments.iter_mut().take(count).for_each(|argument| *argument = b.vector(vec![*argument, zero]));
            let vector = b.math(fun, arguments[0], &arguments[1..]);
            return Ok(b.part(vector, 0));
        }
        Ok(b.math(fun, arguments[0], &arguments[1..]))
    }

    /// `modf` and `frexp`, which give their second part in a struct or through a pointer.
    fn split(&mut self, it: Instruction, op: G) -> Result<Expr> {
        // naga's `frexp` of an `f16` has an exponent of 16 bits.
        let value = self.operand(it, 4)?;
        let (own, value) = (self.b.shape(value).1, self.b.convert(value, Scalar::F32));
        let (size, scalar) = self.b.shape(value);
        let (fun, ty) = match op {
            G::Modf | G::ModfStruct => (F::Modf, PredeclaredType::ModfResult { size, scalar }),
            _ => (F::Frexp, PredeclaredType::FrexpResult { size, scalar }),
        };
        self.b.module.generate_predeclared_type(ty);
        let both = self.b.math(fun, value, &[]);
        let parts = [0, 1].map(|index| {
            let part = self.b.part(both, index);
            if self.b.shape(part).1 == scalar { self.b.convert(part, own) } else { part }
        });
        if matches!(op, G::Modf | G::Frexp) {
            return self.store(it.at(5)?, parts[1]).map(|()| parts[0]);
        }
        self.ty(it.at(0)?).map(|ty| self.b.compose(ty, parts.into()))
    }
}
