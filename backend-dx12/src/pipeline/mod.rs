//! Render and compute pipelines.

pub(crate) mod builtin;
mod cache;
pub(crate) mod root;

use crate::{
    command::IndirectSignatures,
    convert,
    device::Device,
    gpu::{Gpu, lend, set_name},
    shader::{compiler, native},
};
use cache::with_cache;
use rhi_abi::{
    sdk::{CacheKey, Error, Result},
    *,
};
use rhi_shader::{HostReader, hlsl};
use root::{PipelineLayout, Root};
use std::sync::Arc;
use windows::{
    Win32::Graphics::{Direct3D::D3D_PRIMITIVE_TOPOLOGY, Direct3D12::*, Dxgi::Common::DXGI_SAMPLE_DESC},
    core::s,
};

pub(crate) const VERTEX_SLOTS: usize = 16;

pub(crate) struct Pipeline {
    pub raw: ID3D12PipelineState,
    pub root: Root,
    /// Whether a shader reads the first vertex, first instance or workgroup count.
    pub reads_base: bool,
    pub indirect: Option<Arc<IndirectSignatures>>,
}

pub(crate) struct RenderPipeline {
    pub pipeline: Pipeline,
    pub topology: D3D_PRIMITIVE_TOPOLOGY,
    /// Direct3D takes these with the vertex buffers.
    pub strides: [u32; VERTEX_SLOTS],
    /// A bit for each slot that has attributes.
    pub slots: u32,
}

struct Compiled {
    bytecode: Arc<[u8]>,
    reads_base: bool,
}

fn text<'a>(stage: &ShaderStage<'a>) -> Result<&'a str> {
    str::from_utf8(stage.code.get()).map_err(Error::failed)
}

/// An entry of the cache is `reads_base` as a byte, then the bytecode, which stays valid whatever compiler is installed.
fn compile(
    device: &Device,
    layout: &PipelineLayout,
    stage: (Stages, &ShaderStage),
    fragment: Option<&ShaderStage>,
    trusted: Stages,
) -> Result<Compiled> {
    let Some(cache) = &device.gpu.cache else { return translate_and_compile(device, layout, stage, fragment, trusted) };
    let key = CacheKey::new("bytecode", rhi_shader::REVISION).value((&layout.groups, stage.0, trusted)).stage(stage.1);
    let key = fragment.iter().fold(key, |key, fragment| key.stage(fragment));
    let key = key.value((device.gpu.workarounds.spell_out_reflect, device.gpu.workarounds.pack_arrays));
    if let Some([reads_base, bytecode @ ..]) = cache.get(&key).as_deref() {
        return Ok(Compiled { bytecode: bytecode.into(), reads_base: *reads_base != 0 });
    }
    let compiled = translate_and_compile(device, layout, stage, fragment, trusted)?;
    cache.put(&key, &[&[compiled.reads_base.into()], &*compiled.bytecode].concat());
    Ok(compiled)
}

fn translate_and_compile(
    device: &Device,
    layout: &PipelineLayout,
    (stage, code): (Stages, &ShaderStage),
    fragment: Option<&ShaderStage>,
    trusted: Stages,
) -> Result<Compiled> {
    let groups: Vec<_> = layout.groups.iter().map(Vec::as_slice).collect();
    if code.language == native::LANGUAGE {
        let hlsl = hlsl::wrap(text(code)?, stage, code.entry_point.get(), &groups);
        return Ok(Compiled { bytecode: device.compiler.bytecode(&hlsl)?, reads_base: false });
    }
    let mut reader = HostReader::default();
    let mut program = |stage, code: &ShaderStage| {
        let program = reader.read(text(code)?, stage, code.entry_point.get());
        // SAFETY: the stages are those of the host's descriptor.
        program.map(|program| unsafe { program.trusted_in(trusted) }).map_err(rhi_shader::Error::for_host)
    };
    let fragment = fragment.map(|code| program(Stages::FRAGMENT, code)).transpose()?;
    let (fragment, lacks_registers) = (fragment.as_ref(), device.gpu.workarounds.pack_arrays);
    let mut target = hlsl::Target {
        groups: &groups,
        fragment,
        fences_stores: true,
        understates_array: true,
        lacks_registers,
        ..Default::default()
    };
    loop {
        let mut hlsl = hlsl::write(program(stage, code)?, &target).map_err(rhi_shader::Error::for_host)?;
        if device.gpu.workarounds.spell_out_reflect && hlsl.source.contains("reflect") {
            hlsl.source.insert_str(0, include_str!("reflect.hlsl"));
        }
        match device.compiler.translated(&hlsl) {
            Err(error) if !target.has_races && compiler::saw_a_race(&error) => target.has_races = true,
            Err(error) if !target.has_broken_down && compiler::broke_down(&error) => target.has_broken_down = true,
            Err(error)
                if !target.lacks_registers && (compiler::lacked_registers(&error) || compiler::gave_up(&error)) =>
            {
                target.lacks_registers = true
            }
            Err(_) if hlsl.array_length.is_some() => target.understates_array = false,
            outcome => return Ok(Compiled { bytecode: outcome?, reads_base: hlsl.reads_base }),
        }
    }
}

