//! Destroying resources, and going on after a loss.

use crate::{
    drawing::{Columns, bundle_encoder},
    support::*,
};
use std::sync::mpsc;
use wgpu::{BufferUsages as Usages, TextureFormat::*, *};

const SHOW: &str = "@group(0) @binding(0) var image: texture_2d<f32>; @group(0) @binding(1) var<uniform> tint: vec4f;
    @fragment fn show() -> @location(0) vec4f { return textureLoad(image, vec2u(), 0) + tint; }";

/// A bundle that reads a texture and a buffer through a group.
struct Chain {
    texture: Texture,
    buffer: Buffer,
    view: TextureView,
    group: BindGroup,
    bundle: RenderBundle,
    target: Texture,
}

impl Chain {
    fn new(gpu: &Gpu, mapped_at_creation: bool) -> Self {
        let texture = gpu.target([1024, 1024], Rgba8Unorm);
        let desc = BufferDescriptor { label: None, size: 1 << 16, usage: Usages::UNIFORM, mapped_at_creation };
        let (view, buffer) = (view(&texture), gpu.create_buffer(&desc));
        let pipeline = gpu.pipeline(&gpu.shader(&format!("{COVER} {SHOW}")), |_| {});
        let resources = [BindingResource::TextureView(&view), buffer.as_entire_binding()];
        let group = gpu.group(&pipeline.get_bind_group_layout(0), resources);
        let mut encoder = bundle_encoder(gpu, Rgba8Unorm);
        encoder.set_pipeline(&pipeline);
        encoder.set_bind_group(0, &group, &[]);
        encoder.draw(0..3, 0..1);
        let bundle = encoder.finish(&Default::default());
        Self { texture, buffer, view, group, bundle, target: gpu.target([1, 1], Rgba8Unorm) }
    }

    fn record(&self, gpu: &Gpu) -> CommandBuffer {
        let mut encoder = gpu.create_command_encoder(&Default::default());
        begin(&mut encoder, &self.target, clear(Color::BLACK)).execute_bundles([&self.bundle]);
        encoder.finish()
    }
}

#[test]
fn destroying_frees_memory_while_views_groups_and_bundles_are_held() {
    for gpu in Gpu::all_bridged() {
        let chain = Chain::new(&gpu, false);
        gpu.run(|encoder| _ = begin(encoder, &chain.texture, clear(Color::RED)));
        gpu.queue.submit([chain.record(&gpu)]);
        let before = gpu.rhi().memory_statistics();
        chain.texture.destroy();
        chain.buffer.destroy();
        gpu.wait();
        let after = gpu.rhi().memory_statistics();
        let freed = (before.texture_bytes - after.texture_bytes, before.buffer_bytes - after.buffer_bytes);
        assert_eq!(freed, (4 << 20, 1 << 16), "on {}", gpu.name);
        let report = gpu.generate_allocator_report().unwrap();
        assert_eq!(report.total_allocated_bytes, after.texture_bytes + after.buffer_bytes + after.staging_bytes);
        // What was submitted before still ran.
        assert_eq!(gpu.pixels(&chain.target), [RED]);
        assert!(rhi_wgpu_bridge::rhi_view(&chain.view).is_none());
        drop(chain.group);
    }
}

#[test]
fn what_is_destroyed_while_a_pass_is_open_is_refused_at_once_and_freed_with_the_pass() {
    for gpu in Gpu::all_bridged() {
        let (chain, buffer_bytes) = (Chain::new(&gpu, false), || gpu.rhi().memory_statistics().buffer_bytes);
        let mut encoder = gpu.create_command_encoder(&Default::default());
        let mut pass = begin(&mut encoder, &chain.target, clear(Color::BLACK));
        gpu.wait();
        let before = buffer_bytes();
        chain.buffer.destroy();
        assert!(rhi_wgpu_bridge::rhi_buffer(&chain.buffer).is_none());
        pass.set_bind_group(0, &chain.group, &[]);
        drop(pass);
        assert_eq!(before - buffer_bytes(), 1 << 16, "on {}", gpu.name);
        let refusal = gpu.refusal(|| _ = encoder.finish());
        assert!(format!("{refusal:?}").contains("has been destroyed"), "{refusal:?}");
    }
}

#[test]
fn a_submission_is_refused_for_what_its_bundles_groups_hold() {
    everywhere([true, true, true, false], |gpu| {
        let is_refused = |is_mapped, change: fn(&Chain)| {
            let chain = Chain::new(gpu, is_mapped);
            let commands = chain.record(gpu);
            change(&chain);
            gpu.refusal(|| _ = gpu.queue.submit([commands])).is_some()
        };
        [
            is_refused(false, |chain| chain.texture.destroy()),
            is_refused(false, |chain| chain.buffer.destroy()),
            is_refused(true, |_| {}),
            is_refused(true, |chain| chain.buffer.unmap()),
        ]
    });
}

#[test]
fn a_submission_is_refused_for_what_a_dropped_group_held_at_its_first_use_or_a_later_one() {
    everywhere([[true, true, false]; 2], |gpu| {
        [1, 2].map(|uses| {
            let changes: [fn(&Chain); 3] = [|chain| chain.texture.destroy(), |chain| chain.buffer.destroy(), |_| {}];
            changes.map(|change| {
                let chain = Chain::new(gpu, false);
                let pipeline = gpu.pipeline(&gpu.shader(&format!("{COVER} {SHOW}")), |_| {});
                let resources = [BindingResource::TextureView(&chain.view), chain.buffer.as_entire_binding()];
                let group = gpu.group(&pipeline.get_bind_group_layout(0), resources);
                let record = |_| {
                    let mut encoder = gpu.create_command_encoder(&Default::default());
                    begin(&mut encoder, &chain.target, clear(Color::BLACK)).set_bind_group(0, &group, &[]);
                    encoder.finish()
                };
                let last = Vec::from_iter((0..uses).map(record)).pop();
                drop(group);
                change(&chain);
                gpu.refusal(|| _ = gpu.queue.submit(last)).is_some()
            })
        })
    });
}

#[test]
fn a_device_goes_on_after_each_recovery_with_what_was_made_while_it_was_lost() {
    for gpu in Gpu::all_bridged() {
        let (sender, losses) = mpsc::channel();
        for keeps_shadows in [true, false] {
            let sender = sender.clone();
            gpu.set_device_lost_callback(move |reason, _| sender.send(reason).unwrap());
            rhi_wgpu_bridge::keep_shadows(&gpu, keeps_shadows);
            gpu.rhi().inject_fault(rhi::Fault::DeviceLost, 0);
            let columns = Columns::new(&gpu);
            columns.draw(&gpu, |pass| pass.draw(0..3, 0..4));
            assert_eq!(Vec::from_iter(losses.try_iter()), [DeviceLostReason::Unknown]);

            let lost = gpu.rhi().recover().unwrap().lost_buffers;
            assert_eq!(lost.contains(&rhi_wgpu_bridge::rhi_buffer(&columns.colors).unwrap()), !keeps_shadows);
            columns.draw(&gpu, |pass| pass.draw(0..3, 0..4));
            let expected = if keeps_shadows { [RED, GREEN, BLUE, RED] } else { [[0; 4]; 4] };
            assert_eq!(gpu.pixels(&columns.target), expected, "on {}", gpu.name);
        }
    }
}
