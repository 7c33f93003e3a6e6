//! Depth and stencil textures as shaders read them.

use crate::cases::prelude::*;

/// The stored depth of each column: the steps are exact in every format's tolerance, and rise to the right.
fn column_depth(x: u32) -> f64 {
    f64::from(x + 1) / 20.0
}

/// A name, the binding's type, the texture's kind, and a read at `uv` of the layer that was drawn, the last.
const PLAIN: [(&str, &str, TextureKind, &str); 8] = [
    ("sample", "depth_2d", TextureKind::D2, "textureSample(image, how, uv)"),
    ("sample-level", "depth_2d", TextureKind::D2, "textureSampleLevel(image, how, uv, 0)"),
    ("gather", "depth_2d", TextureKind::D2, "textureGather(image, how, uv + 1.0 / 64).x"),
    ("as-float", "2d<f32>", TextureKind::D2, "textureSample(image, how, uv).r"),
    ("array", "depth_2d_array", TextureKind::D2Array, "textureSample(image, how, uv, 2)"),
    ("array-load", "depth_2d_array", TextureKind::D2Array, "textureLoad(image, vec2u(uv * 16), 2, 0)"),
    ("cube", "depth_cube", TextureKind::Cube, "textureSample(image, how, back(uv))"),
    ("cube-array", "depth_cube_array", TextureKind::CubeArray, "textureSample(image, how, back(uv), 1)"),
];

/// As [`PLAIN`], for comparisons with `depth`.
const COMPARED: [(&str, &str, TextureKind, &str); 8] = [
    ("level", "depth_2d", TextureKind::D2, "textureSampleCompareLevel(image, how, uv, depth)"),
    ("gather", "depth_2d", TextureKind::D2, "textureGatherCompare(image, how, uv + 1.0 / 64, depth).x"),
    ("array", "depth_2d_array", TextureKind::D2Array, "textureSampleCompare(image, how, uv, 2, depth)"),
    ("array-level", "depth_2d_array", TextureKind::D2Array, "textureSampleCompareLevel(image, how, uv, 2, depth)"),
    ("cube", "depth_cube", TextureKind::Cube, "textureSampleCompare(image, how, back(uv), depth)"),
    ("cube-level", "depth_cube", TextureKind::Cube, "textureSampleCompareLevel(image, how, back(uv), depth)"),
    ("cubes", "depth_cube_array", TextureKind::CubeArray, "textureSampleCompare(image, how, back(uv), 1, depth)"),
    (
        "cubes-level",
        "depth_cube_array",
        TextureKind::CubeArray,
        "textureSampleCompareLevel(image, how, back(uv), 1, depth)",
    ),
];

pub fn add(cases: &mut Cases) {
    for format in texel::depth_stencil_formats() {
        if format.has_depth() {
            cases.add(format!("load/{format:?}"), move |gpu| load(gpu, format)).needs(format.required_features());
            let features = format.required_features() | Features::DEPTH_FILTER;
            cases.add(format!("filter/{format:?}"), move |gpu| filter(gpu, format)).needs(features);
        }
        if format.has_stencil() {
            cases.add(format!("stencil/{format:?}"), move |gpu| stencil(gpu, format)).needs(format.required_features());
        }
    }
    for (name, binding, kind, read) in PLAIN {
        cases.add(name, move |gpu| {
            let target = sample(gpu, &stairs(gpu, kind, Format::Depth32Float)?, binding, None, read)?;
            gpu.expect(&target, 1e-6, |x, _| red(column_depth(x)))
        });
    }
    for (name, binding, kind, read) in COMPARED {
        cases.add(format!("compare/{name}"), move |gpu| compare(gpu, kind, binding, Compare::Less, read));
    }
    for &test in Compare::ALL {
        let read = "textureSampleCompare(image, how, uv, depth)";
        cases.add(format!("compare/{test:?}"), move |gpu| compare(gpu, TextureKind::D2, "depth_2d", test, read));
    }
    cases.add("compare/filtered", filtered);
    cases.add("compared-and-plain", compared_and_plain);
    cases.add("sampled-while-tested", sampled_while_tested);
}

