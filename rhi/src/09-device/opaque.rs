//! Reading and writing depth, stencil and multisampled textures, which copies cannot reach, by drawing.

use super::{Device, piece::PIECE_BYTES};
use crate::{
    Result,
    object::{
        BindGroupDesc, RenderPipeline, RenderPipelineDesc, Texture, TextureDesc, TextureObject, View, ViewDesc,
        ViewObject,
    },
    queue::Readback,
    record::{Color, Target},
    shader::ShaderDesc,
};
use rhi_abi::{Aspect, Compare, Encoding, Format, StencilFace, StencilOp, TextureUsage};
use std::{collections::HashMap, ops::Range, sync::Arc};

/// Rows of one sample of one aspect of one image.
pub(crate) struct Band {
    pub texture: Arc<TextureObject>,
    pub place: BandPlace,
}

#[derive(Clone)]
pub(crate) struct BandPlace {
    pub mip: u32,
    pub layer: u32,
    pub sample: u32,
    /// `All` for colour.
    pub aspect: Aspect,
    pub rows: Range<u32>,
}

wire!(BandPlace { mip, layer, sample, aspect, rows });

/// What one pipeline draws from and to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Route {
    plain_format: Format,
    from_multisampled: bool,
    to_format: Format,
    to_samples: u32,
    to_sample: u32,
    to_aspect: Aspect,
    stencil_bit: u8,
}

pub(super) type Movers = HashMap<Route, RenderPipeline>;

/// The colour format that holds an aspect's values.
fn plain_format(format: Format, aspect: Aspect) -> Format {
    match aspect {
        Aspect::Depth => Format::R32Float,
        Aspect::Stencil => Format::R8Uint,
        _ => format,
    }
}

fn pitch(texture: &TextureObject, mip: u32, aspect: Aspect) -> u64 {
    u64::from(texture.mip_size(mip)[0] * plain_format(texture.format, aspect).block_bytes()).next_multiple_of(256)
}

fn aspects(format: Format) -> impl Iterator<Item = Aspect> {
    let has = [!format.is_depth_stencil(), format.has_depth(), format.has_stencil()];
    [Aspect::All, Aspect::Depth, Aspect::Stencil].into_iter().zip(has).filter_map(|(aspect, has)| has.then_some(aspect))
}

impl Band {
    /// Checks a place that a capture gives. Its mip and layer are checked as the view is made.
    pub fn new(texture: &Arc<TextureObject>, place: BandPlace) -> Result<Self> {
        let fits = texture.is_opaque()
            && place.sample < texture.samples
            && aspects(texture.format).any(|aspect| aspect == place.aspect)
            && place.rows.end <= texture.mip_size(place.mip)[1];
        ensure!(fits, Range, "{} has no such band of rows", texture.slot);
        Ok(Self { texture: texture.clone(), place })
    }

    pub fn plain_format(&self) -> Format {
        plain_format(self.texture.format, self.place.aspect)
    }

    pub fn all_of(texture: &Arc<TextureObject>) -> Vec<Self> {
        let mut bands = Vec::new();
        for aspect in aspects(texture.format) {
            for mip in 0..texture.mips {
                let (height, step) = (texture.mip_size(mip)[1], (PIECE_BYTES / pitch(texture, mip, aspect)) as u32);
                for (layer, sample) in (0..texture.layers()).flat_map(|l| (0..texture.samples).map(move |s| (l, s))) {
                    bands.extend((0..height).step_by(step as usize).map(|top| {
                        let rows = top..height.min(top + step);
                        Self { texture: texture.clone(), place: BandPlace { mip, layer, sample, aspect, rows } }
                    }));
                }
            }
        }
        bands
    }

    pub fn staged_bytes(&self) -> u64 {
        pitch(&self.texture, self.place.mip, self.place.aspect) * self.place.rows.len() as u64
    }

