//! The results that WGSL defines where other shading languages leave them open, or define others.

use crate::cases::prelude::*;

const INTEGERS: [i32; 12] = [0, 1, -1, 2, 7, -7, 31, 32, 33, 0x1234_5678, i32::MAX, i32::MIN];
const FLOATS: [f32; 12] = [0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.75, -1.25, 3.0, -7.0, 3e9, -5e9];

/// A name, an expression of `a` and `b` as `i32` or of `u` and `v` as their `u32`, and its result.
type Integer = (&'static str, &'static str, fn(i32, i32) -> i32);
const INTEGER: [Integer; 23] = [
    ("divide-signed", "a / b", |a, b| a.checked_div(b).unwrap_or(a)),
    ("divide-unsigned", "u / v", |a, b| (a as u32).checked_div(b as u32).map_or(a, u32::cast_signed)),
    ("divide-vector", "(vec2(b, a) / b).y", |a, b| a.checked_div(b).unwrap_or(a)),
    ("remainder-signed", "a % b", |a, b| a.checked_rem(b).unwrap_or(0)),
    ("remainder-unsigned", "u % v", |a, b| (a as u32).checked_rem(b as u32).map_or(0, u32::cast_signed)),
    ("remainder-vector", "(vec3(a) % vec3(1, b, 2)).y", |a, b| a.checked_rem(b).unwrap_or(0)),
    ("overflow", "a * b + a - -b", |a, b| a.wrapping_mul(b).wrapping_add(a).wrapping_add(b)),
    ("absolute", "abs(a) ^ sign(b)", |a, b| a.wrapping_abs() ^ b.signum()),
    ("shift-left", "a << v", |a, b| a.wrapping_shl(b as u32)),
    ("shift-right-signed", "a >> v", |a, b| a.wrapping_shr(b as u32)),
    ("shift-right-unsigned", "u >> v", |a, b| (a as u32).wrapping_shr(b as u32) as i32),
    ("count-zeros", "countLeadingZeros(a) * 100 + countTrailingZeros(b)", |a, b| {
        (a.leading_zeros() * 100 + b.trailing_zeros()) as i32
    }),
    ("count-ones-and-reverse", "countOneBits(a) ^ reverseBits(b)", |a, b| a.count_ones() as i32 ^ b.reverse_bits()),
    ("first-leading-bit", "firstLeadingBit(a) * 100 + i32(firstLeadingBit(v))", |a, b| {
        (31 - (a ^ a >> 31).leading_zeros() as i32) * 100 + 31 - b.leading_zeros() as i32
    }),
    ("first-trailing-bit", "firstTrailingBit(a)", |a, _| if a == 0 { -1 } else { a.trailing_zeros() as i32 }),
    ("extract-bits", "extractBits(u, v, 8u)", |a, b| (a as u32).unbounded_shr(b as u32) as i32 & 0xff),
    ("insert-bits", "insertBits(u, 0xa5u, v, 8u)", |a, b| {
        a & !0xff_i32.unbounded_shl(b as u32) | 0xa5_i32.unbounded_shl(b as u32)
    }),
    // In GLSL ES a constant has no precision, and these take theirs from nothing else.
    ("extract-bits-of-constant", "extractBits(0x12345678u, v, 24u)", |_, b| {
        0x1234_5678_i32.unbounded_shr(b as u32) & 0xff_ffff
    }),
    ("insert-bits-of-constants", "insertBits(0x12345678, 0xa5, v, 8u)", |_, b| {
        0x1234_5678 & !0xff_i32.unbounded_shl(b as u32) | 0xa5_i32.unbounded_shl(b as u32)
    }),
    (
        "choose-among-constants",
        "abs(select(-100001, 7, a < b)) + max(i32(a < b) * 70001, 1) + select(vec2(80001), vec2(3), vec2(a) < vec2(b)).y
            + min(0x123456 >> v, 0x100001)",
        |a, b| (if a < b { 70_011 } else { 180_003 }) + 0x12_3456_i32.wrapping_shr(b as u32).min(0x10_0001),
    ),
    ("clamp-crossed", "clamp(a, b, 2)", |a, b| a.max(b).min(2)),
    ("dot", "dot(vec2(a, b), vec2(b, 3))", |a, b| a.wrapping_mul(b).wrapping_add(b.wrapping_mul(3))),
    ("packed-dot", "dot4I8Packed(u, v)", |a, b| {
        a.to_le_bytes().into_iter().zip(b.to_le_bytes()).map(|(a, b)| i32::from(a as i8) * i32::from(b as i8)).sum()
    }),
];

