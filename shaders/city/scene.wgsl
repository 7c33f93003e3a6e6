struct Scene {
    camera: mat4x4f,
    cascades: array<mat4x4f, 2>,
    sun: vec4f,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var shadows: texture_depth_2d_array;
@group(0) @binding(2) var is_lit: sampler_comparison;
@group(0) @binding(3) var tiled: sampler;
@group(1) @binding(0) var facade: texture_2d<f32>;

struct Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(3) place: vec4f,
    @location(4) half_size: vec4f,
}

fn in_world(corner: Corner) -> vec4f {
    return vec4f(corner.place.xyz + (corner.position + vec3f(0, 1, 0)) * corner.half_size.xyz, 1);
}

@vertex
fn cast_shadow(corner: Corner, @builtin(view_index) cascade: u32) -> @builtin(position) vec4f {
    return scene.cascades[cascade] * in_world(corner);
}

struct Point {
    @builtin(position) position: vec4f,
    @location(0) world: vec3f,
    @location(1) @interpolate(flat) normal: vec3f,
    @location(2) @interpolate(flat) shade: f32,
}

@vertex
fn show(corner: Corner) -> Point {
    let world = in_world(corner);
    return Point(scene.camera * world, world.xyz, corner.normal, corner.place.w);
}

fn sunlight(world: vec3f) -> f32 {
    let is_near = all(abs((scene.cascades[0] * vec4f(world, 1)).xy) < vec2f(0.98));
    let cascade = select(1, 0, is_near);
    let at = scene.cascades[cascade] * vec4f(world, 1);
    // Past the last cascade, the sampler's border is lit.
    return textureSampleCompareLevel(shadows, is_lit, at.xy * vec2f(0.5, -0.5) + 0.5, cascade, min(at.z, 1));
}

@fragment
fn paint(point: Point) -> @location(0) vec4f {
    // A facade's alpha tells where a window is lit.
    var wall = textureSample(facade, tiled, vec2f(point.world.x + point.world.z, point.world.y) / 48);
    if point.normal.y > 0.5 {
        wall = vec4f(0.3, 0.29, 0.3, 0);
    }
    let sun = max(dot(point.normal, scene.sun.xyz), 0) * sunlight(point.world + point.normal * 0.8);
    let light = vec3f(0.16, 0.2, 0.34) + vec3f(2.4, 1.5, 0.8) * sun;
    return vec4f(wall.rgb * point.shade * light + wall.a * vec3f(2.2, 1.5, 0.6), 1);
}
