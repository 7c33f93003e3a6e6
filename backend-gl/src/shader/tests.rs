//! Translations, run by a real driver. Each is tried for this driver and for one with nothing beyond OpenGL 4.3.

use super::{target, to_glsl};
use crate::{
    context::{Abilities, Context},
    pipeline::link,
    worker::Worker,
};
use glow::HasContext;

use rhi_abi::{Stages, sdk::Startup};
use rhi_shader::{Module, Source, glsl};

/// Calls `check` with each translation of the entry point `main`.
fn with_glsl(wgsl: &str, stage: Stages, check: impl Fn(&Context, &str) + Sync) {
    let startup = Startup::default();
    // SAFETY: the default startup refers to nothing.
    let worker = unsafe {
        let displays = crate::context::Display::all(startup.display, Default::default()).unwrap_or_default();
        displays.iter().flatten().find_map(|display| Worker::start(display, &startup, None).ok())
    };
    let Some(worker) = worker else { return rhi_testing::skip("there is no OpenGL 4.3 driver") };
    let stage = Module::new(&Source::wgsl(wgsl)).and_then(|module| module.stage_alone(stage, "main")).unwrap();
    let checked = worker.call(|gpu| {
        for abilities in [gpu.context.abilities, Abilities::default()] {
            let target = target(&abilities, glsl::Target::for_stage(&stage));
            check(&gpu.context, &glsl::write(stage.program().unwrap(), &target, &mut Vec::new()).unwrap());
        }
        gpu.context.check()
    });
    checked.unwrap_or_else(|error| panic!("{error}"));
}

fn linked(context: &Context, stage: u32, glsl: &str) -> glow::Program {
    link(context, &[(stage, glsl)]).unwrap_or_else(|error| panic!("{error}\n{glsl}"))
}

/// Runs one workgroup whose first storage buffer, `out`, must end as `expected`. The uniform buffer, if there is one,
/// and the second storage buffer hold `input`.
fn assert_computes(wgsl: &str, input: &[u32], expected: &[u32]) {
    let wgsl = format!("@group(0) @binding(0) var<storage, read_write> out: array<u32>;\n{wgsl}");
    let bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>();
    with_glsl(&wgsl, Stages::COMPUTE, |context, glsl| {
        let (gl, mut found) = (&context.gl, vec![0xee; size_of_val(expected)]);
        // SAFETY: the context is current.
        unsafe {
            for (target, slot, contents) in [
                (glow::UNIFORM_BUFFER, 1, &bytes(input)),
                (glow::SHADER_STORAGE_BUFFER, 1, &bytes(input)),
                (glow::SHADER_STORAGE_BUFFER, 0, &found),
            ] {
                gl.bind_buffer_base(target, slot, gl.create_buffer().ok());
                gl.buffer_data_u8_slice(target, contents, glow::STATIC_DRAW);
            }
            gl.use_program(Some(linked(context, glow::COMPUTE_SHADER, glsl)));
            gl.dispatch_compute(1, 1, 1);
            gl.memory_barrier(glow::ALL_BARRIER_BITS);
            gl.get_buffer_sub_data(glow::SHADER_STORAGE_BUFFER, 0, &mut found);
        }
        let found: Vec<_> = found.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect();
        assert_eq!(found, expected, "{glsl}");
    });
}

#[test]
fn arithmetic_that_glsl_leaves_undefined_follows_wgsl() {
    let cases = [
        ("9u / zero", 9),
        ("9u % zero", 0),
        ("u32(-9 / i32(zero))", -9_i32 as u32),
        ("u32(-9 % i32(zero))", 0),
        ("u32(least / minus_one)", 1 << 31),
        ("u32(least % minus_one)", 0),
        ("u32((minus_one * 7) % 4)", -3_i32 as u32),
        ("u32((vec2(8, least) / vec2(i32(zero), minus_one)).x)", 8),
        ("(vec2(8u, 9u) % zero).y", 0),
        ("1u << (33u + zero)", 2),
        ("u32((vec2(least) >> vec2(62u + zero)).x)", -2_i32 as u32),
        ("abs(~zero)", u32::MAX),
        ("u32(f32(minus_one) * 5.0)", 0),
        ("u32(f32(least) * -8.0)", 4_294_967_040),
        ("u32(i32(f32(least) * -8.0))", 2_147_483_520),
        ("u32(countLeadingZeros(vec2(minus_one, 1)).y)", 31),
        ("pack4xU8(vec4(zero + 1u, 2u, 3u, 4u)) + 1u", 0x0403_0202),
        ("select(vec2(1u), vec2(2u), vec2(true, zero == 1u)).y", 1),
    ];
    let body: String = cases.iter().enumerate().map(|(index, (value, _))| format!("out[{index}] = {value};")).collect();
    let wgsl = format!(
        "@group(0) @binding(1) var<storage> input: array<i32>;
        @compute @workgroup_size(1) fn main() {{
            let zero = u32(input[0]); let least = input[1]; let minus_one = input[2]; {body}
        }}"
    );
    assert_computes(&wgsl, &[0, 1 << 31, u32::MAX], &cases.map(|(_, expected)| expected));
}

