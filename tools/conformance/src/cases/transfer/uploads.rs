//! What is written to a texture is what is read back.

use crate::cases::prelude::*;

pub fn add(cases: &mut Cases) {
    for (name, kind, size) in SHAPES {
        let desc = move |format| TextureDesc::new(kind, size, format).all_mips();
        cases.add(format!("shape/{name}"), move |gpu| whole_and_part(gpu, &desc(Format::Rgba8Unorm)));
        cases.add(format!("zeroes/{name}"), move |gpu| zeroes(gpu, &desc(Format::Rg16Uint)));
    }
    for format in texel::color_formats().chain(Format::ALL.iter().copied().filter(|format| format.is_compressed())) {
        let [width, height] = format.block_size();
        let desc = TextureDesc::new(TextureKind::D2Array, [width * 5, height * 3, 2], format).all_mips();
        let case = move |gpu: &Gpu| zeroes(gpu, &desc).and_then(|()| whole_and_part(gpu, &desc));
        cases.add(format!("format/{format:?}"), case).needs(format.required_features());
    }
    for (name, kind, size) in [
        ("cube", TextureKind::Cube, [8, 8, 6]),
        ("cube-array", TextureKind::CubeArray, [8, 8, 12]),
        ("partial-blocks", TextureKind::D2, [13, 10, 1]),
        ("less-than-a-block", TextureKind::D2, [3, 1, 1]),
    ] {
        let desc = TextureDesc::new(kind, size, Format::Bc1RgbaUnorm).all_mips();
        cases.add(format!("compressed/{name}"), move |gpu| whole_and_part(gpu, &desc)).needs(Features::BC);
    }
    for (format, aspect, stored) in [
        (Format::Depth16Unorm, Aspect::All, Format::R16Uint),
        (Format::Stencil8, Aspect::All, Format::R8Uint),
        (Format::Depth24PlusStencil8, Aspect::Stencil, Format::R8Uint),
        (Format::Depth32FloatStencil8, Aspect::Stencil, Format::R8Uint),
    ] {
        let case = move |gpu: &Gpu| depth_stencil(gpu, format, aspect, stored);
        cases.add(format!("format/{format:?}"), case).needs(format.required_features());
    }
    for format in [Format::R8Unorm, Format::Rgba16Float, Format::Bc1RgbaUnorm, Format::Etc2Rgba8Unorm] {
        cases.add(format!("in-place/{format:?}"), move |gpu| in_place(gpu, format)).needs(format.required_features());
    }
    cases.add("odd-width-rectangles", odd_width_rectangles);
    cases.add("any-pitch", any_pitch);
    cases.add("larger-than-staging", larger_than_staging);
    cases.add("longest-sides", longest_sides);
    cases.add("empty", empty);
}

fn whole_and_part(gpu: &Gpu, desc: &TextureDesc) -> Outcome {
    let mut image = Image::noise(gpu, desc, 1)?;
    image.check(gpu)?;
    // From the second block, where there is one, to the far corner.
    let [width, height] = desc.format.block_size();
    let block = [width, height, 1];
    for mip in 0..desc.mips {
        let size = image.texture.mip_size(mip);
        let origin = [0, 1, 2].map(|axis| if size[axis] > block[axis] { block[axis] } else { 0 });
        let part = Area::new(mip, origin, [0, 1, 2].map(|axis| size[axis] - origin[axis]));
        image.check_area(gpu, part)?;
        image.write_noise(gpu, part, 100 + mip)?;
    }
    image.check(gpu)
}

fn in_place(gpu: &Gpu, format: Format) -> Outcome {
    let [width, height] = format.block_size();
    let desc = TextureDesc::new(TextureKind::D2Array, [width * 7, height * 5, 3], format).mips(3);
    let mut image = Image::blank(gpu, &desc)?;
    image.fill_with_noise(gpu, Area::new(0, [width, height * 2, 1], [width * 5, height * 3, 2]), 1)?;
    image.fill_with_noise(gpu, image.whole(1), 2)?;
    image.fill_with_noise(gpu, Area::new(1, [0; 3], [0, height, 1]), 3)?;
    image.write_noise(gpu, image.whole(2), 4)?;
    // What is not filled in is zero.
    gpu.write_texture_with(image.region(image.whole(2)), |_| ())?;
    image.set(image.whole(2), &vec![0; image.get(image.whole(2)).len()]);
    image.check(gpu)
}

