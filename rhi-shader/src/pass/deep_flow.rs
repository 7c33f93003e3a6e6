//! A function whose control flow is too deep for a compiler becomes a row of steps, each under `if step == N`. A jump sets
//! `step`. If there are too many loops inside one another they become one, unless their invocations must keep together.

use super::scopes::Carry;
use crate::{
    Result,
    ir::{
        self, Builder, Expr,
        nesting::{self, Depth, Lockstep},
    },
};
use naga::{BinaryOperator as Op, Block, Function, Literal, Module, Statement, SwitchCase, SwitchValue};

/// Mesa's time doubles with each loop inside another, and its software drivers ignore the conditions past 80 levels.
pub(crate) const FOR_DRIVERS: Depth = Depth { loops: 16, levels: 72 };

/// What stays whole inside a step, so that a driver can still unroll the innermost loops.
const SHALLOW: Depth = Depth { loops: 3, levels: 6 };

/// The host's limits bound the depth that is left.
pub(crate) fn flatten(module: &mut Module, most: Depth) -> Result<()> {
    let depths = nesting::inlined_depths(module);
    if depths.iter().all(|depth| depth.is_within(most)) {
        return Ok(());
    }
    let (may_merge, mut is_flat) = (depths.iter().any(|depth| depth.loops > most.loops), vec![false; depths.len()]);
    let plan = Plan { lockstep: Lockstep::of(module), depths, may_merge };
    // This mostly spares the callers, which are slower when flat.
    let half = Depth { loops: if may_merge { most.loops / 2 } else { most.loops }, levels: most.levels / 2 };
    for (index, is_flat) in is_flat.iter_mut().enumerate() {
        *is_flat = !nesting::own_depth(function_at(module, index)).is_within(half);
        if *is_flat {
            flatten_function(module, index, &plan)?;
        }
    }
    let (inlined, mut above) = (nesting::inlined_depths(module), vec![Depth::default(); is_flat.len()]);
    for index in (0..is_flat.len()).rev() {
        let branches = nesting::own_depth(function_at(module, index)).levels > 0;
        if branches && !is_flat[index] && !above[index].plus(inlined[index]).is_within(most) {
            flatten_function(module, index, &plan)?;
        }
        nesting::depth(function_at(module, index), |callee, at| {
            above[callee.index()] = above[callee.index()].max(above[index].plus(at));
            Depth::default()
        });
    }
    Ok(())
}

struct Plan {
    lockstep: Lockstep,
    /// Of each function as it was.
    depths: Vec<Depth>,
    may_merge: bool,
}

fn function_at(module: &mut Module, index: usize) -> &mut Function {
    let handle = module.functions.iter().nth(index).map(|(handle, _)| handle);
    match handle {
        Some(handle) => &mut module.functions[handle],
        None => &mut module.entry_points[index - module.functions.len()].function,
    }
}

fn flatten_function(module: &mut Module, index: usize, plan: &Plan) -> Result<()> {
    let mut function = std::mem::take(function_at(module, index));
    let body = std::mem::take(&mut function.body);
    let mut b = Builder::beside(module, function);
    let (first, result) = (b.uint(START), b.function.result.as_ref().map(|result| result.ty));
    let (step, result) = (b.hold("step", first), result.map(|ty| b.local("result", ty)));
    let mut steps = Steps { b, plan, step, result, last_label: RETURN, open: None };
    steps.begin(START);
    steps.block(body, Around { after: RETURN, continuing: RETURN, merges: false });
    steps.close();
    let value = result.map(|result| steps.b.load(result));
    steps.b.push(Statement::Return { value });
    let flat = steps.b.finish();
    *function_at(module, index) = ir::rebuild(module, &flat, &mut Carry::default())?;
    Ok(())
}

/// A step's number, which is odd for the head of a loop. Only those are jumped back to.
type Label = u32;
const START: Label = 0;
const RETURN: Label = 2;

/// Where `break` and `continue` lead.
#[derive(Clone, Copy)]
struct Around {
    after: Label,
    continuing: Label,
    /// Whether the loop around serves those inside too.
    merges: bool,
}

