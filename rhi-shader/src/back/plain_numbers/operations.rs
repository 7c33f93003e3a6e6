//! Arithmetic, conversions and literals, done on `f32` and on pairs of words.
//!
//! A conversion to or from `f16`, and a bitcast between a pair and a 64-bit integer, then only relabel a value.

use super::{is_replaced, is_wide, words_of};
use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, shaped, stand_in::StandIns},
};
use naga::{
    BinaryOperator as Op, Expression, MathFunction as F, Module, Scalar, ScalarKind, Statement, TypeInner, VectorSize,
};

const PAIR: TypeInner = TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::U32 };

pub(super) fn replace(module: &mut Module) -> Result<()> {
    let mut pass = Operations::default();
    ir::rewrite(module, &mut pass)?;
    pass.functions.finish(module);
    Ok(())
}

#[derive(Default)]
struct Operations {
    functions: StandIns,
}

fn scalar_of(b: &Builder, value: Expr) -> Scalar {
    b.type_of(value).scalar().unwrap_or(Scalar::BOOL)
}

fn relabel(b: &mut Builder, expr: Expr, ty: TypeInner) -> Expr {
    let ty = b.ty(ty);
    b.add(Expression::Bitcast { expr, ty })
}

fn from_words(b: &mut Builder, words: &[Expr], scalar: Scalar) -> Expr {
    let pair = b.vector(words.into());
    relabel(b, pair, TypeInner::Scalar(scalar))
}

impl Operations {
    /// Calls a function for each component. A scalar operand goes with all of them, and the name gets the sign of `wide`.
    fn each(&mut self, b: &mut Builder, name: &str, wide: Scalar, operands: &[Expr], result: Scalar) -> Expr {
        let name = format!("wide_{name}_{}", if wide == Scalar::I64 { "signed" } else { "unsigned" }).to_lowercase();
        let operands: Vec<_> = operands.iter().map(|&operand| b.components(operand)).collect();
        let results = (0..operands.iter().map(Vec::len).max().unwrap_or(0)).map(|place| {
            let parts = operands.iter().map(|parts| parts[place % parts.len()]);
            let arguments =
                parts.map(|part| if is_wide(scalar_of(b, part)) { relabel(b, part, PAIR) } else { part }).collect();
            if !is_wide(result) {
                return self.functions.value(b, &name, arguments, TypeInner::Scalar(result));
            }
            let pair = self.functions.value(b, &name, arguments, PAIR);
            relabel(b, pair, TypeInner::Scalar(result))
        });
        let results = results.collect();
        b.vector(results)
    }

    /// The nearest `f16` for each part of a scalar, vector or matrix.
    fn round(&mut self, b: &mut Builder, value: Expr) -> Expr {
        if let TypeInner::Matrix { columns, rows, .. } = *b.type_of(value) {
            let column = |index| {
                let column = b.part(value, index);
                self.round(b, column)
            };
            let parts = (0..columns as u32).map(column).collect();
            let ty = b.ty(TypeInner::Matrix { columns, rows, scalar: Scalar::F16 });
            return b.compose(ty, parts);
        }
        let (size, float) = (b.shape(value).0, b.convert(value, Scalar::F32));
        let name = ["half_scalar", "half_pair", "half_triple", "half_quad"][size.map_or(0, |size| size as usize - 1)];
        let rounded = self.functions.value(b, name, vec![float], shaped(size, Scalar::F32));
        b.convert(rounded, Scalar::F16)
    }

    fn convert(&mut self, b: &mut Builder, value: Expr, target: Scalar) -> Expr {
        let source = scalar_of(b, value);
        match (is_wide(source), is_wide(target), source.kind, target.kind) {
            _ if source == target => value,
            (false, false, ..) if target == Scalar::F16 => self.round(b, value),
            (false, false, ..) => b.add(Expression::As { expr: value, target }),
            (true, true, ..) => self.each(b, "same", source, &[value], target),
            (true, _, _, ScalarKind::Bool) => self.each(b, "to_bool", source, &[value], target),
            (true, _, _, kind) => {
                let (name, between) =
                    if kind == ScalarKind::Float { ("to_float", Scalar::F32) } else { ("to_word", Scalar::U32) };
                let narrow = self.each(b, name, source, &[value], between);
                self.convert(b, narrow, target)
            }
            (_, _, ScalarKind::Float, _) => {
                let float = b.convert(value, Scalar::F32);
                self.each(b, "from_float", target, &[float], target)
            }
            (_, _, kind, _) => {
                let (word, extended) =
                    (b.convert(value, Scalar::U32), if kind == ScalarKind::Sint { Scalar::I64 } else { Scalar::U64 });
                self.each(b, "from_word", extended, &[word], target)
            }
        }
    }

