//! `rhi-profiler` over each backend.

use crate::setup::{self, BACKENDS, assert_silent};
use rhi::*;
use rhi_profiler::{Frame, Profiler, write_chrome_trace};
use serde_json::Value;
use std::time::{Duration, Instant};

const ODD_NAME: &str = "\"sum\"\n\\ é";

fn profile(device: &Device, profiler: &Profiler) -> Result<Frame> {
    let shader = device.create_shader(ShaderDesc::wgsl("@compute @workgroup_size(8) fn main() {}"))?;
    let pipeline = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
    let target = device.create_texture(&TextureDesc::target([4, 4], Format::Rgba8Unorm))?;
    let mut list = device.record("frame");
    profiler.scope(&mut list, "all", |list| {
        list.compute(|pass| {
            pass.set_pipeline(&pipeline);
            profiler.counted_scope(pass, ODD_NAME, |pass| {
                profiler.counted_scope(pass, "inner", |pass| pass.dispatch([3, 1, 1]))
            });
        });
        std::thread::scope(|threads| _ = threads.spawn(|| profiler.cpu_scope("worker", || ())));
        list.render(&[Target::clear(&target, Color::BLACK)], |pass| profiler.scope(pass, "draws", |_| ()));
    });
    profiler.scope(&mut device.record("never submitted"), "dropped", |_| ());
    device.submit([list.finish()?])?;
    profiler.end_frame()?;
    device.wait_idle()?;
    Ok(profiler.poll()?.expect("the GPU is done"))
}

#[test]
fn scopes_nest_on_both_clocks_across_switches() -> Result<()> {
    let Some(_) = setup::open(BACKENDS[0]) else { return Ok(()) };
    let features = Features::TIMESTAMPS | Features::PASS_TIMESTAMPS | Features::PIPELINE_STATISTICS;
    let device = setup::root().open(&setup::desc(BACKENDS[0]).optional_features(features))?;
    let profiler = Profiler::new(&device);
    for (number, backend) in (0..).zip(BACKENDS) {
        device.switch_to(backend)?;
        let (frame, counts) = (profile(&device, &profiler)?, device.features().contains(Features::PIPELINE_STATISTICS));
        let shape = frame.scopes.iter().map(|it| (it.name.as_str(), it.depth, it.thread > 0, it.gpu.is_some()));
        let expected = [
            ("all", 0, false, true),
            (ODD_NAME, 1, false, true),
            ("inner", 2, false, !counts),
            ("worker", 0, true, false),
            ("draws", 1, false, true),
            ("dropped", 0, false, false),
        ];
        assert_eq!((frame.number, shape.collect::<Vec<_>>()), (number, expected.to_vec()), "on {backend}");
        let computed = [1, 2].map(|scope| frame.scopes[scope].statistics.map(|work| work.computed));
        assert_eq!(computed, [counts.then_some(24), None], "on {backend}");

        let [all, sum, draws] = [0, 1, 4].map(|scope| frame.scopes[scope].gpu.clone().unwrap());
        assert!([all.start, sum.start, sum.end, draws.start, draws.end, all.end].is_sorted(), "{frame:#?}");
        // A wrong clock is off by the machine's uptime.
        let slack = Duration::from_secs(2);
        assert!(frame.scopes[0].cpu.end < all.start + slack && all.end < Instant::now() + slack, "{frame:#?}");

        let mut text = Vec::new();
        write_chrome_trace(&mut text, &[frame]).unwrap();
        let trace: Value = serde_json::from_slice(&text).unwrap();
        let events = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == ODD_NAME);
        let tracks: Vec<_> = events.map(|event| (event["tid"].as_u64(), event["args"]["computed"].as_u64())).collect();
        assert_eq!(tracks, [(Some(0), computed[0]), (Some(1), computed[0])]);
        assert!(profiler.poll()?.is_none());
        assert_silent(&device);
    }
    Ok(())
}

#[test]
fn it_goes_without_features_keeps_few_frames_and_takes_many_scopes() -> Result<()> {
    for features in [Features::empty(), Features::TIMESTAMPS] {
        let device = setup::root().open(&DeviceDesc::new().backend("null").features(features))?;
        let profiler = Profiler::new(&device);
        for frame in 0..100 {
            profiler.set_paused(frame == 99);
            let mut list = device.record("frame");
            (0..if frame == 98 { 3000 } else { 1 }).for_each(|_| profiler.scope(&mut list, "scope", |_| ()));
            device.submit([list.finish()?])?;
            profiler.end_frame()?;
        }
        let frames = std::iter::from_fn(|| profiler.poll().transpose()).collect::<Result<Vec<_>>>()?;
        assert_eq!((frames.len(), frames[0].number, frames[63].scopes.len()), (64, 35, 3000));
    }
    Ok(())
}
