//! Reading and writing depth, stencil and multisampled textures, which copies cannot reach, by drawing.

use super::{Device, piece::PIECE_BYTES};
use crate::{
    Result,
    object::{Maker, Part, Texture, TextureDesc, TextureObject, View},
    queue::Readback,
    record::{Color, CommandList, Drawing, Target},
};
use rhi_abi::{Aspect, Format, TextureUsage};
use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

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
        let source = self.view(self.place.aspect, TextureUsage::SAMPLED)?;
        let drawing = Drawing {
            from_origin: [0, self.place.rows.start],
            from_sample: self.place.sample,
            ..Drawing::new(&source, &plain.0, Aspect::All)
        };
        let target = Target::clear(&plain, Color::TRANSPARENT);
        device.draw_now(|list, maker| list.draw_texels(maker, target, &drawing, &OnceLock::new()))?;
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
        let stencil_bits: Vec<u8> = (0..8).map(|bit| 1 << bit).filter(|bit| bits_set & bit != 0).collect();
        let target = self.view(Aspect::All, TextureUsage::RENDER_TARGET)?;
        let drawing = Drawing {
            to_origin: [0, self.place.rows.start],
            to_sample: self.place.sample,
            size: plain.size(),
            stencil_bits: &stencil_bits,
            ..Drawing::new(&plain.0, &target, self.place.aspect)
        };
        device.draw_now(|list, maker| list.draw_texels(maker, Target::load(&target), &drawing, &OnceLock::new()))
    }

    fn plain_texture(&self, device: &Device, usage: TextureUsage) -> Result<Texture> {
        let size = [self.texture.mip_size(self.place.mip)[0], self.place.rows.len() as u32];
        device.create_texture(&TextureDesc::d2(size, self.plain_format()).usage(usage))
    }

    fn view(&self, aspect: Aspect, usage: TextureUsage) -> Result<View> {
        View::of_image(&self.texture, [self.place.mip, self.place.layer], aspect, usage)
    }
}

impl Device {
    /// Starts to read a rectangle of depth or stencil.
    pub(super) fn read_drawn(&self, part: &Part) -> Result<Readback> {
        let gpu = self.gpu();
        let device = self.pinned(&gpu);
        let stand_in = device.with_maker(|maker| part.stand_in(maker))?;
        let plain = stand_in.mip(0).resolve(self.registry())?;
        device.draw_now(|list, maker| list.draw_part(maker, part, &plain))?;
        device.read_texture(&stand_in)
    }

    /// Writes such a rectangle. `fill` writes to the texture that stands in for it.
    pub(super) fn write_drawn(&self, part: &Part, fill: impl FnOnce(&Part) -> Result<()>) -> Result<()> {
        let gpu = self.gpu();
        let device = self.pinned(&gpu);
        let stand_in = device.with_maker(|maker| part.stand_in(maker))?;
        let plain = stand_in.mip(0).resolve(self.registry())?;
        fill(&plain)?;
        device.draw_now(|list, maker| list.draw_part(maker, &plain, part))
    }

    fn draw_now(&self, record: impl FnMut(&mut CommandList, &Maker) -> Result<()>) -> Result<()> {
        let mut list = self.record("moving texels by drawing");
        list.for_host("a copy", record);
        self.submit([list.finish()?])
    }
}
