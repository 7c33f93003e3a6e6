//! Render passes.

use super::{
    Signature, Slots,
    draws::{Draw, draw_calls},
    encoder::OpenPass,
    pass::Pass,
    script::{Render, play},
    targets::Targets,
};
use crate::{convert, object::valid, resource::QuerySet};
use std::{fmt, mem, sync::Arc};
use wgpu::custom::*;

pub(super) struct RenderPass {
    open: OpenPass,
    pass: Pass<Render>,
    signature: Signature,
    targets: Targets,
    occlusion_queries: Option<Arc<QuerySet>>,
    /// Its origin and size. `rhi` has no empty viewport, so an empty scissor stands in for one.
    scissor: [[u32; 2]; 2],
    is_viewport_empty: bool,
}

impl RenderPass {
    pub fn begin(open: OpenPass, desc: &wgpu::RenderPassDescriptor) -> Self {
        let (mut pass, mut targets, mut signature) = <(Pass<Render>, Targets, Signature)>::default();
        let mut occlusion_queries = None;
        pass.attempt("begin_render_pass", |pass| {
            (targets, signature) = Targets::new(desc)?;
            let Some(set) = desc.occlusion_query_set else { return Ok(()) };
            let set = valid::<Arc<QuerySet>>(set.as_custom())?;
            ensure!(set.kind == rhi::QueryKind::Occlusion, "the `occlusion_query_set` holds other queries");
            pass.script.uses.add(set);
            occlusion_queries = Some(set.clone());
            Ok(())
        });
        let scissor = [[0; 2], targets.size()];
        Self { open, pass, signature, targets, occlusion_queries, scissor, is_viewport_empty: false }
    }

    fn apply_scissor(&mut self) {
        let ([origin, size], is_hidden) = (self.scissor, self.is_viewport_empty);
        self.pass.script.push(move |target| {
            target.set_scissor(origin, size);
            if is_hidden {
                target.set_scissor([0; 2], [0; 2]);
            }
        });
    }
}

impl Drop for RenderPass {
    fn drop(&mut self) {
        let (script, mut targets) = (self.pass.take_script(), mem::take(&mut self.targets));
        self.open.end(|recording| {
            let mut script = script.finish()?;
            targets.join(&mut script.uses);
            let drawn = targets.clone();
            recording.discarded.forget_cleared(&targets);
            recording.add(&script.uses, move |list| list.render(&drawn.as_rhi(), |pass| play(pass, &script.steps)));
            recording.discarded.note(targets, &mut recording.script);
            Ok(())
        });
    }
}

impl RenderPassInterface for RenderPass {
    draw_calls!();

    fn set_blend_constant(&mut self, color: wgpu::Color) {
        self.pass.script.push(move |target| target.set_blend_constant(convert::color(color)));
    }

    fn set_stencil_reference(&mut self, reference: u32) {
        self.pass.script.push(move |target| target.set_stencil_reference(reference as u8));
    }

    fn set_scissor_rect(&mut self, x: u32, y: u32, width: u32, height: u32) {
        self.scissor = [[x, y], [width, height]];
        self.apply_scissor();
    }

    fn set_viewport(&mut self, x: f32, y: f32, width: f32, height: f32, near: f32, far: f32) {
        let size = [width, height].map(|side| if side == 0.0 { 1.0 } else { side });
        self.pass.script.push(move |target| target.set_viewport([x, y], size, near..far));
        let is_empty = width == 0.0 || height == 0.0;
        if mem::replace(&mut self.is_viewport_empty, is_empty) != is_empty {
            self.apply_scissor();
        }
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
        self.pass.attempt("begin_occlusion_query", |pass| {
            let set =
                self.occlusion_queries.as_ref().ok_or_else(|| invalid!("the pass has no `occlusion_query_set`"))?;
            let set = set.queries(query, 1)?;
            pass.script.begin_query(
                rhi::QueryKind::Occlusion,
                Box::new(move |target, inside| {
                    target.occlusion_query(&set, query, |target| play(target, inside));
                }),
            )
        });
    }

    fn end_occlusion_query(&mut self) {
        self.pass.attempt("end_occlusion_query", |pass| pass.script.end_query(rhi::QueryKind::Occlusion));
    }

    fn insert_debug_marker(&mut self, name: &str) {
        self.pass.script.marker(name);
    }

    fn push_debug_group(&mut self, name: &str) {
        self.pass.script.push_group(name);
    }

    fn pop_debug_group(&mut self) {
        self.pass.script.pop_group();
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

    fn draw_mesh_tasks(&mut self, x: u32, y: u32, z: u32) {
        self.pass.script.check("draw_mesh_tasks", self.pass.check_ready(Slots::default()));
        self.pass.script.push(move |target| target.draw_mesh([x, y, z]));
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
        write!(f, "a render pass of {:?}", self.pass)
    }
}
