//! Render passes.

use super::{
    Color, CommandList, Recording, Target,
    binder::Binder,
    bundle::Draft,
    query::Counting,
    scope::{Lent, Scope},
    target::Attachments,
    vertices::Vertices,
};
use crate::{
    Result,
    object::{Aspects, BindGroup, RenderPipeline, RenderPipelineObject, Signature},
    wire::Bytes,
};
use bytemuck::NoUninit;
use rhi_abi::command::{self as abi, ObjectId, SetIndexBuffer};
use std::{fmt, marker::PhantomData, ops::Range, ptr::NonNull};

/// Draws into one set of targets. What is set stays set until the pass ends, and may be set in any order.
///
/// It holds its list. [`CommandList::render`] lends one to a closure; one from [`CommandList::begin_render`] can be
/// stored and moved, to other threads too.
#[must_use = "dropping a pass drops its list"]
pub struct RenderPass<'a> {
    pub(super) list: CommandList,
    start: Start,
    binder: Binder,
    pub(super) vertices: Vertices,
    /// Retained by the list.
    pipeline: Option<NonNull<RenderPipelineObject>>,
    pipeline_id: ObjectId,
    /// The pipeline takes only one format of indices.
    draws_strips: bool,
    /// While a bundle is recorded, that of its first pipeline.
    pub(super) signature: Signature,
    pub(super) queries: ObjectId,
    /// The occlusion query that is open.
    pub(super) query: Option<u32>,
    pub(super) counting: Counting,
    /// Only while a bundle is recorded.
    pub(super) draft: Option<Box<Draft>>,
    lent: Lent<'a>,
}

// SAFETY: the pointer stands for a share of a pipeline, which any thread may use.
unsafe impl Send for RenderPass<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for RenderPass<'_> {}

/// The commands at the start of a pass, which are completed at its end.
#[derive(Default)]
pub(super) struct Start {
    barriers: usize,
    position: usize,
    begin: abi::BeginRenderPass,
    read_only: Aspects,
}

impl CommandList {
    /// Begins a render pass, which holds the list until [`RenderPass::end`]. Its viewport and scissor start as all of
    /// the targets.
    pub fn begin_render(self, targets: &[Target]) -> RenderPass<'static> {
        let mut list = self;
        note!(list, render { targets: targets.into() });
        if let Some(view) = targets.iter().find_map(Target::partly_read_only) {
            list.prepare_twin(view);
        }
        list.recording.open.push(Scope::Pass);
        list.recording.statistics.passes += 1;
        list.recording.settle();
        let barriers = list.recording.reserve_barriers();
        let mut attachments = Attachments::default();
        list.attempt("render", |list| attachments.add_all(&mut list.recording, targets, &*list.owner));
        let (position, begin) = (list.recording.stream.words().len(), attachments.begin);
        list.recording.stream.push_with(begin, attachments.colors());
        RenderPass::new(
            list,
            Start { barriers, position, begin, read_only: attachments.read_only },
            attachments.signature,
        )
    }
}

impl<'a> RenderPass<'a> {
    #[inline(always)]
    pub(super) fn new(list: CommandList, start: Start, signature: Signature) -> Self {
        Self {
            binder: Binder::new(list.limits(), true),
            list,
            start,
            vertices: Vertices::default(),
            pipeline: None,
            pipeline_id: ObjectId::NONE,
            draws_strips: false,
            signature,
            queries: ObjectId::NONE,
            query: None,
            counting: Counting::Never,
            draft: None,
            lent: PhantomData,
        }
    }

    /// Forgets the pipeline, the bind groups, the immediates and the buffers.
    pub(super) fn unset_all(&mut self) {
        (self.binder, self.vertices) = (Binder::new(self.list.limits(), true), Vertices::default());
        (self.pipeline, self.pipeline_id, self.draws_strips) = (None, ObjectId::NONE, false);
    }