/// A name, an expression of `x` and `y`, and its result, or NaN where WGSL promises none.
type Float = (&'static str, &'static str, fn(f32, f32) -> f32);
const FLOAT: [Float; 10] = [
    ("round-to-even", "round(x)", |x, _| x.round_ties_even()),
    ("float-remainder", "x % y", |x, y| {
        if x.abs().max(y.abs()) < 10.0 && y.abs().log2().fract() == 0.0 { x % y } else { f32::NAN }
    }),
    ("fract-and-trunc", "fract(x) + trunc(y % 16)", |x, y| x - x.floor() + (y % 16.0).trunc()),
    ("sign-and-step", "sign(x) * 10 + step(x, y)", |x, y| {
        (f32::from(x > 0.0) - f32::from(x < 0.0)) * 10.0 + f32::from(x <= y)
    }),
    ("to-signed", "f32(i32(x) / 256)", |x, _| ((x.min(2_147_483_520.0) as i32) / 256) as f32),
    ("to-unsigned", "f32(u32(x))", |x, _| x as u32 as f32),
    ("modf", "modf(x).fract * 8 + modf(x).whole", |x, _| x.fract() * 8.0 + x.trunc()),
    ("frexp", "ldexp(frexp(x).fract, frexp(x).exp + 1)", |x, _| x * 2.0),
    ("half-floats", "unpack2x16float(pack2x16float(clamp(vec2(y, x), vec2(-8.0), vec2(8.0)))).y", |x, _| {
        x.clamp(-8.0, 8.0)
    }),
    ("matrix-product", "(transpose(mat2x3f(x, 0, 2, 0, 1, 0)) * vec3f(1, 0, 4)).x", |x, _| x + 8.0),
];

pub fn add(cases: &mut Cases) {
    for (name, expression, model) in INTEGER {
        let declarations = "let a = i32(u); let b = i32(v);";
        cases.add(name, move |gpu| {
            let results = table(gpu, INTEGERS.map(i32::cast_unsigned), declarations, &format!("u32({expression})"))?;
            let at = |at: u32| INTEGERS[at as usize];
            gpu.expect(&results, EXACT, |a, b| red(model(at(a), at(b)) as u32))
        });
    }
    for (name, expression, model) in FLOAT {
        let declarations = "let x = bitcast<f32>(u); let y = bitcast<f32>(v);";
        cases.add(name, move |gpu| {
            let results = table(gpu, FLOATS.map(f32::to_bits), declarations, &format!("bitcast<u32>({expression})"))?;
            let results = Picture::decode([12, 12], Format::R32Float, &waiting::bytes(gpu.read_texture(&results)?)?);
            results.expect(1e-5, |x, y| match model(FLOATS[x as usize], FLOATS[y as usize]) {
                open if open.is_nan() => results.at(x, y),
                value => red(value),
            })
        });
    }
    cases.add("divide-by-zero-from-position", divide_by_zero_from_position);
    cases.add("inverse-sine-and-cosine", inverse_sine_and_cosine);
}

/// Evaluates an expression for every pair of operands, which come from a buffer so that no compiler can fold them.
fn table(gpu: &Gpu, operands: [u32; 12], declarations: &str, expression: &str) -> Outcome<Texture> {
    let wgsl = format!(
        "@group(0) @binding(0) var<uniform> operands: array<vec4u, 12>;
         @fragment fn main(in: Cover) -> @location(0) u32 {{
             let u = operands[u32(in.position.x)].x;
             let v = operands[u32(in.position.y)].x;
             {declarations}
             return {expression};
         }}"
    );
    gpu.shade(
        [12, 12],
        Format::R32Uint,
        &wgsl,
        &[&gpu.buffer(BufferUsage::UNIFORM, &operands.map(|operand| [operand; 4]))?],
    )
}

fn divide_by_zero_from_position(gpu: &Gpu) -> Outcome {
    let wgsl = "@fragment fn main(in: Cover) -> @location(0) vec4u {
        let nothing = u32(in.position.y) >> 16;
        return vec4u(41 / nothing, 41 % nothing, nothing, 1);
    }";
    gpu.expect(&gpu.shade([4, 4], Format::Rgba8Uint, wgsl, &[])?, EXACT, |_, _| red(41))
}

/// WGSL allows an error of 4,096 units in the last place, which is this much for results below a half.
fn inverse_sine_and_cosine(gpu: &Gpu) -> Outcome {
    let wgsl = "@fragment fn main(in: Cover) -> @location(0) vec4f {
        let x = floor(in.position.x) / 128;
        return vec4f(asin(x * 0.95), asin(x * -0.95), acos(1 - x / 5), 1);
    }";
    gpu.expect(&gpu.shade([64, 1], Format::Rgba32Float, wgsl, &[])?, 4096.0 / f64::from(1 << 25), |x, _| {
        let x = f64::from(x) / 128.0;
        [(x * 0.95).asin(), (x * -0.95).asin(), (1.0 - x / 5.0).acos(), 1.0]
    })
}
