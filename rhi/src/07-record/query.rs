//! Writing queries, and resolving them into their set's results.

use super::{CommandList, ComputePass, RenderPass, scope::Scope, tracker::WHOLE_BUFFER};
use crate::{
    Result,
    object::{QuerySet, QuerySetObject, Use},
};
use rhi_abi::{
    Features, QueryKind,
    command::{
        BeginOcclusionQuery, BeginStatisticsQuery, EndOcclusionQuery, EndStatisticsQuery, ObjectId, ResolveQueries,
        WriteTimestamp,
    },
};

/// A pass's statistics query.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Counting {
    #[default]
    Never,
    /// A compute pass begins it at its first dispatch, after any check of that one's arguments.
    Due(BeginStatisticsQuery),
    Open(BeginStatisticsQuery),
    Ended,
}

impl CommandList {
    /// Writes the time at which the GPU has done all that came before, in ticks of
    /// [`Device::timestamp_period`](crate::Device::timestamp_period).
    pub fn write_timestamp(&mut self, set: &QuerySet, query: u32) {
        note!(self, write_timestamp { set, query });
        self.attempt("write_timestamp", |list| {
            let id = list.retain_query(set, QueryKind::Timestamp, query)?;
            if !list.note_query(id, query) {
                list.resolve_queries()?;
                list.note_query(id, query);
            }
            list.recording.stream.push(WriteTimestamp { set: id, query });
            Ok(())
        });
    }

    fn retain_query(&mut self, set: &QuerySet, kind: QueryKind, query: u32) -> Result<ObjectId> {
        set.0.slot.check_owner(&self.recording.registry)?;
        set.0.check_query(kind, query)?;
        Ok(self.recording.retain(&set.0))
    }

    /// Whether the query was ready to be written.
    fn note_query(&mut self, set: ObjectId, query: u32) -> bool {
        let place = self.recording.unresolved.binary_search(&(set.0, query));
        place.inspect_err(|&place| self.recording.unresolved.insert(place, (set.0, query))).is_err()
    }

    fn begin_counting(&mut self, counting: Counting, set: &QuerySet, query: u32) -> Result<BeginStatisticsQuery> {
        self.recording.open.push(Scope::Statistics);
        let id = self.retain_query(set, QueryKind::Statistics, query)?;
        ensure!(matches!(counting, Counting::Never | Counting::Ended), Query, "one statistics query is inside another");
        ensure!(self.note_query(id, query), Query, "the pass has already used query {query} of {set:?}");
        Ok(BeginStatisticsQuery { set: id, query })
    }

    fn end_counting(&mut self, counting: &mut Counting) {
        self.attempt("end_statistics_query", |list| list.end_scope(Scope::Statistics));
        if let Counting::Open(BeginStatisticsQuery { set, query }) = std::mem::replace(counting, Counting::Ended) {
            self.recording.stream.push(EndStatisticsQuery { set, query });
        }
    }

    /// Must come before anything that could read or write a set's results.
    pub(super) fn resolve_queries(&mut self) -> Result<()> {
        let recording = &mut *self.recording;
        let mut unresolved = std::mem::take(&mut recording.unresolved);
        for run in unresolved.chunk_by(|a, b| (a.0, a.1 + 1) == *b) {
            let (set, first, count) = (ObjectId(run[0].0), run[0].1, run.len() as u32);
            let Some(QuerySetObject { results, kind, .. }) = recording.object(set) else { continue };
            let (results, each) = (results.0.clone(), kind.result_bytes());
            let bytes = u64::from(first) * each..u64::from(first + count) * each;
            let clashes = recording.clashes(&results.slot, WHOLE_BUFFER, Use::CopyDestination, Some(&bytes));
            let buffer =
                recording.in_copy_scope(clashes, |recording| recording.write_by_copy(&results, bytes.clone()))?;
            recording.stream.push(ResolveQueries { offset: bytes.start, buffer, set, first, count });
        }
        unresolved.clear();
        recording.unresolved = unresolved;
        Ok(())
    }
}

