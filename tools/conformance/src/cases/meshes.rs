//! Task and mesh stages.

use crate::cases::prelude::*;

/// `put(n, pixel, value)` makes primitive `n` a triangle over one pixel, which stores the value.
const PIXELS: &str = "enable wgpu_mesh_shader;
    struct Vertex { @builtin(position) at: vec4f }
    struct Primitive {
        @builtin(triangle_indices) corners: vec3u,
        @builtin(cull_primitive) is_culled: bool,
        @location(0) @per_primitive @interpolate(flat) value: u32,
    }
    struct Output {
        @builtin(vertices) vertices: array<Vertex, 240>,
        @builtin(primitives) primitives: array<Primitive, 80>,
        @builtin(vertex_count) vertex_count: u32,
        @builtin(primitive_count) primitive_count: u32,
    }
    var<workgroup> out: Output;
    fn put(n: u32, pixel: vec2u, value: u32) {
        for (var corner = 0u; corner < 3; corner++) {
            out.vertices[n * 3 + corner].at = clip(vec2f(pixel) + 0.1 + 1.1 * vec2f(vec2(corner / 2, corner % 2)), 0.5);
        }
        out.primitives[n] = Primitive(n * 3 + vec3(0, 1, 2), false, value);
    }
    fn finish(lane: u32, count: u32) {
        if lane == 0 { out.vertex_count = count * 3; out.primitive_count = count; }
    }
    struct Fragment { @location(0) @per_primitive @interpolate(flat) value: u32 }
    @fragment fn store(in: Fragment) -> @location(0) u32 { return in.value; }";

/// Workgroup `x, y` stores `first + x` in that pixel.
const GRID: &str = "var<immediate> first: u32;
    @mesh(out) @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { put(0, id.xy, first + id.x); finish(0, 1); }";

pub fn add(cases: &mut Cases) {
    cases.add("built-ins", built_ins);
    cases.add("culled-and-out-of-range", culled);
    cases.add("varyings", varyings).needs(Features::PRIMITIVE_INDEX);
    cases.add("points", |gpu| thin(gpu, None));
    cases.add("lines", |gpu| thin(gpu, Some([0, 16])));
    cases.add("clipped-lines", |gpu| thin(gpu, Some([-4, 20])));
    cases.add("tasks", tasks);
    cases.add("early-returns", early_returns);
    cases.add("indirect", indirect);
    cases.add("in-order/meshes", |gpu| in_order(gpu, false));
    cases.add("in-order/tasks", |gpu| in_order(gpu, true));
    cases.add("long-pass", long_pass);
    cases.add("bundle", bundle);
    cases.add("with-tables-and-rays", with_tables_and_rays).needs(Features::BINDLESS | Features::RAY_QUERY);
}

fn pixels(gpu: &Gpu, wgsl: &str) -> Outcome<RenderPipeline> {
    gpu.pipeline(&gpu.on_canvas(&format!("{PIXELS}\n{wgsl}"))?.color(Format::R32Uint))
}

fn built_ins(gpu: &Gpu) -> Outcome {
    let wgsl = "var<workgroup> starts_at_zero: atomic<u32>;
        @mesh(out) @workgroup_size(4, 2) fn main(
            @builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32,
            @builtin(num_workgroups) grid: vec3u, @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u,
        ) {
            atomicAdd(&starts_at_zero, 1);
            workgroupBarrier();
            let value = dot(grid, vec3(100000, 10000, 1000)) + atomicLoad(&starts_at_zero) * 100 + group.x * 10 + local.x;
            put(lane, id.xy + vec2(0, id.z * 4), value);
            finish(lane, 8);
        }";
    let picture = gpu.paint(Format::R32Uint, &pixels(gpu, wgsl)?, |pass| {
        pass.draw_mesh([3, 2, 2]);
        pass.draw_mesh([9, 0, 1]);
    })?;
    picture.expect(EXACT, |x, _| red(if x < 12 { 322_800 + x / 4 * 10 + x % 4 } else { 0 }))
}

