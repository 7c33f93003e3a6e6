//! Sampling where the texture, the sampler or both come from a table.

use super::table_of;
use crate::cases::{
    prelude::*,
    texture::samplers::{filtered, numbered_mips, wrapped},
};

/// A name, a texture and a sampler.
const SOURCES: [(&str, &str, &str); 3] = [
    ("both", "images[slot]", "samplers[slot]"),
    ("texture", "images[slot]", "how"),
    ("sampler", "image", "samplers[slot]"),
];

pub fn add(cases: &mut Cases) {
    for (name, image, how) in SOURCES {
        let source = format!("{image}, {how}");
        let mut add = |kind, case: fn(&Gpu, &str) -> Outcome| {
            let source = source.clone();
            cases.add(format!("sampling/{name}/{kind}"), move |gpu| case(gpu, &source));
        };
        add("filters", filters);
        add("detail", detail);
        add("gather", gather);
        cases.add(format!("sampling/{name}/border"), move |gpu| border(gpu, &source)).needs(Features::BORDER_COLORS);
    }
    cases.add("sampling/slot-for-each-pixel", slot_for_each_pixel);
}

/// `call` has `SOURCE` for the texture and the sampler.
fn sample(
    gpu: &Gpu,
    side: u32,
    texture: &Texture,
    sampler: &SamplerDesc,
    source: &str,
    call: &str,
) -> Outcome<Texture> {
    let wgsl = format!(
        "@group(0) @binding(0) var images: binding_array<texture_2d<f32>>;
        @group(0) @binding(1) var samplers: binding_array<sampler>;
        @group(0) @binding(2) var image: texture_2d<f32>;
        @group(0) @binding(3) var how: sampler;
        @fragment fn main(in: Cover) -> @location(0) vec4f {{
            let slot = u32(in.position.x) % 2;
            if in.position.x < 0 {{ return textureSampleLevel(images[0], samplers[0], in.uv, 0) + textureSampleLevel(image, how, in.uv, 0); }}
            return {};
        }}",
        call.replace("SOURCE", source)
    );
    let sampler = gpu.create_sampler(sampler)?;
    let (images, samplers) =
        (table_of(gpu, &TableDesc::textures(2), [texture; 2])?, table_of(gpu, &TableDesc::samplers(2), [&sampler; 2])?);
    gpu.shade([side; 2], Format::Rgba32Float, &wgsl, &[&images, &samplers, texture, &sampler])
}

fn noise(gpu: &Gpu, seed: u32) -> Outcome<Image> {
    Image::noise(gpu, &TextureDesc::d2([4, 4], Format::Rgba8Unorm), seed)
}

fn filters(gpu: &Gpu, source: &str) -> Outcome {
    let (image, call) = (noise(gpu, 1)?, "textureSample(SOURCE, in.uv * 3 - 1 + 1.0 / 32)");
    for (&mode, &mag) in Wrap::ALL[..3].iter().flat_map(|mode| Filter::ALL.iter().map(move |mag| (mode, mag))) {
        let min = if mag == Filter::Linear { Filter::Nearest } else { Filter::Linear };
        for (side, filter) in [(24, mag), (6, min)] {
            let sampler = SamplerDesc::nearest().mag_filter(mag).min_filter(min).wrap(mode);
            let place = |at: u32| (f64::from(at) + 0.5) * 12.0 / f64::from(side) - 3.875;
            let target = sample(gpu, side, &image.texture, &sampler, source, call)?;
            gpu.expect(&target, FILTERED, |x, y| filtered(&image, filter, mode, place(x), place(y)))?;
        }
    }
    Ok(())
}

