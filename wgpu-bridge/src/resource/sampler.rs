//! Samplers.

use crate::{convert, failure::Result, object::Made};
use wgpu::custom::SamplerInterface;

pub(crate) fn create_sampler(device: &rhi::Device, desc: &wgpu::SamplerDescriptor) -> Result<rhi::Sampler> {
    let wrap = [desc.address_mode_u, desc.address_mode_v, desc.address_mode_w].map(convert::wrap);
    let mut ours = rhi::SamplerDesc::nearest()
        .label(desc.label.unwrap_or_default())
        .mag_filter(convert::filter(desc.mag_filter))
        .min_filter(convert::filter(desc.min_filter))
        .mip_filter(convert::mip_filter(desc.mipmap_filter))
        .wrap_axes(wrap)
        .lod([desc.lod_min_clamp, desc.lod_max_clamp])
        .anisotropy(desc.anisotropy_clamp.min(16).into());
    ours.compare = desc.compare.map(convert::compare);
    ours.border_color = desc.border_color.map(convert::border_color).unwrap_or_default();
    Ok(device.create_sampler(&ours)?)
}

impl SamplerInterface for Made<rhi::Sampler> {}
