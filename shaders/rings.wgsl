// A starting point for `rhi-samples shader FILE`. The uniform may be cut short or left out, and so may `uv`.
struct Inputs {
    resolution: vec2f,
    time: f32,
    // The seconds since the last frame.
    delta: f32,
    // The cursor in pixels from the top left, then 1 or 0 for the left and right buttons.
    mouse: vec4f,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

@fragment
fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
    let center = mix(inputs.resolution / 2.0, inputs.mouse.xy, inputs.mouse.z);
    let point = (uv * inputs.resolution - center) / inputs.resolution.y;
    var color = vec3f(0.02, 0.02, 0.05);
    for (var ring = 1.0; ring <= 6.0; ring += 1.0) {
        let phase = inputs.time * (0.3 + 0.1 * ring) + ring * 2.0;
        let wobble = sin(point.x * 9.0 + phase) * cos(point.y * 7.0 - phase);
        let gap = abs(length(point) - 0.07 * ring - 0.035 * wobble);
        color += (0.55 + 0.45 * cos(ring * 0.8 + vec3f(0, 2, 4))) * 0.005 / (gap + 0.004);
    }
    return vec4f(color, 1);
}
