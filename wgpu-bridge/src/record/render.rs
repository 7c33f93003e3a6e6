//! Render passes.

use super::{
    Signature, Slots,
    draws::{Draw, draw_calls},
    encoder::{Encoder, OpenPass},
    pass::{Pass, pass_calls},
    targets::Targets,
};
use crate::{convert, object::valid, resource::QuerySet};
use rhi::QueryKind;
use std::{fmt, sync::Arc};
use wgpu::custom::*;

pub(super) struct RenderPass {
    open: OpenPass,
    pass: Pass<rhi::RenderPass<'static>>,
    signature: Signature,
    targets: Targets,
    occlusion_queries: Option<Arc<QuerySet>>,
}

impl RenderPass {
    pub fn begin(encoder: &Encoder, desc: &wgpu::RenderPassDescriptor) -> Self {
        let timestamps = desc.timestamp_writes.as_ref();
        let timestamps =
            timestamps.map(|it| (it.query_set, [it.beginning_of_pass_write_index, it.end_of_pass_write_index]));
        let (mut targets, mut signature, mut occlusion_queries) = Default::default();
        let (open, pass) = encoder.open_pass(desc.label, timestamps, |recording| {
            (targets, signature) = Targets::new(desc, &mut recording.uses)?;
            if let Some(set) = desc.occlusion_query_set {
                let set = valid::<Arc<QuerySet>>(set.as_custom())?;
                ensure!(set.kind == QueryKind::Occlusion, "the `occlusion_query_set` holds other queries");
                recording.uses.add(set);
                occlusion_queries = Some(set.clone());
            }
            Ok(recording.lend()?.begin_render(&targets.as_rhi()))
        });
        Self { open, pass, signature, targets, occlusion_queries }
    }
}

impl Drop for RenderPass {
    fn drop(&mut self) {
        self.open.end(&mut self.pass, rhi::RenderPass::end, |recording| self.targets.discard(recording));
    }
}

impl RenderPassInterface for RenderPass {
    draw_calls!();
    pass_calls!();

    fn set_blend_constant(&mut self, color: wgpu::Color) {
        self.pass.forward(|raw| raw.set_blend_constant(convert::color(color)));
    }

    fn set_stencil_reference(&mut self, reference: u32) {
        self.pass.forward(|raw| raw.set_stencil_reference(reference as u8));
    }

    fn set_scissor_rect(&mut self, x: u32, y: u32, width: u32, height: u32) {
        self.pass.forward(|raw| raw.set_scissor([x, y], [width, height]));
    }

    fn set_viewport(&mut self, x: f32, y: f32, width: f32, height: f32, near: f32, far: f32) {
        self.pass.forward(|raw| raw.set_viewport([x, y], [width, height], near..far));
    }

    fn multi_draw_indirect(&mut self, buffer: &DispatchBuffer, offset: u64, draws: u32) {
        self.pass.draw_indirect(Draw::Plain, (buffer, offset), draws, None);
    }

    fn multi_draw_indexed_indirect(&mut self, buffer: &DispatchBuffer, offset: u64, draws: u32) {
        self.pass.draw_indirect(Draw::Indexed, (buffer, offset), draws, None);
    }

    fn multi_draw_indirect_count(
        &mut self,
        buffer: &DispatchBuffer,
        offset: u64,
        count: &DispatchBuffer,
        at: u64,
        most: u32,
    ) {
        self.pass.draw_indirect(Draw::Plain, (buffer, offset), most, Some((count, at)));
    }

    fn multi_draw_indexed_indirect_count(
        &mut self,
        buffer: &DispatchBuffer,
        offset: u64,
        count: &DispatchBuffer,
        at: u64,
        most: u32,
    ) {
        self.pass.draw_indirect(Draw::Indexed, (buffer, offset), most, Some((count, at)));
    }

    fn execute_bundles(&mut self, bundles: &mut dyn Iterator<Item = &DispatchRenderBundle>) {
        self.pass.execute_bundles(bundles, &self.signature);
    }

    fn begin_occlusion_query(&mut self, query: u32) {
        self.pass.attempt("begin_occlusion_query", |raw, state| {
            let set =
                self.occlusion_queries.as_ref().ok_or_else(|| invalid!("the pass has no `occlusion_query_set`"))?;
            let set = set.queries(query, 1)?;
            state.nesting.begin_query(QueryKind::Occlusion).map(|()| raw.begin_occlusion_query(&set, query))
        });
    }

    fn end_occlusion_query(&mut self) {
        self.pass.attempt("end_occlusion_query", |raw, state| {
            state.nesting.end_query(raw, QueryKind::Occlusion, rhi::RenderPass::end_occlusion_query)
        });
    }

    fn draw_mesh_tasks(&mut self, x: u32, y: u32, z: u32) {
        self.pass.attempt("draw_mesh_tasks", |raw, state| {
            state.check_ready(Slots::default()).map(|()| raw.draw_mesh([x, y, z]))
        });
    }

    fn draw_mesh_tasks_indirect(&mut self, buffer: &DispatchBuffer, offset: u64) {
        self.multi_draw_mesh_tasks_indirect(buffer, offset, 1);
    }

    fn multi_draw_mesh_tasks_indirect(&mut self, buffer: &DispatchBuffer, offset: u64, draws: u32) {
        self.pass.draw_indirect(Draw::Mesh, (buffer, offset), draws, None);
    }

    fn multi_draw_mesh_tasks_indirect_count(
        &mut self,
        buffer: &DispatchBuffer,
        offset: u64,
        count: &DispatchBuffer,
        at: u64,
        most: u32,
    ) {
        self.pass.draw_indirect(Draw::Mesh, (buffer, offset), most, Some((count, at)));
    }
}

impl fmt::Debug for RenderPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a render pass")
    }
}
