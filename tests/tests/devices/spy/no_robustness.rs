//! Where OpenGL gives no robust context, the driver is never asked for a vertex outside its buffers.

use super::{is_spied_on, variable};
use crate::setup::{assert_silent, open};
use rhi::*;
use std::sync::atomic::Ordering::Relaxed;

/// Vertex `n` is in the middle of pixel `n`, and a pixel counts the points that reach it. One that was fetched from
/// outside the buffer goes to the last pixel.
const SHADER: &str = "
    @vertex fn place(@builtin(vertex_index) vertex: u32, @location(0) pixel: u32) -> @builtin(position) vec4f {
        return vec4f((f32(select(pixel, 4, vertex > 3)) + 0.5) / 2.5 - 1, 0, 0, 1);
    }
    @fragment fn count() -> @location(0) vec4f { return vec4f(1.0 / 255); }";

#[test]
fn an_index_past_a_vertex_buffer_reads_the_first_vertex() -> Result<()> {
    if !is_spied_on() {
        return Ok(());
    }
    variable(c"spy_gl_lacks_robustness").store(1, Relaxed);
    let Some(device) = open("gl") else { return Ok(()) };
    assert_ne!(variable(c"spy_robust_contexts_refused").load(Relaxed), 0);

    let points = RenderPipelineDesc::new(&device.create_shader(ShaderDesc::wgsl(SHADER))?)
        .vertices(VertexLayout::packed(&[(0, VertexFormat::Uint32)]))
        .topology(Topology::Points)
        .color(ColorOutput::new(Format::R8Unorm).blend(Blend::ADD));
    let strips = points.clone().topology(Topology::LineStrip).strip_index_format(IndexFormat::Uint16);
    let (points, strips) = (device.create_render_pipeline(&points)?, device.create_render_pipeline(&strips)?);
    let vertices = device.create_buffer_with("vertices", BufferUsage::VERTEX, &[9u32, 0, 1, 2, 3, 9])?;
    let indices = device.create_buffer_with("indices", BufferUsage::INDEX, &[0u32, 1, 2, 3])?;
    let arguments = [[1u32, 1, 0, 0, 0], [2, 1, 1, 1, 0], [0; 5]];
    let arguments = device.create_buffer_with("arguments", BufferUsage::INDIRECT, &arguments)?;
    let picture = device.create_texture(&TextureDesc::target([5, 1], Format::R8Unorm))?;
    let counts = |draw: &dyn Fn(&mut RenderPass)| {
        let mut list = device.record("points");
        list.render(&[Target::clear(&picture, Color::TRANSPARENT)], |pass| {
            pass.set_pipeline(&points);
            pass.set_vertex_buffer(0, vertices.slice(4..20));
            pass.set_index_buffer(indices.slice(4..), IndexFormat::Uint32);
            draw(pass);
        });
        device.submit([list.finish()?])?;
        device.read_texture(&picture)?.wait()
    };

    assert_eq!(counts(&|pass| pass.draw_indexed(0..3, 0, 0..1))?, [0, 1, 1, 1, 0]);
    assert_eq!(counts(&|pass| pass.draw_indexed(0..3, 1, 0..2))?, [2, 0, 2, 2, 0]);
    assert_eq!(counts(&|pass| pass.draw_indexed(0..3, -2, 0..1))?, [2, 1, 0, 0, 0]);
    assert_eq!(counts(&|pass| pass.draw_indexed_indirect(Indirect::new(&arguments, 0).draws(3)))?, [1, 1, 0, 1, 0]);
    // What was found out about these indices must not outlast them.
    device.write_buffer(&indices, 8, &[0x7000_0000u32])?;
    assert_eq!(counts(&|pass| (0..2).for_each(|_| pass.draw_indexed(0..3, 0, 0..1)))?, [2, 2, 0, 2, 0]);

    let lines = |indices: [u16; 6]| {
        counts(&|pass| {
            pass.set_pipeline(&strips);
            pass.set_index_data(&indices, IndexFormat::Uint16);
            pass.draw_indexed(0..5, 0, 0..1);
        })
    };
    assert_eq!(lines([0, 1, u16::MAX, 2, 3, 0])?, [1, 0, 1, 0, 0]);
    assert_eq!(lines([500, 1, u16::MAX, 2, 3, 0])?, [1, 0, 1, 0, 0]);
    assert_silent(&device);
    Ok(())
}
