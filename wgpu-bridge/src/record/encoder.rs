//! Command encoders.

use super::{
    compute::ComputePass,
    pass::{Ended, Pass, RawPass},
    recording::Recording,
    render::RenderPass,
};
use crate::{
    context::Context,
    failure::{Result, outside_core},
    object::valid,
    resource::{Blas, QuerySet, Tlas},
};
use parking_lot::Mutex;
use std::{fmt, mem, sync::Arc};
use wgpu::{Extent3d, TexelCopyBufferInfo, TexelCopyTextureInfo, custom::*, wgt};

/// A pass may outlive its borrow of the encoder, so they share the recording. It is gone once the encoder finishes.
type Shared = Arc<Mutex<Option<Recording>>>;

pub(crate) struct Encoder {
    context: Arc<Context>,
    recording: Shared,
}

/// A pass's hold on its encoder.
pub(super) struct OpenPass {
    recording: Shared,
    is_labelled: bool,
    last_timestamp: Option<(Arc<QuerySet>, u32)>,
}

/// A set, and the queries for the beginning and the end of a pass.
pub(super) type Timestamps<'a> = Option<(&'a wgpu::QuerySet, [Option<u32>; 2])>;

/// Keeps a failure for `finish` to report.
fn record(shared: &Shared, call: &'static str, record: impl FnOnce(&mut Recording) -> Result<()>) {
    if let Some(recording) = &mut *shared.lock() {
        let outcome = record(recording);
        recording.failure.note(call, outcome);
    }
}

impl Encoder {
    pub fn new(context: &Arc<Context>, label: wgpu::Label) -> Self {
        let recording = Recording::new(&context.rhi, label.unwrap_or_default());
        Self { context: context.clone(), recording: Arc::new(Mutex::new(Some(recording))) }
    }

    fn record(&self, call: &'static str, add: impl FnOnce(&mut Recording) -> Result<()>) {
        record(&self.recording, call, |recording| recording.list().map(drop).and_then(|()| add(recording)));
    }

    /// A pass's label becomes a debug group, and its timestamps go around it. `begin` takes the list unless it fails.
    pub(super) fn open_pass<P: RawPass>(
        &self,
        label: wgpu::Label,
        timestamps: Timestamps,
        begin: impl FnOnce(&mut Recording) -> Result<P>,
    ) -> (OpenPass, Pass<P>) {
        let (mut begun, mut last_timestamp) = (None, None);
        self.record("begin_pass", |recording| {
            let list = recording.list_for_textures()?;
            label.inspect(|label| list.begin_debug_group(label));
            if let Some((set, [first, last])) = timestamps {
                ensure!(first != last, "`timestamp_writes` needs one index, or two that differ");
                let set = valid::<Arc<QuerySet>>(set.as_custom())?;
                last_timestamp = last.map(|query| (set.clone(), query));
                first.map(|query| recording.write_timestamp(set, query)).transpose()?;
            }
            begun = Some((begin(recording)?, mem::take(&mut recording.uses)));
            Ok(())
        });
        let (raw, uses) = begun.unzip();
        let open = OpenPass { recording: self.recording.clone(), is_labelled: label.is_some(), last_timestamp };
        (open, Pass::new(&self.context, raw, uses.unwrap_or_default()))
    }
}

impl OpenPass {
    /// `then` records what belongs to the end of the pass.
    pub fn end<P: RawPass>(
        &self,
        pass: &mut Pass<P>,
        end: fn(P) -> rhi::CommandList,
        then: impl FnOnce(&mut Recording) -> Result<()>,
    ) {
        let Some(Ended { raw, uses, outcome }) = pass.end() else { return };
        let list = end(raw);
        record(&self.recording, "a pass", |recording| {
            recording.give_back(list, uses);
            outcome.and_then(|()| then(recording))?;
            if self.is_labelled {
                recording.list()?.end_debug_group();
            }
            self.last_timestamp.iter().try_for_each(|(set, query)| recording.write_timestamp(set, *query))
        });
    }
}

impl CommandEncoderInterface for Encoder {
    fn begin_render_pass(&self, desc: &wgpu::RenderPassDescriptor) -> DispatchRenderPass {
        DispatchRenderPass::custom(RenderPass::begin(self, desc))
    }

    fn begin_compute_pass(&self, desc: &wgpu::ComputePassDescriptor) -> DispatchComputePass {
        DispatchComputePass::custom(ComputePass::begin(self, desc))
    }

