// glTF's metallic-roughness material under image-based light, with skins and morph targets.

struct Viewer {
    view_projection: mat4x4f,
    // A direction, with w = 0, for an orthographic camera.
    eye: vec4f,
}

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    is_blended: u32,
    is_unlit: u32,
    has_normal_map: u32,
    specular_color: vec3f,
    specular: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    // Two rows of a transform for each map.
    uv_rows: array<vec4f, 10>,
}

struct Instance {
    world: mat4x4f,
    // Places in `pose`.
    first_joint: u32,
    first_weight: u32,
    influence_sets: u32,
    targets: u32,
    is_skinned: u32,
    has_normals: u32,
    has_surface: u32,
}

var<immediate> instance: Instance;

@group(0) @binding(0) var<uniform> viewer: Viewer;
// Every skin's joint matrices, and every node's morph weights.
@group(0) @binding(1) var<storage> pose: array<f32>;
@group(0) @binding(2) var reflections: texture_cube<f32>;
@group(0) @binding(3) var diffuse_light: texture_cube<f32>;
@group(0) @binding(4) var light_sampler: sampler;

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_color_map: texture_2d<f32>;
@group(1) @binding(2) var base_color_sampler: sampler;
@group(1) @binding(3) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(4) var metallic_roughness_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;

// For each vertex: joints and weights for each set, then shifts of position, normal and tangent for each target.
@group(2) @binding(0) var<storage> deformation: array<vec4f>;

const ROUGHEST_MIP = 5.0;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) color: vec4f,
    @location(4) base_color_uv: vec2f,
    @location(5) metallic_roughness_uv: vec2f,
    @location(6) normal_uv: vec2f,
    @location(7) occlusion_uv: vec2f,
    @location(8) emissive_uv: vec2f,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) color: vec4f,
    @location(4) base_color_uv: vec2f,
    @location(5) metallic_roughness_uv: vec2f,
    @location(6) normal_uv: vec2f,
    @location(7) occlusion_uv: vec2f,
    @location(8) emissive_uv: vec2f,
}

// Zero stays zero, and a model's scale does not matter.
fn unit(vector: vec3f) -> vec3f {
    let longest = max(max(abs(vector.x), abs(vector.y)), abs(vector.z));
    return select(vec3f(), normalize(vector / longest), longest > 1e-30);
}

fn pose_column(first: u32) -> vec4f {
    return vec4f(pose[first], pose[first + 1u], pose[first + 2u], pose[first + 3u]);
}

fn skin_matrix(first: u32) -> mat4x4f {
    var sum = mat4x4f();
    var total = 0.0;
    for (var influence = 0u; influence < 4u * instance.influence_sets; influence++) {
        let at = first + influence / 4u * 2u;
        let weight = deformation[at + 1u][influence % 4u];
        if weight != 0.0 {
            let joint = instance.first_joint + 16u * u32(deformation[at][influence % 4u]);
            sum += weight
                * mat4x4f(pose_column(joint), pose_column(joint + 4u), pose_column(joint + 8u), pose_column(joint + 12u));
            total += weight;
        }
    }
    if total == 0.0 {
        return instance.world;
    }
    return sum * (1.0 / total);
}

fn transform_uv(map: u32, uv: vec2f) -> vec2f {
    let point = vec4f(uv, 1, 0);
    return vec2f(dot(material.uv_rows[2u * map], point), dot(material.uv_rows[2u * map + 1u], point));
}

@vertex
fn place(vertex: Vertex) -> Point {
    let first = vertex.index * (2u * instance.influence_sets + 3u * instance.targets);
    var position = vertex.position;
    var normal = vertex.normal;
    var tangent = vertex.tangent.xyz;
    for (var morph = 0u; morph < instance.targets; morph++) {
        let weight = pose[instance.first_weight + morph];
        let at = first + 2u * instance.influence_sets + 3u * morph;
        position += weight * deformation[at].xyz;
        normal += weight * deformation[at + 1u].xyz;
        tangent += weight * deformation[at + 2u].xyz;
    }

    var world = instance.world;
    if instance.is_skinned != 0u {
        world = skin_matrix(first);
    }
    let axes = mat3x3f(world[0].xyz, world[1].xyz, world[2].xyz);
    // The inverse transpose, but for a factor of the determinant.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let handedness = select(1.0, -1.0, dot(axes[0], cofactors[0]) < 0.0);
    let placed = vec4f((world * vec4f(position, 1)).xyz, 1);
    return Point(
        viewer.view_projection * placed,
        placed.xyz,
        unit(cofactors * normal) * handedness,
        vec4f(unit(axes * tangent), vertex.tangent.w * handedness),
        vertex.color,
        transform_uv(0u, vertex.base_color_uv),
        transform_uv(1u, vertex.metallic_roughness_uv),
        transform_uv(2u, vertex.normal_uv),
        transform_uv(3u, vertex.occlusion_uv),
        transform_uv(4u, vertex.emissive_uv),
    );
}

