// Solid things, the lake and the sky behind them, lit by the sun, the sky and three lamps.

struct View {
    // For the sky, the inverse.
    projection: mat4x4f,
    eye: vec3f,
    size: vec2f,
}

struct Lamp {
    place: vec3f,
    reach: f32,
    color: vec3f,
}

struct Shared {
    // For the meadows, the valley, and what moves.
    shadows: array<mat4x4f, 3>,
    lamps: array<Lamp, 3>,
    ball: vec3f,
    ball_speed: f32,
    sun: vec3f,
    time: f32,
}

const PI = 3.14159265;
const SUNLIGHT = vec3f(11.0, 6.6, 3.3);

override is_mirrored = false;
override is_fine = false;
var<immediate> view: View;
@group(0) @binding(0) var<uniform> world: Shared;
@group(0) @binding(1) var sky: texture_cube<f32>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var scenery_shadows: texture_depth_2d_array;
@group(0) @binding(4) var mover_shadows: texture_depth_2d;
@group(0) @binding(5) var nearer: sampler_comparison;
@group(1) @binding(0) var mirror: texture_2d<f32>;

struct Material {
    diffuse: vec3f,
    // What it reflects when seen head on.
    specular: vec3f,
    roughness: f32,
}

// GGX with Smith's height-correlated masking and Schlick's Fresnel term, over Lambert; times the cosine.
fn reflected(material: Material, normal: vec3f, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let between = normalize(to_eye + to_light);
    let lit = saturate(dot(normal, to_light));
    let seen = max(dot(normal, to_eye), 1e-3);
    let alpha = material.roughness * material.roughness;
    let aligned = dot(normal, between);
    let spread = alpha / (aligned * aligned * (alpha * alpha - 1.0) + 1.0);
    let visible = 0.5 / mix(2.0 * lit * seen, lit + seen, alpha);
    let fresnel = mix(material.specular, vec3f(1), fifth_power(1.0 - saturate(dot(to_eye, between))));
    return (material.diffuse + min(spread * spread * visible, 60.0) * fresnel) * lit / PI;
}

fn fifth_power(x: f32) -> f32 {
    return x * x * x * x * x;
}

// At a blur of 1 the cube has two texels a side.
fn skylight(direction: vec3f, blur: f32) -> vec3f {
    return textureSampleLevel(sky, bilinear, direction, round(blur * f32(textureNumLevels(sky) - 2u))).rgb;
}

fn in_map(map: u32, place: vec3f) -> vec3f {
    return (world.shadows[map] * vec4f(place, 1)).xyz * vec3f(0.5, -0.5, 1) + vec3f(0.5, 0.5, 0);
}

fn is_inside(at: vec3f) -> bool {
    return all(abs(at.xy - 0.5) < vec2f(0.495));
}

fn sunshine(place: vec3f, normal: vec3f) -> f32 {
    let near = in_map(0u, place + normal * 0.07);
    let layer = select(1, 0, is_inside(near));
    let at = select(in_map(1u, place + normal * 0.6), near, layer == 0);
    var lit = 0.0;
    if is_fine {
        let texel = 0.6 / f32(textureDimensions(scenery_shadows).x);
        for (var tap = 0; tap < 4; tap++) {
            let offset = texel * (vec2f(f32(tap & 1), f32(tap >> 1u)) * 2.0 - 1.0);
            lit += 0.25 * textureSampleCompareLevel(scenery_shadows, nearer, at.xy + offset, layer, at.z);
        }
    } else {
        lit = textureSampleCompareLevel(scenery_shadows, nearer, at.xy, layer, at.z);
    }
    if !is_mirrored {
        let moving = in_map(2u, place + normal * 0.05);
        lit *= select(1.0, textureSampleCompareLevel(mover_shadows, nearer, moving.xy, moving.z), is_inside(moving));
    }
    return lit;
}

// The air's colour, and how much of it there is between the eye and a place. It is thicker low down.
fn haze(place: vec3f) -> vec4f {
    let ray = place - view.eye;
    let sunward = fifth_power(0.5 + 0.5 * dot(normalize(ray), world.sun));
    let color = mix(vec3f(0.2, 0.25, 0.46), vec3f(1.2, 0.6, 0.3), sunward * sunward * sunward);
    let thickness = 0.0016 + 0.0016 * exp(-0.05 * max(place.y, 0.0));
    return vec4f(color, 1.0 - exp(-thickness * max(length(ray) - 15.0, 0.0)));
}

struct Solid {
    @builtin(position) position: vec4f,
    @location(0) place: vec3f,
    // Zero for a faceted surface.
    @location(1) normal: vec3f,
    @location(2) @interpolate(perspective, centroid) color: vec3f,
    // Roughness, metal, glow and leafiness.
    @location(3) @interpolate(perspective, centroid) surface: vec4f,
    @location(4) @interpolate(perspective, centroid) haze: vec4f,
}

