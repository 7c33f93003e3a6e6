//! What a device makes: each kind's descriptor, its validation, and the building of its native form.

#[macro_use]
mod declare;

mod binding;
mod decode;
mod formats;
mod kinds;
mod maker;
mod pipeline;
mod resource;
mod surface;
mod table;
mod usage;

pub use binding::*;
pub use pipeline::*;
pub use resource::*;
pub use table::*;

pub(crate) use decode::Codec;
pub(crate) use kinds::Creation;
pub(crate) use maker::{Builder, Maker, Store};
pub(crate) use surface::{SurfaceObject, Window};
pub(crate) use usage::Use;
