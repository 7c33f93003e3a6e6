// Draws a frame in another colour mode.

// The numbers of `ColorMode`.
const SC_RGB = 2;
const HDR_10 = 3;

const SC_RGB_NITS = 80.0;
const PQ_NITS = 10000.0;

// BT.2100's constants of the PQ curve.
const M1 = 2610.0 / 16384;
const M2 = 2523.0 / 32;
const C1 = 3424.0 / 4096;
const C2 = 2413.0 / 128;
const C3 = 2392.0 / 128;

// Each line makes one channel, when the colour stands on the left.
const TO_BT_2020 = mat3x3f(
    0.62740390, 0.32928304, 0.04331307,
    0.06909729, 0.91954040, 0.01136232,
    0.01639144, 0.08801331, 0.89559525,
);
const FROM_BT_2020 = mat3x3f(
    1.66049100, -0.58764114, -0.07284986,
    -0.12455047, 1.13289990, -0.00834942,
    -0.01815076, -0.10057890, 1.11872966,
);

struct Conversion {
    source: u32,
    destination: u32,
    white_nits: f32,
}

var<immediate> conversion: Conversion;
@group(0) @binding(0) var frame: texture_2d<f32>;

// `pow` of zero is not defined.
fn power(base: vec3f, exponent: f32) -> vec3f {
    return select(pow(max(base, vec3(1e-30)), vec3(exponent)), vec3(0), base <= vec3(0));
}

fn decode_pq(signal: vec3f) -> vec3f {
    let root = power(signal, 1 / M2);
    return PQ_NITS * power((root - C1) / (C2 - C3 * root), 1 / M1);
}

fn encode_pq(nits: vec3f) -> vec3f {
    let light = power(min(nits / PQ_NITS, vec3(1)), M1);
    return power((C1 + C2 * light) / (1 + C3 * light), M2);
}

fn encode_srgb(light: vec3f) -> vec3f {
    return select(1.055 * power(light, 1 / 2.4) - 0.055, 12.92 * light, light <= vec3(0.0031308));
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1) * 4 - 1, f32(corner >> 1) * 4 - 1, 0, 1);
}

@fragment
fn convert(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let stored = textureLoad(frame, vec2u(position.xy), 0).rgb;
    // With sRGB's primaries.
    var nits: vec3f;
    switch conversion.source {
        case SC_RGB { nits = clamp(stored, vec3(-65504), vec3(65504)) * SC_RGB_NITS; }
        case HDR_10 { nits = decode_pq(stored) * FROM_BT_2020; }
        default { return vec4(stored, 1); }
    }
    switch conversion.destination {
        case SC_RGB { return vec4(nits / SC_RGB_NITS, 1); }
        case HDR_10 { return vec4(encode_pq(nits * TO_BT_2020), 1); }
        default {
            // A colour that is too bright is dimmed as a whole, and so keeps its hue.
            let brightest = max(max(nits.r, nits.g), max(nits.b, conversion.white_nits));
            return vec4(encode_srgb(max(nits, vec3(0)) / brightest), 1);
        }
    }
}
