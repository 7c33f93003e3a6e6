//! Compute passes.

use super::{
    CommandList, Recording,
    binder::Binder,
    query::Counting,
    scope::{Lent, Scope},
};
use crate::{
    Result,
    base::MAX_BIND_GROUPS,
    object::{BindGroup, BindGroupObject, ComputePipeline, ComputePipelineObject},
    wire::Bytes,
};
use bytemuck::NoUninit;
use rhi_abi::command::{self as abi, ObjectId, Payload};
use std::{fmt, marker::PhantomData, ptr::NonNull};

/// Dispatches. Each sees what the ones before it wrote. What is set stays set until the pass ends.
///
/// It holds its list, as a [`RenderPass`](super::RenderPass) does.
#[must_use = "dropping a pass drops its list"]
pub struct ComputePass<'a> {
    pub(super) list: CommandList,
    binder: Binder,
    /// What is set at each index, which the list retains.
    groups: [Option<NonNull<BindGroupObject>>; MAX_BIND_GROUPS],
    pipeline: ObjectId,
    /// The pipeline of the backend's pass, if one is open. That is begun at a dispatch, and is ended early for copies.
    open_with: Option<ObjectId>,
    /// Whether the pipeline that was set last reads tables.
    reads_tables: bool,
    pub(super) counting: Counting,
    lent: Lent<'a>,
}

// SAFETY: the pointers stand for shares of bind groups, which any thread may use.
unsafe impl Send for ComputePass<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for ComputePass<'_> {}

impl CommandList {
    /// Begins a compute pass, which holds the list until [`ComputePass::end`].
    pub fn begin_compute(mut self) -> ComputePass<'static> {
        note!(self, compute {});
        self.recording.open.push(Scope::Pass);
        self.recording.statistics.passes += 1;
        self.recording.settle();
        let binder = Binder::new(self.limits(), false);
        ComputePass {
            list: self,
            binder,
            groups: [None; _],
            pipeline: ObjectId::NONE,
            open_with: None,
            reads_tables: false,
            counting: Counting::Never,
            lent: PhantomData,
        }
    }
}

