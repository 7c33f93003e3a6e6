//! The Vulkan backend of rhi. It needs Vulkan 1.3, or 1.2 with dynamic rendering and synchronization2, and loads the
//! system's Vulkan library only when it is started.
//!
//! Most of the contract is one Vulkan call. Where Vulkan does not fit:
//!
//! - **Its clip space has Y down**, so every viewport has a negative height. Shaders are not changed.
//! - **No 24-bit depth or plain stencil format is certain**, so a wider one may stand in. Barriers then name an aspect
//!   that passes and copies leave alone.
//! - **Shaders take one aspect of a view, and passes every aspect of a plain image**, so a view has several handles.
//! - **Descriptor pools are fixed in size**, so each layout grows pools of its own and reuses their sets.
//! - **It may allow only 4000 samplers**, so equal ones share a handle.
//! - **Queries must be reset**, which happens when they are made and after each resolve.
//! - **Copies reach the host only through a barrier**, which ends every list that writes a readback buffer.
//! - **A swapchain's images belong to the window**, so presenting blits the frame into one.
//! - **On Wayland, FIFO blocks for as long as the window is hidden**, so vsync is mailbox with a wait that has a limit.

mod adapter;
mod binding;
mod cache;
mod command;
mod context;
mod convert;
mod debug;
mod device;
mod error;
mod features;
mod format;
mod instance;
mod interop;
mod memory;
mod physical;
mod pipeline;
mod queue;
mod resource;
mod shader;
mod surface;
mod workarounds;

/// The backend, for `Root::link` or `export_plugin!`.
pub const PLUGIN: rhi_abi::Plugin = rhi_abi::Plugin::render_system::<adapter::System>();
