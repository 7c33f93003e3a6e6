//! Query sets, and the clock that timestamps read.

use crate::{context::Context, device::Device};
use glow::HasContext;
use rhi_abi::{
    QueryKind, QuerySetDesc,
    sdk::{self, Error, Result},
};

const STATISTICS: [u32; 5] = [
    glow::VERTEX_SHADER_INVOCATIONS,
    glow::CLIPPING_INPUT_PRIMITIVES,
    glow::CLIPPING_OUTPUT_PRIMITIVES,
    glow::FRAGMENT_SHADER_INVOCATIONS,
    glow::COMPUTE_SHADER_INVOCATIONS,
];

pub(crate) struct QuerySet {
    /// For each of the contract's queries, one for each target.
    pub queries: Vec<glow::Query>,
    targets: &'static [u32],
}

impl QuerySet {
    pub fn new(context: &Context, desc: &QuerySetDesc) -> Result<Self> {
        let targets: &[_] = match desc.kind {
            QueryKind::Occlusion => &[glow::ANY_SAMPLES_PASSED],
            QueryKind::ExactOcclusion => &[glow::SAMPLES_PASSED],
            QueryKind::Timestamp => &[glow::TIMESTAMP],
            QueryKind::Statistics => &STATISTICS,
            other => return Err(Error::unknown(other)),
        };
        // SAFETY: the context is current.
        let create = |_| unsafe { context.gl.create_query() }.map_err(Error::failed);
        Ok(Self { queries: (0..desc.count as usize * targets.len()).map(create).collect::<Result<_>>()?, targets })
    }

    pub fn is_boolean(&self) -> bool {
        self.targets == [glow::ANY_SAMPLES_PASSED]
    }

    /// Those that stand for some of the contract's, in the order of their results.
    pub fn range(&self, first: u32, count: u32) -> &[glow::Query] {
        &self.queries[first as usize * self.targets.len()..][..count as usize * self.targets.len()]
    }

    pub fn begin(&self, context: &Context, query: u32) {
        for (&target, &query) in self.targets.iter().zip(self.range(query, 1)) {
            // SAFETY: the context is current.
            unsafe { context.gl.begin_query(target, query) }
        }
    }

    pub fn end(&self, context: &Context) {
        // SAFETY: the context is current.
        self.targets.iter().for_each(|&target| unsafe { context.gl.end_query(target) });
    }
}

impl sdk::Clock for Device {
    fn read_clock(&self) -> Result<u64> {
        // SAFETY: the context is current.
        self.worker.call(|gpu| Ok(unsafe { gpu.context.gl.get_parameter_i64(glow::TIMESTAMP) } as u64))
    }
}
