//! Constant arrays as words, and several of them as one table of rows.

use super::{
    Builder, Expr, Ty,
    frames::Sizes,
    words::{Buffer, Place},
};
use crate::{Result, Type};
use naga::{Arena, Constant, Expression, Function, Handle, Literal, Module, Scalar, Span, TypeInner};
use std::collections::HashMap;

pub(crate) struct Tables {
    rows: Handle<Constant>,
    /// The first word of each value among the module's expressions.
    starts: HashMap<Expr, u32>,
}

impl Tables {
    /// `arrays` are some of those [`in_use`].
    pub fn new(module: &mut Module, sizes: &Sizes, arrays: &[(Ty, Expr)]) -> Result<Self> {
        let (mut words, mut starts) = (Vec::new(), HashMap::default());
        for &(_, value) in arrays {
            starts.insert(value, words.len() as u32);
            flatten(module, sizes, &module.global_expressions, value, &mut words)
                .ok_or_else(|| error!(Unsupported, "a constant array has not been evaluated"))?;
            words.resize(words.len().next_multiple_of(4), 0);
        }
        words.resize(words.len().max(4), 0);
        let mut b = Builder::new(module, Function::default());
        let ty = b.rows_type(4 * words.len() as u32);
        let init = assemble(&mut b, ty, &mut words.into_iter());
        Ok(Self { rows: add(module, "tables", ty, init), starts })
    }

    pub fn has(&self, value: Expr) -> bool {
        self.starts.contains_key(&value)
    }

    /// Where one of its values is.
    pub fn place(&self, b: &mut Builder, value: Expr, layout: Type) -> Place {
        Place::new(Buffer::Rows(b.add(Expression::Constant(self.rows))), layout).after(self.starts[&value])
    }
}

/// The types and values of the constant arrays that functions use, and of the private ones that have a first value,
/// each once.
pub(crate) fn in_use(module: &Module, sizes: &Sizes) -> Vec<(Ty, Expr)> {
    let expressions = super::functions(module).flat_map(|function| function.expressions.iter());
    let constants = expressions.filter_map(|(_, expression)| match *expression {
        Expression::Constant(constant) => Some((module.constants[constant].ty, module.constants[constant].init)),
        _ => None,
    });
    let private = module.global_variables.iter().filter_map(|(_, global)| Some((global.ty, global.init?)));
    let mut seen = naga::FastHashSet::default();
    constants.chain(private).filter(|&(ty, value)| sizes.array(ty).is_some() && seen.insert(value)).collect()
}

pub(crate) fn add(module: &mut Module, name: &str, ty: Ty, init: Expr) -> Handle<Constant> {
    module.constants.append(Constant { name: Some(name.into()), ty, init }, Span::UNDEFINED)
}

/// Adds the words of one of `values`, unless it takes some work to find them. For a module whose numbers have 32 bits.
pub(crate) fn flatten(
    module: &Module,
    sizes: &Sizes,
    values: &Arena<Expression>,
    value: Expr,
    words: &mut Vec<u32>,
) -> Option<()> {
    match values[value] {
        Expression::Literal(Literal::U32(number)) => words.push(number),
        Expression::Literal(Literal::I32(number)) => words.push(number.cast_unsigned()),
        Expression::Literal(Literal::F32(number)) => words.push(number.to_bits()),
        Expression::Literal(Literal::Bool(truth)) => words.push(truth.into()),
        Expression::ZeroValue(ty) => words.resize(words.len() + sizes.words(ty) as usize, 0),
        Expression::Constant(constant) => {
            flatten(module, sizes, &module.global_expressions, module.constants[constant].init, words)?
        }
        Expression::Splat { size, value } => {
            (0..size as u32).try_for_each(|_| flatten(module, sizes, values, value, words))?
        }
        Expression::Compose { ref components, .. } => {
            components.iter().try_for_each(|&part| flatten(module, sizes, values, part, words))?
        }
        _ => return None,
    }
    Some(())
}

/// The reverse, among the module's expressions.
pub(crate) fn assemble(b: &mut Builder, ty: Ty, words: &mut impl Iterator<Item = u32>) -> Expr {
    let expression = match b.module.types[ty].inner {
        TypeInner::Scalar(scalar) => {
            let word = words.next().unwrap_or(0);
            Expression::Literal(match scalar {
                Scalar::BOOL => Literal::Bool(word != 0),
                Scalar::I32 => Literal::I32(word.cast_signed()),
                Scalar::F32 => Literal::F32(f32::from_bits(word)),
                _ => Literal::U32(word),
            })
        }
        ref whole => {
            let parts = (0..whole.components().unwrap_or(0)).map(|index| {
                let part = b.part_type(ty, index);
                assemble(b, part, words)
            });
            Expression::Compose { ty, components: parts.collect() }
        }
    };
    b.module.global_expressions.append(expression, Span::UNDEFINED)
}
