//! An rhi backend that accepts everything and draws nothing: for servers, for tests, and as the start of a new backend.
//!
//! Whatever is read back from it is zero.

mod adapter;
mod device;

/// The backend, for `Root::link` or `export_plugin!`.
pub const PLUGIN: rhi_abi::Plugin = rhi_abi::Plugin::render_system::<adapter::System<false>>();

/// The same with the limits of a desktop GPU on what a shader may use, for tools that check shaders.
pub const WITH_HIGH_LIMITS: rhi_abi::Plugin = rhi_abi::Plugin::render_system::<adapter::System<true>>();