fn turn(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

@vertex
fn place_solid(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    @location(3) origin: vec4f,
    @location(4) rotation: vec4f,
    @location(5) tint: vec4f,
    @location(6) surface: vec4f,
) -> Solid {
    var place = origin.xyz + turn(rotation, position) * origin.w;
    let gust = sin(1.7 * world.time + 0.35 * place.x + 0.2 * place.z);
    place.x += 0.16 * gust * surface.w * surface.w * clamp(position.y, 0.0, 1.5);
    let stored = color.rgb * tint.rgb;
    let masked = surface * vec4f(1, 1, color.a, 1);
    return Solid(view.projection * vec4f(place, 1), place, turn(rotation, normal), stored * stored, masked, haze(place));
}

@fragment
fn shade_solid(point: Solid) -> @location(0) vec4f {
    let to_eye = normalize(view.eye - point.place);
    let facet = cross(dpdx(point.place), dpdy(point.place));
    let outward = select(facet * sign(dot(facet, to_eye)), point.normal, any(point.normal != vec3f(0)));
    let normal = outward * inverseSqrt(max(dot(outward, outward), 1e-30));
    if is_mirrored && point.place.y < -0.05 {
        discard;
    }
    let metal = point.surface.y;
    let material = Material(point.color * (1.0 - metal), mix(vec3f(0.04), point.color, metal), point.surface.x);

    // Leaves pass some light on, most of all when the sun is behind them.
    let backlit = saturate(dot(-to_eye, world.sun));
    let passed = material.diffuse * point.surface.w * (0.07 + 0.12 * backlit * backlit);
    let sun = reflected(material, normal, to_eye, world.sun) * (1.0 - 0.6 * point.surface.w) + passed;
    var color = SUNLIGHT * sunshine(point.place, normal) * sun;

    // A rough surface gathers the sky around its normal; a smooth one shows it like a mirror.
    let is_glossy = material.roughness < 0.75;
    let direction = select(normal, reflect(-to_eye, normal), is_glossy);
    let grazing = fifth_power(1.0 - saturate(dot(normal, to_eye))) * (1.0 - material.roughness);
    let share = select(1.5 * material.diffuse, mix(material.specular, vec3f(1), grazing), is_glossy);
    color += share * skylight(direction, select(1.0, material.roughness, is_glossy));

    for (var index = 0; index < 3; index++) {
        let lamp = world.lamps[index];
        let ray = lamp.place - point.place;
        let square = dot(ray, ray);
        let fade = saturate(1.0 - square / (lamp.reach * lamp.reach + 1e-3));
        let facing = saturate(dot(normal, ray) * inverseSqrt(square));
        color += lamp.color * point.color * (facing * fade * fade / (PI * (square + 1.0)));
    }
    let sparkle = 0.35 + abs(dot(normal, vec3f(0.8, 0.4, 0.45))) * saturate(dot(normal, to_eye));
    color += point.color * (7.0 * sparkle * point.surface.z * point.surface.z);
    return vec4f(mix(color, point.haze.rgb, point.haze.a), 1);
}

struct Water {
    @builtin(position) position: vec4f,
    // On the lake's bed.
    @location(0) bed: vec3f,
}

@vertex
fn place_water(@location(0) bed: vec3f) -> Water {
    return Water(view.projection * vec4f(bed.x, 0, bed.z, 1), bed);
}

// The surface's slope: a few trains of waves, and rings around the ball when it floats.
fn ripples(place: vec2f) -> vec2f {
    var slope = vec2f(0);
    var wave = vec2f(0.35, 0.8);
    var bend = 0.0;
    for (var train = 0; train < 5; train++) {
        let rise = cos(dot(wave, place) + bend + world.time * (0.9 + 0.35 * f32(train)));
        slope += normalize(wave) * rise;
        bend = 1.3 * rise;
        wave = mat2x2f(-0.95, 1.25, -1.25, -0.95) * wave;
    }
    let away = place - world.ball.xz;
    let gap = length(away) + 0.01;
    let wake = saturate(3.0 * (0.75 - world.ball.y)) * (5.0 + world.ball_speed) * exp(-0.6 * gap);
    return 0.014 * (slope + away / gap * wake * sin(7.0 * gap - 8.0 * world.time));
}

@fragment
fn shade_water(point: Water) -> @location(0) vec4f {
    let place = vec3f(point.bed.x, 0, point.bed.z);
    let range = distance(view.eye, place);
    let to_eye = (view.eye - place) / range;
    // Waves too far away to see become roughness.
    let slope = ripples(place.xz) / (1.0 + range * range * 0.0004);
    let normal = normalize(vec3f(-slope.x, 1, -slope.y));
    let sun = SUNLIGHT * sunshine(place, vec3f(0, 1, 0));

    let depth = max(-point.bed.y, 0.0);
    let murk = smoothstep(0.0, 2.0, depth + 0.3);
    let fresnel = 0.06 + 0.9 * fifth_power(1.0 - saturate(dot(normal, to_eye)));
    let uv = point.position.xy / view.size + slope * vec2f(0.2, 0.45) * saturate(depth);
    var color = fresnel * textureSampleLevel(mirror, bilinear, uv, 0.0).rgb;
    color += (1.0 - fresnel) * murk * vec3f(0.012, 0.06, 0.085) * (1.0 + 0.08 * sun);
    let gloss = Material(vec3f(0), vec3f(0.02), min(0.1 + 0.003 * range, 0.3));
    color += 0.2 * sun * reflected(gloss, normal, to_eye, world.sun);
    return vec4f(color, mix(murk, 1.0, fresnel)) * smoothstep(0.0, 0.06, depth);
}

struct Sky {
    @builtin(position) position: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn place_sky(@builtin(vertex_index) index: u32) -> Sky {
    let clip = vec2f(f32(index & 2u), f32((index & 1u) * 2u)) * 2.0 - 1.0;
    let ahead = view.projection * vec4f(clip, 0.95, 1);
    return Sky(vec4f(clip, 1, 1), ahead.xyz / ahead.w - view.eye);
}

@fragment
fn shade_sky(point: Sky) -> @location(0) vec4f {
    let direction = normalize(point.direction);
    // The water makes its own picture of the sun.
    let disc = select(1.0 - smoothstep(0.014, 0.02, distance(direction, world.sun)), 0.0, is_mirrored);
    return vec4f(skylight(direction, 0.0) + 6.0 * SUNLIGHT * disc, 1);
}
