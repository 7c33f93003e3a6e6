
// Those that start with `wide_` are named after naga's operators and functions.
fn is_negative_Z(a: vec2u) -> bool { return IS_SIGNED && a.y >= 0x80000000; }
fn extension_Z(a: vec2u) -> u32 { return select(0u, 0xffffffffu, is_negative_Z(a)); }

fn wide_same_Z(a: vec2u) -> vec2u { return a; }
fn wide_to_bool_Z(a: vec2u) -> bool { return (a.x | a.y) != 0; }
fn wide_to_word_Z(a: vec2u) -> u32 { return a.x; }
fn wide_from_word_Z(word: u32) -> vec2u { return vec2(word, extension_Z(vec2(word))); }

// The highest 31 bits and one for all the rest round as the whole does.
fn wide_to_float_Z(a: vec2u) -> f32 {
    let size = wide_abs_Z(a);
    let dropped = 33 - min(pair_leading_zeros(size), 33);
    let kept = pair_right(size, dropped, 0).x | u32(wide_to_bool_Z(size & pair_mask(dropped)));
    let value = f32(i32(kept)) * bitcast<f32>((127 + dropped) << 23);
    return select(value, -value, is_negative_Z(a));
}

// It saturates at the last value of the type that a float can hold.
fn wide_from_float_Z(x: f32) -> vec2u {
    let size = abs(clamp(x, select(0f, -0x1p63f, IS_SIGNED), select(0x1.fffffep63f, 0x1.fffffep62f, IS_SIGNED)));
    let high = trunc(size * 0x1p-32);
    return pair_negated_if(vec2(u32(size - high * 0x1p32), u32(high)), x < 0);
}

fn wide_negate_Z(a: vec2u) -> vec2u { return pair_subtract(vec2u(), a); }
fn wide_add_Z(a: vec2u, b: vec2u) -> vec2u { return pair_add(a, b); }
fn wide_subtract_Z(a: vec2u, b: vec2u) -> vec2u { return pair_subtract(a, b); }

fn wide_multiply_Z(a: vec2u, b: vec2u) -> vec2u {
    let low = vec2(a.x, b.x) & vec2(0xffffu);
    let high = vec2(a.x, b.x) >> vec2(16u);
    let middle = low.x * high.y + ((low.x * low.y) >> 16);
    let carried = high.x * low.y + (middle & 0xffff);
    return vec2(a.x * b.x, high.x * high.y + (middle >> 16) + (carried >> 16) + a.x * b.y + a.y * b.x);
}

// Dividing by 1 gives WGSL's results for a divisor of 0.
fn divide_sizes_Z(a: vec2u, b: vec2u) -> vec4u {
    return pair_divide(wide_abs_Z(a), select(vec2(1u, 0), wide_abs_Z(b), wide_to_bool_Z(b)));
}

fn wide_divide_Z(a: vec2u, b: vec2u) -> vec2u {
    return pair_negated_if(divide_sizes_Z(a, b).xy, is_negative_Z(a) != is_negative_Z(b));
}

fn wide_modulo_Z(a: vec2u, b: vec2u) -> vec2u { return pair_negated_if(divide_sizes_Z(a, b).zw, is_negative_Z(a)); }

fn wide_equal_Z(a: vec2u, b: vec2u) -> bool { return all(a == b); }
fn wide_notequal_Z(a: vec2u, b: vec2u) -> bool { return any(a != b); }
fn wide_less_Z(a: vec2u, b: vec2u) -> bool { return pair_is_below(a, b) != (is_negative_Z(a) != is_negative_Z(b)); }
fn wide_greater_Z(a: vec2u, b: vec2u) -> bool { return wide_less_Z(b, a); }
fn wide_lessequal_Z(a: vec2u, b: vec2u) -> bool { return !wide_less_Z(b, a); }
fn wide_greaterequal_Z(a: vec2u, b: vec2u) -> bool { return !wide_less_Z(a, b); }

fn wide_select_Z(reject: vec2u, accept: vec2u, condition: bool) -> vec2u { return select(reject, accept, condition); }
fn wide_abs_Z(a: vec2u) -> vec2u { return pair_negated_if(a, is_negative_Z(a)); }
fn wide_sign_Z(a: vec2u) -> vec2u { return vec2(extension_Z(a)) | vec2(u32(wide_to_bool_Z(a)), 0); }
fn wide_min_Z(a: vec2u, b: vec2u) -> vec2u { return select(a, b, wide_less_Z(b, a)); }
fn wide_max_Z(a: vec2u, b: vec2u) -> vec2u { return select(a, b, wide_less_Z(a, b)); }
fn wide_clamp_Z(a: vec2u, low: vec2u, high: vec2u) -> vec2u { return wide_min_Z(wide_max_Z(a, low), high); }

fn wide_bitwisenot_Z(a: vec2u) -> vec2u { return ~a; }
fn wide_and_Z(a: vec2u, b: vec2u) -> vec2u { return a & b; }
fn wide_inclusiveor_Z(a: vec2u, b: vec2u) -> vec2u { return a | b; }
fn wide_exclusiveor_Z(a: vec2u, b: vec2u) -> vec2u { return a ^ b; }
fn wide_shiftleft_Z(a: vec2u, count: u32) -> vec2u { return pair_left(a, count); }
fn wide_shiftright_Z(a: vec2u, count: u32) -> vec2u { return pair_right(a, count, extension_Z(a)); }

fn wide_countonebits_Z(a: vec2u) -> vec2u { return vec2(countOneBits(a.x) + countOneBits(a.y), 0); }
fn wide_reversebits_Z(a: vec2u) -> vec2u { return reverseBits(a.yx); }
fn wide_countleadingzeros_Z(a: vec2u) -> vec2u { return vec2(pair_leading_zeros(a), 0); }
fn wide_counttrailingzeros_Z(a: vec2u) -> vec2u { return vec2(pair_leading_zeros(reverseBits(a.yx)), 0); }

fn wide_firsttrailingbit_Z(a: vec2u) -> vec2u {
    return select(~vec2u(), wide_counttrailingzeros_Z(a), wide_to_bool_Z(a));
}

fn wide_firstleadingbit_Z(a: vec2u) -> vec2u {
    return pair_subtract(vec2(63, 0), vec2(pair_leading_zeros(a ^ vec2(extension_Z(a))), 0));
}

fn wide_extractbits_Z(a: vec2u, offset: u32, count: u32) -> vec2u {
    let taken = min(count, 64 - min(offset, 64));
    return select(wide_shiftright_Z(pair_left(a, 64 - offset - taken), 64 - taken), vec2u(), taken == 0);
}

fn wide_insertbits_Z(a: vec2u, bits: vec2u, offset: u32, count: u32) -> vec2u {
    let mask = select(pair_left(pair_mask(count), offset), vec2u(), offset >= 64);
    return (a & ~mask) | (pair_left(bits, offset) & mask);
}
