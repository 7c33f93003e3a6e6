//! Filling a stencil plane from a buffer by drawing, for the workaround `draw_stencil_uploads`.

use super::Encoder;
use crate::{convert, pipeline::builtin::Job};
use rhi_abi::{command::*, sdk::Result};
use windows::Win32::Graphics::Direct3D12::*;

impl Encoder<'_> {
    /// Such a copy is of whole images. No shader of this model outputs stencil, so each bit is a draw.
    pub(super) fn draw_stencil(
        &mut self,
        &CopyBufferToTexture { source, destination, extent, .. }: &CopyBufferToTexture,
    ) -> Result<()> {
        let (texture, buffer) = (self.list.texture(destination.texture), self.list.buffer(source.buffer));
        let (shape, size) = (texture.shape, [extent[0], extent[1]]);
        self.set_viewport(&SetViewport { origin: [0.0; 2], size: size.map(|side| side as f32), depth: [0.0, 1.0] });
        self.set_scissor(&SetScissor { origin: [0; 2], size });
        // SAFETY: the list is open.
        unsafe { self.out.raw.OMSetStencilRef(u8::MAX.into()) };
        for index in 0..extent[2] {
            let layer = destination.origin[2] + index;
            let change = |this: &mut Self, states| {
                let planes = (0..shape.planes()).map(|plane| shape.subresource(destination.mip, layer, plane));
                planes.for_each(|plane| this.out.transition(texture.raw(), plane, states));
                this.out.flush_barriers();
            };
            change(self, [D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_DEPTH_WRITE]);
            let mut view = D3D12_DEPTH_STENCIL_VIEW_DESC {
                Format: convert::format(shape.format)?,
                ViewDimension: D3D12_DSV_DIMENSION_TEXTURE2DARRAY,
                ..Default::default()
            };
            view.Anonymous.Texture2DArray =
                D3D12_TEX2D_ARRAY_DSV { MipSlice: destination.mip, FirstArraySlice: layer, ArraySize: 1 };
            self.out.describe_depth(texture.raw(), &view);
            self.out.clear_depth(D3D12_CLEAR_FLAG_STENCIL, 0.0, 0);
            self.out.set_targets(0, 0, true);
            let start =
                source.offset + u64::from(index) * u64::from(source.rows_per_image) * u64::from(source.row_pitch);
            for bit in (0..8).map(|place| 1 << place) {
                self.use_builtin(Job::StencilBit(bit), shape.format, 1)?;
                self.out.set_constants(false, 0, 0, &[start as u32 % 4, source.row_pitch, bit.into()]);
                self.out.set_readable(false, 1, buffer.address + (start & !3));
                self.out.draw(3, 1, 0, 0);
            }
            change(self, [D3D12_RESOURCE_STATE_DEPTH_WRITE, D3D12_RESOURCE_STATE_COPY_DEST]);
        }
        Ok(())
    }
}
