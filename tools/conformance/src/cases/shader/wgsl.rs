//! WGSL that translators have got wrong: constants, pointer arguments, jumps and `discard`.

use crate::cases::prelude::*;

/// An expression of type `f32` in `x`, which is 0.5, and its value.
const BUILT_INS: &[(&str, f32)] = &[
    ("mix(1.0, 3.0, x) + mix(vec2(0.0, 4), vec2(8), x).y", 8.0),
    ("2 * smoothstep(0.0, 2.0, x)", 0.3125),
    ("f32(bitcast<u32>(x) >> 23) + bitcast<vec2f>(vec2u(0x40000000u) + u32(x)).y", 128.0),
    ("modf(x - 3).fract + modf(vec2(x + 2)).whole.y", 1.5),
    ("frexp(x * 24).fract + f32(frexp(vec2(x * 24)).exp.x) + ldexp(x, 3)", 8.75),
    ("transpose(mat2x3(x, 1, 2, 3, 4, 5))[2].y + determinant(mat2x2(x, 1, 2, 8))", 7.0),
    ("(mat2x2(x, 1, 2, 3) * mat2x2(1, x, 0, 1) * vec2(2, x)).y + (vec2(x) * mat3x2(1, 2, 3, 4, 5, 6)).z", 12.0),
    ("quantizeToF16(x + 0.0001)", 0.5),
    ("f32(pack4x8unorm(vec4(x * 0.4)) & 0xff) + f32(pack4x8snorm(vec4(-2 * x, 0, 0, 0)))", 180.0),
    ("f32(pack2x16unorm(vec2(x * 0.4, 0))) + f32(pack2x16snorm(vec2(0, -2 * x)) >> 16)", 45876.0),
    ("unpack2x16float(pack2x16float(vec2(x, -3))).y + unpack4x8unorm(u32(x * 102)).x", -2.8),
    ("unpack4x8snorm(u32(x * 256)).x + unpack2x16snorm(u32(x * 65534)).x + unpack2x16unorm(u32(x * 26214)).x", 0.2),
    ("f32(unpack4xI8(pack4xI8Clamp(vec4i(i32(x * -600)))).z + unpack4xI8(pack4xI8(vec4i(i32(x * 510)))).w)", -129.0),
    ("f32(unpack4xU8(pack4xU8Clamp(vec4u(u32(x * 600)))).z + unpack4xU8(pack4xU8(vec4u(u32(x * 600)))).w)", 299.0),
    ("f32(dot4I8Packed(u32(x * 510), 3u)) + f32(dot4U8Packed(u32(x * 510), 3u))", 762.0),
    (
        "reflect(vec2(x, -1), vec2(0, 1)).y + refract(vec2(0, -1), vec2(0, 1), x).y + faceForward(vec2(x), vec2(1), vec2(1)).x",
        -0.5,
    ),
    (
        "cross(vec3(x, 0, 0), vec3(0, 4, 0)).z + length(vec2(3, 8 * x)) + distance(x, 2) + normalize(vec2(3, 8 * x)).x",
        9.1,
    ),
    ("sin(x) + cos(x) + tan(x) + asin(x) + acos(x) + atan(x) + atan2(x, 2)", 4.182_733),
    ("sinh(x) + cosh(x) + tanh(x) + asinh(x) + acosh(x + 1) + atanh(x)", 4.103_78),
    ("exp(x) + exp2(x) + log(x) + log2(x) + pow(x, 3) + sqrt(x) + inverseSqrt(x)", 3.616_108),
    ("degrees(x) + radians(x) + fma(x, 4, 1) + step(0.25, x) + saturate(x * 3) + sign(-x) + round(x * 5)", 34.656_616),
    ("vec4f(vec3f(vec2f(), x), 1).z + vec4f(vec3f(), x).w + vec4(array<vec2f, 2>()[1], x, x).z + mat2x2f()[1].y", 1.5),
];

