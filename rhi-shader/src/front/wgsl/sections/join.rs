//! Joining the IR of a function's pieces.

use super::{cut::Ends, type_names::TypeNames};
use crate::ir::{Expr, walk};
use naga::{
    Arena, Block, Expression, FastHashMap, Function, Literal, Module, Statement, common::wgsl::TypeContext,
    front::Typifier, proc::ResolveContext,
};
use std::mem;

/// The conditions of the `if`s between which a piece's own statements lie. No valid shader has either.
pub(super) const START: u32 = 0x7268_6901;
pub(super) const END: u32 = 0x7268_6902;

/// Takes away what the cutting has added at one end of a piece.
struct Trimmer<'a> {
    expressions: &'a Arena<Expression>,
    /// The marked expressions, in the order of the text.
    marks: Vec<Expr>,
    /// The blocks that were open at the start, from the innermost outwards, as places in [`walk::blocks_mut`].
    path: Vec<usize>,
}

/// Gives the marks, with the selector of each `switch` that was open among them.
fn trim_end(piece: &mut Function) -> Option<Vec<Expr>> {
    let mut trimmer = Trimmer { expressions: &piece.expressions, marks: Vec::new(), path: Vec::new() };
    trimmer.after(&mut piece.body).then_some(trimmer.marks)
}

/// Gives the marks and the path.
fn trim_start(piece: &mut Function) -> Option<(Vec<Expr>, Vec<usize>)> {
    let mut trimmer = Trimmer { expressions: &piece.expressions, marks: Vec::new(), path: Vec::new() };
    trimmer.before(&mut piece.body).then_some((trimmer.marks, trimmer.path))
}

fn mark(statement: &Statement) -> Option<Expr> {
    match statement {
        Statement::If { condition, accept, reject } if accept.is_empty() && reject.is_empty() => Some(*condition),
        _ => None,
    }
}

impl Trimmer<'_> {
    fn is(&self, statement: &Statement, sign: u32) -> bool {
        // It is not empty if naga has put the function's `return` in it.
        matches!(statement, Statement::If { condition, .. } if self.expressions[*condition] == Expression::Literal(Literal::U32(sign)))
    }

    fn after(&mut self, block: &mut Block) -> bool {
        for at in (0..block.len()).rev() {
            let is_end = self.is(&block[at], END);
            if is_end || walk::blocks_mut(&mut block[at]).into_iter().rev().any(|inner| self.after(inner)) {
                if let Statement::Switch { selector, .. } = block[at] {
                    self.marks.push(selector);
                }
                self.marks.extend(block[at + 1..].iter().filter_map(mark));
                block.cull(at + usize::from(!is_end)..);
                return true;
            }
        }
        false
    }

    fn before(&mut self, block: &mut Block) -> bool {
        for at in 0..block.len() {
            let is_start = self.is(&block[at], START);
            let branch = walk::blocks_mut(&mut block[at]).into_iter().position(|inner| self.before(inner));
            if is_start || branch.is_some() {
                self.path.extend(branch);
                if let (Statement::Loop { body, .. }, Some(1)) = (&mut block[at], branch) {
                    self.marks.splice(..0, mem::take(body).iter().filter_map(mark));
                }
                self.marks.splice(..0, block[..at].iter().filter_map(mark));
                block.cull(..at + usize::from(is_start));
                return true;
            }
        }
        false
    }
}

/// A function, as far as its pieces have come.
#[derive(Default)]
pub(super) struct Joiner {
    whole: Function,
    /// Those of the locals that have been given.
    values: FastHashMap<usize, Expr>,
}

impl Joiner {
    /// Gives the type of each local that the piece gives, as WGSL.
    pub fn add(&mut self, module: &Module, mut piece: Function, ends: &Ends) -> Option<Vec<String>> {
        let given = if ends.is_last { Vec::new() } else { trim_end(&mut piece)? };
        let (taken, path) = if ends.is_first { Default::default() } else { trim_start(&mut piece)? };
        (taken.len() == ends.takes.len() && given.len() == ends.gives.len()).then_some(())?;
        let (context, mut types) =
            (ResolveContext::with_locals(module, &piece.local_variables, &piece.arguments), Typifier::new());
        let spell = |(&value, &(_, is_variable)): (&Expr, &(usize, bool))| match piece.expressions[value] {
            Expression::LocalVariable(variable) if is_variable => {
                Some(TypeNames(module).type_to_string(piece.local_variables[variable].ty))
            }
            _ => {
                types.grow(value, &piece.expressions, &context).ok()?;
                Some(TypeNames(module).of_value(&types[value]))
            }
        };
        let types = given.iter().zip(&ends.gives).map(spell).collect::<Option<_>>()?;

        if ends.is_first {
            let Function { name, arguments, result, diagnostic_filter_leaf, .. } = piece.clone();
            self.whole = Function { name, arguments, result, diagnostic_filter_leaf, ..Function::default() };
        }
        let stand_ins = taken.into_iter().zip(&ends.takes).map(|(it, local)| Some((it, *self.values.get(local)?)));
        let moved = move_values(&mut self.whole, &mut piece, &stand_ins.collect::<Option<_>>()?);
        self.values.extend(ends.gives.iter().zip(given).map(|(&(local, _), value)| (local, moved[value.index()])));
        renumber(&mut piece.body, &moved);
        graft(&mut self.whole.body, piece.body, &path).map(|()| types)
    }