// The tangent, the bitangent and the normal of the front face.
fn surface_frame(point: Point, side: f32, view: vec3f) -> mat3x3f {
    let right = dpdx(point.position);
    let down = dpdy(point.position);
    let uv_right = dpdx(point.normal_uv);
    let uv_down = dpdy(point.normal_uv);
    if instance.has_normals != 0u {
        let normal = unit(point.normal);
        let tangent = unit(point.tangent.xyz - normal * dot(normal, point.tangent.xyz));
        return mat3x3f(tangent, cross(normal, tangent) * sign(point.tangent.w), normal);
    }
    // The triangle is flat, so its frame follows from how it changes across the screen.
    let across = unit(cross(unit(right), unit(down)));
    let normal = faceForward(across, -view, across) * side;
    let winding = sign(uv_right.x * uv_down.y - uv_down.x * uv_right.y);
    let along_u = unit(right * uv_down.y - down * uv_right.y) * winding;
    let along_v = unit(down * uv_right.x - right * uv_down.x) * winding;
    return mat3x3f(along_u, -along_v, normal);
}

// Karis's fit of the specular integral: a factor for the reflectance at normal incidence, and a term to add.
fn specular_response(roughness: f32, facing: f32) -> vec2f {
    let fit = roughness * vec4f(-1, -0.0275, -0.572, 0.022) + vec4f(1, 0.0425, 1.04, -0.04);
    return vec2f(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * facing)) * fit.x + fit.y) + fit.zw;
}

// A least-squares fit of the share of even light that the Charlie lobe reflects, for roughness from 0.25 up.
fn sheen_response(roughness: f32, facing: f32) -> f32 {
    let terms = vec3f(1, sqrt(facing), facing);
    return saturate(exp(dot(vec3f(-0.64, -0.74, 0.49) + vec3f(0.22, 0.38, -1.6) / max(roughness, 0.25), terms)));
}

fn brightest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn reflected_light(color: vec3f, metallic: f32, roughness: f32, normal: vec3f, view: vec3f) -> vec3f {
    let facing = saturate(dot(normal, view));
    let reflectance = mix(saturate(0.04 * material.specular_color) * material.specular, color, metallic);
    let response = specular_response(roughness, facing);
    // Light that bounces between a rough surface's facets comes out in the end.
    let bounces = 1.0 + reflectance * (1.0 / (response.x + response.y) - 1.0);
    let specular = saturate((reflectance * response.x + mix(material.specular, 1.0, metallic) * response.y) * bounces);
    let ray = mix(reflect(-view, normal), normal, roughness * roughness);
    let diffuse = textureSampleLevel(diffuse_light, light_sampler, normal, 0.0).rgb;
    let base = specular * textureSampleLevel(reflections, light_sampler, ray, roughness * ROUGHEST_MIP).rgb
        + (1.0 - brightest(specular)) * (1.0 - metallic) * color * diffuse;
    let sheen = material.sheen_color * sheen_response(material.sheen_roughness, facing);
    return base * (1.0 - brightest(sheen)) + sheen * diffuse;
}

// Leaves colours as they are up to a knee, and rolls brighter ones off towards white.
fn tone_map(color: vec3f) -> vec3f {
    const KNEE = 0.8;
    let peak = brightest(color);
    if peak <= KNEE {
        return color;
    }
    let rolled = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(rolled), color * (rolled / peak), 1.0 / (1.0 + 0.15 * (peak - rolled)));
}

@fragment
fn shade(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let base = material.base_color * point.color * textureSample(base_color_map, base_color_sampler, point.base_color_uv);
    let finish = textureSample(metallic_roughness_map, metallic_roughness_sampler, point.metallic_roughness_uv);
    let bump = textureSample(normal_map, normal_sampler, point.normal_uv).xyz * 2.0 - 1.0;
    let openness = textureSample(occlusion_map, occlusion_sampler, point.occlusion_uv).r;
    let emitted = material.emissive * textureSample(emissive_map, emissive_sampler, point.emissive_uv).rgb;

    let view = unit(viewer.eye.xyz - point.position * viewer.eye.w);
    let side = select(-1.0, 1.0, is_front || instance.has_surface == 0u);
    let frame = surface_frame(point, side, view);
    if base.a < material.alpha_cutoff {
        discard;
    }
    let alpha = select(1.0, base.a, material.is_blended != 0u);
    if material.is_unlit != 0u {
        return vec4f(base.rgb, alpha);
    }
    if instance.has_normals == 0u && instance.has_surface == 0u {
        return vec4f(base.rgb + emitted, alpha);
    }

    var normal = frame[2];
    if material.has_normal_map != 0u {
        normal = unit(frame * vec3f(bump.xy * material.normal_scale, bump.z));
    }
    normal = select(view, normal * side, any(normal != vec3f()));
    let metallic = saturate(material.metallic * finish.b);
    let roughness = saturate(material.roughness * finish.g);
    let light = reflected_light(base.rgb, metallic, roughness, normal, view);
    return vec4f(tone_map(light * mix(1.0, openness, material.occlusion_strength) + emitted), alpha);
}
