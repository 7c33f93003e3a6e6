//! SPIR-V can index only a variable, so its compilers copy a constant table into a new one for each use. A few of those
//! would be past the limit of a function's variables.

use crate::{
    Result,
    ir::{self, Builder, Expr, Global, Rewrite, walk},
};
use naga::{
    AddressSpace, Block, Constant, Expression, FastHashMap, Function, Handle, LocalVariable, Module, Scalar, Statement,
    TypeInner,
};

type Copies = FastHashMap<Handle<LocalVariable>, Handle<Constant>>;

/// Indexes the constants themselves.
pub(crate) fn remove(module: &mut Module) -> Result<()> {
    ir::rewrite(module, &mut Direct::default())
}

/// The same for each private variable that is given a `chosen` constant as the one entry point starts, and nothing else.
pub(crate) fn remove_private(module: &mut Module, chosen: impl Fn(&Constant) -> bool) -> Result<()> {
    let mut writes = vec![0; module.global_variables.len()];
    for function in ir::functions(module) {
        let mut note = |pointer: Expr| {
            if let Expression::GlobalVariable(variable) = function.expressions[walk::path(function, pointer).0] {
                writes[variable.index()] += 1;
            }
        };
        walk::statements(&function.body, &mut |statement| walk::inputs(statement, &mut note));
    }
    let (mut pass, mut function) = (Direct::default(), &module.entry_points[0].function);
    let mut statements = function.body.iter();
    loop {
        match statements.next() {
            Some(Statement::Emit(_)) => {}
            Some(&Statement::Store { pointer, value }) => {
                if let Expression::GlobalVariable(variable) = function.expressions[pointer]
                    && let Expression::Constant(constant) = function.expressions[value]
                    && module.global_variables[variable].space == AddressSpace::Private
                    && writes[variable.index()] == 1
                    && chosen(&module.constants[constant])
                {
                    pass.globals.insert(variable, constant);
                }
            }
            Some(&Statement::Call { function: callee, .. }) => {
                function = &module.functions[callee];
                statements = function.body.iter();
            }
            _ => return ir::rewrite(module, &mut pass),
        }
    }
}

/// The variables that are given a constant, and then read once in the same block.
fn copies(function: &Function) -> Copies {
    let (mut roots, mut uses) = (Vec::<Option<Handle<_>>>::new(), vec![0; function.local_variables.len()]);
    let mut count = |root: Option<Handle<LocalVariable>>| root.into_iter().for_each(|local| uses[local.index()] += 1);
    for (_, expression) in function.expressions.iter() {
        roots.push(match *expression {
            Expression::LocalVariable(local) => Some(local),
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => roots[base.index()],
            _ => {
                walk::operands(expression, |operand| count(roots[operand.index()]));
                None
            }
        });
    }
    let mut blocks: Vec<&Block> = vec![&function.body];
    walk::statements(&function.body, &mut |statement| {
        walk::inputs(statement, |input| count(roots[input.index()]));
        blocks.extend(walk::blocks(statement));
    });
    let mut copies = Copies::default();
    for block in blocks {
        let mut stored = Copies::default();
        for statement in block {
            if let Statement::Store { pointer, value } = *statement
                && let Expression::LocalVariable(local) = function.expressions[pointer]
                && let Expression::Constant(constant) = function.expressions[value]
                && uses[local.index()] == 2
                && function.local_variables[local].init.is_none()
            {
                stored.insert(local, constant);
            }
            let Statement::Emit(values) = statement else { continue };
            copies.extend(values.clone().filter_map(|value| {
                let Expression::Load { pointer } = function.expressions[value] else { return None };
                stored.remove_entry(&roots[pointer.index()]?)
            }));
        }
    }
    copies
}

#[derive(Default)]
struct Direct {
    locals: Copies,
    globals: FastHashMap<Global, Handle<Constant>>,
}

impl Rewrite for Direct {
    fn concerns(&self, module: &Module, function: &Function) -> bool {
        !self.globals.is_empty() || !module.constants.is_empty() && !copies(function).is_empty()
    }

    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        self.locals = copies(source);
        let small = b.ty(TypeInner::Scalar(Scalar::U32));
        self.locals.keys().for_each(|&unused| b.function.local_variables[unused].ty = small);
        Ok(b.keep_arguments(source))
    }

    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        Ok(match expression {
            Expression::LocalVariable(it) if let Some(&table) = self.locals.get(&it) => {
                b.add(Expression::Constant(table))
            }
            Expression::GlobalVariable(it) if let Some(&table) = self.globals.get(&it) => {
                b.add(Expression::Constant(table))
            }
            Expression::Load { pointer } if b.space(pointer).is_none() => pointer,
            _ => b.add(expression),
        })
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        let is_copy = matches!(statement, Statement::Store { pointer, .. } if b.space(pointer).is_none());
        Ok(if is_copy { None } else { b.perform(statement) })
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn only_a_copy_that_is_sure_to_be_made_goes() {
        let wgsl = "const table = array(1f, 2f, 3f);
            @fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) f32 {
                var plain: array<f32, 3>; var perhaps: array<f32, 3>; var changed: array<f32, 3>;
                if i > 1 { perhaps = table; }
                plain = table; changed = table; changed[i] = 0;
                return plain[i] + perhaps[i] + changed[i];
            }";
        assert_has(&after(wgsl, super::remove), &["(table[i] + ", "= perhaps[i];", "= changed[i];"]);
    }
}
