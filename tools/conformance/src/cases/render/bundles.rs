//! Bundles. Each case also runs with the call log on, where the host makes a bundle's calls one by one.

use crate::cases::prelude::*;
use std::io;

type Body = fn(&Gpu) -> Outcome;

const COLOR: Format = Format::Rgba8Unorm;

pub fn add(cases: &mut Cases) {
    let (none, compute) = (Features::empty(), Features::COMPUTE);
    let all: [(&str, Body, Features); 6] = [
        ("in-several-passes", in_several_passes, none),
        ("between-draws", between_draws, none),
        ("transient-data", transient_data, none),
        ("sampling-an-earlier-pass", sampling_an_earlier_pass, none),
        ("from-threads", from_threads, none),
        ("indirect", indirect, compute),
    ];
    for (name, body, needs) in all {
        cases.add(name, body).needs(needs);
        let logged = move |gpu: &Gpu| {
            gpu.log_calls(io::sink());
            let outcome = body(gpu);
            gpu.stop_logging_calls();
            outcome
        };
        cases.add(format!("logged/{name}"), logged).needs(needs);
    }
}

fn of_rects(gpu: &Gpu, pipeline: &RenderPipeline, rects: &[Rect]) -> Outcome<Bundle> {
    Ok(gpu.create_bundle("rects", |pass| {
        pass.set_pipeline(pipeline);
        pass.debug_group("all", |pass| rects.iter().for_each(|rect| rect.draw(pass)));
    })?)
}

/// It outlives its pipeline's handle, and takes each pass's scissor.
fn in_several_passes(gpu: &Gpu) -> Outcome {
    let rects = [Rect::column(2, RED), Rect::row(5, GREEN)];
    let bundle = of_rects(gpu, &gpu.pipeline(&gpu.rects()?.color(COLOR))?, &rects)?;
    let targets = [gpu.target(CANVAS, COLOR)?, gpu.target(CANVAS, COLOR)?];
    for widths in [[16, 3], [1, 9]] {
        gpu.run(|list| {
            for (target, width) in targets.iter().zip(widths) {
                list.render(&[Target::clear(target, Color::TRANSPARENT)], |pass| {
                    pass.set_scissor([0, 0], [width, CANVAS[1]]);
                    pass.run_bundle(&bundle);
                });
            }
        })?;
        for (target, width) in targets.iter().zip(widths) {
            let topmost = |x, y| rects.iter().rev().find_map(|rect| rect.at(x, y));
            gpu.expect(target, EXACT, |x, y| topmost(x, y).filter(|_| x < width).unwrap_or(NOTHING))?;
        }
    }
    Ok(())
}

/// What the pass had set before a bundle must be sent again after it.
fn between_draws(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<uniform> color: vec4f;
        @fragment fn main() -> @location(0) vec4f { return color; }";
    let pipeline = gpu.pipeline(&gpu.rects_shaded(wgsl)?.color(COLOR))?;
    let group = |color: Texel| {
        gpu.group(&pipeline.bind_group_layout(0)?, &[&gpu.buffer(BufferUsage::UNIFORM, &color.map(|it| it as f32))?])
    };
    let (red, blue) = (group(RED)?, group(BLUE)?);
    let column = |pass: &mut RenderPass, group, x| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, group, &[]);
        Rect::column(x, NOTHING).draw(pass);
    };
    let inner = gpu.create_bundle("inner", |pass| column(pass, &blue, 1))?;
    let outer = gpu.create_bundle("outer", |pass| {
        column(pass, &red, 2);
        pass.run_bundle(&inner);
        column(pass, &blue, 3);
    })?;
    let empty = gpu.create_bundle("empty", |_| ())?;
    let picture = gpu.paint(COLOR, &pipeline, |pass| {
        column(pass, &red, 0);
        pass.run_bundle(&outer);
        pass.run_bundle(&empty);
        column(pass, &red, 4);
    })?;
    picture.expect(EXACT, |x, _| [RED, BLUE, RED, BLUE, RED].get(x as usize).copied().unwrap_or(NOTHING))
}

const POINTS: &str = "@group(0) @binding(0) var<uniform> row: u32;
    @vertex fn main(@location(0) x: u32) -> Point { return Point(centre(x, row), vec4u(x, row, 0, 1)); }";

/// A pipeline that draws a point in each vertex's column, and a group for its row.
fn points(gpu: &Gpu) -> Outcome<(RenderPipeline, BindGroup)> {
    let desc = gpu.points("u32", POINTS)?.vertices(VertexLayout::packed(&[(0, VertexFormat::Uint32)]));
    let pipeline = gpu.pipeline(&desc.dynamic_offset(0, 0))?;
    let group = gpu.create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(0)?).transient(0, 4))?;
    Ok((pipeline, group))
}

fn set_row(pass: &mut RenderPass, (pipeline, group): &(RenderPipeline, BindGroup), row: u32) {
    pass.set_pipeline(pipeline);
    let offset = pass.push_uniform(&row);
    pass.set_bind_group(0, group, &[offset]);
}

fn expect_points(picture: &Picture, points: &[(u32, u32)]) -> Outcome {
    picture.expect(EXACT, |x, y| if points.contains(&(x, y)) { [x, y, 0, 1].map(f64::from) } else { NOTHING })
}

