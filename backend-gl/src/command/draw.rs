//! The draws of a render pass, and what they wait to bind.

use super::{List, bindings::Bindings, index_guard::Span, reorder};
use crate::{
    context::Context,
    convert,
    gpu::Gpu,
    pipeline::{MAX_STREAMS, RenderPipeline},
    resource::Buffer,
    state::changes,
};
use glow::HasContext;
use rhi_abi::{command::*, sdk::Result};

type Stream = (Option<glow::Buffer>, i32);

pub(super) struct Pass<'a> {
    pub bindings: Bindings<'a>,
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
    pub index_offset: u32,
    /// Whether the pipeline's draws need more than the driver's one call.
    is_careful: bool,
    /// The value of [`crate::shader::VIEWPORT`].
    viewport: [f32; 4],
    /// The program's uniform for the first instance, if it needs one, and what that is known to hold.
    first_instance: Option<(&'a glow::UniformLocation, Option<[u32; 2]>)>,
}

impl<'a> Pass<'a> {
    pub fn new() -> Self {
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
            is_careful: false,
            viewport: [0.0; 4],
            first_instance: None,
        }
    }

    /// Runs the commands that may come with every draw, up to any other.
    #[inline(never)]
    pub fn frequent(&mut self, gpu: &Gpu, list: List<'a>, mut commands: Commands<'a>) -> Result<Commands<'a>> {
        let (is_plain, is_robust) = (!self.is_careful, !self.is_careful && gpu.index_guard.is_none());
        loop {
            if let Some((set, offsets)) = commands.next_if::<SetBindGroup>() {
                self.bindings.set_group(&gpu.context, set.index, list.bind_group(set.group), offsets);
            } else if is_plain && let Some((draw, _)) = commands.next_if() {
                self.draw(gpu, draw);
            } else if is_robust && let Some((draw, _)) = commands.next_if() {
                self.draw_indexed(&gpu.context, draw, self.index_type, self.index_offset);
            } else if let Some((_, words)) = commands.next_if::<SetImmediates>() {
                self.bindings.set_immediates(words);
                // They are mostly set for one draw, which is so cheap that the tests above would show.
                if is_plain && let Some((draw, _)) = commands.next_if() {
                    self.draw(gpu, draw);
                }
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

    pub fn set_pipeline(&mut self, gpu: &mut Gpu, pipeline: &'a RenderPipeline) {
        self.bindings.set_program(&gpu.context, &pipeline.program);
        gpu.state.set(&gpu.context, &pipeline.fixed);
        gpu.state.set_attributes(&gpu.context, &pipeline.attributes);
        (self.topology, self.strides, self.stale_streams) = (pipeline.topology, &pipeline.streams, true);
        self.pipeline = Some(pipeline);
        self.first_instance = pipeline.program.first_instance.as_ref().map(|location| (location, None));
        self.is_careful = pipeline.reorders || gpu.context.abilities.lacks_base_instance;
        self.correct_viewport(&gpu.context);
    }

    pub fn set_viewport(&mut self, context: &Context, &SetViewport { origin, size, depth }: &SetViewport) {
        let gl = &context.gl;
        // SAFETY: the context is current.
        unsafe { gl.depth_range_f32(depth[0], depth[1]) };
        if !context.abilities.lacks_fractional_viewports {
            // SAFETY: as above.
            return unsafe { gl.viewport_f32_slice(0, 1, &[[origin[0], origin[1], size[0], size[1]]]) };
        }
        // The driver is given the pixels whose centres are inside, and the vertex shader makes up the difference.
        let [(x, width), (y, height)] = [0, 1].map(|axis| {
            let [start, end] = [origin[axis], origin[axis] + size[axis]].map(|edge| (edge - 0.5).ceil());
            let whole = (end - start).max(1.0);
            self.viewport[axis] = size[axis] / whole - 1.0;
            self.viewport[axis + 2] = (2.0 * (origin[axis] - start) + size[axis]) / whole - 1.0;
            (start as i32, (end - start) as i32)
        });
        // SAFETY: as above.
        unsafe { gl.viewport(x, y, width, height) };
        self.correct_viewport(context);
    }

    fn correct_viewport(&self, context: &Context) {
        if let Some(location) = self.pipeline.and_then(|pipeline| pipeline.program.viewport.as_ref()) {
            // SAFETY: the context is current, and so is the location's program.
            unsafe { context.gl.uniform_4_f32_slice(Some(location), &self.viewport) }
        }
    }

    #[inline(always)]
    fn set_indices(&mut self, context: &Context, list: List, set: &SetIndexBuffer) -> Result<()> {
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
        if self.bindings.is_stale() {
            self.bindings.flush(context);
        }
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
        let (count, start) = (draw.indices as i32, (index_offset + draw.first_index * self.index_bytes) as i32);
        // SAFETY: the context is current, and the host has checked that an index buffer holds the range.
        unsafe {
            if (draw.instances, draw.base_vertex, draw.first_instance) == (1, 0, 0) {
                return context.gl.draw_elements(self.topology, count, index_type, start);
            }
            context.gl.draw_elements_instanced_base_vertex_base_instance(
                self.topology,
                count,
                index_type,
                start,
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

    /// Readies a draw on any driver, and gives the first instance that is left for the call to name.
    fn flush_instances(&mut self, context: &Context, first_instance: u32) -> u32 {
        self.flush(context, [first_instance, 0]);
        let Some(pipeline) = self.pipeline.filter(|_| context.abilities.lacks_base_instance) else {
            return first_instance;
        };
        for &(slot, stride) in self.strides {
            if pipeline.attributes.iter().any(|attribute| attribute.per_instance && attribute.slot as usize == slot) {
                let (buffer, offset) = self.streams[slot];
                let offset = offset.wrapping_add(stride.wrapping_mul(first_instance as i32));
                if changes(&mut self.bound_streams[slot], Some(((buffer, offset), stride))) {
                    // SAFETY: the context is current, and the host has checked that the buffer holds the instances.
                    unsafe { context.gl.bind_vertex_buffer(slot as u32, buffer, offset, stride) }
                }
            }
        }
        0
    }

    /// Draws from the buffer that is bound for indices, on any driver.
    fn draw_bound(&mut self, context: &Context, topology: u32, draw: &DrawIndexed, index_type: u32, start: u32) {
        let (gl, first) = (&context.gl, self.flush_instances(context, draw.first_instance));
        let (count, start, instances, base) =
            (draw.indices as i32, start as i32, draw.instances as i32, draw.base_vertex);
        // SAFETY: the context is current, and the index buffer holds the range.
        unsafe {
            match first {
                0 => gl.draw_elements_instanced_base_vertex(topology, count, index_type, start, instances, base),
                _ => gl.draw_elements_instanced_base_vertex_base_instance(
                    topology, count, index_type, start, instances, base, first,
                ),
            }
        }
    }

    /// Draws from the backend's own indices, and binds the program's again.
    fn draw_instead(
        &mut self,
        context: &Context,
        topology: u32,
        (buffer, indices): (glow::Buffer, u32),
        draw: &DrawIndexed,
    ) {
        // SAFETY: the context is current.
        let bind = |buffer| unsafe { context.gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, buffer) };
        bind(Some(buffer));
        self.draw_bound(context, topology, &DrawIndexed { indices, ..*draw }, glow::UNSIGNED_INT, 0);
        bind(self.index_buffer);
    }

    pub fn draw_carefully(&mut self, gpu: &mut Gpu, draw: &Draw) -> Result<()> {
        let &Draw { vertices, instances, first_vertex, first_instance } = draw;
        if self.pipeline.is_some_and(|pipeline| pipeline.reorders) {
            let turned = gpu.reordered.counting(&gpu.context, self.topology, vertices)?;
            let draw =
                DrawIndexed { instances, base_vertex: first_vertex as i32, first_instance, ..Default::default() };
            self.draw_instead(&gpu.context, reorder::list_of(self.topology), turned, &draw);
        } else {
            let (gl, base) = (&gpu.context.gl, self.flush_instances(&gpu.context, first_instance));
            let [first, count, instances] = [first_vertex, vertices, instances].map(u32::cast_signed);
            // SAFETY: the context is current, and the host has checked the ranges.
            unsafe {
                match base {
                    0 => gl.draw_arrays_instanced(self.topology, first, count, instances),
                    _ => gl.draw_arrays_instanced_base_instance(self.topology, first, count, instances, base),
                }
            }
        }
        Ok(())
    }

    /// Its first index counts from `index_offset`.
    pub fn draw_indexed_carefully(&mut self, gpu: &mut Gpu, draw: &DrawIndexed, index_offset: u32) -> Result<()> {
        let Gpu { context, index_guard, reordered, .. } = gpu;
        let (Some(pipeline), Some(buffer)) = (self.pipeline, self.index_buffer) else { return Ok(()) };
        let (count, index_bytes, restarts) = (draw.indices, self.index_bytes, pipeline.fixed.raster.restart);
        let span = Span { offset: index_offset + draw.first_index * index_bytes, count, index_bytes, restarts };
        let replacement = match index_guard.as_mut().and_then(|guard| Some((guard, self.vertex_limit(pipeline)?))) {
            Some((_, 0)) => return Ok(()),
            Some((guard, vertices)) => guard.replacement(context, buffer, span, draw.base_vertex, vertices)?,
            None => None,
        };
        let topology = if pipeline.reorders { reorder::list_of(self.topology) } else { self.topology };
        match replacement {
            Some(indices) => {
                let indices = if pipeline.reorders { reorder::turn(self.topology, &indices) } else { indices };
                let copy = Buffer::holding(context, &indices)?;
                self.draw_instead(
                    context,
                    topology,
                    (copy, indices.len() as u32),
                    &DrawIndexed { base_vertex: 0, ..*draw },
                );
                // SAFETY: the context is current, and OpenGL keeps the storage until the GPU is done with it.
                unsafe { context.gl.delete_buffer(copy) }
            }
            None if pipeline.reorders => {
                self.draw_instead(context, topology, reordered.span(context, self.topology, buffer, span)?, draw);
            }
            None => self.draw_bound(context, topology, draw, self.index_type, span.offset),
        }
        Ok(())
    }

    pub fn draw_indirect(&mut self, gpu: &mut Gpu, buffer: glow::Buffer, draw: &DrawIndirect) -> Result<()> {
        let is_miscounted = gpu.context.workarounds.read_back_instances && self.first_instance.is_some();
        if self.is_careful || is_miscounted || draw.indexed != 0 && gpu.index_guard.is_some() {
            return self.draw_read_back(gpu, buffer, draw);
        }
        self.draw_records(gpu, buffer, draw);
        Ok(())
    }

    fn draw_read_back(&mut self, gpu: &mut Gpu, buffer: glow::Buffer, draw: &DrawIndirect) -> Result<()> {
        const STRIDE: usize = INDIRECT_STRIDE as usize;
        let mut records = vec![0; draw.draws as usize * STRIDE];
        gpu.context.read_buffer(buffer, draw.offset as u32, &mut records)?;
        for record in records.as_chunks::<STRIDE>().0 {
            let words = record[INDIRECT_ARGUMENTS as usize..].as_chunks().0;
            match std::array::from_fn::<_, 5, _>(|word| u32::from_ne_bytes(words[word])) {
                [0, ..] | [_, 0, ..] => {}
                [vertices, instances, first_vertex, first_instance, _] if draw.indexed == 0 => {
                    self.draw_carefully(gpu, &Draw { vertices, instances, first_vertex, first_instance })?;
                }
                [indices, instances, first_index, base_vertex, first_instance] => {
                    let base_vertex = base_vertex.cast_signed();
                    let draw = DrawIndexed { indices, instances, first_index, base_vertex, first_instance };
                    // A record's first index counts from the start of the buffer.
                    self.draw_indexed_carefully(gpu, &draw, 0)?;
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn draw_records(&mut self, gpu: &Gpu, buffer: glow::Buffer, draw: &DrawIndirect) {
        const STRIDE: i32 = INDIRECT_STRIDE as i32;
        let Context { gl, more, .. } = &gpu.context;
        self.flush(&gpu.context, [0, 1]);
        let (topology, index_type, indexed) = (self.topology, self.index_type, draw.indexed != 0);
        let arguments = |record: u64| (record + u64::from(INDIRECT_ARGUMENTS)) as usize;
        let counted = more.multi_draw_arrays_indirect_count.zip(more.multi_draw_elements_indirect_count);
        // SAFETY: the context is current, the offsets are into bound buffers, and the host has checked the records.
        unsafe {
            gl.bind_buffer(glow::DRAW_INDIRECT_BUFFER, Some(buffer));
            let each = (draw.offset..).step_by(STRIDE as usize).take(draw.draws as usize);
            let one = |record| match indexed {
                true => gl.draw_elements_indirect_offset(topology, index_type, arguments(record) as i32),
                false => gl.draw_arrays_indirect_offset(topology, arguments(record) as i32),
            };
            if self.first_instance.is_some() {
                // The shader cannot ask for the first instance, so each record's is copied to where it can read it.
                gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(gpu.scratch));
                for record in each {
                    gl.copy_buffer_sub_data(
                        glow::DRAW_INDIRECT_BUFFER,
                        glow::COPY_WRITE_BUFFER,
                        record as i32 + 4,
                        0,
                        4,
                    );
                    one(record);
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
            } else if let Some((arrays, elements)) =
                more.multi_draw_arrays_indirect.zip(more.multi_draw_elements_indirect)
            {
                match indexed {
                    true => elements(topology, index_type, arguments(draw.offset), draw.draws as i32, STRIDE),
                    false => arrays(topology, arguments(draw.offset), draw.draws as i32, STRIDE),
                }
            } else {
                each.for_each(one);
            }
        }
    }
}
