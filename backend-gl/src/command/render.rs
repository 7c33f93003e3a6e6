//! Render passes.

use super::{
    List,
    bindings::Bindings,
    index_guard::{self, Span},
};
use crate::{
    context::Context,
    convert,
    framebuffer::{Attachment, Targets},
    gpu::Gpu,
    pipeline::{MAX_STREAMS, RenderPipeline},
    state::{MAX_COLORS, changes},
};
use glow::HasContext;
use rhi_abi::{
    Command, Encoding,
    command::*,
    sdk::{Error, Result},
};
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
    gpu.framebuffers.bind(&gpu.context, &targets)?;
    gpu.state.reset(&gpu.context);
    let is_srgb = |color: &ColorAttachment| color.view.present().is_some_and(|id| list.view(id).format.is_srgb());
    let stops_encoding = gpu.context.workarounds.encode_srgb_by_pass && !colors.iter().any(is_srgb);
    if stops_encoding {
        // SAFETY: the context is current.
        unsafe { gpu.context.gl.disable(glow::FRAMEBUFFER_SRGB) };
    }
    clear(&gpu.context, list, begin, colors);
    gpu.state.set_stencil_reference(&gpu.context, 0);
    let [width, height] = begin.size.map(|side| side as i32);
    // SAFETY: the context is current.
    unsafe {
        let gl = &gpu.context.gl;
        gl.viewport(0, 0, width, height);
        gl.depth_range_f64(0.0, 1.0);
        gl.blend_color(0.0, 0.0, 0.0, 0.0);
    }
    let mut pass = Pass::new();
    loop {
        *commands = pass.frequent(gpu, list, commands.clone())?;
        match commands.next() {
            Some(Command::SetRenderPipeline(set)) => pass.set_pipeline(gpu, list.render_pipeline(set.pipeline)),
            Some(Command::DrawIndexed(draw)) => pass.draw_guarded(gpu, draw, pass.index_offset)?,
            Some(Command::DrawIndirect(draw)) if draw.indexed != 0 && gpu.index_guard.is_some() => {
                pass.draw_indirect_guarded(gpu, list.buffer(draw.buffer).name, draw)?;
            }
            Some(Command::DrawIndirect(draw)) => pass.draw_indirect(gpu, list.buffer(draw.buffer).name, draw),
            Some(Command::EndRenderPass(_)) | None => break,
            Some(other) => set_dynamic(gpu, list, begin, other)?,
        }
    }
    finish(gpu, list, begin, colors, &targets)?;
    if stops_encoding {
        // SAFETY: the context is current.
        unsafe { gpu.context.gl.enable(glow::FRAMEBUFFER_SRGB) };
    }
    Ok(())
}