/// Row 0 culls every third, row 1 counts too few, row 2 too many, and row 3 none. Row 4 has too few vertices.
fn culled(gpu: &Gpu) -> Outcome {
    let wgsl = "@mesh(out) @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {
        put(id.x, id.xy, 7);
        out.primitives[id.x].is_culled = id.y == 0 && id.x % 3 == 0;
        finish(id.x, array(16u, 5, 100000, 0, 16)[id.y]);
        if id.y == 4 && id.x == 0 { out.vertex_count = 8; }
    }";
    gpu.paint(Format::R32Uint, &pixels(gpu, wgsl)?, |pass| pass.draw_mesh([1, 5, 1]))?.expect(EXACT, |x, y| {
        red(if [x % 3 != 0, x < 5, true, false, x < 2].get(y as usize) == Some(&true) { 7 } else { 0 })
    })
}

/// Two triangles share vertices. The one at the lower right faces away.
fn varyings(gpu: &Gpu) -> Outcome {
    let wgsl = "enable wgpu_mesh_shader; enable primitive_index;
        struct Vertex { @location(2) pixel: vec2f, @builtin(position) at: vec4f, @location(0) @interpolate(flat) corner: i32 }
        struct Primitive {
            @builtin(primitive_index) index: u32, @location(1) @per_primitive scale: vec2f, @builtin(triangle_indices) corners: vec3u,
        }
        struct Output {
            @builtin(primitive_count) primitive_count: u32, @builtin(vertices) vertices: array<Vertex, 4>,
            @builtin(vertex_count) vertex_count: u32, @builtin(primitives) primitives: array<Primitive, 2>,
        }
        var<workgroup> out: Output;
        @mesh(out) @workgroup_size(1) fn mesh() {
            for (var corner = 0; corner < 4; corner++) {
                let pixel = vec2f(vec2(corner % 2, corner / 2)) * vec2(16, 8);
                out.vertices[corner] = Vertex(pixel, clip(pixel, 0), -corner);
            }
            out.primitives = array(Primitive(40, vec2(1, 2), vec3(0, 2, 1)), Primitive(50, vec2(3, 4), vec3(3, 2, 1)));
            out.vertex_count = 4;
            out.primitive_count = 2;
        }
        struct Fragment {
            @location(0) @interpolate(flat) corner: i32, @location(1) @per_primitive scale: vec2f, @location(2) pixel: vec2f,
            @builtin(primitive_index) index: u32, @builtin(front_facing) is_front: bool,
        }
        @fragment fn main(in: Fragment) -> @location(0) vec4f {
            return vec4(in.pixel * in.scale, f32(in.corner), f32(in.index + u32(in.is_front)));
        }";
    let pipeline = gpu.pipeline(&gpu.on_canvas(wgsl)?.color(Format::Rgba32Float))?;
    gpu.paint(Format::Rgba32Float, &pipeline, |pass| pass.draw_mesh([1; 3]))?.expect(1e-3, |x, y| {
        let (x, y) = (f64::from(x) + 0.5, f64::from(y) + 0.5);
        if x + 2.0 * y < 16.0 { [x, y * 2.0, 0.0, 41.0] } else { [x * 3.0, y * 4.0, -3.0, 50.0] }
    })
}

/// Of four primitives, the second is culled and the third names no vertex. Without the ends of lines, they are points.
fn thin(gpu: &Gpu, ends: Option<[i32; 2]>) -> Outcome {
    let (indices, each) = match ends {
        Some(_) => ("@builtin(line_indices) it: vec2u", "first + vec2(0, 1)"),
        None => ("@builtin(point_index) it: u32", "first"),
    };
    let [start, end] = ends.map_or([3.5; 2], |ends| ends.map(f64::from));
    let wgsl = format!(
        "enable wgpu_mesh_shader;
        struct Vertex {{ @builtin(position) at: vec4f }}
        struct Primitive {{ @builtin(cull_primitive) is_culled: bool, {indices} }}
        struct Output {{
            @builtin(vertices) vertices: array<Vertex, 8>, @builtin(primitives) primitives: array<Primitive, 4>,
            @builtin(vertex_count) vertex_count: u32, @builtin(primitive_count) primitive_count: u32,
        }}
        var<workgroup> out: Output;
        @mesh(out) @workgroup_size(1) fn mesh(@builtin(workgroup_id) id: vec3u) {{
            var all = out;
            for (var n = 0u; n < 4; n++) {{
                let y = f32(id.x * 4 + n) + 0.5;
                all.vertices[n * 2].at = clip(vec2({start}, y), 0);
                all.vertices[n * 2 + 1].at = clip(vec2({end}, y), 0);
                let first = select(n * 2, 1000000, n == 2);
                all.primitives[n] = Primitive(n != 1, {each});
            }}
            out = Output(all.vertices, all.primitives, 8, 4);
            for (var n = 0; n < 4; n++) {{ out.primitives[n].is_culled = !out.primitives[n].is_culled; }}
        }}
        @fragment fn main() -> @location(0) u32 {{ return 1; }}"
    );
    let pipeline = gpu.pipeline(&gpu.on_canvas(&wgsl)?.color(Format::R32Uint))?;
    let picture = gpu.paint(Format::R32Uint, &pipeline, |pass| pass.draw_mesh([2, 1, 1]))?;
    picture.expect(EXACT, |x, y| red(matches!(y % 4, 0 | 3) && (ends.is_some() || x == 3)))
}

