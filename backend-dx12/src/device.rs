//! An open device.

use crate::{
    binding::{BindGroup, BindGroupLayout, Sampler, SamplerHeap, ViewHeap},
    command::{IndirectSignatures, List, Recorder},
    debug::Opened,
    gpu::Gpu,
    pipeline::{Pipeline, RenderPipeline, builtin::Builtins, root::PipelineLayout},
    queue::Queue,
    resource::{Buffer, QuerySet, Texture},
    shader::compiler::Compiler,
    surface::Surface,
    view::View,
    workarounds::Workarounds,
};
use rhi_abi::{
    command::{BeginStatisticsQuery, EndStatisticsQuery},
    sdk::{self, Aliasing, Binding, Bindless, Budget, Cache, Clock, Interop, Log, Presenting, Result},
    *,
};
use std::{iter, sync::Arc, sync::atomic::Ordering, time::Duration};
use windows::Win32::Graphics::Dxgi::{IDXGIAdapter3, IDXGIFactory4};

const ZEROES_SIZE: u64 = 1 << 20;

pub(crate) struct Device {
    pub views: Arc<ViewHeap>,
    pub samplers: Arc<SamplerHeap>,
    pub compiler: Compiler,
    pub builtins: Builtins,
    pub indirect: IndirectSignatures,
    /// What buffers are cleared from, and what stands in for an indirect record in direct calls.
    pub zeroes: Buffer,
    pub queue: Queue,
    pub gpu: Arc<Gpu>,
    pub adapter: Option<IDXGIAdapter3>,
    pub factory: IDXGIFactory4,
}

impl Device {
    pub fn new(
        factory: IDXGIFactory4,
        raw: Arc<Opened>,
        workarounds: Workarounds,
        debug: Option<Log>,
        cache: Option<Cache>,
    ) -> Result<Self> {
        let gpu = Arc::new(Gpu::new(raw, workarounds, debug, cache)?);
        let queue = Queue::new(&gpu)?;
        Ok(Self {
            views: Arc::new(ViewHeap::new(&gpu)?),
            samplers: Arc::new(SamplerHeap::new(&gpu)?),
            compiler: Compiler::default(),
            builtins: Builtins::default(),
            indirect: IndirectSignatures::new(&gpu, None)?,
            zeroes: zeroes(&gpu, &queue)?,
            // SAFETY: they take no pointers.
            adapter: unsafe { factory.EnumAdapterByLuid(gpu.raw.GetAdapterLuid()) }.ok(),
            queue,
            gpu,
            factory,
        })
    }
}

fn zeroes(gpu: &Arc<Gpu>, queue: &Queue) -> Result<Buffer> {
    let staging = Buffer::internal(gpu, "zeroes to upload", ZEROES_SIZE, Memory::Upload)?;
    let zeroes = Buffer::internal(gpu, "zeroes", ZEROES_SIZE, Memory::Device)?;
    // SAFETY: the buffer is mapped, and this large.
    unsafe { staging.mapped.write_bytes(0, ZEROES_SIZE as usize) };
    let mut list = Recorder::new(gpu)?;
    list.record(|out| {
        out.copy_buffer(zeroes.raw(), 0, staging.raw(), 0, ZEROES_SIZE);
        Ok(())
    })?;
    queue.execute(iter::once(&mut list), 0);
    queue.drain()?;
    Ok(zeroes)
}

