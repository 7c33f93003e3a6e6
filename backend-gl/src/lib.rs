//! The OpenGL backends of rhi: `gl` for OpenGL 4.3 core and later, and `gles` for OpenGL ES 3.1 and later.
//!
//! # Where OpenGL does not fit
//!
//! - **A context belongs to one thread, and has no command lists.** Each device runs a thread of its own (`worker`),
//!   which reads the host's stream as it executes it. No context of the embedding program is disturbed.
//! - **State is global.** A pipeline is a program and a value for each piece of state, and `state` sets what differs.
//! - **Y points up.** Vertex shaders flip it, so the top row comes first in memory and winding is reversed. Presenting
//!   flips it back.
//! - **There are no bind groups.** A layout gives each buffer and storage texture a binding point, and a program takes
//!   a texture unit for each pairing of a texture with a sampler.
//! - **GLSL leaves undefined much that WGSL defines,** and lays out buffers differently: `rhi-shader` makes up for that.
//! - **Only shader writes need barriers.** The host's other barriers are dropped.
//! - **OpenGL ES lacks more.** `resource::mirror` stands in for views, `command::kernels` for reading textures, and
//!   `command::reorder` for flat values from the first vertex.

mod adapter;
mod binding;
mod budget;
mod cache;
mod command;
mod compiler;
mod context;
mod convert;
mod device;
mod framebuffer;
mod gpu;
mod interop;
mod pipeline;
mod resource;
mod shader;
mod state;
mod surface;
mod worker;

pub use shader::to_glsl;

use rhi_abi::sdk::{Host, Lifecycle, Result};

/// The backends, for `Root::link` or `export_plugin!`.
pub const PLUGIN: rhi_abi::Plugin = rhi_abi::Plugin::new::<Registrations>();

struct Registrations;

impl Lifecycle for Registrations {
    fn start(host: &mut Host) -> Result<Self> {
        host.render_system::<adapter::System<false>>()?;
        host.render_system::<adapter::System<true>>()?;
        host.component::<shader::DriverGlsl>()?;
        Ok(Self)
    }
}
