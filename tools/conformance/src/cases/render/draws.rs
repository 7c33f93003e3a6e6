//! The first vertex, base vertex and first instance of every kind of draw.
//!
//! Each vertex is a point at its `vertex_index` and `instance_index`, and shows those with the attributes it fetched.

use crate::cases::prelude::*;
use std::ops::Range;

const WGSL: &str = "@vertex fn main(
    @builtin(vertex_index) x: u32, @builtin(instance_index) y: u32, @location(0) a: u32, @location(1) b: u32,
) -> Point { return Point(centre(x, y), vec4u(x, y, a, b)); }";

/// The index at place `n` is `n + INDEX_LEAD`, counted from where the buffer is bound.
const INDEX_LEAD: i32 = 4;

/// The columns and rows that a draw covers, and the base vertex with which an indexed draw gets there.
type Draw = (Range<u32>, Range<u32>, i32);

const OFFSETS: [(&str, &[Draw]); 5] = [
    ("from-zero", &[(0..5, 0..2, -4)]),
    ("first-vertex", &[(5..9, 0..1, 0)]),
    ("base-vertex", &[(11..16, 0..1, 6)]),
    ("first-instance", &[(4..7, 5..8, 0)]),
    (
        "several",
        &[(1..3, 3..5, -7), (0..0, 0..4, -4), (9..12, 0..2, 2), (4..9, 2..2, 0), (4..6, 6..8, 0), (13..16, 0..1, 0)],
    ),
];

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Direct,
    Indirect,
    /// One call, with gaps between the arguments.
    Multi,
    /// As `Multi`, with one draw too many that the count leaves out.
    Counted,
}

pub fn add(cases: &mut Cases) {
    for (way_name, way) in
        [("direct", Way::Direct), ("indirect", Way::Indirect), ("multi", Way::Multi), ("counted", Way::Counted)]
    {
        let needs = if way == Way::Direct { Features::empty() } else { Features::COMPUTE };
        for (kind, indices) in
            [("plain", None), ("16-bit", Some(IndexFormat::Uint16)), ("32-bit", Some(IndexFormat::Uint32))]
        {
            for (name, draws) in OFFSETS {
                cases
                    .add(format!("{way_name}/{kind}/{name}"), move |gpu| offsets(gpu, way, indices, draws))
                    .needs(needs);
            }
        }
    }
    cases.add("direct-after-indirect", direct_after_indirect).needs(Features::COMPUTE);
    cases.add("uncounted-after-counted", uncounted_after_counted).needs(Features::COMPUTE);
    cases.add("counts-far-below-the-most", counts_far_below_the_most).needs(Features::COMPUTE);
    cases.add("calls-in-any-order", calls_in_any_order).needs(Features::COMPUTE);
    cases.add("arguments-from-compute", arguments_from_compute).needs(Features::COMPUTE);
    cases.add("arguments-out-of-range", arguments_out_of_range).needs(Features::COMPUTE);
    cases.add("indices-out-of-range", indices_out_of_range);
    cases.add("indices-above-16-bits", indices_above_16_bits);
}

fn paint(gpu: &Gpu, indices: Option<IndexFormat>, record: impl FnOnce(&mut RenderPass)) -> Outcome<Picture> {
    let word = |location| VertexLayout::packed(&[(location, VertexFormat::Uint32)]);
    let desc = || Ok(gpu.points("u32", WGSL)?.vertices(word(0)).vertices(word(1).per_instance()));
    let pipeline = gpu.shared_pipeline(WGSL, Format::Rgba32Uint, desc)?;
    // Vulkan's older validation layers take instances to be fetched by vertex, so there is room for that too.
    let attributes = gpu.buffer(BufferUsage::VERTEX, &Vec::from_iter(100..164u32))?;
    let format = indices.unwrap_or_default();
    let index_buffer = gpu.buffer(BufferUsage::INDEX, &index_bytes(&Vec::from_iter(1..32), format))?;
    gpu.paint(Format::Rgba32Uint, &pipeline, |pass| {
        pass.set_vertex_buffer(0, attributes.slice(..64));
        pass.set_vertex_buffer(1, attributes.slice(64..96));
        pass.set_index_buffer(index_buffer.slice(3 * u64::from(format.bytes())..), format);
        record(pass);
    })
}

fn expect(picture: &Picture, draws: &[Draw]) -> Outcome {
    picture.expect(EXACT, |x, y| {
        let drawn = draws.iter().any(|(columns, rows, _)| columns.contains(&x) && rows.contains(&y));
        if drawn { [x, y, 100 + x, 116 + y].map(f64::from) } else { NOTHING }
    })
}

