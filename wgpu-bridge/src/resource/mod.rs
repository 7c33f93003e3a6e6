//! Buffers, textures, samplers and query sets, with what WebGPU adds to them: copy usages, mapping and destruction.

mod buffer;
mod life;
mod mapping;
mod memory;
mod query;
mod readers;
mod region;
mod sampler;
mod structure;
mod texture;
mod uses;

pub(crate) use buffer::Buffer;
pub(crate) use life::{Derived, Held, Offspring, Reader};
pub(crate) use memory::zeroed;
pub(crate) use query::QuerySet;
pub(crate) use region::Region;
pub(crate) use sampler::create_sampler;
pub(crate) use structure::{Blas, Tlas};
pub(crate) use texture::{Texture, View};
pub(crate) use uses::Uses;
