//! Render passes.

use super::{List, draw::Pass};
use crate::{
    context::Context,
    framebuffer::{Attachment, Targets},
    gpu::Gpu,
    state::MAX_COLORS,
};
use glow::HasContext;
use rhi_abi::{Command, Encoding, command::*, sdk::Result};
use smallvec::SmallVec;

pub(super) fn run<'a>(
    gpu: &mut Gpu,
    list: List<'a>,
    commands: &mut Commands<'a>,
    begin: &BeginRenderPass,
    colors: &[ColorAttachment],
) -> Result<()> {
    let mut targets =
        Targets { depth: begin.depth.view.present().map(|id| list.view(id).attachment), ..Targets::default() };
    for (target, color) in targets.colors.iter_mut().zip(colors) {
        *target = color
            .view
            .present()
            .map(|id| list.view(id).attachment)
            .map(|whole| Attachment { layer: whole.layer + color.slice, ..whole });
    }
    let drawn = colors.iter().flat_map(|color| [color.view, color.resolve]).filter_map(ObjectId::present);
    let mirrors = drawn.filter_map(|id| list.view(id).drawn.as_deref());
    mirrors.clone().for_each(|mirror| mirror.refresh(&gpu.context));
    gpu.framebuffers.bind(&gpu.context, &targets)?;
    gpu.state.reset(&gpu.context);
    let is_srgb = |color: &ColorAttachment| color.view.present().is_some_and(|id| list.view(id).format.is_srgb());
    let stops_encoding = gpu.context.workarounds.encode_srgb_by_pass && !colors.iter().any(is_srgb);
    if stops_encoding {
        gpu.context.encode_srgb(false);
    }
    clear(&gpu.context, list, begin, colors);
    gpu.state.set_stencil_reference(&gpu.context, 0);
    gpu.context.cover(begin.size);
    // SAFETY: the context is current.
    unsafe { gpu.context.gl.blend_color(0.0, 0.0, 0.0, 0.0) };
    let mut pass = Pass::new();
    loop {
        *commands = pass.frequent(gpu, list, commands.clone())?;
        match commands.next() {
            Some(Command::SetRenderPipeline(set)) => pass.set_pipeline(gpu, list.render_pipeline(set.pipeline)),
            Some(Command::SetViewport(set)) => pass.set_viewport(&gpu.context, set),
            Some(Command::Draw(draw)) => pass.draw_carefully(gpu, draw)?,
            Some(Command::DrawIndexed(draw)) => pass.draw_indexed_carefully(gpu, draw, pass.index_offset)?,
            Some(Command::DrawIndirect(draw)) => pass.draw_indirect(gpu, list.buffer(draw.buffer).name, draw)?,
            Some(Command::EndRenderPass(_)) | None => break,
            Some(other) => set_dynamic(gpu, list, begin, other)?,
        }
    }
    finish(gpu, list, begin, colors, &targets)?;
    if stops_encoding {
        gpu.context.encode_srgb(true);
    }
    pass.bindings.write_back(&gpu.context);
    mirrors.for_each(|mirror| mirror.write_back(&gpu.context));
    Ok(())
}

#[inline(never)]
fn set_dynamic(gpu: &mut Gpu, list: List, begin: &BeginRenderPass, command: Command) -> Result<()> {
    let gl = &gpu.context.gl;
    // SAFETY: the context is current.
    unsafe {
        match command {
            Command::SetScissor(&SetScissor { origin: [x, y], size: [width, height] }) => {
                gl.enable(glow::SCISSOR_TEST);
                gl.scissor(x as i32, y as i32, width as i32, height as i32);
            }
            Command::SetBlendConstant(&SetBlendConstant { color: [red, green, blue, alpha] }) => {
                gl.blend_color(red, green, blue, alpha);
                if gpu.context.workarounds.flush_after_blend_constant {
                    gl.flush();
                }
            }
            Command::SetStencilReference(set) => gpu.state.set_stencil_reference(&gpu.context, set.reference),
            Command::BeginOcclusionQuery(it) => list.query_set(begin.occlusion_queries).begin(&gpu.context, it.query),
            Command::EndOcclusionQuery(_) => list.query_set(begin.occlusion_queries).end(&gpu.context),
            other => return gpu.anywhere(list, other),
        }
    }
    Ok(())
}

fn clear(Context { gl, .. }: &Context, list: List, begin: &BeginRenderPass, colors: &[ColorAttachment]) {
    // SAFETY: the context is current, and each call gets as many values as its buffer takes.
    unsafe {
        for (index, color) in (0..).zip(colors).filter(|(_, color)| color.load == LoadOp::Clear) {
            match color.view.present().map(|id| list.view(id).format.encoding()) {
                Some(Encoding::Uint) => gl.clear_buffer_u32_slice(glow::COLOR, index, &color.clear),
                Some(Encoding::Sint) => {
                    gl.clear_buffer_i32_slice(glow::COLOR, index, &color.clear.map(u32::cast_signed))
                }
                Some(_) => gl.clear_buffer_f32_slice(glow::COLOR, index, &color.clear.map(f32::from_bits)),
                None => {}
            }
        }
        let DepthAttachment { clear_depth: depth, clear_stencil: stencil, depth_load, stencil_load, .. } = begin.depth;
        match (depth_load, stencil_load) {
            (LoadOp::Clear, LoadOp::Clear) => {
                gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, depth, stencil as i32)
            }
            (LoadOp::Clear, _) => gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[depth]),
            (_, LoadOp::Clear) => gl.clear_buffer_i32_slice(glow::STENCIL, 0, &[stencil as i32]),
            _ => {}
        }
    }
}

/// Resolves, and then discards.
fn finish(
    gpu: &mut Gpu,
    list: List,
    begin: &BeginRenderPass,
    colors: &[ColorAttachment],
    targets: &Targets,
) -> Result<()> {
    let Gpu { context, framebuffers, state, .. } = gpu;
    let [width, height] = begin.size.map(|side| side as i32);
    let mut discarded = SmallVec::<[u32; MAX_COLORS + 2]>::new();
    for ((place, color), source) in (glow::COLOR_ATTACHMENT0..).zip(colors).zip(targets.colors) {
        let Some(source) = source else { continue };
        if let Some(resolve) = color.resolve.present() {
            state.reset(context);
            let source = framebuffers.bind(context, &Targets::color(source))?;
            framebuffers.bind(context, &Targets::color(list.view(resolve).attachment))?;
            // SAFETY: the context is current.
            unsafe {
                context.gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(source));
                context.gl.blit_framebuffer(
                    0,
                    0,
                    width,
                    height,
                    0,
                    0,
                    width,
                    height,
                    glow::COLOR_BUFFER_BIT,
                    glow::NEAREST,
                )
            }
        }
        discarded.extend((color.store == StoreOp::Discard).then_some(place));
    }
    discarded.extend((begin.depth.depth_store == StoreOp::Discard).then_some(glow::DEPTH_ATTACHMENT));
    discarded.extend((begin.depth.stencil_store == StoreOp::Discard).then_some(glow::STENCIL_ATTACHMENT));
    if !discarded.is_empty() {
        framebuffers.bind(context, targets)?;
        // SAFETY: the context is current.
        unsafe { context.gl.invalidate_framebuffer(glow::DRAW_FRAMEBUFFER, &discarded) }
    }
    Ok(())
}
