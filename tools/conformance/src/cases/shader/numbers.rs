//! `f16` and 64-bit integers, operation by operation. Some backends emulate them.

use crate::cases::prelude::*;
use half::f16;

/// An expression of `a`, `b` and the count `n`, and its bits as the CPU finds them.
type Operation<T> = (&'static str, fn(T, T, u32) -> u64);

const EDGES: [u64; 12] = [
    0,
    1,
    7,
    0xffff_ffff,
    0x1_0000_0000,
    0x100_0001_0000_0001,
    0x1234_5678_9abc_def0,
    0x7fff_ffff_ffff_ffff,
    0x8000_0000_0000_0000,
    0xfedc_ba98_7654_3211,
    0xffff_ffff_0000_0000,
    u64::MAX,
];

/// Those that are the same for both signs, and more.
macro_rules! integer_operations {
    ($($own:expr),*) => {
        &[
            ("a + b", |a, b, _| a.wrapping_add(b) as u64),
            ("a - b", |a, b, _| a.wrapping_sub(b) as u64),
            ("a * b", |a, b, _| a.wrapping_mul(b) as u64),
            ("a / b", |a, b, _| a.checked_div(b).unwrap_or(a) as u64),
            ("a % b", |a, b, _| a.checked_rem(b).unwrap_or(0) as u64),
            ("(a & b) ^ (~a | 0x500000003)", |a, b, _| ((a & b) ^ (!a | 0x5_0000_0003)) as u64),
            ("a << n", |a, _, n| a.wrapping_shl(n) as u64),
            ("a >> n", |a, _, n| a.wrapping_shr(n) as u64),
            ("T(a < b) + 2 * T(a <= b) + 4 * T(a > b) + 8 * T(a >= b) + 16 * T(a == b) + 32 * T(a != b)", |a, b, _| {
                [a < b, a <= b, a > b, a >= b, a == b, a != b].iter().rfold(0, |bits, &bit| bits * 2 + u64::from(bit))
            }),
            ("min(a, b) - clamp(a, 3, 1 << 40)", |a, b, _| a.min(b).wrapping_sub(a.clamp(3, 1 << 40)) as u64),
            ("T(i32(a)) + T(u32(b)) + T(bool(a))", |a, b, _| (a as i32 as u64).wrapping_add(u64::from(b as u32) + u64::from(a != 0))),
            ("T(bitcast<u32>(f32(a & 0x7fffff0000000000)))", |a, _, _| ((a & 0x7fff_ff00_0000_0000) as f32).to_bits().into()),
            ("T(f32(n) * 0x1p50 + 0.5)", |_, _, n| u64::from(n) << 50),
            ("dot(vec3(a, b, 3).zxy, vec3(vec2(b), a) * 2)", |a, b, _| {
                b.wrapping_mul(6).wrapping_add(a.wrapping_mul(b).wrapping_mul(4)) as u64
            }),
            ("select(vec2(a, b), vec2<T>(5, 6), vec2(a, 1) < vec2(b))[n & 1]", |a, b, n| {
                [if a < b { 5 } else { a }, if 1 < b { 6 } else { b }][n as usize & 1] as u64
            }),
            ("bitcast<T>(bitcast<vec2<i64>>(vec2(a, b)).y >> 60)", |_, b, _| (b as i64 >> 60) as u64),
            $($own),*
        ]
    };
}

const UNSIGNED: &[Operation<u64>] = integer_operations!();
const SIGNED: &[Operation<i64>] = integer_operations!(
    ("-a + abs(b)", |a, b, _| a.wrapping_neg().wrapping_add(b.wrapping_abs()) as u64),
    ("T(-f32(n) * 0x1p40 - 0.5)", |_, _, n| (-i64::from(n) << 40) as u64)
);

pub fn add(cases: &mut Cases) {
    cases.add("i64", |gpu| integers(gpu, "i64", SIGNED, u64::cast_signed)).needs(Features::INT64);
    cases.add("u64", |gpu| integers(gpu, "u64", UNSIGNED, |bits| bits)).needs(Features::INT64);
    cases.add("f16", halves).needs(Features::F16);
    cases.add("f16-neighbours", neighbours).needs(Features::F16);
    cases.add("mixed-struct", mixed_struct).needs(Features::F16 | Features::INT64);
}

fn integers<T: Copy>(gpu: &Gpu, name: &str, operations: &[Operation<T>], typed: fn(u64) -> T) -> Outcome {
    let pairs = EDGES.into_iter().flat_map(|a| EDGES.map(|b| [a, b]));
    let pairs: Vec<_> = pairs.collect();
    let lines: String = operations
        .iter()
        .enumerate()
        .map(|(place, (text, _))| format!("out[{place} * COUNT + id.x] = {text};\n"))
        .collect();
    let wgsl = format!(
        "alias T = {name}; const COUNT = {}u;
        @group(0) @binding(0) var<storage> pairs: array<vec2<T>>;
        @group(0) @binding(1) var<storage, read_write> out: array<T>;
        @compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {{
            let a = pairs[id.x].x; let b = pairs[id.x].y; let n = id.x;
            {lines}
        }}",
        pairs.len()
    );
    let (given, out) = (gpu.buffer(BufferUsage::STORAGE, &pairs)?, gpu.output(2 * pairs.len() * operations.len())?);
    gpu.dispatch(&wgsl, &[&given, &out], [pairs.len() as u32 / 16, 1, 1])?;
    gpu.read::<u64>(&out)?.chunks(pairs.len()).zip(operations).try_for_each(|(found, (text, operation))| {
        let expected: Vec<_> = (0..).zip(&pairs).map(|(n, &[a, b])| operation(typed(a), typed(b), n)).collect();
        same(text, found, &expected)
    })
}

/// Each result is exact, or is rounded by a conversion or a sum whose neighbours WGSL both allows.
fn halves(gpu: &Gpu) -> Outcome {
    type Operation = fn(f32, f32) -> f32;
    let operations: [(&str, Operation); 10] = [
        ("a + b", |a, b| a + b),
        ("a * b", |a, b| a * b),
        ("f16(f32(a) / 3)", |a, _| a / 3.0),
        // Above 2048 only even numbers are left.
        ("f16(i32(f16(f32(a) + 2101.25)) & 1)", |_, _| 0.0),
        ("f16(i32(a)) + floor(b) + f16(a < b)", |a, b| a.trunc() + b.floor() + f32::from(a < b)),
        ("modf(vec2(a, b)).fract.y", |_, b| b.fract()),
        ("ldexp(frexp(vec2(a, b)).fract.y, frexp(b).exp + 1i)", |_, b| b * 2.0),
        ("f16(EXPONENT + frexp(0.25h).exp) + parts.fract", |_, _| 2.75),
        ("(mat2x2(a, b, 0, 1) * vec2h(2, 1)).y", |_, b| 2.0 * b + 1.0),
        ("bitcast<vec2h>(bitcast<u32>(vec2(a, b)) ^ 0x80000000).y", |_, b| -b),
    ];
    let values = [0.25, -1.5, 6.0, 100.0].map(f16::from_f32);
    let pairs: Vec<_> = values.iter().flat_map(|&a| values.map(|b| [a, b])).collect();
    let lines: String =
        operations.iter().enumerate().map(|(place, (text, _))| format!("out[{place} * 16 + i] = {text};\n")).collect();
    let wgsl = format!(
        "enable f16; override SIX = 6h; override EXPONENT = frexp(SIX).exp; var<private> parts = frexp(SIX);
        @group(0) @binding(0) var<storage> pairs: array<vec2h>;
        @group(0) @binding(1) var<storage, read_write> out: array<f16>;
        @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32) {{
            let a = pairs[i].x; let b = pairs[i].y;
            {lines}
        }}"
    );
    let bits: Vec<_> = pairs.iter().map(|pair| pair.map(f16::to_bits)).collect();
    let (given, out) = (gpu.buffer(BufferUsage::STORAGE, &bits)?, gpu.output(8 * operations.len())?);
    gpu.dispatch(&wgsl, &[&given, &out], [1; 3])?;
    gpu.read::<u16>(&out)?.chunks(16).zip(operations).try_for_each(|(found, (text, operation))| {
        found.iter().zip(&pairs).try_for_each(|(&found, [a, b])| {
            let (found, exact) = (f16::from_bits(found), operation(a.to_f32(), b.to_f32()));
            let nearest = f16::from_f32(exact);
            let is_neighbour = nearest.to_f32() != exact && found.to_bits().abs_diff(nearest.to_bits()) == 1;
            holds(found == nearest || is_neighbour, format_args!("`{text}` of {a} and {b} is {found}, not {exact}"))
        })
    })
}

