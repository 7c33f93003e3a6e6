//! The device.

use crate::{
    binding::{BindGroup, BindGroupLayout},
    clear::Clearers,
    command::Translation,
    immediates::Blocks,
    js::{Gpu, Object},
    pipeline::{Pipeline, PipelineLayout},
    resource::{Buffer, QuerySet, Texture, View, create_sampler},
    script::Script,
};
use parking_lot::Mutex;
use rhi_abi::{
    sdk::{self, Binding, Error, List, Result},
    *,
};
use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};
use wasm_bindgen::JsValue;

const FIRST_BLOCKS_BYTES: u32 = 64 << 10;

pub(crate) struct Device {
    pub gpu: Gpu,
    pub limits: Limits,
    pub has_subgroups: bool,
    pub clearers: Clearers,
    /// The bytes of immediates that the browser has itself.
    pub native_immediates: u32,
    /// What carries the immediates where the program has no group.
    pub empty_group: BindGroup,
    queue: Mutex<(Script, Blocks)>,
    submitted: AtomicU64,
    /// The latest serial whose end the browser will report.
    signalled: AtomicU64,
}

impl Device {
    pub fn new(gpu: Gpu, &limits: &Limits, features: Features, native_immediates: u32) -> Result<Self> {
        let empty_group = BindGroup::new(&gpu, &BindGroupLayout::new(&gpu, Vec::new())?, &[], "")?;
        let queue = Mutex::new((Script::default(), Blocks::new(&gpu, FIRST_BLOCKS_BYTES)?));
        let (has_subgroups, clearers) = (features.contains(Features::SUBGROUPS), Clearers::default());
        let (submitted, signalled) = Default::default();
        Ok(Self { gpu, limits, has_subgroups, clearers, native_immediates, empty_group, queue, submitted, signalled })
    }

    /// It costs as much as thousands of draws, so it is done only for a frame, a readback or a question of the host's.
    fn signal(&self, readbacks: &[u32]) {
        let serial = self.submitted.load(Relaxed);
        self.signalled.store(serial, Relaxed);
        self.gpu.signal(serial as f64, readbacks);
    }

    fn check_alive(&self) -> Result<()> {
        self.gpu.loss().map_or(Ok(()), |cause| Err(Error::new(Status::DeviceLost, cause)))
    }

    /// Submits one list, and adds the readback buffers that it writes.
    fn run(&self, list: &List<Self>, readbacks: &mut Vec<u32>) -> Result<()> {
        let (script, blocks) = &mut *self.queue.lock();
        loop {
            script.clear();
            Translation::run(self, blocks, script, list)?;
            match size_of_val(&script.immediates[..]) as u32 {
                0 => break,
                // Its groups name the buffer, so a larger one means a second translation.
                bytes if bytes > blocks.size => *blocks = Blocks::new(&self.gpu, bytes.next_power_of_two())?,
                _ => break self.gpu.write(blocks.buffer.number, 0, bytemuck::cast_slice(&script.immediates))?,
            }
        }
        script.submit(&self.gpu, list.label())?;
        readbacks.append(&mut script.readbacks);
        script.clear();
        Ok(())
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.gpu.close();
    }
}

// SAFETY: a mappable buffer has a zeroed shadow of its whole size, and a list is read only while it is submitted.
unsafe impl sdk::Device for Device {
    const SHADER_LANGUAGE: InterfaceId = WGSL;

    type Buffer = Buffer;
    type Texture = Texture;
    type View = View;
    type Sampler = Object;
    type QuerySet = QuerySet;
    type BindGroupLayout = BindGroupLayout;
    type BindGroup = BindGroup;
    type PipelineLayout = PipelineLayout;
    type RenderPipeline = Pipeline;
    type ComputePipeline = Pipeline;
    type Surface = Object;
    type List = Option<List<'static, Self>>;

    fn create_buffer(&self, desc: &BufferDesc) -> Result<Buffer> {
        Buffer::new(&self.gpu, desc)
    }

    fn create_texture(&self, desc: &TextureDesc) -> Result<Texture> {
        Texture::new(&self.gpu, desc)
    }

