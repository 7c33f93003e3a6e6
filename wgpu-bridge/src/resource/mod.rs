//! Buffers, textures, samplers and query sets, with what WebGPU adds to them: copy usages, mapping and destruction.

mod buffer;
mod mapping;
mod memory;
mod query;
mod region;
mod sampler;
mod structure;
mod texture;

pub(crate) use buffer::Buffer;
pub(crate) use memory::zeroed;
pub(crate) use query::QuerySet;
pub(crate) use region::Region;
pub(crate) use sampler::create_sampler;
pub(crate) use structure::{Blas, Tlas};
pub(crate) use texture::{Texture, View};

use crate::failure::Result;
use std::{collections::HashMap, sync::Arc};

/// Something that may have been destroyed or mapped by the time that commands which use it are submitted.
pub(crate) trait Resource: Send + Sync {
    fn enter_submission(&self, index: u64) -> Result<()>;
}

/// A set of resources.
#[derive(Default)]
pub(crate) struct Uses(HashMap<usize, Arc<dyn Resource>>);

impl Uses {
    pub fn add<T: Resource + 'static>(&mut self, resource: &Arc<T>) {
        self.0.entry(Arc::as_ptr(resource).addr()).or_insert_with(|| resource.clone());
    }

    pub fn add_all(&mut self, others: &Self) {
        for (address, resource) in &others.0 {
            self.0.entry(*address).or_insert_with(|| resource.clone());
        }
    }

    pub fn contains<T>(&self, resource: &Arc<T>) -> bool {
        self.0.contains_key(&Arc::as_ptr(resource).addr())
    }

    pub fn enter_submission(&self, index: u64) -> Result<()> {
        self.0.values().try_for_each(|resource| resource.enter_submission(index))
    }
}