fn transient_data(gpu: &Gpu) -> Outcome {
    let points = points(gpu)?;
    let bundle = gpu.create_bundle("data", |pass| {
        set_row(pass, &points, 1);
        pass.set_vertex_data(0, &[3u32, 4, 5, 6]);
        pass.draw(0..2, 0..1);
        set_row(pass, &points, 2);
        pass.set_index_data(&[3u16, 0], IndexFormat::Uint16);
        pass.draw_indexed(0..2, 0, 0..1);
    })?;
    [0, 1000].into_iter().try_for_each(|bytes_before| {
        let picture = gpu.paint(Format::Rgba32Uint, &points.0, |pass| {
            pass.push_uniform_bytes(&vec![7; bytes_before]);
            pass.run_bundle(&bundle);
            set_row(pass, &points, 7);
            pass.set_vertex_data(0, &[9u32]);
            pass.draw(0..1, 0..1);
        })?;
        expect_points(&picture, &[(3, 1), (4, 1), (6, 2), (3, 2), (9, 7)])
    })
}

/// The arguments are read when the bundle runs.
fn indirect(gpu: &Gpu) -> Outcome {
    let points = points(gpu)?;
    let columns = gpu.buffer(BufferUsage::VERTEX, &Vec::from_iter(0..16u32))?;
    let indices = gpu.buffer(BufferUsage::INDEX, &[0u32, 0, 10, 11, 12])?;
    let arguments = gpu.buffer(BufferUsage::INDIRECT | BufferUsage::STORAGE, &[0u32; 11])?;
    let call = Indirect::new(&arguments, 4).draws(2).stride(20).count(&arguments, 0);
    let of_buffers = gpu.create_bundle("buffers", |pass| {
        pass.set_vertex_buffer(0, &columns);
        set_row(pass, &points, 1);
        pass.draw_indirect(call);
        set_row(pass, &points, 2);
        pass.set_index_buffer(indices.slice(8..), IndexFormat::Uint32);
        pass.draw_indexed_indirect(call);
        set_row(pass, &points, 3);
        pass.draw_indexed(0..1, 0, 0..1);
    })?;
    let of_data = gpu.create_bundle("data", |pass| {
        pass.set_index_data(&[5u32, 6, 7], IndexFormat::Uint32);
        pass.set_vertex_buffer(0, &columns);
        set_row(pass, &points, 4);
        pass.draw_indexed_indirect(call);
    })?;
    let drawn = [(0, 0), (10, 3), (1, 1), (11, 2), (6, 4), (2, 1), (12, 2), (7, 4)];
    [1, 2].into_iter().try_for_each(|count: u32| {
        gpu.write_buffer(&arguments, 0, &[count, 1, 1, 1, 0, 0, 1, 1, 2, 0, 0])?;
        let first = gpu.buffer(BufferUsage::INDIRECT, &[1u32, 1, 0, 0])?;
        let picture = gpu.paint(Format::Rgba32Uint, &points.0, |pass| {
            set_row(pass, &points, 0);
            pass.set_vertex_buffer(0, &columns);
            pass.draw_indirect(&first);
            pass.run_bundle(&of_buffers);
            pass.run_bundle(&of_data);
        })?;
        expect_points(&picture, &drawn[..2 + 3 * count as usize])
    })
}

/// The list needs a barrier for what only the bundle uses.
fn sampling_an_earlier_pass(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var earlier: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f { return textureLoad(earlier, vec2(0), 0).gbra; }";
    let pipeline = gpu.pipeline(&gpu.cover(wgsl)?.color(COLOR))?;
    let layers = TextureDesc::new(TextureKind::D2Array, [4, 4, 3], COLOR)
        .usage(TextureUsage::SAMPLED | TextureUsage::RENDER_TARGET);
    let layers = gpu.texture(&layers)?;
    let ((source, _), (target, _)) = (gpu.image_view(&layers, 0, 1)?, gpu.image_view(&layers, 0, 2)?);
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&source])?;
    let bundle = gpu.create_bundle("swizzle", |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    gpu.run(|list| {
        list.render(&[Target::clear(&source, GREEN)], |_| ());
        list.render(&[Target::load(&target)], |pass| pass.run_bundle(&bundle));
    })?;
    gpu.expect(&layers, EXACT, |_, y| [NOTHING, GREEN, RED][y as usize / 4])
}

/// One pass, of thousands of commands that change the pipeline.
fn from_threads(gpu: &Gpu) -> Outcome {
    let swapped = gpu.rects_shaded("@fragment fn main() -> @location(0) vec4f { return rect.color.grba; }")?;
    let pipelines = [gpu.pipeline(&gpu.rects()?.color(COLOR))?, gpu.pipeline(&swapped.color(COLOR))?];
    let (device, pipelines): (&Device, _) = (gpu, &pipelines);
    let row = move |y: u32| {
        device.create_bundle("row", |pass| {
            for turn in 0..CANVAS[0] * 16 {
                let x = turn % CANVAS[0];
                pass.set_pipeline(&pipelines[((x + y) % 2) as usize]);
                Rect::new(x..x + 1, y..y + 1, if turn < CANVAS[0] * 15 { BLUE } else { RED }).draw(pass);
            }
        })
    };
    let rows = waiting::on_threads::<_, Result<Vec<_>>>(CANVAS[1], row)?;
    let picture = gpu.paint(COLOR, &pipelines[0], |pass| rows.iter().for_each(|row| pass.run_bundle(row)))?;
    picture.expect(EXACT, |x, y| if (x + y) % 2 == 0 { RED } else { GREEN })
}
