//! Failures in the middle of a switch or a frame.

use crate::{
    setup::{self, BACKENDS, assert_silent, open},
    world::World,
};
use rhi::*;

/// Fails each plugin call of a switch in turn, until the switch has no more.
fn fail_each_call(from: &str, to: &str, fault: Fault) {
    let (Some(_), folder) = (open(from), tempfile::tempdir().unwrap()) else { return };
    // SAFETY: the folder is this test's own. It spares each attempt the translation of every shader.
    let cache = unsafe { Cache::open(&CacheDesc::new(folder.path())) }.unwrap();
    let device = setup::root().open(&setup::desc(from).cache(cache)).unwrap();
    let world = World::new(&device).unwrap();
    (0..3).for_each(|number| world.frame(number).unwrap());
    let expected = world.state().unwrap();
    let mut rollbacks = 0;
    for call in 0.. {
        device.inject_fault(fault, call);
        let outcome = device.switch_to(to);
        let struck = !device.cancel_fault();
        if device.is_lost() {
            // The fault struck the old backend, which no transaction can undo.
            assert_eq!(fault, Fault::DeviceLost, "at call {call}");
            break;
        }
        assert_eq!(device.adapter().backend, if outcome.is_ok() { to } else { from });
        world.assert_state(&expected, format_args!("{fault:?} at call {call} gave {outcome:?}"));
        match outcome {
            Err(_) => rollbacks += 1,
            Ok(_) if struck => drop(device.switch_to(from).unwrap()),
            Ok(_) => break,
        }
    }
    assert!(rollbacks > 30, "only {rollbacks} calls failed");
    assert_silent(&device);
}

#[cfg(windows)]
#[test]
fn a_switch_to_dx12_rolls_back_from_a_failure_at_each_call() {
    fail_each_call("vulkan", "dx12", Fault::OutOfMemory);
}

#[cfg(not(windows))]
#[test]
fn a_switch_from_vulkan_rolls_back_from_a_failure_at_each_call() {
    fail_each_call("vulkan", "gl", Fault::OutOfMemory);
}

#[cfg(not(windows))]
#[test]
fn a_switch_from_gl_rolls_back_from_a_failure_at_each_call() {
    fail_each_call("gl", "vulkan", Fault::OutOfMemory);
}

#[test]
fn a_loss_at_each_call_of_a_switch_leaves_a_device_that_works_or_recovers() -> Result<()> {
    let Some(device) = open("vulkan") else { return Ok(()) };
    let buffer = device.create_buffer(&BufferDesc::new(4, BufferUsage::VERTEX))?;
    let (mut rollbacks, mut recoveries) = (0, 0);
    for call in 0u32.. {
        device.write_buffer(&buffer, 0, &[call + 1])?;
        device.inject_fault(Fault::DeviceLost, call.into());
        let outcome = device.switch_to(if cfg!(windows) { "dx12" } else { "gl" });
        if device.cancel_fault() {
            outcome?;
            break;
        }
        match outcome {
            Err(error) => assert_eq!(error.kind(), ErrorKind::DeviceLost),
            // It struck the old backend as that was being closed.
            Ok(_) => drop(device.switch_to("vulkan")?),
        }
        let lost = device.recover()?.lost_buffers.contains(&buffer);
        *if lost { &mut recoveries } else { &mut rollbacks } += 1;
        assert_eq!(device.adapter().backend, "vulkan");
        assert_eq!(device.read_buffer(&buffer)?.wait_as::<u32>()?, [if lost { 0 } else { call + 1 }]);
    }
    assert!(rollbacks > 0 && recoveries > 0, "{rollbacks} rollbacks and {recoveries} recoveries");
    assert_silent(&device);
    Ok(())
}

#[test]
fn a_loss_at_each_call_of_a_frame_recovers() -> Result<()> {
    for backend in BACKENDS {
        let Some(device) = open(backend) else { return Ok(()) };
        let world = World::new(&device)?;
        world.frame(0)?;
        let layers = device.read_texture(&world.layers)?.wait()?;
        for call in 0.. {
            device.inject_fault(Fault::DeviceLost, call);
            let outcome = world.frame(1).and_then(|()| device.read_texture(&world.picture)?.wait());
            if device.cancel_fault() {
                assert!(outcome.is_ok() && call > 3, "{backend} ran a frame in {call} calls: {outcome:?}");
                break;
            }
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::DeviceLost, "call {call} on {backend}");
            assert!(device.is_lost());

            let recovery = device.recover()?;
            assert_eq!(device.adapter().backend, *backend);
            assert!(recovery.lost_buffers.contains(&world.cells) && recovery.lost_textures.contains(&world.picture));
            assert!(!recovery.lost_buffers.contains(&world.salt) && !recovery.lost_textures.contains(&world.layers));
            assert_eq!(device.read_buffer(&world.cells)?.wait()?, [0; 256]);
            assert_eq!(device.read_texture(&world.layers)?.wait()?, layers);
            world.frame(0)?;
            assert_ne!(device.read_buffer(&world.cells)?.wait()?, [0; 256]);
        }
        assert_silent(&device);
    }
    Ok(())
}

