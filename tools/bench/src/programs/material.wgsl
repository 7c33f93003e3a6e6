const PI = 3.14159265;

struct Light {
    position: vec3f,
    range: f32,
    color: vec3f,
    cone: f32,
    direction: vec3f,
    shadow: mat4x4f,
}

struct Frame {
    view_projection: mat4x4f,
    eye: vec3f,
    lights: array<Light, 8>,
}

struct Object {
    model: mat4x4f,
    normal: mat3x3f,
    color: vec4f,
    metallic: f32,
    roughness: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(1) @binding(0) var<uniform> object: Object;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var normal_map: texture_2d<f32>;
@group(1) @binding(3) var map_sampler: sampler;

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
}

@vertex fn place(@builtin(vertex_index) index: u32) -> Surface {
    let uv = vec2f(f32(index % 65), f32(index / 65)) / 64;
    let normal = vec3f(cos(uv.x * 2 * PI) * sin(uv.y * PI), cos(uv.y * PI), sin(uv.x * 2 * PI) * sin(uv.y * PI));
    let position = object.model * vec4f(normal * UNIQUE, 1);
    return Surface(frame.view_projection * position, position.xyz, object.normal * normal, uv);
}

@fragment fn shade(in: Surface) -> @location(0) vec4f {
    let color = layers(in) * EXPOSURE * UNIQUE;
    return vec4f(pow(color / (color + 1), vec3f(1 / 2.2)), object.color.a);
}

// Each layer:

fn bumped_0(in: Surface, uv: vec2f) -> vec3f {
    let normal = normalize(in.normal);
    let along = cross(dpdy(in.position), normal);
    let across = cross(normal, dpdx(in.position));
    let tangent = along * dpdx(uv).x + across * dpdy(uv).x;
    let bitangent = along * dpdx(uv).y + across * dpdy(uv).y;
    let scale = inverseSqrt(max(dot(tangent, tangent), dot(bitangent, bitangent)));
    let bump = textureSample(normal_map, map_sampler, uv).xyz * 2 - 1;
    return normalize(mat3x3f(tangent * scale, bitangent * scale, normal) * bump);
}

fn reached_0(light: Light, position: vec3f) -> f32 {
    let clip = light.shadow * vec4f(position, 1);
    let at = clip.xyz / clip.w;
    var sum = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let uv = at.xy * vec2f(0.5, -0.5) + 0.5 + vec2f(f32(tap & 1), f32(tap >> 1)) / 2048;
        sum += textureSampleCompareLevel(shadow_map, shadow_sampler, uv, at.z);
    }
    return sum / 4;
}

fn reflected_0(normal: vec3f, to_eye: vec3f, to_light: vec3f, color: vec3f) -> vec3f {
    let half = normalize(to_eye + to_light);
    let facing = saturate(vec3f(dot(normal, to_eye), dot(normal, to_light), dot(normal, half)));
    let alpha = pow(object.roughness, 4);
    let peak = facing.z * facing.z * (alpha - 1) + 1;
    let hidden = facing.yx * sqrt(facing.xy * facing.xy * (1 - alpha) + alpha);
    let base = mix(vec3f(0.04), color, object.metallic);
    let fresnel = base + (1 - base) * pow(1 - saturate(dot(to_eye, half)), 5);
    let specular = alpha / (PI * peak * peak) * 0.5 / max(hidden.x + hidden.y, 1e-5);
    return mix(color * (1 - object.metallic) / PI, vec3f(specular), fresnel) * facing.y;
}

fn layer_0(in: Surface, tiling: f32) -> vec3f {
    let color = textureSample(color_map, map_sampler, in.uv * tiling).rgb * object.color.rgb;
    let normal = bumped_0(in, in.uv * tiling);
    let to_eye = normalize(frame.eye - in.position);
    var sum = color * 0.03;
    for (var index = 0u; index < LIGHTS; index++) {
        let light = frame.lights[index];
        let offset = light.position - in.position;
        if length(offset) > light.range {
            continue;
        }
        let to_light = normalize(offset);
        let strength = smoothstep(light.cone, 1, dot(-to_light, light.direction)) / dot(offset, offset);
        sum += reflected_0(normal, to_eye, to_light, color) * light.color * strength * reached_0(light, in.position);
    }
    return sum;
}
