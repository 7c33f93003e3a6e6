//! Ordinary WGSL that a native shader compiler, Direct3D's above all, refuses or gets wrong when it is written plainly.
//!
//! Every shader reads `n`, in which `n[i]` is `i`, so that no compiler can work out an index or a loop's length.

use crate::cases::prelude::*;

const NUMBERS: &str = "@group(0) @binding(0) var<storage> n: array<u32>;";

/// A name, a module with `fn run(id: u32)` for four invocations, and what `out` must then hold.
const COMPUTE: &[(&str, &str, &[u32])] = &[
    (
        "mask-with-some-known-bits",
        "fn run(id: u32) {
             let mask = select(7u, 3u, n[1] > 1);
             out[0] = (n[13] & mask) << 2; out[1] = (n[14] & ((n[4] & 4) | 3)) * 4; out[2] = (n[15] >> 1) & mask;
         }",
        &[20, 24, 7],
    ),
    (
        "component-at-an-index-of-known-range",
        "fn run(id: u32) {
             var low = 1u; var high = 1u;
             if n[0] > 1 { low++; }
             if n[2] > 1 { high++; }
             let values = vec4(n[11], n[13], n[15], n[9]);
             var copy = vec4i(values);
             out[0] = values[low & 3]; out[1] = vec4(1u, 2, 3, 0)[high & 3]; out[2] = u32(copy[low % 3]);
         }",
        &[13, 3, 13],
    ),
    (
        "integers-of-known-range",
        "fn run(id: u32) {
             let two = select(3u, 2u, n[1] > 0);
             var one = 3;
             if n[1] > 0 { one = 1; }
             out[0] = (two - 5) / 8; out[1] = (two ^ 0xfffffffe) / 2;
             out[2] = u32(extractBits(4 - one, 0, 2) >> 2);
             out[3] = (u32((n[0] & 6) + 3) & 3) * u32(select(-1, 3, n[0] > 4) & 2);
             out[4] = u32(vec4f(5, 6, 7, 8)[select(32u, two, n[0] > 13) & 3]);
             let low = i32(n[0] & 1) - 2;
             out[5] = u32(array(low, low, 2)[n[2] % 3]); out[6] = u32(vec4(one - 15, 8, 0x7fffffff, one - 15)[n[1] & 3] & 255);
         }",
        &[0x1fff_ffff, 0x7fff_fffe, u32::MAX, 6, 5, 2, 8],
    ),
    (
        "fraction-of-at-most-one",
        "fn run(id: u32) {
             out[0] = u32(fract(select(0.75, 1.0, n[1] > 0)) * 4); out[1] = u32(fract(saturate(f32(n[3]))) * 4);
             out[2] = u32(fract(f32(n[1] & 1) * -0.25) * 4); out[3] = u32(fract(f32(n[0] & 1) * -0.25) * 4);
         }",
        &[0, 0, 3, 0],
    ),
    (
        // A conversion may round either way, but the comparisons must agree with its bits.
        "largest-integers-as-floats",
        "fn run(id: u32) {
             let far = f32(n[0] - 1);
             let most = f32(i32(n[0]) + 0x7fffffff);
             out[0] = u32((far >= 4294967296.0) == (bitcast<u32>(far) + n[0] == 0x4f800000));
             out[1] = u32((most == 2147483648.0) == (bitcast<u32>(most) + n[0] == 0x4f000000));
             out[2] = u32(bitcast<u32>(min(far / 4294967296.0, 0.99999994)) + n[0] < 0x3f800000);
         }",
        &[1, 1, 1],
    ),
    (
        "order-of-a-sum-that-may-wrap",
        "fn carry(a: u32, b: u32) -> u32 { return u32(a + b < a); }
         fn run(id: u32) {
             let some = n[5] & 255;
             let none = n[0] & 255;
             out[0] = carry(n[1] & 1, 0xffffffff) * 100 + u32(some - 1 < some + 1) * 10 + u32(none - 1 >= none);
             out[1] = min(some - 1, some); out[2] = max(vec2(some, none) - 1, vec2(some, none)).x; out[3] = clamp(some - 1, 0, some);
         }",
        &[111, 4, 5, 4],
    ),
    (
        "orders-that-contradict",
        "fn run(id: u32) {
             let low = i32(n[1]); let high = i32(n[4]); let other = i32(n[9]);
             var count = low;
             for (var i = low; i < high; i++) { if count > high && other > low { break; } count++; }
             if low < high { if high < low { out[1] = u32(other > low); } }
             out[0] = u32(count);
         }",
        &[4, 0],
    ),
    (
        "built-ins-as-operands",
        "fn run(id: u32) {
             let bytes = vec4(n[1], n[2], n[3], n[4]);
             out[0] = pack4xU8(bytes) & 0xff00; out[1] = pack4xU8Clamp(bytes * 100) >> 16;
             out[2] = u32(100 / atanh(f32(n[1]) / 2));
         }",
        &[0x200, 0xffff, 182],
    ),
    (
        "exponent-of-negative-zero",
        "var<private> zeros = mat2x2f(-1, -2, -3, -4) * mat2x2f();
         fn run(id: u32) {
             out[0] = u32(frexp(zeros[1]).exp.y + 1); out[1] = u32(frexp(bitcast<f32>(n[1] << 31)).exp + 1);
             out[2] = u32(frexp(-f32(n[0])).exp + 1); out[3] = u32(frexp(-f32(n[5])).exp);
         }",
        &[1, 1, 1, 3],
    ),
    (
        "variable-that-starts-as-a-result",
        "var<private> parts = modf(vec2(2.5, 7.25));
         fn run(id: u32) {
             out[0] = u32(parts.whole.y + parts.fract.x * 4);
             parts = modf(vec2(f32(n[9]) / 2)); out[1] = u32(parts.whole.x);
         }",
        &[9, 4],
    ),
    (
        "arrays-in-structs-by-computed-index",
        "struct Leg { joints: array<vec2u, 4>, length: u32 }
         struct Walker { legs: array<Leg, 2> }
         var<private> walker = Walker(array(Leg(), Leg(array<vec2u, 4>(), 5)));
         fn bend(leg: ptr<function, Leg>) -> u32 {
             leg.joints[n[3]].y = 6;
             if n[1] == 1 { return 1; }
             leg.length = 0; return 2;
         }
         fn run(id: u32) {
             for (var i = 0u; i < n[2]; i++) { walker.legs[i].joints[i + n[1]][i] = i + 3; }
             var leg = walker.legs[n[1]]; leg.joints[n[0]] = vec2(7);
             out[0] = bend(&leg) + walker.legs[0].joints[1].x * 10;
             out[1] = leg.joints[0].x * 1000 + leg.joints[2].y * 100 + leg.joints[3].y * 10 + leg.length;
         }",
        &[31, 7465],
    ),
    (
        "loop-with-no-second-round",
        "var<workgroup> four: vec4u;
         fn run(id: u32) {
             var i = 1u;
             loop { break; continuing { out[i % 4] = 9; i++; break if i > 2; } }
             out[0] = four.x + n[3];
         }",
        &[3, 0],
    ),
    (
        "return-from-inner-loop",
        "fn rounds() -> u32 { var count = 0u; walk(&count); return count; }
         fn walk(count: ptr<function, u32>) {
             for (var i = 0u; i < n[5]; i++) {
                 *count += 1;
                 if i < n[3] { for (var j = 0u; j < n[2]; j++) { if n[j] == 1 { return; } } } else { return; }
             }
         }
         fn run(id: u32) { out[0] = rounds(); }",
        &[1],
    ),
    (
        "returns-from-two-nests-of-loops",
        "var<private> other: u32;
         fn first() {
             var i = 1u;
             loop {
                 if i < n[3] { return; } else { var j = 0u; while j < 1 { j += 1; if 2 < n[0] { return; } } }
                 continuing { i++; break if i > 2; }
             }
         }
         fn second() -> u32 {
             var i = 1u;
             loop { var j = 0u; while j < 3 { j += 1; return n[3]; } continuing { i++; break if i > 3; } }
             return other;
         }
         fn run(id: u32) { for (var i = 0u; i < 12; i++) { first(); out[i] = second(); } }",
        &[3; 12],
    ),
    (
        "return-from-loop-in-switch-in-loop",
        "var<private> mark: u32;
         fn first() -> u32 {
             var i = 0u;
             while i < 2 {
                 i += 1;
                 switch i {
                     default { var j = 0u; while j < 3 { j += 1; if bool() {} else { mark = 7; } return mark; } }
                     case 0 { return mark; }
                 }
             }
             return mark;
         }
         fn run(id: u32) { for (var i = 0u; i < 12; i++) { out[id * 12 + i] = first(); } }",
        &[7; 48],
    ),
    (
        "far-ends-of-built-ins",
        "fn run(id: u32) {
             let one = f32(n[1]);
             out[0] = bitcast<u32>(ldexp(one * 0.75, i32(n[8]) * 16));
             out[1] = u32((bitcast<u32>(atan2(f32(n[0]), one - 1)) & 0x7fffffff) < 0x7f800000);
         }",
        &[0x7f40_0000, 1],
    ),
    (
        "rounding-in-nested-loops",
        "fn add_row(sum: ptr<function, f32>) { for (var i = 0u; i < n[3]; i++) { *sum += f32(n[i]) / 8; } }
         fn run(id: u32) {
             var sum = 0.0;
             var parts = 0.0;
             for (var row = 0u; row < n[5]; row++) {
                 add_row(&sum);
                 for (var i = 0u; i < n[2]; i++) { var part = f32(n[i + row]) / 4; parts += fract(part) * 4; }
             }
             out[0] = u32(fract(sum) * 8); out[1] = u32(floor(sum) * 8); out[2] = u32(round(sum) * 8); out[3] = u32(parts);
         }",
        &[7, 8, 16, 13],
    ),
    (
        "store-to-vector-component",
        "var<private> p: vec3u;
         fn set_part(to: ptr<function, vec2u>, at: i32) { (*to)[at] = 9; }
         fn run(id: u32) {
             var v = vec4u(1, 2, 3, 4);
             v[n[2]] = 7;
             p[n[1]] += 5;
             var pair = vec2u();
             set_part(&pair, i32(n[1]));
             var flags = vec2(false);
             flags[n[1]] = true;
             out[0] = dot(v, vec4u(1000, 100, 10, 1)); out[1] = dot(p, vec3u(100, 10, 1)); out[2] = pair.x * 10 + pair.y;
             out[3] = u32(flags.x) * 10 + u32(flags.y);
         }",
        &[1274, 50, 9, 1],
    ),
    (
        "store-to-vector-component-in-loop",
        "fn run(id: u32) {
             var v = vec4u();
             for (var i = 0u; i < n[3]; i++) { v[i] = i + 1; }
             out[0] = dot(v, vec4u(1000, 100, 10, 1));
         }",
        &[1230],
    ),
    (
        "store-to-matrix",
        "fn run(id: u32) {
             var m = mat3x3f();
             m[n[1]] = vec3f(1, 2, 3);
             m[n[2]][n[1]] = 4;
             m[n[0]].z = 5;
             m[0][n[0]] = 6;
             for (var i = 0u; i < n[3]; i++) { out[i] = u32(dot(m[i], vec3f(100, 10, 1))); }
         }",
        &[605, 123, 40],
    ),
    (
        "store-to-two-row-matrix-in-struct",
        "struct S { m: mat3x2f, list: array<mat2x2f, 2> }
         fn run(id: u32) {
             var s: S;
             s.m[n[1]] = vec2f(1, 2);
             s.m[n[2]][n[1]] = 3;
             s.list[n[1]][n[0]][n[1]] = 4;
             s.list[n[1]][n[1]] = vec2f(5, 6);
             out[0] = u32(dot(s.m * vec3f(10000, 100, 1), vec2f(10, 1)));
             out[1] = u32(dot(s.list[n[1]] * vec2f(100, 1), vec2f(10, 1)));
         }",
        &[1203, 456],
    ),
    (
        "store-whole-two-row-matrix-in-struct",
        "struct S { m: mat2x2f }
         var<workgroup> both: S;
         fn run(id: u32) {
             var s: S;
             s.m = mat2x2f(1, 2, 3, f32(n[4]));
             if id == 0 { both.m = s.m; }
             workgroupBarrier();
             out[0] = u32(dot(both.m * vec2f(100, 1), vec2f(10, 1)));
         }",
        &[1234],
    ),
    (
        "store-to-array-in-struct",
        "struct Stack { items: array<u32, 8>, top: u32 }
         struct Nest { stacks: array<Stack, 2> }
         var<private> nest: Nest;
         fn push(stack: ptr<function, Stack>, item: u32) { (*stack).items[(*stack).top] = item; (*stack).top++; }
         fn run(id: u32) {
             var stack: Stack;
             for (var i = 0u; i < n[3]; i++) { push(&stack, i + 5); }
             stack.items[n[7]] = 2;
             nest.stacks[n[1]].items[n[4]] = 8;
             out[0] = stack.items[n[2]]; out[1] = stack.items[7]; out[2] = nest.stacks[1].items[n[4]];
             out[3] = nest.stacks[0].items[n[4]];
         }",
        &[7, 2, 8, 0],
    ),
    (
        "store-to-nested-array",
        "struct Item { a: u32, v: vec2u }
         fn run(id: u32) {
             var grid: array<array<u32, 3>, 3>;
             var items: array<Item, 3>;
             for (var i = 0u; i < n[3]; i++) { grid[i][n[2] - i] = i + 1; items[i].v[i & 1] = i + 4; }
             out[0] = grid[n[2]][0]; out[1] = grid[0][n[2]]; out[2] = items[n[1]].v.y; out[3] = items[n[2]].v.y;
         }",
        &[3, 1, 5, 0],
    ),
    (
        "store-to-workgroup-component",
        "var<workgroup> v: vec4u;
         var<workgroup> m: mat2x2f;
         fn run(id: u32) {
             if id == 0 { v[n[2]] = 3; m[n[1]][n[0]] = 4; }
             workgroupBarrier();
             if id == 1 { m[n[0]] = vec2f(1, 2); }
             workgroupBarrier();
             out[0] = dot(v, vec4u(1000, 100, 10, 1)); out[1] = u32(dot(m * vec2f(100, 1), vec2f(10, 1)));
         }",
        &[30, 1240],
    ),
    (
        "barrier-in-loop-of-loaded-length",
        "var<workgroup> total: atomic<u32>;
         fn run(id: u32) {
             for (var i = 0u; i < n[3]; i++) { atomicAdd(&total, id); workgroupBarrier(); }
             out[0] = atomicLoad(&total);
         }",
        &[18],
    ),
    (
        "barrier-after-uniform-load",
        "var<workgroup> rounds: u32;
         var<workgroup> total: atomic<u32>;
         fn run(id: u32) {
             if id == 3 { rounds = n[2]; }
             let count = workgroupUniformLoad(&rounds);
             if count == 0 { return; }
             for (var i = 0u; i < count; i++) { atomicAdd(&total, id); workgroupBarrier(); }
             out[0] = atomicLoad(&total);
         }",
        &[12],
    ),
    (
        "barrier-after-varying-loop",
        "var<workgroup> sums: array<u32, 4>;
         fn find(id: u32) -> u32 { for (var i = 0u; i < 8; i++) { if n[i] > id { return i; } } return 0; }
         fn run(id: u32) {
             sums[id] = find(id);
             workgroupBarrier();
             out[id] = sums[3 - id];
         }",
        &[4, 3, 2, 1],
    ),
    (
        "large-workgroup-array",
        "var<workgroup> cells: array<u32, 4000>;
         fn run(id: u32) {
             cells[id * 1000] = id + 1;
             workgroupBarrier();
             out[id] = cells[(3 - id) * 1000] + cells[3999 - id];
         }",
        &[4, 3, 2, 1],
    ),
    (
        "switch-in-loop",
        "fn kind(x: u32) -> u32 { switch x { case 0, 1: { return 1; } case 2, default: { return 2; } } }
         fn run(id: u32) {
             var sum = 0u;
             for (var i = 0u; i < n[5]; i++) {
                 switch i { case 1: { continue; } case 3: { if n[1] == 1 { break; } sum += 100; } default: {} }
                 switch i { default: { sum += kind(i); } }
             }
             out[0] = sum;
         }",
        &[7],
    ),
    (
        "division-by-known-zero",
        "fn run(id: u32) {
             var zero = 0u;
             var signed = 0;
             out[0] = n[7] / zero; out[1] = n[7] % zero; out[2] = u32(i32(n[6]) / signed);
         }",
        &[7, 0, 6],
    ),
    (
        "nested-workgroup-variables",
        "struct Cell { count: atomic<u32>, rows: array<array<vec2f, 3>, 5>, flag: bool }
         var<workgroup> cells: array<Cell, 6>;
         var<workgroup> single: Cell;
         fn run(id: u32) {
             let cell = &cells[id + 2];
             out[id] = atomicAdd(&cell.count, 1u) + u32(cell.rows[4][2].y + single.rows[id][1].x) + u32(single.flag) + id;
         }",
        &[0, 1, 2, 3],
    ),
    (
        "workgroup-values-copied-whole",
        "struct Cell { first: u32, rows: array<array<u32, 2>, 2>, scale: mat2x2f }
         var<workgroup> cells: array<Cell, 4>;
         var<workgroup> copies: array<Cell, 4>;
         fn run(id: u32) {
             cells[id] = Cell(n[id], array(array(1u, 2u), array(3u, n[id + 4])), mat2x2f(0, 0, 7, 0));
             workgroupBarrier();
             if id == 0 { copies = cells; }
             let all = workgroupUniformLoad(&copies);
             let cell = all[3 - id];
             out[id] = cell.first * 1000 + cell.rows[0][1] * 100 + cell.rows[1][1] * 10 + u32(cell.scale[1].x);
         }",
        &[3277, 2267, 1257, 247],
    ),
    (
        "loop-without-condition",
        "fn first_above(limit: u32) -> u32 { var i = 0u; loop { if n[i] > limit { return i; } i++; } }
         fn run(id: u32) {
             var i = 0u;
             loop { i++; continuing { break if i >= n[2]; } }
             loop { break; }
             out[id] = first_above(id) + i;
         }",
        &[3, 4, 5, 6],
    ),
    (
        "compare-exchange-loop",
        "var<workgroup> product: atomic<u32>;
         fn run(id: u32) {
             loop {
                 let old = atomicLoad(&product);
                 if atomicCompareExchangeWeak(&product, old, max(old, 1) * (id + 2)).exchanged { break; }
             }
             workgroupBarrier();
             out[0] = atomicLoad(&product);
         }",
        &[120],
    ),
    (
        "arrays-as-values",
        "const TABLE = array(array(1u, 2u), array(3u, 4u));
         fn swapped(pair: array<u32, 2>) -> array<u32, 2> { return array(pair[1], pair[0]); }
         fn run(id: u32) { out[id] = swapped(TABLE[id / 2])[id % 2]; }",
        &[2, 1, 4, 3],
    ),
    (
        "names-of-other-languages",
        "struct Texture2D { float4: u32, line: u32 }
         fn mul(sample: u32, Pass: u32) -> u32 { return sample * Pass; }
         fn run(id: u32) {
             let cbuffer = Texture2D(n[2], n[3]);
             let größe = mul(cbuffer.float4, cbuffer.line);
             out[0] = größe;
         }",
        &[6],
    ),
];

