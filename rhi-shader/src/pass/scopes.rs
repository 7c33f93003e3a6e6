//! Values that are used outside the block that evaluates them travel in variables. A loop's `continuing` block counts as
//! outside its body, since the writers of GLSL and HLSL may put it ahead of that.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, walk},
};
use naga::{Block, Expression, FastHashMap, FastHashSet, Function, Module, Statement};

pub(crate) fn carry_values(module: &mut Module) -> Result<()> {
    ir::rewrite(module, &mut Carry::default())
}

#[derive(Default)]
pub(super) struct Carry {
    carried: FastHashSet<Expr>,
    /// The variable behind each value that has been recalled.
    variables: FastHashMap<Expr, Expr>,
}

impl Rewrite for Carry {
    fn concerns(&self, module: &Module, function: &Function) -> bool {
        !carried(module, function).is_empty()
    }

    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        *self = Self { carried: carried(b.module, source), ..Self::default() };
        Ok(b.keep_arguments(source))
    }

    fn define(&mut self, b: &mut Builder, source: Expr, value: Expr) -> Result<Expr> {
        Ok(if self.carried.contains(&source) { b.hold("carried", value) } else { value })
    }

    fn recall(&mut self, b: &mut Builder, source: Expr, kept: Expr) -> Expr {
        if !self.carried.contains(&source) {
            return kept;
        }
        let value = b.load(kept);
        self.variables.insert(value, kept);
        value
    }

    /// One element is loaded by itself, since a compiler may copy a whole array each time.
    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        Ok(match expression {
            Expression::Access { base, index } if let Some(&variable) = self.variables.get(&base) => {
                let element = b.element(variable, index);
                b.load(element)
            }
            other => b.add(other),
        })
    }
}

fn carried(module: &Module, function: &Function) -> FastHashSet<Expr> {
    let (references, has_ended) = (walk::references(module, function), vec![false; function.expressions.len()]);
    let mut search = Search { module, function, references, has_ended, carried: FastHashSet::default() };
    search.block(&function.body, None);
    search.carried
}

struct Search<'a> {
    module: &'a Module,
    function: &'a Function,
    references: Vec<bool>,
    /// For each value, whether the block that evaluates it has.
    has_ended: Vec<bool>,
    carried: FastHashSet<Expr>,
}

impl Search<'_> {
    fn block(&mut self, block: &Block, used_at_end: Option<Expr>) {
        for statement in block {
            walk::inputs(statement, |input| self.use_of(input));
            match statement {
                Statement::Emit(range) => range.clone().for_each(|value| self.operands_of(value)),
                Statement::Loop { body, continuing, break_if } => {
                    self.block(body, None);
                    self.block(continuing, *break_if);
                }
                other => walk::blocks(other).for_each(|inner| self.block(inner, None)),
            }
        }
        used_at_end.inspect(|&value| self.use_of(value));
        for statement in block {
            match statement {
                Statement::Emit(range) => range.clone().for_each(|value| self.has_ended[value.index()] = true),
                other => _ = walk::result(other).inspect(|value| self.has_ended[value.index()] = true),
            }
        }
    }

    fn operands_of(&mut self, value: Expr) {
        walk::operands(&self.function.expressions[value], |operand| self.use_of(operand));
    }

    fn use_of(&mut self, value: Expr) {
        if self.references[value.index()] {
            self.operands_of(value);
        } else if self.has_ended[value.index()] && !walk::is_plain_constant(self.module, self.function, value) {
            self.carried.insert(value);
        }
    }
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

    #[test]
    fn an_array_is_not_loaded_for_one_element() {
        let wgsl = "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
            loop { let all = array(i, 2, 3); continuing { break if all[i] > 0; } }
        }";
        assert_has(&after(wgsl, super::carry_values), &["= carried[i];"]);
    }

    #[test]
    fn a_texture_of_a_table_is_carried_as_its_index() {
        let wgsl = "enable wgpu_binding_array; @group(0) @binding(0) var all: binding_array<texture_2d<f32>>;
            @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
                loop { let one = all[i + 1]; continuing { break if textureDimensions(one).x > 0; } }
            }";
        assert_has(&after(wgsl, super::carry_values), &["carried = (i + 1u);", "textureDimensions(all_[_e])"]);
    }
}
