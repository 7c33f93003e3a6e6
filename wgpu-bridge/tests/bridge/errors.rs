//! Bad use, error scopes and loss.

use crate::{
    drawing::{Columns, bundle_encoder},
    support::*,
};
use pollster::block_on;
use std::sync::{Arc, mpsc};
use wgpu::{BufferUsages as Usages, TextureFormat::*, *};

const READ: Usages = Usages::MAP_READ.union(Usages::COPY_DST);

/// Part of the bridge's message, and calls that must give one.
type Mistake = (&'static str, fn(&Gpu, &Columns));

fn sampled_only(gpu: &Gpu) -> Texture {
    gpu.create_texture(&TextureDescriptor { usage: TextureUsages::TEXTURE_BINDING, ..texture_desc([4, 1], Rgba8Unorm) })
}

fn occlusion_queries(gpu: &Gpu) -> QuerySet {
    gpu.create_query_set(&QuerySetDescriptor { label: None, ty: QueryType::Occlusion, count: 1 })
}

const INVALID: &[Mistake] = &[
    ("is not a usage", |gpu, _| _ = gpu.buffer(4, Usages::empty())),
    ("goes only with", |gpu, _| _ = gpu.buffer(4, Usages::MAP_READ | Usages::VERTEX)),
    ("max_buffer_size", |gpu, _| _ = gpu.buffer(1 << 40, Usages::VERTEX)),
    ("COPY_DST", |gpu, _| gpu.queue.write_buffer(&gpu.buffer(4, Usages::VERTEX), 0, &[0; 4])),
    ("multiples of 4", |gpu, _| gpu.queue.write_buffer(&gpu.buffer(2, Usages::COPY_DST), 0, &[0; 2])),
    ("not inside", |gpu, it| {
        assert!(gpu.queue.write_buffer_with(&it.colors, 20, BufferSize::MIN.saturating_add(3)).is_none())
    }),
    ("MAP_READ", |_, it| it.colors.map_async(MapMode::Read, .., |result| assert!(result.is_err()))),
    ("multiple of 8", |gpu, _| gpu.buffer(8, READ).map_async(MapMode::Read, 4.., |result| assert!(result.is_err()))),
    ("is not mapped", |gpu, _| gpu.buffer(8, READ).unmap()),
    ("still mapped", |gpu, it| {
        let buffer = gpu.buffer(20, READ);
        buffer.map_async(MapMode::Read, .., drop);
        gpu.wait();
        gpu.run(|encoder| encoder.copy_buffer_to_buffer(&it.colors, 0, &buffer, 0, None));
    }),
    ("destroyed", |gpu, _| {
        let (buffer, mut encoder) = (gpu.buffer(4, Usages::COPY_DST), gpu.create_command_encoder(&Default::default()));
        encoder.clear_buffer(&buffer, 0, None);
        let commands = encoder.finish();
        buffer.destroy();
        gpu.queue.submit([commands]);
    }),
    ("destroyed", |gpu, _| {
        let (texture, mut encoder) = (gpu.target([1, 1], Rgba8Unorm), gpu.create_command_encoder(&Default::default()));
        begin(&mut encoder, &texture, load());
        let commands = encoder.finish();
        texture.destroy();
        gpu.queue.submit([commands]);
    }),
    ("are not inside", |gpu, it| {
        let range = ImageSubresourceRange { mip_level_count: Some(2), ..Default::default() };
        gpu.run(|encoder| encoder.clear_texture(&it.target, &range));
    }),
    ("is invalid", |gpu, _| {
        let mut buffer = None;
        gpu.refusal(|| buffer = Some(gpu.buffer(1 << 40, Usages::COPY_DST))).unwrap();
        gpu.run(|encoder| encoder.clear_buffer(&buffer.unwrap(), 0, Some(4)));
    }),
    ("whole blocks", |gpu, _| {
        _ = gpu.create_texture(&TextureDescriptor {
            usage: TextureUsages::TEXTURE_BINDING,
            ..texture_desc([6, 6], Bc1RgbaUnorm)
        });
    }),
    ("REINTERPRET_SRGB", |_, it| {
        _ = it.target.create_view(&TextureViewDescriptor { format: Some(Rgba8UnormSrgb), ..Default::default() })
    }),
    ("RENDER_ATTACHMENT", |gpu, _| _ = gpu.run(|encoder| _ = begin(encoder, &sampled_only(gpu), load()))),
    ("COPY_SRC", |gpu, it| {
        gpu.run(|encoder| {
            encoder.copy_texture_to_texture(
                sampled_only(gpu).as_image_copy(),
                it.target.as_image_copy(),
                it.target.size(),
            )
        });
    }),
    ("multiple of 256", |gpu, it| {
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(16), ..Default::default() };
        let rows = TexelCopyBufferInfo { buffer: &it.colors, layout };
        gpu.run(|encoder| encoder.copy_buffer_to_texture(rows, it.target.as_image_copy(), it.target.size()));
    }),
    ("the layout lacks", |gpu, _| {
        let module =
            gpu.shader("@group(0) @binding(0) var<uniform> u: f32; @compute @workgroup_size(1) fn main() { _ = u; }");
        let layout = gpu.create_pipeline_layout(&Default::default());
        _ = gpu.create_compute_pipeline(&ComputePipelineDescriptor { layout: Some(&layout), ..compute_desc(&module) });
    }),
    ("max_bind_groups", |_, it| _ = it.pipeline.get_bind_group_layout(4)),
    ("depth_write_enabled", |gpu, _| {
        gpu.pipeline(&gpu.shader(COVER), |desc| {
            let (stencil, bias) = Default::default();
            let state = DepthStencilState {
                format: Depth16Unorm,
                depth_write_enabled: None,
                depth_compare: None,
                stencil,
                bias,
            };
            (desc.fragment, desc.depth_stencil) = (None, Some(state));
        });
    }),
    ("are not among", |gpu, it| it.draw(gpu, |pass| pass.draw(0..3, 0..5))),
    ("vertex buffer 1 is not set", |gpu, it| {
        it.draw(gpu, |pass| {
            pass.set_vertex_buffer(1, None);
            pass.draw(0..3, 0..1);
        });
    }),
    ("no pipeline", |gpu, it| {
        it.draw(gpu, |pass| {
            pass.execute_bundles([&bundle_encoder(gpu, Rgba8Unorm).finish(&Default::default())]);
            pass.draw(0..3, 0..1);
        });
    }),
    ("the targets are", |gpu, it| {
        it.draw(gpu, |pass| pass.execute_bundles([&bundle_encoder(gpu, R8Unorm).finish(&Default::default())]))
    }),
    ("no `occlusion_query_set`", |gpu, it| it.draw(gpu, |pass| pass.begin_occlusion_query(0))),
    ("QUERY_RESOLVE", |gpu, it| {
        _ = gpu.run(|encoder| encoder.resolve_query_set(&occlusion_queries(gpu), 0..1, &it.colors, 0))
    }),
    ("no debug group", |gpu, it| it.draw(gpu, |pass| pass.pop_debug_group())),
    ("group is still open", |gpu, _| _ = gpu.run(|encoder| encoder.push_debug_group("open"))),
    ("pass is still open", |gpu, it| {
        gpu.run(|encoder| {
            let _pass = begin(encoder, &it.target, load());
            encoder.clear_buffer(&it.colors, 0, None);
        });
    }),
    ("no `stencil_ops`", |gpu, _| {
        let view = &view(&gpu.target([1, 1], Depth16Unorm));
        let depth_stencil_attachment =
            Some(RenderPassDepthStencilAttachment { view, depth_ops: Some(load()), stencil_ops: Some(load()) });
        gpu.run(|encoder| {
            _ = encoder.begin_render_pass(&RenderPassDescriptor { depth_stencil_attachment, ..Default::default() })
        });
    }),
    ("Features::ETC2", |gpu, _| {
        _ = gpu.create_texture(&TextureDescriptor {
            usage: TextureUsages::TEXTURE_BINDING,
            ..texture_desc([4, 4], Etc2Rgb8Unorm)
        });
    }),
];

