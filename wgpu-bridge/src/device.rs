//! The device: each call goes to the file of the object that it makes.

use crate::{
    binding, capability,
    context::Context,
    failure::outside_core,
    object::Refused,
    pipeline::{ComputePipeline, RenderPipeline},
    record::{BundleEncoder, Encoder},
    resource::{self, Blas, Buffer, QuerySet, Texture, Tlas},
    shader::Module,
};
use std::{future::ready, pin::Pin, sync::Arc};
use wgpu::custom::*;

#[derive(Debug)]
pub(crate) struct Device {
    pub context: Arc<Context>,
    premade_buffer: Option<DispatchBuffer>,
}

impl Device {
    pub fn new(context: &Arc<Context>) -> Self {
        Self { context: context.clone(), premade_buffer: None }
    }

    /// wgpu has no `Buffer::from_custom`, so the buffer passes through a device that exists only to return it.
    pub fn wrap_buffer(context: &Arc<Context>, buffer: DispatchBuffer, desc: &wgpu::BufferDescriptor) -> wgpu::Buffer {
        wgpu::Device::from_custom(Self { context: context.clone(), premade_buffer: Some(buffer) }).create_buffer(desc)
    }

    fn refuse(&self, call: &str, what: &str) -> Refused {
        self.context.report(call, outside_core(what));
        Refused
    }
}

impl DeviceInterface for Device {
    fn features(&self) -> wgpu::Features {
        capability::features(self.context.rhi.features()) - self.context.hidden
    }

    fn limits(&self) -> wgpu::Limits {
        capability::limits(self.context.rhi.limits(), self.context.rhi.features())
    }

    fn adapter_info(&self) -> wgpu::AdapterInfo {
        capability::info(&self.context.rhi.adapter())
    }

    fn create_buffer(&self, desc: &wgpu::BufferDescriptor) -> DispatchBuffer {
        let create = || Buffer::new(&self.context, desc).map(Arc::new);
        let premade = self.premade_buffer.clone();
        premade.unwrap_or_else(|| DispatchBuffer::custom(self.context.make("create_buffer", desc.label, create)))
    }

    fn create_texture(&self, desc: &wgpu::TextureDescriptor) -> DispatchTexture {
        let create = || Texture::new(&self.context, desc).map(Arc::new);
        DispatchTexture::custom(self.context.make("create_texture", desc.label, create))
    }

    fn create_sampler(&self, desc: &wgpu::SamplerDescriptor) -> DispatchSampler {
        let create = || resource::create_sampler(&self.context.rhi, desc);
        DispatchSampler::custom(self.context.make("create_sampler", desc.label, create))
    }

    fn create_query_set(&self, desc: &wgpu::QuerySetDescriptor) -> DispatchQuerySet {
        let create = || QuerySet::new(&self.context, desc).map(Arc::new);
        DispatchQuerySet::custom(self.context.make("create_query_set", desc.label, create))
    }

    fn create_shader_module(
        &self,
        desc: wgpu::ShaderModuleDescriptor,
        checks: wgpu::ShaderRuntimeChecks,
    ) -> DispatchShaderModule {
        DispatchShaderModule::custom(Module::new(&self.context, &desc, checks))
    }

    unsafe fn create_shader_module_passthrough(
        &self,
        desc: &wgpu::ShaderModuleDescriptorPassthrough,
    ) -> DispatchShaderModule {
        DispatchShaderModule::custom(Module::passthrough(&self.context, desc.label))
    }

    fn create_bind_group_layout(&self, desc: &wgpu::BindGroupLayoutDescriptor) -> DispatchBindGroupLayout {
        let create = || binding::GroupLayout::new(&self.context.rhi, desc);
        DispatchBindGroupLayout::custom(self.context.make("create_bind_group_layout", desc.label, create))
    }

    fn create_bind_group(&self, desc: &wgpu::BindGroupDescriptor) -> DispatchBindGroup {
        let create = || binding::create_group(&self.context, desc);
        DispatchBindGroup::custom(self.context.make_alone("create_bind_group", desc.label, create))
    }

    fn create_pipeline_layout(&self, desc: &wgpu::PipelineLayoutDescriptor) -> DispatchPipelineLayout {
        let create = || binding::PipelineLayout::new(&self.context.rhi, desc);
        DispatchPipelineLayout::custom(self.context.make("create_pipeline_layout", desc.label, create))
    }

