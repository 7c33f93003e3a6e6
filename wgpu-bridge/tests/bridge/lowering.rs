//! Binding arrays, ray queries and mesh shaders. wgpu itself takes part only on a driver that has them.

use crate::support::*;
use std::{fmt::Debug, num::NonZeroU32};
use wgpu::*;

#[track_caller]
fn wherever_offered<T: Debug + PartialEq<E>, E: Debug>(features: Features, expected: E, program: impl Fn(&Gpu) -> T) {
    let real = Gpu::real().filter(|gpu| gpu.adapter.features().contains(features));
    for gpu in real.into_iter().chain(Gpu::all_bridged()) {
        let mut required_limits = gpu.limits();
        if features.contains(Features::EXPERIMENTAL_RAY_QUERY) {
            required_limits = required_limits.using_minimum_supported_acceleration_structure_values();
        } else if features.contains(Features::EXPERIMENTAL_MESH_SHADER) {
            required_limits = required_limits.using_recommended_minimum_mesh_shader_values();
        } else {
            required_limits.max_binding_array_elements_per_shader_stage = 24;
            required_limits.max_binding_array_sampler_elements_per_shader_stage = 8;
        }
        // SAFETY: these programs keep to what wgpu's own tests of the features do.
        let experimental_features = unsafe { ExperimentalFeatures::enabled() };
        let desc = DeviceDescriptor {
            required_features: features,
            required_limits,
            experimental_features,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(gpu.adapter.request_device(&desc)).unwrap();
        let gpu = Gpu { device, queue, name: gpu.name, instance: gpu.instance.clone(), adapter: gpu.adapter.clone() };
        eprintln!("on {}", gpu.name);
        assert_eq!(program(&gpu), expected, "on {}", gpu.name);
    }
}

fn dispatch(gpu: &Gpu, pipeline: &ComputePipeline, group: &BindGroup) {
    gpu.run(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    });
}

#[test]
fn arrays_of_textures_samplers_and_buffers_are_indexed_by_any_value() {
    let features = Features::TEXTURE_BINDING_ARRAY
        | Features::BUFFER_BINDING_ARRAY
        | Features::STORAGE_RESOURCE_BINDING_ARRAY
        | Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING
        | Features::PARTIALLY_BOUND_BINDING_ARRAY;
    wherever_offered(features, [1011u32, 2020, 3031], |gpu| {
        let text = "enable wgpu_binding_array;
            struct Word { value: u32 }
            @group(0) @binding(0) var images: binding_array<texture_2d<f32>>;
            @group(0) @binding(1) var samplers: binding_array<sampler>;
            @group(0) @binding(2) var<storage> words: binding_array<Word>;
            @group(0) @binding(3) var<storage, read_write> out: array<u32>;
            @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) {
                out[i] = words[i].value + u32(round(textureSampleLevel(images[i], samplers[i % 2], vec2(1.25, 0.5), 0).x * 255));
            }";
        let storage = |read_only| BindingType::Buffer {
            ty: BufferBindingType::Storage { read_only },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: TextureViewDimension::D2,
            multisampled: false,
        };
        let types = [
            (texture, 8),
            (BindingType::Sampler(SamplerBindingType::Filtering), 8),
            (storage(true), 8),
            (storage(false), 0),
        ];
        let entry = |(binding, (ty, count))| BindGroupLayoutEntry {
            binding,
            visibility: ShaderStages::COMPUTE,
            ty,
            count: NonZeroU32::new(count),
        };
        let entries = &(0..).zip(types).map(entry).collect::<Vec<_>>();
        let layout = gpu.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries });
        let whole = gpu.create_pipeline_layout(&PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let pipeline = gpu.create_compute_pipeline(&ComputePipelineDescriptor {
            layout: Some(&whole),
            ..compute_desc(&gpu.shader(text))
        });

        let views = [10u8, 20, 30].map(|red| {
            let desc = texture_desc([2, 1], TextureFormat::R8Unorm);
            view(&util::DeviceExt::create_texture_with_data(
                &gpu.device,
                &gpu.queue,
                &desc,
                Default::default(),
                &[red, red + 1],
            ))
        });
        let samplers = [AddressMode::ClampToEdge, AddressMode::Repeat]
            .map(|address_mode_u| gpu.create_sampler(&SamplerDescriptor { address_mode_u, ..Default::default() }));
        let (words, out) = (
            [1000u32, 2000, 3000].map(|word| gpu.buffer_with(BufferUsages::STORAGE, &[word])),
            gpu.buffer_with(BufferUsages::STORAGE, &[0u32; 3]),
        );
        let (views, samplers, words) =
            (views.each_ref(), samplers.each_ref(), words.each_ref().map(Buffer::as_entire_buffer_binding));
        let resources = [
            BindingResource::TextureViewArray(&views),
            BindingResource::SamplerArray(&samplers),
            BindingResource::BufferArray(&words),
            out.as_entire_binding(),
        ];
        dispatch(gpu, &pipeline, &gpu.group(&layout, resources));
        gpu.read::<u32>(&out)
    });
}

