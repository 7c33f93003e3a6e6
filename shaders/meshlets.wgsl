// A task tests 32 meshlets of one object, and starts a workgroup of the mesh stage for each that can be seen.

enable wgpu_mesh_shader;

// A meshlet is a patch of 5×5 quads.
const VERTICES = 36u;
const TRIANGLES = 50u;
const SIDE = 5u;

// `normals` is a cone that holds those of its triangles: the axis, and the sine of half the angle.
struct Meshlet { sphere: vec4f, normals: vec4f }

struct Scene {
    camera: mat4x4f,
    // What is culled for, which is the camera unless it is frozen. The slopes are those of the sides of its view.
    watcher: vec3f,
    time: f32,
    slopes: vec2f,
}

var<immediate> scene: Scene;
@group(0) @binding(0) var<storage> meshlets: array<Meshlet>;
// Positions, normals and texture coordinates.
@group(0) @binding(1) var<storage> vertices: array<array<f32, 8>>;
// Every meshlet has the same.
@group(0) @binding(2) var<storage> indices: array<u32>;

struct Payload { object: u32, count: atomic<u32>, meshlets: array<u32, 32> }

struct Vertex { @builtin(position) position: vec4f, @location(0) normal: vec3f }
struct Triangle { @builtin(triangle_indices) corners: vec3u, @location(1) @per_primitive color: vec3f }
struct Output {
    @builtin(vertices) vertices: array<Vertex, VERTICES>,
    @builtin(primitives) triangles: array<Triangle, TRIANGLES>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(primitive_count) triangle_count: u32,
}

var<task_payload> payload: Payload;
var<workgroup> out: Output;

fn placement(object: u32) -> mat4x3f {
    let angle = scene.time * 0.3 + f32(object) * 1.7;
    let place = (vec2f(vec2(object % SIDE, object / SIDE)) - f32(SIDE - 1) / 2) * 7;
    return mat4x3f(cos(angle), 0, -sin(angle), 0, 1, 0, sin(angle), 0, cos(angle), place.x, 0, place.y);
}

fn is_seen(meshlet: Meshlet, placed: mat4x3f) -> bool {
    let offset = placed * vec4(meshlet.sphere.xyz, 1) - scene.watcher;
    let radius = meshlet.sphere.w;
    let faces_away = dot(offset, placed * vec4(meshlet.normals.xyz, 0)) > meshlet.normals.w * length(offset) + radius;
    let ahead = -normalize(scene.watcher);
    let right = normalize(cross(ahead, vec3(0, 1, 0)));
    let aside = abs(vec2(dot(offset, right), dot(offset, cross(right, ahead))));
    return !faces_away && all(aside - scene.slopes * dot(offset, ahead) < radius * sqrt(1 + scene.slopes * scene.slopes));
}

@task @payload(payload) @workgroup_size(32)
fn cull(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) -> @builtin(mesh_task_size) vec3u {
    if lane == 0 { payload.object = id.y; }
    if is_seen(meshlets[id.x], placement(id.y)) {
        payload.meshlets[atomicAdd(&payload.count, 1)] = id.x;
    }
    workgroupBarrier();
    return vec3(atomicLoad(&payload.count), 1, 1);
}

@mesh(out) @payload(payload) @workgroup_size(64)
fn expand(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let meshlet = payload.meshlets[id.x];
    if lane < VERTICES {
        let placed = placement(payload.object);
        let words = vertices[meshlet * VERTICES + lane];
        let position = placed * vec4(words[0], words[1], words[2], 1);
        out.vertices[lane] = Vertex(scene.camera * vec4(position, 1), placed * vec4(words[3], words[4], words[5], 0));
    }
    if lane < TRIANGLES {
        let color = 0.5 + 0.42 * cos(f32((meshlet * 2654435761) >> 26) + vec3(0, 2.1, 4.2));
        out.triangles[lane] = Triangle(vec3(indices[lane * 3], indices[lane * 3 + 1], indices[lane * 3 + 2]), color);
    }
    if lane == 0 {
        out.vertex_count = VERTICES;
        out.triangle_count = TRIANGLES;
    }
}

@fragment
fn shade(@location(0) normal: vec3f, @location(1) @per_primitive color: vec3f) -> @location(0) vec4f {
    return vec4(color * (0.2 + 0.8 * max(dot(normalize(normal), vec3(0.36, 0.8, 0.48)), 0)), 1);
}