    fn finish(&mut self) -> DispatchCommandBuffer {
        let mut recording = self.recording.lock().take();
        let label = recording.as_mut().map(|recording| mem::take(&mut recording.label));
        let finish = || recording.ok_or_else(|| invalid!("the encoder has been finished"))?.finish();
        DispatchCommandBuffer::custom(self.context.make("CommandEncoder::finish", label.as_deref(), finish))
    }

    fn clear_buffer(&self, buffer: &DispatchBuffer, offset: u64, size: Option<u64>) {
        self.record("clear_buffer", |recording| recording.clear_buffer(buffer, offset, size));
    }

    fn copy_buffer_to_buffer(
        &self,
        from: &DispatchBuffer,
        start: u64,
        to: &DispatchBuffer,
        offset: u64,
        size: Option<u64>,
    ) {
        self.record("copy_buffer_to_buffer", |recording| recording.copy_buffer((from, start), (to, offset), size));
    }

    fn copy_buffer_to_texture(&self, from: TexelCopyBufferInfo, to: TexelCopyTextureInfo, size: Extent3d) {
        self.record("copy_buffer_to_texture", |recording| recording.copy_buffer_to_texture(from, to, size));
    }

    fn copy_texture_to_buffer(&self, from: TexelCopyTextureInfo, to: TexelCopyBufferInfo, size: Extent3d) {
        self.record("copy_texture_to_buffer", |recording| recording.copy_texture_to_buffer(from, to, size));
    }

    fn copy_texture_to_texture(&self, from: TexelCopyTextureInfo, to: TexelCopyTextureInfo, size: Extent3d) {
        self.record("copy_texture_to_texture", |recording| recording.copy_texture(from, to, size));
    }

    fn write_timestamp(&self, set: &DispatchQuerySet, query: u32) {
        self.record("write_timestamp", |recording| recording.write_timestamp(valid(set.as_custom())?, query));
    }

    fn resolve_query_set(&self, set: &DispatchQuerySet, first: u32, count: u32, to: &DispatchBuffer, offset: u64) {
        self.record("resolve_query_set", |recording| {
            recording.resolve_queries(valid(set.as_custom())?, first, count, to, offset)
        });
    }

    fn insert_debug_marker(&self, name: &str) {
        self.record("insert_debug_marker", |recording| recording.list().map(|list| list.debug_marker(name)));
    }

    fn push_debug_group(&self, name: &str) {
        self.record("push_debug_group", |recording| recording.push_group(name));
    }

    fn pop_debug_group(&self) {
        self.record("pop_debug_group", Recording::pop_group);
    }

    fn clear_texture(&self, texture: &DispatchTexture, range: &wgpu::ImageSubresourceRange) {
        self.record("clear_texture", |recording| recording.clear_texture(texture, range));
    }

    fn mark_acceleration_structures_built<'a>(
        &self,
        _: &mut dyn Iterator<Item = &'a wgpu::Blas>,
        _: &mut dyn Iterator<Item = &'a wgpu::Tlas>,
    ) {
        self.record("mark_acceleration_structures_built", |_| Err(outside_core("builds outside wgpu")));
    }

    fn build_acceleration_structures<'a>(
        &self,
        entries: &mut dyn Iterator<Item = &'a wgpu::BlasBuildEntry<'a>>,
        scenes: &mut dyn Iterator<Item = &'a wgpu::Tlas>,
    ) {
        let (device, entries, scenes) = (&self.context.rhi, Vec::from_iter(entries), Vec::from_iter(scenes));
        self.record("build_acceleration_structures", |recording| {
            for wgpu::BlasBuildEntry { blas, geometry } in entries {
                let blas = valid::<Blas>(blas.as_custom())?;
                let geometries = blas.inputs(geometry, &mut recording.uses)?;
                blas.build(device, &geometries, recording.list()?)?;
            }
            scenes.into_iter().try_for_each(|scene| Tlas::build(device, scene, recording.list()?))
        });
    }

    /// Only a hint, and `rhi` works out every barrier itself.
    fn transition_resources<'a>(
        &mut self,
        _: &mut dyn Iterator<Item = wgt::BufferTransition<&'a DispatchBuffer>>,
        _: &mut dyn Iterator<Item = wgt::TextureTransition<&'a DispatchTexture>>,
    ) {
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a command encoder")
    }
}
