//! Command encoders, and the buffers that they finish as.

use super::{
    compute::ComputePass,
    render::RenderPass,
    script::{List, Script, play},
    targets::Discarded,
};
use crate::{
    context::Context,
    failure::{Result, outside_core},
    object::{Made, valid},
    resource::{Blas, QuerySet, Tlas, Uses},
};
use parking_lot::Mutex;
use std::{fmt, sync::Arc};
use wgpu::{Extent3d, TexelCopyBufferInfo, TexelCopyTextureInfo, custom::*, wgt};

#[derive(Default)]
pub(super) struct Recording {
    pub script: Script<List>,
    pub discarded: Discarded,
    has_open_pass: bool,
}

impl Recording {
    /// Adds a command that may use textures.
    pub fn add(&mut self, uses: &Uses, call: impl Fn(&mut rhi::CommandList) + Send + Sync + 'static) {
        self.discarded.zero_used(uses, &mut self.script);
        self.script.uses.add_all(uses);
        self.script.push(call);
    }
}

/// A pass may outlive its borrow of the encoder, so they share the recording. It is gone once the encoder finishes.
#[derive(Clone)]
pub(crate) struct Encoder {
    context: Arc<Context>,
    label: Arc<str>,
    recording: Arc<Mutex<Option<Recording>>>,
}

/// A pass's hold on its encoder.
pub(super) struct OpenPass {
    encoder: Encoder,
    is_labelled: bool,
    last_timestamp: Option<(Arc<QuerySet>, u32)>,
}

pub(crate) struct CommandBuffer {
    list: Mutex<Option<rhi::FinishedList>>,
    uses: Uses,
}

impl Encoder {
    pub fn new(context: &Arc<Context>, label: wgpu::Label) -> Self {
        let recording = Arc::new(Mutex::new(Some(Recording::default())));
        Self { context: context.clone(), label: label.unwrap_or_default().into(), recording }
    }

    /// Keeps a failure for `finish` to report.
    fn record(&self, call: &'static str, record: impl FnOnce(&mut Recording) -> Result<()>) {
        if let Some(recording) = &mut *self.recording.lock() {
            let outcome =
                if recording.has_open_pass { Err(invalid!("a pass is still open")) } else { record(recording) };
            recording.script.check(call, outcome);
        }
    }

    /// A pass's label becomes a debug group, and its timestamps go around it.
    fn open_pass(&self, label: wgpu::Label, timestamps: Option<(&wgpu::QuerySet, [Option<u32>; 2])>) -> OpenPass {
        let mut open = OpenPass { encoder: self.clone(), is_labelled: label.is_some(), last_timestamp: None };
        self.record("begin_pass", |recording| {
            recording.has_open_pass = true;
            label.inspect(|label| recording.script.push_group(label));
            let Some((set, [first, last])) = timestamps else { return Ok(()) };
            ensure!(first != last, "`timestamp_writes` needs one index, or two that differ");
            let set = valid::<Arc<QuerySet>>(set.as_custom())?;
            open.last_timestamp = last.map(|query| (set.clone(), query));
            first.map_or(Ok(()), |query| recording.write_timestamp(set, query))
        });
        open
    }
}

impl OpenPass {
    pub fn end(&self, add: impl FnOnce(&mut Recording) -> Result<()>) {
        self.encoder.recording.lock().iter_mut().for_each(|recording| recording.has_open_pass = false);
        self.encoder.record("a pass", |recording| {
            add(recording)?;
            if self.is_labelled {
                recording.script.pop_group();
            }
            self.last_timestamp.iter().try_for_each(|(set, query)| recording.write_timestamp(set, *query))
        });
    }
}

impl CommandEncoderInterface for Encoder {
    fn begin_render_pass(&self, desc: &wgpu::RenderPassDescriptor) -> DispatchRenderPass {
        let timestamps = desc.timestamp_writes.as_ref();
        let timestamps =
            timestamps.map(|it| (it.query_set, [it.beginning_of_pass_write_index, it.end_of_pass_write_index]));
        DispatchRenderPass::custom(RenderPass::begin(self.open_pass(desc.label, timestamps), desc))
    }

    fn begin_compute_pass(&self, desc: &wgpu::ComputePassDescriptor) -> DispatchComputePass {
        let timestamps = desc.timestamp_writes.as_ref();
        let timestamps =
            timestamps.map(|it| (it.query_set, [it.beginning_of_pass_write_index, it.end_of_pass_write_index]));
        DispatchComputePass::custom(ComputePass::begin(self.open_pass(desc.label, timestamps)))
    }

    fn finish(&mut self) -> DispatchCommandBuffer {
        self.record("finish", |_| Ok(()));
        let recording = self.recording.lock().take().unwrap_or_default();
        DispatchCommandBuffer::custom(self.context.make("CommandEncoder::finish", Some(&self.label), || {
            let (script, mut list) = (recording.script.finish()?, self.context.rhi.record(&self.label));
            play(&mut list, &script.steps);
            Ok(CommandBuffer { list: Mutex::new(Some(list.finish()?)), uses: script.uses })
        }))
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
        self.record("copy_texture_to_texture", |recording| recording.copy_texture(&self.context.rhi, from, to, size));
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
        self.record("insert_debug_marker", |recording| {
            recording.script.marker(name);
            Ok(())
        });
    }

    fn push_debug_group(&self, name: &str) {
        self.record("push_debug_group", |recording| {
            recording.script.push_group(name);
            Ok(())
        });
    }

    fn pop_debug_group(&self) {
        self.record("pop_debug_group", |recording| {
            recording.script.pop_group();
            Ok(())
        });
    }

    fn clear_texture(&self, _: &DispatchTexture, _: &wgpu::ImageSubresourceRange) {
        self.record("clear_texture", |_| Err(outside_core("Features::CLEAR_TEXTURE")));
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
        self.record("build_acceleration_structures", |Recording { script, .. }| {
            for wgpu::BlasBuildEntry { blas, geometry } in entries {
                let build = valid::<Blas>(blas.as_custom())?.build(device, geometry, &mut script.uses)?;
                script.push(build);
            }
            scenes.into_iter().try_for_each(|scene| Tlas::build(device, scene).map(|build| script.push(build)))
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
        write!(f, "encoder {:?}", self.label)
    }
}

impl CommandBuffer {
    pub fn take(&self, submission: u64) -> Result<rhi::FinishedList> {
        self.uses.enter_submission(submission)?;
        self.list.lock().take().ok_or_else(|| invalid!("a command buffer has already been submitted"))
    }
}

impl CommandBufferInterface for Made<CommandBuffer> {}
