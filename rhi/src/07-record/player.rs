//! Making a captured list's calls again, through the public API and so through its validation.

use super::{CommandList, ComputePass, ListCall, RenderPass, Target};
use crate::{
    Error, ErrorKind, Result,
    object::BindGroup,
    wire::{Reader, Record, corrupt},
};
use std::{borrow::Cow, collections::BTreeMap};

const MAX_DEPTH: usize = 256;

/// What a call is made on.
pub(crate) enum Scope<'s, 'p> {
    List(&'s mut CommandList),
    Render(&'s mut RenderPass<'p>),
    Compute(&'s mut ComputePass<'p>),
}

impl<'s> From<&'s mut CommandList> for Scope<'s, '_> {
    fn from(list: &'s mut CommandList) -> Self {
        Self::List(list)
    }
}

impl<'s, 'p> From<&'s mut RenderPass<'p>> for Scope<'s, 'p> {
    fn from(pass: &'s mut RenderPass<'p>) -> Self {
        Self::Render(pass)
    }
}

impl<'s, 'p> From<&'s mut ComputePass<'p>> for Scope<'s, 'p> {
    fn from(pass: &'s mut ComputePass<'p>) -> Self {
        Self::Compute(pass)
    }
}

/// What is left to do after a call.
pub(crate) enum Outcome {
    Nothing,
    Offset(u32),
    End,
}

impl From<()> for Outcome {
    fn from((): ()) -> Self {
        Self::Nothing
    }
}

pub(crate) struct Player<'a> {
    calls: Reader<'a>,
    /// The steps that are still to be run, if the list stops early.
    steps_left: Option<usize>,
    depth: usize,
    /// Where each uniform block was in the transient data, and the offset that it has now.
    offsets: BTreeMap<u32, u32>,
}

impl<'a> Player<'a> {
    pub fn new(calls: Reader<'a>, steps: Option<usize>) -> Self {
        Self { calls, steps_left: steps, depth: 0, offsets: BTreeMap::new() }
    }

    pub fn play_list(mut self, list: &mut CommandList) -> Result<()> {
        // Format 1 may point at transient data that is no uniform block.
        self.offsets.insert(0, list.transient_origin());
        self.play(list.into())
    }

    /// Makes the calls of a list, a pass, a group or a query.
    pub fn play(&mut self, mut scope: Scope) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Error::new(ErrorKind::Capture, format_args!("groups may nest {MAX_DEPTH} deep in a capture")));
        }
        while self.steps_left != Some(0) && !(self.depth == 1 && self.calls.bytes.is_empty()) {
            let record = Record::take(&mut self.calls)?;
            if let (Some(steps), Some(_)) = (&mut self.steps_left, ListCall::step_kind(record.opcode)) {
                *steps -= 1;
            }
            match record.call::<ListCall>()?.replay(&mut scope, self)? {
                Outcome::End if self.depth == 1 => return Err(corrupt("a list ends what it has not begun")),
                Outcome::End => break,
                Outcome::Offset(offset) => drop(self.offsets.insert(record.result, offset)),
                Outcome::Nothing => {}
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Transient data may lie elsewhere on another device, or in another release.
    pub fn offsets(&self, group: &BindGroup, mut offsets: Cow<'a, [u32]>) -> Cow<'a, [u32]> {
        for (offset, dynamic) in offsets.to_mut().iter_mut().zip(&group.0.dynamic) {
            if let (None, Some((was, is))) = (dynamic.available, self.offsets.range(..=*offset).next_back()) {
                *offset = is.wrapping_add(*offset - was);
            }
        }
        offsets
    }

    /// A list that stops early discards nothing, so that all of its targets can be looked at.
    pub fn targets(&self, targets: Cow<'a, [Target<'a>]>) -> Cow<'a, [Target<'a>]> {
        if self.steps_left.is_some() { targets.iter().map(|target| target.kept()).collect() } else { targets }
    }
}
