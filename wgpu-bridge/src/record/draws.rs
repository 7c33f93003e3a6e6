//! The calls that a render pass and a bundle both have.

use super::{Signature, Slots, pass::Pass};
use crate::{convert, object::valid, pipeline::RenderPipeline};
use std::ops::Range;
use wgpu::{BufferSize, BufferUsages, custom::*};

/// Implements them for a type with the fields `pass` and `signature`.
macro_rules! draw_calls {
    () => {
        fn set_pipeline(&mut self, pipeline: &DispatchRenderPipeline) {
            self.pass.set_pipeline(pipeline, &self.signature);
        }

        fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
            self.pass.set_bind_group(index, group, offsets);
        }

        fn set_immediates(&mut self, offset: u32, data: &[u8]) {
            self.pass.set_immediates(offset, data);
        }

        fn set_index_buffer(
            &mut self,
            buffer: &DispatchBuffer,
            format: wgpu::IndexFormat,
            offset: u64,
            size: Option<wgpu::BufferSize>,
        ) {
            self.pass.set_index_buffer(buffer, format, offset, size);
        }

        fn set_vertex_buffer(
            &mut self,
            slot: u32,
            buffer: Option<&DispatchBuffer>,
            offset: u64,
            size: Option<wgpu::BufferSize>,
        ) {
            self.pass.set_vertex_buffer(slot, buffer, offset, size);
        }

        fn draw(&mut self, vertices: std::ops::Range<u32>, instances: std::ops::Range<u32>) {
            self.pass.draw(vertices, instances);
        }

        fn draw_indexed(&mut self, indices: std::ops::Range<u32>, base_vertex: i32, instances: std::ops::Range<u32>) {
            self.pass.draw_indexed(indices, base_vertex, instances);
        }

        fn draw_indirect(&mut self, buffer: &DispatchBuffer, offset: u64) {
            self.pass.draw_indirect(super::draws::Draw::Plain, (buffer, offset), 1, None);
        }

        fn draw_indexed_indirect(&mut self, buffer: &DispatchBuffer, offset: u64) {
            self.pass.draw_indirect(super::draws::Draw::Indexed, (buffer, offset), 1, None);
        }
    };
}
pub(super) use draw_calls;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Draw {
    Plain,
    Indexed,
    Mesh,
}

impl Pass<rhi::RenderPass<'static>> {
    pub fn set_pipeline(&mut self, pipeline: &DispatchRenderPipeline, targets: &Signature) {
        self.attempt("set_pipeline", |pass, state| {
            let RenderPipeline { raw, needs, signature } = valid(pipeline.as_custom())?;
            targets.admit(signature).map_err(|failure| invalid!("{raw:?}: {failure}"))?;
            state.needs = Some(*needs);
            pass.set_pipeline(raw);
            Ok(())
        });
    }

    #[inline(always)]
    pub fn set_index_buffer(
        &mut self,
        buffer: &DispatchBuffer,
        format: wgpu::IndexFormat,
        offset: u64,
        size: Option<BufferSize>,
    ) {
        self.attempt("set_index_buffer", |raw, state| {
            state.set.set(Slots::INDEX_BUFFER, true);
            raw.set_index_buffer(
                state.use_slice(buffer, BufferUsages::INDEX, offset, size)?,
                convert::index_format(format),
            );
            Ok(())
        });
    }

    #[inline(always)]
    pub fn set_vertex_buffer(
        &mut self,
        slot: u32,
        buffer: Option<&DispatchBuffer>,
        offset: u64,
        size: Option<BufferSize>,
    ) {
        self.attempt("set_vertex_buffer", |raw, state| {
            state.set.set(Slots::vertex_buffer(slot), buffer.is_some());
            let Some(buffer) = buffer else { return Ok(()) };
            raw.set_vertex_buffer(slot, state.use_slice(buffer, BufferUsages::VERTEX, offset, size)?);
            Ok(())
        });
    }

    #[inline(always)]
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        self.attempt("draw", |raw, state| state.check_ready(Slots::default()).map(|()| raw.draw(vertices, instances)));
    }

    #[inline(always)]
    pub fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) {
        self.attempt("draw_indexed", |raw, state| {
            state.check_ready(Slots::INDEX_BUFFER).map(|()| raw.draw_indexed(indices, base_vertex, instances))
        });
    }

    pub fn draw_indirect(
        &mut self,
        kind: Draw,
        (buffer, offset): (&DispatchBuffer, u64),
        draws: u32,
        count: Option<(&DispatchBuffer, u64)>,
    ) {
        self.attempt("draw_indirect", |raw, state| {
            state.check_ready(if kind == Draw::Indexed { Slots::INDEX_BUFFER } else { Slots::default() })?;
            let mut place = |(buffer, offset)| state.use_buffer(buffer)?.bytes(BufferUsages::INDIRECT, offset, None);
            let ((buffer, _), count) = (place((buffer, offset))?, count.map(place).transpose()?);
            let call = rhi::Indirect::new(&buffer, offset).draws(draws);
            let call = count.as_ref().map_or(call, |(buffer, bytes)| call.count(buffer, bytes.start));
            match kind {
                Draw::Plain => raw.draw_indirect(call),
                Draw::Indexed => raw.draw_indexed_indirect(call),
                Draw::Mesh => raw.draw_mesh_indirect(call),
            }
            Ok(())
        });
    }
}