fn bytecode(code: &[u8]) -> D3D12_SHADER_BYTECODE {
    match code {
        [] => D3D12_SHADER_BYTECODE::default(),
        _ => D3D12_SHADER_BYTECODE { pShaderBytecode: code.as_ptr().cast(), BytecodeLength: code.len() },
    }
}

impl Pipeline {
    fn new(gpu: &Gpu, layout: &PipelineLayout, raw: ID3D12PipelineState, reads_base: bool) -> Result<Self> {
        Ok(Self { raw, root: layout.root.clone(), reads_base, indirect: layout.indirect(gpu, reads_base)? })
    }

    pub fn compute(device: &Device, layout: &PipelineLayout, desc: &ComputePipelineDesc) -> Result<Self> {
        let shader = compile(device, layout, (Stages::COMPUTE, &desc.compute), None, desc.trusted)?;
        let (gpu, describe) = (&device.gpu, |key: CacheKey| key.bytes(&shader.bytecode));
        let raw = with_cache(gpu, layout, describe, |cached| {
            let native = D3D12_COMPUTE_PIPELINE_STATE_DESC {
                pRootSignature: lend(&layout.root.signature),
                CS: bytecode(&shader.bytecode),
                CachedPSO: cached,
                ..Default::default()
            };
            // SAFETY: all that the description points to outlives the call.
            let made = unsafe { gpu.raw.CreateComputePipelineState(&native) };
            gpu.outcome("CreateComputePipelineState", made)
        })?;
        set_name(&raw, desc.label.get());
        Self::new(gpu, layout, raw, shader.reads_base)
    }
}

impl RenderPipeline {
    pub fn new(device: &Device, layout: &PipelineLayout, desc: &RenderPipelineDesc) -> Result<Self> {
        if desc.fragment.is_present() && desc.fragment.language != desc.vertex.language {
            return Err(Error::unsupported("Direct3D matches stages by position, so both are HLSL or neither is"));
        }
        let paired = desc.fragment.is_present().then_some(&desc.fragment);
        let vertex = compile(device, layout, (Stages::VERTEX, &desc.vertex), paired, desc.trusted)?;
        let fragment = paired
            .map(|_| compile(device, layout, (Stages::FRAGMENT, &desc.fragment), None, desc.trusted))
            .transpose()?;
        let fragment = fragment.as_ref().map_or(&[][..], |shader| &shader.bytecode);
        let describe = |key: CacheKey| key.render_pipeline(desc).bytes(&vertex.bytecode).bytes(fragment);
        let raw = with_cache(&device.gpu, layout, describe, |cached| {
            graphics_state(&device.gpu, &layout.root.signature, [&vertex.bytecode, fragment], desc, cached)
        })?;
        let mut strides = [0; VERTEX_SLOTS];
        strides.iter_mut().zip(desc.streams.iter()).for_each(|(stride, stream)| *stride = stream.stride);
        Ok(Self {
            pipeline: Pipeline::new(&device.gpu, layout, raw, vertex.reads_base)?,
            topology: convert::topology(desc.topology)?.1,
            strides,
            slots: desc.attributes.iter().fold(0, |slots, attribute| slots | 1 << attribute.stream),
        })
    }
}

/// The state that `desc` describes, with compiled shaders in place of its stages.
fn graphics_state(
    gpu: &Gpu,
    signature: &ID3D12RootSignature,
    [vertex, fragment]: [&[u8]; 2],
    desc: &RenderPipelineDesc,
    cached: D3D12_CACHED_PIPELINE_STATE,
) -> Result<ID3D12PipelineState> {
    let inputs = desc.attributes.iter().map(|attribute| input(desc, attribute)).collect::<Result<Vec<_>>>()?;
    let mut native = D3D12_GRAPHICS_PIPELINE_STATE_DESC {
        pRootSignature: lend(signature),
        VS: bytecode(vertex),
        PS: bytecode(fragment),
        CachedPSO: cached,
        SampleMask: desc.sample_mask,
        RasterizerState: rasterizer(desc)?,
        DepthStencilState: depth_stencil(desc)?,
        PrimitiveTopologyType: convert::topology(desc.topology)?.0,
        NumRenderTargets: desc.colors.len() as u32,
        DSVFormat: convert::format(desc.depth_format)?,
        SampleDesc: DXGI_SAMPLE_DESC { Count: desc.samples, Quality: 0 },
        ..Default::default()
    };
    if !inputs.is_empty() {
        native.InputLayout =
            D3D12_INPUT_LAYOUT_DESC { pInputElementDescs: inputs.as_ptr(), NumElements: inputs.len() as u32 };
    }
    if desc.topology.is_strip() {
        native.IBStripCutValue = convert::strip_cut(desc.strip_index_format)?;
    }
    native.BlendState = D3D12_BLEND_DESC {
        AlphaToCoverageEnable: desc.alpha_to_coverage.into(),
        IndependentBlendEnable: true.into(),
        RenderTarget: [blend(gpu, &ColorTarget::default())?; 8],
    };
    for (location, color) in desc.colors.iter().enumerate() {
        native.RTVFormats[location] = convert::format(color.format)?;
        native.BlendState.RenderTarget[location] = blend(gpu, &color)?;
    }
    // SAFETY: all that the description points to outlives the call.
    let made = unsafe { gpu.raw.CreateGraphicsPipelineState(&native) };
    let raw: ID3D12PipelineState = gpu.outcome("CreateGraphicsPipelineState", made)?;
    set_name(&raw, desc.label.get());
    Ok(raw)
}

