//! From blocks and branches to nested statements, by the merge blocks that the module declares.

use super::{
    binary::{Id, Instruction},
    function::Body,
    malformed,
};
use crate::{Result, ir::Expr, limits};
use naga::{
    Block, FastHashMap, FastHashSet, FastIndexSet, Literal, Scalar, Statement, SwitchCase, SwitchValue, TypeInner,
};
use spirv::Op;

#[derive(Default)]
pub(super) struct Flow {
    /// The blocks on the way here. One that both sides of a branch reach before they merge is read for each.
    visited: FastIndexSet<Id>,
    /// The variable of each `OpPhi`, which the branches to its block write.
    phis: FastHashMap<Id, Expr>,
    /// For each branch, the `OpPhi`s that it feeds, with their types and values.
    edges: FastHashMap<(Id, Id), Vec<[Id; 3]>>,
    /// For each loop by its merge block, whether a `switch` inside is being left in order to leave the loop.
    leaving: FastHashMap<Id, Expr>,
    depth: usize,
    /// The memory that the next barrier must order too.
    pub barrier: Option<naga::Barrier>,
}

/// The blocks at which the code that is being read ends.
#[derive(Clone, Copy, Default)]
struct Exits<'a> {
    /// The block after it.
    next: Option<Id>,
    loop_merge: Option<Id>,
    loop_continue: Option<Id>,
    /// The loop's header, in its continue construct.
    back_edge: Option<Id>,
    /// Only if the `switch` is inside the loop.
    switch_merge: Option<Id>,
    cases: Option<&'a FastHashSet<Id>>,
}

/// How a run of blocks ends, if not by a statement or at the next block.
enum End {
    Plain,
    FallsTo(Id),
    BreakIf(Expr),
}

impl Exits<'_> {
    fn is_jump(&self, target: Id) -> bool {
        [self.loop_merge, self.loop_continue, self.switch_merge].contains(&Some(target))
    }
}

impl Body<'_, '_> {
    pub fn blocks(&mut self) -> Result<()> {
        for (&block, instructions) in &self.source.blocks {
            for it in instructions.iter().filter(|it| it.op == Op::Phi) {
                for &[value, from] in it.from(2).as_chunks().0 {
                    self.flow.edges.entry((from, block)).or_default().push([it.at(1)?, it.at(0)?, value]);
                }
            }
        }
        let first = self.source.blocks.keys().next().ok_or_else(|| malformed("a function has no code"))?;
        self.run(*first, Exits::default(), false).map_err(|error| match self.b.span.to_range() {
            Some(span) => error.at(span),
            None => error,
        })?;
        self.b.ensure_return();
        Ok(())
    }

    fn nested<T>(&mut self, fill: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Block, T)> {
        self.flow.depth += 1;
        limits::check_nesting(self.flow.depth)?;
        let outcome = self.scoped(fill);
        self.flow.depth -= 1;
        outcome
    }

    fn phi(&mut self, id: Id, ty: Id) -> Result<Expr> {
        if !self.flow.phis.contains_key(&id) {
            let ty = self.ty(ty)?;
            self.flow.phis.insert(id, self.b.local("merged", ty));
        }
        Ok(self.flow.phis[&id])
    }

    fn feed_phis(&mut self, from: Id, to: Id) -> Result<()> {
        for [id, ty, value] in self.flow.edges.get(&(from, to)).cloned().unwrap_or_default() {
            let (variable, value) = (self.phi(id, ty)?, self.value(value)?);
            self.b.store(variable, value);
        }
        Ok(())
    }

    /// Adds what leaves for `target`, unless the code simply goes on there.
    fn branch(&mut self, from: Id, target: Id, exits: Exits) -> Result<Option<End>> {
        self.feed_phis(from, target)?;
        match Some(target) {
            at if at == exits.next || at == exits.back_edge => {}
            at if at == exits.switch_merge => self.b.push(Statement::Break),
            at if at == exits.loop_merge => {
                if exits.switch_merge.is_some() {
                    let flag = self.leaving(target);
                    self.b.raise(flag);
                }
                self.b.push(Statement::Break);
            }
            at if at == exits.loop_continue => self.b.push(Statement::Continue),
            _ if exits.cases.is_some_and(|cases| cases.contains(&target)) => return Ok(Some(End::FallsTo(target))),
            _ => return Ok(None),
        }
        Ok(Some(End::Plain))
    }

