// What all ray queries share. A scene is rows of four words, in which the tree of the instances starts at row 0. The
// host's `tree.wgsl` writes it, and describes the rows.

struct RayDesc { flags: u32, cull_mask: u32, tmin: f32, tmax: f32, origin: vec3f, dir: vec3f }

struct RayIntersection {
    kind: u32,
    t: f32,
    instance_custom_data: u32,
    instance_index: u32,
    sbt_record_offset: u32,
    geometry_index: u32,
    primitive_index: u32,
    barycentrics: vec2f,
    front_face: bool,
    object_to_world: mat4x3f,
    world_to_object: mat4x3f,
}

const ROOT = 2u;
const LEAF = 0x80000000u;
const LEAVE_INSTANCE = 0xfffffffeu;
const NO_MORE = 0xffffffffu;
// Each tree is at most 54 deep: 30 bits of place, and 24 of index.
const STACK_SIZE = 112;

// A ray in the space of the tree that it is in.
struct Aim {
    origin: vec3f,
    // How far along it each plane of the tree's grid lies: the first, and each after the one before.
    to_grid: vec3f,
    to_next: vec3f,
    // The longest axis of the direction, and what maps the direction to that axis.
    axis: u32,
    shear: vec3f,
}

struct Hit { kind: u32, t: f32, instance: u32, primitive: u32, barycentrics: vec2f, is_front: bool }

struct Query {
    scene: u32,
    ray: RayDesc,
    aim: Aim,
    // The rows at which the present tree starts, and its instance.
    base: u32,
    instance: u32,
    instance_flags: u32,
    // Zero unless it is under way.
    depth: u32,
    // Its `t` is the end of the ray.
    committed: Hit,
    candidate: Hit,
}

fn all_are_finite(values: vec3f) -> bool {
    return all((bitcast<vec3u>(values) & vec3(0x7f800000u)) != vec3(0x7f800000u));
}

fn ray_is_valid(ray: RayDesc) -> bool {
    let skips = RAY_FLAG_SKIP_TRIANGLES | RAY_FLAG_SKIP_AABBS;
    let sides = RAY_FLAG_SKIP_TRIANGLES | RAY_FLAG_CULL_BACK_FACING | RAY_FLAG_CULL_FRONT_FACING;
    let opacities = RAY_FLAG_FORCE_OPAQUE | RAY_FLAG_FORCE_NO_OPAQUE | RAY_FLAG_CULL_OPAQUE | RAY_FLAG_CULL_NO_OPAQUE;
    let are_apart = all(countOneBits(vec3(ray.flags) & vec3(skips, sides, opacities)) < vec3(2u));
    return are_apart && ray.tmin >= 0 && ray.tmin <= ray.tmax && all_are_finite(ray.origin) && all_are_finite(ray.dir);
}

fn with_last(values: vec3f, axis: u32) -> vec3f {
    return select(select(values, values.zxy, axis == 1), values.yzx, axis == 0);
}

// `tree` is the row at which that starts.
fn aimed(scene: u32, tree: u32, origin: vec3f, direction: vec3f) -> Aim {
    let size = abs(direction);
    let axis = select(select(2u, 1u, size.y > size.z), 0u, size.x > max(size.y, size.z));
    let turned = with_last(direction, axis);
    let inverse = select(vec3f(1), vec3f(-1), direction < vec3f()) / max(size, vec3(max(abs(turned.z) * 1e-15, 1e-30)));
    let to_grid = (bitcast<vec3f>(row(scene, tree).xyz) - origin) * inverse;
    return Aim(origin, to_grid, bitcast<vec3f>(row(scene, tree + 1).xyz) * inverse, axis, vec3(turned.xy, 1) / turned.z);
}

// Where the ray enters a box, and where it leaves. The end is moved out by more than the rounding of a triangle's test.
fn span_in(box: vec3u, aim: Aim, start: f32, end: f32) -> vec2f {
    let low = vec3f(vec3i(box & vec3(0xffff))) * aim.to_next + aim.to_grid;
    let high = vec3f(vec3i(box >> vec3(16))) * aim.to_next + aim.to_grid;
    let near = min(low, high);
    let far = max(low, high);
    return vec2(max(max(near.x, near.y), max(near.z, start)), min(min(far.x, far.y), min(far.z, end)) * 1.000002);
}

fn sheared(corner: vec4u, aim: Aim) -> vec3f {
    let at = with_last(bitcast<vec3f>(corner.xyz) - aim.origin, aim.axis);
    return vec3(at.xy - aim.shear.xy * at.z, at.z * aim.shear.z);
}

// The test of Woop, Benthin and Wald. It compares each edge's two products, since their difference may be fused and then
// would not be the opposite of the neighbour's.
fn hit_on_triangle(first: vec4u, second: vec4u, third: vec4u, aim: Aim) -> Hit {
    let a = sheared(first, aim);
    let b = sheared(second, aim);
    let c = sheared(third, aim);
    let left = vec3(c.x, a.x, b.x) * vec3(b.y, c.y, a.y);
    let right = vec3(c.y, a.y, b.y) * vec3(b.x, c.x, a.x);
    let weights = select(left - right, vec3f(), left == right);
    let sum = weights.x + weights.y + weights.z;
    var hit: Hit;
    if (all(left >= right) || all(left <= right)) && sum != 0 {
        hit.kind = RAY_QUERY_INTERSECTION_TRIANGLE;
        hit.t = dot(weights, vec3(a.z, b.z, c.z)) / sum;
        hit.barycentrics = weights.yz / sum;
        hit.is_front = (sum > 0) == (aim.shear.z > 0);
    }
    return hit;
}

// Whether a primitive is opaque, after the flags of its instance and of the ray.
fn is_opaque(own: bool, instance_flags: u32, ray_flags: u32) -> bool {
    let in_instance = (instance_flags & 2) != 0 || (own && (instance_flags & 4) == 0);
    return (ray_flags & RAY_FLAG_FORCE_OPAQUE) != 0 || (in_instance && (ray_flags & RAY_FLAG_FORCE_NO_OPAQUE) == 0);
}

fn transform_at(scene: u32, at: u32) -> mat3x4f {
    return mat3x4f(bitcast<vec4f>(row(scene, at)), bitcast<vec4f>(row(scene, at + 1)), bitcast<vec4f>(row(scene, at + 2)));
}

fn described(scene: u32, hit: Hit) -> RayIntersection {
    var all: RayIntersection;
    if hit.kind != RAY_QUERY_INTERSECTION_NONE {
        let instance = row(scene, hit.instance + 3);
        all = RayIntersection(
            hit.kind,
            hit.t,
            instance.z,
            instance.w,
            0,
            row(scene, hit.primitive + 1).w & 0xffff,
            row(scene, hit.primitive).w,
            hit.barycentrics,
            hit.is_front,
            transpose(transform_at(scene, hit.instance + 4)),
            transpose(transform_at(scene, hit.instance)),
        );
    }
    return all;
}
