//! How data reaches shaders: bind groups, dynamic offsets, immediates, transient data and overrides.

use crate::cases::prelude::*;

const FORMAT: Format = Format::Rgba32Uint;

/// Draws column `x` of the top row with what `x` holds.
const UNIFORM: &str = "@group(0) @binding(0) var<uniform> value: vec4u;
    @vertex fn main(@builtin(vertex_index) x: u32) -> Point { return Point(centre(x, 0), value); }";

pub fn add(cases: &mut Cases) {
    cases.add("write-draw-write-draw", write_between_draws);
    cases.add("copy-between-passes", copy_between_passes);
    cases.add("dynamic-offsets", dynamic_offsets);
    cases.add("transient-data", transient_data);
    cases.add("immediates", immediates);
    cases.add("immediates-beside-every-group", immediates_beside_every_group);
    cases.add("groups-and-gaps", groups_and_gaps);
    cases.add("groups-outlive-pipelines", groups_outlive_pipelines);
    cases.add("most-of-everything", most_of_everything);
    cases.add("largest-uniform", largest_uniform);
    cases.add("overrides", overrides);
    cases.add("entry-points", entry_points);
    cases.add("texture-size-in-vertices", texture_size_in_vertices);
    cases.add("storage-from-fragments", storage_from_fragments).needs(Features::COMPUTE);
    cases.add("vertices-from-compute", vertices_from_compute).needs(Features::COMPUTE);
}

fn top_row(picture: &Picture, values: &[[u32; 4]]) -> Outcome {
    picture
        .expect(EXACT, |x, y| values.get(x as usize).filter(|_| y == 0).map_or(NOTHING, |value| value.map(f64::from)))
}

/// Has `step` change a uniform buffer to `[x; 4]` and then record a draw at `x`, for each column.
fn changing(gpu: &Gpu, steps: impl FnOnce(&Buffer, &dyn Fn(&mut CommandList, u32)) -> Outcome) -> Outcome {
    let (pipeline, target) = (gpu.pipeline(&gpu.points("u32", UNIFORM)?)?, gpu.target(CANVAS, FORMAT)?);
    let buffer = gpu.buffer(BufferUsage::UNIFORM, &[99u32; 4])?;
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&buffer])?;
    steps(&buffer, &|list, x| {
        list.render(&[Target::load(&target)], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(x..x + 1, 0..1);
        })
    })?;
    top_row(&gpu.picture(&target, 0)?, &Vec::from_iter((0..16).map(|x| [x; 4])))
}

fn write_between_draws(gpu: &Gpu) -> Outcome {
    changing(gpu, |buffer, draw| {
        (0..16).try_for_each(|x| {
            gpu.write_buffer(buffer, 0, &[x; 4])?;
            gpu.run(|list| draw(list, x))
        })
    })
}

fn copy_between_passes(gpu: &Gpu) -> Outcome {
    let values = gpu.buffer(BufferUsage::empty(), &Vec::from_iter((0..16u32).map(|x| [x; 4])))?;
    changing(gpu, |buffer, draw| {
        gpu.run(|list| {
            for x in 0..16 {
                list.copy_buffer(values.slice(u64::from(x) * 16..u64::from(x + 1) * 16), buffer, 0);
                draw(list, x);
            }
        })
    })
}

/// The offsets go in the order of the bindings, whatever their kinds, and add to the start of each slice.
fn dynamic_offsets(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(3) var<uniform> last: u32;
        @group(0) @binding(0) var<uniform> first: u32;
        @group(0) @binding(1) var<uniform> fixed: u32;
        @group(0) @binding(2) var<storage> list: array<u32>;
        @fragment fn main() -> @location(0) vec4u { return vec4u(first, fixed, list[arrayLength(&list) - 1], last); }";
    let desc = gpu.rects_shaded(wgsl)?.color(FORMAT).dynamic_offset(0, 3).dynamic_offset(0, 0).dynamic_offset(0, 2);
    let pipeline = gpu.pipeline(&desc)?;
    let buffer = gpu.buffer(BufferUsage::UNIFORM | BufferUsage::STORAGE, &Vec::from_iter(0..2048u32))?;
    let slices = [0..4, 512..516, 256..276, 768..772].map(|range| buffer.slice(range));
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&slices[0], &slices[1], &slices[2], &slices[3]])?;
    let picture = gpu.paint(FORMAT, &pipeline, |pass| {
        for x in 0..16 {
            pass.set_bind_group(0, &group, &[x, x / 2, 15 - x].map(|step| step * 256));
            Rect::column(x, NOTHING).draw(pass);
        }
    })?;
    picture.expect(EXACT, |x, _| [x * 64, 128, 68 + x / 2 * 64, 192 + (15 - x) * 64].map(f64::from))
}

