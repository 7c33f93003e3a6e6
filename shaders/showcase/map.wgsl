@group(0) @binding(0) var map: texture_2d<f32>;

// The viewport has the map's size, so each pixel shows one texel.
@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureLoad(map, vec2u(uv * vec2f(textureDimensions(map))), 0);
}
