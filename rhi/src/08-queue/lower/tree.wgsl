// Builds a binary tree of boxes as Karras does, from leaves that are sorted along a Morton curve. No kernel has a barrier or
// an atomic: a node's boxes come from a pyramid over the sorted leaves, of which it covers a range.
//
// A tree is rows of four words. For N leaves it has:
//
// - Two rows for a grid of 65,536³ around it: its least corner, and the size of a cell, which is zero if it is empty.
// - N - 1 nodes, the root first, with a row for each child: its box on the grid, with an axis in each word, and its row.
//   That has `LEAF` set for a leaf, and is zero for a child that holds nothing.
// - N leaves, in the order of the source. A triangle has its corners, and a box its two and an empty row. The fourth words
//   are its index in its geometry; the geometry's index, with bit 16 for opaque; and 1 for a box.
// - Or N instances of seven rows: three of the inverse transform; the row of its tree, its mask with its flags from bit 8
//   on, its custom data and its index; and three of the transform.
// - What only a refit reads: a row for each node, with its children's rows and the first and last of the sorted leaves below
//   it; and the indices of the leaves in sorted order.

struct Job { count: u32, kind: u32, leaves: u32, a: u32, b: u32, c: u32, d: u32, e: u32 }

var<immediate> job: Job;
@group(0) @binding(0) var<storage, read_write> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> tree: array<vec4u>;
// It starts with the leaves' boxes.
@group(0) @binding(2) var<storage, read_write> work: array<u32>;
@group(0) @binding(3) var<storage, read_write> places: array<vec2u>;

const TRIANGLES = 0u;
const BOXES = 1u;
const INSTANCES = 2u;
const LEAF = 0x80000000u;
const FAN_IN = 16u;
const KEYS_IN_A_CHUNK = 128u;
const DIGITS = 32u;
const COUNTS_IN_A_BLOCK = 256u;

struct Box { low: vec3f, high: vec3f }

const EMPTY = Box(vec3(3e38), vec3(-3e38));

fn index_of(id: vec3u) -> u32 {
    return id.y * 65536 + id.x;
}

fn are_finite(bits: vec3u) -> bool {
    return all((bits & vec3(0x7f800000u)) != vec3(0x7f800000u));
}

fn three_at(word: u32) -> vec3u {
    return vec3(source[word], source[word + 1], source[word + 2]);
}

fn box_at(word: u32) -> Box {
    let low = vec3(work[word], work[word + 1], work[word + 2]);
    return Box(bitcast<vec3f>(low), bitcast<vec3f>(vec3(work[word + 3], work[word + 4], work[word + 5])));
}

fn put_box(word: u32, box: Box) {
    for (var axis = 0u; axis < 3; axis++) {
        work[word + axis] = bitcast<u32>(box.low[axis]);
        work[word + 3 + axis] = bitcast<u32>(box.high[axis]);
    }
}

fn around(one: Box, other: Box) -> Box {
    return Box(min(one.low, other.low), max(one.high, other.high));
}

// It grows by more than the rounding of the tests that lead to it.
fn padded(box: Box, share: f32) -> Box {
    let margin = max(abs(box.low), abs(box.high)) * share + 1e-20;
    return Box(box.low - margin, box.high + margin);
}

fn leaf_row(index: u32) -> u32 {
    return job.leaves * 2 + index * select(3u, 7u, job.kind == INSTANCES);
}

fn links_row(node: u32) -> u32 {
    return leaf_row(job.leaves) + node;
}

fn sorted(place: u32) -> u32 {
    return tree[links_row(job.leaves) + place / 4][place % 4];
}

fn is_triangle(word: u32) -> bool {
    return are_finite(three_at(word)) && are_finite(three_at(word + 3)) && are_finite(three_at(word + 6));
}

fn is_box(word: u32) -> bool {
    let low = three_at(word);
    let high = three_at(word + 3);
    return are_finite(low) && are_finite(high) && all(bitcast<vec3f>(low) <= bitcast<vec3f>(high));
}

struct Instance { rows: mat3x4f, determinant: f32, custom_data: u32, mask: u32, flags: u32, place: vec2u }

// Its place is zero if it is left out. `d` is the number of places.
fn instance_at(index: u32) -> Instance {
    let word = index * 16;
    var it: Instance;
    var is_usable = source[word + 14] < job.d;
    for (var row = 0u; row < 3; row++) {
        let bits = vec4(three_at(word + row * 4), source[word + row * 4 + 3]);
        is_usable = is_usable && are_finite(bits.xyz) && are_finite(bits.www);
        it.rows[row] = bitcast<vec4f>(bits);
    }
    it.determinant = dot(it.rows[0].xyz, cross(it.rows[1].xyz, it.rows[2].xyz));
    it.custom_data = source[word + 12] & 0xffffff;
    it.mask = source[word + 13] & 0xff;
    it.flags = source[word + 15] & select(7u, 3u, (source[word + 15] & 2) != 0);
    if is_usable && are_finite(vec3(bitcast<u32>(it.determinant))) && abs(it.determinant) >= 1.17549435e-38 {
        it.place = places[source[word + 14]];
    }
    return it;
}

