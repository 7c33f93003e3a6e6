//! Topologies, and what passes from the vertex to the fragment stage.

use crate::cases::prelude::*;

/// Each primitive shows the number of its first vertex, plus one.
const NUMBERED: &str = "
    struct Out { @builtin(position) at: vec4f, @location(0) @interpolate(flat, first) number: u32 }
    @vertex fn place(@location(0) pixel: vec2f, @builtin(vertex_index) index: u32) -> Out {
        return Out(clip(pixel, 0), index + 1);
    }
    @fragment fn main(in: Out) -> @location(0) u32 { return in.number; }";

/// Top and bottom of three upright edges. No diagonal between them passes through the centre of a pixel.
const LADDER: [[f32; 2]; 6] = [[1.0, 1.0], [1.0, 6.0], [7.0, 1.0], [7.0, 6.0], [15.0, 1.0], [15.0, 6.0]];

/// A path along the centres of a row and a column, with its ends outside the canvas.
const PATH: [[f32; 2]; 4] = [[-2.0, 2.5], [20.0, 2.5], [20.0, 5.5], [-2.0, 5.5]];

pub fn add(cases: &mut Cases) {
    cases.add("points", points);
    for topology in [Topology::Lines, Topology::LineStrip] {
        cases.add(format!("{topology:?}"), move |gpu| lines(gpu, topology));
    }
    for topology in [Topology::Triangles, Topology::TriangleStrip] {
        cases.add(format!("{topology:?}"), move |gpu| triangles(gpu, topology));
    }
    for &format in IndexFormat::ALL {
        cases.add(format!("restart/{format:?}"), move |gpu| restart(gpu, format));
    }
    cases.add("flat/indirect-and-rewritten", flat_from_changing_indices).needs(Features::COMPUTE);
    cases.add("no-restart-in-lists", no_restart_in_lists);
    cases.add("wireframe", wireframe).needs(Features::WIREFRAME);
    cases.add("perspective-and-linear", interpolation);
    cases.add("inputs-matched-by-location", matched_by_location);
    cases.add("most-inputs", most_inputs);
}

fn numbered(gpu: &Gpu, topology: Topology) -> Outcome<RenderPipelineDesc> {
    let layout = VertexLayout::packed(&[(0, VertexFormat::Float32x2)]);
    Ok(gpu.on_canvas(NUMBERED)?.vertices(layout).topology(topology).color(Format::R32Uint))
}

fn draw(gpu: &Gpu, desc: &RenderPipelineDesc, vertices: &[[f32; 2]]) -> Outcome<Picture> {
    gpu.paint(Format::R32Uint, &gpu.pipeline(desc)?, |pass| {
        pass.set_vertex_data(0, vertices);
        pass.draw(0..vertices.len() as u32, 0..1);
    })
}

fn points(gpu: &Gpu) -> Outcome {
    let places = [[0, 0], [15, 0], [4, 7], [9, 3]];
    let picture = draw(gpu, &numbered(gpu, Topology::Points)?, &places.map(|at| at.map(|at: u32| at as f32 + 0.5)))?;
    picture.expect(EXACT, |x, y| red(places.iter().position(|at| *at == [x, y]).map_or(0, |index| index as u32 + 1)))
}

fn lines(gpu: &Gpu, topology: Topology) -> Outcome {
    // In a strip the fourth vertex also starts a line, which crosses no row but that of the last.
    let vertices = [&PATH[..], &[[-2.0, 7.5], [-1.0, 7.5], [20.0, 7.5]]].concat();
    draw(gpu, &numbered(gpu, topology)?, &vertices)?.expect(EXACT, |_, y| match y {
        2 => red(1),
        5 => red(3),
        7 if topology == Topology::LineStrip => red(6),
        _ => red(0),
    })
}

