//! Render and compute pipelines.

use crate::{binding::PipelineLayout, convert, device::Device, shader::Compiler};
use rhi_abi::{sdk::Result, *};

/// wgpu keeps colour targets in the fragment stage, so a pipeline that has them needs one.
const EMPTY_FRAGMENT: &str = "@fragment fn main() {}";

pub(crate) fn create_compute(
    device: &Device,
    layout: &PipelineLayout,
    desc: &ComputePipelineDesc,
    cache: Option<&wgpu::PipelineCache>,
) -> Result<wgpu::ComputePipeline> {
    let label = convert::label(desc.label);
    Ok(device.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&layout.raw),
        module: &Compiler::new(device, layout, label, desc.trusted).module(&desc.compute, Stages::COMPUTE)?,
        entry_point: Some(desc.compute.entry_point.get()),
        compilation_options: Default::default(),
        cache,
    }))
}

pub(crate) fn create_render<'a>(
    device: &Device,
    layout: &PipelineLayout,
    desc: &RenderPipelineDesc<'a>,
    cache: Option<&wgpu::PipelineCache>,
) -> Result<wgpu::RenderPipeline> {
    let label = convert::label(desc.label);
    // wgpu takes the mask and ignores it there.
    if cfg!(target_vendor = "apple") && desc.sample_mask.trailing_ones() < desc.samples {
        return Err(sdk::Error::unsupported("Metal has no sample mask; write `@builtin(sample_mask)` in the shader"));
    }
    let attributes = (0..desc.streams.len()).map(|slot| attributes(desc, slot)).collect::<Result<Vec<_>>>()?;
    let buffers: Vec<_> =
        desc.streams.iter().zip(&attributes).map(|(stream, its)| vertex_buffer(stream, its)).collect();
    let mut targets = desc.colors.iter().map(color_target).collect::<Result<Vec<_>>>()?;
    // A pass drops its trailing holes too, since wgpu compares the two lists whole.
    while targets.pop_if(|target| target.is_none()).is_some() {}

    let mut compiler = Compiler::new(device, layout, label, desc.trusted);
    let mut compile = |stage: &ShaderStage<'a>, which| -> Result<_> {
        if !stage.is_present() {
            return Ok(None);
        }
        Ok(Some((compiler.module(stage, which)?, stage.entry_point.get())))
    };
    let empty = ShaderStage { language: WGSL, code: EMPTY_FRAGMENT.as_bytes().into(), entry_point: "main".into() };
    let fragment = if desc.fragment.is_present() || targets.is_empty() { &desc.fragment } else { &empty };
    let (vertex, task) = (compile(&desc.vertex, Stages::VERTEX)?, compile(&desc.task, Stages::TASK)?);
    let (mesh, fragment) = (compile(&desc.mesh, Stages::MESH)?, compile(fragment, Stages::FRAGMENT)?);

    let (layout, primitive, compilation_options) = (Some(&layout.raw), primitive(desc)?, Default::default);
    let depth_stencil = (desc.depth_format != Format::None).then(|| depth_stencil(desc)).transpose()?;
    let multisample = wgpu::MultisampleState {
        count: desc.samples,
        mask: desc.sample_mask.into(),
        alpha_to_coverage_enabled: desc.alpha_to_coverage,
    };
    let fragment = fragment.as_ref().map(|(module, name)| wgpu::FragmentState {
        module,
        entry_point: Some(name),
        compilation_options: compilation_options(),
        targets: &targets,
    });
    if let Some((module, name)) = &mesh {
        let mesh = wgpu::MeshState { module, entry_point: Some(name), compilation_options: compilation_options() };
        let task = task.as_ref().map(|(module, name)| wgpu::TaskState {
            module,
            entry_point: Some(name),
            compilation_options: compilation_options(),
        });
        let multiview = None;
        let desc = wgpu::MeshPipelineDescriptor {
            label,
            layout,
            task,
            mesh,
            primitive,
            depth_stencil,
            multisample,
            fragment,
            multiview,
            cache,
        };
        return Ok(device.raw.create_mesh_pipeline(&desc));
    }
    let (module, name) = &vertex.ok_or_else(|| sdk::Error::failed("it has no vertex stage"))?;
    let vertex = wgpu::VertexState {
        module,
        entry_point: Some(name),
        compilation_options: compilation_options(),
        buffers: &buffers,
    };
    let multiview_mask = None;
    let desc = wgpu::RenderPipelineDescriptor {
        label,
        layout,
        vertex,
        primitive,
        depth_stencil,
        multisample,
        fragment,
        multiview_mask,
        cache,
    };
    Ok(device.raw.create_render_pipeline(&desc))
}

