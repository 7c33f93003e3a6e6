//! The two tables of a backend. A function that is null is one that the backend does not support.

use crate::{command::ListDesc, *};

/// The interface of a backend's factory. Its arguments are a [`SystemDesc`], and its table a [`SystemTable`].
pub const RENDER_SYSTEM: InterfaceId = InterfaceId::new("rhi.render-system/1");

abi_struct! {
    /// Starts a driver. One that cannot start, or has no usable adapter, fails with the reason.
    SystemDesc {
        /// Whether to turn on the API's debug layers, where installed, and log their reports as `Validation`.
        debug: bool,
        /// The display that surfaces will be on. It outlives the render system.
        display: Display,
        /// Valid until the render system is destroyed.
        log: LogSink,
    }
}

abi_struct! {
    /// Opens a device.
    DeviceDesc {
        /// The index of the adapter.
        adapter: u32,
        /// The opt-in features that the host will use, all of which the adapter reported.
        features: Features,
        /// Null if the program keeps no cache. Its functions are valid until the device is destroyed.
        cache: *const CacheTable,
    }
}

/// Fails from the moment that a function of the object which returns no status has failed, as by a panic. The host asks
/// after such functions, so it must be quick.
pub type CheckFn = unsafe extern "C" fn(object: Handle, error: &ErrorSink) -> Status;

