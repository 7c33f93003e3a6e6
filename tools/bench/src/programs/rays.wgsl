enable wgpu_ray_query;

const SIDE = 512u;

var<immediate> is_scattered: u32;
@group(0) @binding(0) var scene: acceleration_structure;
@group(0) @binding(1) var<storage, read_write> distances: array<f32>;

fn noise(seed: u32) -> vec3f {
    var bits = vec3(seed, seed ^ 0x9e3779b9, ~seed) * 1664525 + 1013904223;
    bits += bits.yzx * bits.zxy;
    bits ^= bits >> vec3(16);
    bits += bits.yzx * bits.zxy;
    return vec3f(bits >> vec3(8)) / 8388608 - 1;
}

// A camera's rays, or rays from anywhere in any direction.
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * SIDE + id.x;
    let origin = select(vec3f(0.1, 0.2, -3), noise(index * 2), is_scattered != 0);
    let direction = select(vec3((vec2f(id.xy) / f32(SIDE) - 0.5) * 0.7, 1), noise(index * 2 + 1), is_scattered != 0);
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(0, 0xff, 0, 100, origin, direction));
    while rayQueryProceed(&query) {}
    let hit = rayQueryGetCommittedIntersection(&query);
    distances[index] = select(0, hit.t, hit.kind != RAY_QUERY_INTERSECTION_NONE);
}
