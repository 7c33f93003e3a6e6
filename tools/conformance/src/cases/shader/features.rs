//! What shaders can do only with a feature.

use crate::cases::prelude::*;

pub fn add(cases: &mut Cases) {
    let (draw, compute) = (Features::DRAW, Features::COMPUTE);
    cases.add("f16/buffers", halves).needs(compute | Features::F16);
    cases.add("f16/varyings", half_varyings).needs(draw | Features::F16);
    cases.add("int64", wide_integers).needs(compute | Features::INT64);
    cases.add("int64-atomics", wide_atomics).needs(compute | Features::INT64 | Features::INT64_ATOMICS);
    cases.add("float-atomics", float_atomics).needs(compute | Features::FLOAT_ATOMICS);
    cases.add("storage-derivatives", storage_derivatives).needs(draw | compute | Features::STORAGE_DERIVATIVES);
    cases.add("unused", unused).needs(compute);
    for (language, is_glsl) in [("wgsl", false), ("glsl", true)] {
        let mut add = |name, case: fn(&Gpu, bool) -> Outcome, features| {
            cases.add(format!("{name}/{language}"), move |gpu| case(gpu, is_glsl)).needs(features);
        };
        add("subgroups", subgroups, compute | Features::SUBGROUPS);
        add("subgroups-in-a-box", subgroups_in_a_box, compute | Features::SUBGROUPS);
        add("texture-atomics", texture_atomics, compute | Features::TEXTURE_ATOMICS);
        add("primitive-index", primitive_index, draw | Features::PRIMITIVE_INDEX);
        add("clip-distances", clip_distances, draw | Features::CLIP_DISTANCES);
        add("dual-source", dual_source, draw | Features::DUAL_SOURCE_BLENDING);
    }
}

fn either(gpu: &Gpu, is_glsl: bool, stage: Stages, wgsl: &str, glsl: &str) -> Outcome<Shader> {
    if is_glsl {
        Ok(gpu.create_shader(ShaderDesc::glsl(format!("#version 450\n{glsl}"), stage))?)
    } else {
        gpu.shader(wgsl)
    }
}

fn halves(gpu: &Gpu) -> Outcome {
    let wgsl = "enable f16;
        struct Data { a: f16, b: vec3h, m: mat2x2h, out: array<f16, 4> }
        @group(0) @binding(0) var<storage, read_write> data: Data;
        @group(0) @binding(1) var<uniform> scale: vec2h;
        override more: f16 = 0.25;
        const half = mix(0h, 1h, 0.5h);
        @compute @workgroup_size(1) fn main() {
            data.out = array(data.a * scale.y + more, dot(data.b, vec3(half)), (data.m * scale).x, f16(f32(data.a) / 4));
        }";
    // 1, 2, 3 and 4.
    let [one, two, three, four] = [0x3c00u16, 0x4000, 0x4200, 0x4400];
    let data =
        gpu.buffer(BufferUsage::STORAGE, &[three, 0, 0, 0, one, two, four, 0, one, two, three, four, 0, 0, 0, 0])?;
    let scale = gpu.buffer(BufferUsage::UNIFORM, &[one, two])?;
    let pipeline = gpu.compute_pipeline(&ComputePipelineDesc::new(&gpu.shader(wgsl)?).constant("more", 0.5))?;
    gpu.launch(&pipeline, &[&data, &scale], [1; 3])?;
    // 6.5, 3.5, 7 and 0.75.
    same("the results", &gpu.read::<u16>(data.slice(24..))?, &[0x4680, 0x4300, 0x4700, 0x3a00])
}

fn half_varyings(gpu: &Gpu) -> Outcome {
    let wgsl = "enable f16;
        struct Out { @builtin(position) at: vec4f, @location(0) color: vec4h }
        @vertex fn corner(@builtin(vertex_index) i: u32, @location(0) color: vec4h) -> Out {
            return Out(vec4f(f32(i & 2) * 2 - 1, f32(i & 1) * 4 - 1, 0, 1), color);
        }
        @fragment fn main(in: Out) -> @location(0) vec4h { return in.color * 0.5; }";
    let desc = RenderPipelineDesc::new(&gpu.shader(wgsl)?).color(Format::Rgba16Float);
    let pipeline = gpu.pipeline(&desc.vertices(VertexLayout::new(16).attribute(0, VertexFormat::Float32x4, 0)))?;
    let picture = gpu.paint(Format::Rgba16Float, &pipeline, |pass| {
        pass.set_vertex_data(0, &[[1f32, 3.0, -2.0, 0.5]; 3]);
        pass.draw(0..3, 0..1);
    })?;
    picture.expect(2e-3, |_, _| [0.5, 1.5, -1.0, 0.25])
}

