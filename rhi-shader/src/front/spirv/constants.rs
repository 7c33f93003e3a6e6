//! Constants. A specialisation constant is one like any other, since the module is read again for other values.

use super::{
    Reader,
    binary::{Id, Instruction},
    declarations::Declarations,
    malformed,
};
use crate::{
    Error, Override, Result, Type,
    ir::{Builder, Expr, Ty},
    limits,
};
use half::f16;
use naga::{Expression, Literal, Scalar, Span};
use spirv::{Decoration, Op};
use std::rc::Rc;

#[derive(Clone)]
pub(super) enum Constant {
    Bits(u64),
    Parts(Rc<[Constant]>),
    Zero,
}

impl Constant {
    pub fn bits(&self) -> u32 {
        self.all_bits() as u32
    }

    fn all_bits(&self) -> u64 {
        if let Self::Bits(bits) = *self { bits } else { 0 }
    }

    /// A scalar stands for each component of a vector.
    pub fn part(&self, index: u32) -> Self {
        match self {
            Self::Parts(parts) => parts.get(index as usize).cloned().unwrap_or(Self::Zero),
            other => other.clone(),
        }
    }

    /// Puts it into a buffer.
    pub fn write(&self, layout: &Type, bytes: &mut [u8]) {
        let mut write_part = |index: u32, offset: u32, layout: &Type| {
            self.part(index).write(layout, bytes.get_mut(offset as usize..).unwrap_or_default());
        };
        match *layout {
            Type::Scalar(scalar) => {
                let own = self.all_bits().to_le_bytes().into_iter().take(scalar.bytes() as usize);
                bytes.iter_mut().zip(own).for_each(|(byte, value)| *byte = value);
            }
            Type::Vector { scalar, size } => {
                (0..size).for_each(|index| write_part(index, scalar.bytes() * index, &Type::Scalar(scalar)))
            }
            Type::Matrix { scalar, columns, rows, stride, row_major } => {
                // The numbers of a column are a row apart.
                let strided = || Type::Array { element: Type::Scalar(scalar).into(), count: Some(rows), stride };
                let (column, stride) =
                    if row_major { (strided(), scalar.bytes()) } else { (Type::Vector { scalar, size: rows }, stride) };
                (0..columns).for_each(|index| write_part(index, stride * index, &column));
            }
            Type::Array { ref element, stride, .. } => {
                (0..layout.parts()).for_each(|index| write_part(index, stride * index, element))
            }
            Type::Struct(ref whole) => {
                (0..).zip(&whole.members).for_each(|(index, it)| write_part(index, it.offset, &it.ty))
            }
        }
    }
}

