struct Scene {
    camera: mat4x4f,
    facing: vec2f,
    cube_indices: u32,
    sphere_indices: u32,
}

struct Draw {
    indices: u32,
    instances: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

override side: u32;
var<immediate> scene: Scene;
@group(0) @binding(0) var<storage, read_write> draws: array<Draw>;
@group(0) @binding(1) var<storage, read_write> count: atomic<u32>;

fn place_of(object: u32) -> vec2f {
    return vec2f(f32(object % side), f32(object / side)) - f32(side - 1u) / 2.0;
}

@compute @workgroup_size(8, 8)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    let object = id.y * side + id.x;
    let place = place_of(object);
    if length(place) > f32(side) / 2.0 || dot(normalize(place), scene.facing) > 0.8 {
        return;
    }
    // The first instance tells the vertex shader which object this is.
    var draw = Draw(scene.cube_indices, 1, 0, 0, object);
    if (id.x + id.y) % 2u == 1u {
        draw = Draw(scene.sphere_indices, 1, scene.cube_indices, 0, object);
    }
    draws[atomicAdd(&count, 1u)] = draw;
}

struct Point {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn show(@builtin(instance_index) object: u32, @location(0) position: vec3f, @location(1) normal: vec3f) -> Point {
    let place = place_of(object);
    let color = 0.5 + 0.45 * cos(length(place) * 0.3 + vec3f(0, 2, 4));
    let light = 0.15 + 0.85 * max(dot(normal, vec3f(0.36, 0.8, 0.48)), 0.0);
    return Point(scene.camera * vec4f(0.4 * position + vec3f(place.x, 2, place.y), 1), color * light);
}

@fragment
fn paint(point: Point) -> @location(0) vec4f {
    return vec4f(point.color, 1);
}
