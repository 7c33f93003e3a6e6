//! Uploading stencil. OpenGL cannot write it without the depth beside it, so it is drawn, one bit at a time.

use super::{
    kernels::Kernel,
    transfer::{Place, Rows, upload},
};
use crate::{
    framebuffer::Targets,
    gpu::Gpu,
    resource::Image,
    state::{Face, Fixed, Stencil},
};
use glow::HasContext;
use rhi_abi::{Format, sdk::Result};

impl Gpu {
    /// The rows cover the whole width and height of the mip.
    pub(super) fn write_stencil(&mut self, rows: &Rows, image: &Image, place: Place) -> Result<()> {
        let Self { context, state, framebuffers, kernels, .. } = self;
        let writer = kernels.program(context, Kernel::WriteStencil)?;
        let (gl, [width, height, layers]) = (&context.gl, rows.extent);
        let face = Face { compare: glow::ALWAYS, ops: [glow::REPLACE; 3] };
        // SAFETY: the context is current, and the draws read no buffer.
        unsafe {
            gl.active_texture(glow::TEXTURE0);
            gl.bind_sampler(0, None);
            let values = Image::new(context, glow::TEXTURE_2D_ARRAY, Format::R8Uint, rows.extent, 1, 1)?;
            upload(context, rows, &values, Place::default());
            context.cover([width, height]);
            state.set_attributes(context, &[]);
            state.set_stencil_reference(context, 0xff);
            let written = (0..layers).try_for_each(|layer| {
                let target = Targets::depth(image.attachment(place.mip, place.origin[2] + layer));
                framebuffers.bind(context, &target)?;
                state.reset(context);
                gl.clear_buffer_i32_slice(glow::STENCIL, 0, &[0]);
                gl.use_program(Some(writer));
                for bit in (0..8).map(|index| 1 << index) {
                    let stencil = Some(Stencil { faces: [face; 2], read_mask: 0, write_mask: bit });
                    state.set(context, &Fixed { stencil, ..Fixed::default() });
                    gl.uniform_2_u32(Some(&glow::NativeUniformLocation(0)), layer, bit);
                    gl.draw_arrays(glow::TRIANGLES, 0, 3);
                }
                Ok(())
            });
            gl.delete_texture(values.name);
            written
        }
    }
}
