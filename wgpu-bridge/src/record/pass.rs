//! What render passes, compute passes and bundles share.

use super::nesting::Nesting;
use crate::{
    binding::Group,
    context::Context,
    failure::{FirstFailure, Result},
    object::{Made, ours, valid},
    resource::{Buffer, QuerySet, Reader, Uses},
};
use rhi::QueryKind;
use std::sync::Arc;
use wgpu::custom::{DispatchBindGroup, DispatchBuffer, DispatchQuerySet};

/// No device has more.
const MAX_IMMEDIATE_BYTES: usize = 256;

/// A set of the things that a pass can set. WebGPU unsets them too, as bundles begin and end; `rhi` never does.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slots(u64);

impl Slots {
    pub const INDEX_BUFFER: Self = Self(1 << 48);

    /// A number above 23 is beyond every device's limit, and gives no slot.
    pub fn group(index: u32) -> Self {
        Self(if index < 24 { 1 << index } else { 0 })
    }

    pub fn vertex_buffer(slot: u32) -> Self {
        Self(Self::group(slot).0 << 24)
    }

    pub fn set(&mut self, slots: Self, is_set: bool) {
        self.0 = if is_set { self.0 | slots.0 } else { self.0 & !slots.0 };
    }
}

/// Declares the calls that both of `rhi`'s passes have, and forwards each to the method of its name.
macro_rules! raw_pass {
    ($(fn $name:ident($($argument:ident: $type:ty),*);)*) => {
        pub(super) trait RawPass {
            $(fn $name(&mut self, $($argument: $type),*);)*
        }

        impl RawPass for rhi::RenderPass<'static> {
            $(#[inline(always)] fn $name(&mut self, $($argument: $type),*) { self.$name($($argument),*) })*
        }

        impl RawPass for rhi::ComputePass<'static> {
            $(#[inline(always)] fn $name(&mut self, $($argument: $type),*) { self.$name($($argument),*) })*
        }
    };
}

raw_pass! {
    fn set_bind_group(index: u32, group: &rhi::BindGroup, offsets: &[u32]);
    fn set_immediate_bytes(bytes: &[u8]);
    fn write_timestamp(set: &rhi::QuerySet, query: u32);
    fn begin_statistics_query(set: &rhi::QuerySet, query: u32);
    fn end_statistics_query();
    fn begin_debug_group(name: &str);
    fn end_debug_group();
    fn debug_marker(name: &str);
}

pub(super) struct Pass<P> {
    /// None if it could not begin.
    raw: Option<P>,
    state: State,
    failure: FirstFailure,
}

pub(super) struct State {
    pub set: Slots,
    /// What the pipeline needs, if there is one.
    pub needs: Option<Slots>,
    pub uses: Uses,
    pub reader: Reader,
    pub nesting: Nesting,
    /// `rhi` takes them only from their start.
    immediates: [u32; MAX_IMMEDIATE_BYTES / 4],
}

/// What a pass leaves, unless it could not begin.
pub(super) struct Ended<P> {
    pub raw: P,
    pub uses: Uses,
    pub outcome: Result<()>,
}

impl<P: RawPass> Pass<P> {
    pub fn new(context: &Context, raw: Option<P>, uses: Uses) -> Self {
        let ((set, nesting, failure), reader) = (Default::default(), context.offspring.begin_reading());
        Self { raw, state: State { set, needs: None, uses, reader, nesting, immediates: [0; _] }, failure }
    }

    pub fn end(&mut self) -> Option<Ended<P>> {
        let outcome = self.failure.take().and_then(|()| self.state.nesting.check_closed());
        self.raw.take().map(|raw| Ended { raw, uses: std::mem::take(&mut self.state.uses), outcome })
    }

    /// Keeps a failure for the encoder's `finish` to report.
    #[inline(always)]
    pub fn attempt(&mut self, call: &'static str, record: impl FnOnce(&mut P, &mut State) -> Result<()>) {
        if let Some(raw) = &mut self.raw {
            self.failure.note(call, record(raw, &mut self.state));
        }
    }

    /// For a call of which `rhi` checks everything.
    #[inline(always)]
    pub fn forward(&mut self, record: impl FnOnce(&mut P)) {
        self.raw.as_mut().map(record);
    }

