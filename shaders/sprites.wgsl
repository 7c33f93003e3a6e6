var<immediate> screen: vec2f;
@group(0) @binding(0) var atlas: texture_2d<f32>;
@group(0) @binding(1) var atlas_sampler: sampler;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn place(@location(0) pixel: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Point {
    return Point(vec4f((pixel / screen * 2.0 - 1.0) * vec2f(1, -1), 0, 1), uv, color);
}

@fragment
fn paint(point: Point) -> @location(0) vec4f {
    return vec4f(point.color.rgb, point.color.a * textureSample(atlas, atlas_sampler, point.uv).r);
}