// For a backend's own build: what is left out becomes a point, since lavapipe loses the neighbours of an inactive element.
// That of a box is one that no ray is likely to be aimed at.
@compute @workgroup_size(64)
fn make_finite(@builtin(global_invocation_id) id: vec3u) {
    let index = index_of(id);
    if index >= job.count { return; }
    if job.kind == BOXES && !is_box(index * 6) {
        for (var word = 0u; word < 6; word++) { source[index * 6 + word] = bitcast<u32>(0.0318309 * f32(word % 3 + 3)); }
    } else if job.kind == TRIANGLES && !is_triangle(index * 9) {
        for (var word = 0u; word < 9; word++) { source[index * 9 + word] = 0; }
    }
}

// For a backend's own build: instances as the ABI has them. The last place is that of a structure that no ray hits.
@compute @workgroup_size(64)
fn address_instances(@builtin(global_invocation_id) id: vec3u) {
    let index = index_of(id);
    if index >= job.count { return; }
    var it = instance_at(index);
    if all(it.place == vec2u()) || it.mask == 0 {
        it = Instance(mat3x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0), 1, 0, 1, 0, places[job.d]);
    }
    for (var row = 0u; row < 3; row++) {
        tree[index * 4 + row] = bitcast<vec4u>(it.rows[row]);
    }
    tree[index * 4 + 3] = vec4(it.custom_data | (it.mask << 24), it.flags << 25, it.place);
}

fn make_instance(index: u32) -> Box {
    let it = instance_at(index);
    let root = it.place.x;
    if root == 0 { return EMPTY; }
    if tree[root + 1].x == 0 { return EMPTY; }
    let corner = bitcast<vec3f>(tree[root].xyz);
    let inside = Box(corner, corner + bitcast<vec3f>(tree[root + 1].xyz) * 65535);

    let a = it.rows[0].xyz;
    let b = it.rows[1].xyz;
    let c = it.rows[2].xyz;
    let inverse = transpose(mat3x3f(cross(b, c), cross(c, a), cross(a, b))) * (1 / it.determinant);
    let shift = vec3(it.rows[0].w, it.rows[1].w, it.rows[2].w);
    let row = leaf_row(index);
    for (var axis = 0u; axis < 3; axis++) {
        tree[row + axis] = bitcast<vec4u>(vec4(inverse[axis], -dot(inverse[axis], shift)));
        tree[row + 4 + axis] = bitcast<vec4u>(it.rows[axis]);
    }
    tree[row + 3] = vec4(root, it.mask | (it.flags << 8), it.custom_data, index);
    let middle = vec4((inside.low + inside.high) / 2, 1) * it.rows;
    let reach = (inside.high - inside.low) / 2 * mat3x3f(abs(a), abs(b), abs(c));
    return padded(Box(middle - reach, middle + reach), 4e-6);
}

// `a` is the kind, or none for leaves that only fill up; `b` the first leaf; `c` the word for the geometry.
@compute @workgroup_size(64)
fn make_leaves(@builtin(global_invocation_id) id: vec3u) {
    let own = index_of(id);
    if own >= job.count { return; }
    let index = job.b + own;
    var box = EMPTY;
    if job.a == INSTANCES {
        box = make_instance(index);
    } else if (job.a == TRIANGLES && is_triangle(index * 9)) || (job.a == BOXES && is_box(index * 6)) {
        let word = index * select(9u, 6u, job.a == BOXES);
        let first = three_at(word);
        let second = three_at(word + 3);
        let third = three_at(word + select(6u, 0u, job.a == BOXES));
        tree[leaf_row(index)] = vec4(first, own);
        tree[leaf_row(index) + 1] = vec4(second, job.c);
        tree[leaf_row(index) + 2] = vec4(third, job.a);
        let corners = mat3x3f(bitcast<vec3f>(first), bitcast<vec3f>(second), bitcast<vec3f>(third));
        box = padded(Box(min(min(corners[0], corners[1]), corners[2]), max(max(corners[0], corners[1]), corners[2])), 3e-7);
    }
    put_box(index * 6, box);
}

