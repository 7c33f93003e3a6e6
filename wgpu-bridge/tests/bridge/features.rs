//! What lies beyond core WebGPU.

use crate::support::*;
use std::num::NonZeroU32;
use wgpu::*;

const RGBA: TextureFormat = TextureFormat::Rgba8Unorm;

fn cover(gpu: &Gpu, fragment: &str) -> ShaderModule {
    gpu.shader(&format!("{fragment}\n{COVER}"))
}

/// wgpu's own backend gives the same on lavapipe 26, and draws only the first view on 22.
#[test]
fn each_view_goes_to_its_layer_also_from_a_bundle() {
    for gpu in &Gpu::all_bridged().collect::<Vec<_>>() {
        let text = "@fragment fn main(@builtin(view_index) view: u32) -> @location(0) vec4f {
            return vec4f(f32(view == 0), f32(view == 1), 0, 1);
        }";
        let (module, multiview_mask) = (cover(gpu, text), NonZeroU32::new(0b11));
        let pipeline = gpu.pipeline(&module, |desc| desc.multiview_mask = multiview_mask);
        let mut bundle = gpu.create_render_bundle_encoder(&RenderBundleEncoderDescriptor {
            color_formats: &[Some(RGBA)],
            sample_count: 1,
            multiview: multiview_mask,
            ..Default::default()
        });
        bundle.set_pipeline(&pipeline);
        bundle.draw(0..3, 0..1);
        let mut desc = texture_desc([1, 1], RGBA);
        desc.size.depth_or_array_layers = 2;
        let target = gpu.create_texture(&desc);
        let view = view(&target);
        let color_attachments = &[color(&view, clear(Color::BLUE))];
        gpu.run(|encoder| {
            let desc = RenderPassDescriptor { color_attachments, multiview_mask, ..Default::default() };
            encoder.begin_render_pass(&desc).execute_bundles([&bundle.finish(&Default::default())]);
        });
        assert_eq!(gpu.pixels(&target), [RED, GREEN], "on {}", gpu.name);
    }
}

#[test]
fn a_second_source_weighs_the_border_of_a_texture() {
    everywhere([[0, 255, 255, 255]], |gpu| {
        let text = "enable dual_source_blending;
            @group(0) @binding(0) var image: texture_2d<f32>; @group(0) @binding(1) var how: sampler;
            struct Out { @location(0) @blend_src(0) color: vec4f, @location(0) @blend_src(1) weight: vec4f }
            @fragment fn main() -> Out { return Out(textureSample(image, how, vec2f(9)), vec4f(0, 1, 0, 0)); }";
        let weigh =
            BlendComponent { src_factor: BlendFactor::Src1, dst_factor: BlendFactor::One, ..Default::default() };
        let targets =
            [Some(ColorTargetState { blend: Some(BlendState { color: weigh, alpha: weigh }), ..RGBA.into() })];
        let module = cover(gpu, text);
        let pipeline = gpu.pipeline(&module, |desc| desc.fragment.as_mut().unwrap().targets = &targets);
        let sampler = gpu.create_sampler(&SamplerDescriptor {
            address_mode_u: AddressMode::ClampToBorder,
            border_color: Some(SamplerBorderColor::OpaqueWhite),
            ..Default::default()
        });
        let (image, target) = (view(&gpu.target([1, 1], RGBA)), gpu.target([1, 1], RGBA));
        let resources = [BindingResource::TextureView(&image), BindingResource::Sampler(&sampler)];
        let group = gpu.group(&pipeline.get_bind_group_layout(0), resources);
        gpu.run(|encoder| {
            let mut pass = begin(encoder, &target, clear(Color::BLUE));
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
        });
        gpu.pixels(&target)
    });
}