    pub fn finish(mut self) -> Function {
        naga::proc::ensure_block_returns(&mut self.whole.body);
        self.whole
    }
}

/// Appends a piece's block, whose first statement goes on with the last one so far unless `path` is empty.
fn graft(whole: &mut Block, mut piece: Block, path: &[usize]) -> Option<()> {
    if let Some((&branch, inner)) = path.split_last() {
        let (earlier, later) = (whole.last_mut()?, piece.first_mut()?);
        (mem::discriminant(earlier) == mem::discriminant(later)).then_some(())?;
        let rest = mem::take(walk::blocks_mut(later).swap_remove(branch));
        let open = if let Statement::Switch { cases, .. } = earlier { cases.len().checked_sub(1)? } else { branch };
        graft(walk::blocks_mut(earlier).swap_remove(open), rest, inner)?;
        match (earlier, later) {
            (Statement::If { reject, .. }, Statement::If { reject: more, .. }) => reject.append(more),
            (Statement::Switch { cases, .. }, Statement::Switch { cases: more, .. }) => cases.extend(more.drain(1..)),
            (
                Statement::Loop { continuing, break_if, .. },
                Statement::Loop { continuing: more, break_if: last, .. },
            ) => {
                continuing.append(more);
                *break_if = *last;
            }
            _ => {}
        }
        piece.cull(..1);
    }
    whole.extend_block(piece);
    Some(())
}

/// Gives the new handle of each of the piece's expressions.
fn move_values(whole: &mut Function, piece: &mut Function, stand_ins: &FastHashMap<Expr, Expr>) -> Vec<Expr> {
    let (mut moved, mut locals) = (Vec::<Expr>::new(), FastHashMap::default());
    for (old, mut expression, span) in piece.expressions.drain() {
        if let Some(&value) = stand_ins.get(&old) {
            moved.push(value);
            continue;
        }
        // A variable of the source has one such expression, and that of a short circuit has several.
        if let Expression::LocalVariable(local) = &mut expression {
            let (variable, span) = (piece.local_variables[*local].clone(), piece.local_variables.get_span(*local));
            *local = *locals.entry(*local).or_insert_with(|| whole.local_variables.append(variable, span));
        }
        walk::operands_mut(&mut expression, |operand| *operand = moved[operand.index()]);
        moved.push(whole.expressions.append(expression, span));
    }
    for local in locals.into_values() {
        whole.local_variables[local].init.iter_mut().for_each(|init| *init = moved[init.index()]);
    }
    let names = piece.named_expressions.drain(..).filter(|(_, name)| !name.starts_with("rhi_local_"));
    whole.named_expressions.extend(names.map(|(old, name)| (moved[old.index()], name)));
    moved
}

fn renumber(block: &mut Block, moved: &[Expr]) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Emit(range) => {
                let bounds = range.first_and_last().map(|(first, last)| (moved[first.index()], moved[last.index()]));
                bounds.into_iter().for_each(|(first, last)| *range = naga::Range::new_from_bounds(first, last));
            }
            Statement::Loop { break_if: Some(value), .. }
            | Statement::RayQuery { fun: naga::RayQueryFunction::Proceed { result: value }, .. }
            | Statement::Call { result: Some(value), .. }
            | Statement::Atomic { result: Some(value), .. }
            | Statement::SubgroupBallot { result: value, .. }
            | Statement::SubgroupBallotFindBit { result: value, .. }
            | Statement::SubgroupGather { result: value, .. }
            | Statement::SubgroupCollectiveOperation { result: value, .. }
            | Statement::WorkGroupUniformLoad { result: value, .. } => *value = moved[value.index()],
            _ => {}
        }
        walk::inputs_mut(statement, |input| *input = moved[input.index()]);
        walk::blocks_mut(statement).into_iter().for_each(|block| renumber(block, moved));
    }
}
