//! Copies that stand in for the views which OpenGL ES cannot make.
//!
//! A mirror goes stale at the barrier that follows a write to its part of the texture, and is copied again when it is next
//! used. What is written to a mirror is copied back before the next barrier.

use super::{Image, Texture, texture::bind_new};
use crate::{
    command::{Place, copy_image},
    context::Context,
    worker::Worker,
};
use glow::HasContext;
use parking_lot::Mutex;
use rhi_abi::{Format, Subresources, sdk::Result};
use std::sync::{
    Arc, Weak,
    atomic::{AtomicBool, Ordering::Relaxed},
};

/// Those of one texture.
#[derive(Clone, Default)]
pub(crate) struct Mirrors(Arc<Mutex<Vec<Weak<Mirror>>>>);

pub(crate) struct Mirror {
    pub image: Image,
    original: Original,
    is_stale: AtomicBool,
}

#[derive(Clone, Copy)]
struct Original {
    image: Image,
    range: Subresources,
    /// Of the first mip of the range.
    size: [u32; 3],
    samples: u32,
}

/// Most views are never bound, so their mirrors take no memory until one is.
pub(super) struct LazyMirror {
    original: Original,
    /// The mirror's target and format, and whether it gives stencil.
    form: (u32, Format, bool),
    family: Mirrors,
    made: Mutex<Option<Arc<Mirror>>>,
}

impl Mirrors {
    pub fn note_write(&self, written: Subresources) {
        let overlap = |(a, a_count): (u32, u32), (b, b_count): (u32, u32)| a < b + b_count && b < a + a_count;
        for mirror in self.0.lock().iter().filter_map(Weak::upgrade) {
            let own = mirror.original.range;
            if overlap((own.first_mip, own.mips), (written.first_mip, written.mips))
                && overlap((own.first_layer, own.layers), (written.first_layer, written.layers))
            {
                mirror.is_stale.store(true, Relaxed);
            }
        }
    }
}

impl LazyMirror {
    pub fn new(texture: &Texture, &image: &Image, range: Subresources, form: (u32, Format, bool)) -> Box<Self> {
        let [width, height, depth] = texture.mip_size(range.first_mip);
        let size = [width, height, if image.target == glow::TEXTURE_3D { depth } else { range.layers }];
        let original = Original { image, range, size, samples: texture.samples };
        Box::new(Self { original, form, family: texture.mirrors.clone().unwrap_or_default(), made: Mutex::default() })
    }

    pub fn get(&self, worker: &Worker) -> Result<Arc<Mirror>> {
        let mut made = self.made.lock();
        if let Some(mirror) = &*made {
            return Ok(mirror.clone());
        }
        let (original, (target, format, reads_stencil)) = (self.original, self.form);
        let image = worker.call(|gpu| {
            let image = Image::new(&gpu.context, target, format, original.size, original.range.mips, original.samples)?;
            bind_new(&gpu.context, target, image.name, reads_stencil);
            Ok(image)
        })?;
        let mirror = made.insert(Arc::new(Mirror { image, original, is_stale: true.into() }));
        let mut family = self.family.0.lock();
        family.retain(|other| other.strong_count() > 0);
        family.push(Arc::downgrade(mirror));
        Ok(mirror.clone())
    }

    pub fn made(&self) -> Option<glow::Texture> {
        self.made.lock().as_ref().map(|mirror| mirror.image.name)
    }
}

impl Mirror {
    pub fn refresh(&self, context: &Context) {
        if self.is_stale.swap(false, Relaxed) {
            self.for_each_mip(|there, here, extent| {
                copy_image(context, &self.original.image, there, &self.image, here, extent);
            });
        }
    }

    pub fn write_back(&self, context: &Context) {
        // SAFETY: the context is current.
        unsafe { context.gl.memory_barrier(glow::ALL_BARRIER_BITS) };
        self.for_each_mip(|there, here, extent| {
            copy_image(context, &self.image, here, &self.original.image, there, extent);
        });
    }

    fn for_each_mip(&self, copy: impl Fn(Place, Place, [u32; 3])) {
        let Original { image, range, size, .. } = self.original;
        for mip in 0..range.mips {
            let [width, height, depth] = size.map(|side| (side >> mip).max(1));
            let extent = [width, height, if image.target == glow::TEXTURE_3D { depth } else { size[2] }];
            let there = Place { mip: range.first_mip + mip, origin: [0, 0, range.first_layer] };
            copy(there, Place { mip, origin: [0; 3] }, extent);
        }
    }
}
