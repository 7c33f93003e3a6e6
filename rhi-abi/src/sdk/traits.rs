//! What a backend implements. [`SystemTable`] and [`DeviceTable`] state each function's contract.

use super::{Error, List, Log, Result, extension};
use crate::*;
use std::time::Duration;

/// What a driver is started with.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Startup {
    /// Whether to turn on the API's debug layers and log their reports as [`LogKind::Validation`].
    pub debug: bool,
    /// The display that surfaces will be on.
    pub display: Display,
    /// Valid until the render system is dropped.
    pub log: Log,
}

/// One GPU or software driver.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Adapter {
    /// As [`AdapterInfo::kind`].
    pub kind: AdapterKind,
    /// As [`AdapterInfo::name`].
    pub name: String,
    /// As [`AdapterInfo::driver`].
    pub driver: String,
    /// As [`AdapterInfo::api`].
    pub api: String,
    /// As [`AdapterInfo::vendor_id`].
    pub vendor_id: u32,
    /// As [`AdapterInfo::device_id`].
    pub device_id: u32,
    /// As [`AdapterInfo::native`].
    pub native: Features,
    /// As [`AdapterInfo::emulated`].
    pub emulated: Features,
    /// As [`AdapterInfo::min_subgroup_size`].
    pub min_subgroup_size: u32,
    /// As [`AdapterInfo::max_subgroup_size`].
    pub max_subgroup_size: u32,
    /// The most that a device on this adapter may ask for.
    pub limits: Limits,
}

/// A started driver. It is dropped after all its devices.
///
/// # Safety
/// [`Startup::log`] and [`Startup::display`] are not used once the render system is dropped, or has failed to start.
pub unsafe trait RenderSystem: Send + Sync + Sized + 'static {
    /// What users type to choose it, in lower case.
    const NAME: &str;
    /// One line for people.
    const DESCRIPTION: &str;

    /// Its devices.
    type Device: Device;

    /// Starts the driver, or says why it cannot run here.
    fn start(startup: &Startup) -> Result<Self>;

    /// The adapters, the same on every call, with the driver's preferred one first.
    fn adapters(&self) -> &[Adapter];

    /// What an adapter can do with a format.
    fn format_support(&self, adapter: usize, format: Format) -> FormatSupport;

    /// Opens a device.
    fn open(&self, desc: &DeviceDesc) -> Result<Self::Device>;
}

/// One entry of a bind group.
#[non_exhaustive]
pub struct Binding<'a, D: Device> {
    /// The shader's `@binding`.
    pub binding: u32,
    /// The kind of the layout's entry.
    pub kind: BindingKind,
    /// What is bound.
    pub bound: Bound<'a, D>,
}

