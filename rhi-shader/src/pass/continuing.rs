//! Values that a loop's `continuing` block takes from its body travel in variables. The writers of GLSL and HLSL may put
//! that block ahead of the body, where they are out of scope.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, walk},
};
use naga::{Block, FastHashSet, Function, Module, Statement};

pub(crate) fn carry_values(module: &mut Module) -> Result<()> {
    if ir::functions(module).all(|function| carried(module, function).is_empty()) {
        return Ok(());
    }
    ir::rewrite(module, &mut Carry(FastHashSet::default()))
}

struct Carry(FastHashSet<Expr>);

impl Rewrite for Carry {
    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        self.0 = carried(b.module, source);
        Ok(b.keep_arguments(source))
    }

    fn define(&mut self, b: &mut Builder, source: Expr, value: Expr) -> Expr {
        if self.0.contains(&source) { b.hold("carried", value) } else { value }
    }

    fn recall(&mut self, b: &mut Builder, source: Expr, kept: Expr) -> Expr {
        if self.0.contains(&source) { b.load(kept) } else { kept }
    }
}

fn carried(module: &Module, function: &Function) -> FastHashSet<Expr> {
    let (pointers, mut carried) = (walk::pointers(module, function), FastHashSet::default());
    walk::statements(&function.body, &mut |statement| {
        let Statement::Loop { body, continuing, break_if } = statement else { return };
        let mut used = Vec::from_iter(*break_if);
        walk::statements(continuing, &mut |statement| match statement {
            Statement::Emit(range) => {
                range
                    .clone()
                    .for_each(|value| walk::operands(&function.expressions[value], |operand| used.push(operand)));
            }
            other => walk::inputs(other, |input| used.push(input)),
        });
        let defined = if used.is_empty() { FastHashSet::default() } else { defined_in(body) };
        while let Some(value) = used.pop() {
            if pointers[value.index()] {
                walk::operands(&function.expressions[value], |operand| used.push(operand));
            } else if defined.contains(&value) && !walk::is_plain_constant(module, function, value) {
                carried.insert(value);
            }
        }
    });
    carried
}

fn defined_in(block: &Block) -> FastHashSet<Expr> {
    let mut defined = FastHashSet::default();
    for statement in block {
        match statement {
            Statement::Emit(range) => defined.extend(range.clone()),
            other => defined.extend(walk::result(other)),
        }
    }
    defined
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn values_and_indices_of_the_body_are_carried() {
        let wgsl = "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
            var a: array<u32, 2>;
            loop { let step = i + 1; let p = &a[i * 2]; continuing { *p = step; break if true; } }
        }";
        let parts = ["carried = step_;", "carried_1 = (i * 2u);", "continuing { let _e = carried_1;"];
        assert_has(&after(wgsl, super::carry_values), &parts);
    }
}
