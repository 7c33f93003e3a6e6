enable wgpu_ray_query;

struct Ray { origin: vec3f, flags: u32, direction: vec3f, mask: u32, span: vec2f }
struct Hit { names: array<u32, 6>, numbers: array<f32, 9> }

@group(0) @binding(0) var scene: acceleration_structure;
@group(0) @binding(1) var<storage> rays: array<Ray>;
@group(0) @binding(2) var<storage, read_write> hits: array<Hit>;

// Negative for a miss.
fn distance_to_sphere(index: u32, origin: vec3f, way: vec3f) -> f32 {
    let middle = vec3f(vec3(index % 3, index / 3 % 3, index / 9)) * 0.7 - 0.7;
    let nearest = dot(middle - origin, way) / dot(way, way);
    let beside = origin + way * nearest - middle;
    let inside = 0.0625 - dot(beside, beside);
    return select(-1, nearest - sqrt(max(inside, 0) / dot(way, way)), inside > 0);
}

// Of triangles that are not opaque, it takes every second.
fn trace(ray: Ray) -> Hit {
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(ray.flags, ray.mask, ray.span.x, ray.span.y, ray.origin, ray.direction));
    while rayQueryProceed(&query) {
        let candidate = rayQueryGetCandidateIntersection(&query);
        if candidate.kind == RAY_QUERY_INTERSECTION_AABB {
            let to_part = candidate.world_to_object;
            let t = distance_to_sphere(candidate.primitive_index, to_part * vec4(ray.origin, 1), to_part * vec4(ray.direction, 0));
            rayQueryGenerateIntersection(&query, t);
        } else if candidate.primitive_index % 2 == 0 {
            rayQueryConfirmIntersection(&query);
        }
    }
    let it = rayQueryGetCommittedIntersection(&query);
    if it.kind == RAY_QUERY_INTERSECTION_NONE { return Hit(); }
    let local = it.world_to_object * vec4(ray.origin + ray.direction * it.t, 1);
    let at = it.object_to_world * vec4(local, 1);
    return Hit(
        array(it.kind, it.instance_custom_data, it.instance_index, it.geometry_index, it.primitive_index, u32(it.front_face)),
        array(it.t, it.barycentrics.x, it.barycentrics.y, local.x, local.y, local.z, at.x, at.y, at.z),
    );
}

@compute @workgroup_size(64)
fn each(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&rays) { hits[id.x] = trace(rays[id.x]); }
}