/// A texture of 16×16 whose last layer has [`column_depth`], and the others zero.
fn stairs(gpu: &Gpu, kind: TextureKind, format: Format) -> Outcome<Texture> {
    let layers = match kind {
        TextureKind::D2 => 1,
        TextureKind::D2Array => 3,
        TextureKind::Cube => 6,
        _ => 12,
    };
    let usage = TextureUsage::SAMPLED | TextureUsage::RENDER_TARGET;
    let texture = gpu.texture(&TextureDesc::new(kind, [16, 16, layers], format).usage(usage))?;
    let pipeline = gpu.pipeline(&gpu.rects_shaded("")?.depth(format, Compare::Always))?;
    gpu.render(&[Target::clear_depth(&gpu.image_view(&texture, 0, layers - 1)?.0, 1.0)], |pass| {
        pass.set_pipeline(&pipeline);
        (0..16).for_each(|x| Rect::column(x, NOTHING).depth(column_depth(x) as f32).draw(pass));
    })?;
    Ok(texture)
}

fn sample(gpu: &Gpu, texture: &Texture, binding: &str, test: Option<Compare>, read: &str) -> Outcome<Texture> {
    let mut sampler = SamplerDesc::nearest();
    sampler.compare = test;
    sample_with(
        gpu,
        texture,
        binding,
        (&sampler, test.map_or(SamplerKind::NonFiltering, |_| SamplerKind::Comparison)),
        read,
    )
}

fn sample_with(
    gpu: &Gpu,
    texture: &Texture,
    binding: &str,
    (sampler, sampler_kind): (&SamplerDesc, SamplerKind),
    read: &str,
) -> Outcome<Texture> {
    let sampler_type = sampler.compare.map_or("sampler", |_| "sampler_comparison");
    let wgsl = format!(
        "@group(0) @binding(0) var image: texture_{binding};
         @group(0) @binding(1) var how: {sampler_type};
         fn back(uv: vec2f) -> vec3f {{ return vec3f(1 - uv * 2, -1); }}
         @fragment fn main(in: Cover) -> @location(0) f32 {{
             let uv = in.position.xy / 16;
             let depth = 0.25;
             return {read};
         }}"
    );
    // Reflection would take a texture of floats that is sampled to be one that can be filtered.
    let sample_type = if binding.starts_with("depth") { SampleType::Depth } else { SampleType::UnfilterableFloat };
    let layout = gpu.create_bind_group_layout(&[
        Binding::texture(0, texture.kind(), sample_type),
        Binding::sampler(1, sampler_kind),
    ])?;
    let pipeline = gpu.pipeline(&gpu.cover(&wgsl)?.layout(0, &layout).color(Format::R32Float))?;
    let target = gpu.target([16, 16], Format::R32Float)?;
    let group = gpu.group(&layout, &[texture, &gpu.create_sampler(sampler)?])?;
    gpu.render(&[Target::load(&target)], |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    Ok(target)
}

fn compare(gpu: &Gpu, kind: TextureKind, binding: &str, test: Compare, read: &str) -> Outcome {
    let target = sample(gpu, &stairs(gpu, kind, Format::Depth32Float)?, binding, Some(test), read)?;
    gpu.expect(&target, EXACT, |x, _| red(passes(test, 0.25, column_depth(x))))
}

fn load(gpu: &Gpu, format: Format) -> Outcome {
    gpu.depths(&stairs(gpu, TextureKind::D2, format)?)?.expect(DEPTH_STEP, |x, _| red(column_depth(x)))
}

fn stencil(gpu: &Gpu, format: Format) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_2d<u32>;
        @fragment fn main(in: Cover) -> @location(0) u32 { return textureLoad(image, vec2u(in.position.xy), 0).r; }";
    let (texture, bytes) = (gpu.target([5, 3], format)?, noise::bytes(15, 1));
    gpu.render(&[clear_aspects(&texture, Some(0.5), Some(0))], |_| {})?;
    gpu.write_texture(texture.mip(0).aspect(Aspect::Stencil), &bytes)?;
    let view = gpu.create_view(&texture, &ViewDesc::new().aspect(Aspect::Stencil))?;
    gpu.expect(&gpu.shade([5, 3], Format::R32Uint, wgsl, &[&view])?, EXACT, |x, y| red(bytes[(y * 5 + x) as usize]))?;
    if format.has_depth() { gpu.depths(&texture)?.expect(DEPTH_STEP, |_, _| red(0.5)) } else { Ok(()) }
}

