//! Beginning a render pass, and the commands in one that take more than a call.

use super::{Encoder, sampled_layout};
use crate::convert;
use ash::vk;
use rhi_abi::{
    command::{
        BeginRenderPass, ColorAttachment, DepthAttachment, DrawIndirect, INDIRECT_ARGUMENTS, INDIRECT_STRIDE,
        SetScissor, SetViewport,
    },
    sdk::Result,
};
use smallvec::SmallVec;

type Attachment = vk::RenderingAttachmentInfo<'static>;

impl Encoder<'_> {
    pub(super) fn begin_rendering(&self, pass: &BeginRenderPass, targets: &[ColorAttachment]) -> Result<()> {
        let mut colors = SmallVec::<[_; 8]>::new();
        for target in targets {
            colors.push(self.color_attachment(target)?);
        }
        let [depth, stencil] = self.depth_stencil_attachments(&pass.depth)?;
        let [width, height] = pass.size;
        let mut info = vk::RenderingInfo::default()
            .render_area(vk::Extent2D { width, height }.into())
            .layer_count(1)
            .color_attachments(&colors);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        if let Some(stencil) = &stencil {
            info = info.stencil_attachment(stencil);
        }
        // SAFETY: the attachments have the pass's size, and barriers have put them in these layouts.
        unsafe {
            self.device.cmd_begin_rendering(self.raw, &info);
            self.device.cmd_set_blend_constants(self.raw, &[0.0; 4]);
            self.device.cmd_set_stencil_reference(self.raw, vk::StencilFaceFlags::FRONT_AND_BACK, 0);
        }
        self.set_viewport(&SetViewport { origin: [0.0; 2], size: [width as f32, height as f32], depth: [0.0, 1.0] });
        self.set_scissor(&SetScissor { origin: [0; 2], size: pass.size });
        Ok(())
    }

    fn color_attachment(&self, color: &ColorAttachment) -> Result<Attachment> {
        let Some(view) = color.view.present() else { return Ok(Attachment::default()) };
        let attachment = Attachment::default()
            .image_view(self.list.view(view).for_target(self.context, color.slice)?)
            .image_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(convert::load_op(color.load)?)
            .store_op(convert::store_op(color.store)?)
            .clear_value(vk::ClearValue { color: vk::ClearColorValue { uint32: color.clear } });
        let Some(resolve) = color.resolve.present() else { return Ok(attachment) };
        if self.resolves_late(color) {
            return Ok(attachment.store_op(vk::AttachmentStoreOp::STORE));
        }
        Ok(attachment
            .resolve_mode(vk::ResolveModeFlags::AVERAGE)
            .resolve_image_view(self.list.view(resolve).for_target(self.context, 0)?)
            .resolve_image_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL))
    }

    fn depth_stencil_attachments(&self, depth: &DepthAttachment) -> Result<[Option<Attachment>; 2]> {
        let Some(view) = depth.view.present().map(|view| self.list.view(view)) else { return Ok([None; 2]) };
        let depth_stencil = vk::ClearDepthStencilValue { depth: depth.clear_depth, stencil: depth.clear_stencil };
        let both = Attachment::default()
            .image_view(view.for_target(self.context, 0)?)
            .clear_value(vk::ClearValue { depth_stencil });
        let aspect = |load, store| -> Result<_> {
            let (layout, store) = match depth.read_only {
                0 => (vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL, convert::store_op(store)?),
                // Storing counts as a write, which would race with shaders that sample the texture.
                _ => (sampled_layout(view.format), vk::AttachmentStoreOp::NONE),
            };
            Ok(both.image_layout(layout).load_op(convert::load_op(load)?).store_op(store))
        };
        Ok([
            view.format.has_depth().then_some(aspect(depth.depth_load, depth.depth_store)?),
            view.format.has_stencil().then_some(aspect(depth.stencil_load, depth.stencil_store)?),
        ])
    }

    pub(super) fn set_viewport(&self, viewport: &SetViewport) {
        let SetViewport { origin: [x, top], size: [width, height], depth: [min_depth, max_depth] } = *viewport;
        // A negative height turns Vulkan's clip space, which has Y down, into the contract's.
        let flipped = vk::Viewport { x, y: top + height, width, height: -height, min_depth, max_depth };
        // SAFETY: the viewport is not empty.
        unsafe { self.device.cmd_set_viewport(self.raw, 0, &[flipped]) };
    }

    #[inline]
    pub(super) fn set_scissor(&self, scissor: &SetScissor) {
        let SetScissor { origin: [x, y], size: [width, height] } = *scissor;
        let rect =
            vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent: vk::Extent2D { width, height } };
        // SAFETY: the rectangle lies within the targets.
        unsafe { self.device.cmd_set_scissor(self.raw, 0, &[rect]) };
    }

    #[inline(never)]
    pub(super) fn draw_indirect(&self, draw: &DrawIndirect) {
        let (core, counts) = (self.device.fp_v1_0(), self.device.fp_v1_2());
        match draw.indexed {
            0 => self.draw_records(draw, core.cmd_draw_indirect, counts.cmd_draw_indirect_count),
            _ => self.draw_records(draw, core.cmd_draw_indexed_indirect, counts.cmd_draw_indexed_indirect_count),
        }
    }

    pub(super) fn draw_mesh_indirect(&self, draw: &DrawIndirect) {
        let meshes = self.context.meshes.fp();
        self.draw_records(draw, meshes.cmd_draw_mesh_tasks_indirect_ext, meshes.cmd_draw_mesh_tasks_indirect_count_ext);
    }

    #[inline(always)]
    fn draw_records(
        &self,
        draw: &DrawIndirect,
        all: vk::PFN_vkCmdDrawIndirect,
        counted: vk::PFN_vkCmdDrawIndirectCount,
    ) {
        let (physical, buffer) = (&self.context.physical, self.list.buffer(draw.buffer).raw());
        let start = draw.offset + u64::from(INDIRECT_ARGUMENTS);
        let has_multi_draw = physical.features.multi_draw_indirect == vk::TRUE;
        let most = if has_multi_draw { physical.properties.limits.max_draw_indirect_count } else { 1 };
        if draw.count_offset != u64::MAX && physical.draw_indirect_count && draw.draws <= most {
            // SAFETY: the host wrote the records and a count of at most `draws`.
            return unsafe { counted(self.raw, buffer, start, buffer, draw.count_offset, draw.draws, INDIRECT_STRIDE) };
        }
        let mut first = 0;
        while first < draw.draws {
            let offset = start + u64::from(first) * u64::from(INDIRECT_STRIDE);
            // SAFETY: the host wrote every record, with zeroes in those past the count.
            unsafe { all(self.raw, buffer, offset, most.min(draw.draws - first), INDIRECT_STRIDE) };
            first = first.saturating_add(most);
        }
    }
}
