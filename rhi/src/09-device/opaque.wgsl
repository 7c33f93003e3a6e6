// Draws one sample of a band of rows out of a texture, or back into it. `Scalar` and `Image` are declared before this.

struct Place {
    // The source's row that goes to the target's row 0.
    row: i32,
    sample_loaded: i32,
    stencil_bit: u32,
}

var<immediate> place: Place;
@group(0) @binding(0) var source: Image;

fn load(position: vec4f) -> vec4<Scalar> {
    return textureLoad(source, vec2i(position.xy) + vec2i(0, place.row), place.sample_loaded);
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1) * 4 - 1, f32(corner >> 1) * 4 - 1, 0, 1);
}

@fragment
fn color(@builtin(position) position: vec4f) -> @location(0) vec4<Scalar> {
    return load(position);
}

@fragment
fn depth(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    return f32(load(position).r);
}

// No portable shader outputs a stencil value, so each bit is a draw that leaves out the texels without it.
@fragment
fn stencil(@builtin(position) position: vec4f) {
    if (u32(load(position).r) & place.stencil_bit) == 0 {
        discard;
    }
}
