//! What render passes, compute passes and bundles share.

use super::script::{Compute, Render, Script, Stage, Step, play};
use crate::{
    binding::Group,
    failure::Result,
    object::valid,
    resource::{Buffer, QuerySet},
};
use rhi::QueryKind;
use smallvec::SmallVec;
use std::{fmt, mem, sync::Arc};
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

pub(super) trait Binds: Stage {
    fn set_bind_group(target: &mut Self::Target<'_>, index: u32, group: &rhi::BindGroup, offsets: &[u32]);
    fn set_immediates(target: &mut Self::Target<'_>, bytes: &[u8]);
    fn write_timestamp(target: &mut Self::Target<'_>, set: &rhi::QuerySet, query: u32);
    fn count(target: &mut Self::Target<'_>, set: &rhi::QuerySet, query: u32, inside: &[Step<Self>]);
}

macro_rules! binds {
    ($($stage:ident),*) => {$(
        impl Binds for $stage {
            fn set_bind_group(target: &mut Self::Target<'_>, index: u32, group: &rhi::BindGroup, offsets: &[u32]) {
                target.set_bind_group(index, group, offsets);
            }

            fn set_immediates(target: &mut Self::Target<'_>, bytes: &[u8]) {
                target.set_immediate_bytes(bytes);
            }

            fn write_timestamp(target: &mut Self::Target<'_>, set: &rhi::QuerySet, query: u32) {
                target.write_timestamp(set, query);
            }

            fn count(target: &mut Self::Target<'_>, set: &rhi::QuerySet, query: u32, inside: &[Step<Self>]) {
                target.statistics_query(set, query, |target| play(target, inside));
            }
        }
    )*};
}

binds!(Render, Compute);

pub(super) struct Pass<S: Stage> {
    pub script: Script<S>,
    pub state: State,
}

#[derive(Default)]
pub(super) struct State {
    pub set: Slots,
    /// What the pipeline needs, if there is one.
    pub needs: Option<Slots>,
    /// `rhi` takes them only from their start.
    immediates: Vec<u8>,
}

impl<S: Stage> Default for Pass<S> {
    fn default() -> Self {
        Self { script: Script::default(), state: State::default() }
    }
}

impl<S: Binds> Pass<S> {
    pub fn attempt(&mut self, call: &'static str, record: impl FnOnce(&mut Self) -> Result<()>) {
        let outcome = record(self);
        self.script.check(call, outcome);
    }

    pub fn take_script(&mut self) -> Script<S> {
        mem::take(&mut self.script)
    }

    pub fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
        self.attempt("set_bind_group", |pass| {
            pass.state.set.set(Slots::group(index), group.is_some());
            let Some(group) = group else {
                ensure!(offsets.is_empty(), "there are dynamic offsets, and no group");
                return Ok(());
            };
            let Group { raw, uses } = valid(group.as_custom())?;
            let (group, offsets) = (raw.clone(), SmallVec::<[u32; 4]>::from_slice(offsets));
            pass.script.uses.add_all(uses);
            pass.script.push(move |target| S::set_bind_group(target, index, &group, &offsets));
            Ok(())
        });
    }

    pub fn set_immediates(&mut self, offset: u32, data: &[u8]) {
        self.attempt("set_immediates", |pass| {
            let (start, end) = (offset as usize, (offset as usize).saturating_add(data.len()));
            ensure!((start | end).is_multiple_of(4), "the ends of {start}..{end} must be multiples of 4");
            ensure!(end <= MAX_IMMEDIATE_BYTES, "bytes {start}..{end} reach past `max_immediate_size`");
            let immediates = &mut pass.state.immediates;
            immediates.resize(end.max(immediates.len()), 0);
            immediates[start..end].copy_from_slice(data);
            let bytes = immediates.clone();
            pass.script.push(move |target| S::set_immediates(target, &bytes));
            Ok(())
        });
    }

    pub fn write_timestamp(&mut self, set: &DispatchQuerySet, query: u32) {
        self.attempt("write_timestamp", |pass| {
            let set = pass.use_query(set, query)?;
            pass.script.push(move |target| S::write_timestamp(target, &set, query));
            Ok(())
        });
    }

    pub fn begin_statistics(&mut self, set: &DispatchQuerySet, query: u32) {
        self.attempt("begin_pipeline_statistics_query", |pass| {
            let set = pass.use_query(set, query)?;
            pass.script.begin_query(
                QueryKind::Statistics,
                Box::new(move |target, inside| S::count(target, &set, query, inside)),
            )
        });
    }

    pub fn end_statistics(&mut self) {
        self.attempt("end_pipeline_statistics_query", |pass| pass.script.end_query(QueryKind::Statistics));
    }

    fn use_query(&mut self, set: &DispatchQuerySet, query: u32) -> Result<rhi::QuerySet> {
        let set = valid::<Arc<QuerySet>>(set.as_custom())?;
        self.script.uses.add(set);
        set.queries(query, 1)
    }

    /// Checks that the pipeline's needs, and `also`, are set.
    pub fn check_ready(&self, also: Slots) -> Result<()> {
        let needs = self.state.needs.ok_or_else(|| invalid!("no pipeline is set"))?;
        match ((needs.0 | also.0) & !self.state.set.0).trailing_zeros() {
            index @ ..24 => Err(invalid!("bind group {index} is not set")),
            slot @ 24..48 => Err(invalid!("vertex buffer {} is not set", slot - 24)),
            48 => Err(invalid!("no index buffer is set")),
            _ => Ok(()),
        }
    }

    pub fn use_buffer<'a>(&mut self, buffer: &'a DispatchBuffer) -> Result<&'a Buffer> {
        let buffer = valid::<Arc<Buffer>>(buffer.as_custom())?;
        self.script.uses.add(buffer);
        Ok(buffer)
    }
}

impl<S: Stage> fmt::Debug for Pass<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.script.fmt(f)
    }
}
