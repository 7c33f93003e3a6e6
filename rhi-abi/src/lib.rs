//! The contract between the `rhi` host and its plugins, and the Rust kit for writing one.
//!
//! The host owns every description, validates every call, works out every barrier and records commands into a packed
//! stream. A plugin only translates to one GPU API. Where APIs differ, WebGPU's rules hold: clip space has Y up and
//! Z from 0 to 1, and textures, viewports and scissors have their origin at the top left.
//!
//! The crate root is the C ABI. [`sdk`] turns an implementation of two traits into those tables.
//!
//! # How the ABI grows
//!
//! - A table or descriptor starts with its `size`. Fields are only appended, past the old size, and zero means the old
//!   behaviour, so the reader copies what it was given and zeroes the rest ([`Growable`]).
//! - An [`Array`] carries its stride, so that its elements can grow too.
//! - What may grow ends in a field, if need be a [`Padding`], so that an appended field always changes its size.
//! - Enums are integers that gain values. A plugin answers [`Status::Unsupported`] to a value that it does not know.
//! - A command never changes. New ones get new opcodes, and a plugin declares those it knows ([`CommandSet`]).
//!
//! No Rust layout, allocation or panic crosses, and each side frees its own memory. Unless a function says otherwise,
//! it may be called from any thread at any time, and its pointers are valid only until it returns.

#[macro_use]
mod macros;

mod aliasing;
mod binding;
mod bindless;
mod budget;
mod cache;
mod capability;
mod clock;
pub mod command;
mod format;
mod interop;
mod language;
mod memory;
mod pipeline;
mod plugin;
mod presenting;
mod ray_query;
mod resource;
pub mod sdk;
mod status;
mod surface;
mod table;
mod vertex;

pub use aliasing::*;
pub use binding::*;
pub use bindless::*;
pub use budget::*;
pub use bytemuck;
pub use cache::*;
pub use capability::*;
pub use clock::*;
pub use command::{Command, CommandSet};
pub use format::*;
pub use interop::*;
pub use language::*;
pub use memory::*;
pub use pipeline::*;
pub use plugin::*;
pub use presenting::*;
pub use ray_query::*;
pub use resource::*;
pub use status::*;
pub use surface::*;
pub use table::*;
pub use vertex::*;
