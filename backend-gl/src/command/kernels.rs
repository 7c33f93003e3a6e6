//! The backend's own shaders, and the transfers that OpenGL ES can do only with them.

use super::transfer::{Place, Rows, copy_image, upload};
use crate::{
    context::Context,
    gpu::{Garbage, Gpu},
    pipeline::link,
    resource::{Buffer, Image},
};
use glow::{HasContext, NativeUniformLocation};
use rhi_abi::{Format, sdk::Result};
use std::ops::Range;

/// A triangle over the whole target, halfway into clip space.
const COVER: &str =
    "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.5, 1.0); }";

const WRITE_STENCIL: &str = "layout(binding = 0) uniform highp usampler2DArray values;
layout(location = 0) uniform uvec2 layer_and_bit;
void main() {
    if ((texelFetch(values, ivec3(gl_FragCoord.xy, layer_and_bit.x), 0).x & layer_and_bit.y) == 0u) discard;
}";

/// What the compute shaders share. Each invocation has one of the bound words.
const WORDS: &str = "layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Words { uint words[]; };
// How far the first bound byte lies past the first of the job, and how many words are bound.
layout(location = 0) uniform ivec2 bound;
uint swapped(uint word) { return word & 0xff00ff00u | word >> 16 & 0xffu | (word & 0xffu) << 16; }";

const SWAP: &str = "void main() {
    uint index = gl_GlobalInvocationID.x;
    if (int(index) < bound.y) words[index] = swapped(words[index]);
}";

const BITS: &str = "layout(binding = 0) uniform highp usampler2D image;
uint fetch(ivec2 at, int word, int bytes) { return texelFetch(image, at, 0)[word]; }";

const DEPTHS: &str = "layout(binding = 0) uniform highp sampler2D image;
uint fetch(ivec2 at, int word, int bytes) {
    float depth = texelFetch(image, at, 0).x;
    return bytes == 2 ? uint(round(depth * 65535.0)) : floatBitsToUint(depth);
}";

const FETCH: &str = "// The pitch, the bytes of a texel, and whether red and blue change places.
layout(location = 1) uniform ivec3 form;
void main() {
    int index = int(gl_GlobalInvocationID.x), step = min(form.y, 4);
    if (index >= bound.y) return;
    ivec2 size = textureSize(image, 0);
    uint word = words[index];
    for (int part = 0; part < 4; part += step) {
        int position = bound.x + index * 4 + part;
        if (position < 0) continue;
        int column = position % form.x;
        ivec2 at = ivec2(column / form.y, position / form.x);
        if (at.x >= size.x || at.y >= size.y) continue;
        uint value = fetch(at, column % form.y / 4, form.y);
        word = step == 4 ? value : bitfieldInsert(word, value, part * 8, step * 8);
        if (form.z != 0) word = swapped(word);
    }
    words[index] = word;
}";

/// A multiple of any alignment that OpenGL allows a driver to ask of a storage binding.
const ALIGNMENT: u32 = 256;
/// Of one dispatch, and of one copy of zeroes.
const MOST_BYTES: u32 = 4 << 20;

#[derive(Clone, Copy)]
pub(super) enum Kernel {
    Cover,
    WriteStencil,
    Swap,
    FetchBits,
    FetchDepths,
}

/// Each is made when it is first needed, and goes with the context.
#[derive(Default)]
pub(crate) struct Kernels {
    programs: [Option<glow::Program>; 5],
    zeroes: Option<glow::Buffer>,
}

impl Kernels {
    pub(super) fn program(&mut self, context: &Context, kernel: Kernel) -> Result<glow::Program> {
        let glsl = |parts: &[&str]| context.abilities.glsl(&parts.join("\n"));
        let compute = |parts| link(context, &[(glow::COMPUTE_SHADER, &glsl(parts))]);
        let draw =
            |part| link(context, &[(glow::VERTEX_SHADER, &glsl(&[COVER])), (glow::FRAGMENT_SHADER, &glsl(&[part]))]);
        let make = || match kernel {
            Kernel::Cover => draw("void main() {}"),
            Kernel::WriteStencil => draw(WRITE_STENCIL),
            Kernel::Swap => compute(&[WORDS, SWAP]),
            Kernel::FetchBits => compute(&[WORDS, BITS, FETCH]),
            Kernel::FetchDepths => compute(&[WORDS, DEPTHS, FETCH]),
        };
        let slot = &mut self.programs[kernel as usize];
        Ok(*slot.insert(slot.map_or_else(make, Ok)?))
    }
}

