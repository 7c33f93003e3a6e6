//! Query sets.

use super::{Buffer, BufferObject};
use crate::{
    Result,
    backend::{Adapter, Declared, Driver, Object, Slot},
    object::{Creation, Maker},
};
use rhi_abi::{self as abi, BufferUsage, Handle, Memory, QueryKind};
use std::sync::Arc;

const MAX_QUERIES: u32 = 4096;

/// Queries of one [`QueryKind`].
#[derive(Clone)]
pub struct QuerySet(pub(crate) Arc<QuerySetObject>);

pub(crate) struct QuerySetObject {
    pub slot: Slot,
    pub kind: QueryKind,
    pub count: u32,
    pub results: Buffer,
}

impl Maker<'_> {
    /// A capture gives it the buffer for its results, which may have been mentioned before the set.
    pub fn create_query_set(
        &self,
        label: &str,
        kind: QueryKind,
        count: u32,
        results: Option<&Buffer>,
    ) -> Result<QuerySet> {
        let name = QuerySetObject::named(label);
        ensure!((1..=MAX_QUERIES).contains(&count), Limit, "{name} must have 1 to {MAX_QUERIES} queries, not {count}");
        self.require(kind.required_features(), &name)?;
        let (size, usage) = (u64::from(count) * kind.result_bytes(), BufferUsage::empty());
        let make = |slot| BufferObject {
            slot,
            size,
            usage,
            memory: Memory::Device,
            scratch: false,
            stored: Default::default(),
        };
        let results = results.cloned().map_or_else(|| self.create(label, make).map(Buffer), Ok)?;
        ensure!((results.size(), results.usage()) == (size, usage), Descriptor, "{results:?} does not fit {name}");
        self.create(label, |slot| QuerySetObject { slot, kind, count, results }).map(QuerySet)
    }
}

impl QuerySet {
    /// The number of queries.
    pub fn count(&self) -> u32 {
        self.0.count
    }

    /// Each query's latest result, or zeroes if it has none. Read it back, or copy from it in a list.
    pub fn results(&self) -> &Buffer {
        &self.0.results
    }
}

impl QuerySetObject {
    pub fn check_query(&self, kind: QueryKind, query: u32) -> Result<()> {
        ensure!(self.kind == kind, Query, "{} holds {:?} queries, not {kind:?} queries", self.slot, self.kind);
        ensure!(query < self.count, Range, "{} has no query {query}, only {}", self.slot, self.count);
        Ok(())
    }

    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        let (label, results) = (self.slot.label(), Some(&self.results));
        visit(&Creation::create_query_set { label, kind: self.kind, count: self.count, results });
        Ok(())
    }
}

impl Object for QuerySetObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        adapter.require(self.kind.required_features())
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        let desc = abi::QuerySetDesc {
            label: self.slot.label().into(),
            kind: self.kind,
            count: self.count,
            ..Default::default()
        };
        // SAFETY: `create_query_set` checked the count and the feature.
        unsafe { driver.create(driver.table.create_query_set, &desc) }
    }
}