/// What a binding is bound to.
#[non_exhaustive]
pub enum Bound<'a, D: Device> {
    /// A range of a buffer.
    Buffer {
        /// The buffer.
        buffer: &'a D::Buffer,
        /// Where the range starts.
        offset: u64,
        /// The bytes in the range.
        size: u64,
    },
    /// A view.
    View(&'a D::View),
    /// A sampler.
    Sampler(&'a D::Sampler),
    /// An object of a kind that an extension adds.
    Extension(extension::Any<'a, D>),
}

/// An open device.
///
/// Each object is boxed, stays at one address, and is destroyed before whatever it was made from and before the
/// device. Its `destroy_` method does nothing but drop it unless the backend overrides that. Buffers and lists
/// are required; the methods for other objects answer `Unsupported` until the backend has them.
///
/// The trait never gains an item without a default. New abilities and kinds of object come as
/// [extensions](extension).
///
/// # Safety
/// [`Device::mapped_memory`] returns memory as the table describes it, [`Device::wait`] reports a serial as complete
/// only when the backend has finished with its lists and their objects, and an extension that [`Device::query`] gives
/// keeps its interface's contract for as long as the device lives.
#[allow(unused_variables)]
pub unsafe trait Device: Send + Sync + Sized + 'static {
    /// [`WGSL`] or [`SPIRV`].
    const SHADER_LANGUAGE: InterfaceId;
    /// The commands that [`Device::encode`] knows.
    const COMMANDS: CommandSet = CommandSet::CORE;

    /// The backend's own buffer.
    type Buffer: Send + Sync;
    /// The backend's own texture.
    type Texture: Send + Sync;
    /// The backend's own view.
    type View: Send + Sync;
    /// The backend's own sampler.
    type Sampler: Send + Sync;
    /// The backend's own query set.
    type QuerySet: Send + Sync;
    /// The backend's own bind group layout.
    type BindGroupLayout: Send + Sync;
    /// The backend's own bind group.
    type BindGroup: Send + Sync;
    /// The backend's own pipeline layout.
    type PipelineLayout: Send + Sync;
    /// The backend's own render pipeline.
    type RenderPipeline: Send + Sync;
    /// The backend's own compute pipeline.
    type ComputePipeline: Send + Sync;
    /// The backend's own surface.
    type Surface: Send;
    /// The backend's own list.
    type List: Send;

    /// As [`DeviceTable::create_buffer`].
    fn create_buffer(&self, desc: &BufferDesc) -> Result<Self::Buffer>;
    /// As [`DeviceTable::create_list`].
    fn create_list(&self) -> Result<Self::List>;

    /// As [`DeviceTable::create_texture`].
    fn create_texture(&self, desc: &TextureDesc) -> Result<Self::Texture> {
        lacking("textures")
    }

    /// As [`DeviceTable::create_view`].
    fn create_view(&self, texture: &Self::Texture, desc: &ViewDesc) -> Result<Self::View> {
        lacking("textures")
    }

    /// As [`DeviceTable::create_sampler`].
    fn create_sampler(&self, desc: &SamplerDesc) -> Result<Self::Sampler> {
        lacking("samplers")
    }

    /// As [`DeviceTable::create_query_set`].
    fn create_query_set(&self, desc: &QuerySetDesc) -> Result<Self::QuerySet> {
        lacking("queries")
    }

    /// As [`DeviceTable::create_bind_group_layout`].
    fn create_bind_group_layout(&self, desc: &BindGroupLayoutDesc) -> Result<Self::BindGroupLayout> {
        lacking("shaders")
    }

    /// As [`DeviceTable::create_bind_group`].
    fn create_bind_group(
        &self,
        layout: &Self::BindGroupLayout,
        bindings: &[Binding<Self>],
        desc: &BindGroupDesc,
    ) -> Result<Self::BindGroup> {
        lacking("shaders")
    }

    /// As [`DeviceTable::create_pipeline_layout`].
    fn create_pipeline_layout(
        &self,
        groups: &[&Self::BindGroupLayout],
        desc: &PipelineLayoutDesc,
    ) -> Result<Self::PipelineLayout> {
        lacking("shaders")
    }

    /// As [`DeviceTable::create_render_pipeline`].
    fn create_render_pipeline(
        &self,
        layout: &Self::PipelineLayout,
        desc: &RenderPipelineDesc,
    ) -> Result<Self::RenderPipeline> {
        lacking("render pipelines")
    }

    /// As [`DeviceTable::create_compute_pipeline`].
    fn create_compute_pipeline(
        &self,
        layout: &Self::PipelineLayout,
        desc: &ComputePipelineDesc,
    ) -> Result<Self::ComputePipeline> {
        lacking("compute pipelines")
    }

    /// As [`DeviceTable::create_surface`].
    fn create_surface(&self, desc: &SurfaceDesc) -> Result<Self::Surface> {
        lacking("windows")
    }

    /// As [`DeviceTable::destroy_object`], for a buffer.
    fn destroy_buffer(&self, buffer: Self::Buffer) {}
    /// As [`DeviceTable::destroy_object`], for a texture.
    fn destroy_texture(&self, texture: Self::Texture) {}
    /// As [`DeviceTable::destroy_object`], for a view.
    fn destroy_view(&self, view: Self::View) {}
    /// As [`DeviceTable::destroy_object`], for a sampler.
    fn destroy_sampler(&self, sampler: Self::Sampler) {}
    /// As [`DeviceTable::destroy_object`], for a query set.
    fn destroy_query_set(&self, set: Self::QuerySet) {}
    /// As [`DeviceTable::destroy_object`], for a bind group layout.
    fn destroy_bind_group_layout(&self, layout: Self::BindGroupLayout) {}
    /// As [`DeviceTable::destroy_object`], for a bind group.
    fn destroy_bind_group(&self, group: Self::BindGroup) {}
    /// As [`DeviceTable::destroy_object`], for a pipeline layout.
    fn destroy_pipeline_layout(&self, layout: Self::PipelineLayout) {}
    /// As [`DeviceTable::destroy_object`], for a render pipeline.
    fn destroy_render_pipeline(&self, pipeline: Self::RenderPipeline) {}
    /// As [`DeviceTable::destroy_object`], for a compute pipeline.
    fn destroy_compute_pipeline(&self, pipeline: Self::ComputePipeline) {}
    /// As [`DeviceTable::destroy_object`], for a surface.
    fn destroy_surface(&self, surface: Self::Surface) {}
    /// As [`DeviceTable::destroy_object`], for a list.
    fn destroy_list(&self, list: Self::List) {}

    /// As [`DeviceTable::mapped_memory`].
    fn mapped_memory(&self, buffer: &Self::Buffer) -> *mut u8;
    /// As [`DeviceTable::flush_mapped`].
    fn flush_mapped(&self, buffer: &Self::Buffer, offset: u64, size: u64) -> Result<()>;
    /// As [`DeviceTable::invalidate_mapped`].
    fn invalidate_mapped(&self, buffer: &Self::Buffer, offset: u64, size: u64) -> Result<()>;

    /// As [`DeviceTable::encode`].
    fn encode(&self, target: &mut Self::List, list: List<Self>) -> Result<()>;
    /// As [`DeviceTable::submit`].
    fn submit(&self, lists: &mut [&mut Self::List], serial: u64) -> Result<()>;
    /// As [`DeviceTable::present`].
    fn present(&self, surface: &mut Self::Surface, texture: &Self::Texture, desc: &PresentDesc) -> Result<()> {
        lacking("windows")
    }

    /// Returns the highest complete serial. `None` is no timeout.
    fn wait(&self, serial: u64, timeout: Option<Duration>) -> Result<u64>;

    /// As [`DeviceTable::timestamp_period`].
    fn timestamp_period(&self) -> f32 {
        1.0
    }

    /// As [`DeviceTable::reserved_memory`].
    fn reserved_memory(&self) -> u64 {
        0
    }

    /// An extension's table and object, or the default for none. Each [`extension`]'s trait has a
    /// method that gives its answer, and [`Instance::or`] joins them.
    fn query(&self, interface: InterfaceId) -> Instance {
        Instance::default()
    }
}

fn lacking<T>(what: &str) -> Result<T> {
    Err(Error::unsupported(format_args!("this backend has no {what}")))
}
