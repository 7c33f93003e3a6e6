//! Zeroing large variables in loops.
//!
//! Drivers make a store for each number of an initialiser, and Mesa's take ten seconds to compile a thousand of those.

use crate::{
    Result,
    ir::{self, Builder, Expr, Global, Rewrite, Ty, frames::Sizes, walk},
};
use naga::{
    AddressSpace, ArraySize, BinaryOperator as Op, Expression, FastHashSet, Function, Module, Statement, TypeInner,
};

pub(crate) const SMALL_WORDS: u32 = 512;
/// Mesa 22 ends every loop of a shader once they have had 65,535 rounds in all, so these take few.
const PER_ROUND: u32 = 16;

/// Whether a writer leaves out the zeroes that a local or private variable of this type starts with.
pub(crate) fn is_large(sizes: &Sizes, ty: Ty) -> bool {
    sizes.array(ty).is_some_and(|words| words > SMALL_WORDS)
}

pub(crate) fn is_needed(module: &Module) -> bool {
    let mut wholes = ir::variable_types(module)
        .filter(|&ty| matches!(module.types[ty].inner, TypeInner::Array { .. } | TypeInner::Struct { .. }));
    let mut sizes = None;
    wholes.any(|ty| is_large(sizes.get_or_insert_with(|| Sizes::of(module)), ty))
}

/// For a module with one entry point.
pub(crate) fn add(module: &mut Module) -> Result<()> {
    if !is_needed(module) {
        return Ok(());
    }
    let sizes = Sizes::of(module);
    let private = module.global_variables.iter().filter(|(_, global)| {
        let starts_as_zero = global.init.is_none_or(|init| is_zero(module, &module.global_expressions[init]));
        global.space == AddressSpace::Private && starts_as_zero && is_large(&sizes, global.ty)
    });
    let globals = Vec::from_iter(private.map(|(handle, _)| handle));
    globals.iter().for_each(|&global| module.global_variables[global].init = None);
    // This turns the first values of variables into stores.
    ir::rewrite_statements(module, |b, statement| Ok(b.perform(statement)))?;
    let functions_left = module.functions.len();
    ir::rewrite(module, &mut Zero { sizes, globals, functions_left })
}

fn is_zero(module: &Module, value: &Expression) -> bool {
    match *value {
        Expression::Constant(constant) => is_zero(module, &module.global_expressions[module.constants[constant].init]),
        ref other => matches!(other, Expression::ZeroValue(_)),
    }
}

/// The variables that a function is sure to assign whole before it does anything else with them.
fn assigned_first(function: &Function) -> FastHashSet<usize> {
    let (mut named, mut assigned) = (FastHashSet::default(), FastHashSet::default());
    let local = |value: Expr| match function.expressions[value] {
        Expression::LocalVariable(local) => Some(local.index()),
        _ => None,
    };
    for statement in &function.body {
        if let Statement::Store { pointer, .. } = *statement {
            assigned.extend(local(pointer).filter(|local| !named.contains(local)));
        }
        walk::statement(statement, &mut |statement| {
            let mut name = |value| named.extend(local(value));
            walk::inputs(statement, &mut name);
            let Statement::Emit(values) = statement else { return };
            values.clone().for_each(|value| walk::operands(&function.expressions[value], &mut name));
        });
    }
    assigned
}

struct Zero {
    sizes: Sizes,
    globals: Vec<Global>,
    functions_left: usize,
}

impl Zero {
    fn clear(&self, b: &mut Builder, pointer: Expr) -> Result<()> {
        let ty = b.pointee(pointer);
        let whole = b.module.types[ty].inner.clone();
        if !is_large(&self.sizes, ty) {
            let zero = b.zero(ty);
            b.store(pointer, zero);
            return Ok(());
        }
        let mut looped = 0;
        if let TypeInner::Array { base, size: ArraySize::Constant(count), .. } = whole
            && count.get() > 1
        {
            let step = PER_ROUND.div_ceil(self.sizes.words(base));
            looped = count.get() / step * step;
            let first = b.uint(0);
            let (counter, outer) = (b.hold("index", first), b.enter());
            let index = b.load(counter);
            let is_done = b.with_uint(index, Op::Equal, looped);
            b.when(is_done, |b| b.push(Statement::Break));
            for more in 0..step {
                let index = b.with_uint(index, Op::Add, more);
                let element = b.element(pointer, index);
                self.clear(b, element)?;
            }
            // A driver that could count the rounds would unroll them.
            let (next, end) = (b.with_uint(index, Op::Add, step), b.uint(looped));
            let next = b.math(naga::MathFunction::Min, next, &[end]);
            b.store(counter, next);
            let body = b.leave(outer);
            b.push(Statement::Loop { body, continuing: naga::Block::new(), break_if: None });
        }
        (looped..whole.components().unwrap_or(0)).try_for_each(|index| {
            let part = b.part(pointer, index);
            self.clear(b, part)
        })
    }
}

impl Rewrite for Zero {
    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        let assigned = assigned_first(source);
        let locals = source.local_variables.iter();
        let locals = locals.filter(|(local, it)| is_large(&self.sizes, it.ty) && !assigned.contains(&local.index()));
        let globals = if self.functions_left == 0 { &self.globals[..] } else { &[] };
        let globals = globals.iter().map(|&global| Expression::GlobalVariable(global));
        for variable in locals.map(|(local, _)| Expression::LocalVariable(local)).chain(globals) {
            let pointer = b.add(variable);
            self.clear(b, pointer)?;
        }
        self.functions_left = self.functions_left.saturating_sub(1);
        Ok(b.keep_arguments(source))
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        match statement {
            Statement::Store { pointer, value } if is_zero(b.module, &b.function.expressions[value]) => {
                self.clear(b, pointer).map(|()| None)
            }
            other => Ok(b.perform(other)),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn only_what_is_large_and_may_be_read_as_zero_gets_a_loop() {
        let wgsl = "alias Large = array<u32, 516>; var<private> far: Large;
            @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
                var small: array<u32, 512>; var perhaps: Large; var early: Large; var sure: Large;
                if i > 0 { perhaps = far; }
                sure = early; early = perhaps; far[i] = small[i] + sure[i];
            }";
        let text = after(wgsl, super::add);
        assert_has(&text, &["far[(_e + 15u)] = 0u;", "far[515] = 0u;", "perhaps[512] = 0u;", "early[512] = 0u;"]);
        assert_eq!(text.matches("loop").count(), 3, "{text}");
    }
}