/// A name, the body of `fn run(uv: vec2f) -> f32`, and its result. `image` is 1 everywhere, and `depth` 0.5.
const FRAGMENT: &[(&str, &str, f64)] = &[
    (
        "sample-in-loop-of-loaded-length",
        "var sum = 0.0;
         for (var i = 0u; i < n[5]; i++) { sum += textureSample(image, nearest, uv + f32(i) / 8).r; }
         return sum;",
        5.0,
    ),
    (
        "sample-in-nested-loops",
        "var sum = 0.0;
         for (var x = -2; x <= 2; x++) {
             for (var y = 0u; y < n[2]; y++) {
                 let at = uv + vec2f(f32(x), f32(y)) / 8;
                 sum += textureSampleCompare(depth, less, at, 0.25) + textureSampleBias(image, nearest, at, 1.0).r;
             }
         }
         return sum;",
        20.0,
    ),
    (
        "derivative-in-loop",
        "var sum = 0.0;
         for (var i = 0u; i < textureDimensions(image).x; i++) { sum += dpdx(uv.x * f32(i)); }
         return sum * 4;",
        6.0,
    ),
    (
        "derivative-after-storage-read",
        "var sum = 0.0;
         for (var i = 0u; i < n[4]; i++) { sum += dpdx(uv.x * f32(i)); }
         return sum * 4;",
        6.0,
    ),
    (
        "sample-after-varying-loop",
        "var at = uv;
         while at.x < 1 { at.x += 0.3; }
         return textureSample(image, nearest, at).r;",
        1.0,
    ),
    (
        "sample-in-branch",
        "if n[1] == 0 { return 0; }
         switch n[2] { case 2: { return textureSample(image, nearest, uv * 2).r * 3; } default: { return 0; } }",
        3.0,
    ),
    ("discard-in-switch", "switch n[1] { case 0: { discard; } default: {} } return 3;", 3.0),
    ("discard-in-function", "if n[1] == 0 { discard; } else { return 2; } return 0;", 2.0),
    (
        "discard-in-function-in-loop",
        "var sum = 0.0;
         for (var i = 0u; i < n[4]; i++) { sum += below_ten(i); }
         return sum;",
        6.0,
    ),
    ("width-as-operand", "return (fwidthFine(uv.x + uv.y) * 8 + fwidthCoarse(uv * vec2(1, 2) + uv.yx).x * 2);", 5.0),
];