impl ComputePass<'_> {
    /// Ends the pass, and gives back its list.
    #[must_use = "the list is still to be finished"]
    pub fn end(mut self) -> CommandList {
        self.suspend();
        self.list.attempt("ending a compute pass", |list| list.end_scope(Scope::Pass));
        if self.counting != Counting::Never {
            self.list.attempt("statistics_query", CommandList::resolve_queries);
        }
        self.list
    }

    /// Sets the pipeline.
    pub fn set_pipeline(&mut self, pipeline: &ComputePipeline) {
        let successor = pipeline.0.successor.get();
        let pipeline = successor.as_ref().unwrap_or(pipeline);
        note!(self.list, set_compute_pipeline { pipeline });
        let result = pipeline.0.slot.check_owner(&self.list.recording.registry);
        let result = result.map(|()| self.pipeline = self.list.recording.retain(&pipeline.0));
        self.reads_tables = pipeline.0.bindings.layout.residents.is_some();
        self.binder.eager = result.is_ok() && self.open_with == Some(self.pipeline) && !self.reads_tables;
        self.list.check("set_pipeline", result);
    }

    /// Sets a `@group`, with an offset for each of its dynamic bindings, in ascending order of binding.
    #[inline]
    pub fn set_bind_group(&mut self, index: u32, group: &BindGroup, offsets: &[u32]) {
        let recording = &mut *self.list.recording;
        let is_plain = self.binder.eager && recording.journal.is_none();
        if is_plain && self.binder.set_known_group(recording, index, group, offsets, Recording::retained_group) {
            self.groups[index as usize] = Some(NonNull::from(&*group.0));
        } else {
            self.set_any_bind_group(index, group, offsets);
        }
    }

    #[inline(never)]
    fn set_any_bind_group(&mut self, index: u32, group: &BindGroup, offsets: &[u32]) {
        let origin = self.list.recording.transient_origin;
        note!(self.list, set_bind_group { index, group, offsets: group.0.positions(offsets, origin).into() });
        let result = self.binder.set_group(&mut self.list.recording, index, group, offsets);
        let result = result.map(|()| self.groups[index as usize] = Some(NonNull::from(&*group.0)));
        self.list.check("set_bind_group", result);
    }

    /// Sets the shader's `var<immediate>`, from its start. Bytes past `value` stay as they were, at first zero.
    pub fn set_immediates<T: NoUninit>(&mut self, value: &T) {
        self.set_immediate_bytes(bytemuck::bytes_of(value));
    }

    /// As [`Self::set_immediates`], from bytes.
    pub fn set_immediate_bytes(&mut self, bytes: &[u8]) {
        note!(self.list, set_immediates { data: Bytes(bytes) });
        let result = self.binder.set_immediates(&mut self.list.recording, bytes);
        self.list.check("set_immediates", result);
    }

    /// As [`CommandList::push_uniform`].
    pub fn push_uniform<T: NoUninit>(&mut self, value: &T) -> u32 {
        self.list.push_uniform(value)
    }

    /// As [`CommandList::push_uniform_bytes`].
    pub fn push_uniform_bytes(&mut self, bytes: &[u8]) -> u32 {
        self.list.push_uniform_bytes(bytes)
    }

    /// Runs this many workgroups in X, Y and Z.
    #[inline]
    pub fn dispatch(&mut self, workgroups: [u32; 3]) {
        note!(self.list, dispatch { workgroups });
        let mut dispatch = || {
            let most = workgroups.into_iter().max().unwrap_or_default();
            ensure_limit!(self.list.limits(), max_workgroups, most, "the number of workgroups");
            self.run((!workgroups.contains(&0)).then_some(abi::Dispatch { workgroups }))
        };
        let result = dispatch();
        self.list.check("dispatch", result);
    }

    #[inline(always)]
    pub(super) fn run(&mut self, dispatch: Option<impl Payload>) -> Result<()> {
        if !(self.binder.eager && self.binder.is_ready()) {
            self.flush()?;
        }
        let recording = &mut *self.list.recording;
        recording.begin_scope();
        for group in self.binder.groups_in_use().filter_map(|index| self.groups[index]) {
            // SAFETY: the list retains the group, and releases nothing while this pass holds it.
            recording.use_group(unsafe { group.as_ref() })?;
        }
        recording.emit_barriers();
        if let Some(dispatch) = dispatch {
            recording.statistics.dispatches += 1;
            recording.stream.push(dispatch);
        }
        Ok(())
    }

    /// Checks and sends all that a dispatch needs.
    fn flush(&mut self) -> Result<()> {
        if self.reads_tables {
            // The queue prepares tables between the backend's passes, and a table's resources are read at rest.
            let is_late = matches!(self.counting, Counting::Open(_));
            ensure!(!is_late, Query, "in a statistics query, a dispatch that reads a table comes first");
            self.suspend();
            self.list.recording.settle();
        } else if self.has_read_tables() {
            self.suspend();
        }
        self.resume();
        self.begin_due_query();
        let (recording, id) = (&mut *self.list.recording, self.pipeline);
        let pipeline = recording
            .object::<ComputePipelineObject>(id)
            .ok_or_else(|| invalid!(MissingState, "no pipeline is set"))?;
        if self.open_with != Some(id) {
            self.binder.set_pipeline(&pipeline.bindings);
            self.open_with = Some(id);
            recording.stream.push(abi::SetComputePipeline { pipeline: id });
            self.binder.eager = !self.reads_tables;
        }
        self.binder.flush(recording, |recording| {
            recording.object::<ComputePipelineObject>(id).map(|pipeline| (&pipeline.slot, &pipeline.bindings))
        })
    }

    /// Whether the backend's pass holds a dispatch that does, from which all that the pass writes is hidden.
    fn has_read_tables(&self) -> bool {
        let open = self.open_with.and_then(|id| self.list.recording.object::<ComputePipelineObject>(id));
        open.is_some_and(|pipeline| pipeline.bindings.layout.residents.is_some())
    }

    pub(super) fn resume(&mut self) {
        if self.open_with.is_none() {
            self.open_with = Some(ObjectId::NONE);
            self.list.recording.stream.push(abi::BeginComputePass {});
            self.binder.invalidate();
        }
    }

    /// Ends the backend's pass, unless that has a query open.
    pub(super) fn suspend(&mut self) {
        if matches!(self.counting, Counting::Open(_)) {
            return;
        }
        self.binder.eager = false;
        if self.open_with.take().is_some() {
            self.list.recording.stream.push(abi::EndComputePass {});
        }
    }

    /// As [`CommandList::begin_debug_group`].
    pub fn begin_debug_group(&mut self, name: &str) {
        self.begin_due_query();
        self.suspend();
        self.list.begin_debug_group(name);
    }

    /// As [`CommandList::end_debug_group`].
    pub fn end_debug_group(&mut self) {
        self.suspend();
        self.list.end_debug_group();
    }

    /// As [`CommandList::debug_marker`].
    pub fn debug_marker(&mut self, name: &str) {
        self.list.debug_marker(name);
    }
}

impl fmt::Debug for ComputePass<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a compute pass of {:?}", self.list)
    }
}