/// Two lists in one submission each have data of their own at the same offsets.
fn transient_data(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<uniform> value: vec2u;
        @vertex fn main(@builtin(vertex_index) i: u32, @location(0) x: u32) -> Point {
            return Point(centre(x, 0), vec4u(value, x, i));
        }";
    let desc = gpu.points("u32", wgsl)?.vertices(VertexLayout::packed(&[(0, VertexFormat::Uint32)]));
    let (pipeline, target) = (gpu.pipeline(&desc.dynamic_offset(0, 0))?, gpu.target(CANVAS, FORMAT)?);
    let group = gpu.create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(0)?).transient(0, 8))?;
    let list = |columns: std::ops::Range<u32>| {
        let mut list = gpu.record("transient");
        list.render(&[Target::load(&target)], |pass| {
            pass.set_pipeline(&pipeline);
            for x in columns {
                let offset = pass.push_uniform(&[100 + x, 200 + x]);
                pass.set_bind_group(0, &group, &[offset]);
                pass.set_vertex_data(0, &[x; 3]);
                pass.set_index_data(&[(x % 3) as u16], IndexFormat::Uint16);
                pass.draw_indexed(0..1, 0, 0..1);
            }
        });
        list.finish()
    };
    gpu.submit([list(0..9)?, list(9..16)?])?;
    top_row(&gpu.picture(&target, 0)?, &Vec::from_iter((0..16).map(|x| [100 + x, 200 + x, x, x % 3])))
}

/// All 128 bytes, in both stages. They start as zeroes, are set in part, and last through a change of pipeline.
fn immediates(gpu: &Gpu) -> Outcome {
    let wgsl = "struct Data { first: vec4u, @size(96) middle: vec4u, last: vec4u }
        var<immediate> data: Data;
        struct Out { @builtin(position) at: vec4f, @location(0) @interpolate(flat) value: vec2u }
        override added = 0u;
        @vertex fn place(@builtin(vertex_index) x: u32) -> Out { return Out(centre(x, 0), data.first.xw); }
        @fragment fn main(in: Out) -> @location(0) vec4u { return vec4u(in.value, data.last.w, added + 1); }";
    let desc = gpu.on_canvas(wgsl)?.topology(Topology::Points).color(FORMAT);
    let (first, second) = (gpu.pipeline(&desc)?, gpu.pipeline(&desc.constant("added", 1))?);
    let picture = gpu.paint(FORMAT, &first, |pass| {
        pass.set_immediates(&0u32);
        pass.draw(0..1, 0..1);
        pass.set_immediates(&std::array::from_fn::<_, 32, _>(|at| at as u32 + 10));
        pass.draw(1..2, 0..1);
        pass.set_immediates(&7u32);
        pass.draw(2..3, 0..1);
        pass.set_pipeline(&second);
        pass.draw(3..4, 0..1);
    })?;
    top_row(&picture, &[[0, 0, 0, 1], [10, 13, 41, 1], [7, 13, 41, 1], [7, 13, 41, 2]])
}

fn number(gpu: &Gpu, value: u32) -> Outcome<Buffer> {
    gpu.buffer(BufferUsage::UNIFORM | BufferUsage::STORAGE, &[value; 4])
}

