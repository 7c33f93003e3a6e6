//! Every kind of texture as shaders see it, whole and through views.

use crate::cases::prelude::*;
use std::ops::Range;

const FORMAT: Format = Format::Rgba8Unorm;

/// The direction to a point on a cube's face, with `uv` from the face's top left.
const DIRECTION: &str = "fn direction(face: u32, uv: vec2f) -> vec3f {
    let p = uv * 2 - 1;
    return array(
        vec3f(1, -p.y, -p.x), vec3f(-1, -p.y, p.x), vec3f(p.x, 1, p.y),
        vec3f(p.x, -1, -p.y), vec3f(p.x, -p.y, 1), vec3f(-p.x, -p.y, -1),
    )[face];
}";

/// Views of an array of 14 layers and 3 mips: a name, the kind, the layers and the mips.
const PARTS: [(&str, TextureKind, Range<u32>, Range<u32>); 6] = [
    ("one-layer", TextureKind::D2, 5..6, 0..3),
    ("one-mip", TextureKind::D2Array, 0..14, 1..2),
    ("layers-and-mips", TextureKind::D2Array, 3..5, 1..3),
    ("layer-as-array", TextureKind::D2Array, 13..14, 0..1),
    ("cube-in-array", TextureKind::Cube, 1..7, 1..3),
    ("cubes-in-array", TextureKind::CubeArray, 2..14, 0..2),
];

pub fn add(cases: &mut Cases) {
    for (name, kind, size) in SHAPES {
        cases.add(name, move |gpu| {
            let image = Image::noise(gpu, &TextureDesc::new(kind, size, FORMAT).all_mips(), 1)?;
            look(gpu, &image, kind, 0..image.texture.layers(), 0..image.texture.mips())
        });
    }
    for (name, kind, layers, mips) in PARTS {
        cases.add(name, move |gpu| {
            let image = Image::noise(gpu, &TextureDesc::new(TextureKind::D2Array, [8, 8, 14], FORMAT).mips(3), 1)?;
            look(gpu, &image, kind, layers.clone(), mips.clone())
        });
    }
    for (name, texture, kind, layers) in [
        ("face-of-cube", TextureDesc::cube(4, FORMAT), TextureKind::D2, 4..5),
        ("cube-as-array", TextureDesc::cube(4, FORMAT), TextureKind::D2Array, 0..6),
        ("2d-as-array", TextureDesc::d2([4, 6], FORMAT), TextureKind::D2Array, 0..1),
        ("mip-of-3d", TextureDesc::new(TextureKind::D3, [4, 6, 8], FORMAT), TextureKind::D3, 0..1),
    ] {
        let texture = texture.mips(2);
        cases.add(name, move |gpu| look(gpu, &Image::noise(gpu, &texture, 1)?, kind, layers.clone(), 1..2));
    }
    for format in [Format::Rgba8Unorm, Format::Rgba8UnormSrgb, Format::Bgra8Unorm, Format::Bgra8UnormSrgb] {
        cases.add(format!("twin-of/{format:?}"), move |gpu| twin(gpu, format));
    }
    cases.add("after-each-kind-of-write", after_each_kind_of_write).needs(Features::COMPUTE);
}

/// A backend that keeps a copy for a view must notice whatever changes the texture.
fn after_each_kind_of_write(gpu: &Gpu) -> Outcome {
    const SHOW: &str = "@group(0) @binding(0) var image: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f { return textureLoad(image, vec2u(), 0); }";
    const STORE: &str = "@group(0) @binding(0) var image: texture_storage_2d_array<rgba8unorm, write>;
        @compute @workgroup_size(1) fn main() { textureStore(image, vec2u(), 1, vec4f(0, 0, 1, 1)); }";
    let usage = TextureUsage::SAMPLED | TextureUsage::RENDER_TARGET | TextureUsage::STORAGE;
    let texture = gpu.texture(&TextureDesc::new(TextureKind::D2Array, [1, 1, 4], Format::Rgba8Unorm).usage(usage))?;
    let layer = gpu.create_view(&texture, &ViewDesc::new().layer(2))?;
    let shows =
        |color: Texel| gpu.expect(&gpu.shade([1, 1], Format::Rgba8Unorm, SHOW, &[&layer])?, EXACT, |_, _| color);
    shows(NOTHING)?;
    gpu.write_texture(&texture, &[[255u8, 0, 0, 255]; 4])?;
    shows(RED)?;
    gpu.render(&[Target::clear(&layer, GREEN)], |_| {})?;
    shows(GREEN)?;
    gpu.dispatch(
        STORE,
        &[&gpu.create_view(&texture, &ViewDesc::new().kind(TextureKind::D2Array).layers(1..3))?],
        [1; 3],
    )?;
    shows(BLUE)?;
    gpu.expect(&texture, EXACT, |_, layer| if layer == 2 { BLUE } else { RED })
}

