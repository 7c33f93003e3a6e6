//! A device whose objects hold nothing and whose work is complete as soon as it is submitted.

use rhi_abi::{
    command::{BeginStatisticsQuery, EndStatisticsQuery},
    sdk::{self, Binding, List, MappedMemory, Result},
    *,
};
use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

#[derive(Default)]
pub(crate) struct Device {
    completed: AtomicU64,
}

// SAFETY: a mappable buffer owns memory of its whole size, and no list is read after `encode`.
unsafe impl sdk::Device for Device {
    const SHADER_LANGUAGE: InterfaceId = WGSL;
    const COMMANDS: CommandSet = CommandSet::CORE.with::<BeginStatisticsQuery>().with::<EndStatisticsQuery>();

    type Buffer = MappedMemory;
    type Texture = ();
    type View = ();
    type Sampler = ();
    type QuerySet = ();
    type BindGroupLayout = ();
    type BindGroup = ();
    type PipelineLayout = ();
    type RenderPipeline = ();
    type ComputePipeline = ();
    type Surface = ();
    type List = ();

    fn create_buffer(&self, desc: &BufferDesc) -> Result<MappedMemory> {
        MappedMemory::zeroed(if desc.memory == Memory::Device { 0 } else { desc.size })
    }

    fn create_texture(&self, _: &TextureDesc) -> Result<()> {
        Ok(())
    }

    fn create_view(&self, _: &(), _: &ViewDesc) -> Result<()> {
        Ok(())
    }

    fn create_sampler(&self, _: &SamplerDesc) -> Result<()> {
        Ok(())
    }

    fn create_query_set(&self, _: &QuerySetDesc) -> Result<()> {
        Ok(())
    }

    fn create_bind_group_layout(&self, _: &BindGroupLayoutDesc) -> Result<()> {
        Ok(())
    }

    fn create_bind_group(&self, _: &(), _: &[Binding<Self>], _: &BindGroupDesc) -> Result<()> {
        Ok(())
    }

    fn create_pipeline_layout(&self, _: &[&()], _: &PipelineLayoutDesc) -> Result<()> {
        Ok(())
    }

    fn create_render_pipeline(&self, _: &(), _: &RenderPipelineDesc) -> Result<()> {
        Ok(())
    }

    fn create_compute_pipeline(&self, _: &(), _: &ComputePipelineDesc) -> Result<()> {
        Ok(())
    }

    fn create_surface(&self, _: &SurfaceDesc) -> Result<()> {
        Ok(())
    }

    fn create_list(&self) -> Result<()> {
        Ok(())
    }

    fn mapped_memory(&self, buffer: &MappedMemory) -> *mut u8 {
        buffer.as_ptr()
    }

    fn flush_mapped(&self, _: &MappedMemory, _: u64, _: u64) -> Result<()> {
        Ok(())
    }

    fn invalidate_mapped(&self, _: &MappedMemory, _: u64, _: u64) -> Result<()> {
        Ok(())
    }

    fn encode(&self, _: &mut (), _: List<Self>) -> Result<()> {
        Ok(())
    }

    fn submit(&self, _: &mut [&mut ()], serial: u64) -> Result<()> {
        self.completed.store(serial, Ordering::Release);
        Ok(())
    }

    fn present(&self, _: &mut (), _: &(), desc: &PresentDesc) -> Result<()> {
        self.submit(&mut [], desc.serial)
    }

    fn wait(&self, _: u64, _: Option<Duration>) -> Result<u64> {
        Ok(self.completed.load(Ordering::Acquire))
    }
}
