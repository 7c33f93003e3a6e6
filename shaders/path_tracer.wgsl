// One path for each pixel, added to the sums of the frames before. Every mesh, texture and sampler is in a table.

enable wgpu_ray_query;

const BOUNCES = 4;
const PI = 3.14159265;
const SUN = vec3f(-0.8, 0.48, 0.36);
const SUNLIGHT = vec3f(4.5, 4.0, 3.3);

const BASE_COLOR = 0u;
const METALLIC_ROUGHNESS = 1u;
const EMISSIVE = 2u;

struct Map { uv_rows: mat2x4f, image: u32, filtering: u32 }

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    alpha_cutoff: f32,
    is_blended: u32,
    maps: array<Map, 3>,
}

struct Vertex { position: vec3f, u: f32, normal: vec3f, v: f32, color: vec4f }
struct Mesh { material: Material, vertices: array<Vertex> }
struct Indices { all: array<u32> }

struct View {
    // From the picture, with a depth of 1, to the world.
    to_world: mat4x4f,
    size: vec2u,
    // How many paths each sum holds so far.
    paths: u32,
    // How far from a surface a ray starts.
    margin: f32,
}

var<immediate> view: View;
@group(0) @binding(0) var scene: acceleration_structure;
@group(0) @binding(1) var<storage> meshes: binding_array<Mesh>;
@group(0) @binding(2) var<storage> indices: binding_array<Indices>;
@group(0) @binding(3) var images: binding_array<texture_2d<f32>>;
@group(0) @binding(4) var samplers: binding_array<sampler>;
@group(1) @binding(0) var<storage, read_write> sums: array<vec4f>;
@group(0) @binding(5) var<storage> finished: array<vec4f>;

var<private> seed: u32;

fn hashed(value: u32) -> u32 {
    let state = value * 747796405 + 2891336453;
    let word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737;
    return (word >> 22) ^ word;
}

fn random() -> f32 {
    seed = hashed(seed);
    return f32(seed >> 8) / 16777216;
}

fn random_direction() -> vec3f {
    let z = random() * 2 - 1;
    let angle = random() * 2 * PI;
    return vec3(vec2(cos(angle), sin(angle)) * sqrt(1 - z * z), z);
}

// A point of a triangle, in its mesh's space.
struct Point { mesh: u32, uv: vec2f, color: vec4f, normal: vec3f, flat_normal: vec3f }

fn point_of(hit: RayIntersection) -> Point {
    var point = Point(hit.instance_custom_data, vec2f(), vec4f(), vec3f(), vec3f());
    var corners: array<vec3f, 3>;
    let weights = vec3(1 - hit.barycentrics.x - hit.barycentrics.y, hit.barycentrics);
    for (var corner = 0u; corner < 3; corner++) {
        let vertex = meshes[point.mesh].vertices[indices[point.mesh].all[hit.primitive_index * 3 + corner]];
        point.uv += vec2(vertex.u, vertex.v) * weights[corner];
        point.color += vertex.color * weights[corner];
        point.normal += vertex.normal * weights[corner];
        corners[corner] = vertex.position;
    }
    point.flat_normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    return point;
}

// The paths through a pixel average its texels, so no smaller mip is needed.
fn mapped(point: Point, which: u32) -> vec4f {
    let map = meshes[point.mesh].material.maps[which];
    return textureSampleLevel(images[map.image], samplers[map.filtering], vec4(point.uv, 1, 0) * map.uv_rows, 0);
}

fn base_color_at(point: Point) -> vec4f {
    return meshes[point.mesh].material.base_color * point.color * mapped(point, BASE_COLOR);
}

fn nearest_hit(origin: vec3f, direction: vec3f, flags: u32) -> RayIntersection {
    // Backends offer candidates in different orders, so the number is drawn only once.
    let chance = hashed(seed);
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(flags, 0xff, 0, 1e30, origin, direction));
    while rayQueryProceed(&query) {
        let candidate = rayQueryGetCandidateIntersection(&query);
        let point = point_of(candidate);
        let material = &meshes[point.mesh].material;
        let by_chance = f32(hashed(chance + hashed(candidate.instance_index) + candidate.primitive_index) >> 8) / 16777216;
        if base_color_at(point).a >= select(material.alpha_cutoff, by_chance, material.is_blended != 0) {
            rayQueryConfirmIntersection(&query);
        }
    }
    return rayQueryGetCommittedIntersection(&query);
}

fn sky(direction: vec3f) -> vec3f {
    return mix(vec3(0.34, 0.33, 0.32), vec3(0.06, 0.13, 0.3), sqrt(abs(direction.y)));
}

fn fresnel(head_on: vec3f, cosine: f32) -> vec3f {
    return mix(head_on, vec3(1), pow(1 - clamp(cosine, 0, 0.9999), 5));
}

// Smith's share of the microfacets that a direction sees.
fn unmasked(cosine: f32, alpha: f32) -> f32 {
    return 2 * cosine / (cosine + sqrt(mix(cosine * cosine, 1, alpha * alpha)));
}

