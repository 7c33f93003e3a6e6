//! The device: each call of the contract, run inside wgpu's error scopes.

use crate::{
    binding::{self, Group, GroupLayout, PipelineLayout},
    budget::Budget,
    error::Errors,
    list::Encoded,
    pipeline,
    queue::Queue,
    resource::{self, Buffer, QuerySet, View},
    surface::Surface,
    workarounds::Workarounds,
};
use rhi_abi::{
    command::{
        BeginStatisticsQuery, BuildFromInstances, BuildStructure, CompactStructure, DrawMesh, DrawMeshIndirect,
        EndStatisticsQuery, SetArrays,
    },
    sdk::{self, Aliasing, Binding, Bindless, Cache, List, Log, MappedMemory, Presenting, RayQuery, Result},
    *,
};
use std::{ptr, sync::OnceLock, time::Duration};

pub(crate) struct Device {
    pub queue: Queue,
    pub budget: Budget,
    pub errors: Errors,
    pub raw: wgpu::Device,
    pub adapter: wgpu::Adapter,
    pub instance: wgpu::Instance,
    #[cfg_attr(target_os = "macos", expect(dead_code, reason = "a layer needs no display"))]
    pub display: Display,
    pub log: Log,
    pub cache: Option<Cache>,
    pub is_lavapipe: bool,
    pub workarounds: Workarounds,
    /// In one call. It is zero on Metal, which takes no count from a buffer.
    pub most_counted_draws: u32,
    /// For such calls.
    pub packer: OnceLock<wgpu::ComputePipeline>,
}

impl Device {
    pub fn new(
        instance: &wgpu::Instance,
        adapter: &wgpu::Adapter,
        raw: wgpu::Device,
        queue: wgpu::Queue,
        display: Display,
        log: Log,
        cache: Option<Cache>,
    ) -> Result<Self> {
        let (queue, errors) = (Queue::new(&raw, queue)?, Errors::new(&raw, log));
        let is_lavapipe = adapter.get_info().driver == "llvmpipe";
        #[cfg(any(windows, target_os = "linux"))]
        let most_counted_draws = crate::vulkan::most_counted_draws(adapter).unwrap_or(0);
        #[cfg(not(any(windows, target_os = "linux")))]
        let most_counted_draws = 0;
        Ok(Self {
            most_counted_draws,
            packer: OnceLock::new(),
            queue,
            budget: Budget::default(),
            errors,
            raw,
            adapter: adapter.clone(),
            instance: instance.clone(),
            display,
            log,
            cache,
            is_lavapipe,
            workarounds: Workarounds::for_driver(adapter),
        })
    }

    /// wgpu keeps even an unused buffer until a submission has completed, so one may free the memory that is lacking.
    fn allocate<T>(&self, create: impl Fn() -> Result<T>) -> Result<T> {
        match self.errors.capture(&create) {
            Err(error) if error.status == Status::OutOfMemory => {
                self.submit_buffers([], 0)?;
                self.queue.wait_for_all()?;
                self.errors.capture(create)
            }
            outcome => outcome,
        }
    }

    /// wgpu consumes the buffers even if it fails, so a lack of memory here cannot be tried again.
    /// `command_buffers` is the most that wgpu has made of them.
    pub fn submit_buffers(
        &self,
        buffers: impl IntoIterator<Item = wgpu::CommandBuffer>,
        command_buffers: u32,
    ) -> Result<()> {
        let submitted = self.errors.capture(|| self.queue.submit(&self.raw, buffers, command_buffers));
        submitted.map_err(|error| sdk::Error::new(Status::DeviceLost, error))
    }
}

// SAFETY: an upload or readback buffer owns zeroed memory of its whole size, and no list is read after `submit`.
unsafe impl sdk::Device for Device {
    const SHADER_LANGUAGE: InterfaceId = WGSL;
    const COMMANDS: CommandSet = CommandSet::CORE
        .with::<BeginStatisticsQuery>()
        .with::<EndStatisticsQuery>()
        .with::<BuildStructure>()
        .with::<BuildFromInstances>()
        .with::<CompactStructure>()
        .with::<DrawMesh>()
        .with::<DrawMeshIndirect>()
        .with::<SetArrays>();

    type Buffer = Buffer;
    type Texture = wgpu::Texture;
    type View = View;
    type Sampler = wgpu::Sampler;
    type QuerySet = QuerySet;
    type BindGroupLayout = GroupLayout;
    type BindGroup = Group;
    type PipelineLayout = PipelineLayout;
    type RenderPipeline = wgpu::RenderPipeline;
    type ComputePipeline = wgpu::ComputePipeline;
    type Surface = Surface;
    type List = Option<Encoded>;

