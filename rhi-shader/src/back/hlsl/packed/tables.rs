//! The constant arrays of a stage, and the first values of its private ones, as one table of rows.

use super::memory::{Memory, Site};
use crate::{
    Result,
    ir::{
        Builder, Expr, Ty,
        frames::Sizes,
        words::{Buffer, Place},
    },
};
use naga::{Constant, Expression, Function, Handle, Literal, Module, Span};
use std::collections::{HashMap, hash_map::Entry};

pub(super) struct Tables {
    rows: Handle<Constant>,
    /// The first word of each value among the module's expressions.
    starts: HashMap<Expr, u32>,
}

impl Tables {
    pub fn new(module: &mut Module, sizes: &Sizes) -> Result<Self> {
        let expressions = crate::ir::functions(module).flat_map(|function| function.expressions.iter());
        let constants = expressions.filter_map(|(_, expression)| match *expression {
            Expression::Constant(constant) => Some((module.constants[constant].ty, module.constants[constant].init)),
            _ => None,
        });
        let private = module.global_variables.iter().filter_map(|(_, global)| Some((global.ty, global.init?)));
        let (mut words, mut starts) = (Vec::new(), HashMap::default());
        for (_, value) in constants.chain(private).filter(|&(ty, _)| sizes.array(ty).is_some()) {
            if let Entry::Vacant(start) = starts.entry(value) {
                start.insert(words.len() as u32);
                flatten(module, sizes, value, &mut words)?;
                words.resize(words.len().next_multiple_of(4), 0);
            }
        }
        words.resize(words.len().max(4), 0);
        let mut b = Builder::new(module, Function::default());
        let ty = b.rows_type(4 * words.len() as u32);
        let row = b.part_type(ty, 0);
        let mut add = |expression| module.global_expressions.append(expression, Span::UNDEFINED);
        let rows = words.chunks(4).map(|words| {
            let components = words.iter().map(|&word| add(Expression::Literal(Literal::U32(word)))).collect();
            add(Expression::Compose { ty: row, components })
        });
        let components = rows.collect();
        let all = Constant { name: Some("tables".into()), ty, init: add(Expression::Compose { ty, components }) };
        Ok(Self { rows: module.constants.append(all, Span::UNDEFINED), starts })
    }

    pub fn site(&self, b: &mut Builder, memory: &mut Memory, value: Expr, ty: Ty) -> Site {
        let rows = Buffer::Rows(b.add(Expression::Constant(self.rows)));
        Site::Words(Place::new(rows, memory.layout(b.module, ty)).after(self.starts[&value]))
    }
}

fn flatten(module: &Module, sizes: &Sizes, value: Expr, words: &mut Vec<u32>) -> Result<()> {
    match module.global_expressions[value] {
        Expression::Literal(Literal::U32(number)) => words.push(number),
        Expression::Literal(Literal::I32(number)) => words.push(number.cast_unsigned()),
        Expression::Literal(Literal::F32(number)) => words.push(number.to_bits()),
        Expression::Literal(Literal::Bool(truth)) => words.push(truth.into()),
        Expression::ZeroValue(ty) => words.resize(words.len() + sizes.words(ty) as usize, 0),
        Expression::Constant(constant) => flatten(module, sizes, module.constants[constant].init, words)?,
        Expression::Splat { size, value } => (0..size as u32).try_for_each(|_| flatten(module, sizes, value, words))?,
        Expression::Compose { ref components, .. } => {
            components.iter().try_for_each(|&part| flatten(module, sizes, part, words))?
        }
        _ => return Err(error!(Unsupported, "a constant array has not been evaluated")),
    }
    Ok(())
}
