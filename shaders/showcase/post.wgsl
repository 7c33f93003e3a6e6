// The sun in clip space.
var<immediate> sun: vec4f;
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;
@group(1) @binding(0) var bloom: texture_2d<f32>;

fn read(uv: vec2f) -> vec3f {
    return textureSampleLevel(source, bilinear, uv, 0.0).rgb;
}

// The mean of four filtered reads, one texel away on each diagonal.
fn blurred(uv: vec2f, texels: f32) -> vec3f {
    let gap = texels / vec2f(textureDimensions(source));
    let other = vec2f(gap.x, -gap.y);
    return 0.25 * (read(uv + gap) + read(uv - gap) + read(uv + other) + read(uv - other));
}

@fragment
fn shrink(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(blurred(uv, 1.0), 1);
}

@fragment
fn spread(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(blurred(uv, 0.75), 0);
}

// Gathers what is bright on the way to the sun, so that whatever stands before it leaves a dark streak.
@fragment
fn shafts(@location(0) uv: vec2f) -> @location(0) vec4f {
    let center = sun.xy / sun.w * vec2f(0.5, -0.5) + 0.5;
    var sum = vec3f(0);
    for (var tap = 0.5; tap < 24.0; tap += 1.0) {
        sum += clamp(read(mix(uv, center, tap / 24.0)) - 0.7, vec3f(0), vec3f(1.5));
    }
    let is_in_view = 1.0 - smoothstep(0.5, 0.9, max(abs(center.x - 0.5), abs(center.y - 0.5)));
    return vec4f(sum * vec3f(0.2, 0.17, 0.1) * is_in_view * exp(-2.0 * distance(uv, center)), 0);
}

@fragment
fn develop(@location(0) uv: vec2f) -> @location(0) vec4f {
    // The bloom is the sum of its five levels.
    var color = mix(read(uv), textureSampleLevel(bloom, bilinear, uv, 0.0).rgb / 5.0, 0.16);
    color *= 0.8 - 0.55 * dot(uv - 0.5, uv - 0.5);
    // Narkowicz's fit of the ACES curve.
    return vec4f(saturate(color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14)), 1);
}