abi_struct! {
    /// A started driver. It outlives its devices, of which there may be several at once.
    SystemTable {
        /// Stops the driver.
        destroy: Option<DestroyFn>,
        /// Finds an extension.
        query: Option<QueryFn>,
        /// The number of adapters, which does not change.
        adapter_count: Option<unsafe extern "C" fn(system: Handle) -> u32>,
        /// Fills in as much of `out` as its size allows.
        adapter_info: Option<unsafe extern "C" fn(system: Handle, adapter: u32, out: *mut AdapterInfo<'_>)>,
        /// Fills in as much of `out` as its size allows. It arrives holding the portable limits.
        adapter_limits: Option<unsafe extern "C" fn(system: Handle, adapter: u32, out: *mut Limits)>,
        /// What the adapter can do with a format; nothing, for one that the plugin does not know.
        format_support: Option<unsafe extern "C" fn(system: Handle, adapter: u32, format: Format) -> FormatSupport>,
        /// Opens a device, whose table is a [`DeviceTable`].
        open: Option<
            unsafe extern "C" fn(system: Handle, desc: *const DeviceDesc, out: *mut Instance, error: &ErrorSink) -> Status,
        >,
        /// Since ABI 1.1. If it fails once the adapters have been described, the driver has failed to start.
        check: Option<CheckFn>,
    }
}

abi_enum! {
    /// The kinds of object that a device makes. Their numbers imply no order: an object is destroyed before
    /// those that it was made from, whatever their kinds.
    ObjectKind {
        /// No object.
        None = 0,
        /// A buffer.
        Buffer = 1,
        /// A texture.
        Texture = 2,
        /// A view of a texture.
        View = 3,
        /// A sampler.
        Sampler = 4,
        /// A query set.
        QuerySet = 5,
        /// A bind group layout.
        BindGroupLayout = 6,
        /// A bind group.
        BindGroup = 7,
        /// A pipeline layout.
        PipelineLayout = 8,
        /// A render pipeline.
        RenderPipeline = 9,
        /// A compute pipeline.
        ComputePipeline = 10,
        /// A surface.
        Surface = 11,
        /// A command list.
        List = 12,
        /// Since ABI 1.1. Memory in which textures take turns, from the extension `ALIASING`.
        SharedMemory = 13,
        /// Since ABI 1.1. An acceleration structure, from the extension `RAY_QUERY`.
        Structure = 14,
    }
}

/// Makes an object from a descriptor that the host has validated.
pub type CreateObjectFn<Desc> =
    unsafe extern "C" fn(device: Handle, desc: *const Desc, out: *mut Handle, error: &ErrorSink) -> Status;

/// Makes an object that depends on `parent`, which outlives it.
pub type CreateChildFn<Desc> = unsafe extern "C" fn(
    device: Handle,
    parent: Handle,
    desc: *const Desc,
    out: *mut Handle,
    error: &ErrorSink,
) -> Status;

/// Acts on `size` bytes of a mapped buffer from `offset` on. Both are multiples of 4.
pub type MappedRangeFn =
    unsafe extern "C" fn(device: Handle, buffer: Handle, offset: u64, size: u64, error: &ErrorSink) -> Status;

abi_struct! {
    /// An open device with one queue.
    ///
    /// `submit` and `present` never overlap themselves or each other. Every other function may be called from any
    /// thread at any time. The descriptors' `'static` stands for the length of the call.
    ///
    /// `OutOfMemory` from any function means that it did nothing, and the host may call it again. A backend that runs
    /// out of memory halfway through a submission reports `DeviceLost`.
    DeviceTable {
        /// Closes the device. Its work is complete, or it is lost, and all its objects are destroyed.
        destroy: Option<DestroyFn>,
        /// Finds an extension, such as an [`InteropTable`].
        query: Option<QueryFn>,
        /// The commands that `encode` knows. The host sends no others.
        commands: CommandSet,
        /// The language in which it takes shaders: [`WGSL`] or [`SPIRV`].
        shader_language: InterfaceId,
        /// Destroys an object at once. No incomplete submission uses it, though an encoded list that will never be
        /// submitted may. A surface waits for whatever its swapchain still needs.
        destroy_object: Option<unsafe extern "C" fn(device: Handle, kind: ObjectKind, object: Handle)>,
        /// Makes a buffer.
        create_buffer: Option<CreateObjectFn<BufferDesc<'static>>>,
        /// Makes a texture.
        create_texture: Option<CreateObjectFn<TextureDesc<'static>>>,
        /// Makes a view of a texture.
        create_view: Option<CreateChildFn<ViewDesc<'static>>>,
        /// Makes a sampler.
        create_sampler: Option<CreateObjectFn<SamplerDesc<'static>>>,
        /// Makes a query set.
        create_query_set: Option<CreateObjectFn<QuerySetDesc<'static>>>,
        /// Makes a bind group layout.
        create_bind_group_layout: Option<CreateObjectFn<BindGroupLayoutDesc<'static>>>,
        /// Makes a bind group.
        create_bind_group: Option<CreateObjectFn<BindGroupDesc<'static>>>,
        /// Makes a pipeline layout.
        create_pipeline_layout: Option<CreateObjectFn<PipelineLayoutDesc<'static>>>,
        /// Makes a render pipeline with a pipeline layout.
        create_render_pipeline: Option<CreateChildFn<RenderPipelineDesc<'static>>>,
        /// Makes a compute pipeline with a pipeline layout.
        create_compute_pipeline: Option<CreateChildFn<ComputePipelineDesc<'static>>>,
        /// Makes a surface.
        create_surface: Option<CreateObjectFn<SurfaceDesc>>,
        /// Makes an empty command list. The host pools and reuses them.
        create_list: Option<unsafe extern "C" fn(device: Handle, out: *mut Handle, error: &ErrorSink) -> Status>,
        /// The initialised memory of an `Upload` or `Readback` buffer, at one address for the buffer's life. The host
        /// writes one part of an upload buffer while the GPU reads other parts.
        mapped_memory: Option<unsafe extern "C" fn(device: Handle, buffer: Handle) -> *mut u8>,
        /// Makes what the host wrote to an `Upload` buffer visible to later submissions. Null if it always is.
        flush_mapped: Option<MappedRangeFn>,
        /// Makes what complete submissions wrote to a `Readback` buffer visible to the host. Null if it always is.
        invalidate_mapped: Option<MappedRangeFn>,
        /// Replaces the contents of a list that is not in flight, and that no other thread is using. It is then
        /// submitted once or not at all. The arrays of `desc` and their objects stay valid until that submission is
        /// complete, so a backend may keep the pointers and read them when the list runs.
        encode:
            Option<unsafe extern "C" fn(device: Handle, list: Handle, desc: *const ListDesc<'_>, error: &ErrorSink) -> Status>,
        /// Queues zero or more lists, to run in order after everything before them. Serials rise, with gaps. After an
        /// error the host does not wait for `serial`.
        submit: Option<unsafe extern "C" fn(device: Handle, lists: Slice<'_, Handle>, serial: u64, error: &ErrorSink) -> Status>,
        /// Shows a texture in a window, after everything submitted before.
        present: Option<unsafe extern "C" fn(device: Handle, desc: *const PresentDesc, error: &ErrorSink) -> Status>,
        /// Waits until a submitted `serial` is complete or `timeout_ns` has passed, and gives the highest complete
        /// serial either way. Polling with a timeout of zero must make progress; `u64::MAX` is no timeout. In a web
        /// page it returns at once.
        wait: Option<
            unsafe extern "C" fn(device: Handle, serial: u64, timeout_ns: u64, completed: *mut u64, error: &ErrorSink) -> Status,
        >,
        /// The nanoseconds in one tick of a timestamp.
        timestamp_period: Option<unsafe extern "C" fn(device: Handle) -> f32>,
        /// The bytes of GPU memory that the backend holds, used or not; zero if the API does not tell.
        reserved_memory: Option<unsafe extern "C" fn(device: Handle) -> u64>,
        /// Since ABI 1.1. If it fails, the device is lost.
        check: Option<CheckFn>,
    }
}