pub fn add(cases: &mut Cases) {
    for &(name, module, expected) in COMPUTE {
        cases.add(name, move |gpu| compute(gpu, module, expected)).needs(Features::COMPUTE);
    }
    for &(name, body, expected) in FRAGMENT {
        cases.add(name, move |gpu| fragment(gpu, body, expected)).needs(Features::DRAW);
    }
    cases.add("loops-30-deep", deep_loops).needs(Features::COMPUTE);
    cases.add("derivative-after-deep-loops", derivative_after_deep_loops).needs(Features::DRAW);
    cases.add("100-cases-that-return", returning_cases).needs(Features::COMPUTE);
    cases.add("case-that-only-returns", case_that_only_returns).needs(Features::COMPUTE);
}

fn numbers(gpu: &Gpu) -> Outcome<Buffer> {
    gpu.buffer(BufferUsage::STORAGE, &Vec::from_iter(0..16u32))
}

fn compute(gpu: &Gpu, module: &str, expected: &[u32]) -> Outcome {
    let wgsl = format!(
        "{NUMBERS} @group(0) @binding(1) var<storage, read_write> out: array<u32>;
         {module}
         @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) id: u32) {{ _ = n[0]; run(id); }}"
    );
    let out = gpu.output(expected.len())?;
    gpu.dispatch(&wgsl, &[&numbers(gpu)?, &out], [1; 3])?;
    same("out", &gpu.read::<u32>(&out)?, expected)
}