    /// Ends the pass, and gives back its list.
    #[must_use = "the list is still to be finished"]
    pub fn end(mut self) -> CommandList {
        if self.draft.is_some() {
            self.list.fail("end", invalid!(Usage, "a bundle is ended by `Device::end_bundle`"));
            return self.list;
        }
        self.list.attempt("ending a render pass", |list| list.end_scope(Scope::Pass));
        let (recording, Start { barriers, position, begin, .. }) = (&mut self.list.recording, self.start);
        recording.stream.push(abi::EndRenderPass {});
        let (barriers, end) = (recording.fill_barriers(barriers), recording.stream.words().len());
        recording.stream.replace(position, abi::BeginRenderPass { occlusion_queries: self.queries, ..begin });
        if !recording.batch.is_empty() {
            // The pass's barriers have made the arguments readable, so the check goes between them and the pass.
            self.list.attempt("draw_indirect", |list| list.check_indirect().map(drop));
            self.list.recording.stream.hoist(position, end);
        }
        if self.signature.views > 1 {
            let check = self.list.recording.stream.words().len() - end;
            self.list.recording.repeat_for_views(position + check..end + check, barriers, self.signature.views);
        }
        if self.queries != ObjectId::NONE || self.counting != Counting::Never {
            self.list.attempt("ending a render pass", CommandList::resolve_queries);
        }
        if !self.list.recording.ending.is_empty() {
            self.list.complete_targets();
        }
        self.list
    }