/// Invocations write the two halves of each word, and one half is left alone.
fn neighbours(gpu: &Gpu) -> Outcome {
    let wgsl = "enable f16;
        @group(0) @binding(0) var<storage, read_write> all: array<f16>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x + 1 < arrayLength(&all) { all[id.x] += f16(id.x); }
        }";
    let all = gpu.buffer(BufferUsage::STORAGE, &[f16::ONE.to_bits(); 1000])?;
    gpu.dispatch(wgsl, &[&all], [16, 1, 1])?;
    let expected: Vec<_> = (1..1000u16).chain([1]).map(|value| f16::from_f32(value.into()).to_bits()).collect();
    same("the halves", &gpu.read::<u16>(&all)?, &expected)
}

/// A struct goes whole through each address space.
fn mixed_struct(gpu: &Gpu) -> Outcome {
    let wgsl = "enable f16;
        struct S { h: vec3h, last: f16, n: i32, w: vec3<i64>, many: array<vec4<u64>, 9> }
        struct Out { count: atomic<i32>, all: array<S> }
        const STEPS = array(vec2(0x10000000000li), vec2(2li, 3));
        @group(0) @binding(0) var<uniform> given: S;
        @group(0) @binding(1) var<storage, read_write> out: Out;
        var<workgroup> passed: S;
        var<private> more = 0x500000000lu;
        fn grow(s: ptr<function, S>) { s.w += STEPS[s.n].yxy; s.h = s.h.zxy * s.last; s.many[8].w += more; }
        @compute @workgroup_size(1) fn main() {
            var s = given;
            grow(&s);
            passed = s;
            out.all[arrayLength(&out.all) - 1] = workgroupUniformLoad(&passed);
            atomicAdd(&out.count, -2);
        }";
    let halves = |values: [f32; 4]| bytemuck::cast::<_, u64>(values.map(|it| f16::from_f32(it).to_bits()));
    // In words of 64 bits: the halves, `n`, padding, `w`, padding, and `many`.
    let mut given = [halves([1.0, 2.0, 3.0, 0.5]), 1, 0, 0, 10, 20, (-30i64).cast_unsigned(), 0].to_vec();
    given.extend(100..136);
    let mut expected = vec![0; 4 + 2 * given.len()];
    let out = gpu.buffer(BufferUsage::STORAGE, &expected)?;
    gpu.dispatch(wgsl, &[&gpu.buffer(BufferUsage::UNIFORM, &given)?, &out], [1; 3])?;
    let (first, last) = (4 + given.len(), expected.len() - 1);
    expected[first..].copy_from_slice(&given);
    expected[first + 4..][..3].copy_from_slice(&[13, 22, (-27i64).cast_unsigned()]);
    (expected[0], expected[first], expected[last]) = (0xffff_fffe, halves([1.5, 0.5, 1.0, 0.5]), 135 + (5 << 32));
    same("the words", &gpu.read::<u64>(&out)?, &expected)
}
