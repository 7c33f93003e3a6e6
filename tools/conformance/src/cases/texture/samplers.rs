//! Filters, wrapping, levels of detail, and the other ways to sample.

use crate::cases::prelude::*;

const BINDINGS: &str = "@group(0) @binding(0) var image: texture_2d<f32>; @group(0) @binding(1) var how: sampler;";

/// A name, a sampler, the arguments after `image, how`, and the level of detail that the call must come to. The target
/// is 4×4, so that sampling at `uv` takes mip 2 of the texture of 16×16.
type Detail = (&'static str, fn() -> SamplerDesc, &'static str, f64);
const DETAILS: [Detail; 9] = [
    ("implicit", SamplerDesc::nearest, "textureSample(image, how, in.uv)", 2.0),
    ("bias", SamplerDesc::nearest, "textureSampleBias(image, how, in.uv, -1.0)", 1.0),
    ("gradient", SamplerDesc::nearest, "textureSampleGrad(image, how, in.uv, vec2f(0.5, 0), vec2f(0, 0.5))", 3.0),
    ("nearest-mip", SamplerDesc::nearest, "textureSampleLevel(image, how, in.uv, 1.25)", 1.0),
    ("between-mips", SamplerDesc::linear, "textureSampleLevel(image, how, in.uv, 1.5)", 1.5),
    ("past-the-last-mip", SamplerDesc::linear, "textureSampleLevel(image, how, in.uv, 9.0)", 4.0),
    ("lowest", || SamplerDesc::nearest().lod([3.0, 32.0]), "textureSample(image, how, in.uv)", 3.0),
    ("highest", || SamplerDesc::nearest().lod([0.0, 1.0]), "textureSample(image, how, in.uv)", 1.0),
    ("base", SamplerDesc::linear, "textureSampleBaseClampToEdge(image, how, in.uv)", 0.0),
];

pub fn add(cases: &mut Cases) {
    for &color in BorderColor::ALL {
        cases.add(format!("border/{color:?}"), move |gpu| border(gpu, color)).needs(Features::BORDER_COLORS);
    }
    cases.add("border/shadow", shadow_border).needs(Features::BORDER_COLORS);
    cases.add("lod-bias", lod_bias).needs(Features::LOD_BIAS);
    // Each axis meets each mode, and never the same one as another axis.
    for turn in 0..3 {
        let modes = [0, 1, 2].map(|axis| Wrap::ALL[(axis + turn) % 3]);
        cases.add(format!("wrap/{:?}-{:?}-{:?}", modes[0], modes[1], modes[2]), move |gpu| wrap(gpu, modes));
    }
    for &mag in Filter::ALL {
        for &min in Filter::ALL {
            cases.add(format!("filter/mag-{mag:?}-min-{min:?}"), move |gpu| filter(gpu, mag, min));
        }
    }
    for (name, sampler, call, level) in DETAILS {
        cases.add(format!("detail/{name}"), move |gpu| detail(gpu, &sampler(), call, level));
    }
    cases.add("anisotropy", anisotropy).needs(Features::ANISOTROPY);
    cases.add("two-samplers-one-texture", two_samplers);
    cases.add("offset", offset);
    cases.add("gather", gather);
    cases.add("gather-integers", gather_integers);
    cases.add("across-cube-edges", across_cube_edges);
    cases.add("in-vertex-stage", in_vertex_stage);
}

fn sample(gpu: &Gpu, size: [u32; 2], texture: &Texture, sampler: &SamplerDesc, call: &str) -> Outcome<Texture> {
    let wgsl = format!("{BINDINGS} @fragment fn main(in: Cover) -> @location(0) vec4f {{ return {call}; }}");
    gpu.shade(size, Format::Rgba32Float, &wgsl, &[texture, &gpu.create_sampler(sampler)?])
}

fn noise_4x4(gpu: &Gpu) -> Outcome<Image> {
    Image::noise(gpu, &TextureDesc::d2([4, 4], Format::Rgba8Unorm), 1)
}

