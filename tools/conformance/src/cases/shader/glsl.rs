//! What GLSL has and WGSL lacks. It all arrives as SPIR-V, so these are the cases of that too.

use crate::cases::prelude::*;

/// A name, code for one invocation, and what `result` must then hold. `n[i]` is `i`, and `f(i)` is that as a float.
const PROGRAMS: &[(&str, &str, &[i32])] = &[
    (
        "short-circuits",
        "void main() {
             int calls = 0;
             bool both = n[0] > 0 && ++calls > 0, either = n[1] > 0 || ++calls > 0, last = n[1] > 0 && ++calls > 0;
             int chosen = n[0] > 0 ? calls += 10 : calls += 100;
             result = int[](calls, int(both), int(either) + int(last), chosen);
         }",
        &[101, 0, 2, 101],
    ),
    (
        "cases-fall-through",
        "int run(int selector) {
             int sum = 0;
             switch (selector) {
                 case 0: sum += 1;
                 case 1: case 5: sum += 10; if (selector == 5) break;
                 default: sum += 100;
                 case 2: sum += 1000; break;
                 case 3: return -1;
             }
             return sum;
         }
         void main() { for (int i = 0; i < n[6]; i++) result[i] = run(i); }",
        &[1111, 1110, 1000, -1, 1100, 10],
    ),
    (
        "loops",
        "void main() {
             int sum = 0, i = 0;
             do { switch (i) { case 1: continue; case 2: sum += 10; break; default: sum++; } sum += 100; } while (++i < n[4]);
             for (int a = 0, b = n[9]; a < b && b > 0; a += n[1] > 0 ? 2 : 1, b--) { if (a == 2) continue; result[1] += b; }
             while (true) { if (++i > n[6]) break; }
             result[0] = sum; result[2] = i;
         }",
        &[312, 16, 7],
    ),
    (
        "references-to-parts",
        "struct S { int a; ivec3 v[2]; };
         void twice(inout int x) { x *= 2; }
         void swap(inout ivec2 v, out int old) { old = v.x; v = v.yx; }
         void main() {
             S s = S(n[3], ivec3[](ivec3(0), ivec3(4, 5, 6)));
             twice(s.a); twice(s.v[n[1]][n[2]]); swap(s.v[1].zx, result[3]);
             result[0] = s.a; result[1] = s.v[1].x; result[2] = s.v[1].z; twice(result[n[0]]);
         }",
        &[12, 12, 4, 12],
    ),
    (
        "integers",
        "void main() {
             uint high, low, carry; int signed_high, signed_low;
             umulExtended(0xfffffff0u + uint(n[1]), 0x80000001u, high, low);
             imulExtended(-n[3], 0x7fffffff, signed_high, signed_low);
             uint sum = uaddCarry(0xffffffffu, uint(n[3]), carry);
             result = int[](
                 int(high), int(low), signed_high, signed_low, int(sum * 10u + carry), -n[8] >> 1u, int(uint(-n[1]) >> 28),
                 bitfieldExtract(n[12] << 4, 4, 4), bitfieldInsert(n[15], 0, 1, 2), findMSB(-n[8]), findLSB(uint(n[8])),
                 bitCount(uint(n[7])), n[7] / 0 * 0);
         }",
        &[0x7fff_fff9, 0x7fff_fff1, -2, -2_147_483_645, 21, -4, 15, -4, 9, 2, 3, 3, 0],
    ),
    (
        "floats",
        "void main() {
             float whole, part = modf(f(11) / 4.0, whole); int exponent; float mantissa = frexp(f(12), exponent);
             mat3 m = inverse(mat3(f(2), 0, 0, 0, 4, 0, 1, 0, 1)); mat2 o = outerProduct(vec2(1, f(2)), vec2(3, 4));
             mat4 i = inverse(mat4(f(2))); mat2 c = inverse(matrixCompMult(o, mat2(1, 0, 0, 1) * 0.25));
             result = int[](
                 int(mod(-f(7), 3.0)), int(part * 100.0 + whole), int(mantissa * 100.0) + exponent, int(m[2][0] * 10.0),
                 int(o[1][1]), int(i[3][3] * 10.0 + c[1][1] * 100.0), int(normalize(-f(3)) + reflect(f(2), 1.0)),
                 int(isinf(uintBitsToFloat(0x7f800000u + uint(n[0])))) + 2 * int(f(1) < 1.0 / 0.0),
                 int(mix(vec2(1), vec2(2), bvec2(false, n[1] > 0)).y), int(smoothstep(1.0, 0.0, f(0))));
         }",
        &[2, 77, 79, -5, 8, 55, -3, 3, 2, 1],
    ),
    (
        "atomics",
        "layout(binding = 2) buffer Counted { int least; float weight; int all[]; };
         struct Cell { bool is_set; uint count; };
         shared Cell cell;
         void main() {
             cell = Cell(true, 5u); least = 3; weight = 1.5;
             result[0] = int(atomicAdd(cell.count, 2u)) + atomicMin(least, -n[4]);
             result[1] = atomicCompSwap(all[n[1]], 3, 9) * 100 + atomicExchange(all[1], 0) * 10 + all.length();
             result[2] = least * 10 + int(weight * 2.0); result[3] = cell.is_set ? int(cell.count) : 0;
         }",
        &[8, 452, -37, 7],
    ),
    (
        "layouts",
        "#extension GL_EXT_scalar_block_layout : require
         layout(binding = 2, scalar) buffer Tight { int first; ivec3 v[2]; layout(row_major) mat2x3 m; ivec2 rest[]; } tight;
         void main() {
             tight.m = mat2x3(1, 2, 3, 4, 5, 6);
             result = int[](tight.v[n[1]].y, int(tight.m[n[1]][n[0]]), int(tight.m[0].z), tight.rest[n[2]].x, tight.rest.length());
         }",
        &[5, 4, 3, 17, 25],
    ),
];