struct Steps<'a> {
    b: Builder<'a>,
    plan: &'a Plan,
    step: Expr,
    result: Option<Expr>,
    last_label: Label,
    /// The condition of the step in the making, and the block that it goes into.
    open: Option<(Expr, Block)>,
}

impl Steps<'_> {
    fn label(&mut self) -> Label {
        self.last_label += 2;
        self.last_label
    }

    fn begin(&mut self, label: Label) {
        let step = self.b.load(self.step);
        self.open = Some((self.b.with_uint(step, Op::Equal, label), self.b.enter()));
    }

    fn close(&mut self) {
        if let Some((condition, outer)) = self.open.take() {
            let accept = self.b.leave(outer);
            self.b.push(Statement::If { condition, accept, reject: Block::new() });
        }
    }

    fn go(&mut self, label: Label) {
        if self.open.is_some() {
            let label = self.b.uint(label);
            self.b.store(self.step, label);
            self.close();
        }
    }

    fn choose(&mut self, condition: Expr, if_true: Label, if_false: Label) {
        let [if_true, if_false] = [if_true, if_false].map(|label| self.b.uint(label));
        let label = self.b.select(condition, if_true, if_false);
        self.b.store(self.step, label);
        self.close();
    }

    fn part(&mut self, label: Label, block: Block, around: Around, next: Label) {
        self.begin(label);
        self.block(block, around);
        self.go(next);
    }

    /// What follows a jump goes into a step that nothing leads to, since a `continuing` block may use its values.
    fn ensure_open(&mut self) {
        if self.open.is_none() {
            let unreached = self.label();
            self.begin(unreached);
        }
    }

    fn block(&mut self, block: Block, around: Around) {
        for (statement, _) in block.span_into_iter() {
            self.ensure_open();
            let Plan { lockstep, depths, may_merge } = self.plan;
            if nesting::closed_depth(&statement, depths).is_some_and(|depth| depth.is_within(SHALLOW)) {
                self.b.push(statement);
                continue;
            }
            let is_loop = matches!(statement, Statement::Loop { .. });
            let merges = is_loop && *may_merge && (around.merges || !lockstep.is_needed(&self.b.function, &statement));
            match statement {
                Statement::Block(inner) => self.block(inner, around),
                Statement::If { condition, accept, reject } => self.branch(condition, [accept, reject], around),
                Statement::Switch { selector, cases } => self.switch(selector, cases, around),
                Statement::Loop { body, continuing, break_if } => {
                    let inside = Around { after: self.label(), continuing: self.label(), merges };
                    self.repeat([body, continuing], break_if, inside, around.merges);
                }
                Statement::Break => self.go(around.after),
                Statement::Continue => self.go(around.continuing),
                Statement::Return { value } => {
                    self.result.zip(value).inspect(|&(result, value)| self.b.store(result, value));
                    self.go(RETURN);
                }
                other => self.b.push(other),
            }
        }
    }

    fn branch(&mut self, condition: Expr, blocks: [Block; 2], around: Around) {
        let after = self.label();
        let labels = blocks.each_ref().map(|block| if block.is_empty() { after } else { self.label() });
        self.choose(condition, labels[0], labels[1]);
        for (label, block) in labels.into_iter().zip(blocks).filter(|(label, _)| *label != after) {
            self.part(label, block, around, after);
        }
        self.begin(after);
    }

    fn switch(&mut self, selector: Expr, cases: Vec<SwitchCase>, around: Around) {
        let labels = Vec::from_iter((0..=cases.len()).map(|_| self.label()));
        let default = cases.iter().position(|case| case.value == SwitchValue::Default);
        let (after, default) = (labels[cases.len()], self.b.uint(labels[default.unwrap_or(cases.len())]));
        self.b.store(self.step, default);
        for (case, &label) in cases.iter().zip(&labels) {
            let value = match case.value {
                SwitchValue::I32(value) => Literal::I32(value),
                SwitchValue::U32(value) => Literal::U32(value),
                SwitchValue::Default => continue,
            };
            let (matches, own) = (self.b.with(selector, Op::Equal, value), self.b.uint(label));
            let earlier = self.b.load(self.step);
            let chosen = self.b.select(matches, own, earlier);
            self.b.store(self.step, chosen);
        }
        self.close();
        for (case, labels) in cases.into_iter().zip(labels.windows(2)) {
            let next = if case.fall_through { labels[1] } else { after };
            self.part(labels[0], case.body, Around { after, ..around }, next);
        }
        self.begin(after);
    }

    fn repeat(&mut self, [body, continuing]: [Block; 2], break_if: Option<Expr>, inside: Around, is_merged: bool) {
        let head = self.label() + 1;
        self.go(head);
        let outer = (!is_merged).then(|| self.b.enter());
        self.part(head, body, inside, inside.continuing);
        self.begin(inside.continuing);
        self.block(continuing, inside);
        self.ensure_open();
        match break_if {
            Some(condition) => self.choose(condition, inside.after, head),
            None => self.go(head),
        }
        if let Some(outer) = outer {
            let step = self.b.load(self.step);
            let parity = self.b.with_uint(step, Op::And, 1);
            let has_left = self.b.with_uint(parity, Op::Equal, 0);
            self.b.when(has_left, |b| b.push(Statement::Break));
            let body = self.b.leave(outer);
            self.b.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        }
        self.begin(inside.after);
    }
}

