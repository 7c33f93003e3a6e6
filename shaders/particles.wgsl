struct Particle {
    position: vec2f,
    velocity: vec2f,
}

struct Step {
    delta: f32,
    aspect: f32,
}

var<immediate> now: Step;
@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;

@compute @workgroup_size(64)
fn simulate(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&particles) {
        return;
    }
    var particle = particles[id.x];
    // A pull that falls off as one over the distance keeps every orbit at one speed.
    particle.velocity -= now.delta * 0.04 * particle.position / (dot(particle.position, particle.position) + 1e-4);
    particle.position += now.delta * particle.velocity;
    particles[id.x] = particle;
}

struct Point {
    @builtin(position) position: vec4f,
    @location(0) corner: vec2f,
    @location(1) color: vec3f,
}

@vertex
fn streak(@builtin(vertex_index) index: u32, @location(0) position: vec2f, @location(1) velocity: vec2f) -> Point {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let place = position + 0.09 * corner.x * velocity + 0.035 * corner.y * vec2f(-velocity.y, velocity.x);
    let color = mix(vec3f(0.2, 0.09, 0.03), vec3f(0.03, 0.09, 0.4), min(1.4 * length(position), 1.0));
    return Point(vec4f(place.x * 1.5 / now.aspect, place.y, 0, 1), corner, color);
}

@fragment
fn glow(point: Point) -> @location(0) vec4f {
    return vec4f(point.color * max(1.0 - length(point.corner), 0.0), 0);
}
