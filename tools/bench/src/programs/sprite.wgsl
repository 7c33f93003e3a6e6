@group(0) @binding(0) var<uniform> transform: mat4x4f;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var picture_sampler: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex fn place(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1), f32(index >> 1));
    return Corner(transform * vec4f(uv * UNIQUE, 0, 1), uv);
}

@fragment fn shade(in: Corner) -> @location(0) vec4f {
    return textureSample(picture, picture_sampler, in.uv) * UNIQUE;
}
