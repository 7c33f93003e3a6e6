//! Parsing an expression, and evaluating as much of it as is constant.

use super::{
    Folder, built_in, operator,
    value::{Kind, Numbers, Shape, Type, Value},
};
use crate::{
    Error, Result,
    front::wgsl::declarations::{bytes, text},
    limits,
    source::scan::{is_name, is_number},
};
use std::{ops::Range, rc::Rc};

#[derive(Clone)]
pub(super) struct Node {
    pub meaning: Meaning,
    pub trouble: Trouble,
    pub bytes: Range<usize>,
}

#[derive(Clone)]
pub(super) enum Meaning {
    Unknown,
    Value(Value),
    Type(Type),
}

/// When naga cannot be left to evaluate an expression.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trouble {
    None,
    /// It holds the zero value of an array or struct, whose parts naga mishandles, or a table, all of which naga would copy.
    Inside,
    Always,
}

impl Node {
    pub fn of(meaning: Meaning) -> Self {
        Self { meaning, trouble: Trouble::None, bytes: 0..0 }
    }

    pub fn unknown() -> Self {
        Self::of(Meaning::Unknown)
    }

    fn value(&self) -> Option<&Value> {
        if let Meaning::Value(value) = &self.meaning { Some(value) } else { None }
    }
}

fn binding_power(sign: &str) -> Option<u8> {
    Some(match sign {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => 6,
        "<<" | ">>" => 7,
        "+" | "-" => 8,
        "*" | "/" | "%" => 9,
        _ => return None,
    })
}

impl<'a> Folder<'a> {
    pub(super) fn expression(&mut self) -> Result<Node> {
        self.binary(0, false)
    }

    /// Expressions with commas between them, and the sign that ends them.
    pub(super) fn list(&mut self, close: &str) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        while !self.take(close) {
            nodes.push(self.binary(0, close == ">")?);
            if !self.take(",") {
                self.take(close);
                break;
            }
        }
        Ok(nodes)
    }

    /// The node that started at `first` and ends here, which is `evaluate` of its operands if they are all constant.
    fn operation(
        &mut self,
        first: usize,
        operands: &[Node],
        trouble: Trouble,
        evaluate: impl FnOnce(&[&Value]) -> Option<Value>,
    ) -> Result<Node> {
        let bytes = bytes(self.tokens, first..self.at);
        let are_known = operands.iter().all(|operand| operand.value().is_some());
        let values = are_known.then(|| Vec::from_iter(operands.iter().filter_map(Node::value)));
        let Some(value) = values.and_then(|values| evaluate(&values)) else {
            operands.iter().for_each(|operand| self.settle(operand));
            return Ok(Node { bytes, ..Node::unknown() });
        };
        limits::check_value_size(4 * value.count(), "one value").map_err(|error| error.at(bytes.clone()))?;
        let trouble = match operands.iter().map(|operand| operand.trouble).fold(trouble, Ord::max) {
            Trouble::Inside if matches!(value, Value::Numbers(_)) => Trouble::Always,
            trouble => trouble,
        };
        if !value.is_finite() {
            if trouble == Trouble::Always && self.scopes.is_empty() {
                return Err(error!(Invalid, "this constant expression has no finite value").at(bytes));
            }
            // WGSL refuses it. But naga leaves it for run time, and that is how shaders for wgpu write infinity.
            operands.iter().for_each(|operand| self.settle(operand));
            return Ok(Node { bytes, ..Node::unknown() });
        }
        Ok(Node { meaning: Meaning::Value(value), trouble, bytes })
    }

    /// The operator that comes next, and how many tokens it has.
    fn operator(&self, in_template: bool) -> (&'a str, usize) {
        let joined = |ahead: usize| match self.tokens.get(self.at + ahead - 1..=self.at + ahead) {
            Some([before, token]) if before.end() == token.start => token.text,
            _ => "",
        };
        match self.peek() {
            ">" if in_template || (joined(1), joined(2)) == (">", "=") => ("", 0),
            ">" if joined(1) == ">" => (">>", 2),
            ">" if joined(1) == "=" => (">=", 2),
            other => (other, 1),
        }
    }

    fn binary(&mut self, weakest: u8, in_template: bool) -> Result<Node> {
        let (first, mut left) = (self.at, self.unary()?);
        loop {
            let (sign, length) = self.operator(in_template);
            let Some(power) = binding_power(sign).filter(|&power| power > weakest) else { return Ok(left) };
            self.at += length;
            let operands = [left, self.binary(power, in_template)?];
            let is_scalar = |node: &Node| matches!(node.value(), Some(Value::Numbers(it)) if it.shape == Shape::Scalar);
            // naga lacks some of the operations on vectors and matrices.
            let trouble = if operands.iter().all(is_scalar) { Trouble::None } else { Trouble::Always };
            left = self.operation(first, &operands, trouble, |values| {
                operator::binary(values[0].numbers()?, sign, values[1].numbers()?).map(Value::Numbers)
            })?;
        }
    }

    fn unary(&mut self) -> Result<Node> {
        let first = self.at;
        if let sign @ ("-" | "!" | "~" | "*" | "&") = self.peek() {
            self.at += 1;
            let operand = [self.unary()?];
            let evaluate = |values: &[&Value]| operator::unary(sign, values[0].numbers()?).map(Value::Numbers);
            return self.operation(first, &operand, Trouble::None, evaluate);
        }
        let mut node = self.primary()?;
        loop {
            node = if self.take(".") {
                let name = self.next();
                self.operation(first, &[node], Trouble::None, |values| values[0].member(name))?
            } else if self.take("[") {
                let index = self.expression()?;
                let operands = [if index.value().is_some() { node } else { self.share_table(node) }, index];
                self.take("]");
                self.operation(first, &operands, Trouble::None, |values| values[0].element(values[1].index()?))?
            } else {
                return Ok(node);
            }
        }
    }

    pub(super) fn primary(&mut self) -> Result<Node> {
        let (first, word) = (self.at, self.peek());
        if !(is_name(word) || is_number(word) || word == "(") {
            return Ok(Node::unknown());
        }
        self.at += 1;
        let node = match word {
            "(" => {
                let inner = self.expression()?;
                self.take(")");
                inner
            }
            _ if is_name(word) && !matches!(word, "true" | "false") => return self.named(first),
            _ => {
                let is_hex = word.starts_with("0x") || word.starts_with("0X");
                if !is_hex && word.ends_with("lf") {
                    return Err(Error::not_portable("a float of 64 bits").at(self.tokens[first].range()));
                }
                // Integers of 64 bits are left to naga.
                Node::of(Numbers::parse(word).map_or(Meaning::Unknown, |value| Meaning::Value(Value::Numbers(value))))
            }
        };
        Ok(Node { bytes: bytes(self.tokens, first..self.at), ..node })
    }

    /// A name, with its template and its arguments.
    fn named(&mut self, first: usize) -> Result<Node> {
        let name = text(self.tokens, first);
        let declared = self.names.get(name).and_then(|meanings| meanings.last()).cloned();
        let has_template = ["vec", "mat", "texture_"].iter().any(|prefix| name.starts_with(prefix))
            || matches!(name, "array" | "bitcast" | "ptr" | "atomic");
        let template = if declared.is_none() && has_template && self.take("<") { self.list(">")? } else { Vec::new() };
        template.iter().for_each(|argument| self.settle(argument));
        let is_built_in = declared.is_none();
        if is_built_in && name == "f64" {
            return Err(Error::not_portable(format_args!("`{name}`")).at(self.tokens[first].range()));
        }
        let node =
            declared.unwrap_or_else(|| Node::of(predeclared(name, &template).map_or(Meaning::Unknown, Meaning::Type)));
        if !self.take("(") {
            return Ok(Node { bytes: bytes(self.tokens, first..self.at), ..node });
        }
        let arguments = self.list(")")?;
        match (&node.meaning, &template[..]) {
            (Meaning::Type(ty), _) if arguments.is_empty() => {
                let span = bytes(self.tokens, first..self.at);
                limits::check_value_size(ty.count().saturating_mul(4), "one value").map_err(|error| error.at(span))?;
                self.operation(first, &[], Trouble::Inside, |_| ty.zero())
            }
            (Meaning::Type(ty), _) => self.operation(first, &arguments, Trouble::None, |values| ty.construct(values)),
            (_, [Node { meaning: Meaning::Type(ty), .. }]) if name == "bitcast" => {
                self.operation(first, &arguments, Trouble::Always, |values| built_in::bitcast(ty, values))
            }
            _ => {
                let evaluate = |values: &[&Value]| built_in::call(name, values).filter(|_| is_built_in);
                self.operation(first, &arguments, Trouble::Always, evaluate)
            }
        }
    }
}

