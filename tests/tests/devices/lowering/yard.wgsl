// Pixel `x` gets the red of a table's texture, the word of a table's buffer, and the distance to a wall.

enable wgpu_mesh_shader;
enable wgpu_ray_query;

struct Word { value: u32 }

@group(0) @binding(0) var images: binding_array<texture_2d<f32>>;
@group(0) @binding(1) var samplers: binding_array<sampler>;
@group(0) @binding(2) var<storage> words: binding_array<Word>;
@group(0) @binding(3) var scene: acceleration_structure;

struct Vertex { @builtin(position) at: vec4f }
struct Primitive { @builtin(triangle_indices) corners: vec3u, @location(0) @per_primitive @interpolate(flat) word: u32 }
struct Output {
    @builtin(vertices) vertices: array<Vertex, 3>,
    @builtin(primitives) primitives: array<Primitive, 1>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(primitive_count) primitive_count: u32,
}

var<task_payload> column: u32;
var<workgroup> out: Output;

@task @payload(column) @workgroup_size(1)
fn task(@builtin(workgroup_id) id: vec3u) -> @builtin(mesh_task_size) vec3u {
    column = id.x;
    return vec3(1);
}

@mesh(out) @payload(column) @workgroup_size(1)
fn mesh() {
    let left = f32(column) / 2 - 1;
    let corners = array(Vertex(vec4(left, -3, 0, 1)), Vertex(vec4(left + 0.5, 0, 0, 1)), Vertex(vec4(left, 3, 0, 1)));
    out = Output(corners, array(Primitive(vec3(0, 1, 2), words[column].value)), 3, 1);
}

@fragment
fn fragment(@builtin(position) at: vec4f, @location(0) @per_primitive @interpolate(flat) word: u32) -> @location(0) vec4u {
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(0, 0xff, 0, 99, vec3(at.x * 10 - 5, 0, 0), vec3(0, 0, 1)));
    while rayQueryProceed(&query) {}
    let hit = rayQueryGetCommittedIntersection(&query);
    let red = textureSampleLevel(images[u32(at.x)], samplers[0], vec2(0.5), 0).x;
    return vec4(u32(round(red * 255)), word, select(0, u32(round(hit.t)), hit.kind != 0), 1);
}