/// Each task fills a row as far as a buffer says. One asks for more workgroups than there can be.
fn tasks(gpu: &Gpu) -> Outcome {
    let wgsl = "struct Payload { row: u32, turn: mat2x2f, values: array<vec3u, 16>, unset: u32 }
        var<task_payload> payload: Payload;
        @group(0) @binding(0) var<storage> lengths: array<u32>;
        @group(0) @binding(1) var<uniform> more: u32;
        @task @payload(payload) @workgroup_size(16)
        fn task(@builtin(global_invocation_id) id: vec3u) -> @builtin(mesh_task_size) vec3u {
            payload.values[id.x].z = id.x * id.y;
            if id.x == 0 { payload.row = id.y; payload.turn[1].x = 100; }
            return vec3(1, 1, lengths[id.y]);
        }
        @mesh(out) @payload(payload) @workgroup_size(1)
        fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
            put(0, vec2(id.z, payload.row), payload.values[id.z].z + u32(payload.turn[1].x) + payload.unset + more * grid.z);
            finish(0, 1);
        }";
    let (pipeline, lengths) = (pixels(gpu, wgsl)?, [3u32, 0, 16, 1, 70_000, 9, 0, 12]);
    let resources = [gpu.buffer(BufferUsage::STORAGE, &lengths)?, gpu.buffer(BufferUsage::UNIFORM, &[1000u32; 4])?];
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&resources[0], &resources[1]])?;
    let picture = gpu.paint(Format::R32Uint, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw_mesh([1, 8, 1]);
    })?;
    picture.expect(EXACT, |x, y| {
        let length = lengths[y as usize];
        red(if x < length && length <= 16 { x * y + 100 + 1000 * length } else { 0 })
    })
}

/// As an engine's: each stage leaves early where it has no work, and reads as many buffers as the portable limits allow.
fn early_returns(gpu: &Gpu) -> Outcome {
    let inputs: String =
        (0..8).map(|n| format!("@group(0) @binding({n}) var<storage> input{n}: array<u32>;\n")).collect();
    let wgsl = "var<task_payload> payload: array<u32, 16>;
        fn sum() -> u32 { return input0[0] + input1[0] + input2[0] + input3[0] + input4[0] + input5[0] + input6[0] + input7[0]; }
        @task @payload(payload) @workgroup_size(16) fn task(
            @builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u,
        ) -> @builtin(mesh_task_size) vec3u {
            let row = id.y * grid.x + id.x;
            if row % 3 == input0[0] { return vec3(0); }
            payload[lane] = row + sum() * lane * 8;
            workgroupBarrier();
            return vec3(16, 1, 1);
        }
        @mesh(out) @payload(payload) @workgroup_size(4)
        fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) id: vec3u) {
            if id.x == input4[0] { finish(lane, 0); return; }
            finish(lane, 1);
            if lane != 3 { return; }
            put(0, vec2(id.x, payload[id.x] % 8), payload[id.x] + sum());
        }";
    let pipeline = pixels(gpu, &(inputs + wgsl))?;
    let buffers = (1..=8u32).map(|n| gpu.buffer(BufferUsage::STORAGE, &[n])).collect::<Outcome<Vec<_>>>()?;
    let layout = pipeline.bind_group_layout(0)?;
    let group = (0..).zip(&buffers).fold(BindGroupDesc::new(&layout), |desc, (n, buffer)| desc.buffer(n, buffer));
    let group = gpu.create_bind_group(&group)?;
    let picture = gpu.paint(Format::R32Uint, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw_mesh([2, 4, 1]);
    })?;
    picture.expect(EXACT, |x, y| red(if y % 3 == 1 || x == 5 { 0 } else { y + 36 * x * 8 + 36 }))
}

