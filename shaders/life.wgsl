// A cell holds the generations for which it has lived, up to 255, or zero if it is dead.
@group(0) @binding(0) var cells: texture_2d<u32>;
@group(0) @binding(1) var next: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(8, 8)
fn evolve(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(cells);
    if any(id.xy >= size) {
        return;
    }
    // The cell itself counts too, and the edges wrap around.
    var living = 0u;
    for (var index = 0u; index < 9u; index++) {
        living += min(textureLoad(cells, (id.xy + size - 1u + vec2u(index % 3u, index / 3u)) % size, 0).r, 1u);
    }
    let age = textureLoad(cells, id.xy, 0).r;
    let lives = living == 3u || (living == 4u && age > 0u);
    textureStore(next, id.xy, vec4u(select(0u, min(age + 1u, 255u), lives)));
}

@fragment
fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
    // The nudge decides for a pixel whose centre lies just between two cells.
    let age = textureLoad(cells, vec2u(uv * vec2f(textureDimensions(cells)) + 0.001), 0).r;
    if age == 0u {
        return vec4f(0.02, 0.03, 0.05, 1);
    }
    return vec4f(mix(vec3f(0.05, 0.3, 0.9), vec3f(1, 0.8, 0.3), 1.0 / f32(age)), 1);
}
