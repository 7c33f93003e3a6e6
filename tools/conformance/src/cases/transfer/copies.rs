//! Copies between textures, and between textures and buffers.

use crate::cases::prelude::*;

/// Each has a mip 1 of 4×4, and the first layer that a copy takes from it or puts into it.
const KINDS: [(&str, TextureKind, u32, u32); 5] = [
    ("2d", TextureKind::D2, 1, 0),
    ("array", TextureKind::D2Array, 3, 1),
    ("cube", TextureKind::Cube, 6, 3),
    ("cube-array", TextureKind::CubeArray, 12, 5),
    ("3d", TextureKind::D3, 8, 2),
];

/// One for each size of block, and those that some API stores in another order.
const FORMATS: [Format; 12] = [
    Format::R8Unorm,
    Format::Rg8Snorm,
    Format::Bgra8UnormSrgb,
    Format::Rgb10a2Unorm,
    Format::Rg11b10Ufloat,
    Format::Rgb9e5Ufloat,
    Format::Rgba16Float,
    Format::Rgba32Sint,
    Format::Bc1RgbaUnorm,
    Format::Bc7RgbaUnormSrgb,
    Format::Etc2Rgb8Unorm,
    Format::Astc8x5Unorm,
];

/// The buffer's offset in words or blocks, the blocks after each row, and the rows after each image.
const LAYOUTS: [(u32, u32, u32); 4] = [(0, 0, 0), (1, 0, 0), (3, 1, 2), (128, 61, 0)];

pub fn add(cases: &mut Cases) {
    for (from, from_kind, from_layers, from_first) in KINDS {
        for (to, to_kind, to_layers, to_first) in KINDS {
            cases.add(format!("{from}-to-{to}"), move |gpu| {
                let desc = |kind, layers| TextureDesc::new(kind, [8, 8, layers], Format::Rgba8Unorm).mips(2);
                let extent = [3, 2, from_layers.min(to_layers).min(2)];
                let (from, to) = (Area::new(1, [1, 2, from_first], extent), Area::new(0, [4, 1, to_first], extent));
                between_textures(gpu, (&desc(from_kind, from_layers), from), (&desc(to_kind, to_layers), to))
            });
        }
    }
    for format in FORMATS {
        let [width, height] = format.block_size();
        let desc = TextureDesc::new(TextureKind::D2Array, [width * 5, height * 4, 3], format);
        let area = move |x, y, z| Area::new(0, [width * x, height * y, z], [width * 3, height * 2, 2]);
        let other = desc.clone();
        let textures = move |gpu: &Gpu| between_textures(gpu, (&other, area(2, 0, 1)), (&other, area(1, 2, 0)));
        cases.add(format!("textures/{format:?}"), textures).needs(format.required_features());
        let buffers = move |gpu: &Gpu| with_buffers(gpu, &desc, area(1, 2, 1));
        cases.add(format!("buffers/{format:?}"), buffers).needs(format.required_features());
    }
    for (name, kind, size) in SHAPES {
        let area = Area::new(0, size.map(|side| side.min(2) - 1), size.map(|side| side.max(2) - 1));
        let desc = TextureDesc::new(kind, size, Format::Rg8Uint);
        cases.add(format!("buffers/{name}"), move |gpu| with_buffers(gpu, &desc, area));
    }
    cases.add("1d-to-1d", |gpu| {
        let desc = TextureDesc::new(TextureKind::D1, [13, 1, 1], Format::Rgba8Unorm);
        between_textures(gpu, (&desc, Area::new(0, [2, 0, 0], [5, 1, 1])), (&desc, Area::new(0, [7, 0, 0], [5, 1, 1])))
    });
    cases.add("srgb-twins", |gpu| {
        let [linear, srgb] = [Format::Rgba8Unorm, Format::Rgba8UnormSrgb].map(|format| TextureDesc::d2([5, 3], format));
        let area = Area::new(0, [0; 3], [5, 3, 1]);
        between_textures(gpu, (&linear, area), (&srgb, area))?;
        between_textures(gpu, (&srgb, area), (&linear, area))
    });
    cases.add("small-texels-to-a-larger-mip", |gpu| {
        let desc = TextureDesc::d2([32, 16], Format::R8Unorm).mips(3);
        between_textures(gpu, (&desc, Area::new(2, [1, 1, 0], [7, 3, 1])), (&desc, Area::new(0, [9, 4, 0], [7, 3, 1])))
    });
    for format in texel::depth_stencil_formats() {
        let case = move |gpu: &Gpu| through_another_layer(gpu, format);
        cases.add(format!("through-another-layer/{format:?}"), case).needs(format.required_features());
    }
    cases.add("partial-blocks", partial_blocks).needs(Features::BC);
    cases.add("within-a-texture", within_a_texture);
    cases.add("empty", |gpu| {
        let (desc, area) = (TextureDesc::d2([4, 4], Format::Rgba8Unorm), Area::new(0, [1, 1, 0], [0, 2, 1]));
        between_textures(gpu, (&desc, area), (&desc, area))
    });
}