// GGX, times the cosine of the light.
fn highlight(normal: vec3f, eye: vec3f, light: vec3f, head_on: vec3f, alpha: f32) -> vec3f {
    let halfway = normalize(eye + light);
    let facing = max(dot(normal, eye), 1e-4);
    let spread = alpha / (1 + dot(normal, halfway) * dot(normal, halfway) * (alpha * alpha - 1));
    let seen = unmasked(facing, alpha) * unmasked(dot(normal, light), alpha);
    return fresnel(head_on, dot(eye, halfway)) * spread * spread * seen / (4 * PI * facing);
}

// A microfacet that the eye sees: squeezed along the normal, those of GGX lie as the halfway vectors of a sphere do.
fn visible_facet(normal: vec3f, eye: vec3f, alpha: f32) -> vec3f {
    let seen = normalize(mix(normal * dot(eye, normal), eye, alpha));
    let anywhere = random_direction();
    let height = dot(anywhere, normal);
    let on_cap = mix(-dot(seen, normal), 1, height * 0.5 + 0.5);
    let around = (anywhere - normal * height) * sqrt(max(1 - on_cap * on_cap, 0) / max(1 - height * height, 1e-8));
    let halfway = around + normal * on_cap + seen;
    return normalize(mix(normal * dot(halfway, normal), halfway, alpha));
}

fn light_along(start: vec3f, first_direction: vec3f) -> vec3f {
    var origin = start;
    var direction = first_direction;
    var light = vec3f();
    var carried = vec3f(1);
    // Odd steps ask whether the sun reaches the last hit. Drivers inline each call, so one serves both.
    var sunlit = vec3f();
    for (var step = 0; step < BOUNCES * 2; step++) {
        let is_shadow = step % 2 == 1;
        if is_shadow && all(sunlit == vec3f()) { continue; }
        let sun = normalize(SUN + random_direction() * 0.03);
        let hit = nearest_hit(origin, select(direction, sun, is_shadow), select(0, RAY_FLAG_TERMINATE_ON_FIRST_HIT, is_shadow));
        let is_clear = hit.kind == RAY_QUERY_INTERSECTION_NONE;
        if is_shadow {
            light += sunlit * f32(is_clear);
            continue;
        }
        if is_clear { return light + carried * sky(direction); }

        let point = point_of(hit);
        let material = &meshes[point.mesh].material;
        let flat = normalize((point.flat_normal * hit.world_to_object).xyz);
        let outward = faceForward(flat, direction, flat);
        var normal = (point.normal * hit.world_to_object).xyz;
        normal *= sign(dot(normal, outward));
        // A mesh may have no normals, and a smooth one may lean away from the ray.
        normal = normalize(select(outward, normal, dot(normal, direction) < 0));

        let base = base_color_at(point).rgb;
        let finish = mapped(point, METALLIC_ROUGHNESS).bg * vec2(material.metallic, material.roughness);
        let head_on = mix(vec3(0.04), base, finish.x);
        let alpha = max(finish.y * finish.y, 0.002);
        let mirrored = fresnel(head_on, -dot(normal, direction));
        let diffuse = base * (1 - finish.x) * (1 - mirrored);
        light += carried * material.emissive * mapped(point, EMISSIVE).rgb;
        sunlit = vec3f();
        if min(dot(normal, SUN), dot(outward, SUN)) > 0 {
            sunlit = carried * SUNLIGHT * (diffuse * dot(normal, SUN) / PI + highlight(normal, -direction, SUN, head_on, max(alpha, 0.03)));
            // A rare path that mirrors the sun would leave a spark for thousands of frames.
            sunlit = min(sunlit, vec3(select(3.0, 30.0, step == 0)));
        }

        origin += direction * hit.t + outward * view.margin;
        let mirror_share = clamp(length(mirrored) / (length(mirrored) + length(diffuse) + 1e-6), 0.1, 1);
        if random() < mirror_share {
            let facet = visible_facet(normal, -direction, alpha);
            direction = reflect(direction, facet);
            carried *= fresnel(head_on, dot(direction, facet)) * unmasked(max(dot(direction, normal), 0), alpha) / mirror_share;
        } else {
            direction = normalize(normal + random_direction() * 0.999);
            carried *= diffuse / (1 - mirror_share);
        }
    }
    return light;
}

@compute @workgroup_size(8, 8)
fn trace(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) { return; }
    let pixel = id.y * view.size.x + id.x;
    seed = hashed(pixel + hashed(view.paths));
    let at = (vec2f(id.xy) + vec2(random(), random())) / vec2f(view.size) * vec2(2, -2) + vec2(-1, 1);
    let light = light_along(view.to_world[3].xyz, normalize((view.to_world * vec4(at, 1, 0)).xyz));
    sums[pixel] = select(sums[pixel], vec4f(), view.paths == 0) + vec4(clamp(light, vec3f(), vec3(100)), 1);
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(vec2f(vec2(index & 1, index >> 1)) * 4 - 1, 0, 1);
}

@fragment
fn show(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let sum = finished[u32(at.y) * view.size.x + u32(at.x)];
    return vec4(1 - exp(sum.rgb / sum.a * -1.5), 1);
}
