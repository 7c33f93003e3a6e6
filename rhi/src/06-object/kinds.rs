//! Every kind of object, declared once for messages, backends, the log, captures and replay.

use super::*;
use crate::{
    Result,
    backend::{Declared, Kind, Slot},
    shader::{Parsed, Shader, ShaderCode},
    wire::{Arg, Item, Mention, Mentioned, Record, Shared, Writer},
};
use rhi_abi::{ObjectKind, QueryKind};
use std::{borrow::Cow, fmt, sync::Arc};

kinds! {
    |maker|

    BufferObject behind Buffer, "buffer" as Buffer:
        10 create_buffer(desc: Arg<'a, BufferDesc>) => maker.create_buffer(&desc);
    // A texture's handle is also a view, so these two have handles of their own making.
    TextureObject, "texture" as Texture:
        11 create_texture(desc: Arg<'a, TextureDesc>) => maker.create_texture(&desc);
    ViewObject, "view" as View:
        12 create_view(texture: &'a Texture, desc: Arg<'a, ViewDesc>) => maker.create_view(texture, &desc);
    SamplerObject behind Sampler, "sampler" as Sampler:
        13 create_sampler(desc: Arg<'a, SamplerDesc>) => maker.create_sampler(&desc);
    QuerySetObject behind QuerySet, "query set" as QuerySet:
        14 create_query_set(label: &'a str, kind: QueryKind, count: u32, results: Option<&'a Buffer>)
        => maker.create_query_set(label, kind, count, results);
    BindGroupLayoutObject behind BindGroupLayout, "bind group layout" as BindGroupLayout:
        16 create_bind_group_layout(bindings: Cow<'a, [Binding]>) => maker.create_bind_group_layout(&bindings);
    BindGroupObject behind BindGroup, "bind group" as BindGroup:
        17 create_bind_group(label: &'a str, layout: &'a BindGroupLayout, resources: Cow<'a, [(u32, Resource<'a>)]>)
        => maker.create_bind_group(&BindGroupDesc::new(layout).label(label).with_all(&resources));
    PipelineLayoutObject, "pipeline layout" as PipelineLayout;
    RenderPipelineObject behind RenderPipeline, "render pipeline" as RenderPipeline:
        18 create_render_pipeline(desc: Arg<'a, RenderPipelineDesc>) => maker.create_render_pipeline(&desc);
    ComputePipelineObject behind ComputePipeline, "compute pipeline" as ComputePipeline:
        19 create_compute_pipeline(desc: Arg<'a, ComputePipelineDesc>) => maker.create_compute_pipeline(&desc);
    // What backends are given for these two is made by the queue.
    StructureObject behind AccelerationStructure, "acceleration structure" as None:
        20 create_acceleration_structure(desc: Arg<'a, AccelerationDesc>, source: Option<&'a Buffer>)
        => maker.create_acceleration_structure(&desc, source);
    TableObject behind ResourceTable, "table" as None:
        21 create_table(desc: Arg<'a, TableDesc>) => maker.create_table(&desc);
    SurfaceObject, "surface" as Surface;
    // A capture has its textures as ordinary ones, which a replay can look at.
    SharedMemoryObject, "shared memory" as SharedMemory;

    // A shader belongs to no device. A replay makes it by itself, since the user says what native code may do.
    + 15 create_shader(label: &'a str, code: ShaderCode<'a>);
}

wire_owned!(Shader);
wire_owned!(BindGroupLayout);

impl Shared for Shader {
    fn mention(&self) -> Mention {
        self.0.clone()
    }
}

impl Mentioned for Parsed {
    fn number(&self) -> u32 {
        self.serial_number()
    }

    fn show(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.label())
    }

    fn define(self: Arc<Self>, out: &mut Writer) -> Result<()> {
        let shader = Shader(self);
        Record::put(&Creation::create_shader { label: shader.label(), code: shader.code() }, shader.0.number(), out);
        Ok(())
    }
}
