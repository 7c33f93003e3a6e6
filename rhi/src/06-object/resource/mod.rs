//! Buffers, textures, samplers and query sets.

mod aliased;
mod buffer;
mod contents;
mod query;
mod region;
mod sampler;
mod structure;
mod texture;
mod view;

pub use buffer::{Buffer, BufferDesc, BufferSlice};
pub use contents::Contents;
pub use query::QuerySet;
pub use region::{Rows, TextureRegion};
pub use sampler::{Sampler, SamplerDesc};
pub use structure::{AccelerationDesc, AccelerationStructure, RayInstance};
pub use texture::{Texture, TextureDesc};
pub use view::{View, ViewDesc};

pub(crate) use aliased::SharedMemoryObject;
pub(crate) use buffer::BufferObject;
pub(crate) use contents::Stored;
pub(crate) use query::QuerySetObject;
pub(crate) use region::{Footprint, Part, Pitches};
pub(crate) use sampler::SamplerObject;
pub(crate) use structure::{Built, StructureObject};
pub(crate) use texture::TextureObject;
pub(crate) use view::ViewObject;