/// A name, a module with `fn run()`, and what `out` must then hold. `n[i]` is `i`.
const PROGRAMS: &[(&str, &str, &[u32])] = &[
    (
        "zeros-inside-constants",
        "struct S { v: vec2u, w: u32 }
         const ZERO = S(); const PAIR = vec2(1u, 2u);
         fn run() {
             let pair = PAIR; let zero = vec3u();
             let all = array(vec4(vec3(vec2u(), 7).yzx, 8), vec4(ZERO.v, PAIR), vec4(pair, 3, 4), vec4(zero, 5));
             for (var i = 0u; i < n[4]; i++) { out[i] = dot(all[i], vec4u(1000, 100, 10, 1)); }
         }",
        &[708, 12, 1234, 5],
    ),
    (
        "index-into-one-value-repeated",
        "fn run() {
             let value = n[2]; var held = vec3(n[3]);
             out[0] = vec4(n[1])[n[3]]; out[1] = vec2(value, value)[n[1]]; out[2] = held[i32(n[2])];
             out[3] = vec4(n[4], n[5], n[6], n[7])[n[2]];
         }",
        &[1, 2, 3, 6],
    ),
    (
        "lets-are-not-constants",
        "fn run() {
             let zero = 0u; let far = 40u; let most = 0xffffffffu; let three = array(1u, 2u, 3u);
             out[0] = n[7] / zero; out[1] = n[1] << far; out[2] = most * most + most % zero; out[3] = min(three[far], 1);
         }",
        &[7, 256, 1, 1],
    ),
    (
        "infinity-from-its-bits",
        "fn run() {
             let infinity = bitcast<f32>(0x7f800000u); let both = bitcast<vec2f>(vec2(0xff800000u, bitcast<u32>(1f)));
             out[0] = u32(min(infinity, f32(n[7]))); out[1] = u32(max(both.x, f32(n[3])) + both.y);
         }",
        &[7, 4],
    ),
    (
        "workgroup-memory-of-one-invocation",
        "var<workgroup> lone: u32;
         fn run() { switch n[3] { case 0, 2 {} default {} case 3 { lone = 5; } } out[0] = lone; }",
        &[5],
    ),
    (
        "large-and-atomic-workgroup-memory-of-one-invocation",
        "struct S { count: atomic<u32>, last: u32 }
         var<workgroup> large: array<u32, 2000>; var<workgroup> s: S;
         fn run() {
             switch n[3] { case 0, 2 {} default {} case 3 { large[1999] = 5; s.last = 6; atomicAdd(&s.count, 7); } }
             workgroupBarrier();
             out[0] = large[1999]; out[1] = workgroupUniformLoad(&s.last); out[2] = atomicLoad(&s.count);
         }",
        &[5, 6, 7],
    ),
    (
        "switch-that-a-loop-never-reaches",
        "fn run() {
             loop {
                 out[0] += 3;
                 if n[0] == 1 { break; } else { continue; }
                 switch n[6] { case 1, 2 {} case default, 0 { continue; } }
                 continuing { break if out[0] > 4; }
             }
         }",
        &[6],
    ),
    (
        "product-of-transposed-matrices",
        "fn run() {
             let one = f32(n[1]);
             let scaled = transpose(mat2x3(one, 2, 3, 4, 5, 6)) * one;
             let product = scaled * transpose(mat3x4(one, 0, 0, 2, 0, 1, 0, 3, 0, 0, 1, 4));
             out[0] = u32(product[1].x); out[1] = u32(product[3].y);
         }",
        &[2, 47],
    ),
    (
        "pointers-to-parts",
        "struct S { a: u32, list: array<vec2u, 3> }
         var<private> p: S;
         fn add(to: ptr<function, u32>, value: u32) -> u32 { *to += value; return *to; }
         fn swap(v: ptr<function, vec2u>) { *v = v.yx; }
         fn both(s: ptr<function, S>) { _ = add(&s.a, 10); swap(&s.list[n[1]]); }
         fn put(to: ptr<private, vec2u>) { to.y = 6; }
         fn run() {
             var s = S(1, array(vec2(0), vec2(2, 3), vec2(0)));
             out[0] = add(&s.a, 4); both(&s); put(&p.list[n[2]]);
             out[1] = s.a; out[2] = s.list[1].x; out[3] = p.list[2].y;
         }",
        &[5, 15, 3, 6],
    ),
    (
        "pointers-into-buffers-and-workgroup-memory",
        "var<workgroup> cells: array<atomic<u32>, 2>;
         fn put(to: ptr<storage, u32, read_write>, value: u32) { *to = value; }
         fn last(all: ptr<storage, array<u32>>) -> u32 { return all[arrayLength(all) - 1]; }
         fn count(cell: ptr<workgroup, atomic<u32>>) -> u32 { return atomicAdd(cell, 2); }
         fn run() { _ = count(&cells[n[1]]); put(&out[n[1]], last(&n)); put(&out[0], count(&cells[1])); }",
        &[2, 15],
    ),
    (
        "jumps-in-switch-in-loop",
        "var<private> state: u32;
         fn advance() {
             for (var i = 1u; i <= 3; i++) {
                 switch state { default { if state < n[1] { state = 5000; } else { state = 0; return; } } }
             }
         }
         fn first() -> u32 {
             switch state { case 1 {} case 0 {} case 2 {} default { if state % 4 == 2 { return 9; } } }
             state = 6;
             return 4;
         }
         fn run() {
             for (var i = 0u; i < 3; i++) { advance(); out[i] = state; }
             for (var i = 3u; i < 6; i++) { out[i] = first(); }
         }",
        &[0, 0, 0, 4, 9, 9],
    ),
    (
        "stores-to-neighbouring-words",
        "fn run() {
             out[3] = n[5]; out[3] = 32; let far = out[6]; out[2] = 1; out[7] = far + 2;
             out[0] = 8; out[5] = out[0] + out[1]; out[1] = 9;
         }",
        &[8, 9, 1, 32, 0, 8, 0, 2],
    ),
    (
        "stores-to-neighbouring-workgroup-words",
        "var<workgroup> words: array<vec4u, 2>;
         fn run() {
             words[1] = vec4(71);
             if n[1] > 9 { words[1].x = 93; }
             let before = words[1].x;
             words[0].y = 212; words[1].y = 3;
             out[0] = before; out[1] = words[n[1]][n[1]]; out[2] = words[n[0]].y;
         }",
        &[71, 3, 212],
    ),
    (
        "workgroup-vector-overwritten-in-part",
        "var<workgroup> words: array<vec4u, 2>;
         fn run() {
             for (var i = 0u; i < 2; i++) {
                 words[1] = vec4(n[4], n[5], n[6], n[7]);
                 workgroupBarrier();
                 words[1].y = 10;
                 workgroupBarrier();
             }
             out[0] = dot(words[1], vec4(1, 10, 1000, 10000));
         }",
        &[76104],
    ),
    (
        "aliases-of-arrays",
        "alias Number = u32; alias Pair = array<u32, 2>;
         fn run() {
             var pair: Pair = array(n[1], n[2]);
             var pairs: array<array<Number, 2>, 2>;
             pairs[n[1]] = pair;
             out[0] = pairs[1][0]; out[1] = pairs[1][1];
         }",
        &[1, 2],
    ),
    // The pointer to a member has the whole shader written anew.
    (
        "results-of-built-ins-in-variables",
        "struct Pair { a: u32, b: u32 }
         var<workgroup> lock: atomic<u32>;
         fn put(to: ptr<function, u32>, value: f32) { *to = u32(value); }
         fn run() {
             var parts = modf(f32(n[7]) / 2);
             var last = atomicCompareExchangeWeak(&lock, 0, n[5]);
             while !last.exchanged { last = atomicCompareExchangeWeak(&lock, 0, n[5]); }
             var pair: Pair;
             put(&pair.b, parts.whole * 10 + parts.fract * 2);
             out[0] = pair.b; out[1] = atomicLoad(&lock) + last.old_value;
         }",
        &[31, 5],
    ),
];

