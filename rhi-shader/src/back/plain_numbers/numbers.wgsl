
// To the nearest, and to the even one of two. `pack2x16float` may cut off instead.
fn half_bits(x: f32) -> u32 {
    let size = bitcast<u32>(x) & 0x7fffffff;
    let normal = min((size - 0x38000000 + 0xfff + ((size >> 13) & 1)) >> 13, 0x7c00);
    // Beside a half, the last place of a float is that of the least `f16`.
    let subnormal = bitcast<u32>(bitcast<f32>(size) + 0.5) - 0x3f000000;
    let bits = select(select(normal, subnormal, size < 0x38800000), 0x7e00, size > 0x7f800000);
    return bits | ((bitcast<u32>(x) >> 16) & 0x8000);
}

// Of the low 16 bits.
fn half_value(bits: u32) -> f32 {
    let size = bits & 0x7fff;
    let normal = (size << 13) + select(0x38000000u, 0x70000000u, size >= 0x7c00);
    return bitcast<f32>(select(normal, bitcast<u32>(f32(size) * 0x1p-24), size < 0x400) | ((bits & 0x8000) << 16));
}

fn halves_to_word(low: f32, high: f32) -> u32 { return half_bits(low) | (half_bits(high) << 16); }
fn half_scalar(x: f32) -> f32 { return half_value(half_bits(x)); }
fn half_pair(x: vec2f) -> vec2f { return vec2(half_scalar(x.x), half_scalar(x.y)); }
fn half_triple(x: vec3f) -> vec3f { return vec3(half_pair(x.xy), half_scalar(x.z)); }
fn half_quad(x: vec4f) -> vec4f { return vec4(half_pair(x.xy), half_pair(x.zw)); }

// A pair has its low word first.
fn pair_add(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2(low, a.y + b.y + u32(low < a.x));
}

fn pair_subtract(a: vec2u, b: vec2u) -> vec2u { return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }
fn pair_is_below(a: vec2u, b: vec2u) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
fn pair_negated_if(a: vec2u, negates: bool) -> vec2u { return select(a, pair_subtract(vec2u(), a), negates); }
fn pair_leading_zeros(a: vec2u) -> u32 { return select(countLeadingZeros(a.y), 32 + countLeadingZeros(a.x), a.y == 0); }

// Shifting in two steps moves all 32 bits out where the count is zero.
fn pair_left(a: vec2u, count: u32) -> vec2u {
    let bits = count & 31;
    let shifted = vec2(a.x << bits, (a.y << bits) | ((a.x >> 1) >> (31 - bits)));
    return select(shifted, vec2(0, shifted.x), (count & 32) != 0);
}

// `above` is all the bits that come in.
fn pair_right(a: vec2u, count: u32, above: u32) -> vec2u {
    let bits = count & 31;
    let shifted = (a >> vec2(bits)) | ((vec2(a.y, above) << vec2(1u)) << vec2(31 - bits));
    return select(shifted, vec2(shifted.y, above), (count & 32) != 0);
}

// The lowest bits, up to 64 of them.
fn pair_mask(count: u32) -> vec2u { return select(~pair_left(~vec2u(), count), ~vec2u(), count >= 64); }

// The quotient and then the remainder, for a divisor that is not zero.
fn pair_divide(a: vec2u, b: vec2u) -> vec4u {
    if (a.y | b.y) == 0 {
        return vec4(a.x / b.x, 0, a.x % b.x, 0);
    }
    var quotient = vec2u();
    var rest = a;
    for (var place = i32(pair_leading_zeros(b)) - i32(pair_leading_zeros(a)); place >= 0; place--) {
        let step = pair_left(b, u32(place));
        let fits = !pair_is_below(rest, step);
        rest = select(rest, pair_subtract(rest, step), fits);
        quotient = pair_left(quotient, 1) | vec2(u32(fits), 0);
    }
    return vec4(quotient, rest);
}