fn wide_integers(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> v: array<u64, 8>;
        @compute @workgroup_size(1) fn main() {
            let count = u32(v[2]);
            v[3] = v[0] * v[1] + (1lu << 40);
            v[4] = v[0] << count;
            v[5] = v[0] >> (count + 64);
            v[6] = bitcast<u64>(-bitcast<i64>(v[0]) / 7);
            v[7] = v[0] / (v[1] - v[1]);
        }";
    let (a, b) = (0x1234_5678_9abc_def0u64, 0x1_0000_0003);
    let values = gpu.buffer(BufferUsage::STORAGE, &[a, b, 36, 0, 0, 0, 0, 0])?;
    gpu.dispatch(wgsl, &[&values], [1; 3])?;
    let expected = [a.wrapping_mul(b).wrapping_add(1 << 40), a << 36, a >> 36, (-(a as i64) / 7) as u64, a];
    same("the results", &gpu.read::<u64>(values.slice(24..))?, &expected)
}

/// As a visibility buffer keeps the nearest of many: the depth above, and what has it below.
fn wide_atomics(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> v: array<atomic<u64>, 2>;
        var<workgroup> sum: atomic<u64>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) i: u32) {
            atomicMax(&v[0], (u64(id.x * 37 % 101) << 32) | u64(id.x));
            atomicAdd(&sum, 0xffffffff);
            workgroupBarrier();
            if i == 0 { atomicAdd(&v[1], atomicLoad(&sum)); }
        }";
    let values = gpu.output(4)?;
    gpu.dispatch(wgsl, &[&values], [4, 1, 1])?;
    let greatest = (0..256u64).map(|id| (id * 37 % 101) << 32 | id).max().unwrap_or(0);
    same("the greatest and the sum", &gpu.read(&values)?, &[greatest, 256 * 0xffff_ffff])
}

fn float_atomics(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> v: array<atomic<f32>, 3>;
        @compute @workgroup_size(64) fn main() { atomicAdd(&v[0], 0.25); atomicSub(&v[1], 2); atomicExchange(&v[2], 1.5); }";
    let values = gpu.output(3)?;
    gpu.dispatch(wgsl, &[&values], [4, 1, 1])?;
    same("the results", &gpu.read::<f32>(&values)?, &[64.0, -512.0, 1.5])
}

fn storage_derivatives(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> scale: f32;
        @fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4f(dpdx(at.x * scale), 0, 0, 1); }";
    let pipeline = gpu.pipeline(&gpu.cover(wgsl)?.color(Format::Rgba32Float))?;
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&gpu.buffer(BufferUsage::STORAGE, &[3f32])?])?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    picture.expect(EXACT, |_, _| red(3))
}

/// The device has none of the features that the other entry point needs.
fn unused(gpu: &Gpu) -> Outcome {
    let wgsl = "enable f16; enable subgroups;
        @group(0) @binding(0) var<storage, read_write> plain: u32;
        @group(0) @binding(1) var<storage, read_write> wide: atomic<u64>;
        @compute @workgroup_size(1) fn fast() { atomicAdd(&wide, u64(subgroupAdd(f16(plain)))); }
        @compute @workgroup_size(1) fn slow() { plain = 7; }";
    let (desc, value) = (ComputePipelineDesc::new(&gpu.shader(wgsl)?), gpu.output(1)?);
    gpu.launch(&gpu.compute_pipeline(&desc.entry("slow"))?, &[&value], [1; 3])?;
    same("the result", &gpu.read::<u32>(&value)?, &[7])
}