/// A shader writes the draws and their count in the same list. Two of them are too large.
fn indirect(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> out: array<u32, 19>;
        @compute @workgroup_size(1) fn main() {
            out = array(4, 2, 8, 1, 65536, 1, 1, 4096, 4096, 1, 16, 2, 1, 16, 8, 1, 5, 1, 1);
        }";
    let arguments = gpu.create_buffer(&BufferDesc::new(76, BufferUsage::STORAGE | BufferUsage::INDIRECT))?;
    let (writer, pipeline, target) = (gpu.kernel(wgsl)?, pixels(gpu, GRID)?, gpu.target(CANVAS, Format::R32Uint)?);
    let group = gpu.group(&writer.bind_group_layout(0)?, &[&arguments])?;
    gpu.run(|list| {
        list.compute(|pass| {
            pass.set_pipeline(&writer);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch([1; 3]);
        });
        list.render(&[Target::load(&target)], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_immediates(&100u32);
            pass.draw_mesh_indirect(Indirect::new(&arguments, 4).draws(5).count(&arguments, 0));
            pass.set_immediates(&200u32);
            pass.draw_mesh_indirect(Indirect::new(&arguments, 64));
        });
    })?;
    gpu.expect(&target, EXACT, |x, y| match (x, y) {
        (..5, 0) => red(200 + x),
        (..2, _) | (_, ..2) => red(100 + x),
        _ => red(0),
    })
}

/// Far more workgroups than an emulation has room for draw over each other, and the last in each pixel stays.
fn in_order(gpu: &Gpu, has_tasks: bool) -> Outcome {
    let draw = "for (var n = 0u; n < 2; n++) { put(n, vec2(at * 7 % 16, at * 7 / 16 % 8), at * 2 + n); } finish(0, 2);";
    let (wgsl, workgroups) = if has_tasks {
        let wgsl = format!(
            "var<task_payload> payload: array<u32, 1000>;
            @task @payload(payload) @workgroup_size(1) fn task(@builtin(workgroup_id) id: vec3u) -> @builtin(mesh_task_size) vec3u {{
                payload[999] = id.x * 5;
                return vec3(5, 1, 1);
            }}
            @mesh(out) @payload(payload) @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
                let at = payload[999] + id.x; {draw}
            }}"
        );
        (wgsl, 1500)
    } else {
        (
            format!(
                "@mesh(out) @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{ let at = id.x; {draw} }}"
            ),
            7500,
        )
    };
    let picture = gpu.paint(Format::R32Uint, &pixels(gpu, &wgsl)?, |pass| pass.draw_mesh([workgroups, 1, 1]))?;
    picture.expect(EXACT, |x, y| red((0..7500).rfind(|at| at * 7 % 128 == y * 16 + x).unwrap_or(0) * 2 + 1))
}

/// An emulation ends this pass and begins it again. Its clears, depth, samples, state and other draws stay as they were.
fn long_pass(gpu: &Gpu) -> Outcome {
    let wgsl = "@mesh(out) @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
            put(0, vec2(), 0);
            let is_seen = id.x == 0 || id.x == 7999;
            for (var corner = 0u; corner < 3; corner++) {
                out.vertices[corner].at = clip(vec2f(vec2(corner / 2, corner % 2)) * 40 + vec2(f32(id.x) / 7999 * 8, 0), 0.5);
            }
            finish(0, u32(is_seen));
        }
        @fragment fn faint() -> @location(0) vec4f { return vec4(0.25, 0, 0, 0); }";
    let (color, depth) = (Format::Rgba8Unorm, Format::Depth32Float);
    let finish = |desc: RenderPipelineDesc| {
        gpu.pipeline(&desc.color(ColorOutput::new(color).blend(Blend::ADD)).depth(depth, Compare::LessEqual).samples(4))
    };
    let (meshes, rects) =
        (finish(gpu.on_canvas(&format!("{PIXELS}\n{wgsl}"))?.fragment_entry("faint"))?, finish(gpu.rects()?)?);
    let [samples, depths] = [color, depth].map(|format| gpu.texture(&TextureDesc::target(CANVAS, format).samples(4)));
    let (samples, depths, target) = (samples?, depths?, gpu.target(CANVAS, color)?);
    let targets = [
        Target::clear(&samples, [0.0, 0.0, 0.0, 1.0]).resolve(&target).discard(),
        Target::clear_depth(&depths, 1.0).discard(),
    ];
    gpu.render(&targets, |pass| {
        pass.set_scissor([0, 0], [16, 7]);
        pass.set_pipeline(&rects);
        Rect::row(0, GREEN).depth(0.25).draw(pass);
        pass.begin_debug_group("meshes");
        pass.set_pipeline(&meshes);
        pass.draw_mesh([8000, 1, 1]);
        pass.end_debug_group();
        pass.set_pipeline(&rects);
        Rect::new(0..1, 1..8, BLUE).depth(0.25).draw(pass);
    })?;
    gpu.expect(&target, FILTERED, |x, y| match (x, y) {
        (_, 0) => GREEN,
        (_, 7) => red(0),
        (0, _) => [0.25, 0.0, 1.0, 1.0],
        _ => red(if x < 8 { 0.25 } else { 0.5 }),
    })
}