/// wgpu's own backend refuses these too, as the device did not ask for their features.
const OUTSIDE_CORE: &[Mistake] = &[
    ("NV12", |gpu, _| _ = gpu.target([2, 2], NV12)),
    ("no mesh stage", |gpu, it| it.draw(gpu, |pass| pass.draw_mesh_tasks(1, 1, 1))),
    ("RAY_QUERY", |gpu, _| {
        let (flags, update_mode) = (AccelerationStructureFlags::empty(), AccelerationStructureUpdateMode::Build);
        _ = gpu.create_tlas(&CreateTlasDescriptor { label: None, max_instances: 1, flags, update_mode });
    }),
    ("BINDLESS", |gpu, _| {
        let (ty, count) = (BindingType::Sampler(SamplerBindingType::Filtering), 2.try_into().ok());
        let entries = &[BindGroupLayoutEntry { binding: 0, visibility: ShaderStages::FRAGMENT, ty, count }];
        _ = gpu.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries });
    }),
];

#[test]
fn each_mistake_is_a_validation_error_and_the_device_goes_on() {
    everywhere((Vec::<String>::new(), vec![RED, GREEN, BLUE, RED]), |gpu| {
        let (columns, is_bridged) = (Columns::new(gpu), rhi_wgpu_bridge::rhi_device(gpu).is_some());
        let misses = INVALID.iter().chain(OUTSIDE_CORE).filter_map(|(expected, mistake)| {
            let refusal = gpu.refusal(|| mistake(gpu, &columns));
            let is_right = refusal.as_ref().is_some_and(|message| !is_bridged || message.contains(expected));
            (!is_right).then(|| format!("{expected}: {refusal:?}"))
        });
        let misses = misses.collect::<Vec<_>>();
        columns.draw(gpu, |pass| pass.draw(0..3, 0..4));
        (misses, gpu.pixels(&columns.target))
    });
}