/// Loops of one round inside one another.
fn nested(depth: usize, one: &str, inside: &str) -> String {
    format!("{} {inside} {}", format!("for (var i = 0u; i < {one}; i++) {{").repeat(depth), "}".repeat(depth))
}

/// Each invocation goes round another number of times.
fn deep_loops(gpu: &Gpu) -> Outcome {
    let innermost = "for (var j = 0u; j < 9; j++) {
        switch j { case 1: { continue; } case 2, 3: { if id == j { break; } sum += 100; } default: {} }
        if j > id + 1 { break; }
        sum += j + round;
    }";
    let module = format!(
        "fn run(id: u32) {{ var sum = 0u; for (var round = 0u; round <= id; round++) {{ {} }} out[id] = sum; }}",
        nested(28, "n[1]", innermost)
    );
    let round = |id: u32, round: u32| -> u32 {
        let of_case = (2..=3.min(id + 2)).filter(|&j| j != id).count() as u32 * 100;
        of_case + (0..=id + 1).filter(|&j| j != 1).map(|j| j + round).sum::<u32>()
    };
    compute(gpu, &module, &[0, 1, 2, 3].map(|id| (0..=id).map(|each| round(id, each)).sum()))
}

/// Neighbouring pixels leave the inner loops at different times, and must meet again.
fn derivative_after_deep_loops(gpu: &Gpu) -> Outcome {
    let inner = nested(20, "u32(uv.x + 1)", "for (var j = 0.0; j < floor(uv.x * 4); j += 1) { column += 1; }");
    let body = format!(
        "var sum = 0.0;
         for (var round = 0; round < 2; round++) {{ var column = 0.0; {inner} sum += dpdx(column); }}
         return sum;"
    );
    fragment(gpu, &body, 2.0)
}

