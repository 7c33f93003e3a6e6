//! The backend of rhi for a browser's WebGPU. It exists only in WebAssembly, and is linked, since a page loads no plugin.
//!
//! # Where a browser does not fit
//!
//! - **It answers later.** Starting and opening fail as `Pending` until it has, and a wait returns at once.
//! - **Each call out of WebAssembly is dear.** A list becomes a `script` of words, which JavaScript runs in one call.
//! - **It reports errors later too,** and drops the work that they concern. Any error therefore loses the device.
//! - **It keeps no buffer mapped while the GPU uses it,** so upload and readback buffers have a shadow.
//! - **It has few immediates, or none.** The rest are read from a uniform buffer (`immediates`).
//! - **Rows must be a multiple of 256 bytes apart,** so others are copied one by one.
#![cfg(target_family = "wasm")]

mod adapter;
mod binding;
mod clear;
mod command;
mod convert;
mod copy;
mod device;
mod immediates;
mod js;
mod pass;
mod pipeline;
mod resource;
mod script;

/// The backend, for `Root::link`.
pub const PLUGIN: rhi_abi::Plugin = rhi_abi::Plugin::render_system::<adapter::System>();
