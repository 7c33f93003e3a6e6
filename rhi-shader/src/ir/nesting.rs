//! How deep control flow is for a compiler that inlines every call.

use super::walk;
use naga::{Function, Handle, Module, Statement};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Depth {
    pub loops: usize,
    /// Loops and branches. What follows a jump lies in a branch, which is how Direct3D's compiler and Mesa skip it.
    pub levels: usize,
}

impl Depth {
    pub fn plus(self, other: Self) -> Self {
        Self { loops: self.loops + other.loops, levels: self.levels + other.levels }
    }

    pub fn max(self, other: Self) -> Self {
        Self { loops: self.loops.max(other.loops), levels: self.levels.max(other.levels) }
    }

    pub fn is_within(self, most: Self) -> bool {
        self.max(most) == most
    }
}

/// `of_call` is given each call with the depth at which it lies, and gives the depth inside the function.
pub(crate) fn depth(function: &Function, of_call: impl FnMut(Handle<Function>, Depth) -> Depth) -> Depth {
    measure(&function.body, of_call).0
}

/// The depth of a function without those that it calls.
pub(crate) fn own_depth(function: &Function) -> Depth {
    depth(function, |_, _| Depth::default())
}

/// The depth of a statement with its calls inlined, unless it may jump out of itself.
pub(crate) fn closed_depth(statement: &Statement, callees: &[Depth]) -> Option<Depth> {
    let (deepest, jump) = measure(std::slice::from_ref(statement), |callee, _| callees[callee.index()]);
    (jump == Jump::None).then_some(deepest)
}

pub(crate) fn is_deeper(module: &Module, most: Depth) -> bool {
    inlined_depths(module).iter().any(|depth| !depth.is_within(most))
}

/// The depth of each function, with that of those that it calls.
pub(crate) fn inlined_depths(module: &Module) -> Vec<Depth> {
    let mut depths = Vec::new();
    super::functions(module).for_each(|function| depths.push(depth(function, |callee, _| depths[callee.index()])));
    depths
}

/// The furthest that a statement may jump.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Jump {
    None,
    Break,
    Continue,
    Return,
}

fn measure(block: &[Statement], mut of_call: impl FnMut(Handle<Function>, Depth) -> Depth) -> (Depth, Jump) {
    let mut deepest = Depth::default();
    let jump = descend(block, deepest, &mut |statement, at| match *statement {
        Statement::Call { function, .. } => deepest = deepest.max(at.plus(of_call(function, at))),
        _ => deepest = deepest.max(at),
    });
    (deepest, jump)
}

fn descend(block: &[Statement], mut at: Depth, visit: &mut impl FnMut(&Statement, Depth)) -> Jump {
    let mut furthest = Jump::None;
    for statement in block {
        visit(statement, at);
        let is_loop = matches!(statement, Statement::Loop { .. });
        let inside = at.plus(Depth { loops: is_loop.into(), levels: 1 });
        let jump = match statement {
            Statement::Return { .. } => Jump::Return,
            Statement::Continue => Jump::Continue,
            Statement::Break => Jump::Break,
            Statement::Switch { cases, .. } => {
                let mut inside = inside;
                let jumps = cases.iter().map(|case| {
                    let jump = Some(descend(&case.body, inside, visit)).filter(|&jump| jump > Jump::Break);
                    inside.levels += usize::from(jump.is_some());
                    jump
                });
                jumps.flatten().max().unwrap_or(Jump::None)
            }
            Statement::Block(inner) => descend(inner, at, visit),
            other => {
                let jumps = walk::blocks(other).map(|inner| descend(inner, inside, visit));
                jumps.max().filter(|&jump| !is_loop || jump == Jump::Return).unwrap_or(Jump::None)
            }
        };
        at.levels += usize::from(jump != Jump::None);
        furthest = furthest.max(jump);
    }
    furthest
}

/// Knows which code needs the invocations that run it to be there together.
pub(crate) struct Lockstep(Vec<bool>);

impl Lockstep {
    pub fn of(module: &Module) -> Self {
        let mut this = Self(Vec::new());
        for (_, function) in module.functions.iter() {
            this.0.push(function.body.iter().any(|statement| this.is_needed(function, statement)));
        }
        this
    }

    pub fn is_needed(&self, function: &Function, statement: &Statement) -> bool {
        use Statement as S;
        match statement {
            S::Emit(range) => range.clone().any(|value| walk::takes_derivatives(&function.expressions[value])),
            S::Call { function, .. } => self.0[function.index()],
            S::ControlBarrier(_) | S::WorkGroupUniformLoad { .. } => true,
            S::SubgroupBallot { .. } | S::SubgroupGather { .. } | S::SubgroupCollectiveOperation { .. } => true,
            other => walk::blocks(other).flatten().any(|inner| self.is_needed(function, inner)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Depth;

    #[test]
    fn calls_and_what_follows_a_jump_count() {
        for (body, loops, levels) in [
            ("if a { x = 1; } if a { x = 2; }", 0, 1),
            ("if a { return; } if a { return; } x = 1;", 0, 2),
            ("loop { if a { break; } if a { continue; } x = 1; } if a { x = 2; }", 1, 3),
            ("switch x { case 1 { return; } case 2 { break; } case 3 { return; } default { x = 1; } }", 0, 3),
            ("loop { inner(a); }", 2, 3),
        ] {
            let wgsl =
                format!("fn inner(a: bool) {{ loop {{ if a {{ break; }} }} }} fn f(a: bool) {{ var x = 0; {body} }}");
            let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
            assert_eq!(super::inlined_depths(&module)[1], Depth { loops, levels }, "{body}");
        }
    }
}