/// Runs the current program on the words that hold these bytes, and on some before them.
fn for_words(Context { gl, .. }: &Context, buffer: glow::Buffer, bytes: Range<u32>) {
    for start in (bytes.start / ALIGNMENT * ALIGNMENT..bytes.end).step_by(MOST_BYTES as usize) {
        let words = (bytes.end - start).min(MOST_BYTES).div_ceil(4);
        // SAFETY: the context is current, and a buffer is whole words long.
        unsafe {
            gl.bind_buffer_range(glow::SHADER_STORAGE_BUFFER, 0, Some(buffer), start as i32, words as i32 * 4);
            gl.uniform_2_i32(Some(&NativeUniformLocation(0)), start as i32 - bytes.start as i32, words as i32);
            gl.dispatch_compute(words.div_ceil(64), 1, 1);
        }
    }
    // SAFETY: the context is current.
    unsafe { gl.memory_barrier(glow::ALL_BARRIER_BITS) }
}

impl Gpu {
    /// Reads a box of any texture: each layer is copied to an image that shows its bits, which a shader writes out.
    pub(super) fn fetch_texels(&mut self, image: &Image, place: Place, rows: &Rows) -> Result<()> {
        let bytes = rows.format.block_bytes();
        let format = match bytes {
            _ if image.format.is_depth_stencil() => image.format,
            1 => Format::R8Uint,
            2 => Format::R16Uint,
            4 => Format::R32Uint,
            8 => Format::Rg32Uint,
            _ => Format::Rgba32Uint,
        };
        let kernel = if rows.format.has_depth() { Kernel::FetchDepths } else { Kernel::FetchBits };
        let (context, program) = (&self.context, self.kernels.program(&self.context, kernel)?);
        let (gl, swaps) = (&context.gl, rows.format.linear() == Format::Bgra8Unorm);
        // SAFETY: the context is current, and each pass binds its own program, textures and buffers.
        unsafe {
            gl.active_texture(glow::TEXTURE0);
            gl.bind_sampler(0, None);
            gl.use_program(Some(program));
            gl.uniform_3_i32(Some(&NativeUniformLocation(1)), rows.pitch as i32, bytes as i32, swaps.into());
            for (layer, rows) in (0..rows.extent[2]).map(|layer| (layer, rows.layer(layer))) {
                // A new one each time, since llvmpipe 22 does not wait for a copy into a texture that stays bound.
                let plain = Image::new(context, glow::TEXTURE_2D, format, rows.blocks, 1, 1)?;
                if rows.format == Format::Stencil8 {
                    gl.tex_parameter_i32(plain.target, glow::DEPTH_STENCIL_TEXTURE_MODE, glow::STENCIL_INDEX as i32);
                }
                copy_image(context, image, place.deeper(layer), &plain, Place::default(), rows.extent);
                for_words(context, rows.buffer, rows.offset..rows.offset + rows.span() as u32);
                gl.delete_texture(plain.name);
            }
        }
        Ok(())
    }

    /// Uploads BGRA, which OpenGL ES stores only as RGBA.
    pub(super) fn upload_swapped(&mut self, rows: &Rows, image: &Image, place: Place) -> Result<()> {
        let (context, program) = (&self.context, self.kernels.program(&self.context, Kernel::Swap)?);
        let (gl, size, copy) = (&context.gl, rows.span() as u32, Buffer::scratch(context, rows.span())?.name);
        // SAFETY: the context is current, and both buffers hold the range.
        unsafe {
            gl.bind_buffer(glow::COPY_READ_BUFFER, Some(rows.buffer));
            gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(copy));
            gl.copy_buffer_sub_data(
                glow::COPY_READ_BUFFER,
                glow::COPY_WRITE_BUFFER,
                rows.offset as i32,
                0,
                size as i32,
            );
            gl.use_program(Some(program));
        }
        for_words(context, copy, 0..size);
        let mut swapped = *rows;
        (swapped.buffer, swapped.offset) = (copy, 0);
        upload(context, &swapped, image, place);
        self.delete(Garbage::Buffer(copy));
        Ok(())
    }

    pub(super) fn copy_zeroes(&mut self, buffer: glow::Buffer, offset: u32, size: u32) -> Result<()> {
        let (context, gl, source) = (&self.context, &self.context.gl, glow::COPY_READ_BUFFER);
        let make = || Buffer::holding(context, &vec![0; MOST_BYTES as usize / 4]);
        let zeroes = *self.kernels.zeroes.insert(self.kernels.zeroes.map_or_else(make, Ok)?);
        // SAFETY: the context is current, and the host has checked the range.
        unsafe {
            gl.bind_buffer(source, Some(zeroes));
            gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer));
            for start in (offset..offset + size).step_by(MOST_BYTES as usize) {
                let size = MOST_BYTES.min(offset + size - start);
                gl.copy_buffer_sub_data(source, glow::COPY_WRITE_BUFFER, 0, start as i32, size as i32);
            }
        }
        Ok(())
    }
}
