//! Copies of a rectangle of a depth or stencil image. APIs copy only whole ones.

use super::Drawing;
use crate::{
    Result,
    object::{Contents, Maker, Part, Texture, TextureDesc, View},
    record::{Color, CommandList, Target},
};
use rhi_abi::{Aspect, Format, TextureKind, TextureUsage};
use std::sync::OnceLock;

impl Part<'_> {
    fn aspects(&self) -> impl Iterator<Item = Aspect> {
        let format = self.texture.format;
        let has = [(Aspect::Depth, format.has_depth()), (Aspect::Stencil, format.has_stencil())].into_iter();
        has.filter_map(|(aspect, has)| (has && [Aspect::All, aspect].contains(&self.aspect)).then_some(aspect))
    }

    fn image(&self, index: u32, aspect: Aspect, usage: TextureUsage) -> Result<View> {
        View::of_image(self.texture, [self.mip, self.origin[2] + index], aspect, usage)
    }

    fn corner(&self) -> [u32; 2] {
        [self.origin[0], self.origin[1]]
    }

    /// A new colour texture with the size and the bytes of this part, which has a footprint.
    pub(crate) fn stand_in(&self, maker: &Maker) -> Result<Texture> {
        let format = match self.texture.format.copy_bytes(self.aspect) {
            Some(1) => Format::R8Uint,
            Some(2) => Format::R16Uint,
            _ => Format::R32Float,
        };
        let desc = TextureDesc::new(TextureKind::D2Array, self.extent, format).label("part of a depth texture");
        maker.create_texture(
            &desc.usage(TextureUsage::RENDER_TARGET | TextureUsage::SAMPLED).contents(Contents::Transient),
        )
    }
}

impl CommandList {
    /// Between parts of the same size, either of which may be all of a stand-in.
    pub(crate) fn draw_part(&mut self, maker: &Maker, from: &Part, to: &Part) -> Result<()> {
        let [is_from_depth, is_to_depth] = [from, to].map(|part| part.texture.format.is_depth_stencil());
        for aspect in if is_from_depth { from } else { to }.aspects() {
            let [from_aspect, to_aspect] = [is_from_depth, is_to_depth].map(|is| if is { aspect } else { Aspect::All });
            for index in 0..from.extent[2] {
                let source = from.image(index, from_aspect, TextureUsage::SAMPLED)?;
                let view = to.image(index, Aspect::All, TextureUsage::RENDER_TARGET)?;
                let drawing = Drawing {
                    from_origin: from.corner(),
                    to_origin: to.corner(),
                    size: [from.extent[0], from.extent[1]],
                    ..Drawing::new(&source, &view, to_aspect)
                };
                let target = if is_to_depth { Target::load(&view) } else { Target::clear(&view, Color::TRANSPARENT) };
                self.draw_texels(maker, target, &drawing, &OnceLock::new())?;
            }
        }
        Ok(())
    }
}
