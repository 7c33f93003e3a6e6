//! A steady frame allocates nothing, in the host or in a backend.
//!
//! The backends are linked in, so that they use the allocator below. Drivers call malloc, and are not counted.

#![cfg(target_os = "linux")]

use rhi::{BindGroupDesc, Binding, Color, Device, Format, RenderPipelineDesc, Root, ShaderDesc, Target, TextureDesc};
use rhi_bench::{
    job::check_picture,
    scene::{Scene, SceneDesc, Workload},
    subject::{Renderer, ours},
};
use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: the system's allocator does the work. The default `realloc` and `alloc_zeroed` come through `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Enough frames for pools and staging memory to reach their size.
const WARM_UP: usize = 250;
const COUNTED: usize = 100;

#[track_caller]
fn assert_steady(what: &str, mut frame: impl FnMut()) {
    let mut allocations_in = |frames| {
        let before = ALLOCATIONS.load(Relaxed);
        (0..frames).for_each(|_| frame());
        ALLOCATIONS.load(Relaxed) - before
    };
    allocations_in(WARM_UP);
    assert_eq!(allocations_in(COUNTED), 0, "allocations in {COUNTED} steady frames of {what}");
}

fn transient_frames(device: &Device) -> rhi::Result<impl FnMut()> {
    let shader = device.create_shader(ShaderDesc::wgsl(
        "@group(0) @binding(0) var<uniform> color: vec4f;
         @vertex fn place(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0, 1); }
         @fragment fn paint() -> @location(0) vec4f { return color; }",
    ))?;
    let layout = device.create_bind_group_layout(&[Binding::uniform(0).dynamic()])?;
    let group = device.create_bind_group(&BindGroupDesc::new(&layout).transient(0, 16))?;
    let vertices = rhi::VertexLayout::packed(&[(0, rhi::VertexFormat::Float32x2)]);
    let desc = RenderPipelineDesc::new(&shader).layout(0, &layout).vertices(vertices).color(Format::Rgba8Unorm);
    let pipeline = device.create_render_pipeline(&desc)?;
    let target = device.create_texture(&TextureDesc::target([8, 8], Format::Rgba8Unorm))?;
    let sprite = device.create_texture(&TextureDesc::d2([8, 8], Format::Rgba8Unorm))?;
    Ok(move || {
        device.write_texture(&sprite, &[0u32; 64]).unwrap();
        let mut list = device.record("labelled");
        list.render(&[Target::clear(&target, Color::BLACK)], |pass| {
            pass.set_pipeline(&pipeline);
            let offset = pass.push_uniform(&[1f32; 4]);
            pass.set_bind_group(0, &group, &[offset]);
            pass.set_vertex_data(0, &[[0f32, 0.0], [1.0, 0.0], [0.0, 1.0]]);
            pass.debug_group("triangle", |pass| pass.draw(0..3, 0..1));
        });
        device.submit([list.finish().unwrap()]).unwrap();
        device.wait_idle().unwrap();
    })
}

/// One test, because the count is the whole process's.
#[test]
fn a_steady_frame_allocates_nothing() {
    let root = Root::new();
    root.link(rhi_backend_vulkan::PLUGIN).unwrap();
    root.link(rhi_backend_gl::PLUGIN).unwrap();
    assert!(ALLOCATIONS.load(Relaxed) > 0, "the allocator is not counting");
    for backend in ["vulkan", "gl"] {
        let device = match root.open(&ours::device_desc(backend).adapter("software")) {
            Ok(device) => device,
            Err(error) => {
                rhi_testing::skip(error);
                continue;
            }
        };
        // Making a bind group allocates.
        let of_engine = Workload::ENGINE
            .map(|(workload, ..)| workload)
            .into_iter()
            .filter(|it| !matches!(it, Workload::BindGroup | Workload::NewBindGroup));
        for workload in Workload::DRAWS.into_iter().chain(of_engine) {
            let scene = Scene::new(SceneDesc {
                materials: 20,
                ..SceneDesc::new(workload, if Workload::DRAWS.contains(&workload) { 120 } else { 6 })
            });
            let mut renderer = ours::Ours::new(&device, &scene).unwrap();
            assert_steady(&format!("{workload:?} on {backend}"), || renderer.frame(&scene).unwrap());
            check_picture(&mut renderer, &scene).unwrap();
        }
        assert_steady(&format!("transient data on {backend}"), transient_frames(&device).unwrap());
    }
}
