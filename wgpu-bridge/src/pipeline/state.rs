//! The fixed functions of a render pipeline.

use crate::{
    convert,
    failure::{Result, outside_core},
};
use rhi::RenderPipelineDesc;

pub(super) fn describe(ours: &mut RenderPipelineDesc, desc: &wgpu::RenderPipelineDescriptor) -> Result<()> {
    ours.vertex_layouts = desc.vertex.buffers.iter().map(vertex_layout).collect::<Result<_>>()?;
    ours.colors = desc.fragment.iter().flat_map(|fragment| fragment.targets).map(color).collect::<Result<_>>()?;
    ours.samples = desc.multisample.count;
    ours.sample_mask = desc.multisample.mask as u32;
    ours.alpha_to_coverage = desc.multisample.alpha_to_coverage_enabled;
    primitive(ours, &desc.primitive)?;
    desc.depth_stencil.iter().try_for_each(|state| depth_stencil(ours, state))
}

fn vertex_layout(buffer: &Option<wgpu::VertexBufferLayout>) -> Result<rhi::VertexLayout> {
    let Some(buffer) = buffer else { return Ok(rhi::VertexLayout::default()) };
    let mut layout = rhi::VertexLayout::new(convert::narrow(buffer.array_stride));
    for &wgpu::VertexAttribute { format, offset, shader_location } in buffer.attributes {
        layout = layout.attribute(shader_location, convert::vertex_format(format)?, convert::narrow(offset));
    }
    Ok(if buffer.step_mode == wgpu::VertexStepMode::Instance { layout.per_instance() } else { layout })
}

fn color(target: &Option<wgpu::ColorTargetState>) -> Result<rhi::ColorOutput> {
    let Some(target) = target else { return Ok(rhi::Format::None.into()) };
    let equation = |component: wgpu::BlendComponent| {
        let [src, dst] = [component.src_factor, component.dst_factor].map(convert::blend_factor);
        rhi::BlendEquation { src, dst, op: convert::blend_op(component.operation) }
    };
    // Both follow WebGPU's numbers for the channels.
    let writes = rhi::ColorWrites::from_bits_retain(target.write_mask.bits());
    let output = rhi::ColorOutput::new(convert::format(target.format)?).writes(writes);
    Ok(match target.blend {
        Some(blend) => output.blend(rhi::Blend::new(equation(blend.color), equation(blend.alpha))),
        None => output,
    })
}

fn primitive(ours: &mut RenderPipelineDesc, state: &wgpu::PrimitiveState) -> Result<()> {
    if state.conservative || state.polygon_mode == wgpu::PolygonMode::Point {
        return Err(outside_core(if state.conservative { "conservative rasterisation" } else { "PolygonMode::Point" }));
    }
    ensure!(state.topology.is_strip() || state.strip_index_format.is_none(), "only a strip has a `strip_index_format`");
    ours.topology = convert::topology(state.topology);
    ours.strip_index_format = state.strip_index_format.map(convert::index_format).unwrap_or_default();
    ours.front_face = convert::front_face(state.front_face);
    ours.cull = state.cull_mode.map_or(rhi::Cull::None, convert::cull);
    ours.depth_clamp = state.unclipped_depth;
    ours.wireframe = state.polygon_mode == wgpu::PolygonMode::Line;
    Ok(())
}

fn depth_stencil(ours: &mut RenderPipelineDesc, state: &wgpu::DepthStencilState) -> Result<()> {
    let face = |face: wgpu::StencilFaceState| rhi::StencilFace {
        compare: convert::compare(face.compare),
        fail: convert::stencil_op(face.fail_op),
        depth_fail: convert::stencil_op(face.depth_fail_op),
        pass: convert::stencil_op(face.pass_op),
    };
    let wgpu::DepthBiasState { constant, slope_scale, clamp } = state.bias;
    ours.depth_format = convert::format(state.format)?;
    ours.depth_write = state.depth_write_enabled.unwrap_or_default();
    ours.depth_compare = state.depth_compare.map_or(rhi::Compare::Always, convert::compare);
    if ours.depth_format.has_depth() {
        ensure!(state.depth_write_enabled.is_some(), "a format with depth needs `depth_write_enabled`");
        ensure!(state.depth_compare.is_some() || !ours.depth_write, "writing depth needs a `depth_compare`");
        ours.depth_bias = rhi::DepthBias { constant, slope: slope_scale, clamp };
    }
    // wgpu lets a format with no stencil have a test whose masks are both zero.
    if ours.depth_format.has_stencil() || state.stencil.is_enabled() {
        (ours.stencil_front, ours.stencil_back) = (face(state.stencil.front), face(state.stencil.back));
    }
    (ours.stencil_read_mask, ours.stencil_write_mask) = (state.stencil.read_mask as u8, state.stencil.write_mask as u8);
    Ok(())
}
