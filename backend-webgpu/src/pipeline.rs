//! Pipelines and their layouts.

use crate::{
    binding::BindGroupLayout,
    convert::{self, hyphenated},
    device::Device,
    immediates::Carrier,
    js::Object,
};
use rhi_abi::{
    sdk::{Error, Result},
    *,
};
use rhi_shader::{
    HostReader,
    webgpu::{self, Immediates},
};
use serde_json::{Value, json};
use std::sync::Arc;

/// WebGPU keeps colour targets in the fragment stage, so a pipeline that has them needs one.
const EMPTY_FRAGMENT: &str = "@fragment fn main() {}";

pub(crate) struct PipelineLayout {
    raw: Object,
    carrier: Option<Arc<Carrier>>,
}

impl PipelineLayout {
    pub fn new(device: &Device, groups: &[&BindGroupLayout], desc: &PipelineLayoutDesc) -> Result<Self> {
        let is_carried = desc.immediate_size > device.native_immediates;
        let carrier = is_carried.then(|| Carrier::new(&device.gpu, groups, desc.stages, &device.limits)).transpose()?;
        let mut layouts: Vec<_> = groups.iter().map(|group| group.raw.json()).collect();
        if let Some(Carrier { index, layout, .. }) = &carrier {
            layouts.resize(layouts.len().max(*index as usize + 1), Value::Null);
            layouts[*index as usize] = layout.raw.json();
        }
        let native = (!is_carried && desc.immediate_size > 0).then_some(desc.immediate_size);
        let raw = device
            .gpu
            .make("createPipelineLayout", &json!({ "bindGroupLayouts": layouts, "immediateSize": native }))?;
        Ok(Self { raw, carrier: carrier.map(Arc::new) })
    }

    fn module(
        &self,
        device: &Device,
        reader: &mut HostReader,
        stage: Stages,
        shader: &ShaderStage,
        label: &str,
    ) -> Result<Object> {
        if shader.language != WGSL {
            return Err(Error::unknown(shader.language));
        }
        let immediates =
            self.carrier.as_ref().map_or(Immediates::Native, |it| Immediates::Uniform([it.index, it.binding]));
        let program =
            reader.read(str::from_utf8(shader.code.get()).map_err(Error::failed)?, stage, shader.entry_point.get());
        let code = program
            .and_then(|program| webgpu::write(program, immediates, device.has_subgroups))
            .map_err(rhi_shader::Error::for_host)?;
        device.gpu.make("createShaderModule", &json!({ "label": label, "code": code }))
    }
}

pub(crate) struct Pipeline {
    pub raw: Object,
    pub carrier: Option<Arc<Carrier>>,
}

impl Pipeline {
    pub fn compute(device: &Device, layout: &PipelineLayout, desc: &ComputePipelineDesc) -> Result<Self> {
        let label = desc.label.get();
        let module = layout.module(device, &mut HostReader::default(), Stages::COMPUTE, &desc.compute, label)?;
        let descriptor = json!({ "label": label, "layout": layout.raw.json(), "compute": { "module": module.json() } });
        Ok(Self { raw: device.gpu.make("createComputePipeline", &descriptor)?, carrier: layout.carrier.clone() })
    }

    pub fn render(device: &Device, layout: &PipelineLayout, desc: &RenderPipelineDesc) -> Result<Self> {
        let (label, mut reader) = (desc.label.get(), HostReader::default());
        let empty = ShaderStage { language: WGSL, code: EMPTY_FRAGMENT.as_bytes().into(), entry_point: "main".into() };
        let fragment =
            if desc.fragment.is_present() { Some(&desc.fragment) } else { (!desc.colors.is_empty()).then_some(&empty) };
        let vertex = layout.module(device, &mut reader, Stages::VERTEX, &desc.vertex, label)?;
        let fragment =
            fragment.map(|shader| layout.module(device, &mut reader, Stages::FRAGMENT, shader, label)).transpose()?;
        let targets: Vec<_> = desc.colors.iter().map(color_target).collect();
        let descriptor = json!({
            "label": label,
            "layout": layout.raw.json(),
            "vertex": { "module": vertex.json(), "buffers": vertex_buffers(desc) },
            "fragment": fragment.as_ref().map(|module| json!({ "module": module.json(), "targets": targets })),
            "primitive": {
                "topology": convert::topology(desc.topology),
                "stripIndexFormat": desc.topology.is_strip().then(|| convert::index_format(desc.strip_index_format)),
                "frontFace": if desc.front_face == FrontFace::Clockwise { "cw" } else { "ccw" },
                "cullMode": hyphenated(desc.cull.name()),
                "unclippedDepth": desc.depth_clamp,
            },
            "depthStencil": (desc.depth_format != Format::None).then(|| depth_stencil(desc)),
            "multisample": { "count": desc.samples, "mask": desc.sample_mask, "alphaToCoverageEnabled": desc.alpha_to_coverage },
        });
        Ok(Self { raw: device.gpu.make("createRenderPipeline", &descriptor)?, carrier: layout.carrier.clone() })
    }
}

fn vertex_buffers(desc: &RenderPipelineDesc) -> Vec<Option<Value>> {
    let buffer = |(slot, stream): (u32, VertexStream)| {
        let own = desc.attributes.iter().filter(|attribute| attribute.stream == slot);
        let attributes = Vec::from_iter(own.map(|VertexAttribute { format, offset, location, .. }| {
            json!({ "format": convert::vertex_format(format), "offset": offset, "shaderLocation": location })
        }));
        let step = if stream.per_instance { "instance" } else { "vertex" };
        (!attributes.is_empty())
            .then(|| json!({ "arrayStride": stream.stride, "stepMode": step, "attributes": attributes }))
    };
    (0..).zip(desc.streams.iter()).map(buffer).collect()
}

fn color_target(target: ColorTarget) -> Option<Value> {
    let side = |BlendEquation { src, dst, op }| {
        let [src, dst, op] = [src.name(), dst.name(), op.name()].map(hyphenated);
        json!({ "srcFactor": src, "dstFactor": dst, "operation": op })
    };
    let blends = target.blends && !target.writes.is_empty();
    let blend = blends.then(|| json!({ "color": side(target.color), "alpha": side(target.alpha) }));
    (target.format != Format::None)
        .then(|| json!({ "format": convert::format(target.format), "blend": blend, "writeMask": target.writes.bits() }))
}

fn depth_stencil(desc: &RenderPipelineDesc) -> Value {
    let face = |StencilFace { compare, fail, depth_fail, pass }| {
        let [compare, fail, depth_fail, pass] =
            [compare.name(), fail.name(), depth_fail.name(), pass.name()].map(hyphenated);
        json!({ "compare": compare, "failOp": fail, "depthFailOp": depth_fail, "passOp": pass })
    };
    let is_triangles = matches!(desc.topology, Topology::Triangles | Topology::TriangleStrip);
    let DepthBias { constant, slope, clamp } = if is_triangles { desc.depth_bias } else { DepthBias::default() };
    json!({
        "format": convert::format(desc.depth_format),
        "depthWriteEnabled": desc.depth_write,
        "depthCompare": hyphenated(desc.depth_compare.name()),
        "stencilFront": face(desc.stencil_front),
        "stencilBack": face(desc.stencil_back),
        "stencilReadMask": desc.stencil_read_mask,
        "stencilWriteMask": desc.stencil_write_mask,
        "depthBias": constant,
        "depthBiasSlopeScale": convert::finite(slope),
        "depthBiasClamp": convert::finite(clamp),
    })
}
