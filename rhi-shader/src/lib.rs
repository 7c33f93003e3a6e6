//! The shader compiler of rhi. It needs no device, so a build script can use it.
//!
//! A [`Source`] is read into a [`Module`]. One entry point of that, with its constants filled in, is a [`Stage`], which
//! has a [`Reflection`] and can be written for each API.
//!
//! ```
//! use rhi_shader::{Module, Source, StageOptions, Stages};
//!
//! let text = "override width = 8u; @compute @workgroup_size(width, HEIGHT) fn main() {}";
//! let module = Module::new(&Source::wgsl(text).define("HEIGHT", "4"))?;
//! let stage = module.stage(Stages::COMPUTE, None, StageOptions::default())?;
//! assert_eq!(stage.reflection().workgroup_size, [8, 4, 1]);
//! assert!(rhi_shader::hlsl::standalone(&stage)?.contains("[numthreads(8, 4, 1)]"));
//! # Ok::<(), rhi_shader::Error>(())
//! ```
//!
//! | Cargo feature | Adds |
//! | --- | --- |
//! | `glsl-in` | Reading GLSL. It builds glslang, which is C++ |
//! | `spirv-out`, `wgsl-out` | `Stage::spirv`; `Stage::wgsl` and `Stage::lowered` |
//! | `glsl-out`, `hlsl-out` | The modules `glsl` and `hlsl` |

#![cfg_attr(
    not(all(
        feature = "glsl-in",
        feature = "glsl-out",
        feature = "hlsl-out",
        feature = "spirv-out",
        feature = "wgsl-out"
    )),
    allow(dead_code, unused_imports, reason = "the front ends and writers share what each uses a part of")
)]

// In the order in which they depend on each other.
#[macro_use]
mod error;

mod guard;

mod source;

mod ir;

mod limits;

mod reflect;

mod pass;

mod front;

mod module;

mod back;

#[cfg(feature = "wgsl-out")]
mod lower;

#[cfg(test)]
mod testing;

#[cfg(feature = "glsl-out")]
pub use back::glsl;
#[cfg(feature = "hlsl-out")]
pub use back::hlsl;
#[cfg(feature = "spirv-out")]
pub use back::spirv::{choices::tables_as_choices, stack::check_for_swiftshader};
#[cfg(feature = "webgpu-out")]
pub use back::webgpu;
#[cfg(feature = "wgsl-out")]
pub use back::wgsl::Wgsl;
pub use back::{HostReader, Program, parse_for_naga};
pub use error::{Error, ErrorKind, Result};
pub use guard::on_deep_stack;
#[cfg(feature = "wgsl-out")]
pub use lower::{Lowering, MESH_JOBS};
pub use module::{EntryPoint, Module, Override, Stage, StageOptions};
pub use reflect::*;
pub use rhi_abi::Stages;
pub use source::{Code, Folders, Included, Includes, MAX_SOURCE_BYTES, Source, Spirv};

/// Changes whenever the same source may be translated differently. It belongs in the key of any cache of translations.
pub const REVISION: &str = concat!(env!("CARGO_PKG_VERSION"), "-20");
