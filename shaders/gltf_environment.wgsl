// Bakes an outdoor sky into cube maps, one face and one roughness a draw.

struct Face {
    index: u32,
    roughness: f32,
}

var<immediate> face: Face;

const PI = 3.14159265;
const SAMPLES = 128u;

struct Point {
    @builtin(position) position: vec4f,
    // From (-1, -1) at the face's top left to (1, 1).
    @location(0) on_face: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Point {
    let on_face = vec2f(f32(index & 2u), f32((index & 1u) * 2u)) * 2.0 - 1.0;
    return Point(vec4f(on_face.x, -on_face.y, 0, 1), on_face);
}

fn direction(p: vec2f) -> vec3f {
    var faces = array(
        vec3f(1, -p.y, -p.x), vec3f(-1, -p.y, p.x),
        vec3f(p.x, 1, p.y), vec3f(p.x, -1, -p.y),
        vec3f(p.x, -p.y, 1), vec3f(-p.x, -p.y, -1),
    );
    return normalize(faces[face.index]);
}

fn glow(ray: vec3f, towards: vec3f, edge: f32) -> f32 {
    return smoothstep(edge, mix(edge, 1.0, 0.6), dot(ray, normalize(towards)));
}

fn sky(ray: vec3f) -> vec3f {
    let above = mix(vec3f(0.95, 0.95, 0.95), vec3f(0.42, 0.56, 0.85), sqrt(max(ray.y, 0.0)));
    let below = mix(vec3f(0.16, 0.14, 0.12), vec3f(0.3, 0.28, 0.25), sqrt(max(-ray.y, 0.0)));
    let lights = vec3f(3.2, 2.9, 2.4) * glow(ray, vec3f(-0.5, 0.7, 0.6), 0.9)
        + vec3f(1.2) * glow(ray, vec3f(0.8, 0.4, -0.5), 0.92);
    return mix(below, above, smoothstep(-0.02, 0.02, ray.y)) + lights;
}

// Samples lie on a spiral, evenly spread, at an angle from `axis` whose cosine is given.
fn around(axis: vec3f, index: u32, cosine: f32) -> vec3f {
    let side = normalize(cross(select(vec3f(0, 1, 0), vec3f(1, 0, 0), abs(axis.y) > 0.999), axis));
    let turn = 2.0 * PI * fract(f32(index) * 0.618034);
    let sine = sqrt(max(1.0 - cosine * cosine, 0.0));
    return (side * cos(turn) + cross(axis, side) * sin(turn)) * sine + axis * cosine;
}

@fragment
fn reflections(point: Point) -> @location(0) vec4f {
    let normal = direction(point.on_face);
    let alpha = face.roughness * face.roughness;
    let count = select(SAMPLES, 1u, face.roughness == 0.0);
    var sum = vec4f();
    for (var index = 0u; index < count; index++) {
        let share = (f32(index) + 0.5) / f32(count);
        let facet = around(normal, index, sqrt((1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share)));
        let ray = reflect(-normal, facet);
        sum += vec4f(sky(ray), 1) * max(dot(normal, ray), 0.0);
    }
    return sum / sum.a;
}

@fragment
fn diffuse(point: Point) -> @location(0) vec4f {
    let normal = direction(point.on_face);
    var sum = vec4f();
    for (var index = 0u; index < 4u * SAMPLES; index++) {
        sum += vec4f(sky(around(normal, index, sqrt((f32(index) + 0.5) / f32(4u * SAMPLES)))), 1);
    }
    return sum / sum.a;
}
