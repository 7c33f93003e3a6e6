//! The list that a program records into.

use super::{Recording, query::Unresolved, transient::next_origin};
use crate::{Device, Error, Result};
use rhi_abi::command::{DebugMarker, PopDebugGroup, PushDebugGroup};
use std::fmt;

/// Longer names are cut, since debuggers and drivers have limits of their own.
const MAX_DEBUG_NAME: usize = 255;

/// Commands being recorded. Any number of lists can be recorded at once, on any threads, and submitted in any order.
///
/// Recording calls return nothing: the list keeps its first error, and [`CommandList::finish`] returns it.
pub struct CommandList {
    pub(super) recording: Box<Recording>,
    pub(super) device: Device,
    pub(super) unresolved: Unresolved,
    error: Option<Error>,
    /// Scopes that a panic may have left open. They are counted apart so that no misuse can balance one with the other.
    pub(super) open_in_passes: u32,
    open_groups: u32,
}

/// A list that is ready for [`Device::submit`]. Dropping it instead does nothing.
pub struct FinishedList(pub(crate) Box<Recording>);

impl Device {
    /// Begins a list.
    pub fn record(&self, label: &str) -> CommandList {
        let (mut recording, device) = (self.0.pool.take(label), self.clone());
        (recording.journal, recording.transient_origin) = (self.journal(label), next_origin());
        CommandList { recording, device, unresolved: Unresolved::new(), error: None, open_in_passes: 0, open_groups: 0 }
    }
}

impl CommandList {
    /// Ends the list, and has the backend translate it on this thread.
    pub fn finish(mut self) -> Result<FinishedList> {
        self.attempt("finish", |list| {
            ensure!(
                list.open_in_passes == 0 && list.open_groups == 0,
                MissingState,
                "a panic left a pass or a group open"
            );
            list.resolve_queries()
        });
        let outcome = self.error.take().map_or_else(|| self.close(), Err);
        self.recording.journal.iter().for_each(|journal| journal.finish(outcome.as_ref().err()));
        outcome.map(|()| FinishedList(self.recording))
    }

    fn close(&mut self) -> Result<()> {
        self.recording.close();
        self.recording.statistics.lists = 1;
        self.recording.statistics.uploaded_bytes = self.recording.transient.len() as u64;
        let gpu = self.device.gpu();
        gpu.patiently(|| self.recording.prepare(&gpu.driver))
    }

    /// Shows what `record` records as a named group in debuggers such as RenderDoc.
    pub fn debug_group<R>(&mut self, name: &str, record: impl FnOnce(&mut Self) -> R) -> R {
        self.open_groups += 1;
        self.push_debug_group(name);
        let result = record(self);
        self.attempt("debug_group", |list| {
            ensure!(list.open_groups > 0, MissingState, "the list was replaced inside the group");
            list.open_groups -= 1;
            list.pop_debug_group();
            Ok(())
        });
        result
    }

    /// Names this place in debuggers.
    pub fn debug_marker(&mut self, name: &str) {
        note!(self, debug_marker { name });
        self.recording.stream.push_with(DebugMarker {}, debug_name(name));
    }

    pub(super) fn push_debug_group(&mut self, name: &str) {
        note!(self, debug_group { name });
        self.recording.stream.push_with(PushDebugGroup {}, debug_name(name));
    }

    pub(super) fn pop_debug_group(&mut self) {
        note!(self, end {});
        self.recording.stream.push(PopDebugGroup {});
    }

    /// Runs one public call, and keeps its error if that is the first.
    #[inline(always)]
    pub(super) fn attempt(&mut self, call: &'static str, record: impl FnOnce(&mut Self) -> Result<()>) {
        let result = record(self);
        self.check(call, result);
    }

    #[inline(always)]
    pub(super) fn check(&mut self, call: &'static str, result: Result<()>) {
        if let Err(error) = result {
            self.fail(call, error);
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn fail(&mut self, call: &str, error: Error) {
        if self.error.is_none() {
            self.error = Some(error.during(format_args!("{call} in list {:?}", self.recording.label)));
        }
    }
}

fn debug_name(name: &str) -> &[u8] {
    &name.as_bytes()[..name.floor_char_boundary(MAX_DEBUG_NAME)]
}

impl fmt::Debug for CommandList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "list {:?}", self.recording.label)
    }
}

impl fmt::Debug for FinishedList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "finished list {:?}", self.0.label)
    }
}
