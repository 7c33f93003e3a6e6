//! Buffers, textures, views, samplers and query sets.

mod aliasing;
mod buffer;
mod mirror;
mod query;
mod spares;
mod texture;
mod view;

pub(crate) use buffer::{Buffer, BufferShape};
pub(crate) use mirror::Mirror;
pub(crate) use query::QuerySet;
pub(crate) use spares::Spares;
pub(crate) use texture::{Image, ImageShape, Texture};
pub(crate) use view::View;

use crate::{context::Context, convert};
use glow::HasContext;
use rhi_abi::{
    Features, SamplerDesc,
    sdk::{Error, Result},
};

#[derive(Clone, Copy)]
pub(crate) struct Sampler {
    pub name: glow::Sampler,
    /// The same comparison held to its lowest level of detail, where GLSL cannot ask a cube array for one.
    pub first_mip: Option<glow::Sampler>,
}

impl Sampler {
    pub fn new(context: &Context, desc: &SamplerDesc) -> Result<Self> {
        let held = SamplerDesc { lod: [desc.lod[0]; 2], anisotropy: 1, ..*desc };
        let first_mip = (desc.compares && !context.abilities.shadow_lod).then(|| sampler(context, &held));
        Ok(Self { name: sampler(context, desc)?, first_mip: first_mip.transpose()? })
    }
}

fn sampler(context: &Context, desc: &SamplerDesc) -> Result<glow::Sampler> {
    let parameters = [
        (glow::TEXTURE_MAG_FILTER, convert::filter(desc.mag_filter)?),
        (glow::TEXTURE_MIN_FILTER, convert::min_filter(desc.min_filter, desc.mip_filter)?),
        (glow::TEXTURE_WRAP_S, convert::wrap(desc.wrap[0])?),
        (glow::TEXTURE_WRAP_T, convert::wrap(desc.wrap[1])?),
        (glow::TEXTURE_WRAP_R, convert::wrap(desc.wrap[2])?),
        (glow::TEXTURE_COMPARE_MODE, if desc.compares { glow::COMPARE_REF_TO_TEXTURE } else { glow::NONE }),
        (glow::TEXTURE_COMPARE_FUNC, convert::compare(desc.compare)?),
    ];
    let gl = &context.gl;
    // SAFETY: the context is current.
    unsafe {
        let sampler = gl.create_sampler().map_err(Error::failed)?;
        parameters.into_iter().for_each(|(name, value)| gl.sampler_parameter_i32(sampler, name, value as i32));
        gl.sampler_parameter_f32(sampler, glow::TEXTURE_MIN_LOD, desc.lod[0]);
        gl.sampler_parameter_f32(sampler, glow::TEXTURE_MAX_LOD, desc.lod[1]);
        if context.abilities.features.contains(Features::LOD_BIAS) {
            gl.sampler_parameter_f32(sampler, glow::TEXTURE_LOD_BIAS, desc.lod_bias);
        }
        if context.abilities.features.contains(Features::BORDER_COLORS) {
            gl.sampler_parameter_f32_slice(sampler, glow::TEXTURE_BORDER_COLOR, &desc.border.channels());
        }
        if let Some(most) = context.abilities.max_anisotropy {
            gl.sampler_parameter_f32(sampler, glow::TEXTURE_MAX_ANISOTROPY, most.min(desc.anisotropy as f32));
        }
        context.label(glow::SAMPLER, sampler.0, desc.label.get());
        Ok(sampler)
    }
}