    fn leaving(&mut self, loop_merge: Id) -> Expr {
        let ty = self.b.ty(TypeInner::Scalar(Scalar::BOOL));
        *self.flow.leaving.entry(loop_merge).or_insert_with(|| self.b.local("leaving", ty))
    }

    /// The code of one side of a branch.
    fn arm(&mut self, from: Id, target: Id, exits: Exits) -> Result<Block> {
        let before = self.flow.visited.len();
        let (block, end) =
            self.nested(|this| this.branch(from, target, exits)?.map_or_else(|| this.run(target, exits, false), Ok))?;
        self.flow.visited.truncate(before);
        ensure!(matches!(end, End::Plain), Unsupported, "a branch inside a `case` falls through to the next");
        Ok(block)
    }

    /// Reads from a block on. If it is a loop's header, `is_inside` says that the loop has been opened.
    fn run(&mut self, mut label: Id, exits: Exits, mut is_inside: bool) -> Result<End> {
        loop {
            let block =
                self.source.blocks.get(&label).ok_or_else(|| malformed(format_args!("%{label} is no block")))?;
            let (&last, instructions) = block.split_last().ok_or_else(|| malformed("a block is empty"))?;
            let header = |op| instructions.iter().rev().take(4).find(|it| it.op == op);
            if let Some(&merge) = header(Op::LoopMerge).filter(|_| !std::mem::take(&mut is_inside)) {
                self.repeat(label, merge.at(0)?, merge.at(1)?)?;
                label = merge.at(0)?;
                continue;
            }
            if !self.flow.visited.insert(label) {
                return Err(malformed("its control flow is not structured"));
            }
            self.reader.spend(block.len())?;
            for (index, &it) in instructions.iter().enumerate() {
                match it.op {
                    Op::Phi => {
                        let variable = self.phi(it.at(1)?, it.at(0)?)?;
                        let value = self.b.load(variable);
                        self.define(it.at(1)?, value);
                    }
                    Op::DemoteToHelperInvocation => {
                        self.reader.declared.discard_ends = false;
                        self.b.push(Statement::Kill);
                    }
                    Op::MemoryBarrier | Op::ControlBarrier => self.barrier(it, &instructions[index + 1..])?,
                    _ => self.instruction(it)?,
                }
            }
            let merge = header(Op::SelectionMerge).map(|it| it.at(0)).transpose()?;
            let target = match (last.op, merge) {
                (Op::Branch, _) => last.at(0)?,
                (Op::BranchConditional, None) if last.at(1)? == last.at(2)? => last.at(1)?,
                (Op::BranchConditional, None) => match self.unmerged(label, last, exits)? {
                    Ok(target) => target,
                    Err(end) => return Ok(end),
                },
                (Op::BranchConditional | Op::Switch, Some(merge)) => {
                    self.choose(label, last, merge, exits)?;
                    label = merge;
                    continue;
                }
                _ => return self.leave(last).map(|()| End::Plain),
            };
            if let Some(end) = self.branch(label, target, exits)? {
                return Ok(end);
            }
            label = target;
        }
    }

    fn leave(&mut self, it: Instruction) -> Result<()> {
        match it.op {
            Op::Return => self.b.push(Statement::Return { value: None }),
            Op::ReturnValue => {
                let value = Some(self.operand(it, 0)?);
                self.b.push(Statement::Return { value });
            }
            // A helper invocation goes on after the branch that this is in.
            Op::Kill | Op::TerminateInvocation => self.b.push(Statement::Kill),
            Op::Unreachable => {}
            other => return Err(malformed(format_args!("a block ends in Op{other:?}"))),
        }
        Ok(())
    }

    /// A branch with no merge block, of which a side leaves. Gives the block at which the code goes on, if any.
    fn unmerged(&mut self, from: Id, it: Instruction, exits: Exits) -> Result<Result<Id, End>> {
        let (condition, sides) = (self.operand(it, 0)?, [it.at(1)?, it.at(2)?]);
        if exits.back_edge.is_some_and(|header| sides.contains(&header)) {
            let (accept, ()) = self.nested(|this| this.feed_phis(from, sides[0]))?;
            let (reject, ()) = self.nested(|this| this.feed_phis(from, sides[1]))?;
            if !(accept.is_empty() && reject.is_empty()) {
                self.b.push(Statement::If { condition, accept, reject });
            }
            return Ok(Err(End::BreakIf(if exits.back_edge == Some(sides[0]) {
                self.b.not(condition)
            } else {
                condition
            })));
        }
        let Some(jump) = sides.iter().position(|&side| exits.is_jump(side)) else {
            let (accept, reject) = (self.arm(from, sides[0], exits)?, self.arm(from, sides[1], exits)?);
            self.b.push(Statement::If { condition, accept, reject });
            return Ok(Err(End::Plain));
        };
        let condition = if jump == 0 { condition } else { self.b.not(condition) };
        let accept = self.arm(from, sides[jump], Exits { next: None, ..exits })?;
        self.b.push(Statement::If { condition, accept, reject: Block::new() });
        Ok(Ok(sides[1 - jump]))
    }