/// Group 1 is not used, the bindings' numbers are far apart, and the layout has one that no shader reads.
/// A backend that keeps immediates in a buffer has no group to spare for it, and more of them than it first makes room for.
fn immediates_beside_every_group(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<uniform> a: u32; @group(1) @binding(0) var<uniform> b: u32;
        @group(2) @binding(0) var<uniform> c: u32;
        @group(3) @binding(0) var<uniform> before: u32; @group(3) @binding(2) var<uniform> after: u32;
        struct Wide { unused: mat4x4f, last: vec4u }
        var<immediate> wide: Wide;
        @vertex fn main(@builtin(vertex_index) x: u32) -> Point {
            return Point(centre(x, 0), vec4u(a + b + c, before, after, wide.last.w));
        }";
    let pipeline = gpu.pipeline(&gpu.points("u32", wgsl)?.dynamic_offset(3, 0).dynamic_offset(3, 2))?;
    let (one, counting) = (number(gpu, 1)?, gpu.buffer(BufferUsage::UNIFORM, &Vec::from_iter(0..256u32))?);
    let plain =
        (0..3).map(|index| gpu.group(&pipeline.bind_group_layout(index)?, &[&one])).collect::<Outcome<Vec<_>>>()?;
    let layout = pipeline.bind_group_layout(3)?;
    let last = gpu.create_bind_group(
        &BindGroupDesc::new(&layout).buffer(0, counting.slice(..16)).buffer(2, counting.slice(..16)),
    )?;
    let picture = gpu.paint(FORMAT, &pipeline, |pass| {
        (0..).zip(&plain).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        pass.set_bind_group(3, &last, &[256, 512]);
        for turn in 0..1000u32 {
            pass.set_immediates(&[turn; 20]);
            pass.draw(turn % 2..turn % 2 + 1, 0..1);
        }
        pass.set_bind_group(3, &last, &[768, 0]);
        pass.draw(2..3, 0..1);
    })?;
    top_row(&picture, &[[3, 64, 128, 998], [3, 64, 128, 999], [3, 192, 0, 999]])
}

fn groups_and_gaps(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(999) var<uniform> a: u32;
        @group(2) @binding(7) var<uniform> b: u32;
        @group(2) @binding(40) var<uniform> c: u32;
        @group(3) @binding(0) var<uniform> d: u32;
        @vertex fn main() -> Point { return Point(centre(0, 0), vec4u(a, b, c, d)); }";
    let layout = gpu.create_bind_group_layout(&[40, 9, 7].map(Binding::uniform))?;
    let pipeline = gpu.pipeline(&gpu.points("u32", wgsl)?.layout(2, &layout))?;
    let [a, b, c, d] = [number(gpu, 1)?, number(gpu, 2)?, number(gpu, 3)?, number(gpu, 4)?];
    let first = gpu.create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(0)?).buffer(999, &a))?;
    let third = gpu.create_bind_group(&BindGroupDesc::new(&layout).buffer(40, &c).buffer(9, &a).buffer(7, &b))?;
    let fourth = gpu.group(&pipeline.bind_group_layout(3)?, &[&d])?;
    let picture = gpu.paint(FORMAT, &pipeline, |pass| {
        [(3, &fourth), (0, &first), (2, &third)]
            .into_iter()
            .for_each(|(at, group)| pass.set_bind_group(at, group, &[]));
        pass.draw(0..1, 0..1);
    })?;
    top_row(&picture, &[[1, 2, 3, 4]])
}

