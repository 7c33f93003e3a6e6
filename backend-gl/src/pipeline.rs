//! Programs, and the state that goes with them.

use crate::{
    binding::{Counts, MAX_GROUPS, PipelineLayout},
    cache::{self, ProgramEntry},
    compiler::{Job, compile},
    context::Context,
    convert,
    device::Device,
    shader::{self, Translator, Unit},
    state::{Attribute, Blend, Color, Depth, Face, Fixed, Raster, Stencil},
};
use glow::{HasContext, UniformLocation};
use rhi_abi::{
    BlendEquation, ColorTarget, Compare, ComputePipelineDesc, Cull, DepthBias, Encoding, FrontFace, RenderPipelineDesc,
    Stages, StencilFace, VertexAttribute, VertexFormat,
    sdk::{Error, Result},
};

pub(crate) const MAX_STREAMS: usize = 16;

pub(crate) struct Program {
    pub name: glow::Program,
    pub bases: [Counts; MAX_GROUPS],
    /// How many of them its layout has.
    pub groups: usize,
    /// Each with the uniform that takes its texture's count of samples or mips.
    pub units: Vec<(Unit, Option<UniformLocation>)>,
    pub immediates: Option<UniformLocation>,
    pub first_instance: Option<UniformLocation>,
    pub viewport: Option<UniformLocation>,
}

impl Program {
    pub fn compute(device: &Device, layout: &PipelineLayout, desc: &ComputePipelineDesc) -> Result<Self> {
        let mut translator = Translator::new(&device.abilities, layout, desc.trusted);
        let job = device.compiler.job(&device.worker);
        let (compute, _) = cache::translate(device, &mut translator, Stages::COMPUTE, &desc.compute)?;
        Self::new(device, job, &translator, &[(glow::COMPUTE_SHADER, &compute)], desc.label.get())
    }

    fn new(device: &Device, job: Job, translator: &Translator, stages: &[(u32, &str)], label: &str) -> Result<Self> {
        let entry = ProgramEntry::new(device, stages);
        let (stored, mut fresh) = (entry.as_ref().and_then(ProgramEntry::get), None);
        let program = job.finish(|gpu, first| {
            let name = match stored.and_then(|binary| cache::load_program(&gpu.context, &binary)) {
                Some(name) => {
                    // SAFETY: the context is current.
                    first.inspect(|&unused| unsafe { gpu.context.gl.delete_shader(unused) });
                    name
                }
                None => link_after(&gpu.context, first, stages, entry.is_some())
                    .inspect(|&name| fresh = entry.as_ref().and_then(|_| cache::save_program(&gpu.context, name)))?,
            };
            gpu.context.label(glow::PROGRAM, name.0, label);
            // SAFETY: the context is current.
            let find = |uniform: &str| unsafe { gpu.context.gl.get_uniform_location(name, uniform) };
            let units = translator.addressed_units()?.into_iter().enumerate();
            Ok(Self {
                name,
                bases: translator.layout.bases,
                groups: translator.layout.group_count(),
                units: units.map(|(index, unit)| (unit, find(&shader::count_uniform(index)))).collect(),
                immediates: find(shader::IMMEDIATES),
                first_instance: find(shader::FIRST_INSTANCE),
                viewport: find(shader::VIEWPORT),
            })
        })?;
        entry.zip(fresh).inspect(|(entry, binary)| entry.put(binary));
        Ok(program)
    }
}

/// Compiles and links GLSL.
pub(crate) fn link(context: &Context, stages: &[(u32, &str)]) -> Result<glow::Program> {
    link_after(context, None, stages, false)
}

/// `first` is the first stage, if that has been compiled.
fn link_after(
    context: &Context,
    mut first: Option<glow::Shader>,
    stages: &[(u32, &str)],
    retrievable: bool,
) -> Result<glow::Program> {
    let gl = &context.gl;
    // SAFETY: the context is current. A deleted shader lives while it is attached.
    unsafe {
        let program = gl.create_program().map_err(Error::failed)?;
        gl.program_binary_retrievable_hint(program, retrievable);
        let attach = |&(stage, source): &(u32, &str)| {
            let shader = first.take().map_or_else(|| compile(context, stage, source), Ok)?;
            gl.attach_shader(program, shader);
            let outcome =
                if gl.get_shader_compile_status(shader) { Ok(()) } else { Err(gl.get_shader_info_log(shader)) };
            gl.delete_shader(shader);
            outcome
        };
        let linked = stages.iter().try_for_each(attach).and_then(|()| {
            gl.link_program(program);
            if gl.get_program_link_status(program) { Ok(program) } else { Err(gl.get_program_info_log(program)) }
        });
        linked.map_err(|log| {
            gl.delete_program(program);
            for (_, source) in stages {
                context.debug.log.write(rhi_abi::LogKind::Debug, source);
            }
            Error::unsupported(format_args!("the OpenGL driver refuses the shader: {}", log.trim()))
        })
    }
}

pub(crate) struct RenderPipeline {
    pub program: Program,
    pub topology: u32,
    /// Whether it takes flat values from the first vertex, and the driver from the last.
    pub reorders: bool,
    pub fixed: Fixed,
    pub attributes: Vec<Attribute>,
    /// The slot and stride of each vertex buffer that is read.
    pub streams: Vec<(usize, i32)>,
}