pub fn add(cases: &mut Cases) {
    for (name, declare) in [("constants", "const"), ("overrides", "override"), ("lets", "let"), ("variables", "var")] {
        cases.add(format!("built-ins-in-{name}"), move |gpu| built_ins(gpu, declare)).needs(Features::COMPUTE);
    }
    for &(name, module, expected) in PROGRAMS {
        cases.add(name, move |gpu| program(gpu, module, expected)).needs(Features::COMPUTE);
    }
    cases.add("slope-after-discard", slope_after_discard).needs(Features::DRAW);
    cases.add("trusted", trusted).needs(Features::COMPUTE);
}

fn built_ins(gpu: &Gpu, declare: &str) -> Outcome {
    let is_global = matches!(declare, "const" | "override");
    let first = if declare == "var" { "var x = out[0];".into() } else { format!("{declare} x = 0.5f;") };
    let values = BUILT_INS.iter().enumerate().map(|(at, (expression, _))| format!("{declare} v{at} = {expression};\n"));
    let declarations = first + &values.collect::<String>();
    let stores: String = (0..BUILT_INS.len()).map(|at| format!("out[{at}] = v{at};")).collect();
    let (outside, inside) = if is_global { (&*declarations, "") } else { ("", &*declarations) };
    let wgsl = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<f32>;
         {outside} @compute @workgroup_size(1) fn main() {{ {inside} {stores} }}"
    );
    let out = gpu.buffer(BufferUsage::STORAGE, &[0.5f32; BUILT_INS.len()])?;
    gpu.dispatch(&wgsl, &[&out], [1; 3])?;
    // WGSL lets the inverse trigonometric functions be this far out.
    BUILT_INS.iter().zip(gpu.read::<f32>(&out)?).try_for_each(|((expression, value), found)| {
        holds((found - value).abs() < 1e-3, format!("`{expression}` is {found}, not {value}"))
    })
}

