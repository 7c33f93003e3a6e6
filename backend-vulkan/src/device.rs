//! The contract's device.

use crate::{
    binding::{BindGroup, BindGroupLayout, PipelineLayout},
    command::List,
    context::{Context, Owned},
    instance::Instance,
    physical::Physical,
    pipeline::Pipeline,
    queue::Queues,
    resource::{Buffer, QuerySet, Samplers, Texture, View},
    surface::Surface,
};
use ash::vk;
use rhi_abi::{
    BindGroupDesc, BindGroupLayoutDesc, BufferDesc, ComputePipelineDesc, Features, InterfaceId, PipelineLayoutDesc,
    PresentDesc, QuerySetDesc, RenderPipelineDesc, SPIRV, SamplerDesc, SurfaceDesc, TextureDesc, ViewDesc,
    command::{
        BeginStatisticsQuery, BuildStructure, CommandSet, CompactStructure, DrawMesh, DrawMeshIndirect,
        EndStatisticsQuery, RunBundle,
    },
    sdk::{self, Aliasing, Binding, Bindless, Budget, Cache, Clock, Interop, Presenting, RayQuery, Result},
};
use std::{sync::Arc, time::Duration};

pub(crate) struct Device {
    pub queues: Arc<Queues>,
    samplers: Samplers,
    pub context: Arc<Context>,
}

impl Device {
    pub fn open(
        instance: &Arc<Instance>,
        physical: &Arc<Physical>,
        features: Features,
        cache: Option<Cache>,
    ) -> Result<Self> {
        let families = Queues::families(physical);
        let context = Context::new(instance, physical, &families, features, cache)?;
        Ok(Self { queues: Arc::new(Queues::new(&context, &families)?), samplers: Samplers::default(), context })
    }
}

// SAFETY: mappable buffers are zeroed and stay mapped, and a serial is signalled after all the commands before it.
unsafe impl sdk::Device for Device {
    const SHADER_LANGUAGE: InterfaceId = SPIRV;
    const COMMANDS: CommandSet = CommandSet::CORE
        .with::<RunBundle>()
        .with::<BeginStatisticsQuery>()
        .with::<EndStatisticsQuery>()
        .with::<BuildStructure>()
        .with::<CompactStructure>()
        .with::<DrawMesh>()
        .with::<DrawMeshIndirect>();

    type Buffer = Buffer;
    type Texture = Texture;
    type View = View;
    type Sampler = Arc<Owned<vk::Sampler>>;
    type QuerySet = QuerySet;
    type BindGroupLayout = BindGroupLayout;
    type BindGroup = BindGroup;
    type PipelineLayout = PipelineLayout;
    type RenderPipeline = Pipeline;
    type ComputePipeline = Pipeline;
    type Surface = Surface;
    type List = List;

    fn create_buffer(&self, desc: &BufferDesc) -> Result<Buffer> {
        Buffer::new(&self.context, desc)
    }

    fn create_texture(&self, desc: &TextureDesc) -> Result<Texture> {
        Texture::new(&self.context, desc, None)
    }

    fn create_view(&self, texture: &Texture, desc: &ViewDesc) -> Result<View> {
        View::new(&self.context, texture, desc)
    }

    fn create_sampler(&self, desc: &SamplerDesc) -> Result<Self::Sampler> {
        self.samplers.get(&self.context, desc)
    }

    fn create_query_set(&self, desc: &QuerySetDesc) -> Result<Self::QuerySet> {
        QuerySet::new(&self.context, desc)
    }

    fn create_bind_group_layout(&self, desc: &BindGroupLayoutDesc) -> Result<BindGroupLayout> {
        BindGroupLayout::new(&self.context, desc)
    }

    fn create_bind_group(
        &self,
        layout: &BindGroupLayout,
        bindings: &[Binding<Self>],
        desc: &BindGroupDesc,
    ) -> Result<BindGroup> {
        BindGroup::new(layout, bindings, desc.label)
    }

    fn create_pipeline_layout(&self, groups: &[&BindGroupLayout], desc: &PipelineLayoutDesc) -> Result<PipelineLayout> {
        PipelineLayout::new(&self.context, groups, desc)
    }

    fn create_render_pipeline(&self, layout: &PipelineLayout, desc: &RenderPipelineDesc) -> Result<Pipeline> {
        Pipeline::render(&self.context, layout, desc)
    }

    fn create_compute_pipeline(&self, layout: &PipelineLayout, desc: &ComputePipelineDesc) -> Result<Pipeline> {
        Pipeline::compute(&self.context, layout, desc)
    }

    fn create_surface(&self, desc: &SurfaceDesc) -> Result<Surface> {
        Surface::new(&self.queues, desc)
    }

    fn create_list(&self) -> Result<List> {
        List::new(&self.context)
    }

    fn mapped_memory(&self, buffer: &Buffer) -> *mut u8 {
        buffer.allocation.mapped()
    }

    fn flush_mapped(&self, buffer: &Buffer, offset: u64, size: u64) -> Result<()> {
        buffer.allocation.flush(offset, size)
    }

    fn invalidate_mapped(&self, buffer: &Buffer, offset: u64, size: u64) -> Result<()> {
        buffer.allocation.invalidate(offset, size)
    }

    fn encode(&self, target: &mut List, list: sdk::List<Self>) -> Result<()> {
        target.encode(&self.context, list)
    }

    fn submit(&self, lists: &mut [&mut List], serial: u64) -> Result<()> {
        // SAFETY: the host submits each encoding once, and keeps the lists and their objects until they are complete.
        unsafe { self.queues.submit(lists.iter().map(|list| list.buffer.raw()), serial, None) }
    }

    fn present(&self, surface: &mut Surface, texture: &Texture, desc: &PresentDesc) -> Result<()> {
        surface.present(texture, desc)
    }

    fn wait(&self, serial: u64, timeout: Option<Duration>) -> Result<u64> {
        self.queues.wait(serial, timeout)
    }

    fn timestamp_period(&self) -> f32 {
        self.context.physical.properties.limits.timestamp_period
    }

    fn reserved_memory(&self) -> u64 {
        self.context.heaps.lock().reserved()
    }

    fn query(&self, interface: InterfaceId) -> rhi_abi::Instance {
        let clock = if self.context.clocks.is_some() { self.query_clock(interface) } else { Default::default() };
        let memory = self.query_budget(interface).or(self.query_aliasing(interface));
        let for_shaders = self.query_bindless(interface).or(self.query_ray_query(interface));
        self.query_interop(interface).or(self.query_presenting(interface)).or(memory).or(clock).or(for_shaders)
    }
}