/// The wall is built, compacted and then built again further away, which must not move the copy.
#[test]
fn rays_meet_a_compacted_copy_and_its_rebuilt_original() {
    wherever_offered(Features::EXPERIMENTAL_RAY_QUERY, [[3u32, 7, 0, 1], [6, 8, 1, 1], [0; 4]], |gpu| {
        let text = "enable wgpu_ray_query;
            @group(0) @binding(0) var scene: acceleration_structure;
            @group(0) @binding(1) var<storage, read_write> out: array<vec4u>;
            @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) {
                var query: ray_query;
                rayQueryInitialize(&query, scene, RayDesc(0, 0xff, 0, 99, vec3(f32(i) * 10, 0, 0), vec3(0, 0, 1)));
                while rayQueryProceed(&query) {}
                let hit = rayQueryGetCommittedIntersection(&query);
                if hit.kind != 0 { out[i] = vec4(u32(round(hit.t)), hit.instance_custom_data, hit.instance_index, hit.primitive_index); }
            }";
        let size = BlasTriangleGeometrySizeDescriptor {
            vertex_format: VertexFormat::Float32x3,
            vertex_count: 4,
            index_format: Some(IndexFormat::Uint16),
            index_count: Some(6),
            flags: AccelerationStructureGeometryFlags::OPAQUE,
        };
        let (flags, update_mode) =
            (AccelerationStructureFlags::ALLOW_COMPACTION, AccelerationStructureUpdateMode::Build);
        let sizes = BlasGeometrySizeDescriptors::Triangles { descriptors: vec![size.clone()] };
        let wall = gpu.create_blas(&CreateBlasDescriptor { label: None, flags, update_mode }, sizes);
        let build = |z: f32| {
            let corners = [[9.0; 4], [-2.0, -2.0, z, 0.0], [2.0, -2.0, z, 0.0], [0.0, 2.0, z, 0.0], [4.0, 2.0, z, 0.0]];
            let geometry = BlasTriangleGeometry {
                size: &size,
                vertex_buffer: &gpu.buffer_with(BufferUsages::BLAS_INPUT, &corners),
                first_vertex: 1,
                vertex_stride: 16,
                index_buffer: Some(&gpu.buffer_with(BufferUsages::BLAS_INPUT, &[9u16, 9, 1, 2, 3, 0, 1, 2])),
                first_index: Some(2),
                transform_buffer: None,
                transform_buffer_offset: None,
            };
            let entry = BlasBuildEntry { blas: &wall, geometry: BlasGeometries::TriangleGeometries(vec![geometry]) };
            gpu.run(|encoder| encoder.build_acceleration_structures([&entry], []));
        };
        build(3.0);
        wall.prepare_compaction_async(Result::unwrap);
        gpu.wait();
        assert!(wall.ready_for_compaction());
        let copy = gpu.queue.compact_blas(&wall);
        gpu.run(|_| {});
        build(6.0);

        let flags = AccelerationStructureFlags::empty();
        let mut scene = gpu.create_tlas(&CreateTlasDescriptor { label: None, max_instances: 4, flags, update_mode });
        let moved = |x| [1.0, 0.0, 0.0, x, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
        scene[1] = Some(TlasInstance::new(&copy, moved(0.0), 7, 1));
        scene[3] = Some(TlasInstance::new(&wall, moved(10.0), 8, 2));
        gpu.run(|encoder| encoder.build_acceleration_structures([], [&scene]));
        let (pipeline, out) = (gpu.compute(text), gpu.buffer_with(BufferUsages::STORAGE, &[0u32; 12]));
        dispatch(
            gpu,
            &pipeline,
            &gpu.group(&pipeline.get_bind_group_layout(0), [scene.as_binding(), out.as_entire_binding()]),
        );
        gpu.read::<[u32; 4]>(&out)
    });
}

