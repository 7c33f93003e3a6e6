//! An rhi backend over wgpu: the way to Metal on macOS, and elsewhere over Vulkan.
//!
//! The contract speaks WebGPU, so most calls pass straight through. Where wgpu does not fit:
//!
//! - **It tracks resources itself**, so barriers are dropped.
//! - **It keeps no buffer mapped while the GPU uses it.** Upload and readback buffers have a shadow in host memory,
//!   which is copied when it is flushed or invalidated.
//! - **Over Metal it has only so many command buffers**, so a long list is encoded and submitted in parts.
//! - **It reports errors on the side**, and panics unless someone listens. Every call runs in error scopes. The host
//!   has validated the call already, so a refusal is also logged as `Validation`.
//! - **It resolves queries only to multiples of 256**, so results pass through a buffer of the set's own.
//! - **Its multi-draw has no stride**, so each indirect record is one call.
//! - **Shaders take one aspect of a view, and passes every aspect of a plain image**, so a view becomes up to two.
//! - **It allows cube views only of whole cubes**, so other square arrays get up to five layers more.
//! - **It copies whole blocks**, and between layers and slices only one at a time.
//!
//! Immediates, any row pitch and a first instance in indirect draws are native features of wgpu, which an adapter must
//! have to be listed.

mod adapter;
mod aliasing;
mod arrays;
mod binding;
mod budget;
mod cache;
mod command;
mod convert;
mod device;
mod error;
#[cfg(target_os = "macos")]
mod layer;
mod list;
mod pipeline;
mod queue;
mod resource;
mod shader;
mod structure;
mod surface;
#[cfg(any(windows, target_os = "linux"))]
mod vulkan;
mod workarounds;

/// The backend, for `Root::link` or `export_plugin!`.
pub const PLUGIN: rhi_abi::Plugin = rhi_abi::Plugin::render_system::<adapter::System>();
