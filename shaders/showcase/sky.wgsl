// Paints one face of the sky's cube: everything but the sun's disc, which is too sharp for it.

struct Face {
    sun: vec3f,
    index: f32,
}

var<immediate> face: Face;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Point {
    let clip = vec2f(f32(index & 2u), f32((index & 1u) * 2u)) * 2.0 - 1.0;
    let directions = array(
        vec3f(1, clip.y, -clip.x),
        vec3f(-1, clip.y, clip.x),
        vec3f(clip.x, 1, -clip.y),
        vec3f(clip.x, -1, clip.y),
        vec3f(clip.x, clip.y, 1),
        vec3f(-clip.x, clip.y, -1),
    );
    return Point(vec4f(clip, 0, 1), directions[u32(face.index)]);
}

// Whole numbers, because a hash made of sines differs from one GPU to the next.
fn noise(place: vec2f) -> f32 {
    let cell = bitcast<vec2u>(vec2i(floor(place)));
    var corners = (cell.x + vec4u(0, 1, 0, 1)) * 1597334677u ^ (cell.y + vec4u(0, 0, 1, 1)) * 3812015801u;
    corners = (corners ^ (corners >> vec4u(15))) * 2246822519u;
    let values = vec4f(corners >> vec4u(8)) / 16777216.0;
    let share = smoothstep(vec2f(0), vec2f(1), fract(place));
    return mix(mix(values.x, values.y, share.x), mix(values.z, values.w, share.x), share.y);
}

fn cloud(start: vec2f) -> f32 {
    var place = start;
    var sum = 0.0;
    var weight = 0.5;
    for (var octave = 0; octave < 5; octave++) {
        sum += weight * noise(place);
        place = mat2x2f(1.7, 1.3, -1.3, 1.7) * place + 5.0;
        weight *= 0.52;
    }
    return sum;
}

@fragment
fn paint(point: Point) -> @location(0) vec4f {
    let direction = normalize(point.direction);
    let up = max(direction.y, 0.0);
    let sunward = 0.5 + 0.5 * dot(direction, face.sun);
    let near_sun = pow(sunward, 9.0);

    let horizon = mix(vec3f(0.62, 0.42, 0.48), vec3f(1.5, 0.66, 0.24), near_sun);
    let middle = mix(vec3f(0.17, 0.27, 0.56), vec3f(0.42, 0.4, 0.52), near_sun);
    var color = mix(mix(vec3f(0.035, 0.09, 0.3), middle, exp(-3.0 * up * up / 0.3)), horizon, exp(-30.0 * up * up));
    color += vec3f(1.0, 0.5, 0.16) * (0.7 * pow(sunward, 110.0) + 2.0 * pow(sunward, 1100.0));

    if direction.y > 0.0 {
        // A cloud is lit where there is less of it towards the sun.
        let place = direction.xz / (up + 0.14) * vec2f(1.1, 1.7) + vec2f(3.0, 11.0);
        let thickness = cloud(place);
        let lit = saturate(0.4 + 5.0 * (thickness - cloud(place + 0.14 * face.sun.xz)) - 2.0 * (thickness - 0.56));
        let shade = mix(vec3f(0.2, 0.19, 0.34), vec3f(0.42, 0.25, 0.3), near_sun);
        let shine = mix(vec3f(1.05, 0.55, 0.46), vec3f(2.2, 1.1, 0.5), near_sun * near_sun);
        let cover = smoothstep(0.48, 0.64, thickness) * smoothstep(0.02, 0.2, up);
        color = mix(color, mix(shade, shine, lit * lit), 0.92 * cover);
    }
    // Below the horizon is the light that the meadows throw back.
    return vec4f(mix(color, vec3f(0.1, 0.1, 0.05), smoothstep(0.0, 0.12, -direction.y)), 1);
}
