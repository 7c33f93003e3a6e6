//! A driver that has no memory for a call gives `OutOfMemory`, and all contents stay.

use super::{is_spied_on, variable};
use crate::{
    setup::{assert_silent, open},
    world::World,
};
use rhi::*;
use std::sync::atomic::Ordering::Relaxed;

fn refuse_submits(count: i32) {
    variable(c"spy_submits_to_refuse").store(count, Relaxed);
}

#[track_caller]
fn assert_lacks_memory<T>(outcome: Result<T>) {
    assert_eq!(outcome.map(drop).map_err(|error| error.kind()), Err(ErrorKind::OutOfMemory));
}

#[test]
fn opengl_for_a_small_buffer_or_texture() -> Result<()> {
    let Some(device) = is_spied_on().then(|| open("gl")).flatten() else { return Ok(()) };
    let (expected, world) = (World::expected(&device, 2), World::new(&device)?);
    let buffer = || device.create_buffer(&BufferDesc::new(48, BufferUsage::VERTEX));
    let texture = || device.create_texture(&TextureDesc::d2([3, 1], Format::Rgba8Unorm));
    let mut buffers = (0..10).map(|_| buffer()).collect::<Result<Vec<_>>>()?;
    let mut textures = (0..10).map(|_| texture()).collect::<Result<Vec<_>>>()?;
    world.frame(0)?;

    variable(c"spy_gl_lacks_memory").store(1, Relaxed);
    // Some may have been made ahead, and those must be whole.
    assert_lacks_memory((0..1000).try_for_each(|_| buffer().map(|made| buffers.push(made))));
    assert_lacks_memory((0..1000).try_for_each(|_| texture().map(|made| textures.push(made))));
    variable(c"spy_gl_lacks_memory").store(0, Relaxed);

    for buffer in &buffers {
        device.write_buffer(buffer, 0, &[7u8; 48])?;
        assert_eq!(device.read_buffer(buffer)?.wait()?, [7; 48]);
    }
    for texture in &textures {
        device.write_texture(texture, &[7u8; 12])?;
        assert_eq!(device.read_texture(texture)?.wait()?, [7; 12]);
    }
    world.frame(1)?;
    world.assert_state(&expected, "afterwards");
    assert_silent(&device);
    Ok(())
}

#[test]
fn a_submission_does_not_run_and_earlier_writes_do() -> Result<()> {
    let Some(device) = is_spied_on().then(|| open("vulkan")).flatten() else { return Ok(()) };
    let (expected, world) = (World::expected(&device, 3), World::new(&device)?);
    world.frame(0)?;
    refuse_submits(2);
    world.frame(1)?;

    let note = device.create_buffer_with("note", BufferUsage::empty(), &[1u32, 2, 3])?;
    refuse_submits(i32::MAX);
    for _ in 0..3 {
        assert_lacks_memory(device.submit([world.record(2)?, world.record(3)?]));
    }
    assert_lacks_memory(device.wait_idle());
    assert_lacks_memory(device.fence());
    assert_lacks_memory(device.read_buffer(&note));
    assert!(!device.is_lost());
    refuse_submits(0);

    world.frame(2)?;
    world.assert_state(&expected, "afterwards");
    assert_eq!(device.read_buffer(&note)?.wait_as::<u32>()?, [1, 2, 3]);
    assert_silent(&device);
    Ok(())
}

#[test]
fn lists_that_did_not_run_have_neither_discarded_nor_filled_their_targets() -> Result<()> {
    let Some(device) = is_spied_on().then(|| open("vulkan")).flatten() else { return Ok(()) };
    let target = || device.create_texture(&TextureDesc::target([1, 1], Format::R8Unorm));
    let (kept, discarded) = (target()?, target()?);
    let pass = |target: Target| {
        let mut list = device.record("pass");
        list.render(&[target], |_| ());
        list.finish()
    };
    device.submit([
        pass(Target::clear(&kept, Color::WHITE))?,
        pass(Target::clear(&discarded, Color::WHITE).discard())?,
    ])?;

    refuse_submits(i32::MAX);
    let lists = [Target::load(&kept).discard(), Target::load(&kept), Target::clear(&discarded, Color::WHITE)];
    assert_lacks_memory(device.submit(lists.map(pass).map(Result::unwrap)));
    refuse_submits(0);
    assert_eq!([device.read_texture(&kept)?.wait()?, device.read_texture(&discarded)?.wait()?], [[255], [0]]);
    assert_silent(&device);
    Ok(())
}
