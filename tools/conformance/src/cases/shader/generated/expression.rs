//! Expressions, each with the function that evaluates it.

use super::operations::{self, Operation};
use crate::cases::prelude::*;
use fastrand::Rng;
use std::{fmt, rc::Rc};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Bool,
    Int,
    Uint,
    Float,
}

/// A scalar or vector.
#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub kind: Kind,
    pub size: usize,
}

/// Its components, each of which a double holds exactly.
pub type Value = Vec<f64>;

#[derive(Default)]
pub struct State {
    pub cells: Vec<Value>,
    /// A float has left the numbers that every GPU gets exactly.
    pub is_inexact: bool,
    /// It has divided by zero or the like, which only a run-time expression may.
    pub is_refused_as_constant: bool,
}

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    pub evaluate: Rc<dyn Fn(&mut State) -> Value>,
}

pub struct Generator {
    pub rng: Rng,
    /// The scalars `i0`, `i1` and so on, which are declared in several ways.
    inputs: Vec<(Kind, f64)>,
    /// What else an expression may read.
    pub variables: Vec<(Type, Expression)>,
}

impl Kind {
    pub fn of(self, size: usize) -> Type {
        Type { kind: self, size }
    }

    /// The number as this kind holds it.
    pub fn fit(self, number: f64, state: &mut State) -> f64 {
        match self {
            Self::Bool => f64::from(number != 0.0),
            Self::Int => f64::from(number as i64 as i32),
            Self::Uint => f64::from(number as i64 as u32),
            Self::Float => {
                state.is_inexact |= (number * 64.0).fract() != 0.0 || number.abs() > 256.0;
                number + 0.0
            }
        }
    }

    pub fn bits(self, number: f64) -> u32 {
        if self == Self::Float { (number as f32).to_bits() } else { number as i64 as u32 }
    }
}

impl Type {
    /// A `vec4u` that starts with [`Self::word`] of each component, which is the same for both zeroes.
    pub fn as_words(self, text: &str) -> String {
        let whole =
            if self.kind == Kind::Float { format!("{}(({text}) * 64)", Kind::Int.of(self.size)) } else { text.into() };
        format!("vec4u({}({whole}){})", Kind::Uint.of(self.size), ", 0".repeat(4 - self.size))
    }

    pub fn word(self, number: f64) -> u32 {
        Kind::Int.bits(if self.kind == Kind::Float { number * 64.0 } else { number })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = ["bool", "i32", "u32", "f32"][self.kind as usize];
        if self.size == 1 { f.write_str(scalar) } else { write!(f, "vec{}<{scalar}>", self.size) }
    }
}

impl Expression {
    pub fn new(text: String, evaluate: impl Fn(&mut State) -> Value + 'static) -> Self {
        Self { text, evaluate: Rc::new(evaluate) }
    }
}

fn literal(kind: Kind, number: f64) -> String {
    if kind == Kind::Bool { (number != 0.0).to_string() } else { format!("{}({number})", kind.of(1)) }
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let edges = [0.0, 1.0, -1.0, 31.0, 32.0, 255.0, 65536.0, 2_147_483_647.0, 2_147_483_648.0];
        let input = |at: usize| {
            let kind = [Kind::Bool, Kind::Int, Kind::Uint, Kind::Float][at % 4];
            let number = match (kind, rng.u8(0..4)) {
                (Kind::Bool, _) => f64::from(rng.bool()),
                (Kind::Float, _) => f64::from(rng.i32(-20..20)) / 4.0,
                (_, 0) => edges[rng.usize(..edges.len())],
                (_, 1) => rng.u32(..).into(),
                _ => rng.i32(-3..20).into(),
            };
            (kind, kind.fit(number, &mut State::default()))
        };
        Self { inputs: (0..32).map(input).collect(), rng, variables: Vec::new() }
    }

    pub fn input_buffer(&self, gpu: &Gpu) -> Outcome<Buffer> {
        gpu.buffer(
            BufferUsage::STORAGE,
            &self.inputs.iter().map(|&(kind, number)| kind.bits(number)).collect::<Vec<_>>(),
        )
    }

    /// A `var` reads the buffer `input`.
    pub fn declare_inputs(&self, keyword: &str) -> String {
        let declare = |(at, &(kind, number))| match (keyword, kind) {
            ("var", Kind::Bool) => format!("var i{at} = input[{at}] != 0;"),
            ("var", _) => format!("var i{at} = bitcast<{}>(input[{at}]);", kind.of(1)),
            _ => format!("{keyword} i{at} = {};", literal(kind, number)),
        };
        self.inputs.iter().enumerate().map(declare).collect()
    }

    /// The text with the value of each input in its place.
    pub fn with_values(&self, text: &str) -> String {
        let value =
            |word: &str| self.inputs.get(word.strip_prefix('i')?.parse::<usize>().ok()?).filter(|_| word != "i32");
        let words = text.split_inclusive(|letter: char| !letter.is_alphanumeric());
        let words =
            words.map(|word| word.split_at(word.trim_end_matches(|letter: char| !letter.is_alphanumeric()).len()));
        words
            .map(|(word, sign)| value(word).map_or(word.into(), |&(kind, number)| literal(kind, number)) + sign)
            .collect()
    }

    pub fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.rng.usize(..all.len())].clone()
    }

    pub fn any_type(&mut self) -> Type {
        Type { kind: self.pick(&[Kind::Bool, Kind::Int, Kind::Uint, Kind::Float]), size: self.pick(&[1, 1, 2, 3, 4]) }
    }

    pub fn expression(&mut self, ty: Type, depth: u32) -> Expression {
        let variables: Vec<_> = self.variables.iter().filter(|(own, _)| *own == ty).map(|(_, it)| it.clone()).collect();
        let Operation { text, operands, apply } = match depth {
            0 if !variables.is_empty() && self.rng.u8(0..4) > 0 => return self.pick(&variables),
            0 if ty.size == 1 => {
                let at = 4 * self.rng.usize(..self.inputs.len() / 4) + ty.kind as usize;
                let number = self.inputs[at].1;
                return Expression::new(format!("i{at}"), move |_| vec![number]);
            }
            0 => operations::constructor(self, ty),
            _ => operations::any(self, ty),
        };
        let operand = |ty| {
            let depth = depth.saturating_sub(self.rng.u32(1..3));
            self.expression(ty, depth)
        };
        let operands: Vec<_> = operands.into_iter().map(operand).collect();
        let text = operands.iter().fold(text, |text, operand| text.replacen('$', &operand.text, 1));
        Expression::new(text, move |state| {
            let values: Vec<_> = operands.iter().map(|operand| (operand.evaluate)(state)).collect();
            apply(&values, state).into_iter().map(|number| ty.kind.fit(number, state)).collect()
        })
    }
}
