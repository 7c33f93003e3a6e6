//! Samplers. A device may allow only 4000, so equal ones share a handle.

use crate::{
    context::{Context, Owned},
    convert,
    error::{During, out_of_memory},
};
use ash::vk;
use parking_lot::Mutex;
use rhi_abi::{BorderColor, Compare, Filter, SamplerDesc, Wrap, sdk::Result};
use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

#[derive(PartialEq, Eq, Hash)]
struct Key {
    filters: [Filter; 3],
    wrap: [Wrap; 3],
    lod: [u32; 3],
    border: BorderColor,
    compare: Option<Compare>,
    anisotropy: u32,
}

#[derive(Default)]
pub(crate) struct Samplers(Mutex<HashMap<Key, Weak<Owned<vk::Sampler>>>>);

impl Samplers {
    pub fn get(&self, context: &Arc<Context>, desc: &SamplerDesc) -> Result<Arc<Owned<vk::Sampler>>> {
        let key = Key {
            filters: [desc.mag_filter, desc.min_filter, desc.mip_filter],
            wrap: desc.wrap,
            lod: [desc.lod[0], desc.lod[1], desc.lod_bias].map(f32::to_bits),
            border: desc.border,
            compare: desc.compares.then_some(desc.compare),
            anisotropy: desc.anisotropy,
        };
        let mut known = self.0.lock();
        if let Some(sampler) = known.get(&key).and_then(Weak::upgrade) {
            return Ok(sampler);
        }
        let most = context.physical.properties.limits.max_sampler_allocation_count as usize;
        if known.len() >= most.min(known.capacity()) {
            known.retain(|_, sampler| sampler.strong_count() > 0);
        }
        if known.len() >= most {
            return Err(out_of_memory(format_args!("this adapter allows {most} different samplers")));
        }
        let sampler = Arc::new(create(context, desc)?);
        known.insert(key, Arc::downgrade(&sampler));
        Ok(sampler)
    }
}

fn create(context: &Arc<Context>, desc: &SamplerDesc) -> Result<Owned<vk::Sampler>> {
    let physical = &context.physical;
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(convert::filter(desc.mag_filter)?)
        .min_filter(convert::filter(desc.min_filter)?)
        .mipmap_mode(convert::mip_filter(desc.mip_filter)?)
        .address_mode_u(convert::wrap(desc.wrap[0])?)
        .address_mode_v(convert::wrap(desc.wrap[1])?)
        .address_mode_w(convert::wrap(desc.wrap[2])?)
        .anisotropy_enable(desc.anisotropy > 1 && physical.features.sampler_anisotropy == vk::TRUE)
        .max_anisotropy((desc.anisotropy as f32).min(physical.properties.limits.max_sampler_anisotropy))
        .compare_enable(desc.compares)
        .compare_op(convert::compare(desc.compare)?)
        .border_color(convert::border(desc.border)?)
        .mip_lod_bias(desc.lod_bias)
        .min_lod(desc.lod[0])
        .max_lod(desc.lod[1]);
    // SAFETY: the host checked the fields, and destroys a sampler only when no submission uses it.
    Ok(unsafe { context.own(context.raw.create_sampler(&info, None).during("vkCreateSampler")?) }.named(desc.label))
}
