//! The text of a value, and when it must be kept in a variable.

use super::Writer;
use crate::{Result, ir::Expr};
use naga::proc::TypeResolution;
use std::fmt::{self, Display};

/// Drivers refuse depths of brackets that WGSL allows.
const MOST_DEPTH: u32 = 24;
const LONGEST_REPEATED: usize = 160;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// A variable, a literal, or what is only picked or put together from them. It computes nothing.
    Plain,
    Call,
    /// As an operand it needs brackets.
    Operation,
}

/// For how long a text has the same value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Life {
    /// GLSL takes it as a constant expression.
    Constant,
    Fixed,
    /// Until the next statement: it reads memory, or needs its neighbours.
    Moment,
}

/// It prints as an operand, with brackets if it needs them.
#[derive(Clone)]
pub(super) struct Value {
    pub text: String,
    pub form: Form,
    pub life: Life,
    pub depth: u32,
    /// The members of a struct, the scalar of a splat, or the vector and index of a pointer to a component.
    pub parts: Vec<Value>,
}

impl Value {
    pub fn new(text: String, form: Form) -> Self {
        Self { text, form, life: Life::Constant, depth: 0, parts: Vec::new() }
    }

    pub fn variable(name: String) -> Self {
        Self::new(name, Form::Plain).lasting(Life::Fixed)
    }

    pub fn call(function: impl Display, arguments: &[&Self]) -> Self {
        let mut text = format!("{function}(");
        for (index, argument) in arguments.iter().enumerate() {
            text.extend([if index > 0 { ", " } else { "" }, &argument.text]);
        }
        Self::new(text + ")", Form::Call)
    }

    pub fn lasting(self, life: Life) -> Self {
        Self { life: self.life.max(life), ..self }
    }

    /// A member, an element or some components.
    pub fn pick(&self, selector: impl Display) -> Self {
        Self::new(format!("{self}{selector}"), self.form.min(Form::Call))
    }

    pub fn component(&self, index: usize) -> Self {
        self.pick([".x", ".y", ".z", ".w"][index])
    }

    pub fn is_repeatable(&self) -> bool {
        self.form == Form::Plain && self.text.len() <= LONGEST_REPEATED
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.form == Form::Operation { write!(f, "({})", self.text) } else { f.write_str(&self.text) }
    }
}

/// A [`Value`] of [`Form::Call`], as by `format!`.
macro_rules! call {
    ($($text:tt)*) => { $crate::back::glsl::writer::value::Value::new(format!($($text)*), $crate::back::glsl::writer::value::Form::Call) };
}

/// A [`Value`] of [`Form::Operation`], as by `format!`.
macro_rules! operation {
    ($($text:tt)*) => { $crate::back::glsl::writer::value::Value::new(format!($($text)*), $crate::back::glsl::writer::value::Form::Operation) };
}

pub(super) use {call, operation};

impl Writer<'_> {
    pub(super) fn get(&mut self, value: Expr) -> Result<Value> {
        self.frame.values[value.index()].clone().map_or_else(|| self.evaluate(value), Ok)
    }

    /// A value whose text may be repeated.
    pub(super) fn share(&mut self, expr: Expr) -> Result<Value> {
        let value = self.get(expr)?;
        if value.is_repeatable() { Ok(value) } else { self.keep(expr, &value) }
    }

    /// Gives an expression its value at this point, in a variable unless each use can take its text.
    pub(super) fn define(&mut self, expr: Expr, value: Value) -> Result<()> {
        let uses = self.frame.uses[expr.index()];
        let stays_text = match uses.is_later {
            _ if self.type_of(expr).pointer_space().is_some() => true,
            true => value.is_repeatable() && value.life < Life::Moment,
            false => value.is_repeatable() || uses.count == 1 && value.depth < MOST_DEPTH,
        };
        self.frame.values[expr.index()] = Some(if stays_text { value } else { self.keep(expr, &value)? });
        Ok(())
    }

    /// A new variable with the type and the name of an expression.
    pub(super) fn keep(&mut self, expr: Expr, value: &Value) -> Result<Value> {
        let function = self.frame.function;
        let name = self.new_name(function.named_expressions.get(&expr).map(String::as_str));
        let declaration = match self.frame.types[expr.index()].clone() {
            TypeResolution::Handle(ty) => self.typed(ty, &name)?,
            TypeResolution::Value(inner) => format!("{} {name}", Self::number_type(&inner)?),
        };
        self.line(format_args!("{declaration} = {};", value.text));
        Ok(Value::variable(name))
    }

    /// A new variable for a step of a computation.
    pub(super) fn step(&mut self, ty: impl Display, value: &Value) -> Value {
        let name = self.new_name(None);
        self.line(format_args!("{ty} {name} = {};", value.text));
        Value::variable(name)
    }
}
