// Draws texels out of a texture, or into one. `Scalar`, `Image` and `SAMPLES` are declared before this.

struct Place {
    // From a texel of the target to its source.
    shift: vec2i,
    sample_loaded: i32,
    stencil_bit: u32,
}

var<immediate> place: Place;
@group(0) @binding(0) var source: Image;

fn load(position: vec4f, sample: i32) -> vec4<Scalar> {
    return textureLoad(source, vec2i(position.xy) + place.shift, sample);
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1) * 4 - 1, f32(corner >> 1) * 4 - 1, 0, 1);
}

@fragment
fn color(@builtin(position) position: vec4f) -> @location(0) vec4<Scalar> {
    return load(position, place.sample_loaded);
}

@fragment
fn depth(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    return f32(load(position, place.sample_loaded).r);
}

@fragment
fn bits_of_depth(@builtin(position) position: vec4f) -> @location(0) u32 {
    return u32(round(f32(load(position, 0).r) * 65535));
}

@fragment
fn depth_of_bits(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    return f32(load(position, 0).r) / 65535;
}

fn depth_range(position: vec4f) -> vec2f {
    var range = vec2f(1, 0);
    for (var sample = 0; sample < SAMPLES; sample++) {
        let value = f32(load(position, sample).r);
        range = vec2(min(range.x, value), max(range.y, value));
    }
    return range;
}

@fragment
fn least_depth(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    return depth_range(position).x;
}

@fragment
fn greatest_depth(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    return depth_range(position).y;
}

// No portable shader outputs a stencil value, so each bit is a draw that leaves out the texels without it.
@fragment
fn stencil(@builtin(position) position: vec4f) {
    if (u32(load(position, place.sample_loaded).r) & place.stencil_bit) != place.stencil_bit {
        discard;
    }
}
