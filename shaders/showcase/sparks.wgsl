// A spark's number decides its kind, so that any first part of the buffer has every kind.

struct Spark {
    place: vec3f,
    age: f32,
    velocity: vec3f,
    lifetime: f32,
}

struct Step {
    ball: vec3f,
    ball_speed: f32,
    burst: vec3f,
    is_bursting: f32,
    beacon: vec3f,
    delta: f32,
    seed: u32,
}

const SPIRAL = 0u;
const FIREFLY = 1u;
const TRAIL = 2u;
const BURST = 3u;

fn kind_of(index: u32) -> u32 {
    return array(SPIRAL, SPIRAL, SPIRAL, SPIRAL, FIREFLY, FIREFLY, TRAIL, BURST)[index % 8u];
}

var<immediate> now: Step;
@group(0) @binding(0) var<storage, read_write> sparks: array<Spark>;

// Four numbers from 0 to 1.
fn random(seed: u32) -> vec4f {
    let state = (seed * 4u + vec4u(0, 1, 2, 3)) * 747796405u + 2891336453u;
    let word = ((state >> ((state >> vec4u(28)) + 4u)) ^ state) * 277803737u;
    return vec4f(((word >> vec4u(22)) ^ word) >> vec4u(8)) / 16777216.0;
}

fn around(turns: f32) -> vec3f {
    return vec3f(cos(6.2832 * turns), 0, sin(6.2832 * turns));
}

fn born(index: u32) -> Spark {
    let dice = random(index + now.seed * 65537u);
    let rise = 2.0 * dice.y - 1.0;
    let outward = around(dice.x) * sqrt(1.0 - rise * rise) + vec3f(0, rise, 0);
    let lifetime = 0.5 + 0.5 * dice.w;
    // The first sparks are born all at once, so they are given different ages.
    let age = select(0.0, dice.z, now.seed == 1u);
    let kind = kind_of(index);
    if kind == SPIRAL {
        let place = now.beacon + around(f32(index / 8u % 3u) / 3.0) * 3.4 + outward * dice.z * 0.55 - vec3f(0, 3, 0);
        return Spark(place, 7.0 * age * lifetime, vec3f(0, 1.2, 0), 7.0 * lifetime);
    } else if kind == FIREFLY {
        let place = around(dice.x) * (16.0 + 45.0 * dice.y) + vec3f(0, 0.6 + 5.0 * dice.z * dice.z, 0);
        return Spark(place, 9.0 * age * lifetime, outward * 0.2, 9.0 * lifetime);
    } else if kind == TRAIL && dice.z < 0.1 * now.ball_speed * now.delta {
        return Spark(now.ball + outward * 0.6, 0.0, outward * 0.6 + vec3f(0, 1.5, 0), 0.9 * lifetime);
    } else if kind == BURST && now.is_bursting > 0.0 {
        return Spark(now.burst, 0.0, outward * (3.0 + 9.0 * dice.z) + vec3f(0, 3, 0), 2.0 * lifetime);
    }
    return Spark();
}

@compute @workgroup_size(64)
fn simulate(@builtin(global_invocation_id) id: vec3u) {
    var spark = sparks[id.x];
    let kind = kind_of(id.x);
    if spark.age >= spark.lifetime || (kind == BURST && now.is_bursting > 0.0) {
        spark = born(id.x);
    }
    if kind == SPIRAL {
        // Turned exactly, so that the spiral has one shape at every frame rate.
        let turn = around(0.22 * now.delta).xz * exp(-0.2 * now.delta);
        let arm = mat2x2f(turn.x, turn.y, -turn.y, turn.x) * (spark.place - now.beacon).xz;
        spark.place = vec3f(now.beacon.x + arm.x, spark.place.y, now.beacon.z + arm.y);
        spark.velocity.y += 0.5 * now.delta;
    } else if kind == FIREFLY {
        spark.velocity += 0.25 * now.delta * sin(spark.place.zxy + spark.age);
    } else {
        spark.velocity = spark.velocity * exp(-1.5 * now.delta) - vec3f(0, 2.5 * now.delta, 0);
    }
    spark.place += spark.velocity * now.delta;
    spark.age += now.delta;
    sparks[id.x] = spark;
}

struct View {
    projection: mat4x4f,
    eye: vec3f,
    size: vec2f,
}

var<immediate> view: View;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) corner: vec2f,
    @location(1) color: vec3f,
}

@vertex
fn place(
    @builtin(vertex_index) vertex: u32,
    @builtin(instance_index) index: u32,
    @location(0) place_and_age: vec4f,
    @location(1) velocity_and_lifetime: vec4f,
) -> Point {
    let center = view.projection * vec4f(place_and_age.xyz, 1);
    if place_and_age.w >= velocity_and_lifetime.w || center.w < 1.0 {
        return Point(vec4f(2, 2, 2, 1), vec2f(), vec3f());
    }
    let life = place_and_age.w / velocity_and_lifetime.w;
    let colors = array(vec3f(0.3, 1.8, 4.2), vec3f(9, 5.5, 1), vec3f(8, 3.5, 0.8), vec3f(9, 1.3, 5));
    let color = colors[kind_of(index)] * saturate(8.0 * life) * saturate(2.5 * (1.0 - life));

    // One that is smaller than a pixel would flicker, so it is drawn larger and dimmer.
    let pixels = view.size.y * array(0.075, 0.035, 0.04, 0.06)[kind_of(index)] / center.w;
    let radius = max(pixels, 1.5);
    let corner = vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 2.0 - 1.0;
    let offset = corner * 2.0 * radius / view.size * center.w;
    return Point(center + vec4f(offset, 0, 0), corner, color * pixels * pixels / (radius * radius));
}

@fragment
fn shine(point: Point) -> @location(0) vec4f {
    let core = saturate(1.0 - dot(point.corner, point.corner));
    return vec4f(point.color * core * core, 0);
}