/// A texture of 16×16 in which each mip is one red: an eighth of its number.
pub fn numbered_mips(gpu: &Gpu) -> Outcome<Texture> {
    let texture = gpu.texture(&TextureDesc::d2([16, 16], Format::R16Float).all_mips())?;
    for mip in 0..5 {
        gpu.write_texture(texture.mip(mip), &vec![half::f16::from_f32(mip as f32 / 8.0).to_bits(); 256 >> (2 * mip)])?;
    }
    Ok(texture)
}

pub fn wrapped(mode: Wrap, at: i32, size: i32) -> u32 {
    let twice = at.rem_euclid(2 * size);
    let at = match mode {
        Wrap::Clamp => at.clamp(0, size - 1),
        Wrap::Repeat => twice % size,
        _ => twice.min(2 * size - 1 - twice),
    };
    at as u32
}

fn wrap(gpu: &Gpu, modes: [Wrap; 3]) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_3d<f32>; @group(0) @binding(1) var how: sampler;
        @fragment fn main(in: Cover) -> @location(0) vec4f {
            let pixel = vec2u(in.position.xy);
            return textureSample(image, how, (vec3f(vec3u(pixel.x, pixel.y % 9, pixel.y / 9)) - 2.5) / 3);
        }";
    let image = Image::noise(gpu, &TextureDesc::new(TextureKind::D3, [3; 3], Format::Rgba8Unorm), 1)?;
    let sampler = gpu.create_sampler(&SamplerDesc::nearest().wrap_axes(modes))?;
    gpu.expect(&gpu.shade([9, 81], Format::Rgba8Unorm, wgsl, &[&image.texture, &sampler])?, STEP, |x, y| {
        image.texel(0, [0, 1, 2].map(|axis| wrapped(modes[axis], [x, y % 9, y / 9][axis] as i32 - 3, 3)))
    })
}

/// What a filter gives at a place in mip 0 that is counted in texels.
pub fn filtered(image: &Image, filter: Filter, mode: Wrap, x: f64, y: f64) -> Texel {
    let texel =
        |x: f64, y: f64| image.texel(0, [wrapped(mode, x.floor() as i32, 4), wrapped(mode, y.floor() as i32, 4), 0]);
    let weight = |at: f64| (at - 0.5).rem_euclid(1.0);
    let row = |y| mix(texel(x - 0.5, y), texel(x + 0.5, y), weight(x));
    if filter == Filter::Nearest { texel(x, y) } else { mix(row(y - 0.5), row(y + 0.5), weight(y)) }
}

fn filter(gpu: &Gpu, mag: Filter, min: Filter) -> Outcome {
    let (image, sampler) = (noise_4x4(gpu)?, SamplerDesc::nearest().mag_filter(mag).min_filter(min));
    [(8, mag), (2, min)].into_iter().try_for_each(|(side, filter)| {
        let target = sample(gpu, [side; 2], &image.texture, &sampler, "textureSample(image, how, in.uv + 1.0 / 32)")?;
        let place = |at: u32| (f64::from(at) + 0.5) * 4.0 / f64::from(side) + 0.125;
        gpu.expect(&target, FILTERED, |x, y| filtered(&image, filter, Wrap::Clamp, place(x), place(y)))
    })
}

fn detail(gpu: &Gpu, sampler: &SamplerDesc, call: &str, level: f64) -> Outcome {
    gpu.expect(&sample(gpu, [4, 4], &numbered_mips(gpu)?, sampler, call)?, FILTERED, |_, _| red(level / 8.0))
}

