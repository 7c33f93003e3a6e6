//! Long runs that must leave the process no larger.
#![cfg(target_os = "linux")]

use crate::{
    alone::is_alone,
    setup::{assert_silent, open, root},
};
use rhi::*;
use std::fs;

#[derive(Debug)]
pub struct Footprint {
    heap_bytes: usize,
    mappings: usize,
    threads: usize,
    descriptors: usize,
}

impl Footprint {
    pub fn now() -> Self {
        let count = |folder| fs::read_dir(folder).unwrap().count();
        // SAFETY: it has no preconditions.
        let heap = unsafe { libc::mallinfo2() };
        Self {
            heap_bytes: heap.uordblks + heap.hblkhd,
            mappings: fs::read_to_string("/proc/self/maps").unwrap().lines().count(),
            threads: count("/proc/self/task"),
            descriptors: count("/proc/self/fd"),
        }
    }
}

/// The slack is for the allocator's arenas and caches.
#[track_caller]
pub fn assert_flat([before, after]: [Footprint; 2]) {
    println!("from {before:?}\nto   {after:?}");
    assert!(after.heap_bytes < before.heap_bytes + (1 << 20));
    assert!(after.mappings < before.mappings + 50);
    assert_eq!((after.threads, after.descriptors), (before.threads, before.descriptors));
}

#[test]
fn a_thousand_switches_leave_memory_threads_and_descriptors_flat() -> Result<()> {
    if !is_alone() {
        return Ok(());
    }
    let Some(checked) = open("vulkan") else { return Ok(()) };
    // The validation layer keeps some memory of every device, so this one's footprint says nothing about ours.
    switch_a_thousand_times(&checked)?;
    assert_silent(&checked);
    assert_flat(switch_a_thousand_times(&root().open(&DeviceDesc::new().backend("vulkan"))?)?);
    Ok(())
}

/// Gives the footprint before and after.
fn switch_a_thousand_times(device: &Device) -> Result<[Footprint; 2]> {
    let counter = device.create_buffer(&BufferDesc::new(4, BufferUsage::STORAGE))?;
    let texture = device.create_texture(&TextureDesc::target([8, 8], Format::Rgba8Unorm))?;
    device.write_texture(&texture, &[3u8; 256])?;
    let shader = device.create_shader(ShaderDesc::wgsl(
        "@group(0) @binding(0) var<storage, read_write> count: u32;
         @compute @workgroup_size(1) fn main() { count += 1; }",
    ))?;
    let pipeline = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
    let group = device.create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(0)?).buffer(0, &counter))?;
    let run = |switches: usize| {
        for backend in ["gl", "vulkan"].into_iter().cycle().take(switches) {
            device.switch_to(backend)?;
            let mut list = device.record("count");
            list.compute(|pass| {
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.dispatch([1; 3]);
            });
            device.submit([list.finish()?])?;
        }
        device.wait_idle().map(|()| Footprint::now())
    };
    let footprints = [run(40)?, run(1000)?];
    assert_eq!(device.read_buffer(&counter)?.wait_as::<u32>()?, [1040]);
    assert_eq!(device.read_texture(&texture)?.wait()?, [3; 256]);
    Ok(footprints)
}

#[test]
fn a_hundred_thousand_frames_with_churn_on_several_threads_leave_memory_flat() -> Result<()> {
    if !is_alone() {
        return Ok(());
    }
    let Some(_) = open("vulkan") else { return Ok(()) };
    let device = root().open(&DeviceDesc::new().backend("vulkan"))?;
    let layout = device.create_bind_group_layout(&[Binding::uniform(0)])?;
    let frame = |number: u32| {
        let buffer = device.create_buffer_with("churn", BufferUsage::UNIFORM, &[number; 4])?;
        let _group = device.create_bind_group(&BindGroupDesc::new(&layout).buffer(0, &buffer))?;
        let texture = device.create_texture(&TextureDesc::d2([4, 1], Format::R32Uint))?;
        let mut list = device.record("churn");
        list.copy_buffer_to_texture(&buffer, Rows::TIGHT, &texture);
        device.submit([list.finish()?])?;
        if number.is_multiple_of(64) {
            assert_eq!(device.read_texture(&texture)?.wait_as::<u32>()?, [number; 4]);
        }
        Ok(())
    };
    let run = |frames: u32| {
        std::thread::scope(|scope| {
            let workers = [(); 4].map(|()| scope.spawn(|| (0..frames / 4).try_for_each(frame)));
            workers.into_iter().try_for_each(|worker| worker.join().unwrap())
        })?;
        device.wait_idle().map(|()| Footprint::now())
    };
    assert_flat([run(10_000)?, run(100_000)?]);
    Ok(())
}

#[test]
fn a_long_capture_leaves_memory_flat() -> Result<()> {
    if !is_alone() {
        return Ok(());
    }
    let (device, folder) = (root().open(&DeviceDesc::new().backend("null"))?, tempfile::tempdir().unwrap());
    device.capture(&CaptureDesc::new(folder.path().join("long.rhicap")))?;
    let run = |frames| {
        for _ in 0..frames {
            let picture = device.create_texture(&TextureDesc::d2([32, 32], Format::Rgba8Unorm))?;
            device.write_texture(&picture, &[(); 1024].map(|()| fastrand::u32(..)))?;
            device.end_frame(&picture).and_then(|()| device.wait_idle())?;
        }
        Ok::<_, Error>(Footprint::now())
    };
    assert_flat([run(200)?, run(2000)?]);
    assert_eq!(device.finish_capture()?.map(|captured| captured.frames), Some(2200));
    Ok(())
}
