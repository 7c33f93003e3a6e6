// One ray query, for which `_Z` becomes a number. Its stack is no argument, since GLSL and HLSL would copy that.

var<private> query_Z: Query;
var<private> stack_Z: array<u32, STACK_SIZE>;

fn push_Z(node: u32) {
    stack_Z[query_Z.depth] = node;
    query_Z.depth += 1;
}

fn pop_Z() -> u32 {
    query_Z.depth -= 1;
    return stack_Z[query_Z.depth];
}

fn rayQueryInitialize_Z(scene: u32, ray: RayDesc) {
    query_Z = Query();
    if ray_is_valid(ray) {
        query_Z.scene = scene;
        query_Z.ray = ray;
        query_Z.aim = aimed(scene, 0, ray.origin, ray.dir);
        query_Z.committed.t = ray.tmax;
        push_Z(NO_MORE);
        push_Z(ROOT);
    }
}

fn commit_Z(hit: Hit) {
    query_Z.committed = hit;
    if (query_Z.ray.flags & RAY_FLAG_TERMINATE_ON_FIRST_HIT) != 0 {
        query_Z.depth = 1;
    }
}

// Gives the nearer child that the ray meets, and keeps the other for later. If it meets neither, it takes what it kept last.
fn descend_Z(node: u32) -> u32 {
    let first = row(query_Z.scene, node);
    let second = row(query_Z.scene, node + 1);
    let left = span_in(first.xyz, query_Z.aim, query_Z.ray.tmin, query_Z.committed.t);
    let right = span_in(second.xyz, query_Z.aim, query_Z.ray.tmin, query_Z.committed.t);
    let meets = vec2(left.x <= left.y, right.x <= right.y) & (vec2(first.w, second.w) != vec2u());
    let is_left_first = meets.x && (!meets.y || left.x <= right.x);
    let children = select(vec2(second.w, first.w), vec2(first.w, second.w), is_left_first) + query_Z.base;
    let kept = stack_Z[query_Z.depth - 1];
    stack_Z[query_Z.depth] = children.y;
    query_Z.depth += u32(meets.x) + u32(meets.y) - 1;
    return select(kept, children.x, any(meets));
}

fn enter_instance_Z(at: u32) {
    let instance = row(query_Z.scene, at + 3);
    if (instance.y & query_Z.ray.cull_mask & 0xff) != 0 {
        let inverse = transform_at(query_Z.scene, at);
        query_Z.aim = aimed(query_Z.scene, instance.x, vec4(query_Z.ray.origin, 1) * inverse, vec4(query_Z.ray.dir, 0) * inverse);
        query_Z.base = instance.x;
        query_Z.instance = at;
        query_Z.instance_flags = instance.y >> 8;
        if query_Z.depth > 1 { push_Z(LEAVE_INSTANCE); }
        push_Z(instance.x + ROOT);
    }
}

fn meet_primitive_Z(at: u32) {
    let second = row(query_Z.scene, at + 1);
    let third = row(query_Z.scene, at + 2);
    var hit: Hit;
    var culls = RAY_FLAG_SKIP_AABBS;
    if third.w == 0 {
        hit = hit_on_triangle(row(query_Z.scene, at), second, third, query_Z.aim);
        hit.is_front = hit.is_front != ((query_Z.instance_flags & 1) != 0);
        hit.kind = select(0, hit.kind, hit.t > query_Z.ray.tmin && hit.t < query_Z.committed.t);
        culls = RAY_FLAG_SKIP_TRIANGLES | select(RAY_FLAG_CULL_BACK_FACING, RAY_FLAG_CULL_FRONT_FACING, hit.is_front);
    } else {
        hit.kind = RAY_QUERY_INTERSECTION_AABB;
    }
    let opaque = is_opaque((second.w >> 16) != 0, query_Z.instance_flags, query_Z.ray.flags);
    culls |= select(RAY_FLAG_CULL_NO_OPAQUE, RAY_FLAG_CULL_OPAQUE, opaque);
    if hit.kind != 0 && (query_Z.ray.flags & culls) == 0 {
        hit.instance = query_Z.instance;
        hit.primitive = at;
        if opaque && third.w == 0 {
            commit_Z(hit);
        } else {
            query_Z.candidate = hit;
        }
    }
}

fn rayQueryProceed_Z() -> bool {
    query_Z.candidate.kind = 0;
    var node = NO_MORE;
    if query_Z.depth > 0 { node = pop_Z(); }
    // With no inner loop over nodes, no invocation waits at a leaf for its neighbours.
    while node != NO_MORE {
        if node < LEAF { node = descend_Z(node); }
        if node >= LEAF && node != NO_MORE {
            if node == LEAVE_INSTANCE {
                query_Z.aim = aimed(query_Z.scene, 0, query_Z.ray.origin, query_Z.ray.dir);
                query_Z.base = 0;
            } else if query_Z.base != 0 {
                meet_primitive_Z(node - LEAF);
            } else {
                enter_instance_Z(node - LEAF);
            }
            if query_Z.candidate.kind != 0 { break; }
            node = pop_Z();
        }
    }
    return query_Z.candidate.kind != 0;
}

fn rayQueryConfirmIntersection_Z() {
    if query_Z.candidate.kind == RAY_QUERY_INTERSECTION_TRIANGLE {
        commit_Z(query_Z.candidate);
    }
}

fn rayQueryGenerateIntersection_Z(t: f32) {
    if query_Z.candidate.kind == RAY_QUERY_INTERSECTION_AABB && t >= query_Z.ray.tmin && t <= query_Z.committed.t {
        var hit = query_Z.candidate;
        hit.kind = RAY_QUERY_INTERSECTION_GENERATED;
        hit.t = t;
        commit_Z(hit);
    }
}

fn rayQueryTerminate_Z() {
    query_Z.depth = 0;
    query_Z.candidate.kind = 0;
}

fn rayQueryGetCandidateIntersection_Z() -> RayIntersection {
    return described(query_Z.scene, query_Z.candidate);
}

fn rayQueryGetCommittedIntersection_Z() -> RayIntersection {
    var hit = query_Z.committed;
    hit.kind = select(0, hit.kind, query_Z.depth == 0);
    return described(query_Z.scene, hit);
}
