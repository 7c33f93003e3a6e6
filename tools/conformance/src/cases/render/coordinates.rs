//! The origin is the top left everywhere, and clip space has Y up.

use crate::cases::prelude::*;

pub fn add(cases: &mut Cases) {
    cases.add("position", position);
    cases.add("clip-space", clip_space);
    cases.add("derivatives", derivatives);
    cases.add("render-sample-read", render_sample_read);
    cases.add("viewport", |gpu| {
        viewport(
            gpu,
            1e-5,
            &[[2.0, 1.0, 8.0, 4.0], [-4.0, -2.0, 16.0, 8.0], [8.0, 4.0, 16.0, 16.0], [3.0, 3.0, 0.0, 2.0]],
        )
    });
    cases
        .add("viewport-between-pixels", |gpu| viewport(gpu, 2e-3, &[[2.25, 1.25, 8.5, 4.5], [-1.25, 0.75, 10.0, 5.5]]));
    cases.add("scissor", scissor);
    cases.add("top-left-fill-rule", fill_rule);
    for &front in FrontFace::ALL {
        for &cull in Cull::ALL {
            cases.add(format!("front-{front:?}-cull-{cull:?}"), move |gpu| facing(gpu, front, cull));
        }
    }
}

fn position(gpu: &Gpu) -> Outcome {
    let wgsl = "@fragment fn main(in: Cover) -> @location(0) vec4f { return in.position; }";
    let target = gpu.shade(CANVAS, Format::Rgba32Float, wgsl, &[])?;
    gpu.expect(&target, 1e-5, |x, y| [f64::from(x) + 0.5, f64::from(y) + 0.5, 0.0, 1.0])
}

fn clip_space(gpu: &Gpu) -> Outcome {
    let wgsl = "@fragment fn main(in: Cover) -> @location(0) vec4f { return vec4f(in.uv, 0, 1); }";
    let target = gpu.shade(CANVAS, Format::Rgba8Unorm, wgsl, &[])?;
    gpu.expect(&target, STEP, |x, y| [(f64::from(x) + 0.5) / 16.0, (f64::from(y) + 0.5) / 8.0, 0.0, 1.0])
}

fn derivatives(gpu: &Gpu) -> Outcome {
    let wgsl = "@fragment fn main(in: Cover) -> @location(0) vec4f {
        return vec4f(dpdx(in.uv.x), dpdy(in.uv.y), dpdy(in.position.y), fwidth(in.uv.x - in.uv.y));
    }";
    let target = gpu.shade(CANVAS, Format::Rgba32Float, wgsl, &[])?;
    gpu.expect(&target, 1e-5, |_, _| [1.0 / 16.0, 1.0 / 8.0, 1.0, 3.0 / 16.0])
}

/// Draws an off-centre mark, and samples it into a second target: neither step may turn it over.
fn render_sample_read(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_2d<f32>; @group(0) @binding(1) var nearest: sampler;
        @fragment fn main(in: Cover) -> @location(0) vec4f { return textureSample(image, nearest, in.uv); }";
    let (mark, first) = (Rect::new(1..6, 0..3, GREEN), gpu.target(CANVAS, Format::Rgba8Unorm)?);
    let pipeline = gpu.pipeline(&gpu.rects()?.color(Format::Rgba8Unorm))?;
    gpu.render(&[Target::clear(&first, BLUE)], |pass| {
        pass.set_pipeline(&pipeline);
        mark.draw(pass);
    })?;
    let second =
        gpu.shade(CANVAS, Format::Rgba8Unorm, wgsl, &[&first, &gpu.create_sampler(&SamplerDesc::nearest())?])?;
    [first, second].iter().try_for_each(|target| gpu.expect(target, EXACT, |x, y| mark.at(x, y).unwrap_or(BLUE)))
}

fn viewport(gpu: &Gpu, tolerance: f64, viewports: &[[f32; 4]]) -> Outcome {
    let wgsl = "@fragment fn main(in: Cover) -> @location(0) vec4f { return vec4f(in.uv, in.position.yz); }";
    let pipeline = gpu.pipeline(&gpu.cover(wgsl)?.color(Format::Rgba32Float))?;
    viewports.iter().try_for_each(|&[left, top, width, height]| {
        let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
            pass.set_viewport([left, top], [width, height], 0.25..0.5);
            pass.draw(0..3, 0..1);
        })?;
        picture.expect(tolerance, |x, y| {
            let (u, v) = ((x as f32 + 0.5 - left) / width, (y as f32 + 0.5 - top) / height);
            let inside = (0.0..1.0).contains(&u) && (0.0..1.0).contains(&v);
            if inside { [u, v, y as f32 + 0.5, 0.25].map(f64::from) } else { NOTHING }
        })
    })
}

fn scissor(gpu: &Gpu) -> Outcome {
    let pipeline = gpu.pipeline(&gpu.rects()?.color(Format::Rgba8Unorm))?;
    let scissors = [(1..6, 0..3, RED), (9..16, 5..7, GREEN), (4..4, 0..8, BLUE)];
    let picture = gpu.paint(Format::Rgba8Unorm, &pipeline, |pass| {
        for (columns, rows, color) in &scissors {
            pass.set_scissor([columns.start, rows.start], [columns.len() as u32, rows.len() as u32]);
            Rect::all(*color).draw(pass);
        }
    })?;
    picture.expect(EXACT, |x, y| {
        scissors
            .iter()
            .find(|(columns, rows, _)| columns.contains(&x) && rows.contains(&y))
            .map_or(NOTHING, |hit| hit.2)
    })
}

/// The edges pass through the centres of pixels, of which those on the top and on the left belong to the rectangle.
fn fill_rule(gpu: &Gpu) -> Outcome {
    let mut rect = Rect::all([0.25; 4]);
    rect.edges = [2.5, 1.5, 6.5, 5.5];
    let pipeline = gpu.pipeline(&gpu.rects()?.color(ColorOutput::new(Format::Rgba16Float).blend(Blend::ADD)))?;
    gpu.paint(Format::Rgba16Float, &pipeline, |pass| rect.draw(pass))?
        .expect(EXACT, |x, y| rect.at(x, y).unwrap_or(NOTHING))
}

fn facing(gpu: &Gpu, front: FrontFace, cull: Cull) -> Outcome {
    let wgsl = "@fragment fn main(@builtin(front_facing) front: bool) -> @location(0) vec4f {
        return vec4f(f32(!front), f32(front), 0, 1);
    }";
    let pipeline = gpu.pipeline(&gpu.rects_shaded(wgsl)?.color(Format::Rgba8Unorm).front_face(front).cull(cull))?;
    let picture = gpu.paint(Format::Rgba8Unorm, &pipeline, |pass| {
        Rect::new(0..8, 0..8, NOTHING).draw(pass);
        Rect::new(8..16, 0..8, NOTHING).clockwise().draw(pass);
    })?;
    picture.expect(EXACT, |x, _| match ((x < 8) == (front == FrontFace::CounterClockwise), cull) {
        (true, Cull::Front) | (false, Cull::Back) => NOTHING,
        (true, _) => GREEN,
        (false, _) => RED,
    })
}