pub fn add(cases: &mut Cases) {
    for &(name, code, expected) in PROGRAMS {
        cases.add(name, move |gpu| program(gpu, code, expected)).needs(Features::COMPUTE);
    }
    cases.add("barrier-after-early-return", barrier_after_early_return).needs(Features::COMPUTE);
    cases.add("ids-of-lone-invocations", lone_invocations).needs(Features::COMPUTE);
    cases.add("uniform-layouts", uniform_layouts).needs(Features::COMPUTE);
    cases.add("specialisation-constants", specialisation_constants).needs(Features::COMPUTE);
    cases.add("storage-image-with-no-format", storage_image).needs(Features::COMPUTE);
    cases.add("opengl-style", opengl_style).needs(Features::DRAW);
    cases.add("textures", textures).needs(Features::DRAW);
    cases.add("slope-after-discard", slope_after_discard).needs(Features::DRAW);
    cases.add("matrix-between-stages", matrix_between_stages).needs(Features::DRAW);
    cases.add("points", points).needs(Features::DRAW);
}

fn kernel(gpu: &Gpu, code: &str) -> Outcome<ComputePipelineDesc> {
    Ok(ComputePipelineDesc::new(
        &gpu.create_shader(ShaderDesc::glsl(format!("#version 450\n{code}"), Stages::COMPUTE))?,
    ))
}

fn program(gpu: &Gpu, code: &str, expected: &[i32]) -> Outcome {
    let head = format!(
        "layout(binding = 0) readonly buffer Numbers {{ int n[]; }};
         layout(binding = 1) buffer Results {{ int result[{}]; }};
         float f(int i) {{ return float(n[i]); }}",
        expected.len()
    );
    let pipeline = gpu.compute_pipeline(&kernel(gpu, &format!("{head}\n{code}"))?)?;
    let numbers = || gpu.buffer(BufferUsage::STORAGE, &std::array::from_fn::<_, 64, _>(|at| at as i32));
    let (result, count) = (gpu.output(expected.len())?, pipeline.reflection().resources.len());
    gpu.launch(&pipeline, &[&numbers()? as &dyn Resource, &result, &numbers()?][..count], [1; 3])?;
    same("the results", &gpu.read::<i32>(&result)?, expected)
}

/// No compiler can tell that the data ends with a whole workgroup.
fn barrier_after_early_return(gpu: &Gpu) -> Outcome {
    let code = "layout(local_size_x = 64) in;
        layout(binding = 0) buffer Results { uint result[]; };
        shared uint tile[64];
        void main() {
            uint id = gl_GlobalInvocationID.x, own = gl_LocalInvocationIndex, value = id;
            if (id >= result.length()) return;
            for (uint step = 0; step < gl_NumWorkGroups.x; step++) {
                tile[own] = value; memoryBarrierShared(); barrier();
                value = tile[63 - own] + 1000; barrier();
            }
            result[id] = value;
        }";
    let result = gpu.output(128)?;
    gpu.launch(&gpu.compute_pipeline(&kernel(gpu, code)?)?, &[&result], [3, 1, 1])?;
    same("the results", &gpu.read::<u32>(&result)?, &(0..128).map(|id| (id ^ 63) + 3000).collect::<Vec<_>>())
}

