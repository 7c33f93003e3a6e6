// Residents as copies. The buffer starts with a row of four words for each, which is all zeroes for none:
//
// - a texture has its first word, its width and height less one in 16 bits each, its mips, and its encoding;
// - a sampler has its flags, its lowest and highest level of detail, and its bias;
// - a buffer has its first word, and how many there are.

@group(GROUP) @binding(0) var<storage> residents: array<u32>;
// What an ordinary sampler makes of it tells that sampler's state. The host's `probe.rs` describes it.
@group(GROUP) @binding(1) var probe: texture_2d<f32>;

const UNORM = 1u;
const SRGB = 2u;
const HALF = 3u;
const FLOAT = 4u;

const CLAMP = 0u;
const REPEAT = 1u;
const MIRROR = 2u;
// Then opaque black, and white.
const TRANSPARENT_BORDER = 3u;

fn place_of(resident: u32) -> u32 {
    return resident * 4;
}

fn words_in_buffer(place: u32) -> u32 {
    return residents[place + 1];
}

fn word_in_buffer(place: u32, index: u32) -> u32 {
    return select(0, residents[residents[place] + index], index < residents[place + 1]);
}

// The level, whether it is filtered, and the wrapping of U and V.
fn filtering_of_resident(place: u32, lod: f32) -> vec4f {
    let flags = residents[place];
    let bounds = bitcast<vec3f>(vec3(residents[place + 1], residents[place + 2], residents[place + 3]));
    let level = clamp(lod + bounds.z, bounds.x, bounds.y);
    let is_linear = (flags & select(1u, 2u, level > 0)) != 0;
    let wrap = (vec2(flags) >> vec2(4, 8)) & vec2(7);
    return vec4(select(ceil(level - 0.5), level, (flags & 4) != 0), f32(is_linear), vec2f(wrap));
}

fn filtering_of_sampler(ordinary: sampler, lod: f32) -> vec4f {
    let middle = textureSampleLevel(probe, ordinary, vec2(0.5 + 1.0 / 65536, 0.5), lod);
    let beside = vec2(1.3125, 0.5);
    let outside = vec2(textureGather(1, probe, ordinary, beside).x, textureGather(2, probe, ordinary, beside.yx).x);
    var wrap = select(select(vec2(CLAMP), vec2(MIRROR), outside < vec2(0.66)), vec2(REPEAT), outside < vec2(0.5));
    wrap = select(wrap, vec2(TRANSPARENT_BORDER + 2), outside > vec2(0.9));
    if any(outside < vec2(0.1)) {
        let alpha = textureGather(3, probe, ordinary, beside.xx).x;
        wrap = select(wrap, vec2(TRANSPARENT_BORDER + u32(alpha)), outside < vec2(0.1));
    }
    return vec4(middle.x, f32(middle.w < 0.8), vec2f(wrap));
}

// A texel's index, which is negative in the border.
fn wrapped(index: vec2i, size: vec2i, wrap: vec2u) -> vec2i {
    let twice = vec2i((vec2u(abs(index)) - select(vec2u(), vec2u(1), index < vec2i())) % vec2u(size * 2));
    let mirrored = select(twice, size * 2 - 1 - twice, twice >= size);
    let once = select(twice, twice - size, twice >= size);
    let repeated = select(once, size - 1 - once, index < vec2i());
    let held = select(select(index, vec2(-1), index >= size), clamp(index, vec2i(), size - 1), wrap == vec2(CLAMP));
    return select(select(held, repeated, wrap == vec2(REPEAT)), mirrored, wrap == vec2(MIRROR));
}

fn size_resident(place: u32, mip: u32) -> vec2u {
    let size = residents[place + 1];
    return max((vec2(size & 0xffff, size >> 16) + 1) >> vec2(min(mip, 31)), vec2(1));
}

fn mips_resident(place: u32) -> u32 {
    return max(residents[place + 2], 1);
}

// What `texel_resident` needs for one mip: its first texel, its width, the texture's first word, and the encoding.
fn open_resident(place: u32, mip: u32) -> vec4u {
    var first = 0u;
    for (var above = 0u; above < mip; above++) {
        let size = size_resident(place, above);
        first += size.x * size.y;
    }
    return vec4(first, size_resident(place, mip).x, residents[place], residents[place + 3]);
}

fn texel_resident(place: u32, mip: vec4u, at: vec2u) -> vec4f {
    let texel = mip.x + at.y * mip.y + at.x;
    var color = vec4f();
    if mip.w == FLOAT {
        let word = mip.z + texel * 4;
        color = bitcast<vec4f>(vec4(residents[word], residents[word + 1], residents[word + 2], residents[word + 3]));
    } else if mip.w == HALF {
        let word = mip.z + texel * 2;
        color = vec4(unpack2x16float(residents[word]), unpack2x16float(residents[word + 1]));
    } else if mip.w != 0 {
        color = unpack4x8unorm(residents[mip.z + texel]);
    }
    if mip.w == SRGB {
        let curved = pow((color.rgb + 0.055) / 1.055, vec3(2.4));
        color = vec4(select(curved, color.rgb / 12.92, color.rgb <= vec3(0.04045)), color.a);
    }
    return color;
}

fn load_resident(place: u32, at: vec2u, wanted: u32) -> vec4f {
    let mip = min(wanted, mips_resident(place) - 1);
    return texel_resident(place, open_resident(place, mip), min(at, size_resident(place, mip) - 1));
}

fn size_texture(image: texture_2d<f32>, mip: u32) -> vec2u {
    return textureDimensions(image, mip);
}

fn mips_texture(image: texture_2d<f32>) -> u32 {
    return textureNumLevels(image);
}

fn open_texture(image: texture_2d<f32>, mip: u32) -> vec4u {
    return vec4(mip);
}

fn texel_texture(image: texture_2d<f32>, mip: vec4u, at: vec2u) -> vec4f {
    return textureLoad(image, at, mip.x);
}
