// One image of a texture, in a rectangle of the screen.

struct Placement {
    // For each channel: 0 to 3 for a stored one, 4 for zero, 5 for one.
    swizzle: vec4u,
    is_flipped: vec2u,
    // In pixels.
    screen: vec2f,
    corner: vec2f,
    size: vec2f,
    layer: u32,
    is_signed: u32,
    // Floats are linear light, and need the screen's curve.
    is_light: u32,
    is_premultiplied: u32,
}

var<immediate> placement: Placement;

@group(0) @binding(0) var images: texture_2d_array<f32>;

const MOST_TAPS = 4.0;

@vertex
fn rectangle(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corner = vec2f(vec2u(index & 1u, u32(index >= 2u && index <= 4u)));
    let place = (placement.corner + corner * placement.size) / placement.screen;
    return vec4f(place.x * 2.0 - 1.0, 1.0 - place.y * 2.0, 0, 1);
}

fn stored(pixel: vec2f) -> vec4f {
    let last = textureDimensions(images) - 1u;
    let upright = min(vec2u((pixel - placement.corner) * vec2f(last + 1u) / placement.size), last);
    var color = textureLoad(images, select(upright, last - upright, placement.is_flipped != vec2u()), placement.layer, 0);
    if placement.is_signed != 0u {
        color = color * 0.5 + 0.5;
    }
    var sources = array(color.r, color.g, color.b, color.a, 0.0, 1.0);
    let pick = placement.swizzle;
    return saturate(vec4f(sources[pick.r], sources[pick.g], sources[pick.b], sources[pick.a]));
}

@fragment
fn raw(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return stored(pixel.xy);
}

// Averages the texels under a pixel, over a chequerboard.
@fragment
fn shown(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let taps = u32(min(ceil(f32(textureDimensions(images).x) / placement.size.x), MOST_TAPS));
    var sum = vec4f();
    for (var tap = 0u; tap < taps * taps; tap++) {
        var color = stored(floor(pixel.xy) + (vec2f(vec2u(tap % taps, tap / taps)) + 0.5) / f32(taps));
        if placement.is_light != 0u {
            let curved = 1.055 * pow(color.rgb, vec3f(1.0 / 2.4)) - 0.055;
            color = vec4f(select(curved, color.rgb * 12.92, color.rgb <= vec3f(0.0031308)), color.a);
        }
        sum += vec4f(color.rgb * select(color.a, 1.0, placement.is_premultiplied != 0u), color.a);
    }
    let mean = sum / f32(taps * taps);
    let square = vec2u(pixel.xy) / 8u;
    return vec4f(mean.rgb + (1.0 - mean.a) * select(0.4, 0.6, ((square.x ^ square.y) & 1u) == 0u), 1);
}