#[test]
fn buffers_have_the_layout_of_wgsl() {
    let input: Vec<_> = (0..128).map(|word| (word as f32).to_bits()).collect();
    for space in ["uniform", "storage"] {
        let wgsl = format!(
            "struct Data {{
                a: mat2x2f, b: mat3x2f, c: vec3f, d: f32, @size(32) e: f32, @align(32) f: array<mat2x2f, 2>,
                g: array<vec4f, 20>,
            }}
            @group(0) @binding(1) var<{space}> data: Data;
            @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) zero: u32) {{
                let whole = data;
                let values = array(
                    data.a[1].x, data.b[zero + 2].y, data.c[zero + 1], data.d, data.f[zero + 1][zero + 1][zero + 1],
                    whole.b[1].x, whole.f[1][0].y, whole.g[zero + 19].w,
                );
                for (var i = 0; i < 8; i++) {{ out[i] = u32(values[i]); }}
            }}"
        );
        assert_computes(&wgsl, &input, &[2, 9, 13, 15, 31, 6, 29, 111]);
    }
}

#[test]
fn indices_stay_in_range() {
    let wgsl = "struct Data { far: i32, pair: array<u32, 2>, rest: array<u32> }
        @group(0) @binding(1) var<storage> data: Data;
        @compute @workgroup_size(1) fn main() {
            var local = array(1u, 2u, 3u);
            local[data.far] = 7u;
            out[0] = data.pair[data.far];
            out[1] = data.rest[-data.far];
            out[2] = local[2] + vec2(10u, 20u)[data.far];
            out[data.far] = arrayLength(&data.rest);
        }";
    assert_computes(wgsl, &[1000, 11, 12, 21, 22, 23], &[12, 23, 27, 3]);
}

#[test]
fn workgroup_memory_starts_as_zero_and_atomics_of_both_signs_work() {
    let wgsl = "struct Counters { up: atomic<u32>, down: atomic<i32> }
        @group(0) @binding(1) var<storage, read_write> counters: Counters;
        var<workgroup> seen: array<atomic<u32>, 100>;
        var<workgroup> plain: u32;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) id: u32) {
            atomicAdd(&seen[99], 1u);
            atomicMax(&counters.up, id + 0x80000000u);
            atomicMin(&counters.down, -i32(id));
            storageBarrier();
            let uniform_value = workgroupUniformLoad(&plain);
            if id == 0u {
                out[0] = atomicLoad(&seen[99]) + uniform_value;
                out[1] = atomicLoad(&counters.up);
                out[2] = u32(atomicCompareExchangeWeak(&counters.down, 1, 2).old_value);
            }
        }";
    assert_computes(wgsl, &[1, 1], &[8, 0x8000_0007, -7_i32 as u32]);
}

#[test]
fn a_continuing_block_sees_the_values_of_its_loop() {
    let wgsl = "fn double(value: ptr<function, u32>) { *value *= 2u; }
        @compute @workgroup_size(1) fn main() {
            var total = 1u;
            loop {
                let step = total + 1u;
                if step == 2u { continue; }
                double(&total);
                continuing { total += step; break if step > 5u; }
            }
            out[0] = total;
        }";
    assert_computes(wgsl, &[0], &[31]);
}

#[test]
fn a_continue_leaves_every_switch_around_it() {
    let wgsl = "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) zero: u32) {
            var seen = 0u;
            for (var i = zero; i < 4; i++) {
                switch i & 1 {
                    case 0: { switch i { case 2: { continue; } default: {} } seen += 10; }
                    default: {}
                }
                seen += 1;
            }
            out[0] = seen;
        }";
    assert_computes(wgsl, &[0], &[13]);
}

