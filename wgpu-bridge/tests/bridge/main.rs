//! wgpu programs, each run on wgpu's own Vulkan backend and on the bridge over every backend.

mod compute;
mod copies;
mod drawing;
mod egui_demo;
mod errors;
mod features;
mod interop;
mod libraries;
mod lifetime;
mod lowering;
mod mapping;
mod shaders;
mod support;
#[cfg(target_os = "linux")]
mod surface;