impl RenderPipeline {
    pub fn new(device: &Device, layout: &PipelineLayout, desc: &RenderPipelineDesc) -> Result<Self> {
        device.abilities.check_color_targets(desc.colors.len())?;
        let mut translator = Translator::new(&device.abilities, layout, desc.trusted);
        translator.target.multisampled = desc.samples > 1;
        let is_swapped = |it: &VertexAttribute| device.abilities.is_es() && it.format == VertexFormat::Unorm8x4Bgra;
        translator.target.swapped_inputs = desc.attributes.iter().filter(is_swapped).map(|it| it.location).collect();
        let mut fixed = fixed_state(desc)?;
        let bias = if fixed.depth.compare.is_some() { desc.depth_bias } else { DepthBias::default() };
        if bias.clamp != 0.0 && !device.abilities.bias_clamp {
            translator.target.depth_bias = Some((bias, desc.depth_format));
        } else {
            let (format, is_scaled) = (desc.depth_format, bias.constant != 0 && desc.depth_format.has_depth());
            let scale = if is_scaled { device.worker.call(|gpu| gpu.bias_scale(format))? } else { 1.0 };
            fixed.depth.bias = [bias.constant as f32 * scale, bias.slope, bias.clamp];
        }
        let mut job = device.compiler.job(&device.worker);
        let (vertex, was_cached) = cache::translate(device, &mut translator, Stages::VERTEX, &desc.vertex)?;
        // Otherwise the program may be cached too.
        if !was_cached {
            job.begin(glow::VERTEX_SHADER, vertex.clone());
        }
        let (fragment, _) = cache::translate(device, &mut translator, Stages::FRAGMENT, &desc.fragment)?;

        let (mut attributes, mut streams) = (Vec::new(), Vec::new());
        for (slot, stream) in (0..).zip(desc.streams.iter()) {
            let before = attributes.len();
            for attribute in desc.attributes.iter().filter(|attribute| attribute.stream == slot) {
                let (size, component) = convert::vertex_format(if is_swapped(&attribute) {
                    VertexFormat::Unorm8x4
                } else {
                    attribute.format
                })?;
                let encoding = attribute.format.encoding();
                attributes.push(Attribute {
                    location: attribute.location,
                    slot,
                    offset: attribute.offset,
                    bytes: attribute.format.bytes(),
                    size,
                    component,
                    integer: matches!(encoding, Encoding::Uint | Encoding::Sint),
                    normalized: matches!(encoding, Encoding::Unorm | Encoding::Snorm),
                    per_instance: stream.per_instance,
                });
            }
            if attributes.len() > before {
                streams.push((slot as usize, stream.stride as i32));
            }
        }
        let topology = convert::topology(desc.topology)?;
        let stages = [(glow::VERTEX_SHADER, &*vertex), (glow::FRAGMENT_SHADER, &*fragment)];
        let program = Program::new(device, job, &translator, &stages, desc.label.get())?;
        let reorders =
            device.abilities.lacks_first_vertex && topology != glow::POINTS && shader::needs_first_vertex(&fragment);
        Ok(Self { program, topology, reorders, fixed, attributes, streams })
    }
}

fn fixed_state(desc: &RenderPipelineDesc) -> Result<Fixed> {
    let raster = Raster {
        // Flipping Y reverses the winding.
        front_face: if desc.front_face == FrontFace::Clockwise { glow::CCW } else { glow::CW },
        cull: match desc.cull {
            Cull::None => None,
            Cull::Front => Some(glow::FRONT),
            Cull::Back => Some(glow::BACK),
            other => return Err(Error::unknown(other)),
        },
        sample_mask: desc.sample_mask,
        // OpenGL ignores the mask unless the targets are multisampled.
        discard: desc.samples == 1 && desc.sample_mask & 1 == 0,
        alpha_to_coverage: desc.alpha_to_coverage,
        restart: desc.topology.is_strip(),
        wireframe: desc.wireframe,
        depth_clamp: desc.depth_clamp,
        clip_distances: desc.clip_distances,
    };
    let tests_depth = desc.depth_write || desc.depth_compare != Compare::Always;
    let depth = Depth {
        compare: tests_depth.then(|| convert::compare(desc.depth_compare)).transpose()?,
        write: desc.depth_write,
        bias: [0.0; 3],
    };
    let face = |face: StencilFace| -> Result<_> {
        let [fail, depth_fail, pass] = [face.fail, face.depth_fail, face.pass].map(convert::stencil_op);
        Ok(Face { compare: convert::compare(face.compare)?, ops: [fail?, depth_fail?, pass?] })
    };
    let faces = [face(desc.stencil_front)?, face(desc.stencil_back)?];
    let stencil = Stencil { faces, read_mask: desc.stencil_read_mask, write_mask: desc.stencil_write_mask };
    let colors = desc.colors.iter().map(color_state).collect::<Result<_>>()?;
    let has_second_source = desc.colors.iter().any(|target| target.reads_second_source());
    Ok(Fixed { raster, depth, stencil: desc.uses_stencil().then_some(stencil), colors, has_second_source })
}

fn color_state(target: ColorTarget) -> Result<Color> {
    let side = |BlendEquation { src, dst, op }| -> Result<_> {
        Ok(Blend { src: convert::blend_factor(src)?, dst: convert::blend_factor(dst)?, op: convert::blend_op(op)? })
    };
    let blend = [side(target.color)?, side(target.alpha)?];
    Ok(Color { writes: target.writes, blend: target.blends.then_some(blend) })
}
