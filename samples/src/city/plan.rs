//! Where everything stands, and what each district's walls look like.

use crate::common::{Random, hash};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4, vec2, vec4};

const SIDE: u32 = 20;
pub const DISTRICTS: u32 = SIDE * SIDE;
pub const IN_A_DISTRICT: u32 = 250;
pub const OBJECTS: u32 = DISTRICTS * IN_A_DISTRICT;
pub const FACADE_SIDE: u32 = 256;
const LOTS: u32 = 16;
const LOT: f32 = 14.0;
const DISTRICT: f32 = (LOTS + 1) as f32 * LOT;

/// A box.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Object {
    /// The middle of its base, then its shade.
    place: Vec4,
    half_size: Vec4,
}

pub fn middle_of(district: u32) -> Vec2 {
    (vec2((district % SIDE) as f32, (district / SIDE) as f32) - (SIDE - 1) as f32 / 2.0) * DISTRICT
}

/// The first of each district is its ground.
pub fn object(index: u32) -> Object {
    let (middle, mut random) = (middle_of(index / IN_A_DISTRICT), Random::new(index));
    let Some(lot) = (index % IN_A_DISTRICT).checked_sub(1) else {
        return Object {
            place: vec4(middle.x, -2.0, middle.y, 0.5),
            half_size: vec4(DISTRICT, 2.0, DISTRICT, 0.0) / 2.0,
        };
    };
    let offset = (vec2((lot % LOTS) as f32, (lot / LOTS) as f32) - (LOTS - 1) as f32 / 2.0) * LOT;
    let (place, tallest) = (middle + offset, 12.0 + 36.0 * (1.0 - offset.length() / DISTRICT * 1.6).max(0.0));
    let half_height = 3.0 + tallest * random.within(0.0..1.0).powi(3);
    Object {
        place: vec4(place.x, 0.0, place.y, random.within(0.6..1.2)),
        half_size: vec4(random.within(3.5..5.5), half_height, random.within(3.5..5.5), 0.0),
    }
}

/// Stands in for reading a file. Alpha is 255 in the windows that are lit.
pub fn paint_facade(district: u32, texels: &mut [u8]) {
    let [red, green, blue, _] = hash(district).to_le_bytes().map(|byte| 120 + byte / 3);
    for (index, texel) in (0..).zip(texels.as_chunks_mut().0) {
        let (x, y) = (index % FACADE_SIDE, index / FACADE_SIDE);
        *texel = match (
            (3..13).contains(&(x % 16)) && (4..12).contains(&(y % 16)),
            hash(district << 8 | (y / 16 * 16 + x / 16)),
        ) {
            (false, _) => [red, green, blue, 0],
            (true, luck) => [40, 55, 75, if luck.is_multiple_of(5) { 255 } else { 0 }],
        };
    }
}
