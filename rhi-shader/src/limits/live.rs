//! How much a function holds at one time beside its arrays. Direct3D keeps that in the same registers as them.

use crate::ir::{self, Expr, frames::Sizes, walk};
use naga::{
    Block, Function, Module, Statement,
    valid::{FunctionInfo, ModuleInfo},
};

/// For each of [`ir::functions`], the words of its variables and of the most values that wait for a use, and of its calls.
pub(super) fn words(module: &Module, info: &ModuleInfo, sizes: &Sizes) -> Vec<u64> {
    let mut all = Vec::<u64>::new();
    for (function, info) in ir::functions(module).zip(ir::function_infos(module, info)) {
        let mut called = 0;
        walk::statements(&function.body, &mut |statement| {
            if let Statement::Call { function, .. } = statement {
                called = called.max(all[function.index()]);
            }
        });
        let variables = function.local_variables.iter().filter_map(|(_, it)| sizes.plain(&module.types[it.ty].inner));
        all.push(called + variables.map(u64::from).sum::<u64>() + most_values(module, function, info, sizes));
    }
    all
}

fn most_values(module: &Module, function: &Function, info: &FunctionInfo, sizes: &Sizes) -> u64 {
    let words = Vec::from_iter(function.expressions.iter().map(|(value, _)| {
        let is_constant = walk::is_plain_constant(module, function, value);
        sizes.plain(info[value].ty.inner_with(&module.types)).map(|words| if is_constant { 0 } else { words })
    }));
    let mut lives =
        Lives { function, words: &words, spans: vec![None; words.len()], now: 0, loops: Vec::new(), kept: Vec::new() };
    lives.walk(&function.body);
    let mut changes = vec![0i64; lives.now + 1];
    for (&(made, used), &words) in
        lives.spans.iter().zip(&words).filter_map(|(span, words)| span.as_ref().zip(words.as_ref()))
    {
        changes[made] += i64::from(words);
        changes[used] -= i64::from(words);
    }
    let held = changes.into_iter().scan(0, |held, change| {
        *held += change;
        Some(held.unsigned_abs())
    });
    held.max().unwrap_or(0)
}

struct Lives<'a> {
    function: &'a Function,
    /// None for an array.
    words: &'a [Option<u32>],
    /// When each value is made, and when it is last used.
    spans: Vec<Option<(usize, usize)>>,
    now: usize,
    /// When each of the loops around here started.
    loops: Vec<usize>,
    /// For each of those, the values from just outside it, which every round uses.
    kept: Vec<Vec<Expr>>,
}

impl Lives<'_> {
    fn make(&mut self, value: Expr) {
        self.spans[value.index()] = Some((self.now, self.now));
    }

    fn take(&mut self, value: Expr) {
        let Some((made, used)) = &mut self.spans[value.index()] else { return };
        *used = self.now;
        let outermost = self.loops.partition_point(|start| start <= made);
        self.kept.get_mut(outermost).into_iter().for_each(|kept| kept.push(value));
    }

    fn walk(&mut self, block: &Block) {
        for statement in block {
            self.now += 1;
            match statement {
                Statement::Emit(values) => values.clone().for_each(|value| {
                    self.now += 1;
                    // The parts of an array are counted with it.
                    if self.words[value.index()].is_some() {
                        walk::operands(&self.function.expressions[value], |operand| self.take(operand));
                    }
                    self.make(value);
                }),
                Statement::Loop { body, continuing, .. } => {
                    self.loops.push(self.now);
                    self.kept.push(Vec::new());
                    [body, continuing].into_iter().for_each(|block| self.walk(block));
                    self.loops.pop();
                    self.kept.pop().into_iter().flatten().for_each(|value| self.take(value));
                }
                _ => {
                    walk::inputs(statement, |input| self.take(input));
                    walk::result(statement).into_iter().for_each(|result| self.make(result));
                    walk::blocks(statement).for_each(|block| self.walk(block));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::{analyse, frames::Sizes};

    /// How many matrices the stage holds at most.
    fn matrices(body: &str) -> u64 {
        let wgsl = format!(
            "@group(0) @binding(0) var<storage, read_write> m: array<mat4x4f, 4>;
            fn swap() {{ let a = m[0]; let b = m[1]; m[0] = b; m[1] = a; }}
            @compute @workgroup_size(1) fn main() {{ {body} }}"
        );
        let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
        super::words(&module, &analyse(&module).unwrap(), &Sizes::of(&module)).last().unwrap() / 16
    }

    #[test]
    fn only_what_is_alive_together_adds_up() {
        for (body, count) in [
            ("m[1] = m[0]; m[2] = m[1]; m[3] = m[2];", 1),
            ("swap(); swap();", 2),
            ("let a = m[2]; swap(); m[3] = a;", 3),
            ("var a: mat4x4f; var b = a; a = b;", 3),
            ("m = array(m[3], m[2], m[1], m[0]);", 0),
            ("let a = m[0]; if true { m[1] = a; m[2] = m[3]; }", 1),
            ("let a = m[0]; loop { m[1] = a; m[2] = m[3]; break; }", 2),
            ("loop { let a = m[0]; loop { m[1] = a; break; } m[2] = m[3]; break; }", 1),
        ] {
            assert_eq!(matrices(body), count, "{body}");
        }
    }
}