// From `b` boxes at `a` to `c`; of their middles if `d` says so.
@compute @workgroup_size(64)
fn reduce(@builtin(global_invocation_id) id: vec3u) {
    let index = index_of(id);
    if index >= job.count { return; }
    var all = EMPTY;
    for (var below = index * FAN_IN; below < min(index * FAN_IN + FAN_IN, job.b); below++) {
        var box = box_at(job.a + below * 6);
        if job.d != 0 && box.low.x <= box.high.x {
            let middle = box.low / 2 + box.high / 2;
            box = Box(middle, middle);
        }
        all = around(all, box);
    }
    put_box(job.c + index * 6, all);
}

// Keys go to `a`, each with its leaf's index. `b` has the box of all the middles.
@compute @workgroup_size(64)
fn make_keys(@builtin(global_invocation_id) id: vec3u) {
    let index = index_of(id);
    if index >= job.count { return; }
    let box = box_at(index * 6);
    let all = box_at(job.b);
    let size = all.high - all.low;
    let share = (box.low / 2 + box.high / 2 - all.low) / max(max(size.x, size.y), max(size.z, 1e-30));
    var bits = min(vec3u(saturate(share) * 1024), vec3(1023));
    bits = (bits * 0x00010001) & vec3(0xff0000ff);
    bits = (bits * 0x00000101) & vec3(0x0f00f00f);
    bits = (bits * 0x00000011) & vec3(0xc30c30c3);
    bits = (bits * 0x00000005) & vec3(0x49249249);
    work[job.a + index * 2] = select(0x3fffffff, bits.x * 4 + bits.y * 2 + bits.z, box.low.x <= box.high.x);
    work[job.a + index * 2 + 1] = index;
}

// Sorts from `a` to `b`.
@compute @workgroup_size(64)
fn rank(@builtin(global_invocation_id) id: vec3u) {
    let index = index_of(id);
    if index >= job.count { return; }
    let key = work[job.a + index * 2];
    var before = 0u;
    for (var other = 0u; other < job.count; other++) {
        before += u32(work[job.a + other * 2] < key + u32(other < index));
    }
    work[job.b + before * 2] = key;
    work[job.b + before * 2 + 1] = index;
}

// One step of a radix sort. The keys at `a` have their digit at bit `c`, and `b` has a count for each digit and chunk.
@compute @workgroup_size(64)
fn count_digits(@builtin(global_invocation_id) id: vec3u) {
    let chunk = index_of(id);
    if chunk >= job.count { return; }
    var counts: array<u32, DIGITS>;
    for (var key = chunk * KEYS_IN_A_CHUNK; key < min((chunk + 1) * KEYS_IN_A_CHUNK, job.leaves); key++) {
        counts[(work[job.a + key * 2] >> job.c) % DIGITS] += 1;
    }
    for (var digit = 0u; digit < DIGITS; digit++) {
        work[job.b + digit * job.count + chunk] = counts[digit];
    }
}

// `a` has `b` counts, and `c` the sum of each block of them.
@compute @workgroup_size(64)
fn sum_counts(@builtin(global_invocation_id) id: vec3u) {
    let block = index_of(id);
    if block >= job.count { return; }
    var sum = 0u;
    for (var at = block * COUNTS_IN_A_BLOCK; at < min((block + 1) * COUNTS_IN_A_BLOCK, job.b); at++) {
        sum += work[job.a + at];
    }
    work[job.c + block] = sum;
}

// Each count becomes the sum of those before it.
@compute @workgroup_size(64)
fn scan_counts(@builtin(global_invocation_id) id: vec3u) {
    let block = index_of(id);
    if block >= job.count { return; }
    var sum = 0u;
    for (var earlier = 0u; earlier < block; earlier++) {
        sum += work[job.c + earlier];
    }
    for (var at = block * COUNTS_IN_A_BLOCK; at < min((block + 1) * COUNTS_IN_A_BLOCK, job.b); at++) {
        let count = work[job.a + at];
        work[job.a + at] = sum;
        sum += count;
    }
}

// The keys go to `d`.
@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    let chunk = index_of(id);
    if chunk >= job.count { return; }
    var next: array<u32, DIGITS>;
    for (var digit = 0u; digit < DIGITS; digit++) {
        next[digit] = work[job.b + digit * job.count + chunk];
    }
    for (var key = chunk * KEYS_IN_A_CHUNK; key < min((chunk + 1) * KEYS_IN_A_CHUNK, job.leaves); key++) {
        let value = work[job.a + key * 2];
        let digit = (value >> job.c) % DIGITS;
        let place = next[digit];
        work[job.d + place * 2] = value;
        work[job.d + place * 2 + 1] = work[job.a + key * 2 + 1];
        next[digit] = place + 1;
    }
}