    #[inline(always)]
    fn pipeline(&self) -> Option<&'a RenderPipelineObject> {
        // SAFETY: the list retains the pipeline, and releases nothing while this pass holds it. No caller keeps
        // the result past its own borrow of the pass.
        self.pipeline.map(|pipeline| unsafe { pipeline.as_ref() })
    }

    /// Sets the pipeline, whose targets must be the pass's.
    #[inline]
    pub fn set_pipeline(&mut self, pipeline: &RenderPipeline) {
        if self.pipeline != Some(NonNull::from(&*pipeline.0)) || self.list.recording.journal.is_some() {
            let result = self.change_pipeline(pipeline);
            self.list.check("set_pipeline", result);
        }
    }

    fn change_pipeline(&mut self, named: &RenderPipeline) -> Result<()> {
        let successor = named.0.successor.get();
        let handle @ RenderPipeline(pipeline) = successor.as_ref().unwrap_or(named);
        note!(self.list, set_render_pipeline { pipeline: handle });
        pipeline.slot.check_owner(&self.list.recording.registry)?;
        self.check_targets(&pipeline.slot, &pipeline.signature, pipeline.writes)?;
        let recording = &mut self.list.recording;
        (self.pipeline, self.pipeline_id) = (Some(NonNull::from(&**pipeline)), recording.retain(pipeline));
        if let Some(draft) = &mut self.draft {
            draft.note_pipeline(self.pipeline_id, named);
        }
        recording.stream.push(abi::SetRenderPipeline { pipeline: self.pipeline_id });
        self.binder.set_pipeline(&pipeline.bindings);
        if pipeline.has_mesh_stage {
            recording.needs |= rhi_abi::Features::MESH_SHADERS;
        }
        (self.vertices.stale, self.draws_strips) = (true, pipeline.strip_indices.is_some());
        Ok(())
    }

    /// Checks that a pipeline or a bundle can draw here.
    #[inline(always)]
    pub(super) fn check_targets(
        &mut self,
        what: &dyn fmt::Display,
        signature: &Signature,
        writes: Aspects,
    ) -> Result<()> {
        if self.draft.is_some() && self.signature == Signature::default() {
            self.signature = *signature;
        }
        let (own, noun) = (&self.signature, if self.draft.is_some() { "bundle" } else { "pass" });
        ensure!(signature == own, Target, "{what} draws to {signature}, and the {noun} has {own}");
        let is_allowed = !writes.intersects(self.start.read_only);
        ensure!(is_allowed, Target, "{what} writes to a read-only depth-stencil target");
        Ok(())
    }

    /// For what belongs to the whole pass.
    #[inline(always)]
    pub(super) fn refuse_in_bundle(&mut self, call: &str) {
        if self.draft.is_some() {
            self.list.fail(call, invalid!(Usage, "a bundle takes this from its pass, so call it there"));
        }
    }

    /// Sets a `@group`, with an offset for each of its dynamic bindings, in ascending order of binding.
    #[inline(always)]
    pub fn set_bind_group(&mut self, index: u32, group: &BindGroup, offsets: &[u32]) {
        let recording = &mut *self.list.recording;
        if recording.journal.is_some()
            || !self.binder.set_known_group(recording, index, group, offsets, Recording::group_in_use)
        {
            self.set_new_bind_group(index, group, offsets);
        }
    }

    /// A group's first use misses the cache. With a path this short, the processor waits for several at once.
    #[inline(never)]
    fn set_new_bind_group(&mut self, index: u32, group: &BindGroup, offsets: &[u32]) {
        let recording = &mut *self.list.recording;
        if recording.journal.is_some()
            || !self.binder.set_known_group(recording, index, group, offsets, Recording::retain_untracked)
        {
            self.set_any_bind_group(index, group, offsets);
        }
    }

    #[inline(never)]
    fn set_any_bind_group(&mut self, index: u32, group: &BindGroup, offsets: &[u32]) {
        let origin = self.list.recording.transient_origin;
        note!(self.list, set_bind_group { index, group, offsets: group.0.positions(offsets, origin).into() });
        let recording = &mut *self.list.recording;
        let result =
            self.binder.set_group(recording, index, group, offsets).and_then(|()| recording.use_group(&group.0));
        self.list.check("set_bind_group", result);
    }

    /// Sets the `var<immediate>` of the shaders, from its start. Bytes past `value` stay as they were, at first zero.
    #[inline(always)]
    pub fn set_immediates<T: NoUninit>(&mut self, value: &T) {
        self.set_immediate_bytes(bytemuck::bytes_of(value));
    }

    /// As [`Self::set_immediates`], from bytes.
    #[inline(always)]
    pub fn set_immediate_bytes(&mut self, bytes: &[u8]) {
        let recording = &mut *self.list.recording;
        if recording.journal.is_some() || !self.binder.set_all_immediates(recording, bytes) {
            self.set_any_immediates(bytes);
        }
    }

    #[inline(never)]
    fn set_any_immediates(&mut self, bytes: &[u8]) {
        note!(self.list, set_immediates { data: Bytes(bytes) });
        let result = self.binder.set_immediates(&mut self.list.recording, bytes);
        self.list.check("set_immediates", result);
    }

    /// As [`CommandList::push_uniform`].
    #[inline]
    pub fn push_uniform<T: NoUninit>(&mut self, value: &T) -> u32 {
        self.list.push_uniform(value)
    }

    /// As [`CommandList::push_uniform_bytes`].
    pub fn push_uniform_bytes(&mut self, bytes: &[u8]) -> u32 {
        self.list.push_uniform_bytes(bytes)
    }

    /// Maps clip space to a rectangle, in pixels from the top left, and to a range of depth within 0 to 1.
    pub fn set_viewport(&mut self, origin: [f32; 2], size: [f32; 2], depth: Range<f32>) {
        note!(self.list, set_viewport { origin, size, depth: depth.clone() });
        self.refuse_in_bundle("set_viewport");
        self.list.attempt("set_viewport", |list| {
            let most = list.limits().max_texture_size as f32;
            let fits = |axis: usize| {
                size[axis] >= 0.0
                    && size[axis] <= most
                    && origin[axis] >= -2.0 * most
                    && origin[axis] + size[axis] < 2.0 * most
            };
            ensure!(
                fits(0) && fits(1),
                Range,
                "a viewport of {size:?} at {origin:?} is negative, above {most} pixels, or too far out"
            );
            ensure!(
                0.0 <= depth.start && depth.start <= depth.end && depth.end <= 1.0,
                Range,
                "the depths {depth:?} must rise within 0 to 1"
            );
            // Vulkan has no empty viewport, and one beside the targets draws as little.
            let (origin, size) = if size.contains(&0.0) { ([-4.0; 2], [1.0; 2]) } else { (origin, size) };
            list.recording.stream.push(abi::SetViewport { origin, size, depth: [depth.start, depth.end] });
            Ok(())
        });
    }

    /// Draws only inside a rectangle of the targets, in pixels from the top left.
    #[inline]
    pub fn set_scissor(&mut self, origin: [u32; 2], size: [u32; 2]) {
        let (recording, targets) = (&mut *self.list.recording, self.start.begin.size);
        let fits = (0..2).all(|axis| u64::from(origin[axis]) + u64::from(size[axis]) <= targets[axis].into());
        let is_plain = fits && recording.journal.is_none() && self.draft.is_none();
        if !(is_plain && recording.stream.try_push(abi::SetScissor { origin, size }, &[])) {
            self.set_any_scissor(origin, size, fits);
        }
    }

    #[inline(never)]
    fn set_any_scissor(&mut self, origin: [u32; 2], size: [u32; 2], fits: bool) {
        note!(self.list, set_scissor { origin, size });
        self.refuse_in_bundle("set_scissor");
        let targets = self.start.begin.size;
        self.list.attempt("set_scissor", |list| {
            ensure!(
                fits,
                Range,
                "a scissor of {size:?} at {origin:?} is not inside the targets, which are {targets:?}"
            );
            list.recording.stream.push(abi::SetScissor { origin, size });
            Ok(())
        });
    }

    /// Sets the colour of `BlendFactor::Constant`; zero at first.
    pub fn set_blend_constant(&mut self, color: impl Into<Color>) {
        let color = color.into();
        note!(self.list, set_blend_constant { color });
        self.refuse_in_bundle("set_blend_constant");
        self.list
            .recording
            .stream
            .push(abi::SetBlendConstant { color: color.channels().map(|channel| channel as f32) });
    }

    /// Sets what the stencil test compares with, and `StencilOp::Replace` writes; zero at first.
    pub fn set_stencil_reference(&mut self, reference: u8) {
        note!(self.list, set_stencil_reference { reference });
        self.refuse_in_bundle("set_stencil_reference");
        self.list.recording.stream.push(abi::SetStencilReference { reference: reference.into() });
    }

    /// Draws vertices. The shader's `vertex_index` and `instance_index` run over these ranges.
    #[inline(always)]
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        let command = abi::Draw {
            vertices: vertices.end.wrapping_sub(vertices.start),
            instances: instances.end.wrapping_sub(instances.start),
            first_vertex: vertices.start,
            first_instance: instances.start,
        };
        if !(is_within(&vertices, self.vertices.vertex_limit) && self.draw_if_ready(&instances, command)) {
            self.any_draw(vertices, instances);
        }
    }

    #[inline(never)]
    fn any_draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        note!(self.list, draw { vertices: vertices.clone(), instances: instances.clone() });
        let result = self.prepare().and_then(|()| {
            let (first_vertex, first_instance) = (vertices.start, instances.start);
            let vertices = count(vertices, self.vertices.vertex_limit, "vertices")?;
            let instances = count(instances, self.vertices.instance_limit, "instances")?;
            self.push_draw(
                vertices != 0 && instances != 0,
                abi::Draw { vertices, instances, first_vertex, first_instance },
            );
            Ok(())
        });
        self.list.check("draw", result);
    }

    /// Draws indices, each with `base_vertex` added. One that points past a vertex buffer gives an unspecified vertex.
    #[inline(always)]
    pub fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) {
        let command = abi::DrawIndexed {
            indices: indices.end.wrapping_sub(indices.start),
            instances: instances.end.wrapping_sub(instances.start),
            first_index: indices.start,
            base_vertex,
            first_instance: instances.start,
        };
        let fits = is_within(&indices, self.vertices.index_limit) && self.vertices.vertex_limit > 0;
        if !(fits && !self.draws_strips && self.draw_if_ready(&instances, command)) {
            self.any_indexed_draw(indices, base_vertex, instances);
        }
    }

    /// The common case of a draw, with no calls. If it says no, it has done nothing.
    #[inline(always)]
    fn draw_if_ready(&mut self, instances: &Range<u32>, command: impl abi::Payload) -> bool {
        let recording = &mut *self.list.recording;
        let is_ready = self.binder.is_ready() && !self.vertices.stale && recording.journal.is_none();
        let is_sent =
            is_ready && is_within(instances, self.vertices.instance_limit) && recording.stream.try_push(command, &[]);
        if is_sent {
            recording.statistics.draws += 1;
        }
        is_sent
    }

    #[inline(never)]
    fn any_indexed_draw(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) {
        note!(self.list, draw_indexed { indices: indices.clone(), base_vertex, instances: instances.clone() });
        let result = self.prepare_indexed().and_then(|_| {
            let (first_index, first_instance) = (indices.start, instances.start);
            let indices = count(indices, self.vertices.index_limit, "indices")?;
            let instances = count(instances, self.vertices.instance_limit, "instances")?;
            let draws = indices != 0 && instances != 0;
            ensure!(!draws || self.vertices.vertex_limit > 0, Range, "a vertex buffer is too small for one vertex");
            self.push_draw(draws, abi::DrawIndexed { indices, instances, first_index, base_vertex, first_instance });
            Ok(())
        });
        self.list.check("draw_indexed", result);
    }

    #[inline(always)]
    pub(super) fn push_draw(&mut self, draws_anything: bool, command: impl abi::Payload) {
        if draws_anything {
            self.list.recording.statistics.draws += 1;
            self.list.recording.stream.push(command);
        }
    }

    /// Checks and sends all that a draw needs.
    #[inline(always)]
    pub(super) fn prepare(&mut self) -> Result<()> {
        if self.binder.is_ready() && !self.vertices.stale { Ok(()) } else { self.flush() }
    }

    /// A pipeline with a mesh stage leaves the vertices' limits out of date, so that every other draw comes here.
    fn flush(&mut self) -> Result<()> {
        let pipeline = self.flush_bindings()?;
        ensure!(!pipeline.has_mesh_stage, Usage, "{} has a mesh stage; use `draw_mesh`", pipeline.slot);
        self.vertices.update_limits(pipeline)
    }

    #[inline(always)]
    pub(super) fn flush_bindings(&mut self) -> Result<&'a RenderPipelineObject> {
        let (pipeline, id) =
            (self.pipeline().ok_or_else(|| invalid!(MissingState, "no pipeline is set"))?, self.pipeline_id);
        if !self.binder.is_ready() {
            self.binder.flush(&mut self.list.recording, |recording| {
                recording.object::<RenderPipelineObject>(id).map(|pipeline| (&pipeline.slot, &pipeline.bindings))
            })?;
        }
        Ok(pipeline)
    }

    #[inline(always)]
    pub(super) fn prepare_indexed(&mut self) -> Result<SetIndexBuffer> {
        self.prepare()?;
        let indices = self.vertices.indices.ok_or_else(|| invalid!(MissingState, "no index buffer is set"))?;
        if let Some(RenderPipelineObject { slot, strip_indices: Some(format), .. }) = self.pipeline() {
            ensure!(
                *format == indices.format,
                Interface,
                "{slot} draws strips of {format:?}; set its `strip_index_format`"
            );
        }
        Ok(indices)
    }

    /// As [`CommandList::begin_debug_group`].
    pub fn begin_debug_group(&mut self, name: &str) {
        self.list.begin_debug_group(name);
    }

    /// As [`CommandList::end_debug_group`].
    pub fn end_debug_group(&mut self) {
        self.list.end_debug_group();
    }

    /// As [`CommandList::debug_marker`].
    pub fn debug_marker(&mut self, name: &str) {
        self.list.debug_marker(name);
    }
}

#[inline(always)]
fn is_within(range: &Range<u32>, limit: u32) -> bool {
    range.start < range.end && range.end <= limit
}

#[inline(always)]
fn count(Range { start, end }: Range<u32>, limit: u32, noun: &str) -> Result<u32> {
    ensure!(
        start <= end && end <= limit,
        Range,
        "{noun} {start}..{end} are not among the {limit} that can be drawn from the buffers"
    );
    Ok(end - start)
}

impl fmt::Debug for RenderPass<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a render pass of {:?}", self.list)
    }
}
