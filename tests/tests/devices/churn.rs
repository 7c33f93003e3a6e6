//! What a program drops is freed in good time, even if the program never submits or never waits.
#![cfg(target_os = "linux")]

use crate::{
    alone::{is_alone, size},
    bad_use::Scene,
    setup::{BACKENDS, root},
};
use rhi::*;
use std::fs;

/// Gives how far `run` took the resident memory above where it started, and the highest that it was.
fn peak_of(run: impl FnOnce() -> Result<()>) -> Result<[u64; 2]> {
    // SAFETY: it has no preconditions.
    unsafe { libc::malloc_trim(0) };
    // This starts the peak afresh.
    fs::write("/proc/self/clear_refs", "5").unwrap();
    let before = size("VmRSS");
    run().map(|()| [size("VmHWM").saturating_sub(before), size("VmHWM")])
}

/// Only a software driver's memory is the process's.
fn on_each_backend(run: impl Fn(&Scene, &str) -> Result<()>) -> Result<()> {
    for backend in BACKENDS {
        let desc = DeviceDesc::new().backend(*backend).adapter("software");
        let Ok(device) = root().open(&desc).map_err(rhi_testing::skip) else { return Ok(()) };
        run(&Scene::new(&device)?, backend)?;
    }
    Ok(())
}

fn stays_small(times: u32, step: fn(&Scene) -> Result<()>) -> Result<()> {
    if !is_alone() {
        return Ok(());
    }
    on_each_backend(|scene, backend| {
        let [_, peak] = peak_of(|| (0..times).try_for_each(|_| step(scene)).and_then(|()| scene.device.wait_idle()))?;
        println!("{backend}: {} MiB", peak >> 20);
        assert!(peak < 500 << 20);
        scene.assert_draws();
        Ok(())
    })
}

#[test]
fn textures_that_are_written_and_never_submitted() -> Result<()> {
    stays_small(600, |scene| {
        let texture = scene.texture(TextureDesc::d2([1024; 2], Format::Rgba8Unorm))?;
        scene.device.write_texture(texture.mip(0).rect([0, 0], [64, 64]), &[1u32; 64 * 64])
    })
}

#[test]
fn buffers_that_are_written_and_never_submitted() -> Result<()> {
    stays_small(600, |scene| scene.device.write_buffer(&scene.buffer(4 << 20, BufferUsage::VERTEX)?, 0, &[1u32; 4096]))
}

#[test]
fn resources_that_are_never_used() -> Result<()> {
    stays_small(600, |scene| {
        scene.buffer(4 << 20, BufferUsage::VERTEX)?;
        scene.texture(TextureDesc::d2([1024; 2], Format::Rgba8Unorm)).map(drop)
    })
}

#[test]
fn targets_that_are_drawn_and_never_waited_for() -> Result<()> {
    stays_small(300, |scene| {
        let target = scene.texture(TextureDesc::target([1920, 1080], Format::Rgba8Unorm))?;
        scene.list(|list| {
            list.render(&[Target::clear(&target, Color::BLACK)], |pass| {
                pass.set_pipeline(&scene.paint);
                pass.set_bind_group(0, &scene.material, &[0]);
                pass.set_vertex_buffer(0, &scene.corners);
                pass.set_scissor([0, 0], [256, 256]);
                pass.draw(0..3, 0..1);
            });
        })
    })
}

#[test]
fn many_small_writes_hold_little_for_each() -> Result<()> {
    const WRITES: u32 = 100_000;
    if !is_alone() {
        return Ok(());
    }
    on_each_backend(|scene @ Scene { device, .. }, backend| {
        let buffer = scene.buffer(u64::from(WRITES) * 16, BufferUsage::empty())?;
        let write = |number: u32| device.write_buffer(&buffer, u64::from(number) * 16, &[number; 4]);
        let [growth, _] = peak_of(|| (0..WRITES).try_for_each(write).and_then(|()| device.wait_idle()))?;
        println!("{backend}: {} bytes a write", growth / u64::from(WRITES));
        assert!(growth < u64::from(WRITES) * 600);
        assert!(device.read_buffer(&buffer)?.wait_as::<[u32; 4]>()?.into_iter().eq((0..WRITES).map(|n| [n; 4])));
        Ok(())
    })
}
