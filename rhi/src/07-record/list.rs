//! The list that a program records into.

use super::{Journal, Pool, Recording, transient::next_origin};
use crate::{Error, Result, object::Maker};
use rhi_abi::Limits;
use std::{fmt, sync::Arc};

/// Commands being recorded. Any number of lists can be recorded at once, on any threads, and submitted in any order.
///
/// Recording calls return nothing: the list keeps its first error, and [`CommandList::finish`] returns it.
pub struct CommandList {
    /// All that is large is in here, since each pass moves the list in and out.
    pub(super) recording: Box<Recording>,
    pub(super) owner: Arc<dyn Owner>,
    error: Option<Error>,
    /// What errors call it.
    pub(super) noun: &'static str,
}

/// A list that is ready for [`Device::submit`](crate::Device::submit). Dropping it instead does nothing.
pub struct FinishedList(pub(crate) Box<Recording>);

/// A device, as its lists see it.
pub(crate) trait Owner: Send + Sync {
    fn pool(&self) -> &Pool;

    /// Holds the device on its backend while `visit` runs.
    fn hold(&self, visit: &mut dyn FnMut(&Maker) -> Result<()>) -> Result<()>;
}

impl CommandList {
    pub(crate) fn new(owner: Arc<dyn Owner>, label: &str, journal: Option<Box<Journal>>) -> Self {
        let mut list = Self::unplaced(owner, label);
        (list.recording.journal, list.recording.transient_place) = (journal, list.owner.pool().ring.reserve());
        list
    }

    /// One whose transient data has no place in the ring.
    pub(super) fn unplaced(owner: Arc<dyn Owner>, label: &str) -> Self {
        let mut recording = owner.pool().take(label);
        (recording.transient_place, recording.transient_origin) = (Default::default(), next_origin());
        Self { recording, owner, error: None, noun: "list" }
    }

    pub(super) fn dismantle(self) -> (Box<Recording>, Arc<dyn Owner>, Option<Error>) {
        (self.recording, self.owner, self.error)
    }

    #[inline(always)]
    pub(super) fn limits(&self) -> &Limits {
        &self.recording.store.limits
    }

    /// Ends the list, and has the backend translate it on this thread.
    pub fn finish(mut self) -> Result<FinishedList> {
        self.attempt("finish", |list| match list.recording.open.last() {
            Some(scope) => Err(invalid!(MissingState, "{scope} has not been ended")),
            None => list.resolve_queries(),
        });
        let outcome = self.error.take().map_or_else(|| self.close(), Err);
        self.recording.journal.iter().for_each(|journal| journal.finish(outcome.as_ref().err()));
        outcome.map(|()| FinishedList(self.recording))
    }

    fn close(&mut self) -> Result<()> {
        self.recording.close();
        self.recording.statistics.lists = 1;
        self.recording.statistics.uploaded_bytes = self.recording.transient.len() as u64;
        self.owner.pool().ring.settle(self.recording.transient_place, self.recording.transient.len() as u64);
        self.owner.hold(&mut |maker| maker.patiently(|| self.recording.prepare(maker.backend.driver())))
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
            let place = error.during(format_args!("{call} in {self:?}{}", self.open_groups()));
            self.error = Some(place);
        }
    }
}

impl fmt::Debug for CommandList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.noun, self.recording.label)
    }
}

impl fmt::Debug for FinishedList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "finished list {:?}", self.0.label)
    }
}