fn attributes(desc: &RenderPipelineDesc, slot: usize) -> Result<Vec<wgpu::VertexAttribute>> {
    let convert = |attribute: VertexAttribute| {
        Ok(wgpu::VertexAttribute {
            format: convert::vertex_format(attribute.format)?,
            offset: attribute.offset.into(),
            shader_location: attribute.location,
        })
    };
    desc.attributes.iter().filter(|attribute| attribute.stream as usize == slot).map(convert).collect()
}

fn vertex_buffer(stream: VertexStream, attributes: &[wgpu::VertexAttribute]) -> Option<wgpu::VertexBufferLayout<'_>> {
    let step_mode = if stream.per_instance { wgpu::VertexStepMode::Instance } else { wgpu::VertexStepMode::Vertex };
    (!attributes.is_empty()).then_some(wgpu::VertexBufferLayout {
        array_stride: stream.stride.into(),
        step_mode,
        attributes,
    })
}

fn primitive(desc: &RenderPipelineDesc) -> Result<wgpu::PrimitiveState> {
    Ok(wgpu::PrimitiveState {
        topology: convert::topology(desc.topology)?,
        strip_index_format: desc.topology.is_strip().then_some(convert::index_format(desc.strip_index_format)?),
        front_face: convert::front_face(desc.front_face)?,
        cull_mode: (desc.cull != Cull::None).then(|| convert::culled_face(desc.cull)).transpose()?,
        unclipped_depth: desc.depth_clamp,
        polygon_mode: if desc.wireframe { wgpu::PolygonMode::Line } else { wgpu::PolygonMode::Fill },
        conservative: false,
    })
}

fn color_target(target: ColorTarget) -> Result<Option<wgpu::ColorTargetState>> {
    if target.format == Format::None {
        return Ok(None);
    }
    let component = |equation: BlendEquation| -> Result<_> {
        Ok(wgpu::BlendComponent {
            src_factor: convert::blend_factor(equation.src)?,
            dst_factor: convert::blend_factor(equation.dst)?,
            operation: convert::blend_op(equation.op)?,
        })
    };
    let blend = wgpu::BlendState { color: component(target.color)?, alpha: component(target.alpha)? };
    Ok(Some(wgpu::ColorTargetState {
        format: convert::format(target.format)?,
        blend: (target.blends && !target.writes.is_empty()).then_some(blend),
        write_mask: convert::color_writes(target.writes),
    }))
}

fn depth_stencil(desc: &RenderPipelineDesc) -> Result<wgpu::DepthStencilState> {
    let has_depth = desc.depth_format.has_depth();
    let is_triangles = matches!(desc.topology, Topology::Triangles | Topology::TriangleStrip);
    let DepthBias { constant, slope, clamp } = if is_triangles { desc.depth_bias } else { DepthBias::default() };
    Ok(wgpu::DepthStencilState {
        format: convert::format(desc.depth_format)?,
        depth_write_enabled: has_depth.then_some(desc.depth_write),
        depth_compare: has_depth.then_some(convert::compare(desc.depth_compare)?),
        stencil: stencil(desc)?,
        bias: wgpu::DepthBiasState { constant, slope_scale: slope, clamp },
    })
}

fn stencil(desc: &RenderPipelineDesc) -> Result<wgpu::StencilState> {
    // wgpu skips the test when both masks are zero, though one such as `Never` still fails. The same comparison with
    // nothing but `Keep` and a write mask is not skipped.
    let is_unmasked = desc.uses_stencil() && desc.stencil_read_mask == 0 && desc.stencil_write_mask == 0;
    let face = |face: StencilFace| -> Result<_> {
        let face = if is_unmasked { StencilFace { compare: face.compare, ..StencilFace::default() } } else { face };
        Ok(wgpu::StencilFaceState {
            compare: convert::compare(face.compare)?,
            fail_op: convert::stencil_op(face.fail)?,
            depth_fail_op: convert::stencil_op(face.depth_fail)?,
            pass_op: convert::stencil_op(face.pass)?,
        })
    };
    let mut state = wgpu::StencilState {
        front: face(desc.stencil_front)?,
        back: face(desc.stencil_back)?,
        read_mask: desc.stencil_read_mask,
        write_mask: if is_unmasked { 0xff } else { desc.stencil_write_mask },
    };
    if state.is_enabled() && !state.needs_ref_value() {
        ask_for_reference(&mut state);
    }
    Ok(state)
}

/// Vulkan wants a reference for every stencil test, and wgpu sets none for one that is `Always` or `Never`. So the
/// outcome that such a test cannot have is made to use it.
fn ask_for_reference(state: &mut wgpu::StencilState) {
    if state.is_read_only(None) {
        state.write_mask = 0;
    }
    state.read_mask = 0xff;
    let front = &mut state.front;
    let impossible =
        if front.compare == wgpu::CompareFunction::Always { &mut front.fail_op } else { &mut front.pass_op };
    *impossible = wgpu::StencilOperation::Replace;
}
