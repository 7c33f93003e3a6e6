//! Capturing, and replaying what was captured.

use crate::{
    setup::{self, BACKENDS, assert_silent, open},
    tour::Tour,
    world::World,
};
use rhi::{
    replay::{Capture, Replay, ResourceObject},
    *,
};
use std::{fs, io::Cursor};
use tempfile::NamedTempFile;

/// The capture of some frames of what `run` does.
pub fn captured(device: &Device, frames: &str, run: impl FnOnce() -> Result<()>) -> Vec<u8> {
    let file = NamedTempFile::new().unwrap();
    device.capture(&CaptureDesc::new(file.path()).parse_frames(frames).unwrap()).unwrap();
    run().unwrap();
    assert!(device.finish_capture().unwrap().is_some());
    fs::read(file).unwrap()
}

pub fn replay_on(backend: &str, bytes: &[u8]) -> Result<Replay> {
    let capture = Capture::read(Cursor::new(bytes.to_vec()))?;
    let device = capture.open_device(&setup::root(), &setup::desc(backend))?;
    Ok(Replay::new(capture, &device))
}

fn frames_of(replay: &mut Replay) -> Result<Vec<Vec<u8>>> {
    let mut frames = Vec::new();
    while let Some(picture) = replay.next_frame()? {
        frames.push(replay.device().read_texture(&picture)?.wait()?);
    }
    Ok(frames)
}

/// What the last of the replay's buffers with this label holds.
fn buffer(replay: &Replay, label: &str) -> Vec<u8> {
    let found = replay.resources().into_iter().rev().find_map(|resource| match resource.object {
        ResourceObject::Buffer(buffer) if buffer.label() == label => Some(buffer),
        _ => None,
    });
    replay.device().read_buffer(&found.unwrap()).unwrap().wait().unwrap()
}

#[test]
fn every_call_replays_bit_for_bit_on_its_own_backend() -> Result<()> {
    for backend in BACKENDS {
        let Some(device) = open(backend) else { return Ok(()) };
        let (tour, mut frames) = (Tour::new(&device)?, Vec::new());
        let bytes =
            captured(&device, "1..3", || (0..4).try_for_each(|n| tour.frame(n).map(|frame| frames.push(frame))));
        let mut replay = replay_on(backend, &bytes)?;
        assert_eq!(frames_of(&mut replay)?, frames[1..3], "on {backend}");
        assert_silent(replay.device());
    }
    Ok(())
}

#[test]
fn a_capture_from_mid_run_holds_every_kind_of_resource() -> Result<()> {
    let Some(device) = open(BACKENDS[0]) else { return Ok(()) };
    let world = World::new(&device)?;
    (0..5).try_for_each(|number| world.frame(number))?;
    let mut state = Vec::new();
    let bytes = captured(&device, "..", || world.frame(5).and_then(|()| world.state()).map(|read| state = read));
    for backend in BACKENDS {
        let mut replay = replay_on(backend, &bytes)?;
        assert!(replay.next_frame()?.is_none());
        for (label, expected) in state.iter().filter(|(label, _)| ["cells", "samples"].contains(&&**label)) {
            assert!(buffer(&replay, label) == *expected, "{label} on {backend}");
        }
        assert_silent(replay.device());
    }
    Ok(())
}

#[test]
fn a_capture_follows_an_earlier_list_a_switch_and_a_loss() -> Result<()> {
    let Some(device) = open("vulkan") else { return Ok(()) };
    let world = World::new(&device)?;
    let passing = BufferDesc::new(4, BufferUsage::VERTEX).label("passing").contents(Contents::Transient);
    let (passing, early) = (device.create_buffer(&passing)?, world.record(0)?);
    let mut moments = Vec::new();
    let mut end_frame = || {
        moments.push([device.read_buffer(&world.cells)?.wait()?, device.read_buffer(&passing)?.wait()?]);
        device.end_frame(&world.picture)
    };
    let bytes = captured(&device, "..", || {
        device.submit([early])?;
        device.write_buffer(&passing, 0, &[1u32])?;
        end_frame()?;
        device.switch_to("gl")?;
        world.frame(1)?;
        end_frame()?;
        device.inject_fault(Fault::DeviceLost, 0);
        assert!(device.wait_idle().is_err());
        device.recover()?;
        world.frame(2)?;
        end_frame()
    });
    let mut replay = replay_on("vulkan", &bytes)?;
    for moment in moments {
        assert!(replay.next_frame()?.is_some());
        assert_eq!([buffer(&replay, "cells"), buffer(&replay, "passing")], moment);
    }
    Ok(())
}