    #[inline(always)]
    pub fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
        self.attempt("set_bind_group", |raw, state| {
            state.set.set(Slots::group(index), group.is_some());
            let Some(group) = group else {
                ensure!(offsets.is_empty(), "there are dynamic offsets, and no group");
                return Ok(());
            };
            let group = ours::<Made<Group, ()>>(group.as_custom())?.get()?;
            state.uses.add_group(group);
            raw.set_bind_group(index, group.raw.read(&state.reader)?, offsets);
            Ok(())
        });
    }

    #[inline(always)]
    pub fn set_immediates(&mut self, offset: u32, data: &[u8]) {
        self.attempt("set_immediates", |raw, state| {
            let (start, end) = (offset as usize, (offset as usize).saturating_add(data.len()));
            ensure!((start | end).is_multiple_of(4), "the ends of {start}..{end} must be multiples of 4");
            ensure!(end <= MAX_IMMEDIATE_BYTES, "bytes {start}..{end} reach past `max_immediate_size`");
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut state.immediates);
            bytes[start..end].copy_from_slice(data);
            raw.set_immediate_bytes(if start == 0 { data } else { &bytes[..end] });
            Ok(())
        });
    }

    pub fn push_debug_group(&mut self, name: &str) {
        self.attempt("push_debug_group", |raw, state| {
            state.nesting.push_group(raw, name);
            Ok(())
        });
    }

    pub fn pop_debug_group(&mut self) {
        self.attempt("pop_debug_group", |raw, state| state.nesting.pop_group(raw));
    }

    pub fn write_timestamp(&mut self, set: &DispatchQuerySet, query: u32) {
        self.attempt("write_timestamp", |raw, state| {
            state.use_query(set, query).map(|set| raw.write_timestamp(&set, query))
        });
    }

    pub fn begin_statistics(&mut self, set: &DispatchQuerySet, query: u32) {
        self.attempt("begin_pipeline_statistics_query", |raw, state| {
            let set = state.use_query(set, query)?;
            state.nesting.begin_query(QueryKind::Statistics).map(|()| raw.begin_statistics_query(&set, query))
        });
    }

    pub fn end_statistics(&mut self) {
        self.attempt("end_pipeline_statistics_query", |raw, state| {
            state.nesting.end_query(raw, QueryKind::Statistics, P::end_statistics_query)
        });
    }
}

/// Implements the calls that a render and a compute pass have and a bundle has not, for a type with the field `pass`.
macro_rules! pass_calls {
    () => {
        fn insert_debug_marker(&mut self, name: &str) {
            self.pass.forward(|raw| super::pass::RawPass::debug_marker(raw, name));
        }

        fn push_debug_group(&mut self, name: &str) {
            self.pass.push_debug_group(name);
        }

        fn pop_debug_group(&mut self) {
            self.pass.pop_debug_group();
        }

        fn write_timestamp(&mut self, set: &DispatchQuerySet, query: u32) {
            self.pass.write_timestamp(set, query);
        }

        fn begin_pipeline_statistics_query(&mut self, set: &DispatchQuerySet, query: u32) {
            self.pass.begin_statistics(set, query);
        }

        fn end_pipeline_statistics_query(&mut self) {
            self.pass.end_statistics();
        }
    };
}
pub(super) use pass_calls;

impl State {
    /// As a bundle ends.
    pub fn unset_all(&mut self) {
        (self.set, self.needs, self.immediates) = (Slots::default(), None, [0; _]);
    }

    fn use_query(&mut self, set: &DispatchQuerySet, query: u32) -> Result<rhi::QuerySet> {
        let set = valid::<Arc<QuerySet>>(set.as_custom())?;
        self.uses.add(set);
        set.queries(query, 1)
    }

    /// Checks that the pipeline's needs, and `also`, are set.
    #[inline(always)]
    pub fn check_ready(&self, also: Slots) -> Result<()> {
        let missing = self.needs.map(|needs| (needs.0 | also.0) & !self.set.0);
        if missing == Some(0) { Ok(()) } else { Err(name_missing(missing)) }
    }

    #[inline(always)]
    pub fn use_buffer<'a>(&mut self, buffer: &'a DispatchBuffer) -> Result<&'a Buffer> {
        let buffer = valid::<Arc<Buffer>>(buffer.as_custom())?;
        self.uses.add(buffer);
        Ok(buffer)
    }

    /// Some bytes of a buffer that must have been made with `usage`.
    #[inline(always)]
    pub fn use_slice<'a>(
        &'a mut self,
        buffer: &'a DispatchBuffer,
        usage: wgpu::BufferUsages,
        offset: u64,
        size: Option<wgpu::BufferSize>,
    ) -> Result<rhi::BufferSlice<'a>> {
        let buffer = self.use_buffer(buffer)?;
        let bytes = buffer.range(usage, offset, size.map(u64::from))?;
        Ok(buffer.raw.read(&self.reader)?.slice(bytes))
    }
}

#[cold]
fn name_missing(slots: Option<u64>) -> crate::failure::Failure {
    match slots.map(u64::trailing_zeros) {
        None => invalid!("no pipeline is set"),
        Some(index @ ..24) => invalid!("bind group {index} is not set"),
        Some(slot @ 24..48) => invalid!("vertex buffer {} is not set", slot - 24),
        Some(_) => invalid!("no index buffer is set"),
    }
}