#[test]
fn a_list_that_was_finished_before_a_loss_runs_after_the_recovery() -> Result<()> {
    for backend in BACKENDS {
        let Some(device) = open(backend) else { return Ok(()) };
        let buffer = device.create_buffer(&BufferDesc::new(8, BufferUsage::VERTEX).contents(Contents::Shadow))?;
        device.write_buffer(&buffer, 0, &[1u32, 2])?;
        let mut list = device.record("clear");
        list.clear_buffer(buffer.slice(4..));
        let finished = list.finish()?;
        device.inject_fault(Fault::DeviceLost, 0);
        device.wait_idle().unwrap_err();

        device.recover()?;
        assert_eq!(device.adapter().backend, *backend);
        device.submit([finished])?;
        assert_eq!(device.read_buffer(&buffer)?.wait_as::<u32>()?, [1, 0]);
        assert_silent(&device);
    }
    Ok(())
}

#[test]
fn recovery_takes_the_next_backend_when_its_own_fails() -> Result<()> {
    let Some(device) = open("vulkan") else { return Ok(()) };
    let buffer = device.create_buffer(&BufferDesc::new(4, BufferUsage::VERTEX).contents(Contents::Shadow))?;
    device.write_buffer(&buffer, 0, &[42u32])?;
    device.inject_fault(Fault::DeviceLost, 0);
    assert_eq!(device.wait_idle().unwrap_err().kind(), ErrorKind::DeviceLost);
    assert_eq!(device.switch_to("gl").unwrap_err().kind(), ErrorKind::DeviceLost);

    device.inject_fault(Fault::DeviceLost, 2);
    assert!(device.recover()?.lost_buffers.is_empty());
    assert!(!["vulkan", "null"].contains(&&*device.adapter().backend), "{device:?}");
    assert_eq!(device.read_buffer(&buffer)?.wait_as::<u32>()?, [42]);
    Ok(())
}

#[test]
fn a_shadow_that_a_list_has_outdated_is_restored_and_reported() -> Result<()> {
    let Some(device) = open("vulkan") else { return Ok(()) };
    let buffer = device.create_buffer(&BufferDesc::new(8, BufferUsage::VERTEX).contents(Contents::Shadow))?;
    device.write_buffer(&buffer, 0, &[1u32, 2])?;
    let mut list = device.record("clear");
    list.clear_buffer(buffer.slice(4..));
    device.submit([list.finish()?])?;
    device.switch_to("gl")?;
    assert_eq!(device.read_buffer(&buffer)?.wait_as::<u32>()?, [1, 0]);

    device.inject_fault(Fault::DeviceLost, 0);
    assert!(device.read_buffer(&buffer).is_err());
    assert_eq!(device.recover()?.lost_buffers, std::slice::from_ref(&buffer));
    assert_eq!(device.read_buffer(&buffer)?.wait_as::<u32>()?, [1, 2]);
    Ok(())
}

#[test]
fn a_device_that_could_not_recover_stays_lost() -> Result<()> {
    let root = Root::new();
    // SAFETY: the workspace's own plugin.
    unsafe { root.load(rhi_testing::plugin("null")) }?;
    let device = root.open(&DeviceDesc::new().backend("null"))?;
    let buffer = device.create_buffer_with("kept", BufferUsage::VERTEX, &[1u32])?;
    let shader = device.create_shader(ShaderDesc::wgsl("@compute @workgroup_size(1) fn main() {}"))?;
    let fails_to_recover = |call| {
        device.inject_fault(Fault::DeviceLost, 0);
        device.wait_idle().unwrap_err();
        device.inject_fault(Fault::DeviceLost, call);
        device.recover().is_err()
    };
    assert!((0..10).any(fails_to_recover));

    let mut list = device.record("clear");
    list.clear_buffer(&buffer);
    let pipeline = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader));
    for error in [list.finish().err(), pipeline.err(), device.write_buffer(&buffer, 0, &[2u32]).err()] {
        assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::DeviceLost));
    }
    device.recover()?;
    device.write_buffer(&buffer, 0, &[3u32])
}
