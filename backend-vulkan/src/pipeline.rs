//! Render and compute pipelines.

use crate::{
    binding::PipelineLayout,
    cache::with_cache,
    context::{Context, Owned},
    convert,
    error::During,
    shader::Shader,
};
use ash::vk;
use rhi_abi::{
    ColorTarget, Compare, ComputePipelineDesc, Format, RenderPipelineDesc, StencilFace, Str, VertexAttribute,
    sdk::{CacheKey, Error, Result},
};
use std::sync::Arc;

/// Every pipeline has all of these as dynamic state, so that their values persist from one to the next.
const PASS_STATE: [vk::DynamicState; 4] = [
    vk::DynamicState::VIEWPORT,
    vk::DynamicState::SCISSOR,
    vk::DynamicState::BLEND_CONSTANTS,
    vk::DynamicState::STENCIL_REFERENCE,
];

pub(crate) struct Pipeline {
    pub handle: Owned<vk::Pipeline>,
    pub layout: vk::PipelineLayout,
    /// Those that read the immediates.
    pub stages: vk::ShaderStageFlags,
}

impl Pipeline {
    pub fn compute(context: &Arc<Context>, layout: &PipelineLayout, desc: &ComputePipelineDesc) -> Result<Self> {
        let shader = Shader::new(context, &desc.compute, vk::ShaderStageFlags::COMPUTE)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(shader.info()).layout(layout.handle.raw());
        let describe = |key: CacheKey| key.stage(&desc.compute);
        with_cache(context, describe, |cache| {
            // SAFETY: the host checked the shader against the layout.
            let made = unsafe { context.raw.create_compute_pipelines(cache, &[info], None) }.map_err(|(_, code)| code);
            Self::adopt(context, layout, desc.label, &made.during("vkCreateComputePipelines")?)
        })
    }

    pub fn render(context: &Arc<Context>, layout: &PipelineLayout, desc: &RenderPipelineDesc) -> Result<Self> {
        let sources = [
            (&desc.vertex, vk::ShaderStageFlags::VERTEX),
            (&desc.task, vk::ShaderStageFlags::TASK_EXT),
            (&desc.mesh, vk::ShaderStageFlags::MESH_EXT),
            (&desc.fragment, vk::ShaderStageFlags::FRAGMENT),
        ];
        let shaders = sources.into_iter().filter(|(source, _)| source.is_present());
        let shaders = shaders.map(|(source, stage)| Shader::new(context, source, stage)).collect::<Result<Vec<_>>>()?;
        let stages: Vec<_> = shaders.iter().map(Shader::info).collect();

        let attributes = desc.attributes.iter().map(attribute).collect::<Result<Vec<_>>>()?;
        let streams = streams(desc);
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&streams)
            .vertex_attribute_descriptions(&attributes);
        let input_assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(convert::topology(desc.topology)?)
            .primitive_restart_enable(desc.topology.is_strip());
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let (rasterization, depth_stencil) = (rasterization(desc)?, depth_stencil(desc)?);
        let sample_mask = [desc.sample_mask];
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(desc.samples))
            .sample_mask(&sample_mask)
            .alpha_to_coverage_enable(desc.alpha_to_coverage);
        let blends = desc.colors.iter().map(blend).collect::<Result<Vec<_>>>()?;
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&PASS_STATE);

        let native_if =
            |used, format| if used { context.physical.formats.native(format) } else { Ok(vk::Format::UNDEFINED) };
        let colors = desc.colors.iter().map(|color| native_if(color.format != Format::None, color.format));
        let colors = colors.collect::<Result<Vec<_>>>()?;
        let mut targets = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(native_if(desc.depth_format.has_depth(), desc.depth_format)?)
            .stencil_attachment_format(native_if(desc.depth_format.has_stencil(), desc.depth_format)?);

        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&input_assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_stencil)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.handle.raw())
            .push_next(&mut targets);
        let describe = |key: CacheKey| key.render_pipeline(desc);
        with_cache(context, describe, |cache| {
            // SAFETY: the host checked the shaders against the layout, the attributes and the targets.
            let made = unsafe { context.raw.create_graphics_pipelines(cache, &[info], None) }.map_err(|(_, code)| code);
            Self::adopt(context, layout, desc.label, &made.during("vkCreateGraphicsPipelines")?)
        })
    }

    fn adopt(context: &Arc<Context>, layout: &PipelineLayout, label: Str, made: &[vk::Pipeline]) -> Result<Self> {
        let &[raw] = made else { return Err(Error::failed("the driver made no pipeline")) };
        // SAFETY: the pipeline is new, and the host destroys it only when no submission uses it.
        let handle = unsafe { context.own(raw) }.named(label);
        Ok(Self { handle, layout: layout.handle.raw(), stages: layout.stages })
    }
}

