//! A discarded invocation goes on as a helper, so that its neighbours' derivatives stay right, and writes nothing.
//!
//! `OpKill` and GLSL's `discard` may end it instead. So `discard` only sets a flag, which guards each write and ends the
//! invocation as the entry point returns.

use crate::{
    Result,
    ir::{self, Builder, Expr, Global, Rewrite, walk},
};
use naga::{AddressSpace, Block, Function, Module, Scalar, Statement, TypeInner};

#[derive(Clone, Copy, Default)]
struct Effects {
    discards: bool,
    discards_in_loop: bool,
    takes_derivatives: bool,
    /// It may take one after it has discarded.
    needs_helper: bool,
}

impl Effects {
    fn then(self, next: Self) -> Self {
        let both = self.or(next);
        Self { needs_helper: both.needs_helper || self.discards && next.takes_derivatives, ..both }
    }

    fn or(self, other: Self) -> Self {
        Self {
            discards: self.discards || other.discards,
            discards_in_loop: self.discards_in_loop || other.discards_in_loop,
            takes_derivatives: self.takes_derivatives || other.takes_derivatives,
            needs_helper: self.needs_helper || other.needs_helper,
        }
    }

    fn of(block: &Block, function: &Function, callees: &[Self]) -> Self {
        let of = |block| Self::of(block, function, callees);
        block.iter().fold(Self::default(), |before, statement| {
            before.then(match statement {
                Statement::Kill => Self { discards: true, ..Self::default() },
                Statement::Emit(range) => Self {
                    takes_derivatives: range.clone().any(|value| walk::takes_derivatives(&function.expressions[value])),
                    ..Self::default()
                },
                Statement::Call { function, .. } => callees[function.index()],
                Statement::Loop { body, continuing, .. } => {
                    let turn = of(body).then(of(continuing));
                    Self { discards_in_loop: turn.discards, ..turn.then(turn) }
                }
                other => walk::blocks(other).map(of).fold(Self::default(), Self::or),
            })
        })
    }

    /// Those of each function, and then of each entry point.
    fn of_all(module: &Module) -> Vec<Self> {
        let mut all = Vec::new();
        ir::functions(module).for_each(|function| all.push(Self::of(&function.body, function, &all)));
        all
    }
}

pub(crate) fn needs_helper(module: &Module, entry_point: usize) -> bool {
    module.entry_points[entry_point].stage == naga::ShaderStage::Fragment
        && Effects::of_all(module)[module.functions.len() + entry_point].needs_helper
}

/// For a module with one entry point. Where the source's `discard` `ends` the invocation, a loop may rely on that, and
/// Direct3D, Metal and WebGPU would keep it going. So a helper leaves each loop that can discard and takes no derivative.
pub(crate) fn demote(module: &mut Module, ends: bool) -> Result<()> {
    if module.entry_points[0].stage != naga::ShaderStage::Fragment {
        return Ok(());
    }
    let (effects, functions_left) = (Effects::of_all(module), module.functions.len() + 1);
    if !effects.last().is_some_and(|whole| whole.needs_helper || ends && whole.discards_in_loop) {
        return Ok(());
    }
    let ty = ir::add_type(module, TypeInner::Scalar(Scalar::BOOL));
    let flag = ir::add_global(module, "discarded", AddressSpace::Private, ty, None);
    let mut loops = Vec::new();
    for function in ir::functions(module) {
        note_loops(&function.body, &mut |body| {
            let turn = Effects::of(body, function, &effects);
            loops.push(ends && turn.discards && !turn.takes_derivatives);
        });
    }
    ir::rewrite(module, &mut Demote { flag, functions_left, leaves_loop: loops.into_iter() })
}

/// Visits each loop's body after those inside it, as a rewrite does.
fn note_loops(block: &Block, note: &mut impl FnMut(&Block)) {
    for statement in block {
        walk::blocks(statement).for_each(|block| note_loops(block, note));
        if let Statement::Loop { body, .. } = statement {
            note(body);
        }
    }
}

struct Demote {
    flag: Global,
    /// The entry point comes last.
    functions_left: usize,
    leaves_loop: std::vec::IntoIter<bool>,
}

impl Demote {
    fn is_discarded(&self, b: &mut Builder) -> Expr {
        let flag = b.global(self.flag);
        b.load(flag)
    }

    fn when_discarded(&self, b: &mut Builder, statement: Statement) {
        let condition = self.is_discarded(b);
        b.when(condition, |b| b.push(statement));
    }

    fn unless_discarded(&self, b: &mut Builder, statement: Statement) -> Option<Expr> {
        let is_discarded = self.is_discarded(b);
        let is_alive = b.not(is_discarded);
        b.when(is_alive, |b| b.perform(statement).map(|result| b.hold("result", result))).map(|held| b.load(held))
    }
}

impl Rewrite for Demote {
    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        self.functions_left -= 1;
        Ok(b.keep_arguments(source))
    }

    fn statement(&mut self, b: &mut Builder, mut statement: Statement) -> Result<Option<Expr>> {
        match &mut statement {
            Statement::Kill => {
                let flag = b.global(self.flag);
                b.raise(flag);
                return Ok(None);
            }
            Statement::Store { pointer, .. } if !matches!(b.space(*pointer), Some(AddressSpace::Storage { .. })) => {}
            Statement::Store { .. }
            | Statement::Atomic { .. }
            | Statement::ImageStore { .. }
            | Statement::ImageAtomic { .. } => {
                return Ok(self.unless_discarded(b, statement));
            }
            Statement::Return { .. } if self.functions_left == 0 => self.when_discarded(b, Statement::Kill),
            Statement::Loop { body, .. } if self.leaves_loop.next() == Some(true) => {
                let outer = b.enter();
                self.when_discarded(b, Statement::Break);
                b.extend(std::mem::take(body));
                *body = b.leave(outer);
            }
            _ => {}
        }
        Ok(b.perform(statement))
    }

    /// The function may have ended in `discard`.
    fn end(&mut self, b: &mut Builder) {
        if !b.has_returned() {
            if self.functions_left == 0 {
                self.when_discarded(b, Statement::Kill);
            }
            b.return_zero();
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    fn demoted(body: &str, ends: bool) -> String {
        let wgsl = format!(
            "@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
            fn cut(x: f32) {{ if x < 0 {{ discard; }} }}
            @fragment fn main(@location(0) x: f32) -> @location(0) f32 {{ {body} }}"
        );
        after(&wgsl, |module| super::demote(module, ends))
    }

    #[test]
    fn a_helper_writes_nothing_and_is_discarded_at_the_end() {
        let text = demoted("cut(x); return dpdx(x) + f32(atomicAdd(&count, 1));", false);
        assert_has(&text, &["{ discarded = true;", "if !(_e) { let _e = atomicAdd", "if _e { discard; } return"]);
    }

    #[test]
    fn a_discard_with_no_derivative_after_it_stays() {
        assert!(!demoted("let slope = dpdx(x); cut(x); return slope;", false).contains("discarded"));
        assert!(demoted("loop { _ = dpdx(x); cut(x); if x > 1 { break; } } return x;", false).contains("discarded"));
    }

    #[test]
    fn a_loop_that_discard_would_end_is_left() {
        let body = "loop { cut(x); if x > 1 { break; } } return dpdx(x);";
        assert_has(&demoted(body, true), &["loop { let _e = discarded; if _e { break; }"]);
        assert_has(&demoted(body, false), &["loop { cut(x);"]);
        let body = body.replace("dpdx", "");
        assert_eq!([true, false].map(|ends| demoted(&body, ends).contains("discarded")), [true, false]);
    }
}
