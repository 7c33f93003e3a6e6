//! Clearing textures, which `rhi` does with a pass or a copy.

use super::recording::Recording;
use crate::{convert, failure::Result, object::valid, resource::Texture};
use rhi::{Aspect, Target, TextureKind, TextureUsage};
use std::sync::Arc;
use wgpu::custom::DispatchTexture;

/// One buffer of zeroes is copied to each band of rows.
const BAND_BYTES: u32 = 1 << 20;

impl Recording {
    pub fn clear_texture(&mut self, texture: &DispatchTexture, range: &wgpu::ImageSubresourceRange) -> Result<()> {
        let texture = valid::<Arc<Texture>>(texture.as_custom())?;
        self.uses.add(texture);
        let (raw, device) = (texture.raw.get()?, self.device.clone());
        let has_aspect = texture.format.aspect_specific_format(range.aspect).is_some();
        ensure!(has_aspect, "{raw:?} has no aspect {:?}", range.aspect);
        let (is_volume, aspect) = (raw.kind() == TextureKind::D3, convert::aspect(range.aspect)?);
        let mips = convert::span(range.base_mip_level, range.mip_level_count, raw.mips());
        let layers = convert::span(range.base_array_layer, range.array_layer_count, raw.layers());
        let is_inside = mips.start.max(mips.end) <= raw.mips() && layers.start.max(layers.end) <= raw.layers();
        ensure!(is_inside, "mips {mips:?} of layers {layers:?} are not inside {raw:?}");

        let (list, format) = (self.list_for_textures()?, raw.format());
        if raw.usage().contains(TextureUsage::RENDER_TARGET) && !is_volume {
            for (mip, layer) in mips.flat_map(|mip| layers.clone().map(move |layer| (mip, layer))) {
                let image = rhi::ViewDesc::new().kind(TextureKind::D2).mips(mip..mip + 1).layers(layer..layer + 1);
                list.render(&[clearing(&device.create_view(&raw, &image)?, aspect)], |_| {});
            }
            return Ok(());
        }
        let aspects = match aspect {
            Aspect::All if format.has_depth() && format.has_stencil() => &[Aspect::Depth, Aspect::Stencil][..],
            _ => &[aspect],
        };
        let [across, down] = format.block_size();
        let row_bytes = |width: u32| width.div_ceil(across) * format.block_bytes().max(4);
        let band = (BAND_BYTES / row_bytes(raw.size()[0])).clamp(1, raw.size()[1].div_ceil(down));
        let desc = rhi::BufferDesc::new((band * row_bytes(raw.size()[0])).into(), rhi::BufferUsage::empty());
        let zeroes = device.create_buffer(&desc.label("clear_texture"))?;
        for (mip, &aspect) in mips.flat_map(|mip| aspects.iter().map(move |aspect| (mip, aspect))) {
            let [width, height, depth] = raw.mip_size(mip);
            for image in if is_volume { 0..depth } else { layers.clone() } {
                for top in (0..height).step_by((band * down) as usize) {
                    let rows = raw.mip(mip).rect([0, top], [width, (band * down).min(height - top)]);
                    list.copy_buffer_to_texture(
                        &zeroes,
                        rhi::Rows::TIGHT,
                        rows.layers(image..image + 1).aspect(aspect),
                    );
                }
            }
        }
        Ok(())
    }
}

fn clearing(view: &rhi::View, aspect: Aspect) -> Target<'_> {
    let format = view.format();
    match (format.has_depth() && aspect != Aspect::Stencil, format.has_stencil() && aspect != Aspect::Depth) {
        (false, false) => Target::clear(view, rhi::Color::TRANSPARENT),
        (true, false) => Target::clear_depth(view, 0.0).load_stencil(),
        (true, true) => Target::clear_depth(view, 0.0).clear_stencil(0),
        (false, true) => Target::load(view).clear_stencil(0),
    }
}
