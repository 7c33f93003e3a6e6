struct Object {
    // The middle of its base, then its shade.
    place: vec4f,
    half_size: vec4f,
}

struct Draw {
    indices: u32,
    instances: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

struct Culling {
    camera: mat4x4f,
    // The middle and the radius of the ground that has shadows.
    shadowed: vec4f,
}

override districts: u32;
override in_a_district: u32;
override cube_indices: u32;

var<immediate> culling: Culling;
@group(0) @binding(0) var<storage> objects: array<Object>;
@group(0) @binding(1) var<storage> is_resident: array<u32>;
// A list for each district, one for all that are not resident, and one for the shadows.
@group(0) @binding(2) var<storage, read_write> draws: array<Draw>;
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>>;

fn add(list: u32, start: u32, object: u32) {
    draws[start + atomicAdd(&counts[list], 1u)] = Draw(cube_indices, 1, 0, 0, object);
}

@compute @workgroup_size(64)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    let all = districts * in_a_district;
    if id.x >= all {
        return;
    }
    let half_size = objects[id.x].half_size.xyz;
    let middle = objects[id.x].place.xyz + vec3f(0, half_size.y, 0);
    if distance(middle.xz, culling.shadowed.xz) < culling.shadowed.w {
        add(districts + 1, 2 * all, id.x);
    }
    let rows = transpose(culling.camera);
    for (var side = 0; side < 6; side++) {
        // A point is seen where x, y and z are within w of zero.
        let plane = rows[3] + rows[side / 2] * select(1.0, -1.0, side % 2 == 1);
        if dot(plane.xyz, middle) + plane.w < -dot(abs(plane.xyz), half_size) {
            return;
        }
    }
    let district = id.x / in_a_district;
    if is_resident[district] != 0 {
        add(district, district * in_a_district, id.x);
    } else {
        add(districts, all, id.x);
    }
}
