//! Filling a texture's mips by drawing, since the APIs' own filters differ.

use super::{Color, CommandList, Pool, Target};
use crate::{
    Result,
    object::{BindGroupDesc, Maker, RenderPipeline, RenderPipelineDesc, Texture, TextureDesc, ViewDesc},
    shader::Shader,
};
use rhi_abi::{Format, FormatSupport, TextureKind, TextureUsage};
use std::collections::HashMap;

/// By the format, and whether the texture is 3D.
pub(super) type Pipelines = HashMap<(Format, bool), RenderPipeline>;

impl CommandList {
    /// Fills every mip from the one above it, with the average of the area that each texel covers; in linear light, if
    /// the format is sRGB. The texture is `SAMPLED`, and has a float or normalised format that can be drawn into.
    ///
    /// Give it `RENDER_TARGET` too if this is done every frame, which saves a temporary texture and a copy.
    pub fn generate_mips(&mut self, texture: &Texture) {
        note!(self, generate_mips { texture });
        self.for_host("generate_mips", |list, maker| list.draw_mips(maker, texture));
    }

    fn draw_mips(&mut self, maker: &Maker, texture: &Texture) -> Result<()> {
        let (format, is_3d) = (texture.format(), texture.kind() == TextureKind::D3);
        texture.object().slot.check_owner(maker.registry())?;
        if texture.mips() == 1 {
            return Ok(());
        }
        ensure!(
            !format.is_integer() && !format.is_depth_stencil(),
            Format,
            "{texture:?} is {format:?}, which has no averages"
        );
        maker.require_format(format, FormatSupport::RENDER_TARGET)?;
        texture.0.0.check_usage(TextureUsage::SAMPLED)?;
        let pipeline = self.owner.pool().mip_pipeline(maker, format, is_3d)?;
        let layout = pipeline.bind_group_layout(0)?;
        let [width, height, _] = texture.mip_size(1);
        let detour =
            TextureDesc::d2([width, height], format).mips(texture.mips() - 1).usage(TextureUsage::RENDER_TARGET);
        let needs_detour = !texture.usage().contains(TextureUsage::RENDER_TARGET);
        let detour = needs_detour.then(|| maker.create_texture(&detour.label("mips being generated"))).transpose()?;

        for mip in 1..texture.mips() {
            let size = texture.mip_size(mip);
            for image in 0..size[2] {
                let view = |mip| {
                    maker.create_view(
                        texture,
                        &if is_3d { ViewDesc::new() } else { ViewDesc::new().layer(image) }.mip(mip),
                    )
                };
                let group =
                    maker.create_bind_group(&BindGroupDesc::new(&layout).texture(is_3d.into(), &view(mip - 1)?))?;
                let (target, slice) = match &detour {
                    Some(detour) => (maker.create_view(detour, &ViewDesc::new().mip(mip - 1))?, 0),
                    None => (view(mip)?, if is_3d { image } else { 0 }),
                };
                self.render(&[Target::clear(&target, Color::TRANSPARENT).slice(slice)], |pass| {
                    pass.set_pipeline(&pipeline);
                    pass.set_bind_group(0, &group, &[]);
                    pass.set_immediates(&if is_3d {
                        [size[0], size[1], size[2], image]
                    } else {
                        [size[0], size[1], 1, 0]
                    });
                    pass.draw(0..3, 0..1);
                });
                if let Some(detour) = &detour {
                    self.copy_texture(detour.mip(mip - 1), texture.mip(mip).layer(image));
                }
            }
        }
        Ok(())
    }
}

impl Pool {
    fn mip_pipeline(&self, maker: &Maker, format: Format, is_3d: bool) -> Result<RenderPipeline> {
        let mut pipelines = self.mip_pipelines.lock();
        if let Some(pipeline) = pipelines.get(&(format, is_3d)) {
            return Ok(pipeline.clone());
        }
        let shader = Shader::new(crate::include_wgsl!("mips.wgsl"))?;
        let desc =
            RenderPipelineDesc::new(&shader).fragment_entry(if is_3d { "shrink_volume" } else { "shrink_image" });
        let pipeline = maker.create_render_pipeline(&desc.color(format))?;
        Ok(pipelines.entry((format, is_3d)).or_insert(pipeline).clone())
    }
}
