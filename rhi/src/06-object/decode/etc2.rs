//! ETC2's colour blocks and EAC's channels, as the Khronos Data Format Specification has them. Results are in rows.

use std::array::from_fn;

const STEPS: [[i32; 2]; 8] = [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];
const DISTANCES: [i32; 8] = [3, 6, 11, 16, 23, 32, 41, 64];
/// The sizes of the first four modifiers, which are negative. The other four are one less, and positive.
const EAC_STEPS: [[u8; 4]; 16] = [
    [3, 6, 9, 15],
    [3, 7, 10, 13],
    [2, 5, 8, 13],
    [2, 4, 6, 13],
    [3, 6, 8, 12],
    [3, 7, 9, 11],
    [4, 7, 8, 11],
    [3, 5, 8, 11],
    [2, 6, 8, 10],
    [2, 5, 8, 10],
    [2, 4, 8, 10],
    [2, 5, 7, 10],
    [3, 4, 7, 10],
    [1, 2, 3, 10],
    [4, 6, 8, 9],
    [3, 5, 7, 9],
];
/// The index of a texel that is a hole, in a block that has any.
const HOLE: usize = 2;

type Rgb = [i32; 3];

#[derive(Clone, Copy)]
struct Bits(u64);

impl Bits {
    fn get(self, highest: usize, count: usize) -> i32 {
        (self.0 >> (highest + 1 - count) & ((1 << count) - 1)) as i32
    }

    /// Runs of bits, joined with the first highest.
    fn join(self, runs: &[(usize, usize)]) -> i32 {
        runs.iter().fold(0, |value, &(highest, count)| value << count | self.get(highest, count))
    }
}

/// A block counts its texels in columns.
fn place_in_block(texel: usize) -> usize {
    texel % 4 * 4 + texel / 4
}

fn widen(value: i32, bits: u32) -> i32 {
    value << (8 - bits) | value >> (2 * bits - 8)
}

fn opaque([red, green, blue]: Rgb, step: i32) -> [u8; 4] {
    [red + step, green + step, blue + step, 255].map(|value| value.clamp(0, 255) as u8)
}

/// With `may_have_holes`, the bit that would choose separate colours says that the block has holes.
pub(super) fn colors(block: [u8; 8], may_have_holes: bool) -> [[u8; 4]; 16] {
    let bits = Bits(u64::from_be_bytes(block));
    let (is_flagged, is_flipped) = (bits.get(33, 1) == 1, bits.get(32, 1) == 1);
    let has_holes = may_have_holes && !is_flagged;
    let first: Rgb = from_fn(|channel| bits.get(63 - 8 * channel, 5));
    let second: Rgb = from_fn(|channel| first[channel] + (bits.get(58 - 8 * channel, 3) ^ 4) - 4);
    let shades = |color: Rgb, table: usize| {
        let [small, large] = STEPS[bits.get(table, 3) as usize];
        [if has_holes { 0 } else { small }, large, -small, -large].map(|step| opaque(color, step))
    };
    let nibbles = |highest: usize, apart: usize| from_fn(|channel| widen(bits.get(highest - apart * channel, 4), 4));
    // A second colour that is out of range chooses another mode.
    let mut palettes = match second.iter().position(|value| !(0..32).contains(value)) {
        _ if !is_flagged && !may_have_holes => [shades(nibbles(63, 8), 39), shades(nibbles(59, 8), 36)],
        None => [shades(first.map(|it| widen(it, 5)), 39), shades(second.map(|it| widen(it, 5)), 36)],
        Some(0) => {
            let alone = [bits.join(&[(60, 2), (57, 2)]), bits.get(55, 4), bits.get(51, 4)].map(|it| widen(it, 4));
            let (middle, distance) = (nibbles(47, 4), DISTANCES[bits.join(&[(35, 2), (32, 1)]) as usize]);
            [[opaque(alone, 0), opaque(middle, distance), opaque(middle, 0), opaque(middle, -distance)]; 2]
        }
        Some(1) => {
            let one = [bits.get(62, 4), bits.join(&[(58, 3), (52, 1)]), bits.join(&[(51, 1), (49, 3)])];
            let (one, other): (_, Rgb) = (one.map(|it| widen(it, 4)), nibbles(46, 4));
            let distance = DISTANCES[(bits.join(&[(34, 1), (32, 1)]) * 2) as usize + usize::from(one >= other)];
            [[opaque(one, distance), opaque(one, -distance), opaque(other, distance), opaque(other, -distance)]; 2]
        }
        Some(_) => return planar(bits),
    };
    if has_holes {
        (palettes[0][HOLE], palettes[1][HOLE]) = ([0; 4], [0; 4]);
    }
    from_fn(|texel| {
        let (place, half) = (place_in_block(texel), if is_flipped { texel / 8 } else { texel % 4 / 2 });
        palettes[half][(bits.get(place + 16, 1) * 2 + bits.get(place, 1)) as usize]
    })
}

fn planar(bits: Bits) -> [[u8; 4]; 16] {
    let color = |red, green, blue| [widen(red, 6), widen(green, 7), widen(blue, 6)];
    let origin = color(bits.get(62, 6), bits.join(&[(56, 1), (54, 6)]), bits.join(&[(48, 1), (44, 2), (41, 3)]));
    let right = color(bits.join(&[(38, 5), (32, 1)]), bits.get(31, 7), bits.get(24, 6));
    let below = color(bits.get(18, 6), bits.get(12, 7), bits.get(5, 6));
    from_fn(|texel| {
        let (x, y) = (texel as i32 % 4, texel as i32 / 4);
        opaque(from_fn(|at| (x * right[at] + y * below[at] + (4 - x - y) * origin[at] + 2) >> 2), 0)
    })
}

/// The multiplier, and each texel's modifier.
fn modifiers(block: [u8; 8]) -> (i32, [i32; 16]) {
    let (bits, steps) = (Bits(u64::from_be_bytes(block)), EAC_STEPS[usize::from(block[1] & 15)]);
    let modifier = |texel| {
        let index = bits.get(47 - 3 * place_in_block(texel), 3) as usize;
        if index < 4 { -i32::from(steps[index]) } else { i32::from(steps[index - 4]) - 1 }
    };
    (bits.get(55, 4), from_fn(modifier))
}

pub(super) fn alphas(block: [u8; 8]) -> [u8; 16] {
    let (multiplier, modifiers) = modifiers(block);
    modifiers.map(|modifier| (i32::from(block[0]) + modifier * multiplier).clamp(0, 255) as u8)
}

/// One channel of 11 bits.
pub(super) fn eac(block: [u8; 8], is_signed: bool) -> [f32; 16] {
    let (multiplier, modifiers) = modifiers(block);
    let (base, lowest, highest) = match is_signed {
        true => (i32::from(block[0].cast_signed().max(-127)) * 8, -1023, 1023),
        false => (i32::from(block[0]) * 8 + 4, 0, 2047),
    };
    modifiers.map(|modifier| (base + modifier * (multiplier * 8).max(1)).clamp(lowest, highest) as f32 / highest as f32)
}
