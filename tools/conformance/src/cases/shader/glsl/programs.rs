//! Control flow, arithmetic and memory in a compute shader.

use super::kernel;
use crate::cases::prelude::*;

/// A name, code for one invocation, and what `result` must then hold. `n[i]` is `i`, and `f(i)` is that as a float.
const PROGRAMS: &[(&str, &str, &[i32])] = &[
    (
        "short-circuits",
        "void main() {
             int calls = 0;
             bool both = n[0] > 0 && ++calls > 0, either = n[1] > 0 || ++calls > 0, last = n[1] > 0 && ++calls > 0;
             int chosen = n[0] > 0 ? calls += 10 : calls += 100;
             result = int[](calls, int(both), int(either) + int(last), chosen);
         }",
        &[101, 0, 2, 101],
    ),
    (
        "cases-fall-through",
        "int run(int selector) {
             int sum = 0;
             switch (selector) {
                 case 0: sum += 1;
                 case 1: case 5: sum += 10; if (selector == 5) break;
                 default: sum += 100;
                 case 2: sum += 1000; break;
                 case 3: return -1;
             }
             return sum;
         }
         void main() { for (int i = 0; i < n[6]; i++) result[i] = run(i); }",
        &[1111, 1110, 1000, -1, 1100, 10],
    ),
    (
        "functions-that-hide-built-ins",
        "int early() { return int(abs(-f(2))); }
         float abs(float x) { return x + 10.0; }
         int max(ivec2 v) { return max(v.x, v.y) + 100; }
         void main() { result = int[](early(), int(abs(-f(3))), max(ivec2(n[4], n[5]))); }",
        &[2, 7, 105],
    ),
    (
        "loops",
        "void main() {
             int sum = 0, i = 0;
             do { switch (i) { case 1: continue; case 2: sum += 10; break; default: sum++; } sum += 100; } while (++i < n[4]);
             for (int a = 0, b = n[9]; a < b && b > 0; a += n[1] > 0 ? 2 : 1, b--) { if (a == 2) continue; result[1] += b; }
             while (true) { if (++i > n[6]) break; }
             result[0] = sum; result[2] = i;
         }",
        &[312, 16, 7],
    ),
    (
        "references-to-parts",
        "struct S { int a; ivec3 v[2]; };
         void twice(inout int x) { x *= 2; }
         void swap(inout ivec2 v, out int old) { old = v.x; v = v.yx; }
         void main() {
             S s = S(n[3], ivec3[](ivec3(0), ivec3(4, 5, 6)));
             twice(s.a); twice(s.v[n[1]][n[2]]); swap(s.v[1].zx, result[3]);
             result[0] = s.a; result[1] = s.v[1].x; result[2] = s.v[1].z; twice(result[n[0]]);
         }",
        &[12, 12, 4, 12],
    ),
    (
        "integers",
        "void main() {
             uint high, low, carry; int signed_high, signed_low;
             umulExtended(0xfffffff0u + uint(n[1]), 0x80000001u, high, low);
             imulExtended(-n[3], 0x7fffffff, signed_high, signed_low);
             uint sum = uaddCarry(0xffffffffu, uint(n[3]), carry);
             result = int[](
                 int(high), int(low), signed_high, signed_low, int(sum * 10u + carry), -n[8] >> 1u, int(uint(-n[1]) >> 28),
                 bitfieldExtract(n[12] << 4, 4, 4), bitfieldInsert(n[15], 0, 1, 2), findMSB(-n[8]), findLSB(uint(n[8])),
                 bitCount(uint(n[7])), n[7] / 0 * 0);
         }",
        &[0x7fff_fff9, 0x7fff_fff1, -2, -2_147_483_645, 21, -4, 15, -4, 9, 2, 3, 3, 0],
    ),
    (
        "floats",
        "void main() {
             float whole, part = modf(f(11) / 4.0, whole); int exponent; float mantissa = frexp(f(12), exponent);
             mat3 m = inverse(mat3(f(2), 0, 0, 0, 4, 0, 1, 0, 1)); mat2 o = outerProduct(vec2(1, f(2)), vec2(3, 4));
             mat4 i = inverse(mat4(f(2))); mat2 c = inverse(matrixCompMult(o, mat2(1, 0, 0, 1) * 0.25));
             result = int[](
                 int(mod(-f(7), 3.0)), int(part * 100.0 + whole), int(mantissa * 100.0) + exponent, int(m[2][0] * 10.0),
                 int(o[1][1]), int(i[3][3] * 10.0 + c[1][1] * 100.0), int(normalize(-f(3)) + reflect(f(2), 1.0)),
                 int(isinf(uintBitsToFloat(0x7f800000u + uint(n[0])))) + 2 * int(f(1) < 1.0 / 0.0),
                 int(mix(vec2(1), vec2(2), bvec2(false, n[1] > 0)).y), int(smoothstep(1.0, 0.0, f(0))));
         }",
        &[2, 77, 79, -5, 8, 55, -3, 3, 2, 1],
    ),
    (
        "atomics",
        "layout(binding = 2) buffer Counted { int least; float weight; int all[]; };
         struct Cell { bool is_set; uint count; };
         shared Cell cell;
         void main() {
             cell = Cell(true, 5u); least = 3; weight = 1.5;
             result[0] = int(atomicAdd(cell.count, 2u)) + atomicMin(least, -n[4]);
             result[1] = atomicCompSwap(all[n[1]], 3, 9) * 100 + atomicExchange(all[1], 0) * 10 + all.length();
             result[2] = least * 10 + int(weight * 2.0); result[3] = cell.is_set ? int(cell.count) : 0;
         }",
        &[8, 452, -37, 7],
    ),
    (
        "layouts",
        "#extension GL_EXT_scalar_block_layout : require
         layout(binding = 2, scalar) buffer Tight { int first; ivec3 v[2]; layout(row_major) mat2x3 m; ivec2 rest[]; } tight;
         void main() {
             tight.m = mat2x3(1, 2, 3, 4, 5, 6);
             result = int[](tight.v[n[1]].y, int(tight.m[n[1]][n[0]]), int(tight.m[0].z), tight.rest[n[2]].x, tight.rest.length());
         }",
        &[5, 4, 3, 17, 25],
    ),
    (
        "buffers-with-one-binding",
        "layout(binding = 2) buffer Single { int singles[]; };
         layout(binding = 2) buffer Triple { int first; ivec3 triples[]; };
         layout(binding = 2) buffer Real { float reals[2]; };
         void main() {
             reals[1] = f(2); triples[n[0]].y = 70;
             result = int[](singles[1], singles[n[5]], triples[n[1]].z, singles.length() + triples.length());
         }",
        &[0x4000_0000, 70, 10, 79],
    ),
];

