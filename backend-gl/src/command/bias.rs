//! OpenGL leaves the unit of a constant depth bias to the driver, and many take twice that of the other APIs. So it is
//! measured, once for each format that has a bias.

use super::{
    kernels::Kernel,
    transfer::{Place, Rows},
};
use crate::{
    framebuffer::Targets,
    gpu::{Garbage, Gpu},
    resource::Image,
    state::{Depth, Fixed},
};
use glow::HasContext;
use rhi_abi::{Format, sdk::Result};

/// Large enough that rounding to the format does not matter.
const UNITS: f32 = 1024.0;

impl Gpu {
    /// What a constant bias is multiplied by on this driver.
    pub fn bias_scale(&mut self, format: Format) -> Result<f32> {
        if let Some(&(_, scale)) = self.bias_scales.iter().find(|(known, _)| *known == format) {
            return Ok(scale);
        }
        let (gl, program) = (&self.context.gl, self.kernels.program(&self.context, Kernel::Cover)?);
        // SAFETY: the context is current, and each list binds its own textures.
        unsafe { gl.active_texture(glow::TEXTURE0) };
        let depths = Image::new(&self.context, glow::TEXTURE_2D, format, [1; 3], 1, 1).and_then(|image| {
            let depths = [0.0, UNITS].map(|units| self.drawn_depth(program, &image, units));
            self.delete(Garbage::Texture(image.name));
            Ok([depths[0].clone()?, depths[1].clone()?])
        });
        // For floats it is the unit of the depths from a half up to 1, where the triangle lies.
        let unit = if format == Format::Depth16Unorm { 2f32.powi(-16) } else { 2f32.powi(-24) };
        let [plain, biased] = depths?;
        let scale = (UNITS * unit / (biased - plain)).log2().round().exp2();
        Ok(self.bias_scales.push_mut((format, if scale.is_normal() { scale } else { 1.0 })).1)
    }

    fn drawn_depth(&mut self, program: glow::Program, image: &Image, constant: f32) -> Result<f32> {
        let Self { context, state, framebuffers, .. } = self;
        framebuffers.bind(context, &Targets::depth(image.attachment(0, 0)))?;
        state.reset(context);
        state.set_attributes(context, &[]);
        let test = Depth { compare: Some(glow::ALWAYS), write: true, bias: [constant, 0.0, 0.0] };
        state.set(context, &Fixed { depth: test, ..Fixed::default() });
        context.cover([1; 2]);
        // SAFETY: the context is current, and the draw reads no buffer.
        unsafe {
            context.gl.use_program(Some(program));
            context.gl.draw_arrays(glow::TRIANGLES, 0, 3);
        }
        state.reset(context);
        let (rows, mut depth) = (Rows::new(self.scratch, &Default::default(), Format::Depth32Float, [1; 3]), [0; 4]);
        self.download_aspect(image, Place::default(), &rows)?;
        self.context.read_buffer(self.scratch, 0, &mut depth).map(|()| f32::from_ne_bytes(depth))
    }
}
