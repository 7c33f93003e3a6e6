//! Parts of depth-stencil textures: rectangles, one aspect of two, and one sample of several.

use crate::cases::prelude::*;

const PART: ([u32; 2], [u32; 2]) = ([3, 2], [9, 5]);

pub fn add(cases: &mut Cases) {
    for format in texel::depth_stencil_formats() {
        let features = format.required_features();
        cases.add(format!("copy/{format:?}"), move |gpu| copy(gpu, format)).needs(features);
        if format.has_stencil() || format.copy_bytes(Aspect::Depth).is_some() {
            cases.add(format!("read/{format:?}"), move |gpu| read(gpu, format)).needs(features);
        }
        if format.has_depth() {
            cases.add(format!("resolve/{format:?}"), move |gpu| resolve(gpu, format)).needs(features);
        }
        if format.has_depth() && format.has_stencil() {
            cases.add(format!("sample-depth/{format:?}"), move |gpu| sample_depth(gpu, format)).needs(features);
            cases.add(format!("sample-stencil/{format:?}"), move |gpu| sample_stencil(gpu, format)).needs(features);
        }
    }
    cases.add("write/Depth16Unorm", |gpu| write(gpu, Format::Depth16Unorm, Aspect::Depth, 2));
    cases.add("write/Stencil8", |gpu| write(gpu, Format::Stencil8, Aspect::Stencil, 1));
    cases.add("write/Depth24PlusStencil8", |gpu| write(gpu, Format::Depth24PlusStencil8, Aspect::Stencil, 1));
}

fn depth_at(x: u32) -> f64 {
    f64::from(x + 1) / 20.0
}

fn stencil_at(y: u32) -> u8 {
    (y * 37 + 5) as u8
}

fn replace() -> StencilFace {
    StencilFace { pass: StencilOp::Replace, ..StencilFace::default() }
}

/// A texture whose depth rises by column, and whose stencil differs by row.
fn pattern(gpu: &Gpu, format: Format) -> Outcome<Texture> {
    let desc = gpu.rects_shaded("")?.depth(format, Compare::Always);
    let pipeline = gpu.pipeline(&if format.has_stencil() { desc.stencil(replace()) } else { desc })?;
    let texture = gpu.target(CANVAS, format)?;
    gpu.render(&[clear_aspects(&texture, Some(0.0), Some(0))], |pass| {
        pass.set_pipeline(&pipeline);
        for (x, y) in (0..CANVAS[0]).flat_map(|x| (0..CANVAS[1]).map(move |y| (x, y))) {
            pass.set_stencil_reference(stencil_at(y));
            Rect::new(x..x + 1, y..y + 1, NOTHING).depth(depth_at(x) as f32).draw(pass);
        }
    })?;
    Ok(texture)
}

/// Checks each aspect that the texture has.
fn expect(gpu: &Gpu, texture: &Texture, depth: impl Fn(u32, u32) -> f64, stencil: impl Fn(u32, u32) -> u8) -> Outcome {
    if texture.format().has_depth() {
        gpu.depths(texture)?.expect(DEPTH_STEP, |x, y| red(depth(x, y)))?;
    }
    if texture.format().has_stencil() {
        gpu.aspect(texture, Aspect::Stencil, Format::R8Uint)?.expect(EXACT, |x, y| red(stencil(x, y)))?;
    }
    Ok(())
}

fn copy(gpu: &Gpu, format: Format) -> Outcome {
    let (source, atlas) = (pattern(gpu, format)?, gpu.target([32, 16], format)?);
    gpu.run(|list| {
        list.render(&[clear_aspects(&atlas, Some(1.0), Some(0xaa))], |_| {});
        list.copy_texture(source.mip(0).rect(PART.0, PART.1), atlas.mip(0).rect([1, 10], PART.1));
        list.copy_texture(&source, atlas.mip(0).rect([16, 1], CANVAS));
    })?;
    let from = |x: u32, y: u32| match (x, y) {
        (1..10, 10..15) => Some((x + 2, y - 8)),
        (16.., 1..9) => Some((x - 16, y - 1)),
        _ => None,
    };
    let depth = |x, y| from(x, y).map_or(1.0, |(x, _)| depth_at(x));
    expect(gpu, &atlas, depth, |x, y| from(x, y).map_or(0xaa, |(_, y)| stencil_at(y)))
}

/// A part has the very bytes that it has in the whole.
fn read(gpu: &Gpu, format: Format) -> Outcome {
    let texture = pattern(gpu, format)?;
    for (aspect, has) in [(Aspect::Depth, format.has_depth()), (Aspect::Stencil, format.has_stencil())] {
        let Some(bytes) = format.copy_bytes(aspect).filter(|_| has) else { continue };
        let whole = waiting::bytes(gpu.read_texture(texture.mip(0).aspect(aspect))?)?;
        for (origin @ [x, y], size @ [width, height]) in [PART, ([15, 7], [1, 1])] {
            let rows = whole.chunks((CANVAS[0] * bytes) as usize).skip(y as usize).take(height as usize);
            let expected: Vec<_> =
                rows.flat_map(|row| &row[(x * bytes) as usize..][..(width * bytes) as usize]).copied().collect();
            let part = texture.mip(0).aspect(aspect).rect(origin, size);
            same(format_args!("{aspect:?} at {origin:?}"), &waiting::bytes(gpu.read_texture(part)?)?, &expected)?;
            let buffer = gpu.create_buffer(&BufferDesc::new(expected.len() as u64, BufferUsage::empty()))?;
            gpu.run(|list| list.copy_texture_to_buffer(part, &buffer, Rows::TIGHT))?;
            same(format_args!("{aspect:?} at {origin:?}, in a buffer"), &gpu.read(&buffer)?, &expected)?;
        }
    }
    Ok(())
}