fn bundle(gpu: &Gpu) -> Outcome {
    let (pipeline, target) = (pixels(gpu, GRID)?, gpu.target(CANVAS, Format::R32Uint)?);
    let arguments = gpu.buffer(BufferUsage::INDIRECT, &[0u32; 3])?;
    let bundle = gpu.create_bundle("meshes", |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_immediates(&100u32);
        pass.draw_mesh([16, 4, 1]);
        pass.set_immediates(&200u32);
        pass.draw_mesh_indirect(Indirect::new(&arguments, 0));
    })?;
    [9, 3].into_iter().try_for_each(|width| {
        gpu.write_buffer(&arguments, 0, &[width, 8, 1u32])?;
        gpu.render(&[Target::clear(&target, Color::TRANSPARENT)], |pass| pass.run_bundle(&bundle))?;
        gpu.expect(&target, EXACT, |x, y| {
            red(if x < width {
                200 + x
            } else if y < 4 {
                100 + x
            } else {
                0
            })
        })
    })
}

/// The mesh stage reads a table, and the fragment stage measures the distance to a wall.
fn with_tables_and_rays(gpu: &Gpu) -> Outcome {
    let wgsl = "struct Word { value: u32 }
        @group(0) @binding(0) var<storage> words: binding_array<Word>;
        @group(0) @binding(1) var scene: acceleration_structure;
        @mesh(out) @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { put(0, id.xy, words[id.x].value); finish(0, 1); }
        @fragment fn measure(in: Fragment) -> @location(0) u32 {
            var query: ray_query;
            rayQueryInitialize(&query, scene, RayDesc(0, 0xff, 0, 99, vec3(0, 0, -f32(in.value)), vec3(0, 0, 1)));
            while rayQueryProceed(&query) {}
            return u32(round(rayQueryGetCommittedIntersection(&query).t));
        }";
    let desc = gpu.on_canvas(&format!("enable wgpu_ray_query; {PIXELS}\n{wgsl}"))?;
    let (pipeline, table) = (
        gpu.pipeline(&desc.fragment_entry("measure").color(Format::R32Uint))?,
        gpu.create_table(&TableDesc::buffers(8))?,
    );
    (0..8).try_for_each(|slot| {
        Outcome::Ok(gpu.set_slot(&table, slot, &gpu.buffer(BufferUsage::STORAGE, &[slot * 3])?)?)
    })?;
    let corners = gpu.buffer(BufferUsage::STORAGE, &[-9f32, -9.0, 5.0, 9.0, -9.0, 5.0, 0.0, 9.0, 5.0])?;
    let wall = gpu.create_acceleration_structure(&AccelerationDesc::triangles(1))?;
    let scene = gpu.create_acceleration_structure(&AccelerationDesc::instances(1))?;
    gpu.run(|list| {
        list.build_structure(&wall, &[RayGeometry::triangles(&corners, 12)]);
        list.build_instances(&scene, &[&wall], &[RayInstance::new(0)]);
    })?;
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&table, &scene])?;
    let picture = gpu.paint(Format::R32Uint, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw_mesh([16, 8, 1]);
    })?;
    picture.expect(EXACT, |x, _| red(if x < 8 { 5 + x * 3 } else { 5 }))
}