/// How invocations are grouped is the GPU's choice, so each reports its lane, and results are held to those.
fn subgroups(gpu: &Gpu, is_glsl: bool) -> Outcome {
    let wgsl = "enable subgroups;
        @group(0) @binding(0) var<storage, read_write> out: array<array<u32, 8>>;
        var<workgroup> unused: u32;
        @compute @workgroup_size(128) fn main(
            @builtin(local_invocation_index) i: u32, @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32
        ) {
            let odd = countOneBits(subgroupBallot((lane & 1) == 1));
            out[i] = array(
                size, lane + unused, subgroupAdd(lane), subgroupExclusiveAdd(2u), odd.x + odd.y + odd.z + odd.w,
                subgroupShuffleXor(lane, 1u) + subgroupBroadcastFirst(lane + 1000), quadSwapDiagonal(lane),
                u32(subgroupMax(-i32(lane)) == 0 && subgroupAny(lane == 1) && !subgroupAll(lane == 1))
                    & u32(subgroupElect() == (lane == 0))
                    & u32(subgroupBroadcast(lane, 2) + quadBroadcast(lane, 1) % 4 + subgroupShuffle(lane, i32(size / size)) == 4));
        }";
    let glsl = "#extension GL_KHR_shader_subgroup_vote : require
        #extension GL_KHR_shader_subgroup_arithmetic : require
        #extension GL_KHR_shader_subgroup_ballot : require
        #extension GL_KHR_shader_subgroup_shuffle : require
        #extension GL_KHR_shader_subgroup_quad : require
        layout(local_size_x = 128) in;
        layout(binding = 0) buffer Out { uint results[][8]; };
        void main() {
            uint lane = gl_SubgroupInvocationID;
            bool isFirst = subgroupElect();
            bool votes = subgroupMax(-int(lane)) == 0 && subgroupAny(lane == 1) && !subgroupAll(lane == 1);
            results[gl_LocalInvocationIndex] = uint[](
                gl_SubgroupSize, lane, subgroupAdd(lane), subgroupExclusiveAdd(2u), subgroupBallotBitCount(subgroupBallot((lane & 1) == 1)),
                subgroupShuffleXor(lane, 1) + subgroupBroadcastFirst(lane + 1000), subgroupQuadSwapDiagonal(lane),
                uint(votes && subgroupAllEqual(gl_SubgroupSize) && isFirst == (lane == 0)));
        }";
    let pipeline =
        gpu.compute_pipeline(&ComputePipelineDesc::new(&either(gpu, is_glsl, Stages::COMPUTE, wgsl, glsl)?))?;
    let out = gpu.output(128 * 8)?;
    gpu.launch(&pipeline, &[&out], [1; 3])?;
    let sizes = gpu.adapter().subgroup_sizes;
    gpu.read::<[u32; 8]>(&out)?.iter().try_for_each(|results @ &[size, lane, ..]| {
        holds(size >= 4 && lane < size, format_args!("lane {lane} is in a subgroup of {size}"))?;
        holds(sizes.contains(&size), format_args!("a subgroup has {size} lanes, and the adapter tells of {sizes:?}"))?;
        // A GPU may run fewer lanes than the size that it tells.
        let lanes = results[4] * 2;
        holds(lane < lanes && lanes <= size, format_args!("lane {lane} finds {lanes} of {size} lanes active"))?;
        same(
            "a lane's results",
            &results[2..],
            &[lanes * (lanes - 1) / 2, lane * 2, lanes / 2, (lane ^ 1) + 1000, lane ^ 3, 1],
        )
    })
}

