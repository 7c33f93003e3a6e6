// Turns a program's indirect arguments into records that are in range or empty. The lanes of a job take turns with its
// draws.

struct Batch { jobs: u32, job_count: u32, lanes: u32 }

var<immediate> batch: Batch;
@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<vec4u>;

// The words of a job.
const FIRST_LANE = 0u;
const FIRST_RECORD = 1u;
const SHAPE = 2u;
const ARGUMENTS = 3u;
const STRIDE = 4u;
const LIMIT = 5u;
const INSTANCE_LIMIT = 6u;
const INDEX_OFFSET = 7u;
const JOB_WORDS = 8u;

const KIND_SHIFT = 28u;
const IS_COUNTED = 1u << 31u;
const DRAWS = (1u << KIND_SHIFT) - 1u;

const INDEXED = 1u;
const DISPATCH = 2u;
const MESH = 3u;
// More than this would keep a GPU busy until its driver resets it.
const MOST_VERTICES = 1u << 30u;

fn job_of(lane: u32) -> u32 {
    var low = 0u;
    var high = batch.job_count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if input[batch.jobs + middle * JOB_WORDS + FIRST_LANE] <= lane { low = middle; } else { high = middle; }
    }
    return low;
}

fn within(first: u32, count: u32, limit: u32) -> bool {
    return count > 0u && count <= limit && first <= limit - count;
}

fn write_record(job: u32, kind: u32, draw: u32) {
    let limit = input[job + LIMIT];
    let at = input[job + ARGUMENTS] + draw * input[job + STRIDE];
    var head = vec4u();
    var tail = vec4u();
    if kind >= DISPATCH {
        let groups = vec3u(input[at], input[at + 1u], input[at + 2u]);
        let fits = kind != MESH || groups.x * groups.y <= input[job + INSTANCE_LIMIT] / max(groups.z, 1u);
        if fits && all(groups <= vec3u(limit)) {
            head = vec4u(groups, groups.x);
            tail = vec4u(groups.yz, 0u, 0u);
        }
    } else {
        let count = input[at];
        let instances = input[at + 1u];
        let first = input[at + 2u];
        let first_instance = input[at + select(3u, 4u, kind == INDEXED)];
        let in_range = within(first, count, limit) && within(first_instance, instances, input[job + INSTANCE_LIMIT]);
        if in_range && count <= MOST_VERTICES / instances {
            if kind == INDEXED {
                let base_vertex = input[at + 3u];
                head = vec4u(base_vertex, first_instance, 0u, count);
                tail = vec4u(instances, first + input[job + INDEX_OFFSET], base_vertex, first_instance);
            } else {
                head = vec4u(first, first_instance, 0u, count);
                tail = vec4u(instances, first, first_instance, 0u);
            }
        }
    }
    let record = input[job + FIRST_RECORD] + draw;
    output[record * 2u] = head;
    output[record * 2u + 1u] = tail;
}

@compute @workgroup_size(64)
fn check(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch.lanes { return; }
    let index = job_of(id.x);
    let job = batch.jobs + index * JOB_WORDS;
    let lane = id.x - input[job + FIRST_LANE];
    var end = batch.lanes;
    if index + 1u < batch.job_count { end = input[job + JOB_WORDS + FIRST_LANE]; }
    let lanes = end - input[job + FIRST_LANE];

    let shape = input[job + SHAPE];
    var draws = shape & DRAWS;
    if (shape & IS_COUNTED) != 0u {
        let count_record = input[job + FIRST_RECORD] + draws;
        draws = min(draws, input[input[job + ARGUMENTS] - 1u]);
        if lane == 0u { output[count_record * 2u] = vec4u(draws, 0u, 0u, 0u); }
    }
    for (var draw = lane; draw < draws; draw += lanes) {
        write_record(job, (shape >> KIND_SHIFT) & 3u, draw);
    }
}
