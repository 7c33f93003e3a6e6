//! Runs libraries written for wgpu, such as egui and glyphon, on [`rhi`].
//!
//! This is a custom backend of wgpu over the public API of `rhi`. All that is made through it is an ordinary object of
//! the [`rhi::Device`], so it survives a switch of backend, and shows in logs and captures.
//!
//! ```
//! use rhi_wgpu_bridge::{Bridge, wgpu};
//!
//! # fn main() -> rhi::Result<()> {
//! # let root = rhi::Root::new();
//! # root.link(rhi_backend_null::PLUGIN)?;
//! # let device = root.open(&rhi::DeviceDesc::new().backend("null"))?;
//! # let frame = device.create_texture(&rhi::TextureDesc::target([64, 64], rhi::Format::Rgba8UnormSrgb))?;
//! let bridge = Bridge::new(&device);
//! let egui = egui_wgpu::Renderer::new(&bridge.device, wgpu::TextureFormat::Rgba8Unorm, Default::default());
//!
//! // Each frame, after the game has submitted its own lists:
//! let view = bridge.texture(&frame).create_view(&Default::default());
//! # Ok(())
//! # }
//! ```
//!
//! Errors behave as in wgpu: they go to an error scope, or else to the handler of uncaptured errors, or else panic.

#[macro_use]
mod failure;

mod adapter;
mod binding;
mod capability;
mod context;
mod convert;
mod device;
mod instance;
mod interop;
mod object;
mod pipeline;
mod queue;
mod record;
mod resource;
mod scopes;
mod shader;
mod surface;
mod timeline;

pub use instance::instance;
pub use interop::{Bridge, keep_shadows, rhi_buffer, rhi_device, rhi_texture, rhi_view, texture_format};
pub use wgpu;

#[cfg(doctest)]
#[doc = include_str!("../../docs/wgpu-bridge.md")]
struct Manual;
