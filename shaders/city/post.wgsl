override near: f32;
override far: f32;

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;
@group(0) @binding(2) var depth: texture_depth_2d;
@group(0) @binding(3) var glow: texture_2d<f32>;

@fragment
fn gather_glow(@location(0) uv: vec2f) -> @location(0) vec4f {
    let step = 2 / vec2f(textureDimensions(picture));
    var sum = vec3f();
    for (var tap = 0; tap < 9; tap++) {
        let color = textureSampleLevel(picture, smoothly, uv + step * vec2f(vec2(tap % 3, tap / 3) - 1), 0).rgb;
        sum += max(color - 0.8, vec3f());
    }
    return vec4f(sum / 9, 1);
}

@fragment
fn develop(@builtin(position) position: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let distance = near * far / mix(far, near, textureLoad(depth, vec2i(position.xy), 0));
    let lit = textureSampleLevel(picture, smoothly, uv, 0).rgb + textureSampleLevel(glow, smoothly, uv, 0).rgb;
    let haze = mix(vec3f(0.2, 0.32, 0.7), vec3f(1.3, 0.75, 0.5), smoothstep(0, 0.32, uv.y));
    let color = mix(lit, haze, smoothstep(0.15, 0.98, distance / far));
    return vec4f(1 - exp(-color), 1);
}
