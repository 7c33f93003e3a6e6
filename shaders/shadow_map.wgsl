struct Views {
    camera: mat4x4f,
    light: mat4x4f,
}

struct Object {
    model: mat4x4f,
    color: vec4f,
}

var<immediate> views: Views;
@group(0) @binding(0) var<uniform> object: Object;
@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var nearer: sampler_comparison;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) normal: vec3f,
    @location(1) from_light: vec3f,
}

@vertex
fn place(@location(0) position: vec3f, @location(1) normal: vec3f) -> Point {
    let world = object.model * vec4f(position, 1);
    return Point(views.camera * world, (object.model * vec4f(normal, 0)).xyz, (views.light * world).xyz);
}

@fragment
fn paint(point: Point) -> @location(0) vec4f {
    // Clip space has Y up, textures have V down, and depth is stored as it is: on every backend.
    let uv = point.from_light.xy * vec2f(0.5, -0.5) + 0.5;
    var lit = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(f32(tap % 3 - 1), f32(tap / 3 - 1)) / vec2f(textureDimensions(shadow_map));
        lit += textureSampleCompareLevel(shadow_map, nearer, uv + offset, point.from_light.z) / 9.0;
    }
    let normal = normalize(point.normal);
    let sun = lit * max(dot(normal, vec3f(-0.48, 0.8, 0.36)), 0.0);
    return vec4f(object.color.rgb * (vec3f(0.1, 0.12, 0.18) * (1.0 + 0.4 * normal.y) + sun), 1);
}