/// The number that the pixel gets from triangles of [`LADDER`], each given by its vertices.
fn ladder(triangles: &[[usize; 3]], x: u32, y: u32) -> Texel {
    let side =
        |[ax, ay]: [f32; 2], [bx, by]: [f32; 2]| (bx - ax) * (y as f32 + 0.5 - ay) > (by - ay) * (x as f32 + 0.5 - ax);
    let covers = |corners: &&[usize; 3]| {
        let [a, b, c] = corners.map(|corner| LADDER[corner]);
        side(a, b) == side(b, c) && side(b, c) == side(c, a)
    };
    red(triangles.iter().rfind(covers).map_or(0, |corners| corners[0] as u32 + 1))
}

/// A backend that reorders the indices must notice that they have been written.
fn flat_from_changing_indices(gpu: &Gpu) -> Outcome {
    let pipeline = gpu.pipeline(&numbered(gpu, Topology::Triangles)?)?;
    let (indices, arguments) =
        (gpu.buffer(BufferUsage::INDEX, &[0u32; 6])?, gpu.buffer(BufferUsage::INDIRECT, &[3u32, 1, 3, 2, 0])?);
    [[0, 1, 2], [2, 0, 1], [1, 2, 0]].into_iter().try_for_each(|corners: [usize; 3]| {
        gpu.write_buffer(&indices, 0, &[corners.map(|corner| corner as u32); 2])?;
        let picture = gpu.paint(Format::R32Uint, &pipeline, |pass| {
            pass.set_vertex_data(0, &LADDER);
            pass.set_index_buffer(&indices, IndexFormat::Uint32);
            pass.draw_indexed(0..3, 0, 0..1);
            pass.draw_indexed_indirect(&arguments);
        })?;
        picture.expect(EXACT, |x, y| ladder(&[corners, corners.map(|corner| corner + 2)], x, y))
    })
}

fn triangles(gpu: &Gpu, topology: Topology) -> Outcome {
    // Every triangle of a strip has the winding of its first.
    let (cull, triangles) = match topology {
        Topology::Triangles => (Cull::None, &[[0, 1, 2], [3, 4, 5]][..]),
        _ => (Cull::Back, &[[0, 1, 2], [1, 2, 3], [2, 3, 4], [3, 4, 5]][..]),
    };
    draw(gpu, &numbered(gpu, topology)?.cull(cull), &LADDER)?.expect(EXACT, |x, y| ladder(triangles, x, y))
}

fn restart(gpu: &Gpu, format: IndexFormat) -> Outcome {
    let pipeline = gpu.pipeline(&numbered(gpu, Topology::TriangleStrip)?.strip_index_format(format))?;
    let picture = gpu.paint(Format::R32Uint, &pipeline, |pass| {
        pass.set_vertex_data(0, &LADDER);
        pass.set_index_data(&index_bytes(&[0, 1, 2, u32::MAX, 3, 4, 5], format), format);
        pass.draw_indexed(0..7, 0, 0..1);
    })?;
    picture.expect(EXACT, |x, y| ladder(&[[0, 1, 2], [3, 4, 5]], x, y))
}

fn no_restart_in_lists(gpu: &Gpu) -> Outcome {
    let pipeline = gpu.pipeline(&numbered(gpu, Topology::Points)?)?;
    let vertices = gpu.buffer(BufferUsage::VERTEX, &vec![[2.5f32, 1.5]; 0x10000])?;
    let picture = gpu.paint(Format::R32Uint, &pipeline, |pass| {
        pass.set_vertex_buffer(0, &vertices);
        pass.set_index_data(&[u16::MAX], IndexFormat::Uint16);
        pass.draw_indexed(0..1, 0, 0..1);
    })?;
    picture.expect(EXACT, |x, y| red(if [x, y] == [2, 1] { 0x10000 } else { 0 }))
}

