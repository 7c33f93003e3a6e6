//! The memory that lists share, the memory that a burst leaves, and the order in which objects go.

use super::mock::{Event, Mock};
use rhi::*;
use std::{collections::HashSet, ops::Range, thread, time::Duration};

const WORK: &str = "@compute @workgroup_size(1) fn main() {}";

fn list_with(device: &Device, transient_bytes: usize) -> Result<FinishedList> {
    let mut list = device.record("");
    (0..transient_bytes >> 10).for_each(|_| _ = list.push_uniform_bytes(&[1; 1 << 10]));
    list.finish()
}

/// The number of each buffer with this label that was copied into, with the bytes.
fn copies(events: &[Event], into: &str) -> Vec<(u32, Range<u64>)> {
    let copy = |event: &Event| match event {
        Event::Copy { label, number, bytes } if label == into => Some((*number, bytes.clone())),
        _ => None,
    };
    events.iter().filter_map(copy).collect()
}

/// What the backend was given while its GPU stood still.
fn while_paused(mock: &Mock, work: impl FnOnce() -> Result<()>) -> Result<Vec<Event>> {
    mock.change(|notes| (notes.is_paused, notes.events) = (true, Vec::new()));
    let outcome = work();
    let events = mock.change(|notes| {
        notes.is_paused = false;
        std::mem::take(&mut notes.events)
    });
    outcome.map(|()| events)
}

#[test]
fn no_list_waits_for_the_transient_data_of_another() -> Result<()> {
    let (mock, device) = Mock::open(DeviceDesc::new());
    // So many go round the ring several times.
    for _ in 0..8 {
        let events = while_paused(&mock, || {
            (0..3).try_for_each(|_| device.submit([list_with(&device, 1 << 20)?, list_with(&device, 512 << 10)?]))
        })?;
        let mut places = copies(&events, "transient data");
        places.sort_by_key(|(_, bytes)| bytes.start);
        assert!(places.len() == 6 && places.windows(2).all(|pair| pair[0].1.end <= pair[1].1.start), "{places:?}");
        assert!(!events.contains(&Event::WaitForReaders("transient data".into())), "{events:?}");
        device.wait_idle()?;
    }
    Ok(())
}

#[test]
fn lists_that_meet_in_the_ring_are_kept_apart() -> Result<()> {
    let (mock, device) = Mock::open(DeviceDesc::new().transient_capacity(64 << 10));
    let events = while_paused(&mock, || device.submit([list_with(&device, 64 << 10)?, list_with(&device, 64 << 10)?]))?;
    let of_ring = |event: &Event| match event {
        Event::Copy { label, bytes, .. } if label == "transient data" => Some(format!("copy to {}", bytes.start)),
        Event::WaitForReaders(label) if label == "transient data" => Some("wait".into()),
        _ => None,
    };
    assert_eq!(events.iter().filter_map(of_ring).collect::<Vec<_>>(), ["copy to 0", "wait", "copy to 0"]);
    Ok(())
}

#[test]
fn each_list_under_way_checks_its_indirect_calls_in_buffers_of_its_own() -> Result<()> {
    let (mock, device) = Mock::open(DeviceDesc::new());
    let pipeline = device.create_compute_pipeline(&ComputePipelineDesc::new(&Shader::new(ShaderDesc::wgsl(WORK))?))?;
    let arguments = device.create_buffer(&BufferDesc::new(12, BufferUsage::INDIRECT))?;
    let submit = |_| {
        let mut list = device.record("");
        list.compute(|pass| {
            pass.set_pipeline(&pipeline);
            pass.dispatch_indirect(&arguments, 0);
        });
        device.submit([list.finish()?])
    };
    let mut ever = HashSet::new();
    for _ in 0..4 {
        let events = while_paused(&mock, || (0..3).try_for_each(submit))?;
        let used: HashSet<_> = copies(&events, "indirect arguments").into_iter().map(|(number, _)| number).collect();
        assert_eq!(used.len(), 3);
        let waits = |event: &Event| matches!(event, Event::WaitForReaders(label) if label.starts_with("indirect"));
        assert!(!events.iter().any(waits), "{events:?}");
        ever.extend(used);
        device.wait_idle()?;
    }
    assert_eq!(ever.len(), 3);
    Ok(())
}

#[test]
fn the_staging_memory_of_a_burst_is_given_back() -> Result<()> {
    let (_mock, device) = Mock::open(DeviceDesc::new());
    let buffer = device.create_buffer(&BufferDesc::new(96 << 20, BufferUsage::STORAGE))?;
    let frame = || {
        device.write_buffer(&buffer, 0, &[1u32; 64])?;
        device.submit([list_with(&device, 4 << 10)?]).and_then(|()| device.wait_idle())
    };
    device.write_buffer(&buffer, 0, &vec![1u8; 96 << 20])?;
    device.read_buffer(buffer.slice(..16 << 20))?.wait()?;
    frame()?;
    assert!(device.memory_statistics().staging_bytes >= 32 << 20);

    thread::sleep(Duration::from_secs(1));
    (0..16).try_for_each(|_| frame())?;
    let left = device.memory_statistics().staging_bytes;
    assert!(left <= 1 << 20, "{left} bytes are left");
    Ok(())
}

/// The kinds are made in another order than that of their numbers, as a kind that is added later may need.
#[test]
fn a_backend_that_is_left_destroys_its_objects_newest_first() -> Result<()> {
    let (mock, device) = Mock::open(DeviceDesc::new());
    let _objects = (
        device.create_compute_pipeline(&ComputePipelineDesc::new(&Shader::new(ShaderDesc::wgsl(WORK))?))?,
        device.create_sampler(&SamplerDesc::nearest())?,
        device
            .create_buffer(&BufferDesc::new(4, BufferUsage::UNIFORM).label("buffer").contents(Contents::Transient))?,
        device.create_bind_group_layout(&[Binding::uniform(0)])?,
    );
    device.switch_to("null")?;
    device.release_idle_backends();
    let label = |event: Event| match event {
        Event::Destroy(label) => Some(label),
        _ => None,
    };
    let destroyed: Vec<_> = mock.change(|notes| notes.events.drain(..).filter_map(label).collect());
    assert_eq!(destroyed, ["group layout", "buffer", "sampler", "pipeline", "pipeline layout"]);
    Ok(())
}

#[test]
fn a_depth_or_multisampled_target_that_is_only_drawn_into_changes_no_state() -> Result<()> {
    let (mock, device) = Mock::open(DeviceDesc::new());
    let color = device.create_texture(&TextureDesc::target([4, 4], Format::Rgba8Unorm).samples(4))?;
    let depth = device.create_texture(&TextureDesc::target([4, 4], Format::Depth32Float).samples(4))?;
    let plain = device.create_texture(&TextureDesc::target([4, 4], Format::Rgba8Unorm))?;
    let transitions = |targets: &[Target]| {
        let mut list = device.record("frame");
        list.render(targets, |_| {});
        device.submit([list.finish()?])?;
        Ok::<_, Error>(
            mock.change(|notes| notes.events.drain(..).filter(|it| matches!(it, Event::Transition(_))).count()),
        )
    };
    for (targets, expected) in [
        (&[Target::clear(&color, Color::BLACK), Target::clear_depth(&depth, 1.0)][..], 0),
        (&[Target::clear(&plain, Color::BLACK)], 2),
    ] {
        // The first use defines their contents.
        transitions(targets)?;
        assert_eq!(transitions(targets)?, expected);
    }
    Ok(())
}