fn input(desc: &RenderPipelineDesc, attribute: VertexAttribute) -> Result<D3D12_INPUT_ELEMENT_DESC> {
    let per_instance = desc.streams.iter().nth(attribute.stream as usize).is_some_and(|stream| stream.per_instance);
    Ok(D3D12_INPUT_ELEMENT_DESC {
        // naga's name for a `@location`.
        SemanticName: s!("LOC"),
        SemanticIndex: attribute.location,
        Format: convert::vertex_format(attribute.format)?,
        InputSlot: attribute.stream,
        AlignedByteOffset: attribute.offset,
        InputSlotClass: match per_instance {
            true => D3D12_INPUT_CLASSIFICATION_PER_INSTANCE_DATA,
            false => D3D12_INPUT_CLASSIFICATION_PER_VERTEX_DATA,
        },
        InstanceDataStepRate: per_instance.into(),
    })
}

fn rasterizer(desc: &RenderPipelineDesc) -> Result<D3D12_RASTERIZER_DESC> {
    Ok(D3D12_RASTERIZER_DESC {
        FillMode: if desc.wireframe { D3D12_FILL_MODE_WIREFRAME } else { D3D12_FILL_MODE_SOLID },
        CullMode: convert::cull(desc.cull)?,
        FrontCounterClockwise: (desc.front_face == FrontFace::CounterClockwise).into(),
        DepthBias: desc.depth_bias.constant,
        DepthBiasClamp: desc.depth_bias.clamp,
        SlopeScaledDepthBias: desc.depth_bias.slope,
        DepthClipEnable: (!desc.depth_clamp).into(),
        MultisampleEnable: (desc.samples > 1).into(),
        ..Default::default()
    })
}

fn depth_stencil(desc: &RenderPipelineDesc) -> Result<D3D12_DEPTH_STENCIL_DESC> {
    let face = |face: StencilFace| {
        Ok::<_, Error>(D3D12_DEPTH_STENCILOP_DESC {
            StencilFailOp: convert::stencil_op(face.fail)?,
            StencilDepthFailOp: convert::stencil_op(face.depth_fail)?,
            StencilPassOp: convert::stencil_op(face.pass)?,
            StencilFunc: convert::compare(face.compare)?,
        })
    };
    Ok(D3D12_DEPTH_STENCIL_DESC {
        DepthEnable: desc.depth_format.has_depth().into(),
        DepthWriteMask: if desc.depth_write { D3D12_DEPTH_WRITE_MASK_ALL } else { D3D12_DEPTH_WRITE_MASK_ZERO },
        DepthFunc: convert::compare(desc.depth_compare)?,
        StencilEnable: desc.uses_stencil().into(),
        StencilReadMask: desc.stencil_read_mask as u8,
        StencilWriteMask: desc.stencil_write_mask as u8,
        FrontFace: face(desc.stencil_front)?,
        BackFace: face(desc.stencil_back)?,
    })
}

fn blend(gpu: &Gpu, target: &ColorTarget) -> Result<D3D12_RENDER_TARGET_BLEND_DESC> {
    let replace = BlendEquation { src: BlendFactor::One, dst: BlendFactor::Zero, op: BlendOp::Add };
    let [color, alpha] = if target.blends { [target.color, target.alpha] } else { [replace; 2] };
    let at_risk = BlendEquation { src: BlendFactor::DstAlpha, ..replace };
    let is_misdone = gpu.workarounds.subtract_nothing && [color, alpha] == [at_risk; 2];
    let [color, alpha] =
        if is_misdone { [BlendEquation { op: BlendOp::Subtract, ..at_risk }; 2] } else { [color, alpha] };
    Ok(D3D12_RENDER_TARGET_BLEND_DESC {
        BlendEnable: target.blends.into(),
        LogicOpEnable: false.into(),
        SrcBlend: convert::color_factor(color.src)?,
        DestBlend: convert::color_factor(color.dst)?,
        BlendOp: convert::blend_op(color.op)?,
        SrcBlendAlpha: convert::alpha_factor(alpha.src)?,
        DestBlendAlpha: convert::alpha_factor(alpha.dst)?,
        BlendOpAlpha: convert::blend_op(alpha.op)?,
        LogicOp: D3D12_LOGIC_OP_NOOP,
        // The bits are in the same order.
        RenderTargetWriteMask: target.writes.bits() as u8,
    })
}
