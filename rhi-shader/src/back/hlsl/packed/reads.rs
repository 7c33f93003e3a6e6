//! Direct3D's compiler orders a write to an array after all reads since the last write at a computed place, and gives up
//! when those come to 16,384 words. So a longer run of reads is cut by such a write, which changes nothing.

use super::super::runs::Runs;
use crate::{
    Result,
    ir::{self, Builder, Expr, Global, Rewrite, walk},
};
use naga::{BinaryOperator as Op, Expression, Function, Module, Statement};

const WORDS_BETWEEN_WRITES: u32 = 8192;

/// The element `spare` of the array is otherwise unused, and so stays zero.
pub(super) fn cut(module: &mut Module, array: Global, element_words: u32, spare: u32) -> Result<()> {
    ir::rewrite(module, &mut Cut { array, element_words, spare, runs: Runs::new(WORDS_BETWEEN_WRITES) })
}

struct Cut {
    array: Global,
    /// The compiler counts them all, however few are read.
    element_words: u32,
    spare: u32,
    runs: Runs,
}

impl Cut {
    fn write(&self, b: &mut Builder) {
        let array = b.global(self.array);
        let spare = b.part(array, self.spare);
        let zeros = b.load(spare);
        let zero = if self.element_words > 1 { b.part(zeros, 0) } else { zeros };
        // `ranges` hides the operand of a shift from the compiler.
        let zero = b.with_uint(zero, Op::ShiftRight, 1);
        let index = b.with_uint(zero, Op::Add, self.spare);
        let pointer = b.element(array, index);
        b.store(pointer, zeros);
    }
}

impl Rewrite for Cut {
    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        self.runs.start_function();
        Ok(b.keep_arguments(source))
    }

    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        if let Expression::Load { pointer } = expression
            && b.function.expressions[walk::path(&b.function, pointer).0] == Expression::GlobalVariable(self.array)
            && self.runs.load(self.element_words)
        {
            self.write(b);
        }
        Ok(b.add(expression))
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        if let Statement::Call { function, .. } = statement
            && self.runs.call(function)
        {
            self.write(b);
        }
        Ok(b.perform(statement))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::after;

    #[test]
    fn a_write_comes_after_so_many_words_through_calls() {
        let writes = |calls: usize| {
            let wgsl = format!(
                "var<private> rows: array<vec4u, 3>; var<private> other: vec4u;
                fn hundred(i: u32) {{ {} }} @compute @workgroup_size(1) fn main() {{ {} }}",
                "other.x += rows[i].y;".repeat(100),
                "hundred(other.x);".repeat(calls)
            );
            let text = after(&wgsl, |module| {
                let rows = module.global_variables.iter().next().unwrap().0;
                super::cut(module, rows, 4, 2).unwrap();
            });
            text.matches("rows[((_e.x >> 1u) + 2u)] = _e;").count()
        };
        assert_eq!([20, 21, 41].map(writes), [0, 1, 2]);
    }
}