fn lone_invocations(gpu: &Gpu) -> Outcome {
    let code = "layout(local_size_x = 1) in;
        layout(binding = 0) buffer Results { uint result[]; };
        shared uint own;
        void main() {
            own = gl_GlobalInvocationID.z * 100 + gl_LocalInvocationID.z * 10 + gl_WorkGroupSize.z; barrier();
            atomicAdd(result[gl_WorkGroupID.z], own);
        }";
    let result = gpu.buffer(BufferUsage::STORAGE, &[0u32; 3])?;
    gpu.launch(&gpu.compute_pipeline(&kernel(gpu, code)?)?, &[&result], [1, 1, 3])?;
    same("the results", &gpu.read::<u32>(&result)?, &[1, 101, 201])
}

fn uniform_layouts(gpu: &Gpu) -> Outcome {
    let code = "layout(binding = 0) uniform Data { mat2 small; layout(row_major) mat3x2 rows[2]; vec2 pairs[2]; } data;
        layout(binding = 1) buffer Results { float result[6]; };
        layout(push_constant) uniform Push { layout(offset = 8) float first; float list[3]; } push;
        void main() {
            int one = int(gl_NumWorkGroups.x);
            result = float[](data.small[1].x, data.rows[one][2].y, (data.rows[0] * vec3(0, 1, 0)).x, data.pairs[one].y, push.first, push.list[one]);
        }";
    let (pipeline, counting) =
        (gpu.compute_pipeline(&kernel(gpu, code)?)?, std::array::from_fn::<_, 32, _>(|at| at as f32));
    let (data, result) = (gpu.buffer(BufferUsage::UNIFORM, &counting)?, gpu.output(6)?);
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&data, &result])?;
    gpu.run(|list| {
        list.compute(|pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_immediates(&[0f32, 1.0, 2.0, 3.0, 4.0, 5.0]);
            pass.dispatch([1; 3]);
        })
    })?;
    same("the members", &gpu.read::<f32>(&result)?, &[4.0, 22.0, 9.0, 29.0, 2.0, 4.0])
}

fn specialisation_constants(gpu: &Gpu) -> Outcome {
    let code = "layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const int COUNT = 2;
        layout(constant_id = 2) const bool IS_ON = false;
        const int TWICE = IS_ON ? COUNT * 2 : -1;
        layout(binding = 0) buffer Results { int result[]; };
        void main() { int list[COUNT + 1]; result[gl_LocalInvocationIndex] = TWICE * 100 + list.length() * 10 + int(gl_WorkGroupSize.x); }";
    let desc = kernel(gpu, code)?.constant("0", 2).constant("COUNT", 3).constant("2", 1);
    let result = gpu.output(3)?;
    gpu.launch(&gpu.compute_pipeline(&desc)?, &[&result], [1; 3])?;
    same("the results", &gpu.read::<i32>(&result)?, &[642, 642, 0])
}

/// The layout of a WGSL kernel tells the format.
fn storage_image(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_storage_2d<rgba16float, write>;
        @compute @workgroup_size(1) fn main() { textureStore(image, vec2(0), vec4f()); }";
    let code = "layout(binding = 0) writeonly uniform image2D image;
        void main() { imageStore(image, ivec2(gl_WorkGroupID), vec4(gl_WorkGroupID.xy, imageSize(image))); }";
    let desc = kernel(gpu, code)?.layout(0, &gpu.kernel(wgsl)?.bind_group_layout(0)?);
    let image = gpu.texture(&TextureDesc::d2([3, 2], Format::Rgba16Float).usage(TextureUsage::STORAGE))?;
    gpu.launch(&gpu.compute_pipeline(&desc)?, &[&image], [3, 2, 1])?;
    gpu.expect(&image, EXACT, |x, y| [x, y, 3, 2].map(f64::from))
}

fn fragment(gpu: &Gpu, code: &str) -> Outcome<Shader> {
    Ok(gpu.create_shader(ShaderDesc::glsl(code, Stages::FRAGMENT))?)
}

