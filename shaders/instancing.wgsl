struct Scene {
    camera: mat4x4f,
    time: f32,
}

var<immediate> scene: Scene;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn column(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // These two come from the instance.
    @location(3) place: vec2f,
    @location(4) color: vec4f,
) -> Point {
    let wave = sin(length(place) * 0.45 - scene.time * 2.0);
    let world = position * vec3f(0.42, 1.2, 0.42) + vec3f(place.x, 2.0 * wave, place.y);
    let light = (0.15 + 0.85 * max(dot(normal, vec3f(0.36, 0.8, 0.48)), 0.0)) * (0.65 + 0.45 * wave);
    return Point(scene.camera * vec4f(world, 1), color.rgb * light);
}

@fragment
fn paint(point: Point) -> @location(0) vec4f {
    return vec4f(point.color, 1);
}
