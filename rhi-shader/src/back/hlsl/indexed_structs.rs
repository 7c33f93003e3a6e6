//! Direct3D's compiler keeps a struct in registers, and refuses a store through a computed index into it (X3500). It takes
//! the same store into an array of structs, so such a variable becomes an array of one.

use crate::{
    Result,
    ir::{self, Builder, Expr, Global, Rewrite, Ty, walk},
};
use naga::{AddressSpace, ArraySize, Expression, FastHashSet, Function, Module, Span, Statement, TypeInner};
use std::num::NonZeroU32;

pub(super) fn wrap(module: &mut Module) -> Result<()> {
    let roots = ir::functions(module).flat_map(|function| indexed(module, function));
    let globals = roots.filter_map(|root| if let Expression::GlobalVariable(it) = root { Some(it) } else { None });
    let globals = FastHashSet::from_iter(globals);
    for (handle, _) in module.global_variables.clone().iter().filter(|(handle, _)| globals.contains(handle)) {
        let ty = array_of_one(module, module.global_variables[handle].ty);
        let global = &mut module.global_variables[handle];
        let composed = global.init.map(|init| Expression::Compose { ty, components: vec![init] });
        (global.ty, global.init) = (ty, composed.map(|init| module.global_expressions.append(init, Span::UNDEFINED)));
    }
    ir::rewrite(module, &mut Wrap { globals, own: Vec::new(), arguments: Vec::new() })
}

fn array_of_one(module: &mut Module, base: Ty) -> Ty {
    let stride = module.types[base].inner.size(module.to_ctx());
    ir::add_type(module, TypeInner::Array { base, size: ArraySize::Constant(NonZeroU32::MIN), stride })
}

/// The variables and arguments of a struct's type that a function stores into through a computed index.
fn indexed(module: &Module, function: &Function) -> Vec<Expression> {
    let mut roots = Vec::new();
    walk::statements(&function.body, &mut |statement| {
        let Statement::Store { mut pointer, .. } = *statement else { return };
        let mut is_computed = false;
        while let ref step @ (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) =
            function.expressions[pointer]
        {
            (pointer, is_computed) = (base, is_computed || matches!(step, Expression::Access { .. }));
        }
        let root = &function.expressions[pointer];
        let ty = match *root {
            Expression::LocalVariable(local) => function.local_variables[local].ty,
            Expression::GlobalVariable(global) if module.global_variables[global].space == AddressSpace::Private => {
                module.global_variables[global].ty
            }
            Expression::FunctionArgument(index) => match module.types[function.arguments[index as usize].ty].inner {
                TypeInner::Pointer { base, .. } => base,
                _ => return,
            },
            _ => return,
        };
        if is_computed && matches!(module.types[ty].inner, TypeInner::Struct { .. }) && !roots.contains(root) {
            roots.push(root.clone());
        }
    });
    roots
}

struct Wrap {
    globals: FastHashSet<Global>,
    own: Vec<Expression>,
    /// Each wrapped argument, and the variable that stands for it until the function returns.
    arguments: Vec<(Expr, Expr)>,
}

impl Wrap {
    fn give_back(&self, b: &mut Builder) {
        for &(argument, copy) in &self.arguments {
            let value = b.load(copy);
            b.store(argument, value);
        }
    }
}

impl Rewrite for Wrap {
    fn concerns(&self, module: &Module, function: &Function) -> bool {
        !self.globals.is_empty() || !indexed(module, function).is_empty()
    }

    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        (self.own, self.arguments) = (indexed(b.module, source), Vec::new());
        let mut arguments = b.keep_arguments(source);
        for root in &self.own {
            match *root {
                Expression::LocalVariable(local) => {
                    b.function.local_variables[local].ty = array_of_one(b.module, source.local_variables[local].ty)
                }
                Expression::FunctionArgument(index) => {
                    let argument = arguments[index as usize];
                    let (ty, value) = (b.pointee(argument), b.load(argument));
                    let ty = array_of_one(b.module, ty);
                    let array = b.local("copy", ty);
                    let copy = b.part(array, 0);
                    b.store(copy, value);
                    arguments[index as usize] = copy;
                    self.arguments.push((argument, copy));
                }
                _ => {}
            }
        }
        Ok(arguments)
    }

    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        let is_wrapped = match expression {
            Expression::GlobalVariable(global) => self.globals.contains(&global),
            Expression::LocalVariable(_) => self.own.contains(&expression),
            _ => false,
        };
        let value = b.add(expression);
        Ok(if is_wrapped { b.part(value, 0) } else { value })
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        if matches!(statement, Statement::Return { .. }) {
            self.give_back(b);
        }
        Ok(b.perform(statement))
    }

    fn end(&mut self, b: &mut Builder) {
        if !b.has_returned() && b.function.result.is_none() {
            self.give_back(b);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn variables_and_arguments_are_wrapped() {
        let wgsl = "struct S { a: array<u32, 2> } var<private> far = S(array(1, 2));
            fn set_one(p: ptr<function, S>, i: u32) { p.a[i] = 5; }
            @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
                var near = S(array(3, 4)); var plain: S; near.a[i] = 6; far.a[i] = 7; plain.a[1] = 8; set_one(&plain, i);
            }";
        let parts = ["near[0].a[i] = 6u;", "far[0].a[i] = 7u;", "plain.a[1] = 8u;", "near[0] = S("];
        let text = after(wgsl, super::wrap);
        assert_has(&text, &parts);
        assert_has(&text, &["copy[0].a[i_1] = 5u; let _e = copy[0]; (*p) = _e; return;"]);
    }
}