#[test]
fn texture_atomics_agree_with_the_chosen_statistics_between_timestamps() {
    everywhere((24u32.to_le_bytes().to_vec(), vec![0, 8, 0, 16], true), |gpu| {
        let pipeline = gpu.compute(
            "@group(0) @binding(0) var sum: texture_storage_2d<r32uint, atomic>;
             @compute @workgroup_size(8) fn main() { textureAtomicAdd(sum, vec2u(), 1u); }",
        );
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::STORAGE_ATOMIC | TextureUsages::COPY_SRC;
        let sum = gpu.create_texture(&TextureDescriptor { usage, ..texture_desc([1, 1], TextureFormat::R32Uint) });
        let group = gpu.group(&pipeline.get_bind_group_layout(0), [BindingResource::TextureView(&view(&sum))]);
        let counters =
            PipelineStatisticsTypes::CLIPPER_INVOCATIONS | PipelineStatisticsTypes::COMPUTE_SHADER_INVOCATIONS;
        let [work, times] = [QueryType::PipelineStatistics(counters), QueryType::Timestamp]
            .map(|ty| gpu.create_query_set(&QuerySetDescriptor { label: None, ty, count: 2 }));
        let [counts, ticks] =
            [32, 16].map(|size| gpu.buffer(size, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC));
        gpu.run(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            for query in 0..2 {
                pass.begin_pipeline_statistics_query(&work, query);
                pass.dispatch_workgroups(query + 1, 1, 1);
                pass.end_pipeline_statistics_query();
                pass.write_timestamp(&times, query);
            }
            drop(pass);
            encoder.resolve_query_set(&work, 0..2, &counts, 0);
            encoder.resolve_query_set(&times, 0..2, &ticks, 0);
        });
        let ticks = gpu.read::<u64>(&ticks);
        (gpu.read_mip(&sum, 0, TextureAspect::All), gpu.read::<u64>(&counts), 0 < ticks[0] && ticks[0] <= ticks[1])
    });
}

/// WebGPU allows it, and wgpu's own backend refuses it.
#[test]
fn depth_is_sampled_while_its_stencil_is_written() {
    for gpu in &Gpu::all_bridged().collect::<Vec<_>>() {
        let text = "@group(0) @binding(0) var depth: texture_depth_2d;
            @fragment fn main() -> @location(0) vec4f { return vec4f(textureLoad(depth, vec2u(), 0), 0, 0, 1); }";
        let (module, format) = (cover(gpu, text), TextureFormat::Depth24PlusStencil8);
        let face = StencilFaceState { pass_op: StencilOperation::Replace, ..StencilFaceState::IGNORE };
        let stencil = StencilState { front: face, back: face, read_mask: 255, write_mask: 255 };
        let pipeline = gpu.pipeline(&module, |desc| {
            desc.depth_stencil = Some(DepthStencilState {
                depth_write_enabled: Some(false),
                ..DepthStencilState::stencil(format, stencil)
            })
        });
        let (target, both) = (gpu.target([1, 1], RGBA), gpu.target([1, 1], format));
        let depth = both.create_view(&TextureViewDescriptor { aspect: TextureAspect::DepthOnly, ..Default::default() });
        let group = gpu.group(&pipeline.get_bind_group_layout(0), [BindingResource::TextureView(&depth)]);
        gpu.run(|encoder| {
            for depth_ops in [Some(clear(0.251)), None] {
                let (target, view) = (view(&target), &view(&both));
                let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
                    color_attachments: &[color(&target, load())],
                    depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
                        view,
                        depth_ops,
                        stencil_ops: Some(clear(0)),
                    }),
                    ..Default::default()
                });
                if depth_ops.is_none() {
                    pass.set_pipeline(&pipeline);
                    pass.set_bind_group(0, &group, &[]);
                    pass.set_stencil_reference(7);
                    pass.draw(0..3, 0..1);
                }
            }
        });
        assert_eq!(gpu.pixels(&target), [[64, 0, 0, 255]], "on {}", gpu.name);
        assert_eq!(gpu.read_mip(&both, 0, TextureAspect::StencilOnly), [7], "on {}", gpu.name);
    }
}

#[test]
fn each_feature_of_rhi_that_wgpu_has_a_name_for_is_offered() {
    let root = rhi::Root::new();
    root.link(rhi_backend_null::PLUGIN).unwrap();
    let offered = |features| {
        let device = root.open(&rhi::DeviceDesc::new().backend("null").features(features)).unwrap();
        rhi_wgpu_bridge::Bridge::new(&device).device.features()
    };
    let always = offered(rhi::Features::empty());
    let unnamed: rhi::Features = rhi::Features::OPT_IN.iter().filter(|&feature| offered(feature) == always).collect();
    use rhi::Features as F;
    assert_eq!(unnamed, F::EXACT_OCCLUSION | F::LOD_BIAS | F::DEPTH_FILTER | F::STORAGE_DERIVATIVES);
}

#[test]
fn a_hidden_feature_is_reported_by_neither_adapter_nor_device() {
    for gpu in Gpu::all_bridged() {
        let all = rhi_wgpu_bridge::Bridge::new(&gpu.rhi()).device.features();
        let bridge = rhi_wgpu_bridge::Bridge::hiding(&gpu.rhi(), Features::MULTIVIEW);
        assert!(all.contains(Features::MULTIVIEW));
        assert_eq!([bridge.adapter.features(), bridge.device.features()], [all - Features::MULTIVIEW; 2]);
    }
}