fn predeclared(name: &str, template: &[Node]) -> Option<Type> {
    let element = match template.first().map(|node| &node.meaning) {
        Some(Meaning::Type(ty)) => Some(ty),
        Some(_) => return None,
        None => None,
    };
    let count = |digit: u8| (b'2'..=b'4').contains(&digit).then(|| usize::from(digit - b'0'));
    let (shape, suffix) = match *name.as_bytes() {
        _ if name == "array" => {
            let Some(element) = element else { return Some(Type::Array(None)) };
            return Some(Type::Array(Some((Rc::new(element.clone()), template.get(1)?.value()?.index()?))));
        }
        _ if name == "bool" => return Some(Type::Numbers(Some(Kind::Bool), Shape::Scalar)),
        _ if name == "f16" => return Some(Type::Numbers(Some(Kind::F16), Shape::Scalar)),
        [ref letter @ .., b'3', b'2'] if letter.len() == 1 => (Shape::Scalar, letter),
        [b'v', b'e', b'c', size, ref suffix @ ..] => (Shape::Vector(count(size)?), suffix),
        [b'm', b'a', b't', columns, b'x', rows, ref suffix @ ..] => {
            (Shape::Matrix(count(columns)?, count(rows)?), suffix)
        }
        _ => return None,
    };
    let kind = match (suffix, element) {
        (b"f", None) => Some(Kind::F32),
        (b"h", None) => Some(Kind::F16),
        (b"i", None) => Some(Kind::I32),
        (b"u", None) => Some(Kind::U32),
        (b"", None) => None,
        (b"", Some(&Type::Numbers(kind, Shape::Scalar))) => kind,
        _ => return None,
    };
    Some(Type::Numbers(kind, shape))
}