fn wireframe(gpu: &Gpu) -> Outcome {
    let picture =
        draw(gpu, &numbered(gpu, Topology::Triangles)?.wireframe(true), &[[0.5, 0.5], [0.5, 7.5], [15.5, 0.5]])?;
    let drawn = [[7, 0], [0, 4], [3, 2], [13, 6]].map(|[x, y]| picture.at(x, y)[0] > 0.0);
    same("whether two edges, the inside and the outside are drawn", &drawn, &[true, true, false, false])
}

/// A quad whose right edge is three times as far away as its left.
fn interpolation(gpu: &Gpu) -> Outcome {
    let wgsl = "struct Out {
            @builtin(position) at: vec4f,
            @location(0) correct: f32,
            @location(1) @interpolate(linear) even: f32,
            @location(2) @interpolate(perspective, centroid) central: f32,
        }
        @vertex fn place(@builtin(vertex_index) i: u32) -> Out {
            let u = f32(i / 2);
            return Out(vec4f(u * 2 - 1, f32(i % 2) * 2 - 1, 0, 1) * (1 + u * 2), u, u, u);
        }
        @fragment fn main(in: Out) -> @location(0) vec4f { return vec4f(in.correct, in.even, in.central, in.at.w); }";
    let pipeline = gpu.pipeline(&gpu.on_canvas(wgsl)?.topology(Topology::TriangleStrip).color(Format::Rgba32Float))?;
    gpu.paint(Format::Rgba32Float, &pipeline, |pass| pass.draw(0..4, 0..1))?.expect(1e-4, |x, _| {
        let even = (f64::from(x) + 0.5) / 16.0;
        let inverse_w = 1.0 - even + even / 3.0;
        [even / 3.0 / inverse_w, even, even / 3.0 / inverse_w, inverse_w]
    })
}

fn matched_by_location(gpu: &Gpu) -> Outcome {
    let vertex = "struct Out {
            @location(4) a: vec2f,
            @location(0) unread: vec4f,
            @builtin(position) at: vec4f,
            @location(9) @interpolate(flat) b: i32,
            @location(2) c: f32,
        }
        @vertex fn main() -> Out { return Out(vec2f(1, 2), vec4f(9), centre(0, 0), -3, 4); }";
    let fragment =
        "@fragment fn main(@location(2) z: f32, @location(9) @interpolate(flat) y: i32, @location(4) x: vec2f)
        -> @location(0) vec4f { return vec4f(x, f32(y), z); }";
    let desc = gpu.on_canvas(vertex)?.fragment_shader(&gpu.shader(fragment)?);
    one_point(gpu, desc, [1.0, 2.0, -3.0, 4.0])
}

fn most_inputs(gpu: &Gpu) -> Outcome {
    let each = |text: fn(u64) -> String| (0..gpu.limits().max_inter_stage_variables).map(text).collect::<String>();
    let wgsl = format!(
        "struct Out {{ @builtin(position) at: vec4f, {} }}
         @vertex fn place() -> Out {{ return Out(centre(0, 0), {}); }}
         @fragment fn main(in: Out) -> @location(0) vec4f {{ return vec4f(){}; }}",
        each(|at| format!("@location({at}) v{at}: vec4f,")),
        each(|at| format!("vec4f({at}, 1, 2, 3),")),
        each(|at| format!(" + in.v{at} * {at}")),
    );
    let sum = |power| (0..gpu.limits().max_inter_stage_variables).map(|at| at.pow(power) as f64).sum::<f64>();
    one_point(gpu, gpu.on_canvas(&wgsl)?, [sum(2), sum(1), sum(1) * 2.0, sum(1) * 3.0])
}

fn one_point(gpu: &Gpu, desc: RenderPipelineDesc, value: Texel) -> Outcome {
    let pipeline = gpu.pipeline(&desc.topology(Topology::Points).color(Format::Rgba32Float))?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| pass.draw(0..1, 0..1))?;
    picture.expect(1e-3, |x, y| if x + y == 0 { value } else { NOTHING })
}
