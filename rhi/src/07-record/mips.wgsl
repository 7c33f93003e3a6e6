// A box filter from one mip to the next. Along an odd side, a texel covers parts of three.

// The size of the mip being drawn, and the slice of it.
var<immediate> drawn: vec4u;
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var volume: texture_3d<f32>;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn taps(above: vec3u) -> vec3u {
    return min(above, 2u + (above & vec3u(1u)));
}

// The share of `texel` that the texel `2 * texel + tap` of the mip above covers.
fn weight(texel: vec3u, tap: vec3u, above: vec3u) -> f32 {
    let start = (2u * texel + tap) * drawn.xyz;
    let overlap = min(start + drawn.xyz, (texel + 1u) * above) - max(start, texel * above);
    let share = vec3f(overlap) / vec3f(above);
    return share.x * share.y * share.z;
}

@fragment
fn shrink_image(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let texel = vec3u(vec2u(position.xy), 0u);
    let above = vec3u(textureDimensions(image), 1u);
    let count = taps(above);
    var sum = vec4f();
    for (var index = 0u; index < count.x * count.y; index++) {
        let tap = vec3u(index % count.x, index / count.x, 0u);
        sum += textureLoad(image, (2u * texel + tap).xy, 0) * weight(texel, tap, above);
    }
    return sum;
}

@fragment
fn shrink_volume(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let texel = vec3u(vec2u(position.xy), drawn.w);
    let above = textureDimensions(volume);
    let count = taps(above);
    var sum = vec4f();
    for (var index = 0u; index < count.x * count.y * count.z; index++) {
        let tap = vec3u(index % count.x, index / count.x % count.y, index / (count.x * count.y));
        sum += textureLoad(volume, 2u * texel + tap, 0) * weight(texel, tap, above);
    }
    return sum;
}
