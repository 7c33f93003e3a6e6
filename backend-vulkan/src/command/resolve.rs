//! Resolving after a pass, for a driver whose passes resolve into an image's first layer or mip whichever one they are given.

use super::{Encoder, Scope, image_barrier};
use crate::resource::View;
use ash::vk;
use rhi_abi::{
    command::{BeginRenderPass, ColorAttachment, State},
    sdk::Result,
};

impl Encoder<'_> {
    pub(super) fn resolves_late(&self, color: &ColorAttachment) -> bool {
        self.context.physical.workarounds.resolve_after_pass
            && color.resolve.present().is_some_and(|view| {
                let range = self.list.view(view).range;
                range.base_array_layer > 0 || range.base_mip_level > 0
            })
    }

    pub(super) fn resolve_late(&self, pass: &BeginRenderPass, colors: &[ColorAttachment]) -> Result<()> {
        for color in colors.iter().filter(|color| self.resolves_late(color)) {
            let (source, destination) = (self.list.view(color.view), self.list.view(color.resolve));
            let [target, read, written] = [State::ColorTarget, State::CopySource, State::CopyDestination]
                .map(|state| Scope::of_texture(source.format, state));
            let (target, read, written) = (target?, read?, written?);
            let barrier = |view: &View, before, after| image_barrier(view.image, view.range, before, after);
            let ready = [barrier(source, target, read), barrier(destination, target, written)];
            let restore = [barrier(source, read, target), barrier(destination, written, target)];
            let region = vk::ImageResolve::default()
                .src_subresource(layers(source))
                .dst_subresource(layers(destination))
                .extent(vk::Extent3D { width: pass.size[0], height: pass.size[1], depth: 1 });
            let (device, raw) = (self.device, self.raw);
            // SAFETY: the pass has ended, and left both images as targets, which they are again afterwards.
            unsafe {
                device.cmd_pipeline_barrier2(raw, &vk::DependencyInfo::default().image_memory_barriers(&ready));
                device.cmd_resolve_image(raw, source.image, read.layout, destination.image, written.layout, &[region]);
                device.cmd_pipeline_barrier2(raw, &vk::DependencyInfo::default().image_memory_barriers(&restore));
            }
        }
        Ok(())
    }
}

fn layers(View { range, .. }: &View) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default()
        .aspect_mask(range.aspect_mask)
        .mip_level(range.base_mip_level)
        .base_array_layer(range.base_array_layer)
        .layer_count(1)
}
