//! Every call that is logged, captured and replayed. An opcode and its arguments never change once released.

use super::{Arg, Bytes, Fields, Item, Reader, Wire, Writer, corrupt};
use crate::{
    replay::{Outcome, Player, Scope, StepKind},
    shader::ShaderCode,
    *,
};
use std::{borrow::Cow, fmt, ops::Range};

calls! {
    |on, player|

    // What only a capture holds.
    1 header(info: Arg<'a, replay::CaptureInfo>);
    2 end_capture() in Device => Outcome::End;
    3 drop(number: u32) in Device => Outcome::Drop(number);
    4 zero_buffer(buffer: &'a Buffer) in Device => on.zero(&*buffer.0);
    5 zero_texture(texture: &'a Texture) in Device => on.zero(&**texture.object());
    6 write_band(texture: &'a Texture, place: rebuild::BandPlace, data: Bytes<'a>)
        in Device => rebuild::Band::new(texture.object(), place)?.write(on, data.0)?;
    7 list(label: &'a str, calls: Bytes<'a>) in Device => Outcome::List(label.into(), calls.0.into());

    10 create_buffer(desc: Arg<'a, BufferDesc>) in Device => Item::Buffer(player.create_buffer(on, &desc)?);
    11 create_texture(desc: Arg<'a, TextureDesc>) in Device => Item::Texture(player.create_texture(on, &desc)?);
    12 create_view(texture: &'a Texture, desc: Arg<'a, ViewDesc>)
        in Device => Item::View(on.create_view(texture, &desc)?);
    13 create_sampler(desc: Arg<'a, SamplerDesc>) in Device => Item::Sampler(on.create_sampler(&desc)?);
    14 create_query_set(label: &'a str, kind: QueryKind, count: u32, results: Option<&'a Buffer>)
        in Device => Item::QuerySet(on.build_query_set(label, kind, count, results)?);
    15 create_shader(label: &'a str, code: ShaderCode<'a>) in Device => Item::Shader(player.create_shader(on, label, code)?);
    16 create_bind_group_layout(bindings: Cow<'a, [Binding]>)
        in Device => Item::BindGroupLayout(on.create_bind_group_layout(&bindings)?);
    17 create_bind_group(label: &'a str, layout: &'a BindGroupLayout, resources: Cow<'a, [(u32, binding::Resource<'a>)]>)
        in Device => Item::BindGroup(on.create_bind_group(&BindGroupDesc::new(layout).label(label).with_all(&resources))?);
    18 create_render_pipeline(desc: Arg<'a, RenderPipelineDesc>)
        in Device => Item::RenderPipeline(on.create_render_pipeline(&desc)?);
    19 create_compute_pipeline(desc: Arg<'a, ComputePipelineDesc>)
        in Device => Item::ComputePipeline(on.create_compute_pipeline(&desc)?);

    30 write_buffer(buffer: &'a Buffer, offset: u64, data: Bytes<'a>) in Device => on.write_buffer(buffer, offset, data.0)?;
    31 write_texture(region: TextureRegion<'a>, rows: Rows, data: Bytes<'a>)
        in Device => player.write_texture(on, region, rows, data.0)?;
    32 end_frame(picture: &'a Texture) in Device => Outcome::Frame(picture.clone());
    33 read_buffer(slice: BufferSlice<'a>);
    34 read_texture(region: TextureRegion<'a>);
    35 submit(lists: Vec<String>);
    36 wait_idle();
    37 switch(backend: &'a str, adapter: Option<&'a str>, keep_warm: bool);
    38 recover();
    39 create_surface();
    40 acquire(size: [u32; 2]);
    41 present(vsync: Vsync);
    42 reload_shader(shader: &'a Shader);
    43 reload_plugin();
    44 with_native(textures: Vec<&'a Texture>);
    45 wrap_texture(desc: Arg<'a, TextureDesc>);

    50 record();
    51 finish();
    52 end() in List | Render | Compute => Outcome::End;
    53 debug_group(name: &'a str) in List | Render | Compute => on.debug_group(name, |inner| player.play(inner.into()))?;
    54 debug_marker(name: &'a str) in List | Render | Compute => on.debug_marker(name);
    55 push_uniform(data: Bytes<'a>) in List | Render | Compute => Outcome::Offset(on.push_uniform_bytes(data.0));
    56 write_timestamp(set: &'a QuerySet, query: u32) in List => on.write_timestamp(set, query);

    60 clear_buffer(slice: BufferSlice<'a>) as Copy in List => on.clear_buffer(slice);
    61 copy_buffer(source: BufferSlice<'a>, destination: &'a Buffer, offset: u64) as Copy
        in List => on.copy_buffer(source, destination, offset);
    62 copy_buffer_to_texture(source: BufferSlice<'a>, rows: Rows, destination: TextureRegion<'a>) as Copy
        in List => on.copy_buffer_to_texture(source, rows, destination);
    63 copy_texture_to_buffer(source: TextureRegion<'a>, destination: BufferSlice<'a>, rows: Rows) as Copy
        in List => on.copy_texture_to_buffer(source, destination, rows);
    64 copy_texture(source: TextureRegion<'a>, destination: TextureRegion<'a>) as Copy
        in List => on.copy_texture(source, destination);
    65 generate_mips(texture: &'a Texture) as Copy in List => on.generate_mips(texture);

    70 set_bind_group(index: u32, group: &'a BindGroup, offsets: Cow<'a, [u32]>)
        in Render | Compute => on.set_bind_group(index, group, &player.offsets(group, offsets));
    71 set_immediates(data: Bytes<'a>) in Render | Compute => on.set_immediate_bytes(data.0);

    80 render(targets: Cow<'a, [Target<'a>]>) as Pass
        in List => on.render(&player.targets(targets), |pass| player.play(pass.into()))?;
    81 set_render_pipeline(pipeline: &'a RenderPipeline) in Render => on.set_pipeline(pipeline);
    82 set_viewport(origin: [f32; 2], size: [f32; 2], depth: Range<f32>) in Render => on.set_viewport(origin, size, depth);
    83 set_scissor(origin: [u32; 2], size: [u32; 2]) in Render => on.set_scissor(origin, size);
    84 set_blend_constant(color: Color) in Render => on.set_blend_constant(color);
    85 set_stencil_reference(reference: u8) in Render => on.set_stencil_reference(reference);
    86 set_vertex_buffer(slot: u32, slice: BufferSlice<'a>) in Render => on.set_vertex_buffer(slot, slice);
    87 set_index_buffer(slice: BufferSlice<'a>, format: IndexFormat) in Render => on.set_index_buffer(slice, format);
    88 set_vertex_data(slot: u32, data: Bytes<'a>) in Render => on.set_vertex_data(slot, data.0);
    89 set_index_data(data: Bytes<'a>, format: IndexFormat) in Render => on.set_index_data(data.0, format);
    90 occlusion_query(set: &'a QuerySet, query: u32)
        in Render => on.occlusion_query(set, query, |pass| player.play(pass.into()))?;
    91 draw(vertices: Range<u32>, instances: Range<u32>) as Draw in Render => on.draw(vertices, instances);
    92 draw_indexed(indices: Range<u32>, base_vertex: i32, instances: Range<u32>) as Draw
        in Render => on.draw_indexed(indices, base_vertex, instances);
    93 draw_indirect(arguments: Indirect<'a>) as Draw in Render => on.draw_indirect(arguments);
    94 draw_indexed_indirect(arguments: Indirect<'a>) as Draw in Render => on.draw_indexed_indirect(arguments);

    110 compute() as Pass in List => on.compute(|pass| player.play(pass.into()))?;
    111 set_compute_pipeline(pipeline: &'a ComputePipeline) in Compute => on.set_pipeline(pipeline);
    112 dispatch(workgroups: [u32; 3]) as Dispatch in Compute => on.dispatch(workgroups);
    113 dispatch_indirect(buffer: &'a Buffer, offset: u64) as Dispatch in Compute => on.dispatch_indirect(buffer, offset);
}

impl Call<'_> {
    /// Whether the calls after it are inside it, until an `end`.
    pub fn opens_scope(&self) -> bool {
        matches!(self, Self::render { .. } | Self::compute {} | Self::debug_group { .. } | Self::occlusion_query { .. })
    }
}
