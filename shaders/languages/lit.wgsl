struct Scene {
    camera: mat4x4f,
    model: mat4x4f,
    sun: vec3f,
    ambient: f32,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var tiles: texture_2d<f32>;
@group(0) @binding(2) var smoothly: sampler;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) normal: vec3f,
    @location(1) uv: vec2f,
}

@vertex
fn place(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f) -> Point {
    return Point(scene.camera * (scene.model * vec4f(position, 1)), (scene.model * vec4f(normal, 0)).xyz, uv);
}

@fragment
fn paint(point: Point) -> @location(0) vec4f {
    let light = mix(scene.ambient, 1, max(dot(normalize(point.normal), scene.sun), 0));
    return vec4f(textureSample(tiles, smoothly, point.uv).rgb * light, 1);
}
