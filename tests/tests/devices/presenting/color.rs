//! The conversions between colour modes, worked out from the standards' own numbers.

use glam::{DMat3, DVec3};
use rhi::ColorMode;

/// What shaders write: black, greys, and colours that are too bright or too pure for sRGB.
pub const COLORS: [(ColorMode, [f32; 3]); 13] = [
    (ColorMode::Srgb10, [0.1, 0.5, 1.0]),
    (ColorMode::ScRgb, [0.0; 3]),
    (ColorMode::ScRgb, [0.002, 0.18, 1.0]),
    (ColorMode::ScRgb, [12.5, 4.0, 0.5]),
    (ColorMode::ScRgb, [-0.125, 0.75, 0.25]),
    (ColorMode::ScRgb, [1.0; 3]),
    (ColorMode::ScRgb, [60000.0, 200.0, 0.0]),
    (ColorMode::Hdr10, [0.0; 3]),
    (ColorMode::Hdr10, [0.3, 0.35, 0.4]),
    (ColorMode::Hdr10, [0.75, 0.6, 0.5]),
    (ColorMode::Hdr10, [0.0, 0.45, 0.0]),
    (ColorMode::Hdr10, [0.2; 3]),
    (ColorMode::Hdr10, [1.0; 3]),
];

fn to_xyz(primaries: [[f64; 2]; 3]) -> DMat3 {
    let xyz = |[x, y]: [f64; 2]| DVec3::new(x / y, 1.0, (1.0 - x - y) / y);
    let [red, green, blue] = primaries.map(xyz);
    let unscaled = DMat3::from_cols(red, green, blue);
    unscaled * DMat3::from_diagonal(unscaled.inverse() * xyz([0.3127, 0.3290]))
}

fn pq(nits: f64) -> f64 {
    let light = (nits / 1e4).clamp(0.0, 1.0).powf(0.1593017578125);
    ((0.8359375 + 18.8515625 * light) / (1.0 + 18.6875 * light)).powf(78.84375)
}

fn nits_of_pq(signal: f64) -> f64 {
    let halve = |[low, high]: [f64; 2], _| {
        if pq(low.midpoint(high)) < signal { [low.midpoint(high), high] } else { [low, low.midpoint(high)] }
    };
    (0..60).fold([0.0, 1e4], halve)[0]
}

fn srgb(light: f64) -> f64 {
    if light <= 0.0031308 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

/// The values that a frame in the mode `to` holds for a colour that was written in the mode `from`.
pub fn converted(color: [f32; 3], from: ColorMode, to: ColorMode, white: Option<f64>) -> [f64; 3] {
    let written = DVec3::from(color.map(f64::from));
    let stored = if from == ColorMode::ScRgb { written } else { (written * 1023.0).round() / 1023.0 };
    let widen = to_xyz([[0.708, 0.292], [0.170, 0.797], [0.131, 0.046]]).inverse()
        * to_xyz([[0.64, 0.33], [0.3, 0.6], [0.15, 0.06]]);
    let (nits, white) = match from {
        ColorMode::ScRgb if to != from => (stored * 80.0, white.unwrap_or(80.0)),
        ColorMode::Hdr10 if to != from => (widen.inverse() * stored.map(nits_of_pq), white.unwrap_or(203.0)),
        _ => return stored.into(),
    };
    match to {
        ColorMode::ScRgb => nits / 80.0,
        ColorMode::Hdr10 => (widen * nits).map(pq),
        _ => (nits.max(DVec3::ZERO) / nits.max_element().max(white)).map(srgb),
    }
    .into()
}

/// BT.2408 gives 58% for its white, and 75% for 1000 nits.
#[test]
fn the_curve_passes_through_its_published_points() {
    assert_eq!([203.0, 1000.0, 1e4].map(|nits| (pq(nits) * 100.0).round()), [58.0, 75.0, 100.0]);
}
