//! A captured list, and the steps in it.

use super::{Replay, Resource};
use crate::{
    Result,
    record::{FinishedList, ListCall, Player, StepKind},
    wire::{Reader, Record, Shared},
};
use std::fmt;

/// A list that the program submitted.
pub struct List {
    /// The name that it was given.
    pub label: String,
    /// How many [`Step`]s it has.
    pub steps: usize,
    calls: Vec<u8>,
}

/// A call of a list after which a replay can stop. Its texts are as in the call log, with labels quoted and escaped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// What it does.
    pub kind: StepKind,
    /// The call.
    pub call: String,
    /// The call that began the pass that it is in.
    pub pass: Option<String>,
    /// The pipeline that it runs.
    pub pipeline: Option<String>,
    /// The debug groups that it is in, outermost first.
    pub groups: Vec<String>,
}

impl Replay {
    pub(super) fn list(&self, label: String, calls: Vec<u8>) -> Result<List> {
        let (mut reader, mut steps) = (self.reader(&calls), 0);
        while !reader.bytes.is_empty() {
            steps += usize::from(ListCall::step_kind(Record::take(&mut reader)?.opcode).is_some());
        }
        Ok(List { label, steps, calls })
    }

    pub(super) fn reader<'a>(&'a self, bytes: &'a [u8]) -> Reader<'a> {
        Reader { bytes, table: &self.table, version: self.version }
    }

    fn record(&self, list: &List, steps: usize) -> Result<FinishedList> {
        let mut commands = self.device.record(&list.label);
        let stop = (steps < list.steps).then_some(steps);
        Player::new(self.reader(&list.calls), stop).play_list(&mut commands)?;
        commands.finish()
    }

    /// Submits the first `steps` of the list that [`Replay::next_event`] has just given.
    pub fn run(&self, list: &List, steps: usize) -> Result<()> {
        self.device.submit([self.record(list, steps)?])
    }

    /// What the first `steps` of the list write. Query results are left out, since they differ from run to run.
    pub fn outputs(&self, list: &List, steps: usize) -> Result<Vec<Resource>> {
        let finished = self.record(list, steps)?;
        let written = finished.0.written().filter_map(|(slot, _)| self.resources.get(&slot.index));
        Ok(written.filter(|resource| !resource.holds_queries).cloned().collect())
    }

    /// Describes each of the list's steps to `visit`, in order.
    pub fn describe(&self, list: &List, mut visit: impl FnMut(Step)) -> Result<()> {
        enum Open {
            Pass,
            Group,
            Query,
            Bundle,
        }
        // Recording it first refuses what is malformed or nested too deep.
        self.record(list, list.steps)?;
        let (mut reader, mut open) = (self.reader(&list.calls), Vec::new());
        let (mut pass, mut pipeline, mut groups) = (None, None, Vec::new());
        while !reader.bytes.is_empty() {
            let record = Record::take(&mut reader)?;
            let call = record.call::<ListCall>()?;
            if let Some(kind) = ListCall::step_kind(record.opcode) {
                let (pass, pipeline, groups) = (pass.clone(), pipeline.clone(), groups.clone());
                visit(Step { kind, call: call.to_string(), pass, pipeline, groups });
            }
            match call {
                ListCall::render { .. } | ListCall::compute {} => {
                    pass = Some(call.to_string());
                    open.push(Open::Pass);
                }
                ListCall::debug_group { name } => {
                    groups.push(format!("{name:?}"));
                    open.push(Open::Group);
                }
                ListCall::occlusion_query { .. } => open.push(Open::Query),
                ListCall::run_bundle { .. } => open.push(Open::Bundle),
                ListCall::set_render_pipeline { pipeline: set } => pipeline = Some(set.mention().to_string()),
                ListCall::set_compute_pipeline { pipeline: set } => pipeline = Some(set.mention().to_string()),
                ListCall::end {} => match open.pop() {
                    Some(Open::Pass) => (pass, pipeline) = (None, None),
                    Some(Open::Group) => drop(groups.pop()),
                    Some(Open::Query | Open::Bundle) | None => {}
                },
                _ => {}
            }
        }
        Ok(())
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "list {:?} of {} steps", self.label, self.steps)
    }
}
