// `SIDE`, the target's width and height in pixels, is put in front of this file.

struct Object {
    transform: mat3x4f,
    color: vec4f,
}

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@group(0) @binding(0) var<uniform> object: Object;
var<immediate> pushed: Object;

// A triangle that covers one pixel's centre, in pixels.
fn corner(index: u32) -> vec2f {
    return 1.5 * vec2f(f32(index & 1), f32(index >> 1));
}

@vertex fn from_uniform(@builtin(vertex_index) index: u32) -> Fragment {
    return Fragment(object.transform * vec3f(corner(index), 1), object.color);
}

@vertex fn from_immediates(@builtin(vertex_index) index: u32) -> Fragment {
    return Fragment(pushed.transform * vec3f(corner(index), 1), pushed.color);
}

@fragment fn plain(in: Fragment) -> @location(0) vec4f {
    return in.color;
}

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;

@vertex fn from_index(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let at = (vec2f(vec2u(index / 3 % SIDE, index / 3 / SIDE)) + corner(index % 3)) * 2 / f32(SIDE);
    return vec4f(at.x - 1, 1 - at.y, 0, 1);
}

@fragment fn textured() -> @location(0) vec4f {
    return textureSample(picture, picture_sampler, vec2f(0.5));
}

@fragment fn textured_swapped() -> @location(0) vec4f {
    return textureSample(picture, picture_sampler, vec2f(0.5)).grba;
}

@group(1) @binding(0) var material: texture_2d<f32>;
@group(1) @binding(1) var material_sampler: sampler;
@group(2) @binding(0) var<uniform> lights: array<vec4f, 1024>;
@group(2) @binding(1) var shadow_map: texture_depth_2d;
@group(2) @binding(2) var shadow_sampler: sampler_comparison;

@vertex fn from_mesh(@location(0) vertex: vec3f) -> Fragment {
    return Fragment(object.transform * vec3f(vertex.xy, 1), vec4f(object.color.rg, vertex.z, 1));
}

fn light(in: Fragment) -> vec4f {
    let reached = textureSampleCompareLevel(shadow_map, shadow_sampler, in.position.xy / f32(SIDE), 0.5);
    let surface = textureSample(material, material_sampler, vec2f(0.5));
    return vec4f(in.color.r, surface.r, in.color.b, reached * lights[u32(in.color.g * 255 + 0.5)].x);
}

@fragment fn lit(in: Fragment) -> @location(0) vec4f {
    return light(in);
}

@fragment fn lit_swapped(in: Fragment) -> @location(0) vec4f {
    return light(in).grba;
}

@vertex fn whole_screen(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(corner(index) * 3 - 1, 0, 1);
}

@fragment fn inverted(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return 1 - textureSample(picture, picture_sampler, position.xy / f32(SIDE));
}

@group(0) @binding(0) var<storage> before: u32;
@group(0) @binding(1) var<storage, read_write> after: u32;

@compute @workgroup_size(1) fn count() {
    after = before + 1;
}
