//! Shader modules that are not WGSL.

use crate::support::*;
use std::borrow::Cow;
use wgpu::{BufferUsages as Usages, *};

/// naga's WGSL would rename the entry point and the override, and close the gap.
const SPACED: &str = "override factor2: u32 = 1;
    struct Spaced { @size(16) from_: u32, to: u32 }
    @group(0) @binding(0) var<storage, read_write> data: Spaced;
    @compute @workgroup_size(1) fn scale2() { data.to = data.from_ * factor2; }
    @compute @workgroup_size(1) fn other() {}";

fn module(gpu: &Gpu, source: ShaderSource) -> ShaderModule {
    gpu.create_shader_module(ShaderModuleDescriptor { label: None, source })
}

fn dispatch(gpu: &Gpu, desc: &ComputePipelineDescriptor) -> Vec<u32> {
    let (pipeline, data) = (gpu.create_compute_pipeline(desc), gpu.buffer_with(Usages::STORAGE, &[7u32, 0, 0, 0, 0]));
    let group = gpu.group(&pipeline.get_bind_group_layout(0), [data.as_entire_binding()]);
    gpu.run(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    });
    gpu.read(&data)
}

#[test]
fn a_naga_module_keeps_its_names_offsets_and_overrides() {
    everywhere([7, 0, 0, 0, 21], |gpu| {
        let module = module(gpu, ShaderSource::Naga(Cow::Owned(naga::front::wgsl::parse_str(SPACED).unwrap())));
        let compilation_options = PipelineCompilationOptions { constants: &[("factor2", 3.0)], ..Default::default() };
        let entry_point = Some("scale2");
        dispatch(gpu, &ComputePipelineDescriptor { entry_point, compilation_options, ..compute_desc(&module) })
    });
}

#[test]
fn glsl_takes_its_defines() {
    let shader = "#version 450
        layout(local_size_x = 1) in;
        layout(set = 0, binding = 0) buffer Data { uint data[]; };
        void main() { data[PLACE] = data[0] + 1u; }";
    everywhere([7, 0, 8, 0, 0], |gpu| {
        let (stage, defines) = (naga::ShaderStage::Compute, &[("PLACE", "2")][..]);
        dispatch(gpu, &compute_desc(&module(gpu, ShaderSource::Glsl { shader: shader.into(), stage, defines })))
    });
}

#[test]
fn spirv_and_naga_modules_have_y_up() {
    let top_half = "@vertex fn top(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4, 0, 1);
        }
        @fragment fn red() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }";
    let ir = naga::front::wgsl::parse_str(top_half).unwrap();
    let info =
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default()).validate(&ir).unwrap();
    let options = naga::back::spv::Options { flags: naga::back::spv::WriterFlags::empty(), ..Default::default() };
    let words = naga::back::spv::write_vec(&ir, &info, &options, None).unwrap();
    for source in [ShaderSource::SpirV(words.into()), ShaderSource::Naga(Cow::Owned(ir))] {
        everywhere([RED, BLACK], |gpu| {
            let pipeline = gpu.pipeline(&module(gpu, source.clone()), |_| {});
            let target = gpu.target([1, 2], TextureFormat::Rgba8Unorm);
            gpu.run(|encoder| {
                let mut pass = begin(encoder, &target, clear(Color::BLACK));
                pass.set_pipeline(&pipeline);
                pass.draw(0..3, 0..1);
            });
            gpu.pixels(&target)
        });
    }
}