/// No API says how its anisotropic filter works, only that it takes a sharper mip than the longer gradient asks for.
fn anisotropy(gpu: &Gpu) -> Outcome {
    let texture = numbered_mips(gpu)?;
    let level = |anisotropy| {
        let sampler = SamplerDesc::linear().anisotropy(anisotropy);
        let target = sample(gpu, [2, 16], &texture, &sampler, "textureSample(image, how, in.uv)")?;
        Outcome::Ok(gpu.picture(&target, 0)?.at(1, 8)[0] * 8.0)
    };
    let (plain, sharp) = (level(1)?, level(16)?);
    holds((plain - 3.0).abs() < 0.25, format_args!("the level without anisotropy is {plain}, not 3"))?;
    holds(sharp < 2.5, format_args!("the level with anisotropy is {sharp}, and {plain} without"))
}

fn two_samplers(gpu: &Gpu) -> Outcome {
    let wgsl = format!(
        "{BINDINGS} @group(0) @binding(2) var other: sampler;
         fn tap(texture: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {{
             return textureSample(texture, filtering, uv * 2);
         }}
         @fragment fn main(in: Cover) -> @location(0) vec4f {{
             return vec4f(tap(image, how, in.uv).rg, tap(image, other, in.uv).ba);
         }}"
    );
    let image = noise_4x4(gpu)?;
    let nearest = gpu.create_sampler(&SamplerDesc::nearest())?;
    let linear = gpu.create_sampler(&SamplerDesc::linear().wrap(Wrap::Repeat))?;
    let target = gpu.shade([16, 16], Format::Rgba32Float, &wgsl, &[&image.texture, &nearest, &linear])?;
    gpu.expect(&target, FILTERED, |x, y| {
        let [x, y] = [x, y].map(|at| (f64::from(at) + 0.5) / 2.0);
        let [r, g, ..] = filtered(&image, Filter::Nearest, Wrap::Clamp, x, y);
        let [.., b, a] = filtered(&image, Filter::Linear, Wrap::Repeat, x, y);
        [r, g, b, a]
    })
}

fn offset(gpu: &Gpu) -> Outcome {
    let (image, sampler) = (noise_4x4(gpu)?, SamplerDesc::nearest().wrap(Wrap::Repeat));
    let target = sample(gpu, [4, 4], &image.texture, &sampler, "textureSample(image, how, in.uv, vec2(-2, 1))")?;
    gpu.expect(&target, STEP / 2.0, |x, y| image.texel(0, [(x + 2) % 4, (y + 1) % 4, 0]))
}

fn gather(gpu: &Gpu) -> Outcome {
    let (image, call) = (noise_4x4(gpu)?, "textureGather(2, image, how, (in.position.xy + 0.5) / 4)");
    gpu.expect(&sample(gpu, [3, 3], &image.texture, &SamplerDesc::linear(), call)?, STEP / 2.0, |x, y| {
        [[x, y + 1], [x + 1, y + 1], [x + 1, y], [x, y]].map(|[x, y]| image.texel(0, [x, y, 0])[2])
    })
}

/// The pipeline's own layout must ask for a sampler that does not filter.
fn gather_integers(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_2d<u32>; @group(0) @binding(1) var how: sampler;
        @fragment fn main() -> @location(0) vec4u { return textureGather(0, image, how, vec2(0.5)); }";
    let image = gpu.texture(&TextureDesc::d2([2, 2], Format::R8Uint))?;
    gpu.write_texture(&image, &[10u8, 20, 30, 40])?;
    let target =
        gpu.shade([1, 1], Format::Rgba8Uint, wgsl, &[&image, &gpu.create_sampler(&SamplerDesc::nearest())?])?;
    gpu.expect(&target, EXACT, |_, _| [30.0, 40.0, 20.0, 10.0])
}

fn across_cube_edges(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_cube<f32>; @group(0) @binding(1) var how: sampler;
        @fragment fn main() -> @location(0) vec4f { return textureSampleLevel(image, how, vec3f(1, 0, 1), 0.0); }";
    let cube = gpu.texture(&TextureDesc::cube(2, Format::R8Unorm))?;
    gpu.write_texture(cube.mip(0).layer(4), &[u8::MAX; 4])?;
    let target =
        gpu.shade([1, 1], Format::Rgba32Float, wgsl, &[&cube, &gpu.create_sampler(&SamplerDesc::linear())?])?;
    gpu.expect(&target, FILTERED, |_, _| red(0.5))
}

fn in_vertex_stage(gpu: &Gpu) -> Outcome {
    let wgsl = format!(
        "{BINDINGS} @vertex fn main(@builtin(vertex_index) i: u32) -> Point {{
             let uv = (vec2f(f32(i % 4), f32(i / 4)) + 0.5) / 4;
             return Point(centre(i % 4, i / 4), textureSampleLevel(image, how, uv, 0.0));
         }}"
    );
    let (image, pipeline) = (noise_4x4(gpu)?, gpu.pipeline(&gpu.points("f32", &wgsl)?)?);
    let sampler = gpu.create_sampler(&SamplerDesc::nearest())?;
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&image.texture, &sampler])?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..16, 0..1);
    })?;
    picture.expect(STEP / 2.0, |x, y| if x < 4 && y < 4 { image.texel(0, [x, y, 0]) } else { NOTHING })
}

