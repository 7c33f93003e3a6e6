//! Storage textures.

use crate::cases::prelude::*;

const USAGE: TextureUsage = TextureUsage::STORAGE.union(TextureUsage::SAMPLED);

/// A name, the kind of the texture and of the view, the view's type, and the arguments that name the texel `at`.
const VIEWS: [(&str, TextureKind, TextureKind, &str, &str); 7] = [
    ("1d", TextureKind::D1, TextureKind::D1, "1d", "at.x"),
    ("mip-of-2d", TextureKind::D2, TextureKind::D2, "2d", "at.xy"),
    ("layer-of-array", TextureKind::D2Array, TextureKind::D2, "2d", "at.xy"),
    ("layers-of-array", TextureKind::D2Array, TextureKind::D2Array, "2d_array", "at.xy, at.z"),
    ("face-of-cube", TextureKind::Cube, TextureKind::D2, "2d", "at.xy"),
    ("faces-of-cube", TextureKind::Cube, TextureKind::D2Array, "2d_array", "at.xy, at.z"),
    ("mip-of-3d", TextureKind::D3, TextureKind::D3, "3d", "at"),
];

pub fn add(cases: &mut Cases) {
    for format in texel::color_formats().filter(|&format| portable(format).contains(FormatSupport::STORAGE)) {
        cases.add(format!("{format:?}"), move |gpu| load_and_store(gpu, format));
    }
    for (name, kind, view_kind, binding, place) in VIEWS {
        cases.add(name, move |gpu| update(gpu, kind, view_kind, binding, place));
    }
    cases.add("sizes-of-several-formats", sizes);
    cases.add("from-fragments-then-sampled", from_fragments).needs(Features::DRAW);
}

fn load_and_store(gpu: &Gpu, format: Format) -> Outcome {
    let name = format.name().to_lowercase();
    let wgsl = format!(
        "@group(0) @binding(0) var source: texture_storage_2d<{name}, read>;
         @group(0) @binding(1) var mirrored: texture_storage_2d<{name}, write>;
         @compute @workgroup_size(5, 3) fn main(@builtin(global_invocation_id) at: vec3u) {{
             textureStore(mirrored, textureDimensions(mirrored) - 1 - at.xy, textureLoad(source, at.xy));
         }}"
    );
    let desc = TextureDesc::d2([5, 3], format).usage(USAGE);
    let (source, mirrored) = (Image::noise(gpu, &desc, 1)?, gpu.texture(&desc)?);
    gpu.dispatch(&wgsl, &[&source.texture, &mirrored], [1; 3])?;
    gpu.expect(&mirrored, texel::step(format), |x, y| source.texel(0, [4 - x, 2 - y, 0]))
}

fn sizes(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var a: texture_storage_2d<rgba8unorm, write>;
        @group(0) @binding(1) var b: texture_storage_2d<rgba16float, write>;
        @group(0) @binding(2) var c: texture_storage_2d<rgba32float, write>;
        @group(0) @binding(3) var d: texture_storage_2d<rgba32float, read>;
        @group(0) @binding(4) var<storage, read_write> out: array<vec2u, 4>;
        @compute @workgroup_size(1) fn main() {
            out = array(textureDimensions(a), textureDimensions(b), textureDimensions(c), textureDimensions(d));
            let texel = textureLoad(d, vec2u());
            textureStore(a, vec2u(), texel); textureStore(b, vec2u(), texel); textureStore(c, vec2u(), texel);
        }";
    let texture = |width, format| gpu.texture(&TextureDesc::d2([width, 1], format).usage(USAGE));
    let (a, b) = (texture(2, Format::Rgba8Unorm)?, texture(3, Format::Rgba16Float)?);
    let (c, d, out) = (texture(4, Format::Rgba32Float)?, texture(5, Format::Rgba32Float)?, gpu.output(8)?);
    gpu.dispatch(wgsl, &[&a, &b, &c, &d, &out], [1; 3])?;
    same("the sizes", &gpu.read::<u32>(&out)?, &[2, 1, 3, 1, 4, 1, 5, 1])
}

/// Inverts what a view shows, which is the last mip and leaves out the first layers.
fn update(gpu: &Gpu, kind: TextureKind, view_kind: TextureKind, binding: &str, place: &str) -> Outcome {
    let wgsl = format!(
        "@group(0) @binding(0) var image: texture_storage_{binding}<r32uint, read_write>;
         @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) at: vec3u) {{
             textureStore(image, {place}, ~textureLoad(image, {place}));
         }}"
    );
    let (size, mip) = match kind {
        TextureKind::D1 => ([6, 1, 1], 0),
        TextureKind::D2 => ([6, 4, 1], 1),
        _ => ([6; 3], 1),
    };
    let mut image = Image::noise(gpu, &TextureDesc::new(kind, size, Format::R32Uint).mips(mip + 1).usage(USAGE), 1)?;
    let (mut area, mut view) = (image.whole(mip), ViewDesc::new().kind(view_kind).mip(mip));
    if image.texture.layers() > 1 {
        (area.origin[2], area.extent[2]) = (2, if view_kind == TextureKind::D2 { 1 } else { 3 });
        view = view.layers(2..2 + area.extent[2]);
    }
    gpu.dispatch(&wgsl, &[&gpu.create_view(&image.texture, &view)?], area.extent)?;
    image.set(area, &Vec::from_iter(image.get(area).into_iter().map(|byte| !byte)));
    image.check(gpu)
}

fn from_fragments(gpu: &Gpu) -> Outcome {
    let store = "@group(0) @binding(0) var image: texture_storage_2d<rgba32float, write>;
        @fragment fn main(in: Cover) -> @location(0) f32 {
            textureStore(image, vec2u(in.position.xy), vec4f(in.uv, 0, 1));
            return 0;
        }";
    let load = "@group(0) @binding(0) var image: texture_2d<f32>;
        @fragment fn main(in: Cover) -> @location(0) vec4f { return textureLoad(image, vec2u(in.position.xy), 0); }";
    let texture = gpu.texture(&TextureDesc::d2([4, 2], Format::Rgba32Float).usage(USAGE))?;
    gpu.shade([4, 2], Format::R32Float, store, &[&texture])?;
    let target = gpu.shade([4, 2], Format::Rgba32Float, load, &[&texture])?;
    gpu.expect(&target, 1e-5, |x, y| [(f64::from(x) + 0.5) / 4.0, (f64::from(y) + 0.5) / 2.0, 0.0, 1.0])
}