fn zeroes(gpu: &Gpu, desc: &TextureDesc) -> Outcome {
    // Leaves used memory for the next texture to get.
    Image::noise(gpu, desc, 1)?;
    waiting::idle(gpu)?;
    let mut image = Image::blank(gpu, desc)?;
    let [width, height] = desc.format.block_size();
    image.write_noise(gpu, Area::new(0, [0; 3], [width, height, 1]), 2)?;
    image.check(gpu)
}

fn depth_stencil(gpu: &Gpu, format: Format, aspect: Aspect, stored: Format) -> Outcome {
    gpu.skip_without_format(format, FormatSupport::RENDER_TARGET)?;
    let texture = gpu.texture(&TextureDesc::new(TextureKind::D2Array, [13, 6, 2], format).mips(2))?;
    for (mip, count) in [(0, 13 * 6), (1, 6 * 3)] {
        let data = noise::blocks(stored, count, mip);
        gpu.write_texture(texture.mip(mip).layer(1).aspect(aspect), &data)?;
        let expected = [vec![0; data.len()], data].concat();
        same(
            format_args!("mip {mip}"),
            &waiting::bytes(gpu.read_texture(texture.mip(mip).aspect(aspect))?)?,
            &expected,
        )?;
    }
    // Its images are not whole words.
    let (region, data) = (texture.mip(1).aspect(aspect), noise::blocks(stored, 6 * 3 * 2, 2));
    gpu.write_texture_with(region, |memory| memory.copy_from_slice(&data))?;
    same("both layers", &waiting::bytes(gpu.read_texture(region)?)?, &data)
}

fn odd_width_rectangles(gpu: &Gpu) -> Outcome {
    let mut image = Image::noise(gpu, &TextureDesc::d2([19, 11], Format::R8Unorm), 1)?;
    [([3, 2], [5, 3]), ([18, 0], [1, 11]), ([1, 7], [17, 4]), ([6, 5], [3, 1])].into_iter().try_for_each(
        |([x, y], [width, height])| {
            let area = Area::new(0, [x, y, 0], [width, height, 1]);
            image.write_noise(gpu, area, x)?;
            image.check_area(gpu, area).and_then(|()| image.check(gpu))
        },
    )
}

fn any_pitch(gpu: &Gpu) -> Outcome {
    let mut image = Image::blank(gpu, &TextureDesc::new(TextureKind::D3, [3, 2, 2], Format::Rgba8Unorm))?;
    [12, 13, 31, 256].into_iter().try_for_each(|pitch: usize| {
        let data = noise::bytes(pitch * 4 + 12, pitch as u32);
        gpu.write_texture_rows(&image.texture, &data, Rows::TIGHT.pitch(pitch as u32).per_image(3))?;
        image.set(image.whole(0), &[0, 1, 3, 4].map(|row| &data[row * pitch..][..12]).concat());
        image.check(gpu)
    })
}

fn larger_than_staging(gpu: &Gpu) -> Outcome {
    let texture = gpu.texture(&TextureDesc::new(TextureKind::D2Array, [2039, 1200, 2], Format::Rgba8Unorm))?;
    let mut bytes = noise::bytes(65_521, 1).repeat(300);
    bytes.truncate(2039 * 1200 * 2 * 4);
    gpu.write_texture(&texture, &bytes)?;
    same("the bytes", &waiting::bytes(gpu.read_texture(&texture)?)?, &bytes)
}

fn longest_sides(gpu: &Gpu) -> Outcome {
    let Limits { max_texture_size, max_texture_size_3d, max_texture_layers, .. } = *gpu.limits();
    let [side, depth, layers] = [max_texture_size, max_texture_size_3d, max_texture_layers].map(|limit| limit as u32);
    [
        (TextureKind::D1, [side, 1, 1]),
        (TextureKind::D2, [1, side, 1]),
        (TextureKind::D3, [1, 1, depth]),
        (TextureKind::D2Array, [1, 1, layers]),
    ]
    .into_iter()
    .try_for_each(|(kind, size)| Image::noise(gpu, &TextureDesc::new(kind, size, Format::R8Unorm), 1)?.check(gpu))
}

fn empty(gpu: &Gpu) -> Outcome {
    let mut image = Image::noise(gpu, &TextureDesc::d2([4, 4], Format::Rgba8Unorm), 1)?;
    for extent in [[0, 2, 1], [2, 0, 1], [2, 2, 0]] {
        image.write_noise(gpu, Area::new(0, [1, 1, 0], extent), 2)?;
        image.check_area(gpu, Area::new(0, [1, 1, 0], extent))?;
    }
    image.check(gpu)
}
