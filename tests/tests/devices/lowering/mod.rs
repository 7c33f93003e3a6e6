//! Tables, acceleration structures and mesh stages through switches, captures and losses.
//!
//! `cargo xtask test` runs these again on Mesa 26, where Vulkan has all three itself and OpenGL has none.

mod misuse;
mod yard;

use crate::{
    capture::{captured, replay_on},
    setup::{self, BACKENDS, assert_silent},
};
use rhi::*;
use yard::Yard;

fn open(backend: &str) -> Option<Device> {
    setup::open(backend).map(|_| setup::root().open(&yard::desc(backend)).unwrap())
}

fn lose(device: &Device) -> Result<Recovery> {
    device.inject_fault(Fault::DeviceLost, 0);
    assert!(device.wait_idle().is_err());
    device.recover()
}

#[test]
fn emulation_is_reported_and_can_be_forced() -> Result<()> {
    let (Some(vulkan), Some(gl)) = (open("vulkan"), open("gl")) else { return Ok(()) };
    let forced = setup::root().open(&yard::desc("vulkan").emulated_features(Features::RAY_QUERY))?.adapter();
    assert_eq!([gl.adapter().support(yard::FEATURES), forced.support(Features::RAY_QUERY)], [Support::Emulated; 2]);
    if vulkan.adapter().driver.contains("Mesa 26.") {
        assert_eq!(
            [vulkan.adapter().support(yard::FEATURES), forced.support(Features::BINDLESS)],
            [Support::Native; 2]
        );
    }
    Ok(())
}

#[test]
fn everything_survives_switches() -> Result<()> {
    for keep_warm in [false, true] {
        let Some(device) = open("vulkan") else { return Ok(()) };
        let yard = Yard::new(&device, Contents::Preserve)?;
        for (step, backend) in (0..).zip(BACKENDS[1..].iter().flat_map(|&other| [other, "vulkan"]).chain(["gl"])) {
            let mut early = device.record("finished before the switch");
            yard.record(&mut early, |pass| pass.draw_mesh([4, 1, 1]));
            let early = early.finish()?;
            device.switch(&SwitchDesc::new(backend).keep_warm(keep_warm))?;
            device.submit([early])?;
            assert_eq!(yard.picture()?, Yard::expected(step), "on coming to {backend}");
            yard.change(step + 1)?;
            assert_eq!(yard.frame()?, Yard::expected(step + 1), "after a change on {backend}");
        }
        assert_silent(&device);
    }
    Ok(())
}

#[test]
fn a_transient_structure_is_empty_after_a_switch() -> Result<()> {
    let Some(device) = open("vulkan") else { return Ok(()) };
    let yard = Yard::new(&device, Contents::Transient)?;
    assert_eq!(yard.frame()?, Yard::expected(0));
    device.switch_to("gl")?;
    assert!(yard.frame()?.iter().all(|[_, word, distance, _]| *word >= 100 && *distance == 0));
    yard.place_walls().and_then(|()| yard.change(1))?;
    assert_eq!(yard.frame()?, Yard::expected(1));
    Ok(())
}

#[test]
fn a_capture_from_mid_run_replays_on_every_backend() -> Result<()> {
    for from in ["vulkan", "gl"] {
        let Some(device) = open(from) else { return Ok(()) };
        let yard = Yard::new(&device, Contents::Preserve)?;
        yard.change(1)?;
        let bytes = captured(&device, "..", || {
            yard.frame().and(yard.change(2)).and(yard.place_walls()).and(yard.frame()).map(drop)
        });
        for backend in BACKENDS {
            let mut replay = replay_on(backend, &bytes)?;
            for step in 1..3 {
                let picture = replay.next_frame()?.unwrap();
                let pixels = replay.device().read_texture(&picture)?.wait_as::<[u8; 4]>()?;
                assert_eq!(pixels, Yard::expected(step), "from {from} on {backend}");
            }
            assert_silent(replay.device());
        }
    }
    Ok(())
}

#[test]
fn a_loss_keeps_shadowed_structures_and_names_the_others() -> Result<()> {
    for backend in BACKENDS {
        let Some(device) = open(backend) else { return Ok(()) };
        let (shadowed, plain) = (Yard::new(&device, Contents::Shadow)?, Yard::new(&device, Contents::Preserve)?);
        assert_eq!(shadowed.frame()?, Yard::expected(0));
        let lost = lose(&device)?.lost_structures;
        assert!(lost.len() == 2 && lost.contains(&plain.wall) && lost.contains(&plain.scene), "{lost:?}");
        assert_eq!(shadowed.frame()?, Yard::expected(0), "on {backend}");
        assert!(plain.frame()?.iter().all(|[_, _, distance, _]| *distance == 0));
        plain.place_walls().and_then(|()| plain.change(1))?;

        device.switch_to(if *backend == "gl" { "vulkan" } else { "gl" })?;
        assert_eq!([shadowed.frame()?, plain.frame()?], [0, 1].map(Yard::expected), "after {backend}");
        assert_silent(&device);
    }
    Ok(())
}

#[test]
fn a_loss_at_each_call_of_a_frame_recovers() -> Result<()> {
    let Some(device) = open("vulkan") else { return Ok(()) };
    let yard = Yard::new(&device, Contents::Shadow)?;
    for call in (0..).step_by(13) {
        assert_eq!(yard.frame()?, Yard::expected(0), "before call {call}");
        device.inject_fault(Fault::DeviceLost, call);
        let outcome = yard.change(0).and_then(|()| yard.frame());
        if device.cancel_fault() {
            assert!(outcome.is_ok() && call > 13, "a frame took {call} calls: {outcome:?}");
            break;
        }
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::DeviceLost, "call {call}");
        device.recover()?;
        yard.change(0)?;
    }
    assert_silent(&device);
    Ok(())
}

#[test]
fn what_has_left_its_slot_or_been_rebuilt_is_freed() -> Result<()> {
    for backend in ["vulkan", "gl"] {
        let Some(device) = open(backend) else { return Ok(()) };
        let yard = Yard::new(&device, Contents::Preserve)?;
        let after = |frames| {
            (0..frames).try_for_each(|_| yard.change(1).and(yard.place_walls()).and(yard.frame()).map(drop))?;
            device.wait_idle().map(|()| device.memory_statistics())
        };
        let (early, late) = (after(4)?, after(30)?);
        assert_eq!(
            (late.objects, late.buffer_bytes, late.texture_bytes),
            (early.objects, early.buffer_bytes, early.texture_bytes),
            "on {backend}"
        );
    }
    Ok(())
}