/// Halfway between each column and the next.
fn filter(gpu: &Gpu, format: Format) -> Outcome {
    let (texture, sampler) = (stairs(gpu, TextureKind::D2, format)?, SamplerDesc::linear().wrap(Wrap::Clamp));
    let read = "textureSampleLevel(image, how, uv + vec2f(0.5 / 16, 0), 0)";
    let found = sample_with(gpu, &texture, "depth_2d", (&sampler, SamplerKind::Filtering), read)?;
    gpu.expect(&found, 1e-3, |x, _| red((column_depth(x) + column_depth((x + 1).min(15))) / 2.0))
}

/// How results are weighted is the driver's choice, so only that they are is checked, between two that differ.
fn filtered(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_depth_2d; @group(0) @binding(1) var how: sampler_comparison;
        @fragment fn main() -> @location(0) f32 { return textureSampleCompare(image, how, vec2f(0.25, 0.5), 0.22); }";
    let sampler = gpu.create_sampler(&SamplerDesc::linear().compare(Compare::Less))?;
    let texture = stairs(gpu, TextureKind::D2, Format::Depth32Float)?;
    gpu.expect(&gpu.shade([1, 1], Format::R32Float, wgsl, &[&texture, &sampler])?, 0.4, |_, _| red(0.5))
}

fn compared_and_plain(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_depth_2d;
        @group(0) @binding(1) var less: sampler_comparison;
        @group(0) @binding(2) var nearest: sampler;
        @fragment fn main(in: Cover) -> @location(0) vec4f {
            let loaded = textureLoad(image, vec2u(in.position.xy), 0);
            let width = f32(textureDimensions(image).x);
            return vec4f(textureSampleCompare(image, less, in.uv, 0.42), textureSample(image, nearest, in.uv), loaded, width);
        }";
    let texture = stairs(gpu, TextureKind::D2, Format::Depth24Plus)?;
    let less = gpu.create_sampler(&SamplerDesc::nearest().compare(Compare::Less))?;
    let nearest = gpu.create_sampler(&SamplerDesc::nearest())?;
    gpu.expect(&gpu.shade([16, 16], Format::Rgba32Float, wgsl, &[&texture, &less, &nearest])?, DEPTH_STEP, |x, _| {
        [f64::from(0.42 < column_depth(x)), column_depth(x), column_depth(x), 16.0]
    })
}

fn sampled_while_tested(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_depth_2d;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) f32 { return textureLoad(image, vec2u(at.xy), 0); }";
    let depth = stairs(gpu, TextureKind::D2, Format::Depth32Float)?;
    let desc = gpu.rects_shaded(wgsl)?.color(Format::R32Float).depth(Format::Depth32Float, Compare::Less);
    let (pipeline, target) = (gpu.pipeline(&desc.depth_write(false))?, gpu.target([16, 16], Format::R32Float)?);
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&depth])?;
    gpu.render(&[Target::load(&target), Target::read_only(&depth)], |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        Rect::all(NOTHING).depth(0.42).draw(pass);
    })?;
    gpu.expect(&target, 1e-6, |x, _| red(if 0.42 < column_depth(x) { column_depth(x) } else { 0.0 }))
}