    fn repeat(&mut self, header: Id, merge: Id, continuing: Id) -> Result<()> {
        let exits = Exits {
            next: Some(continuing),
            loop_merge: Some(merge),
            loop_continue: Some(continuing),
            ..Default::default()
        };
        let (body, _) = self.nested(|this| this.run(header, exits, true))?;
        let exits = Exits { back_edge: Some(header), ..Default::default() };
        let (continuing, end) =
            self.nested(|this| if continuing == header { Ok(End::Plain) } else { this.run(continuing, exits, false) })?;
        if let Some(&flag) = self.flow.leaving.get(&merge) {
            let value = self.b.literal(None, Literal::Bool(false));
            self.b.store(flag, value);
        }
        self.b.push(Statement::Loop {
            body,
            continuing,
            break_if: if let End::BreakIf(condition) = end { Some(condition) } else { None },
        });
        Ok(())
    }

    fn choose(&mut self, from: Id, it: Instruction, merge: Id, exits: Exits) -> Result<()> {
        let selector = self.operand(it, 0)?;
        if it.op == Op::BranchConditional {
            let exits = Exits { next: Some(merge), ..exits };
            let (accept, reject) = (self.arm(from, it.at(1)?, exits)?, self.arm(from, it.at(2)?, exits)?);
            self.b.push(Statement::If { condition: selector, accept, reject });
            return Ok(());
        }
        if self.b.shape(selector).1.width == 8 {
            return Err(crate::Error::not_portable("a `switch` on a 64-bit integer"));
        }
        let is_signed = self.b.shape(selector).1 == Scalar::I32;
        let mut values = naga::FastIndexMap::<Id, Vec<SwitchValue>>::default();
        for &[value, target] in it.from(2).as_chunks().0 {
            values.entry(target).or_default().push(if is_signed {
                SwitchValue::I32(value as i32)
            } else {
                SwitchValue::U32(value)
            });
        }
        values.entry(it.at(1)?).or_default().push(SwitchValue::Default);
        // A case that is fallen into has other values for its `OpPhi`s by then.
        values.keys().try_for_each(|&target| self.feed_phis(from, target))?;

        let starts = values.keys().copied().collect();
        let inside = Exits { next: Some(merge), switch_merge: Some(merge), cases: Some(&starts), ..exits };
        let mut bodies = FastHashMap::default();
        for &target in values.keys() {
            let read = |this: &mut Self| match inside.is_jump(target) {
                true => this.branch(from, target, inside).map(|_| End::Plain),
                false => this.run(target, inside, false),
            };
            let (body, end) = self.nested(read)?;
            bodies.insert(target, (body, if let End::FallsTo(next) = end { Some(next) } else { None }));
        }
        let fallen_into: FastHashSet<_> = bodies.values().filter_map(|(_, next)| *next).collect();
        let mut cases = Vec::new();
        for &first in values.keys().filter(|target| !fallen_into.contains(*target)) {
            let mut next = Some(first);
            while let Some(target) = next {
                let mut body;
                (body, next) = bodies.remove(&target).ok_or_else(|| malformed("two cases fall through to one"))?;
                for (index, &value) in values[&target].iter().enumerate().rev() {
                    let is_last = index == 0;
                    let body = if is_last { std::mem::take(&mut body) } else { Block::new() };
                    cases.push(SwitchCase { value, body, fall_through: !is_last || next.is_some() });
                }
            }
        }
        self.b.push(Statement::Switch { selector, cases });
        if let Some(&flag) = exits.loop_merge.and_then(|merge| self.flow.leaving.get(&merge)) {
            let condition = self.b.load(flag);
            self.b.when(condition, |b| b.push(Statement::Break));
        }
        Ok(())
    }
}
