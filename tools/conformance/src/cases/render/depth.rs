//! The depth test, and the depth that is stored.

use crate::cases::prelude::*;

const FORMAT: Format = Format::Depth32Float;

/// A name, a bias, and what it adds to a depth from 0.5 to 1 that rises by 1/64 a pixel. A step there is 2⁻²⁴.
const BIASES: [(&str, DepthBias, f64); 5] = [
    ("constant", DepthBias { constant: 1 << 18, slope: 0.0, clamp: 0.0 }, 1.0 / 64.0),
    ("negative", DepthBias { constant: -1 << 18, slope: 0.0, clamp: 0.0 }, -1.0 / 64.0),
    ("slope", DepthBias { constant: 0, slope: 3.0, clamp: 0.0 }, 3.0 / 64.0),
    ("clamped", DepthBias { constant: 0, slope: 8.0, clamp: 0.01 }, 0.01),
    ("clamped-below", DepthBias { constant: -1 << 20, slope: 0.0, clamp: -0.01 }, -0.01),
];

pub fn add(cases: &mut Cases) {
    for &test in Compare::ALL {
        cases.add(format!("test/{test:?}"), move |gpu| compare(gpu, FORMAT, test, true));
    }
    for format in texel::depth_stencil_formats().filter(|format| format.has_depth() && *format != FORMAT) {
        let case = move |gpu: &Gpu| compare(gpu, format, Compare::Less, true);
        cases.add(format!("test/{format:?}"), case).needs(format.required_features());
    }
    cases.add("test/without-writing", |gpu| compare(gpu, FORMAT, Compare::Greater, false));
    cases.add("clipped", |gpu| outside_the_range(gpu, false));
    cases.add("clamped", |gpu| outside_the_range(gpu, true)).needs(Features::DEPTH_CLAMP);
    cases.add("viewport-range", viewport_range);
    cases.add("reversed-keeps-precision", reversed).needs(Features::CLIP_CONTROL);
    cases.add("from-the-fragment-stage", from_fragment);
    cases.add("discard", discard);
    for (name, bias, added) in BIASES {
        cases.add(format!("bias/{name}"), move |gpu| biased(gpu, bias, added));
    }
    cases.add("bias/Depth16Unorm", biased_in_16_bits);
}

/// The depths that a pass with no colour target leaves, having started at 1.
fn stored(gpu: &Gpu, desc: RenderPipelineDesc, record: impl FnOnce(&mut RenderPass)) -> Outcome<Picture> {
    let (pipeline, depth) = (gpu.pipeline(&desc.depth(FORMAT, Compare::Always))?, gpu.target(CANVAS, FORMAT)?);
    gpu.render(&[Target::clear_depth(&depth, 1.0)], |pass| {
        pass.set_pipeline(&pipeline);
        record(pass);
    })?;
    gpu.aspect(&depth, Aspect::Depth, Format::R32Float)
}

fn across(x: u32) -> f64 {
    (f64::from(x) + 0.5) / 16.0
}

fn compare(gpu: &Gpu, format: Format, test: Compare, write: bool) -> Outcome {
    let pipeline = gpu.pipeline(&gpu.rects()?.color(Format::Rgba8Unorm).depth(format, test).depth_write(write))?;
    let (color, depth) = (gpu.target(CANVAS, Format::Rgba8Unorm)?, gpu.target(CANVAS, format)?);
    // Only a float is sure to store a clear and a draw at the same depth alike.
    let new = |x: u32| [0.25, if format == FORMAT { 0.5 } else { 0.49 }, 0.75][x as usize % 3];
    gpu.render(&[Target::clear(&color, RED), Target::clear_depth(&depth, 0.5)], |pass| {
        pass.set_pipeline(&pipeline);
        (0..16).for_each(|x| Rect::column(x, GREEN).depth(new(x)).draw(pass));
    })?;
    gpu.expect(&color, EXACT, |x, _| if passes(test, new(x), 0.5) { GREEN } else { RED })?;
    gpu.depths(&depth)?.expect(DEPTH_STEP, |x, _| red(if write && passes(test, new(x), 0.5) { new(x) } else { 0.5 }))
}