/// Group 1 stays set while group 0 changes its layout, which moves it in APIs that number all bindings together.
fn groups_outlive_pipelines(gpu: &Gpu) -> Outcome {
    let pipeline = |declared: &str, value: &str| {
        let wgsl = format!(
            "@group(0) @binding(0) var<uniform> a: u32; @group(1) @binding(0) var<uniform> kept: u32; {declared}
             @vertex fn main(@builtin(vertex_index) x: u32) -> Point {{
                 return Point(centre(x, 0), vec4u(a, {value}, kept, 1));
             }}"
        );
        gpu.pipeline(&gpu.points("u32", &wgsl)?)
    };
    let (small, large) = (pipeline("", "0")?, pipeline("@group(0) @binding(1) var<uniform> b: u32;", "b")?);
    let one = gpu.group(&small.bind_group_layout(0)?, &[&number(gpu, 1)?])?;
    let two = gpu.group(&large.bind_group_layout(0)?, &[&number(gpu, 2)?, &number(gpu, 3)?])?;
    let kept = gpu.group(&small.bind_group_layout(1)?, &[&number(gpu, 9)?])?;
    let picture = gpu.paint(FORMAT, &small, |pass| {
        pass.set_bind_group(1, &kept, &[]);
        for (x, (pipeline, group)) in (0..).zip([(&small, &one), (&large, &two), (&small, &one)]) {
            pass.set_bind_group(0, group, &[]);
            pass.set_pipeline(pipeline);
            pass.draw(x..x + 1, 0..1);
        }
    })?;
    top_row(&picture, &[[1, 0, 9, 1], [2, 3, 9, 1], [1, 0, 9, 1]])
}

/// As many textures, samplers, uniform and storage buffers as one stage may have. Each gives its own number.
fn most_of_everything(gpu: &Gpu) -> Outcome {
    let (mut declared, mut reads) = (String::new(), Vec::new());
    let mut resources: Vec<Box<dyn Resource>> = Vec::new();
    let mut bind = |declaration: String, resource: Box<dyn Resource>| {
        declared += &format!("@group(0) @binding({}) {declaration};\n", resources.len());
        resources.push(resource);
    };
    for at in 0..16 {
        let texture = gpu.texture(&TextureDesc::d2([2, 1], Format::R8Unorm))?;
        // The sampler decides which of the two texels a coordinate past the edge takes.
        let (wrap, texels) = if at % 3 == 0 { (Wrap::Repeat, [at, 99u8]) } else { (Wrap::Clamp, [99, at]) };
        gpu.write_texture(&texture, &texels)?;
        bind(format!("var t{at}: texture_2d<f32>"), Box::new(texture));
        bind(format!("var s{at}: sampler"), Box::new(gpu.create_sampler(&SamplerDesc::nearest().wrap(wrap))?));
        reads.push(format!("u32(textureSample(t{at}, s{at}, vec2f(1.25)).r * 255 + 0.5)"));
    }
    for at in 16..36 {
        bind(format!("var<{}> b{at}: u32", if at < 28 { "uniform" } else { "storage" }), Box::new(number(gpu, at)?));
        reads.push(format!("b{at}"));
    }
    let wgsl = format!(
        "{declared} @fragment fn main(in: Cover) -> @location(0) u32 {{ return array({})[u32(in.position.x)]; }}",
        reads.join(", ")
    );
    let target = gpu.shade([36, 1], Format::R32Uint, &wgsl, &Vec::from_iter(resources.iter().map(Box::as_ref)))?;
    gpu.expect(&target, EXACT, |x, _| red(x))
}

fn largest_uniform(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<uniform> table: array<vec4u, 4096>;
        @fragment fn main(in: Cover) -> @location(0) vec4u { return table[u32(in.position.x) * 273]; }";
    let table = gpu.buffer(BufferUsage::UNIFORM, &Vec::from_iter(0..16384u32))?;
    let target = gpu.shade([16, 1], FORMAT, wgsl, &[&table])?;
    gpu.expect(&target, EXACT, |x, _| [0, 1, 2, 3].map(|at| f64::from(x * 273 * 4 + at)))
}

fn overrides(gpu: &Gpu) -> Outcome {
    let wgsl = "override column: u32; override flag = false; @id(7) override signed = -1; override scale = 0.5;
        override derived = scale * 4;
        @vertex fn main() -> Point {
            return Point(centre(column, 0), vec4u(u32(flag), u32(signed + 10), u32(derived), column));
        }";
    let desc = gpu.points("u32", wgsl)?;
    let defaults = gpu.pipeline(&desc.clone().constant("column", 0))?;
    let set =
        gpu.pipeline(&desc.constant("column", 1).constant("flag", 1).constant("7", -4).constant("scale", 2.25))?;
    let picture = gpu.paint(FORMAT, &defaults, |pass| {
        pass.draw(0..1, 0..1);
        pass.set_pipeline(&set);
        pass.draw(0..1, 0..1);
    })?;
    top_row(&picture, &[[0, 9, 2, 0], [1, 6, 9, 1]])
}