/// Leaves out the slots that no attribute reads, since Vulkan would want a buffer in them.
fn streams(desc: &RenderPipelineDesc) -> Vec<vk::VertexInputBindingDescription> {
    let used =
        (0..).zip(desc.streams.iter()).filter(|(slot, _)| desc.attributes.iter().any(|input| input.stream == *slot));
    used.map(|(binding, stream)| vk::VertexInputBindingDescription {
        binding,
        stride: stream.stride,
        input_rate: if stream.per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX },
    })
    .collect()
}

fn attribute(attribute: VertexAttribute) -> Result<vk::VertexInputAttributeDescription> {
    let VertexAttribute { location, stream: binding, offset, format } = attribute;
    Ok(vk::VertexInputAttributeDescription { location, binding, format: convert::vertex_format(format)?, offset })
}

fn rasterization(desc: &RenderPipelineDesc) -> Result<vk::PipelineRasterizationStateCreateInfo<'static>> {
    let bias = desc.depth_bias;
    Ok(vk::PipelineRasterizationStateCreateInfo::default()
        .depth_clamp_enable(desc.depth_clamp)
        .polygon_mode(if desc.wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
        .cull_mode(convert::cull(desc.cull)?)
        .front_face(convert::front_face(desc.front_face)?)
        .depth_bias_enable(bias.constant != 0 || bias.slope != 0.0)
        .depth_bias_constant_factor(bias.constant as f32)
        .depth_bias_slope_factor(bias.slope)
        .depth_bias_clamp(bias.clamp)
        .line_width(1.0))
}

fn depth_stencil(desc: &RenderPipelineDesc) -> Result<vk::PipelineDepthStencilStateCreateInfo<'static>> {
    let face = |face: StencilFace| -> Result<_> {
        Ok(vk::StencilOpState {
            fail_op: convert::stencil_op(face.fail)?,
            pass_op: convert::stencil_op(face.pass)?,
            depth_fail_op: convert::stencil_op(face.depth_fail)?,
            compare_op: convert::compare(face.compare)?,
            compare_mask: desc.stencil_read_mask,
            write_mask: desc.stencil_write_mask,
            reference: 0,
        })
    };
    Ok(vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(desc.depth_write || desc.depth_compare != Compare::Always)
        .depth_write_enable(desc.depth_write)
        .depth_compare_op(convert::compare(desc.depth_compare)?)
        .stencil_test_enable(desc.uses_stencil())
        .front(face(desc.stencil_front)?)
        .back(face(desc.stencil_back)?))
}

fn blend(target: ColorTarget) -> Result<vk::PipelineColorBlendAttachmentState> {
    Ok(vk::PipelineColorBlendAttachmentState {
        blend_enable: target.blends.into(),
        src_color_blend_factor: convert::blend_factor(target.color.src)?,
        dst_color_blend_factor: convert::blend_factor(target.color.dst)?,
        color_blend_op: convert::blend_op(target.color.op)?,
        src_alpha_blend_factor: convert::blend_factor(target.alpha.src)?,
        dst_alpha_blend_factor: convert::blend_factor(target.alpha.dst)?,
        alpha_blend_op: convert::blend_op(target.alpha.op)?,
        color_write_mask: convert::color_writes(target.writes),
    })
}