fn outside_the_range(gpu: &Gpu, clamp: bool) -> Outcome {
    let picture = stored(gpu, gpu.rects_shaded("")?.depth_clamp(clamp), |pass| {
        pass.set_viewport([0.0; 2], [16.0, 8.0], 0.0..0.5);
        Rect::all(NOTHING).sloped(-0.5, 1.5).draw(pass);
    })?;
    picture.expect(1e-6, |x, _| {
        let depth = across(x) * 2.0 - 0.5;
        red(if clamp || (0.0..1.0).contains(&depth) { depth.clamp(0.0, 1.0) / 2.0 } else { 1.0 })
    })
}

fn viewport_range(gpu: &Gpu) -> Outcome {
    let picture = stored(gpu, gpu.rects_shaded("")?, |pass| {
        Rect::new(0..16, 0..4, NOTHING).sloped(0.0, 1.0).draw(pass);
        pass.set_viewport([0.0; 2], [16.0, 8.0], 0.25..0.75);
        Rect::new(0..16, 4..8, NOTHING).sloped(0.0, 1.0).draw(pass);
    })?;
    picture.expect(1e-6, |x, y| red(if y < 4 { across(x) } else { 0.25 + across(x) / 2.0 }))
}

fn reversed(gpu: &Gpu) -> Outcome {
    if gpu.adapter().support(Features::CLIP_CONTROL) != Support::Native {
        return Err(Stop::Lacks("native CLIP_CONTROL".into()));
    }
    let far = |x: u32| 1e-12 * (x + 1) as f32;
    let draw = |pass: &mut RenderPass| (0..16).for_each(|x| Rect::column(x, NOTHING).depth(far(x)).draw(pass));
    stored(gpu, gpu.rects_shaded("")?, draw)?.expect(1e-16, |x, _| red(far(x)))
}

fn from_fragment(gpu: &Gpu) -> Outcome {
    let wgsl =
        "@fragment fn main(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 { return at.z + at.y / 32; }";
    let picture = stored(gpu, gpu.rects_shaded(wgsl)?, |pass| Rect::all(NOTHING).depth(0.25).draw(pass))?;
    picture.expect(1e-6, |_, y| red(0.25 + across(y) / 2.0))
}

fn discard(gpu: &Gpu) -> Outcome {
    let wgsl = "@fragment fn main(@builtin(position) at: vec4f) { if at.x < at.y { discard; } }";
    let picture = stored(gpu, gpu.rects_shaded(wgsl)?, |pass| Rect::all(NOTHING).depth(0.25).draw(pass))?;
    picture.expect(1e-6, |x, y| red(if x < y { 1.0 } else { 0.25 }))
}

/// A step is the least difference that is sure to be kept. Vulkan lets that be up to twice the format's own.
fn biased_in_16_bits(gpu: &Gpu) -> Outcome {
    let (format, bias) = (Format::Depth16Unorm, DepthBias { constant: 4096, slope: 0.0, clamp: 0.0 });
    let pipeline = gpu.pipeline(&gpu.rects_shaded("")?.depth(format, Compare::Always).depth_bias(bias))?;
    let depth = gpu.target(CANVAS, format)?;
    gpu.render(&[Target::clear_depth(&depth, 1.0)], |pass| {
        pass.set_pipeline(&pipeline);
        Rect::new(0..16, 0..8, NOTHING).depth(0.25).draw(pass);
    })?;
    gpu.aspect(&depth, Aspect::Depth, Format::R16Unorm)?.expect(0.5 / 16.0 + 1e-4, |_, _| red(0.25 + 1.5 / 16.0))
}

/// The lower half is drawn afterwards without a bias, which must not linger.
fn biased(gpu: &Gpu, bias: DepthBias, added: f64) -> Outcome {
    let plain = gpu.pipeline(&gpu.rects_shaded("")?.depth(FORMAT, Compare::Always))?;
    let picture = stored(gpu, gpu.rects_shaded("")?.depth_bias(bias), |pass| {
        Rect::new(0..16, 0..4, NOTHING).sloped(0.625, 0.875).draw(pass);
        pass.set_pipeline(&plain);
        Rect::new(0..16, 4..8, NOTHING).sloped(0.625, 0.875).draw(pass);
    })?;
    picture.expect(1e-5, |x, y| red(0.625 + across(x) / 4.0 + if y < 4 { added } else { 0.0 }))
}
