//! OpenGL leaves the unit of a constant depth bias to the driver, and many take twice that of the other APIs. So it is
//! measured, once for each format that has a bias.

use super::stencil::COVER;
use crate::{
    framebuffer::Targets,
    gpu::{Garbage, Gpu},
    pipeline::link,
    resource::Image,
    state::{Depth, Fixed},
};
use glow::HasContext;
use rhi_abi::{Format, sdk::Result};

const NOTHING: &str = "#version 430 core\nvoid main() {}";
/// Large enough that rounding to the format does not matter.
const UNITS: f32 = 1024.0;

impl Gpu {
    /// What a constant bias is multiplied by on this driver.
    pub fn bias_scale(&mut self, format: Format) -> Result<f32> {
        if let Some(&(_, scale)) = self.bias_scales.iter().find(|(known, _)| *known == format) {
            return Ok(scale);
        }
        let (gl, stages) = (&self.context.gl, [(glow::VERTEX_SHADER, COVER), (glow::FRAGMENT_SHADER, NOTHING)]);
        let program = link(&self.context, &stages)?;
        // SAFETY: the context is current, and each list binds its own textures.
        unsafe { gl.active_texture(glow::TEXTURE0) };
        let depths = Image::new(&self.context, glow::TEXTURE_2D, format, [1; 3], 1, 1).and_then(|image| {
            let depths = [0.0, UNITS].map(|units| self.drawn_depth(program, &image, units));
            self.delete(Garbage::Texture(image.name));
            Ok([depths[0].clone()?, depths[1].clone()?])
        });
        self.delete(Garbage::Program(program));
        // For floats it is the unit of the depths from a half up to 1, where the triangle lies.
        let unit = if format == Format::Depth16Unorm { 2f32.powi(-16) } else { 2f32.powi(-24) };
        let [plain, biased] = depths?;
        let scale = (UNITS * unit / (biased - plain)).log2().round().exp2();
        Ok(self.bias_scales.push_mut((format, if scale.is_normal() { scale } else { 1.0 })).1)
    }

    fn drawn_depth(&mut self, program: glow::Program, image: &Image, constant: f32) -> Result<f32> {
        let Self { context, state, framebuffers, .. } = self;
        let (gl, mut depth) = (&context.gl, [0; 4]);
        framebuffers.bind(context, &Targets::depth(image.attachment(0, 0)))?;
        state.reset(context);
        state.set_attributes(context, &[]);
        let test = Depth { compare: Some(glow::ALWAYS), write: true, bias: [constant, 0.0, 0.0] };
        state.set(context, &Fixed { depth: test, ..Fixed::default() });
        // SAFETY: the context is current, the draw reads no buffer, and one float is read into four bytes.
        unsafe {
            gl.viewport(0, 0, 1, 1);
            gl.depth_range_f64(0.0, 1.0);
            gl.use_program(Some(program));
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            gl.read_pixels(
                0,
                0,
                1,
                1,
                glow::DEPTH_COMPONENT,
                glow::FLOAT,
                glow::PixelPackData::Slice(Some(&mut depth)),
            );
        }
        state.reset(context);
        Ok(f32::from_ne_bytes(depth))
    }
}