/// The entry points that are not chosen use the same binding for something else.
fn entry_points(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<uniform> value: vec4u;
        @group(0) @binding(0) var image: texture_2d<u32>;
        @vertex fn main() -> Point { return Point(centre(1, 0), textureLoad(image, vec2u(), 0)); }
        @vertex fn chosen() -> Point { return Point(centre(0, 0), value); }
        @fragment fn doubled(in: Point) -> @location(0) vec4u { return in.value * 2; }
        @compute @workgroup_size(1) fn other() { _ = textureDimensions(image); }";
    let pipeline = gpu.pipeline(&gpu.points("u32", wgsl)?.vertex_entry("chosen").fragment_entry("doubled"))?;
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&number(gpu, 4)?])?;
    let picture = gpu.paint(FORMAT, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..1, 0..1);
    })?;
    top_row(&picture, &[[8; 4]])
}

fn texture_size_in_vertices(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_2d<f32>;
        @vertex fn main() -> Point {
            return Point(centre(0, 0), vec4u(textureDimensions(image), textureNumLevels(image), 0));
        }";
    let pipeline = gpu.pipeline(&gpu.points("u32", wgsl)?)?;
    let image = gpu.texture(&TextureDesc::d2([12, 5], Format::Rgba8Unorm).all_mips())?;
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&image])?;
    let picture = gpu.paint(FORMAT, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..1, 0..1);
    })?;
    top_row(&picture, &[[12, 5, 4, 0]])
}

/// Neither a discarded fragment nor a helper beside the edge may write.
fn storage_from_fragments(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> rows: array<atomic<u32>>;
        @fragment fn main(in: Cover) -> @location(0) f32 {
            if in.position.x < in.position.y { discard; }
            atomicAdd(&rows[u32(in.position.y)], 1u);
            return 1;
        }";
    let rows = gpu.output(4)?;
    gpu.shade([7, 3], Format::R32Float, wgsl, &[&rows])?;
    same("the fragments of each row", &gpu.read::<u32>(&rows)?, &[7, 6, 5, 0])
}

/// In one list, a compute pass writes what a draw then reads as vertices, indices, a uniform and storage.
fn vertices_from_compute(gpu: &Gpu) -> Outcome {
    let fill = gpu.kernel(
        "@group(0) @binding(0) var<storage, read_write> words: array<u32>;
         @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { words[i] = 3 - i; }",
    )?;
    let wgsl = "@group(0) @binding(0) var<uniform> all: vec4u; @group(0) @binding(1) var<storage> words: array<u32>;
        @vertex fn main(@builtin(vertex_index) i: u32, @location(0) x: u32) -> Point {
            return Point(centre(x, 0), vec4u(i, all[i], words[x], 1));
        }";
    let pipeline =
        gpu.pipeline(&gpu.points("u32", wgsl)?.vertices(VertexLayout::packed(&[(0, VertexFormat::Uint32)])))?;
    let (buffer, target) = (gpu.buffer(BufferUsage::all(), &[0u32; 4])?, gpu.target(CANVAS, FORMAT)?);
    let written = gpu.group(&fill.bind_group_layout(0)?, &[&buffer])?;
    let read = gpu.group(&pipeline.bind_group_layout(0)?, &[&buffer, &buffer])?;
    gpu.run(|list| {
        list.compute(|pass| {
            pass.set_pipeline(&fill);
            pass.set_bind_group(0, &written, &[]);
            pass.dispatch([1; 3]);
        });
        list.render(&[Target::load(&target)], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &read, &[]);
            pass.set_vertex_buffer(0, &buffer);
            pass.set_index_buffer(&buffer, IndexFormat::Uint32);
            pass.draw_indexed(0..3, 0, 0..1);
        });
    })?;
    top_row(&gpu.picture(&target, 0)?, &[0, 1, 2].map(|x| [3 - x, x, 3 - x, 1]))
}
