//! Slots that change, and resources that change while they are in slots.

use super::{SHOW, dot, dotted, table_of};
use crate::cases::prelude::*;

pub fn add(cases: &mut Cases) {
    cases.add("changes/slots-in-flight", slots_in_flight);
    cases.add("changes/writes-and-copies", writes_and_copies);
    cases.add("changes/drawn-then-read", drawn_then_read);
    cases.add("changes/mip-from-mip", mip_from_mip);
    cases.add("changes/stored-then-read", stored_then_read);
}

fn cover(list: &mut CommandList, target: Target, pipeline: &RenderPipeline, group: &BindGroup) {
    list.render(&[target], |pass| {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.draw(0..3, 0..1);
    });
}

/// Nothing waits until the last frame is submitted, and only the table keeps the textures.
fn slots_in_flight(gpu: &Gpu) -> Outcome {
    let (table, mut slots, mut frames) = (gpu.create_table(&TableDesc::textures(4))?, [0; 4], Vec::new());
    for frame in 1..40 {
        let (set, cleared) = (frame % 4, frame * frame % 7);
        gpu.set_slot(&table, set, &dot(gpu, frame as u8)?)?;
        slots[set as usize] = frame;
        if let Some(slot) = slots.get_mut(cleared as usize) {
            gpu.clear_slot(&table, cleared)?;
            *slot = 0;
        }
        frames.push((gpu.shade([4, 1], Format::Rgba8Unorm, SHOW, &[&table])?, slots));
    }
    frames.iter().try_for_each(|(target, slots)| gpu.expect(target, EXACT, |x, _| dotted(slots[x as usize])))
}

fn writes_and_copies(gpu: &Gpu) -> Outcome {
    let dots = [dot(gpu, 1)?, dot(gpu, 2)?, gpu.target([1, 1], Format::Rgba8Unorm)?];
    let table = table_of(gpu, &TableDesc::textures(3), &dots)?;
    let show = || gpu.shade([3, 1], Format::Rgba8Unorm, SHOW, &[&table]);
    let first = show()?;
    gpu.write_texture(&dots[0], &[3u8, 0, 0, 255])?;
    let second = show()?;
    gpu.run(|list| list.copy_texture(&dots[0], &dots[1]))?;
    gpu.render(&[Target::clear(&dots[2], [1.0, 0.0, 0.0, 1.0])], |_| {})?;
    let frames = [(first, [1, 2, 0]), (second, [3, 2, 0]), (show()?, [3, 3, 255])];
    frames.iter().try_for_each(|(target, values)| gpu.expect(target, EXACT, |x, _| dotted(values[x as usize])))
}

/// Each pass of one list adds up all the targets. Its own reads as zero.
fn drawn_then_read(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var images: binding_array<texture_2d<f32>>;
        @fragment fn main(in: Cover) -> @location(0) vec4f {
            var sum = vec4f(1, 0, 0, 0);
            for (var slot = 0; slot < 3; slot++) { sum.x += textureLoad(images[slot], vec2(0), 0).x; }
            return sum;
        }";
    let targets = (0..3).map(|_| gpu.target([2, 2], Format::R16Float)).collect::<Outcome<Vec<_>>>()?;
    let (table, pipeline) =
        (table_of(gpu, &TableDesc::textures(3), &targets)?, gpu.pipeline(&gpu.cover(wgsl)?.color(Format::R16Float))?);
    let (group, order) = (gpu.group(&pipeline.bind_group_layout(0)?, &[&table])?, [0, 1, 1, 2, 0, 2]);
    gpu.run(|list| order.iter().for_each(|&at| cover(list, Target::load(&targets[at]), &pipeline, &group)))?;
    let mut values = [0.0; 3];
    for at in order {
        values[at] = 1.0 + values.iter().sum::<f64>() - values[at];
    }
    targets.iter().zip(values).try_for_each(|(target, value)| gpu.expect(target, EXACT, |_, _| red(value)))
}

fn mip_from_mip(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var images: binding_array<texture_2d<f32>>;
        @fragment fn main(in: Cover) -> @location(0) vec4f {
            return textureLoad(images[0], vec2(0), 0) + textureLoad(images[1], vec2(0), 0) + textureLoad(images[2], vec2(0), 0) + 1;
        }";
    let texture = gpu.texture(&TextureDesc::target([4, 4], Format::R16Float).all_mips())?;
    let views = (0..3).map(|mip| Ok(gpu.image_view(&texture, mip, 0)?.0)).collect::<Outcome<Vec<_>>>()?;
    let (table, pipeline) =
        (table_of(gpu, &TableDesc::textures(3), &views)?, gpu.pipeline(&gpu.cover(wgsl)?.color(Format::R16Float))?);
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&table])?;
    gpu.run(|list| views.iter().for_each(|view| cover(list, Target::load(view), &pipeline, &group)))?;
    (0..3).try_for_each(|mip| gpu.picture(&texture, mip)?.expect(EXACT, |_, _| red(1 << mip)))
}

/// Each dispatch of one pass reads, through tables, the buffer and the texture that the one before has written.
fn stored_then_read(gpu: &Gpu) -> Outcome {
    let wgsl = "struct Word { value: u32 }
        @group(0) @binding(0) var<storage> words: binding_array<Word>;
        @group(0) @binding(1) var images: binding_array<texture_2d<f32>>;
        @group(0) @binding(2) var<storage, read_write> word: u32;
        @group(0) @binding(3) var image: texture_storage_2d<rgba16float, write>;
        @compute @workgroup_size(1) fn main() {
            word = (words[0].value + words[1].value) * 2 + 1;
            textureStore(image, vec2(0), textureLoad(images[0], vec2(0), 0) + textureLoad(images[1], vec2(0), 0) + 1);
        }";
    let image = || {
        gpu.texture(&TextureDesc::d2([1, 1], Format::Rgba16Float).usage(TextureUsage::SAMPLED | TextureUsage::STORAGE))
    };
    let (words, images, pipeline) = ([gpu.output(1)?, gpu.output(1)?], [image()?, image()?], gpu.kernel(wgsl)?);
    let tables = [table_of(gpu, &TableDesc::buffers(2), &words)?, table_of(gpu, &TableDesc::textures(2), &images)?];
    let group =
        |at: usize| gpu.group(&pipeline.bind_group_layout(0)?, &[&tables[0], &tables[1], &words[at], &images[at]]);
    let groups = [group(0)?, group(1)?];
    gpu.run(|list| {
        list.compute(|pass| {
            pass.set_pipeline(&pipeline);
            for step in 0..6 {
                pass.set_bind_group(0, &groups[step % 2], &[]);
                pass.dispatch([1; 3]);
            }
        })
    })?;
    same("the last word", &gpu.read::<u32>(&words[1])?, &[63])?;
    gpu.expect(&images[1], EXACT, |_, _| [6.0; 4])
}
