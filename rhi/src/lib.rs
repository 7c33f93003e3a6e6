//! A rendering hardware interface whose backends are plugins.
//!
//! A [`Root`] loads plugins and opens a [`Device`] on one of their backends. The vocabulary and the coordinates are
//! WebGPU's. Every call is validated here, not in the backend, so all backends accept and refuse the same calls, and
//! there are no barriers to write.
//!
//! ```
//! use rhi::*;
//!
//! # fn main() -> Result<()> {
//! let root = Root::new();
//! root.link(rhi_backend_null::PLUGIN)?;
//! let device = root.open(&DeviceDesc::new().backend("null"))?;
//!
//! let shader = device.create_shader(ShaderDesc::wgsl(
//!     "@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
//!          return vec4f(f32(i & 1), f32(i >> 1), 0, 1);
//!      }
//!      @fragment fn red() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }",
//! ))?;
//! let pipeline = device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(Format::Rgba8Unorm))?;
//! let picture = device.create_texture(&TextureDesc::target([64, 64], Format::Rgba8Unorm))?;
//!
//! let mut list = device.record("frame");
//! list.render(&[Target::clear(&picture, Color::BLACK)], |pass| {
//!     pass.set_pipeline(&pipeline);
//!     pass.draw(0..3, 0..1);
//! });
//! device.submit([list.finish()?])?;
//! assert_eq!(device.read_texture(&picture)?.wait()?.len(), 64 * 64 * 4);
//! # Ok(())
//! # }
//! ```

// The layers. Each uses only those before it, as `docs/architecture.md` draws them.
#[macro_use]
#[path = "01-base/mod.rs"]
mod base;

#[macro_use]
#[path = "02-wire/mod.rs"]
mod wire;

#[path = "03-backend/mod.rs"]
mod backend;

#[path = "04-root/mod.rs"]
mod root;

#[path = "05-shader/mod.rs"]
mod shader;

#[path = "06-object/mod.rs"]
mod object;

#[path = "07-record/mod.rs"]
mod record;

#[path = "08-queue/mod.rs"]
mod queue;

#[path = "09-device/mod.rs"]
mod device;

#[path = "10-switch/mod.rs"]
mod switch;

#[path = "11-trace/mod.rs"]
mod trace;

#[path = "12-open.rs"]
mod open;

pub use backend::{Adapter, Cache, CacheDesc, CacheStatistics, DeviceDesc, Fault, Heap, Heaps, Support};
pub use base::{Error, ErrorKind, Result, Rule};
pub use device::{
    CaptureDesc, Captured, Clocks, Device, DisplayInfo, Frame, MemoryStatistics, Shown, Surface, interop,
};
pub use object::{
    AccelerationDesc, AccelerationStructure, BindGroup, BindGroupDesc, BindGroupLayout, Binding, Blend, Buffer,
    BufferDesc, BufferSlice, CheckedEntryPoint, ColorOutput, ComputePipeline, ComputePipelineDesc, Contents, QuerySet,
    RayInstance, RenderPipeline, RenderPipelineDesc, ResourceTable, Rows, Sampler, SamplerDesc, SlotResource,
    TableDesc, Texture, TextureDesc, TextureRegion, VertexLayout, View, ViewDesc,
};
pub use queue::{Fence, Readback};
pub use record::{
    Bundle, Color, CommandList, ComputePass, DepthResolve, FinishedList, FrameStatistics, Indirect, RayGeometry,
    RayInstances, RenderPass, Target,
};
pub use root::{Attempt, BackendInfo, Component, ComponentInfo, PluginInfo, Probe, Root, SkippedPlugin};
pub use shader::{EntryPoint, IncludeFolders, Included, Includes, Shader, ShaderDesc, reflect};
pub use switch::{Recovery, Reload, SwitchDesc, Switched, Watcher};
pub use trace::replay;

pub use rhi_abi::{ShaderCompiler, ShaderLanguage, interface, plain, sdk::Interface};

pub use rhi_abi::{
    ABI_VERSION, AbiVersion, Access, AdapterKind, Aspect, BindingKind, BlendEquation, BlendFactor, BlendOp,
    BorderColor, BufferUsage, ColorMode, ColorWrites, Compare, Cull, DepthBias, Encoding, Features, Filter, Format,
    FormatSupport, FrontFace, IndexFormat, InstanceFlags, Limits, Plugin, QueryKind, SampleType, SamplerKind, Stages,
    StencilFace, StencilOp, TextureKind, TextureUsage, Topology, VertexFormat, Vsync, Wrap,
};
