// Copies one geometry into a structure's source, without gaps or indices. Places are in words.

struct Job {
    count: u32,
    destination: u32,
    first_vertex: u32,
    stride: u32,
    vertices: u32,
    // In halves of words, and the halves that an index has: none, 1 or 2.
    first_index: u32,
    index_size: u32,
    // All ones for none.
    transform: u32,
}

var<immediate> job: Job;
@group(0) @binding(0) var<storage> vertices: array<u32>;
@group(0) @binding(1) var<storage> indices: array<u32>;
@group(0) @binding(2) var<storage> transforms: array<f32>;
@group(0) @binding(3) var<storage, read_write> source: array<u32>;

const NOT_A_NUMBER = 0x7fc00000u;

fn row(index: u32) -> vec4f {
    let at = job.transform + index * 4;
    return vec4(transforms[at], transforms[at + 1], transforms[at + 2], transforms[at + 3]);
}

@compute @workgroup_size(64)
fn gather_corners(@builtin(global_invocation_id) id: vec3u) {
    let corner = id.y * 65536 + id.x;
    if corner >= job.count { return; }
    var vertex = corner;
    if job.index_size != 0 {
        let half = job.first_index + corner * job.index_size;
        vertex = indices[half / 2];
        if job.index_size == 1 { vertex = (vertex >> (half % 2 * 16)) & 0xffff; }
    }
    var position = vec3(NOT_A_NUMBER);
    if vertex < job.vertices {
        let at = job.first_vertex + vertex * job.stride;
        position = vec3(vertices[at], vertices[at + 1], vertices[at + 2]);
        if job.transform != 0xffffffff {
            position = bitcast<vec3u>(vec4(bitcast<vec3f>(position), 1) * mat3x4f(row(0), row(1), row(2)));
        }
    }
    for (var axis = 0u; axis < 3; axis++) {
        source[job.destination + corner * 3 + axis] = position[axis];
    }
}

@compute @workgroup_size(64)
fn gather_boxes(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * 65536 + id.x;
    if index >= job.count { return; }
    for (var word = 0u; word < 6; word++) {
        source[job.destination + index * 6 + word] = vertices[job.first_vertex + index * job.stride + word];
    }
}