fn first_index((columns, _, base): &Draw) -> u32 {
    (columns.start as i32 - base - INDEX_LEAD) as u32
}

/// Six words, of which the last one or two are a gap.
fn arguments(draw @ (columns, rows, base): &Draw, indexed: bool) -> [u32; 6] {
    let (count, instances) = (columns.len() as u32, rows.len() as u32);
    match indexed {
        true => [count, instances, first_index(draw), *base as u32, rows.start, 9],
        false => [count, instances, columns.start, rows.start, 9, 9],
    }
}

fn offsets(gpu: &Gpu, way: Way, indices: Option<IndexFormat>, draws: &[Draw]) -> Outcome {
    let (count, indexed) = (draws.len() as u32, indices.is_some());
    let records = draws.iter().chain([&(4..16, 0..8, 0)]).flat_map(|draw| arguments(draw, indexed));
    let buffer = gpu.buffer(BufferUsage::INDIRECT, &Vec::from_iter([0, count].into_iter().chain(records)))?;
    let picture = paint(gpu, indices, |pass| {
        let indirect = |pass: &mut RenderPass, arguments: Indirect| match indexed {
            true => pass.draw_indexed_indirect(arguments),
            false => pass.draw_indirect(arguments),
        };
        let all = Indirect::new(&buffer, 8).stride(24);
        match way {
            Way::Direct => draws.iter().for_each(|draw @ (columns, rows, base)| match indexed {
                true => {
                    pass.draw_indexed(first_index(draw)..first_index(draw) + columns.len() as u32, *base, rows.clone())
                }
                false => pass.draw(columns.clone(), rows.clone()),
            }),
            Way::Indirect => (0..count).for_each(|at| indirect(pass, Indirect::new(&buffer, 8 + 24 * u64::from(at)))),
            Way::Multi => indirect(pass, all.draws(count)),
            Way::Counted => indirect(pass, all.draws(count + 1).count(&buffer, 4)),
        }
    })?;
    expect(&picture, draws)
}

/// A backend that passes the offsets to the shader itself must not think that it still knows them.
fn direct_after_indirect(gpu: &Gpu) -> Outcome {
    let draws = [(0..2, 1..2, 0), (5..7, 4..6, 0), (0..4, 1..3, 0)];
    let buffer = gpu.buffer(BufferUsage::INDIRECT, &arguments(&draws[1], false))?;
    let picture = paint(gpu, None, |pass| {
        pass.draw(0..2, 1..2);
        pass.draw_indirect(&buffer);
        pass.draw(0..4, 1..3);
    })?;
    expect(&picture, &draws)
}

/// A count of zero must not stay in force.
fn uncounted_after_counted(gpu: &Gpu) -> Outcome {
    let draws = [(0..2, 1..2, 0), (5..7, 4..6, 0)];
    let buffer = gpu.buffer(BufferUsage::INDIRECT, &draws.each_ref().map(|draw| arguments(draw, false)))?;
    let all = Indirect::from(&buffer).stride(24).draws(2);
    expect(&paint(gpu, None, |pass| pass.draw_indirect(all.count(&buffer, 8)))?, &[])?;
    expect(&paint(gpu, None, |pass| pass.draw_indirect(all))?, &draws)
}

/// Only the last 64 of 600 records draw. What a larger count has left behind must not show.
fn counts_far_below_the_most(gpu: &Gpu) -> Outcome {
    let cell = |index: u32, first_row: u32| {
        (index % 16..index % 16 + 1, first_row + index / 16..first_row + index / 16 + 1, -INDEX_LEAD)
    };
    let records = |indexed: bool| {
        let cells = (0..64).map(|index| arguments(&cell(index, 4 * u32::from(indexed)), indexed));
        gpu.buffer(BufferUsage::INDIRECT, &Vec::from_iter(std::iter::repeat_n([0; 6], 536).chain(cells)))
    };
    let (plain, indexed) = (records(false)?, records(true)?);
    [[64, 37], [3, 64], [0, 1u32]].into_iter().try_for_each(|cells| {
        let counts = gpu.buffer(BufferUsage::INDIRECT, &cells.map(|cells| 536 + cells))?;
        let picture = paint(gpu, Some(IndexFormat::Uint16), |pass| {
            pass.draw_indirect(Indirect::from(&plain).stride(24).draws(600).count(&counts, 0));
            pass.draw_indexed_indirect(Indirect::from(&indexed).stride(24).draws(600).count(&counts, 4));
        })?;
        let drawn = |index: u32| if index < 64 { index < cells[0] } else { index - 64 < cells[1] };
        expect(&picture, &Vec::from_iter((0..128).filter(|&index| drawn(index)).map(|index| cell(index, 0))))
    })
}

