//! The text of an expression.

use super::{
    Writer,
    declarations::{literal, member_name, splat},
    lacking,
    value::{Form, Life, Value, operation},
};
use crate::{
    Result,
    ir::{Expr, walk},
};
use naga::{
    AddressSpace, DerivativeAxis, DerivativeControl, Expression, RelationalFunction, Scalar, TypeInner, UnaryOperator,
};

impl Writer<'_> {
    pub(super) fn evaluate(&mut self, expr: Expr) -> Result<Value> {
        let (mut value, expressions) = (self.text_of(expr)?, &self.frame.function.expressions);
        walk::operands(&expressions[expr], |operand| {
            let (life, depth) = match (&self.frame.values[operand.index()], &expressions[operand]) {
                (Some(operand), _) => (operand.life, operand.depth),
                (_, Expression::FunctionArgument(_) | Expression::GlobalVariable(_) | Expression::LocalVariable(_)) => {
                    (Life::Fixed, 0)
                }
                _ => (Life::Constant, 0),
            };
            (value.life, value.depth) = (value.life.max(life), value.depth.max(depth + 1));
        });
        Ok(value)
    }

    fn text_of(&mut self, expr: Expr) -> Result<Value> {
        let function = self.frame.function;
        Ok(match function.expressions[expr] {
            Expression::Literal(value) => literal(value)?,
            Expression::Constant(constant) => self.constant(constant)?,
            Expression::ZeroValue(ty) => self.zero(ty)?,
            Expression::FunctionArgument(index) => self.frame.arguments[index as usize].clone(),
            Expression::GlobalVariable(variable) => Value::variable(self.variable(variable)?),
            Expression::LocalVariable(local) => Value::variable(self.frame.locals[local.index()].clone()),
            Expression::Compose { ty, ref components } => {
                let parts = components.iter().map(|&part| self.get(part)).collect::<Result<_>>()?;
                self.compose(ty, parts)?
            }
            Expression::Splat { value, .. } => splat(self.shape(expr), self.get(value)?),
            Expression::Swizzle { size, vector, pattern } => {
                let letters = pattern[..size as usize].iter().map(|&part| ['x', 'y', 'z', 'w'][part as usize]);
                self.get(vector)?.pick(String::from_iter(['.'].into_iter().chain(letters)))
            }
            Expression::AccessIndex { base, index } => self.part(base, index as usize)?,
            Expression::Access { base, index } => self.element(base, index)?,
            Expression::Load { pointer } => self.load(pointer)?,
            Expression::ArrayLength(array) => self.length(array)?,
            Expression::Unary { op, expr: operand } => match (op, self.get(operand)?) {
                (UnaryOperator::Negate, value) => operation!("-{value}"),
                (UnaryOperator::BitwiseNot, value) => operation!("~{value}"),
                (UnaryOperator::LogicalNot, value) if self.shape(operand).size.is_none() => operation!("!{value}"),
                (UnaryOperator::LogicalNot, value) => Value::call("not", &[&value]),
            },
            Expression::Binary { op, left, right } => self.binary(left, op, right)?,
            Expression::Select { condition, accept, reject } => self.select(condition, accept, reject)?,
            Expression::As { expr: operand, target } => self.convert(operand, target)?,
            Expression::Bitcast { expr: operand, .. } => {
                self.get(operand)?.bitcast(self.shape(operand), self.shape(expr).scalar)
            }
            Expression::Relational { fun, argument } => match (fun, self.get(argument)?) {
                (RelationalFunction::IsNan, value) => Value::call("isnan", &[&value]),
                (RelationalFunction::IsInf, value) => Value::call("isinf", &[&value]),
                (_, value) if self.shape(argument).size.is_none() => value,
                (RelationalFunction::All, value) => Value::call("all", &[&value]),
                (RelationalFunction::Any, value) => Value::call("any", &[&value]),
            },
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                self.math(expr, fun, &Vec::from_iter([arg].into_iter().chain(arg1).chain(arg2).chain(arg3)))?
            }
            Expression::Derivative { axis, ctrl, expr: operand } => {
                let name = match axis {
                    DerivativeAxis::X => "dFdx",
                    DerivativeAxis::Y => "dFdy",
                    DerivativeAxis::Width => "fwidth",
                };
                let control = match ctrl {
                    DerivativeControl::Coarse if self.take_450() => "Coarse",
                    DerivativeControl::Fine if self.take_450() => "Fine",
                    _ => "",
                };
                Value::call(format_args!("{name}{control}"), &[&self.get(operand)?]).lasting(Life::Moment)
            }
            ref sample @ Expression::ImageSample { .. } => self.sample(sample)?.lasting(Life::Moment),
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                self.texel(image, coordinate, array_index, sample, level)?.lasting(Life::Moment)
            }
            Expression::ImageQuery { image, query } => self.measure(image, query)?,
            ref other => return Err(lacking(other)),
        })
    }

    fn part(&mut self, base: Expr, index: usize) -> Result<Value> {
        let mut whole = self.get(base)?;
        let (ty, types) = (self.type_of(base), &self.module.types);
        Ok(match ty.pointer_base_type().as_ref().map_or(ty, |pointee| pointee.inner_with(types)) {
            TypeInner::Struct { .. } if index < whole.parts.len() => whole.parts.swap_remove(index),
            TypeInner::Struct { members, .. } => whole.pick(format_args!(".{}", member_name(members, index))),
            TypeInner::Vector { .. } => whole.component(index),
            _ => whole.pick(format_args!("[{index}]")),
        })
    }

    fn element(&mut self, base: Expr, index: Expr) -> Result<Value> {
        if let TypeInner::Vector { size, .. } = *self.type_of(base) {
            let (vector, index) = (self.share(base)?, self.get(index)?);
            return Ok(self.choose(&vector, size as usize, &index));
        }
        let (whole, index) = (self.get(base)?, self.get(index)?);
        let element = whole.pick(format_args!("[{}]", index.text));
        let form = element.form.max(index.form).min(Form::Call);
        let parts = if self.own_vector(base).is_some() { vec![whole, index] } else { Vec::new() };
        Ok(Value { form, parts, ..element })
    }

    /// The size of the vector that this points to, unless another invocation may be writing its other components.
    fn own_vector(&self, pointer: Expr) -> Option<usize> {
        let ty = self.type_of(pointer);
        let (size, _) = ty.pointer_base_type()?.inner_with(&self.module.types).vector_size_and_scalar()?;
        matches!(ty.pointer_space()?, AddressSpace::Function | AddressSpace::Private).then_some(size? as usize)
    }

    /// Mesa 22's linker crashes on an index into a vector that it finds to be one value repeated, also through a
    /// variable. Choosing among the components is what a driver makes of such an index anyway.
    fn choose(&mut self, vector: &Value, size: usize, index: &Value) -> Value {
        let index = self.step("uint", &Value::call("uint", &[index]));
        let choice = |earlier, place| operation!("{index} == {place}u ? {} : {earlier}", vector.component(place));
        (1..size).fold(vector.component(0), choice)
    }

    fn load(&mut self, pointer: Expr) -> Result<Value> {
        let place = self.get(pointer)?;
        let is_fixed =
            matches!(self.type_of(pointer).pointer_space(), Some(AddressSpace::Uniform | AddressSpace::Immediate));
        if let (Expression::Access { base, .. }, [vector, index]) =
            (&self.frame.function.expressions[pointer], &place.parts[..])
            && let Some(size) = self.own_vector(*base)
        {
            let ty = super::Shape::new(size as u32, self.pointee_scalar(pointer));
            let vector = if vector.is_repeatable() { vector.clone() } else { self.step(ty, vector) };
            return Ok(self.choose(&vector, size, index).lasting(Life::Moment));
        }
        Ok(place.lasting(if is_fixed { Life::Fixed } else { Life::Moment }))
    }

    fn pointee_scalar(&self, pointer: Expr) -> Scalar {
        let pointee = self.type_of(pointer).pointer_base_type();
        pointee.and_then(|it| it.inner_with(&self.module.types).scalar()).unwrap_or(Scalar::F32)
    }
}