/// Each invocation writes where it is, at its place among 8 × 8 × 4, if its lane is the count of those before it.
fn subgroups_in_a_box(gpu: &Gpu, is_glsl: bool) -> Outcome {
    let wgsl = "enable subgroups;
        @group(0) @binding(0) var<storage, read_write> out: array<vec4u>;
        struct Place { @builtin(local_invocation_id) local: vec3u, @builtin(subgroup_invocation_id) lane: u32 }
        @compute @workgroup_size(4, 8, 2)
        fn main(@builtin(global_invocation_id) at: vec3u, place: Place, @builtin(local_invocation_index) i: u32) {
            out[at.x + 8 * at.y + 64 * at.z] = vec4(place.local, i + 1000 * (place.lane - subgroupExclusiveAdd(1u)));
        }";
    let glsl = "#extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = 4, local_size_y = 8, local_size_z = 2) in;
        layout(binding = 0) buffer Out { uvec4 results[]; };
        void main() {
            uvec3 at = gl_GlobalInvocationID;
            uint error = gl_SubgroupInvocationID - subgroupExclusiveAdd(1u);
            results[at.x + 8 * at.y + 64 * at.z] = uvec4(gl_LocalInvocationID, gl_LocalInvocationIndex + 1000 * error);
        }";
    let pipeline =
        gpu.compute_pipeline(&ComputePipelineDesc::new(&either(gpu, is_glsl, Stages::COMPUTE, wgsl, glsl)?))?;
    let out = gpu.output(256 * 4)?;
    gpu.launch(&pipeline, &[&out], [2, 1, 2])?;
    let place = |at: u32| [at % 4, at / 8 % 8, at / 64 % 2];
    let expected = Vec::from_iter((0..256).map(place).map(|[x, y, z]| [x, y, z, x + 4 * y + 32 * z]));
    same("the workgroup's size", &pipeline.workgroup_size(), &[4, 8, 2])?;
    same("the places", &gpu.read::<[u32; 4]>(&out)?, &expected)
}

/// Some of the operations lie outside the texture, and must change nothing.
fn texture_atomics(gpu: &Gpu, is_glsl: bool) -> Outcome {
    let wgsl = "@group(0) @binding(0) var sums: texture_storage_2d<r32uint, atomic>;
        @group(0) @binding(1) var least: texture_storage_2d_array<r32sint, atomic>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
            textureAtomicAdd(sums, vec2i(i32(i % 8) - 2, 1), i);
            textureAtomicMin(least, vec2u(1, 0), i % 4, -i32(i));
        }";
    let glsl = "layout(local_size_x = 64) in;
        layout(binding = 0, r32ui) uniform uimage2D sums;
        layout(binding = 1, r32i) uniform iimage2DArray least;
        void main() {
            int i = int(gl_LocalInvocationIndex);
            imageAtomicAdd(sums, ivec2(i % 8 - 2, 1), uint(i));
            imageAtomicMin(least, ivec3(1, 0, i % 4), -i);
        }";
    let pipeline =
        gpu.compute_pipeline(&ComputePipelineDesc::new(&either(gpu, is_glsl, Stages::COMPUTE, wgsl, glsl)?))?;
    let sums = gpu.texture(&TextureDesc::d2([4, 3], Format::R32Uint).usage(TextureUsage::STORAGE))?;
    let least =
        gpu.texture(&TextureDesc::new(TextureKind::D2Array, [2, 1, 2], Format::R32Sint).usage(TextureUsage::STORAGE))?;
    gpu.launch(&pipeline, &[&sums, &least], [2, 1, 1])?;
    gpu.expect(&sums, EXACT, |x, y| red(if y == 1 { 2 * (x + 2..64).step_by(8).sum::<u32>() } else { 0 }))?;
    gpu.expect(&least, EXACT, |x, layer| red(if x == 1 { -60 - layer as i32 } else { 0 }))
}

/// It starts again in each instance and each draw.
fn primitive_index(gpu: &Gpu, is_glsl: bool) -> Outcome {
    let wgsl = "enable primitive_index;
        @fragment fn main(@builtin(primitive_index) index: u32, @location(0) @interpolate(flat) base: u32) -> @location(0) u32 {
            return base + index;
        }";
    let glsl = "layout(location = 0) flat in uint base; layout(location = 0) out uint color;
        void main() { color = base + gl_PrimitiveID; }";
    let vertex = "struct Out { @builtin(position) at: vec4f, @location(0) @interpolate(flat) base: u32 }
        @vertex fn corner(@builtin(vertex_index) i: u32, @builtin(instance_index) row: u32) -> Out {
            let corner = array(vec2f(0.1, 0.1), vec2f(0.1, 1.2), vec2f(1.2, 0.1))[i % 3];
            return Out(clip(vec2f(f32(i / 3), f32(row)) + corner, 0), 100);
        }";
    let fragment = either(gpu, is_glsl, Stages::FRAGMENT, wgsl, glsl)?;
    let pipeline = gpu.pipeline(&gpu.on_canvas(vertex)?.fragment_shader(&fragment).color(Format::R32Uint))?;
    let picture = gpu.paint(Format::R32Uint, &pipeline, |pass| {
        pass.draw(0..30, 0..2);
        pass.draw(30..48, 0..2);
    })?;
    picture.expect(EXACT, |x, y| red(if y < 2 { 100 + x % 10 } else { 0 }))
}