/// As [`PROGRAMS`], with the numbers of a feature.
const SIZED: &[(&str, Features, &str, &[i32])] = &[
    (
        "f16",
        Features::F16,
        "layout(binding = 2) buffer Halves { float16_t first; f16vec2 pairs[2]; float16_t last; };
         void main() {
             float16_t big = float16_t(f(32) * 64.0), third = 1.0hf / float16_t(f(4));
             pairs[n[1]] = unpackFloat2x16(0x42004000u + uint(n[0])) * third; last = -big;
             result[0] = int(packFloat2x16(pairs[1])); result[1] = int(float(last));
             result[2] = int(dot(f16vec2(f(3), 4), f16vec2(2)) + mix(0.0hf, 8.0hf, third));
             result[3] = int(big < 65504.0hf) + int(floatBitsToUint(float(first)));
         }",
        &[0x3a00_3800, -2048, 16, 1],
    ),
    (
        "int64",
        Features::INT64,
        "layout(binding = 2) buffer Wide { int first; uint64_t wide[]; };
         void main() {
             uint64_t product = wide[n[0]] * 0x100000001ul; int64_t negative = -int64_t(n[7]) << 33;
             uvec2 words = unpackUint2x32(product); wide[1] = packUint2x32(uvec2(n[9], 1)) / 5ul;
             result[0] = int(words.x); result[1] = int(words.y); result[2] = int(wide[1]); result[3] = int(negative >> 34l);
             result[4] = int(negative < 0l) + 2 * int(uint64_t(negative) > product) + int(float(abs(negative)) / 4294967296.0) * 10;
         }",
        &[2, 5, 858_993_461, -4, 143],
    ),
];

pub fn add(cases: &mut Cases) {
    for &(name, code, expected) in PROGRAMS {
        cases.add(name, move |gpu| program(gpu, code, expected)).needs(Features::COMPUTE);
    }
    for &(name, feature, code, expected) in SIZED {
        let code = format!("#extension GL_EXT_shader_explicit_arithmetic_types : require\n{code}");
        cases.add(name, move |gpu| program(gpu, &code, expected)).needs(Features::COMPUTE | feature);
    }
    cases.add("sets-of-lanes", sets_of_lanes).needs(Features::COMPUTE | Features::SUBGROUPS);
    cases.add("barrier-after-early-return", barrier_after_early_return).needs(Features::COMPUTE);
    cases.add("ids-of-lone-invocations", lone_invocations).needs(Features::COMPUTE);
    cases.add("specialisation-constants", specialisation_constants).needs(Features::COMPUTE);
}

fn program(gpu: &Gpu, code: &str, expected: &[i32]) -> Outcome {
    let head = format!(
        "layout(binding = 0) readonly buffer Numbers {{ int n[]; }};
         layout(binding = 1) buffer Results {{ int result[{}]; }};
         float f(int i) {{ return float(n[i]); }}",
        expected.len()
    );
    let pipeline = gpu.compute_pipeline(&kernel(gpu, &format!("{head}\n{code}"))?)?;
    let numbers = || gpu.buffer(BufferUsage::STORAGE, &std::array::from_fn::<_, 64, _>(|at| at as i32));
    let (result, count) = (gpu.output(expected.len())?, pipeline.reflection().resources.len());
    gpu.launch(&pipeline, &[&numbers()? as &dyn Resource, &result, &numbers()?][..count], [1; 3])?;
    same("the results", &gpu.read::<i32>(&result)?, expected)
}

