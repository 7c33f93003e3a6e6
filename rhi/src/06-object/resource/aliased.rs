//! Render targets that take turns in the same memory.

use super::{Contents, Texture, TextureDesc, TextureObject};
use crate::{
    Result,
    backend::{Adapter, Declared, Driver, Object, Slot, Support},
    object::Maker,
};
use rhi_abi::{self as abi, Features, Handle, TextureKind, TextureUsage};
use std::collections::HashMap;

const MAX_ALIASED: usize = 1024;

/// It has a native form only where the adapter has `ALIASING`, and is then built with the first of its textures.
pub(crate) struct SharedMemoryObject {
    pub slot: Slot,
    /// Each with its bytes.
    textures: Vec<(abi::TextureDesc<'static>, u64)>,
}

impl Maker<'_> {
    pub fn create_aliased_targets(&self, descs: &[TextureDesc]) -> Result<Vec<Texture>> {
        ensure!(
            descs.len() <= MAX_ALIASED,
            Limit,
            "{} targets are above the {MAX_ALIASED} that can share",
            descs.len()
        );
        let (mut makers, mut textures) = (Vec::new(), Vec::new());
        for desc in descs {
            let TextureDesc { kind, size, format, mips, samples, usage, .. } = *desc;
            let fits = kind == TextureKind::D2 && mips == 1 && usage.contains(TextureUsage::RENDER_TARGET);
            let name = TextureObject::named(&desc.label);
            ensure!(fits, Descriptor, "to share memory, {name} must be a D2 render target with one mip");
            let desc = desc.clone().contents(Contents::Transient);
            makers.push(desc.resolve(self)?);
            let is_opaque = samples > 1 || format.is_depth_stencil();
            let usage = if is_opaque { usage | TextureUsage::SAMPLED } else { usage };
            let native = abi::TextureDesc { kind, size, format, mips, samples, usage, ..Default::default() };
            textures.push((native, desc.checked_bytes(self)?));
        }
        let memory = self.registry().add("", |slot| SharedMemoryObject { slot, textures });
        let mut targets = Vec::new();
        for (desc, make) in descs.iter().zip(makers) {
            let texture =
                self.create(&desc.label, |slot| TextureObject { memory: Some(memory.clone()), ..make(slot) })?;
            targets.push(Texture::new(self.registry(), &texture)?);
        }
        Ok(targets)
    }
}

impl Object for SharedMemoryObject {
    fn native_bytes(&self, adapter: &Adapter) -> Option<u64> {
        let distinct: HashMap<_, _> = self.textures.iter().map(|(desc, bytes)| (desc.likeness(), *bytes)).collect();
        match adapter.support(Features::ALIASING) {
            Support::Native => distinct.into_values().max(),
            _ => Some(distinct.into_values().sum()),
        }
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        let textures: Vec<_> = self.textures.iter().map(|(desc, _)| *desc).collect();
        // SAFETY: `create_aliased_targets` checked them, and only one of them has this built.
        unsafe { driver.create_shared_memory(&textures) }
    }
}
