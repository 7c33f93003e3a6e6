//! Render targets that take turns in the same memory.

use crate::cases::prelude::*;

const HALVE: &str = "@group(0) @binding(0) var image: texture_2d<f32>;
    @fragment fn main(in: Cover) -> @location(0) vec4f { return textureLoad(image, vec2u(in.position.xy), 0) / 2; }";

pub fn add(cases: &mut Cases) {
    cases.add("turns", turns);
    cases.add("depth-and-samples", depth_and_samples);
    cases.add("copies", copies);
    cases.add("memory", memory).needs(Features::ALIASING);
}

fn aliased<const N: usize>(gpu: &Gpu, descs: [TextureDesc; N]) -> Outcome<[Texture; N]> {
    gpu.create_aliased_targets(&descs)?.try_into().map_err(|_| Stop::wrong("there is not one target for each"))
}

/// A chain of passes, as of a render graph, whose odd steps share one memory and whose even steps another.
fn turns(gpu: &Gpu) -> Outcome {
    let formats = [Format::Rgba16Float, Format::Rgba8Unorm, Format::Rgba8Unorm];
    let [odd, even] = [(); 2].map(|()| aliased(gpu, formats.map(|format| TextureDesc::target(CANVAS, format))));
    let mut chain: Vec<_> = odd?.into_iter().zip(even?).flat_map(<[_; 2]>::from).collect();
    chain.extend([chain[0].clone(), gpu.target(CANVAS, Format::Rgba8Unorm)?]);
    let mut steps = Vec::new();
    for pair in chain.windows(2) {
        let format = pair[1].format();
        let pipeline = gpu.shared_pipeline(HALVE, format, || Ok(gpu.cover(HALVE)?.color(format)))?;
        steps.push((gpu.group(&pipeline.bind_group_layout(0)?, &[&pair[0]])?, pipeline, &pair[1]));
    }
    let (first, last) = (gpu.pipeline(&gpu.rects()?.color(formats[0]))?, &chain[chain.len() - 1]);
    for column in [3, 9] {
        // The first halving brings it to 1.
        let rect = Rect::column(column, [2.0, 0.0, 0.0, 2.0]);
        gpu.run(|list| {
            list.render(&[Target::clear(&chain[0], [0.0, 2.0, 0.0, 2.0])], |pass| {
                pass.set_pipeline(&first);
                rect.draw(pass);
            });
            for (group, pipeline, target) in &steps {
                list.render(&[Target::clear(target, BLUE)], |pass| {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, group, &[]);
                    pass.draw(0..3, 0..1);
                });
            }
        })?;
        gpu.expect(last, STEP, |x, _| if x == column { RED } else { GREEN }.map(|channel| channel / 64.0))?;
    }
    Ok(())
}

fn depth_and_samples(gpu: &Gpu) -> Outcome {
    let (color, depth) = (Format::Rgba8Unorm, Format::Depth24PlusStencil8);
    let target = |format| TextureDesc::target(CANVAS, format);
    let [samples, depths, large] =
        aliased(gpu, [target(color).samples(4), target(depth), TextureDesc::target([64; 2], color)])?;
    let (resolved, tested) = (gpu.target(CANVAS, color)?, gpu.target(CANVAS, color)?);
    let smooth = gpu.pipeline(&gpu.rects()?.color(color).samples(4))?;
    let testing = gpu.pipeline(&gpu.rects()?.color(color).depth(depth, Compare::Less))?;
    gpu.run(|list| {
        for _ in 0..2 {
            list.render(&[Target::clear(&samples, GREEN).resolve(&resolved)], |pass| {
                pass.set_pipeline(&smooth);
                Rect::row(2, RED).draw(pass);
            });
            list.render(&[Target::clear(&tested, BLUE), Target::clear_depth(&depths, 0.5)], |pass| {
                pass.set_pipeline(&testing);
                Rect::all(RED).sloped(0.0, 1.0).draw(pass);
            });
            list.render(&[Target::clear(&large, Color::WHITE)], |_| {});
        }
    })?;
    gpu.expect(&resolved, EXACT, |_, y| if y == 2 { RED } else { GREEN })?;
    gpu.expect(&tested, EXACT, |x, _| if x < 8 { RED } else { BLUE })
}

fn copies(gpu: &Gpu) -> Outcome {
    let desc = TextureDesc::target(CANVAS, Format::Rgba8Unorm);
    let (shared, [first, second]) =
        (aliased(gpu, [desc.clone(), desc.clone()])?, [1, 2].map(|seed| Image::noise(gpu, &desc, seed)));
    let (sources, results) = ([first?, second?], [gpu.texture(&desc)?, gpu.texture(&desc)?]);
    gpu.run(|list| {
        for ((source, shared), result) in sources.iter().zip(&shared).zip(&results) {
            list.copy_texture(&source.texture, shared);
            list.copy_texture(shared, result);
        }
    })?;
    let check = |(source, result): (&Image, _)| {
        same("the copy", &waiting::bytes(gpu.read_texture(result)?)?, &source.get(source.whole(0)))
    };
    sources.iter().zip(&results).try_for_each(check)
}

/// By what the backend has taken from its driver, where it tells.
fn memory(gpu: &Gpu) -> Outcome {
    const EACH: u64 = 16 << 20;
    let (gpu, is_native) = (gpu.open_another()?, gpu.adapter().support(Features::ALIASING) == Support::Native);
    let formats = [Format::Rgba8Unorm, Format::R32Float, Format::Rg16Float, Format::Depth32Float];
    let desc = |step: usize| TextureDesc::target([2048; 2], formats[if is_native { step % 4 } else { 0 }]);
    let before = gpu.memory_statistics();
    let targets: [_; 12] = aliased(&gpu, std::array::from_fn(desc))?;
    let after = gpu.memory_statistics();
    same("the bytes of textures", &[after.texture_bytes - before.texture_bytes], &[EACH])?;
    let (taken, apart) = (after.reserved_bytes - before.reserved_bytes, EACH * targets.len() as u64);
    holds(taken <= apart / 2, format_args!("the backend took {taken} bytes, where separate targets have {apart}"))
}