// SAFETY: a mappable buffer is mapped whole for its life, and the fence is signalled only after a submission's lists.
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
    type ComputePipeline = Pipeline;
    type Surface = Surface;
    type List = List;

    fn create_buffer(&self, desc: &BufferDesc) -> Result<Buffer> {
        Buffer::new(&self.gpu, desc)
    }

    fn create_texture(&self, desc: &TextureDesc) -> Result<Texture> {
        Texture::new(&self.gpu, desc, None)
    }

    fn create_view(&self, texture: &Texture, desc: &ViewDesc) -> Result<View> {
        View::new(&self.gpu, &self.views, texture, desc)
    }

    fn create_sampler(&self, desc: &SamplerDesc) -> Result<Sampler> {
        Sampler::new(desc)
    }

    fn create_query_set(&self, desc: &QuerySetDesc) -> Result<QuerySet> {
        QuerySet::new(&self.gpu, desc)
    }

    fn create_bind_group_layout(&self, desc: &BindGroupLayoutDesc) -> Result<BindGroupLayout> {
        BindGroupLayout::new(&self.gpu, desc)
    }

    fn create_bind_group(
        &self,
        layout: &BindGroupLayout,
        bindings: &[Binding<Self>],
        _: &BindGroupDesc,
    ) -> Result<BindGroup> {
        BindGroup::new(self, layout, bindings)
    }

    fn create_pipeline_layout(&self, groups: &[&BindGroupLayout], desc: &PipelineLayoutDesc) -> Result<PipelineLayout> {
        PipelineLayout::new(&self.gpu, groups, desc)
    }

    fn create_render_pipeline(&self, layout: &PipelineLayout, desc: &RenderPipelineDesc) -> Result<RenderPipeline> {
        RenderPipeline::new(self, layout, desc)
    }

    fn create_compute_pipeline(&self, layout: &PipelineLayout, desc: &ComputePipelineDesc) -> Result<Pipeline> {
        Pipeline::compute(self, layout, desc)
    }

    fn create_surface(&self, desc: &SurfaceDesc) -> Result<Surface> {
        Surface::new(self, desc)
    }

    fn create_list(&self) -> Result<List> {
        List::new(self)
    }

    fn destroy_surface(&self, _: Surface) {
        // It fails only when the device is lost, and then nothing is running.
        let _ = self.queue.drain();
    }

    fn mapped_memory(&self, buffer: &Buffer) -> *mut u8 {
        buffer.mapped
    }

    /// Upload memory is write-combined, which needs no flush.
    fn flush_mapped(&self, _: &Buffer, _: u64, _: u64) -> Result<()> {
        Ok(())
    }

    fn invalidate_mapped(&self, buffer: &Buffer, offset: u64, size: u64) -> Result<()> {
        buffer.invalidate(&self.gpu, offset, size)
    }

    fn encode(&self, target: &mut List, list: sdk::List<Self>) -> Result<()> {
        target.encode(self, list)
    }

    fn submit(&self, lists: &mut [&mut List], serial: u64) -> Result<()> {
        self.queue.execute(lists.iter_mut().map(|list| &mut list.recorder), serial);
        // The lists are running, so this cannot be tried again.
        self.queue.signal(serial).map_err(|error| sdk::Error::new(Status::DeviceLost, error))
    }

    fn present(&self, surface: &mut Surface, texture: &Texture, desc: &PresentDesc) -> Result<()> {
        surface.present(self, texture, desc)
    }

    fn wait(&self, serial: u64, timeout: Option<Duration>) -> Result<u64> {
        self.queue.wait(serial, timeout)
    }

    fn timestamp_period(&self) -> f32 {
        // SAFETY: it takes no pointers.
        unsafe { self.queue.raw.GetTimestampFrequency() }
            .map_or(1.0, |ticks_a_second| (1e9 / ticks_a_second as f64) as f32)
    }

    fn reserved_memory(&self) -> u64 {
        self.gpu.allocator.lock().capacity() + self.gpu.committed_bytes.load(Ordering::Relaxed)
    }

    fn query(&self, interface: InterfaceId) -> Instance {
        let memory = self.query_budget(interface).or(self.query_aliasing(interface)).or(self.query_bindless(interface));
        self.query_interop(interface).or(self.query_presenting(interface)).or(memory).or(self.query_clock(interface))
    }
}

impl Clock for Device {
    fn read_clock(&self) -> Result<u64> {
        let (mut ticks, mut processor_ticks) = (0, 0);
        // SAFETY: both pointers are to locals.
        let outcome = unsafe { self.queue.raw.GetClockCalibration(&mut ticks, &mut processor_ticks) };
        // A removed device is noticed by the next call.
        outcome.map_err(sdk::Error::unsupported)?;
        // Wine leaves both at zero where Vulkan has no clock for the processor.
        (processor_ticks != 0).then_some(ticks).ok_or_else(|| sdk::Error::unsupported("reading the GPU's clock"))
    }
}
