//! Queries of every kind.

use crate::cases::prelude::*;
use std::time::Duration;
use web_time::Instant;

const COUNT: &str = "@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
    @compute @workgroup_size(8) fn main() { atomicAdd(&count, 1); }";

pub fn add(cases: &mut Cases) {
    cases.add("occlusion", occlusion).needs(Features::DRAW);
    cases.add("immediates-before-occlusion", immediates_before_occlusion).needs(Features::DRAW);
    cases.add("timestamps", timestamps).needs(Features::TIMESTAMPS);
    cases.add("clocks", clocks).needs(Features::TIMESTAMPS);
    cases.add("timestamps-in-passes", timestamps_in_passes).needs(Features::TIMESTAMPS | Features::PASS_TIMESTAMPS);
    cases.add("exact-occlusion", exact_occlusion).needs(Features::DRAW | Features::EXACT_OCCLUSION);
    for (name, dispatches) in [("draw-statistics/alone", false), ("draw-statistics/after-dispatch", true)] {
        cases.add(name, move |gpu| draw_statistics(gpu, dispatches)).needs(Features::PIPELINE_STATISTICS);
    }
    cases.add("dispatch-statistics", dispatch_statistics).needs(Features::COMPUTE | Features::PIPELINE_STATISTICS);
}

/// The set is used again with the results turned round, in the same list and in another.
fn occlusion(gpu: &Gpu) -> Outcome {
    let pipeline =
        gpu.pipeline(&gpu.rects_shaded("")?.depth(Format::Depth32Float, Compare::Less).depth_write(false))?;
    let (depth, set) =
        (gpu.target(CANVAS, Format::Depth32Float)?, gpu.create_query_set("seen", QueryKind::Occlusion, 6)?);
    let pass = |list: &mut CommandList, near: f32| {
        list.render(&[Target::clear_depth(&depth, 0.5)], |pass| {
            pass.set_pipeline(&pipeline);
            pass.occlusion_query(&set, 4, |pass| Rect::new(3..4, 2..3, NOTHING).depth(near).draw(pass));
            Rect::all(NOTHING).draw(pass);
            pass.occlusion_query(&set, 0, |pass| Rect::all(NOTHING).depth(1.0 - near).draw(pass));
            pass.occlusion_query(&set, 1, |_| {});
            pass.set_scissor([0, 0], [2, 2]);
            pass.occlusion_query(&set, 3, |pass| Rect::column(9, NOTHING).draw(pass));
        })
    };
    let seen = |results| Outcome::Ok(Vec::from_iter(gpu.read::<u64>(results)?.into_iter().map(|result| result != 0)));
    let (last, first) = ([false, false, false, false, true, false], [true, false, false, false, false, false]);
    let earlier = gpu.create_buffer(&BufferDesc::new(48, BufferUsage::empty()))?;
    gpu.run(|list| {
        pass(list, 0.25);
        list.copy_buffer(set.results(), &earlier, 0);
        pass(list, 0.75);
    })?;
    same("the first pass", &seen(&earlier)?, &last)?;
    same("the second pass", &seen(set.results())?, &first)?;
    gpu.run(|list| pass(list, 0.25))?;
    same("the next list", &seen(set.results())?, &last)
}

fn immediates_before_occlusion(gpu: &Gpu) -> Outcome {
    let wgsl = "var<immediate> color: vec4f; @fragment fn main() -> @location(0) vec4f { return color; }";
    let pipeline = gpu.pipeline(&gpu.cover(wgsl)?.color(Format::Rgba8Unorm))?;
    let set = gpu.create_query_set("seen", QueryKind::Occlusion, 1)?;
    let picture = gpu.paint(Format::Rgba8Unorm, &pipeline, |pass| {
        pass.set_immediates(&[0f32, 0.0, 1.0, 1.0]);
        pass.occlusion_query(&set, 0, |pass| pass.draw(0..3, 0..1));
    })?;
    picture.expect(EXACT, |_, _| BLUE)
}