    fn create_render_pipeline(&self, desc: &wgpu::RenderPipelineDescriptor) -> DispatchRenderPipeline {
        let create = || RenderPipeline::new(&self.context.rhi, desc);
        DispatchRenderPipeline::custom(self.context.make("create_render_pipeline", desc.label, create))
    }

    fn create_compute_pipeline(&self, desc: &wgpu::ComputePipelineDescriptor) -> DispatchComputePipeline {
        let create = || ComputePipeline::new(&self.context.rhi, desc);
        DispatchComputePipeline::custom(self.context.make("create_compute_pipeline", desc.label, create))
    }

    fn create_command_encoder(&self, desc: &wgpu::CommandEncoderDescriptor) -> DispatchCommandEncoder {
        DispatchCommandEncoder::custom(Encoder::new(&self.context, desc.label))
    }

    fn create_render_bundle_encoder(&self, desc: &wgpu::RenderBundleEncoderDescriptor) -> DispatchRenderBundleEncoder {
        DispatchRenderBundleEncoder::custom(BundleEncoder::new(&self.context, desc))
    }

    fn create_mesh_pipeline(&self, desc: &wgpu::MeshPipelineDescriptor) -> DispatchRenderPipeline {
        let create = || RenderPipeline::with_mesh_stage(&self.context.rhi, desc);
        DispatchRenderPipeline::custom(self.context.make("create_mesh_pipeline", desc.label, create))
    }

    unsafe fn create_pipeline_cache(&self, _: &wgpu::PipelineCacheDescriptor) -> DispatchPipelineCache {
        DispatchPipelineCache::custom(self.refuse("create_pipeline_cache", "pipeline caches"))
    }

    fn create_external_texture(
        &self,
        _: &wgpu::ExternalTextureDescriptor,
        _: &[&wgpu::TextureView],
    ) -> DispatchExternalTexture {
        DispatchExternalTexture::custom(self.refuse("create_external_texture", "Features::EXTERNAL_TEXTURE"))
    }

    fn create_blas(
        &self,
        desc: &wgpu::CreateBlasDescriptor,
        sizes: wgpu::BlasGeometrySizeDescriptors,
    ) -> (Option<u64>, DispatchBlas) {
        let create = || Blas::new(&self.context.rhi, desc, &sizes);
        (None, DispatchBlas::custom(self.context.make("create_blas", desc.label, create)))
    }

    fn create_tlas(&self, desc: &wgpu::CreateTlasDescriptor) -> DispatchTlas {
        DispatchTlas::custom(self.context.make("create_tlas", desc.label, || Tlas::new(&self.context.rhi, desc)))
    }

    fn set_device_lost_callback(&self, callback: BoxDeviceLostCallback) {
        self.context.on_loss(callback);
    }

    fn on_uncaptured_error(&self, handler: Arc<dyn wgpu::UncapturedErrorHandler>) {
        self.context.scopes.set_handler(handler);
    }

    fn push_error_scope(&self, filter: wgpu::ErrorFilter) -> u32 {
        self.context.scopes.push(filter)
    }

    fn pop_error_scope(&self, index: u32) -> Pin<Box<dyn PopErrorScopeFuture>> {
        Box::pin(ready(self.context.scopes.pop(index)))
    }

    unsafe fn start_graphics_debugger_capture(&self) {
        log::warn!("the rhi bridge cannot start a debugger's capture; start it in the debugger");
    }

    unsafe fn stop_graphics_debugger_capture(&self) {}

    fn poll(&self, goal: wgpu::wgt::PollType<u64>) -> Result<wgpu::PollStatus, wgpu::PollError> {
        self.context.poll(goal)
    }

    fn get_internal_counters(&self) -> wgpu::InternalCounters {
        wgpu::InternalCounters::default()
    }

    /// It has only the totals.
    fn generate_allocator_report(&self) -> Option<wgpu::AllocatorReport> {
        let memory = self.context.rhi.memory_statistics();
        let total_allocated_bytes = memory.buffer_bytes + memory.texture_bytes + memory.staging_bytes;
        let total_reserved_bytes = memory.reserved_bytes.max(total_allocated_bytes);
        let (allocations, blocks) = Default::default();
        Some(wgpu::AllocatorReport { allocations, blocks, total_allocated_bytes, total_reserved_bytes })
    }

    fn destroy(&self) {
        self.context.destroy();
    }
}
