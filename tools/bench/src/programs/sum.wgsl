@group(0) @binding(0) var<storage> values: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> sums: array<vec4f>;
var<workgroup> partial: array<vec4f, 64>;

@compute @workgroup_size(64)
fn sum(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
    var total = vec4f();
    for (var index = group.x * 1024 + lane; index < min(arrayLength(&values), group.x * 1024 + 1024); index += 64) {
        total += values[index] * UNIQUE;
    }
    partial[lane] = total;
    for (var half = 32u; half > 0; half >>= 1) {
        workgroupBarrier();
        if lane < half {
            partial[lane] += partial[lane + half];
        }
    }
    if lane == 0 {
        sums[group.x] = partial[0];
    }
}