fn timestamps(gpu: &Gpu) -> Outcome {
    let set = gpu.create_query_set("times", QueryKind::Timestamp, 4)?;
    let buffer = gpu.create_buffer(&BufferDesc::new(1 << 22, BufferUsage::empty()))?;
    let start = Instant::now();
    gpu.run(|list| {
        list.write_timestamp(&set, 0);
        list.clear_buffer(&buffer);
        list.write_timestamp(&set, 1);
    })?;
    waiting::idle(gpu)?;
    gpu.run(|list| list.write_timestamp(&set, 3))?;
    let ticks: Vec<u64> = gpu.read(set.results())?;
    let waited = start.elapsed().as_nanos() as f64;
    holds(ticks[0] <= ticks[1] && ticks[1] < ticks[3], format_args!("{ticks:?} do not rise"))?;
    same("the query that was never written", &ticks[2..3], &[0])?;
    let measured = (ticks[3] - ticks[0]) as f64 * f64::from(gpu.timestamp_period());
    // The two clocks need not run at quite the same rate.
    holds(measured > 0.0 && measured < waited * 2.0, format_args!("the GPU counted {measured} ns of {waited}"))
}

fn exact_occlusion(gpu: &Gpu) -> Outcome {
    for samples in [1, 4] {
        let desc = gpu.rects_shaded("")?.depth(Format::Depth32Float, Compare::Less).samples(samples);
        let (pipeline, set) = (gpu.pipeline(&desc)?, gpu.create_query_set("counted", QueryKind::ExactOcclusion, 3)?);
        let depth = gpu.texture(&TextureDesc::target(CANVAS, Format::Depth32Float).samples(samples))?;
        gpu.render(&[Target::clear_depth(&depth, 1.0)], |pass| {
            pass.set_pipeline(&pipeline);
            pass.occlusion_query(&set, 0, |pass| Rect::new(1..6, 2..5, NOTHING).depth(0.25).draw(pass));
            pass.occlusion_query(&set, 1, |pass| Rect::all(NOTHING).depth(0.5).draw(pass));
            pass.occlusion_query(&set, 2, |pass| Rect::all(NOTHING).depth(0.75).draw(pass));
        })?;
        same("the samples", &gpu.read::<u64>(set.results())?, &[15, 113, 0].map(|pixels| pixels * u64::from(samples)))?;
    }
    Ok(())
}

fn timestamps_in_passes(gpu: &Gpu) -> Outcome {
    let (set, count) = (gpu.create_query_set("times", QueryKind::Timestamp, 6)?, gpu.output(1)?);
    let (pipeline, kernel) = (gpu.pipeline(&gpu.rects()?.color(Format::Rgba8Unorm))?, gpu.kernel(COUNT)?);
    let (target, group) =
        (gpu.target(CANVAS, Format::Rgba8Unorm)?, gpu.group(&kernel.bind_group_layout(0)?, &[&count])?);
    for _ in 0..2 {
        gpu.run(|list| {
            list.write_timestamp(&set, 0);
            list.render(&[Target::clear(&target, BLUE)], |pass| {
                pass.set_pipeline(&pipeline);
                for (row, query) in [(0, 1), (1, 2)] {
                    Rect::row(row, RED).draw(pass);
                    pass.write_timestamp(&set, query);
                }
            });
            list.compute(|pass| {
                pass.set_pipeline(&kernel);
                pass.set_bind_group(0, &group, &[]);
                for query in [3, 4] {
                    pass.dispatch([1; 3]);
                    pass.write_timestamp(&set, query);
                }
            });
            list.write_timestamp(&set, 5);
        })?;
        let ticks: Vec<u64> = gpu.read(set.results())?;
        holds(ticks.is_sorted() && ticks[0] < ticks[5], format_args!("{ticks:?} do not rise"))?;
    }
    gpu.expect(&target, EXACT, |_, y| if y < 2 { RED } else { BLUE })?;
    same("the invocations", &gpu.read::<u32>(&count)?, &[4 * 8])
}