/// The host joins calls whose arguments lie evenly, and must not join the others.
fn calls_in_any_order(gpu: &Gpu) -> Outcome {
    let draws: Vec<Draw> = (0..16).map(|x| (x..x + 1, x % 8..x % 8 + 1, 0)).collect();
    let buffer = gpu.buffer(BufferUsage::INDIRECT, &Vec::from_iter(draws.iter().map(|draw| arguments(draw, false))))?;
    let order = [0, 2, 4, 5, 15, 14, 7, 7, 8, 9, 11];
    let picture = paint(gpu, None, |pass| {
        order.iter().for_each(|&at| pass.draw_indirect(Indirect::new(&buffer, 24 * at as u64)));
    })?;
    expect(&picture, &order.map(|at: usize| draws[at].clone()))
}

/// The count is above the most that the call allows, which then holds.
fn arguments_from_compute(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> draws: array<vec4u>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
            draws[i] = select(vec4u(2, 1, i * 3, i), vec4u(1000), i == 0);
        }";
    let buffer = gpu.buffer(BufferUsage::INDIRECT | BufferUsage::STORAGE, &[0u32; 16])?;
    gpu.dispatch(wgsl, &[&buffer], [1; 3])?;
    let picture = paint(gpu, None, |pass| pass.draw_indirect(Indirect::new(&buffer, 16).draws(2).count(&buffer, 0)))?;
    expect(&picture, &[(3..5, 1..2, 0), (6..8, 2..3, 0)])
}

fn arguments_out_of_range(gpu: &Gpu) -> Outcome {
    const MOST: u32 = u32::MAX;
    let plain = [[17, 1, 0, 0], [1, 9, 0, 0], [2, 1, MOST, 0], [1, 2, 0, MOST], [MOST; 4], [2, 1, 3, 4]];
    let indexed = [[29, 1, 0, 0, 0], [2, 1, MOST, 0, 0], [1, 2, 0, 0, 7], [MOST; 5], [1, 1, 5, 0, 0]];
    let (plain, indexed) = (gpu.buffer(BufferUsage::INDIRECT, &plain)?, gpu.buffer(BufferUsage::INDIRECT, &indexed)?);
    let picture = paint(gpu, Some(IndexFormat::Uint16), |pass| {
        pass.draw_indirect(Indirect::from(&plain).draws(6));
        pass.draw_indexed_indirect(Indirect::from(&indexed).draws(5));
    })?;
    expect(&picture, &[(3..5, 4..5, 0), (9..10, 0..1, 0)])
}

/// A vertex past the buffer may be dropped, or may fetch zeroes or any part of the same buffer.
fn indices_out_of_range(gpu: &Gpu) -> Outcome {
    let wgsl = "@vertex fn main(@builtin(instance_index) x: u32, @location(0) a: u32) -> Point {
        return Point(centre(x, 0), vec4u(a));
    }";
    let pipeline =
        gpu.pipeline(&gpu.points("u32", wgsl)?.vertices(VertexLayout::packed(&[(0, VertexFormat::Uint32)])))?;
    let filled = |value: u32| gpu.buffer(BufferUsage::VERTEX, &[value; 16]);
    let (_before, buffer, _after) = (filled(666)?, filled(7)?, filled(666)?);
    let indices = [0u32, 16, 17, 64, 100, 1024, 1 << 20, 1 << 30, u32::MAX - 1];
    let picture = gpu.paint(Format::Rgba32Uint, &pipeline, |pass| {
        pass.set_vertex_buffer(0, &buffer);
        pass.set_index_data(&indices, IndexFormat::Uint32);
        (0..9).for_each(|at| pass.draw_indexed(at..at + 1, 0, at..at + 1));
        pass.draw_indexed(0..1, -64, 9..10);
    })?;
    picture.expect(EXACT, |x, y| if x + y == 0 || picture.at(x, y) == [7.0; 4] { [7.0; 4] } else { NOTHING })
}

fn indices_above_16_bits(gpu: &Gpu) -> Outcome {
    let wgsl = "@vertex fn main(@builtin(vertex_index) i: u32) -> Point { return Point(centre(i % 16, 0), vec4u(i)); }";
    let indices = [0x1_0000u32, 0xff_fff1, 0x7000_0002];
    let picture = gpu.paint(Format::Rgba32Uint, &gpu.pipeline(&gpu.points("u32", wgsl)?)?, |pass| {
        pass.set_index_data(&indices, IndexFormat::Uint32);
        pass.draw_indexed(0..3, 0, 0..1);
    })?;
    picture.expect(EXACT, |x, y| indices.get(x as usize).filter(|_| y == 0).map_or(NOTHING, |&index| [index.into(); 4]))
}