impl Declarations<'_> {
    pub fn constant(&self, id: Id) -> Result<&Constant> {
        self.constants
            .get(&id)
            .map(|(_, constant)| constant)
            .ok_or_else(|| malformed(format_args!("%{id} is no constant")))
    }

    pub fn number(&self, id: Id) -> Result<u32> {
        self.constant(id).map(Constant::bits)
    }

    pub(super) fn declare_constant(&mut self, it: Instruction, values: &[(u32, u32)]) -> Result<()> {
        let mut constant = match it.op {
            Op::ConstantTrue | Op::SpecConstantTrue => Constant::Bits(1),
            Op::ConstantFalse | Op::SpecConstantFalse => Constant::Bits(0),
            Op::Constant | Op::SpecConstant => {
                Constant::Bits(u64::from(it.at(2)?) | u64::from(it.at(3).unwrap_or(0)) << 32)
            }
            Op::ConstantNull | Op::Undef => Constant::Zero,
            Op::ConstantComposite | Op::SpecConstantComposite => {
                Constant::Parts(it.from(2).iter().map(|&part| self.constant(part).cloned()).collect::<Result<_>>()?)
            }
            Op::SpecConstantOp => self.evaluate(it)?,
            _ => return Ok(()),
        };
        let (ty, id) = (it.at(0)?, it.at(1)?);
        if let Some(number) = self.decoration((id, None), Decoration::SpecId)
            && let Type::Scalar(scalar) = self.data(ty)?.layout
        {
            let name = self.name((id, None)).unwrap_or_default().into();
            self.overrides.push(Override { name, id: Some(number), scalar, has_default: true });
            if let Some(&(_, bits)) = values.iter().find(|(given, _)| *given == number) {
                constant = Constant::Bits(match scalar {
                    crate::Scalar::Half => f16::from_f32(f32::from_bits(bits)).to_bits().into(),
                    crate::Scalar::Sint64 => i64::from(bits.cast_signed()).cast_unsigned(),
                    _ => bits.into(),
                });
            }
        }
        self.constants.insert(id, (ty, constant));
        Ok(())
    }

    fn evaluate(&self, it: Instruction) -> Result<Constant> {
        let op = Op::from_u32(it.at(2)?).unwrap_or(Op::Nop);
        let operand = |index: usize| self.constant(it.at(3 + index)?);
        if op == Op::CompositeExtract {
            return Ok(it.from(4).iter().fold(operand(0)?.clone(), |whole, &index| whole.part(index)));
        }
        let refusal = |kind| Error::not_portable(format_args!("Op{op:?} on a specialisation constant{kind}"));
        let (result, count) = self.data(it.at(0)?)?.layout.components().ok_or_else(|| refusal(" that is no number"))?;
        let own = self.shape(self.constants.get(&it.at(3)?).map_or(0, |(ty, _)| *ty))?;
        let component = |index: u32| match op {
            Op::VectorShuffle => {
                let (first, index) = (own.1, it.at(5 + index as usize)?);
                Ok(if index < first { operand(0)?.part(index) } else { operand(1)?.part(index - first) })
            }
            Op::CompositeInsert => Ok(if index == it.at(5)? { operand(0)?.clone() } else { operand(1)?.part(index) }),
            Op::Select => Ok(operand(if operand(0)?.part(index).bits() != 0 { 1 } else { 2 })?.part(index)),
            Op::UConvert | Op::SConvert | Op::FConvert => {
                let from = operand(0)?.part(index);
                Ok(Constant::Bits(match (op, own.0.width) {
                    (Op::FConvert, 2) => f16::from_bits(from.bits() as u16).to_f32().to_bits().into(),
                    (Op::FConvert, _) => f16::from_f32(f32::from_bits(from.bits())).to_bits().into(),
                    (Op::SConvert, 4) => i64::from(from.bits().cast_signed()).cast_unsigned(),
                    _ => from.bits().into(),
                }))
            }
            // glslang changes a sign by adding zero.
            Op::IAdd if result.bytes() == 8 => {
                Ok(Constant::Bits(operand(0)?.part(index).all_bits().wrapping_add(operand(1)?.part(index).all_bits())))
            }
            _ if result.bytes() != 4 || matches!(own.0.width, 2 | 8) => Err(refusal(" of 16 or 64 bits")),
            _ => {
                let operands = it.from(3).iter().map(|&id| Ok(self.constant(id)?.part(index).bits()));
                let bits = scalar_operation(op, &operands.collect::<Result<Vec<_>>>()?);
                bits.map(|bits| Constant::Bits(bits.into())).ok_or_else(|| refusal(""))
            }
        };
        if count == 1 { component(0) } else { (0..count).map(component).collect::<Result<_>>().map(Constant::Parts) }
    }
}

fn scalar_operation(op: Op, operands: &[u32]) -> Option<u32> {
    let (a, b) = (*operands.first()?, operands.get(1).copied().unwrap_or(0));
    let ((i, j), (x, y)) = ((a as i32, b as i32), (f32::from_bits(a), f32::from_bits(b)));
    let remainder = i.checked_rem(j).unwrap_or(0);
    Some(match op {
        Op::Bitcast => a,
        Op::SNegate => a.wrapping_neg(),
        Op::Not => !a,
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b).unwrap_or(a),
        Op::SDiv => i.checked_div(j).unwrap_or(i) as u32,
        Op::UMod => a.checked_rem(b).unwrap_or(0),
        Op::SMod if remainder != 0 && (remainder < 0) != (j < 0) => (remainder + j) as u32,
        Op::SRem | Op::SMod => remainder as u32,
        Op::ShiftRightLogical => a.wrapping_shr(b),
        Op::ShiftRightArithmetic => i.wrapping_shr(b) as u32,
        Op::ShiftLeftLogical => a.wrapping_shl(b),
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseXor => a ^ b,
        Op::LogicalNot => (a == 0).into(),
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::SLessThan => (i < j).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::SGreaterThan => (i > j).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::SLessThanEqual => (i <= j).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SGreaterThanEqual => (i >= j).into(),
        Op::QuantizeToF16 => f16::from_f32(x).to_f32().to_bits(),
        Op::ConvertSToF => (i as f32).to_bits(),
        Op::ConvertUToF => (a as f32).to_bits(),
        Op::ConvertFToS => x as i32 as u32,
        Op::ConvertFToU => x as u32,
        Op::FNegate => (-x).to_bits(),
        Op::FAdd => (x + y).to_bits(),
        Op::FSub => (x - y).to_bits(),
        Op::FMul => (x * y).to_bits(),
        Op::FDiv => (x / y).to_bits(),
        _ => return None,
    })
}