fn write(gpu: &Gpu, format: Format, aspect: Aspect, bytes: usize) -> Outcome {
    let texture = pattern(gpu, format)?;
    let mut expected = waiting::bytes(gpu.read_texture(texture.mip(0).aspect(aspect))?)?;
    let data: Vec<u8> = (0..5 * 3 * bytes).map(|at| (at * 73 + 11) as u8).collect();
    gpu.write_texture(texture.mip(0).aspect(aspect).rect([1, 0], [5, 3]), &data)?;
    let buffer = gpu.buffer(BufferUsage::empty(), &data)?;
    gpu.run(|list| {
        list.copy_buffer_to_texture(&buffer, Rows::TIGHT, texture.mip(0).aspect(aspect).rect([11, 5], [5, 3]))
    })?;
    for [x, y] in [[1, 0], [11, 5]] {
        for (row, values) in (y..).zip(data.chunks(5 * bytes)) {
            expected[(row * CANVAS[0] as usize + x) * bytes..][..values.len()].copy_from_slice(values);
        }
    }
    same("the texture", &waiting::bytes(gpu.read_texture(texture.mip(0).aspect(aspect))?)?, &expected)
}

fn resolve(gpu: &Gpu, format: Format) -> Outcome {
    const DEPTHS: [f32; 4] = [0.5, 0.75, 0.125, 0.25];
    let samples = gpu.texture(&TextureDesc::d2(CANVAS, format).samples(4).usage(TextureUsage::RENDER_TARGET))?;
    let desc = gpu.rects_shaded("")?.depth(format, Compare::Always).samples(4);
    let pipelines = (0..4).map(|sample| gpu.pipeline(&desc.clone().sample_mask(1 << sample)));
    let (pipelines, resolved) = (pipelines.collect::<Outcome<Vec<_>>>()?, pattern(gpu, format)?);
    for (mode, expected) in [(DepthResolve::First, 0.5), (DepthResolve::Min, 0.125), (DepthResolve::Max, 0.75)] {
        let target = Target::clear_depth(&samples, 1.0).resolve(&resolved).depth_resolve(mode);
        gpu.render(&[if mode == DepthResolve::Min { target.discard() } else { target }], |pass| {
            for (pipeline, depth) in pipelines.iter().zip(DEPTHS) {
                pass.set_pipeline(pipeline);
                Rect::new(2..7, 1..4, NOTHING).depth(depth).draw(pass);
            }
        })?;
        expect(gpu, &resolved, |x, y| if matches!((x, y), (2..7, 1..4)) { expected } else { 1.0 }, |_, _| 0)?;
    }
    Ok(())
}

fn draw_sampling(gpu: &Gpu, desc: &RenderPipelineDesc, sampled: &View, target: Target) -> Outcome {
    let pipeline = gpu.pipeline(desc)?;
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[sampled])?;
    gpu.render(&[target], |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.set_stencil_reference(200);
        Rect::all(NOTHING).depth(0.32).draw(pass);
    })
}

/// As a deferred light marks its volume: the depth is tested and sampled, and the stencil written.
fn sample_depth(gpu: &Gpu, format: Format) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_depth_2d;
        @fragment fn main(@builtin(position) at: vec4f) { if textureLoad(image, vec2u(at.xy), 0) > 0.62 { discard; } }";
    let (texture, desc) =
        (pattern(gpu, format)?, gpu.rects_shaded(wgsl)?.depth(format, Compare::Less).depth_write(false));
    let (desc, is_marked) = (desc.stencil(replace()), |x| (6..12).contains(&x));
    draw_sampling(gpu, &desc, texture.as_ref(), Target::read_only_depth(&texture))?;
    expect(gpu, &texture, |x, _| depth_at(x), |x, y| if is_marked(x) { 200 } else { stencil_at(y) })?;
    draw_sampling(gpu, &desc, texture.as_ref(), Target::read_only_depth(&texture).clear_stencil(9))?;
    expect(gpu, &texture, |x, _| depth_at(x), |x, _| if is_marked(x) { 200 } else { 9 })
}

fn sample_stencil(gpu: &Gpu, format: Format) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_2d<u32>;
        @fragment fn main(@builtin(position) at: vec4f) { if textureLoad(image, vec2u(at.xy), 0).r % 2 == 0 { discard; } }";
    let (texture, desc) = (pattern(gpu, format)?, gpu.rects_shaded(wgsl)?.depth(format, Compare::Always));
    let stencil = gpu.create_view(&texture, &ViewDesc::new().aspect(Aspect::Stencil))?;
    draw_sampling(gpu, &desc, &stencil, Target::read_only_stencil(&texture).with_depth(0.9))?;
    expect(gpu, &texture, |_, y| if stencil_at(y) % 2 == 1 { 0.32 } else { 0.9 }, |_, y| stencil_at(y))
}
