struct Transforms {
    camera: mat4x4f,
    model: mat4x4f,
}

var<immediate> transforms: Transforms;
@group(0) @binding(0) var tiles: texture_2d<f32>;
@group(0) @binding(1) var tiles_sampler: sampler;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) normal: vec3f,
    @location(1) uv: vec2f,
}

@vertex
fn place(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f) -> Point {
    let world = transforms.model * vec4f(position, 1);
    return Point(transforms.camera * world, (transforms.model * vec4f(normal, 0)).xyz, uv);
}

@fragment
fn paint(point: Point) -> @location(0) vec4f {
    let light = 0.25 + 0.75 * max(dot(point.normal, vec3f(0.36, 0.8, 0.48)), 0.0);
    return vec4f(textureSample(tiles, tiles_sampler, point.uv).rgb * light, 1);
}