impl RenderPass<'_> {
    /// Finds whether any sample that is drawn before [`Self::end_occlusion_query`] passes the depth and stencil tests:
    /// the query's result is zero if none does, and their number if the set is of the kind `ExactOcclusion`. A pass
    /// uses one set, and each of its queries once.
    pub fn begin_occlusion_query(&mut self, set: &QuerySet, query: u32) {
        note!(self.list, occlusion_query { set, query });
        self.admit_query("occlusion_query");
        let result = self.begin_query(set, query);
        self.list.check("occlusion_query", result);
        self.list.recording.open.push(Scope::Query);
        self.query = Some(query);
    }

    /// Ends the query, after every debug group that was begun in it.
    pub fn end_occlusion_query(&mut self) {
        self.list.attempt("end_occlusion_query", |list| list.end_scope(Scope::Query));
        if let Some(query) = self.query.take() {
            self.list.recording.stream.push(EndOcclusionQuery { query });
        }
    }

    fn begin_query(&mut self, set: &QuerySet, query: u32) -> Result<()> {
        let kind = if set.0.kind == QueryKind::ExactOcclusion { set.0.kind } else { QueryKind::Occlusion };
        let id = self.list.retain_query(set, kind, query)?;
        ensure!(self.query.is_none(), Query, "one occlusion query is inside another");
        ensure!(
            self.queries.present().is_none_or(|other| other == id),
            Query,
            "the pass uses another set than {set:?}"
        );
        ensure!(self.list.note_query(id, query), Query, "the pass has already used query {query} of {set:?}");
        self.queries = id;
        self.list.recording.stream.push(BeginOcclusionQuery { query });
        Ok(())
    }

    /// As [`CommandList::write_timestamp`], between draws. It needs [`Features::PASS_TIMESTAMPS`], and a query that
    /// this list has not written yet.
    pub fn write_timestamp(&mut self, set: &QuerySet, query: u32) {
        note!(self.list, write_timestamp { set, query });
        self.admit_query("write_timestamp");
        self.list.attempt("write_timestamp", |list| {
            let id = list.retain_query(set, QueryKind::Timestamp, query)?;
            if !list.recording.needs.contains(Features::PASS_TIMESTAMPS) {
                list.owner
                    .hold(&mut |maker| maker.require(Features::PASS_TIMESTAMPS, "a timestamp in a render pass"))?;
                list.recording.needs |= Features::PASS_TIMESTAMPS;
            }
            ensure!(list.note_query(id, query), Query, "the list has already written query {query} of {set:?}");
            list.recording.stream.push(WriteTimestamp { set: id, query });
            Ok(())
        });
    }

    /// Counts the work of the draws up to [`Self::end_statistics_query`], as [`QueryKind::Statistics`] says. A pass
    /// uses each query once.
    pub fn begin_statistics_query(&mut self, set: &QuerySet, query: u32) {
        note!(self.list, statistics_query { set, query });
        self.admit_query("statistics_query");
        let result = self.list.begin_counting(self.counting, set, query).map(|begin| {
            self.counting = Counting::Open(begin);
            self.list.recording.stream.push(begin);
        });
        self.list.check("statistics_query", result);
    }

    /// Ends the query, after all else that was begun in it.
    pub fn end_statistics_query(&mut self) {
        self.list.end_counting(&mut self.counting);
    }

    /// Whether queries can be used here, which they cannot in a bundle or in a pass with several views.
    pub fn takes_queries(&self) -> bool {
        self.draft.is_none() && self.signature.views <= 1
    }

    /// Whether a statistics query is open.
    pub fn is_counting(&self) -> bool {
        matches!(self.counting, Counting::Open(_))
    }

    fn admit_query(&mut self, call: &str) {
        self.refuse_in_bundle(call);
        if !self.takes_queries() {
            self.list.fail(call, invalid!(Query, "a pass with several views has no queries; time the whole pass"));
        }
    }
}

impl ComputePass<'_> {
    /// As [`CommandList::write_timestamp`], between dispatches and outside any statistics query.
    pub fn write_timestamp(&mut self, set: &QuerySet, query: u32) {
        if self.is_counting() {
            self.list.fail("write_timestamp", invalid!(Query, "a statistics query is open; time the whole query"));
        }
        self.suspend();
        self.list.write_timestamp(set, query);
    }

    /// Counts the invocations of the dispatches up to [`Self::end_statistics_query`], as [`QueryKind::Statistics`]
    /// says. A pass uses each query once. An indirect dispatch must be the first thing in it.
    pub fn begin_statistics_query(&mut self, set: &QuerySet, query: u32) {
        note!(self.list, statistics_query { set, query });
        let result = self.list.begin_counting(self.counting, set, query).map(|begin| {
            self.suspend();
            self.counting = Counting::Due(begin);
        });
        self.list.check("statistics_query", result);
    }

    /// Ends the query, after every debug group that was begun in it.
    pub fn end_statistics_query(&mut self) {
        self.begin_due_query();
        self.list.end_counting(&mut self.counting);
    }

    /// Whether a statistics query is open.
    pub fn is_counting(&self) -> bool {
        matches!(self.counting, Counting::Due(_) | Counting::Open(_))
    }

    pub(super) fn begin_due_query(&mut self) {
        if let Counting::Due(begin) = self.counting {
            self.resume();
            self.list.recording.stream.push(begin);
            self.counting = Counting::Open(begin);
        }
    }
}