/// A quarter of the way out on each side, and halfway between the edge texel and the border.
fn border(gpu: &Gpu, color: BorderColor) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_2d<f32>; @group(0) @binding(1) var how: sampler;
        @fragment fn main(in: Cover) -> @location(0) vec4f {
            let places = array(vec2f(0.5), vec2f(-0.75, 0.5), vec2f(0.5, 1.75), vec2f(1, 0.5));
            return textureSampleLevel(image, how, places[u32(in.position.x)], 0);
        }";
    let image = gpu.texture(&TextureDesc::d2([2, 2], Format::Rgba8Unorm))?;
    gpu.write_texture(&image, &[[255u8, 0, 0, 255]; 4])?;
    let (sampler, outside) =
        (gpu.create_sampler(&SamplerDesc::linear().border(color))?, color.channels().map(f64::from));
    let picture = gpu.shade([4, 1], Format::Rgba8Unorm, wgsl, &[&image, &sampler])?;
    gpu.expect(&picture, FILTERED, |x, _| mix(RED, outside, [0.0, 1.0, 1.0, 0.5][x as usize]))
}

/// What lies outside a shadow map is lit.
fn shadow_border(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_depth_2d; @group(0) @binding(1) var how: sampler_comparison;
        @fragment fn main(in: Cover) -> @location(0) f32 { return textureSampleCompareLevel(image, how, in.uv * 3 - 1, 0.5); }";
    let sampler = gpu.create_sampler(&SamplerDesc::nearest().compare(Compare::Less).border(BorderColor::White))?;
    let picture = gpu.shade([3, 3], Format::R32Float, wgsl, &[&gpu.target([4, 4], Format::Depth32Float)?, &sampler])?;
    gpu.expect(&picture, EXACT, |x, y| red(u8::from((x, y) != (1, 1))))
}

/// The level that the slopes give is 2, and each mip holds its number.
fn lod_bias(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_2d<f32>; @group(0) @binding(1) var how: sampler;
        @fragment fn main(in: Cover) -> @location(0) f32 { return round(textureSample(image, how, in.uv).r * 255); }";
    let image = gpu.texture(&TextureDesc::d2([32, 32], Format::R8Unorm).all_mips())?;
    (0..6).try_for_each(|mip| gpu.write_texture(image.mip(mip), &vec![mip as u8; 1024 >> (2 * mip)]))?;
    for (bias, highest, expected) in [(-1.0, 32.0, 1), (2.0, 32.0, 4), (-15.0, 32.0, 0), (15.0, 3.0, 3)] {
        let sampler = gpu.create_sampler(&SamplerDesc::nearest().lod([0.0, highest]).lod_bias(bias))?;
        gpu.expect(&gpu.shade([8, 8], Format::R32Float, wgsl, &[&image, &sampler])?, EXACT, |_, _| red(expected))?;
    }
    Ok(())
}
