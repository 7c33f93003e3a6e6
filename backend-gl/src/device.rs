//! The device: each call goes to its thread, unless it needs no OpenGL.

use crate::{
    binding::{BindGroup, BindGroupLayout, PipelineLayout},
    budget::Gauge,
    compiler::Compiler,
    context::{Abilities, Display},
    gpu::Garbage,
    pipeline::{Program, RenderPipeline},
    resource::{Buffer, BufferShape, Image, ImageShape, QuerySet, Sampler, Spares, Texture, View},
    state::MAX_COLORS,
    surface::Surface,
    worker::{Work, Worker},
};
use rhi_abi::{
    command::{BeginStatisticsQuery, EndStatisticsQuery},
    sdk::{self, Aliasing, Binding, Budget, Cache, Clock, Interop, List, Result},
    *,
};
use std::time::Duration;

pub(crate) struct Device {
    /// First, since its context shares that of `worker`.
    pub compiler: Compiler,
    pub worker: Worker,
    pub gauge: Gauge,
    pub abilities: Abilities,
    pub cache: Option<Cache>,
    pub display: Display,
    pub buffers: Spares<BufferShape, Buffer>,
    pub images: Spares<ImageShape, Image>,
}

// SAFETY: a mappable buffer has initialised memory of its whole size, and a serial completes only after the thread has
// run its lists and the GPU has passed a fence behind them.
unsafe impl sdk::Device for Device {
    const SHADER_LANGUAGE: InterfaceId = WGSL;
    const COMMANDS: CommandSet = CommandSet::CORE.with::<BeginStatisticsQuery>().with::<EndStatisticsQuery>();

    type Buffer = Buffer;
    type Texture = Texture;
    type View = View;
    type Sampler = Sampler;
    type QuerySet = QuerySet;
    type BindGroupLayout = BindGroupLayout;
    type BindGroup = BindGroup;
    type PipelineLayout = PipelineLayout;
    type RenderPipeline = RenderPipeline;
    type ComputePipeline = Program;
    type Surface = Surface;
    type List = Option<List<'static, Self>>;

    fn create_buffer(&self, desc: &BufferDesc) -> Result<Buffer> {
        Buffer::new(self, desc)
    }

    fn create_texture(&self, desc: &TextureDesc) -> Result<Texture> {
        Texture::new(self, desc)
    }

    fn create_view(&self, texture: &Texture, desc: &ViewDesc) -> Result<View> {
        View::new(self, texture, desc)
    }

    fn create_sampler(&self, desc: &SamplerDesc) -> Result<Sampler> {
        self.worker.call(|gpu| Sampler::new(&gpu.context, desc))
    }

    fn create_query_set(&self, desc: &QuerySetDesc) -> Result<QuerySet> {
        self.worker.call(|gpu| QuerySet::new(&gpu.context, desc))
    }

    fn create_bind_group_layout(&self, desc: &BindGroupLayoutDesc) -> Result<BindGroupLayout> {
        BindGroupLayout::new(desc.entries.iter())
    }

    fn create_bind_group(
        &self,
        layout: &BindGroupLayout,
        bindings: &[Binding<Self>],
        _: &BindGroupDesc,
    ) -> Result<BindGroup> {
        BindGroup::new(&self.worker, layout, bindings)
    }

    fn create_pipeline_layout(&self, groups: &[&BindGroupLayout], desc: &PipelineLayoutDesc) -> Result<PipelineLayout> {
        let layout = PipelineLayout::new(groups, desc.immediate_size);
        layout.check_fits(&self.abilities)?;
        Ok(layout)
    }

    fn create_render_pipeline(&self, layout: &PipelineLayout, desc: &RenderPipelineDesc) -> Result<RenderPipeline> {
        RenderPipeline::new(self, layout, desc)
    }

    fn create_compute_pipeline(&self, layout: &PipelineLayout, desc: &ComputePipelineDesc) -> Result<Program> {
        Program::compute(self, layout, desc)
    }

    fn create_surface(&self, desc: &SurfaceDesc) -> Result<Surface> {
        self.display.prepare(desc)?;
        // SAFETY: the host's window is on the system's display and outlives its surface.
        self.worker.call(|gpu| unsafe { gpu.context.native.open_window(desc) }).map(Surface::new)
    }

    fn create_list(&self) -> Result<Self::List> {
        Ok(None)
    }

    fn destroy_buffer(&self, buffer: Buffer) {
        self.worker.delete(Garbage::Buffer(buffer.name));
    }

    fn destroy_texture(&self, texture: Texture) {
        texture.delete(&self.worker);
    }

    fn destroy_view(&self, view: View) {
        view.delete(&self.worker);
    }

    fn destroy_sampler(&self, sampler: Sampler) {
        for name in sampler.first_mip.into_iter().chain([sampler.name]) {
            self.worker.delete(Garbage::Sampler(name));
        }
    }

    fn destroy_query_set(&self, set: QuerySet) {
        self.worker.delete(Garbage::Queries(set.queries));
    }

    fn destroy_render_pipeline(&self, pipeline: RenderPipeline) {
        self.worker.delete(Garbage::Program(pipeline.program.name));
    }

    fn destroy_compute_pipeline(&self, program: Program) {
        self.worker.delete(Garbage::Program(program.name));
    }

    fn destroy_surface(&self, surface: Surface) {
        let _ = self.worker.call(|gpu| surface.close(&gpu.context));
    }

    fn mapped_memory(&self, buffer: &Buffer) -> *mut u8 {
        buffer.mapped()
    }

    /// A real mapping is coherent, and an emulated one is read as each copy runs.
    fn flush_mapped(&self, _: &Buffer, _: u64, _: u64) -> Result<()> {
        Ok(())
    }

    fn invalidate_mapped(&self, buffer: &Buffer, offset: u64, size: u64) -> Result<()> {
        if self.abilities.buffer_storage {
            return Ok(());
        }
        // SAFETY: the host's range is inside the buffer, and it reads the range only after this call.
        self.worker.call(|gpu| unsafe { buffer.fetch(&gpu.context, offset, size) })
    }

    fn encode(&self, target: &mut Self::List, list: List<Self>) -> Result<()> {
        if self.abilities.color_targets < MAX_COLORS {
            list.commands().try_for_each(|command| match command {
                Command::BeginRenderPass(_, colors) => self.abilities.check_color_targets(colors.len()),
                _ => Ok(()),
            })?;
        }
        // SAFETY: only the thread reads it, between `submit` and the completion of its serial.
        *target = Some(unsafe { list.keep() });
        Ok(())
    }

    fn submit(&self, lists: &mut [&mut Self::List], serial: u64) -> Result<()> {
        self.compiler.note_submission();
        self.worker.submit(lists.iter_mut().filter_map(|list| list.take()).map(Work::Run), serial)
    }

    fn present(&self, surface: &mut Surface, texture: &Texture, desc: &PresentDesc) -> Result<()> {
        self.worker.submit([Work::Present(surface.frame(texture, desc)?)], desc.serial)
    }

    fn wait(&self, serial: u64, timeout: Option<Duration>) -> Result<u64> {
        self.worker.wait(serial, timeout)
    }

    fn query(&self, interface: InterfaceId) -> Instance {
        #[cfg(unix)]
        if interface == PRESENTING {
            return sdk::Presenting::query_presenting(self, interface);
        }
        let memory = self.query_budget(interface).or(self.query_aliasing(interface));
        self.query_interop(interface).or(memory).or(self.query_clock(interface))
    }
}
