//! What an adapter declares, and the device as a whole: statistics, labels, threads and a second device.

use super::prelude::*;

const THREADS: u32 = 4;

pub fn add(cases: &mut Cases) {
    cases.add("portable-limits", portable_limits);
    cases.add("portable-formats", portable_formats).needs(Features::DRAW);
    cases.add("statistics", statistics);
    cases.add("statistics-of-passes", statistics_of_passes).needs(Features::DRAW | Features::COMPUTE);
    cases.add("heaps", heaps);
    cases.add("labels", labels);
    cases.add("labels-in-passes", labels_in_passes).needs(Features::DRAW | Features::COMPUTE);
    cases.add("second-device", second_device);
    cases.add("order-of-submission", order_of_submission);
    cases.add("threads/transfers", transfers_on_threads);
    cases.add("threads/pipelines", pipelines_on_threads).needs(Features::DRAW);
    cases.add("threads/recording", recording_on_threads).needs(Features::DRAW);
}

fn portable_limits(gpu: &Gpu) -> Outcome {
    gpu.adapter().limits.entries().zip(Limits::PORTABLE.entries()).try_for_each(|((name, offered), (_, portable))| {
        let enough = if name.starts_with("min_") { offered <= portable } else { offered >= portable };
        holds(enough, format_args!("{name} is {offered}, where every backend offers {portable}"))
    })
}

/// Without this, an adapter could skip any case about a format by denying the format.
fn portable_formats(gpu: &Gpu) -> Outcome {
    let adapter = gpu.adapter();
    let storage = FormatSupport::STORAGE | FormatSupport::STORAGE_READ_WRITE;
    let excused = if adapter.features().contains(Features::COMPUTE) { FormatSupport::empty() } else { storage };
    Format::ALL.iter().filter(|format| format.channels() > 0 && format.required_features().is_empty()).try_for_each(
        |&format| {
            let lacking = portable(format) - adapter.format_support(format) - excused;
            holds(lacking.is_empty(), format_args!("{format:?} lacks {lacking:?}"))
        },
    )
}

fn statistics(gpu: &Gpu) -> Outcome {
    let gpu = gpu.open_another()?;
    let before = gpu.memory_statistics();
    let buffer = gpu.buffer(BufferUsage::empty(), &[1u8; 4096])?;
    let texture = gpu.texture(&TextureDesc::d2([16, 8], Format::Rgba8Unorm))?;
    gpu.run(|list| list.copy_buffer_to_texture(&buffer, Rows::TIGHT, &texture))?;
    let (frame, during) = (gpu.take_frame_statistics(), gpu.memory_statistics());
    same("lists, draws and uploaded bytes", &[frame.lists, frame.draws, frame.uploaded_bytes], &[1, 0, 4096])?;
    same("the bytes of textures", &[during.texture_bytes - before.texture_bytes], &[512])?;
    holds(during.buffer_bytes >= before.buffer_bytes + 4096, "the buffer's bytes are not counted")?;
    let reserved = during.reserved_bytes;
    holds(reserved == 0 || reserved >= 4096 + 512, format_args!("only {reserved} bytes are reserved"))?;
    drop(texture);
    waiting::idle(&gpu)?;
    same("the bytes of textures afterwards", &[gpu.memory_statistics().texture_bytes], &[before.texture_bytes])
}

/// A driver may count other programs too, so only bounds can be checked.
fn heaps(gpu: &Gpu) -> Outcome {
    const BYTES: u64 = 24 << 20;
    let before = gpu.memory_heaps()?;
    let _buffer = gpu.create_buffer(&BufferDesc::new(BYTES, BufferUsage::VERTEX))?;
    let heaps = gpu.memory_heaps()?;
    let places = |heaps: &Heaps| Vec::from_iter(heaps.iter().map(|heap| heap.is_device_local));
    same("which heaps are local", &places(&heaps), &places(&before))?;
    let (main, used) = (heaps.main(), heaps.iter().map(|heap| heap.usage).sum::<u64>());
    holds(main.is_device_local && main.budget.is_none_or(|budget| budget > BYTES), format_args!("{heaps:?}"))?;
    holds((BYTES..1 << 48).contains(&used), format_args!("{used} bytes are in use, with a buffer of {BYTES}"))
}

fn statistics_of_passes(gpu: &Gpu) -> Outcome {
    let pipeline = gpu.pipeline(&gpu.rects()?.color(Format::Rgba8Unorm))?;
    let (kernel, target) =
        (gpu.kernel("@compute @workgroup_size(1) fn main() {}")?, gpu.target(CANVAS, Format::Rgba8Unorm)?);
    gpu.take_frame_statistics();
    gpu.run(|list| {
        list.render(&[Target::clear(&target, NOTHING)], |pass| {
            pass.set_pipeline(&pipeline);
            (0..3).for_each(|x| Rect::column(x, RED).draw(pass));
        });
        list.compute(|pass| {
            pass.set_pipeline(&kernel);
            (0..5).for_each(|_| pass.dispatch([1; 3]));
        });
    })?;
    let counts =
        [(); 2].map(|()| gpu.take_frame_statistics()).map(|frame| [frame.passes, frame.draws, frame.dispatches]);
    same("the passes, draws and dispatches of two frames", &counts, &[[2, 3, 5], [0; 3]])
}

