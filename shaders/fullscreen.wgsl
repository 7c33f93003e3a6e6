struct ScreenPoint {
    @builtin(position) position: vec4f,
    // From (0, 0) at the top left to (1, 1) at the bottom right.
    @location(0) uv: vec2f,
}

// One triangle that covers the target: draw three vertices.
@vertex
fn fullscreen(@builtin(vertex_index) index: u32) -> ScreenPoint {
    let uv = vec2f(f32(index & 2u), f32((index & 1u) * 2u));
    return ScreenPoint(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0, 1), uv);
}
