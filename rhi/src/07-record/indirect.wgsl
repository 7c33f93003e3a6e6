// Turns a program's indirect arguments into records that are in range or empty. One invocation writes one record.

struct Batch { jobs: u32, job_count: u32, records: u32 }

var<immediate> batch: Batch;
@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<vec4u>;

// The words of a job.
const FIRST_RECORD = 0u;
const DRAWS = 1u;
const KIND = 2u;
const ARGUMENTS = 3u;
const STRIDE = 4u;
const COUNT = 5u;
const LIMIT = 6u;
const INSTANCE_LIMIT = 7u;
const INDEX_OFFSET = 8u;
const JOB_WORDS = 9u;

const INDEXED = 1u;
const DISPATCH = 2u;
const NO_COUNT = 0xffffffffu;
// More than this would keep a GPU busy until its driver resets it.
const MOST_VERTICES = 1u << 30u;

fn job_of(record: u32) -> u32 {
    var low = 0u;
    var high = batch.job_count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if input[batch.jobs + middle * JOB_WORDS + FIRST_RECORD] <= record { low = middle; } else { high = middle; }
    }
    return batch.jobs + low * JOB_WORDS;
}

fn within(first: u32, count: u32, limit: u32) -> bool {
    return count > 0u && count <= limit && first <= limit - count;
}

@compute @workgroup_size(64)
fn check(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch.records { return; }
    let job = job_of(id.x);
    let draw = id.x - input[job + FIRST_RECORD];
    let kind = input[job + KIND];
    let limit = input[job + LIMIT];
    let at = input[job + ARGUMENTS] + draw * input[job + STRIDE];
    var draws = input[job + DRAWS];
    let holds_count = draw == draws;
    if input[job + COUNT] != NO_COUNT { draws = min(draws, input[input[job + COUNT]]); }

    var head = vec4u();
    var tail = vec4u();
    if holds_count {
        head.x = draws;
    } else if kind == DISPATCH {
        let groups = vec3u(input[at], input[at + 1u], input[at + 2u]);
        if all(groups <= vec3u(limit)) {
            head = vec4u(groups, groups.x);
            tail = vec4u(groups.yz, 0u, 0u);
        }
    } else if draw < draws {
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
    output[id.x * 2u] = head;
    output[id.x * 2u + 1u] = tail;
}
