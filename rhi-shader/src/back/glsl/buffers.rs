//! GLSL's block layouts differ from WGSL's for `matCx2`, `@align` and `@size`. So buffers and immediates are declared as
//! arrays of 32-bit words, and each access goes to the words that WGSL's layout names.

use super::{Slots, text};
use crate::{
    Layouts, Result,
    ir::{
        self, Builder, Expr, Global, Rewrite, Ty, walk,
        words::{Buffer, Place},
    },
};
use naga::{
    AddressSpace, AtomicFunction, Barrier, Expression, FastHashMap, FastIndexMap, MemoryDecorations, Module, Scalar,
    Statement, TypeInner,
};

pub(super) fn as_words(module: &mut Module, slots: &mut Slots) -> Result<()> {
    let mut shares = |it: &Statement| matches!(it, Statement::ControlBarrier(scope) | Statement::MemoryBarrier(scope) if scope.contains(Barrier::STORAGE));
    if ir::functions(module).any(|function| walk::any_statement(&function.body, &mut shares)) {
        let buffers = module
            .global_variables
            .iter_mut()
            .filter(|(_, global)| matches!(global.space, AddressSpace::Storage { .. }));
        buffers.for_each(|(_, global)| global.memory_decorations |= MemoryDecorations::COHERENT);
    }
    let mut pass =
        Words { slots, layouts: Layouts::default(), variables: Default::default(), lengths: Default::default() };
    ir::rewrite(module, &mut pass)?;
    if pass.lengths.is_empty() {
        return Ok(());
    }
    // Once and first: llvmpipe 25 gets wrong a length that is first asked for in a branch inside a loop.
    ir::rewrite_entry_point(module, |b, source| {
        for (&words, &length) in &pass.lengths {
            let (words, length) = (b.global(words), b.global(length));
            let value = b.add(Expression::ArrayLength(words));
            b.store(length, value);
        }
        Ok(b.keep_arguments(source))
    })
}

struct Words<'a, 't> {
    slots: &'a mut Slots<'t>,
    layouts: Layouts,
    variables: FastHashMap<(Global, Scalar), Global>,
    /// For each array of words that is measured, the private variable that has its length.
    lengths: FastIndexMap<Global, Global>,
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

impl Words<'_, '_> {
    /// None unless it points into a buffer or the immediates.
    fn place(&mut self, b: &mut Builder, pointer: Expr) -> Result<Option<Place>> {
        let (root, steps) = b.path(pointer);
        let Expression::GlobalVariable(global) = b.function.expressions[root] else { return Ok(None) };
        let (space, ty) = (b.module.global_variables[global].space, b.module.global_variables[global].ty);
        let buffer = match space {
            AddressSpace::Immediate => {
                let rows = b.rows_type(self.layouts.of(b.module, ty).size());
                Buffer::Rows(text::verbatim(b, rows, text::IMMEDIATES))
            }
            AddressSpace::Uniform => {
                let rows = b.rows_type(self.layouts.of(b.module, ty).size());
                Buffer::Rows(self.variable(b, global, Scalar::U32, rows)?)
            }
            // An atomic of the other sign gets a second block on the same binding, which counts against the driver's limit.
            AddressSpace::Storage { .. } => {
                let usual = if has_signed_atomics(b.module, ty) { Scalar::I32 } else { Scalar::U32 };
                let scalar = atomic(b, pointer).unwrap_or(usual);
                let words = b.array_type(TypeInner::Scalar(scalar), None);
                Buffer::Words(self.variable(b, global, scalar, words)?)
            }
            _ => return Ok(None),
        };
        let whole = Place::new(buffer, self.layouts.of(b.module, ty));
        steps.into_iter().try_fold(whole, |place, step| place.step(b, step)).map(Some)
    }

    fn variable(&mut self, b: &mut Builder, buffer: Global, scalar: Scalar, ty: Ty) -> Result<Expr> {
        let slot = self.slots.locate(b.module, buffer)?.1;
        let variable =
            *self.variables.entry((buffer, scalar)).or_insert_with(|| self.slots.declare(b.module, buffer, ty, slot));
        Ok(b.global(variable))
    }
}

impl Rewrite for Words<'_, '_> {
    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        let (Expression::Load { pointer } | Expression::ArrayLength(pointer)) = expression else {
            return Ok(b.add(expression));
        };
        let Some(place) = self.place(b, pointer)? else { return Ok(b.add(expression)) };
        if let (Expression::ArrayLength(_), &Expression::GlobalVariable(words)) =
            (expression, &b.function.expressions[place.all()])
        {
            let uint = b.ty(TypeInner::Scalar(Scalar::U32));
            let length = self
                .lengths
                .entry(words)
                .or_insert_with(|| ir::add_global(b.module, "words", AddressSpace::Private, uint, None));
            let length = b.global(*length);
            let total = b.load(length);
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