/// Everything is bound and filled in by its name.
fn opengl_style(gpu: &Gpu) -> Outcome {
    let vertex = "#version 330 core
        in vec2 corner;
        uniform mat4 transform; uniform int base;
        flat out int number; out Surface { vec2 uv; mat2 basis; } surface; out float unread;
        void main() {
            number = base + gl_InstanceID; surface.uv = corner; surface.basis = mat2(1, 2, 3, 4);
            gl_Position = transform * vec4(corner, 0, 1);
        }";
    let code = "#version 330 core
        in Surface { vec2 uv; mat2 basis; } given; flat in int number;
        struct Material { sampler2D map; float scale; };
        uniform Material material; uniform float weights[3] = float[](1.0, 2.0, 3.0); uniform bool is_on;
        out vec3 color;
        float texel(Material m) { return texture(m.map, given.uv).r * m.scale; }
        void main() { color = vec3(texel(material), is_on ? weights[2] * given.basis[1].x : 0.0, number); }";
    let desc = RenderPipelineDesc::new(&gpu.create_shader(ShaderDesc::glsl(vertex, Stages::VERTEX))?)
        .fragment_shader(&fragment(gpu, code)?)
        .vertices(VertexLayout::packed(&[(0, VertexFormat::Float32x2)]))
        .topology(Topology::TriangleStrip);
    let (pipeline, image) = (
        gpu.pipeline(&desc.color(Format::Rgba32Float))?,
        Image::noise(gpu, &TextureDesc::d2(CANVAS, Format::R8Unorm), 1)?,
    );
    let transform =
        [2f32, 0.0, 0.0, 0.0, 0.0, -2.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -1.0, 1.0, 0.0, 1.0].map(f32::to_bits);
    let values: [(_, &[u32]); 4] =
        [("transform", &transform), ("base", &[7]), ("material.scale", &[0.5f32.to_bits()]), ("is_on", &[1])];
    let (stages, nearest, mut buffers) =
        (pipeline.reflection(), gpu.create_sampler(&SamplerDesc::nearest())?, Vec::new());
    for stage in &stages {
        let loose = &stage.resources[0];
        let mut bytes = loose.initial_bytes.clone().unwrap_or_else(|| vec![0; loose.entry.min_size as usize]);
        for (field, words) in values.iter().filter_map(|(name, words)| Some((stage.field(name)?, words))) {
            bytes[field.offset as usize..][..size_of_val(*words)].copy_from_slice(bytemuck::cast_slice(words));
        }
        buffers.push((loose.entry.binding, gpu.buffer(BufferUsage::UNIFORM, &bytes)?));
    }
    let (layout, map) = (pipeline.bind_group_layout(0)?, stages[1].resources_named("material.map").collect::<Vec<_>>());
    let group = BindGroupDesc::new(&layout)
        .texture(map[0].entry.binding, &image.texture)
        .sampler(map[1].entry.binding, &nearest);
    let group =
        gpu.create_bind_group(&buffers.iter().fold(group, |group, (binding, buffer)| group.buffer(*binding, buffer)))?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.set_vertex_data(0, &[[0f32, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
        pass.draw(0..4, 0..1);
    })?;
    picture.expect(STEP, |x, y| [image.texel(0, [x, y, 0])[0] / 2.0, 9.0, 7.0, 1.0])
}

fn textures(gpu: &Gpu) -> Outcome {
    let code = "#version 450
        layout(binding = 0) uniform sampler2D maps[2];
        layout(input_attachment_index = 0, binding = 2) uniform subpassInput earlier;
        layout(push_constant) uniform Push { int one; };
        in vec2 uv; out vec4 color;
        float projected(sampler2D map) { return textureProj(map, vec3(uv, 1) * 2.0).r; }
        void main() {
            vec2 corner = uv + 0.5 / vec2(textureSize(maps[0], 0));
            color = vec4(
                projected(maps[one]), textureGatherOffset(maps[0], corner, ivec2(-one, 0)).z, subpassLoad(earlier).r,
                texelFetchOffset(maps[1], ivec2(gl_FragCoord.x, 0), 0, ivec2(0, 2)).r);
        }";
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&fragment(gpu, code)?).color(Format::Rgba32Float))?;
    let image = |seed| Image::noise(gpu, &TextureDesc::d2(CANVAS, Format::R8Unorm), seed);
    let (images, nearest, layout) = (
        [image(1)?, image(2)?, image(3)?],
        gpu.create_sampler(&SamplerDesc::nearest())?,
        pipeline.bind_group_layout(0)?,
    );
    let group = BindGroupDesc::new(&layout).sampler(500, &nearest).sampler(501, &nearest);
    let group =
        gpu.create_bind_group(&(0..).zip(&images).fold(group, |group, (at, image)| group.texture(at, &image.texture)))?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.set_immediates(&1i32);
        pass.draw(0..3, 0..1);
    })?;
    picture.expect(STEP, |x, y| [(1, y), (0, y), (2, y), (1, 2)].map(|(image, y)| images[image].texel(0, [x, y, 0])[0]))
}

