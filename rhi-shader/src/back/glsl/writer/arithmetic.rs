//! Operators and conversions, with WGSL's results where GLSL has none.

use super::{
    Shape, Writer,
    value::{Life, Value, call, operation},
};
use crate::{
    Result,
    ir::{Expr, walk},
};
use naga::{BinaryOperator as Op, Expression, Scalar};

impl Value {
    /// The same bits, as another scalar.
    pub(super) fn bitcast(self, from: Shape, to: Scalar) -> Self {
        match (from.scalar, to) {
            (own, _) if own == to => self,
            (Scalar::F32, Scalar::I32) => Self::call("floatBitsToInt", &[&self]),
            (Scalar::F32, _) => Self::call("floatBitsToUint", &[&self]),
            (Scalar::I32, Scalar::F32) => Self::call("intBitsToFloat", &[&self]),
            (_, Scalar::F32) => Self::call("uintBitsToFloat", &[&self]),
            _ => Self::call(from.of(to), &[&self]),
        }
    }
}

impl Writer<'_> {
    pub(super) fn binary(&mut self, left: Expr, op: Op, right: Expr) -> Result<Value> {
        let shape = self.shape(left);
        let (is_vector, is_bool) = (shape.size.is_some(), shape.scalar == Scalar::BOOL);
        let (sign, comparison) = match op {
            Op::Modulo | Op::Divide if shape.scalar != Scalar::F32 => return self.divide(left, op, right),
            Op::Modulo => {
                let (left, right) = (self.share(left)?, self.share(right)?);
                return Ok(operation!("{left} - {right} * trunc({left} / {right})"));
            }
            Op::ShiftLeft | Op::ShiftRight => {
                let (value, count) = (self.get(left)?, self.get(right)?);
                let is_small = self.integer(right).is_some_and(|count| count < 32);
                let count = if is_small { count } else { operation!("{count} & 31u") };
                return Ok(operation!("{value} {} {count}", if op == Op::ShiftLeft { "<<" } else { ">>" }));
            }
            Op::And | Op::InclusiveOr | Op::LogicalAnd | Op::LogicalOr if is_bool => {
                let sign = if matches!(op, Op::And | Op::LogicalAnd) { "&" } else { "|" };
                let (left, right, bits) = (self.get(left)?, self.unconditional(right)?, shape.of(Scalar::U32));
                return Ok(match is_vector {
                    true => call!("{shape}({bits}({}) {sign} {bits}({}))", left.text, right.text),
                    false => operation!("{left} {sign}{sign} {right}"),
                });
            }
            Op::ExclusiveOr if is_bool => ("!=", Some("notEqual")),
            Op::Add => ("+", None),
            Op::Subtract => ("-", None),
            Op::Multiply => ("*", None),
            Op::Divide => ("/", None),
            Op::And | Op::LogicalAnd => ("&", None),
            Op::InclusiveOr | Op::LogicalOr => ("|", None),
            Op::ExclusiveOr => ("^", None),
            Op::Equal => ("==", Some("equal")),
            Op::NotEqual => ("!=", Some("notEqual")),
            Op::Less => ("<", Some("lessThan")),
            Op::LessEqual => ("<=", Some("lessThanEqual")),
            Op::Greater => (">", Some("greaterThan")),
            Op::GreaterEqual => (">=", Some("greaterThanEqual")),
        };
        let (a, b) = (self.get(left)?, self.get(right)?);
        Ok(match (comparison, &a.parts[..], &b.parts[..]) {
            (Some(function), ..) if is_vector => Value::call(function, &[&a, &b]),
            // Beside a vector, a scalar needs no splat.
            (_, _, [scalar]) if is_vector => operation!("{a} {sign} {scalar}"),
            (_, [scalar], _) if self.shape(right).size.is_some() => operation!("{scalar} {sign} {b}"),
            _ => operation!("{a} {sign} {b}"),
        })
    }

    /// The value of an integer literal, or of each component of its splat.
    pub(super) fn integer(&self, value: Expr) -> Option<i64> {
        match self.frame.function.expressions[value] {
            Expression::Splat { value, .. } => self.integer(value),
            _ => walk::integer(self.module, self.frame.function, value),
        }
    }

    /// Dividing by 1 gives WGSL's results for a divisor of 0 and for the one quotient that overflows.
    fn divide(&mut self, left: Expr, op: Op, right: Expr) -> Result<Value> {
        let (shape, is_defined) = (self.shape(left), self.integer(right).is_some_and(|divisor| divisor > 0));
        if shape.scalar == Scalar::U32 {
            let (left, right) = (self.get(left)?, self.get(right)?);
            let right = if is_defined { right } else { call!("max({}, 1u)", right.text) };
            return Ok(operation!("{left} {} {right}", if op == Op::Divide { "/" } else { "%" }));
        }
        let (left, mut right) = (self.share(left)?, self.share(right)?);
        if !is_defined {
            let [by_zero, least, by_minus_one] =
                [(&right, "0"), (&left, "-2147483647 - 1"), (&right, "-1")].map(|(side, value)| match shape.size {
                    Some(_) => call!("{shape}(equal({side}, {shape}({value})))"),
                    None => call!("int({side} == {value})"),
                });
            right = self.step(shape, &operation!("{right} + {by_zero} + 2 * ({least} & {by_minus_one})"));
        }
        // `%` is undefined for a negative operand.
        Ok(match op {
            Op::Divide => operation!("{left} / {right}"),
            _ => operation!("{left} - {right} * ({left} / {right})"),
        })
    }

    /// An operand that GLSL may skip. A derivative in it must be taken all the same.
    fn unconditional(&mut self, operand: Expr) -> Result<Value> {
        let value = self.get(operand)?;
        if value.life == Life::Moment { self.share(operand) } else { Ok(value) }
    }

    pub(super) fn select(&mut self, condition: Expr, accept: Expr, reject: Expr) -> Result<Value> {
        let shape = self.shape(accept);
        if self.shape(condition).size.is_none() {
            let (accept, reject) = (self.unconditional(accept)?, self.unconditional(reject)?);
            return Ok(operation!("{} ? {accept} : {reject}", self.get(condition)?));
        }
        // GLSL 4.30 mixes only floats.
        if shape.scalar == Scalar::F32 || self.target.is_es() || self.take_450() {
            return Ok(Value::call("mix", &[&self.get(reject)?, &self.get(accept)?, &self.get(condition)?]));
        }
        let all = [self.share(condition)?, self.share(accept)?, self.share(reject)?];
        let choice = |index| {
            let [condition, accept, reject] = all.each_ref().map(|vector| vector.component(index));
            operation!("{condition} ? {accept} : {reject}")
        };
        let choices = Vec::from_iter((0..shape.count()).map(choice));
        Ok(Value::call(shape, &Vec::from_iter(&choices)))
    }

    /// A float saturates at the last value of the integer type that it can hold exactly.
    pub(super) fn convert(&mut self, operand: Expr, target: Scalar) -> Result<Value> {
        let (value, shape) = (self.get(operand)?, self.shape(operand));
        let [least, most] = match (shape.scalar, target) {
            (own, _) if own == target => return Ok(value),
            (Scalar::F32, Scalar::I32) => [i32::MIN as f32, (i32::MAX as f32).next_down()],
            (Scalar::F32, Scalar::U32) => [0.0, (u32::MAX as f32).next_down()],
            _ => return Ok(Value::call(shape.of(target), &[&value])),
        };
        Ok(call!("{}(clamp({}, {least:.1}, {most:.1}))", shape.of(target), value.text))
    }
}