fn between_textures(gpu: &Gpu, (source, from): (&TextureDesc, Area), (target, to): (&TextureDesc, Area)) -> Outcome {
    let (source, mut target) = (Image::noise(gpu, source, 1)?, Image::noise(gpu, target, 2)?);
    gpu.run(|list| list.copy_texture(source.region(from), target.region(to)))?;
    target.set(to, &source.get(from));
    target.check(gpu)
}

/// Copies to a buffer, whose gaps must keep what they held, and from there to another texture.
fn with_buffers(gpu: &Gpu, desc: &TextureDesc, area: Area) -> Outcome {
    let source = Image::noise(gpu, desc, 1)?;
    let ([columns, rows, images], block) = (in_blocks(desc.format, area.extent), desc.format.block_bytes());
    let data = source.get(area);
    LAYOUTS.into_iter().try_for_each(|(skipped, more_columns, more_rows)| {
        let (offset, pitch, per_image) = (skipped * block.max(4), (columns + more_columns) * block, rows + more_rows);
        let mut expected = noise::bytes((offset + pitch * per_image * images + 8) as usize, 2);
        let buffer = gpu.buffer(BufferUsage::empty(), &expected)?;
        let mut target = Image::noise(gpu, desc, 3)?;
        let (slice, layout) = (buffer.slice(u64::from(offset)..), Rows::TIGHT.pitch(pitch).per_image(per_image));
        gpu.run(|list| {
            list.copy_texture_to_buffer(source.region(area), slice, layout);
            list.copy_buffer_to_texture(slice, layout, target.region(area));
        })?;
        for (row, bytes) in (0..).zip(data.chunks((columns * block) as usize)) {
            let start = offset + (row / rows * per_image + row % rows) * pitch;
            expected[start as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        same(format_args!("the buffer, from {offset} with a pitch of {pitch}"), &gpu.read(&buffer)?, &expected)?;
        target.set(area, &data);
        target.check(gpu)
    })
}

fn through_another_layer(gpu: &Gpu, format: Format) -> Outcome {
    let (first, last) = (gpu.target([5, 3], format)?, gpu.target([5, 3], format)?);
    let layers = gpu.create_texture(&TextureDesc::new(TextureKind::D2Array, [10, 6, 2], format).mips(2))?;
    gpu.render(&[clear_aspects(&first, Some(0.25), Some(0xa5))], |_| {})?;
    gpu.run(|list| {
        list.copy_texture(first.mip(0), layers.mip(1).layer(1));
        list.copy_texture(layers.mip(1).layer(1), last.mip(0));
    })?;
    if format.copy_bytes(Aspect::Depth).is_some() {
        let stored = if format == Format::Depth16Unorm { Format::R16Unorm } else { Format::R32Float };
        gpu.aspect(&last, Aspect::Depth, stored)?.expect(1e-4, |_, _| red(0.25))?;
    }
    if format.has_stencil() {
        gpu.aspect(&last, Aspect::Stencil, Format::R8Uint)?.expect(EXACT, |_, _| red(0xa5))?;
    }
    Ok(())
}

fn partial_blocks(gpu: &Gpu) -> Outcome {
    let desc = TextureDesc::d2([20, 12], Format::Bc3RgbaUnorm).all_mips();
    [Area::new(1, [4, 4, 0], [6, 2, 1]), Area::new(3, [0; 3], [2, 1, 1])].into_iter().try_for_each(|area| {
        between_textures(gpu, (&desc, area), (&desc, area)).and_then(|()| with_buffers(gpu, &desc, area))
    })
}

fn within_a_texture(gpu: &Gpu) -> Outcome {
    let mut image = Image::noise(gpu, &TextureDesc::new(TextureKind::D2Array, [8, 8, 2], Format::R32Uint).mips(2), 1)?;
    let area = |mip, x, layer| Area::new(mip, [x, 1, layer], [3, 2, 1]);
    let steps = [(area(0, 4, 0), area(1, 1, 0)), (area(1, 0, 0), area(1, 1, 1)), (area(1, 1, 1), area(0, 0, 0))];
    gpu.run(|list| steps.iter().for_each(|&(from, to)| list.copy_texture(image.region(from), image.region(to))))?;
    steps.into_iter().for_each(|(from, to)| image.set(to, &image.get(from)));
    image.check(gpu)
}