#[cfg(test)]
mod tests {
    use crate::{
        ir::nesting::{self, Depth},
        testing::after,
    };

    /// The depth of the entry point, and the number of functions that are flat.
    fn flattened(functions: &str, body: &str) -> (Depth, usize) {
        let wgsl = format!("{functions} @fragment fn main(@location(0) x: f32) {{ var a = x; {body} }}");
        let mut depth = Depth::default();
        let text = after(&wgsl, |module| {
            super::flatten(module, Depth { loops: 4, levels: 10 }).unwrap();
            depth = nesting::inlined_depths(module).pop().unwrap();
        });
        (depth, text.matches("var step").count())
    }

    fn loops(count: usize, inside: &str) -> String {
        format!("{} {inside} {}", "for (var i = 0; i < 2; i++) {".repeat(count), "}".repeat(count))
    }

    #[test]
    fn outer_loops_become_one_unless_they_take_derivatives() {
        assert_eq!(flattened("", &loops(9, "a += 1;")).0.loops, 1 + super::SHALLOW.loops);
        let around_derivative = loops(2, &(loops(9, "a += 1;") + "a = dpdx(a);"));
        assert_eq!(flattened("", &around_derivative).0.loops, 3 + super::SHALLOW.loops);
    }

    #[test]
    fn loops_stay_apart_if_only_the_branches_are_too_deep() {
        let (depth, flat) = flattened("", &loops(4, &"if a > 1 { return; }".repeat(20)));
        assert_eq!((depth, flat), (Depth { loops: 4, levels: 5 }, 1));
    }

    #[test]
    fn only_what_is_too_deep_is_changed() {
        assert_eq!(flattened("", &loops(4, "a += 1;")).1, 0);
        let pick = format!("fn pick(x: f32) -> f32 {{ {} return 0; }}", "if x > 1 { return 2; }".repeat(20));
        assert_eq!(flattened(&pick, "if a > 0 { a = pick(a); }"), (Depth { loops: 0, levels: 2 }, 1));
    }

    #[test]
    fn callers_are_flattened_if_the_depth_is_spread_over_them() {
        let chain = (0..4)
            .map(|n| format!("fn f{}(x: f32) {{ if x > 0 {{ if x > 1 {{ if x > 2 {{ f{n}(x); }} }} }} }}", n + 1));
        let (depth, flat) = flattened(&format!("fn f0(x: f32) {{}} {}", chain.collect::<String>()), "f4(a);");
        assert_eq!((depth.levels, flat), (10, 1));
    }
}