    fn bitcast(&mut self, b: &mut Builder, value: Expr, (size, target): (Option<VectorSize>, Scalar)) -> Expr {
        let (source, parts, uint) = (scalar_of(b, value), b.components(value), TypeInner::Scalar(Scalar::U32));
        if source == target {
            return value;
        }
        let mut words = Vec::new();
        for parts in parts.chunks(if source == Scalar::F16 { 2 } else { 1 }) {
            let bits = match source.width {
                2 => {
                    let floats = parts.iter().map(|&part| b.convert(part, Scalar::F32)).collect();
                    self.functions.value(b, "halves_to_word", floats, uint.clone())
                }
                4 => b.bitcast(parts[0], Scalar::U32),
                _ => relabel(b, parts[0], PAIR),
            };
            words.extend(b.components(bits));
        }
        let part = |place: usize| match target.width {
            2 => {
                let bits = b.with_uint(words[place / 2], Op::ShiftRight, place as u32 % 2 * 16);
                let float = self.functions.value(b, "half_value", vec![bits], TypeInner::Scalar(Scalar::F32));
                b.convert(float, target)
            }
            4 => b.bitcast(words[place], target),
            _ => from_words(b, &words[2 * place..][..2], target),
        };
        let parts = (0..size.map_or(1, |size| size as usize)).map(part).collect();
        b.vector(parts)
    }

    /// For an expression whose first operand, or whose value, is of the type `wide`.
    fn on_wide(&mut self, b: &mut Builder, expression: Expression, wide: Scalar) -> Expr {
        match expression {
            Expression::Splat { size, value } => b.vector(vec![value; size as usize]),
            Expression::Swizzle { size, vector, pattern } => {
                let parts =
                    pattern[..size as usize].iter().map(|&component| b.part(vector, component.index())).collect();
                b.vector(parts)
            }
            Expression::Compose { components, .. } => {
                let parts = components.into_iter().flat_map(|part| b.components(part)).collect();
                b.vector(parts)
            }
            Expression::Unary { op, expr } => self.each(b, &format!("{op:?}"), wide, &[expr], wide),
            Expression::Binary { op, left, right } => {
                let compares =
                    matches!(op, Op::Equal | Op::NotEqual | Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual);
                self.each(b, &format!("{op:?}"), wide, &[left, right], if compares { Scalar::BOOL } else { wide })
            }
            Expression::Select { condition, accept, reject } => {
                self.each(b, "select", wide, &[reject, accept, condition], wide)
            }
            Expression::Math { fun: F::Dot, arg, arg1: Some(other), .. } => {
                let products = self.each(b, "multiply", wide, &[arg, other], wide);
                let sum =
                    b.components(products).into_iter().reduce(|sum, it| self.each(b, "add", wide, &[sum, it], wide));
                sum.unwrap_or(products)
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let operands: Vec<_> = [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect();
                self.each(b, &format!("{fun:?}"), wide, &operands, wide)
            }
            other => b.add(other),
        }
    }
}

impl Rewrite for Operations {
    fn expression(&mut self, b: &mut Builder, mut expression: Expression) -> Result<Expr> {
        use Expression as E;
        let scalar = match expression {
            E::Literal(literal) if let Some(words) = words_of(literal) => {
                let words = words.map(|word| b.uint(word));
                return Ok(from_words(b, &words, literal.scalar()));
            }
            E::As { expr, target } => return Ok(self.convert(b, expr, target)),
            E::Bitcast { expr, ty }
                if let Some(shape) = b.module.types[ty].inner.vector_size_and_scalar()
                    && (is_replaced(shape.1) || is_replaced(scalar_of(b, expr))) =>
            {
                return Ok(self.bitcast(b, expr, shape));
            }
            E::Access { ref mut index, .. } if is_wide(scalar_of(b, *index)) => {
                *index = self.convert(b, *index, Scalar::U32);
                Scalar::BOOL
            }
            E::Compose { ty, .. } => b.module.types[ty].inner.vector_size_and_scalar().map_or(Scalar::BOOL, |it| it.1),
            E::Splat { value: first, .. }
            | E::Swizzle { vector: first, .. }
            | E::Unary { expr: first, .. }
            | E::Binary { left: first, .. }
            | E::Select { accept: first, .. }
            | E::Math { arg: first, .. } => scalar_of(b, first),
            _ => Scalar::BOOL,
        };
        if is_wide(scalar) {
            return Ok(self.on_wide(b, expression, scalar));
        }
        let may_round = match expression {
            E::Binary { op, .. } => matches!(op, Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Modulo),
            E::Math { fun, .. } => !matches!(fun, F::Abs | F::Min | F::Max | F::Clamp | F::Saturate | F::Transpose),
            _ => false,
        };
        let value = b.add(expression);
        Ok(if may_round && scalar == Scalar::F16 { self.round(b, value) } else { value })
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        let (Statement::SubgroupCollectiveOperation { argument, .. } | Statement::SubgroupGather { argument, .. }) =
            statement
        else {
            return Ok(b.perform(statement));
        };
        let (size, scalar) = b.shape(argument);
        let only_moves_a_pair = size.is_none() && matches!(statement, Statement::SubgroupGather { .. });
        ensure!(
            !is_wide(scalar) || only_moves_a_pair,
            Unsupported,
            "emulated 64-bit integers take no such subgroup operation"
        );
        Ok(b.perform(statement).map(|result| if scalar == Scalar::F16 { self.round(b, result) } else { result }))
    }
}