/// The type of a kind of view, and expressions for its layers, for a sampled texel and for a loaded one.
fn accessors(kind: TextureKind) -> [&'static str; 4] {
    const CUBE: &str = "textureSampleLevel(image, nearest, direction(z, uv), f32(mip))";
    const CUBES: &str = "textureSampleLevel(image, nearest, direction(z % 6, uv), z / 6, f32(mip))";
    match kind {
        TextureKind::D1 => ["1d", "1u", "textureSample(image, nearest, uv.x)", "textureLoad(image, at.x, mip)"],
        TextureKind::D2 => {
            ["2d", "1u", "textureSampleLevel(image, nearest, uv, f32(mip))", "textureLoad(image, at, mip)"]
        }
        TextureKind::D2Array => [
            "2d_array",
            "textureNumLayers(image)",
            "textureSampleLevel(image, nearest, uv, z, f32(mip))",
            "textureLoad(image, at, z, mip)",
        ],
        TextureKind::Cube => ["cube", "6u", CUBE, CUBE],
        TextureKind::CubeArray => ["cube_array", "textureNumLayers(image) * 6", CUBES, CUBES],
        _ => [
            "3d",
            "textureDimensions(image, mip).z",
            "textureSampleLevel(image, nearest, vec3f(uv, (f32(z) + 0.5) / f32(layers)), f32(mip))",
            "textureLoad(image, vec3u(at, z), mip)",
        ],
    }
}

/// Draws each mip of a view three times side by side: sampled, loaded, and as its size. Layers lie one below the other.
fn look(gpu: &Gpu, image: &Image, kind: TextureKind, layers: Range<u32>, mips: Range<u32>) -> Outcome {
    let [name, count, sampled, loaded] = accessors(kind);
    let size = match kind {
        TextureKind::D1 => "vec2u(textureDimensions(image), 1)",
        _ => "textureDimensions(image, mip).xy",
    };
    let wgsl = format!(
        "@group(0) @binding(0) var image: texture_{name}<f32>;
         @group(0) @binding(1) var nearest: sampler;
         @group(0) @binding(2) var<uniform> mip: u32;
         {DIRECTION}
         @fragment fn main(in: Cover) -> @location(0) vec4f {{
             let size = {size};
             let layers = {count};
             let pixel = vec2u(in.position.xy);
             let at = pixel % size;
             let z = pixel.y / size.y;
             let uv = (vec2f(at) + 0.5) / vec2f(size);
             return array({sampled}, {loaded}, vec4f(vec4u(size, layers, textureNumLevels(image))))[pixel.x / size.x];
         }}"
    );
    let view =
        gpu.create_view(&image.texture, &ViewDesc::new().kind(kind).layers(layers.clone()).mips(mips.clone()))?;
    let nearest = gpu.create_sampler(&SamplerDesc::nearest())?;
    mips.clone().try_for_each(|mip| {
        let [width, height, depth] = image.texture.mip_size(mip);
        let count = if kind == TextureKind::D3 { depth } else { layers.len() as u32 };
        let level = gpu.buffer(BufferUsage::UNIFORM, &[mip - mips.start])?;
        let target = gpu.shade([width * 3, height * count], Format::Rgba32Float, &wgsl, &[&view, &nearest, &level])?;
        gpu.expect(&target, STEP / 2.0, |x, y| match x / width {
            2 => [width, height, count, mips.len() as u32].map(f64::from),
            _ => image.texel(mip, [x % width, y % height, layers.start + y / height]),
        })
    })
}

/// Reads through a view in the sRGB or linear twin of the format, and writes through another, which undoes the curve.
fn twin(gpu: &Gpu, format: Format) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_2d<f32>;
        @fragment fn main(in: Cover) -> @location(0) vec4f { return textureLoad(image, vec2u(in.position.xy), 0); }";
    let twin = if format.is_srgb() { format.linear() } else { format.srgb() };
    let usage = TextureUsage::SAMPLED | TextureUsage::RENDER_TARGET | TextureUsage::REINTERPRET_SRGB;
    let desc = TextureDesc::d2([4, 3], format).usage(usage);
    let (source, target) = (Image::noise(gpu, &desc, 1)?.texture, gpu.texture(&desc)?);
    let as_twin = |texture| gpu.create_view(texture, &ViewDesc::new().format(twin));
    let (read, written, stored) = (as_twin(&source)?, as_twin(&target)?, gpu.picture(&source, 0)?);
    let seen = gpu.shade([4, 3], Format::Rgba32Float, wgsl, &[&read])?;
    gpu.expect(&seen, 1.5 * STEP, |x, y| texel::shader_value(twin, stored.at(x, y)))?;
    gpu.shade_into(Target::load(&written), twin, wgsl, &[&read])?;
    gpu.expect(&target, STEP, |x, y| stored.at(x, y))
}