/// The target is 4×4, so that `uv` takes mip 2.
fn detail(gpu: &Gpu, source: &str) -> Outcome {
    let call = "vec4(
        textureSample(SOURCE, in.uv).x, textureSampleBias(SOURCE, in.uv, -1.0).x,
        textureSampleGrad(SOURCE, in.uv, vec2f(0.5, 0), vec2f(0, 0.5)).x, textureSampleLevel(SOURCE, in.uv, 1.25).x)";
    let (texture, nearest) = (numbered_mips(gpu)?, SamplerDesc::nearest);
    for (sampler, levels) in [
        (nearest(), [2.0, 1.0, 3.0, 1.0]),
        (SamplerDesc::linear(), [2.0, 1.0, 3.0, 1.25]),
        (nearest().lod([2.0, 32.0]), [2.0, 2.0, 3.0, 2.0]),
        (nearest().lod([0.0, 1.0]), [1.0; 4]),
    ] {
        gpu.expect(&sample(gpu, 4, &texture, &sampler, source, call)?, FILTERED, |_, _| {
            levels.map(|level| level / 8.0)
        })?;
    }
    Ok(())
}

fn gather(gpu: &Gpu, source: &str) -> Outcome {
    let (image, call) = (noise(gpu, 2)?, "textureGather(2, SOURCE, in.uv + 0.125, vec2(1, -2))");
    let sampler = SamplerDesc::linear().wrap_axes([Wrap::Repeat, Wrap::Clamp, Wrap::Clamp]);
    gpu.expect(&sample(gpu, 4, &image.texture, &sampler, source, call)?, STEP, |x, y| {
        [[0, 1], [1, 1], [1, 0], [0, 0]].map(|[right, down]| {
            image.texel(
                0,
                [wrapped(Wrap::Repeat, x as i32 + 1 + right, 4), wrapped(Wrap::Clamp, y as i32 - 2 + down, 4), 0],
            )[2]
        })
    })
}

fn border(gpu: &Gpu, source: &str) -> Outcome {
    let image = noise(gpu, 3)?;
    for (&color, outside) in BorderColor::ALL.iter().zip([NOTHING, red(0), [1.0; 4]]) {
        let (sampler, call) = (SamplerDesc::nearest().border(color), "textureSampleLevel(SOURCE, in.uv * 2 - 0.5, 0)");
        gpu.expect(&sample(gpu, 8, &image.texture, &sampler, source, call)?, STEP, |x, y| match (x, y) {
            (2..6, 2..6) => image.texel(0, [x - 2, y - 2, 0]),
            _ => outside,
        })?;
    }
    Ok(())
}

/// The last sampler's slot is empty.
fn slot_for_each_pixel(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var images: binding_array<texture_2d<f32>>;
        @group(0) @binding(1) var samplers: binding_array<sampler>;
        fn tap(image: texture_2d<f32>, how: sampler, uv: vec2f) -> vec4f { return textureSample(image, how, uv); }
        @fragment fn main(in: Cover) -> @location(0) vec4f {
            return tap(images[u32(in.position.x) % 3], samplers[u32(in.position.y) % 3], in.uv * 2);
        }";
    let images = [noise(gpu, 4)?, noise(gpu, 5)?, noise(gpu, 6)?];
    let ways = [(Filter::Linear, Wrap::Repeat), (Filter::Nearest, Wrap::Mirror), (Filter::Nearest, Wrap::Clamp)];
    let sampler = |(filter, mode)| gpu.create_sampler(&SamplerDesc::nearest().mag_filter(filter).wrap(mode));
    let samplers = table_of(gpu, &TableDesc::samplers(3), &[sampler(ways[0])?, sampler(ways[1])?])?;
    let table = table_of(gpu, &TableDesc::textures(3), images.iter().map(|image| &image.texture))?;
    gpu.expect(&gpu.shade([16, 16], Format::Rgba32Float, wgsl, &[&table, &samplers])?, FILTERED, |x, y| {
        let ((filter, mode), place) = (ways[y as usize % 3], |at: u32| f64::from(at) / 2.0 + 0.25);
        filtered(&images[x as usize % 3], filter, mode, place(x), place(y))
    })
}