#[inline(never)]
fn set_dynamic(gpu: &mut Gpu, list: List, begin: &BeginRenderPass, command: Command) -> Result<()> {
    let gl = &gpu.context.gl;
    // SAFETY: the context is current.
    unsafe {
        match command {
            Command::SetViewport(&SetViewport { origin: [x, y], size: [width, height], depth: [near, far] }) => {
                gl.viewport_f32_slice(0, 1, &[[x, y, width, height]]);
                gl.depth_range_f64(near.into(), far.into());
            }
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

type Stream = (Option<glow::Buffer>, i32);

struct Pass<'a> {
    bindings: Bindings<'a>,
    pipeline: Option<&'a RenderPipeline>,
    topology: u32,
    /// A vertex buffer is bound along with its stride, which is the pipeline's, so it waits for the draw.
    strides: &'a [(usize, i32)],
    streams: [Stream; MAX_STREAMS],
    stream_sizes: [u64; MAX_STREAMS],
    bound_streams: [Option<(Stream, i32)>; MAX_STREAMS],
    stale_streams: bool,
    index_buffer: Option<glow::Buffer>,
    index_type: u32,
    index_bytes: u32,
    index_offset: u32,
    /// The program's uniform for the first instance, if it needs one, and what that is known to hold.
    first_instance: Option<(&'a glow::UniformLocation, Option<[u32; 2]>)>,
}

impl<'a> Pass<'a> {
    fn new() -> Self {
        Self {
            bindings: Bindings::new(),
            pipeline: None,
            topology: glow::TRIANGLES,
            strides: &[],
            streams: [(None, 0); MAX_STREAMS],
            stream_sizes: [0; MAX_STREAMS],
            bound_streams: [None; MAX_STREAMS],
            stale_streams: false,
            index_buffer: None,
            index_type: glow::UNSIGNED_INT,
            index_bytes: 4,
            index_offset: 0,
            first_instance: None,
        }
    }

    /// Runs the commands that may come with every draw, up to any other.
    #[inline(never)]
    fn frequent(&mut self, gpu: &Gpu, list: List<'a>, mut commands: Commands<'a>) -> Result<Commands<'a>> {
        let is_robust = gpu.index_guard.is_none();
        loop {
            if let Some((set, offsets)) = commands.next_if::<SetBindGroup>() {
                self.bindings.set_group(&gpu.context, set.index, list.bind_group(set.group), offsets);
            } else if let Some((draw, _)) = commands.next_if() {
                self.draw(gpu, draw);
            } else if is_robust && let Some((draw, _)) = commands.next_if() {
                self.draw_indexed(&gpu.context, draw, self.index_type, self.index_offset);
            } else if let Some((_, words)) = commands.next_if::<SetImmediates>() {
                self.bindings.set_immediates(words);
            } else if let Some((set, _)) = commands.next_if::<SetVertexBuffer>() {
                self.streams[set.slot as usize] = (Some(list.buffer(set.buffer).name), set.offset as i32);
                (self.stream_sizes[set.slot as usize], self.stale_streams) = (set.size, true);
            } else if let Some((set, _)) = commands.next_if() {
                self.set_indices(&gpu.context, list, set)?;
            } else {
                return Ok(commands);
            }
        }
    }

    fn set_pipeline(&mut self, gpu: &mut Gpu, pipeline: &'a RenderPipeline) {
        self.bindings.set_program(&gpu.context, &pipeline.program);
        gpu.state.set(&gpu.context, &pipeline.fixed);
        gpu.state.set_attributes(&gpu.context, &pipeline.attributes);
        (self.topology, self.strides, self.stale_streams) = (pipeline.topology, &pipeline.streams, true);
        self.pipeline = Some(pipeline);
        self.first_instance = pipeline.program.first_instance.as_ref().map(|location| (location, None));
    }

    fn set_indices(&mut self, context: &Context, list: List, set: &SetIndexBuffer) -> Result<(), Error> {
        self.index_type = convert::index_type(set.format)?;
        (self.index_bytes, self.index_offset) = (set.format.bytes(), set.offset as u32);
        self.index_buffer = Some(list.buffer(set.buffer).name);
        // SAFETY: the context is current.
        unsafe { context.gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, self.index_buffer) }
        Ok(())
    }

    /// `first_instance` is the value of [`crate::shader::FIRST_INSTANCE`].
    #[inline(always)]
    fn flush(&mut self, context: &Context, first_instance: [u32; 2]) {
        self.bindings.flush(context);
        if self.stale_streams {
            self.stale_streams = false;
            for &(slot, stride) in self.strides {
                let stream @ (buffer, offset) = self.streams[slot];
                if changes(&mut self.bound_streams[slot], Some((stream, stride))) {
                    // SAFETY: the context is current.
                    unsafe { context.gl.bind_vertex_buffer(slot as u32, buffer, offset, stride) }
                }
            }
        }
        if let Some((location, known)) = &mut self.first_instance
            && changes(known, Some(first_instance))
        {
            // SAFETY: the context is current, and so is the location's program.
            unsafe { context.gl.uniform_2_u32(Some(location), first_instance[0], first_instance[1]) }
        }
    }

    #[inline(always)]
    fn draw(&mut self, gpu: &Gpu, &Draw { vertices, instances, first_vertex, first_instance }: &Draw) {
        self.flush(&gpu.context, [first_instance, 0]);
        if (vertices | instances | first_vertex) > i32::MAX as u32 {
            return self.draw_unsigned(gpu, [vertices, instances, first_vertex, first_instance]);
        }
        let (gl, first, count, instances) = (&gpu.context.gl, first_vertex as i32, vertices as i32, instances as i32);
        // SAFETY: the context is current, and the host has checked the ranges.
        unsafe {
            match (instances, first_instance) {
                (1, 0) => gl.draw_arrays(self.topology, first, count),
                _ => gl.draw_arrays_instanced_base_instance(self.topology, first, count, instances, first_instance),
            }
        }
    }

    /// A direct draw takes signed numbers, and an indirect one unsigned.
    #[cold]
    fn draw_unsigned(&self, gpu: &Gpu, arguments: [u32; 4]) {
        let gl = &gpu.context.gl;
        // SAFETY: the context is current, and the scratch buffer has room for the arguments.
        unsafe {
            gl.bind_buffer(glow::DRAW_INDIRECT_BUFFER, Some(gpu.scratch));
            gl.buffer_sub_data_u8_slice(glow::DRAW_INDIRECT_BUFFER, 0, arguments.map(u32::to_ne_bytes).as_flattened());
            gl.draw_arrays_indirect_offset(self.topology, 0);
        }
    }

    #[inline(always)]
    fn draw_indexed(&mut self, context: &Context, draw: &DrawIndexed, index_type: u32, index_offset: u32) {
        self.flush(context, [draw.first_instance, 0]);
        // SAFETY: the context is current, and the host has checked that an index buffer holds the range.
        unsafe {
            context.gl.draw_elements_instanced_base_vertex_base_instance(
                self.topology,
                draw.indices as i32,
                index_type,
                (index_offset + draw.first_index * self.index_bytes) as i32,
                draw.instances as i32,
                draw.base_vertex,
                draw.first_instance,
            )
        }
    }

    /// How many vertices the buffers hold, if the pipeline steps through any.
    fn vertex_limit(&self, pipeline: &RenderPipeline) -> Option<u32> {
        let limits = pipeline.attributes.iter().filter(|attribute| !attribute.per_instance).filter_map(|attribute| {
            let &(slot, stride) = pipeline.streams.iter().find(|(slot, _)| *slot == attribute.slot as usize)?;
            match self.stream_sizes[slot].checked_sub((attribute.offset + attribute.bytes).into()) {
                Some(rest) => Some(rest.checked_div(stride as u64)? as u32 + 1),
                None => Some(0),
            }
        });
        limits.min()
    }

    /// An indexed draw where the context is not robust. Its first index counts from `index_offset`.
    fn draw_guarded(&mut self, gpu: &mut Gpu, draw: &DrawIndexed, index_offset: u32) -> Result<()> {
        let Gpu { context, index_guard, .. } = gpu;
        let (Some(guard), Some(pipeline), Some(buffer)) = (index_guard, self.pipeline, self.index_buffer) else {
            return Ok(());
        };
        let (count, index_bytes, restarts) = (draw.indices, self.index_bytes, pipeline.fixed.raster.restart);
        let span = Span { offset: index_offset + draw.first_index * index_bytes, count, index_bytes, restarts };
        let replacement = match self.vertex_limit(pipeline) {
            Some(0) => return Ok(()),
            Some(vertices) => guard.replacement(context, buffer, span, draw.base_vertex, vertices)?,
            None => None,
        };
        let Some(indices) = replacement else {
            self.draw_indexed(context, draw, self.index_type, index_offset);
            return Ok(());
        };
        let draw = DrawIndexed { first_index: 0, base_vertex: 0, ..*draw };
        index_guard::with_indices(context, buffer, &indices, || {
            self.draw_indexed(context, &draw, glow::UNSIGNED_INT, 0)
        })
    }

    fn draw_indirect_guarded(&mut self, gpu: &mut Gpu, buffer: glow::Buffer, draw: &DrawIndirect) -> Result<()> {
        const STRIDE: usize = INDIRECT_STRIDE as usize;
        // SAFETY: the context is current.
        unsafe { gpu.context.gl.bind_buffer(glow::DRAW_INDIRECT_BUFFER, Some(buffer)) }
        let size = draw.draws as usize * STRIDE;
        let records = index_guard::read_bound(&gpu.context, glow::DRAW_INDIRECT_BUFFER, draw.offset as u32, size)?;
        for record in records.as_chunks::<STRIDE>().0 {
            let words = record[INDIRECT_ARGUMENTS as usize..].as_chunks().0;
            let [indices, instances, first_index, base_vertex, first_instance] =
                std::array::from_fn(|word| u32::from_ne_bytes(words[word]));
            let base_vertex = base_vertex.cast_signed();
            if indices > 0 {
                // A record's first index counts from the start of the buffer.
                self.draw_guarded(
                    gpu,
                    &DrawIndexed { indices, instances, first_index, base_vertex, first_instance },
                    0,
                )?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn draw_indirect(&mut self, gpu: &Gpu, buffer: glow::Buffer, draw: &DrawIndirect) {
        const STRIDE: i32 = INDIRECT_STRIDE as i32;
        let Context { gl, more, .. } = &gpu.context;
        self.flush(&gpu.context, [0, 1]);
        let (topology, index_type, indexed) = (self.topology, self.index_type, draw.indexed != 0);
        let arguments = |record: u64| (record + u64::from(INDIRECT_ARGUMENTS)) as usize;
        let counted = more.multi_draw_arrays_indirect_count.zip(more.multi_draw_elements_indirect_count);
        // SAFETY: the context is current, the offsets are into bound buffers, and the host has checked the records.
        unsafe {
            gl.bind_buffer(glow::DRAW_INDIRECT_BUFFER, Some(buffer));
            let uncounted = |record, draws| match indexed {
                true => (more.multi_draw_elements_indirect)(topology, index_type, arguments(record), draws, STRIDE),
                false => (more.multi_draw_arrays_indirect)(topology, arguments(record), draws, STRIDE),
            };
            if self.first_instance.is_some() {
                // The shader cannot ask for the first instance, so each record's is copied to where it can read it.
                gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(gpu.scratch));
                for record in (draw.offset..).step_by(STRIDE as usize).take(draw.draws as usize) {
                    gl.copy_buffer_sub_data(
                        glow::DRAW_INDIRECT_BUFFER,
                        glow::COPY_WRITE_BUFFER,
                        record as i32 + 4,
                        0,
                        4,
                    );
                    uncounted(record, 1);
                }
            } else if let Some((arrays, elements)) = counted.filter(|_| draw.count_offset != u64::MAX) {
                let (first, count, most) = (arguments(draw.offset), draw.count_offset as isize, draw.draws as i32);
                gl.bind_buffer(glow::PARAMETER_BUFFER, Some(buffer));
                match indexed {
                    true => elements(topology, index_type, first, count, most, STRIDE),
                    false => arrays(topology, first, count, most, STRIDE),
                }
                // Mesa 22 would take a count from it for the draws that have none.
                gl.bind_buffer(glow::PARAMETER_BUFFER, None);
            } else {
                uncounted(draw.offset, draw.draws as i32);
            }
        }
    }
}