// The leading bits that two sorted keys at `a` share, where their places tell equal ones apart.
fn shared_bits(one: i32, other: i32) -> i32 {
    if other < 0 || other >= i32(job.leaves) { return -1; }
    let difference = work[job.a + u32(one) * 2] ^ work[job.a + u32(other) * 2];
    return i32(select(countLeadingZeros(difference), 32 + countLeadingZeros(u32(one ^ other)), difference == 0));
}

fn child(place: i32, is_leaf: bool) -> u32 {
    return select(2 + u32(place) * 2, LEAF | leaf_row(work[job.a + u32(place) * 2 + 1]), is_leaf);
}

@compute @workgroup_size(64)
fn split(@builtin(global_invocation_id) id: vec3u) {
    let index = index_of(id);
    if index >= job.count { return; }
    // Writing one component may write them all, so one invocation takes a row.
    if index % 4 == 0 {
        let at = job.a + min(index + vec4(0, 1, 2, 3), vec4(job.count - 1)) * 2 + 1;
        tree[links_row(job.leaves) + index / 4] = vec4(work[at.x], work[at.y], work[at.z], work[at.w]);
    }
    if index + 1 == job.count { return; }

    let own = i32(index);
    let way = select(-1, 1, shared_bits(own, own + 1) > shared_bits(own, own - 1));
    let outside = shared_bits(own, own - way);
    var most = 2;
    while shared_bits(own, own + most * way) > outside { most *= 2; }
    var length = 0;
    for (var step = most / 2; step > 0; step /= 2) {
        if shared_bits(own, own + (length + step) * way) > outside { length += step; }
    }
    let end = own + length * way;
    let inside = shared_bits(own, end);
    var near = 0;
    for (var step = most / 2; step > 0; step /= 2) {
        if shared_bits(own, own + (near + step) * way) > inside { near += step; }
    }
    let middle = own + near * way + min(way, 0);
    let range = vec2(min(own, end), max(own, end));
    tree[links_row(index)] = vec4(child(middle, middle == range.x), child(middle + 1, middle + 1 == range.y), vec2u(range));
}

// Fills the lowest level of the pyramid at `a`.
@compute @workgroup_size(64)
fn order_boxes(@builtin(global_invocation_id) id: vec3u) {
    let index = index_of(id);
    if index >= job.count { return; }
    put_box(job.a + index * 6, box_at(sorted(index) * 6));
}

fn around_range(first: u32, last: u32) -> Box {
    var all = EMPTY;
    var range = vec2(first, last + 1);
    var level = job.a;
    var count = job.leaves;
    while range.x < range.y {
        if (range.x | range.y) % FAN_IN == 0 {
            range /= FAN_IN;
            level += count * 6;
            count = (count + FAN_IN - 1) / FAN_IN;
        } else if range.x % FAN_IN != 0 {
            all = around(all, box_at(level + range.x * 6));
            range.x += 1;
        } else {
            range.y -= 1;
            all = around(all, box_at(level + range.y * 6));
        }
    }
    return all;
}

// The cell more on each side is larger than the rounding of a ray's test.
fn on_grid(box: Box, corner: vec3f, cell: vec3f, row: u32) -> vec4u {
    let low = vec3u(clamp(floor((box.low - corner) / cell) - 1, vec3f(), vec3(65535)));
    let high = vec3u(clamp(ceil((box.high - corner) / cell) + 1, vec3f(), vec3(65535)));
    return vec4(low | (high << vec3(16)), select(0, row, box.low.x <= box.high.x));
}

// `b` has the box of all the leaves.
@compute @workgroup_size(64)
fn bound(@builtin(global_invocation_id) id: vec3u) {
    let index = index_of(id);
    if index >= job.count { return; }
    let all = box_at(job.b);
    let size = all.high / 65000 - all.low / 65000;
    let cell = max(size, max(max(abs(all.low), abs(all.high)) * 1e-9, vec3(max(max(size.x, size.y), max(size.z, 1e-20)) / 64)));
    let corner = all.low - cell * 256;
    if index == 0 {
        tree[0] = vec4(bitcast<vec3u>(corner), 0);
        tree[1] = select(vec4u(), vec4(bitcast<vec3u>(cell), 0), all.low.x <= all.high.x);
    }
    let links = tree[links_row(index)];
    let middle = select(links.x / 2 - 1, links.z, links.x >= LEAF);
    tree[2 + index * 2] = on_grid(around_range(links.z, middle), corner, cell, links.x);
    tree[3 + index * 2] = on_grid(around_range(middle + 1, links.w), corner, cell, links.y);
}