    fn create_buffer(&self, desc: &BufferDesc) -> Result<Buffer> {
        self.allocate(|| Buffer::new(&self.raw, desc))
    }

    fn create_texture(&self, desc: &TextureDesc) -> Result<wgpu::Texture> {
        self.allocate(|| resource::create_texture(&self.raw, desc))
    }

    fn create_view(&self, texture: &wgpu::Texture, desc: &ViewDesc) -> Result<View> {
        self.errors.capture(|| View::new(texture, desc))
    }

    fn create_sampler(&self, desc: &SamplerDesc) -> Result<wgpu::Sampler> {
        self.errors.capture(|| resource::create_sampler(&self.raw, desc))
    }

    fn create_query_set(&self, desc: &QuerySetDesc) -> Result<QuerySet> {
        self.errors.capture(|| QuerySet::new(&self.raw, desc))
    }

    fn create_bind_group_layout(&self, desc: &BindGroupLayoutDesc) -> Result<GroupLayout> {
        self.errors.capture(|| binding::create_group_layout(&self.raw, desc))
    }

    fn create_bind_group(
        &self,
        layout: &GroupLayout,
        bindings: &[Binding<Self>],
        desc: &BindGroupDesc,
    ) -> Result<Group> {
        self.errors.capture(|| binding::create_group(&self.raw, layout, bindings, desc))
    }

    fn create_pipeline_layout(&self, groups: &[&GroupLayout], desc: &PipelineLayoutDesc) -> Result<PipelineLayout> {
        self.errors.capture(|| Ok(binding::create_pipeline_layout(&self.raw, groups, desc)))
    }

    fn create_render_pipeline(
        &self,
        layout: &PipelineLayout,
        desc: &RenderPipelineDesc,
    ) -> Result<wgpu::RenderPipeline> {
        self.with_cache(|key| key.render_pipeline(desc), |cache| pipeline::create_render(self, layout, desc, cache))
    }

    fn create_compute_pipeline(
        &self,
        layout: &PipelineLayout,
        desc: &ComputePipelineDesc,
    ) -> Result<wgpu::ComputePipeline> {
        self.with_cache(
            |key| key.stage(&desc.compute).value(desc.trusted),
            |cache| pipeline::create_compute(self, layout, desc, cache),
        )
    }

    fn create_surface(&self, desc: &SurfaceDesc) -> Result<Surface> {
        Surface::new(self, desc)
    }

    fn create_list(&self) -> Result<Self::List> {
        Ok(None)
    }

    fn mapped_memory(&self, buffer: &Buffer) -> *mut u8 {
        buffer.shadow.as_ref().map_or(ptr::null_mut(), MappedMemory::as_ptr)
    }

    fn flush_mapped(&self, buffer: &Buffer, offset: u64, size: u64) -> Result<()> {
        if size > 0 {
            self.queue.upload(self.allocate(|| buffer.snapshot(&self.raw, offset, size))?);
        }
        Ok(())
    }

    fn invalidate_mapped(&self, buffer: &Buffer, offset: u64, size: u64) -> Result<()> {
        self.errors.capture(|| buffer.invalidate(&self.queue, offset, size))
    }

    fn encode(&self, target: &mut Self::List, list: List<Self>) -> Result<()> {
        *target = None;
        *target = Some(Encoded::new(self, list)?);
        Ok(())
    }

    fn submit(&self, lists: &mut [&mut Self::List], serial: u64) -> Result<()> {
        self.submit_lists(lists.iter_mut().filter_map(|list| list.take()))?;
        self.queue.signal(serial);
        Ok(())
    }

    fn present(&self, surface: &mut Surface, texture: &wgpu::Texture, desc: &PresentDesc) -> Result<()> {
        surface.present(self, texture, desc)?;
        self.queue.signal(desc.serial);
        Ok(())
    }

    fn wait(&self, serial: u64, timeout: Option<Duration>) -> Result<u64> {
        let completed = self.queue.wait(serial, timeout);
        self.errors.check_lost().and(completed)
    }

    fn query(&self, interface: InterfaceId) -> Instance {
        let for_shaders = self.query_bindless(interface).or(self.query_ray_query(interface));
        self.query_presenting(interface).or(self.query_aliasing(interface)).or(for_shaders)
    }

    fn timestamp_period(&self) -> f32 {
        self.queue.raw.get_timestamp_period()
    }

    fn reserved_memory(&self) -> u64 {
        self.raw.generate_allocator_report().map_or(0, |report| report.total_reserved_bytes)
    }
}
