//! GLSL's block layouts differ from WGSL's for `matCx2`, `@align` and `@size`. Such buffers, those with atomics, and the
//! immediates are declared as arrays of 32-bit words, and each access goes to the words that WGSL's layout names.

use super::layout;
use crate::{
    Layouts, Result,
    ir::{
        self, Builder, Expr, Global, Rewrite, Ty,
        words::{Buffer, Place},
    },
};
use naga::{
    AddressSpace, AtomicFunction, Expression, FastHashMap, FastHashSet, Function, GlobalVariable, Module, Scalar,
    Statement, TypeInner,
};

pub(super) fn as_words(module: &mut Module) -> Result<()> {
    let chosen = module.global_variables.iter().filter(|(_, variable)| match variable.space {
        AddressSpace::Uniform | AddressSpace::Storage { .. } => !layout::is_kept(module, variable),
        other => other == AddressSpace::Immediate,
    });
    let chosen = chosen.map(|(handle, _)| handle).collect();
    ir::rewrite(module, &mut Words { chosen, layouts: Layouts::default(), variables: Default::default() })
}

struct Words {
    chosen: FastHashSet<Global>,
    layouts: Layouts,
    variables: FastHashMap<(Global, Scalar), Global>,
}

fn has_signed_atomics(module: &Module, ty: Ty) -> bool {
    match module.types[ty].inner {
        TypeInner::Atomic(scalar) => scalar == Scalar::I32,
        TypeInner::Array { base, .. } => has_signed_atomics(module, base),
        TypeInner::Struct { ref members, .. } => members.iter().any(|member| has_signed_atomics(module, member.ty)),
        _ => false,
    }
}

fn atomic(b: &mut Builder, pointer: Expr) -> Option<Scalar> {
    let ty = b.pointee(pointer);
    if let TypeInner::Atomic(scalar) = b.module.types[ty].inner { Some(scalar) } else { None }
}

impl Words {
    /// None unless it points into one of the chosen variables.
    fn place(&mut self, b: &mut Builder, pointer: Expr) -> Result<Option<Place>> {
        let (root, steps) = b.path(pointer);
        let Expression::GlobalVariable(global) = b.function.expressions[root] else { return Ok(None) };
        let GlobalVariable { space, ty, .. } = b.module.global_variables[global];
        let buffer = match space {
            _ if !self.chosen.contains(&global) => return Ok(None),
            // An atomic of the other sign gets a second block on the same binding, which counts against the driver's limit.
            AddressSpace::Storage { .. } => {
                let usual = if has_signed_atomics(b.module, ty) { Scalar::I32 } else { Scalar::U32 };
                let scalar = atomic(b, pointer).unwrap_or(usual);
                let words = b.array_type(TypeInner::Scalar(scalar), None);
                Buffer::Words(self.variable(b, global, scalar, words))
            }
            _ => {
                let rows = b.rows_type(self.layouts.of(b.module, ty).size());
                Buffer::Rows(self.variable(b, global, Scalar::U32, rows))
            }
        };
        let whole = Place::new(buffer, self.layouts.of(b.module, ty));
        steps.into_iter().try_fold(whole, |place, step| place.step(b, step)).map(Some)
    }

    fn variable(&mut self, b: &mut Builder, buffer: Global, scalar: Scalar, ty: Ty) -> Expr {
        let variable = *self.variables.entry((buffer, scalar)).or_insert_with(|| {
            let variables = &mut b.module.global_variables;
            variables.append(GlobalVariable { ty, ..variables[buffer].clone() }, Default::default())
        });
        b.global(variable)
    }
}

impl Rewrite for Words {
    fn concerns(&self, _: &Module, function: &Function) -> bool {
        let is_chosen = |it: &Expression| matches!(it, Expression::GlobalVariable(it) if self.chosen.contains(it));
        function.expressions.iter().any(|(_, expression)| is_chosen(expression))
    }

    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        let (Expression::Load { pointer } | Expression::ArrayLength(pointer)) = expression else {
            return Ok(b.add(expression));
        };
        let Some(place) = self.place(b, pointer)? else { return Ok(b.add(expression)) };
        if let Expression::ArrayLength(_) = expression {
            let total = b.add(Expression::ArrayLength(place.all()));
            return place.length(b, total);
        }
        let Some(scalar) = atomic(b, pointer) else {
            let ty = b.pointee(pointer);
            return place.read(b, ty);
        };
        let (word, ty) = (place.pointer(b)?, b.ty(TypeInner::Scalar(scalar)));
        let zero = b.zero(ty);
        Ok(b.atomic(word, AtomicFunction::InclusiveOr, zero))
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        let (Statement::Store { pointer, value } | Statement::Atomic { pointer, value, .. }) = statement else {
            return Ok(b.perform(statement));
        };
        let Some(place) = self.place(b, pointer)? else { return Ok(b.perform(statement)) };
        let (fun, result) = match statement {
            Statement::Atomic { fun, result, .. } => (fun, result),
            _ if atomic(b, pointer).is_some() => (AtomicFunction::Exchange { compare: None }, None),
            _ => return place.write(b, value).map(|()| None),
        };
        let pointer = place.pointer(b)?;
        Ok(b.perform(Statement::Atomic { pointer, fun, value, result }))
    }
}