    fn create_view(&self, texture: &Texture, desc: &ViewDesc) -> Result<View> {
        View::new(texture, desc)
    }

    fn create_sampler(&self, desc: &SamplerDesc) -> Result<Object> {
        create_sampler(&self.gpu, desc)
    }

    fn create_query_set(&self, desc: &QuerySetDesc) -> Result<QuerySet> {
        QuerySet::new(&self.gpu, desc)
    }

    fn create_bind_group_layout(&self, desc: &BindGroupLayoutDesc) -> Result<BindGroupLayout> {
        BindGroupLayout::new(&self.gpu, desc.entries.iter().collect())
    }

    fn create_bind_group(
        &self,
        layout: &BindGroupLayout,
        bindings: &[Binding<Self>],
        desc: &BindGroupDesc,
    ) -> Result<BindGroup> {
        BindGroup::new(&self.gpu, layout, bindings, desc.label.get())
    }

    fn create_pipeline_layout(&self, groups: &[&BindGroupLayout], desc: &PipelineLayoutDesc) -> Result<PipelineLayout> {
        PipelineLayout::new(self, groups, desc)
    }

    fn create_render_pipeline(&self, layout: &PipelineLayout, desc: &RenderPipelineDesc) -> Result<Pipeline> {
        Pipeline::render(self, layout, desc)
    }

    fn create_compute_pipeline(&self, layout: &PipelineLayout, desc: &ComputePipelineDesc) -> Result<Pipeline> {
        Pipeline::compute(self, layout, desc)
    }

    fn create_surface(&self, desc: &SurfaceDesc) -> Result<Object> {
        if desc.platform != Platform::Web {
            return Err(Error::unknown(desc.platform));
        }
        // SAFETY: on this platform the object is null or a `JsValue`, which outlives the surface.
        let canvas = unsafe { desc.object.0.cast::<JsValue>().as_ref() };
        self.gpu.surface(&canvas.cloned().unwrap_or_else(|| (desc.window as u32).into()))
    }

    fn create_list(&self) -> Result<Self::List> {
        Ok(None)
    }

    fn mapped_memory(&self, buffer: &Buffer) -> *mut u8 {
        buffer.mapped(0, 0).map_or(std::ptr::null_mut(), <*mut [u8]>::cast)
    }

    fn flush_mapped(&self, buffer: &Buffer, offset: u64, size: u64) -> Result<()> {
        // SAFETY: the host's range is inside the buffer, and it has finished writing that.
        Ok(self.gpu.write(buffer.raw.number, offset as u32, unsafe { &*buffer.mapped(offset, size)? })?)
    }

    fn invalidate_mapped(&self, buffer: &Buffer, offset: u64, size: u64) -> Result<()> {
        // SAFETY: the host's range is inside the buffer, and it reads that only after this call.
        Ok(self.gpu.read(buffer.raw.number, offset as u32, unsafe { &mut *buffer.mapped(offset, size)? })?)
    }

    fn encode(&self, target: &mut Self::List, list: List<Self>) -> Result<()> {
        // SAFETY: only `submit` reads it.
        *target = Some(unsafe { list.keep() });
        Ok(())
    }

    fn submit(&self, lists: &mut [&mut Self::List], serial: u64) -> Result<()> {
        self.check_alive()?;
        let mut readbacks = Vec::new();
        lists.iter_mut().filter_map(|list| list.take()).try_for_each(|list| self.run(&list, &mut readbacks))?;
        self.submitted.store(serial, Relaxed);
        if !readbacks.is_empty() {
            readbacks.sort_unstable();
            readbacks.dedup();
            self.signal(&readbacks);
        }
        Ok(())
    }

    fn present(&self, surface: &mut Object, texture: &Texture, desc: &PresentDesc) -> Result<()> {
        self.check_alive()?;
        self.gpu.present(surface.number, texture.raw.number)?;
        self.submitted.store(desc.serial, Relaxed);
        self.signal(&[]);
        Ok(())
    }

    fn wait(&self, serial: u64, _: Option<Duration>) -> Result<u64> {
        if serial > self.signalled.load(Relaxed) {
            self.signal(&[]);
        }
        self.check_alive().map(|()| self.gpu.completed() as u64)
    }
}