#[test]
fn an_error_goes_to_the_innermost_scope_of_its_kind_and_thread() {
    everywhere(([false, true, false], 2), |gpu| {
        let (sender, uncaptured) = mpsc::channel();
        gpu.on_uncaptured_error(Arc::new(move |error| sender.send(error).unwrap()));
        let err = || _ = gpu.buffer(4, Usages::empty());
        let scopes = [ErrorFilter::Validation, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
        let [outer, inner, other] = scopes.map(|filter| gpu.push_error_scope(filter));
        std::thread::scope(|scope| _ = scope.spawn(err));
        err();
        err();
        let caught = [other, inner, outer].map(|scope| block_on(scope.pop()).is_some());
        err();
        (caught, uncaptured.try_iter().count())
    });
}

#[test]
fn a_shader_error_has_its_place() {
    everywhere([(2, 15, 4)], |gpu| {
        let mut module = None;
        gpu.refusal(|| module = Some(gpu.shader("const a = 1;\nconst b = a + nope;"))).unwrap();
        let places = block_on(module.unwrap().get_compilation_info()).messages.into_iter().filter_map(|it| it.location);
        places.map(|place| (place.line_number, place.line_position, place.length)).collect::<Vec<_>>()
    });
}

#[test]
fn a_destroyed_device_says_so_and_reports_nothing_more() {
    everywhere((Ok(DeviceLostReason::Destroyed), None), |gpu| {
        let (sender, reason) = mpsc::channel();
        gpu.set_device_lost_callback(move |reason, _| sender.send(reason).unwrap());
        gpu.destroy();
        _ = gpu.poll(PollType::wait_indefinitely());
        (reason.try_recv(), gpu.refusal(|| _ = gpu.buffer(4, Usages::VERTEX)))
    });
}

#[test]
fn faults_beneath_the_bridge_arrive_as_wgpus() {
    for gpu in Gpu::all_bridged() {
        let scope = gpu.push_error_scope(ErrorFilter::OutOfMemory);
        gpu.rhi().inject_fault(rhi::Fault::OutOfMemory, 0);
        gpu.buffer(4, Usages::VERTEX);
        assert!(matches!(block_on(scope.pop()), Some(Error::OutOfMemory { .. })));

        let ((sender, reason), buffer) = (mpsc::channel(), gpu.buffer(4, READ));
        gpu.set_device_lost_callback(move |reason, _| sender.send(reason).unwrap());
        gpu.rhi().inject_fault(rhi::Fault::DeviceLost, 0);
        let filled = gpu.buffer_with(Usages::VERTEX, &[1u32]);
        assert!(gpu.queue.write_buffer_with(&filled, 0, BufferSize::new(4).unwrap()).is_some());
        _ = gpu.poll(PollType::Poll);
        assert_eq!(reason.try_recv(), Ok(DeviceLostReason::Unknown));
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(MapMode::Read, .., move |result| sender.send(result).unwrap());
        gpu.wait();
        assert_eq!(mapped.try_recv(), Ok(Err(BufferAsyncError)));
    }
}

#[test]
fn an_adapter_grants_what_it_reports_and_no_more() {
    for gpu in Gpu::all_bridged() {
        let bridge = rhi_wgpu_bridge::Bridge::new(&gpu.rhi());
        for adapter in [&gpu.adapter, &bridge.adapter] {
            let request = |required_features, required_limits| {
                block_on(adapter.request_device(&DeviceDescriptor {
                    required_features,
                    required_limits,
                    ..Default::default()
                }))
            };
            let (device, _) = request(adapter.features(), adapter.limits()).unwrap();
            assert_eq!((device.features(), device.limits()), (adapter.features(), adapter.limits()));
            request(Features::empty(), Limits::default()).unwrap();
            assert!(request(Features::SHADER_F64, Limits::default()).unwrap_err().to_string().contains("SHADER_F64"));
            let more = Limits { max_bind_groups: adapter.limits().max_bind_groups + 1, ..Limits::default() };
            assert!(request(Features::empty(), more).unwrap_err().to_string().contains("max_bind_groups"));
        }
    }
}
