// What a sampler does, for one source of texels. `_S` becomes its name, and `IMAGE` its type.

fn lod_S(image: IMAGE, along_x: vec2f, along_y: vec2f) -> f32 {
    let size = vec2f(size_S(image, 0));
    return 0.5 * log2(max(max(dot(along_x * size, along_x * size), dot(along_y * size, along_y * size)), 1e-20));
}

fn inside_edge_texels_S(image: IMAGE, uv: vec2f) -> vec2f {
    let half = 0.5 / vec2f(size_S(image, 0));
    return clamp(uv, half, 1 - half);
}

fn wrapped_texel_S(image: IMAGE, mip: vec4u, size: vec2u, index: vec2i, wrap: vec2u) -> vec4f {
    let at = wrapped(index, vec2i(size), wrap);
    let border = max(wrap.x, wrap.y) - TRANSPARENT_BORDER;
    let outside = vec4(vec3(f32(border == 2)), f32(border != 0));
    return select(texel_S(image, mip, vec2u(max(at, vec2i()))), outside, any(at < vec2i()));
}

// The texels are taken in a loop, since drivers inline each call. All invocations count through the same mips, since some
// drivers load from one mip for a whole quad.
fn sample_S(image: IMAGE, filtering: vec4f, uv: vec2f, offset: vec2i) -> vec4f {
    let level = clamp(filtering.x, 0, f32(mips_S(image) - 1));
    let taps = select(1u, 4u, filtering.y != 0);
    var sum = vec4f();
    for (var index = 0u; index < mips_S(image); index++) {
        let weight = 1 - abs(level - f32(index));
        if weight <= 0 { continue; }
        let size = size_S(image, index);
        let mip = open_S(image, index);
        let at = uv * vec2f(size) - 0.5 * filtering.y;
        let share = fract(at) * filtering.y;
        for (var tap = 0u; tap < taps; tap++) {
            let step = vec2(tap & 1, tap >> 1);
            let weights = select(1 - share, share, step == vec2(1));
            let texel = wrapped_texel_S(image, mip, size, vec2i(floor(at)) + vec2i(step) + offset, vec2u(filtering.zw));
            sum += texel * weights.x * weights.y * weight;
        }
    }
    return sum;
}

fn gather_S(image: IMAGE, filtering: vec4f, uv: vec2f, offset: vec2i, component: u32) -> vec4f {
    let size = size_S(image, 0);
    let first = vec2i(floor(uv * vec2f(size) - 0.5)) + offset;
    var gathered = vec4f();
    for (var tap = 0; tap < 4; tap++) {
        let step = vec2(i32(tap == 1 || tap == 2), i32(tap < 2));
        let texel = wrapped_texel_S(image, open_S(image, 0), size, first + step, vec2u(filtering.zw));
        gathered = vec4(gathered.yzw, texel[component]);
    }
    return gathered;
}