/// Only `discard` ends the loop of an odd column.
fn slope_after_discard(gpu: &Gpu) -> Outcome {
    let code = "#version 330
        out vec4 color;
        void main() {
            for (int step = 0; int(gl_FragCoord.x) % 2 == 1; step++) { if (step >= 3) discard; }
            float sum = 0.0;
            for (int i = 0; i < 4; i++) sum += gl_FragCoord.x;
            color = vec4(dFdx(sum), 0, 0, 1);
        }";
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&fragment(gpu, code)?).color(Format::Rgba32Float))?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| pass.draw(0..3, 0..1))?;
    picture.expect(EXACT, |x, _| if x % 2 == 0 { red(4) } else { NOTHING })
}

/// Its numbers come from `fma` on a part of a vector, and its column is chosen as the shader runs.
fn matrix_between_stages(gpu: &Gpu) -> Outcome {
    let numbers = "layout(binding = 0) uniform Numbers { vec4 a, b, c; int column; };";
    let vertex = format!(
        "#version 450\n{numbers} layout(location = 0) flat out mat3 m; layout(location = 3) flat out vec4 tint;
        void main() {{
            gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0, 1);
            m = mat3(a.xyz, b.xyz, c.xyz);
            tint = a;
            if (fma(a.x, b.x, c.x) != 7.0) tint.x = 0.0;
            if (fma(a.xy, b.xy, c.xy) != vec2(7, 16)) tint.x = -1.0;
            if (fma(a.xyz, b.xyz, c.xyz) != vec3(7, 16, 27)) tint.x = -2.0;
        }}"
    );
    let code = format!(
        "#version 450\n{numbers} layout(location = 0) flat in mat3 m; layout(location = 3) flat in vec4 tint;
        layout(location = 0) out vec4 color;
        void main() {{ color = m[column] == c.xyz ? tint : b; }}"
    );
    let desc = RenderPipelineDesc::new(&gpu.create_shader(ShaderDesc::glsl(vertex, Stages::VERTEX))?);
    let pipeline = gpu.pipeline(&desc.fragment_shader(&fragment(gpu, &code)?).color(Format::Rgba32Float))?;
    let numbers = [[1f32, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [2.0, 4.0, 6.0, 8.0], [f32::from_bits(2); 4]];
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&gpu.buffer(BufferUsage::UNIFORM, &numbers)?])?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    picture.expect(EXACT, |_, _| [1.0, 2.0, 3.0, 4.0])
}

/// An integer output need not be marked flat, and a point is one pixel.
fn points(gpu: &Gpu) -> Outcome {
    let desc = |size: &str| {
        let vertex = format!(
            "#version 450\nlayout(location = 0) out int number;
            void main() {{ number = gl_VertexIndex; gl_PointSize = {size}; gl_Position = vec4(-0.9375, 0.875, 0, 1); }}"
        );
        let code = "#version 450\nlayout(location = 0) flat in int number; layout(location = 0) out vec4 color;
            void main() { color = vec4(gl_PointCoord, number, 1); }";
        let desc = RenderPipelineDesc::new(&gpu.create_shader(ShaderDesc::glsl(vertex, Stages::VERTEX))?);
        Outcome::Ok(desc.fragment_shader(&fragment(gpu, code)?).topology(Topology::Points).color(Format::Rgba32Float))
    };
    let refusal = gpu.create_render_pipeline(&desc("8.0")?).err();
    holds(
        refusal.is_some_and(|error| error.to_string().contains("point size")),
        "a larger point is not refused by name",
    )?;
    let picture = gpu.paint(Format::Rgba32Float, &gpu.pipeline(&desc("1.0")?)?, |pass| pass.draw(5..6, 0..1))?;
    picture.expect(EXACT, |x, y| if (x, y) == (0, 0) { [0.5, 0.5, 5.0, 1.0] } else { NOTHING })
}
