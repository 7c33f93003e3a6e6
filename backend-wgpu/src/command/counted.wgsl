// Packs the arguments of the records that are in use, after their count. The lanes take turns with them.

// In words, but for `most`.
struct Call { first: u32, count: u32, most: u32, size: u32, packed: u32 }

var<immediate> call: Call;
@group(0) @binding(0) var<storage> records: array<u32>;
@group(0) @binding(1) var<storage, read_write> packed: array<u32>;

@compute @workgroup_size(64)
fn pack(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = min(records[call.count], call.most);
    if id.x == 0u { packed[call.packed] = count; }
    for (var draw = id.x; draw < count; draw += groups.x * 64u) {
        for (var word = 0u; word < call.size; word++) {
            packed[call.packed + 1u + draw * call.size + word] = records[call.first + draw * 8u + word];
        }
    }
}