#[test]
fn the_driver_compiles_every_use_of_a_texture() {
    let wgsl = "
        @group(0) @binding(0) var near: sampler;
        @group(0) @binding(1) var far: sampler;
        @group(0) @binding(2) var less: sampler_comparison;
        @group(0) @binding(3) var row: texture_1d<f32>;
        @group(0) @binding(4) var flat: texture_2d<f32>;
        @group(0) @binding(5) var layers: texture_2d_array<u32>;
        @group(0) @binding(6) var volume: texture_3d<f32>;
        @group(0) @binding(7) var cubes: texture_cube_array<f32>;
        @group(1) @binding(0) var depth: texture_depth_2d;
        @group(1) @binding(1) var depths: texture_depth_2d_array;
        @group(1) @binding(2) var depth_cube: texture_depth_cube;
        @group(1) @binding(3) var depth_cubes: texture_depth_cube_array;
        @group(1) @binding(4) var samples: texture_multisampled_2d<f32>;
        @group(1) @binding(5) var depth_samples: texture_depth_multisampled_2d;
        @group(2) @binding(0) var written: texture_storage_2d_array<rgba8unorm, write>;
        @group(2) @binding(1) var both: texture_storage_1d<r32uint, read_write>;
        const SHIFT = vec2(1, -1);
        fn through(t: texture_2d<f32>, uv: vec2f, s: sampler) -> vec4f { return textureSample(t, s, uv); }
        struct Out { @location(0) color: vec4f, @builtin(frag_depth) depth: f32, @builtin(sample_mask) mask: u32 }
        @fragment fn main(
            @builtin(position) @invariant p: vec4f, @location(0) @interpolate(flat, first) i: u32,
            @builtin(sample_mask) mask: u32, @builtin(sample_index) sample: u32, @builtin(front_facing) front: bool,
        ) -> Out {
            var c = through(flat, p.xy, near) + through(flat, p.xy, far) + textureSample(row, near, p.x);
            c += textureSampleBias(flat, near, p.xy, 1.0, SHIFT) + textureSampleGrad(volume, near, p.xyz, p.xyz, p.xyz, vec3(1));
            c += textureSampleLevel(cubes, near, p.xyz, i, 1.0) + textureSampleBaseClampToEdge(flat, near, p.xy);
            c += textureLoad(row, i, 0) + textureLoad(volume, vec3(i), i) + textureLoad(samples, vec2i(p.xy), sample);
            c += vec4f(textureLoad(layers, vec2(1), i, 0) + textureGather(1, layers, near, p.xy, 2, vec2(1, 2)));
            c += textureGather(depth, near, p.xy) + textureGatherCompare(depths, less, p.xy, i, 0.5, SHIFT);
            c += textureGatherCompare(depth_cubes, less, p.xyz, i, 0.5);
            var d = textureSample(depth, near, p.xy) + textureSampleLevel(depths, near, p.xy, i, 1);
            d += textureLoad(depth, vec2(i), 0) + textureLoad(depth_samples, vec2(i), 1);
            d += textureSampleCompare(depth, less, p.xy, 0.5, SHIFT) + textureSampleCompare(depths, less, p.xy, i, 0.5, SHIFT);
            d += textureSampleCompareLevel(depths, less, p.xy, i, 0.5, SHIFT) + textureSampleCompareLevel(depth, less, p.xy, 0.5);
            d += textureSampleCompareLevel(depth_cube, less, p.xyz, 0.5) + textureSampleCompare(depth_cubes, less, p.xyz, i, 0.5);
            d += textureSampleCompareLevel(depth_cubes, less, p.xyz, i, 0.5) + dpdxFine(p.x) + f32(front);
            var n = textureNumSamples(samples) + textureNumLayers(cubes) + textureNumLevels(depth) + textureNumLayers(written);
            n += textureDimensions(row) + textureDimensions(depth_cube, i).x + textureDimensions(samples).y;
            textureStore(written, textureDimensions(written), i, c);
            textureStore(both, textureDimensions(both), textureLoad(both, i));
            return Out(c, d, n & mask);
        }";
    with_glsl(wgsl, Stages::FRAGMENT, |context, glsl| _ = linked(context, glow::FRAGMENT_SHADER, glsl));
}

#[test]
fn the_driver_compiles_immediates_instances_and_names_that_glsl_keeps() {
    let wgsl = "struct Push { m: mat3x2f, last: f32 }
        var<immediate> push: Push;
        const verbatim = 2.0f;
        var<private> gl_Position: f32 = verbatim;
        @vertex fn main(@builtin(instance_index) sampler2D: u32, @builtin(vertex_index) uint: u32) -> @builtin(position) vec4f {
            return vec4(push.m[sampler2D], push.last * verbatim, f32(uint) + gl_Position);
        }";
    with_glsl(wgsl, Stages::VERTEX, |context, glsl| _ = linked(context, glow::VERTEX_SHADER, glsl));
}

#[test]
fn translating_alone_takes_overrides_and_names_what_is_wrong() {
    let overridden =
        "override size: u32; override gain = 2.5; @id(7) override on: bool; var<workgroup> a: array<f32, size>;
        @compute @workgroup_size(size) fn main() { a[0] = select(0.0, gain, on); }";
    let glsl = to_glsl(overridden, Stages::COMPUTE, "main").unwrap();
    assert!(glsl.contains("local_size_x = 1,") && glsl.contains("2.5"), "{glsl}");
    let error = |wgsl, name| to_glsl(wgsl, Stages::COMPUTE, name).unwrap_err().message;
    assert!(error(overridden, "other").contains("no compute entry point \"other\""));
    assert!(error("fn main( {}", "main").contains("wgsl:1:"));
}
