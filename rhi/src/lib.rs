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

#[macro_use]
mod macros;
#[macro_use]
mod trace;

mod backend;
mod binding;
mod cache;
mod decode;
mod device;
mod error;
pub mod interop;
mod object;
mod pipeline;
mod queue;
mod rebuild;
mod record;
pub mod replay;
mod resource;
mod root;
mod shader;
mod surface;

pub use backend::{Adapter, Support};
pub use binding::{BindGroup, BindGroupDesc, BindGroupLayout, Binding};
pub use cache::{Cache, CacheDesc, CacheStatistics};
pub use device::*;
pub use error::*;
pub use pipeline::{
    Blend, CheckedEntryPoint, ColorOutput, ComputePipeline, ComputePipelineDesc, RenderPipeline, RenderPipelineDesc,
    VertexLayout,
};
pub use queue::{Fence, Readback};
pub use rebuild::{Contents, Fault, Recovery, Reload, SwitchDesc, Switched, Watcher};
pub use record::{Color, CommandList, ComputePass, FinishedList, Indirect, RenderPass, Target};
pub use resource::{
    Buffer, BufferDesc, BufferSlice, QuerySet, Rows, Sampler, SamplerDesc, Texture, TextureDesc, TextureRegion, View,
    ViewDesc,
};
pub use root::*;
pub use shader::{EntryPoint, IncludeFolders, Included, Includes, Shader, ShaderDesc, reflect};
pub use surface::{Frame, Surface};
pub use trace::{CaptureDesc, Captured};

pub use rhi_abi::{ShaderCompiler, ShaderLanguage, interface, plain, sdk::Interface};

pub use rhi_abi::{
    ABI_VERSION, AbiVersion, Access, AdapterKind, Aspect, BindingKind, BlendEquation, BlendFactor, BlendOp,
    BufferUsage, ColorWrites, Compare, Cull, DepthBias, Encoding, Features, Filter, Format, FormatSupport, FrontFace,
    IndexFormat, Limits, Plugin, QueryKind, SampleType, SamplerKind, Stages, StencilFace, StencilOp, TextureKind,
    TextureUsage, Topology, VertexFormat, Vsync, Wrap,
};