fn returning_cases(gpu: &Gpu) -> Outcome {
    let cases: String = (0..100).map(|key| format!("case {key}: {{ out[id] = {}; return; }}", key * 2)).collect();
    let module = format!("fn run(id: u32) {{ switch n[id] * 49 {{ {cases} default: {{}} }} out[id] = 1; }}");
    compute(gpu, &module, &[0, 98, 196, 1])
}

/// It must be in the entry point itself.
fn case_that_only_returns(gpu: &Gpu) -> Outcome {
    let wgsl = format!(
        "{NUMBERS} @group(0) @binding(1) var<storage, read_write> out: u32;
         @compute @workgroup_size(4) fn main() {{ switch n[1] {{ case 0: {{ loop {{ return; }} }} default: {{ out = 7; }} }} }}"
    );
    let out = gpu.output(1)?;
    gpu.dispatch(&wgsl, &[&numbers(gpu)?, &out], [1; 3])?;
    same("out", &gpu.read::<u32>(&out)?, &[7])
}

fn fragment(gpu: &Gpu, body: &str, expected: f64) -> Outcome {
    let wgsl = format!(
        "{NUMBERS}
         @group(0) @binding(1) var image: texture_2d<f32>;
         @group(0) @binding(2) var nearest: sampler;
         @group(0) @binding(3) var depth: texture_depth_2d;
         @group(0) @binding(4) var less: sampler_comparison;
         fn below_ten(number: u32) -> f32 {{ if number >= 10 {{ discard; }} return f32(number); }}
         fn run(uv: vec2f) -> f32 {{ {body} }}
         @fragment fn main(in: Cover) -> @location(0) vec4f {{
             let others = vec2f(textureSample(image, nearest, in.uv).r, textureSampleCompare(depth, less, in.uv, 0.25));
             return vec4f(run(in.uv), others, f32(n[1]));
         }}"
    );
    let (image, depth) = (gpu.target([4, 4], Format::Rgba8Unorm)?, gpu.target([4, 4], Format::Depth32Float)?);
    gpu.render(&[Target::clear(&image, Color::WHITE), Target::clear_depth(&depth, 0.5)], |_| {})?;
    let nearest = gpu.create_sampler(&SamplerDesc::nearest())?;
    let less = gpu.create_sampler(&SamplerDesc::nearest().compare(Compare::Less))?;
    let target = gpu.shade([4, 4], Format::Rgba32Float, &wgsl, &[&numbers(gpu)?, &image, &nearest, &depth, &less])?;
    gpu.expect(&target, 1e-4, |_, _| [expected, 1.0, 1.0, 1.0])
}