    pub fn read(&self, device: &Device) -> Result<Readback> {
        let plain = self.plain_texture(device, TextureUsage::RENDER_TARGET)?;
        let pipeline = device.mover(Route {
            plain_format: plain.format(),
            from_multisampled: self.texture.samples > 1,
            to_format: plain.format(),
            to_samples: 1,
            to_sample: 0,
            to_aspect: Aspect::All,
            stencil_bit: 0,
        })?;
        let source = self.view(device, self.place.aspect, TextureUsage::SAMPLED)?;
        let group =
            device.create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(0)?).texture(0, &source))?;
        let mut list = device.record("reading a texture by drawing");
        list.render(&[Target::clear(&plain, Color::TRANSPARENT)], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_immediates(&[self.place.rows.start, self.place.sample, 0]);
            pass.draw(0..3, 0..1);
        });
        device.submit([list.finish()?])?;
        device.read_texture(&plain)
    }

    /// The band holds zeroes before.
    pub fn write(&self, device: &Device, bytes: &[u8]) -> Result<()> {
        let bits_set = bytes.iter().fold(0, |bits, byte| bits | byte);
        if bits_set == 0 {
            return Ok(());
        }
        let plain = self.plain_texture(device, TextureUsage::SAMPLED)?;
        device.write_texture(&plain, bytes)?;
        let stencil_bits = match self.place.aspect {
            Aspect::Stencil => (0..8).map(|bit| 1 << bit).filter(|bit| bits_set & bit != 0).collect(),
            _ => vec![0],
        };
        let mut draws = Vec::new();
        for stencil_bit in stencil_bits {
            let pipeline = device.mover(Route {
                plain_format: plain.format(),
                from_multisampled: false,
                to_format: self.texture.format,
                to_samples: self.texture.samples,
                to_sample: self.place.sample,
                to_aspect: self.place.aspect,
                stencil_bit,
            })?;
            let layout = pipeline.bind_group_layout(0)?;
            draws.push((
                pipeline,
                device.create_bind_group(&BindGroupDesc::new(&layout).texture(0, &plain))?,
                stencil_bit,
            ));
        }
        let target = self.view(device, Aspect::All, TextureUsage::RENDER_TARGET)?;
        let mut list = device.record("writing a texture by drawing");
        list.render(&[Target::load(&target)], |pass| {
            pass.set_scissor([0, self.place.rows.start], plain.size());
            pass.set_stencil_reference(u8::MAX);
            for (pipeline, group, stencil_bit) in &draws {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                pass.set_immediates(&[self.place.rows.start.wrapping_neg(), 0, u32::from(*stencil_bit)]);
                pass.draw(0..3, 0..1);
            }
        });
        device.submit([list.finish()?])
    }

    fn plain_texture(&self, device: &Device, usage: TextureUsage) -> Result<Texture> {
        let size = [self.texture.mip_size(self.place.mip)[0], self.place.rows.len() as u32];
        device.create_texture(&TextureDesc::d2(size, self.plain_format()).usage(usage))
    }

    /// Such a texture can always be sampled and drawn into, whatever usage the program gave it.
    fn view(&self, device: &Device, aspect: Aspect, usage: TextureUsage) -> Result<View> {
        let desc = ViewDesc::new().mip(self.place.mip).layer(self.place.layer).aspect(aspect);
        ViewObject::new(device.registry(), &self.texture, &desc, usage).map(View)
    }
}

impl Device {
    fn mover(&self, route: Route) -> Result<RenderPipeline> {
        let _backend = self.gpu();
        let mut movers = self.0.movers.lock();
        if let Some(pipeline) = movers.get(&route) {
            return Ok(pipeline.clone());
        }
        let scalar = match route.plain_format.encoding() {
            Encoding::Uint => "u32",
            Encoding::Sint => "i32",
            _ => "f32",
        };
        let image = if route.from_multisampled { "texture_multisampled_2d" } else { "texture_2d" };
        let code = format!("alias Scalar = {scalar}; alias Image = {image}<Scalar>;\n{}", include_str!("opaque.wgsl"));
        let shader = self.create_shader(ShaderDesc::wgsl(code).label("moving a texture"))?;
        let desc = RenderPipelineDesc::new(&shader).samples(route.to_samples).sample_mask(1 << route.to_sample);
        let pipeline = self.create_render_pipeline(&match route.to_aspect {
            Aspect::Depth => desc.fragment_entry("depth").depth(route.to_format, Compare::Always),
            Aspect::Stencil => desc
                .fragment_entry("stencil")
                .depth(route.to_format, Compare::Always)
                .depth_write(false)
                .stencil(StencilFace { pass: StencilOp::Replace, ..StencilFace::default() })
                .stencil_write_mask(route.stencil_bit),
            _ => desc.fragment_entry("color").color(route.to_format),
        })?;
        Ok(movers.entry(route).or_insert(pipeline).clone())
    }
}