#[test]
fn a_capture_has_the_code_that_a_reloaded_shader_ran() -> Result<()> {
    let Some(device) = open("vulkan") else { return Ok(()) };
    let adding = |amount: u32| {
        ShaderDesc::wgsl(format!(
            "@group(0) @binding(0) var<storage, read_write> sum: u32;
             @compute @workgroup_size(1) fn main() {{ sum += {amount}; }}"
        ))
    };
    let (shader, sum) =
        (device.create_shader(adding(1))?, device.create_buffer_with("sum", BufferUsage::STORAGE, &[0])?);
    let pipeline = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
    let group = device.create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(0)?).buffer(0, &sum))?;
    let add = || {
        let mut list = device.record("add");
        list.compute(|pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch([1; 3]);
        });
        device.submit([list.finish()?])
    };
    let bytes =
        captured(&device, "..", || add().and_then(|()| device.reload_shader(&shader, adding(10))).and_then(|()| add()));
    let mut replay = replay_on("gl", &bytes)?;
    replay.next_frame()?;
    assert_eq!(buffer(&replay, "sum"), 11u32.to_le_bytes());
    Ok(())
}

#[test]
fn the_frames_before_a_crash_replay() -> Result<()> {
    let Some(device) = open("vulkan") else { return Ok(()) };
    let (tour, file) = (Tour::new(&device)?, NamedTempFile::new().unwrap());
    device.capture(&CaptureDesc::new(file.path()))?;
    let frames = [tour.frame(0)?, tour.frame(1)?];
    // What is on the disk now is what a crash would leave.
    let mut replay = replay_on("vulkan", &fs::read(&file).unwrap())?;
    for frame in frames {
        let picture = replay.next_frame()?.unwrap();
        assert_eq!(replay.device().read_texture(&picture)?.wait()?, frame);
    }
    assert!(replay.next_frame().unwrap_err().to_string().contains("cut short"));
    Ok(())
}

#[test]
fn a_replay_drops_what_the_program_dropped() -> Result<()> {
    let device = setup::root().open(&setup::desc("null"))?;
    let picture = device.create_texture(&TextureDesc::target([1, 1], Format::R8Unorm))?;
    let frame = |_| {
        let scrap = device.create_buffer(&BufferDesc::new(1 << 20, BufferUsage::VERTEX))?;
        device
            .write_buffer(&scrap, 0, &[1u32])
            .and_then(|()| device.wait_idle())
            .and_then(|()| device.end_frame(&picture))
    };
    let bytes = captured(&device, "..", || (0..100).try_for_each(frame));
    let mut replay = Replay::new(Capture::read(Cursor::new(bytes))?.memory_limit(3 << 20), &device);
    assert_eq!(frames_of(&mut replay)?.len(), 100);
    Ok(())
}

#[test]
fn native_shaders_are_refused_unless_allowed() -> Result<()> {
    let Some(device) = open("gl") else { return Ok(()) };
    let code = "#version 430\nlayout(local_size_x = 1) in; void main() {}";
    let layout = ShaderDesc::wgsl("@compute @workgroup_size(1) fn main() {}");
    // SAFETY: the code does nothing.
    let shader = unsafe { device.create_native_shader("gl-glsl", code, layout) }?;
    let pipeline = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
    let bytes = captured(&device, "..", || {
        let mut list = device.record("native");
        list.compute(|pass| pass.set_pipeline(&pipeline));
        device.submit([list.finish()?])
    });
    let capture = || Capture::read(Cursor::new(bytes.clone()));
    let error = Replay::new(capture()?, &device).next_frame().unwrap_err();
    assert!(error.kind() == ErrorKind::Capture && error.to_string().contains("native"), "{error}");
    // SAFETY: as above.
    Replay::new(unsafe { capture()?.allow_native_shaders() }, &device).next_frame()?;
    Replay::new(capture()?.skip_native_shaders(), &setup::root().open(&setup::desc("null"))?).next_frame().map(drop)
}

#[test]
fn a_capture_that_cannot_be_made_says_why() -> Result<()> {
    let (device, folder) = (setup::root().open(&setup::desc("null"))?, tempfile::tempdir().unwrap());
    let error = device.capture(&CaptureDesc::new(folder.path().join("absent/a.rhicap"))).unwrap_err();
    assert!(error.to_string().contains("absent"), "{error}");
    for frames in ["", "x", "5..5", "7..2", "-1", "1...3"] {
        assert!(CaptureDesc::new("a").parse_frames(frames).is_err(), "{frames}");
    }
    let late = CaptureDesc::new(folder.path().join("late ü.rhicap")).parse_frames(" 9 .. ")?;
    device.capture(&late)?;
    assert_eq!(device.capture(&late).unwrap_err().rule(), Some(Rule::Usage));
    assert!(device.finish_capture().unwrap_err().to_string().contains("frame 9"));
    assert!(!late.path.exists());
    Ok(())
}
