//! Beginning, ending and resolving queries.

use super::Encoder;
use rhi_abi::{
    QueryKind,
    command::{ClearBuffer, ObjectId, ResolveQueries},
    sdk::Result,
};
use std::mem::offset_of;
use windows::Win32::Graphics::Direct3D12::{D3D12_QUERY_DATA_PIPELINE_STATISTICS as Statistics, *};

/// Where the contract's counters lie among Direct3D's, as runs of bytes.
const COUNTERS: [(usize, u64); 3] = [
    (offset_of!(Statistics, VSInvocations), 8),
    (offset_of!(Statistics, CInvocations), 24),
    (offset_of!(Statistics, CSInvocations), 8),
];

impl Encoder<'_> {
    pub(super) fn begin_query(&mut self, set: ObjectId, query: u32) {
        let set = self.list.query_set(set);
        // SAFETY: the query is in the set, and no other of its kind is active.
        unsafe { self.out.raw.BeginQuery(&set.raw, set.kind, query) };
        self.repeat_constants();
    }

    pub(super) fn end_query(&mut self, set: ObjectId, query: u32) {
        let set = self.list.query_set(set);
        // SAFETY: the query is in the set, and has begun if it is of a kind that does.
        unsafe { self.out.raw.EndQuery(&set.raw, set.kind, query) }
    }

    pub(super) fn resolve_queries(&mut self, resolve: &ResolveQueries) -> Result<()> {
        let ResolveQueries { buffer, offset, first, count, .. } = *resolve;
        let (set, to) = (self.list.query_set(resolve.set), self.list.buffer(buffer).raw());
        if set.kind != D3D12_QUERY_TYPE_PIPELINE_STATISTICS {
            if self.device.gpu.workarounds.clear_before_resolving_queries {
                self.clear_buffer(&ClearBuffer { buffer, offset, size: u64::from(count) * 8, ..Default::default() });
            }
            self.out.resolve_queries(&set.raw, set.kind, [first, count], (to, offset));
            return Ok(());
        }
        let (each, count) = (size_of::<Statistics>() as u64, u64::from(count));
        let scratch = self.scratch_of(each * count, D3D12_RESOURCE_STATE_COPY_DEST)?;
        if self.device.gpu.workarounds.clear_before_resolving_queries {
            self.out.copy_buffer(&scratch, 0, self.device.zeroes.raw(), 0, each * count);
        }
        self.out.resolve_queries(&set.raw, set.kind, [first, resolve.count], (&scratch, 0));
        self.scratch_of(each * count, D3D12_RESOURCE_STATE_COPY_SOURCE)?;
        for query in 0..count {
            let mut at = offset + query * QueryKind::Statistics.result_bytes();
            for (start, size) in COUNTERS {
                self.out.copy_buffer(to, at, &scratch, query * each + start as u64, size);
                at += size;
            }
        }
        Ok(())
    }
}