/// No compiler can tell that the data ends with a whole workgroup.
fn barrier_after_early_return(gpu: &Gpu) -> Outcome {
    let code = "layout(local_size_x = 64) in;
        layout(binding = 0) buffer Results { uint result[]; };
        shared uint tile[64];
        void main() {
            uint id = gl_GlobalInvocationID.x, own = gl_LocalInvocationIndex, value = id;
            if (id >= result.length()) return;
            for (uint step = 0; step < gl_NumWorkGroups.x; step++) {
                tile[own] = value; memoryBarrierShared(); barrier();
                value = tile[63 - own] + 1000; barrier();
            }
            result[id] = value;
        }";
    let result = gpu.output(128)?;
    gpu.launch(&gpu.compute_pipeline(&kernel(gpu, code)?)?, &[&result], [3, 1, 1])?;
    same("the results", &gpu.read::<u32>(&result)?, &(0..128).map(|id| (id ^ 63) + 3000).collect::<Vec<_>>())
}

fn lone_invocations(gpu: &Gpu) -> Outcome {
    let code = "layout(local_size_x = 1) in;
        layout(binding = 0) buffer Results { uint result[]; };
        shared uint own;
        void main() {
            own = gl_GlobalInvocationID.z * 100 + gl_LocalInvocationID.z * 10 + gl_WorkGroupSize.z; barrier();
            atomicAdd(result[gl_WorkGroupID.z], own);
        }";
    let result = gpu.buffer(BufferUsage::STORAGE, &[0u32; 3])?;
    gpu.launch(&gpu.compute_pipeline(&kernel(gpu, code)?)?, &[&result], [1, 1, 3])?;
    same("the results", &gpu.read::<u32>(&result)?, &[1, 101, 201])
}

fn specialisation_constants(gpu: &Gpu) -> Outcome {
    let code = "layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const int COUNT = 2;
        layout(constant_id = 2) const bool IS_ON = false;
        const int TWICE = IS_ON ? COUNT * 2 : -1;
        layout(binding = 0) buffer Results { int result[]; };
        void main() { int list[COUNT + 1]; result[gl_LocalInvocationIndex] = TWICE * 100 + list.length() * 10 + int(gl_WorkGroupSize.x); }";
    let desc = kernel(gpu, code)?.constant("0", 2).constant("COUNT", 3).constant("2", 1);
    let result = gpu.output(3)?;
    gpu.launch(&gpu.compute_pipeline(&desc)?, &[&result], [1; 3])?;
    same("the results", &gpu.read::<i32>(&result)?, &[642, 642, 0])
}

/// How invocations are grouped is the GPU's choice, so each reports its lane and how many there are.
fn sets_of_lanes(gpu: &Gpu) -> Outcome {
    let code = "#extension GL_KHR_shader_subgroup_ballot : require
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = 128) in;
        layout(binding = 0) buffer Results { uint results[]; };
        void put(uint at, uint value) { results[gl_LocalInvocationIndex * 8 + at] = value; }
        void main() {
            uint lane = gl_SubgroupInvocationID;
            uvec4 all = subgroupBallot(true), odd = subgroupBallot(lane % 2 == 1);
            put(0, lane); put(1, subgroupAdd(1u)); put(2, subgroupBallotExclusiveBitCount(odd));
            put(3, subgroupBallotInclusiveBitCount(odd)); put(4, subgroupBallotFindLSB(odd) + 1000 * subgroupBallotFindMSB(odd));
            put(5, subgroupBallotBitCount(all & gl_SubgroupGtMask) + 1000 * subgroupBallotFindMSB(gl_SubgroupLeMask));
            put(6, uint(subgroupInverseBallot(odd)) + 2 * uint(subgroupBallotBitExtract(gl_SubgroupEqMask, 2)));
            put(7, uint(subgroupOr(lane == 1)) + 2 * uint(subgroupAnd(lane == 1)));
        }";
    let out = gpu.output(128 * 8)?;
    gpu.launch(&gpu.compute_pipeline(&kernel(gpu, code)?)?, &[&out], [1; 3])?;
    gpu.read::<[u32; 8]>(&out)?.iter().try_for_each(|results @ &[lane, lanes, ..]| {
        holds(lane < lanes, format_args!("lane {lane} is one of {lanes}"))?;
        let (ends, others) = (1 + 1000 * (lanes - 1), lanes - 1 - lane + 1000 * lane);
        let expected = [lane / 2, lane.div_ceil(2), ends, others, lane % 2 + 2 * u32::from(lane == 2), 1];
        same("a lane's results", &results[2..], &expected)
    })
}
