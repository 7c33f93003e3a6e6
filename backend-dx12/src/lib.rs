//! An rhi backend over Direct3D 12, for feature level 11_0, resource binding tier 2 and Shader Model 5.1.
//!
//! Its coordinates and most of its state are WebGPU's already. Where it does not fit the contract:
//!
//! - **Shaders see no first vertex, first instance or workgroup count.** They add root constants, which direct calls
//!   set, to the start of an indirect record, which indirect calls point to.
//! - **Copies need rows 256 and images 512 bytes apart**, and equal dimensions. Others pass through a scratch buffer.
//! - **A list sees one heap of views and one of 2,048 samplers.** The first is replaced by a larger copy when it is
//!   full. The second holds each distinct sampler once, and a bind group holds indices into it.
//! - **A root signature has 64 words**, and root descriptors have no size. Dynamic uniform buffers are root descriptors
//!   with clamped indexing. Dynamic storage buffers are views to the buffer's end, plus a constant.
//! - **Buffers decay to `COMMON` between submissions.** `Read` is every read state at once, to which they are promoted.
//! - **A placed render target holds garbage metadata**, so its first barrier also discards it.
//! - **Only array views can start past the first layer**, so every 2D or cube view is an array, in shaders too.
//! - **Its compiler refuses some ordinary shaders**, which `rhi-shader` rewrites.
//! - **Clear colours are floats**, so integers that a float cannot hold are drawn.
//!
//! Wine, where this is tested, has no debug layer. With the debug flag, a checker of our own follows every call.
//!
//! On other systems the plugin registers its name, and says why it cannot start. [`to_hlsl`] works everywhere.

#[cfg_attr(not(windows), allow(dead_code, reason = "only Windows makes pipelines"))]
mod shader;

#[cfg(not(windows))]
mod elsewhere;

#[cfg(windows)]
mod adapter;
#[cfg(windows)]
mod aliasing;
#[cfg(windows)]
mod binding;
#[cfg(windows)]
mod budget;
#[cfg(windows)]
mod check;
#[cfg(windows)]
mod command;
#[cfg(windows)]
mod convert;
#[cfg(windows)]
mod debug;
#[cfg(windows)]
mod device;
#[cfg(windows)]
mod gpu;
#[cfg(windows)]
mod interop;
#[cfg(windows)]
mod memory;
#[cfg(windows)]
mod pipeline;
#[cfg(windows)]
mod queue;
#[cfg(windows)]
mod resource;
#[cfg(windows)]
mod surface;
#[cfg(windows)]
mod view;
#[cfg(windows)]
mod workarounds;

pub use shader::to_hlsl;

use rhi_abi::sdk::{Host, Lifecycle, Result};

const NAME: &str = "dx12";
const DESCRIPTION: &str = "Direct3D 12, on Windows";

/// The backend, for `Root::link` or `export_plugin!`.
pub const PLUGIN: rhi_abi::Plugin = rhi_abi::Plugin::new::<Registrations>();

struct Registrations;

impl Lifecycle for Registrations {
    fn start(host: &mut Host) -> Result<Self> {
        #[cfg(windows)]
        host.render_system::<adapter::System>()?;
        #[cfg(not(windows))]
        elsewhere::register(host)?;
        host.component::<shader::native::NativeHlsl>()?;
        Ok(Self)
    }
}
