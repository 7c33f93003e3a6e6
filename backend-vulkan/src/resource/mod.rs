//! Buffers, textures, views, samplers and query sets.

mod aliasing;
mod buffer;
mod query;
mod sampler;
mod structure;
mod texture;
mod view;

pub(crate) use buffer::Buffer;
pub(crate) use query::QuerySet;
pub(crate) use sampler::Samplers;
pub(crate) use structure::SCRATCH_ALIGNMENT;
pub(crate) use texture::Texture;
pub(crate) use view::View;