/// The APIs let a GPU shade a vertex again, and count helpers among the fragments.
fn draw_statistics(gpu: &Gpu, dispatches: bool) -> Outcome {
    let wgsl = "@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return clip(vec2f(2 + f32(i / 2) * 8.5, f32(i % 2) * 8), 0);
        }
        @fragment fn main() -> @location(0) vec4f { return vec4f(1); }";
    let pipeline = gpu.pipeline(&gpu.on_canvas(wgsl)?.color(Format::Rgba8Unorm))?;
    let set = gpu.create_query_set("work", QueryKind::Statistics, 3)?;
    let (target, kernel) =
        (gpu.target(CANVAS, Format::Rgba8Unorm)?, gpu.kernel("@compute @workgroup_size(1) fn main() {}")?);
    for draws in [3, 1] {
        gpu.run(|list| {
            if dispatches {
                list.compute(|pass| {
                    pass.set_pipeline(&kernel);
                    pass.dispatch([1; 3]);
                });
            }
            list.render(&[Target::clear(&target, Color::TRANSPARENT)], |pass| {
                pass.set_pipeline(&pipeline);
                pass.statistics_query(&set, 2, |pass| (0..draws).for_each(|_| pass.draw(0..3, 0..1)));
                pass.draw(0..3, 0..7);
                pass.statistics_query(&set, 1, |_| {});
            });
        })?;
        let results: Vec<[u64; 5]> = gpu.read(set.results())?;
        same("the queries with no draw", &results[..2], &[[0; 5]; 2])?;
        let [vertices, before, after, fragments, computed] = results[2];
        let is_near = |count: u64, least: u64| (least * draws..=least * draws * 2).contains(&count);
        // Helper invocations may count, up to the blocks of 4x4 pixels around the triangle.
        let shades = (36 * draws..=96 * draws).contains(&fragments);
        let fits = is_near(vertices, 3) && before == draws && is_near(after, 1) && shades;
        holds(fits && computed == 0, format_args!("{draws} triangles of 36 pixels count as {:?}", results[2]))?;
    }
    Ok(())
}

/// The host's own check of indirect arguments must not count.
fn dispatch_statistics(gpu: &Gpu) -> Outcome {
    let (set, count, kernel) =
        (gpu.create_query_set("work", QueryKind::Statistics, 3)?, gpu.output(1)?, gpu.kernel(COUNT)?);
    let (group, arguments) =
        (gpu.group(&kernel.bind_group_layout(0)?, &[&count])?, gpu.buffer(BufferUsage::INDIRECT, &[5u32, 1, 1])?);
    gpu.run(|list| {
        list.compute(|pass| {
            pass.set_pipeline(&kernel);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch([7, 1, 1]);
            pass.statistics_query(&set, 0, |pass| {
                pass.debug_group("first", |pass| pass.dispatch([2, 3, 1]));
                pass.dispatch([1; 3]);
            });
            pass.statistics_query(&set, 1, |pass| pass.dispatch_indirect(&arguments, 0));
            pass.statistics_query(&set, 2, |_| {});
        })
    })?;
    same("the counts", &gpu.read::<[u64; 5]>(set.results())?, &[7 * 8, 5 * 8, 0].map(|count| [0, 0, 0, 0, count]))?;
    same("the invocations", &gpu.read::<u32>(&count)?, &[19 * 8])
}

/// A timestamp that is written between two moments of the processor's lies between them.
fn clocks(gpu: &Gpu) -> Outcome {
    let set = gpu.create_query_set("time", QueryKind::Timestamp, 1)?;
    let clocks = gpu.calibrate_clocks()?;
    std::thread::sleep(Duration::from_millis(20));
    let start = Instant::now();
    gpu.run(|list| list.write_timestamp(&set, 0))?;
    let (ticks, end) = (gpu.read::<u64>(set.results())?[0], Instant::now());
    // The rates of the clocks may differ by a hundredth.
    let slack = clocks.uncertainty + (end - clocks.instant) / 100;
    let written = clocks.instant_of(ticks).filter(|&at| start <= at + slack && at <= end + slack);
    holds(written.is_some(), format_args!("tick {ticks} is not from {start:?} to {end:?}, by {clocks:?}"))
}