#[test]
fn tasks_and_meshes_are_drawn_directly_and_indirectly() {
    wherever_offered(Features::EXPERIMENTAL_MESH_SHADER, [GREEN, GREEN, RED, BLUE], |gpu| {
        let text = "enable wgpu_mesh_shader;
            struct Vertex { @builtin(position) at: vec4f }
            struct Primitive { @builtin(triangle_indices) corners: vec3u, @location(0) @per_primitive color: vec4f }
            struct Output {
                @builtin(vertices) vertices: array<Vertex, 3>, @builtin(primitives) primitives: array<Primitive, 1>,
                @builtin(vertex_count) vertex_count: u32, @builtin(primitive_count) primitive_count: u32,
            }
            struct Payload { color: vec4f, column: u32 }
            var<task_payload> payload: Payload;
            var<workgroup> out: Output;
            @task @payload(payload) @workgroup_size(1)
            fn task(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) -> @builtin(mesh_task_size) vec3u {
                payload = Payload(vec4(f32(grid.x == 3), f32(grid.x == 2), 0, 1), id.x);
                return vec3(1);
            }
            @mesh(out) @payload(payload) @workgroup_size(1) fn mesh() {
                let left = f32(payload.column) / 2 - 1;
                out.vertices = array(Vertex(vec4(left, -1, 0, 1)), Vertex(vec4(left + 0.5, 0, 0, 1)), Vertex(vec4(left, 1, 0, 1)));
                out.primitives[0] = Primitive(vec3(0, 1, 2), payload.color);
                out.vertex_count = 3;
                out.primitive_count = 1;
            }
            struct Fragment { @location(0) @per_primitive color: vec4f }
            @fragment fn fragment(in: Fragment) -> @location(0) vec4f { return in.color; }";
        let (module, format) = (&gpu.shader(text), TextureFormat::Rgba8Unorm);
        let pipeline = gpu.create_mesh_pipeline(&MeshPipelineDescriptor {
            label: None,
            layout: None,
            task: Some(TaskState { module, entry_point: None, compilation_options: Default::default() }),
            mesh: MeshState { module, entry_point: Some("mesh"), compilation_options: Default::default() },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            multiview: None,
            cache: None,
        });
        let (target, arguments) =
            (gpu.target([4, 1], format), gpu.buffer_with(BufferUsages::INDIRECT, &[9u32, 2, 1, 1]));
        gpu.run(|encoder| {
            let mut pass = begin(encoder, &target, clear(Color::BLUE));
            pass.set_pipeline(&pipeline);
            pass.draw_mesh_tasks(3, 1, 1);
            pass.draw_mesh_tasks_indirect(&arguments, 4);
        });
        gpu.pixels(&target)
    });
}