/// Text that a C string, a format string or a fixed buffer would choke on.
fn awkward_labels() -> [String; 4] {
    [String::new(), "größe ❤ %s%n".into(), "cut\0short".into(), "❤".repeat(3000)]
}

fn labels(gpu: &Gpu) -> Outcome {
    awkward_labels().into_iter().try_for_each(|label| {
        let source = gpu.create_buffer_with(&label, BufferUsage::empty(), &[1u8, 2, 3, 4])?;
        let texture = gpu.texture(&TextureDesc::d2([1, 1], Format::Rgba8Uint).label(&label))?;
        let mut list = gpu.record(&label);
        list.debug_group(&label, |list| {
            list.debug_marker(&label);
            list.debug_group("inner", |list| list.copy_buffer_to_texture(&source, Rows::TIGHT, &texture));
        });
        gpu.submit([list.finish()?])?;
        gpu.expect(&texture, EXACT, |_, _| [1.0, 2.0, 3.0, 4.0])
    })
}

fn labels_in_passes(gpu: &Gpu) -> Outcome {
    let [_, label, ..] = awkward_labels();
    let pipeline = gpu.pipeline(&gpu.rects()?.color(Format::Rgba8Unorm).label(&label))?;
    let target = gpu.target(CANVAS, Format::Rgba8Unorm)?;
    gpu.run(|list| {
        list.debug_group("frame", |list| {
            list.compute(|pass| pass.debug_group(&label, |pass| pass.debug_marker(&label)));
            list.render(&[Target::clear(&target, NOTHING)], |pass| {
                pass.debug_group(&label, |pass| pass.set_pipeline(&pipeline));
                pass.debug_marker(&label);
                pass.debug_group("draw", |pass| Rect::all(GREEN).draw(pass));
            });
        })
    })?;
    gpu.expect(&target, EXACT, |_, _| GREEN)
}

fn second_device(gpu: &Gpu) -> Outcome {
    let desc = TextureDesc::d2([5, 3], Format::Rgba8Unorm);
    let other = gpu.open_another()?;
    let (ours, theirs) = (Image::noise(gpu, &desc, 1)?, Image::noise(&other, &desc, 2)?);
    theirs.check(&other)?;
    same("the second device's debug reports", &other.take_debug_reports(), &[])?;
    drop((other, theirs));
    ours.check(gpu)
}

fn order_of_submission(gpu: &Gpu) -> Outcome {
    let desc = TextureDesc::d2([5, 3], Format::Rgba8Unorm);
    let (first, middle, mut last) = (Image::noise(gpu, &desc, 1)?, gpu.texture(&desc)?, Image::blank(gpu, &desc)?);
    let (mut later, mut earlier, mut never) = (gpu.record("later"), gpu.record("earlier"), gpu.record("never"));
    later.copy_texture(&middle, &last.texture);
    earlier.copy_texture(&first.texture, &middle);
    never.copy_texture(&last.texture, &first.texture);
    drop(never.finish()?);
    let later = later.finish()?;
    gpu.submit([earlier.finish()?, later])?;
    last.set(last.whole(0), &first.get(first.whole(0)));
    last.check(gpu)
}

fn on_threads<T: Send>(work: impl Fn(u32) -> Outcome<T> + Sync) -> Outcome<Vec<T>> {
    waiting::on_threads(THREADS, work)
}

fn transfers_on_threads(gpu: &Gpu) -> Outcome {
    let desc = TextureDesc::d2([9, 5], Format::Rgba8Unorm);
    let round = |seed| {
        let (bytes, mut image) = (noise::bytes(9 * 5 * 4, seed), Image::blank(gpu, &desc)?);
        let buffer = gpu.buffer(BufferUsage::empty(), &bytes)?;
        gpu.run(|list| list.copy_buffer_to_texture(&buffer, Rows::TIGHT, &image.texture))?;
        image.set(image.whole(0), &bytes);
        image.check(gpu)
    };
    on_threads(|thread| (0..20).try_for_each(|number| round(thread * 20 + number))).map(drop)
}

fn pipelines_on_threads(gpu: &Gpu) -> Outcome {
    let draw = |thread| {
        let wgsl = format!("@fragment fn main() -> @location(0) u32 {{ return {thread} + 1; }}");
        gpu.expect(&gpu.shade([4, 4], Format::R32Uint, &wgsl, &[])?, EXACT, |_, _| red(thread + 1))
    };
    // A backend may compile in another way once some thread draws.
    draw(THREADS)?;
    on_threads::<()>(draw).map(drop)
}

fn recording_on_threads(gpu: &Gpu) -> Outcome {
    let pipeline = gpu.pipeline(&gpu.rects()?.color(Format::R32Float))?;
    let target = gpu.target(CANVAS, Format::R32Float)?;
    // Each list paints over part of the one before it.
    let lists = on_threads(|thread| {
        let mut list = gpu.record("thread");
        list.render(&[Target::load(&target)], |pass| {
            pass.set_pipeline(&pipeline);
            (thread * 4..CANVAS[0]).for_each(|x| Rect::column(x, red(thread * 100 + x)).draw(pass));
        });
        Ok(list.finish()?)
    })?;
    gpu.submit(lists)?;
    gpu.expect(&target, EXACT, |x, _| red(x / 4 * 100 + x))
}
