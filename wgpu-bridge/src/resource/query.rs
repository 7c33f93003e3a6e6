//! Query sets.

use super::life::{Destroyable, Raw, Resource};
use crate::{context::Context, failure::Result, object::Made};
use std::{ops::Range, sync::Arc};
use wgpu::custom::QuerySetInterface;

pub(crate) struct QuerySet {
    raw: Destroyable<rhi::QuerySet>,
    pub kind: rhi::QueryKind,
    /// It may be zero, unlike that of `raw`.
    count: u32,
    /// A bit for each number of one of `rhi`'s results that is among wgpu's.
    counters: u8,
}

impl QuerySet {
    pub fn new(context: &Context, desc: &wgpu::QuerySetDescriptor) -> Result<Self> {
        let (kind, counters) = match desc.ty {
            wgpu::QueryType::Occlusion => (rhi::QueryKind::Occlusion, 1),
            wgpu::QueryType::Timestamp => (rhi::QueryKind::Timestamp, 1),
            wgpu::QueryType::PipelineStatistics(counters) => (rhi::QueryKind::Statistics, counters.bits()),
        };
        let raw = context.rhi.create_query_set(desc.label.unwrap_or_default(), kind, desc.count.max(1))?;
        Ok(Self { raw: Destroyable::new(&context.offspring, raw), kind, count: desc.count, counters })
    }

    /// The set, if it has these queries.
    pub fn queries(&self, first: u32, count: u32) -> Result<rhi::QuerySet> {
        let end = u64::from(first) + u64::from(count);
        ensure!(end <= self.count.into(), "queries {first}..{end} are not among the {} of {}", self.count, self.raw);
        self.raw.get().map(|raw| raw.clone())
    }

    /// The bytes of `rhi`'s results that make up wgpu's, in order.
    pub fn result_ranges(&self, first: u32, count: u32) -> Vec<Range<u64>> {
        let (size, mut ranges) = (u64::from(wgpu::QUERY_SIZE), Vec::<Range<u64>>::new());
        let each = self.kind.result_bytes() / size;
        let numbers = u64::from(first) * each..(u64::from(first) + u64::from(count)) * each;
        for start in numbers.filter(|number| self.counters >> (number % each) & 1 == 1).map(|number| number * size) {
            match ranges.last_mut().filter(|last| last.end == start) {
                Some(last) => last.end += size,
                None => ranges.push(start..start + size),
            }
        }
        ranges
    }
}

impl Resource for QuerySet {
    #[inline(always)]
    fn raw(&self) -> &dyn Raw {
        &self.raw
    }
}

impl QuerySetInterface for Made<Arc<QuerySet>> {
    fn destroy(&self) {
        self.value.iter().for_each(|set| self.context.offspring.destroy(set));
    }
}