/// None for a float that is not finite, which has no literal.
fn literal(scalar: Scalar, bits: u64) -> Option<Literal> {
    Some(match scalar {
        Scalar::BOOL => Literal::Bool(bits != 0),
        Scalar::I32 => Literal::I32(bits as i32),
        Scalar::I64 => Literal::I64(bits as i64),
        Scalar::U64 => Literal::U64(bits),
        Scalar::F16 => Literal::F16(Some(f16::from_bits(bits as u16)).filter(|value| value.is_finite())?),
        Scalar::F32 => Literal::F32(Some(f32::from_bits(bits as u32)).filter(|value| value.is_finite())?),
        _ => Literal::U32(bits as u32),
    })
}

impl Reader<'_> {
    /// The value of a constant, in the function that is being built.
    pub fn constant(&mut self, b: &mut Builder, id: Id) -> Result<Expr> {
        let (ty, constant) =
            self.spirv.constants.get(&id).ok_or_else(|| malformed(format_args!("%{id} has no value")))?;
        let (data, ty) = (self.spirv.data(*ty)?, self.value_type(b, *ty)?);
        limits::check_value_size(data.layout.size().into(), "one value")?;
        if data.depth > 0 && !self.constants.contains_key(&id) {
            self.spend(data.layout.size() as usize / 4)?;
            if let Some(init) = global_value(b, ty, constant) {
                let name = Some(self.spirv.name((id, None)).unwrap_or("table").into());
                self.constants
                    .insert(id, b.module.constants.append(naga::Constant { name, ty, init }, Span::UNDEFINED));
            }
        }
        Ok(match self.constants.get(&id) {
            Some(&constant) => b.add(Expression::Constant(constant)),
            None => local_value(b, ty, constant),
        })
    }
}

fn part_types(b: &mut Builder, ty: Ty) -> Vec<Ty> {
    (0..b.module.types[ty].inner.components().unwrap_or(0)).map(|index| b.part_type(ty, index)).collect()
}

fn global_value(b: &mut Builder, ty: Ty, constant: &Constant) -> Option<Expr> {
    let expression = match b.module.types[ty].inner {
        naga::TypeInner::Scalar(scalar) => Expression::Literal(literal(scalar, constant.all_bits())?),
        _ => {
            let parts = (0..).zip(part_types(b, ty)).map(|(index, ty)| global_value(b, ty, &constant.part(index)));
            Expression::Compose { ty, components: parts.collect::<Option<_>>()? }
        }
    };
    Some(b.module.global_expressions.append(expression, Span::UNDEFINED))
}

fn local_value(b: &mut Builder, ty: Ty, constant: &Constant) -> Expr {
    let naga::TypeInner::Scalar(scalar) = b.module.types[ty].inner else {
        let parts = (0..).zip(part_types(b, ty)).map(|(index, ty)| local_value(b, ty, &constant.part(index))).collect();
        return b.compose(ty, parts);
    };
    if let Some(literal) = literal(scalar, constant.all_bits()) {
        return b.literal(None, literal);
    }
    let bits =
        if scalar == Scalar::F16 { f16::from_bits(constant.bits() as u16).to_f32().to_bits() } else { constant.bits() };
    let bits = b.uint(bits);
    let float = b.bitcast(bits, Scalar::F32);
    b.convert(float, scalar)
}
