//! A list's calls, as they are logged, captured and replayed.

use super::{
    Color, Indirect, Player, RayGeometry, RayInstances, Target,
    player::{Outcome, Scope},
};
use crate::{
    object::{
        AccelerationStructure, BindGroup, Buffer, BufferSlice, ComputePipeline, QuerySet, RenderPipeline, Rows,
        Texture, TextureRegion,
    },
    wire::{Bytes, corrupt},
};
use rhi_abi::IndexFormat;
use std::{borrow::Cow, ops::Range};

/// What a [`Step`](crate::replay::Step) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// Begins a pass, and clears its targets.
    Pass,
    /// Draws.
    Draw,
    /// Dispatches.
    Dispatch,
    /// Copies, clears a buffer, fills mips, or builds an acceleration structure.
    Copy,
}

/// As [`calls!`], with the kind of step that a call is, and the scopes in which it may be replayed.
macro_rules! list_calls {
    (|$on:ident, $player:ident| $(
        $opcode:literal $name:ident $arguments:tt $(as $step:ident)? $(in $($scope:ident)|+ => $replay:expr)?;
    )*) => {
        calls! {
            enum ListCall<'a>: |scope: &mut Scope, $player: &mut Player<'a>| -> Outcome;
            $($opcode $name $arguments $(=> match scope {
                $(Scope::$scope($on) => Outcome::from($replay),)+
                #[allow(unreachable_patterns)]
                _ => return Err(corrupt(concat!(stringify!($name), " is out of place"))),
            })?;)*
        }

        impl ListCall<'_> {
            pub fn step_kind(opcode: u16) -> Option<StepKind> {
                match opcode {
                    $($($opcode => Some(StepKind::$step),)?)*
                    _ => None,
                }
            }
        }
    };
}

list_calls! {
    |on, player|

    50 record();
    51 finish();
    52 end() in List | Render | Compute => Outcome::End;
    53 debug_group(name: &'a str) in List | Render | Compute => on.debug_group(name, |inner| player.play(inner.into()))?;
    54 debug_marker(name: &'a str) in List | Render | Compute => on.debug_marker(name);
    55 push_uniform(data: Bytes<'a>) in List | Render | Compute => Outcome::Offset(on.push_uniform_bytes(data.0));
    56 write_timestamp(set: &'a QuerySet, query: u32) in List | Render | Compute => on.write_timestamp(set, query);
    57 statistics_query(set: &'a QuerySet, query: u32)
        in Render | Compute => on.statistics_query(set, query, |pass| player.play(pass.into()))?;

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
    66 build_structure(structure: &'a AccelerationStructure, geometries: Cow<'a, [RayGeometry<'a>]>) as Copy
        in List => on.build_structure(structure, &geometries);
    67 refit_structure(structure: &'a AccelerationStructure, geometries: Cow<'a, [RayGeometry<'a>]>) as Copy
        in List => on.refit_structure(structure, &geometries);
    68 build_instances(
        structure: &'a AccelerationStructure, parts: Cow<'a, [&'a AccelerationStructure]>, instances: RayInstances<'a>
    ) as Copy in List => on.build_instances(structure, &parts, instances);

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
    95 run_bundle(label: &'a str) in Render => on.as_bundle(label, |pass| player.play(pass.into()))?;
    96 draw_mesh(workgroups: [u32; 3]) as Draw in Render => on.draw_mesh(workgroups);
    97 draw_mesh_indirect(arguments: Indirect<'a>) as Draw in Render => on.draw_mesh_indirect(arguments);

    110 compute() as Pass in List => on.compute(|pass| player.play(pass.into()))?;
    111 set_compute_pipeline(pipeline: &'a ComputePipeline) in Compute => on.set_pipeline(pipeline);
    112 dispatch(workgroups: [u32; 3]) as Dispatch in Compute => on.dispatch(workgroups);
    113 dispatch_indirect(buffer: &'a Buffer, offset: u64) as Dispatch in Compute => on.dispatch_indirect(buffer, offset);
}

impl ListCall<'_> {
    /// Whether the calls after it are inside it, until an `end`.
    pub fn opens_scope(&self) -> bool {
        matches!(
            self,
            Self::render { .. }
                | Self::compute {}
                | Self::debug_group { .. }
                | Self::occlusion_query { .. }
                | Self::statistics_query { .. }
                | Self::run_bundle { .. }
        )
    }
}
