//! Writes, submissions and presents.

use crate::{
    context::Context,
    failure::Result,
    object::valid,
    record::CommandBuffer,
    resource::{Blas, Buffer, Held, Region, zeroed},
    surface::Acquired,
};
use std::sync::Arc;
use wgpu::{BufferUsages, TextureUsages, custom::*, wgt::PollType};

#[derive(Debug)]
pub(crate) struct Queue(pub Arc<Context>);

#[derive(Debug)]
struct Staging(Vec<u8>);

impl QueueWriteBufferInterface for Staging {
    fn len(&self) -> usize {
        self.0.len()
    }

    unsafe fn write_slice(&mut self) -> wgpu::WriteOnly<'_, [u8]> {
        wgpu::WriteOnly::from_mut(&mut self.0)
    }
}

fn destination(buffer: &DispatchBuffer, offset: u64, size: u64) -> Result<Held<'_, rhi::Buffer>> {
    let buffer = valid::<Arc<Buffer>>(buffer.as_custom())?;
    buffer.check_unmapped()?;
    buffer.words(BufferUsages::COPY_DST, offset, Some(size)).map(|(buffer, _)| buffer)
}

impl QueueInterface for Queue {
    fn write_buffer(&self, buffer: &DispatchBuffer, offset: u64, data: &[u8]) {
        self.0.attempt("write_buffer", || {
            Ok(self.0.rhi.write_buffer(&*destination(buffer, offset, data.len() as u64)?, offset, data)?)
        });
    }

    /// A lost device accepts the write and drops it, since libraries take a refusal for a bug of their own.
    fn validate_write_buffer(&self, buffer: &DispatchBuffer, offset: u64, size: wgpu::BufferSize) -> Option<()> {
        let checked = self.0.attempt("write_buffer_with", || destination(buffer, offset, size.get()).map(drop));
        (checked.is_some() || self.0.is_lost()).then_some(())
    }

    fn create_staging_buffer(&self, size: wgpu::BufferSize) -> Option<DispatchQueueWriteBuffer> {
        let bytes = zeroed(size.get()).map_err(|failure| self.0.report("write_buffer_with", failure)).ok()?;
        Some(DispatchQueueWriteBuffer::custom(Staging(bytes)))
    }

    fn write_staging_buffer(&self, buffer: &DispatchBuffer, offset: u64, staging: &DispatchQueueWriteBuffer) {
        staging.as_custom().inspect(|Staging(bytes)| self.write_buffer(buffer, offset, bytes));
    }

    #[cfg(target_family = "wasm")]
    fn copy_external_image_to_texture(
        &self,
        _: &wgpu::CopyExternalImageSourceInfo,
        _: wgpu::CopyExternalImageDestInfo<&wgpu::Texture>,
        _: wgpu::Extent3d,
    ) {
        self.0.report("copy_external_image_to_texture", invalid!("rhi does not copy from a page's images"));
    }

    fn write_texture(
        &self,
        texture: wgpu::TexelCopyTextureInfo,
        data: &[u8],
        layout: wgpu::TexelCopyBufferLayout,
        size: wgpu::Extent3d,
    ) {
        self.0.attempt("write_texture", || {
            let region = Region::new(texture, size, TextureUsages::COPY_DST)?;
            let rows = usize::try_from(layout.offset).ok().and_then(|offset| data.get(offset..));
            let rows = rows.ok_or_else(|| invalid!("offset {} is past the {} bytes", layout.offset, data.len()))?;
            // WebGPU lets the data go on past the last row, as `rhi` does unless the rows are tight.
            let mut layout = region.rows(layout)?;
            layout.per_image.get_or_insert(region.extent[1]);
            Ok(self.0.rhi.write_texture_rows(region.as_rhi(), rows, layout)?)
        });
    }

    fn submit(&self, buffers: &mut dyn Iterator<Item = DispatchCommandBuffer>) -> u64 {
        // The iterator is the program's code, which may itself use the queue.
        let buffers: Vec<_> = buffers.collect();
        let mut latest = self.0.timeline.submitted.lock();
        *latest += 1;
        let index = *latest;
        let take = |buffer: &DispatchCommandBuffer| valid::<CommandBuffer>(buffer.as_custom())?.take(index);
        let lists = buffers.iter().map(take).collect::<Result<Vec<_>>>();
        let lists = lists.map(|lists| lists.into_iter().flatten());
        let outcome =
            lists.and_then(|lists| if self.0.is_destroyed() { Ok(()) } else { Ok(self.0.rhi.submit(lists)?) });
        self.0.after_work(index, None);
        drop(latest);
        self.0.attempt("submit", || outcome);
        _ = self.0.poll(PollType::Poll);
        index
    }

    fn get_timestamp_period(&self) -> f32 {
        self.0.rhi.timestamp_period()
    }

    fn on_submitted_work_done(&self, callback: BoxSubmittedWorkDoneCallback) {
        let latest = *self.0.timeline.submitted.lock();
        self.0.after_work(latest, Some(callback));
    }

    fn compact_blas(&self, blas: &DispatchBlas) -> (Option<u64>, DispatchBlas) {
        (None, DispatchBlas::custom(self.0.make("compact_blas", None, || valid::<Blas>(blas.as_custom())?.compacted())))
    }

    fn present(&self, frame: &DispatchSurfaceOutputDetail) {
        self.0.attempt("present", || {
            frame.as_custom::<Acquired>().ok_or_else(|| invalid!("the frame is not from the rhi bridge"))?.present()
        });
    }
}

impl Drop for Queue {
    /// Waiting callbacks may own the device, so they must run for it to be freed.
    fn drop(&mut self) {
        _ = self.0.poll(PollType::wait_indefinitely());
    }
}