/// A pipeline without any comes after it, and must not be clipped.
fn clip_distances(gpu: &Gpu, is_glsl: bool) -> Outcome {
    let wgsl = "enable clip_distances;
        struct Out { @builtin(position) at: vec4f, @builtin(clip_distances) distances: array<f32, 5> }
        @vertex fn corner(@builtin(vertex_index) i: u32) -> Out {
            let at = vec2f(f32(i & 2) * 2 - 1, f32(i & 1) * 4 - 1);
            return Out(vec4f(at, 0, 1), array(at.x + 0.5, 1, 1, 1, at.y));
        }";
    let glsl = "out float gl_ClipDistance[5];
        void main() {
            vec2 at = vec2((gl_VertexIndex & 2) * 2 - 1, (gl_VertexIndex & 1) * 4 - 1);
            gl_Position = vec4(at, 0, 1);
            gl_ClipDistance = float[](at.x + 0.5, 1, 1, 1, at.y);
        }";
    let fragment = gpu.shader("@fragment fn main() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }")?;
    let desc = RenderPipelineDesc::new(&either(gpu, is_glsl, Stages::VERTEX, wgsl, glsl)?).fragment_shader(&fragment);
    let (clipped, plain) =
        (gpu.pipeline(&desc.color(Format::Rgba8Unorm))?, gpu.pipeline(&gpu.rects()?.color(Format::Rgba8Unorm))?);
    let picture = gpu.paint(Format::Rgba8Unorm, &clipped, |pass| {
        pass.draw(0..3, 0..1);
        pass.set_pipeline(&plain);
        Rect::row(7, GREEN).draw(pass);
    })?;
    picture.expect(EXACT, |x, y| match (x, y) {
        (_, 7) => GREEN,
        (4.., ..4) => RED,
        _ => NOTHING,
    })
}

/// As text is drawn with a coverage for each channel. A pass that blends into two targets comes first.
fn dual_source(gpu: &Gpu, is_glsl: bool) -> Outcome {
    let wgsl = "enable dual_source_blending;
        struct Out { @location(0) @blend_src(0) color: vec4f, @location(0) @blend_src(1) cover: vec4f }
        @fragment fn main() -> Out { return Out(vec4f(1, 1, 0, 1), vec4f(0.25, 1, 0.5, 0.75)); }";
    let glsl = "layout(location = 0, index = 0) out vec4 color; layout(location = 0, index = 1) out vec4 cover;
        void main() { color = vec4(1, 1, 0, 1); cover = vec4(0.25, 1, 0.5, 0.75); }";
    let two =
        "struct Out { @location(0) a: vec4f, @location(1) b: vec4f } @fragment fn main() -> Out { return Out(); }";
    let (format, add) = (Format::Rgba8Unorm, ColorOutput::new(Format::Rgba8Unorm).blend(Blend::ADD));
    let (target, other, both) = (
        gpu.target(CANVAS, format)?,
        gpu.target(CANVAS, format)?,
        gpu.pipeline(&gpu.cover(two)?.color(add).color(add))?,
    );
    let equation = |src, dst| BlendEquation { src, dst, op: BlendOp::Add };
    let blend = Blend::new(
        equation(BlendFactor::Src1, BlendFactor::OneMinusSrc1),
        equation(BlendFactor::Src1Alpha, BlendFactor::OneMinusSrc1Alpha),
    );
    let desc = gpu.cover("")?.fragment_shader(&either(gpu, is_glsl, Stages::FRAGMENT, wgsl, glsl)?);
    let pipeline = gpu.pipeline(&desc.color(ColorOutput::new(format).blend(blend)))?;
    gpu.run(|list| {
        for (pipeline, count) in [(&both, 2), (&pipeline, 1)] {
            list.render(&[Target::clear(&target, [0.0, 0.0, 1.0, 0.0]), Target::load(&other)][..count], |pass| {
                pass.set_pipeline(pipeline);
                pass.draw(0..3, 0..1);
            });
        }
    })?;
    gpu.expect(&target, STEP, |_, _| [0.25, 1.0, 0.5, 0.75])
}
