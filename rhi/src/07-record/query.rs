//! Writing queries, and resolving them into their set's results.

use super::{CommandList, RenderPass, scope::Scope, tracker::WHOLE_BUFFER};
use crate::{
    Result,
    object::{QuerySet, QuerySetObject, Use},
};
use rhi_abi::{
    QueryKind,
    command::{BeginOcclusionQuery, EndOcclusionQuery, ObjectId, ResolveQueries, WriteTimestamp},
};
use smallvec::SmallVec;

/// The queries that have been written and not yet resolved, as the id of the set and the index, in order.
pub(super) type Unresolved = SmallVec<[(u32, u32); 16]>;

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
        let place = self.unresolved.binary_search(&(set.0, query));
        place.inspect_err(|&place| self.unresolved.insert(place, (set.0, query))).is_err()
    }

    /// Must come before anything that could read or write a set's results.
    pub(super) fn resolve_queries(&mut self) -> Result<()> {
        let recording = &mut *self.recording;
        for run in self.unresolved.chunk_by(|a, b| (a.0, a.1 + 1) == *b) {
            let (set, first, count) = (ObjectId(run[0].0), run[0].1, run.len() as u32);
            let Some(results) = recording.object::<QuerySetObject>(set).map(|set| set.results.0.clone()) else {
                continue;
            };
            let bytes = u64::from(first) * 8..u64::from(first + count) * 8;
            let clashes = recording.clashes(&results.slot, WHOLE_BUFFER, Use::CopyDestination, Some(&bytes));
            let buffer =
                recording.in_copy_scope(clashes, |recording| recording.write_by_copy(&results, bytes.clone()))?;
            recording.stream.push(ResolveQueries { offset: bytes.start, buffer, set, first, count });
        }
        self.unresolved.clear();
        Ok(())
    }
}

impl RenderPass<'_> {
    /// Finds whether any sample that is drawn before [`Self::end_occlusion_query`] passes the depth and stencil tests:
    /// the query's result is zero if none does. A pass uses one set, and each of its queries once.
    pub fn begin_occlusion_query(&mut self, set: &QuerySet, query: u32) {
        note!(self.list, occlusion_query { set, query });
        self.refuse_in_bundle("occlusion_query");
        let result = self.begin_query(set, query);
        self.list.check("occlusion_query", result);
        self.list.open.push(Scope::Query);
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
        let id = self.list.retain_query(set, QueryKind::Occlusion, query)?;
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
}