fn program(gpu: &Gpu, module: &str, expected: &[u32]) -> Outcome {
    let wgsl = format!(
        "@group(0) @binding(0) var<storage> n: array<u32>;
         @group(0) @binding(1) var<storage, read_write> out: array<u32>;
         @compute @workgroup_size(1) fn main() {{ run(); }} {module}"
    );
    let numbers = gpu.buffer(BufferUsage::STORAGE, &std::array::from_fn::<_, 16, _>(|at| at as u32))?;
    let out = gpu.output(expected.len())?;
    gpu.dispatch(&wgsl, &[&numbers, &out], [1; 3])?;
    same("the results", &gpu.read::<u32>(&out)?, expected)
}

/// A discarded invocation goes on as a helper, and writes nothing.
fn slope_after_discard(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> counts: array<atomic<u32>, 2>;
        fn cut(x: f32) { if u32(x) % 2 == 1 { discard; } }
        @fragment fn main(in: Cover) -> @location(0) vec4f {
            atomicAdd(&counts[0], 1);
            cut(in.position.x);
            var sum = 0.0;
            for (var i = 0; i < 4; i++) { sum += in.position.x; }
            atomicAdd(&counts[1], 1);
            return vec4f(dpdxFine(sum), 0, 0, 1);
        }";
    let counts = gpu.output(2)?;
    let picture = gpu.shade([4, 4], Format::Rgba32Float, wgsl, &[&counts])?;
    gpu.expect(&picture, EXACT, |x, _| if x % 2 == 0 { red(4) } else { NOTHING })?;
    same("the counts", &gpu.read::<u32>(&counts)?, &[16, 8])
}

fn trusted(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(1) fn main() { for (var i = 1u; i < out[0]; i++) { out[i] = out[i - 1] * 2; } }";
    // SAFETY: the buffer has the three words that its first says.
    let shader = gpu.create_shader(unsafe { ShaderDesc::wgsl(wgsl).trusted() })?;
    let out = gpu.buffer(BufferUsage::STORAGE, &[3u32, 0, 0])?;
    gpu.launch(&gpu.compute_pipeline(&ComputePipelineDesc::new(&shader))?, &[&out], [1; 3])?;
    same("the results", &gpu.read::<u32>(&out)?, &[3, 6, 12])
}
